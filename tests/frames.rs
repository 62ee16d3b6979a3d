//! A packet switch in traffic: `switch`, its sweeps, the rules of its ports, and a user's own Verilog in its place.

use crate::common::{Desk, assert_says};
use arbiloom_sim::packet_switch::{Payload, StreamPins};
use arbiloom_sim::{Bench, Frame, simulated};
use arbiloom_spec::Design;
use arbiloom_spec::packet_switch::FIRST_BEAT_CLOCKS;
use serde_json::Value;

fn switch(options: &str) -> Value {
    Desk::new().json(&format!("switch packet-switch {options}"))
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64, slack: f64) {
    assert!(
        figure.as_f64().is_some_and(|figure| (figure - expected).abs() <= slack),
        "{figure} for {expected}"
    );
}

#[test]
fn the_plain_crossbar_saturates_where_theory_says_and_the_switch_does_not() {
    // Karol, Hluchyj and Morgan's limits of head-of-line blocking.
    for (ports, limit) in [(2, 0.75), (8, 0.6184)] {
        let result = switch(&format!("--load 1 --slots 200000 --set frame_bytes=64 --set ports={ports}"));
        let fifo = &result["compared"][0];
        assert_near(&fifo["throughput"], limit, 0.006);
        assert_near(&fifo["throughput_gbps"], 10.0 * f64::from(ports) * limit, 0.06 * f64::from(ports));
        assert!(fifo["stable"] == false && fifo["frames"] == result["frames"], "{result:#}");
        assert!(result["throughput"].as_f64() > Some(0.99), "{result:#}");
        assert_eq!((&result["frames"], &result["frames_lost"]), (&(25_000 * ports).into(), &0.into()));
    }
}

#[test]
fn the_default_switch_keeps_up_with_every_pattern() {
    for traffic in ["uniform", "quasi-diagonal", "log-diagonal", "diagonal"] {
        for (lengths, least) in [("64", 0.99), ("57-65", 0.97), ("imix", 0.95), ("57-1520", 0.95)] {
            let result =
                switch(&format!("--traffic {traffic} --load 1 --slots 300000 --set frame_bytes={lengths}"));
            assert!(result["throughput"].as_f64() > Some(least), "{traffic} {lengths}: {result:#}");
        }
    }
}

#[test]
fn classes_cost_no_throughput_and_wait_in_their_order() {
    for options in ["--set classes=2", "--set classes=4", "--set classes=4 --set frame_bytes=64"] {
        let result = switch(&format!("--load 0.9 --slots 100000 {options}"));
        let delays = result["classes"].as_array().unwrap().iter().map(|class| class["mean_delay"].as_f64());
        assert!(result["throughput"].as_f64() > Some(0.99) && delays.is_sorted(), "{options}: {result:#}");
    }
}

#[test]
fn a_light_load_is_all_carried_at_its_own_rate() {
    let imix_bytes = (7.0 * 64.0 + 4.0 * 594.0 + 1518.0) / 12.0;
    let imix_beats = (7.0 * 8.0 + 4.0 * 75.0 + 190.0) / 12.0;
    for (options, gigabits) in [
        ("", 40.0 * imix_bytes / (8.0 * imix_beats)),
        ("--set frame_bytes=64 --set ethernet_gap=true", 40.0 * 64.0 / 84.0),
        ("--set frame_bytes=65", 40.0 * 65.0 / 72.0),
        ("--set frame_bytes=65-128 --traffic bursty --set when_full=drop", 40.0 * 96.5 / 100.0),
        ("--set clock_mhz=200", 51.2 * imix_bytes / (8.0 * imix_beats)),
        ("--set frame_bytes=65 --set data_bits=128 --set line_rate=10", 40.0),
        ("--set inputs=5 --set outputs=2 --set frame_bytes=64 --traffic diagonal", 5.0 * 15.0 / 8.0),
        ("--set inputs=1 --set outputs=3 --set frame_bytes=64 --traffic quasi-diagonal", 5.0),
    ] {
        let result = switch(&format!("--load 0.5 --slots 300000 {options}"));
        assert_near(&result["throughput_gbps"], gigabits, 0.03 * gigabits);
        assert_near(&result["throughput"], 1.0, 0.003);
        assert!(
            result["stable"] == true && result["offered_load"] == 0.5 && result["clock_checked"] == false
        );
    }
}

