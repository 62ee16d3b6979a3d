//! The keys of the crossbar cores that the Hopfield core is measured against.

use crate::crossbar::Shape;
use crate::{Keys, Result};

#[derive(Debug, Clone)]
pub struct Rival {
    pub shape: Shape,
}

impl Rival {
    pub(crate) fn read(_keys: &mut Keys, _core: &str, shape: Shape) -> Result<Self> {
        Ok(Self { shape })
    }

    pub fn guaranteed_clocks(&self) -> u32 {
        todo!()
    }
}

/// The clocks that the row-a-beat adapter adds to a decision.
pub fn row_adapter_clocks(_shape: Shape) -> u32 {
    todo!()
}
