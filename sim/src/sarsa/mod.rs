//! The SARSA core's model, the link that it schedules, its rivals and an exact judge.
//!
//! The algorithm is written once, over lanes of independent links. One lane is the reference that the
//! Verilog is checked against; many fill the vector unit in a study.

mod arrivals;
mod batch;
mod counts;
mod delays;
mod guard;
mod judge;
mod learner;
mod link;
mod measures;
mod model;
mod pins;
mod queues;
mod report;
mod scheduler;
mod stimulus;

use std::path::Path;
use std::sync::Arc;

use arbiloom_spec::Result;
use arbiloom_spec::sarsa::{Sarsa, Trace, Traffic};

use crate::Bench;
pub use arrivals::Arrivals;
pub use batch::LearnerBatch;
pub use counts::LinkCounts;
pub use judge::{Judge, Policy};
pub use learner::{Control, Learner};
pub use link::{Link, RuleComparison};
pub use measures::{measure, simulate_policy};
pub use model::CoreModel;
pub use pins::Pins;
pub use queues::Slot;
pub use report::{ClassReport, RuleReport, SimulatedLoss, TrainingReport};
pub use scheduler::{FixedScheduler, Scheduler};

pub(crate) fn bench(sarsa: &Sarsa, seed: u64, input: Option<&Path>) -> Result<Bench> {
    let mut sarsa = sarsa.clone();
    if let Some(path) = input {
        let trace = Trace::read(path, &sarsa.trace_columns, (1 << sarsa.arrival_bits()) - 1)?;
        sarsa.traffic = Traffic::Trace(Arc::new(trace));
    }
    let stimulus = stimulus::Surroundings::new(&sarsa, seed, input.is_none());
    Ok(Bench::new(sarsa.ports(), Box::new(CoreModel::new(&sarsa)), Box::new(stimulus)))
}

/// A value for each lane. It is always inlined, so it takes on the caller's instruction set.
#[inline(always)]
fn lanes<const L: usize>(mut value: impl FnMut(usize) -> u32) -> [u32; L] {
    let mut values = [0; L];
    for (lane, place) in values.iter_mut().enumerate() {
        *place = value(lane);
    }
    values
}
