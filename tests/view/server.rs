//! What is served, and the pictures that need no server.

use serde_json::json;

use super::{Viewer, exchange};
use crate::browser::Browser;
use crate::common::{Desk, assert_says};

#[test]
fn every_kind_of_design_can_be_shown() {
    let desk = Desk::new();
    for design in [
        "islip",
        "wavefront",
        "guided",
        "hungarian",
        "hungarian --set rows_per_clock=1",
        "hopfield-paper --set state_bits=float",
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
