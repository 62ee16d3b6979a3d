//! What a crossbar core's trials add up to. Every sum is a whole number, so the order cannot matter.

use super::{Measure, Trial, margin};
use crate::crossbar::{Answer, Assignment};

/// The paper expects no success after this many times the mean iterations of those that succeed.
const LATE: f64 = 5.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    optimal: u64,
    proved: u64,
    /// For each number of iterations, the trials that converged then, and those that were cut short.
    iterations: Vec<[u64; 2]>,
    clocks: Sums,
    /// The cost of the best grants, what the core's cost more, and the sum of their products.
    best: Sums,
    excess: Sums,
    products: u128,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Sums {
    count: u64,
    sum: u128,
    squares: u128,
}

impl Tally {
    /// Judges `answer` twice: on the levels that the core saw, and on the priorities behind them.
    pub fn add(&mut self, trial: &Trial, answer: &Answer, judge: &mut Assignment) {
        let Trial { problem, worth, one } = trial;
        let ports = problem.shape.ports;
        let cost = |answer: &Answer| {
            let granted = answer.pairs().map(|(input, output)| u64::from(worth[input * ports + output]));
            ports as u64 * u64::from(*one) - granted.sum::<u64>()
        };
        let is_optimal = judge.is_best(problem.weights(), answer);
        let is_best = is_optimal && judge.is_best(worth.iter().copied(), answer);
        let best = cost(if is_best { answer } else { judge.solve_weights(worth.iter().copied()) });
        let excess = cost(answer) - best;
        self.best.add(best, 1);
        self.excess.add(excess, 1);
        self.products += u128::from(best) * u128::from(excess);
        self.optimal += u64::from(is_optimal);
        self.proved += u64::from(answer.proved);
        self.clocks.add(answer.clocks.into(), 1);
        self.ended_after(answer.iterations.into())[usize::from(!answer.converged)] += 1;
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (iterations, [converged, cut]) in other.iterations.into_iter().enumerate().rev() {
            let counts = self.ended_after(iterations);
            *counts = [counts[0] + converged, counts[1] + cut];
        }
        Self {
            optimal: self.optimal + other.optimal,
            proved: self.proved + other.proved,
            iterations: self.iterations,
            clocks: self.clocks.merge(other.clocks),
            best: self.best.merge(other.best),
            excess: self.excess.merge(other.excess),
            products: self.products + other.products,
        }
    }

    pub fn trials(&self) -> u64 {
        self.clocks.count
    }

    pub fn converged(&self) -> u64 {
        self.iterations.iter().map(|[converged, _]| converged).sum()
    }

    /// `added_clocks` are those of each decision that lie outside the scheduler.
    pub fn measures(&self, added_clocks: u32) -> Vec<Measure> {
        let trials = self.trials();
        let (mut all, mut converged, mut p99) = (Sums::default(), Sums::default(), None);
        for (iterations, &[ended, cut]) in (0..).zip(&self.iterations) {
            all.add(iterations, ended + cut);
            converged.add(iterations, ended);
            p99 = p99.or((100 * all.count >= 99 * trials).then_some(iterations as f64));
        }
        let in_time = converged.mean().map_or(0, |mean| (LATE * mean) as usize + 1);
        let late = self.iterations.iter().skip(in_time).map(|[converged, _]| converged).sum();
        let clocks = self.clocks.mean().map(|mean| mean + f64::from(added_clocks));
        vec![
            Measure::exact("trials", Some(trials as f64)),
            Measure::share("converged", converged.count, trials),
            Measure::share("optimal", self.optimal, trials),
            Measure::share("proved", self.proved, trials),
            Measure::within("mean_iterations", all.mean(), all.margin()),
            Measure::exact("p99_iterations", p99),
            Measure::within("converged_iterations", converged.mean(), converged.margin()),
            Measure::share("converged_late", late, converged.count),
            Measure::within("mean_clocks", clocks, self.clocks.margin()),
            self.excess_cost(),
        ]
    }

    /// A ratio of sums. Its interval is that of the mean of excess − ratio·best, over the mean best.
    fn excess_cost(&self) -> Measure {
        let (excess, best) = (self.excess, self.best);
        if best.sum == 0 {
            return Measure::exact("excess_cost", Some(if excess.sum == 0 { 0.0 } else { f64::INFINITY }));
        }
        let ratio = excess.sum as f64 / best.sum as f64;
        let squares =
            excess.squares as f64 - 2.0 * ratio * self.products as f64 + ratio * ratio * best.squares as f64;
        let margin = margin(best.count, squares).zip(best.mean()).map(|(margin, mean)| margin / mean);
        Measure::within("excess_cost", Some(ratio), margin)
    }

    fn ended_after(&mut self, iterations: usize) -> &mut [u64; 2] {
        if self.iterations.len() <= iterations {
            self.iterations.resize(iterations + 1, [0; 2]);
        }
        &mut self.iterations[iterations]
    }
}

impl Sums {
    fn add(&mut self, sample: u64, times: u64) {
        let sum = u128::from(sample) * u128::from(times);
        *self = self.merge(Self { count: times, sum, squares: sum * u128::from(sample) });
    }

    fn merge(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }

    fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / self.count as f64)
    }

    fn margin(self) -> Option<f64> {
        margin(self.count, self.squares as f64 - self.sum as f64 * self.mean()?)
    }
}
