//! The generated Verilog of every core and option, in the tools that users put it through.

use crate::common::{Desk, Ran, assert_says};
use arbiloom_hdl::Circuit;
use arbiloom_spec::Design;
use itertools::Itertools;

/// Every core and option, mostly at the smallest sizes and at sizes that are no power of two.
const DESIGNS: &[&str] = &[
    "hopfield ports=2 priority_bits=1",
    "hopfield ports=3 priority_bits=20 max_iterations=1 input=rows",
    "hopfield ports=3 priority_bits=3 axi_stream=true axi_lite=true",
    "hopfield ports=3 priority_bits=2 warm_start=true deadline_port=true",
    "hopfield ports=3 priority_bits=2 rows_per_clock=1",
    "hopfield ports=2 priority_bits=2 mapping=true classes=2 axi_stream=true",
    "hungarian ports=3",
    "hopfield-paper ports=2 priority_bits=1 max_iterations=9",
    "hopfield-paper ports=3 priority_bits=4 max_iterations=9 axi_lite=true",
    "islip ports=2 priority_bits=1 axi_stream=true input=matrix",
    "islip ports=5 input=rows axi_lite=true",
    "wavefront ports=2 priority_bits=1",
    "wavefront ports=5 diagonals=2",
    "greedy ports=2 priority_bits=1",
    "greedy ports=3 mapping=true priority=age scale=linear",
    "atm-1 q_bits=4 ram_style=registers",
    "atm-1 policy_only=true axi_lite=true",
    "atm-1-paper q_bits=32 links=3 axi_stream=true axi_lite=true",
    "atm-1-paper rule=q-learning pipeline=interleaved links=2 axi_lite=true",
    "atm-1-paper pipeline=compact freeze_port=true epsilon_port=true axi_stream=true",
    "batches levels=3 q_bits=8 table_port=true",
    "uplink links=3 class.1.strict=true class.4.min_share=0.1 axi_lite=true",
    "atm-1 rule=marginal class.1.buffer=1 replay=0 q_bits=4",
];

fn arguments(design: &str) -> String {
    design.replace(' ', " --set ")
}

/// What a tool that must succeed has to say. Verilator's report of its own run starts with a dash.
#[track_caller]
fn remarks(desk: &Desk, tool: &str, arguments: &str) -> String {
    let Ran { stdout, stderr, .. } = Ran::of(&mut desk.tool(tool, arguments)).exits(0);
    stdout.lines().chain(stderr.lines()).filter(|line| !line.starts_with("- ")).join("\n")
}

#[test]
fn every_core_is_lint_clean_and_passes_its_bench_without_x() {
    for design in DESIGNS {
        let desk = Desk::new();
        desk.ok(&format!("generate {} --set name=dut --out .", arguments(design)));
        for path in desk.read("dut.f").lines() {
            let text = desk.read(path);
            assert_says(&text, &["arbiloom generate design.toml", "free for any use"]);
            let text = text.replace("lint_off TIMESCALEMOD", "");
            let banned = ["lint_off", "`default_nettype", "`timescale", "`define", "`include"];
            assert!(!banned.iter().any(|word| text.contains(word)), "{design}: {path}");
        }
        assert_eq!(remarks(&desk, "verilator", "--lint-only -Wall -f dut.f"), "", "{design}");
        assert_eq!(
            remarks(&desk, "iverilog", "-g2001 -Wall -o tb.vvp -f dut.f sim/dut_tb.v"),
            "",
            "{design}"
        );
        assert_says(&remarks(&desk, "vvp", "tb.vvp"), &["PASS"]);
    }
}

/// This shows any cast or shift that synthesis reads otherwise than simulation does.
#[test]
fn every_netlist_matches_the_model() {
    for design in DESIGNS {
        let checked = format!("cosim {} --netlist --simulator icarus --cycles 400", arguments(design));
        assert_eq!(Desk::new().json(&checked)["mismatches"], 0, "{design}");
    }
}

#[test]
fn three_cores_compile_in_one_design_from_their_templates() {
    let desk = Desk::new();
    let mut body = String::new();
    for (name, ports) in [("small_one", 2), ("middle", 3), ("large_one", 5)] {
        let settings = arguments(&format!("hopfield name={name} ports={ports} axi_stream={}", ports > 2));
        desk.ok(&format!("generate {settings} --out {name}"));
        let template = desk.read(&format!("{name}/{name}_instance.vh"));
        for line in template.lines() {
            let direction =
                [("// in:", "input "), ("// out:", "output ")].into_iter().find(|it| line.contains(it.0));
            body += &format!("{}{line}\n", direction.map_or("", |it| it.1));
        }
    }
    let declared = body.lines().filter(|line| line.contains("put wire"));
    let ports = declared.filter_map(|line| line.split(';').next()?.split(' ').next_back()).join(", ");
    desk.write("top.v", format!("module top (clk, rst, {ports});\ninput wire clk, rst;\n{body}endmodule\n"));
    let lists = "-F small_one/small_one.f -F middle/middle.f -F large_one/large_one.f";
    assert_eq!(remarks(&desk, "verilator", &format!("--lint-only -Wall {lists} top.v")), "");
    let sources = "small_one/rtl/*.v middle/rtl/*.v large_one/rtl/*.v top.v";
    assert_eq!(remarks(&desk, "sh", &format!("-c 'iverilog -Wall -tnull {sources}'")), "");
    assert_eq!(
        remarks(&desk, "yosys", &format!("-q -p 'read_verilog {sources}; prep -top top; check -assert'")),
        ""
    );
}

