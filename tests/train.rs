//! `arbiloom train`, its saved tables and its traces.

use crate::common::{Desk, assert_says};

#[test]
fn example_1_learns_the_papers_table_5() {
    let desk = Desk::new();
    let result = desk.json("train atm-1-paper");
    // Where both buffers hold one cell or one is empty, either class is as good.
    assert_eq!([5, 7, 8].map(|state| result["policy"][state].as_u64().unwrap()), [1, 0, 0]);
    for field in ["policy_loss", "optimal_loss"] {
        assert!((result[field].as_f64().unwrap() - 1.0 / 14.0).abs() < 1e-8);
    }
    assert!((result["policy_j"].as_f64().unwrap() - 1.0 / 21.0).abs() < 1e-8);
    assert_eq!(result["rivals"].as_array().unwrap().len(), 6);
    assert_says(
        &desk.ok("train atm-1-paper"),
        &["2   1 1 1", "weighted round robin", "the same as the best fixed rule"],
    );
}

#[test]
fn a_picture_shows_the_same_run() {
    let desk = Desk::new();
    assert_eq!(desk.json("train atm-2 --picture run.svg"), desk.json("train atm-2"));
    assert_says(&desk.read("run.svg"), &["<svg", "longest queue"]);
}

#[test]
fn the_seed_alone_decides_a_run() {
    let run = |seed| Desk::new().json(&format!("train atm-2-paper --seed {seed}"));
    assert_eq!(run(7), run(7));
    assert_ne!(run(7)["loss"], run(8)["loss"]);
}

#[test]
fn a_saved_table_comes_back_unchanged() {
    let desk = Desk::new();
    for design in ["atm-3-paper", "batches --set rule=sarsa", "bursts --set levels=4", "uplink"] {
        let learned = desk.json(&format!("train {design} --slots 30000 --save first.toml"));
        let loaded = desk.json(&format!("train {design} --slots 1 --load first.toml --save second.toml"));
        assert_eq!(learned["policy"], loaded["policy"]);
        assert_eq!(desk.read("first.toml"), desk.read("second.toml"));
    }
}

const FORMAT_1: &str = "table_format = 1\ndesign = \"atm_1\"\nrule = \"afterstate\"\nq_bits = 16\nfraction_bits = 3\n\
                        buffers = [2, 2]\nlevels = [3, 3]\nvalues = [[0], [1], [2], [5], [6], [7], [8], [9], [10]]\n";

#[test]
fn format_1_opens() {
    let result = Desk::new().write("t.toml", FORMAT_1).json("train atm-1 --slots 1 --load t.toml");
    assert_eq!(result["policy"], serde_json::json!([0, 0, 0, 0, 0, 0, 0, 0, 0]));
    assert_eq!(result["fraction_bits"], 3);
}

/// Version 0.1.0 saved the table from `link.toml`, wrote out the design with it, and reported these losses.
#[test]
fn released_designs_and_tables_mean_what_they_meant() {
    let desk = Desk::new();
    desk.write("link.toml", include_str!("released/link.toml"))
        .write("link.table", include_str!("released/link.table"))
        .write("written-out.toml", include_str!("released/written-out.toml"));
    for design in ["link.toml --load link.table", "written-out.toml"] {
        let result = desk.json(&format!("train {design}"));
        assert_eq!((result["rule"].as_str(), result["loss"].as_f64()), (Some("afterstate"), Some(0.0605)));
    }
    assert_eq!(desk.json("train link.toml --set rule=afterstate")["loss"], 0.06065);
    assert_eq!(desk.json("train link.toml --set levels=3")["loss"], 0.06215);
    assert_eq!(desk.json("train link.toml")["rule"], "marginal");
}

#[test]
fn a_written_out_design_holds_its_marginal_table() {
    let desk = Desk::new();
    let link = "uplink --set class.4.buffer=9 --set class.3.buffer=5 --set class.2.buffer=3 --set slots=5000";
    desk.ok(&format!("train {link} --save t.table"));
    desk.ok(&format!("generate {link} --set table=t.table --out core"));
    assert_eq!(desk.json("train core/design.toml"), desk.json(&format!("train {link} --load t.table")));
}

