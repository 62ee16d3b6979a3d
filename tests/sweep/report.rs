//! The report, in a browser.

use super::rows;
use crate::browser::Browser;
use crate::common::{Desk, assert_says};

const OVERFLOWS: &str = "return document.documentElement.scrollWidth > innerWidth";

#[test]
fn the_report_opens_alone_and_shows_the_study() {
    let (desk, browser) = (Desk::new(), Browser::new());
    let grid = "--vary ports=3..5 --vary priority_bits=1..6 --vary lower_threshold=0.3,0.45 --vary upper_threshold=0.4,0.7";
    desk.ok(&format!("sweep hopfield-paper {grid} --seed 77 --require 'converged>=80%' --out s"));
    desk.write("alone.html", desk.read("s/report.html"));
    browser.open_file(&desk.path("alone.html"));
    assert_eq!(browser.errors(), [""; 0]);
    assert_eq!(browser.run("return performance.getEntriesByType('resource').length"), 0);

    assert_says(&browser.text("#choice"), &["Recommended: ports=", "converged>=80% is met", "95% interval"]);
    assert_says(&browser.text("#converged_iterations-by-priority_bits"), &["Figure 3", "ports = 3"]);
    assert_says(&browser.text("#converged-by-priority_bits"), &["Figure 4"]);
    assert_says(&browser.text("#converged-map-1"), &["ports", "priority bits"]);
    assert_says(&browser.text("#failures"), &["invalid", "threshold"]);
    assert_says(&browser.text("#method"), &["77", "projection"]);
    assert_eq!(browser.count("#points tbody tr"), 72);
    assert_eq!(browser.count("#points .recommended"), 1);
    assert_eq!(browser.count("figure svg"), desk.path("s/plots").read_dir().unwrap().count() as u64);
    assert_says(&browser.text("#converged-by-priority_bits"), &["%", "at priority bits = 6"]);
    for width in [1280, 880, 400] {
        browser.resize(width, 900);
        assert_eq!(browser.run(OVERFLOWS), false);
        assert!(browser.least_text_size() >= 10.0, "at {width}");
    }
    browser.open_file(&desk.path("s/plots/converged-by-priority_bits.svg"));
    assert_eq!(browser.count("parsererror"), 0);

    // Users' text stays text, on the page and in a spreadsheet.
    for name in ["=1+1", "<b id=bold>.csv"] {
        desk.write(name, "0.1,0.2\n0.3,0.1\n");
    }
    desk.ok("sweep islip --vary 'traffic==1+1,<b id=bold>.csv' --set slots=100 --cost none --out t");
    assert_eq!(rows(&desk, "t/results.csv")[0]["traffic"], "'=1+1");
    browser.open_file(&desk.path("t/report.html"));
    assert_eq!(browser.count("#bold"), 0);
    assert_says(&browser.text("#points"), &["<b id=bold>.csv"]);
}

#[test]
fn maps_of_one_figure_share_a_scale_and_small_cells_have_tooltips() {
    let desk = Desk::new();
    desk.ok("sweep greedy --vary core=greedy,wavefront --vary ports=2..4 --vary priority_bits=1..20 --trials 50 --cost none --out s");
    let [first, second] = [1, 2].map(|number| desk.read(&format!("s/plots/excess_cost-map-{number}.svg")));
    let scale = |svg: &str| {
        svg.split("over the best grants")
            .nth(1)
            .unwrap()
            .split("fill-opacity")
            .next()
            .unwrap()
            .lines()
            .filter(|line| line.ends_with('%'))
            .collect::<String>()
    };
    assert!(!scale(&first).is_empty() && scale(&first) == scale(&second));
    assert_says(&first, &["<title>priority bits 20, ports 4: "]);
}

#[test]
fn the_best_fixed_rule_is_named() {
    let desk = Desk::new();
    desk.ok("sweep atm-2 --set slots=300 --vary q_bits=8,12 --trials 2 --cost none --out s");
    assert_says(&desk.read("s/plots/policy_loss-by-q_bits.svg"), &["best fixed rule (", "optimum: 0.0263"]);
}

#[test]
fn ten_thousand_points_make_a_small_report() {
    let desk = Desk::new();
    let grid = "--vary ports=2..6 --vary priority_bits=1..20 --vary max_iterations=1..100";
    assert_says(&desk.ok(&format!("sweep greedy {grid} --trials 4 --cost none --out s")), &["9750 more"]);
    assert_eq!(rows(&desk, "s/results.csv").len(), 10_000);
    assert!(desk.read("s/report.html").len() < 1 << 20);
}
