//! A table's separator and decimal mark, found from its first lines.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use wide::u8x32;

use super::Cell;

/// Any run of blanks separates cells, so no cell is empty.
const BLANKS: char = ' ';

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    separator: char,
    /// `None` until a number shows it: 1,234 and 1.234 could each be a thousand and more.
    decimal_mark: Option<char>,
}

impl Dialect {
    pub fn all() -> impl Iterator<Item = Self> {
        [';', '\t', ',', '|', BLANKS].into_iter().map(|separator| Self { separator, decimal_mark: None })
    }

    /// The reading that puts the rows under a header, then the one that finds the most numbers, and then
    /// the fewest other things among them.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        let readings = Self::all().map(|mut dialect| {
            let cells =
                lines.clone().flat_map(|line| dialect.split(line).into_iter().map(|span| &line[span]));
            let shown = cells.filter_map(shown_decimal_mark).next();
            dialect.decimal_mark = shown.or((dialect.separator == ',').then_some('.'));
            dialect
        });
        let fit = |dialect: &Self| {
            let counts = lines.clone().map(|line| {
                let spans = dialect.split(line);
                let cells = || spans.iter().map(|span| &line[span.clone()]).filter(|cell| !cell.is_empty());
                let numbers = cells().filter(|cell| is_value(cell)).count();
                (numbers, cells().count() - numbers, spans.len())
            });
            let counts = counts.collect_vec();
            let heads = |at: usize| {
                let ((numbers, words, width), below) = (counts[at], &counts[at + 1..]);
                let fitting = below.iter().filter(|&&(numbers, _, cells)| numbers > 0 && cells == width);
                numbers == 0 && words > 2 && 2 * fitting.count() > below.len()
            };
            let has_header = dialect.keeps_empty_cells() && (0..counts.len()).any(heads);
            let data = counts.iter().filter(|(numbers, words, _)| numbers >= words);
            let (numbers, words, cells) = data.fold((0, 0, 0), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2));
            let among_names = counts.iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.2));
            (!has_header, Reverse(numbers), words, Reverse(cells), Reverse(among_names))
        };
        // Between tabs, `input 1` is a label, not a word and a number. Only `1 2` shows that blanks separate.
        let has_two_values =
            |cell: &str| cell.split_whitespace().tuple_windows().any(|(a, b)| is_value(a) && is_value(b));
        let is_tabbed = lines.clone().any(|line| line.contains('\t'))
            && !lines.clone().flat_map(|line| line.split('\t')).any(has_two_values);
        let readings = readings.filter(|dialect| dialect.separator != BLANKS || !is_tabbed);
        readings.min_by_key(fit).expect("there are readings")
    }

    pub fn keeps_empty_cells(self) -> bool {
        self.separator != BLANKS
    }

    /// Where each cell's text is, without blanks and quotes around it.
    pub fn split(self, line: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        self.split_into(line, &mut spans);
        spans
    }

    pub fn split_into(self, line: &str, spans: &mut Vec<Range<usize>>) {
        let mut start = 0;
        if self.keeps_empty_cells() {
            for_each_unquoted(line, self.separator as u8, |at| {
                spans.push(without_padding(line, std::mem::replace(&mut start, at + 1)..at));
            });
            return spans.push(without_padding(line, start..line.len()));
        }
        let mut quoted = false;
        for (at, c) in line.char_indices() {
            quoted ^= c == '"';
            if c.is_whitespace() && !quoted {
                spans.push(without_padding(line, std::mem::replace(&mut start, at + c.len_utf8())..at));
            }
        }
        spans.push(without_padding(line, start..line.len()));
        spans.retain(|span| !span.is_empty());
    }

    pub fn read(self, text: &str) -> Cell {
        if let Ok(whole) = text.parse::<u32>() {
            return Cell::Number(whole.into());
        }
        match parse(text) {
            Some(_) if self.is_ambiguous(text) => Cell::Ambiguous,
            Some(number) => Cell::Number(number),
            _ if text.is_empty() => Cell::Blank,
            _ if is_no_value(text) => Cell::NoValue,
            _ => Cell::Text,
        }
    }

    /// Whether a number's mark could be decimal, or could group thousands.
    #[inline]
    pub fn is_ambiguous(self, number: &str) -> bool {
        could_be_thousands(number).is_some_and(|mark| !self.is_decimal_mark(mark))
    }

    /// Only spreadsheets group thousands, and those that do it with points separate with `;` or tabs.
    fn is_decimal_mark(self, mark: char) -> bool {
        self.decimal_mark.map_or(mark == '.' && self.separator == BLANKS, |shown| shown == mark)
    }
}

