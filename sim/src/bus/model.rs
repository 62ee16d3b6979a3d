//! A core's model behind its buses.

use std::cell::RefCell;

use arbiloom_spec::bus::{Event, Role, is_low_in_reset};
use arbiloom_spec::{Design, Direction};

use super::lite::Slave;
use super::packets::Packets;
use super::wiring::{self, Axis, Handshake, Wire};
use crate::{Frame, Model, Parts, Pin};

pub struct Wrapped {
    core: Box<dyn Model>,
    /// The core's ports, as `settle` left them.
    inside: RefCell<Frame>,
    rst: Pin,
    low_in_reset: Vec<Pin>,
    inputs: Vec<Wire>,
    outputs: Vec<Wire>,
    /// For problems and for answers, if the core has them.
    sides: Option<[Side; 2]>,
    stream: Option<([Axis; 2], Packets)>,
    slave: Option<Slave>,
    /// For each register, the event that it counts and the core's port that decides by how much.
    counters: Vec<Option<(Event, Option<Pin>)>>,
}

/// One of the core's two handshakes.
struct Side {
    handshake: Handshake,
    beats: usize,
    beat: usize,
}

impl Wrapped {
    pub fn new(design: &Design, core: Box<dyn Model>) -> Self {
        let (bus, top, ports) = (&design.bus, design.ports(), design.core.ports());
        let side = |prefix| Side { handshake: Handshake::new(&ports, prefix), beats: bus.beats, beat: 0 };
        let counters = bus.registers.iter().flat_map(|map| &map.registers).map(|register| {
            let Role::Counter(event) = register.role else { return None };
            let port = match event {
                Event::Answer(flag) => flag,
                Event::DroppedCells(_) => Some("in_drops"),
                Event::Problem | Event::DroppedPacket => None,
            };
            Some((event, port.map(|name| Pin::new(&ports, name))))
        });
        let is_the_cores =
            |name: &str| ports.find(name).is_some() || bus.numbered.iter().any(|it| it.port.name == name);
        let handshakes =
            top.outputs().filter(|port| is_low_in_reset(&port.name) && !is_the_cores(&port.name));
        Self {
            core,
            inside: Frame::new(&ports).into(),
            rst: Pin::new(&top, "rst"),
            low_in_reset: handshakes.map(|port| Pin::new(&top, &port.name)).collect(),
            inputs: wiring::passed(design, Direction::Input),
            outputs: wiring::passed(design, Direction::Output),
            sides: design.core.beats().map(|_| ["in_", "out_"].map(side)),
            stream: Axis::both(design).zip(bus.stream.as_ref().map(Packets::new)),
            slave: bus.registers.as_ref().map(|map| Slave::new(map, &top, &ports)),
            counters: counters.collect(),
        }
    }
}

impl Model for Wrapped {
    fn settle(&self, top: &mut Frame) {
        let core = &mut *self.inside.borrow_mut();
        let stream = self.stream.as_ref().zip(self.sides.as_ref());
        self.inputs.iter().for_each(|wire| wire.inwards(top, core));
        if let Some((([input, output], packets), [problems, answers])) = stream {
            core.set(problems.handshake.valid, !packets.checked.is_empty());
            packets.checked.front().into_iter().for_each(|beat| input.unpack(beat, core));
            core.copy(answers.handshake.ready, top, output.handshake.ready);
        }
        self.slave.iter().for_each(|slave| slave.settle(top, core));
        let paused = self.sides.as_ref().filter(|_| self.slave.as_ref().is_some_and(Slave::pauses));
        let paused = paused.map(|[problems, _]| problems.handshake);
        paused.inspect(|problems| core.set(problems.valid, false));
        self.core.settle(core);

        let hidden = paused.map(|problems| problems.ready).filter(|&ready| core.is_high(ready));
        hidden.inspect(|&ready| core.set(ready, false));
        self.outputs.iter().for_each(|wire| wire.outwards(core, top));
        hidden.inspect(|&ready| core.set(ready, true));
        if let Some((([input, output], packets), [_, answers])) = stream {
            top.set(input.handshake.ready, packets.has_room());
            top.copy(output.handshake.valid, core, answers.handshake.valid);
            top.set(output.last, answers.is_last());
            top.fill(output.keep, || u32::MAX);
            output.pack(core, top, 0);
        }
        if top.is_high(self.rst) {
            self.low_in_reset.iter().for_each(|&pin| top.set(pin, false));
        }
    }

    fn parts(&self) -> Parts {
        self.core.parts()
    }

    fn tick(&mut self, top: &Frame) {
        let core = &*self.inside.get_mut();
        self.core.tick(core);
        let is_taken = self.sides.as_ref().is_some_and(|[problems, _]| problems.handshake.moves(core));
        let ends = self.sides.as_mut().map(|sides| sides.each_mut().map(|side| side.advance(core)));
        let [ends_problem, ends_answer] = ends.unwrap_or_default();
        let mut is_dropped = false;
        if let Some(([input, _], packets)) = &mut self.stream {
            packets.checked.drain(..usize::from(is_taken));
            if input.handshake.moves(top) {
                let kept: u32 = top.words(input.keep).iter().map(|word| word.count_ones()).sum();
                let is_full = kept as usize == input.keep.width;
                is_dropped = packets.receive(top.words(input.data), is_full, top.is_high(input.last));
            }
        }
        let steps = self.counters.iter().map(|counter| match *counter {
            Some((Event::Problem, _)) => ends_problem.into(),
            Some((Event::Answer(_), flag)) => {
                (ends_answer && flag.is_none_or(|pin| core.is_high(pin))).into()
            }
            Some((Event::DroppedPacket, _)) => is_dropped.into(),
            Some((Event::DroppedCells(bits), Some(drops))) if is_taken => {
                (0..drops.width / bits).map(|class| core.field(drops, class, bits) as u32).sum()
            }
            _ => 0,
        });
        if let Some(slave) = &mut self.slave {
            slave.tick(top, core, steps);
        }
        if top.is_high(self.rst) {
            self.sides.iter_mut().flatten().for_each(|side| side.beat = 0);
            self.stream.iter_mut().for_each(|(_, packets)| packets.reset());
            self.slave.iter_mut().for_each(Slave::reset);
        }
    }
}

impl Side {
    fn is_last(&self) -> bool {
        self.beat + 1 == self.beats
    }

    /// Counts a beat if one moves, and tells whether it was the last of its problem or answer.
    fn advance(&mut self, core: &Frame) -> bool {
        let moves = self.handshake.moves(core);
        self.beat = (self.beat + usize::from(moves)) % self.beats;
        moves && self.beat == 0
    }
}
