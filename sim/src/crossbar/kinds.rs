//! Kinds of priority matrix, from everyday ones to those that are hard on purpose.

use arbiloom_spec::Problem;
use rand::{Rng, RngExt};

use crate::random::Random;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Every level equally likely, everywhere.
    Uniform,
    /// A quarter of the crosspoints requested.
    Sparse,
    /// Longer queues are more urgent; lengths are geometric with mean 3, so ties abound.
    Queues,
    /// One level everywhere.
    Equal,
    /// An input's share times an output's: very many matchings nearly tie.
    Product,
    /// Only the most urgent level, the least urgent, and no frame.
    Extreme,
}

impl Kind {
    pub const ALL: &[Self] =
        &[Self::Uniform, Self::Sparse, Self::Queues, Self::Equal, Self::Product, Self::Extreme];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Fills `problem`, keeping its shape.
    pub fn draw(self, problem: &mut Problem, random: &mut Random) {
        let Problem { shape, levels } = problem;
        let lowest = shape.levels() - 1;
        match self {
            Self::Uniform => levels.fill_with(|| random.next_u32() & lowest),
            Self::Sparse => levels.fill_with(|| match random.next_u32() {
                bits if bits >> 30 == 0 => bits & lowest,
                _ => Problem::EMPTY,
            }),
            Self::Queues => {
                levels.fill_with(|| match (random.next_u64() | random.next_u64()).trailing_ones() {
                    0 => Problem::EMPTY,
                    length => shape.levels().saturating_sub(length),
                })
            }
            Self::Equal => levels.fill(random.next_u32() & lowest),
            Self::Product => {
                let shares: Vec<f64> = (0..2 * shape.ports).map(|_| random.random()).collect();
                let (inputs, outputs) = shares.split_at(shape.ports);
                for (level, (a, b)) in levels.iter_mut().zip(itertools::iproduct!(inputs, outputs)) {
                    *level = (a * b * f64::from(shape.levels())) as u32;
                }
            }
            Self::Extreme => levels.fill_with(|| [0, lowest, Problem::EMPTY][random.random_range(0..3)]),
        }
    }
}