#[test]
fn lines_at_full_load_keep_up_to_the_fraction_of_a_clock() {
    let line = "--set inputs=1 --set outputs=1 --load 1 --slots 100000 --set ethernet_gap=true";
    let wide = "--set data_bits=512 --set clock_mhz=322 --set line_rate=100";
    // The switch spends 6 clocks on a frame of 2 beats, which is longer than its time on the line.
    let short_frames = 65.0 * 8.0 * 0.322 / 6.0;
    for (options, gigabits, limit) in [
        ("--set frame_bytes=64", 10.0 * 64.0 / 84.0, None),
        ("--set frame_bytes=1518 --set clock_mhz=200 --set line_rate=10", 10.0 * 1518.0 / 1538.0, None),
        (&format!("--set frame_bytes=1025 {wide}"), 100.0 * 1025.0 / 1045.0, None),
        (&format!("--set frame_bytes=65 {wide}"), 100.0 * 65.0 / 85.0, Some(short_frames)),
    ] {
        let result = switch(&format!("{line} {options}"));
        let fifo = &result["compared"][0];
        // A run holds only some hundreds of the longest frames.
        let slack = gigabits * (2.0 / result["frames"].as_f64().unwrap()).max(1e-3);
        assert_near(&result["throughput_gbps"], limit.unwrap_or(gigabits), slack);
        assert_near(&fifo["throughput_gbps"], gigabits, slack);
        assert!(fifo["max_delay"].as_u64() < Some(5), "{result:#}");
    }
}

#[test]
fn a_trace_is_played_in_its_own_time_however_long_its_silences() {
    let desk = Desk::new();
    desk.write("day.csv", "time (s),input,output,length\n0,0,1,64\n3600,11,0,1500\n86400,3,3,9000\n");
    let result = desk.json("switch packet-switch --traffic day.csv");
    assert!(result["ports"] == 12 && result["frames"] == 3 && result["stable"] == true, "{result:#}");
    assert_near(&result["slots"], 86400.0 * 156.25e6, 2000.0);
    assert_near(&result["mean_delay_ns"], 6.4 * FIRST_BEAT_CLOCKS as f64, 6.4 * 2.0);

    let refusal = desk.refused("switch packet-switch --traffic day.csv --set inputs=4");
    assert_says(&refusal, &["uses 12 inputs and 4 outputs"]);
}

#[test]
fn frames_are_lost_and_counted_in_their_own_class() {
    let desk = Desk::new();
    let length = |at: u32| if at.is_multiple_of(4) { "1,5000" } else { "0,100" };
    let rows = (0..40).map(|at| format!("{},{},1,{}\n", 1000 * at, at % 2, length(at)));
    desk.write("trace.csv", format!("slot,input,output,class,length\n{}", rows.collect::<String>()));
    let run = "switch packet-switch --traffic trace.csv --set buffer_bytes=4096";
    let (dropping, waiting) = (desk.json(&format!("{run} --set when_full=drop")), desk.json(run));
    for result in [&dropping, &dropping["compared"][0]] {
        let counts = [0, 1]
            .map(|class| ["frames", "frames_lost"].map(|field| result["classes"][class][field].as_u64()));
        assert_eq!(counts, [[Some(30), Some(0)], [Some(10), Some(10)]]);
    }
    assert!(waiting["frames_lost"] == 0 && waiting["delivered"] == 40);

    let scaled = desk.json(&format!("{run} --load 0.5 --set ethernet_gap=true --set line_rate=5"));
    assert_near(&scaled["offered_load"], 0.5, 0.01);
    let crowded = desk.json(&format!("{run} --set slot_time=20"));
    assert!(crowded["stable"] == false && crowded["offered_load"].as_f64() > Some(3.0), "{crowded:#}");
}

#[test]
fn people_are_told_what_was_assumed_and_what_is_wrong() {
    let desk = Desk::new();
    let text = desk.ok("switch packet-switch --slots 20000 --set classes=2");
    assert_says(&text, &["frames of IMIX", "156.25 MHz", "unchecked", "Gbit/s", "class 2", "\nfifo "]);
    assert_says(
        &desk.refused("switch packet-switch --set line_rate=25"),
        &["carries 10.000 Gbit/s", "390.625"],
    );
    assert_says(&desk.refused("switch packet-switch --set frame_bytes=1518-64"), &["a range such as"]);
}

