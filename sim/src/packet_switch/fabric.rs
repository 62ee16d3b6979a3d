//! The whole switch: its inputs, its outputs and what pairs them.

use arbiloom_spec::packet_switch::{MAX_PORTS, PacketSwitch, ROOM_BEATS, START_BEATS, WhenFull};
use itertools::izip;

use super::adviser::Adviser;
use super::everyone;
use super::matcher::Matcher;
use super::output::{Departure, Output};
use super::parts::CUT_THROUGH;
use super::queues::{Page, Queue, QueueSet, Queues, of_outputs, outranked_by};
use super::reader::{Heard, Reader};
use super::requests::{Matrix, Requests, Shown};
use super::writer::{Beat, Writer};
use crate::Parts;

/// The switch just out of reset. Each beat carries a `T`.
pub struct SwitchModel<T> {
    spec: PacketSwitch,
    inputs: Vec<Input<T>>,
    shown: Vec<Shown>,
    outputs: Vec<Output<T>>,
    /// The outputs that can take another page of a frame, and a page from a new match.
    room: u32,
    open: u32,
    /// The inputs that are freed on this clock, and their outputs.
    released: [u32; 2],
    dropped: u32,
    requests: Requests,
    matcher: Matcher,
    adviser: Option<Adviser>,
    pairs: Matrix,
}

struct Input<T> {
    writer: Writer<T>,
    queues: Queues<T>,
    reader: Reader,
}

impl<T: Copy + Default> SwitchModel<T> {
    pub fn new(spec: &PacketSwitch) -> Self {
        let input = |_| Input { writer: Writer::new(spec), queues: Queues::new(spec), reader: Reader::new() };
        Self {
            spec: spec.clone(),
            inputs: (0..spec.inputs).map(input).collect(),
            shown: vec![Shown { served: everyone(spec.outputs).into(), ..Shown::default() }; spec.inputs],
            outputs: (0..spec.outputs).map(|_| Output::new()).collect(),
            room: everyone(spec.outputs),
            open: everyone(spec.outputs),
            released: [0; 2],
            dropped: 0,
            requests: Requests::new(spec),
            matcher: Matcher::new(spec),
            adviser: spec.guide.as_ref().map(|(guide, period)| Adviser::new(spec, guide, *period)),
            pairs: [0; MAX_PORTS],
        }
    }

    /// `s_axis_tready`
    #[inline]
    pub fn is_ready(&self, input: usize) -> bool {
        self.inputs[input].writer.is_ready(self.spec.when_full == WhenFull::Drop)
    }

    /// `dropped`
    #[inline]
    pub fn dropped(&self) -> u32 {
        self.dropped
    }

    /// The beat that an output offers on this clock.
    #[inline]
    pub fn offer(&self, output: usize) -> Option<&Departure<T>> {
        self.outputs[output].offer()
    }

    /// The clock's edge. `offered` gives each input's beat in turn, and hears its `tready`. `sinks` has each output's.
    #[inline(always)]
    pub fn tick(
        &mut self,
        offered: impl FnMut(usize, bool) -> Option<Beat<T>>,
        sinks: u32,
        parts: &mut Parts,
    ) {
        match self.spec.when_full {
            WhenFull::Wait => self.tick_as::<false>(offered, sinks, parts),
            WhenFull::Drop => self.tick_as::<true>(offered, sinks, parts),
        }
    }

    /// Compiled for each mode, so that neither pays for the other's logic.
    #[inline(always)]
    fn tick_as<const DROPS: bool>(
        &mut self,
        mut offered: impl FnMut(usize, bool) -> Option<Beat<T>>,
        sinks: u32,
        parts: &mut Parts,
    ) {
        let Self { spec, inputs, shown, outputs, requests, matcher, pairs, .. } = self;
        matcher.tick(spec, shown, requests, pairs, std::mem::take(&mut self.released), parts);
        requests.tick(spec, shown, [self.open, matcher.free_inputs, matcher.paired_inputs], pairs);
        if let Some(adviser) = &mut self.adviser {
            let contending =
                |i: usize| shown.get(i).map_or(0, |input| requests.contending(input) & self.open);
            let length = |i: usize, j: usize| inputs[i].queues.count(Queue::first(shown[i].served, j));
            adviser.tick(requests.wanted, contending, length, pairs);
        }
        self.dropped = 0;
        for (i, (input, shown, matched)) in izip!(inputs, shown, &mut matcher.matched).enumerate() {
            if let Some(j) = input.reader.reads_for() {
                outputs[j]
                    .send(Departure { input: i as u8, payload: input.queues.next_beat(input.reader.queue) });
            }
            shown.paired = std::mem::take(matched);
            input.tick::<DROPS>(spec, shown, offered(i, input.writer.is_ready(DROPS)), self.room, parts);
            if let Some(output) = input.reader.released() {
                self.released = [self.released[0] | 1 << i, self.released[1] | output];
            }
            if input.writer.has_dropped {
                self.dropped |= 1 << i;
            }
        }
        (self.room, self.open) = (everyone(spec.outputs), everyone(spec.outputs));
        for (j, output) in outputs.iter_mut().enumerate() {
            if output.in_fifo >= ROOM_BEATS {
                self.room &= !(1 << j);
                self.open &= !(u32::from(output.in_fifo >= START_BEATS) << j);
            }
            output.tick(sinks >> j & 1 == 1);
        }
    }
}

impl<T: Copy> Input<T> {
    #[inline(always)]
    fn tick<const DROPS: bool>(
        &mut self,
        spec: &PacketSwitch,
        shown: &mut Shown,
        offered: Option<Beat<T>>,
        room: u32,
        parts: &mut Parts,
    ) {
        let Self { writer, queues, reader } = self;
        let (mut found, mut pop) = (None, None);
        if reader.seeking != 0 {
            let queue = Queue::first(shown.served, reader.seeking.trailing_zeros() as usize);
            if queues.has_head(queue) {
                (found, pop) = (Some((queue, queues.next_page(queue))), Some(queue));
            } else if !DROPS && writer.is_claimable && writer.queue == queue && queues.count(queue) == 0 {
                found = Some((queue, Page { beats: writer.open_beats, is_last: false }));
                parts.used(CUT_THROUGH);
            }
        }
        if spec.classes > 1 {
            shown.served = most_urgent(spec, shown, reader.holding());
        }
        let (freed, push) = (reader.is_freeing, writer.push);
        let mut claimed = (!DROPS && writer.is_claimed).then_some(writer.kept);
        let mut claims = found.is_some() && pop.is_none();
        if let Some(kept) = claimed.as_mut().filter(|kept| kept.closes && !kept.is_last) {
            claims = offered.is_some() && writer.is_ready(DROPS) && reader.can_follow();
            kept.closes = !claims;
        }
        reader.tick(Heard { matched: shown.paired, room, found, claimed }, parts);
        let coming = writer.tick::<DROPS>(spec, offered, [claims, freed], queues, parts);
        (shown.wanted, shown.owed) = (queues.listed | coming, reader.owed);
        queues.tick(push, pop, parts);
    }
}

/// For each output but those that it is `holding`, the most urgent queue with a page, or else the last.
#[inline]
fn most_urgent(spec: &PacketSwitch, shown: &Shown, holding: u32) -> QueueSet {
    let candidates =
        shown.wanted | QueueSet::from(everyone(spec.outputs)) << ((spec.classes - 1) * MAX_PORTS);
    candidates & !outranked_by(candidates) & !of_outputs(holding) | shown.served & of_outputs(holding)
}