/// Gives `visit` each place of `separator` outside quotes. It takes 32 bytes at a time, with a bit for each.
#[inline]
fn for_each_unquoted(line: &str, separator: u8, mut visit: impl FnMut(usize)) {
    let (blocks, rest) = line.as_bytes().as_chunks::<32>();
    let (mut last, mut quoted) = ([0; 32], 0u32);
    last[..rest.len()].copy_from_slice(rest);
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        let places = |byte| u8x32::from(*block).simd_eq(u8x32::splat(byte)).to_bitmask();
        // A byte is quoted if an odd number of quotes come before it.
        quoted = [1, 2, 4, 8, 16].iter().fold(places(b'"') ^ quoted >> 31, |odd, shift| odd ^ odd << shift);
        let mut left = places(separator) & !quoted;
        while left != 0 {
            visit(32 * number + left.trailing_zeros() as usize);
            left &= left - 1;
        }
    }
}

#[inline(always)]
fn without_padding(line: &str, span: Range<usize>) -> Range<usize> {
    let is_bare = |byte: &u8| matches!(byte, b'#'..=b'~');
    match &line.as_bytes()[span.clone()] {
        [] => span,
        [first, .., last] | [first @ last] if is_bare(first) && is_bare(last) => span,
        [b'"', first, .., last, b'"'] if is_bare(first) && is_bare(last) => span.start + 1..span.end - 1,
        _ => trimmed(line, span),
    }
}

fn trimmed(line: &str, span: Range<usize>) -> Range<usize> {
    let is_padding = |c: char| c.is_whitespace() || c == '"';
    let text = line[span.clone()].trim_start_matches(is_padding);
    let start = span.end - text.len();
    start..start + text.trim_end_matches(is_padding).len()
}

fn is_value(text: &str) -> bool {
    parse(text).is_some() || is_no_value(text)
}

/// A dash, or what MATLAB and NumPy write for a missing value.
fn is_no_value(text: &str) -> bool {
    ["-", "–", "—"].contains(&text) || text.eq_ignore_ascii_case("nan")
}

/// A finite number with either decimal mark.
fn parse(text: &str) -> Option<f64> {
    let number = text.parse().ok().or_else(|| {
        let (whole, fraction) = text.split_once(',')?;
        let is_digits = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
        (!whole.is_empty() && is_digits(fraction)).then(|| format!("{whole}.{fraction}").parse().ok())?
    });
    number.filter(|number: &f64| number.is_finite())
}

/// The mark in a number like 1,234 or 12.000.
fn could_be_thousands(text: &str) -> Option<char> {
    let at = text
        .len()
        .checked_sub(4)
        .filter(|&at| (1..=3).contains(&at) && b".,".contains(&text.as_bytes()[at]))?;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    (digits == at + 3 && !text.starts_with('0')).then(|| char::from(text.as_bytes()[at]))
}

fn shown_decimal_mark(text: &str) -> Option<char> {
    parse(text).filter(|_| could_be_thousands(text).is_none())?;
    text.chars().find(|c| ['.', ','].contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_cell_may_start_and_end_anywhere_in_a_block() {
        let dialect = Dialect { separator: ',', decimal_mark: None };
        for (before, within) in itertools::iproduct!(0..70, 1..70) {
            let cells = ["a".repeat(before), ",".repeat(within), "é".into(), String::new(), "7".into()];
            let line = format!("{},\"{}\", é ,,7", cells[0], cells[1]);
            assert_eq!(dialect.split(&line).into_iter().map(|span| &line[span]).collect_vec(), cells);
        }
    }
}
