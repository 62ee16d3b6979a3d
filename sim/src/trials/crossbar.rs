//! A crossbar core's trials, on every lane of every thread.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use arbiloom_spec::crossbar::Crossbar;
use rand::Rng;
use rayon::prelude::*;

use super::tally::Tally;
use super::{Draw, Measure, Progress, Trial, Trials};
use crate::crossbar::{self, Answer, Assignment, Job, Jobs};
use crate::random;

/// The trials that a thread takes at a time.
const BLOCK: u64 = 64;

pub fn measure(core: &Crossbar, seed: u64, trials: &Trials, progress: Progress) -> Vec<Measure> {
    let run = |numbers, progress: Progress| run(core, seed, &trials.draw, numbers, progress);
    let tally = match trials.successes {
        None => run(0..trials.count, &|done| progress(done / trials.count as f64)),
        Some(successes) => {
            let tally = until(successes, trials.count, |numbers| run(numbers, &|_| ()));
            progress(1.0);
            tally
        }
    };
    tally.measures(core.adapter_clocks())
}

/// The trials up to the one that makes `successes`, or all `most`. Long rounds fill the lanes; one that may
/// have run past the last success is dropped, and tried again at half the length.
fn until(successes: u64, most: u64, run: impl Fn(Range<u64>) -> Tally) -> Tally {
    let (mut tally, mut length) = (Tally::default(), 0);
    loop {
        let (done, wanted) = (tally.trials(), successes - tally.converged());
        if wanted == 0 || done == most {
            return tally;
        }
        length = length.max(wanted).min(most - done);
        let round = run(done..done + length);
        if round.converged() < wanted || length == wanted {
            (tally, length) = (tally.merge(round), length * 2);
        } else {
            length /= 2;
        }
    }
}

/// `progress` hears of trials as they start.
fn run(core: &Crossbar, seed: u64, draw: &Draw, numbers: Range<u64>, progress: Progress) -> Tally {
    let next = AtomicU64::new(numbers.start);
    let take_block = || {
        let first = next.fetch_add(BLOCK, Ordering::Relaxed).min(numbers.end);
        let end = numbers.end.min(first + BLOCK);
        progress((end - first) as f64);
        first..end
    };
    let threads = rayon::current_num_threads().min((numbers.end - numbers.start).div_ceil(BLOCK) as usize);
    let work = |_| {
        let mut solver = crossbar::solver(core);
        let mut worker = Worker {
            seed,
            draw,
            take_block: &take_block,
            block: 0..0,
            lanes: vec![Trial::empty(core.shape); solver.lanes()],
            judge: Assignment::new(core.shape.ports),
            tally: Tally::default(),
        };
        solver.solve(&mut worker);
        worker.tally
    };
    (0..threads).into_par_iter().map(work).reduce(Tally::default, Tally::merge)
}

struct Worker<'a> {
    seed: u64,
    draw: &'a Draw,
    take_block: &'a dyn Fn() -> Range<u64>,
    block: Range<u64>,
    lanes: Vec<Trial>,
    judge: Assignment,
    tally: Tally,
}

impl Jobs for Worker<'_> {
    fn next(&mut self, lane: usize) -> Option<Job<'_>> {
        if self.block.is_empty() {
            self.block = (self.take_block)();
        }
        let (number, trial) = (self.block.next()?, &mut self.lanes[lane]);
        let mut random = random::stream(self.seed, number);
        let reset = Some(random.next_u64());
        self.draw.fill(trial, number, &mut random);
        Some(Job { problem: &trial.problem, reset })
    }

    fn finish(&mut self, lane: usize, answer: &Answer) {
        self.tally.add(&self.lanes[lane], answer, &mut self.judge);
    }
}
