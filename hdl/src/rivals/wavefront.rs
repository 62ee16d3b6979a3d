//! One clock of a wrapped wavefront.

use super::rotation::{diagonals_behind, rotate_down};
use crate::rtl::{BIT, Builder, Module, bit, concat, unsigned};

/// The diagonals form groups of `diagonals`. A register between groups keeps the path short, and
/// avoids the loop that a rotating start would otherwise make in the logic.
pub fn picker(ports: usize, diagonals: usize) -> Module {
    let doc = format!(
        "A wave crosses one group of up to {diagonals} diagonals on each clock, and grants every request whose \
         ports it finds free. It starts at the diagonal whose turn it is, and goes once around."
    );
    let mut m = Builder::new("picker", doc);
    let request = m.input("request", unsigned(ports * ports), "a frame waits");
    let working = m.input("working", BIT, "this clock is an iteration");
    let behind = diagonals_behind(&mut m, ports);
    m.comment(
        "The wave skips those behind its start on the first clock, and comes back to them on the last.",
    );
    let enabled = m.register("enabled", behind.ty());
    m.next(&enabled).when(&working, enabled.ty().most()).otherwise(!&behind);

    let diagonal = diagonal(ports);
    let stages: Vec<_> = (0..ports).map(|d| m.instance(&format!("diagonal_{d}"), &diagonal)).collect();
    let all_behind = |end: usize| if end == 0 { bit(true) } else { behind.bit(end.min(ports) - 1) };
    for (d, stage) in stages.iter().enumerate() {
        let is_last_of_group = (d + 1) % diagonals == 0 || d + 1 == ports;
        m.connect(stage, "enable", if is_last_of_group { bit(true) } else { enabled.bit(d) });
        m.connect(stage, "request", concat((0..ports).map(|i| request.bit(i * ports + (i + d) % ports))));
        let before = &stages[(ports + d - 1) % ports];
        let left = [before.output("inputs_left"), rotate_down(&before.output("outputs_left"), 1)];
        let starts_here = all_behind(d) & !all_behind(d + diagonals);
        for (side, mut free) in ["inputs", "outputs"].into_iter().zip(left) {
            if d % diagonals == 0 {
                m.comment(format!("The free {side} while the wave is in this group, and else none."));
                let entering = m.register(&format!("{side}_entering_{d}"), free.ty());
                m.next(&entering).when(&working, free).otherwise(starts_here.repeat(ports));
                free = entering;
            }
            m.connect(stage, side, free);
        }
    }
    let crosspoints = itertools::iproduct!(0..ports, 0..ports);
    let pairs = concat(crosspoints.map(|(i, j)| stages[(ports + j - i) % ports].output("grant").bit(i)));
    m.output("pairs", pairs, "requests between free ports, at most one in each row and column");
    m.finish()
}

fn diagonal(ports: usize) -> Module {
    let mut m = Builder::new("diagonal", "The crosspoints of one diagonal, by input. No two share a port.");
    let enable = m.input("enable", BIT, "the wave may grant here");
    let request = m.input("request", unsigned(ports), "a frame waits");
    let inputs = m.input("inputs", unsigned(ports), "the wave has left its input free");
    let outputs = m.input("outputs", unsigned(ports), "the wave has left its output free");
    let grant = m.output("grant", request.only_if(enable) & &inputs & &outputs, "it takes both");
    m.output("inputs_left", inputs & !&grant, "its input is still free");
    m.output("outputs_left", outputs & !&grant, "its output is still free");
    m.finish()
}
