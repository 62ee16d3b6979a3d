//! `arbiloom solve`

use crate::common::{Desk, assert_says};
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
fn neurons_are_written_for_each_iteration_and_end_on_the_answer() {
    let desk = Desk::new();
    desk.write("m.csv", "200,10,150\n20,180,-\n160,220,30\n");
    let paper = "hopfield-paper --set max_iterations=2000";
    for design in ["hopfield", paper, &format!("{paper} --set state_bits=float")] {
        let answer = desk.json(&format!("solve {design} m.csv --neurons n.csv"));
        let mut table = csv::Reader::from_path(desk.path("n.csv")).unwrap();
        let rows: Vec<(u64, String, u64, u64, Option<u32>, f64)> =
            table.deserialize().map(Result::unwrap).collect();
        let iterations = answer["iterations"].as_u64().unwrap();
        assert!(rows.iter().map(|row| row.0).eq((0..9 * (iterations + 1)).map(|at| at / 9)), "{design}");
        assert_eq!((rows[1].4, rows[5].4), (Some(10), None));
        let lit = rows[rows.len() - 9..].iter().filter(|row| row.5 > 0.5).map(|row| row.3);
        assert_eq!(json!(lit.collect::<Vec<_>>()), answer["grants"], "{design}");
    }
    assert_says(&desk.refused("solve islip m.csv --neurons other.csv"), &["needs a neural network"]);
    assert!(!desk.path("other.csv").exists());
}

#[test]
fn what_was_read_is_said() {
    let desk = Desk::new();
    desk.write("wide.csv", ",a,b,c\n0,5,6,7\n1,7,6,5\n").write("costs.txt", "0.1 129.4\n15.36 0.2\n");
    let parts = ["2 inputs by 3 outputs", "padded", "line 1 is a header", "column 1 labels the rows"];
    assert_says(&desk.ok("solve hopfield wide.csv"), &parts);
    let scaled = desk.run("solve hopfield costs.txt --json").exits(0);
    assert_says(&scaled.stderr, &["up to 129.4, are scaled"]);
    assert_eq!([&scaled.json()["grants"], &scaled.json()["real_cost"]], [&json!([0, 1]), &json!(0.3)]);
}

#[test]
fn a_file_of_another_format_is_told_so() {
    for (start, format) in [
        (&b"PK\x03\x04"[..], "a spreadsheet"),
        (b"\x93NUMPY", "numpy.savetxt"),
        (b"%%MatrixMarket matrix coordinate real general\n2 2 2\n", "Matrix Market"),
        (b"[[1, 2],\n", "JSON"),
        (b"\xd4\xc3\xb2\xa1", "a packet capture"),
    ] {
        let file = [start, "1 1 5\n".repeat(300).as_bytes()].concat();
        assert_says(&Desk::new().write("m.csv", file).refused("solve hopfield m.csv"), &[format]);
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
