//! The projection network's model against the paper's equations, and its three faces against each other.

use arbiloom_sim::crossbar::{self, Answer, Assignment, Clocked, Job, Jobs, Kind, solve_each};
use arbiloom_sim::projection::{GAMMA, Network, Reference, energy};
use arbiloom_sim::random;
use arbiloom_spec::crossbar::{Crossbar, Scheduler};
use arbiloom_spec::projection::Projection;
use arbiloom_spec::{Design, Problem};
use itertools::{iproduct, izip};

fn core(settings: &str) -> (Crossbar, Projection) {
    let core = Design::example("hopfield-paper", settings).crossbar("this test").unwrap().clone();
    let Scheduler::Projection(network) = core.scheduler.clone() else { panic!("another network") };
    (core, network)
}

fn problems(core: &Crossbar, kinds: &[Kind], count: usize) -> Vec<Problem> {
    let (mut problems, mut random) = (vec![Problem::empty(core.shape); count], random::stream(9, 0));
    izip!(&mut problems, kinds.iter().cycle()).for_each(|(problem, kind)| kind.draw(problem, &mut random));
    problems
}

#[test]
fn each_iteration_is_the_papers_to_within_rounding_whatever_gamma_is() {
    let settings = ["", "priority_bits=1 dt=0.5 state_bits=25", "priority_bits=20", "state_bits=8"];
    for (ports, more, gamma) in iproduct!([2, 3, 8, 9], settings, [0.0, 7.0]) {
        let (core, design) = core(&format!("ports={ports} {more}"));
        // Floors and roundings, and the error of 1/ports in three means.
        let tolerance = design.real(5) + f64::from(ports) * 2f64.powi(-16);
        for problem in problems(&core, Kind::ALL, Kind::ALL.len()) {
            let (mut network, reference) =
                (Network::new(&design, &problem, 3), Reference::new(&design, &problem, gamma));
            for _ in 0..10 {
                let expected = reference.step(&network.outputs());
                network.step();
                for (expected, output) in izip!(expected, network.outputs()) {
                    assert!(
                        (expected - output).abs() < tolerance,
                        "{ports} ports, {more}: {expected}, {output}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_largest_sums_do_not_overflow() {
    for ports in [63, 64] {
        let (core, design) = core(&format!("ports={ports} priority_bits=1 dt=0.5 state_bits=25"));
        let [mut urgent, mut empty] = [Some(0), None]
            .map(|level| Network::new(&design, &Problem::from_fn(core.shape, |_, _| level), 1));
        urgent.step();
        empty.step();
        // The projection removes a drive that all neurons share.
        assert!(izip!(urgent.outputs(), empty.outputs()).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn whole_runs_end_as_in_floating_point() {
    let (core, design) = core("ports=4 state_bits=24 max_iterations=1500");
    let problems = problems(&core, &[Kind::Uniform], 24);
    let answers = solve_each(&mut *crossbar::solver(&core), &problems, 1);
    for (problem, answer) in izip!(&problems, &answers) {
        let reference = Reference::new(&design, problem, GAMMA);
        let mut v = Network::new(&design, problem, 1).outputs();
        let end = (1..=design.max_iterations).find(|_| {
            v = reference.step(&v);
            reference.is_converged(&v)
        });
        assert_eq!(end.is_some(), answer.converged);
        if let Some(iterations) = end {
            assert!(iterations.abs_diff(answer.iterations) <= 1, "{iterations}, {answer:?}");
            assert!(answer.pairs().all(|(input, output)| v[4 * input + output] > 0.5));
        }
    }
    assert!(answers.iter().filter(|answer| answer.converged).count() >= 18);
}

#[test]
fn energy_and_convergence_are_the_references() {
    // Thresholds this low let a line have two lit neurons and no grey one.
    for settings in ["ports=3", "ports=5", "ports=3 lower_threshold=0.2 upper_threshold=0.21"] {
        let (core, design) = core(settings);
        let mut converged = 0;
        for problem in problems(&core, Kind::ALL, 12) {
            let (mut network, reference) =
                (Network::new(&design, &problem, 2), Reference::new(&design, &problem, GAMMA));
            for _ in 0..200 {
                network.step();
                let v = network.outputs();
                assert!((energy(&problem, &v) - reference.energy(&v)).abs() < 1e-9);
                assert_eq!(network.is_converged(), reference.is_converged(&v));
                converged += usize::from(network.is_converged());
            }
        }
        assert!(converged > 0, "{settings}");
    }
}

#[test]
fn lanes_and_skipped_cycles_change_no_answer() {
    for (ports, more) in
        iproduct!([2, 5, 9], ["", "priority_bits=1", "state_bits=6 max_iterations=120", "dt=0.5"])
    {
        let (core, design) = core(&format!("ports={ports} max_iterations=1013 {more}"));
        let problems = problems(&core, Kind::ALL, 50);
        for (problem, answer) in izip!(&problems, solve_each(&mut *crossbar::solver(&core), &problems, 7)) {
            let mut network = Network::new(&design, problem, 7);
            while !network.is_converged() && network.iterations() < u64::from(design.max_iterations) {
                network.step();
            }
            assert_eq!(answer, network.answer());
            assert!(answer.is_matching(problem) && answer.is_maximal(problem) && !answer.proved);
        }
    }
}

#[test]
fn the_pins_give_a_lanes_answers_within_the_guarantee() {
    struct InTurn<'a>(&'a [Problem], Vec<Answer>);

    impl Jobs for InTurn<'_> {
        fn next(&mut self, lane: usize) -> Option<Job<'_>> {
            let problem = self.0.get(self.1.len()).filter(|_| lane == 5)?;
            Some(Job { problem, reset: self.1.is_empty().then_some(1) })
        }

        fn finish(&mut self, _lane: usize, answer: &Answer) {
            self.1.push(answer.clone());
        }
    }

    for (ports, deadline, input) in iproduct!([2, 3, 7], [1, 300], ["matrix", "rows"]) {
        let (core, _) = core(&format!("ports={ports} max_iterations={deadline} input={input}"));
        let problems = problems(&core, Kind::ALL, 200);
        let (mut lane, mut clocked, mut slowest) = (InTurn(&problems, Vec::new()), Clocked::new(&core), 0);
        crossbar::solver(&core).solve(&mut lane);
        for (problem, answer) in izip!(&problems, lane.1) {
            let clocks = answer.clocks + core.adapter_clocks();
            assert_eq!(clocked.solve(problem), Answer { converged: false, clocks, ..answer });
            slowest = slowest.max(clocks);
        }
        assert!((core.guaranteed_clocks() - ports + 1..=core.guaranteed_clocks()).contains(&slowest));
    }
}

#[test]
fn converged_answers_are_nearly_always_the_best() {
    let (core, _) = core("ports=9");
    let (problems, mut judge) = (problems(&core, &[Kind::Uniform], 400), Assignment::new(9));
    let answers = solve_each(&mut *crossbar::solver(&core), &problems, 1);
    let converged: Vec<_> = izip!(&problems, answers).filter(|(_, answer)| answer.converged).collect();
    let best = converged
        .iter()
        .filter(|(problem, answer)| answer.weight(problem) == judge.solve(problem).weight(problem));
    let (best, converged) = (best.count(), converged.len());
    assert!((200..320).contains(&converged) && best * 100 >= converged * 95, "{best} of {converged}");
}
