//! The exact arrays' models beside Verilator on the same cores.

use arbiloom_sim::crossbar::{self, Kind, solve_each};
use arbiloom_sim::random;
use arbiloom_spec::{Design, Problem};

use crate::measure::{rate, show, verilator_rate};

const PROBLEMS: usize = 4096;

pub fn run() {
    for name in ["hopfield", "hungarian"] {
        let design = Design::example(name, "ports=16");
        let verilator = verilator_rate(&design);
        let core = design.crossbar("this benchmark").unwrap();
        let (mut solver, mut random) = (crossbar::solver(core), random::stream(1, 0));
        for kind in [Kind::Uniform, Kind::Queues, Kind::Blocks] {
            let mut problems = vec![Problem::empty(core.shape); PROBLEMS];
            problems.iter_mut().for_each(|problem| kind.draw(problem, &mut random));
            let clocks: u32 = solve_each(&mut *solver, &problems, 1).iter().map(|answer| answer.clocks).sum();
            let model = rate(|| solve_each(&mut *solver, &problems, 1).len() as u64);
            let verilated = verilator * PROBLEMS as f64 / f64::from(clocks);
            show(
                &format!("`{name}` model, 16 ports, `{}`", kind.name()),
                model,
                "problems",
                Some(("Verilator", verilated)),
            );
        }
    }
}
