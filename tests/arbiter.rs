//! `--rtl`: a user's own arbiter under the ports' rules, in a switch, and through synthesis.

use crate::common::{Desk, assert_says};

const DESIGN: &str = "islip --set ports=2 --set priority_bits=1 --set name=dut --rtl .";

/// It grants one diagonal, and then the other.
const SOUND: &str = "
    module dut (input clk, rst, in_valid, out_ready, input [3:0] in_request, in_priority, output in_ready,
        out_valid, out_optimal, output reg [3:0] out_grant, output [15:0] out_iterations);
        reg busy, turn;
        assign in_ready = !busy;
        assign out_valid = busy;
        assign out_optimal = 1'b0;
        assign out_iterations = 16'd1;
        always @(posedge clk)
            if (rst) {busy, turn} <= 0;
            else if (busy) busy <= !out_ready;
            else if (in_valid) {busy, turn, out_grant} <= {1'b1, !turn, in_request & (turn ? 4'b1001 : 4'b0110)};
    endmodule";

fn spoiled(from: &str, to: &str) -> Desk {
    assert_says(SOUND, &[from]);
    let desk = Desk::new();
    desk.write("dut.v", SOUND.replace(from, to));
    desk
}

#[test]
fn generated_cores_given_back_run_a_switch_as_their_models_do() {
    for design in [
        "hopfield --set ports=4 --set priority_bits=3 --set deadline_port=true --set max_iterations=6",
        "islip --set ports=3 --set input=rows --set classes=2 --set speedup=1.5",
    ] {
        let desk = Desk::new();
        desk.ok(&format!("generate {design} --set traffic=diagonal --out core"));
        let switch = format!("switch {design} --traffic diagonal --load 0.9 --slots 3000");
        let model = desk.json(&switch);
        assert!(model["delivered"].as_u64() > Some(5000) && model["mean_clocks"].as_f64() > Some(1.0));
        assert_eq!(desk.json(&format!("{switch} --rtl core")), model);
    }
}

#[test]
fn a_sound_arbiter_keeps_the_rules_though_it_is_not_the_model() {
    let desk = spoiled("", "");
    let core = &desk.json(&format!("cosim {DESIGN} --contract"))["cores"][0];
    assert!(core["answers"].as_u64() > Some(10_000) && core["breach"].is_null(), "{core}");
    desk.run(&format!("cosim {DESIGN}")).exits(1);
    assert_eq!(desk.json(&format!("synth {DESIGN}"))["ffs"], 6);
}

#[test]
fn each_broken_rule_is_named_with_its_clock_and_a_waveform() {
    for (from, to, rule, how) in [
        ("4'b1001", "4'b0011", "grant_is_a_matching", "input 0 is granted several outputs"),
        ("4'b1001", "4'b0101", "grant_is_a_matching", "output 0 is granted to several inputs"),
        ("in_request & ", "", "grant_is_a_matching", "did not request"),
        ("16'd1", "{15'd0, out_ready}", "answer_holds_still", "out_iterations changed"),
        (
            "{busy, turn} <= 0",
            "{busy, turn} <= {busy === 1'b1, 1'b0}",
            "no_answer_is_lost_or_repeated",
            "out_valid",
        ),
        ("out_optimal = 1'b0", "out_optimal = 1'b1", "optimal_means_none_is_better", "the best weighs"),
        ("16'd1", "16'bx", "outputs_are_known", "out_iterations is X"),
    ] {
        let desk = spoiled(from, to);
        let ran = desk.run(&format!("cosim {DESIGN} --contract --simulator icarus --json")).exits(1);
        let breach = &ran.json()["cores"][0]["breach"];
        assert_says(&ran.stderr, &[&format!("breaks the rule {rule} at clock {}", breach["clock"]), how]);
        let last_clock = format!("\n#{}\n", 10 * breach["clock"].as_u64().unwrap());
        assert_says(&desk.read(&format!("dut-breach-{}.vcd", breach["clock"])), &["out_grant", &last_clock]);
    }
}

#[test]
fn a_core_that_hangs_is_stopped() {
    let waits_for_ready = spoiled("out_valid = busy", "out_valid = busy && out_ready");
    let report = waits_for_ready.run(&format!("cosim {DESIGN} --contract")).exits(1).stdout;
    assert_says(&report, &["answer_comes_by_the_deadline", "must not wait for out_ready"]);

    let desk = spoiled("out_valid = busy", "out_valid = 0");
    let report = desk.run(&format!("switch {DESIGN} --traffic uniform")).exits(1).stdout;
    assert_says(&report, &["answer_comes_by_the_deadline", "waveform: dut-breach-"]);
    let at_line_rate = format!("switch {DESIGN} --traffic uniform --set line_rate=10 --set clock_mhz=200");
    assert_says(&desk.run(&at_line_rate).exits(1).stdout, &["10 clocks that the line rate leaves"]);
}

#[test]
fn a_missing_or_mis_sized_port_is_named() {
    for verb in ["switch --traffic uniform", "cosim --contract", "synth", "prove"] {
        let missing = spoiled("out_optimal", "is_best").refused(&format!("{verb} {DESIGN}"));
        assert_says(&missing, &["port out_optimal", "missing"]);
        let narrow = spoiled("[15:0]", "[7:0]").refused(&format!("{verb} {DESIGN}"));
        assert_says(&narrow, &["out_iterations is an output of 16 bits", "of 8 bits"]);
    }
}

#[test]
fn an_arbiter_joins_a_sweeps_references_at_its_own_size() {
    let desk = spoiled("", "");
    let sweep = format!("sweep {DESIGN} --set core=greedy --no-rivals --trials 300 --out study");
    let result = desk.json(&format!("{sweep} --vary ports=2,3 --vary priority_bits=2,1"));
    let [own] = &result["references"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert!(own["reference"] == "dut" && own["ports"] == 2 && own["ffs"] == 6, "{own:#}");
    // It takes turns whatever the priorities, which is right about half of the time.
    assert!(
        own["mean_clocks"] == 1 && own["excess_cost"].as_f64() > result["points"][1]["excess_cost"].as_f64()
    );
    assert_says(&desk.read("study/report.html"), &["Pareto front", "dut", "greedy"]);

    desk.write("dut.v", SOUND.replace("4'b1001", "4'b0011"));
    assert_says(
        &desk.refused(&format!("{sweep} --vary ports=2,3 --vary priority_bits=2,1")),
        &["the hash of"],
    );
    for options in ["--successes 9 --out a", "--set traffic=uniform --set slots=500 --out b"] {
        let ran = desk.run(&format!("sweep {DESIGN} --cost none --no-rivals {options}")).exits(1);
        assert_says(&ran.stderr, &["breaks the rule grant_is_a_matching", "breach-1.vcd"]);
    }
}
