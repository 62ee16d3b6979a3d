//! The keys of a whole switch.

use crate::crossbar::{Crossbar, Shape};
use crate::{Core, Keys, Ports, Result};

#[derive(Debug, Clone)]
pub struct Switch {}

impl Switch {
    pub(crate) fn read(_keys: &mut Keys, _core: &Core, _seed: u64) -> Result<Option<Self>> {
        Ok(None)
    }
}

#[derive(Debug, Clone)]
pub struct Mapping {}

impl Mapping {
    pub(crate) fn read(_keys: &mut Keys, _shape: Shape) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn ports(&self, _crossbar: &Crossbar) -> Ports {
        todo!()
    }
}
