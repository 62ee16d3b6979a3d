//! α, γ and ε as the hardware holds them, and the number format of the table.

use std::fmt;

use super::Sarsa;
use crate::{Keys, Result, bits_for};

/// `numerator` / 2^`shift`, in lowest terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fraction {
    pub numerator: u32,
    pub shift: usize,
}

impl Fraction {
    fn new(numerator: u32, shift: usize) -> Self {
        let common = shift.min(numerator.trailing_zeros() as usize);
        Self { numerator: numerator >> common, shift: shift - common }
    }

    /// The shortest fraction within 0.5% of `real`, or else the nearest with `most_shift`.
    fn near(real: f64, most_shift: usize) -> Self {
        let rounded = |shift| Self::new((real * f64::from(1 << shift)).round() as u32, shift);
        let is_near = |fraction: &Self| (fraction.value() - real).abs() <= real / 200.0;
        (0..most_shift).map(rounded).find(is_near).unwrap_or(rounded(most_shift))
    }

    pub(super) fn read_alpha(keys: &mut Keys) -> Result<Self> {
        Ok(Self::near(keys.decimal("alpha", 0.00001..=1.0, 1.0 / 64.0)?, 16))
    }

    /// What matters of γ is its distance from 1, so that is what is rounded.
    pub(super) fn read_gamma(keys: &mut Keys) -> Result<Self> {
        let rest = Self::near(1.0 - keys.decimal("gamma", 0.0..=0.999, 15.0 / 16.0)?, 12);
        Ok(Self::new((1 << rest.shift) - rest.numerator, rest.shift))
    }

    pub fn value(self) -> f64 {
        f64::from(self.numerator) / f64::from(1 << self.shift)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.shift {
            0 => write!(formatter, "{}", self.numerator),
            shift => write!(formatter, "{}/{}", self.numerator, 1 << shift),
        }
    }
}

/// A slot explores, serving a class at random, when `bits` random bits are under a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exploration {
    pub bits: usize,
    /// The first threshold.
    pub start: u32,
    /// The threshold halves, rounding down, until it reaches this.
    pub floor: u32,
    /// The slots between halvings, or 0 if there are none.
    pub half_life: u32,
}

impl Exploration {
    /// The width of the `epsilon` port, and the most `bits`.
    pub const PORT_BITS: usize = 16;
    /// The random generator is a shift register in which each new bit is the exclusive or of those
    /// `LENGTH` and `TAP` places before it. Its period is 2^31 - 1.
    pub const LENGTH: usize = 31;
    pub const TAP: usize = 25;

    pub(super) fn read(keys: &mut Keys, replays: bool, has_port: bool, policy_only: bool) -> Result<Self> {
        // Replay visits every entry, so it needs no exploring.
        let epsilon = keys.decimal("epsilon", 0.0..=1.0, if replays { 0.0 } else { 1.0 / 64.0 })?;
        let half_life = keys.integer("epsilon_half_life", 0..=1 << 30, 0)?;
        let floor = keys.decimal("epsilon_floor", 0.0..=1.0, 0.0)?.min(epsilon);
        let [start, floor] = [epsilon, floor]
            .map(|real| Fraction::near(if policy_only { 0.0 } else { real }, Self::PORT_BITS));
        let bits = if has_port { Self::PORT_BITS } else { start.shift.max(floor.shift).max(8) };
        let [start, floor] = [start, floor].map(|chance| chance.numerator << (bits - chance.shift));
        Ok(match half_life > 0 && floor < start {
            true => Self { bits, start, floor, half_life },
            false => Self { bits, start, floor: start, half_life: 0 },
        })
    }

    /// The chance of exploring at a threshold.
    pub fn chance(&self, threshold: u32) -> Fraction {
        Fraction::new(threshold, self.bits)
    }

    /// The first threshold, as the `epsilon` port takes it.
    pub fn start16(&self) -> u32 {
        (self.start << (Self::PORT_BITS - self.bits)).min(u16::MAX.into())
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.chance(self.start))?;
        match self.half_life {
            0 => Ok(()),
            slots => write!(formatter, ", halving every {slots} slots down to {}", self.chance(self.floor)),
        }
    }
}

