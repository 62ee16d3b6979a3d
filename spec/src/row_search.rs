//! The Hungarian method a row at a time: its keys, and the timing that circuit and model agree on.
//!
//! A crosspoint costs its level, or one more than the last level where no frame waits. A first pass gives
//! each row its cheapest column if that is free. Each row left over is then the root of a search for a
//! shortest augmenting path, and each row that a search scans is an iteration.

use crate::crossbar::{Input, Reader, Scheduling, Shape};
use crate::{Facts, Keys, ProofPlan, Result, bus, index_bits};

/// The columns that one contest of the tournament compares in a clock.
pub const CONTEST_WAYS: usize = 4;
/// Reading a row, adding the prices, adding the row's base, and keeping the shorter distance.
pub const CLOCKS_TO_DISTANCE: usize = 4;

#[derive(Debug, Clone)]
pub struct RowSearch {
    pub shape: Shape,
    /// The user's deadline, or the most scans that any problem needs if that is fewer.
    pub max_iterations: u16,
    pub has_deadline_port: bool,
    /// It finishes another core's work, from prices that that core gives it.
    pub is_seeded: bool,
}

impl RowSearch {
    fn read(keys: &mut Keys, shape: Shape) -> Result<Self> {
        let max_iterations = keys.integer("max_iterations", 1..=u16::MAX, u16::MAX)?;
        let is_on_bus = bus::has_registers(keys)?;
        Ok(Self {
            shape,
            max_iterations: max_iterations.min(Self::most_scans(shape)),
            has_deadline_port: keys.flag("deadline_port", is_on_bus)?,
            is_seeded: false,
        })
    }

    /// A search scans its root and at most every matched row, and the first pass matches a row or more.
    pub fn most_scans(Shape { ports, .. }: Shape) -> u16 {
        (2..=ports as u16).sum()
    }

    /// Whether a deadline can stop it short of the best matching.
    pub fn can_be_late(&self) -> bool {
        self.has_deadline_port || self.max_iterations < Self::most_scans(self.shape)
    }

    /// The width of a price, a row's term or a path's length. None passes the greatest cost plus the price
    /// of a free column, which is 0 unless it was given.
    pub fn term_bits(&self) -> usize {
        self.shape.priority_bits + 1 + usize::from(self.is_seeded)
    }

    /// The clocks that the tournament takes to find the nearest column.
    pub fn rounds(&self) -> usize {
        index_bits(self.shape.ports).div_ceil(CONTEST_WAYS.ilog2() as usize)
    }

    /// From naming a row to knowing the nearest column.
    pub fn scan_clocks(&self) -> usize {
        CLOCKS_TO_DISTANCE + self.rounds()
    }

    /// From the start, a clock after the last row is taken, to the first row of the answer.
    pub fn search_clocks(&self, roots: usize, scans: usize) -> u32 {
        let first_pass = self.shape.ports + self.scan_clocks() + 2;
        let answer = 4 + usize::from(self.can_be_late());
        (first_pass + roots + scans * self.scan_clocks() + answer) as u32
    }

    pub fn most_search_clocks(&self) -> u32 {
        let scans = usize::from(self.max_iterations);
        self.search_clocks(scans.min(self.shape.ports - 1), scans)
    }
}

impl Scheduling for RowSearch {
    fn readers() -> Vec<(&'static str, Reader<Self>)> {
        vec![("hungarian", |keys, shape, _| {
            (keys.integer("rows_per_clock", 0..=1, 0)? == 1).then(|| Self::read(keys, shape)).transpose()
        })]
    }

    fn title(&self) -> &'static str {
        "Hungarian search by rows"
    }

    fn shape(&self) -> Shape {
        self.shape
    }

    fn facts(&self) -> Facts {
        let mut behaviour = "Finds a matching of greatest weight by shortest augmenting paths, with the \
            priorities in RAM, and raises out_optimal. Ties go to a row and a column that change with each problem."
            .to_owned();
        if self.can_be_late() {
            let most = self.max_iterations;
            behaviour +=
                &format!(" After at most {most} iterations it stops, and makes its matching maximal.");
        }
        let latency = format!(
            "{} clocks, {} more for each iteration (one row's scan), and one for each search.",
            self.shape.ports as u32 + self.search_clocks(0, 0),
            self.scan_clocks()
        );
        let rate = "One problem at a time: in_ready rises on the clock after the answer is taken.";
        vec![("Behaviour", behaviour), ("Latency", latency), ("Rate", rate.into())]
    }

    fn max_iterations(&self) -> u16 {
        self.max_iterations
    }

    fn usual_iterations(&self) -> usize {
        2
    }

    fn guaranteed_clocks(&self) -> u32 {
        self.shape.ports as u32 + self.most_search_clocks()
    }

    fn can_prove(&self) -> bool {
        true
    }

    fn can_starve(&self) -> bool {
        true
    }

    fn has_state(&self) -> bool {
        false
    }

    fn input(&self) -> Input {
        Input::Rows
    }

    fn has_deadline_port(&self) -> bool {
        self.has_deadline_port
    }

    fn proofs(&self) -> ProofPlan {
        let small = |ports, bits| vec![("ports", ports), ("priority_bits", bits)];
        ProofPlan::new(self.shape.ports > 8, vec![small(3, 2), small(2, 1)])
    }
}
