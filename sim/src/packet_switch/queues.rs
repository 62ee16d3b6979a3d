//! An input's queues: what is in them, and when the reader can know it.

use std::collections::VecDeque;

use arbiloom_spec::packet_switch::{LINK_CLOCKS, MAX_PORTS, PacketSwitch};
use arbiloom_spec::switch::MAX_CLASSES;

use super::parts::LINK;
use crate::Parts;

/// An output and a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Queue(u8);

/// A bit for each queue: class 0's outputs, then class 1's, and so on.
pub type QueueSet = u128;

/// After a page joins an empty list, it is out of reach for this many clocks.
const JOIN_CLOCKS: u64 = 1;
/// Output 0's queues.
const EACH_CLASS: QueueSet = QueueSet::MAX / u32::MAX as QueueSet;

impl Queue {
    #[inline]
    pub fn new(output: usize, class: usize) -> Self {
        Self((class * MAX_PORTS + output) as u8)
    }

    /// The most urgent of this output's queues in `set`, which has one.
    #[inline]
    pub fn first(set: QueueSet, output: usize) -> Self {
        Self::new(output, (set >> output & EACH_CLASS).trailing_zeros() as usize / MAX_PORTS)
    }

    #[inline]
    pub fn class(self) -> u32 {
        u32::from(self.0) / MAX_PORTS as u32
    }

    #[inline]
    pub fn bit(self) -> QueueSet {
        1 << self.0
    }
}

/// The outputs whose queue of this class is in `set`.
#[inline]
pub fn of_class(set: QueueSet, class: usize) -> u32 {
    (set >> (class * MAX_PORTS)) as u32
}

/// Every queue of these outputs.
#[inline]
pub fn of_outputs(outputs: u32) -> QueueSet {
    QueueSet::from(outputs) * EACH_CLASS
}

/// The outputs that have a queue in `set`.
#[inline]
pub fn outputs(set: QueueSet) -> u32 {
    (0..MAX_CLASSES).fold(0, |outputs, class| outputs | of_class(set, class))
}

/// The queues for whose output `set` has a more urgent one.
#[inline]
pub fn outranked_by(set: QueueSet) -> QueueSet {
    (1..MAX_CLASSES).fold(0, |outranked, classes| outranked | set << (classes * MAX_PORTS))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Page {
    pub beats: u8,
    pub is_last: bool,
}

struct List<T> {
    beats: VecDeque<T>,
    pages: VecDeque<Page>,
    /// The pages that have joined the list.
    count: u32,
    /// The clock on which that last changed, and what it was before.
    changed: (u64, u32),
    /// The clock from which the first page is at hand.
    head_due: u64,
}

pub struct Queues<T> {
    lists: Vec<List<T>>,
    pub listed: QueueSet,
    /// Counted from 1.
    now: u64,
}

impl<T: Copy> Queues<T> {
    pub fn new(spec: &PacketSwitch) -> Self {
        let list = |_| List {
            beats: VecDeque::new(),
            pages: VecDeque::new(),
            count: 0,
            changed: (0, 0),
            head_due: 0,
        };
        Self { lists: (0..spec.classes * MAX_PORTS).map(list).collect(), listed: 0, now: 1 }
    }

    #[inline]
    pub fn count(&self, queue: Queue) -> u32 {
        self.lists[usize::from(queue.0)].count
    }

    /// That count a clock ago.
    #[inline]
    pub fn count_before(&self, queue: Queue) -> u32 {
        let &List { count, changed: (clock, before), .. } = &self.lists[usize::from(queue.0)];
        if clock + 1 == self.now { before } else { count }
    }

    #[inline]
    pub fn has_head(&self, queue: Queue) -> bool {
        let list = &self.lists[usize::from(queue.0)];
        list.count > 0 && self.now >= list.head_due
    }

    #[inline(always)]
    pub fn store(&mut self, queue: Queue, beat: T) {
        self.list(queue).beats.push_back(beat);
    }

    #[inline]
    pub fn link(&mut self, queue: Queue, page: Page) {
        self.list(queue).pages.push_back(page);
    }

    /// Takes back the last `beats` that were stored, and the last `pages` that were linked.
    pub fn forget(&mut self, queue: Queue, beats: usize, pages: usize) {
        let list = self.list(queue);
        list.beats.truncate(list.beats.len() - beats);
        list.pages.truncate(list.pages.len() - pages);
    }

    #[inline]
    pub fn next_page(&mut self, queue: Queue) -> Page {
        self.list(queue).pages.pop_front().expect("a list with a head has a page")
    }

    #[inline(always)]
    pub fn next_beat(&mut self, queue: Queue) -> T {
        self.list(queue).beats.pop_front().expect("the reader never overtakes the writer")
    }

    /// One clock, on which pages may join a list and leave one.
    #[inline(always)]
    pub fn tick(&mut self, push: Option<(Queue, u32)>, pop: Option<Queue>, parts: &mut Parts) {
        let now = self.now;
        if let Some(queue) = pop {
            let list = self.list(queue);
            (list.changed, list.head_due) = ((now, list.count), now + 1 + LINK_CLOCKS as u64);
            list.count -= 1;
            if list.count == 0 { self.listed &= !queue.bit() } else { parts.used(LINK) }
        }
        if let Some((queue, pages)) = push {
            let list = self.list(queue);
            if pop != Some(queue) {
                list.changed = (now, list.count);
            }
            list.count += pages;
            if list.count == pages {
                list.head_due = now + 1 + JOIN_CLOCKS;
                self.listed |= queue.bit();
            }
        }
        self.now += 1;
    }

    #[inline]
    fn list(&mut self, queue: Queue) -> &mut List<T> {
        &mut self.lists[usize::from(queue.0)]
    }
}
