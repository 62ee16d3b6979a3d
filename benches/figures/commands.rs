//! How long each command takes from the shell, with an empty cache and with a full one.

use std::process::Command;
use std::time::Instant;

use arbiloom_sim::crossbar::Kind;
use arbiloom_sim::random;
use arbiloom_spec::crossbar::Shape;
use arbiloom_spec::{Problem, Result};
use itertools::Itertools;

use crate::{heading, row};

const COMMANDS: &str = "\
    generate hopfield --out DIR
    generate hopfield --set ports=64 --out DIR
    generate hopfield-paper --set ports=64 --out DIR
    generate greedy --set ports=64 --out DIR
    generate batches --out DIR
    generate packet-switch --out DIR
    solve hopfield 8.csv
    solve hopfield 64.csv
    solve hopfield-paper 64.csv
    solve islip 64.csv
    train atm-2-paper
    train batches
    train drift
    train uplink
    train batches --slots 50000000
    switch hopfield --traffic diagonal --load 0.9
    switch hopfield --set ports=16 --set max_iterations=32 --traffic bursty --load 0.9
    switch islip --set ports=64 --traffic uniform --load 0.9
    switch guided --traffic diagonal --load 0.9
    switch packet-switch
    sweep hopfield-paper --out DIR
    sweep hopfield --set ports=16 --vary priority_bits=1..20 --trials 10000 --cost none --out DIR
    sweep atm-2 --vary q_bits=4..16 --cost none --out DIR
    sweep hopfield --vary priority_bits=4,8,12 --cost estimate --out DIR
    cosim hopfield
    cosim hopfield --set ports=16
    cosim hopfield --set ports=4 --simulator icarus
    cosim islip --set ports=16
    cosim batches
    cosim packet-switch
    synth hopfield
    synth wavefront --route
    synth atm-2-paper --route
    prove islip --set ports=4
    doctor";

pub fn print() -> Result<()> {
    heading(&["arbiloom …", "empty cache, s", "again, s"]);
    for line in COMMANDS.lines().map(str::trim) {
        eprintln!("{line}");
        let folder = tempfile::tempdir()?;
        for ports in [8, 64] {
            fs_err::write(folder.path().join(format!("{ports}.csv")), matrix(ports))?;
        }
        // YoWASP keeps its compiled tools in the same cache, and compiling them is part of installing.
        let tools = std::env::var_os("YOWASP_CACHE_DIR")
            .unwrap_or(concat!(env!("CARGO_TARGET_TMPDIR"), "/yowasp").into());
        let [first, again] = ["first", "again"].map(|out| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_arbiloom"));
            command.args(line.replace("DIR", out).split(' ')).current_dir(&folder);
            command.env("XDG_CACHE_HOME", folder.path().join("cache")).env("YOWASP_CACHE_DIR", &tools);
            let start = Instant::now();
            let output = command.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            format!("{:.2}", start.elapsed().as_secs_f64())
        });
        row([format!("`{}`", line.replace(" --out DIR", "")), first, again]);
    }
    Ok(())
}

fn matrix(ports: usize) -> String {
    let mut problem = Problem::empty(Shape { ports, priority_bits: 8 });
    Kind::Uniform.draw(&mut problem, &mut random::stream(1, 0));
    problem.levels.chunks(ports).map(|levels| levels.iter().join(",")).join("\n")
}
