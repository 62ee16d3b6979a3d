//! What both pages share: playing, typing, errors, long runs and narrow windows.

use serde_json::json;

use super::{ENTER, SELECT_ALL, Viewer};
use crate::common::{Desk, assert_says};

const RIGHT_ARROW: &str = "\u{e014}";

#[test]
fn a_long_run_shows_progress_holds_up_no_other_tab_and_can_be_cancelled() {
    let viewer = Viewer::start(&Desk::new(), "batches --set slots=500");
    let page = viewer.open();
    page.0.run("const ask = fetch; window.fetch = (url, options) => { if (url.startsWith('scene')) window.job = url; return ask(url, options) }");
    page.0.press("[name='slots']", &format!("{SELECT_ALL}100,000,000{ENTER}"));
    page.0.wait_for("document.querySelector('#working:not([hidden]) progress')?.value > 0");
    let progress = page.0.run("return job").as_str().unwrap().replace("scene", "progress");
    assert_eq!(viewer.post("scene", json!({ "slots": "300" })).0, 200);
    assert_ne!(viewer.post(&progress, json!({})).1, "null", "the long run is still going");

    page.click("#cancel");
    assert_says(&page.0.text("#error"), &["Cancelled"]);
    let mut last = 0.0;
    while let Ok(share) = viewer.post(&progress, json!({})).1.parse() {
        last = share;
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(last < 0.9, "the work stopped at {last}");

    // Run is pressed while the page is still loading.
    page.0.press("[name='slots']", &format!("{SELECT_ALL}600,000"));
    page.0.click("#run");
    page.0.wait_for("document.getElementById('last').textContent === '600,000' && document.forms[0].position.value.length > 1");
}

#[test]
fn typing_errors_and_changes_of_setting_lose_nothing() {
    let viewer = Viewer::start(&Desk::new(), "atm-2 --set slots=5000");
    let page = viewer.open();
    page.set("position", "1,000");
    page.set("q_bits", 12);
    page.0.press("#scrub", RIGHT_ARROW);
    page.settle();
    assert_eq!(page.value("position"), "1,001");
    let shown = page.html("policy");
    page.0.run("location.reload()");
    page.0.wait_for("document.forms[0].position.value === '1,001'");
    assert_eq!((page.value("q_bits"), page.html("policy")), ("12".into(), shown));

    let places = || {
        page.0.run("return [...document.querySelectorAll('button')].map((it) => it.getBoundingClientRect().top + scrollY)")
    };
    let before = places();
    for (field, text, message) in [
        ("position", "soon", "Slot must be a whole number from 0 to 5,000, not soon"),
        ("seed", "-1", "The number beside New start must be a whole number from 0 up, not -1"),
        ("slots", "0", "slots must be a whole number from 1 to 100,000,000, not 0"),
    ] {
        page.set(field, text);
        assert_eq!((page.0.text("#error").as_str(), page.0.count("main.stale")), (message, 1));
        assert_eq!(places(), before, "an error moves no button");
        page.set(field, 2000);
        assert_eq!((page.0.text("#error").as_str(), page.0.count("main.stale")), ("", 0));
    }

    page.set("position", 0);
    page.0.click("#run");
    page.0.press("[name='slots']", &format!("{SELECT_ALL}x"));
    let reached = page.value("position");
    page.0.wait_for(&format!("document.forms[0].position.value !== '{reached}'"));
    assert_eq!(
        (page.value("slots").as_str(), page.0.text("#error").as_str()),
        ("x", ""),
        "it is not sent yet"
    );
    page.0.press("[name='slots']", &format!("{SELECT_ALL}2000"));
    page.0.press("[name='position']", &format!("{SELECT_ALL}77"));
    page.settle();
    assert_eq!((page.value("position").as_str(), page.0.text("#run").as_str()), ("77", "Run"));
}

#[test]
fn narrow_windows_keep_text_readable_and_the_focus_in_sight() {
    for design in ["hopfield --set ports=32 --set max_iterations=9", "batches --set slots=300"] {
        let viewer = Viewer::start(&Desk::new(), design);
        let page = viewer.open();
        for width in [1280, 880, 600, 360] {
            page.0.resize(width, 600);
            assert!(page.0.least_text_size() >= 9.99, "{design} at {width}: {}", page.0.least_text_size());
            assert_eq!(page.0.run("return document.documentElement.scrollWidth <= innerWidth"), true);
        }
        page.shoot(&format!("narrow-{:.7}.png", design));
        let is_clear = "const field = document.querySelector('aside select');
             scrollBy(0, field.getBoundingClientRect().top - 5);
             field.focus();
             return field.getBoundingClientRect().top >= document.querySelector('header').offsetHeight";
        assert_eq!(page.0.run(is_clear), true);
    }
}

#[test]
fn a_cell_too_small_for_its_number_has_a_tooltip() {
    let viewer = Viewer::start(&Desk::new(), "greedy --set ports=32");
    let page = viewer.open();
    page.0.run(
        "const cells = document.querySelector('#priorities [data-values]'), box = cells.getBoundingClientRect();
         cells.dispatchEvent(new PointerEvent('pointermove', { bubbles: true, clientX: box.right - 2, clientY: box.top + 2 }))",
    );
    let (_, matrix) = viewer.post("matrix.csv", json!({}));
    assert_says(&matrix, &["# Levels of uniform matrix 1"]);
    let level = matrix.lines().nth(1).unwrap().rsplit(',').next().unwrap();
    assert_eq!(page.0.text("#tooltip:not([hidden])"), format!("input 0, output 31: level {level}"));
}
