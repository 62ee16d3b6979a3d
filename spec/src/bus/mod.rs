//! The keys of the standard buses around a core.

use crate::{Core, Keys, Ports, Result};

#[derive(Debug, Clone)]
pub struct Bus {}

impl Bus {
    pub(crate) fn read(_keys: &mut Keys, _core: &Core) -> Result<Self> {
        Ok(Self {})
    }

    /// The top module's ports.
    pub fn ports(&self, core: &Core) -> Ports {
        core.ports()
    }
}