#[test]
fn each_class_has_its_delay_and_loss_under_each_rule() {
    let buffers =
        (1..=4).map(|class| format!("--set class.{class}.buffer=1000")).collect::<Vec<_>>().join(" ");
    let result = Desk::new().json(&format!("train uplink {buffers} --set class.1.strict=true --slots 5000"));
    let least_room = &result["rivals"][5];
    assert!(result["policy"].is_null() && least_room["rule"] == "least_room");
    for classes in [&result["classes"], &least_room["classes"]] {
        assert_eq!(classes[0], serde_json::json!({ "mean_delay": 0.0, "p99_delay": 0, "loss": 0.0 }));
        assert!(classes[3]["p99_delay"].as_f64() > classes[3]["mean_delay"].as_f64());
    }
}

#[test]
fn a_table_that_does_not_fit_is_refused_with_the_reason() {
    let desk = Desk::new();
    for (design, (from, to), reason) in [
        ("atm-2", ("", ""), "buffers = [2, 2], and this design has [5, 5]"),
        ("atm-1 --set levels=2", ("", ""), "levels"),
        ("atm-1-paper", ("", ""), "rule"),
        ("atm-1 --set q_bits=12", ("", ""), "q_bits = 16"),
        ("atm-1 --set fraction_bits=4", ("", ""), "fraction_bits = 3"),
        ("atm-1", ("format = 1", "format = 2"), "table_format 2"),
        ("atm-1", ("table_format = 1", ""), "not a saved table"),
        ("atm-1", (", [10]", ""), "9 states, but the table has 8"),
        ("atm-1", ("[10]", "[65536]"), "state 8"),
        ("atm-1", ("[10]]", "[1"), "line 8"),
    ] {
        desk.write("t.toml", FORMAT_1.replacen(from, to, 1)).write("kept.toml", "kept");
        assert_says(&desk.refused(&format!("train {design} --load t.toml --save kept.toml")), &[reason]);
        assert_eq!(desk.read("kept.toml"), "kept");
    }
}

#[test]
fn a_trace_is_run_once_through() {
    let desk = Desk::new();
    desk.write("trace.csv", "slot,voice,data\n0,3,0\n1,0,5\n3,0,0\n");
    let result = desk.json("train atm-1 --set trace=trace.csv");
    // One cell of weight 2 and three of weight 1 find no room, whoever is served.
    assert_eq!((result["slots"].as_u64(), result["loss"].as_f64()), (Some(4), Some(1.25)));
    assert!(result["policy_loss"].is_null() && result["optimal_loss"].is_null());
}

#[test]
fn a_chain_that_is_too_large_is_simulated_and_said_to_be() {
    let text = Desk::new().ok("train atm-3 --set class.1.buffer=2000 --set class.2.buffer=2000 --slots 1000");
    assert_says(&text, &["too large", "95% confidence"]);
}

#[test]
fn bad_designs_name_their_fault() {
    for (arguments, cause) in [
        ("hopfield", "needs a sarsa core"),
        ("atm-1 --slots 0", "slots must be"),
        ("atm-1 --set q_bits=33", "from 4 to 32"),
        ("atm-1 --set class.1.arrivals=[0.5,0.2]", "add up to 1"),
        ("atm-1 --set class.1.arrivals=[]", "add up to 1"),
        ("atm-1 --set class.1.on=3", "both `on` and `off`"),
        ("atm-1 --set pipeline=interleaved", "replay = 0"),
        ("atm-1-paper --set policy_only=true", "needs a table"),
        ("atm-1 --set class.1.min_share=0.6 --set class.2.min_share=0.5", "add up to 1, not 1.1"),
        ("atm-1 --set class.1.strict=true --set class.1.min_share=0.5", "takes no min_share"),
        ("atm-1 --set class.1.delay_weight=-1", "from 0 to 255"),
        ("uplink --set replay=3", "from 0 to 2"),
        ("uplink --set levels=3", "no key `levels`"),
        ("batches --set max_arrivals=2", "from 6"),
        ("batches --set class.4.buffer=1 --set class.5.buffer=1", "2 to 4 classes"),
        ("atm-1-paper --set levels=1000 --set class.1.buffer=999 --set class.2.buffer=999", "fewer `levels`"),
    ] {
        assert_says(&Desk::new().refused(&format!("train {arguments}")), &[cause]);
    }
}
