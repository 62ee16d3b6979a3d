//! Kinds of priority matrix, from everyday ones to those that are hard on purpose.

use std::hint::select_unpredictable;

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::MAX_PORTS;
use itertools::iproduct;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::random::Random;

/// In the descriptions x is an input's random share, from 0 to 1, and y an output's.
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
    /// x times y: very many matchings nearly tie.
    Product,
    /// Only the most urgent level, the least urgent, and no frame.
    Extreme,
    /// The mean of x and y, which alone ties every matching, and up to three levels more.
    Sum,
    /// The distance from x to y: whole blocks tie exactly.
    Distance,
    /// About two requests an input, all most urgent: only the size of a matching counts.
    Thin,
    /// A loaded switch's short queues: most are empty, and weight grows with the logarithm of length.
    Backlog,
    /// The greater of x and y.
    Greater,
    /// The squared distance from x to y: one long chain of near ties.
    Squares,
    /// Each row is the one above, turned by one place.
    Circulant,
    /// Four groups of inputs and four of outputs, with one level, or no frames, between each pair.
    Blocks,
    /// Requests where x is over y, more urgent the farther over: the urgent ones block the most others.
    Staircase,
    /// The input's number times the output's: Machol and Wien's hard case for the Hungarian method.
    Table,
    /// Two requests an input, which link all the ports in one chain. The more urgent ones leave its ends out.
    Chain,
    /// A quarter of the outputs are urgent for every input, and a few other requests are not.
    Crowd,
    /// Weights that are powers of two, so that differences come at every scale.
    Powers,
    /// The distance between an input's random point in a square and an output's.
    Plane,
    /// The exclusive-or of a random level for the input and one for the output.
    Xor,
}

