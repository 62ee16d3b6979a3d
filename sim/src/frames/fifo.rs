//! The yardstick: one FIFO at each input, and a round-robin arbiter at each output.
//!
//! It is as good as such a crossbar can be. It has the core's buffer, uses every beat of it, and leaves no idle
//! clock between frames.

use std::collections::VecDeque;

use arbiloom_spec::packet_switch::{MAX_PORTS, PAGE_BEATS, PacketSwitch, WhenFull};

use super::Registered;
use super::label::Label;
use crate::packet_switch::Beat;

pub struct PlainCrossbar {
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    room: usize,
    drops: bool,
    dropped: u32,
    output_mask: u8,
}

#[derive(Clone, Default)]
struct Input {
    /// Each with its output.
    beats: VecDeque<(u8, Label)>,
    /// Those at the back that cannot leave yet, as their frame may be dropped.
    held: usize,
    is_discarding: bool,
}

#[derive(Clone, Default)]
struct Output {
    offer: Option<Label>,
    /// The input whose frame it is in the middle of, and the one whose turn is next.
    bound: Option<u32>,
    turn: u32,
}

impl PlainCrossbar {
    pub fn new(switch: &PacketSwitch) -> Self {
        Self {
            inputs: vec![Input::default(); switch.inputs],
            outputs: vec![Output::default(); switch.outputs],
            room: switch.pages * PAGE_BEATS,
            drops: switch.when_full == WhenFull::Drop,
            dropped: 0,
            output_mask: (1 << switch.output_bits()) - 1,
        }
    }
}

impl Registered for PlainCrossbar {
    #[inline]
    fn frames_dropped(&self) -> u32 {
        self.dropped
    }

    #[inline]
    fn offer(&self, output: usize) -> Option<Label> {
        self.outputs[output].offer
    }

    #[inline(always)]
    fn tick(&mut self, mut offered: impl FnMut(usize, bool) -> Option<Beat<Label>>, sinks: u32) {
        let mut requests = [0u32; MAX_PORTS];
        self.dropped = 0;
        for (i, input) in self.inputs.iter_mut().enumerate() {
            if input.beats.len() > input.held {
                requests[usize::from(input.beats[0].0)] |= 1 << i;
            }
            let fits = input.beats.len() < self.room;
            match offered(i, fits || self.drops).map(|it| (it.dest & self.output_mask, it.payload)) {
                Some(beat) if self.drops => self.dropped += u32::from(input.store_whole(beat, fits)),
                Some(beat) if fits => input.beats.push_back(beat),
                _ => {}
            }
        }
        for (j, (output, requests)) in self.outputs.iter_mut().zip(requests).enumerate() {
            if output.offer.is_some() && sinks >> j & 1 == 0 {
                continue;
            }
            let first = || (output.turn + requests.rotate_right(output.turn).trailing_zeros()) % u32::BITS;
            let input = output.bound.unwrap_or_else(first);
            let beat = (requests >> input & 1 == 1).then(|| self.inputs[input as usize].beats.pop_front());
            output.offer = beat.flatten().map(|(_, label)| label);
            if let Some(label) = &output.offer {
                (output.bound, output.turn) = ((!label.is_last()).then_some(input), input + 1);
            }
        }
    }
}

impl Input {
    /// Tells whether this beat ends a frame that is dropped.
    #[inline]
    fn store_whole(&mut self, (output, label): (u8, Label), fits: bool) -> bool {
        if fits && !self.is_discarding {
            self.beats.push_back((output, label));
            self.held = if label.is_last() { 0 } else { self.held + 1 };
            return false;
        }
        self.beats.truncate(self.beats.len() - std::mem::take(&mut self.held));
        self.is_discarding = !label.is_last();
        label.is_last()
    }
}