#[test]
fn a_sweep_recommends_the_least_switch_that_meets_a_bound() {
    let desk = Desk::new();
    let result = desk.json(
        "sweep packet-switch --set ports=4 --set traffic=diagonal --set load=0.95 --set slots=100000 --set frame_bytes=64 \
         --vary buffer_bytes=256,16384,32768 --vary guide=none,hungarian --cost none --require 'throughput>=97%' --out study",
    );
    assert_says(&desk.read("study/recommended.toml"), &["buffer_bytes = 16384", "guide = \"hungarian\""]);
    assert_eq!(result["references"][0]["reference"], "fifo");
    assert_says(&desk.read("study/results.csv"), &["ports", "stable", "offered_load", "frames_lost"]);
    let again = desk.json("switch study/recommended.toml");
    assert!(
        result["points"]
            .as_array()
            .unwrap()
            .iter()
            .any(|point| point["mean_delay"].as_f64() == again["mean_delay"].as_f64())
    );
}

#[test]
fn the_model_keeps_the_rules_of_its_ports_even_where_frames_are_alike() {
    for settings in ["", "when_full=drop", "classes=4", "classes=3 when_full=drop inputs=2"] {
        let design = Design::example(
            "packet-switch",
            &format!("ports=3 data_bits=8 buffer_bytes=256 patience=64 {settings}"),
        );
        let (mut bench, mut rules) =
            (Bench::of(&design, None).unwrap(), simulated(&design.core).contract(None).unwrap());
        (0..60_000).for_each(|_| rules.check(bench.clock().unwrap()).unwrap());
    }
}

/// A beat at a port: its byte, whether it is the last, and its `tdest` or `tid`.
type Step = (usize, u64, bool, u8);

/// The rule that is broken if these beats enter a switch and those leave it.
fn broken_rule(settings: &str, entering: &[Step], leaving: &[Step]) -> Option<&'static str> {
    let design = Design::example("packet-switch", &format!("ports=2 data_bits=8 {settings}"));
    let (switch, mut rules) =
        (design.packet_switch().unwrap(), simulated(&design.core).contract(None).unwrap());
    let sides = [(StreamPins::sources(switch), entering), (StreamPins::sinks(switch), leaving)];
    sides.iter().flat_map(|(pins, steps)| steps.iter().map(move |step| (pins, step))).find_map(
        |(pins, &(port, byte, is_last, tag))| {
            let mut frame = Frame::new(&design.ports());
            [pins.valid, pins.ready].into_iter().for_each(|pin| frame.set_field(pin, port, 1, 1));
            pins.write(&mut frame, port, &Payload { data: [byte; 8], keep: 1, user: 0, is_last }, tag);
            rules.check(&frame).err().map(|broken| broken.rule)
        },
    )
}

#[test]
fn frames_must_leave_whole_and_in_the_order_of_their_class() {
    let [first, second] = [(0, 1, true, 0), (0, 2, true, 0)];
    let (out_of_order, damaged) = (Some("frames_leave_once_and_in_order"), Some("frames_are_intact"));
    assert_eq!(broken_rule("", &[first, second], &[first, second]), None);
    assert_eq!(broken_rule("", &[first, second], &[second]), out_of_order);
    assert_eq!(broken_rule("", &[first, second], &[first, first]), damaged);
    assert_eq!(broken_rule("when_full=drop", &[first, second], &[second]), None);
    assert_eq!(broken_rule("when_full=drop", &[first, second], &[second, first]), damaged);
    // Only the frames that follow tell which class the first to leave was of.
    let two_classes = [first, (0, 1, true, 2), (0, 2, true, 2)];
    assert_eq!(broken_rule("classes=2", &two_classes, &[first, second, first]), None);
    assert_eq!(broken_rule("classes=2", &two_classes, &[second]), out_of_order);

    let (opening, other) = ((0, 7, false, 0), (1, 3, true, 0));
    let interleaved = broken_rule("", &[opening, first, other], &[opening, (0, 3, true, 1)]);
    assert_eq!(interleaved, Some("frames_are_not_interleaved"));
    assert_eq!(broken_rule("", &[opening, first], &[first]), damaged);
    assert_eq!(broken_rule("", &[opening, first], &[opening, opening, opening]), damaged);
}

#[test]
fn generated_switches_given_back_do_what_their_models_do() {
    for (design, traffic) in [
        ("--set ports=3 --set data_bits=16", "--traffic diagonal --load 0.95 --set frame_bytes=1-90"),
        (
            "--set inputs=3 --set outputs=2 --set data_bits=8 --set classes=2 --set when_full=drop --set guide=none",
            "--traffic bursty --load 0.8 --set frame_bytes=1-40 --set line_rate=1 --set ethernet_gap=true",
        ),
    ] {
        let (desk, design) = (Desk::new(), format!("packet-switch --set buffer_bytes=256 {design}"));
        desk.ok(&format!("generate {design} --out core"));
        let switch = format!("switch {design} {traffic} --slots 20000");
        let model = desk.json(&switch);
        assert!(model["delivered"].as_u64() > Some(300), "{model:#}");
        assert_eq!(model["frames_lost"] != 0, design.contains("drop"));
        assert_eq!(desk.json(&format!("{switch} --rtl core")), model);
        let checked = desk.json(&format!("cosim {design} {traffic} --rtl core --cycles 10000"));
        assert!(checked["cores"][0]["answers"].as_u64() > Some(3000), "{checked:#}");
    }
}

