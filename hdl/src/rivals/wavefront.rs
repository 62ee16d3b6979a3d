//! One clock of a wrapped wavefront.

use super::free_ports::FreePorts;
use super::rotation::{diagonals_behind, rotate_down};
use crate::rtl::{BIT, Builder, Module, bit, concat, unsigned};

/// The diagonals form groups of `diagonals`. Cutting the wave between groups keeps the path short, and
/// avoids the loop that a rotating start would otherwise make in the logic.
pub fn picker(ports: usize, diagonals: usize) -> Module {
    let doc = format!(
        "A wave crosses one group of up to {diagonals} diagonals on each clock, and grants every request whose \
         ports it finds free. It starts at the diagonal whose turn it is, and goes once around."
    );
    let mut m = Builder::new("picker", doc);
    let free = FreePorts::new(&mut m, ports);
    let first = m.input("first", BIT, "it is the problem's first");
    let behind = diagonals_behind(&mut m, ports);

    let groups = ports.div_ceil(diagonals);
    let is_behind = |groups: usize| match (groups * diagonals).min(ports) {
        0 => bit(true),
        end => behind.bit(end - 1),
    };
    m.comment("The group that the wave crosses on this clock.");
    let crossing = m.register("crossing", unsigned(groups));
    let start = concat((0..groups).map(|group| is_behind(group) & !is_behind(group + 1)));
    m.next(&crossing).when(!&free.working, start).otherwise(rotate_down(&crossing, groups - 1));

    let diagonal = diagonal(ports);
    let stages: Vec<_> = (0..ports).map(|d| m.instance(&format!("diagonal_{d}"), &diagonal)).collect();
    for (d, stage) in stages.iter().enumerate() {
        m.connect(stage, "enable", crossing.bit(d / diagonals) & !(&first & behind.bit(d)));
        m.connect(stage, "request", concat((0..ports).map(|i| free.live.bit(i * ports + (i + d) % ports))));
        if d % diagonals == 0 {
            m.connect(stage, "inputs", unsigned(ports).most());
            m.connect(stage, "outputs", unsigned(ports).most());
        } else {
            m.connect(stage, "inputs", stages[d - 1].output("inputs_left"));
            m.connect(stage, "outputs", rotate_down(&stages[d - 1].output("outputs_left"), 1));
        }
    }
    free.pair(&mut m, |i, j| stages[(ports + j - i) % ports].output("grant").bit(i));
    m.finish()
}

fn diagonal(ports: usize) -> Module {
    let mut m = Builder::new("diagonal", "The crosspoints of one diagonal, by input. No two share a port.");
    let enable = m.input("enable", BIT, "the wave is here");
    let request = m.input("request", unsigned(ports), "a frame waits");
    let inputs = m.input("inputs", unsigned(ports), "the wave has left its input free");
    let outputs = m.input("outputs", unsigned(ports), "the wave has left its output free");
    let grant = m.output("grant", request.only_if(enable) & &inputs & &outputs, "it takes both");
    m.output("inputs_left", inputs & !&grant, "its input is still free");
    m.output("outputs_left", outputs & !&grant, "its output is still free");
    m.finish()
}
