//! The neurons of `LANES` independent cores, and how problems get in and answers out.

use arbiloom_spec::Problem;
use arbiloom_spec::annealed::{Annealed, Format};

use super::step::PICK;
use super::vector::Vector;

/// A priority is kept as pages of this many bits. A negative page means that no frame waits.
pub const PAGE_BITS: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Rows,
    Columns,
}

/// Lines are rows or columns. A vector holds a group of `WIDTH / LANES` neighbouring lines, so one lane
/// fills the vector unit as well as many do. Lines past the last port only pad a group, and stay dark.
pub struct Array<const WIDTH: usize, const LANES: usize> {
    pub ports: usize,
    pub format: Format,
    /// For each side, group by group, each place along the lines. Each half-step writes the other side's.
    pub cells: [Vec<Vector<WIDTH>>; 2],
    /// The slack neurons' cells: for each side, one for each group.
    pub slacks: [Vec<Vector<WIDTH>>; 2],
    /// Each page of the priorities, laid out as the columns' cells are.
    pub pages: Vec<Vec<Vector<WIDTH>>>,
    /// Each lane's noise register: its low `ports` bits twice over, then its next `ports`.
    pub noise: Vec<[i16; LANES]>,
    /// For each group, each line's tally of picks in the last half-step. Its slack has place `ports`.
    pub picks: Vec<Vector<WIDTH>>,
    /// Working space: the picks at each place.
    pub crossings: Vec<Vector<WIDTH>>,
}

impl<const WIDTH: usize, const LANES: usize> Array<WIDTH, LANES> {
    pub const GROUP: usize = WIDTH / LANES;

    pub fn new(spec: &Annealed) -> Self {
        let (ports, format) = (spec.shape.ports, spec.format);
        let groups = ports.div_ceil(Self::GROUP);
        let filled = |count, number| vec![Vector::splat(number); count];
        Self {
            ports,
            format,
            cells: [(); 2].map(|()| filled(groups * ports, 2 * format.dark())),
            slacks: [(); 2].map(|()| filled(groups, 0)),
            pages: vec![filled(groups * ports, -1); spec.shape.priority_bits.div_ceil(PAGE_BITS)],
            noise: vec![[0; LANES]; 3 * ports + Self::GROUP],
            picks: filled(groups, 0),
            crossings: filled(ports, 0),
        }
    }

    /// A line's group, and its lane's place in that group's vectors.
    #[inline(always)]
    fn locate(line: usize, lane: usize) -> (usize, usize) {
        (line / Self::GROUP, line % Self::GROUP * LANES + lane)
    }

    /// Keeps a lane's priorities, for the doublings to take in.
    pub fn load(&mut self, lane: usize, problem: &Problem) {
        let ports = self.ports;
        for (page, vectors) in self.pages.iter_mut().enumerate() {
            for column in 0..ports {
                let (group, at) = Self::locate(column, lane);
                let levels = problem.levels.chunks_exact(ports).map(|row| row[column]);
                for (vector, level) in vectors[group * ports..][..ports].iter_mut().zip(levels) {
                    let is_empty = -i16::from(level == Problem::EMPTY);
                    vector[at] = (level >> (page * PAGE_BITS)) as i16 & i16::MAX | is_empty;
                }
            }
        }
    }

    /// Sets a lane's potentials from the top bits of its problem, and each line's slack potential.
    #[inline(always)]
    pub fn start(
        &mut self,
        lane: usize,
        problem: &Problem,
        head_bits: usize,
        slack: impl Fn(Side, usize) -> i16,
    ) {
        let (ports, bits, dark) = (self.ports, problem.shape.priority_bits, self.format.dark());
        for (row, levels) in problem.levels.chunks_exact(ports).enumerate() {
            let (group, at) = Self::locate(row, lane);
            // A line's term is one more than its slack's potential.
            let heaviest = (1 << head_bits) + slack(Side::Rows, row) + 1;
            let cells = self.cells[0][group * ports..][..ports].iter_mut();
            for (column, (cell, &level)) in cells.zip(levels).enumerate() {
                let potential = heaviest - (level << head_bits >> bits) as i16 + slack(Side::Columns, column);
                cell[at] = 2 * if level == Problem::EMPTY { dark } else { potential };
            }
            for side in [Side::Rows, Side::Columns] {
                self.slacks[side as usize][group][at] = 2 * slack(side, row);
            }
        }
    }

    pub fn set_noise(&mut self, lane: usize, register: u128) {
        let (low, high) = (register as u64, (register >> self.ports) as u64);
        for (copy, bits) in self.noise.chunks_exact_mut(self.ports).zip([low, low, high]) {
            copy.iter_mut().enumerate().for_each(|(bit, lanes)| lanes[lane] = (bits >> bit & 1) as i16);
        }
    }

    /// A crosspoint's potential between iterations.
    #[inline]
    pub fn potential(&self, lane: usize, row: usize, column: usize) -> i16 {
        let (group, at) = Self::locate(row, lane);
        self.cells[0][group * self.ports + column][at] >> 1
    }

    pub fn slack_potential(&self, lane: usize, side: Side, line: usize) -> i16 {
        let (group, at) = Self::locate(line, lane);
        self.slacks[side as usize][group][at] >> 1
    }

    /// The matching that the last half-step, which was on `side`, has proved.
    pub fn read_picks(&self, lane: usize, side: Side, grants: &mut [Option<u8>]) {
        grants.fill(None);
        for line in 0..self.ports {
            let (group, at) = Self::locate(line, lane);
            let place = (self.picks[group][at] - PICK) as usize;
            let (row, column) = if side == Side::Rows { (line, place) } else { (place, line) };
            if place < self.ports {
                grants[row] = Some(column as u8);
            }
        }
    }
}
