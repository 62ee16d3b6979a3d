//! The whole switch: its inputs, its outputs and what pairs them.

use arbiloom_spec::packet_switch::{MAX_PORTS, PacketSwitch};

use super::adviser::Adviser;
use super::everyone;
use super::matcher::{Matcher, Matrix, Requests, Shown};
use super::output::{Departure, Output};
use super::parts::CUT_THROUGH;
use super::queues::{Page, Queue, QueueSet, Queues, of_class};
use super::reader::{Heard, Reader};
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

impl<T: Copy> SwitchModel<T> {
    pub fn new(spec: &PacketSwitch) -> Self {
        let input = |_| Input { writer: Writer::new(spec), queues: Queues::new(spec), reader: Reader::new() };
        Self {
            spec: spec.clone(),
            inputs: (0..spec.inputs).map(input).collect(),
            shown: vec![Shown { served: everyone(spec.outputs).into(), ..Shown::default() }; spec.inputs],
            outputs: (0..spec.outputs).map(|_| Output::new()).collect(),
            room: everyone(spec.outputs),
            open: everyone(spec.outputs),
            requests: Requests::new(spec),
            matcher: Matcher::new(spec),
            adviser: spec.guide.as_ref().map(|(guide, period)| Adviser::new(spec, guide, *period)),
            pairs: [0; MAX_PORTS],
        }
    }

    /// `s_axis_tready`
    #[inline]
    pub fn is_ready(&self, input: usize) -> bool {
        self.inputs[input].writer.is_ready()
    }

    /// `dropped`
    #[inline]
    pub fn has_dropped(&self, input: usize) -> bool {
        self.inputs[input].writer.has_dropped
    }

    /// The beat that an output offers on this clock.
    #[inline]
    pub fn offer(&self, output: usize) -> Option<&Departure<T>> {
        self.outputs[output].offer.as_ref()
    }

    /// The clock's edge. `offered` gives each input's beat in turn, and `sinks` has each output's `tready`.
    #[inline]
    pub fn tick(&mut self, mut offered: impl FnMut(usize) -> Option<Beat<T>>, sinks: u32, parts: &mut Parts) {
        let Self { spec, inputs, shown, outputs, requests, matcher, pairs, .. } = self;
        matcher.tick(spec, shown, requests, pairs, parts);
        requests.tick(spec, shown, [self.open, matcher.free_inputs], pairs);
        if let Some(adviser) = &mut self.adviser {
            let length = |i: usize, j: usize| inputs[i].queues.count(Queue::first(shown[i].served, j));
            adviser.tick(requests, length, pairs);
        }
        for (i, (input, shown)) in inputs.iter_mut().zip(shown).enumerate() {
            if let Some(j) = input.reader.reads_for() {
                outputs[j]
                    .send(Departure { input: i as u8, payload: input.queues.next_beat(input.reader.queue) });
            }
            input.tick(spec, shown, offered(i), [std::mem::take(&mut matcher.matched[i]), self.room], parts);
        }
        (self.room, self.open) = (0, 0);
        for (j, output) in outputs.iter_mut().enumerate() {
            output.tick(sinks >> j & 1 == 1);
            self.room |= u32::from(output.has_room) << j;
            self.open |= u32::from(output.can_start) << j;
        }
    }
}

impl<T: Copy> Input<T> {
    #[inline]
    fn tick(
        &mut self,
        spec: &PacketSwitch,
        shown: &mut Shown,
        offered: Option<Beat<T>>,
        [matched, room]: [u32; 2],
        parts: &mut Parts,
    ) {
        let Self { writer, queues, reader } = self;
        let (mut found, mut pop) = (None, None);
        if reader.seeking != 0 {
            let queue = Queue::first(shown.served, reader.seeking.trailing_zeros() as usize);
            if queues.has_head & queue.bit() != 0 {
                (found, pop) = (Some((queue, queues.next_page(queue))), Some(queue));
            } else if writer.is_claimable && writer.queue == queue && queues.listed & queue.bit() == 0 {
                found = Some((queue, Page { beats: writer.open_beats, is_last: false }));
                parts.used(CUT_THROUGH);
            }
        }
        if spec.classes > 1 {
            shown.served = most_urgent(spec, shown, reader.holding());
        }
        let (freed, push, spare) = (reader.is_freeing, writer.push, writer.spare);
        let mut claimed = writer.is_claimed.then_some(writer.kept);
        let mut claims = found.is_some() && pop.is_none();
        if let Some(kept) = claimed.as_mut().filter(|kept| kept.closes && !kept.is_last) {
            claims = offered.is_some() && writer.is_ready() && reader.can_follow();
            kept.closes = !claims;
        }
        reader.tick(Heard { matched, room, found, claimed }, parts);
        let coming = writer.tick(spec, offered, [claims, freed], queues, parts);
        queues.tick(push, pop, coming, spare, parts);
        *shown = Shown {
            wanted: queues.wanted,
            owed: reader.owed,
            paired: matched,
            released: reader.released(),
            ..*shown
        };
    }
}

/// For each output but those that it is `holding`, the most urgent queue with a page, or else the last.
fn most_urgent(spec: &PacketSwitch, shown: &Shown, holding: u32) -> QueueSet {
    let mut open = everyone(spec.outputs) & !holding;
    (0..spec.classes).fold(0, |served, class| {
        let chosen = open & if class == spec.classes - 1 { u32::MAX } else { of_class(shown.wanted, class) };
        open &= !chosen;
        served | QueueSet::from(chosen | of_class(shown.served, class) & holding) << (class * MAX_PORTS)
    })
}
