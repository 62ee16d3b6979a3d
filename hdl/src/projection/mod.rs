//! The projection network.

use crate::rtl::Module;

pub fn module(_spec: &arbiloom_spec::projection::Projection) -> Module {
    todo!()
}
