//! Which pairs may start. A matrix is a word of outputs for each input.

use arbiloom_spec::packet_switch::{MAX_PORTS, MOST_PASSES, PacketSwitch};

use super::everyone;
use super::queues::{QueueSet, outputs, outranked_by};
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
}

/// What the outputs ask for, with their guard against passing an input over.
pub struct Requests {
    /// Kept only for the free inputs.
    pub request: Matrix,
    pub pressing: u32,
    /// The classes that wait for each output, and those that are less urgent.
    pub wanted: QueueSet,
    outranked: QueueSet,
    /// For each output, the frames that it has started while a more urgent one waited.
    passes: [u32; MAX_PORTS],
    insisting: u32,
    watched: Matrix,
    waiting: u32,
    pub overdue: u32,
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
            wanted: 0,
            outranked: 0,
            passes: [0; MAX_PORTS],
            insisting: 0,
            watched,
            waiting: 0,
            overdue: 0,
            until_tick: spec.patience,
        }
    }

    /// The outputs for which this input has a frame of their most urgent class.
    #[inline]
    pub fn contending(&self, input: &Shown) -> u32 {
        outputs(input.wanted & !self.outranked)
    }

    /// `free` has the inputs that will be on the next clock, and `paired` those that were matched on the last.
    #[inline(always)]
    pub fn tick(
        &mut self,
        spec: &PacketSwitch,
        inputs: &[Shown],
        [room, free, paired]: [u32; 3],
        pairs: &Matrix,
    ) {
        let (wanted, bound) =
            inputs.iter().fold((0, 0), |(wanted, bound), it| (wanted | it.wanted, bound | it.owed));
        let (has_classes, strict) = (spec.classes > 1, self.overdue | self.insisting);
        (self.wanted, self.outranked, self.pressing) = (wanted, outranked_by(wanted), bound | strict);
        let outranked_at_hand =
            has_classes.then(|| outranked_by(members(free.into()).fold(0, |all, i| all | inputs[i].wanted)));
        for i in members(free.into()) {
            let input = &inputs[i];
            let mut starting = self.contending(input) & (self.watched[i] | !self.overdue);
            if let Some(outranked) = outranked_at_hand {
                let at_hand = outputs(input.wanted & !outranked) | pairs[i] & outputs(input.wanted);
                starting = starting & strict | at_hand & !strict;
            }
            let resuming = outputs(input.wanted & input.served) & input.owed;
            self.request[i] = (resuming | starting & !bound) & room;
        }
        if has_classes {
            members(paired.into()).for_each(|i| self.count_pass(&inputs[i]));
        }
        let neglected = if self.waiting | self.overdue == 0 { 0 } else { self.neglected(inputs) };
        if self.until_tick == 0 {
            self.end_period(spec, neglected);
        } else {
            (self.waiting, self.overdue) = (self.waiting & neglected, self.overdue & neglected);
        }
        self.until_tick -= 1;
    }

    #[inline]
    fn count_pass(&mut self, input: &Shown) {
        let (j, is_passed) =
            (input.paired.trailing_zeros() as usize, input.paired & self.contending(input) == 0);
        self.passes[j] = if is_passed { MOST_PASSES.min(self.passes[j] + 1) } else { 0 };
        self.insisting = self.insisting & !input.paired | u32::from(self.passes[j] == MOST_PASSES) << j;
    }

    /// The outputs whose watched input still waits.
    fn neglected(&self, inputs: &[Shown]) -> u32 {
        let watched = inputs.iter().zip(&self.watched);
        watched.fold(0, |all, (input, watched)| all | watched & self.contending(input) & !input.paired)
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
