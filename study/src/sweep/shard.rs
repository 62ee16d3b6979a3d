//! A share of a study's points.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use arbiloom_spec::{Error, Result};
use itertools::Itertools;

use super::axis::POINT_LIMIT;

/// Share `number` of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Its points, the longest first. Each point in that order goes to the shard with the least so far.
    pub(super) fn points(self, efforts: &[u64]) -> Vec<usize> {
        let mut loads: BinaryHeap<_> = (1..=self.count).map(|number| Reverse((0, number))).collect();
        let is_own = |&point: &usize| {
            let Reverse((load, number)) = &mut *loads.peek_mut().expect("there is a shard");
            *load += efforts[point] + 1;
            *number == self.number
        };
        (0..efforts.len()).sorted_by_key(|&point| Reverse(efforts[point])).filter(is_own).collect()
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split('/').map(|part| part.trim().parse().ok()).collect_tuple();
        match parts {
            Some((Some(number), Some(count))) if (1..=count).contains(&number) && count <= POINT_LIMIT => {
                Ok(Self { number, count })
            }
            _ => Err(Error::new(format!("a shard is I/N, with I from 1 to N and N up to {POINT_LIMIT}"))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn shards_share_out_every_point_once_and_evenly(
            efforts in prop::collection::vec(0..1000u64, 1..60),
            count in 1..9usize,
        ) {
            let shards = (1..=count).map(|number| Shard { number, count }.points(&efforts)).collect_vec();
            prop_assert!(shards.concat().into_iter().sorted().eq(0..efforts.len()));
            let loads = shards.iter().map(|points| points.iter().map(|&point| efforts[point] + 1).sum::<u64>());
            let (least, most) = loads.minmax().into_option().unwrap();
            prop_assert!(most - least <= efforts.iter().max().unwrap() + 1);
        }
    }
}
