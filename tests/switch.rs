//! `arbiloom switch`, its files, and its cores under co-simulation.

use crate::common::{Desk, assert_says};
use serde_json::{Value, json};

const TRACE: &str = "time,input,output,class,length\n0,0,1,0,64\n0,2,1,1,128\n3,1,0,1,65\n9,0,2,0,1500\n";

fn sets(settings: &str) -> String {
    settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect()
}

fn with_file(contents: &str, options: &str) -> Value {
    Desk::new().write("traffic.csv", contents).json(&format!("switch greedy --traffic traffic.csv {options}"))
}

/// A result without what only a line rate gives.
fn in_slots(mut result: Value) -> Value {
    let fields = result.as_object_mut().unwrap();
    fields.retain(|name, _| name != "deadline" && !name.ends_with("_ns") && !name.ends_with("_gbps"));
    let classes = fields.get_mut("classes").and_then(Value::as_array_mut);
    classes.into_iter().flatten().for_each(|class| *class = in_slots(class.take()));
    result
}

#[test]
fn a_run_reports_all_cells_and_each_class_and_follows_its_seed() {
    let desk = Desk::new();
    let command = "switch hopfield --traffic hotspot --load 0.8 --slots 2000 --set classes=2";
    let result = desk.json(command);
    for figures in [&result, &result["classes"][0], &result["classes"][1]] {
        assert!(figures["throughput"].as_f64().unwrap() > 0.99 && figures["loss"] == 0.0, "{figures}");
        assert!(figures["mean_delay"].as_f64().unwrap() < figures["p99_delay"].as_f64().unwrap());
    }
    assert_eq!(result, desk.json(command));
    assert_ne!(result, desk.json(&format!("{command} --seed 2")));
    assert_says(&desk.ok(&format!("{command} --yardsticks")), &["class 2", "max-weight", "output-queued"]);
    assert_says(&desk.ok("switch islip --traffic diagonal --slots 5000"), &["have not settled"]);
}

#[test]
fn a_learner_is_shown_beside_the_fixed_rules_and_its_design_can_be_saved() {
    let (desk, settings) =
        (Desk::new(), sets("classes=2 output_buffer=[4,6] link_rate=0.9 output=sarsa learner.q_bits=12"));
    let result =
        desk.json(&format!("switch islip --traffic uniform --slots 500 --save-links links.toml{settings}"));
    assert_eq!(result["compared"][0]["setting"], "output=priority");
    let design = arbiloom_spec::Design::load(desk.path("links.toml").to_str().unwrap(), &[]).unwrap();
    let links = design.sarsa("").unwrap();
    assert_eq!((links.links, links.q_bits, links.classes[1].buffer, links.max_arrivals), (8, 12, 6, 2));
}

#[test]
fn a_trace_is_cut_into_cells_and_run_to_its_end() {
    let result = with_file(TRACE, "");
    // 1 + 2 cells share output 1, 2 are alone, and the 24 of the last packet leave one a slot.
    let delay = f64::from(3 + 1 + (0..24).sum::<i32>());
    assert_eq!([&result["offered"], &result["delivered"], &result["slots"]], [29, 29, 33]);
    assert_eq!((&result["mean_delay"], &result["max_delay"]), (&json!(delay / 29.0), &json!(23)));
    assert_eq!([&result["classes"][0]["offered"], &result["classes"][1]["offered"]], [25, 4]);
    assert_eq!(with_file(TRACE, "--set cell_bytes=1000")["offered"], 5);
    assert_eq!(with_file(TRACE, "--set input_buffer=20")["lost"], 4);
    assert_eq!(with_file("t,in,out\n0,0,15\n1e15,3,2\n", "")["ports"], 16);
}

