//! A core's ports: the one thing that its circuit and its model both know.

use std::ops::Deref;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    pub width: usize,
    /// One line for the Verilog and the datasheet.
    pub doc: String,
}

/// The ports in the order of the module's header. `clk` is implied, and `rst` comes first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ports(Vec<Port>);

impl Ports {
    /// Only `rst` so far.
    pub fn with_reset() -> Self {
        Self(Vec::new()).input("rst", 1, "synchronous reset, active high")
    }

    pub fn input(self, name: &str, width: usize, doc: impl Into<String>) -> Self {
        self.and(Port { name: name.into(), direction: Direction::Input, width, doc: doc.into() })
    }

    pub fn output(self, name: &str, width: usize, doc: impl Into<String>) -> Self {
        self.and(Port { name: name.into(), direction: Direction::Output, width, doc: doc.into() })
    }

    pub fn and(mut self, port: Port) -> Self {
        assert!(port.width > 0, "port {} has no bits", port.name);
        assert!(self.find(&port.name).is_none(), "two ports are named {}", port.name);
        self.0.push(port);
        self
    }

    pub fn find(&self, name: &str) -> Option<&Port> {
        self.iter().find(|port| port.name == name)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Port> + Clone {
        self.iter().filter(|port| port.direction == Direction::Input)
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Port> + Clone {
        self.iter().filter(|port| port.direction == Direction::Output)
    }
}

impl Deref for Ports {
    type Target = [Port];

    fn deref(&self) -> &[Port] {
        &self.0
    }
}

/// The bits that hold every value from 0 to `largest`; at least one.
pub fn bits_for(largest: u64) -> usize {
    (largest | 1).ilog2() as usize + 1
}

/// The bits that number `count` things from 0; at least one.
pub fn index_bits(count: usize) -> usize {
    bits_for(count.saturating_sub(1) as u64)
}
