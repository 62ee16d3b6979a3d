//! The cells that come in each slot.

use std::hint::select_unpredictable;

use arbiloom_spec::sarsa::{Cells, MAX_CLASSES, Replay, Sarsa, Source, Traffic};
use rand::Rng;

use super::lanes;
use super::queues::Counts;
use crate::random;

/// A design's traffic, slot after slot without end. Lane `n` is trial `first + n`, whatever `L` is.
#[derive(Clone)]
pub struct Arrivals<const L: usize = 1> {
    /// Each phase's slots and sources.
    phases: Vec<(u64, Vec<Sampler>)>,
    trace: Option<Replay>,
    phase: usize,
    /// Within the phase.
    slot: u64,
    dice: Dice<L>,
    is_on: Counts<L>,
}

/// A source's chances as thresholds on 32 random bits.
#[derive(Clone)]
struct Sampler {
    fewest: u32,
    /// At or above each threshold, that many more cells come.
    steps: Vec<(u32, u32)>,
    /// At or under these, a burst starts and ends.
    burst: Option<[u32; 2]>,
}

impl Sampler {
    fn new(source: &Source) -> Self {
        let threshold = |chance: f64| (chance * 2f64.powi(32)) as u32;
        let mut below = 0.0;
        let steps = source.outcomes.windows(2).map(|pair| {
            below += pair[0].1;
            (threshold(below), pair[1].0 - pair[0].0)
        });
        let burst = source.burst.map(|burst| [burst.starts, burst.ends].map(threshold));
        Self { fewest: source.outcomes[0].0, steps: steps.collect(), burst }
    }
}

impl<const L: usize> Arrivals<L> {
    pub(super) fn in_lanes(sarsa: &Sarsa, first: u64) -> Self {
        let (phases, trace) = match &sarsa.traffic {
            Traffic::Phases(phases) => (phases.as_slice(), None),
            Traffic::Trace(trace) => ([].as_slice(), Some(trace.replay())),
        };
        let phases =
            phases.iter().map(|phase| (phase.slots, phase.sources.iter().map(Sampler::new).collect()));
        let dice = Dice::new(sarsa.seed, first);
        Self { phases: phases.collect(), trace, phase: 0, slot: 0, dice, is_on: [[0; L]; MAX_CLASSES] }
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, arrivals: &mut Counts<L>) {
        if let Some(trace) = &mut self.trace {
            *arrivals = trace.draw().map(|cells| [cells; L]);
            return;
        }
        let (slots, samplers) = &self.phases[self.phase];
        for ((sampler, cells), is_on) in samplers.iter().zip(arrivals).zip(&mut self.is_on) {
            *cells = [sampler.fewest; L];
            if let Some((&first, others)) = sampler.steps.split_first() {
                let roll = self.dice.roll();
                let mut step = |(threshold, more): (u32, u32)| {
                    *cells =
                        lanes(|lane| cells[lane] + select_unpredictable(roll[lane] >= threshold, more, 0));
                };
                // Most sources have one step, which then needs no loop.
                step(first);
                others.iter().copied().for_each(step);
            }
            if let Some([starts, ends]) = sampler.burst {
                let roll = self.dice.roll();
                *cells = lanes(|lane| cells[lane] * is_on[lane]);
                *is_on = lanes(|lane| {
                    is_on[lane] ^ u32::from(roll[lane] <= if is_on[lane] == 1 { ends } else { starts })
                });
            }
        }
        self.slot += 1;
        if self.slot == *slots {
            (self.phase, self.slot) = ((self.phase + 1) % self.phases.len(), 0);
        }
    }
}

impl Arrivals {
    pub fn new(sarsa: &Sarsa, trial: u64) -> Self {
        Self::in_lanes(sarsa, trial)
    }

    /// The next slot's cells.
    #[inline(always)]
    pub fn draw(&mut self) -> Cells {
        let mut arrivals = Counts::default();
        self.fill(&mut arrivals);
        arrivals.map(|[cells]| cells)
    }
}

/// xoshiro128++ in each lane, seeded from its trial's stream. ChaCha itself would take longer than the slot.
#[derive(Clone)]
#[repr(align(32))]
struct Dice<const L: usize>([[u32; L]; 4]);

impl<const L: usize> Dice<L> {
    fn new(seed: u64, first: u64) -> Self {
        let mut streams: Vec<_> = (first..).take(L).map(|trial| random::stream(seed, trial)).collect();
        Self([(); 4].map(|()| lanes(|lane| streams[lane].next_u32())))
    }

    #[inline(always)]
    fn roll(&mut self) -> [u32; L] {
        let [a, b, c, d] = &mut self.0;
        let roll = lanes(|lane| a[lane].wrapping_add(d[lane]).rotate_left(7).wrapping_add(a[lane]));
        for lane in 0..L {
            let (first, second) = (c[lane] ^ a[lane], d[lane] ^ b[lane]);
            (a[lane], b[lane], c[lane], d[lane]) =
                (a[lane] ^ second, b[lane] ^ first, first ^ b[lane] << 9, second.rotate_left(11));
        }
        roll
    }
}
