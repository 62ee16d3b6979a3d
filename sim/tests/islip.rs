//! iSLIP's throughput at 64 ports, against Table 1 of Meng, Gong and Xu (arXiv 2010.08620).

use arbiloom_sim::crossbar::{self, Answer, Job, Jobs};
use arbiloom_sim::random::{self, Random};
use arbiloom_spec::{Design, Problem};
use rand::RngExt;

const PORTS: usize = 64;
const LOAD: f64 = 0.9999;
const WARM_UP: u64 = 200_000;
const SLOTS: u64 = 100_000;

/// Unbounded virtual output queues, with Bernoulli arrivals.
struct Queues {
    /// Draws how far a cell's output lies past its input.
    offset: fn(&mut Random) -> usize,
    random: Random,
    lengths: Vec<u32>,
    problem: Problem,
    slot: u64,
    delivered: u64,
}

impl Jobs for Queues {
    fn next(&mut self, _lane: usize) -> Option<Job<'_>> {
        for input in 0..PORTS {
            if self.random.random_bool(LOAD) {
                let k = input * PORTS + (input + (self.offset)(&mut self.random)) % PORTS;
                self.lengths[k] += 1;
                self.problem.levels[k] = 0;
            }
        }
        self.slot += 1;
        (self.slot <= WARM_UP + SLOTS)
            .then(|| Job { problem: &self.problem, reset: (self.slot == 1).then_some(1) })
    }

    fn finish(&mut self, _lane: usize, answer: &Answer) {
        for k in answer.pairs().map(|(input, output)| input * PORTS + output) {
            self.lengths[k] -= 1;
            if self.lengths[k] == 0 {
                self.problem.levels[k] = Problem::EMPTY;
            }
            self.delivered += u64::from(self.slot > WARM_UP);
        }
    }
}

fn assert_throughput(published: f64, offset: fn(&mut Random) -> usize) {
    let design = Design::example("islip", &format!("ports={PORTS}"));
    let core = design.crossbar("this test").unwrap();
    let (random, lengths, problem) =
        (random::stream(1, 0), vec![0; PORTS * PORTS], Problem::empty(core.shape));
    let mut queues = Queues { offset, random, lengths, problem, slot: 0, delivered: 0 };
    crossbar::solver(core).solve(&mut queues);
    let percent = 100.0 * queues.delivered as f64 / (LOAD * SLOTS as f64 * PORTS as f64);
    println!("{percent:.2}% here, {published}% published");
    assert!((percent - published).abs() < 1.0);
}

#[test]
fn uniform() {
    assert_throughput(99.56, |random| random.random_range(0..PORTS));
}

#[test]
fn quasi_diagonal() {
    assert_throughput(80.43, |random| if random.random() { 0 } else { random.random_range(1..PORTS) });
}

#[test]
fn log_diagonal() {
    assert_throughput(83.16, |random| random.random_range(1..=u64::MAX).leading_zeros() as usize);
}

#[test]
fn diagonal() {
    assert_throughput(82.96, |random| random.random_ratio(1, 3).into());
}
