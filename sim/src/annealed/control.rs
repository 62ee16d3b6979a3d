//! One core's controller: it decides, each iteration, whether the gain doubles or the network restarts.

use arbiloom_spec::annealed::{Annealed, JITTER_BITS, NOISE_TAPS};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Settle,
    /// Takes in this plane, counted from the most significant.
    Double(usize),
    Restart,
}

#[derive(Debug, Clone, Default)]
pub struct Control {
    /// Those begun so far.
    pub iterations: u16,
    pub attempt: usize,
    pub noise: u128,
    /// A slack neuron has stirred, so the first attempt's phases wait for the network to settle.
    pub is_careful: bool,
    /// No column was far from its aim in the last iteration.
    pub is_quiet: bool,
    /// This attempt can prove nothing any more.
    pub is_spoiled: bool,
    planes: usize,
    /// The iterations begun in this phase.
    age: u16,
}

impl Control {
    pub fn new(spec: &Annealed, seed: u64) -> Self {
        Self { planes: spec.format.first.planes, noise: spec.schedule.first_noise(seed), ..Self::default() }
    }

    /// Begins an iteration, knowing what the earlier ones found.
    #[inline]
    pub fn decide(&mut self, spec: &Annealed) -> Decision {
        let schedule = &spec.schedule;
        self.iterations += 1;
        let age = self.age + 1;
        self.age = age.min((1 << schedule.age_bits()) - 1);
        let patience = schedule.attempts[self.attempt].patience;
        let is_over = match self.attempt {
            0 if !self.is_careful => age >= schedule.quick_phases[self.planes],
            // The quiet that a phase's first iteration hears of is the previous phase's.
            0 => age >= patience || self.is_quiet && age > 1,
            _ => age > patience | (self.noise % (1 << JITTER_BITS)) as u16,
        };
        if self.is_spoiled || is_over && self.planes == schedule.planes {
            if self.iterations <= schedule.last_restart {
                return Decision::Restart;
            }
        } else if is_over && self.iterations <= schedule.last_doubling {
            let taken = NOISE_TAPS.iter().fold(0, |parity, tap| parity ^ self.noise >> tap & 1);
            (self.planes, self.age, self.noise) = (self.planes + 1, 0, self.noise << 1 | taken);
            return Decision::Double(self.planes - 1);
        }
        Decision::Settle
    }

    /// In a gentle attempt, the age of the phase, which tells whose turn it is to be firm.
    #[inline]
    pub fn turn(&self, spec: &Annealed) -> Option<i16> {
        spec.schedule.attempts[self.attempt].is_gentle.then_some(self.age as i16)
    }

    /// Whether the gain is still the one that a problem starts with.
    pub fn is_at_first_gain(&self, spec: &Annealed) -> bool {
        self.attempt == 0 && self.planes == spec.format.first.planes
    }

    /// Ends an iteration that decided to restart.
    pub fn restart(&mut self, spec: &Annealed) {
        let attempt = if self.attempt + 1 == spec.schedule.attempts.len() { 1 } else { self.attempt + 1 };
        let Self { iterations, noise, .. } = *self;
        *self = Self { iterations, noise, attempt, planes: spec.format.again.planes, ..Self::default() };
    }
}
