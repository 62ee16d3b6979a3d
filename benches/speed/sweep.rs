//! Whole sweeps, with drawing, judging and saving; and the judge by itself.

use std::hint::black_box;
use std::num::NonZeroUsize;

use arbiloom_sim::crossbar::{Assignment, Kind};
use arbiloom_sim::random;
use arbiloom_spec::crossbar::Shape;
use arbiloom_spec::{Design, Problem};
use arbiloom_study::report;
use arbiloom_study::sweep::{Costing, Folder, Options, Results, Shard, Study};
use itertools::Itertools;

use crate::measure::{rate, show, verilator_rate};

pub fn run() {
    [4, 16, 64].into_iter().for_each(judge);

    let design = Design::example("hopfield", "ports=16");
    let verilator = verilator_rate(&design);
    let iterations = |widths: &str, trials, threads| {
        let options = Options {
            vary: vec![format!("priority_bits={widths}").parse().unwrap()],
            trials: Some(trials),
            cost: Some(Costing::None),
            ..Options::default()
        };
        rate(|| {
            let results = sweep(&design, &options, threads);
            let means = (0..results.rows.len()).filter_map(|point| results.get(point, "mean_iterations"));
            (means.sum::<f64>() * trials as f64) as u64
        })
    };
    for (widths, trials) in [("8", 200_000), ("1..20", 10_000)] {
        let [one, two] = [1, 2].map(|threads| iterations(widths, trials, threads));
        show(
            &format!("`hopfield`, 16 ports, {widths} bits"),
            one,
            "iterations",
            Some(("Verilator's clocks", verilator)),
        );
        show("the same on two cores", two, "iterations", Some(("one core", one)));
    }

    let paper = Design::example("hopfield-paper", "");
    let points = rate(|| sweep(&paper, &Options::default(), 2).rows.len() as u64);
    show("the paper's study of 182 points, two cores", points, "points", None);
}

/// All that `arbiloom sweep` does, but for printing.
fn sweep(design: &Design, options: &Options, threads: usize) -> Results {
    let out = tempfile::tempdir().unwrap();
    let study = Study::new(design.clone(), options.clone()).unwrap();
    let folder = Folder::claim(out.path(), &study.description).unwrap();
    let (_, points) = study.pending(&folder, Shard::WHOLE).unwrap();
    study.run(&folder, &points, NonZeroUsize::new(threads), &|_| ()).unwrap();
    let results = Results::read(&folder).unwrap();
    results.write_tables(out.path()).unwrap();
    report::write(&results, &[], None, out.path()).unwrap();
    results
}

fn judge(ports: usize) {
    let draw = |number| {
        let mut problem = Problem::empty(Shape { ports, priority_bits: 16 });
        Kind::Uniform.draw(&mut problem, &mut random::stream(1, number));
        problem
    };
    let problems = (0..1000).map(draw).collect_vec();
    let costs = |problem: &Problem| problem.levels.iter().map(|&level| f64::from(level)).collect();
    let matrices =
        problems.iter().map(|it| lapjv::Matrix::from_shape_vec((ports, ports), costs(it)).unwrap());
    let (matrices, mut judge) = (matrices.collect_vec(), Assignment::new(ports));
    let answers = problems.iter().map(|problem| judge.solve(problem).clone()).collect_vec();
    for (problem, matrix, answer) in itertools::izip!(&problems, &matrices, &answers) {
        assert_eq!(lapjv::cost(matrix, &lapjv::lapjv(matrix).unwrap().0), answer.cost(problem) as f64);
    }
    let each = |work: &mut dyn FnMut(usize)| rate(|| (0..problems.len()).map(&mut *work).count() as u64);
    let peer = each(&mut |at| drop(black_box(lapjv::lapjv(&matrices[at]))));
    let solving = each(&mut |at| _ = black_box(judge.solve(&problems[at])));
    let checking = each(&mut |at| assert!(judge.is_best(problems[at].weights(), &answers[at])));
    show(&format!("exact solver, {ports} ports"), solving, "problems", Some(("the lapjv crate", peer)));
    show("checking a given answer", checking, "problems", Some(("the lapjv crate", peer)));
}
