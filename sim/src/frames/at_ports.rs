//! The traffic at a circuit's ports. Its frames carry real bytes, and are known again by them as they leave.

use arbiloom_spec::packet_switch::{PacketSwitch, Workload};
use arbiloom_spec::{Design, Error, Result};
use rand::{Rng, RngExt};

use super::contract::moving;
use super::label::Label;
use super::ledger::Ledger;
use super::surroundings::Surroundings;
use crate::packet_switch::{Beat, Payload, SwitchPins};
use crate::random::{self, Random};
use crate::rivals::members;
use crate::switch::Results;
use crate::{Bench, BrokenRule, Frame, Simulated, Stimulus, bus};

pub struct AtPorts {
    around: Surroundings,
    pins: SwitchPins,
    ledger: Ledger<Label>,
    random: Random,
    beat_bytes: u32,
    /// What each input offers, until it is taken.
    offered: Vec<Option<Beat<Label>>>,
}

/// The design's packet switch in its traffic. Random frames go on for as many clocks as are run.
pub fn bench(design: &Design, switch: &PacketSwitch) -> Result<Bench> {
    let mut endless = switch.checked_workload()?.clone();
    endless.slots = None;
    let mut bench = switch.bench(switch.seed, None)?;
    bench.stimulus = Box::new(AtPorts::new(switch, &endless, switch.seed)?);
    Ok(bus::wrap(design, bench))
}

impl AtPorts {
    pub fn new(switch: &PacketSwitch, workload: &Workload, seed: u64) -> Result<Self> {
        Ok(Self {
            around: Surroundings::new(switch, workload, seed)?,
            pins: SwitchPins::new(switch),
            ledger: Ledger::new(switch),
            random: random::stream(seed, 0),
            beat_bytes: workload.wire.beat_bytes,
            offered: vec![None; switch.inputs],
        })
    }

    /// The results, once the run is over.
    pub fn results(&self) -> Option<Results> {
        self.around.is_over().then(|| self.around.results())
    }

    /// As [`Stimulus::drive`]. `progress` hears of the clocks that have passed.
    pub fn advance(&mut self, frame: &mut Frame, progress: &dyn Fn(u64)) -> Result<()> {
        let SwitchPins { rst, sources, sinks, .. } = self.pins;
        if !frame.is_high(rst) {
            self.observe(frame)?;
            self.around.tick(progress)?;
        }
        frame.set(rst, false);
        let (inputs, outputs) = self.around.ports();
        (0..outputs)
            .for_each(|output| frame.set_field(sinks.ready, output, 1, self.around.is_ready(output).into()));
        for input in 0..inputs {
            let offer = self.around.offer(input);
            frame.set_field(sources.valid, input, 1, offer.is_some().into());
            if let (None, Some(beat)) = (std::mem::replace(&mut self.offered[input], offer), offer) {
                sources.write(frame, input, &self.payload(beat.payload), beat.dest);
            }
        }
        Ok(())
    }

    fn observe(&mut self, frame: &Frame) -> Result<()> {
        let SwitchPins { sources, sinks, dropped, .. } = self.pins;
        let broken =
            |BrokenRule { rule, how }| Error::new(format!("the switch breaks the rule {rule}: {how}"));
        for input in moving(frame, &sources) {
            let ((beat, dest), offered) = (sources.read(frame, input), self.offered[input].take());
            self.ledger.enter(input, &beat, dest, offered.expect("tvalid is high").payload);
            self.around.take(input);
        }
        for output in moving(frame, &sinks) {
            let (beat, id) = sinks.read(frame, output);
            self.around.deliver(output, self.ledger.leave(output, &beat, id).map_err(broken)?);
        }
        members(frame.get(dropped)).try_for_each(|input| self.ledger.drop_one(input)).map_err(broken)?;
        self.around.count_drops(frame.get(dropped).count_ones());
        Ok(())
    }

    fn payload(&mut self, label: Label) -> Payload {
        let bytes = if label.is_last() { (label.bytes() - 1) % self.beat_bytes + 1 } else { self.beat_bytes };
        // Bit 0 of `tuser` would mark a bad frame.
        let (keep, user) = (u64::MAX >> (64 - bytes), self.random.next_u64() & !u64::from(label.is_last()));
        let mut beat = Payload { keep, user, is_last: label.is_last(), ..Payload::default() };
        self.random.fill(&mut beat.data[..self.beat_bytes.div_ceil(8) as usize]);
        // No two classes have a frame alike, however short.
        beat.data[0] = beat.data[0] & !3 | label.class() as u64;
        beat
    }
}

impl Stimulus for AtPorts {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        self.advance(frame, &|_| {})
    }
}
