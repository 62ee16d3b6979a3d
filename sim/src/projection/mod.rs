//! The projection network.

use arbiloom_spec::projection::Projection;

use crate::Model;
use crate::crossbar::Solver;

pub fn model(_spec: &Projection) -> Box<dyn Model> {
    todo!()
}

pub fn solver(_spec: &Projection) -> Box<dyn Solver> {
    todo!()
}
