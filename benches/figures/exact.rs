//! The exact cores' latency on the work that users have, beside a CPU's on the same matrices.

use std::hint::black_box;
use std::time::Instant;

use arbiloom_flow::Rtl;
use arbiloom_flow::synth::{self, Device};
use arbiloom_hdl::Circuit;
use arbiloom_sim::crossbar::{self, Answer, Assignment, Job, Jobs, Kind, Solver, solve_each};
use arbiloom_sim::{random, switch};
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::{Design, Problem, Result};
use itertools::Itertools;

use crate::{heading, row};

const CORES: [(&str, &str, &str); 3] = [
    ("hopfield, 8 bits", "hopfield", ""),
    ("hungarian, 3 bits", "hungarian", ""),
    ("hungarian, folded, 8 bits", "hungarian", "rows_per_clock=1 priority_bits=8"),
];
const PATTERNS: [&str; 6] = ["uniform", "quasi-diagonal", "log-diagonal", "diagonal", "bursty", "hotspot"];
const MATRICES: usize = 5000;
/// The CPU gets its best of these tries at each batch of matrices, so that other work does not slow it.
const TRIES: usize = 5;
const BATCH: usize = 100;

pub fn print() -> Result<()> {
    heading(&["core", "matrices", "mean clocks", "most clocks seen", "mean latency, ns", "CPU, ns"]);
    for (name, source, settings) in CORES {
        let settings = format!("ports=16 {settings}");
        let design = Design::example(source, &settings);
        let (core, circuit) = (design.crossbar("the table")?, Circuit::of(&design)?);
        let routing = synth::route(&Rtl::of(&circuit), &circuit.ports, Device::DEFAULT, design.seed)?;
        let mhz = routing.routed.map_err(arbiloom_spec::Error::new)?.fmax_mhz;

        let in_switch = |pattern: &str| {
            let traffic = format!("{settings} traffic={pattern} load=0.9 slots={MATRICES} warmup={MATRICES}");
            Work::new(
                core,
                format!("a switch, `{pattern}` traffic"),
                recorded(&Design::example(source, &traffic)),
            )
        };
        let of_kind = |kind: Kind| Work::new(core, format!("`{}`", kind.name()), drawn(core, kind));
        let (patterns, kinds) =
            (PATTERNS.map(in_switch), Kind::ALL.iter().copied().map(of_kind).collect_vec());
        let works = [
            of_kind(Kind::Uniform),
            patterns[0].clone(),
            Work::most("the slowest pattern", &patterns, Work::mean_clocks),
            Work::most("the CPU's best pattern", &patterns, Work::clocks_per_cpu_ns),
            Work::most("the slowest kind", &kinds, Work::mean_clocks),
            Work::most("the CPU's best kind", &kinds, Work::clocks_per_cpu_ns),
        ];
        for work in works {
            let (mean, Work { title, clocks, cpu_ns }) = (work.mean_clocks(), work);
            row([
                name.into(),
                title,
                format!("{mean:.1}"),
                clocks.iter().max().expect("there are matrices").to_string(),
                format!("{:.0}", 1000.0 * mean / mhz),
                format!("{cpu_ns:.0}"),
            ]);
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Work {
    title: String,
    clocks: Vec<u32>,
    cpu_ns: f64,
}

impl Work {
    fn new(core: &Crossbar, title: String, problems: Vec<Problem>) -> Self {
        let answers = solve_each(&mut *crossbar::solver(core), &problems, 1);
        Self {
            title,
            clocks: answers.iter().map(|answer| answer.clocks).collect(),
            cpu_ns: cpu_ns(&problems),
        }
    }

    fn mean_clocks(&self) -> f64 {
        f64::from(self.clocks.iter().sum::<u32>()) / self.clocks.len() as f64
    }

    fn clocks_per_cpu_ns(&self) -> f64 {
        self.mean_clocks() / self.cpu_ns
    }

    fn most(what: &str, works: &[Self], figure: fn(&Self) -> f64) -> Self {
        let work = works.iter().max_by(|a, b| figure(a).total_cmp(&figure(b))).expect("there is work");
        Self { title: format!("{what}: {}", work.title), ..work.clone() }
    }
}

fn drawn(core: &Crossbar, kind: Kind) -> Vec<Problem> {
    let (mut problems, mut random) = (vec![Problem::empty(core.shape); MATRICES], random::stream(1, 0));
    problems.iter_mut().for_each(|problem| kind.draw(problem, &mut random));
    problems
}

/// The last matrices that a running switch puts to its core.
fn recorded(design: &Design) -> Vec<Problem> {
    struct Recorder(Box<dyn Solver>, std::sync::mpsc::Sender<Problem>);
    struct Recording<'a>(&'a mut dyn Jobs, &'a std::sync::mpsc::Sender<Problem>);

    impl Solver for Recorder {
        fn lanes(&self) -> usize {
            self.0.lanes()
        }

        fn solve(&mut self, jobs: &mut dyn Jobs) {
            self.0.solve(&mut Recording(jobs, &self.1));
        }
    }

    impl Jobs for Recording<'_> {
        fn next(&mut self, lane: usize) -> Option<Job<'_>> {
            self.0.next(lane).inspect(|job| self.1.send(job.problem.clone()).expect("the table listens"))
        }

        fn finish(&mut self, lane: usize, answer: &Answer) {
            self.0.finish(lane, answer);
        }
    }

    let (sender, receiver) = std::sync::mpsc::channel();
    let recorder = |core: &Crossbar| Box::new(Recorder(crossbar::solver(core), sender.clone())) as _;
    switch::simulate_with(std::slice::from_ref(design), &recorder, &|_| ())
        .remove(0)
        .expect("the switch runs");
    receiver.try_iter().tail(MATRICES).collect()
}

/// The mean time of the program's own exact solver, with the matrices in its cache.
fn cpu_ns(problems: &[Problem]) -> f64 {
    let mut solver = Assignment::new(problems[0].shape.ports);
    let mut time = |batch: &[Problem]| {
        let start = Instant::now();
        batch.iter().for_each(|problem| _ = black_box(solver.solve(problem)));
        start.elapsed()
    };
    // Whole passes, so that the branch predictor cannot learn a batch by heart.
    let passes = [(); TRIES].map(|()| problems.chunks(BATCH).map(&mut time).collect_vec());
    let best = |batch: usize| passes.iter().map(|pass| pass[batch]).min().expect("there are tries");
    (0..passes[0].len()).map(|batch| best(batch).as_secs_f64()).sum::<f64>() * 1e9 / problems.len() as f64
}
