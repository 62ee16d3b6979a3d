//! The annealed network's model against the exact solver.

use arbiloom_sim::crossbar::{self, Answer, Assignment, Clocked, Kind, solve_each};
use arbiloom_sim::{annealed, random};
use arbiloom_spec::crossbar::{Crossbar, Scheduler};
use arbiloom_spec::{Design, Problem};
use itertools::iproduct;
use rayon::prelude::*;

fn core(settings: &str) -> Crossbar {
    Design::example("hopfield", settings).crossbar("this test").unwrap().clone()
}

fn problems(core: &Crossbar, kinds: &[Kind], count: usize, stream: u64) -> Vec<Problem> {
    let mut random = random::stream(7, stream);
    let mut problems = vec![Problem::empty(core.shape); count];
    problems.iter_mut().zip(kinds.iter().cycle()).for_each(|(problem, kind)| kind.draw(problem, &mut random));
    problems
}

fn solve(core: &Crossbar, problems: &[Problem]) -> Vec<Answer> {
    solve_each(&mut *crossbar::solver(core), problems, 1)
}

/// Checks all that a core promises of any answer, and gives each one's shortfall from the best weight.
fn judge(core: &Crossbar, problems: &[Problem], answers: &[Answer]) -> Vec<u64> {
    let mut exact = Assignment::new(core.shape.ports);
    let shortfall = |(problem, answer): (&Problem, &Answer)| {
        assert!(answer.is_matching(problem) && answer.is_maximal(problem), "{answer:?} for {problem:?}");
        assert!(answer.clocks <= core.guaranteed_clocks(), "{answer:?} is late");
        let shortfall = exact.solve(problem).weight(problem) - answer.weight(problem);
        assert!(!answer.proved || shortfall == 0, "a false proof: {answer:?} for {problem:?}");
        shortfall
    };
    problems.iter().zip(answers).map(shortfall).collect()
}

/// The iterations of `count` judged trials, sorted, and how many were not proved.
fn trials(settings: &str, kinds: &[Kind], count: usize) -> (Vec<u16>, usize) {
    const BATCH: usize = 5000;
    let core = core(settings);
    let batch = |number: usize| {
        let problems = problems(&core, kinds, BATCH.min(count - number * BATCH), number as u64);
        let answers = solve(&core, &problems);
        judge(&core, &problems, &answers);
        answers.into_iter().map(|answer| (answer.iterations, answer.proved))
    };
    let (mut iterations, proofs): (Vec<_>, Vec<_>) =
        (0..count.div_ceil(BATCH)).into_par_iter().flat_map_iter(batch).unzip();
    iterations.sort_unstable();
    (iterations, proofs.into_iter().filter(|proved| !proved).count())
}

fn mean(iterations: &[u16]) -> f64 {
    iterations.iter().copied().map(f64::from).sum::<f64>() / iterations.len() as f64
}

#[test]
fn every_kind_is_proved_at_every_shape() {
    for ((ports, count), bits) in
        iproduct!([(2, 3000), (3, 3000), (8, 3000), (13, 900), (16, 900), (32, 90)], [1, 2, 8, 20])
    {
        let (_, unproved) = trials(&format!("ports={ports} priority_bits={bits}"), Kind::ALL, count);
        // Of large arrays, one of tied blocks now and then stays unproved.
        assert!(unproved <= usize::from(ports > 8), "{unproved} unproved at {ports} ports, {bits} bits");
    }
    assert_eq!(trials("ports=64", &[Kind::Uniform, Kind::Sparse, Kind::Queues], 30).1, 0);
}

#[test]
fn any_deadline_gives_a_maximal_matching_in_time() {
    let options = ["", "warm_start=true", "rows_per_clock=1"];
    for (ports, deadline, option) in iproduct!([2, 5, 17], [1, 2, 3, 8, 70], options) {
        let core = core(&format!("ports={ports} max_iterations={deadline} {option}"));
        let problems = problems(&core, Kind::ALL, 150, 0);
        let answers = solve(&core, &problems);
        judge(&core, &problems, &answers);
        assert!(answers.iter().all(|answer| answer.proved || answer.iterations == deadline));
        if deadline == 1 {
            let slowest = answers.iter().map(|answer| answer.clocks).max();
            assert_eq!(slowest, Some(core.guaranteed_clocks()), "the guarantee is tight");
        }
    }
}

