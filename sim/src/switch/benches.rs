//! Hardware in the loop: a core at its ports, with the running switch around it.
//!
//! The switch acts on what the ports say, so a wrong answer would change every later problem.

use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::switch::{Fabric, Output};
use arbiloom_spec::{Design, Error, Result};

use super::mapped::{Mapped, Wiring};
use super::run::{Run, prepared};
use super::slots::{Slots, Stop};
use crate::crossbar::{self, Answer, Clocked, Pins};
use crate::{Bench, Frame, Pin, Stimulus, bus, sarsa};

/// Each core of the design's switch, with the running switch as its stimulus: the crossbar core unless
/// a yardstick stands in for it, and the links' learner if they have one.
///
/// Random traffic goes on for as many clocks as are run. After a trace the cores stand idle.
pub fn benches(design: &Design) -> Result<Vec<(Design, Bench)>> {
    let mut design = prepared(design)?;
    let switch = design.switch.as_mut().expect("the design is prepared");
    switch.slots = None;
    let (switch, crossbar) = (switch.clone(), design.crossbar("a switch")?);
    let mut cores = Vec::new();
    if switch.fabric == Fabric::Core {
        cores.push((design.clone(), crossbar_bench(crossbar, Run::new(&design)?)));
    }
    if let Output::Learner(links) = &switch.output {
        let learner = links.sarsa("a link")?;
        let stimulus = AroundLinks {
            slots: Slots::new(&switch, design.seed)?,
            crossbar: Clocked::new(crossbar),
            pins: sarsa::Pins::new(learner),
            epsilon: learner.exploration.start16(),
            asked: None,
            first: Vec::new(),
        };
        let bench = Bench::new(learner.ports(), Box::new(sarsa::CoreModel::new(learner)), Box::new(stimulus));
        cores.push(((**links).clone(), bench));
    }
    if cores.is_empty() {
        return Err(Error::new(
            "this switch has no core to check: its fabric is a yardstick, and no link learns",
        ));
    }
    Ok(cores.into_iter().map(|(design, bench)| (design.clone(), bus::wrap(&design, bench))).collect())
}

fn crossbar_bench(crossbar: &Crossbar, run: Run) -> Bench {
    let (ports, mut model) = (crossbar.priority_ports(), crossbar::model(crossbar));
    if let Some(mapping) = &crossbar.mapping {
        model = Box::new(Mapped::new(crossbar, mapping, model));
    }
    let stimulus = AroundCrossbar {
        run,
        pins: Pins::new(&ports, crossbar.shape),
        mapped: crossbar.mapping.map(|mapping| (Wiring::new(crossbar, &mapping), Frame::new(&ports))),
        deadline: ports.find("deadline").map(|_| Pin::new(&ports, "deadline")),
        answer: Answer::idle(crossbar.shape.ports),
        beats: None,
    };
    Bench::new(crossbar.ports(), model, Box::new(stimulus))
}

struct AroundCrossbar {
    run: Run,
    pins: Pins,
    /// Where each problem brings a deadline, it is the longest.
    deadline: Option<Pin>,
    /// With a mapping circuit, the ports are read and written on its inner side.
    mapped: Option<(Wiring, Frame)>,
    answer: Answer,
    /// The beats of the present problem that have been sent, and those of its answer received.
    beats: Option<(usize, usize)>,
}

impl AroundCrossbar {
    /// Drives the core's own ports, and gives the beat that is on offer.
    fn drive_core(&mut self, frame: &mut Frame) -> Result<Option<usize>> {
        let pins = self.pins;
        if let Some((sent, received)) = &mut self.beats {
            *sent += usize::from(pins.takes(frame));
            if pins.gives(frame) {
                pins.read_grants(frame, *received, &mut self.answer.grants);
                *received += 1;
            }
            if *received == pins.beats() {
                self.run.slots.grant(&self.answer);
                self.beats = None;
            }
        }
        if self.beats.is_none() && self.run.needs_core(&|_| {})? {
            self.beats = Some((0, 0));
        }
        let beat = self.beats.map(|(sent, _)| sent).filter(|&sent| sent < pins.beats());
        frame.set(pins.rst, false);
        frame.set(pins.out_ready, true);
        frame.set(pins.in_valid, beat.is_some());
        self.deadline.inspect(|&pin| frame.set(pin, u16::MAX));
        beat.inspect(|&beat| pins.write_problem(frame, beat, &self.run.slots.problem));
        Ok(beat)
    }
}

impl Stimulus for AroundCrossbar {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        let Some((wiring, mut inside)) = self.mapped.take() else { return self.drive_core(frame).map(drop) };
        wiring.copy_inwards(frame, &mut inside);
        let beat = self.drive_core(&mut inside)?;
        wiring.copy_outwards(&inside, frame);
        if let Some(beat) = beat {
            let first = beat * self.pins.in_request.width;
            wiring.write(frame, |k| self.run.slots.crosspoint(first + k));
        }
        self.mapped = Some((wiring, inside));
        Ok(())
    }
}

struct AroundLinks {
    slots: Slots,
    crossbar: Clocked,
    pins: sarsa::Pins,
    epsilon: u32,
    /// The links whose beats have been taken, while the switch waits for their classes.
    asked: Option<usize>,
    first: Vec<usize>,
}

impl Stimulus for AroundLinks {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        let (pins, links) = (self.pins, self.slots.problem.shape.ports);
        if let Some(asked) = &mut self.asked {
            *asked += usize::from(pins.takes(frame));
            self.first.extend(pins.gives(frame).then(|| frame.get(pins.out_class) as usize));
            if self.first.len() == links {
                self.slots.serve(&std::mem::take(&mut self.first));
                self.asked = None;
            }
        }
        while self.asked.is_none() {
            match self.slots.advance()? {
                Stop::Matching => self.slots.grant(&self.crossbar.solve(&self.slots.problem)),
                Stop::Classes => self.asked = Some(0),
                Stop::EndOfSlot => {}
                Stop::EndOfRun => break,
            }
        }
        let link = self.asked.filter(|&link| link < links);
        frame.set(pins.rst, false);
        frame.set(pins.out_ready, true);
        frame.set(pins.in_valid, link.is_some());
        pins.epsilon.inspect(|&pin| frame.set(pin, self.epsilon));
        if let Some((link, outputs)) = link.zip(self.slots.outputs.as_ref()) {
            frame.set(pins.in_link, link as u64);
            pins.write_slot(frame, &outputs.seen[link]);
        }
        Ok(())
    }
}
