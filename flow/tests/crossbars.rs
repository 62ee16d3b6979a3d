//! The rival cores, the projection network and the row adapter: lint-clean, and the same as their models.

use arbiloom_flow::cosim::{self, Icarus, Simulator, VerilatedModel};
use arbiloom_flow::tool::{VERILATOR, Workspace};
use arbiloom_flow::{Rtl, synth};
use arbiloom_hdl::Circuit;
use arbiloom_sim::Bench;
use arbiloom_spec::{Design, Result};

/// Ports and priority bits.
const SHAPES: [(usize, usize); 5] = [(2, 1), (3, 20), (5, 2), (8, 8), (16, 8)];

enum Check {
    /// It also finds unknown values.
    Icarus,
    Netlist,
    Verilator,
}

fn check(name: &str, settings: &str, cycles: u64, how: Check) -> Result<()> {
    let design = Design::example(name, settings);
    let circuit = Circuit::of(&design)?;
    let (rtl, workspace) = (Rtl::of(&circuit), Workspace::new()?);
    let options = ["--lint-only", "-Wall"].map(String::from);
    workspace.run(&VERILATOR.find()?, options.into_iter().chain(rtl.write(&workspace)?))?;

    let compare = |simulator: &mut dyn Simulator| {
        cosim::compare(simulator, Bench::of(&design, None)?, cycles, None, drop)
    };
    let outcome = match how {
        Check::Icarus => compare(&mut Icarus::start(&rtl, &circuit.ports)?),
        Check::Netlist => compare(&mut Icarus::start(&synth::netlist(&rtl)?, &circuit.ports)?),
        Check::Verilator => compare(&mut VerilatedModel::load(&rtl, &circuit.ports, false)?.start()?),
    }?;
    let mismatch = outcome.mismatch.map(|mismatch| (mismatch.clock, mismatch.signals));
    assert!(mismatch.is_none(), "{name} {settings}: {mismatch:?}");
    assert!(outcome.answers >= Some(5), "{name} {settings}: {:?} answers", outcome.answers);
    Ok(())
}

#[test]
fn rivals_at_every_shape() -> Result<()> {
    for (name, (ports, bits)) in itertools::iproduct!(["islip", "wavefront", "greedy"], SHAPES) {
        check(name, &format!("ports={ports} priority_bits={bits}"), 8000 / ports as u64, Check::Icarus)?;
    }
    Ok(())
}

#[test]
fn rivals_with_their_options() -> Result<()> {
    for (name, settings) in [
        ("islip", "ports=5 max_iterations=1"),
        ("islip", "ports=4 max_iterations=100 input=rows"),
        ("wavefront", "ports=7 diagonals=1"),
        ("wavefront", "ports=7 diagonals=7"),
        ("wavefront", "ports=2 priority_bits=1 input=rows"),
        ("greedy", "ports=7 max_iterations=2 input=rows"),
    ] {
        check(name, settings, 2000, Check::Icarus)?;
    }
    Ok(())
}

#[test]
fn projection_at_every_shape() -> Result<()> {
    for (ports, bits) in &SHAPES[..4] {
        let settings = format!("ports={ports} priority_bits={bits} dt=0.2 max_iterations=40");
        check("hopfield-paper", &settings, 2000, Check::Icarus)?;
    }
    check("hopfield-paper", "ports=16 priority_bits=2 max_iterations=5", 250, Check::Icarus)
}

#[test]
fn projection_at_the_ends_of_its_ranges() -> Result<()> {
    for settings in [
        "ports=3 priority_bits=1 dt=0.5 state_bits=25",
        "ports=3 priority_bits=20 dt=0.001 state_bits=4",
        "ports=2 dt=0.5 lower_threshold=0 upper_threshold=1",
        "ports=3 lower_threshold=0.25 upper_threshold=0.3 state_bits=4",
        "ports=3 dt=0.3 deadline_port=true input=rows",
    ] {
        check("hopfield-paper", &format!("max_iterations=30 {settings}"), 3000, Check::Icarus)?;
    }
    Ok(())
}

#[test]
fn projection_on_the_papers_settings() -> Result<()> {
    check("hopfield-paper", "ports=5", 500_000, Check::Verilator)
}

#[test]
fn synthesis_keeps_the_meaning() -> Result<()> {
    check("islip", "ports=3 input=rows", 1000, Check::Netlist)?;
    check("hopfield-paper", "ports=3 state_bits=8 dt=0.3 max_iterations=10", 500, Check::Netlist)
}