#[test]
fn padding_that_overloads_a_port_is_reported() {
    let frames: String = (0..12).map(|frame| format!("{},0,1,65\n", 68 * frame)).collect();
    let (desk, line) = (Desk::new(), sets("line_rate=10 clock_mhz=156.25"));
    desk.write("t.csv", format!("time_ns,src,dst,length\n{frames}"));
    let result = desk.json(&format!("switch islip --traffic t.csv{line}"));
    assert!((result["offered_load"].as_f64().unwrap() - 1.5).abs() < 0.02 && result["stable"] == false);
    assert_eq!([&result["frames"], &result["frames_lost"], &result["offered"]], [12, 0, 24]);
    // The 24 cells take as many slots of 51.2 ns, and their padding does not count.
    let near = |name: &str, right: f64| (result[name].as_f64().unwrap() - right).abs() < 1e-9;
    assert!(near("throughput_gbps", 12.0 * 65.0 * 8.0 / (24.0 * 51.2)), "{result}");
    assert!(near("mean_delay_ns", 51.2 * result["mean_delay"].as_f64().unwrap()));
    assert_says(&desk.ok(&format!("switch islip --traffic t.csv{line}")), &["151.7%", "unstable"]);
}

#[test]
fn a_trace_reads_the_same_however_it_is_written() {
    let clean = with_file(TRACE, "");
    let same = [
        ("0 0 1 0 64\n0 2 1 1 128\n3 1 0 1 65\n9 0 2 0 1500\n", ""),
        (
            "\u{feff}Capture\r\nSize;Class;Dst;Src;Time\r\n64;1;2;1;100,5\r\n128;2;2;3;100,7\r\n\r\n65;2;1;2;103,5\r\n1500;1;3;1;109,6\r\n",
            "",
        ),
        (
            "time,input,output,class,cells,flow\n0,0,1,0,1,a\n0,2,1,1,2,b\n0.3,1,0,1,2,c\n0.9,0,2,0,24,d\n",
            "--set slot_time=0.1",
        ),
        (
            "time (us),input,output,class,length\n0,0,1,0,64\n0.1,2,1,1,128\n1.536,1,0,1,65\n4.7,0,2,0,1500\n",
            "--set line_rate=1 --set clock_mhz=100",
        ),
    ];
    for (contents, options) in same {
        let result = with_file(contents, options);
        assert_eq!(in_slots(result), in_slots(clean.clone()), "{contents}");
    }
}

#[test]
fn a_rate_matrix_sets_the_ports_and_is_scaled_to_a_load() {
    let offered = |contents: &str, options: &str| {
        let result = with_file(contents, options);
        assert_eq!(result["ports"], 3);
        result["offered"].as_f64().unwrap() / 1e5
    };
    assert!((offered("0.1,0.2,-\n0,0,0.5\n0.4,0,0\n", "") - 1.2).abs() < 0.02);
    assert!((offered("10,20,-\n0,0,50\n40,0,0\n", "--load 1") - 2.4).abs() < 0.02);
}

#[test]
fn a_doubtful_file_is_refused_with_its_cause() {
    let refusals: [(&str, &[&str]); 11] = [
        (&TRACE.replace("3,1,0", "3,l,0"), &["line 4", "not a number"]),
        (&TRACE.replace("9,0", "2,0"), &["line 5", "goes back"]),
        (&TRACE.replace("1500", "1,500"), &["line 5", "5 columns"]),
        (&TRACE.replace(",65", ",0"), &["line 4", "the length"]),
        (&TRACE.replace("length", "lenght"), &["`length`"]),
        (&TRACE.replace("class", "clas"), &["`class`"]),
        (&TRACE.replace("time", "time_ns"), &["line_rate", "slot_time"]),
        ("time,input,output,length\n0.001,0,1,1500\n0.002,0,1,1500\n", &["cannot be slots"]),
        (&"1,1,1,1,1\n".repeat(5), &["five packets, or a rate matrix"]),
        ("1,2\n3,4\n", &["row 2", "give a load"]),
        ("time,input,output\n", &["a trace has rows"]),
    ];
    for (contents, causes) in refusals {
        assert_says(&Desk::new().write("t.csv", contents).refused("switch islip --traffic t.csv"), causes);
    }
}

