//! The SARSA core.

use crate::rtl::Module;

pub fn module(_spec: &arbiloom_spec::sarsa::Sarsa) -> Module {
    todo!()
}
