//! The block diagram: each module as a box inside its parent's, and the ports as arrows on the top one.

use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::VerilogFile;
use arbiloom_spec::bus::interface;
use arbiloom_spec::{Direction, Port};
use itertools::Itertools;

/// The room for a port's arrow and name, on each side.
const MARGIN: usize = 190;
const WIDTH: usize = 380;
const ROW: usize = 26;
const GAP: usize = 10;
/// A box's colour, by its depth.
const FILLS: [&str; 3] = ["#f4f8fc", "#dbe9f6", "#fff"];
const STYLE: &str = "text{font:12px monospace;fill:#222}rect,path{stroke:#222}";

pub fn svg(circuit: &Circuit) -> String {
    let top = circuit.files.last().expect("a circuit has a top module");
    let (mut parts, mut bottom) = children(circuit, top, 1, GAP + ROW);
    for (side, x) in [(Direction::Input, 0), (Direction::Output, MARGIN + WIDTH)] {
        let clock = (side == Direction::Input).then(|| ("clk".into(), 1));
        let arrows = circuit.ports.iter().map(arrow).unique_by(|(name, ..)| name.clone());
        let arrows =
            arrows.filter(|(.., direction)| *direction == side).map(|(name, weight, _)| (name, weight));
        for (row, (name, weight)) in (1..).zip(clock.into_iter().chain(arrows)) {
            let (y, shaft) = (GAP + ROW * row, MARGIN - GAP - 8);
            let start = if side == Direction::Input { GAP } else { x };
            parts.push(format!(
                r#"<text x="{}" y="{}">{name}</text><path stroke-width="{weight}" d="M{start} {y}h{shaft}"/><path d="M{} {}v8l8-4z"/>"#,
                start + 6,
                y - 6,
                start + shaft,
                y - 4
            ));
            bottom = bottom.max(y + GAP);
        }
    }
    let (width, height) = (WIDTH + 2 * MARGIN, bottom + GAP);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\">\n<style>{STYLE}</style>\n\
         <path style=\"fill:#fff;stroke:none\" d=\"M0 0H{width}V{height}H0z\"/>\n{}\n{}\n</svg>\n",
        block(&circuit.name, 0, GAP, bottom),
        parts.join("\n")
    )
}

/// A port's label, the weight of its line, and its side. An AXI interface is one arrow, from its master.
fn arrow(port: &Port) -> (String, usize, Direction) {
    match interface(&port.name) {
        Some(name) => {
            (format!("{name}_*"), 5, if name.starts_with('m') { Direction::Output } else { Direction::Input })
        }
        None if port.width > 1 => (format!("{}[{}:0]", port.name, port.width - 1), 3, port.direction),
        None => (port.name.clone(), 1, port.direction),
    }
}

/// The boxes inside `parent`, from `top` down, and where they end.
fn children(circuit: &Circuit, parent: &VerilogFile, depth: usize, mut top: usize) -> (Vec<String>, usize) {
    let mut parts = Vec::new();
    for (child, count) in super::context::children(circuit, parent) {
        let (inner, bottom) = children(circuit, child, depth + 1, top + ROW);
        let kind = &child.module[circuit.name.len() + 1..];
        parts.push(block(
            &if count > 1 { format!("{count} × {kind}") } else { kind.into() },
            depth,
            top,
            bottom,
        ));
        parts.extend(inner);
        top = bottom + GAP;
    }
    (parts, top)
}

fn block(label: &str, depth: usize, top: usize, bottom: usize) -> String {
    let (x, width, fill) = (MARGIN + GAP * depth, WIDTH - 2 * GAP * depth, FILLS[depth % FILLS.len()]);
    format!(
        r#"<rect x="{x}" y="{top}" width="{width}" height="{}" fill="{fill}"/><text x="{}" y="{}">{label}</text>"#,
        bottom - top,
        x + GAP,
        top + 17
    )
}
