//! The packet switch, clock by clock.
//!
//! The model keeps each queue as a list of beats and knows no page's number, so agreeing with it shows that the
//! circuit's links, free list and addresses are right.

mod adviser;
mod fabric;
mod matcher;
mod output;
mod parts;
mod pins;
mod queues;
mod reader;
mod requests;
mod stimulus;
mod writer;

use std::path::Path;

use arbiloom_spec::packet_switch::PacketSwitch;
use arbiloom_spec::switch::SLOT_LIMIT;
use arbiloom_spec::{Described, Error, Result};

use crate::measure::{self, Subject};
use crate::trials::{Measure, Measured, Observer, TrialPlan, measure_frames};
use crate::{Bench, Contract, Simulated, frames};
pub use fabric::SwitchModel;
pub use output::Departure;
pub use pins::{Payload, StreamPins, SwitchPins};
pub use writer::Beat;

impl Simulated for PacketSwitch {
    fn bench(&self, seed: u64, input: Option<&Path>) -> Result<Bench> {
        if input.is_some() {
            return Err(Error::new("a packet switch takes no --input").help("give its frames with --traffic"));
        }
        Ok(Bench::new(
            self.ports(),
            Box::new(pins::AtPins::new(self)),
            Box::new(stimulus::Spells::new(self, seed)),
        ))
    }

    fn contract(&self, _: Option<u64>) -> Option<Box<dyn Contract>> {
        Some(Box::new(frames::Watch::new(self)))
    }
}

/// A bit for each of `count` ports.
fn everyone(count: usize) -> u32 {
    u32::MAX >> (32 - count)
}

impl Measured for PacketSwitch {
    fn subject(&self) -> &'static Subject {
        &measure::packet_switch::SUBJECT
    }

    fn measure(&self, _: u64, plan: &TrialPlan, observer: Observer) -> Result<Vec<Measure>> {
        let workload = self.checked_workload()?;
        measure_frames(self, workload, plan, observer, |seed, progress| {
            frames::simulate(self, workload.fabric, seed, progress)
        })
    }

    fn trial_seconds(&self) -> f64 {
        let clocks = self.workload.as_ref().map_or(0, |workload| workload.total_slots().min(SLOT_LIMIT));
        2e-8 * (self.inputs + self.outputs) as f64 * clocks as f64
    }
}
