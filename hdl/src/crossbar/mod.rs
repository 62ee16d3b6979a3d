//! Any crossbar core: a scheduler, and what its options put around it.

mod rows;

use arbiloom_spec::crossbar::{Crossbar, Scheduler};

use crate::rtl::Module;
use crate::{annealed, projection, rivals, switch};

pub fn module(crossbar: &Crossbar) -> Module {
    let mut module = match &crossbar.scheduler {
        Scheduler::Annealed(annealed) => annealed::module(annealed),
        Scheduler::Projection(projection) => projection::module(projection),
        Scheduler::Rival(rival) => rivals::module(rival),
    };
    if crossbar.input != crossbar.scheduler.input() {
        module = rows::adapter(crossbar, &module);
    }
    match &crossbar.mapping {
        Some(mapping) => switch::with_mapping(crossbar, mapping, &module),
        None => module,
    }
}
