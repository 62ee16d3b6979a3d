//! An input's way out: from a match to the beats of a frame.

use arbiloom_spec::packet_switch::{PAGE_BEATS, RELEASE_BEATS};

use super::parts::{DRY, NO_ROOM};
use super::queues::{Page, Queue};
use super::writer::Kept;
use crate::Parts;

/// What it is doing about the frame's next page.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Free,
    /// For the first page since its match, which is sure to come.
    SeekingFirst,
    SeekingNext,
    /// It took this page a clock ago, and whether that was the first.
    Took(Page, bool),
    /// The page that it took is still being written.
    Following,
    /// The last page was full, and the frame goes on.
    Between,
    /// It has stopped seeking.
    GaveUp,
    /// The frame's last page is taken.
    Closing,
}

pub struct Reader {
    step: Step,
    /// The output that it seeks a page for, as a bit; none while it does not seek.
    pub seeking: u32,
    /// The output that it reads for, as a bit, and the queue.
    dest: u32,
    pub queue: Queue,
    /// The outputs that have had part of a frame.
    pub owed: u32,
    is_releasing: bool,
    pub is_freeing: bool,
    has_room: bool,
    /// The beats that it may read, and those that it has read of the present page.
    left: u8,
    read: u8,
}

/// What the reader hears on a clock.
pub struct Heard {
    /// The output that it is given, as a bit.
    pub matched: u32,
    pub room: u32,
    /// The page that it seeks, if that is there.
    pub found: Option<(Queue, Page)>,
    /// What was added a clock ago to a page that it has claimed.
    pub claimed: Option<Kept>,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            step: Step::Free,
            seeking: 0,
            dest: 0,
            queue: Queue::new(0, 0),
            owed: 0,
            is_releasing: false,
            is_freeing: false,
            has_room: false,
            left: 0,
            read: 0,
        }
    }

    /// The output that is freed on this clock, as a bit.
    #[inline]
    pub fn released(&self) -> Option<u32> {
        self.is_releasing.then_some(self.dest)
    }

    /// The outputs whose class must not change.
    #[inline]
    pub fn holding(&self) -> u32 {
        self.owed | self.seeking | if matches!(self.step, Step::Took(..)) { self.dest } else { 0 }
    }

    /// Whether its claim could pass on to the frame's next page.
    #[inline]
    pub fn can_follow(&self) -> bool {
        self.has_room && self.step == Step::Following && (2..PAGE_BEATS).contains(&usize::from(self.left))
    }

    /// The output that it reads a beat for on this clock, if any.
    #[inline]
    pub fn reads_for(&self) -> Option<usize> {
        (self.left > 0 || matches!(self.step, Step::Took(..))).then(|| self.dest.trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn tick(&mut self, heard: Heard, parts: &mut Parts) {
        let (had_left, had_room) =
            (self.left, std::mem::replace(&mut self.has_room, self.dest & heard.room != 0));
        self.count_beats(heard.claimed);
        self.is_releasing = false;
        self.step = match self.step {
            Step::Free if heard.matched != 0 => {
                self.seeking = heard.matched;
                Step::SeekingFirst
            }
            Step::SeekingFirst | Step::SeekingNext => self.seek(heard.found, had_left),
            Step::Took(page, _) => {
                self.owed |= self.dest;
                self.after_page(page.is_last, heard.claimed)
            }
            Step::Following => self.after_page(false, heard.claimed),
            Step::Between if had_room && usize::from(had_left) < PAGE_BEATS => {
                self.seeking = self.dest;
                Step::SeekingNext
            }
            Step::Between if !had_room && usize::from(had_left) <= RELEASE_BEATS + 1 => {
                parts.used(NO_ROOM);
                self.release()
            }
            Step::GaveUp => {
                parts.used(DRY);
                self.release()
            }
            Step::Closing => self.close(),
            waiting => waiting,
        };
    }

    #[inline(always)]
    fn count_beats(&mut self, claimed: Option<Kept>) {
        if let Step::Took(page, is_first) = self.step {
            self.left += page.beats;
            self.read = if is_first { 0 } else { self.read };
        }
        self.is_freeing = self.left > 0 && self.read == 0;
        if self.left > 0 {
            (self.left, self.read) = (self.left - 1, (self.read + 1) % PAGE_BEATS as u8);
        }
        self.left += u8::from(claimed.is_some_and(|kept| kept.is_there));
    }

    #[inline(always)]
    fn seek(&mut self, found: Option<(Queue, Page)>, had_left: u8) -> Step {
        self.dest = self.seeking;
        let step = match found {
            Some((queue, page)) => {
                self.queue = queue;
                Step::Took(page, self.step == Step::SeekingFirst)
            }
            None if self.step == Step::SeekingNext && had_left == 0 => Step::GaveUp,
            None => return self.step,
        };
        self.seeking = 0;
        step
    }

    #[inline(always)]
    fn after_page(&mut self, is_last: bool, claimed: Option<Kept>) -> Step {
        match claimed {
            Some(kept) if !kept.closes => Step::Following,
            _ if claimed.map_or(is_last, |kept| kept.is_last) => {
                self.owed &= !self.dest;
                self.close()
            }
            _ => Step::Between,
        }
    }

    #[inline]
    fn close(&mut self) -> Step {
        if usize::from(self.left) <= RELEASE_BEATS { self.release() } else { Step::Closing }
    }

    #[inline]
    fn release(&mut self) -> Step {
        self.is_releasing = true;
        Step::Free
    }
}
