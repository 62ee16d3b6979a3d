//! The rival crossbar cores.

use crate::rtl::Module;

pub fn module(_spec: &arbiloom_spec::rivals::Rival) -> Module {
    todo!()
}
