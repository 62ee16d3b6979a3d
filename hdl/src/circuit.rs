//! A whole core as Verilog: all that the flows know of the hardware.

use arbiloom_spec::{Core, Design, Error, Ports, Result};

use crate::rtl::{Module, VerilogFile};
use crate::{bus, crossbar, sarsa};

#[derive(Debug, Clone)]
pub struct Circuit {
    /// The top module's name.
    pub name: String,
    pub ports: Ports,
    /// Children first, the top module last.
    pub files: Vec<VerilogFile>,
}

impl Circuit {
    pub fn of(design: &Design) -> Result<Self> {
        let top = bus::wrap(design, core_module(&design.core));
        Self::new(&design.name, design.ports(), &top)
    }

    /// Any module with these `ports` as a core called `name`.
    pub fn new(name: &str, ports: Ports, top: &Module) -> Result<Self> {
        // Verilator refuses a top module that is named like something in it.
        if top.declares(name) {
            return Err(Error::new(format!("name {name:?} is taken by a signal of the core"))
                .help("choose another name"));
        }
        Ok(Self { name: name.into(), ports, files: top.verilog(name) })
    }
}

/// The core inside any bus wrapper.
pub fn core_module(core: &Core) -> Module {
    match core {
        Core::Crossbar(crossbar) => crossbar::module(crossbar),
        Core::Sarsa(sarsa) => sarsa::module(sarsa),
    }
}
