//! Rates, and the baseline that most of them stand beside.

use std::time::{Duration, Instant};

use arbiloom_flow::Rtl;
use arbiloom_flow::cosim::{Batch, Simulator, VerilatedModel};
use arbiloom_hdl::Circuit;
use arbiloom_sim::Bench;
use arbiloom_spec::Design;

const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_millis(300);

/// Units a second: the median of five rounds. Each call of `work` says how many units it did.
pub fn rate(mut work: impl FnMut() -> u64) -> f64 {
    let mut rates = [(); ROUNDS].map(|()| {
        let (start, mut units) = (Instant::now(), 0);
        while start.elapsed() < ROUND {
            units += work();
        }
        units as f64 / start.elapsed().as_secs_f64()
    });
    rates.sort_by(f64::total_cmp);
    rates[ROUNDS / 2]
}

/// Runs `work` with rayon held to this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Clocks a second of a bare Verilator loop: recorded inputs, no model and no comparing.
pub fn verilator_rate(design: &Design) -> f64 {
    let circuit = Circuit::of(design).unwrap();
    let model = VerilatedModel::load(&Rtl::of(&circuit), &circuit.ports, false).unwrap();
    let mut simulation = model.start().unwrap();
    let mut batch = Batch::record(&mut Bench::of(design, None).unwrap(), 0, 8192).unwrap();
    rate(|| simulation.run(&mut batch).map(|()| batch.clocks as u64).unwrap())
}

/// A row of the table: a rate, beside a named baseline's from the same run if it has one.
pub fn show(what: &str, rate: f64, unit: &str, baseline: Option<(&str, f64)>) {
    let beside = baseline.map_or("| |".into(), |(name, other)| {
        format!("{name} | {} | {}", figure(other), figure(rate / other))
    });
    println!("| {what} | {} {unit} | {beside} |", figure(rate));
}

/// To three digits.
fn figure(number: f64) -> String {
    let (scaled, prefix) = [(1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(unit, _)| number >= *unit)
        .map_or((number, ""), |(unit, prefix)| (number / unit, prefix));
    format!("{scaled:.*}{prefix}", (2.0 - scaled.log10().floor().max(0.0)).max(0.0) as usize)
}
