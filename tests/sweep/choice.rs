//! A recommendation claims only what the trials show.

use super::{column, rows};
use crate::common::{Desk, assert_says};

/// What a sweep without costs prints, given its exit status. A design file is written only if that is 0.
#[track_caller]
fn chosen(desk: &Desk, study: &str, status: i32) -> String {
    let ran = desk.run(&format!("sweep {study} --cost none --json")).exits(status).json();
    let design = desk.path(ran["folder"].as_str().unwrap()).join("recommended.toml");
    assert_eq!(design.exists(), status == 0);
    desk.run(&format!("sweep {study} --cost none")).stdout
}

#[test]
fn a_width_for_a_users_matrix_is_enough_however_ties_break() {
    let desk = Desk::new();
    desk.write("tied.csv", "12,200,31\n14,-,90\n255,40,33\n").write("plain.csv", "1,255\n255,1\n");
    for (matrix, bits) in [("tied.csv", "priority_bits=2"), ("plain.csv", "priority_bits=1")] {
        for trials in ["", "--trials 2"] {
            let study = format!(
                "hopfield --input {matrix} {trials} --vary priority_bits=1..8 --require 'excess_cost<=1%'"
            );
            assert_says(&chosen(&desk, &study, 0), &[&format!("Recommended: {bits}")]);
        }
    }
}

#[test]
fn a_bound_must_hold_over_the_whole_interval() {
    let desk = Desk::new();
    let widths = "hopfield --set ports=3 --vary priority_bits=6..12";
    for bound in ["excess_cost<=0", "excess_cost_high<=0.00001%", "optimal>=99.9%"] {
        assert_says(
            &chosen(&desk, &format!("{widths} --trials 100 --require '{bound}'"), 1),
            &["No design meets"],
        );
    }
    assert_says(
        &chosen(&desk, &format!("{widths} --trials 1 --require 'excess_cost<=1%'"), 1),
        &["Run more"],
    );
    assert_says(
        &chosen(&desk, "hopfield --trials 100 --require 'optimal>=100%'", 0),
        &["95% interval 96.3% to"],
    );
}

#[test]
fn a_key_that_the_trials_cannot_see_is_not_chosen() {
    let desk = Desk::new();
    for (study, cause) in [
        ("hopfield --vary priority_bits=1..4 --draw paper --require 'excess_cost<=1%'", "--draw real"),
        ("greedy --vary priority_bits=1..4 --draw queues --require 'excess_cost<=900%'", "--draw real"),
        ("hopfield --vary priority_bits=1..4 --require 'optimal>=99%'", "Bound excess_cost"),
        ("islip --vary priority_bits=1..4 --require 'excess_cost<=900%'", "ignores priorities"),
        (
            "greedy --set mapping=true --vary count_bits=1,8 --require 'excess_cost<=50%'",
            "count_bits changes no",
        ),
    ] {
        assert_says(&chosen(&desk, study, 1), &["cannot choose", cause]);
    }
}

#[test]
fn without_costs_the_order_of_the_values_plays_no_part() {
    let desk = Desk::new();
    for (study, least) in [
        ("hopfield-paper --set ports=3 --set priority_bits=4 --vary state_bits=24,12,16", "state_bits=12"),
        ("hopfield-paper --set ports=3 --set priority_bits=4 --vary state_bits=float,16", "state_bits=16"),
        ("greedy --vary max_iterations=8,6,7", "max_iterations=6"),
        ("greedy --vary core=islip,greedy,wavefront", "core=greedy"),
    ] {
        assert_says(
            &chosen(&desk, &format!("{study} --require 'excess_cost<=900%'"), 0),
            &[&format!("{least}\n")],
        );
    }
}

#[test]
fn an_unstable_switch_is_never_recommended() {
    let desk = Desk::new();
    let study =
        "islip --set traffic=diagonal --set slots=5000 --vary load=0.6,0.95 --require 'mean_delay<=99999'";
    assert_says(&chosen(&desk, study, 0), &["Recommended: load=0.6", "grows", "1 unstable"]);
    desk.run(&format!("sweep {study} --require 'load>=0.9' --cost none --out s")).exits(1);
    assert_eq!(column(&rows(&desk, "s/results.csv"), "stable"), "true false");
}

#[test]
fn a_core_that_routes_below_its_clock_has_failed() {
    let desk = Desk::new();
    let switch =
        "islip --set ports=2 --set traffic=uniform --set slots=500 --set line_rate=1 --device ice40-hx8k";
    let study = format!("sweep {switch} --vary clock_mhz=2000,20 --cost route --no-rivals --out s");
    assert_says(
        &desk.ok(&format!("{study} --require 'throughput>=50%'")),
        &["Recommended: clock_mhz=20\n", "1 too slow"],
    );
    let results = rows(&desk, "s/results.csv");
    assert_eq!(
        [column(&results, "status"), column(&results, "clock_checked")],
        ["too slow ok", "false true"]
    );
}

#[test]
fn an_edited_recommendation_is_neither_replaced_nor_deleted() {
    let desk = Desk::new();
    desk.ok("sweep greedy --vary priority_bits=1..6 --cost none --require 'excess_cost<=50%' --out s");
    let edited = desk.read("s/recommended.toml") + "# mine\n";
    desk.write("s/recommended.toml", &edited);
    assert_eq!(desk.json("sweep s --require 'excess_cost<=50%'")["choice"]["design"], "s/recommended-2.toml");
    assert_says(&desk.run("sweep s --require 'excess_cost<=1%'").exits(1).stdout, &["has been edited"]);
    assert!(desk.read("s/recommended.toml") == edited && !desk.path("s/recommended-2.toml").exists());
}

#[test]
fn a_guide_is_recommended_only_where_the_traffic_needs_one() {
    let desk = Desk::new();
    let grid = "--vary guide=hungarian,none --vary guide_period=128,32 --vary priority_bits=4,2";
    for (load, guide) in [("0.95", "guide=hungarian guide_period=32 priority_bits=2"), ("0.5", "guide=none")]
    {
        let study = format!(
            "guided --set traffic=diagonal --set load={load} --set slots=6000 {grid} --require 'mean_delay<=50'"
        );
        assert_says(&chosen(&desk, &study, 0), &[&format!("Recommended: {guide}")]);
    }
}
