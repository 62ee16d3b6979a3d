//! A register of the vector unit, shared out among lanes and lines.

use std::ops::{Deref, DerefMut};

/// `WIDTH` numbers: a few lines side by side, each in every lane.
///
/// The compiler turns a loop over the places into vector instructions, if its body has no branches.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector<const WIDTH: usize>(pub [i16; WIDTH]);

impl<const WIDTH: usize> Vector<WIDTH> {
    #[inline(always)]
    pub fn splat(number: i16) -> Self {
        Self([number; WIDTH])
    }

    /// Each lane's number, for every line.
    #[inline(always)]
    pub fn spread<const LANES: usize>(lanes: &[i16; LANES]) -> Self {
        let mut vector = Self::splat(0);
        vector.as_chunks_mut().0.fill(*lanes);
        vector
    }

    /// Each lane's sum over the lines.
    #[inline(always)]
    pub fn gather<const LANES: usize>(&self) -> [i16; LANES] {
        let mut sums = [0i16; LANES];
        for at in 0..WIDTH {
            sums[at % LANES] = sums[at % LANES].wrapping_add(self[at]);
        }
        sums
    }
}

impl<const WIDTH: usize> Deref for Vector<WIDTH> {
    type Target = [i16; WIDTH];

    #[inline(always)]
    fn deref(&self) -> &[i16; WIDTH] {
        &self.0
    }
}

impl<const WIDTH: usize> DerefMut for Vector<WIDTH> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [i16; WIDTH] {
        &mut self.0
    }
}
