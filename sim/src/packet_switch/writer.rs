//! An input's way in: which beats are kept, and how they fill pages.

use arbiloom_spec::packet_switch::{PAGE_BEATS, PacketSwitch};

use super::parts::{ASTRAY, FULL, REWIND};
use super::queues::{Page, Queue, QueueSet, Queues};
use crate::Parts;

/// What a source offers. The switch carries `payload` without looking at it.
#[derive(Debug, Clone, Copy)]
pub struct Beat<T> {
    /// `tdest`
    pub dest: u8,
    pub is_last: bool,
    /// Bit 0 of `tuser`.
    pub is_bad: bool,
    pub payload: T,
}

/// The beat that was kept a clock ago.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub is_there: bool,
    opens: bool,
    pub closes: bool,
    pub is_last: bool,
}

pub struct Writer<T> {
    /// A switch that drops takes every beat into a register first, from the second clock after reset.
    is_running: bool,
    taken: Option<Beat<T>>,
    is_mid_frame: bool,
    is_discarding: bool,
    pub queue: Queue,
    /// Kept, since a shift of 128 bits on every clock is slow.
    queue_bit: QueueSet,
    /// The beats in the page that is being written, and in the last one that had any.
    filled: u8,
    pub open_beats: u8,
    frame_beats: usize,
    /// The free pages: now, one and two clocks ago, and whether there is surely one.
    free: u32,
    spare: [u32; 2],
    has_page: bool,
    pub kept: Kept,
    pub is_claimed: bool,
    pub is_claimable: bool,
    pub has_dropped: bool,
    /// The pages that join a list on this clock.
    pub push: Option<(Queue, u32)>,
}

impl<T: Copy> Writer<T> {
    pub fn new(spec: &PacketSwitch) -> Self {
        Self {
            is_running: false,
            taken: None,
            is_mid_frame: false,
            is_discarding: false,
            queue: Queue::new(0, 0),
            queue_bit: 0,
            filled: 0,
            open_beats: 0,
            frame_beats: 0,
            free: spec.pages as u32,
            spare: [spec.pages as u32; 2],
            has_page: false,
            kept: Kept::default(),
            is_claimed: false,
            is_claimable: false,
            has_dropped: false,
            push: None,
        }
    }

    #[inline]
    pub fn is_ready(&self, drops: bool) -> bool {
        if drops { self.is_running } else { self.filled > 0 || self.has_page || self.is_discarding }
    }

    /// One clock, with the beat that is `offered`, the reader's `claim` of the open page, and a page that it has
    /// `freed`. Gives the queues that a page is on its way to.
    #[inline(always)]
    pub fn tick<const DROPS: bool>(
        &mut self,
        spec: &PacketSwitch,
        offered: Option<Beat<T>>,
        [claim, freed]: [bool; 2],
        queues: &mut Queues<T>,
        parts: &mut Parts,
    ) -> QueueSet {
        let (before, was_mid_page, was_claimed) =
            (std::mem::take(&mut self.kept), self.filled > 0, self.is_claimed);
        let mut coming = self.push.take().map_or(0, |(queue, _)| queue.bit());
        if !was_claimed && (was_mid_page || before.is_there) {
            coming |= self.queue_bit;
            if before.closes {
                self.close_page::<DROPS>(before.is_last, queues);
            }
        }

        let (free, begins) = (self.free, !self.is_mid_frame);
        let mut beat = offered.filter(|_| self.is_ready(DROPS));
        if offered.is_some() && beat.is_none() && self.is_running {
            parts.used(FULL);
        }
        if DROPS {
            std::mem::swap(&mut beat, &mut self.taken);
        }
        (self.has_dropped, self.is_running) = (false, true);
        if let Some(beat) = beat {
            self.take::<DROPS>(spec, beat, queues, parts);
        }
        self.has_page = self.spare[0] > u32::from(self.kept.opens) + u32::from(before.opens);
        (self.free, self.spare) = (self.free + u32::from(freed), [free, self.spare[0]]);
        if DROPS {
            return 0;
        }
        self.is_claimable = was_mid_page && self.filled > 0 && !was_claimed;
        self.is_claimed = claim || was_claimed && !before.closes;
        if begins && self.kept.is_there { coming | self.queue_bit } else { coming }
    }

    #[inline(always)]
    fn close_page<const DROPS: bool>(&mut self, is_last: bool, queues: &mut Queues<T>) {
        queues.link(self.queue, Page { beats: self.open_beats, is_last });
        let pages = if DROPS { self.frame_beats.div_ceil(PAGE_BEATS) as u32 } else { 1 };
        self.push = (is_last || !DROPS).then_some((self.queue, pages));
    }

    #[inline(always)]
    fn take<const DROPS: bool>(
        &mut self,
        spec: &PacketSwitch,
        beat: Beat<T>,
        queues: &mut Queues<T>,
        parts: &mut Parts,
    ) {
        let opens = self.filled == 0;
        if !self.is_mid_frame {
            let (bits, dest) = (spec.output_bits(), usize::from(beat.dest));
            let output = dest % (1 << bits);
            self.queue = Queue::new(output, (dest >> bits).min(spec.classes - 1));
            self.queue_bit = self.queue.bit();
            (self.is_discarding, self.frame_beats) = (output >= spec.outputs, 0);
            if self.is_discarding {
                parts.used(ASTRAY);
            }
        }
        if DROPS && !self.is_discarding {
            let is_full = opens && (!self.has_page || queues.count_before(self.queue) >= self.spare[1]);
            if is_full {
                parts.used(FULL);
            }
            if is_full || beat.is_last && beat.is_bad {
                self.give_back(queues, parts);
            }
        }
        self.is_mid_frame = !beat.is_last;
        if self.is_discarding {
            (self.filled, self.has_dropped, self.is_discarding) = (0, beat.is_last, !beat.is_last);
            return;
        }
        queues.store(self.queue, beat.payload);
        (self.open_beats, self.frame_beats) = (self.filled + 1, self.frame_beats + 1);
        let closes = beat.is_last || usize::from(self.open_beats) == PAGE_BEATS;
        self.filled = if closes { 0 } else { self.open_beats };
        self.free -= u32::from(opens);
        self.kept = Kept { is_there: true, opens, closes, is_last: beat.is_last };
    }

    #[cold]
    fn give_back(&mut self, queues: &mut Queues<T>, parts: &mut Parts) {
        queues.forget(self.queue, self.frame_beats, self.frame_beats / PAGE_BEATS);
        self.free += self.frame_beats.div_ceil(PAGE_BEATS) as u32;
        self.is_discarding = true;
        if self.frame_beats > PAGE_BEATS {
            parts.used(REWIND);
        }
    }
}
