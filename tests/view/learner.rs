//! The learner's page.

use serde_json::json;

use super::Viewer;
use crate::common::{Desk, assert_says};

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
fn the_page_warns_as_train_does_and_a_saved_curve_is_named() {
    let desk = Desk::new();
    let design = "atm-2-paper --set q_bits=4 --set fraction_bits=4 --set slots=2000";
    assert_says(&desk.ok(&format!("train {design}")), &["entries are saturated"]);
    let viewer = Viewer::start(&desk, design);
    assert_says(&viewer.post("scene", json!({})).1, &["entries are saturated"]);
    assert!(viewer.post("losses.csv", json!({ "curves": "J so far" })).1.ends_with(",J so far\n"));
}
