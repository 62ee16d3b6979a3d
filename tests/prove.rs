//! `prove`: sound cores are proved, and each kind of spoiled one fails with a waveform.

use crate::common::{Desk, Ran, assert_says};
use serde_json::Value;

/// The properties with this status, at the design's own size.
fn with_status<'a>(result: &'a Value, status: &str) -> Vec<&'a str> {
    let findings = result["findings"].as_array().unwrap().iter();
    let those = findings.filter(|it| it["status"] == status && it["reduced"] == Value::Array(Vec::new()));
    those.map(|it| it["property"].as_str().unwrap()).collect()
}

/// Puts `wrong` in place of what drives an output of the top module, and proves the result.
fn spoiled(desk: &Desk, design: &str, port: &str, wrong: &str) -> Value {
    desk.ok(&format!("generate {design} --set name=dut --out {port}"));
    let (path, assignment) = (format!("{port}/rtl/dut.v"), format!("assign {port} = "));
    assert_says(&desk.read(&path), &[&assignment]);
    desk.write(
        &path,
        desk.read(&path).replace(&assignment, &format!("{assignment}{wrong}; wire [15:0] was = ")),
    );
    desk.run(&format!("prove {design} --set name=dut --rtl {port} --seconds 100 --json")).exits(1).json()
}

#[test]
fn small_cores_are_proved_for_all_time_and_every_cover_is_reached() {
    for design in [
        "islip --set ports=3",
        "wavefront --set ports=3 --set axi_stream=true",
        "greedy --set ports=2 --set priority_bits=2",
        "atm-1-paper --set q_bits=4",
        "atm-1-paper --set q_bits=4 --set pipeline=compact",
        "atm-1-paper --set q_bits=4 --set pipeline=interleaved --set links=2",
        "batches --set rule=marginal --set q_bits=4 --set alpha=0.5 --set gamma=0.5 --set links=2 \
         --set class.1.strict=true --set class.2.min_share=0.25 --set class.3.min_share=0.5",
    ] {
        let result = Desk::new().json(&format!("prove {design} --seconds 100"));
        let (proved, reached) = (with_status(&result, "proved").len(), with_status(&result, "reached").len());
        assert!(proved >= 5 && reached >= 2, "{result:#}");
        assert_eq!(proved + reached, result["findings"].as_array().unwrap().len(), "{result:#}");
    }
}

/// Were a guide's answer no matching, it would hide requests from the wavefront, so the proof takes in the guide.
#[test]
fn a_guided_wavefronts_grants_are_proved_maximal() {
    let design = "guided --set ports=2 --set priority_bits=1 --set rows_per_clock=0";
    let result = Desk::new().json(&format!("prove {design} --seconds 100"));
    assert!(with_status(&result, "proved").contains(&"grant_is_maximal"), "{result:#}");
}

