//! The core at its ports. Each beat is learned from the moment that it is taken, by the plain
//! algorithm: the pipeline shows only as a delay.

use std::collections::VecDeque;

use arbiloom_spec::sarsa::{LINK_SPACING, Pipeline, Sarsa};

use super::pins::{Pins, TablePins};
use super::{Control, Learner};
use crate::{Frame, Model, Pin};

/// The SARSA core, clock by clock.
pub struct CoreModel {
    sarsa: Sarsa,
    pins: Pins,
    learners: Vec<Learner>,
    clock: u64,
    /// The first clock after the last beat's replays.
    free_at: u64,
    /// The first clock on which each link may come again.
    link_free_at: Vec<u64>,
    /// Whether an answer was offered and not taken on the previous clock.
    was_refused: bool,
    /// Link and class, with the clock from which they are offered.
    answers: VecDeque<(u64, (u64, u64))>,
    /// Table values, with their clocks.
    replies: VecDeque<(u64, u32)>,
}

impl CoreModel {
    pub fn new(sarsa: &Sarsa) -> Self {
        Self {
            sarsa: sarsa.clone(),
            pins: Pins::new(sarsa),
            learners: (0..sarsa.links as u64).map(|link| Learner::new(sarsa, link)).collect(),
            clock: 0,
            free_at: 0,
            link_free_at: vec![0; sarsa.links],
            was_refused: false,
            answers: VecDeque::new(),
            replies: VecDeque::new(),
        }
    }

    /// A number past the last link means the last link.
    fn link(&self, frame: &Frame, pin: Pin) -> usize {
        (frame.get(pin) as usize).min(self.sarsa.links - 1)
    }

    fn is_free(&self, frame: &Frame, link: Pin) -> bool {
        !frame.is_high(self.pins.rst)
            && self.clock >= self.free_at.max(self.link_free_at[self.link(frame, link)])
    }

    /// Takes a link for a beat or a request, and gives the clock of the result.
    fn occupy(&mut self, link: usize) -> u64 {
        if self.sarsa.pipeline == Pipeline::Interleaved {
            self.link_free_at[link] = self.clock + LINK_SPACING as u64;
        }
        self.clock + self.sarsa.latency() as u64
    }

    fn due<T: Copy>(&self, queue: &VecDeque<(u64, T)>) -> Option<T> {
        queue.front().filter(|(clock, _)| *clock <= self.clock).map(|&(_, item)| item)
    }

    fn take_beat(&mut self, frame: &Frame) {
        let (pins, link) = (&self.pins, self.link(frame, self.pins.in_link));
        let control = Control {
            frozen: pins.freeze.is_some_and(|pin| frame.is_high(pin)),
            epsilon: pins.epsilon.map(|pin| frame.get(pin) as u32),
        };
        let class = self.learners[link].step(&pins.read_slot(frame), control);
        let due = self.occupy(link);
        self.answers.push_back((due, (link as u64, class as u64)));
        self.free_at = self.clock + self.sarsa.beat_clocks() as u64;
    }

    fn take_request(&mut self, frame: &Frame, pins: TablePins) {
        let (link, entry) = (self.link(frame, pins.link), frame.get(pins.entry) as usize);
        let due = self.occupy(link);
        let is_used = entry % self.sarsa.entry_stride() < self.sarsa.columns();
        let place = self.learners[link].table_mut().get_mut(entry).filter(|_| is_used);
        self.replies.push_back((due, place.as_deref().copied().unwrap_or(0)));
        if let Some(place) = place.filter(|_| frame.is_high(pins.write)) {
            *place = frame.get(pins.wdata) as u32;
        }
    }
}

impl Model for CoreModel {
    fn settle(&self, frame: &mut Frame) {
        let pins = &self.pins;
        let is_asked = pins.table.is_some_and(|table| frame.is_high(table.valid));
        frame.set(pins.in_ready, self.is_free(frame, pins.in_link) && !self.was_refused && !is_asked);
        let answer = self.due(&self.answers);
        let (link, class) = answer.unwrap_or_default();
        frame.set(pins.out_valid, answer.is_some());
        frame.set(pins.out_link, link);
        frame.set(pins.out_class, class);
        if let Some(table) = pins.table {
            let reply = self.due(&self.replies);
            frame.set(table.ready, self.is_free(frame, table.link));
            frame.set(table.rvalid, reply.is_some());
            frame.set(table.rdata, reply.unwrap_or(0));
        }
    }

    fn tick(&mut self, frame: &Frame) {
        if self.pins.gives(frame) {
            self.answers.pop_front();
        }
        if self.due(&self.replies).is_some() {
            self.replies.pop_front();
        }
        self.was_refused = frame.is_high(self.pins.out_valid) && !frame.is_high(self.pins.out_ready);
        if self.pins.takes(frame) {
            self.take_beat(frame);
        }
        if let Some(table) =
            self.pins.table.filter(|table| frame.is_high(table.valid) && frame.is_high(table.ready))
        {
            self.take_request(frame, table);
        }
        if frame.is_high(self.pins.rst) {
            self.was_refused = false;
            self.answers.clear();
            self.replies.clear();
            self.learners.iter_mut().for_each(Learner::restart);
        }
        self.clock += 1;
    }
}
