//! No verb harms a file that the run reads, or one that is the user's.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::common::{Desk, assert_says};

const TRACE: &str = "1,0\n0,1\n1,1\n";
const OTHER_TRACE: &str = "0,0\n1,1\n";

#[test]
fn an_input_is_not_replaced_by_any_path_or_link() {
    let desk = Desk::new();
    let inputs = [("m.svg", "1,2\n3,4\n"), ("my.toml", "ports = 2\n"), ("t.table", TRACE)];
    for (name, contents) in inputs {
        desk.write(name, contents);
        symlink(name, desk.path(&format!("soft-{name}"))).unwrap();
        std::fs::hard_link(desk.path(name), desk.path(&format!("hard-{name}"))).unwrap();
    }
    symlink(".", desk.path("here")).unwrap();
    for (command, input) in [
        ("solve hopfield m.svg --picture", "m.svg"),
        ("solve my.toml soft-m.svg --picture", "my.toml"),
        ("train atm-1 --set trace=t.table --save", "t.table"),
        ("train atm-1 --set trace=soft-t.table --picture", "t.table"),
    ] {
        for way in ["", "./", "soft-", "hard-", "here/", &format!("new-{input}/../")] {
            assert_says(&desk.refused(&format!("{command} {way}{input}")), &[input, "is an input"]);
        }
    }
    inputs.iter().for_each(|(name, contents)| assert_eq!(desk.read(name), *contents));
}

#[test]
fn an_output_replaces_only_an_earlier_one_of_its_kind() {
    let desk = Desk::new();
    desk.write("m.csv", "1,2\n3,4\n").write("mine.toml", "ports = 2\n");
    let links =
        "switch islip --traffic uniform --slots 9 --set classes=2 --set output_buffer=2 --set output=sarsa";
    let train = ["--save", "--picture"].map(|option| format!("train atm-1 --slots 9 {option}"));
    for command in ["solve hopfield m.csv --picture", &train[0], &train[1], &format!("{links} --save-links")]
    {
        assert_says(&desk.refused(&format!("{command} mine.toml")), &["mine.toml is there already"]);
        desk.write("output", "");
        for _ in 0..2 {
            desk.ok(&format!("{command} output"));
        }
    }
    assert_eq!(desk.read("mine.toml"), "ports = 2\n");
}

#[test]
fn a_loaded_table_can_be_saved_in_its_place() {
    let desk = Desk::new();
    desk.ok("train atm-2 --slots 1 --save t");
    let first = desk.read("t");
    desk.ok("train atm-2 --slots 2000 --load t --save t");
    assert_ne!(desk.read("t"), first);
}

#[test]
fn a_link_stays_a_link_and_a_failed_write_names_its_file() {
    let desk = Desk::new();
    desk.write("m.csv", "1,2\n3,4\n");
    symlink("later.svg", desk.path("link.svg")).unwrap();
    desk.ok("solve hopfield m.csv --picture link.svg");
    assert!(desk.path("link.svg").is_symlink() && desk.read("later.svg").starts_with("<svg"));
    std::fs::set_permissions(desk.path("later.svg"), std::fs::Permissions::from_mode(0o444)).unwrap();
    for path in ["later.svg", "/dev/full", "m.csv/inner.svg"] {
        let message = desk.refused(&format!("solve hopfield m.csv --picture {path}"));
        assert_says(&message, &[&format!("cannot write {path}")]);
    }
}

#[test]
fn a_self_test_leaves_a_users_file_of_the_same_name() {
    let desk = Desk::new();
    desk.write("self_test/wavefront.v", "// Mine.");
    let message = desk.refused("synth wavefront --set ports=2 --self-test --out .");
    assert_says(&message, &["nothing was written", "self_test/wavefront.v"]);
    assert_eq!(desk.read("self_test/wavefront.v"), "// Mine.");
}

#[test]
fn a_trace_that_generate_did_not_copy_is_never_its_own() {
    let desk = Desk::new();
    desk.write("data/trace.csv", TRACE).write("other.csv", OTHER_TRACE);
    desk.ok("generate atm-1 --set trace=data/trace.csv --out .");
    assert_says(&desk.refused("generate atm-1 --set trace=other.csv --out ."), &["data/trace.csv"]);
    desk.ok("generate atm-1 --out .");
    assert_eq!(desk.read("data/trace.csv"), TRACE);
}

#[test]
fn a_copy_is_replaced_and_removed_only_while_it_is_surely_a_copy() {
    let copied = || {
        let desk = Desk::new();
        desk.write("trace.csv", TRACE).write("other.csv", OTHER_TRACE);
        desk.ok("generate atm-1 --set trace=trace.csv --out core");
        desk
    };
    let desk = copied();
    desk.ok("generate core/design.toml --set trace=other.csv --out core");
    assert_eq!(desk.read("core/data/trace.csv"), OTHER_TRACE);
    desk.ok("generate atm-1 --out core");
    assert!(!desk.path("core/data").exists());

    let desk = copied();
    std::fs::remove_file(desk.path("core/data/trace.csv")).unwrap();
    symlink("../../trace.csv", desk.path("core/data/trace.csv")).unwrap();
    desk.refused("generate atm-1 --set trace=other.csv --out core");
    assert_eq!(desk.read("trace.csv"), TRACE);

    let desk = copied();
    let mut manifest: serde_json::Value =
        serde_json::from_str(&desk.read("core/arbiloom-files.json")).unwrap();
    manifest.as_object_mut().unwrap().remove("copies").unwrap();
    desk.write("core/arbiloom-files.json", manifest.to_string()).ok("generate atm-1 --out core");
    assert_eq!(desk.read("core/data/trace.csv"), TRACE);
}
