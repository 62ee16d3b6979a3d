//! The folder that `generate` writes: its parts work alone, and users' files are safe in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use crate::common::{Desk, Ran, assert_says};
use arbiloom_spec::BUILT_IN;

const SMALL: &str = "generate islip --set ports=3 --out core";

/// Every file below a folder, with its bytes and the time of its last change.
fn files(root: &Path) -> BTreeMap<String, (Vec<u8>, SystemTime)> {
    let entries = fs_err::read_dir(root).unwrap().map(Result::unwrap).flat_map(|entry| {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        match path.is_dir() {
            true => files(&path).into_iter().map(|(inner, file)| (format!("{name}/{inner}"), file)).collect(),
            false => {
                vec![(name, (fs_err::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap()))]
            }
        }
    });
    entries.collect()
}

fn edit(desk: &Desk, path: &str) -> String {
    let edited = desk.read(path) + "\n\n";
    desk.write(path, &edited);
    edited
}

#[test]
fn every_built_in_design_is_made_again_from_its_folder_alone() {
    let desk = Desk::new();
    for (name, _) in BUILT_IN {
        desk.ok(&format!("generate {name} --out {name}"));
        desk.ok(&format!("generate {name}/design.toml --out {name} --check"));
    }
}

#[test]
fn named_files_go_with_the_folder_and_no_path_does() {
    let (desk, elsewhere) = (Desk::new(), Desk::new());
    desk.write("it's \"my\" trace.csv", "1,0\n0,1\n1,1\n".repeat(20));
    desk.ok("train atm-1 --slots 100 --save table.json");
    desk.ok(r#"generate atm-1 --set table=table.json --set "trace=it's \"my\" trace.csv" --out core"#);
    for (name, (bytes, _)) in files(&desk.path("core")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("désk"), "{name} has an absolute path");
        elsewhere.write(&name, bytes);
    }
    drop(desk);
    elsewhere.ok("generate design.toml --out . --check");
}

#[test]
fn only_files_that_change_are_touched() {
    let desk = Desk::new();
    desk.ok(SMALL);
    let before = files(&desk.path("core"));
    assert_says(&desk.ok(SMALL), &["up to date"]);
    assert!(files(&desk.path("core")) == before);
    desk.ok(&format!("{SMALL} --seed 2"));
    let after = files(&desk.path("core"));
    assert!(
        after["rtl/islip.v"] == before["rtl/islip.v"]
            && after["sim/islip_tb.v"].0 != before["sim/islip_tb.v"].0
    );
}

#[test]
fn a_check_names_what_is_stale_and_writes_nothing() {
    let desk = Desk::new();
    let check = format!("{SMALL} --check");
    assert_says(&desk.run(&check).exits(1).stdout, &["missing", "rtl/islip.v"]);
    assert!(!desk.path("core").exists());
    desk.ok(SMALL);
    desk.write("core/notes.txt", "mine")
        .write("core/islip.f", desk.read("core/islip.f").replace('\n', "\r\n"));
    edit(&desk, "core/constraints/islip.sdc");
    assert_eq!(desk.json(&check)["stale"], 0);
    assert_says(&desk.run(&format!("{check} --set ports=4")).exits(1).stdout, &["outdated"]);
    assert_says(&desk.run(&format!("{check} --set name=b")).exits(1).stdout, &["obsolete"]);
    edit(&desk, "core/rtl/islip.v");
    assert_says(&desk.run(&check).exits(1).stdout, &["edited", "rtl/islip.v"]);
}

#[test]
fn an_edited_file_is_never_replaced_or_removed() {
    let desk = Desk::new();
    desk.ok(SMALL);
    let edited = edit(&desk, "core/rtl/islip.v");
    assert_says(&desk.run(SMALL).exits(0).stderr, &["rtl/islip.v was edited"]);
    let before = files(&desk.path("core"));
    assert_says(&desk.refused(&format!("{SMALL} --set ports=4")), &["nothing was written", "rtl/islip.v"]);
    assert!(files(&desk.path("core")) == before);
    desk.ok(&format!("{SMALL} --set name=other"));
    assert_eq!(desk.read("core/rtl/islip.v"), edited);
    assert!(!desk.path("core/sim/islip_tb.v").exists());
}

