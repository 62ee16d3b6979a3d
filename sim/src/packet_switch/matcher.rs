//! Pairing free ports: candidates, then proposals, then choices.

use arbiloom_spec::packet_switch::{MAX_PORTS, PacketSwitch};

use super::everyone;
use super::parts::{GUIDED, OVERDUE};
use super::queues::of_class;
use super::requests::{Matrix, Requests, Shown};
use crate::Parts;
use crate::rivals::members;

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
    /// The inputs that have one, and those that had a clock ago.
    matched_inputs: u32,
    pub paired_inputs: u32,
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
            matched_inputs: 0,
            paired_inputs: 0,
        }
    }

    #[inline(always)]
    pub fn tick(
        &mut self,
        spec: &PacketSwitch,
        inputs: &[Shown],
        requests: &Requests,
        pairs: &Matrix,
        [released_inputs, released_outputs]: [u32; 2],
        parts: &mut Parts,
    ) {
        self.paired_inputs = std::mem::take(&mut self.matched_inputs);
        let asked = self.choose();
        self.propose();
        self.find_candidates(spec, inputs, requests, pairs, parts);
        for i in members(self.paired_inputs.into()) {
            let j = inputs[i].paired.trailing_zeros() as usize % MAX_PORTS;
            (self.next_output[i], self.next_input[j]) = (j as u8 + 1, i as u8 + 1);
        }
        self.free_inputs = self.free_inputs & !self.paired_inputs | released_inputs;
        self.free_outputs = self.free_outputs & !asked | released_outputs;
    }

    /// Each free output takes one of its proposals. Gives the outputs that had any.
    #[inline(always)]
    fn choose(&mut self) -> u32 {
        let asked = std::mem::take(&mut self.with_proposals);
        for j in members(asked.into()) {
            let i = first_from(self.next_input[j], std::mem::take(&mut self.proposals[j]));
            self.matched[i] = self.free_outputs & 1 << j;
            self.matched_inputs |= (self.free_outputs >> j & 1) << i;
        }
        asked
    }

    #[inline(always)]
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

    #[inline(always)]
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