#[test]
fn lanes_agree_with_one_core_at_its_ports() {
    for settings in ["ports=7", "ports=18 priority_bits=17 max_iterations=200", "ports=6 rows_per_clock=3"] {
        let core = core(settings);
        let (problems, mut clocked) = (problems(&core, Kind::ALL, 90, 0), Clocked::new(&core));
        let seed = Design::example("hopfield", settings).seed;
        for (problem, answer) in
            problems.iter().zip(solve_each(&mut *crossbar::solver(&core), &problems, seed))
        {
            assert_eq!(clocked.solve(problem), answer, "{settings}");
        }
    }
}

#[test]
fn few_iterations_at_16_ports() {
    assert!(mean(&trials("ports=16", &[Kind::Uniform], 5000).0) < 12.0);
    for kind in [Kind::Uniform, Kind::Sparse, Kind::Queues] {
        assert!(trials("ports=16", &[kind], 5000).0[4950] <= 128, "{kind:?}");
    }
}

#[test]
fn a_deadline_costs_little_at_16_ports() {
    for (deadline, most) in [(16, 0.02), (32, 0.003)] {
        let core = core(&format!("ports=16 max_iterations={deadline}"));
        let problems = problems(&core, &[Kind::Uniform], 5000, 0);
        let answers = solve(&core, &problems);
        let excess: u64 = judge(&core, &problems, &answers).into_iter().sum();
        let cost: u64 = problems.iter().zip(&answers).map(|(problem, answer)| answer.cost(problem)).sum();
        assert!((excess as f64) < most * (cost - excess) as f64, "{excess} of {cost} at {deadline}");
    }
}

#[test]
fn a_warm_start_is_sound_whatever_came_before() {
    for settings in
        ["ports=3 priority_bits=1", "ports=5 priority_bits=20", "ports=8", "ports=8 max_iterations=4"]
    {
        let core = core(&format!("{settings} warm_start=true"));
        let (problems, mut clocked) = (problems(&core, Kind::ALL, 3000, 0), Clocked::new(&core));
        let answers: Vec<_> = problems.iter().map(|problem| clocked.solve(problem)).collect();
        judge(&core, &problems, &answers);
        assert!(settings.contains("max_iterations") || answers.iter().all(|answer| answer.proved));
    }
}

#[test]
fn a_warm_start_meets_a_near_deadline_better_on_a_problem_seen_before() {
    let [cold, warm] = [false, true].map(|is_warm| {
        let core = core(&format!("ports=16 max_iterations=8 warm_start={is_warm}"));
        let (problems, mut clocked) = (problems(&core, &[Kind::Sparse], 300, 0), Clocked::new(&core));
        let again = |problem| (0..10).map(|_| clocked.solve(problem)).last().unwrap();
        judge(&core, &problems, &problems.iter().map(again).collect::<Vec<_>>()).into_iter().sum::<u64>()
    });
    assert!(2 * warm < cold, "{warm} short of the best, against {cold}");
}

#[test]
fn watching_shows_each_iteration_and_changes_nothing() {
    let core = core("ports=5");
    let Scheduler::Annealed(spec) = &core.scheduler else { panic!("the default network is annealed") };
    let problems = problems(&core, Kind::ALL, 30, 0);
    for (problem, answer) in problems.iter().zip(solve(&core, &problems)) {
        let mut frames = Vec::new();
        assert_eq!(annealed::watch(spec, problem, 1, |outputs| frames.push(outputs.to_vec())), answer);
        assert_eq!(frames.len(), usize::from(answer.iterations) + 1);
        assert!(
            frames.iter().all(|frame| frame.len() == 35 && frame.iter().all(|v| (0.0..=1.0).contains(v)))
        );
    }
}

/// The table in the manual, which also tells of the two kinds that large cores sometimes fail to prove.
#[test]
#[ignore = "ten million trials take some minutes"]
fn ten_million_trials() {
    let sizes =
        [(4, 8, 350_000), (8, 1, 50_000), (8, 8, 200_000), (8, 20, 50_000), (16, 8, 20_000), (32, 8, 2_000)];
    for ((ports, bits, count), &kind) in iproduct!(sizes, Kind::ALL) {
        let (iterations, unproved) = trials(&format!("ports={ports} priority_bits={bits}"), &[kind], count);
        let (name, tail, most) = (kind.name(), iterations[count * 99 / 100], iterations[count - 1]);
        println!(
            "{ports} ports, {bits} bits, {name}: mean {:.1}, p99 {tail}, most {most}, unproved {unproved}",
            mean(&iterations)
        );
        assert!(unproved * 10_000 <= count || kind == Kind::Blocks || kind == Kind::Greater);
    }
}
