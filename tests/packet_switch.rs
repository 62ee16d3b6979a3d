//! The packet switch's circuit: lint-clean, and the same as its model.

use crate::common::{Desk, Ran, assert_says};

fn check(settings: &str, how: &str) {
    let (desk, design) = (Desk::new(), format!("packet-switch {settings}").replace(' ', " --set "));
    desk.ok(&format!("generate {design} --out ."));
    let lint = Ran::of(&mut desk.tool("verilator", "--lint-only -Wall -f packet_switch.f")).exits(0);
    assert!(!lint.stderr.contains("Warning"), "{settings}: {}", lint.stderr);
    assert_eq!(desk.json(&format!("cosim {design} {how}"))["mismatches"], 0, "{settings}");
}

/// Icarus also finds unknown values.
#[test]
fn every_shape_under_icarus() {
    for settings in [
        "inputs=1 outputs=1 data_bits=8 buffer_bytes=16 patience=2",
        "inputs=3 outputs=1 data_bits=24 buffer_bytes=130 when_full=drop classes=3 user_bits=5 patience=9",
        "inputs=2 outputs=3 data_bits=512 buffer_bytes=2048 classes=2 guide=hopfield rows_per_clock=0",
        "ports=2 data_bits=8 buffer_bytes=4096",
    ] {
        check(settings, "--simulator icarus --cycles 1500");
    }
}

#[test]
fn both_modes_under_verilator() {
    check("ports=4 data_bits=16 buffer_bytes=512 patience=40", "--cycles 1000000");
    check(
        "inputs=3 outputs=5 data_bits=8 buffer_bytes=200 classes=3 when_full=drop patience=40",
        "--cycles 1000000",
    );
}

#[test]
fn sizes_that_cannot_be_built_are_refused() {
    for (setting, cause) in [
        ("data_bits=20", "whole bytes"),
        ("buffer_bytes=100", "from 128 to"),
        ("ports=33", "from 2 to 32"),
        ("guide_period=5", "guide_period must be at least"),
    ] {
        assert_says(&Desk::new().refused(&format!("generate packet-switch --set {setting}")), &[cause]);
    }
}
