//! One output: the beats on their way to it, its FIFO, and the beat on offer.

use arbiloom_spec::packet_switch::FIFO_BEATS;

/// From reading a beat to writing it into the FIFO.
const CROSSING_CLOCKS: u32 = 4;
/// Enough for the FIFO, the beats on their way and the one on offer.
const RING: usize = 2 * FIFO_BEATS;

#[derive(Debug, Clone, Copy, Default)]
pub struct Departure<T> {
    pub input: u8,
    pub payload: T,
}

pub struct Output<T> {
    /// Each beat, by its number since reset.
    beats: [Departure<T>; RING],
    /// The number of the latest beat that was sent, and of the latest that was offered.
    sent: usize,
    offered: usize,
    is_offering: bool,
    /// A bit for each clock, from this one on, that writes a beat into the FIFO.
    on_their_way: u32,
    pub in_fifo: usize,
}

impl<T: Copy + Default> Output<T> {
    pub fn new() -> Self {
        let beats = [Departure::default(); RING];
        Self { beats, sent: 0, offered: 0, is_offering: false, on_their_way: 0, in_fifo: 0 }
    }

    #[inline]
    pub fn offer(&self) -> Option<&Departure<T>> {
        self.is_offering.then(|| &self.beats[self.offered % RING])
    }

    /// An input reads this beat on the present clock.
    #[inline]
    pub fn send(&mut self, beat: Departure<T>) {
        self.sent += 1;
        self.beats[self.sent % RING] = beat;
        self.on_their_way |= 1 << CROSSING_CLOCKS;
    }

    #[inline]
    pub fn tick(&mut self, is_ready: bool) {
        if is_ready || !self.is_offering {
            self.is_offering = self.in_fifo > 0;
            self.offered += usize::from(self.is_offering);
            self.in_fifo -= usize::from(self.is_offering);
        }
        self.in_fifo += self.on_their_way as usize & 1;
        self.on_their_way >>= 1;
        assert!(self.in_fifo < FIFO_BEATS, "an output's FIFO overflows");
    }
}
