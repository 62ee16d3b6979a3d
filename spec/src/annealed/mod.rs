//! The annealed Hopfield network's keys, and the numbers that its circuit and its model share.
//!
//! A neuron's potential is `gain × weight` plus one term for its row and one for its column. In an
//! iteration every row, and then every column, adds a step that moves the sum of its outputs toward one.
//! Between phases the potentials double and take in the next bit plane of the weights.

mod format;
mod schedule;

use crate::crossbar::{ITERATION_BITS, Input, Shape};
use crate::{Keys, Ports, Result, bus};
pub use format::{Format, LIT, NEAR, OUTPUT_BITS, PICK_THRESHOLDS, ROUNDING_THRESHOLDS};
pub use schedule::{Attempt, Feedback, NOISE_TAPS, SUM_BITS, Schedule};

#[derive(Debug, Clone)]
pub struct Annealed {
    pub shape: Shape,
    pub seed: u64,
    pub max_iterations: u16,
    /// Each problem brings a deadline of its own.
    pub has_deadline_port: bool,
    pub format: Format,
    pub schedule: Box<Schedule>,
}

impl Annealed {
    pub(crate) fn read(keys: &mut Keys, shape: Shape, seed: u64) -> Result<Self> {
        let max_iterations = keys.integer("max_iterations", 1..=u16::MAX, u16::MAX)?;
        let is_on_bus = bus::has_registers(keys)?;
        let has_deadline_port = keys.flag("deadline_port", is_on_bus)?;
        let (format, schedule) = (Format::new(shape), Box::new(Schedule::new(shape, max_iterations)));
        Ok(Self { shape, seed, max_iterations, has_deadline_port, format, schedule })
    }

    /// The form that the array itself takes.
    pub fn input(&self) -> Input {
        Input::Matrix
    }

    /// `ports` and those that options add.
    pub fn with_options(&self, ports: Ports) -> Ports {
        if !self.has_deadline_port {
            return ports;
        }
        let doc = format!("the most iterations for this problem, held to 1 to {}", self.max_iterations);
        ports.input("deadline", ITERATION_BITS, doc).output(
            "out_late",
            1,
            "the deadline cut this solve short",
        )
    }

    /// Two clocks an iteration, then one for each grant and each pass of the rounding.
    pub fn guaranteed_clocks(&self) -> u32 {
        2 * u32::from(self.max_iterations) + (self.shape.ports + ROUNDING_THRESHOLDS.len() + 2) as u32
    }
}
