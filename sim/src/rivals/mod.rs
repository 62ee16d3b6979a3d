//! The rival crossbar cores.

use arbiloom_spec::rivals::Rival;

use crate::Model;
use crate::crossbar::Solver;

pub fn model(_spec: &Rival) -> Box<dyn Model> {
    todo!()
}

pub fn solver(_spec: &Rival) -> Box<dyn Solver> {
    todo!()
}
