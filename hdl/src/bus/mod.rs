//! Standard buses around a core.

use crate::rtl::Module;

pub fn wrap(_design: &arbiloom_spec::Design, core: Module) -> Module {
    core
}
