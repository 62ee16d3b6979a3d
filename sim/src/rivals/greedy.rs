//! One iteration of greedy matching.

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::{MAX_PORTS, Shape};
use multiversion::multiversion;

use super::matching::{Matching, members};

const TURN_BITS: u32 = MAX_PORTS.ilog2();
/// The rank of a crosspoint that takes no part.
const OUT: u32 = u32::MAX;

pub struct Greedy {
    /// Each request's level, and below it how soon its diagonal has its turn. No two in a line are equal.
    ranks: Vec<u32>,
    /// 0 to ports − 1, twice: every rotation of the turns is a slice of it.
    turns: Vec<u32>,
    first_diagonal: usize,
}

impl Greedy {
    pub fn new(shape: Shape) -> Self {
        let turns = (0..shape.ports as u32).cycle().take(2 * shape.ports).collect();
        Self { ranks: vec![OUT; shape.crosspoints()], turns, first_diagonal: 0 }
    }

    pub fn load(&mut self, problem: &Problem, first_diagonal: usize) {
        let ports = problem.shape.ports;
        self.first_diagonal = first_diagonal;
        let rows = self.ranks.chunks_exact_mut(ports).zip(problem.levels.chunks_exact(ports));
        for (input, (ranks, levels)) in rows.enumerate() {
            let turns = &self.turns[ports - (input + first_diagonal) % ports..];
            for (rank, &level, &turn) in itertools::izip!(ranks, levels, turns) {
                *rank = if level == Problem::EMPTY { OUT } else { level << TURN_BITS | turn };
            }
        }
    }

    /// Pairs every request that ranks first in both its row and its column.
    pub fn pick(&self, matching: &mut Matching) {
        let ports = matching.ports();
        let (mut rows, mut columns) = ([OUT; MAX_PORTS], [OUT; MAX_PORTS]);
        best_ranks(&self.ranks, matching, &mut rows, &mut columns[..ports]);
        for input in members(matching.free_inputs).filter(|&input| rows[input] != OUT) {
            let turn = rows[input] as usize % MAX_PORTS;
            let output = (input + self.first_diagonal + turn) % ports;
            if columns[output] == rows[input] {
                matching.pair(input, output);
            }
        }
    }
}

/// Lowers each row's and each column's entry to the best rank between free ports.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn best_ranks(ranks: &[u32], matching: &Matching, rows: &mut [u32], columns: &mut [u32]) {
    let ports = columns.len();
    let mut taken = [OUT; MAX_PORTS];
    members(matching.free_outputs).for_each(|output| taken[output] = 0);
    for input in members(matching.free_inputs) {
        let mut best = OUT;
        for ((rank, taken), column) in ranks[input * ports..][..ports].iter().zip(&taken).zip(&mut *columns) {
            best = best.min(rank | taken);
            *column = (*column).min(rank | taken);
        }
        rows[input] = best;
    }
}
