//! Random surroundings for a core behind the mapping.

use arbiloom_spec::Result;
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::switch::Mapping;
use rand::{Rng, RngExt};

use super::mapped::{Mapped, Wiring};
use crate::random::{self, Random};
use crate::{Bench, Frame, Stimulus};

/// The fewest problems in a spell.
const SPELL: u32 = 200;

/// The core's own stimulus, with random counts and classes. In every other spell the queues stand
/// still and nothing resets, so that losers keep losing until the guard acts.
struct Queues {
    wiring: Wiring,
    core: Box<dyn Stimulus>,
    inside: Frame,
    random: Random,
    /// Each crosspoint's request, count and class during a still spell.
    still: Option<Vec<(bool, u32, u32)>>,
    problems_left: u32,
    beat: usize,
}

impl Queues {
    fn after_problem(&mut self) {
        self.problems_left = self.problems_left.saturating_sub(1);
        if self.problems_left == 0 {
            let (mapping, is_still) = (self.wiring.mapping, self.still.is_none());
            let crosspoint = |_| draw(&mapping, self.random.random_ratio(3, 4), &mut self.random);
            self.still = is_still.then(|| (0..mapping.shape.crosspoints()).map(crosspoint).collect());
            let rounds = self.random.random_range(2..=mapping.shape.ports as u32 + 2);
            self.problems_left = SPELL + if is_still { mapping.patience * rounds } else { 0 };
        }
    }
}

impl Stimulus for Queues {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        let pins = self.wiring.core;
        self.wiring.copy_inwards(frame, &mut self.inside);
        let (was_reset, was_taken) = (self.inside.is_high(pins.rst), pins.takes(&self.inside));
        let is_waiting = self.inside.is_high(pins.in_valid) && !was_taken && !was_reset;
        self.beat = if was_reset { 0 } else { (self.beat + usize::from(was_taken)) % pins.beats() };
        if was_taken && !was_reset && self.beat == 0 {
            self.after_problem();
        }
        self.core.drive(&mut self.inside)?;
        if self.still.is_some() {
            self.inside.set(pins.rst, false);
        }
        self.wiring.copy_outwards(&self.inside, frame);
        if !is_waiting {
            let Self { wiring, inside, random, still, beat, .. } = self;
            wiring.write(frame, |k| match still {
                Some(still) => still[*beat * pins.in_request.width + k],
                None => draw(&wiring.mapping, inside.field(pins.in_request, k, 1) == 1, random),
            });
        }
        Ok(())
    }
}

/// Small counts come as often as large ones.
fn draw(mapping: &Mapping, request: bool, random: &mut Random) -> (bool, u32, u32) {
    let count = random.next_u32() >> (32 - random.random_range(1..=mapping.count_bits));
    (request, count, random.next_u32() >> (32 - mapping.class_bits()))
}

/// `core`, a bench on `crossbar.priority_ports()`, behind the mapping.
pub fn with_mapping(crossbar: &Crossbar, mapping: &Mapping, seed: u64, core: Bench) -> Bench {
    let stimulus = Queues {
        wiring: Wiring::new(crossbar, mapping),
        inside: Frame::new(&core.ports),
        core: core.stimulus,
        random: random::stream(seed, 1),
        still: None,
        problems_left: SPELL,
        beat: 0,
    };
    Bench::new(crossbar.ports(), Box::new(Mapped::new(crossbar, mapping, core.model)), Box::new(stimulus))
}
