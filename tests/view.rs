//! The viewer, in a real browser, against what `solve` and `train` say.

mod browser;
mod common;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use browser::{Browser, exchange};
use common::{Desk, assert_says};
use itertools::Itertools;
use serde_json::{Value, json};

/// WebDriver's keys: Control and A, and Enter.
const SELECT_ALL: &str = "\u{e009}a\u{e000}";
const ENTER: char = '\u{e007}';

/// A running `arbiloom view`.
struct Viewer {
    program: Child,
    url: String,
}

impl Viewer {
    fn start(desk: &Desk, arguments: &str) -> Self {
        let mut program = desk
            .command(&format!("view {arguments}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(program.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { program, url }
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches('/')
    }

    fn open(&self) -> Page {
        let page = Page(Browser::new());
        page.0.open(&self.url);
        page.settle();
        page
    }

    fn post(&self, name: &str, form: Value) -> (u16, String) {
        let address = self.address();
        let head = format!("POST /{name} HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}");
        exchange(address, &head, &form.to_string()).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.program.kill().ok();
        self.program.wait().ok();
    }
}

/// Each action waits until the page shows its result.
struct Page(Browser);

impl Page {
    fn settle(&self) {
        self.0.wait_for("document.forms[0].ariaBusy === 'false'");
    }

    fn click(&self, selector: &str) {
        self.0.click(selector);
        self.settle();
    }

    fn set(&self, field: &str, text: impl std::fmt::Display) {
        self.0.press(&format!("[name='{field}']"), &format!("{SELECT_ALL}{text}{ENTER}"));
        self.settle();
    }

    fn scrub_to_end(&self) {
        self.0.press("#scrub", "\u{e010}");
        self.settle();
    }

    fn html(&self, id: &str) -> Value {
        self.0.run(&format!("return document.getElementById('{id}').innerHTML"))
    }

    fn save(&self, selector: &str, name: &str) -> String {
        self.0.click(selector);
        fs_err::read_to_string(self.0.downloaded(name)).unwrap()
    }

    /// Keeps a screenshot for people to look at, and checks that the page fits its window.
    fn shoot(&self, name: &str) {
        self.0.run("document.activeElement.blur()");
        self.0.screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        assert_eq!(self.0.run("return document.documentElement.scrollWidth <= innerWidth"), true);
    }
}

fn with_commas(number: &Value) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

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
        &["<svg", "proved optimal", "energy"],
    );

    let priorities = page.html("priorities");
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
    page.click("#run-batch");
    page.0.wait_for("document.querySelector('#batch table')");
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
    assert_eq!(page.0.errors(), [""; 0]);

    let (_, html) = viewer.post("batch", json!({ "successes": "50", "processes": "7" }));
    assert_eq!(html.matches("%0Aannealed,").count(), 7);
}

#[test]
fn the_learner_ends_with_the_policy_and_loss_that_train_gives() {
    let desk = Desk::new();
    let trained = desk.json("train atm-2-paper");
    let viewer = Viewer::start(&desk, "atm-2-paper");
    let page = viewer.open();
    let unlearned = page.html("policy");
    page.scrub_to_end();
    page.shoot("viewer-sarsa.png");

    let cells = page.0.run(
        "return [...document.querySelectorAll('#policy text')].map((text) => text.textContent.trim()).slice(2, 37)",
    );
    // With a buffer empty there is no choice, and with both empty no number.
    for state in (6..36).filter(|state| state % 6 > 0) {
        assert_eq!(cells[state - 1], (trained["policy"][state].as_u64().unwrap() + 1).to_string(), "{state}");
    }
    let csv = page.save("[data-save='losses.csv']", "losses.csv");
    assert!(csv.lines().last().unwrap().starts_with(&format!("20000,{},", trained["loss"])), "{csv}");
    assert_says(
        &page.0.text("#losses"),
        &["learner", "highest priority first", "longest queue", "exact optimum"],
    );
    assert_eq!(page.0.count("#snapshot-learner > svg > g"), 7, "a heading and six panels");

    page.click("[name='rival'] option:nth-child(4)");
    assert_says(&page.0.text("#snapshot-rival"), &["longest queue", "after slot 19,900"]);
    page.set("position", 0);
    assert_eq!(page.html("policy"), unlearned);
    assert_eq!(page.0.errors(), [""; 0]);
}