/// A core of two ports that always claims optimality, and picks a diagonal by `rule` from their weights.
fn claiming(rule: &str) -> String {
    format!(
        "module dut (input clk, rst, in_valid, out_ready, input [3:0] in_request, in_priority, output in_ready,
            out_optimal, output reg out_valid, output reg [3:0] out_grant, output [15:0] out_iterations);
            function [2:0] weight(input request, level); weight = request ? 3'd2 - level : 3'd0; endfunction
            wire [2:0] straight = weight(in_request[0], in_priority[0]) + weight(in_request[3], in_priority[3]);
            wire [2:0] crossed = weight(in_request[1], in_priority[1]) + weight(in_request[2], in_priority[2]);
            reg busy;
            assign {{in_ready, out_optimal, out_iterations}} = {{!busy, busy, 16'd0}};
            always @(posedge clk) begin
                busy <= !rst && (busy ? !(out_valid && out_ready) : in_valid);
                out_valid <= !rst && busy && !(out_valid && out_ready);
                if (!busy) out_grant <= in_request & ({rule} ? 4'b1001 : 4'b0110);
            end
        endmodule"
    )
}

#[test]
fn a_claim_of_optimality_fails_if_it_is_out_by_one_level() {
    let (desk, property) = (Desk::new(), "optimal_means_none_is_better");
    let prove = "prove hopfield --set ports=2 --set priority_bits=1 --set name=dut --rtl . --seconds 300";
    let sound = desk.write("dut.v", claiming("straight >= crossed")).json(prove);
    assert!(with_status(&sound, "proved").contains(&property), "{sound:#}");
    let wrong = desk.write("dut.v", claiming("straight + 1 >= crossed")).run(&format!("{prove} --json"));
    assert_eq!(with_status(&wrong.exits(1).json(), "failed"), [property]);
}

#[test]
fn each_broken_promise_fails_with_a_waveform() {
    for (port, wrong, property) in [
        ("out_grant", "4'b0011", "grant_is_a_matching"),
        ("out_iterations", "{15'd0, in_valid}", "answer_holds_still"),
        ("out_valid", "1'b0", "answer_comes_by_the_deadline"),
        ("out_valid", "1'b1", "no_answer_is_lost_or_repeated"),
        ("out_optimal", "out_valid", "optimality_is_never_claimed"),
    ] {
        let desk = Desk::new();
        let result = spoiled(&desk, "islip --set ports=2", port, wrong);
        assert!(with_status(&result, "failed").contains(&property), "{result:#}");
        assert_says(&desk.read(&format!("dut-{property}.vcd")), &["$enddefinitions", port]);
    }
}

#[test]
fn a_spoiled_sarsa_core_fails_with_a_waveform() {
    let desk = Desk::new();
    let design = "atm-1-paper --set q_bits=4";
    desk.ok(&format!("generate {design} --out ."));
    let path = "rtl/atm_1_paper_answers.v";
    desk.write(path, desk.read(path).replace("assign oldest = ", "assign oldest = ready ^ "));
    let failed = desk.run(&format!("prove {design} --rtl . --seconds 100")).exits(1).stdout;
    assert_says(&failed, &["FAILS at clock", "waveform: atm_1_paper-answer_holds_still.vcd"]);
}

#[test]
fn the_folders_own_script_checks_the_properties() {
    let desk = Desk::new();
    desk.ok("generate greedy --set ports=2 --set priority_bits=1 --set axi_lite=true --out .");
    Ran::of(&mut desk.tool("yosys", "-q formal/greedy.ys")).exits(0);
    assert_says(&desk.read("greedy.smt2"), &["grant_is_a_matching"]);
    assert_says(
        &Ran::of(&mut desk.tool("yosys-smtbmc", "--unroll -t 8 greedy.smt2")).exits(0).stdout,
        &["PASSED"],
    );
}

/// A right arbiter of two ports that answers on the clock after it is asked, with `extra` in its body.
fn arbiter(edge: &str, extra: &str) -> String {
    format!(
        "module dut (input clk, rst, in_valid, out_ready, input [3:0] in_request, in_priority, output in_ready,
            out_optimal, output reg out_valid, output reg [3:0] out_grant, output [15:0] out_iterations);
            assign {{in_ready, out_optimal, out_iterations}} = {{!out_valid, 17'd0}};
            always @(posedge clk) out_valid <= !rst && (out_valid ? !out_ready : in_valid);
            always @({edge}) if (!out_valid) out_grant <= in_request & 4'b1001;
            {extra}
        endmodule"
    )
}

const PROVE_ARBITER: &str =
    "prove islip --set ports=2 --set priority_bits=1 --set name=dut --rtl . --seconds 100";

#[test]
fn an_arbiter_that_never_keeps_anyone_waiting_passes() {
    let result = Desk::new().write("dut.v", arbiter("posedge clk", "")).json(PROVE_ARBITER);
    assert_eq!(with_status(&result, "proved").len(), 5, "{result:#}");
}

#[test]
fn a_register_on_another_clock_or_edge_is_refused() {
    for edge in ["negedge clk", "posedge in_valid", "*"] {
        let message = Desk::new().write("dut.v", arbiter(edge, "")).refused(PROVE_ARBITER);
        assert_says(&message, &["out_grant is not clocked by the rising edge of clk"]);
    }
}

#[test]
fn the_verilogs_own_assumptions_excuse_nothing() {
    let wrong = arbiter("posedge clk", "always @* assume (!in_request[1]);").replace("4'b1001", "4'b1011");
    let result = Desk::new().write("dut.v", wrong).run(&format!("{PROVE_ARBITER} --json")).exits(1).json();
    assert_eq!(with_status(&result, "failed"), ["grant_is_a_matching"]);
}

#[test]
fn an_assertion_that_the_files_lack_is_not_proved() {
    let (desk, design) = (Desk::new(), "atm-1-paper --set q_bits=4");
    desk.ok(&format!("generate {design} --out ."));
    let path = "rtl/atm_1_paper_answers.v";
    desk.write(path, desk.read(path).replace("`ifdef ARBILOOM_FORMAL", "`ifdef NEVER"));
    let result = desk.run(&format!("prove {design} --rtl . --seconds 100 --json")).exits(1).json();
    assert!(with_status(&result, "absent").contains(&"answer_holds_still"), "{result:#}");
    assert!(!with_status(&result, "proved").contains(&"answer_holds_still"));
}

#[test]
fn a_bound_shorter_than_one_answer_is_no_result() {
    let (desk, design) = (Desk::new(), "hopfield-paper --set ports=2 --set priority_bits=1");
    desk.ok(&format!("generate {design} --out ."));
    let result = desk.run(&format!("prove {design} --rtl . --seconds 1 --json")).exits(1).json();
    assert!(with_status(&result, "bounded").is_empty(), "{result:#}");
    assert!(with_status(&result, "undecided").contains(&"answer_comes_by_the_deadline"), "{result:#}");
}

#[test]
fn the_exact_arrays_are_optimal_and_on_time_for_ever_at_three_ports() {
    for core in ["hungarian", "hopfield"] {
        let result =
            Desk::new().json(&format!("prove {core} --set ports=3 --set priority_bits=2 --seconds 300"));
        let (proved, reached) = (with_status(&result, "proved"), with_status(&result, "reached"));
        assert!(
            proved.contains(&"optimal_means_none_is_better") && reached.contains(&"answer_is_proved_optimal")
        );
        assert_eq!(proved.len() + reached.len(), result["findings"].as_array().unwrap().len(), "{result:#}");
    }
}

#[test]
fn an_answer_that_hangs_on_earlier_problems_is_not_taken_for_optimal() {
    // It is right until its seventh problem, which no single solve from reset shows.
    let rule = "(straight >= crossed) != (solved == 6)";
    let counter = "reg [2:0] solved = 0; always @(posedge clk) if (in_valid && !busy) solved <= solved + 1;";
    let desk = Desk::new();
    desk.write("dut.v", claiming(rule).replace("reg busy;", &format!("reg busy; {counter}")));
    let prove =
        "prove hopfield --set ports=2 --set priority_bits=1 --set name=dut --rtl . --seconds 300 --json";
    assert_eq!(with_status(&desk.run(prove).exits(1).json(), "failed"), ["optimal_means_none_is_better"]);
}

/// A bound that is given in clocks, unlike `prove`'s in seconds, is the same on every machine.
#[test]
fn a_packet_switchs_first_frames_are_checked_for_all_inputs() {
    let (desk, path) = (Desk::new(), "rtl/packet_switch_output.v");
    let small = "ports=2 data_bits=8 buffer_bytes=16 guide=none numbered_ports=true".replace(' ', " --set ");
    desk.ok(&format!("generate packet-switch --set {small} --out ."));
    let sound = desk.read(path);
    for (right, wrong, verdict) in [
        ("", "", "PASSED"),
        ("tail <= tail + 5'd1", "tail <= tail + 5'd2", "no_beat_is_lost_or_reordered"),
        ("(has_beat & ~moves)", "has_beat", "no_beat_is_repeated"),
    ] {
        assert_says(&sound, &[right]);
        Ran::of(
            &mut desk.write(path, sound.replace(right, wrong)).tool("yosys", "-q formal/packet_switch.ys"),
        )
        .exits(0);
        let log =
            Ran::of(&mut desk.tool("yosys-smtbmc", "--unroll --keep-going -t 17 packet_switch.smt2")).stdout;
        assert_says(&log, &[verdict]);
    }
}
