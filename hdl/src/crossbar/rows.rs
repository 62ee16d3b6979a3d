//! The row-a-beat ports around a whole-matrix core.

use crate::rtl::Module;

pub fn adapter(_crossbar: &arbiloom_spec::crossbar::Crossbar, _core: &Module) -> Module {
    todo!()
}
