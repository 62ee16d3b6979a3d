//! One line of a table, and errors that point into it.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use itertools::Itertools;

use super::dialect::Dialect;
use super::lines::{Line, Lines};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Blank,
    /// `-` or `NaN`: left empty on purpose.
    NoValue,
    Number(f64),
    /// Such as 1,234, where nothing in the file shows the decimal mark.
    Ambiguous,
    Text,
}

/// Columns count from 0. Those past the end of the line are blank.
#[derive(Debug, Clone)]
pub struct Row {
    file: Arc<str>,
    line: Line,
    spans: Vec<Range<usize>>,
    dialect: Dialect,
}

impl Row {
    pub(super) fn empty(file: &str, dialect: Dialect) -> Self {
        Self { file: file.into(), line: Line::default(), spans: Vec::new(), dialect }
    }

    /// Another row of the same table.
    pub(super) fn with_line(&self, line: Line) -> Self {
        Self { file: self.file.clone(), spans: self.dialect.split(&line.text), line, dialect: self.dialect }
    }

    /// Becomes the next row of `lines`, if there is one.
    pub(super) fn read(&mut self, lines: &mut Lines) -> Result<bool> {
        self.spans.clear();
        while lines.read(&mut self.line)? {
            if self.line.is_row() {
                self.dialect.split_into(&self.line.text, &mut self.spans);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The headings with the parts of `class 2` and `time (ns)`, which blanks had parted, together again.
    pub(super) fn rejoined(&self) -> Self {
        let is_part = |span: &Range<usize>| {
            let text = &self.line.text[span.clone()];
            !self.keeps_empty_cells()
                && (text.starts_with(['(', '[']) || text.bytes().all(|c| c.is_ascii_digit()))
        };
        let join = |a: Range<usize>, b| if is_part(&b) { Ok(a.start..b.end) } else { Err((a, b)) };
        Self { spans: self.spans.iter().cloned().coalesce(join).collect(), ..self.clone() }
    }

    /// The row with an empty cell in front.
    pub(crate) fn moved_right(mut self) -> Self {
        self.spans.insert(0, 0..0);
        self
    }

    pub(super) fn file(&self) -> &str {
        &self.file
    }

    pub(super) fn keeps_empty_cells(&self) -> bool {
        self.dialect.keeps_empty_cells()
    }

    /// The line's number in the file, from 1.
    pub fn line(&self) -> usize {
        self.line.number
    }

    /// Whether the file ends within this row, with no line end.
    pub fn is_open(&self) -> bool {
        self.line.is_open
    }

    pub fn has_open_quote(&self) -> bool {
        self.line.text.matches('"').count() % 2 == 1
    }

    /// The cells on the line, blank ones included.
    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// The cells that are not blank.
    pub fn filled(&self) -> usize {
        self.spans.iter().filter(|span| !span.is_empty()).count()
    }

    /// The columns from the first that is not blank to the last.
    pub fn extent(&self) -> Range<usize> {
        let filled = self.spans.iter().positions(|span| !span.is_empty());
        filled.minmax().into_option().map_or(0..0, |(first, last)| first..last + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.spans.iter().all(Range::is_empty)
    }

    #[inline(always)]
    pub fn text(&self, column: usize) -> &str {
        self.spans.get(column).map_or("", |span| &self.line.text[span.clone()])
    }

    pub fn cell(&self, column: usize) -> Cell {
        self.dialect.read(self.text(column))
    }

    /// As [`Cell::Ambiguous`], for a cell that is known to hold a number.
    pub(crate) fn is_ambiguous(&self, column: usize) -> bool {
        self.dialect.is_ambiguous(self.text(column))
    }

    /// Whether the cell holds a name. What starts like a number is a mistyped number instead.
    pub fn is_label(&self, column: usize) -> bool {
        const MISSING: [&str; 7] = ["n/a", "na", "null", "none", "inf", "true", "false"];
        let text = self.text(column);
        self.cell(column) == Cell::Text
            && (text.starts_with(char::is_alphabetic) || text == "#" || text.contains(' ') && has_word(text))
            && !MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    /// Whether this is a title or a row of column names, and cannot be mistyped data.
    pub fn is_heading(&self) -> bool {
        let filled = || self.extent().filter(|&column| self.cell(column) != Cell::Blank);
        let words = filled().filter(|&column| self.is_label(column) && has_word(self.text(column))).count();
        let all_labels = filled().all(|column| self.is_label(column));
        let is_names =
            all_labels && self.filled() > 1 && filled().map(|column| self.text(column)).all_unique();
        // Blanks cut a title into cells, and some may be numbers: "Run 3 of 7".
        let is_prose = !self.dialect.keeps_empty_cells() && words > 1;
        is_names || is_prose || words > 0 && filled().all(|column| self.cell(column) == Cell::Text)
    }

    /// The cell's number, or `None` if it is empty.
    pub fn optional_number(&self, column: usize) -> Result<Option<f64>> {
        let text = self.text(column);
        match self.cell(column) {
            Cell::Number(number) => Ok(Some(number)),
            Cell::Blank | Cell::NoValue => Ok(None),
            Cell::Ambiguous => Err(self
                .error(
                    column,
                    format!("{text:?} is ambiguous: its mark could be decimal, or could group thousands"),
                )
                .help("save the numbers without thousands separators, and whole numbers without decimals")),
            Cell::Text if text.bytes().all(|c| c == b'#') => Err(self
                .error(column, format!("{text:.40?} is not a number"))
                .help("a spreadsheet shows this where a column is too narrow: widen it, and save again")),
            Cell::Text => Err(self.error(column, format!("{text:.40?} is not a number"))),
        }
    }

    /// The cell's number. `what` names it in errors.
    pub fn number(&self, column: usize, what: &str) -> Result<f64> {
        self.optional_number(column)?.ok_or_else(|| self.error(column, format!("{what} is missing")))
    }

    /// The cell's whole number, in any notation.
    #[inline(always)]
    pub fn whole(&self, column: usize, what: &str, range: RangeInclusive<u64>) -> Result<u64> {
        match self.text(column).parse() {
            Ok(number) if range.contains(&number) => Ok(number),
            _ => self.whole_from_decimal(column, what, range),
        }
    }

    fn whole_from_decimal(&self, column: usize, what: &str, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self.number(column, what)?;
        if number >= 0.0 && number.fract() == 0.0 && range.contains(&(number as u64)) {
            return Ok(number as u64);
        }
        let (low, high, text) = (range.start(), range.end(), self.text(column));
        Err(self.error(column, format!("{what} must be a whole number from {low} to {high}, not {text:.40}")))
    }

    /// An error that points at a cell.
    pub fn error(&self, column: usize, message: impl Display) -> Error {
        let Line { number, text, .. } = &self.line;
        let span = self.spans.get(column).cloned().unwrap_or(text.len()..text.len());
        Error::new(format!("column {}: {message}", column + 1)).at(&self.file, *number, text, span)
    }

    /// An error that points at the whole line.
    pub fn line_error(&self, message: impl Display) -> Error {
        Error::new(message).at(&self.file, self.line(), &self.line.text, 0..self.line.text.len())
    }
}

/// Three letters running, other than those that pass for 0 and 1.
fn has_word(text: &str) -> bool {
    let mut runs = text.split(|c: char| !c.is_alphabetic());
    runs.any(|run| run.chars().count() >= 3 && !run.chars().all(|c| "OoIl".contains(c)))
}
