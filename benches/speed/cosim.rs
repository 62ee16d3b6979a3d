//! Co-simulation beside a bare Verilator loop.

use arbiloom_flow::Rtl;
use arbiloom_flow::cosim::{self, VerilatedModel};
use arbiloom_hdl::Circuit;
use arbiloom_sim::Bench;
use arbiloom_spec::Design;

use crate::measure::{rate, show, verilator_rate};

pub fn run() {
    let cores = [
        ("hopfield", "ports=4"),
        ("hopfield", "ports=16"),
        ("hopfield-paper", "ports=9"),
        ("islip", "ports=16"),
        ("batches", ""),
    ];
    for (source, settings) in cores {
        let design = Design::example(source, settings);
        let circuit = Circuit::of(&design).unwrap();
        let model = VerilatedModel::load(&Rtl::of(&circuit), &circuit.ports, false).unwrap();
        let bare = verilator_rate(&design);
        let checked = rate(|| {
            let bench = Bench::of(&design, None).unwrap();
            cosim::compare(&mut model.start().unwrap(), bench, (bare / 3.0) as u64, None, |_| ())
                .unwrap()
                .cycles
        });
        show(&format!("`{source}` {settings}"), checked, "clocks", Some(("Verilator", bare)));
    }
}
