//! An input's queues: what is in them, and when the reader can know it.

use std::collections::VecDeque;

use arbiloom_spec::packet_switch::{LINK_CLOCKS, MAX_PORTS, PacketSwitch};

use super::parts::LINK;
use crate::Parts;

/// An output and a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Queue(u8);

/// A bit for each queue: class 0's outputs, then class 1's, and so on.
pub type QueueSet = u128;

impl Queue {
    #[inline]
    pub fn new(output: usize, class: usize) -> Self {
        Self((class * MAX_PORTS + output) as u8)
    }

    /// The most urgent of this output's queues in `set`, which has one.
    #[inline]
    pub fn first(set: QueueSet, output: usize) -> Self {
        const EACH_CLASS: QueueSet = QueueSet::MAX / u32::MAX as QueueSet;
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
}

pub struct Queues<T> {
    lists: Vec<List<T>>,
    pub listed: QueueSet,
    pub wanted: QueueSet,
    /// The lists whose first page is at hand, and those whose will be in one clock, in two and so on.
    pub has_head: QueueSet,
    heads_due: [QueueSet; LINK_CLOCKS],
    /// The free pages as they seemed a clock ago, and the counts that have changed since, as they were.
    spare_before: u32,
    counts_before: [Option<(Queue, u32)>; 2],
}

impl<T: Copy> Queues<T> {
    pub fn new(spec: &PacketSwitch) -> Self {
        let list = |_| List { beats: VecDeque::new(), pages: VecDeque::new(), count: 0 };
        Self {
            lists: (0..spec.classes * MAX_PORTS).map(list).collect(),
            listed: 0,
            wanted: 0,
            has_head: 0,
            heads_due: [0; LINK_CLOCKS],
            spare_before: spec.pages as u32,
            counts_before: [None; 2],
        }
    }

    #[inline]
    pub fn count(&self, queue: Queue) -> u32 {
        self.lists[usize::from(queue.0)].count
    }

    /// Whether it had as many pages as were free, a clock ago.
    pub fn is_crowded(&self, queue: Queue) -> bool {
        let changed = self.counts_before.iter().flatten().find(|(changed, _)| *changed == queue);
        changed.map_or(self.count(queue), |&(_, count)| count) >= self.spare_before
    }

    #[inline]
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

    #[inline]
    pub fn next_beat(&mut self, queue: Queue) -> T {
        self.list(queue).beats.pop_front().expect("the reader never overtakes the writer")
    }

    /// One clock, on which pages may join a list and leave one.
    #[inline]
    pub fn tick(
        &mut self,
        push: Option<(Queue, u32)>,
        pop: Option<Queue>,
        coming: QueueSet,
        spare: u32,
        parts: &mut Parts,
    ) {
        self.wanted = self.listed | coming;
        self.has_head |= self.heads_due[0];
        self.heads_due = std::array::from_fn(|clocks| *self.heads_due.get(clocks + 1).unwrap_or(&0));
        (self.spare_before, self.counts_before) = (spare, [None; 2]);
        if let Some(queue) = pop {
            self.counts_before[0] = Some((queue, self.count(queue)));
            self.list(queue).count -= 1;
            self.has_head &= !queue.bit();
            if self.count(queue) == 0 {
                self.listed &= !queue.bit();
            } else {
                self.heads_due[LINK_CLOCKS - 1] = queue.bit();
                parts.used(LINK);
            }
        }
        if let Some((queue, pages)) = push {
            self.counts_before[1] = Some((queue, self.count(queue)));
            self.heads_due[0] |= queue.bit() & !self.listed;
            self.list(queue).count += pages;
            self.listed |= queue.bit();
        }
    }

    #[inline]
    fn list(&mut self, queue: Queue) -> &mut List<T> {
        &mut self.lists[usize::from(queue.0)]
    }
}
