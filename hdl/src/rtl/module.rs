//! A finished module: its signals in the order they were made, and what drives each.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::value::{Op, Type, Value};

/// One kind of block. Cloning is cheap, and all its instances share one Verilog module.
#[derive(Clone)]
pub struct Module(pub(super) Rc<Netlist>);

#[derive(Default)]
pub(super) struct Netlist {
    pub builder: usize,
    pub kind: String,
    pub doc: String,
    pub signals: Vec<Signal>,
    pub instances: Vec<Placed>,
    pub properties: Vec<Property>,
    /// The signals that are ports, in the header's order.
    pub ports: Vec<usize>,
    /// Every signal, each after those that it follows within a clock.
    pub order: Vec<usize>,
    /// For each port, the places in `ports` of the inputs that it follows within a clock.
    pub paths: Vec<BTreeSet<usize>>,
}

pub(super) struct Signal {
    pub name: String,
    pub ty: Type,
    /// A port's description, or the comment above any other signal.
    pub doc: String,
    pub attribute: Option<String>,
    pub driver: Driver,
}

pub(super) enum Driver {
    Input,
    Output(Option<Value>),
    Wire(Value),
    Parameter(Value),
    Register {
        initial: Option<Value>,
        cases: Vec<Case>,
    },
    Memory {
        depth: usize,
        contents: Option<Vec<Value>>,
        writes: Vec<Write>,
    },
    /// Output `port`, a place in the child's `ports`, of an instance.
    Child {
        instance: usize,
        port: usize,
    },
    /// Whatever a prover picks: once, or on every clock.
    Free {
        constant: bool,
    },
}

/// A register takes the value of its first case whose condition holds, and otherwise keeps its own.
pub(super) struct Case {
    pub condition: Value,
    pub value: Value,
}

pub(super) struct Write {
    pub enable: Value,
    pub address: Value,
    pub data: Value,
}

pub(super) struct Placed {
    pub name: String,
    pub doc: String,
    pub module: Module,
    /// For each of the child's ports: what drives an input, or the signal that an output drives.
    pub connections: Vec<Option<Value>>,
}

pub(super) struct Property {
    pub claim: Claim,
    pub name: String,
    pub condition: Value,
}

/// What a formal property says of its condition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// It holds on every clock.
    Assert,
    /// The surroundings keep it true.
    Assume,
    /// It holds on some clock.
    Cover,
}

impl Module {
    pub fn has_port(&self, name: &str) -> bool {
        self.0.port(name).is_some()
    }
}

impl Netlist {
    /// A port's place in `ports`.
    pub fn port(&self, name: &str) -> Option<usize> {
        self.ports.iter().position(|&index| self.signals[index].name == name)
    }

    pub fn port_signals(&self) -> impl Iterator<Item = &Signal> {
        self.ports.iter().map(|&index| &self.signals[index])
    }

    /// The values that a signal follows within a clock.
    pub fn logic_before(&self, index: usize) -> Vec<&Value> {
        match &self.signals[index].driver {
            Driver::Output(value) => value.iter().collect(),
            Driver::Wire(value) | Driver::Parameter(value) => vec![value],
            Driver::Child { instance, port } => {
                let Placed { module, connections, .. } = &self.instances[*instance];
                module.0.paths[*port].iter().flat_map(|&input| &connections[input]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The values that a register or a memory takes in on a clock edge.
    pub fn clocked_by(&self, index: usize) -> Vec<&Value> {
        match &self.signals[index].driver {
            Driver::Register { cases, .. } => {
                cases.iter().flat_map(|case| [&case.condition, &case.value]).collect()
            }
            Driver::Memory { writes, .. } => {
                writes.iter().flat_map(|write| [&write.enable, &write.address, &write.data]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The signals and memories that these values read.
    pub fn reads<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Vec<usize> {
        let (mut pending, mut seen, mut found) = (Vec::from_iter(values), HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            if let Op::Signal(id) | Op::Read(id) = value.0.op {
                assert!(id.builder == self.builder, "module {} uses a signal of another module", self.kind);
                found.push(id.index);
            }
            if !value.0.operands.is_empty() && seen.insert(value.identity()) {
                pending.extend(&value.0.operands);
            }
        }
        found
    }

    /// Fills in `order` and `paths`. In a loop some signal comes before one that it follows.
    pub fn sort(&mut self) {
        let before: Vec<_> =
            (0..self.signals.len()).map(|index| self.reads(self.logic_before(index))).collect();
        let mut visited = vec![false; before.len()];
        let mut pending: Vec<_> = (0..before.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_expanded)) = pending.pop() {
            if is_expanded {
                self.order.push(index);
            } else if !std::mem::replace(&mut visited[index], true) {
                pending.push((index, true));
                pending.extend(before[index].iter().map(|&earlier| (earlier, false)));
            }
        }

        let mut inputs = vec![BTreeSet::new(); before.len()];
        for (place, &index) in self.ports.iter().enumerate() {
            if matches!(self.signals[index].driver, Driver::Input) {
                inputs[index].insert(place);
            }
        }
        for &index in &self.order {
            let reached: Vec<usize> =
                before[index].iter().flat_map(|&earlier| &inputs[earlier]).copied().collect();
            inputs[index].extend(reached);
        }
        self.paths = self.ports.iter().map(|&index| std::mem::take(&mut inputs[index])).collect();
    }
}
