//! Number formats. A potential counts eighths of the activation's linear range.

use crate::crossbar::Shape;
use crate::index_bits;

/// A neuron's output is its potential plus 4, clipped to this many bits.
pub const OUTPUT_BITS: usize = 3;
/// The output of a fully lit neuron, and the sum that each row and column seeks.
pub const LIT: i16 = (1 << OUTPUT_BITS) - 1;
/// A neuron that has saturated spoils the proof when it comes back within `-NEAR..NEAR`. No step is
/// large enough to take it from outside that zone to a linear output.
pub const NEAR: i16 = 16;
/// A line picks the neurons at or above the highest of these that any of its neurons reaches.
pub const PICK_THRESHOLDS: [i16; 3] = [2, 0, -2];
/// At a deadline, a pass for each of these grants potentials at or above it. A last pass takes any request.
pub const ROUNDING_THRESHOLDS: [i16; 5] = [2, 0, -2, -4, -16];

#[derive(Debug, Clone, Copy)]
pub struct Format {
    /// The width of a crosspoint's potential, sign included.
    pub potential_bits: usize,
    /// The width of a slack neuron's: rows and columns can drift against each other a long way.
    pub slack_bits: usize,
    /// The bit planes that a problem starts with.
    pub head_bits: usize,
    /// The term that every row, and every column, starts with.
    pub start: i16,
}

impl Format {
    pub(super) fn new(shape: Shape) -> Self {
        // Differences build up along chains of nearly tied neurons, which grow with the ports.
        let potential_bits = if shape.ports <= 16 { 8 } else { index_bits(shape.ports) + 5 };
        Self { potential_bits, slack_bits: potential_bits + 3, head_bits: 5, start: -12 }
    }

    /// The potential where no frame waits. Any that is far below zero would behave the same.
    pub fn dark(&self) -> i16 {
        -3 << (self.potential_bits - 3)
    }
}
