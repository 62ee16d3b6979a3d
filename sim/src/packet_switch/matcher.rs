//! Which pairs may start, and which do. A matrix is a word of outputs for each input.

use arbiloom_spec::packet_switch::{MAX_PORTS, PacketSwitch};

use super::everyone;
use super::parts::{GUIDED, OVERDUE};
use super::queues::{QueueSet, of_class};
use crate::Parts;
use crate::rivals::members;

pub type Matrix = [u32; MAX_PORTS];

/// What one input shows on a clock.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub wanted: QueueSet,
    /// The queue that each output would get.
    pub served: QueueSet,
    pub owed: u32,
    /// The output that it was matched to on the last clock.
    pub paired: u32,
    pub released: u32,
}

/// What the outputs ask for, with their guard against passing an input over.
pub struct Requests {
    pub request: Matrix,
    pub pressing: u32,
    /// The crosspoints where a frame of its output's most urgent class waited on the last clock.
    pub contending: Matrix,
    watched: Matrix,
    waiting: u32,
    overdue: u32,
    /// The clocks until a period ends.
    until_tick: u32,
}

impl Requests {
    pub fn new(spec: &PacketSwitch) -> Self {
        let (mut watched, none) = ([0; MAX_PORTS], [0; MAX_PORTS]);
        watched[0] = everyone(spec.outputs);
        Self {
            request: none,
            pressing: 0,
            contending: none,
            watched,
            waiting: 0,
            overdue: 0,
            until_tick: spec.patience,
        }
    }

    #[inline]
    pub fn tick(&mut self, spec: &PacketSwitch, inputs: &[Shown], room: u32) {
        let (wanted, bound) =
            inputs.iter().fold((0, 0), |(wanted, bound), it| (wanted | it.wanted, bound | it.owed));
        let mut neglected = 0;
        for (i, input) in inputs.iter().enumerate() {
            let (mut contending, mut resuming, mut claimed) = (0, 0, 0);
            for class in 0..spec.classes {
                contending |= of_class(input.wanted, class) & !claimed;
                resuming |= of_class(input.wanted & input.served, class) & input.owed;
                claimed |= of_class(wanted, class);
            }
            self.request[i] = (resuming | contending & !bound & (self.watched[i] | !self.overdue)) & room;
            self.contending[i] = contending & room;
            neglected |= self.watched[i] & contending & !input.paired;
        }
        self.pressing = bound | self.overdue;
        if self.until_tick == 0 {
            self.end_period(spec, neglected);
        } else {
            (self.waiting, self.overdue) = (self.waiting & neglected, self.overdue & neglected);
        }
        self.until_tick -= 1;
    }

    #[cold]
    fn end_period(&mut self, spec: &PacketSwitch, neglected: u32) {
        let (moving, before) = (everyone(spec.outputs) & !self.waiting, self.watched);
        for i in 0..spec.inputs {
            self.watched[i] = before[i] & !moving | before[(i + spec.inputs - 1) % spec.inputs] & moving;
        }
        self.overdue = (self.overdue | self.waiting) & neglected;
        (self.waiting, self.until_tick) = (self.waiting & neglected | moving, spec.patience);
    }
}

pub struct Matcher {
    free_inputs: u32,
    free_outputs: u32,
    /// For each input, the outputs that are its candidates; and the inputs that have any.
    candidates: Matrix,
    with_candidates: u32,
    /// For each output, the inputs that propose to it; and the outputs that have any.
    proposals: Matrix,
    with_proposals: u32,
    /// The inputs that proposed one and two clocks ago.
    awaiting: [u32; 2],
    /// Each port's round-robin pointer.
    next_input: [u8; MAX_PORTS],
    next_output: [u8; MAX_PORTS],
    /// Each input's new output, as a bit.
    pub matched: Matrix,
}

impl Matcher {
    pub fn new(spec: &PacketSwitch) -> Self {
        Self {
            free_inputs: everyone(spec.inputs),
            free_outputs: everyone(spec.outputs),
            candidates: [0; MAX_PORTS],
            with_candidates: 0,
            proposals: [0; MAX_PORTS],
            with_proposals: 0,
            awaiting: [0; 2],
            next_input: [0; MAX_PORTS],
            next_output: [0; MAX_PORTS],
            matched: [0; MAX_PORTS],
        }
    }

    #[inline]
    pub fn tick(
        &mut self,
        spec: &PacketSwitch,
        inputs: &[Shown],
        requests: &Requests,
        pairs: &Matrix,
        parts: &mut Parts,
    ) {
        let asked = self.choose();
        self.propose();
        self.find_candidates(spec, inputs, requests, pairs, parts);
        self.free_outputs &= !asked;
        let mut released = 0;
        for (i, input) in inputs.iter().enumerate() {
            if input.paired != 0 {
                let j = input.paired.trailing_zeros() as usize % MAX_PORTS;
                (self.next_output[i], self.next_input[j]) = (j as u8 + 1, i as u8 + 1);
                self.free_inputs &= !(1 << i);
            }
            self.free_inputs |= u32::from(input.released != 0) << i;
            released |= input.released;
        }
        self.free_outputs |= released;
    }

    /// Each free output takes one of its proposals. Gives the outputs that had any.
    #[inline]
    fn choose(&mut self) -> u32 {
        let asked = std::mem::take(&mut self.with_proposals);
        for j in members(asked.into()) {
            let i = first_from(self.next_input[j], std::mem::take(&mut self.proposals[j]));
            self.matched[i] = self.free_outputs & 1 << j;
        }
        asked
    }

    #[inline]
    fn propose(&mut self) {
        let is_ready = self.free_inputs & !(self.awaiting[0] | self.awaiting[1]);
        let proposing = std::mem::take(&mut self.with_candidates) & is_ready;
        for i in members(proposing.into()) {
            let j = first_from(self.next_output[i], self.candidates[i]);
            self.proposals[j] |= 1 << i;
            self.with_proposals |= 1 << j;
        }
        self.awaiting = [proposing, self.awaiting[0]];
    }

    #[inline]
    fn find_candidates(
        &mut self,
        spec: &PacketSwitch,
        inputs: &[Shown],
        requests: &Requests,
        pairs: &Matrix,
        parts: &mut Parts,
    ) {
        let possible = |i: usize| requests.request[i] & self.free_outputs;
        let narrow =
            |among: u32, preferred: u32| if among & preferred != 0 { among & preferred } else { among };
        let guided = members(self.free_inputs.into()).fold(0, |guided, i| guided | possible(i) & pairs[i]);
        if guided != 0 {
            parts.used(GUIDED);
        }
        for i in members(self.free_inputs.into()) {
            let mut row = possible(i) & requests.pressing;
            if row == 0 {
                let urgent = (0..spec.classes - 1)
                    .fold(possible(i), |among, class| narrow(among, of_class(inputs[i].served, class)));
                row = narrow(urgent, pairs[i]) & (pairs[i] | !guided);
            } else if row & requests.overdue != 0 {
                parts.used(OVERDUE);
            }
            self.candidates[i] = row;
            self.with_candidates |= u32::from(row != 0) << i;
        }
    }
}

/// The first member of `set` from `start` on, going around.
#[inline]
fn first_from(start: u8, set: u32) -> usize {
    (u32::from(start) + set.rotate_right(start.into()).trailing_zeros()) as usize % MAX_PORTS
}
