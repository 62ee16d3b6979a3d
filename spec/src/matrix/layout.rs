//! Where the matrix lies in a table that may also have titles, labels and empty margins.

use std::ops::Range;

use itertools::Itertools;

use crate::crossbar::MAX_PORTS;
use crate::table::{Cell, Row, Table};
use crate::{Error, Result};

/// Rows with something in them: the largest matrix, and room for titles.
const ROW_LIMIT: usize = 4 * MAX_PORTS;

#[derive(Debug, Clone)]
pub struct Layout {
    /// One for each input.
    rows: Vec<Row>,
    /// One for each output.
    columns: Range<usize>,
}

impl Layout {
    /// The layout, and a note if it rests on how an empty row was read.
    pub fn of(table: Table) -> Result<(Self, Option<String>)> {
        let name = table.name().to_owned();
        let (header, rows) = split_headings(table)?;
        if rows.is_empty() {
            return Err(Error::new(format!("{name} holds no matrix")));
        }
        let width = rows.iter().map(Row::width).max().unwrap_or(0);
        let mut layout = Self { rows, columns: 0..width };
        layout.drop_labels(header.as_ref())?;
        layout.check_row_lengths()?;
        let note = layout.drop_margins()?;
        if layout.ports() > MAX_PORTS {
            let (rows, columns) = (layout.rows.len(), layout.columns.len());
            return Err(Error::new(format!(
                "{name}: a matrix has at most {MAX_PORTS} rows and columns, not {rows} by {columns}"
            )));
        }
        Ok((layout, note))
    }

    pub fn ports(&self) -> usize {
        self.rows.len().max(self.columns.len()).max(2)
    }

    /// The row and column that hold a crosspoint, unless it is padding.
    pub fn place(&self, input: usize, output: usize) -> Option<(&Row, usize)> {
        self.rows.get(input).zip(self.columns.clone().nth(output))
    }

    fn filled_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(|row| !row.is_blank())
    }

    fn drop_labels(&mut self, header: Option<&Row>) -> Result<()> {
        let numbered_header = self.take_numbered_header()?;
        let header = numbered_header.as_ref().or(header);
        let Some(first) = self.filled_rows().map(|row| row.extent().start).min() else { return Ok(()) };
        let rows = self.filled_rows().count();
        // One label alone could be a typing error, and one word on every row is half of a label like `input 1`.
        let named = self.filled_rows().all(|row| row.is_label(first))
            && self.filled_rows().map(|row| row.text(first)).all_unique()
            && (rows > 1 || header.is_some());
        let numbered = header.is_some_and(|header| {
            let has_corner =
                header.width() == self.columns.end && !same_stem(header.text(first), header.text(first + 1));
            let is_blank = header.cell(first) == Cell::Blank;
            let is_index = is_blank || numbered_header.is_some() || rows + 1 == header.filled();
            has_corner && is_index && counts_up(self.filled_rows().map(|row| row.cell(first)))
        });
        self.filled_rows().try_for_each(|row| refuse_total(row, first))?;
        header.iter().try_for_each(|row| row.extent().try_for_each(|column| refuse_total(row, column)))?;
        if named || numbered {
            self.columns.start = first + 1;
            self.rows.retain(|row| !row.is_blank());
        } else if let Some(header) = header.filter(|header| header.width() == self.columns.end) {
            self.columns.start = header.extent().start.min(first);
        }
        Ok(())
    }

    /// Takes a first row like `in/out,1,2,3`. Without the word in its corner it could be data.
    fn take_numbered_header(&mut self) -> Result<Option<Row>> {
        let Some(at) = self.rows.iter().position(|row| !row.is_blank()) else { return Ok(None) };
        let top = &self.rows[at];
        let below = || self.filled_rows().skip(1);
        let corner = below().map(|row| row.extent().start).min().unwrap_or(0);
        let numbers = |from: usize| counts_up((from..top.extent().end).map(|column| top.cell(column)));
        let named_rows = below().count() > 1 && below().all(|row| row.is_label(corner));
        let numbered_rows = counts_up(below().map(|row| row.cell(corner)));
        let has_word =
            top.is_label(corner) && below().all(|row| !same_stem(row.text(corner), top.text(corner)));
        let is_blank = top.cell(corner) == Cell::Blank;
        let one_row_over = self.filled_rows().count() == top.filled() + usize::from(!has_word);

        if numbers(corner + 1)
            && (has_word && numbered_rows || named_rows && (is_blank || has_word && one_row_over))
        {
            return Ok(self.rows.drain(..=at).next_back());
        }
        let could_be_labels =
            is_blank && numbers(corner + 1) && numbered_rows || numbers(corner) && top.filled() > 3;
        if could_be_labels && one_row_over {
            return Err(top.line_error("these numbers could label the columns, or could be the first input's levels").help(
                "if they are labels, delete them or put a word in the corner; if not, make the matrix square and write - in its empty cells",
            ));
        }
        Ok(None)
    }

    /// A short row has lost a cell, and nothing tells which.
    fn check_row_lengths(&self) -> Result<()> {
        let Some(longest) = self.filled_rows().max_by_key(|row| row.extent().end) else { return Ok(()) };
        let Some(short) = self.filled_rows().find(|row| row.width() < longest.extent().end) else {
            return Ok(());
        };
        self.columns.clone().try_for_each(|column| short.optional_number(column).map(drop))?;
        let (cells, line, most) = (short.width(), longest.line(), longest.extent().end);
        Err(short
            .line_error(format!("this row has {cells} cells, but line {line} has {most}"))
            .help("write - where no frame waits"))
    }

    /// Spreadsheets save empty rows and columns around a table. A square table keeps them as idle ports.
    fn drop_margins(&mut self) -> Result<Option<String>> {
        let Some(end) = self.filled_rows().map(|row| row.extent().end).max() else { return Ok(None) };
        let above = self.rows.iter().take_while(|row| row.is_blank()).count();
        let below = self.rows.iter().rev().take_while(|row| row.is_blank()).count();
        let height = self.rows.len() - above - below;
        let is_square = self.rows.len() == self.columns.len();
        let start =
            self.filled_rows().map(|row| row.extent().start).min().unwrap_or(0).max(self.columns.start);
        let end = end.max(start);
        let square_without = [start, self.columns.start].into_iter().find(|start| height == end - start);
        let line = self.rows[0].line();
        if !is_square {
            self.rows.truncate(above + height);
            self.columns.end = end;
        }
        let is_square_with = is_square || self.rows.len() == self.columns.len();
        match (is_square_with, square_without) {
            _ if above == 0 => Ok(None),
            (true, None) => Ok(Some(format!(
                "the empty row on line {line} is read as an idle input, since that makes the matrix square"
            ))),
            (false, Some(start)) => {
                self.rows.drain(..above);
                self.columns.start = start;
                Ok(Some(format!(
                    "the empty row on line {line} is skipped, since the matrix is square without it"
                )))
            }
            _ => Err(self.rows[0]
                .line_error("this empty row could be an idle input, or could be a gap above the matrix")
                .help("write - in its cells if the input is idle, and delete it if not")),
        }
    }
}

