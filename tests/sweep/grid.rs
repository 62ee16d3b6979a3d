//! What is varied, what is measured, and what is refused.

use super::{column, number, rows};
use crate::common::{Desk, Ran, assert_says};

#[test]
fn results_have_the_fields_that_scripts_read_and_need_no_tool() {
    let desk = Desk::new();
    let mut sweep =
        desk.command("sweep hopfield --vary ports=3,6 --vary priority_bits=1,4,12 --cost none --out s");
    assert_says(&Ran::of(sweep.env("PATH", "")).exits(0).stdout, &["priority_bits", "excess_cost", "100%"]);
    let results = rows(&desk, "s/results.csv");
    assert_eq!(column(&results, "ports"), "3 3 3 6 6 6");
    assert_eq!(column(&results, "priority_bits"), "1 4 12 1 4 12");
    for row in &results {
        assert_eq!(
            [&row["status"], &row["trials"], &row["converged"], &row["optimal"]],
            ["ok", "1000", "1", "1"]
        );
        assert!(number(row, "mean_iterations") <= number(row, "p99_iterations"));
        assert!(number(row, "mean_iterations") < number(row, "mean_clocks"));
        assert!(["luts", "ffs", "brams", "dsps", "fmax_mhz"].iter().all(|&cost| row[cost].is_empty()));
    }
    let excess = |point: usize| number(&results[point], "excess_cost");
    assert!(excess(3) > 0.2 && (0.001..0.05).contains(&excess(4)) && excess(5) < 1e-4);
}

#[test]
fn the_papers_study_runs_as_it_stands_and_yields_to_the_command_line() {
    let desk = Desk::new();
    Ran::of(desk.command("sweep hopfield-paper --out all").env("PATH", "")).exits(0);
    let results = rows(&desk, "all/results.csv");
    assert_eq!(results.len(), 13 * 14);
    assert!(results.iter().all(|row| row["trials"] == "40"));

    desk.ok(
        "sweep hopfield-paper --set ports=4 --vary priority_bits=2,8 --draw paper --successes 5 --out few",
    );
    let results = rows(&desk, "few/results.csv");
    assert_eq!(column(&results, "ports"), "4 4");
    assert!(results.iter().all(|row| (number(row, "converged") * number(row, "trials")).round() == 5.0));
}

#[test]
fn a_key_that_only_some_cores_have_can_be_varied_across_them() {
    let desk = Desk::new();
    desk.ok("sweep hopfield --vary core=hopfield,islip --vary network=annealed,projection --trials 20 --cost none --out s");
    let results = rows(&desk, "s/results.csv");
    assert_eq!(column(&results, "status"), "ok ok ok ok");
    assert_ne!(results[0]["mean_iterations"], results[1]["mean_iterations"]);
    assert_eq!(results[2]["excess_cost"], results[3]["excess_cost"]);
}

#[test]
fn a_mistake_is_refused_before_anything_is_written() {
    let desk = Desk::new();
    desk.write("range.toml", "ports = 4\n\n[sweep]\npriority_bits = [4, 30]\n");
    desk.write("key.toml", "[sweep]\nprots = \"2..4\"\n");
    desk.write("trials.toml", "[sweep]\ntrials = 0\n");
    desk.write("m.csv", "1,2\n3,x\n");
    for (arguments, parts) in [
        ("hopfield --vary priority_bit=1,2", &["did you mean `priority_bits`"][..]),
        ("hopfield --vary ports=2,3 --vary priority_bits=19..21", &["from 1 to 20, not 21"]),
        ("hopfield --vary ports=2 --vary ports=3", &["twice"]),
        ("hopfield --vary seed=1..999 --vary max_iterations=1..999", &["at most 100000 points"]),
        ("hopfield --vary core=hopfield,sarsa", &["sweep them apart"]),
        ("hopfield --require 'luts<=10'", &["needs --cost synth"]),
        ("hopfield --require 'exces_cost<=1%'", &["did you mean `excess_cost`"]),
        ("hopfield --shard 0/2", &["I from 1 to N"]),
        ("hopfield --input m.csv", &["m.csv, line 2"]),
        ("hopfield --vary load=0.5 --set line_rate=1 --set traffic=uniform", &["clock_mhz"]),
        ("atm-1 --successes 3", &["crossbar"]),
        ("range.toml", &["range.toml, line 4", "not 30"]),
        ("key.toml", &["key.toml, line 2", "did you mean `ports`"]),
        ("trials.toml", &["trials.toml, line 2", "not 0"]),
    ] {
        assert_says(&desk.refused(&format!("sweep {arguments} --cost none --out s")), parts);
        assert!(!desk.path("s").exists());
    }
    let missing = Ran::of(desk.command("sweep hopfield --out s").env("PATH", "")).exits(2);
    assert_says(&missing.stderr, &["install yosys", "--cost none"]);
}

