//! α, γ and ε as the hardware holds them, and the number format of the table.

use std::fmt;

use fixed::types::U16F16;
use itertools::Itertools;

use super::{Cells, Rule, Sarsa};
use crate::{Keys, Result, bits_for};

/// α, γ or ε: from 0 to 1, in steps of 2^-16.
pub type Rate = U16F16;

/// The numerator and the power of two below it, in lowest terms.
fn lowest_terms(rate: Rate) -> (u32, usize) {
    let zeros = rate.trailing_zeros().min(Rate::FRAC_NBITS);
    (rate.to_bits() >> zeros, (Rate::FRAC_NBITS - zeros) as usize)
}

/// Such as `15/16`.
pub fn as_fraction(rate: Rate) -> String {
    match lowest_terms(rate) {
        (whole, 0) => whole.to_string(),
        (numerator, shift) => format!("{numerator}/{}", 1 << shift),
    }
}

/// The rate with the fewest bits that is within 0.5% of `real`, or else the nearest with `most_bits`.
fn shortest_near(real: f64, most_bits: u32) -> Rate {
    let rounded = |bits| Rate::from_num((real * f64::from(1 << bits)).round() / f64::from(1 << bits));
    let is_near = |rate: &Rate| (rate.to_num::<f64>() - real).abs() <= real / 200.0;
    (0..most_bits).map(rounded).find(is_near).unwrap_or(rounded(most_bits))
}

pub(super) fn read_alpha(keys: &mut Keys, rule: Rule) -> Result<Rate> {
    let usual = if rule.is_joint() { 1.0 / 64.0 } else { 1.0 / 8.0 };
    Ok(shortest_near(keys.decimal("alpha", 0.00001..=1.0, usual)?, 16))
}

/// What matters of γ is its distance from 1, so that is what is rounded.
pub(super) fn read_gamma(keys: &mut Keys, rule: Rule) -> Result<Rate> {
    let usual = if rule.is_joint() { 15.0 / 16.0 } else { 0.999 };
    Ok(Rate::ONE - shortest_near(1.0 - keys.decimal("gamma", 0.0..=0.999, usual)?, 12))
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
            .map(|real| lowest_terms(shortest_near(if policy_only { 0.0 } else { real }, Rate::FRAC_NBITS)));
        let bits = if has_port { Self::PORT_BITS } else { start.1.max(floor.1).max(8) };
        let [start, floor] = [start, floor].map(|(numerator, shift)| numerator << (bits - shift));
        Ok(match half_life > 0 && floor < start {
            true => Self { bits, start, floor, half_life },
            false => Self { bits, start, floor: start, half_life: 0 },
        })
    }

    /// The chance of exploring at a threshold.
    pub fn chance(&self, threshold: u32) -> Rate {
        Rate::from_bits(threshold << (Self::PORT_BITS - self.bits))
    }

    /// The first threshold, as the `epsilon` port takes it.
    pub fn start16(&self) -> u32 {
        self.chance(self.start).to_bits().min(u16::MAX.into())
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", as_fraction(self.chance(self.start)))?;
        match self.half_life {
            0 => Ok(()),
            slots => write!(
                formatter,
                ", halving every {slots} slots down to {}",
                as_fraction(self.chance(self.floor))
            ),
        }
    }
}

/// What the learner charges, in units of 2^-`bits` of a weight.
///
/// It charges `wait` for the cells that it sees, not for those that are left after draining. The two differ by
/// the cells served, which are the arrivals less the drops, so `drop` includes one `wait` to make up for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Costs {
    pub drop: Cells,
    pub wait: Cells,
    pub bits: usize,
    /// Of the most drops that the ports can carry, with every buffer full.
    pub largest: u32,
}

/// old + α(cost + γ next - old), rounded once to nearest with halves up, in whole numbers:
/// (`keep` old + `blend` next + (`gain` cost << `cost_shift`) + `half`) >> `shift`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Update {
    pub keep: u32,
    pub blend: u32,
    pub gain: u32,
    pub cost_shift: usize,
    pub gamma_shift: usize,
    pub half: u32,
    pub shift: usize,
    /// A cost that saturates any entry by itself, so that greater ones may be cut to it.
    pub cost_limit: u32,
}

