//! The page of the crossbar cores.

use itertools::Itertools;
use serde_json::json;

use super::{SELECT_ALL, Viewer, with_commas};
use crate::common::{Desk, assert_says};

#[test]
fn both_networks_end_as_solve_says_and_can_be_scrubbed() {
    let desk = Desk::new();
    let viewer = Viewer::start(&desk, "hopfield");
    let page = viewer.open();
    assert_says(&page.0.text("#neurons-0"), &["Annealed network", "Iteration 0 of"]);

    let start = page.html("neurons-1");
    page.click("#step");
    assert_says(&page.0.text("#neurons-1"), &["Projection network", "Iteration 1 of"]);
    assert_ne!(page.html("neurons-1"), start);
    page.click("#back");
    assert_eq!(page.html("neurons-1"), start);

    page.scrub_to_end();
    desk.write("shown.csv", page.save("[data-save='matrix.csv']", "matrix.csv"));
    for (figure, design) in [("#neurons-0", "hopfield"), ("#neurons-1", "hopfield-paper")] {
        let solved = desk.json(&format!("solve {design} shown.csv"));
        assert_says(
            &page.0.text(figure),
            &[&format!("at iteration {}:", with_commas(&solved["iterations"]))],
        );
        assert_says(&page.0.text("#priorities"), &[&format!("at cost {}", solved["optimum"]["cost"])]);
        let dots = page.0.run(&format!(
            "const place = (dot, axis, start) => Math.floor((dot[axis].baseVal.value / 10 - start) / 35);
             const dots = [...document.querySelectorAll('{figure} circle')].slice(0, -1);
             return dots.map((dot) => place(dot, 'cx', 44))"
        ));
        assert_eq!(dots, solved["grants"]);
    }
    let outlined = page.0.run(
        "const outlines = [...document.querySelectorAll('#neurons-0 polyline[stroke=\"#E69F00\"]')];
         return outlines.map((outline) => Math.floor((outline.points[0].x / 10 - 44) / 35))",
    );
    assert_eq!(
        outlined,
        desk.json("solve hopfield shown.csv")["grants"],
        "of optima that tie, the core's own"
    );
    assert_says(
        &page.save("[data-save='picture.svg']", "picture.svg"),
        &["<svg", "uniform matrix 1 of seed 1", "proved optimal", "energy"],
    );

    let priorities = page.html("priorities");
    page.set("position", 0);
    page.click("[data-next='seed']");
    assert_eq!(page.html("priorities"), priorities);
    assert_ne!(page.html("neurons-1"), start);
    page.click("[data-next='matrix_number']");
    assert_ne!(page.html("priorities"), priorities);

    // As in the paper, Run stops at the deadline and Step goes on.
    page.set("left.max_iterations", 3);
    page.set("right.max_iterations", 5);
    page.click("#run");
    page.0.wait_for("document.getElementById('run').textContent === 'Run'");
    assert_says(&page.0.text("#neurons-1"), &["Cut off at iteration 5:"]);
    page.click("#step");
    assert_says(&page.0.text("#neurons-1"), &["Cut off at iteration 6:"]);
    // It does so too where the other core has further to go.
    page.set("left.max_iterations", 1000);
    page.set("right.max_iterations", 1);
    page.set("position", 1);
    page.click("#step");
    assert_says(&page.0.text("#neurons-1"), &["Cut off at iteration 2:"]);
    assert_eq!(page.0.errors(), [""; 0]);

    page.set("ports", 100);
    assert_says(&page.0.text("#error"), &["ports must be a whole number from 2 to 64, not 100"]);
    let utf16: Vec<u8> = "\u{feff}7\t1\t-\r\n2\t9\t4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    page.0.press("#load", desk.write("own.txt", utf16).path("own.txt").to_str().unwrap());
    page.0.wait_for("document.getElementById('priorities').textContent.includes('grants 2, at cost 3')");
    assert_eq!(page.0.text("#error"), "");
}

#[test]
fn a_batch_stops_by_the_papers_rule_and_its_rows_can_be_watched() {
    let viewer = Viewer::start(&Desk::new(), "hopfield");
    let page = viewer.open();
    page.run_batch();
    page.set("position", 30);
    page.shoot("viewer.png");

    let csv = page.save("#batch a", "batch.csv");
    let rows = csv.lines().skip(1).map(|line| line.split(',').collect_vec()).into_group_map_by(|row| row[0]);
    for rows in rows.values() {
        assert_eq!(rows.iter().filter(|row| row[2] == "true").count(), 100);
        assert_eq!(rows.last().unwrap()[2], "true");
    }
    assert!(rows["annealed"].iter().all(|row| row[6] == row[7]), "proved answers cost what the optimum does");
    let failed = rows["projection"].iter().find(|row| row[2] == "false").unwrap();
    page.set("matrix_number", failed[1]);
    page.scrub_to_end();
    assert_says(&page.0.text("#neurons-1"), &["Cut off at iteration 5,000"]);
    assert_eq!(page.0.count("#batch:not(.stale) table"), 1, "watching a row keeps the batch");
    let shown = ["neurons-1", "batch"].map(|id| page.html(id));
    page.0.run("location.reload()");
    page.0.wait_for("document.querySelector('#batch table')");
    page.settle();
    assert_eq!(["neurons-1", "batch"].map(|id| page.html(id)), shown, "and so does a reload");
    page.set("priority_bits", 3);
    assert_eq!(page.0.count("#batch.stale"), 1);
    assert_eq!(page.0.errors(), [""; 0]);

    let (_, html) = viewer.post("batch", json!({ "successes": "50", "processes": "7" }));
    assert_eq!(html.matches("%0Aannealed,").count(), 7);
}