/// The row of column names, if any, and the rows after the last title or header.
fn split_headings(table: Table) -> Result<(Option<Row>, Vec<Row>)> {
    let mut rows = Vec::new();
    for row in table {
        match row? {
            row if rows.len() < ROW_LIMIT => rows.push(row),
            row if row.is_blank() => {}
            row => return Err(row.line_error(format!("a matrix has at most {MAX_PORTS} rows"))),
        }
    }
    fn first_text(row: &Row) -> &str {
        row.text(row.extent().start)
    }
    let above_data = rows.iter().take_while(|row| row.is_blank() || row.is_heading()).count();
    // `input 0,,` above `input 1,5,7` is an idle input.
    let label = rows.get(above_data).map_or("", first_text);
    let is_heading = |row: &Row| row.filled() > 1 || row.filled() == 1 && !same_stem(first_text(row), label);
    let data = rows.split_off(rows[..above_data].iter().rposition(is_heading).map_or(0, |last| last + 1));
    if let Some(lone) = rows.last().filter(|row| row.filled() == 1 && row.width() == data.len() + 1)
        && data.first().is_some_and(|row| row.width() == lone.width() && !row.is_label(0))
    {
        let column = lone.extent().start;
        let text = lone.text(column);
        return Err(lone
            .error(column, format!("{text:?} could be a title, or a typing error in the first input's row"))
            .help("start a title with #"));
    }
    Ok((rows.into_iter().rfind(|row| row.filled() > 1), data))
}

fn refuse_total(row: &Row, column: usize) -> Result<()> {
    let is_total =
        row.text(column).to_lowercase().split(' ').any(|word| ["total", "totals", "sum"].contains(&word));
    if is_total { Err(row.error(column, "a total is no port").help("delete the totals")) } else { Ok(()) }
}

/// Whether two labels differ only in their numbers, as `out1` and `out2` do.
fn same_stem(a: &str, b: &str) -> bool {
    let stem = |label: &str| label.replace(|c: char| c.is_ascii_digit(), "").to_lowercase();
    let is_letter = |label: &str| label.chars().count() == 1 && label.starts_with(char::is_alphabetic);
    !stem(a).is_empty() && stem(a) == stem(b) || is_letter(a) && is_letter(b)
}

/// Whether the cells are 0, 1, 2… or 1, 2, 3…, at least two of them.
fn counts_up(cells: impl Iterator<Item = Cell> + Clone) -> bool {
    let from =
        |first: u32| cells.clone().zip(first..).all(|(cell, number)| cell == Cell::Number(number.into()));
    cells.clone().count() > 1 && (from(0) || from(1))
}
