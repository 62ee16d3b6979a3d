//! What stands around a packet switch: a source at each input, a line at each output, and the time.

use arbiloom_spec::Result;
use arbiloom_spec::packet_switch::{CLOCK_TICKS, PacketSwitch, Wire, Workload};

use super::arrivals::{self, Arrivals};
use super::counts::Counts;
use super::label::Label;
use super::pacer::Pacer;
use crate::packet_switch::Beat;
use crate::rivals::members;
use crate::switch::Results;

/// A switch that has been empty for this many clocks gets no more of them until its next frame.
const IDLE_CLOCKS: u32 = 256;
const CLOCKS_PER_REPORT: u64 = 1 << 14;

pub struct Surroundings {
    now: u64,
    wire: Wire,
    beat_ticks: u64,
    output_bits: usize,
    sources: Vec<Source>,
    sinks: Vec<Pacer>,
    counts: Counts,
    /// The sources that have frames left.
    sending: usize,
    /// Those whose frame's last beat is taken on this clock.
    ended: u64,
    /// The frames that have begun to enter, and have neither left nor been dropped.
    inside: u64,
    idle_clocks: u32,
    reported: u64,
}

struct Source {
    line: Pacer,
    label: Label,
    dest: u8,
    /// Whether none of the present frame's beats has been taken, and how many have not.
    is_at_start: bool,
    beats_left: u32,
    /// The line as it would be if the switch never held it up.
    unhindered: Pacer,
    /// The first clock on which the beat is offered.
    from: u64,
    arrivals: Arrivals,
}

impl Surroundings {
    pub fn new(switch: &PacketSwitch, workload: &Workload, seed: u64) -> Result<Self> {
        let (line, label) = (Pacer::default(), Label::default());
        let source = |arrivals| Source {
            line,
            label,
            dest: 0,
            is_at_start: true,
            beats_left: 0,
            unhindered: line,
            from: 0,
            arrivals,
        };
        let mut around = Self {
            now: 0,
            wire: workload.wire,
            beat_ticks: workload.wire.beat_ticks(),
            output_bits: switch.output_bits(),
            sources: arrivals::of_inputs(switch, workload, seed)?.into_iter().map(source).collect(),
            sinks: vec![line; switch.outputs],
            counts: Counts::new(switch, workload),
            sending: switch.inputs,
            ended: 0,
            inside: 0,
            idle_clocks: 0,
            reported: 0,
        };
        (0..switch.inputs).try_for_each(|input| around.next_frame(input))?;
        Ok(around)
    }

    pub fn ports(&self) -> (usize, usize) {
        (self.sources.len(), self.sinks.len())
    }

    /// The run goes on until the switch is empty, so that the fate of every frame is known.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.sending == 0 && self.inside == 0
    }

    pub fn results(&self) -> Results {
        self.counts.results(self.now)
    }

    /// The beat that a source offers on this clock.
    #[inline]
    pub fn offer(&self, input: usize) -> Option<Beat<Label>> {
        let &Source { label, dest, beats_left, from, .. } = &self.sources[input];
        let is_last = beats_left == 1;
        (self.now >= from).then_some(Beat { dest, is_last, is_bad: false, payload: label.ending_if(is_last) })
    }

    /// The same, to a switch that takes it if it `is_ready`.
    #[inline(always)]
    pub fn offer_to(&mut self, input: usize, is_ready: bool) -> Option<Beat<Label>> {
        let beat = self.offer(input)?;
        if is_ready {
            self.take(input);
        }
        Some(beat)
    }

    /// The switch takes that beat.
    #[inline(always)]
    pub fn take(&mut self, input: usize) {
        let source = &mut self.sources[input];
        self.inside += u64::from(std::mem::take(&mut source.is_at_start));
        source.beats_left -= 1;
        if source.beats_left == 0 {
            self.ended |= 1 << input;
        } else {
            source.line.pass(self.now, self.beat_ticks);
            source.from = source.line.free;
        }
    }

    /// An output's `tready` on this clock.
    #[inline]
    pub fn is_ready(&self, output: usize) -> bool {
        self.now >= self.sinks[output].free
    }

    /// A beat leaves the switch, and may end a frame.
    #[inline(always)]
    pub fn deliver(&mut self, output: usize, ends: Option<Label>) {
        match ends {
            Some(frame) => self.deliver_last(output, frame),
            None => self.sinks[output].pass(self.now, self.beat_ticks),
        }
    }

    #[inline]
    pub fn count_drops(&mut self, frames: u32) {
        self.inside -= u64::from(frames);
    }

    /// Ends the clock.
    #[inline(always)]
    pub fn tick(&mut self, progress: &dyn Fn(u64)) -> Result<()> {
        members(std::mem::take(&mut self.ended)).try_for_each(|input| self.end_frame(input))?;
        self.now += 1;
        self.idle_clocks = if self.inside == 0 { self.idle_clocks.saturating_add(1) } else { 0 };
        if self.idle_clocks >= IDLE_CLOCKS && self.sending > 0 {
            self.now = self.sources.iter().map(|source| source.from).min().unwrap_or(0).max(self.now);
        }
        if self.now >= self.reported + CLOCKS_PER_REPORT || self.is_over() {
            let (before, total) = (std::mem::replace(&mut self.reported, self.now), self.counts.total_slots);
            progress(self.now.min(total) - before.min(total));
        }
        Ok(())
    }

    fn deliver_last(&mut self, output: usize, frame: Label) {
        self.sinks[output].pass(self.now, last_beat_ticks(&self.wire, frame));
        self.counts.deliver(self.now, frame);
        self.inside -= 1;
    }

    fn end_frame(&mut self, input: usize) -> Result<()> {
        let source = &mut self.sources[input];
        source.line.pass(self.now, last_beat_ticks(&self.wire, source.label));
        self.counts.enter(source.label);
        self.next_frame(input)
    }

    /// Frames that still wait at their source when the run ends are offered, and never sent.
    fn next_frame(&mut self, input: usize) -> Result<()> {
        let (source, wire) = (&mut self.sources[input], &self.wire);
        while let Some(frame) =
            source.arrivals.next().transpose()?.filter(|frame| frame.clock < self.counts.end)
        {
            let batch = self.counts.offer(input, &frame);
            if self.now >= self.counts.end {
                continue;
            }
            let start = frame.clock.max(source.unhindered.free);
            source.unhindered.pass(start, wire.frame_ticks(frame.bytes));
            let due = (start + wire.body_ticks(frame.bytes) / CLOCK_TICKS) as u32;
            source.label = Label::new(due, frame.bytes, frame.class, batch);
            source.dest = frame.output | frame.class << self.output_bits;
            (source.is_at_start, source.beats_left) = (true, wire.beats(frame.bytes));
            source.from = frame.clock.max(source.line.free);
            return Ok(());
        }
        source.from = u64::MAX;
        self.sending -= 1;
        Ok(())
    }
}

/// With any gap after the frame.
#[inline]
fn last_beat_ticks(wire: &Wire, frame: Label) -> u64 {
    wire.frame_ticks(frame.bytes()) - wire.body_ticks(frame.bytes())
}
