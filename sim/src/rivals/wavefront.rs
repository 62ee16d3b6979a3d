//! One clock of a wrapped wavefront.

use super::matching::{Matching, members};

/// Crosses the next group of `diagonals`. Diagonal d joins each input i to output (i + d) mod ports.
pub fn pick(matching: &mut Matching, diagonals: usize, first_diagonal: usize) {
    let (ports, iteration) = (matching.ports(), usize::from(matching.answer.iterations));
    let group = (first_diagonal / diagonals + iteration) % ports.div_ceil(diagonals);
    let start = if iteration == 0 { first_diagonal } else { group * diagonals };
    for diagonal in start..ports.min((group + 1) * diagonals) {
        for output in members(matching.free_outputs) {
            let input = if output < diagonal { output + ports - diagonal } else { output - diagonal };
            if matching.suitors(output) >> input & 1 == 1 {
                matching.pair(input, output);
            }
        }
    }
}
