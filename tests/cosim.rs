//! `arbiloom cosim` itself: that it sees what is wrong, and says where.

use crate::common::{Desk, Ran, assert_says};

const CORE: &str = "hopfield --set ports=3 --set priority_bits=2";

/// A generated core whose top module has `from` changed to `to`.
fn spoiled(from: &str, to: &str) -> Desk {
    let desk = Desk::new();
    desk.ok(&format!("generate {CORE} --out core"));
    let text = desk.read("core/rtl/hopfield.v");
    assert!(text.contains(from));
    desk.write("core/rtl/hopfield.v", text.replace(from, to));
    desk
}

#[test]
fn a_spoiled_core_fails_with_the_clock_the_values_and_a_waveform() {
    let desk = spoiled("assign out_optimal = ", "assign out_optimal = out_grant[5] ? 1'b0 : ");
    let clocks = ["verilator", "icarus"].map(|simulator| {
        let command = format!("cosim {CORE} --rtl core/rtl --simulator {simulator}");
        let result = desk.run(&format!("{command} --json")).exits(1).json();
        let clock = result["cores"][0]["mismatch"]["clock"].as_u64().unwrap();
        assert_eq!((result["mismatches"].as_u64(), result["cycles"].as_u64()), (Some(1), Some(clock + 1)));

        let report = desk.run(&command).exits(1).stdout;
        let (at, repeat) = (format!("mismatch at clock {clock}\n"), format!("repeat: arbiloom {command}\n"));
        assert_says(&report, &[&at, "out_optimal: model 0x1, Verilog 0x0", &repeat]);
        let waveform = desk.read(&format!("hopfield-mismatch-{clock}.vcd"));
        assert_says(
            &waveform,
            &["$scope module model", "$scope module verilog", &format!("\n#{}\n", 10 * clock)],
        );
        clock
    });
    assert_eq!(clocks[0], clocks[1]);
}

#[test]
fn an_unknown_output_is_a_mismatch() {
    let desk = spoiled("assign out_optimal = ", "assign out_optimal = 1'b1 ? 1'bx : ");
    let report = desk.run(&format!("cosim {CORE} --rtl core --simulator icarus")).exits(1).stdout;
    assert_says(&report, &["clock 1\n", "Verilog 0xx"]);
}

#[test]
fn verilog_that_prints_or_stops_cannot_spoil_the_result() {
    let desk = spoiled(
        "endmodule",
        "always @(posedge clk) if (out_valid) begin $display(\"bye\"); $finish; end\nendmodule",
    );
    assert_says(
        &desk.refused(&format!("cosim {CORE} --rtl core --json")),
        &["bye", "ended early", "$finish"],
    );
    assert_says(&desk.refused(&format!("cosim {CORE} --rtl core --simulator icarus")), &["vvp ended"]);
}

#[test]
fn verilog_of_another_design_is_refused() {
    let desk = Desk::new();
    desk.ok(&format!("generate {CORE} --out core"));
    assert_says(&desk.refused("cosim hopfield --rtl core"), &["in_request is an input of 64 bits", "9 bits"]);
    assert_says(
        &desk.refused("cosim hopfield --rtl core --simulator icarus"),
        &["ports are not the design's"],
    );
    assert_says(
        &desk.refused(&format!("cosim {CORE} --set name=other --rtl core")),
        &["holds the module other"],
    );
}

#[test]
fn a_users_matrix_is_what_the_core_is_offered() {
    let desk = Desk::new();
    desk.write("m.csv", "0,1,2\n3,0,1\n2,3,3\n");
    let result = desk.json("cosim hopfield --set priority_bits=2 --input m.csv --cycles 500 --vcd run.vcd");
    assert_eq!((result["cycles"].as_u64(), result["mismatches"].as_u64()), (Some(500), Some(0)));
    assert!(result["cores"][0]["answers"].as_u64() > Some(5));
    assert_says(&desk.read("run.vcd"), &["\nb111110010011100100 ", "\n#4990\n"]);
}

