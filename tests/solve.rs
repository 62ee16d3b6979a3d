//! `arbiloom solve`

mod common;

use common::{Desk, assert_says};
use serde_json::json;

/// The most urgent frame is a trap: taking it costs 0 + 200, and leaving it 1 + 1.
const TRAP: &str = "0,1,-\n1,200,-\n-,-,-\n";

#[test]
fn the_hopfield_core_proves_the_optimum_that_greedy_misses() {
    let desk = Desk::new();
    desk.write("trap.csv", TRAP);
    let answer = desk.json("solve hopfield trap.csv");
    assert_eq!(
        (&answer["grants"], &answer["cost"], &answer["proved"]),
        (&json!([1, 0, null]), &json!(2), &json!(true))
    );

    let answer = desk.json("solve greedy trap.csv");
    assert_eq!(
        (&answer["cost"], &answer["proved"], &answer["optimum"]["cost"]),
        (&json!(200), &json!(false), &json!(2))
    );
    assert_says(&desk.ok("solve greedy trap.csv"), &["[0]", "[200]", "Not optimal"]);
}

#[test]
fn excels_encodings_read_as_plain_text_does() {
    let desk = Desk::new();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", TRAP.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    desk.write("plain.csv", TRAP).write("marked.csv", format!("\u{feff}{TRAP}")).write("unicode.txt", utf16);
    desk.write("latin.csv", [b"Priorit\xe9s\n", TRAP.as_bytes()].concat());
    for file in ["marked.csv", "unicode.txt", "latin.csv"] {
        assert_eq!(
            desk.json(&format!("solve hopfield {file}")),
            desk.json("solve hopfield plain.csv"),
            "{file}"
        );
    }
}

#[test]
fn bad_input_is_pointed_at() {
    let desk = Desk::new();
    desk.write("typo.csv", "1,2\n3,4o\n")
        .write("wide.csv", "1,2\n3,1000\n")
        .write("my.toml", "ports = 4\nprority_bits = 3\n");
    assert_says(&desk.refused("solve hopfield typo.csv"), &["typo.csv:2:3", "3,4o", "^^"]);
    assert_says(&desk.refused("solve hopfield wide.csv"), &["line 2", "--set priority_bits=10"]);
    assert_says(&desk.refused("solve my.toml wide.csv"), &["my.toml:2:1", "did you mean `priority_bits`?"]);
    assert_says(&desk.refused("solve hopfield absent.csv"), &["absent.csv"]);
    assert_says(&desk.refused("solve atm-1 wide.csv"), &["needs a crossbar core"]);
}
