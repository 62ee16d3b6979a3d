//! The annealed Hopfield network's keys.

use crate::crossbar::{Input, Shape};
use crate::{Keys, Ports, Result};

#[derive(Debug, Clone)]
pub struct Annealed {
    pub shape: Shape,
    pub seed: u64,
    pub max_iterations: u16,
}

impl Annealed {
    pub(crate) fn read(keys: &mut Keys, shape: Shape, seed: u64) -> Result<Self> {
        let max_iterations = keys.integer("max_iterations", 1..=u16::MAX, u16::MAX)?;
        Ok(Self { shape, seed, max_iterations })
    }

    /// The form that the array itself takes.
    pub fn input(&self) -> Input {
        Input::Matrix
    }

    /// `ports` and those that options add.
    pub fn with_options(&self, ports: Ports) -> Ports {
        ports
    }

    pub fn guaranteed_clocks(&self) -> u32 {
        todo!()
    }
}
