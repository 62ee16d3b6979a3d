//! A maximal matching from a network that has run out of time.

use arbiloom_spec::Problem;
use arbiloom_spec::annealed::ROUNDING_THRESHOLDS;

/// Grants greedily, in passes of falling potential. In a pass each free input takes the first output it can.
pub fn round(problem: &Problem, potential: impl Fn(usize, usize) -> i16, grants: &mut [Option<u8>]) {
    let (ports, mut taken) = (grants.len(), 0u64);
    grants.fill(None);
    for threshold in ROUNDING_THRESHOLDS.map(Some).into_iter().chain([None]) {
        for (row, grant) in grants.iter_mut().enumerate().filter(|(_, grant)| grant.is_none()) {
            let passes = |column| match threshold {
                Some(threshold) => potential(row, column) >= threshold,
                None => problem.level(row, column).is_some(),
            };
            if let Some(column) = (0..ports).find(|&column| passes(column) && taken >> column & 1 == 0) {
                (*grant, taken) = (Some(column as u8), taken | 1 << column);
            }
        }
    }
}
