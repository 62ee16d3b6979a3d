//! The exact judge: finds a matching of greatest weight, or tells whether a given one is such.
//!
//! Both rest on prices for the outputs. A full matching is best exactly when, at some prices, no input
//! gains by taking another output. A row of the matrix is a vector, and the loops over it have no branch.

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::MAX_PORTS;
use multiversion::multiversion;

use super::Answer;

/// Every weight is under this.
const WEIGHT_LIMIT: i32 = 1 << 28;
const NONE: u8 = u8::MAX;

/// For each output, its input.
type Owners = [u8; MAX_PORTS];

/// A solver and its working space, so that solving allocates nothing.
pub struct Assignment {
    /// Input by input, and then room to read the last row as a whole vector.
    weights: Vec<i32>,
    answer: Answer,
}

/// Calls `function` for the narrowest vector that holds a row.
macro_rules! at_width {
    ($function:ident($ports:expr, $($argument:expr),*)) => {
        match $ports {
            ..=8 => $function::<8>($ports, $($argument),*),
            9..=16 => $function::<16>($ports, $($argument),*),
            17..=32 => $function::<32>($ports, $($argument),*),
            _ => $function::<MAX_PORTS>($ports, $($argument),*),
        }
    };
}

impl Assignment {
    pub fn new(ports: usize) -> Self {
        Self {
            weights: vec![0; ports * ports + MAX_PORTS],
            answer: Answer { proved: true, converged: true, ..Answer::idle(ports) },
        }
    }

    /// A best answer to `problem`.
    pub fn solve(&mut self, problem: &Problem) -> &Answer {
        self.solve_weights(problem.weights())
    }

    /// A matching of greatest weight. Weights go input by input and are under 2^28; 0 is never granted.
    pub fn solve_weights(&mut self, weights: impl Iterator<Item = u32>) -> &Answer {
        let ports = self.load(weights);
        let owners = at_width!(assign(ports, &self.weights));
        for (output, input) in owners[..ports].iter().map(|&input| usize::from(input)).enumerate() {
            self.answer.grants[input] = (self.weights[input * ports + output] > 0).then_some(output as u8);
        }
        &self.answer
    }

    /// Whether `answer` is a matching that no other outweighs. This is several times as quick as solving.
    pub fn is_best(&mut self, weights: impl Iterator<Item = u32>, answer: &Answer) -> bool {
        let ports = self.load(weights);
        let mut owners = [NONE; MAX_PORTS];
        for (input, output) in answer.pairs() {
            if std::mem::replace(&mut owners[output], input as u8) != NONE {
                return false;
            }
        }
        // Idle inputs take the idle outputs, which must add nothing.
        let mut output = 0;
        for input in (0..ports).filter(|&input| answer.grants[input].is_none()) {
            output += owners[output..].iter().take_while(|&&owner| owner != NONE).count();
            owners[output] = input as u8;
            if self.weights[input * ports + output] > 0 {
                return false;
            }
        }
        at_width!(has_prices(ports, &self.weights, &owners))
    }

    fn load(&mut self, weights: impl Iterator<Item = u32>) -> usize {
        #[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
        fn copy<I: Iterator<Item = u32>>(kept: &mut [i32], weights: I) {
            kept.iter_mut().zip(weights).for_each(|(kept, weight)| *kept = weight as i32);
        }
        let ports = self.answer.grants.len();
        copy(&mut self.weights[..ports * ports], weights);
        ports
    }
}

/// Adds one input at a time, by Dijkstra's search for a free output over what each move gives up.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn assign<const W: usize>(ports: usize, weights: &[i32]) -> Owners {
    const TAKEN: i32 = MAX_PORTS as i32;
    let (mut price, mut owners) = ([0; W], [NONE; MAX_PORTS]);
    // Of equally near outputs a free one ends the search, so it ranks first.
    let mut rank: [i32; W] = each(|at| at as i32);
    let padding: [i32; W] = each(|at| if at < ports { i32::MIN } else { i32::MAX });
    for input in 0..ports {
        // An output is out of the search once its floor is the greatest number.
        let (mut distance, mut from, mut floor) = ([i32::MAX; W], [i32::from(NONE); W], padding);
        let (mut mover, mut output, mut base) = (input, usize::from(NONE), 0);
        let reached = loop {
            let weight = row::<W>(weights, ports, mover);
            let through: [i32; W] = each(|at| base + price[at] - weight[at]);
            from = each(|at| if through[at] < distance[at] { output as i32 } else { from[at] });
            distance = each(|at| distance[at].min(through[at]));
            let open: [i32; W] = each(|at| distance[at].max(floor[at]));
            let nearest = least(open);
            output = (least::<W>(each(|at| if open[at] == nearest { rank[at] } else { i32::MAX })) % TAKEN)
                as usize
                % W;
            if owners[output] == NONE {
                break nearest;
            }
            floor = each(|at| if at as i32 == output as i32 { i32::MAX } else { floor[at] });
            mover = owners[output].into();
            base = nearest - price[output] + weights[mover * ports + output];
        };
        price = each(|at| price[at] + if floor[at] == padding[at] { 0 } else { reached - distance[at] });
        rank = each(|at| if at as i32 == output as i32 { rank[at] + TAKEN } else { rank[at] });
        while from[output] != i32::from(NONE) {
            owners[output] = owners[from[output] as usize];
            output = from[output] as usize;
        }
        owners[output] = input as u8;
    }
    owners
}

/// Raises each price to what any input would pay to move there (Bellman and Ford's rounds). The prices
/// settle within `ports` rounds, and under the greatest weight, unless some cycle of moves gains.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn has_prices<const W: usize>(ports: usize, weights: &[i32], owners: &Owners) -> bool {
    let mut gains = [[0; W]; W];
    for (output, gain) in gains.iter_mut().enumerate().take(ports) {
        let weight = row::<W>(weights, ports, owners[output].into());
        *gain = each(|at| weight[at] - weight[output]);
    }
    let ceiling: [i32; W] = each(|at| if at < ports { WEIGHT_LIMIT } else { 0 });
    // A bit for each output whose price rose: only its input would now pay more than before.
    let (mut price, mut risen) = ([0; W], u64::MAX >> (64 - ports));
    for _ in 0..ports {
        let mut raised = price;
        while risen != 0 {
            let output = risen.trailing_zeros() as usize % W;
            raised = each(|at| raised[at].max(price[output] + gains[output][at]));
            risen &= risen - 1;
        }
        raised = each(|at| raised[at].min(ceiling[at]));
        risen = (0..W).fold(0, |risen, at| risen | u64::from(raised[at] != price[at]) << at);
        if risen == 0 {
            return !price.contains(&WEIGHT_LIMIT);
        }
        price = raised;
    }
    false
}

/// Past `ports` it runs on into the next row.
#[inline(always)]
fn row<const W: usize>(weights: &[i32], ports: usize, input: usize) -> &[i32; W] {
    weights[input * ports..].first_chunk().expect("there is room after the last row")
}

/// As `std::array::from_fn`, but always inlined, so that it takes on the caller's instruction set.
#[inline(always)]
fn each<const W: usize>(value: impl Fn(usize) -> i32) -> [i32; W] {
    let mut values = [0; W];
    for (at, place) in values.iter_mut().enumerate() {
        *place = value(at);
    }
    values
}

#[inline(always)]
fn least<const W: usize>(values: [i32; W]) -> i32 {
    values.into_iter().fold(i32::MAX, i32::min)
}
