//! The annealed network's model beside Verilator on the same core.

use arbiloom_sim::crossbar::{self, Job, Jobs, Kind};
use arbiloom_sim::random;
use arbiloom_spec::{Design, Problem};

use crate::measure::{rate, show, show_ratio, verilator_rate};

const PROBLEMS: usize = 1024;
/// Each problem is solved this often in a round, so that lanes seldom stand idle at the end.
const REPEATS: usize = 16;

/// Hands out the same problems again and again, to the first few lanes.
struct Repeating<'a> {
    problems: &'a [Problem],
    lanes: usize,
    left: usize,
    iterations: u64,
}

impl Jobs for Repeating<'_> {
    fn next(&mut self, lane: usize) -> Option<Job<'_>> {
        self.left = self.left.checked_sub(1).filter(|_| lane < self.lanes)?;
        Some(Job { problem: &self.problems[self.left % self.problems.len()], reset: Some(1) })
    }

    fn finish(&mut self, _lane: usize, answer: &crossbar::Answer) {
        self.iterations += u64::from(answer.iterations);
    }
}

pub fn run() {
    let design = Design::example("hopfield", "ports=16");
    let verilator = verilator_rate(&design);
    show("16 ports, Verilator", verilator, "clocks");
    let core = design.crossbar("this benchmark").unwrap();
    let (mut solver, mut random) = (crossbar::solver(core), random::stream(1, 0));
    let mut problems = vec![Problem::empty(core.shape); PROBLEMS];
    problems.iter_mut().for_each(|problem| Kind::Uniform.draw(problem, &mut random));
    for (what, lanes) in [("on vector lanes", solver.lanes()), ("one problem at a time", 1)] {
        let model = rate(|| {
            let mut jobs = Repeating { problems: &problems, lanes, left: REPEATS * PROBLEMS, iterations: 0 };
            solver.solve(&mut jobs);
            jobs.iterations
        });
        show(&format!("16 ports, {what}"), model, "iterations");
        show_ratio("  over Verilator's clocks, of which an iteration is two", model / verilator);
    }
}