const OWN: &str = "packet-switch --set ports=2 --set data_bits=8 --set name=dut --rtl .";

/// A shared bus, which carries one frame at a time.
const BUS: &str = "
    module dut (input clk, rst, input [15:0] s_axis_tdata, output [15:0] m_axis_tdata,
        input [1:0] s_axis_tvalid, s_axis_tkeep, s_axis_tuser, s_axis_tlast, s_axis_tdest, m_axis_tready,
        output [1:0] m_axis_tvalid, m_axis_tkeep, m_axis_tuser, m_axis_tlast, m_axis_tid, s_axis_tready, dropped);
        reg busy, from, to;
        wire next = s_axis_tvalid[!from] ? !from : from;
        wire [7:0] data = s_axis_tdata[8*from +: 8];
        assign s_axis_tready = {1'b0, busy && m_axis_tready[to]} << from;
        assign m_axis_tvalid = {1'b0, busy && s_axis_tvalid[from]} << to;
        assign m_axis_tdata = to ? {data, 8'bx} : {8'bx, data};
        assign {m_axis_tkeep, m_axis_tuser} = {{2{s_axis_tkeep[from]}}, {2{s_axis_tuser[from]}}};
        assign {m_axis_tlast, m_axis_tid, dropped} = {{2{s_axis_tlast[from]}}, {2{from}}, 2'b00};
        always @(posedge clk)
            if (rst) {busy, from, to} <= 0;
            else if (!busy) {busy, from, to} <= {s_axis_tvalid[next], next, s_axis_tdest[next]};
            else if (s_axis_tvalid[from] && s_axis_tready[from] && s_axis_tlast[from]) busy <= 0;
    endmodule";

fn spoiled(from: &str, to: &str) -> Desk {
    assert_says(BUS, &[from]);
    let desk = Desk::new();
    desk.write("dut.v", BUS.replace(from, to));
    desk
}

#[test]
fn a_users_switch_is_checked_measured_and_costed() {
    let desk = spoiled("", "");
    desk.ok(&format!("cosim {OWN} --contract --simulator icarus"));
    // Two saturated inputs share one bus, which rests for a clock after each frame.
    let traffic = "--set load=1 --set frame_bytes=9 --set slots=10000";
    assert_near(&desk.json(&format!("switch {OWN} {traffic}"))["throughput"], 0.45, 0.002);
    assert_eq!(desk.json(&format!("synth {OWN}"))["ffs"], 3);

    let study =
        desk.json(&format!("sweep {OWN} {traffic} --vary buffer_bytes=64,128 --cost none --out study"));
    let own = study["references"].as_array().unwrap().iter().find(|it| it["reference"] == "dut").unwrap();
    assert_near(&own["throughput"], 0.45, 0.002);
    assert_says(&spoiled("dropped", "lost").refused(&format!("switch {OWN}")), &["port dropped", "missing"]);
}

#[test]
fn each_broken_rule_is_named() {
    for (from, to, rule) in [
        ("{2{from}}", "{2{!from}}", "tid_names_the_input"),
        ("s_axis_tdest[next]", "!s_axis_tdest[next]", "frames_follow_tdest"),
        ("+: 8];", "+: 8] | 8'h10;", "frames_are_intact"),
        ("{2{s_axis_tuser[from]}}", "{2{s_axis_tuser[from]}} & m_axis_tready", "beat_holds_still"),
        ("2'b00", "{1'b0, busy}", "no_frame_is_lost"),
        ("{8'bx, data}", "{data, 8'bx}", "outputs_are_known"),
    ] {
        let ran = spoiled(from, to).run(&format!("cosim {OWN} --contract --simulator icarus")).exits(1);
        assert_says(&ran.stdout, &[&format!("breaks the rule {rule} at clock"), "waveform: dut-breach-"]);
    }
}

#[test]
fn a_switch_that_never_delivers_is_stopped() {
    let desk = spoiled("busy && s_axis_tvalid[from]", "1'b0");
    for command in ["cosim --contract", "switch --slots 1000 --set frame_bytes=8"] {
        assert_says(&desk.run(&format!("{command} {OWN}")).exits(1).stdout, &["frames_are_delivered"]);
    }
}
