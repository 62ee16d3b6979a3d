//! A design measured over a grid of its keys' values.
//!
//! A [`Study`] runs points into a [`Folder`]. All that follows reads the folder alone, as [`Results`].

mod axis;
mod catalogue;
mod choice;
mod costs;
mod description;
mod export;
mod folder;
mod inputs;
mod options;
mod plan;
mod quantity;
mod references;
mod requirement;
mod results;
mod run;
mod shard;
mod slurm;
mod verify;

pub use axis::Axis;
pub use catalogue::COSTS;
pub use choice::Choice;
pub use costs::Costing;
pub use description::Description;
pub use export::Listed;
pub use folder::{Folder, PLOTS, RECOMMENDED, REPORT, RESULTS, Record, Status};
pub use options::{Options, TRIAL_LIMIT};
pub use plan::Study;
pub use quantity::{Quantity, Scale, Subject};
pub use requirement::Requirement;
pub use results::Results;
pub use shard::Shard;
