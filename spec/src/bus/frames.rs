//! The AXI4-Stream ports of a core that moves frames, side by side in vectors or each under its own number.

use crate::{Direction, Port, Ports};

#[derive(Debug, Clone)]
pub struct FramePorts {
    /// The inputs, then the outputs.
    pub sides: [Side; 2],
    /// `tdest` has the class above the output's number.
    pub classes: usize,
    /// It drops frames that do not fit or are marked bad, as well as those for no output.
    pub may_drop: bool,
}

#[derive(Debug, Clone)]
pub struct Side {
    /// `s` or `m`.
    pub letter: char,
    pub count: usize,
    /// One stream's ports, called `tvalid` and so on.
    pub signals: Vec<Port>,
}

/// One stream's share of a vector, as a port of its own.
#[derive(Debug, Clone)]
pub struct Numbered {
    pub port: Port,
    pub vector: String,
    pub number: usize,
}

impl FramePorts {
    /// The core's own ports.
    pub fn vectors(&self) -> Ports {
        let vectors = self.sides.iter().flat_map(|side| {
            side.signals.iter().map(|Port { name, direction, width, doc }| Port {
                name: side.vector(name),
                direction: *direction,
                width: side.count * width,
                doc: if *width > 1 {
                    format!("{doc}; port n at [n*{width} +: {width}]")
                } else {
                    doc.clone()
                },
            })
        });
        let doc = "high for a clock for each frame that an input drops";
        vectors.fold(Ports::with_reset(), Ports::and).output("dropped", self.sides[0].count, doc)
    }

    pub(super) fn numbered(&self) -> Vec<Numbered> {
        let each = self.sides.iter().flat_map(|side| {
            itertools::iproduct!(0..side.count, &side.signals).map(|(number, signal)| Numbered {
                port: Port {
                    name: format!("{}{number:02}_axis_{}", side.letter, signal.name),
                    ..signal.clone()
                },
                vector: side.vector(&signal.name),
                number,
            })
        });
        each.collect()
    }
}

impl Side {
    /// The name of the core's port that has this signal of every stream.
    pub fn vector(&self, signal: &str) -> String {
        format!("{}_axis_{signal}", self.letter)
    }

    /// The bits of one stream's signal.
    pub fn width(&self, signal: &str) -> usize {
        self.signals.iter().find(|port| port.name == signal).map_or(0, |port| port.width)
    }

    pub fn is_input(&self) -> bool {
        self.signals[0].direction == Direction::Input
    }
}