#[test]
fn a_users_files_may_come_before_or_after_with_or_without_a_timescale() {
    let desk = Desk::new();
    desk.ok("generate islip --set ports=3 --set name=dut --out .");
    for directives in ["", "`timescale 1ns / 1ps\n`default_nettype none\n"] {
        desk.write("user.v", format!("{directives}{}", desk.read("sim/dut_tb.v")));
        for files in ["user.v -f dut.f", "-f dut.f user.v"] {
            assert_eq!(remarks(&desk, "verilator", &format!("--lint-only --timing {files}")), "");
        }
    }
}

/// Synplify defines `synthesis`, and reads nothing in an `initial` block but `$readmemh`.
#[test]
fn power_up_values_are_in_forms_that_synplify_and_quartus_read() {
    for design in
        ["atm-1", "atm-1 policy_only=true", "batches links=3", "atm-1-paper links=8 axi_stream=true"]
    {
        let desk = Desk::new();
        desk.ok(&format!("generate {} --set name=dut --out .", arguments(design)));
        remarks(&desk, "iverilog", "-E -Dsynthesis -o seen.v -f dut.f");
        let seen = desk.read("seen.v");
        let blocks = seen.lines().map(str::trim).filter(|line| line.starts_with("initial"));
        assert!(blocks.clone().count() > 0 && blocks.clone().all(|it| it.starts_with("initial $readmemh(")));
        remarks(&desk, "iverilog", "-o tb.vvp seen.v sim/dut_tb.v");
        assert_says(&remarks(&desk, "sh", "-c 'cd memory && vvp ../tb.vvp'"), &["PASS"]);
    }
    let desk = Desk::new();
    desk.ok("generate atm-1-paper --set links=256 --set name=dut --out .");
    let text = desk.read("rtl/dut.v");
    let loops = text.lines().filter(|line| line.contains("initial for")).map(|line| {
        let numbers = line.split([' ', ';']).filter_map(|word| word.parse::<usize>().ok());
        numbers.tuple_windows().next().map(|(start, end)| end - start)
    });
    assert!(matches!(loops.flatten().max(), Some(1000..5000)));
}

#[test]
fn the_ram_style_decides_what_the_table_is_made_of() {
    let block_rams = |style: &str| {
        Desk::new().json(&format!("synth atm-1-paper --set q_bits=4 --set ram_style={style}"))["brams"]
            .clone()
    };
    assert!(block_rams("auto") == 0 && block_rams("block").as_u64() > Some(0));
}

#[test]
fn a_name_that_verilog_cannot_take_is_refused() {
    let desk = Desk::new();
    for name in ["module", "logic", "2fast", "a-b", "'a b'", "../up", "in_valid", "é"] {
        assert_says(&desk.refused(&format!("generate islip --set name={name}")), &["name"]);
    }
    assert!(!desk.path("out").exists());
}

/// Loops keep the text short, however large the circuit.
#[test]
fn the_largest_cores_are_short_enough_to_review() {
    for design in [
        "hopfield ports=64",
        "hopfield ports=64 priority_bits=20 warm_start=true deadline_port=true",
        "hopfield ports=64 rows_per_clock=32 warm_start=true deadline_port=true",
        "hungarian ports=64 priority_bits=20 deadline_port=true",
        "hungarian ports=64 rows_per_clock=1",
        "guided ports=64",
        "packet-switch ports=32",
        "hopfield-paper ports=64 state_bits=25",
        "islip ports=64 axi_stream=true axi_lite=true",
        "wavefront ports=64",
        "greedy ports=64 mapping=true",
        "greedy ports=63 mapping=true input=rows",
        "batches links=256",
        "uplink links=256 axi_lite=true class.1.strict=true class.4.min_share=0.1",
        "atm-2-paper links=256 axi_stream=true axi_lite=true",
        "atm-2-paper links=16",
    ] {
        let mut words = design.split(' ');
        let name = words.next().unwrap();
        let settings = words.map(|setting| setting.parse().unwrap()).collect_vec();
        let circuit = Circuit::of(&Design::load(name, &settings).unwrap()).unwrap();
        let lines = circuit.files.iter().flat_map(|file| file.text.lines());
        let text = lines.filter(|line| !line.trim_start().starts_with("initial")).join("\n");
        assert!(text.len() < 120_000, "{design} has {} bytes", text.len());
        let is_counted = |line: &&str| {
            !line.is_empty() && !["input ", "output ", "(*", ".", "//"].iter().any(|it| line.starts_with(it))
        };
        for statement in text.split(';') {
            assert!(
                statement.lines().map(str::trim).filter(is_counted).count() <= 60,
                "{design}: {statement}"
            );
        }
    }
}

/// A review then shows what a change does to the hardware.
#[test]
fn the_verilog_of_a_core_of_each_kind_is_as_expected() {
    for (kind, design) in [
        ("annealed", "hopfield ports=8"),
        ("hungarian", "hungarian ports=8"),
        ("projection", "hopfield-paper ports=8"),
        ("islip_on_buses", "islip ports=8 axi_stream=true axi_lite=true"),
        ("wavefront", "wavefront ports=8"),
        ("mapped_greedy", "greedy ports=8 mapping=true"),
        ("sarsa", "atm-2"),
    ] {
        let desk = Desk::new();
        desk.ok(&format!("generate {} --set name=dut --out .", arguments(design)));
        insta::assert_snapshot!(
            kind,
            desk.read("dut.f").lines().map(|path| desk.read(path)).join("\n"),
            design
        );
    }
}
