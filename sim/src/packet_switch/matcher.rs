//! Which pairs may start, and which do. A matrix is a word of outputs for each input.

use arbiloom_spec::packet_switch::{MAX_PORTS, MOST_PASSES, PacketSwitch};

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
    /// The classes that waited for each output on the last clock.
    pub wanted: QueueSet,
    /// For each output, the frames that it has started while a more urgent one waited.
    passes: [u32; MAX_PORTS],
    insisting: u32,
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
            wanted: 0,
            passes: [0; MAX_PORTS],
            insisting: 0,
            watched,
            waiting: 0,
            overdue: 0,
            until_tick: spec.patience,
        }
    }

    /// `free` has the inputs that will be on the next clock.
    #[inline]
    pub fn tick(&mut self, spec: &PacketSwitch, inputs: &[Shown], [room, free]: [u32; 2], pairs: &Matrix) {
        let (wanted, bound) =
            inputs.iter().fold((0, 0), |(wanted, bound), it| (wanted | it.wanted, bound | it.owed));
        let of_free =
            (spec.classes > 1).then(|| members(free.into()).fold(0, |all, i| all | inputs[i].wanted));
        let (mut neglected, strict) = (0, self.overdue | self.insisting);
        self.pressing = bound | strict;
        for (i, input) in inputs.iter().enumerate() {
            let contending = most_urgent(spec, input.wanted, wanted);
            let mut starting = contending & (self.watched[i] | !self.overdue);
            if let Some(of_free) = of_free {
                let own = if free >> i & 1 == 1 { most_urgent(spec, input.wanted, of_free) } else { 0 };
                starting =
                    starting & strict | (own | pairs[i] & most_urgent(spec, input.wanted, 0)) & !strict;
                self.count_pass(input.paired, contending);
            }
            let resuming = most_urgent(spec, input.wanted & input.served, 0) & input.owed;
            self.request[i] = (resuming | starting & !bound) & room;
            self.contending[i] = contending & room;
            neglected |= self.watched[i] & contending & !input.paired;
        }
        self.wanted = wanted;
        if self.until_tick == 0 {
            self.end_period(spec, neglected);
        } else {
            (self.waiting, self.overdue) = (self.waiting & neglected, self.overdue & neglected);
        }
        self.until_tick -= 1;
    }

    #[inline]
    fn count_pass(&mut self, paired: u32, contending: u32) {
        for j in members(paired.into()) {
            self.passes[j] = if paired & contending != 0 { 0 } else { MOST_PASSES.min(self.passes[j] + 1) };
            self.insisting = self.insisting & !paired | u32::from(self.passes[j] == MOST_PASSES) << j;
        }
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

/// The outputs for which one of `own` queues waits, and none of `others` that is more urgent.
#[inline]
fn most_urgent(spec: &PacketSwitch, own: QueueSet, others: QueueSet) -> u32 {
    let step = |(chosen, claimed): (u32, u32), class| {
        (chosen | of_class(own, class) & !claimed, claimed | of_class(others, class))
    };
    (0..spec.classes).fold((0, 0), step).0
}

pub struct Matcher {
    pub free_inputs: u32,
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
                let unclaimed = narrow(possible(i), pairs[i]) & (pairs[i] | !guided);
                row = (0..spec.classes - 1)
                    .fold(unclaimed, |among, class| narrow(among, of_class(inputs[i].served, class)));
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
