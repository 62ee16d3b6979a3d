//! A user's priority matrix.

mod layout;
mod problem;

use std::path::Path;

use crate::crossbar::{MAX_PRIORITY_BITS, Shape};
use crate::table::Table;
use crate::{Error, Result, bits_for};
use layout::Layout;
pub use problem::Problem;

/// A square matrix of numbers from 0 up, some of them missing.
#[derive(Debug, Clone)]
pub struct Matrix {
    pub ports: usize,
    /// Input by input; `None` where no frame waits.
    pub cells: Vec<Option<f64>>,
    /// How an empty row at the top was read, if there is one.
    pub note: Option<String>,
    layout: Layout,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Whole numbers, each a priority level.
    Levels,
    /// The paper's form: 0 to 1, spread over however many levels there are.
    Fractions,
}

impl Matrix {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_table(Table::open(path)?)
    }

    pub fn from_table(table: Table) -> Result<Self> {
        let (layout, note) = Layout::of(table)?;
        let ports = layout.ports();
        let mut cells = Vec::with_capacity(ports * ports);
        for (input, output) in itertools::iproduct!(0..ports, 0..ports) {
            let place = layout.place(input, output);
            cells.push(place.map_or(Ok(None), |(row, column)| row.optional_number(column))?);
        }
        let matrix = Self { ports, cells, note, layout };
        matrix.refuse(|number| number < 0.0, |number| format!("{number} is negative"))?;
        Ok(matrix)
    }

    /// Which form the priorities take. Fractions beside numbers over 1 are neither.
    pub fn form(&self) -> Result<Form> {
        let is_fraction = |number: f64| number.fract() != 0.0;
        let numbers = || self.cells.iter().flatten().copied();
        match numbers().find(|&number| number > 1.0) {
            _ if !numbers().any(is_fraction) => Ok(Form::Levels),
            None => Ok(Form::Fractions),
            Some(large) => self
                .refuse(is_fraction, |number| {
                    format!("{number} is no whole level, and {large} is no fraction from 0 to 1")
                })
                .map(|()| Form::Levels)
                .map_err(|error| {
                    error.help("write whole numbers throughout, or numbers from 0 to 1 throughout")
                }),
        }
    }

    /// The matrix as a core with `priority_bits` takes it. Fractions go to the nearest level.
    pub fn problem(&self, priority_bits: usize) -> Result<Problem> {
        let shape = Shape { ports: self.ports, priority_bits };
        let lowest = f64::from(shape.levels() - 1);
        let scale = if self.form()? == Form::Fractions { lowest } else { 1.0 };
        let needed = bits_for(self.cells.iter().flatten().copied().fold(0.0, f64::max) as u64);
        self.refuse(
            |number| number > lowest,
            |number| {
                format!("with priority_bits = {priority_bits} a level is from 0 to {lowest}, not {number}")
            },
        )
        .map_err(|error| match needed {
            ..=MAX_PRIORITY_BITS => error.help(format!("this matrix needs --set priority_bits={needed}")),
            _ => error
                .help(format!("scale the matrix down: a core has at most {MAX_PRIORITY_BITS} priority bits")),
        })?;
        let level = |input, output| self.cells[input * self.ports + output];
        Ok(Problem::from_fn(shape, |input, output| {
            level(input, output).map(|number: f64| (number * scale).round() as u32)
        }))
    }

    /// Fails at the first number that `is_bad`.
    pub fn refuse(&self, is_bad: impl Fn(f64) -> bool, message: impl Fn(f64) -> String) -> Result<(), Error> {
        let bad = self
            .cells
            .iter()
            .enumerate()
            .find_map(|(at, cell)| Some((at, cell.filter(|&number| is_bad(number))?)));
        let Some((at, number)) = bad else { return Ok(()) };
        let (row, column) =
            self.layout.place(at / self.ports, at % self.ports).expect("numbers come from cells");
        Err(row.error(column, message(number)))
    }
}
