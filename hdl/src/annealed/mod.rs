//! The annealed Hopfield network.

use crate::rtl::Module;

pub fn module(_spec: &arbiloom_spec::annealed::Annealed) -> Module {
    todo!()
}
