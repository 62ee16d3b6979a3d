//! A priority matrix as a core takes it.

use crate::crossbar::Shape;

/// A level for each crosspoint, input by input. The best answer has the greatest sum of [`Problem::weight`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub shape: Shape,
    /// Each is under `shape.levels()`, or is [`Problem::EMPTY`].
    pub levels: Vec<u32>,
}

impl Problem {
    /// No frame waits here.
    pub const EMPTY: u32 = u32::MAX;

    pub fn empty(shape: Shape) -> Self {
        Self { shape, levels: vec![Self::EMPTY; shape.crosspoints()] }
    }

    pub fn from_fn(shape: Shape, mut level: impl FnMut(usize, usize) -> Option<u32>) -> Self {
        let crosspoints = itertools::iproduct!(0..shape.ports, 0..shape.ports);
        Self {
            shape,
            levels: crosspoints.map(|(input, output)| level(input, output).unwrap_or(Self::EMPTY)).collect(),
        }
    }

    #[inline]
    pub fn level(&self, input: usize, output: usize) -> Option<u32> {
        Some(self.levels[input * self.shape.ports + output]).filter(|&level| level != Self::EMPTY)
    }

    /// 2^bits − level, so at least 1; and 0 where no frame waits.
    #[inline]
    pub fn weight(&self, input: usize, output: usize) -> u32 {
        self.shape.levels().saturating_sub(self.levels[input * self.shape.ports + output])
    }

    /// Every crosspoint's weight, input by input.
    #[inline]
    pub fn weights(&self) -> impl ExactSizeIterator<Item = u32> {
        let heaviest = self.shape.levels();
        self.levels.iter().map(move |&level| heaviest.saturating_sub(level))
    }
}
