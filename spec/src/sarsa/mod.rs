//! The SARSA core's keys.

use crate::{Keys, Ports, Result};

#[derive(Debug, Clone)]
pub struct Sarsa {}

impl Sarsa {
    pub(crate) fn read(_keys: &mut Keys, _seed: u64) -> Result<Self> {
        Ok(Self {})
    }

    pub fn ports(&self) -> Ports {
        todo!()
    }
}
