//! A line's pace, in whole clocks.

use arbiloom_spec::packet_switch::CLOCK_TICKS;

/// Lets at most one thing pass on a clock. While the line stays busy, no fraction of a clock is lost.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pacer {
    /// The first clock on which the line is free.
    pub free: u64,
    /// By how many ticks it is free before that.
    early: u64,
}

impl Pacer {
    /// Something that takes `ticks` starts on clock `now`.
    #[inline]
    pub fn pass(&mut self, now: u64, ticks: u64) {
        let early = if now == self.free { self.early } else { 0 };
        if ticks == CLOCK_TICKS {
            *self = Self { free: now + 1, early };
            return;
        }
        let clocks = ticks.saturating_sub(early).div_ceil(CLOCK_TICKS).max(1);
        *self = Self { free: now + clocks, early: clocks * CLOCK_TICKS + early - ticks };
    }
}
