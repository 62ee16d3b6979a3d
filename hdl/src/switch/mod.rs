//! The mapping from queue state to priorities.

use crate::rtl::Module;

pub fn with_mapping(
    _crossbar: &arbiloom_spec::crossbar::Crossbar,
    _mapping: &arbiloom_spec::switch::Mapping,
    _core: &Module,
) -> Module {
    todo!()
}
