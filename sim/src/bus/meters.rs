//! The counters of each stream's frames and bytes.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::{METER_CLOCKS, METER_STRIDE, Side};

use super::wiring::Handshake;
use crate::{Frame, Pin};

/// Frames, drops and bytes.
type Counts = [u64; 3];

pub struct Meter {
    address: u32,
    number: usize,
    handshake: Handshake,
    keep: Pin,
    keep_bits: usize,
    last: Pin,
    dropped: Option<Pin>,
    counts: Counts,
    /// What the latest clocks add, the oldest first.
    pending: [Counts; METER_CLOCKS - 1],
    /// The count that was written to on the last clock.
    clearing: Option<usize>,
}

impl Meter {
    pub fn of_side<'a>(side: &'a Side, core: &'a Ports) -> impl Iterator<Item = Self> {
        (0..side.count).map(|number| Self {
            address: side.meter_base() + METER_STRIDE * number as u32,
            number,
            handshake: Handshake::new(core, &side.vector("t")),
            keep: Pin::new(core, &side.vector("tkeep")),
            keep_bits: side.width("tkeep"),
            last: Pin::new(core, &side.vector("tlast")),
            dropped: side.is_input().then(|| Pin::new(core, "dropped")),
            counts: Counts::default(),
            pending: Default::default(),
            clearing: None,
        })
    }

    pub fn reset(&mut self) {
        (self.counts, self.pending, self.clearing) = Default::default();
    }

    /// The word at a byte address, if it is one of these.
    pub fn read(&self, address: u32) -> Option<u32> {
        let [frames, drops, bytes] = self.counts;
        Some([frames, drops, bytes, bytes >> 32][self.word(address)?] as u32)
    }

    /// One clock, with the address of any write that is due.
    pub fn tick(&mut self, core: &Frame, written: Option<u32>) {
        self.counts
            .iter_mut()
            .zip(self.pending[0])
            .for_each(|(count, more)| *count = count.wrapping_add(more));
        self.clearing.inspect(|&count| self.counts[count] = 0);
        self.clearing = written.and_then(|address| Some(self.word(address)?.min(2)));
        let bit = |pin| core.field(pin, self.number, 1);
        let moves = bit(self.handshake.valid) & bit(self.handshake.ready);
        let bytes = u64::from(core.field(self.keep, self.number, self.keep_bits).count_ones());
        self.pending[0] = [moves & bit(self.last), self.dropped.map_or(0, bit), moves * bytes];
        self.pending.rotate_left(1);
    }

    fn word(&self, address: u32) -> Option<usize> {
        address
            .checked_sub(self.address)
            .filter(|&offset| offset < METER_STRIDE)
            .map(|offset| offset as usize / 4)
    }
}