#[test]
fn a_batch_is_a_sweeps_trials_and_its_costs_are_the_pages() {
    let desk = Desk::new();
    let design = "islip --set ports=5 --set priority_bits=1 --set max_iterations=1";
    let viewer = Viewer::start(&desk, design);
    let (_, html) =
        viewer.post("batch", json!({ "kind": "sparse", "successes": "1,000", "processes": "300" }));
    let rows = html
        .split("%0A")
        .map(|line| line.split(',').collect_vec())
        .filter(|row| row[0] == "islip")
        .collect_vec();
    let swept = desk.json(&format!("sweep {design} --draw sparse --trials 300 --cost none"));
    assert_eq!(
        rows.iter().filter(|row| row[5] == "true").count() as f64 / 300.0,
        swept["points"][0]["optimal"]
    );
    assert!(rows.iter().any(|row| row[2] == "false"));
    for row in &rows[..40] {
        let [cost, optimum] = [6, 7].map(|column| row[column].parse::<u64>().unwrap());
        assert!(cost >= optimum && (cost == optimum) == (row[5] == "true"), "{row:?}");
        let (_, scene) =
            viewer.post("scene", json!({ "kind": "sparse", "matrix_number": row[1], "position": "end" }));
        let scene: serde_json::Value = serde_json::from_str(&scene).unwrap();
        assert_says(scene["parts"]["priorities"].as_str().unwrap(), &[&format!("at cost {optimum}\n")]);
        assert_says(
            scene["parts"]["neurons-0"].as_str().unwrap(),
            &[if row[2] == "true" { "Done" } else { "Cut off" }],
        );
    }
}

#[test]
fn a_users_matrix_takes_the_place_of_the_random_ones_and_says_so() {
    let desk = Desk::new();
    let viewer = Viewer::start(&desk, "hopfield");
    let page = viewer.open();
    let shows = |text: &str| {
        page.0.wait_for(&format!("document.getElementById('priorities').textContent.includes('{text}')"))
    };
    page.0.press("[name='matrix']", "7,1,-\n2,9,4\n");
    shows("grants 2, at cost 3");
    assert_eq!(page.0.run("return document.activeElement.name"), "matrix");
    assert_eq!(
        page.0.count(":is([name='ports'], [name='kind'], [name='matrix_number'], #run-batch):disabled"),
        4
    );
    assert_says(&page.0.text("#notes"), &["padded"]);
    assert_eq!(viewer.post("batch", json!({ "matrix": "1,2\n3,4" })).0, 422);

    page.0.press("#load", desk.write("empty.csv", "\n").path("empty.csv").to_str().unwrap());
    page.0.wait_for("document.getElementById('error').textContent.includes('empty.csv is empty')");
    assert_says(&page.value("matrix"), &["2,9,4"]);
    page.set("priority_bits", 2);
    assert!(
        page.0.text("#error").ends_with("this matrix needs priority_bits=4"),
        "{}",
        page.0.text("#error")
    );

    page.set("priority_bits", 8);
    page.0.press("[name='matrix']", &format!("{SELECT_ALL}5,5\n5,5"));
    shows("grants 2, at cost 10");
    page.click("[data-next='matrix_number']");
    shows("grants 8");
    assert_eq!(page.0.count(":disabled"), 0);
}

#[test]
fn a_tie_is_explained() {
    let viewer = Viewer::start(&Desk::new(), "wavefront");
    let scenes = (1..=4).map(|number| {
        viewer
            .post("scene", json!({ "kind": "equal", "matrix_number": number.to_string(), "position": "end" }))
            .1
    });
    let tied = scenes.filter(|scene| scene.contains("optimal, a tie")).collect_vec();
    assert!(!tied.is_empty() && tied.iter().all(|scene| scene.contains("Both are optimal")));
}

#[test]
fn the_search_is_shown_at_work_and_ends_as_solve_says() {
    let desk = Desk::new();
    let viewer = Viewer::start(&desk, "hungarian --set priority_bits=4");
    let page = viewer.open();
    page.set("position", 2);
    assert_says(&page.0.text("#neurons-0"), &["Iteration 2 of", "searching", "reached", "tight"]);
    page.shoot("viewer-search.png");

    page.scrub_to_end();
    desk.write("shown.csv", page.save("[data-save='matrix.csv']", "matrix.csv"));
    let solved = desk.json("solve hungarian shown.csv --set priority_bits=4");
    assert_says(
        &page.0.text("#neurons-0"),
        &[&format!("Done at iteration {}: proved optimal", solved["iterations"])],
    );
    let weight = &solved["weight"];
    assert_says(&page.0.text("#energy-0"), &[&format!("terms: {weight}"), &format!("pairs: {weight}")]);
    assert_eq!(page.0.errors(), [""; 0]);
}