#[test]
fn coverage_grows_with_the_clocks() {
    let toggled = [3, 20_000].map(|cycles| {
        let result = Desk::new().run(&format!("cosim {CORE} --coverage --cycles {cycles} --json")).json();
        let toggle = &result["cores"][0]["coverage"]["toggle"];
        toggle["hit"].as_f64().unwrap() / toggle["total"].as_f64().unwrap()
    });
    let missed = toggled.map(|share| 1.0 - share);
    assert!(missed[0] > 2.0 * missed[1] && toggled[1] > 0.8, "{toggled:?}");
}

#[test]
fn a_run_that_sees_no_answer_fails() {
    let ran = Desk::new().run("cosim hopfield-paper --set ports=3 --simulator icarus --cycles 40").exits(1);
    assert_says(&ran.stdout, &["no answer came in 40 clocks", "did not reach the stop at the deadline"]);
}

#[test]
fn a_default_run_and_the_generated_bench_go_on_until_they_reach_a_rare_part() {
    // Few solves last this long, and none ends within a default run's usual length.
    let (desk, design) =
        (Desk::new(), "hopfield-paper --set ports=2 --set max_iterations=1500 --set name=dut");
    let icarus = format!("cosim {design} --simulator icarus --rtl core");
    desk.ok(&format!("generate {design} --out core"));
    let core = &desk.json(&icarus)["cores"][0];
    assert!(core["cycles"].as_u64() > Some(2000) && core["unreached"] == serde_json::json!([]), "{core}");
    assert_says(&desk.ok(&format!("{icarus} --cycles 2000")), &["did not reach the stop at the deadline"]);

    let text = desk.read("core/rtl/dut.v");
    assert_says(&text, &["'d1500"]);
    desk.write("core/rtl/dut.v", text.replace("'d1500", "'d1501"));
    desk.run(&icarus).exits(1);
    let bench = "-c 'iverilog -g2012 -o bench core/sim/dut_tb.v core/rtl/*.v && vvp -n bench'";
    assert_says(&Ran::of(&mut desk.tool("sh", bench)).exits(1).stdout, &["FAIL"]);
}

#[test]
fn no_wrapper_hides_a_cores_parts() {
    let parts = |settings| {
        let design = arbiloom_spec::Design::example("hopfield-paper", settings);
        arbiloom_sim::Bench::of(&design, None).unwrap().model.parts().names()
    };
    let (bare, wrapped) = (parts("ports=2"), parts("ports=2 axi_stream=true axi_lite=true mapping=true"));
    assert!(!bare.is_empty() && bare.iter().all(|part| wrapped.contains(part)), "{bare:?} {wrapped:?}");
}

#[test]
fn rust_hdl_checks_every_built_in_circuit_with_no_outside_tool() {
    let desk = Desk::new();
    for (name, _) in arbiloom_spec::BUILT_IN {
        let has_ports = arbiloom_spec::Design::example(name, "").value("ports").is_some();
        let size = if has_ports { "--set ports=3" } else { "" };
        let mut command = desk.command(&format!("cosim {name} {size} --simulator rust-hdl --cycles 1000"));
        let said = Ran::of(command.env("PATH", "")).exits(0).stdout;
        assert_says(&said, &["no mismatch in 1000 clocks", "Verilog text was not checked"]);
    }
    // Its matrices are wider than a machine word.
    let wide = "cosim greedy --set ports=12 --set axi_stream=true --simulator rust-hdl --cycles 100";
    assert_eq!(desk.json(wide)["verilog_checked"], false);
    assert_says(&desk.refused("cosim islip --simulator rust-hdl --netlist"), &["cannot read Verilog"]);
}

#[test]
fn rust_hdl_finds_a_circuit_that_is_not_the_models() {
    use arbiloom_flow::cosim::{RustHdl, compare};

    let [design, other] = ["wavefront", "islip"].map(|name| arbiloom_spec::Design::example(name, "ports=3"));
    let mut circuit = RustHdl::start(&arbiloom_hdl::Circuit::top(&other).unwrap(), &design.ports());
    let bench = arbiloom_sim::Bench::of(&design, None).unwrap();
    assert!(compare(&mut circuit, bench, 200, None, |_| ()).unwrap().mismatch.is_some());
}
