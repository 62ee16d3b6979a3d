//! ε-greedy exploration.

use arbiloom_spec::sarsa::{Exploration, Sarsa};

use crate::sarsa::lanes;

#[derive(Clone)]
pub struct Explorer<const L: usize> {
    random: [u32; L],
    pub threshold: u32,
    /// Slots since the threshold last halved.
    age: u32,
}

impl<const L: usize> Explorer<L> {
    pub fn new(sarsa: &Sarsa, first: u64) -> Self {
        let random = lanes(|lane| sarsa.random_start(first + lane as u64));
        Self { random, threshold: sarsa.exploration.start, age: 0 }
    }

    /// Now and then gives `pick` a lane and a class at random, and moves the generator and ε on.
    #[inline(always)]
    pub fn step(&mut self, sarsa: &Sarsa, epsilon: Option<u32>, mut pick: impl FnMut(usize, u32)) {
        let Exploration { bits, floor, half_life, .. } = sarsa.exploration;
        let (threshold, pick_bits) = (epsilon.unwrap_or(self.threshold), sarsa.pick_bits());
        // The schedule never rises, so nothing will read the generator again.
        if threshold == 0 && epsilon.is_none() {
            return;
        }
        let low = |word: u32, count: usize| word & ((1 << count) - 1);
        for lane in (0..L).filter(|&lane| low(self.random[lane], bits) < threshold) {
            pick(lane, (low(self.random[lane] >> bits, pick_bits) * sarsa.classes.len() as u32) >> pick_bits);
        }
        let used = bits + pick_bits;
        self.random = lanes(|lane| {
            let random = self.random[lane];
            let fresh = (random >> (Exploration::LENGTH - used)) ^ (random >> (Exploration::TAP - used));
            low(random << used | low(fresh, used), Exploration::LENGTH)
        });
        self.age = self.age.wrapping_add(1);
        if self.age == half_life {
            (self.age, self.threshold) = (0, (self.threshold / 2).max(floor));
        }
    }
}
