//! A maximal matching from a network that has run out of time.

use arbiloom_spec::Problem;
use arbiloom_spec::annealed::ROUNDING_THRESHOLDS;
use arbiloom_spec::crossbar::MAX_PORTS;

/// Grants greedily, in passes of falling potential and row by row within a pass. Gives the rounds that
/// this takes when a round grants every candidate that is first in both its row and its column.
pub fn round(problem: &Problem, potential: impl Fn(usize, usize) -> i16, grants: &mut [Option<u8>]) -> u32 {
    let (ports, mut taken, mut rounds) = (grants.len(), 0u64, 0);
    grants.fill(None);
    for threshold in ROUNDING_THRESHOLDS.map(Some).into_iter().chain([None]) {
        let mut eligible = [0u64; MAX_PORTS];
        for row in (0..ports).filter(|&row| grants[row].is_none()) {
            let passes = |column| match threshold {
                Some(threshold) => potential(row, column) >= threshold,
                None => problem.level(row, column).is_some(),
            };
            eligible[row] = (0..ports).fold(0, |mask, column| mask | u64::from(passes(column)) << column);
        }
        loop {
            let (free, mut claimed) = (!taken, 0);
            for (grant, eligible) in grants.iter_mut().zip(eligible).filter(|(grant, _)| grant.is_none()) {
                let candidates = eligible & free;
                let won = candidates & candidates.wrapping_neg() & !claimed;
                *grant = won.checked_ilog2().map(|column| column as u8);
                (taken, claimed) = (taken | won, claimed | candidates);
            }
            rounds += 1;
            if claimed == 0 {
                break;
            }
        }
    }
    rounds
}
