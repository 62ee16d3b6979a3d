//! The row-a-beat ports around a whole-matrix core.

use crate::Model;

pub fn adapter(_crossbar: &arbiloom_spec::crossbar::Crossbar, _core: Box<dyn Model>) -> Box<dyn Model> {
    todo!()
}
