//! The one reader of tables of numbers, as spreadsheets, MATLAB, NumPy and people write them.
//!
//! It streams, so a long trace takes no more memory than a short one.

mod dialect;
mod row;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use crate::{Error, Result, file};
use dialect::Dialect;
pub use row::{Cell, Row};

/// The most bytes in a line. A row of 64 numbers from NumPy has 1,600.
const LINE_LIMIT: usize = 1 << 16;
/// The lines that decide the separator and the decimal mark.
const SAMPLE_LINES: usize = 200;

/// The rows of a table, without its blank lines and comments.
pub struct Table {
    name: Arc<str>,
    lines: Lines,
    sample: VecDeque<(usize, String)>,
    dialect: Dialect,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(&path.display().to_string(), file::open_text(path)?)
    }

    /// Reads UTF-8 from `source`. `name` stands for it in errors.
    pub fn new(name: &str, source: impl Read + Send + 'static) -> Result<Self> {
        let mut lines = Lines { source: BufReader::new(Box::new(source)), number: 0 };
        let sample: Result<VecDeque<_>> = lines.by_ref().take(SAMPLE_LINES).collect();
        let sample = sample.map_err(|error| error.context(name))?;
        let dialect = Dialect::of(sample.iter().map(|(_, line)| line.as_str()));
        Ok(Self { name: name.into(), lines, sample, dialect })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Passes over titles and empty rows. Gives the row of column names, if there is one, and the
    /// rows of data that are not empty.
    pub fn records(mut self) -> Result<(Option<Row>, impl Iterator<Item = Result<Row>> + Send)> {
        let mut header = None;
        let mut first = None;
        for row in self.by_ref() {
            let row = row?;
            if row.is_heading() {
                header = Some(row);
            } else if !row.is_blank() {
                first = Some(row);
                break;
            }
        }
        // A title has fewer cells than the data; a header names each column.
        let header =
            header.filter(|header| header.filled() > 1 || first.as_ref().is_none_or(|row| row.filled() == 1));
        let rest = self.filter(|row| !row.as_ref().is_ok_and(Row::is_blank));
        Ok((header, first.map(Ok).into_iter().chain(rest)))
    }
}

impl Iterator for Table {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        let line = self.sample.pop_front().map(Ok).or_else(|| self.lines.next())?;
        Some(match line {
            Ok((number, text)) => Ok(Row::new(self.name.clone(), number, text, self.dialect)),
            Err(error) => Err(error.context(&self.name)),
        })
    }
}

/// Numbered lines that are neither blank nor comments. A line ends in LF, CRLF or CR.
struct Lines {
    source: BufReader<Box<dyn Read + Send>>,
    number: usize,
}

impl Lines {
    fn read_line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        self.number += 1;
        loop {
            let buffered = self.source.fill_buf()?;
            if buffered.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let end = buffered.iter().position(|byte| b"\r\n".contains(byte));
            let (length, ending) = (end.unwrap_or(buffered.len()), end.map(|end| buffered[end]));
            line.extend_from_slice(&buffered[..length]);
            self.source.consume(length + usize::from(end.is_some()));
            if line.contains(&0) {
                return Err(Error::new("this is not a text file").help("save it as CSV"));
            }
            if line.len() > LINE_LIMIT {
                return Err(Error::new(format!(
                    "line {} is over the limit of {LINE_LIMIT} bytes",
                    self.number
                )));
            }
            if ending == Some(b'\r') && self.source.fill_buf()?.first() == Some(&b'\n') {
                self.source.consume(1);
            }
            if end.is_some() || length == 0 {
                return Ok(Some(String::from_utf8_lossy(&line).into_owned()));
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Result<(usize, String)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.read_line().transpose()? {
                Ok(line) if is_comment_or_blank(&line) => {}
                line => return Some(line.map(|line| (self.number, line))),
            }
        }
    }
}

fn is_comment_or_blank(line: &str) -> bool {
    const FORMULA_ERRORS: [&str; 8] =
        ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];
    // Tabs alone are a row of empty cells, and DOS ends a file with 0x1A.
    let text = line.trim_matches([' ', '\x1a']).trim_start_matches('"');
    let is_comment = ["#", "%", "//", "sep="].iter().any(|mark| text.starts_with(mark));
    text.is_empty() || is_comment && !FORMULA_ERRORS.iter().any(|error| text.starts_with(error))
}
