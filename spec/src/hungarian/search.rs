//! The search for augmenting paths on a whole array, and the most clocks that it can take.

/// Where to stop stepping when no path turns up is its owner's affair.
#[derive(Debug, Clone)]
pub struct Search {
    pub ports: usize,
    /// The sizes of a step in levels, rising from 1. There are none if the search only pairs.
    pub strides: Vec<u32>,
    /// Each step follows a clock without one, which measures how long it may be.
    pub rests: bool,
    /// Of several free columns that are reached together, each has its turns to end the path. That matters
    /// where crosspoints without a request are matched too.
    pub takes_turns: bool,
}

impl Search {
    /// Pairing, growing, finding a free column and flipping a link: fewer clocks have no use for paths.
    pub const CLOCKS_TO_FLIP: u32 = 4;

    /// The turns repeat after 2 to this many clocks.
    pub const TURN_BITS: usize = 4;

    /// For a deadline that leaves time to pair and no more.
    pub fn pairing(ports: usize) -> Self {
        Self { ports, strides: Vec::new(), rests: false, takes_turns: false }
    }

    pub fn only_pairs(&self) -> bool {
        self.strides.is_empty()
    }

    /// The column that comes first as a path's end, after this many clocks of search. Reversing the count's
    /// bits spreads any few clocks all round.
    #[inline]
    pub fn first_end(&self, clocks: u32) -> usize {
        let turn = clocks.reverse_bits() as usize >> (32 - Self::TURN_BITS);
        if self.takes_turns { (turn * self.ports) >> Self::TURN_BITS } else { 0 }
    }

    /// The longest stride that a slack of at least 1 allows.
    #[inline]
    pub fn stride_within(&self, slack: u32) -> u32 {
        self.strides[self.strides.partition_point(|&stride| stride <= slack) - 1]
    }

    /// The most clocks, if the steps cannot add up to more than `levels`. `None` if it might never end.
    ///
    /// With k rows matched, the trees grow on at most k + 1 clocks, and the path has at most k + 1 links.
    /// The first match needs no flip.
    pub fn most_clocks(&self, levels: u32) -> Option<u32> {
        let growths = (self.ports * (self.ports + 1) / 2) as u32;
        let stepping = if self.rests { self.most_stepping_clocks(levels, growths) } else { levels };
        (!self.only_pairs()).then(|| 2 * growths - 1 + stepping)
    }

    /// Steps come in runs, one before each growth, and each takes two clocks. The slowest way to spend the levels
    /// is to add a step to every run in turn, each time the shortest that the run would not merge with its others.
    fn most_stepping_clocks(&self, mut levels: u32, runs: u32) -> u32 {
        let mut spend = |cost: u32, most: u32| {
            let count = levels.div_ceil(cost).min(most);
            levels = levels.saturating_sub(count * cost);
            count
        };
        let (mut steps, mut run) = (0, 0);
        for (&stride, &next) in self.strides.iter().zip(&self.strides[1..]) {
            while run + stride < next {
                run += stride;
                steps += spend(stride, runs);
            }
        }
        2 * (steps + spend(self.strides[self.strides.len() - 1], u32::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sharing_of_the_levels_among_runs_is_slower_than_the_bound() {
        for strides in [vec![1], vec![1, 2], vec![1, 2, 3], vec![1, 2, 4, 8, 16], vec![1, 2, 3, 9, 33]] {
            let search = Search { ports: 0, strides, rests: true, takes_turns: false };
            let run_clocks = |levels: usize| {
                let (mut left, mut clocks) = (levels as u32, 0);
                while left > 0 {
                    (left, clocks) = (left - search.stride_within(left), clocks + 2);
                }
                clocks
            };
            let mut slowest = [0; 150];
            for runs in 1..12 {
                slowest = std::array::from_fn(|levels| {
                    (1..=levels).map(|last| slowest[levels - last] + run_clocks(last)).max().unwrap_or(0)
                });
                for (levels, &clocks) in slowest.iter().enumerate() {
                    let bound = search.most_stepping_clocks(levels as u32, runs);
                    assert!(clocks <= bound, "{levels} levels in {runs} runs of {:?}", search.strides);
                }
            }
        }
    }
}
