//! The annealed Hopfield network.

mod array;
mod feedback;
mod folded;
mod line;
mod neuron;
mod potential;
mod rounding;
mod schedule;
mod slack;

use arbiloom_spec::annealed::Annealed;

use crate::rtl::Module;

pub fn module(spec: &Annealed) -> Module {
    match spec.folding {
        None => array::module(spec),
        Some(folding) => folded::module(spec, folding),
    }
}
