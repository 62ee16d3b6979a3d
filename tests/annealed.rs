//! The annealed network's circuits: lint-clean, and the same as their models.

use crate::common::{Desk, Ran, assert_says};

fn design(settings: &str) -> String {
    settings.split_whitespace().fold("hopfield".into(), |words, setting| format!("{words} --set {setting}"))
}

fn check(settings: &str, how: &str) {
    let (desk, design) = (Desk::new(), design(settings));
    desk.ok(&format!("generate {design} --out ."));
    let lint = Ran::of(&mut desk.tool("verilator", "--lint-only -Wall -f hopfield.f")).exits(0);
    assert!(!lint.stderr.contains("Warning"), "{settings}: {}", lint.stderr);
    assert_eq!(desk.json(&format!("cosim {design} {how}"))["mismatches"], 0, "{settings}");
}

/// Icarus also finds unknown values.
#[test]
fn every_shape_under_icarus() {
    for (settings, cycles) in [
        ("ports=2 priority_bits=1", 3000),
        ("ports=3 priority_bits=20 input=rows", 3000),
        ("ports=5 priority_bits=2 max_iterations=1", 1000),
        ("ports=4 priority_bits=6 max_iterations=9 warm_start=true", 2000),
        ("ports=9 max_iterations=6", 300),
        ("ports=2 priority_bits=1 rows_per_clock=1 max_iterations=3", 3000),
        ("ports=6 priority_bits=20 rows_per_clock=2 max_iterations=8 warm_start=true", 2000),
    ] {
        check(settings, &format!("--simulator icarus --cycles {cycles}"));
    }
}

#[test]
fn the_default_core_under_verilator() {
    check("ports=8", "--cycles 300000");
    check("ports=16", "--cycles 60000");
}

#[test]
fn the_options_under_verilator() {
    check("ports=7 priority_bits=20 warm_start=true deadline_port=true", "--cycles 200000");
    check("ports=9 priority_bits=2 rows_per_clock=3 warm_start=true deadline_port=true", "--cycles 300000");
    check("ports=18 rows_per_clock=1 max_iterations=400", "--cycles 300000");
}

#[test]
fn synthesis_keeps_the_meaning() {
    check("ports=3 max_iterations=12", "--netlist --simulator icarus --cycles 600");
    check("ports=3 rows_per_clock=1 max_iterations=4", "--netlist --simulator icarus --cycles 1000");
}

#[test]
fn eight_folded_ports_fit_the_smallest_device() {
    let cost = Desk::new().json(&format!("synth {} --device ice40-up5k", design("ports=8 rows_per_clock=1")));
    assert!(cost["luts"].as_u64().unwrap() < 3000 && cost["brams"].as_u64().unwrap() <= 30, "{cost}");
}

#[test]
fn rows_per_clock_must_divide_the_ports() {
    let message = Desk::new().refused(&format!("generate {}", design("ports=12 rows_per_clock=5")));
    assert_says(&message, &["rows_per_clock must divide the 12 ports", "1, 2, 3, 4, 6"]);
}
