//! Placing one module inside another.

use super::Builder;
use crate::rtl::arithmetic::Operand;
use crate::rtl::module::{Driver, Module, Placed};
use crate::rtl::value::Value;

/// A child module's place in its parent. Its outputs can be read before its inputs are connected.
#[derive(Clone)]
pub struct Instance {
    index: usize,
    module: Module,
    outputs: Vec<Option<Value>>,
}

impl Builder {
    /// Places a child. Each of its outputs becomes a wire called `<name>_<port>`.
    #[track_caller]
    pub fn instance(&mut self, name: &str, module: &Module) -> Instance {
        self.claim_name(name, usize::MAX);
        let (index, doc) = (self.netlist.instances.len(), std::mem::take(&mut self.comment));
        let ports = module.0.port_signals().enumerate();
        let connections: Vec<_> = ports
            .map(|(port, signal)| match (&signal.driver, signal.name.as_str()) {
                (Driver::Input, "clk") => Some(self.clock()),
                (Driver::Input, _) => None,
                _ => Some(self.add(
                    &format!("{name}_{}", signal.name),
                    signal.ty,
                    "",
                    Driver::Child { instance: index, port },
                )),
            })
            .collect();
        let outputs = connections.clone();
        self.netlist.instances.push(Placed { name: name.into(), doc, module: module.clone(), connections });
        Instance { index, module: module.clone(), outputs }
    }

    #[track_caller]
    pub fn connect(&mut self, instance: &Instance, port: &str, value: impl Operand) {
        let (place, child) = (instance.place(port), &instance.module.0);
        let value = value.typed(child.signals[child.ports[place]].ty);
        let placed = &mut self.netlist.instances[instance.index];
        assert!(
            placed.connections[place].replace(value).is_none(),
            "{}.{port} is driven already",
            placed.name
        );
    }
}

impl Instance {
    #[track_caller]
    pub fn output(&self, port: &str) -> Value {
        let Some(output) = &self.outputs[self.place(port)] else { panic!("{port} is an input") };
        output.clone()
    }

    #[track_caller]
    fn place(&self, port: &str) -> usize {
        let Some(place) = self.module.0.port(port) else {
            panic!("{} has no port {port}", self.module.0.kind)
        };
        place
    }
}
