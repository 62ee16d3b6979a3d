//! The annealed Hopfield network.

mod array;
mod feedback;
mod line;
mod neuron;
mod rounding;
mod schedule;

use arbiloom_spec::annealed::Annealed;

use crate::rtl::Module;

pub fn module(spec: &Annealed) -> Module {
    array::module(spec)
}
