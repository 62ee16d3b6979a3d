//! Many trials of a design, boiled down to named measures: all that a study knows of a core's quality.
//!
//! Each trial's random stream comes from the seed and the trial's number, so the measures do not depend
//! on threads or lanes, and designs that differ only in width meet the same priorities.

mod crossbar;
mod draw;
mod measure;
mod tally;

use arbiloom_spec::{Core, Design, Error, Result};

pub use draw::{Draw, Matrices, Trial};
pub use measure::{Measure, margin};

/// Hears how much more is done, where each design counts 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

#[derive(Debug, Clone)]
pub struct Trials {
    /// Problems for a crossbar core; seeds for a learner or a switch. At least 1.
    pub count: u64,
    pub draw: Draw,
    /// The paper's batch rule: stop once this many have converged.
    pub successes: Option<u64>,
}

/// Each design's measures.
pub fn measure(designs: &[Design], trials: &Trials, progress: Progress) -> Vec<Result<Vec<Measure>>> {
    let one = |design: &Design| match &design.core {
        Core::Crossbar(core) => Ok(crossbar::measure(core, design.seed, trials, progress)),
        Core::Sarsa(_) => Err(Error::new("the sarsa core has no measures")),
    };
    designs.iter().map(one).collect()
}
