//! The projection network's keys.

use crate::crossbar::Shape;
use crate::{Keys, Result};

#[derive(Debug, Clone)]
pub struct Projection {
    pub shape: Shape,
    pub seed: u64,
    pub max_iterations: u16,
}

impl Projection {
    pub(crate) fn read(keys: &mut Keys, shape: Shape, seed: u64) -> Result<Self> {
        let max_iterations = keys.integer("max_iterations", 1..=u16::MAX, 5000)?;
        Ok(Self { shape, seed, max_iterations })
    }

    pub fn guaranteed_clocks(&self) -> u32 {
        todo!()
    }
}