impl Kind {
    pub const ALL: &[Self] = &[
        Self::Uniform,
        Self::Sparse,
        Self::Queues,
        Self::Equal,
        Self::Product,
        Self::Extreme,
        Self::Sum,
        Self::Distance,
        Self::Thin,
        Self::Backlog,
        Self::Greater,
        Self::Squares,
        Self::Circulant,
        Self::Blocks,
        Self::Staircase,
        Self::Table,
        Self::Chain,
        Self::Crowd,
        Self::Powers,
        Self::Plane,
        Self::Xor,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Fills `problem`, keeping its shape.
    pub fn draw(self, problem: &mut Problem, random: &mut Random) {
        let (shape, levels) = (problem.shape, &mut problem.levels);
        let (ports, lowest) = (shape.ports, shape.levels() - 1);
        match self {
            Self::Uniform => levels.fill_with(|| random.next_u32() & lowest),
            Self::Sparse => levels.fill_with(|| match random.next_u32() {
                bits if bits >> 30 == 0 => bits & lowest,
                _ => Problem::EMPTY,
            }),
            Self::Queues => from_words(problem, random, |[a, b]| {
                let length = (a | b).trailing_ones();
                select_unpredictable(length == 0, Problem::EMPTY, shape.levels().saturating_sub(length))
            }),
            Self::Equal => levels.fill(random.next_u32() & lowest),
            Self::Product => from_shares(problem, random, |x, y| x * y),
            Self::Extreme => levels.fill_with(|| [0, lowest, Problem::EMPTY][random.random_range(0..3)]),
            Self::Sum => {
                from_shares(problem, random, f64::midpoint);
                problem
                    .levels
                    .iter_mut()
                    .for_each(|level| *level = lowest.min(*level + random.next_u32() % 4));
            }
            Self::Distance => from_shares(problem, random, |x, y| (x - y).abs()),
            Self::Thin => {
                levels.fill_with(|| if random.random_ratio(2, ports as u32) { 0 } else { Problem::EMPTY })
            }
            Self::Backlog => from_words(problem, random, |[a, b, c]| {
                let length = (a & (b | c)).trailing_ones();
                select_unpredictable(
                    length == 0,
                    Problem::EMPTY,
                    (shape.levels() * (11 - (length | 1).ilog2())) >> 4,
                )
            }),
            Self::Greater => from_shares(problem, random, f64::max),
            Self::Squares => from_shares(problem, random, |x, y| (x - y) * (x - y)),
            Self::Circulant => {
                let row: Vec<_> = (0..ports).map(|_| random.next_u32() & lowest).collect();
                *problem =
                    Problem::from_fn(shape, |input, output| Some(row[(ports + output - input) % ports]));
            }
            Self::Blocks => {
                let between =
                    [(); 16].map(|()| random.random_ratio(3, 4).then(|| random.next_u32() & lowest));
                let groups: Vec<usize> = (0..2 * ports).map(|_| random.random_range(0..4)).collect();
                *problem = Problem::from_fn(shape, |input, output| {
                    between[4 * groups[input] + groups[ports + output]]
                });
            }
            Self::Staircase => from_shares(problem, random, |x, y| 1.0 - (x - y)),
            Self::Table => {
                let [inputs, outputs] = [(); 2].map(|()| shuffled(ports, random));
                let level = |product: usize| (product * lowest as usize / (ports - 1).pow(2)) as u32;
                *problem =
                    Problem::from_fn(shape, |input, output| Some(level(inputs[input] * outputs[output])));
            }
            Self::Chain => {
                let [inputs, outputs] = [(); 2].map(|()| shuffled(ports, random));
                let detour = random.random_range(0..=shape.levels() / ports as u32);
                *problem = Problem::from_fn(shape, |input, output| {
                    match outputs[output].wrapping_sub(inputs[input]) {
                        0 => Some(detour),
                        1 => Some(0),
                        _ => None,
                    }
                });
            }
            Self::Crowd => {
                let outputs = shuffled(ports, random);
                *problem = Problem::from_fn(shape, |_, output| {
                    let spread = random.next_u32() & (lowest / 4);
                    if 4 * outputs[output] < ports {
                        Some(spread)
                    } else {
                        random.random_ratio(1, 8).then_some(lowest - spread)
                    }
                });
            }
            Self::Powers => {
                levels.fill_with(|| shape.levels() - (1 << random.random_range(0..=shape.priority_bits)))
            }
            Self::Plane => {
                let points: Vec<[f64; 2]> =
                    (0..2 * ports).map(|_| [random.random(), random.random()]).collect();
                *problem = Problem::from_fn(shape, |input, output| {
                    let ([a, b], [c, d]) = (points[input], points[ports + output]);
                    Some(((a - c).hypot(b - d) / std::f64::consts::SQRT_2 * f64::from(shape.levels())) as u32)
                });
            }
            Self::Xor => {
                let own: Vec<_> = (0..2 * ports).map(|_| random.next_u32() & lowest).collect();
                *problem = Problem::from_fn(shape, |input, output| Some(own[input] ^ own[ports + output]));
            }
        }
    }
}

fn shuffled(ports: usize, random: &mut Random) -> Vec<usize> {
    let mut numbers: Vec<_> = (0..ports).collect();
    numbers.shuffle(random);
    numbers
}

/// Each level from its own few random words, which are quicker to draw a row at a time.
fn from_words<const WORDS: usize>(
    problem: &mut Problem,
    random: &mut Random,
    level: impl Fn([u64; WORDS]) -> u32,
) {
    let words = &mut [[0; WORDS]; MAX_PORTS][..problem.shape.ports];
    for row in problem.levels.chunks_exact_mut(words.len()) {
        random.fill(words.as_flattened_mut());
        row.iter_mut().zip(&*words).for_each(|(place, &words)| *place = level(words));
    }
}

/// Levels from a `cost` of the two shares. From 1 up it means that no frame waits.
fn from_shares(problem: &mut Problem, random: &mut Random, cost: impl Fn(f64, f64) -> f64) {
    let (ports, levels) = (problem.shape.ports, f64::from(problem.shape.levels()));
    let shares: Vec<f64> = (0..2 * ports).map(|_| random.random()).collect();
    let (inputs, outputs) = shares.split_at(ports);
    for (level, (&x, &y)) in problem.levels.iter_mut().zip(iproduct!(inputs, outputs)) {
        *level = if cost(x, y) < 1.0 { (cost(x, y) * levels) as u32 } else { Problem::EMPTY };
    }
}
