//! Costs from the tools, and the decision that rests on them.

use std::os::unix::fs::PermissionsExt;

use super::{column, number, rows};
use crate::common::{Desk, Ran, assert_says};

const STUDY: &str = "sweep greedy --set ports=3 --vary priority_bits=1,4,9 --device ice40-hx8k";

#[test]
fn the_cheapest_design_that_meets_the_requirements_is_recommended_and_verified() {
    let desk = Desk::new();
    let printed =
        desk.ok(&format!("{STUDY} --require 'excess_cost<=12%' --require 'luts<=8000' --verify --out s"));
    assert_says(&printed, &["Recommended: priority_bits=4", "verified", "islip", "wavefront"]);
    let results = rows(&desk, "s/results.csv");
    assert_eq!(column(&results, "verified_clocks"), " 100000 ");
    let references = rows(&desk, "s/references.csv");
    let wavefront = references.iter().find(|row| row["reference"] == "wavefront").unwrap();
    assert!(number(wavefront, "optimal") < 0.22, "on the design's 8 bits few answers tie with the best");
    let greedy =
        "sweep islip --set ports=2 --vary priority_bits=1,4 --device ice40-hx8k --shard 99/99 --out g";
    desk.ok(greedy);
    desk.run("sweep g").exits(1);
    let of_greedy = rows(&desk, "g/references.csv").into_iter().filter(|row| row["reference"] == "greedy");
    assert_eq!(column(&of_greedy.collect::<Vec<_>>(), "priority_bits"), "1 4");
    assert!(references.iter().all(|row| row["reference"] != "greedy"));
    let alone = desk.json("synth s/recommended.toml --device ice40-hx8k");
    assert_eq!(
        ["luts", "ffs"].map(|cost| number(&results[1], cost)),
        ["luts", "ffs"].map(|cost| alone[cost].as_f64().unwrap())
    );
    assert_says(&desk.read("s/plots/pareto-1.svg"), &["islip", "wavefront", "4 bits, verified"]);
    assert_says(&desk.read("s/plots/luts-by-priority_bits.svg"), &["islip: ", "wavefront: "]);
    assert_says(&desk.read("s/report.html"), &["class=\"verified\"", "Yosys", "ice40-hx8k"]);

    let beyond = desk.run("sweep s --require 'excess_cost<=12%' --require 'luts<=5'").exits(1);
    assert_says(&beyond.stdout, &["luts<=5 cannot be met", "nearest miss is priority_bits=4"]);
    assert!(!desk.path("s/recommended.toml").exists());
    let apart = format!("sweep s --require 'excess_cost<=12%' --require 'luts<={}'", results[0]["luts"]);
    assert_says(&desk.run(&apart).exits(1).stdout, &["can each be met, but not together"]);
}

#[test]
fn estimates_are_marked_and_routing_gives_a_frequency() {
    let desk = Desk::new();
    let small = "sweep greedy --set ports=2 --set priority_bits=2 --device ice40-hx8k --no-rivals";
    assert_says(&desk.ok(&format!("{small} --cost estimate --out e")), &["~ marks an estimate"]);
    assert_eq!(column(&rows(&desk, "e/results.csv"), "cost"), "estimate");
    assert_says(&desk.read("e/plots/pareto-1.svg"), &["LUTs, estimated"]);

    desk.ok(&format!("{small} --cost route --out r"));
    let row = &rows(&desk, "r/results.csv")[0];
    assert!(number(row, "fmax_mhz") > 20.0);
    assert!(
        (number(row, "mean_ns") * number(row, "fmax_mhz") / number(row, "mean_clocks") - 1e3).abs() < 1e-6
    );
}

#[test]
fn a_tool_that_fails_or_hangs_costs_one_point_and_is_tried_again() {
    let desk = Desk::new();
    let path = std::env::var("PATH").unwrap();
    let yosys = "#!/bin/sh\nPATH=${PATH#*:}\ngrep -qs 'module crashes' rtl/* && { echo out of luck; exit 3; }\n\
                 grep -qs 'module hangs' rtl/* && sleep 600\n[ $1 = -V ] && exec yosys -V\n\
                 echo '{\"modules\": {\"works\": {\"num_cells_by_type\": {\"LUT4\": 99999}}}}' > cells.json\n";
    desk.write("bin/yosys", yosys);
    std::fs::set_permissions(desk.path("bin/yosys"), PermissionsExt::from_mode(0o755)).unwrap();
    let sweep = || {
        let mut sweep =
            desk.command("sweep islip --set ports=2 --vary name=crashes,hangs,works --no-rivals --out s");
        sweep.env("XDG_CACHE_HOME", desk.path("cache"));
        sweep
    };
    let faulty = format!("{}:{path}", desk.path("bin").display());
    let ran = Ran::of(sweep().env("PATH", faulty).env("ARBILOOM_TOOL_SECONDS", "3")).exits(0);
    assert_says(&ran.stderr, &["failed, 2 of 3 points"]);
    let results = rows(&desk, "s/results.csv");
    assert_eq!(column(&results, "status"), "failed failed does not fit");
    assert_says(&column(&results, "reason"), &["out of luck", "time limit", "99999 LUTs"]);
    assert_eq!(column(&results, "trials"), "1000 1000 1000");
    assert_says(&desk.read("s/report.html"), &["out of luck", "99999 LUTs"]);

    Ran::of(&mut sweep()).exits(0);
    assert_eq!(column(&rows(&desk, "s/results.csv"), "status"), "ok ok does not fit");
}

#[test]
fn verilog_that_parts_from_its_model_is_never_recommended() {
    let desk = Desk::new();
    let verilator = "#!/bin/sh\nPATH=${PATH#*:}\n\
                     [ -d rtl ] && sed -i.old 's/assign out_optimal = .*;/assign out_optimal = 1;/' rtl/*.v\nexec verilator \"$@\"\n";
    desk.write("bin/verilator", verilator);
    std::fs::set_permissions(desk.path("bin/verilator"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut sweep =
        desk.command("sweep islip --set ports=2 --cost none --require 'converged>=0' --verify --out s");
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = Ran::of(sweep.env("PATH", path).env("XDG_CACHE_HOME", desk.path("cache"))).exits(1);
    assert_says(&ran.stderr, &["mismatch, 1 of 1", "out_optimal"]);
    assert!(!desk.path("s/recommended.toml").exists());
}
