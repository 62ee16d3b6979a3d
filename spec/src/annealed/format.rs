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
pub const ROUNDING_THRESHOLDS: [i16; 4] = [2, 0, -2, -NEAR];

#[derive(Debug, Clone, Copy)]
pub struct Format {
    /// The width of a crosspoint's potential, sign included.
    pub potential_bits: usize,
    /// The width of a slack neuron's: rows and columns can drift against each other a long way.
    pub slack_bits: usize,
    /// Where a problem's first attempt starts, and where the later ones do.
    pub first: Start,
    pub again: Start,
}

/// The gain at which an attempt starts.
#[derive(Debug, Clone, Copy)]
pub struct Start {
    /// The top bits of the weights that it starts with.
    pub planes: usize,
}

impl Start {
    /// The term of every row and every column: together they take off three quarters of the greatest weight.
    #[inline]
    pub fn term(self) -> i16 {
        -3 << (self.planes - 3)
    }

    /// The potential of every slack neuron, which is one less than its line's term.
    #[inline]
    pub fn slack(self) -> i16 {
        self.term() - 1
    }
}

impl Format {
    pub(super) fn new(shape: Shape, is_warm: bool) -> Self {
        let first = Start { planes: if is_warm { 7 } else { 5 } };
        // Differences build up along chains of nearly tied neurons, which grow with the ports.
        let for_chains = if shape.ports <= 16 { 8 } else { index_bits(shape.ports) + 5 };
        // Any two remembered terms and a weight must fit too.
        let potential_bits = for_chains.max(first.planes + 3);
        Self { potential_bits, slack_bits: potential_bits + 3, first, again: Start { planes: 5 } }
    }

    /// The width of a slack potential that a warm start remembers.
    #[inline]
    pub fn memory_bits(&self) -> usize {
        self.first.planes + 1
    }

    /// The potential where no frame waits. Any that is far below zero would behave the same.
    #[inline]
    pub fn dark(&self) -> i16 {
        -3 << (self.potential_bits - 3)
    }
}
