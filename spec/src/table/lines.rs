//! A text's numbered lines, and which of them are comments.

use std::io::{BufRead, BufReader, ErrorKind};

use crate::file::Bytes;
use crate::{Error, Result};

/// The most bytes in a line. A row of 64 numbers from NumPy has 1,600.
const LINE_LIMIT: usize = 1 << 16;
const COMMENT_MARKS: [&str; 4] = ["#", "%", "//", "sep="];

#[derive(Debug, Clone, Default)]
pub struct Line {
    /// From 1.
    pub number: usize,
    pub text: String,
    /// Whether the file ends within it.
    pub is_open: bool,
}

/// A line ends in LF, CRLF or CR.
pub struct Lines {
    source: BufReader<Bytes>,
    count: usize,
    follows_cr: bool,
    /// Whether a gzipped file has stopped short of its end.
    pub is_cut_off: bool,
}

impl Lines {
    pub fn new(source: Bytes) -> Self {
        Self {
            source: BufReader::with_capacity(1 << 16, source),
            count: 0,
            follows_cr: false,
            is_cut_off: false,
        }
    }

    /// Reads the next line into `line`, whose room it uses again. Gives whether there was one.
    /// Line breaks within a quoted cell become blanks.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        if !self.read_one(line)? {
            return Ok(false);
        }
        let mut is_in_cell = !line.is_open && line.ends_in_a_quoted_cell();
        while is_in_cell {
            let mut rest = Line::default();
            if !self.read_one(&mut rest)? || line.text.len() > LINE_LIMIT {
                return Err(Error::new(format!("line {} opens a quote that is not closed", line.number)));
            }
            is_in_cell = rest.text.matches('"').count().is_multiple_of(2);
            line.text.extend([" ", &rest.text]);
        }
        Ok(true)
    }

    fn read_one(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        bytes.clear();
        self.count += 1;
        let ending = loop {
            let buffered = match self.source.fill_buf() {
                Ok([]) if bytes.is_empty() => return Ok(false),
                Ok([]) => break None,
                Ok(buffered) => buffered,
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    self.is_cut_off = true;
                    return Ok(false);
                }
                Err(error) => return Err(error.into()),
            };
            let start = usize::from(std::mem::take(&mut self.follows_cr) && buffered[0] == b'\n');
            let end = memchr::memchr3(b'\n', b'\r', 0, &buffered[start..]).map(|length| start + length);
            let (ending, end) = (end.map(|end| buffered[end]), end.unwrap_or(buffered.len()));
            bytes.extend_from_slice(&buffered[start..end]);
            self.source.consume(end + usize::from(ending.is_some()));
            if bytes.len() > LINE_LIMIT {
                return Err(Error::new(format!(
                    "line {} is over the limit of {LINE_LIMIT} bytes",
                    self.count
                )));
            }
            match ending {
                Some(0) => return Err(Error::new("this is not a text file").help("save it as CSV")),
                Some(_) => break ending,
                None => {}
            }
        };
        self.follows_cr = ending == Some(b'\r');
        let text =
            String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
        *line = Line { number: self.count, text, is_open: ending.is_none() };
        Ok(true)
    }
}

impl Line {
    /// Whether it is neither blank nor a comment.
    #[inline]
    pub fn is_row(&self) -> bool {
        let starts_with_digit = matches!(self.text.as_bytes(), [b'0'..=b'9', ..] | [b'"', b'0'..=b'9', ..]);
        starts_with_digit || !self.trimmed().is_empty() && self.comment().is_none()
    }

    /// What follows the mark, if this is a comment.
    pub fn comment(&self) -> Option<&str> {
        let text = self.trimmed();
        let mark = COMMENT_MARKS.iter().find(|&mark| text.starts_with(mark))?;
        (!starts_with_a_cell(text)).then(|| text[mark.len()..].trim_start_matches(mark).trim())
    }

    fn ends_in_a_quoted_cell(&self) -> bool {
        let is_closed = self.text.ends_with('"') && !self.text.ends_with("\"\"");
        if is_closed || memchr::memchr(b'"', self.text.as_bytes()).is_none() {
            return false;
        }
        // A quote within a cell is doubled, and one that opens none is an inch mark.
        let text = self.text.replace("\"\"", "");
        let opens_cell =
            |(before, _): (&str, &str)| before.is_empty() || before.ends_with([',', ';', '\t', '|']);
        text.matches('"').count() % 2 == 1 && text.rsplit_once('"').is_some_and(opens_cell) && self.is_row()
    }

    /// Tabs alone are a row of empty cells, and DOS ends a file with 0x1A.
    fn trimmed(&self) -> &str {
        self.text.trim_matches([' ', '\x1a']).trim_start_matches('"')
    }
}

/// Spreadsheets write `#N/A` for a failed formula and `####` for a number too wide to show, and people
/// head a column of row numbers `#`.
fn starts_with_a_cell(text: &str) -> bool {
    const FORMULA_ERRORS: [&str; 8] =
        ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];
    let rest = text.trim_start_matches('#');
    let (hashes, rest) = (text.len() - rest.len(), rest.trim_start_matches('"'));
    let is_cell = match rest.trim_start_matches(' ').chars().next() {
        Some(',' | ';' | '|') => hashes > 1 || hashes == 1 && rest.contains(char::is_alphanumeric),
        _ => hashes > 1 && rest.contains(|c: char| c.is_ascii_digit()) && !rest.contains(char::is_alphabetic),
    };
    is_cell || FORMULA_ERRORS.iter().any(|error| text.starts_with(error))
}
