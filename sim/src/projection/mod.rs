//! The projection network.

mod array;
mod clocked;
mod lanes;
mod network;
mod reference;
mod solver;
mod trial;

use arbiloom_spec::projection::Projection;

use crate::Model;
use crate::crossbar::Solver;
pub use network::{Network, energy};
pub use reference::Reference;

/// The weight of the constraints in the energy. It has no effect on the iteration.
pub const GAMMA: f64 = 1.0;

pub fn model(network: &Projection) -> Box<dyn Model> {
    Box::new(clocked::AtPins::new(network))
}

pub fn solver(network: &Projection) -> Box<dyn Solver> {
    Box::new(solver::Batch::new(network))
}
