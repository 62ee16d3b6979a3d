//! A 16-port Hopfield switch: what its queues and statistics cost, and what threads gain.

use std::sync::{Arc, Mutex};

use arbiloom_sim::crossbar::{self, Answer, Job, Jobs, Solver};
use arbiloom_sim::switch::{simulate, simulate_with};
use arbiloom_spec::Design;

use crate::measure::{on_threads, rate, show};

const SLOTS: u64 = 4_000;
const LOADS: usize = 64;

pub fn run() {
    for traffic in ["uniform", "diagonal"] {
        for deadline in ["max_iterations=32", ""] {
            let designs = [design(&format!("traffic={traffic} load=0.9 {deadline}"))];
            let (whole, queues) = (slots_a_second(&designs, 1), replayed(&designs));
            show(
                &format!("`hopfield`, 16 ports, {traffic} {deadline}"),
                whole,
                "slots",
                Some(("its queues alone", queues)),
            );
        }
    }
    let load =
        |step| format!("traffic=uniform max_iterations=32 load={}", 0.5 + 0.49 * step as f64 / LOADS as f64);
    let designs: Vec<Design> = (0..LOADS).map(|step| design(&load(step))).collect();
    let [one, two] = [1, 2].map(|threads| slots_a_second(&designs, threads));
    show(&format!("{LOADS} loads, on two cores"), two, "slots", Some(("one core", one)));
}

fn design(settings: &str) -> Design {
    Design::example("hopfield", &format!("ports=16 warmup=0 slots={SLOTS} {settings}"))
}

fn slots_of(designs: &[Design]) -> u64 {
    simulate(designs, &|_| {}).into_iter().map(|results| results.unwrap().slots).sum()
}

fn slots_a_second(designs: &[Design], threads: usize) -> f64 {
    on_threads(threads, || rate(|| slots_of(designs)))
}

/// Slots a second of the same run with the core's answers played back, which leaves all else.
fn replayed(design: &[Design; 1]) -> f64 {
    let tape = Arc::new(Mutex::new(Vec::new()));
    let recorder = |core: &_| Box::new(Recorder(crossbar::solver(core), tape.clone())) as Box<dyn Solver>;
    let recorded = simulate_with(design, &recorder, &|_| {}).remove(0).unwrap();
    let answers: Arc<[Answer]> = tape.lock().unwrap().as_slice().into();
    let replay = || {
        let results =
            simulate_with(design, &|_| Box::new(Player(answers.clone())), &|_| {}).remove(0).unwrap();
        assert_eq!(results, recorded);
        results.slots
    };
    on_threads(1, || rate(replay))
}

struct Recorder(Box<dyn Solver>, Arc<Mutex<Vec<Answer>>>);
struct Recording<'a>(&'a mut dyn Jobs, &'a mut Vec<Answer>);
struct Player(Arc<[Answer]>);

impl Solver for Recorder {
    fn lanes(&self) -> usize {
        1
    }

    fn solve(&mut self, jobs: &mut dyn Jobs) {
        self.0.solve(&mut Recording(jobs, &mut self.1.lock().unwrap()));
    }
}

impl Jobs for Recording<'_> {
    fn next(&mut self, lane: usize) -> Option<Job<'_>> {
        self.0.next(lane)
    }

    fn finish(&mut self, lane: usize, answer: &Answer) {
        self.1.push(answer.clone());
        self.0.finish(lane, answer);
    }
}

impl Solver for Player {
    fn lanes(&self) -> usize {
        1
    }

    fn solve(&mut self, jobs: &mut dyn Jobs) {
        let mut answers = self.0.iter();
        while jobs.next(0).is_some() {
            jobs.finish(0, answers.next().expect("the run is the recorded one"));
        }
    }
}