/// old + α(cost + γ next - old), rounded once to nearest with halves up, in whole numbers:
/// (`keep` old + `blend` next + (`gain` cost << `cost_shift`) + `half`) >> `shift`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Update {
    pub keep: u32,
    pub blend: u32,
    pub gain: u32,
    pub cost_shift: usize,
    pub half: u32,
    pub shift: usize,
    /// A cost that saturates any entry by itself, so that greater ones may be cut to it.
    pub cost_limit: u32,
}

impl Sarsa {
    pub fn update(&self) -> Update {
        let (alpha, gamma) = (self.alpha, self.gamma);
        let shift = alpha.shift + gamma.shift;
        let range = 1u64 << (self.q_bits - self.fraction_bits + alpha.shift);
        Update {
            keep: ((1 << alpha.shift) - alpha.numerator) << gamma.shift,
            blend: alpha.numerator * gamma.numerator,
            gain: alpha.numerator,
            cost_shift: self.fraction_bits + gamma.shift,
            half: (1 << shift) / 2,
            shift,
            cost_limit: range.div_ceil(alpha.numerator.into()).min(self.largest_cost().into()) as u32,
        }
    }

    /// Where an entry saturates.
    #[inline]
    pub fn largest_value(&self) -> u32 {
        u32::MAX >> (32 - self.q_bits)
    }

    /// The cost of the most drops that the ports can carry.
    pub fn largest_cost(&self) -> u32 {
        self.classes.iter().map(|class| class.weight).sum::<u32>() * ((1 << self.arrival_bits()) - 1)
    }

    /// The random bits that choose the class to explore: it is their value times the classes, shifted back.
    #[inline]
    pub fn pick_bits(&self) -> usize {
        if self.classes.len() == 3 { 8 } else { self.class_bits() }
    }

    /// The random generator's first state for a link or a trial. It is never 0.
    pub fn random_start(&self, link: u64) -> u32 {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let stir = |word: u64| (word ^ word >> 31).wrapping_add(1).wrapping_mul(MIX);
        (stir(stir(stir(self.seed) ^ link)) % ((1 << Exploration::LENGTH) - 1)) as u32 + 1
    }

    /// Leaves room for twice the worst slot and for any lasting overload. The narrowest entries give
    /// some of that up, since they lose more to rounding than to saturation.
    pub(super) fn usual_fraction_bits(&self) -> usize {
        let weights = || self.classes.iter().map(|class| f64::from(class.weight));
        let horizon = 1.0 / (1.0 - self.gamma.value());
        let worst_slot = weights().sum::<f64>() * f64::from(self.max_arrivals);
        let overload = (self.traffic.peak_load() - f64::from(self.drain)).max(0.0);
        let likely = 2.0 * worst_slot + weights().fold(0.0, f64::max) * overload * horizon;
        let whole_bits = bits_for(likely.min(worst_slot * horizon) as u64);
        self.q_bits.saturating_sub(whole_bits.saturating_sub(10usize.saturating_sub(self.q_bits) / 2))
    }
}

#[cfg(test)]
mod tests {
    use crate::Design;

    #[test]
    fn decimals_become_shifts_where_they_can() {
        let rates = |settings| {
            let design = Design::example("atm-1", settings);
            let sarsa = design.sarsa("rates").unwrap();
            format!("{} {} {}", sarsa.alpha, sarsa.gamma, sarsa.exploration.chance(sarsa.exploration.start))
        };
        assert_eq!(rates("alpha=0.0078 gamma=0.9375 epsilon=0.25"), "1/128 15/16 1/4");
        assert_eq!(rates("alpha=0.1 gamma=0.9 epsilon=0.001"), "51/512 461/512 33/32768");
        assert_eq!(rates("alpha=1 gamma=0 epsilon=1"), "1 0 1");
        assert_eq!(rates("alpha=0.00001 gamma=0.999 epsilon=0"), "1/65536 1023/1024 0");
    }
}
