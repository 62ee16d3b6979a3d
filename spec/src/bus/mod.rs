//! The keys of the standard buses around a core.

use crate::{Core, Keys, Ports, Result};

#[derive(Debug, Clone)]
pub struct Bus {}

/// Whether the design asks for AXI4-Stream, which makes a row a beat the default.
pub(crate) fn has_stream(keys: &mut Keys) -> Result<bool> {
    keys.flag("axi_stream", false)
}

/// Whether the design asks for AXI4-Lite, which makes the ports for run-time settings the default.
pub(crate) fn has_registers(keys: &mut Keys) -> Result<bool> {
    keys.flag("axi_lite", false)
}

impl Bus {
    pub(crate) fn read(keys: &mut Keys, _core: &Core) -> Result<Self> {
        has_stream(keys)?;
        has_registers(keys)?;
        Ok(Self {})
    }

    /// The top module's ports.
    pub fn ports(&self, core: &Core) -> Ports {
        core.ports()
    }
}
