//! One number for each of the networks that run side by side.

use std::hint::black_box;

pub const LANES: usize = 16;

/// A bit for each lane.
pub type LaneSet = u16;

/// Sums are unsigned and can fill all 32 bits; everything else is two's complement.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [u32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn splat(number: u32) -> Self {
        Self([number; LANES])
    }

    #[inline(always)]
    pub fn map(self, each: impl Fn(u32) -> u32) -> Self {
        self.zip(self, |number, _| each(number))
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, each: impl Fn(u32, u32) -> u32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = each(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u32::wrapping_add)
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        self.zip(other, u32::wrapping_sub)
    }

    /// The same numbers. Passing them through memory keeps the compiler from splitting the vector that
    /// computes them to suit what reads them, which is three times as slow.
    #[inline(always)]
    pub fn whole(self) -> Self {
        black_box(self)
    }

    /// The lanes that hold zero, which few do.
    #[inline(always)]
    pub fn zeros(self) -> LaneSet {
        if self.whole().0.into_iter().min() != Some(0) {
            return 0;
        }
        let numbers = self.whole().0;
        (0..LANES).fold(0, |set, lane| set | LaneSet::from(numbers[lane] == 0) << lane)
    }
}

/// Call this in a loop over `Lanes`. The compiler then cannot vectorise that loop, with slow gathers, and
/// vectorises across the lanes instead.
#[inline(always)]
pub fn keep_in_lanes() {
    black_box(());
}

pub fn members(set: LaneSet) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| set >> lane & 1 == 1)
}
