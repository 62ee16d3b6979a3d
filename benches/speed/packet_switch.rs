//! A packet switch's simulation beside Verilator on the same switch and the same frames.

use arbiloom_flow::Rtl;
use arbiloom_flow::cosim::{Batch, Simulator, VerilatedModel};
use arbiloom_sim::frames;
use arbiloom_spec::Design;
use arbiloom_spec::switch::Fabric;

use crate::measure::{rate, show};

const CLOCKS: usize = 100_000;

pub fn run() {
    for settings in
        ["load=0.9", "load=1 frame_bytes=64", "load=0.9 when_full=drop classes=4", "load=0.9 ports=16"]
    {
        let design = Design::example("packet-switch", &format!("{settings} slots={CLOCKS} warmup=0"));
        let switch = design.packet_switch().unwrap();
        let simulated = rate(|| frames::simulate(switch, Fabric::Core, 1, &|_| ()).unwrap().slots);

        // A bare loop over recorded inputs, which start with a reset: it makes no frames and counts nothing.
        let model =
            VerilatedModel::load(&Rtl::of_design(&design, None).unwrap(), &design.ports(), false).unwrap();
        let mut simulation = model.start().unwrap();
        let mut batch = Batch::record(&mut frames::bench(&design, switch).unwrap(), 0, CLOCKS / 4).unwrap();
        let verilated = rate(|| simulation.run(&mut batch).map(|()| batch.clocks as u64).unwrap());

        show(&format!("`switch`, {settings}"), simulated, "clocks", Some(("Verilator", verilated)));
    }
}
