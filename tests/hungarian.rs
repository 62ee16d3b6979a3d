//! The Hungarian array's circuit: lint-clean, and the same as its model.

use crate::common::{Desk, Ran};

fn check(settings: &str, how: &str) {
    let (desk, design) = (Desk::new(), format!("hungarian {settings}").replace(' ', " --set "));
    desk.ok(&format!("generate {design} --out ."));
    let lint = Ran::of(&mut desk.tool("verilator", "--lint-only -Wall -f hungarian.f")).exits(0);
    assert!(!lint.stderr.contains("Warning"), "{settings}: {}", lint.stderr);
    assert_eq!(desk.json(&format!("cosim {design} {how}"))["mismatches"], 0, "{settings}");
}

/// Icarus also finds unknown values.
#[test]
fn every_shape_under_icarus() {
    for settings in [
        "ports=2 priority_bits=1",
        "ports=3 priority_bits=20 input=rows",
        "ports=3 priority_bits=2 max_iterations=1",
        "ports=5 priority_bits=4 max_iterations=6",
    ] {
        check(settings, "--simulator icarus --cycles 1500");
    }
}

#[test]
fn the_default_core_and_a_wide_one_under_verilator() {
    check("ports=8", "");
    check("ports=7 priority_bits=9 deadline_port=true", "");
}
