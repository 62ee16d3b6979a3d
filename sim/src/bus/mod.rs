//! Standard buses around a core: their model, and what drives them.

mod host;
mod lite;
mod meters;
mod model;
mod packets;
mod stimulus;
mod table;
mod wiring;

use arbiloom_spec::Design;

use crate::Bench;

/// The bench of a core, as the bench of the design's top module.
pub(crate) fn wrap(design: &Design, core: Bench) -> Bench {
    if design.bus.is_absent() {
        return core;
    }
    let model = model::Wrapped::new(design, core.model);
    let stimulus = stimulus::Surroundings::new(design, core.stimulus);
    Bench::new(design.ports(), Box::new(model), Box::new(stimulus))
}
