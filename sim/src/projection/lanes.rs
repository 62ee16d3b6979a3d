//! One number for each of the networks that run side by side.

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

    #[inline(always)]
    pub fn which(self, holds: impl Fn(u32) -> bool) -> LaneSet {
        (0..LANES).fold(0, |set, lane| set | LaneSet::from(holds(self.0[lane])) << lane)
    }
}

pub fn members(set: LaneSet) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| set >> lane & 1 == 1)
}