impl Sarsa {
    pub fn update(&self) -> Update {
        let [(alpha, alpha_shift), (gamma, gamma_shift)] = [self.alpha, self.gamma].map(lowest_terms);
        let shift = alpha_shift + gamma_shift;
        let costs = self.costs();
        let range = 1u128 << (self.q_bits - self.fraction_bits + alpha_shift + costs.bits);
        Update {
            keep: ((1 << alpha_shift) - alpha) << gamma_shift,
            blend: alpha * gamma,
            gain: alpha,
            cost_shift: self.fraction_bits + gamma_shift - costs.bits,
            gamma_shift,
            half: (1 << shift) / 2,
            shift,
            cost_limit: range.div_ceil(alpha.into()).min(costs.largest.into()) as u32,
        }
    }

    /// Where an entry saturates.
    #[inline]
    pub fn largest_value(&self) -> u32 {
        u32::MAX >> (32 - self.q_bits)
    }

    /// In the fewest bits that hold every delay weight within 2%, or else in as many as the table can use.
    pub fn costs(&self) -> Costs {
        let with_bits = |bits: usize| {
            let (mut costs, mut largest) = (Costs { bits, ..Costs::default() }, 0.0);
            for (index, class) in self.classes.iter().enumerate() {
                let unit = (1u64 << bits) as f64;
                let wait = (self.delay_gain() * class.delay_weight * unit).round();
                let drop = f64::from(class.weight) * unit + wait;
                (costs.drop[index], costs.wait[index]) = (drop as u32, wait as u32);
                largest += drop * f64::from((1 << self.arrival_bits()) - 1) + wait * f64::from(class.buffer);
            }
            (largest < f64::from(u32::MAX)).then_some(Costs { largest: largest as u32, ..costs })
        };
        let is_near = |costs: &Costs| {
            self.classes.iter().zip(costs.wait).all(|(class, wait)| {
                let held = f64::from(wait) / (1u64 << costs.bits) as f64 / self.delay_gain();
                (held - class.delay_weight).abs() <= class.delay_weight / 50.0
            })
        };
        let possible = (0..=self.fraction_bits + lowest_terms(self.gamma).1).map_while(with_bits);
        possible.find_or_last(is_near).expect("whole weights fit")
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

    /// The narrowest entries give up some of their range, since they lose more to rounding than to saturation.
    pub(super) fn usual_fraction_bits(&self) -> usize {
        let whole_bits = bits_for(self.largest_likely_value() as u64);
        self.q_bits.saturating_sub(whole_bits.saturating_sub(10usize.saturating_sub(self.q_bits) / 2))
    }

    /// One cell costs a drop, and its wait in a long busy spell. A state costs twice the worst slot, any
    /// lasting overload, and the wait of full buffers.
    fn largest_likely_value(&self) -> f64 {
        let weights = || self.classes.iter().map(|class| f64::from(class.weight));
        let (heaviest, horizon) = (weights().fold(0.0, f64::max), 1.0 / (1.0 - self.gamma.to_num::<f64>()));
        if !self.rule.is_joint() {
            let cells: u32 = self.classes.iter().map(|class| class.buffer).sum();
            let dearest_wait = self.classes.iter().map(|class| class.delay_weight).fold(0.0, f64::max);
            return heaviest + self.delay_gain() * dearest_wait * horizon.min(cells.into());
        }
        let worst_slot = weights().sum::<f64>() * f64::from(self.max_arrivals);
        let overload = (self.traffic.peak_load() - f64::from(self.drain)).max(0.0);
        let waiting: f64 =
            self.classes.iter().map(|class| class.delay_weight * f64::from(class.buffer)).sum();
        (2.0 * worst_slot + heaviest * overload * horizon).min(worst_slot * horizon) + waiting * horizon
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
            [sarsa.alpha, sarsa.gamma, sarsa.exploration.chance(sarsa.exploration.start)]
                .map(super::as_fraction)
                .join(" ")
        };
        assert_eq!(rates("alpha=0.0078 gamma=0.9375 epsilon=0.25"), "1/128 15/16 1/4");
        assert_eq!(rates("alpha=0.1 gamma=0.9 epsilon=0.001"), "51/512 461/512 33/32768");
        assert_eq!(rates("alpha=1 gamma=0 epsilon=1"), "1 0 1");
        assert_eq!(rates("alpha=0.00001 gamma=0.999 epsilon=0"), "1/65536 1023/1024 0");
    }
}
