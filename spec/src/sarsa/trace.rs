//! A user's arrivals: a row for each slot, a column for each class.

use std::path::Path;

use super::Cells;
use crate::table::{Row, Table};
use crate::{Error, Result};

const SLOT_LIMIT: usize = 100_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace {
    classes: usize,
    cells: Vec<u16>,
}

impl Trace {
    /// Reads a trace in which no class receives more than `most_cells` in a slot.
    pub fn read(path: &Path, classes: usize, most_cells: u32) -> Result<Self> {
        Self::from_table(Table::open(path)?, classes, most_cells)
    }

    fn from_table(table: Table, classes: usize, most_cells: u32) -> Result<Self> {
        let name = table.name().to_owned();
        let (header, rows) = table.records()?;
        let mut layout = None;
        let mut cells = Vec::new();
        let mut first_slot = None;
        for row in rows {
            let row = row?;
            let layout = match &layout {
                Some(layout) => layout,
                None => layout.insert(Layout::of(header.as_ref(), &row, classes)?),
            };
            if row.extent().start < layout.start || row.extent().end > layout.end {
                return Err(row.line_error("this row has more values than the first"));
            }
            let mut slot = cells.len() / classes;
            if let Some(column) = layout.slot {
                let number = row.whole(column, "the slot", 0..=1 << 53)?;
                let numbered = number.checked_sub(*first_slot.get_or_insert(number));
                let later = numbered.map(|number| number as usize).filter(|&number| number >= slot);
                slot = later.ok_or_else(|| row.error(column, "each slot must come after the one above"))?;
            }
            if slot >= SLOT_LIMIT {
                return Err(row.line_error(format!("a trace may have {SLOT_LIMIT} slots")));
            }
            cells.resize(slot * classes, 0);
            for &column in &layout.classes {
                cells.push(arrivals(&row, column, most_cells)?);
            }
        }
        if cells.is_empty() {
            let help =
                format!("give a row for each slot, with the arrivals of each of the {classes} classes");
            return Err(Error::new(format!("{name} has no slots")).help(help));
        }
        Ok(Self { classes, cells })
    }

    pub fn slots(&self) -> usize {
        self.cells.len() / self.classes
    }

    #[inline]
    pub fn arrivals(&self, slot: usize) -> Cells {
        let row = &self.cells[slot * self.classes..][..self.classes];
        std::array::from_fn(|class| row.get(class).map_or(0, |&cells| cells.into()))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|&cells| cells.into())
    }
}

fn arrivals(row: &Row, column: usize, most_cells: u32) -> Result<u16> {
    let cells = row.whole(column, "the number of arrivals", 0..=u16::MAX.into())?;
    if cells > u64::from(most_cells) {
        let message = format!("the core's ports carry up to {most_cells} arrivals in a slot, not {cells}");
        return Err(row.error(column, message).help("widen them with --set max_arrivals=N"));
    }
    Ok(cells as u16)
}

/// Which columns hold what.
struct Layout {
    start: usize,
    end: usize,
    /// Slot numbers. Slots that they skip have no arrivals.
    slot: Option<usize>,
    classes: Vec<usize>,
}

impl Layout {
    fn of(header: Option<&Row>, first: &Row, classes: usize) -> Result<Self> {
        let named = header.map_or(first.extent(), Row::extent);
        let (start, end) = (named.start.min(first.extent().start), named.end.max(first.extent().end));
        let slot = header.and_then(|header| header.column(&["slot", "time", "t", "step", "index", "cycle"]));
        // A data frame's index is a first column with no name.
        let slot = slot.or((start + 1 == named.start && end - named.start == classes).then_some(start));
        let mut columns: Vec<usize> = (start..end).filter(|&column| Some(column) != slot).collect();
        if columns.len() != classes {
            let found = columns.len();
            let error =
                first.line_error(format!("the design has {classes} classes, but the trace has {found}"));
            return Err(error.help("give a column for each class; head a column of slot numbers `slot`"));
        }
        // Names such as "class 2" say which is which, in any order.
        let number =
            |column| header?.text(column).replace(|c: char| !c.is_ascii_digit(), "").parse::<usize>().ok();
        let mut numbers: Vec<_> = columns.iter().map(|&column| number(column)).collect();
        numbers.sort_unstable();
        if [0, 1].iter().any(|&from| numbers.iter().copied().eq((from..from + classes).map(Some))) {
            columns.sort_by_key(|&column| number(column));
        }
        Ok(Self { start, end, slot, classes: columns })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &'static str) -> Result<Vec<u16>> {
        Ok(Trace::from_table(Table::new("trace", text.as_bytes())?, 2, 7)?.cells)
    }

    #[test]
    fn every_layout_gives_the_same_slots() {
        for text in [
            "1,0\n0,0\n2,3\n",
            "voice;data\r\n1;0\r\n0;0\r\n2;3",
            "Slot,voice,data\n10,1,0\n12,2,3\n",
            ",voice,data\n0,1,0\n1,0,0\n2,2,3\n",
            "class 2,class 1\n0,1\n0,0\n3,2\n",
            "1.0e+00 0.0e+00\n0 0\n\n2 3\n",
        ] {
            assert_eq!(read(text).unwrap(), [1, 0, 0, 0, 2, 3], "{text}");
        }
    }

    #[test]
    fn faults_are_named() {
        for (text, cause) in [
            ("", "no slots"),
            ("1,0,1\n", "has 2 classes, but the trace has 3"),
            ("1,0\n1,0,1\n", "line 2"),
            ("1,0\n1\n", "is missing"),
            ("1,0\n1,-1\n", "whole number"),
            ("1,0\n8,0\n", "up to 7 arrivals"),
            ("slot,a,b\n4,1,0\n4,1,0\n", "after the one above"),
            ("slot,a,b\n0,1,0\n1e12,1,0\n", "may have"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
