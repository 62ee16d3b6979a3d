//! Interruptions, shards, and folders that hold something else.

use std::process::Stdio;
use std::time::Duration;

use super::{column, rows};
use crate::common::{Desk, Ran, assert_says};

const STUDY: &str = "sweep hopfield --vary ports=3..6 --vary priority_bits=2..6 --trials 3000 --cost none";

/// A desk, and the results of the study in a single run.
fn with_whole_run() -> (Desk, String) {
    let desk = Desk::new();
    desk.ok(&format!("{STUDY} --out whole"));
    let whole = desk.read("whole/results.csv");
    (desk, whole)
}

#[test]
fn a_killed_sweep_goes_on_to_the_same_results() {
    let (desk, whole) = with_whole_run();
    let mut sweep = desk.command(&format!("{STUDY} --jobs 1 --out s")).stdout(Stdio::null()).spawn().unwrap();
    while !desk.path("s/points/00019.toml").exists() && sweep.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    sweep.kill().and_then(|()| sweep.wait()).unwrap();
    // A power cut can leave a file short.
    let saved = desk.read("whole/points/00003.toml");
    desk.write("s/points/00003.toml", &saved[..saved.len() - 5]);
    let resumed = desk.run(&format!("{STUDY} --out s")).exits(0);
    assert_says(&resumed.stderr, &["of 20 points are saved", "ports=3 priority_bits=5"]);
    assert_eq!(desk.read("s/results.csv"), whole);
}

#[test]
fn a_write_that_fails_loses_nothing() {
    let (desk, whole) = with_whole_run();
    desk.ok(&format!("{STUDY} --shard 1/2 --out s"));
    let full_disk = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {STUDY} --out s");
    let failed = Ran::of(desk.tool("sh", "-c").args([&full_disk, env!("CARGO_BIN_EXE_arbiloom")])).exits(2);
    assert_says(&failed.stderr, &["cannot write", "the same command goes on"]);
    desk.ok(&format!("{STUDY} --out s"));
    assert_eq!(desk.read("s/results.csv"), whole);
}

#[test]
fn shards_merge_to_the_same_results_and_missing_points_are_named() {
    let (desk, whole) = with_whole_run();
    let start =
        |shard| desk.command(&format!("{STUDY} --shard {shard}/3 --out s")).stdout(Stdio::null()).spawn();
    for mut shard in [1, 3].map(|shard| start(shard).unwrap()) {
        assert!(shard.wait().unwrap().success());
    }
    assert!(!desk.path("s/results.csv").exists());
    let partial = desk.run("sweep s").exits(1);
    let missing = rows(&desk, "s/results.csv").into_iter().filter(|row| row["status"] == "missing");
    let names: Vec<_> =
        missing.map(|row| format!("ports={} priority_bits={}", row["ports"], row["priority_bits"])).collect();
    assert!((5..=8).contains(&names.len()));
    assert_says(&partial.stderr, &names.iter().map(String::as_str).collect::<Vec<_>>());

    // The last shard ran on a machine with a disk of its own.
    desk.ok(&format!("{STUDY} --shard 2/3 --out elsewhere"));
    Ran::of(&mut desk.tool("cp", "-R elsewhere/points s")).exits(0);
    desk.ok("sweep s");
    assert_eq!(desk.read("s/results.csv"), whole);
}

#[test]
fn a_slurm_jobs_tasks_make_the_whole_study() {
    let (desk, whole) = with_whole_run();
    desk.ok(&format!("{STUDY} --slurm 3 --out \"it's $HOME\""));
    let job = desk.path("it's $HOME/sweep.sbatch");
    assert_says(&desk.read("it's $HOME/sweep.sbatch"), &["#SBATCH --array=1-3\n"]);
    for task in ["2", "3", "1"] {
        Ran::of(desk.tool("sh", "").arg(&job).current_dir("/").env("SLURM_ARRAY_TASK_ID", task)).exits(0);
    }
    assert_eq!(desk.read("it's $HOME/results.csv"), whole);

    desk.ok("sweep islip --vary seed=1..1500 --cost none --slurm 1500 --out many");
    assert_says(&desk.read("many/sweep.sbatch"), &["--array=1-1000\n", "ID/1000"]);
}

#[test]
fn another_study_never_enters_a_folder() {
    let (desk, whole) = with_whole_run();
    for (other, difference) in [
        (format!("{STUDY} --seed 2"), "seed is 1 there, and 2 here"),
        (STUDY.replace("3000", "30"), "--trials is 3000 there, and 30 here"),
        (STUDY.replace("2..6", "2..7"), "--vary priority_bits"),
        (format!("{STUDY} --set max_iterations=9"), "max_iterations"),
        (format!("{STUDY} --draw paper"), "--draw"),
    ] {
        assert_says(&desk.refused(&format!("{other} --out whole")), &["different study", difference]);
    }
    assert_eq!(desk.read("whole/results.csv"), whole);

    desk.write("mine/results.csv", "my own");
    assert_says(&desk.refused(&format!("{STUDY} --out mine")), &["already holds results.csv"]);
    desk.write("study.toml", "core = 'islip'\n");
    let beside_design = desk.refused("sweep study.toml --cost none --out .");
    assert!(beside_design.contains("another --out") && !beside_design.contains("delete"), "{beside_design}");
    desk.ok("sweep islip --cost none --out stranger");
    desk.write("whole/points/00000.toml", desk.read("stranger/points/00000.toml"));
    assert_says(&desk.refused("sweep whole"), &["00000.toml belongs to a different study"]);

    let folder = |seed| desk.json(&format!("sweep islip --cost none --seed {seed}"))["folder"].clone();
    assert!(folder(1) == folder(1) && folder(1) != folder(2));
}

#[test]
fn a_folder_of_the_first_format_opens_and_a_later_one_is_refused() {
    let desk = Desk::new();
    Ran::of(desk.tool("cp", "-R").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/format-1")).arg("s"))
        .exits(0);
    assert_says(&desk.ok("sweep s --require 'excess_cost<=10%'"), &["Recommended: priority_bits=8"]);
    assert_eq!(column(&rows(&desk, "s/results.csv"), "status"), "ok ok");
    desk.ok("generate s/recommended.toml --out core");

    desk.write("s/study.toml", desk.read("s/study.toml").replacen("format = 1", "format = 2", 1));
    assert_says(&desk.refused("sweep s"), &["later version"]);
}
