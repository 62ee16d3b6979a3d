//! What every crossbar core's model has in common.

mod answer;
mod assignment;
mod clocked;
mod kinds;
mod pins;
mod rows;
mod solver;
mod stimulus;

use std::path::Path;

use arbiloom_spec::crossbar::{Crossbar, Scheduler};
use arbiloom_spec::{Matrix, Result};

use crate::{Bench, Model, annealed, projection, rivals, switch};
pub use answer::Answer;
pub use assignment::Assignment;
pub use clocked::Clocked;
pub use kinds::Kind;
pub use pins::Pins;
pub use solver::{Job, Jobs, Solver, solve_each};
pub use stimulus::Problems;

/// The core behind any mapping, on `crossbar.priority_ports()`.
pub fn model(crossbar: &Crossbar) -> Box<dyn Model> {
    let model = match &crossbar.scheduler {
        Scheduler::Annealed(annealed) => annealed::model(annealed),
        Scheduler::Projection(projection) => projection::model(projection),
        Scheduler::Rival(rival) => rivals::model(rival),
    };
    if crossbar.input == crossbar.scheduler.input() { model } else { rows::adapter(crossbar, model) }
}

/// The same algorithm as [`model`], on many problems at once. Its clocks leave out `adapter_clocks`.
pub fn solver(crossbar: &Crossbar) -> Box<dyn Solver> {
    match &crossbar.scheduler {
        Scheduler::Annealed(annealed) => annealed::solver(annealed),
        Scheduler::Projection(projection) => projection::solver(projection),
        Scheduler::Rival(rival) => rivals::solver(rival),
    }
}

pub(crate) fn bench(crossbar: &Crossbar, seed: u64, input: Option<&Path>) -> Result<Bench> {
    let given = input.map(|path| Matrix::read(path)?.problem(crossbar.shape.priority_bits)).transpose()?;
    let stimulus = Problems::new(crossbar, seed, given);
    let bench = Bench::new(crossbar.priority_ports(), model(crossbar), Box::new(stimulus));
    Ok(match &crossbar.mapping {
        Some(mapping) => switch::with_mapping(crossbar, mapping, seed, bench),
        None => bench,
    })
}
