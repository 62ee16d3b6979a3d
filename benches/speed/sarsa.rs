//! Slots a second of the SARSA model, beside Verilator on the same core.

use arbiloom_sim::sarsa::{Control, LearnerBatch, RuleComparison};
use arbiloom_spec::Design;

use crate::measure::{on_threads, rate, show, verilator_rate};

const SEEDS: u64 = 64;
const SLOTS: u64 = 10_000;

pub fn run() {
    for name in ["atm-2-paper", "atm-2", "batches", "bursts", "uplink"] {
        let design = Design::example(name, "");
        let sarsa = design.sarsa("the benchmark").unwrap();
        // Verilator is credited with a beat at every chance, and makes no traffic; the model does.
        let verilator = verilator_rate(&design) / sarsa.beat_clocks() as f64;
        let mut trials = LearnerBatch::new(sarsa, 0..SEEDS);
        let model = on_threads(1, || rate(|| trials.run(SLOTS, Control::default()).len() as u64 * SLOTS));
        let mut comparison = RuleComparison::new(sarsa, 0);
        let train = on_threads(1, || {
            rate(|| {
                comparison.run(SLOTS);
                SLOTS
            })
        });
        show(&format!("`{name}` model, {SEEDS} seeds"), model, "slots", Some(("Verilator", verilator)));
        show(&format!("`train {name}`, with six fixed rules"), train, "slots", None);
    }
}