#[test]
fn a_users_design_file_can_live_in_the_folder() {
    let (desk, mine) = (Desk::new(), "# Mine.\ncore = \"greedy\"\nports = 2\n");
    desk.write("design.toml", mine).ok("generate design.toml --out .");
    desk.ok("generate design.toml --out . --check");
    assert_says(&desk.refused("generate design.toml --out . --set ports=3"), &["design.toml"]);
    assert_eq!(desk.read("design.toml"), mine);
}

#[test]
fn nothing_is_half_written_and_a_bad_manifest_is_refused() {
    let desk = Desk::new();
    desk.write("core/sim", "a file where a folder must go");
    assert_says(&desk.refused(SMALL), &["cannot write"]);
    assert_eq!(files(&desk.path("core")).len(), 1);
    for manifest in ["<<<<<<<", r#"{"format":2,"files":{}}"#, r#"{"format":1,"files":{"../mine":"0"}}"#] {
        assert_says(&desk.write("core/arbiloom-files.json", manifest).refused(SMALL), &["cannot be used"]);
    }
}

#[test]
fn fusesoc_simulates_the_folder_and_its_bench_can_fail() {
    let desk = Desk::new();
    desk.ok("generate islip --set ports=3 --set axi_stream=true --out .");
    let fusesoc = |target: &str| {
        let mut command = desk.tool("fusesoc", &format!("--cores-root . run --target {target} islip"));
        Ran::of(command.env("XDG_CACHE_HOME", desk.path("cache")).env("XDG_DATA_HOME", desk.path("data")))
    };
    assert_says(&fusesoc("sim").exits(0).stdout, &["PASS: islip matches the model"]);
    fusesoc("lint").exits(0);
    desk.write(
        "rtl/islip.v",
        desk.read("rtl/islip.v").replace("assign m_axis_tlast = ", "assign m_axis_tlast = !"),
    );
    assert_says(&fusesoc("sim").exits(1).stdout, &["FAIL: clock 1: m_axis_tlast"]);
}

#[test]
fn the_largest_core_has_a_bench_of_bounded_size_that_compiles() {
    let desk = Desk::new();
    desk.ok("generate wavefront --set ports=64 --set priority_bits=20 --out .");
    assert!(desk.read("sim/wavefront_tb.v").len() < 1 << 20);
    Ran::of(&mut desk.tool("iverilog", "-tnull -i sim/wavefront_tb.v")).exits(0);
}

#[test]
fn synth_adds_its_figures_to_the_datasheet_for_as_long_as_they_hold() {
    let desk = Desk::new();
    desk.ok(SMALL);
    let luts = desk.json("synth core/design.toml --out core")["luts"].clone();
    let row = format!("| ecp5-85k | {luts} |");
    assert_says(&desk.read("core/datasheet.md"), &[&row, "not routed", env!("CARGO_PKG_VERSION")]);
    desk.ok(&format!("{SMALL} --check"));

    let before = files(&desk.path("core"));
    desk.ok("synth islip --set ports=2 --out core");
    let after = files(&desk.path("core"));
    assert!(before.iter().all(|(name, file)| name == "synth.json" || after[name] == *file));
    desk.ok(&format!("{SMALL} --set ports=4"));
    assert!(!desk.read("core/datasheet.md").contains("ecp5-85k"));
}

#[test]
fn the_block_diagram_counts_the_modules_and_the_constraints_have_the_designs_clock() {
    let desk = Desk::new();
    desk.ok(&format!(
        "{SMALL} --set axi_stream=true --set traffic=uniform --set line_rate=1 --set clock_mhz=125"
    ));
    assert_says(&desk.read("core/blocks.svg"), &[">6 × arbiter<", ">packets<", ">s_axis_*<"]);
    assert_says(&desk.read("core/constraints/islip.xdc"), &["-period 8.000"]);
}

/// The vendors' commands are stubs that print each file that they are given and can find.
#[test]
fn the_vendors_scripts_are_sound_tcl_and_find_their_files() {
    let desk = Desk::new();
    desk.ok(SMALL);
    for tool in ["vivado", "quartus"] {
        let stubs = "set argc 0; set argv {}\n\
            proc unknown {args} {foreach it [concat $args {*}$args] {if {[file isfile $it]} {puts [file tail $it]}}}\n";
        desk.write("run.tcl", format!("{stubs}source core/scripts/islip_{tool}.tcl\n"));
        let found = Ran::of(&mut desk.tool("yosys", "-q -c run.tcl")).exits(0).stdout;
        assert_says(&found, &["islip.v\n", "islip_arbiter.v\n", "dc\n"]);
    }
}
