//! The annealed Hopfield network.

use arbiloom_spec::annealed::Annealed;

use crate::Model;
use crate::crossbar::Solver;

pub fn model(_spec: &Annealed) -> Box<dyn Model> {
    todo!()
}

pub fn solver(_spec: &Annealed) -> Box<dyn Solver> {
    todo!()
}
