//! The core's own stimulus carried over the buses, with malformed packets and register accesses among it.

use arbiloom_spec::{Design, Direction, Result};
use rand::{Rng, RngExt};

use super::host::Host;
use super::wiring::{self, Axis, Handshake, Wire};
use crate::random::{self, Random};
use crate::{Frame, Pin, Stimulus};

/// One packet in this many is followed by a malformed one.
const MALFORMED_ODDS: u32 = 6;
/// The numbers of two random streams that no core uses.
const STREAMS: [u64; 2] = [u64::MAX, u64::MAX - 1];

pub struct Surroundings {
    core: Box<dyn Stimulus>,
    /// The ports as the core's stimulus sees them.
    inside: Frame,
    rst: Pin,
    inputs: Vec<Wire>,
    outputs: Vec<Wire>,
    sender: Option<Sender>,
    host: Option<Host>,
}

struct Sender {
    axes: [Axis; 2],
    problems: Handshake,
    answers: Handshake,
    random: Random,
    beats: usize,
    /// The beats of this packet that have been taken.
    sent: usize,
    malformed: Option<Malformed>,
}

#[derive(Clone, Copy)]
struct Malformed {
    beats: usize,
    /// The beat that lacks a byte.
    gap: Option<usize>,
}

impl Surroundings {
    pub fn new(design: &Design, core: Box<dyn Stimulus>) -> Self {
        let (top, ports) = (design.ports(), design.core.ports());
        let [sender, host] = STREAMS.map(|number| random::stream(design.seed, number));
        Self {
            core,
            inside: Frame::new(&ports),
            rst: Pin::new(&top, "rst"),
            inputs: wiring::passed(design, Direction::Input),
            outputs: wiring::passed(design, Direction::Output),
            sender: Axis::both(design).map(|axes| Sender {
                axes,
                problems: Handshake::new(&ports, "in_"),
                answers: Handshake::new(&ports, "out_"),
                random: sender,
                beats: design.bus.beats,
                sent: 0,
                malformed: None,
            }),
            host: design.bus.registers.as_ref().map(|map| Host::new(map, &top, host)),
        }
    }
}

impl Stimulus for Surroundings {
    fn drive(&mut self, top: &mut Frame) -> Result<()> {
        let (core, was_reset) = (&mut self.inside, top.is_high(self.rst));
        self.inputs.iter().chain(&self.outputs).for_each(|wire| wire.inwards(top, core));
        self.sender.iter_mut().for_each(|sender| sender.observe(top, core, was_reset));
        self.core.drive(core)?;
        self.inputs.iter().for_each(|wire| wire.outwards(core, top));
        self.sender.iter_mut().for_each(|sender| sender.drive(top, core, was_reset));
        self.host.iter_mut().for_each(|host| host.drive(top, was_reset));
        Ok(())
    }
}

impl Sender {
    /// Shows the core's stimulus what the previous clock took and gave.
    fn observe(&mut self, top: &Frame, core: &mut Frame, was_reset: bool) {
        let [input, output] = &self.axes;
        core.set(self.problems.ready, top.is_high(input.handshake.ready) && self.malformed.is_none());
        core.copy(self.answers.valid, top, output.handshake.valid);
        output.unpack(top.words(output.data), core);
        if was_reset {
            (self.sent, self.malformed) = (0, None);
        } else if input.handshake.moves(top) && top.is_high(input.last) {
            (self.sent, self.malformed) =
                (0, self.random.random_ratio(1, MALFORMED_ODDS).then(|| self.spoil()));
        } else {
            self.sent += usize::from(input.handshake.moves(top));
        }
    }

    /// Too short, too long, or with a byte missing.
    fn spoil(&mut self) -> Malformed {
        let random = &mut self.random;
        let beats =
            if random.random_ratio(1, 3) { self.beats } else { random.random_range(1..=2 * self.beats + 2) };
        let has_gap = beats == self.beats || random.random_ratio(1, 4);
        Malformed { beats, gap: has_gap.then(|| random.random_range(0..beats)) }
    }

    fn drive(&mut self, top: &mut Frame, core: &Frame, was_reset: bool) {
        let ([input, output], random) = (&self.axes, &mut self.random);
        top.copy(output.handshake.ready, core, self.answers.ready);
        if input.handshake.waits(top) && !was_reset {
            return;
        }
        top.fill(input.keep, || u32::MAX);
        let (is_valid, beats) = match self.malformed {
            None => {
                input.pack(core, top, random.random());
                (core.is_high(self.problems.valid), self.beats)
            }
            Some(Malformed { beats, gap }) => {
                top.fill(input.data, || random.next_u32());
                top.set_field(
                    input.keep,
                    random.random_range(0..input.keep.width),
                    1,
                    (gap != Some(self.sent)).into(),
                );
                (random.random_ratio(3, 4), beats)
            }
        };
        top.set(input.handshake.valid, is_valid);
        top.set(input.last, if is_valid { self.sent + 1 == beats } else { random.random() });
        if !is_valid && random.random() {
            top.fill(input.keep, || random.next_u32());
        }
    }
}