#[test]
fn a_users_matrices_are_each_judged_on_their_own_priorities() {
    let desk = Desk::new();
    // With one bit the diagonal looks best, at 3 + 3 + 1 eighths, against 4 + 0 + 1. The second leaves an input idle.
    desk.write("m/a.csv", "3,4,7\n0,3,7\n7,7,1\n").write("m/b.csv", "0,7\n7,0\n");
    desk.ok("sweep hopfield --input m --vary priority_bits=1,3,8 --cost none --out s");
    let results = rows(&desk, "s/results.csv");
    assert_eq!(column(&results, "trials"), "1000 1000 1000");
    assert_eq!(column(&results, "excess_cost"), format!("{} 0 0", 2.0 / 13.0));

    desk.write("m/b.csv", "0,7\n7,1\n");
    let changed = desk.refused("sweep hopfield --input m --vary priority_bits=1,3,8 --cost none --out s");
    assert_says(&changed, &["different study", "b.csv"]);
    desk.write("m/c.csv", "0.5,1\n1,0\n");
    assert_says(&desk.refused("sweep hopfield --input m --cost none"), &["fractions"]);
}

#[test]
fn equal_sums_of_nothing_are_no_excess() {
    let desk = Desk::new();
    desk.write("m.csv", "1,0\n0,1\n");
    desk.ok("sweep hopfield --input m.csv --vary core=hopfield,wavefront --cost none --out s");
    assert_eq!(column(&rows(&desk, "s/results.csv"), "excess_cost"), "0 inf");
}

#[test]
fn a_learner_is_swept_across_seeds_and_on_a_trace() {
    let desk = Desk::new();
    desk.ok("sweep atm-2 --set slots=3000 --vary q_bits=8,16 --trials 40 --cost none --out s");
    for row in rows(&desk, "s/results.csv") {
        assert!((number(&row, "optimal_loss") - 0.026_316).abs() < 1e-6);
        assert!((0.026_315..0.04).contains(&number(&row, "policy_loss")));
        assert!(row.contains_key("slots_to_learn"));
    }
    desk.write("quiet.csv", "1,0\n0,1\n".repeat(100));
    desk.ok("sweep atm-2 --input quiet.csv --vary q_bits=8,16 --cost none --out t");
    assert_eq!(column(&rows(&desk, "t/results.csv"), "loss"), "0 0");

    let classes = "[[class]]\nbuffer = 2\n".repeat(2);
    desk.write("own/link.toml", format!("core = 'sarsa'\n{classes}[sweep]\ntrace = ['quiet.csv']\n"));
    desk.write("own/quiet.csv", "2,2\n".repeat(100));
    desk.ok("sweep own/link.toml --cost none --out u");
    assert!(number(&rows(&desk, "u/results.csv")[0], "loss") > 1.0, "the trace is the one beside the design");
}

