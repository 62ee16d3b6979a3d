//! The packet switch's circuit: lint-clean, and the same as its model.

use crate::common::{Desk, Ran, assert_says};

fn check(settings: &str, how: &str) {
    let (desk, design) = (Desk::new(), format!("packet-switch {settings}").replace(' ', " --set "));
    desk.ok(&format!("generate {design} --out ."));
    let lint = Ran::of(&mut desk.tool("verilator", "--lint-only -Wall -f packet_switch.f")).exits(0);
    assert!(!lint.stderr.contains("Warning"), "{settings}: {}", lint.stderr);
    assert_eq!(desk.json(&format!("cosim {design} {how}"))["mismatches"], 0, "{settings}");
    assert_says(&send_frames(&desk).exits(0).stdout, &["PASS"]);
}

/// Runs the folder's bench of frames.
fn send_frames(desk: &Desk) -> Ran {
    let options =
        "-o frames.vvp -Ppacket_switch_frames_tb.FRAMES=20 -f packet_switch.f sim/packet_switch_frames_tb.v";
    Ran::of(&mut desk.tool("iverilog", options)).exits(0);
    Ran::of(&mut desk.tool("vvp", "frames.vvp"))
}

#[test]
fn the_bench_of_frames_fails_on_a_spoiled_switch() {
    for (port, wrong, message) in [
        ("m_axis_tkeep", "4'hf", "is wrong from byte"),
        ("m_axis_tid", "2'b00", "FAIL: frame"),
        ("m_axis_tvalid", "2'b00", "40 frames never came"),
    ] {
        let (desk, path) = (Desk::new(), "rtl/packet_switch.v");
        desk.ok("generate packet-switch --set ports=2 --set data_bits=16 --set guide=none --out .");
        let assignment = format!("assign {port} = ");
        desk.write(
            path,
            desk.read(path).replace(&assignment, &format!("{assignment}{wrong}; wire [3:0] was = ")),
        );
        assert_says(&send_frames(&desk).exits(1).stdout, &[message]);
    }
}

/// Icarus also finds unknown values.
#[test]
fn every_shape_under_icarus() {
    for settings in [
        "inputs=1 outputs=1 data_bits=8 buffer_bytes=16 patience=2",
        "inputs=3 outputs=1 data_bits=24 buffer_bytes=130 when_full=drop classes=3 user_bits=5 patience=9 axi_lite=true",
        "inputs=2 outputs=3 data_bits=512 buffer_bytes=2048 classes=2 guide=hopfield rows_per_clock=0 numbered_ports=true",
        "ports=2 data_bits=8 buffer_bytes=4096",
    ] {
        check(settings, "--simulator icarus --cycles 1500");
    }
}

#[test]
fn both_modes_under_verilator() {
    check("ports=4 data_bits=16 buffer_bytes=512 patience=40", "--cycles 1000000");
    check(
        "inputs=3 outputs=5 data_bits=8 buffer_bytes=200 classes=3 when_full=drop patience=40 axi_lite=true numbered_ports=true",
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
