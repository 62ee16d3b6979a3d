//! What is particular to the annealed network.

use arbiloom_sim::crossbar::{Clocked, Kind};
use arbiloom_sim::{annealed, switch};
use arbiloom_spec::Design;
use arbiloom_spec::crossbar::Scheduler;
use itertools::iproduct;

use super::promises::check_snapshots;
use super::{core, judge, mean, problems, proved_clocks, solve};

#[test]
fn few_clocks_on_any_kind_at_16_ports() {
    let core = core("hopfield ports=16");
    for &kind in Kind::ALL {
        let clocks = mean(&proved_clocks(&core, &problems(&core, &[kind], 2000, 0)));
        assert!(clocks <= if kind == Kind::Uniform { 22.0 } else { 80.0 }, "{clocks} clocks for {kind:?}");
    }
}

#[test]
fn few_clocks_in_a_running_switch() {
    for traffic in ["uniform", "log-diagonal", "diagonal", "bursty", "hotspot"] {
        let design =
            Design::example("hopfield", &format!("ports=16 traffic={traffic} load=0.95 slots=10000"));
        let results = switch::simulate(&[design], &|_| ()).remove(0).unwrap();
        assert!(
            results.mean_clocks.unwrap() <= 45.0 && results.proved == Some(1.0),
            "{traffic}: {results:?}"
        );
    }
}

#[test]
fn a_deadline_costs_little_at_16_ports() {
    for (form, (deadline, most)) in iproduct!(["", "rows_per_clock=1"], [(8, 0.17), (16, 0.02), (32, 0.0005)])
    {
        let core = core(&format!("hopfield ports=16 max_iterations={deadline} {form}"));
        let problems = problems(&core, &[Kind::Uniform], 5000, 0);
        let answers = solve(&core, &problems);
        let excess: u64 = judge(&core, &problems, &answers).into_iter().sum();
        let cost: u64 = problems.iter().zip(&answers).map(|(problem, answer)| answer.cost(problem)).sum();
        assert!((excess as f64) < most * (cost - excess) as f64, "{excess} of {cost} at {deadline}");
    }
}

#[test]
fn a_warm_start_is_sound_whatever_came_before() {
    let shapes =
        ["ports=3 priority_bits=1", "ports=5 priority_bits=20", "ports=8", "ports=6 rows_per_clock=2"];
    for settings in shapes.into_iter().chain(["ports=8 max_iterations=4"]) {
        let core = core(&format!("hopfield {settings} warm_start=true"));
        let (problems, mut clocked) = (problems(&core, Kind::ALL, 3000, 0), Clocked::new(&core));
        let answers: Vec<_> = problems.iter().map(|problem| clocked.solve(problem)).collect();
        judge(&core, &problems, &answers);
        assert!(settings.contains("max_iterations") || answers.iter().all(|answer| answer.proved));
    }
}

#[test]
fn a_warm_start_meets_a_near_deadline_better_on_a_problem_seen_before() {
    let [cold, warm] = [false, true].map(|is_warm| {
        let core = core(&format!("hopfield ports=16 max_iterations=8 warm_start={is_warm}"));
        let (problems, mut clocked) = (problems(&core, &[Kind::Sparse], 300, 0), Clocked::new(&core));
        let again = |problem| (0..10).map(|_| clocked.solve(problem)).last().unwrap();
        judge(&core, &problems, &problems.iter().map(again).collect::<Vec<_>>()).into_iter().sum::<u64>()
    });
    assert!(2 * warm < cold, "{warm} short of the best, against {cold}");
}

#[test]
fn watching_shows_each_iteration_and_changes_nothing() {
    let core = core("hopfield ports=5");
    let Scheduler::Annealed(spec) = &core.scheduler else { panic!("the default network is annealed") };
    let problems = problems(&core, Kind::ALL, 60, 0);
    for (problem, answer) in problems.iter().zip(solve(&core, &problems)) {
        let mut snapshots = Vec::new();
        assert_eq!(annealed::watch(spec, problem, |snapshot| snapshots.push(snapshot.clone())), answer);
        assert_eq!(snapshots.len(), usize::from(answer.iterations) + 1);
        let has_searched = snapshots.last().unwrap().is_searching;
        assert_eq!(has_searched, answer.iterations > spec.schedule.iterations());
        check_snapshots(problem, &snapshots);
    }
}