#[test]
fn a_switch_gives_the_switch_verbs_figures_beside_its_yardsticks() {
    let desk = Desk::new();
    let design = "hopfield --set ports=4 --set traffic=diagonal --set slots=4000";
    desk.ok(&format!("sweep {design} --vary load=0.5,0.9 --vary priority_bits=1,4 --cost none --out s"));
    let alone = desk.json(&format!("switch {design} --traffic diagonal --load 0.9 --set priority_bits=4"));
    assert_eq!(number(&rows(&desk, "s/results.csv")[3], "mean_delay"), alone["mean_delay"]);
    let references = rows(&desk, "s/references.csv");
    assert_eq!(column(&references, "reference"), "max-weight output-queued max-weight output-queued");
    assert_eq!(column(&references, "load"), "0.5 0.5 0.9 0.9");
    assert_says(&desk.read("s/plots/mean_delay-by-load.svg"), &["max-weight"]);
    assert!(desk.path("s/plots/mean_delay-by-priority_bits.svg").exists());

    let fabrics =
        format!("sweep {design} --vary fabric=output-queued,core --cost none --require 'mean_delay<99'");
    assert_says(&desk.ok(&fabrics), &["Recommended: fabric=core"]);
    desk.write("rates.csv", "0.2,0.1,0.1\n0.1,0.2,0.1\n0.1,0.1,0.2\n");
    desk.ok("sweep islip --set traffic=rates.csv --set slots=100 --vary ports=3,4 --cost none --out rates");
    assert_eq!(column(&rows(&desk, "rates/results.csv"), "status"), "ok invalid");

    let timed = "--set clock_mhz=100 --vary line_rate=1,2,1000 --trials 3 --cost none --no-rivals";
    desk.ok(&format!("sweep {design} {timed} --out t"));
    let results = rows(&desk, "t/results.csv");
    assert_eq!(column(&results, "status"), "ok ok invalid");
    assert!(number(&results[0], "deadline") > number(&results[1], "deadline"));
    assert!(number(&results[0], "mean_delay_low") < number(&results[0], "mean_delay"));
}

#[test]
fn each_row_names_its_own_core_and_uniform_is_a_draw() {
    let desk = Desk::new();
    let printed = desk.ok(
        "sweep hopfield --set traffic=uniform --set slots=200 --vary core=islip,greedy --cost none --out s",
    );
    assert!(!printed.contains("hopfield") && printed.contains("max-weight"), "{printed}");
    let excess = |draw| {
        desk.json(&format!("sweep greedy --draw {draw} --cost none"))["points"][0]["excess_cost"].clone()
    };
    assert_eq!(excess("uniform"), excess("paper"));
}

#[test]
fn a_switch_with_a_line_rate_is_given_in_time_and_for_each_class() {
    let desk = Desk::new();
    let line = "--set line_rate=10 --set clock_mhz=200 --set classes=2 --set slots=4000 --set load=0.5";
    let printed = desk.ok(&format!("sweep islip {line} --vary cell_bytes=64,128 --cost none --out s"));
    assert_says(
        &printed,
        &["mean_delay_ns", "throughput_gbps", "class2_mean_delay_ns", "clock_mhz is unchecked"],
    );
    for (row, slot_ns) in rows(&desk, "s/results.csv").iter().zip([51.2, 102.4]) {
        assert!((number(row, "mean_delay_ns") / number(row, "mean_delay") - slot_ns).abs() < 1e-9);
        assert!((number(row, "throughput_gbps") - 40.0).abs() < 1.0);
        assert_eq!(
            [&row["ports"], &row["stable"], &row["offered_load"], &row["clock_checked"]],
            ["8", "true", "0.5", "false"]
        );
        assert!((2.0..=4.0).contains(&number(row, "mean_clocks")));
    }
}

#[test]
fn the_lines_for_each_trial_add_up_to_the_results_however_the_study_is_shared_out() {
    let desk = Desk::new();
    for (out, study, count, [each, mean]) in [
        ("a", "greedy --vary ports=3,5 --trials 600", 600, ["iterations", "mean_iterations"]),
        ("b", "atm-2 --set slots=500 --vary q_bits=8,16 --trials 5", 5, ["policy_loss"; 2]),
        ("c", "islip --set slots=300 --set load=0.5 --vary classes=1,2 --trials 3", 3, ["mean_delay"; 2]),
    ] {
        for shard in ["2/2", "1/2"] {
            desk.ok(&format!("sweep {study} --each-trial --cost none --shard {shard} --out {out}"));
        }
        let [points, trials] = ["results", "trials"].map(|table| rows(&desk, &format!("{out}/{table}.csv")));
        assert_eq!(trials.len(), 2 * count);
        for (point, trials) in points.iter().zip(trials.chunks(count)) {
            let sum: f64 = trials.iter().map(|trial| number(trial, each)).sum();
            assert!((sum / count as f64 - number(point, mean)).abs() < 1e-9, "{study}");
            assert_eq!(number(&trials[count - 1], "trial"), count as f64);
        }
    }
}
