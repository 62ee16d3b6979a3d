//! The SARSA core's Verilog against its model, and its size.

use crate::common::{Desk, assert_says};

/// Between them: every rule, pipeline and port, 2 to 4 classes, and both ends of each range.
const DESIGNS: [&str; 22] = [
    "atm-2-paper",
    "atm-2-paper links=8 rule=q-learning q_bits=32 table_port=true epsilon_port=true",
    "batches q_bits=4 epsilon=0.1 links=2 freeze_port=true table_port=true",
    "uplink class.1.strict=true class.3.min_share=0.2 class.2.delay_weight=0.01 table_port=true",
    "atm-3-paper rule=q-learning q_bits=4 epsilon=0.3 epsilon_half_life=5 epsilon_floor=0.1 pipeline=compact",
    "atm-1-paper links=3 q_bits=32 alpha=0.1 gamma=0.9 freeze_port=true epsilon_port=true table_port=true",
    "batches links=9 replay=0 epsilon=0.5 table_port=true freeze_port=true",
    "atm-2-paper pipeline=interleaved rule=afterstate alpha=1 gamma=0 epsilon=1 epsilon_half_life=1",
    "atm-3-paper links=17 alpha=0.3 gamma=0.7 q_bits=5",
    "bursts rule=sarsa replay=3 links=2 levels=5 drain=3 table_port=true epsilon=0.2 pipeline=compact",
    "batches class.4.buffer=65535 class.1.buffer=1 levels=6 replay=1 drain=2 max_arrivals=65535 \
     class.2.weight=255 q_bits=32 alpha=0.00001 gamma=0.999",
    "batches class.4.buffer=2 levels=3 rule=q-learning replay=0 epsilon=0.2 prime=none",
    "batches drain=2 replay=0 links=2 q_bits=5",
    "batches policy_only=true links=4",
    "atm-1 class.1.buffer=1 class.2.buffer=1 links=8 fraction_bits=0 freeze_port=true",
    "batches class.2.strict=true class.1.min_share=0.3 class.3.min_share=0.7 class.1.delay_weight=0.3 links=3",
    "atm-3-paper links=8 class.2.min_share=0.4 class.1.delay_weight=0.001 freeze_port=true",
    "batches policy_only=true class.3.strict=true class.2.min_share=0.5",
    "uplink links=5 replay=2 q_bits=4 epsilon=0.1 freeze_port=true table_port=true drain=3",
    "uplink policy_only=true links=2 class.4.min_share=0.1",
    "atm-1 rule=marginal replay=0 class.1.buffer=1 alpha=1 gamma=0 epsilon_port=true table_port=true",
    "bursts rule=marginal class.1.buffer=65535 class.2.buffer=9 max_arrivals=65535 class.2.weight=255 \
     class.3.delay_weight=255 q_bits=32 alpha=0.003 gamma=0.999",
];

fn with_settings(design: &str) -> String {
    design.split_whitespace().collect::<Vec<_>>().join(" --set ")
}

fn assert_matches(designs: &[&str], options: &str, cycles: u64) {
    for design in designs {
        let result =
            Desk::new().json(&format!("cosim {} {options} --cycles {cycles}", with_settings(design)));
        assert_eq!(
            (result["mismatches"].as_u64(), result["cycles"].as_u64()),
            (Some(0), Some(cycles)),
            "{design}"
        );
    }
}

#[test]
fn ten_million_clocks_match_in_verilator() {
    assert_matches(&DESIGNS[..4], "", 2_500_000);
}

#[test]
fn every_kind_of_core_matches_in_icarus() {
    assert_matches(&DESIGNS, "--simulator icarus", 10_000);
}

#[test]
fn netlists_match() {
    let designs = [
        DESIGNS[0],
        DESIGNS[4],
        "atm-1-paper links=8 q_bits=8",
        "atm-1 rule=marginal q_bits=8",
        "atm-1 table_port=true",
    ];
    assert_matches(&designs, "--simulator icarus --netlist", 3000);
}

#[test]
fn a_saved_table_is_built_in_with_or_without_the_learner() {
    let desk = Desk::new();
    desk.ok("train atm-3-paper --save t.toml");
    for more in ["", "--set policy_only=true"] {
        desk.ok(&format!("cosim atm-3-paper --set table=t.toml {more} --simulator icarus --cycles 5000"));
    }
    desk.ok("generate atm-3-paper --out empty");
    let stale =
        desk.run("cosim atm-3-paper --set table=t.toml --rtl empty/rtl --simulator icarus --cycles 5000");
    stale.exits(1);
}

const SWITCH: &str = "core = 'islip'\nports = 4\ntraffic = 'uniform'\nload = 0.85\nclasses = 3\nburst = [1, 1, 6]\n\
                      speedup = 2\noutput_buffer = 8\noutput = 'sarsa'\n";

#[test]
fn a_switch_gives_its_learner_guarantees_and_keeps_a_written_out_rule() {
    let links = |design: &str| {
        let desk = Desk::new();
        desk.write("switch.toml", design).ok("switch switch.toml --slots 100 --save-links links.toml");
        desk.read("links.toml")
    };
    let promised =
        links(&format!("{SWITCH}[[learner.class]]\nstrict = true\n[[learner.class]]\nmin_share = 0.25\n"));
    assert_says(&promised, &["\"marginal\"", "strict = true", "min_share = 0.25"]);
    // Version 0.1.0 wrote out no rule for a learner on its defaults.
    assert_says(&links(&format!("format = 1\n{SWITCH}")), &["\"afterstate\""]);
    let desk = Desk::new();
    desk.write("switch.toml", SWITCH).ok("generate switch.toml --out core");
    assert_says(&links(&desk.read("core/design.toml")), &["\"marginal\""]);
}

#[test]
fn a_trace_drives_the_links_if_the_ports_can_carry_it() {
    let desk = Desk::new();
    desk.write("trace.csv", "voice,data\n1,1\n0,3\n1,0\n");
    let command = "cosim atm-1 --input trace.csv --simulator icarus --cycles 2000";
    assert_says(&desk.refused(command), &["line 3", "max_arrivals"]);
    desk.ok(&format!("{command} --set max_arrivals=3"));
}

#[test]
fn the_compact_core_takes_at_most_128_luts_beside_its_table() {
    // 64 rows of 2 x 16 bits are twelve RAM64M, of four LUTs each.
    const TABLE: u64 = 48;
    let design = with_settings("atm-2-paper class.1.buffer=7 class.2.buffer=7 pipeline=compact");
    let luts = Desk::new().json(&format!("synth {design} --device xc7"))["luts"].as_u64().unwrap();
    assert!(luts <= 128 + TABLE, "{luts}");
}
