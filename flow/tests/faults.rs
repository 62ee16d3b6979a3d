//! The stimulus catches the faults that are injected into a circuit.

use std::time::Duration;

use arbiloom_flow::mutate::{self, Fate, Plan};
use arbiloom_spec::Design;

#[test]
fn a_full_run_catches_what_a_short_one_is_proved_to_miss() {
    let design = Design::example("islip", "ports=3");
    let plan = Plan { faults: 24, seed: 7, clocks: 20_000, limit: Duration::from_secs(60) };
    let [full, short] =
        [plan, Plan { clocks: 12, ..plan }].map(|plan| mutate::inject(&design, plan).unwrap());
    assert!(mutate::caught_share(&full) >= 0.98, "{full:#?}");
    assert!(short.iter().any(|(_, fate)| *fate == Fate::Missed));
    for ((fault, full), (_, short)) in full.iter().zip(&short) {
        assert_eq!(*full == Fate::Harmless, *short == Fate::Harmless, "{fault}");
    }
}