#[test]
fn every_kind_of_design_can_be_shown() {
    let desk = Desk::new();
    for design in [
        "islip",
        "wavefront",
        "greedy --set ports=2 --set priority_bits=1",
        "hopfield --set ports=64 --set priority_bits=20",
        "hopfield-paper --seed 18446744073709551615",
        "atm-1 --set slots=1",
        "drift --set slots=777",
    ] {
        let viewer = Viewer::start(&desk, design);
        for position in ["0", "1", "99999"] {
            let (status, scene) = viewer.post("scene", json!({ "position": position, "kind": "sparse" }));
            assert_eq!(status, 200, "{design}: {scene}");
            assert!(!scene.contains("NaN"), "{design}");
        }
    }
}

#[test]
fn only_the_viewers_own_page_is_answered() {
    let desk = Desk::new();
    desk.write("own.csv", "# </textarea><b>\n1,2\n3,4\n");
    let viewer = Viewer::start(&desk, "hopfield own.csv");
    let address = viewer.address();
    let port = address.strip_prefix("127.0.0.1:").unwrap();
    let ask = |head: String| exchange(address, &head, "{}").unwrap();
    for (head, status) in [
        (format!("GET / HTTP/1.1\r\nHost: localhost:{port}"), 200),
        (format!("GET /own.csv HTTP/1.1\r\nHost: {address}"), 404),
        (format!("GET / HTTP/1.1\r\nHost: localhost.example:{port}"), 403),
        ("GET / HTTP/1.1".into(), 403),
        (format!("POST /scene HTTP/1.1\r\nHost: {address}"), 403),
        (format!("POST /scene HTTP/1.1\r\nHost: {address}\r\nOrigin: http://127.0.0.1:1"), 403),
    ] {
        assert_eq!(ask(head.clone()).0, status, "{head}");
    }
    assert_says(&ask(format!("GET / HTTP/1.1\r\nHost: {address}")).1, &["textarea&gt;&lt;b&gt;\n1,2"]);
    assert_eq!(viewer.post("scene", json!({ "matrix": " ".repeat(1 << 20) })).0, 413);
    assert_eq!(viewer.post("scene", json!([1])).0, 400);
    assert_eq!(viewer.post("batch", json!({ "processes": "10001" })).0, 422);
    assert_eq!(viewer.post("scene", json!({ "core": "sarsa" })), viewer.post("scene", json!({})));

    assert_says(&desk.refused(&format!("view hopfield --port {port}")), &["cannot listen on port", "--port"]);
    assert_says(&desk.refused("view hopfield own.csv --set priority_bits=1"), &["own.csv, line 2"]);
    assert_says(&desk.refused("view atm-1 own.csv"), &["needs a crossbar core"]);
}

#[test]
fn solve_and_train_write_pictures_that_open_alone() {
    let desk = Desk::new();
    desk.write("own.csv", "12,200,90\n35,40,250\n180,7,66\n");
    let browser = Browser::new();
    for (command, parts) in [
        ("solve hopfield own.csv", ["grants 3, at cost 118", "proved optimal", "energy"]),
        ("solve hopfield own.csv --set rows_per_clock=1", ["at cost 118", "proved optimal", "energy"]),
        ("solve islip own.csv", ["at cost 118", "iSLIP", "granted level"]),
        ("train batches --slots 5000", ["Loss so far", "after 5,000 slots", "Class 3, weight 1"]),
    ] {
        assert_eq!(desk.json(&format!("{command} --picture out.svg")), desk.json(command));
        browser.open_file(&desk.path("out.svg"));
        assert_eq!(browser.count("parsererror"), 0);
        assert_says(&browser.text("svg"), &parts);
    }
}
