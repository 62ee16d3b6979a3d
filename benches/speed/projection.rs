//! The projection network's model beside the paper's dense matrices, and the rival cores' models.

use std::hint::black_box;

use arbiloom_sim::crossbar::{self, Kind, solve_each};
use arbiloom_sim::projection::{GAMMA, Network, Reference};
use arbiloom_sim::random;
use arbiloom_spec::crossbar::{Crossbar, Scheduler};
use arbiloom_spec::{Design, Problem};

use crate::measure::{rate, show};

/// As many trials as the paper has at each point, and enough to keep every lane busy.
const TRIALS: [usize; 2] = [40, 1000];

pub fn run() {
    for ports in [3, 9, 15] {
        let core = core("hopfield-paper", ports);
        let Scheduler::Projection(network) = &core.scheduler else { unreachable!() };
        let problems = problems(&core, TRIALS[1]);
        let reference = Reference::new(network, &problems[0], GAMMA);
        let mut v = Network::new(network, &problems[0], 1).outputs();
        let dense = rate(|| {
            v = black_box(reference.step(&v));
            1
        });
        for trials in TRIALS {
            let lanes = rate(|| {
                let answers = solve_each(&mut *crossbar::solver(&core), &problems[..trials], 1);
                answers.iter().map(|answer| u64::from(answer.iterations)).sum()
            });
            show(
                &format!("{ports} ports, {trials} trials"),
                lanes,
                "iterations",
                Some(("dense matrices in nalgebra", dense)),
            );
        }
    }
    for (name, ports) in itertools::iproduct!(["islip", "wavefront", "greedy"], [16, 64]) {
        let core = core(name, ports);
        let (problems, mut solver) = (problems(&core, 64), crossbar::solver(&core));
        let solved = rate(|| solve_each(&mut *solver, &problems, 1).len() as u64);
        show(&format!("{name}, {ports} ports"), solved, "problems", None);
    }
}

fn core(name: &str, ports: usize) -> Crossbar {
    Design::example(name, &format!("ports={ports}")).crossbar("this benchmark").unwrap().clone()
}

fn problems(core: &Crossbar, count: usize) -> Vec<Problem> {
    let mut problems = vec![Problem::empty(core.shape); count];
    let mut random = random::stream(1, 0);
    problems.iter_mut().for_each(|problem| Kind::Uniform.draw(problem, &mut random));
    problems
}