#[test]
fn a_bad_option_is_refused_with_its_cause() {
    let refusals = [
        ("islip", "needs traffic"),
        ("islip --slots 100", "`slots` is for a switch, which needs traffic"),
        ("islip --set speedup=2", "`speedup` is for a switch"),
        ("islip --traffic diagnal", "did you mean `diagonal`"),
        ("islip --traffic uniform --load 90", "load must be"),
        ("islip --traffic uniform --slots 0", "slots must be"),
        ("atm-1 --traffic uniform", "output=sarsa"),
        ("islip --traffic uniform --set output=sarsa", "finite buffers"),
        ("islip --traffic uniform --set classes=2 --set shares=[1,2,3]", "one for each class"),
        (
            "islip --traffic uniform --set classes=2 --set output_buffer=4 --set output=sarsa --set learner.alpah=1",
            "`alpha`",
        ),
        ("hopfield --traffic uniform --set line_rate=100 --set clock_mhz=100", "keeps up to"),
    ];
    for (arguments, cause) in refusals {
        assert_says(&Desk::new().refused(&format!("switch {arguments}")), &[cause]);
    }
}

#[test]
fn a_line_rate_sets_the_longest_deadline_that_fits_a_slot() {
    let desk = Desk::new();
    let command = "switch hopfield --traffic uniform --slots 2000";
    let mut result = desk.json(&format!("{command}{}", sets("line_rate=10 cell_bytes=512 clock_mhz=100")));
    let deadline = result["deadline"].take();
    assert_eq!((&deadline["slot_ns"], &deadline["clocks"]), (&json!(409.6), &json!(40)));
    let iterations = deadline["max_iterations"].as_u64().unwrap();
    let clocks = |iterations| {
        let design = arbiloom_spec::Design::example("hopfield", &format!("max_iterations={iterations}"));
        design.crossbar("").unwrap().guaranteed_clocks() + 1
    };
    assert!(clocks(iterations) <= 40 && clocks(iterations + 1) > 40);
    assert_eq!(
        in_slots(result),
        in_slots(desk.json(&format!("{command} --set max_iterations={iterations}")))
    );
}

#[test]
fn without_a_clock_the_core_is_routed() {
    let desk = Desk::new();
    let core = "islip --device ice40-hx8k --set ports=2";
    let result = desk.json(&format!("switch {core} --traffic uniform --slots 100 --set line_rate=1"));
    assert_eq!(result["deadline"]["clock_mhz"], desk.json(&format!("synth {core} --route"))["fmax_mhz"]);
    assert_eq!(result["deadline"]["clock_checked"], true);

    let typed =
        |mhz| format!("switch {core} --traffic uniform --slots 100 --set line_rate=1 --set clock_mhz={mhz}");
    assert_says(&desk.ok(&typed(20)), &["unchecked", "mean delay, ns", "Gbit/s"]);
    assert_eq!(desk.json(&format!("{} --route", typed(20)))["deadline"]["clock_checked"], true);
    assert_says(&desk.run(&format!("{} --route", typed(2000))).exits(1).stdout, &["too slow"]);
}

#[test]
fn the_mapping_circuit_matches_its_model() {
    let designs = [
        ("greedy", "ports=3 patience=2 count_bits=1"),
        ("greedy", "ports=5 input=rows classes=3 patience=5 priority_bits=3"),
        ("greedy", "ports=2 classes=4 priority_bits=20 count_bits=20 patience=0"),
        ("greedy", "ports=4 scale=linear classes=2 priority=age patience=3 count_bits=9"),
        ("greedy", "ports=2 priority=class classes=3 priority_bits=1 input=rows"),
        ("islip", "ports=3 priority=class patience=2"),
        ("hopfield", "ports=3 max_iterations=4 deadline_port=true patience=4"),
    ];
    for (core, settings) in designs {
        let command =
            format!("cosim {core} --simulator icarus --cycles 6000 --set mapping=true{}", sets(settings));
        assert_eq!(Desk::new().json(&command)["mismatches"], 0, "{settings}");
    }
}

#[test]
fn both_cores_run_as_verilog_inside_the_switch() {
    let settings = sets("ports=4 mapping=true patience=8 classes=3 speedup=2 output_buffer=4 output=sarsa");
    let result = Desk::new().json(&format!("cosim hopfield --traffic bursty --cycles 50000{settings}"));
    assert_eq!((&result["mismatches"], result["cores"].as_array().unwrap().len()), (&json!(0), 2));
    assert!(result["cores"].as_array().unwrap().iter().all(|core| core["answers"].as_u64().unwrap() > 500));
}
