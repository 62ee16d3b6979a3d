//! A traffic class: its buffer, its weight, and the levels that the learner sees of it.

use crate::{Keys, Result, bits_for};

pub const MAX_CLASSES: usize = 4;
pub(super) const CELL_LIMIT: u32 = 65_535;
const LEVEL_LIMIT: u32 = 1024;

/// A count for each class. Those past the design's classes are 0.
pub type Cells = [u32; MAX_CLASSES];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Class {
    /// The cells that fit.
    pub buffer: u32,
    /// The cost of one dropped cell.
    pub weight: u32,
    pub levels: u32,
    /// Levels for each cell, in units of 2^-`scale_shift`.
    pub scale: u32,
    pub scale_shift: usize,
    /// How far replay moves through the occupancies in one step: about a level.
    pub replay_step: u32,
}

impl Class {
    fn new(buffer: u32, weight: u32, levels: u32) -> Self {
        // One bit more than the buffer has keeps the error under a quarter of a level.
        let scale_shift = bits_for(buffer.into()) + 1;
        let scale = (((levels - 1) << scale_shift) + buffer / 2) / buffer;
        Self { buffer, weight, levels, scale, scale_shift, replay_step: (buffer + 1).div_ceil(levels) }
    }

    pub(super) fn read_all(keys: &mut Keys) -> Result<Vec<Self>> {
        let count = keys.tables("class", |_, _| Ok(()))?.len();
        let usual_levels = match count {
            2 => 32,
            3 => 20,
            4 => 10,
            _ => {
                let error = keys.error("class", format!("a sarsa core has 2 to 4 classes, not {count}"));
                return Err(error.help("give each a [[class]] table with its buffer, weight and arrivals"));
            }
        };
        let levels = keys.integer("levels", 2..=LEVEL_LIMIT, usual_levels)?;
        keys.tables("class", |keys, _| {
            let buffer = keys.integer("buffer", 1..=CELL_LIMIT, 8)?;
            let weight = keys.integer("weight", 1..=255, 1)?;
            let own = keys.has("levels").then(|| keys.integer("levels", 2..=LEVEL_LIMIT, levels));
            Ok(Self::new(buffer, weight, own.transpose()?.unwrap_or(levels).min(buffer + 1)))
        })
    }

    /// Whether every occupancy has a level of its own.
    pub fn is_exact(&self) -> bool {
        self.levels == self.buffer + 1
    }

    /// The nearest of the levels, which run evenly from empty to full. More than fits counts as full.
    #[inline(always)]
    pub fn level(&self, occupancy: u32) -> u32 {
        (occupancy.min(self.buffer) * self.scale + (1 << (self.scale_shift - 1))) >> self.scale_shift
    }

    /// The occupancy that a level stands for.
    pub fn occupancy(&self, level: u32) -> u32 {
        (level * self.buffer + (self.levels - 1) / 2) / (self.levels - 1)
    }
}

/// Takes up to `budget` from the class `first` and the rest from the others, in order of priority.
/// Each of the `L` lanes is a link of its own.
#[inline(always)]
pub fn drain_lanes<const L: usize>(classes: &mut [[u32; L]], first: &[u32; L], budget: u32) {
    let mut left = [budget; L];
    for (class, cells) in (0..).zip(classes.iter_mut()) {
        for lane in 0..L {
            let taken = cells[lane].min(if first[lane] == class { budget } else { 0 });
            cells[lane] -= taken;
            left[lane] -= taken;
        }
    }
    for cells in classes {
        for lane in 0..L {
            let taken = cells[lane].min(left[lane]);
            cells[lane] -= taken;
            left[lane] -= taken;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_run_from_empty_to_full_without_a_gap() {
        let small = (1..70).flat_map(|buffer| (2..=buffer + 1).map(move |levels| (buffer, levels)));
        for (buffer, levels) in small.chain([(65_535, 2), (65_535, 1024), (40_000, 7), (1023, 1024)]) {
            let class = Class::new(buffer, 1, levels);
            assert_eq!((class.level(0), class.level(buffer)), (0, levels - 1));
            assert!((0..buffer).all(|cells| class.level(cells + 1) - class.level(cells) <= 1));
            assert_eq!(class.level(CELL_LIMIT), levels - 1);
        }
    }

    #[test]
    fn what_the_first_class_lacks_comes_from_the_others_in_order() {
        let mut classes = [[1, 5], [4, 5], [1, 5]];
        drain_lanes(&mut classes, &[2, 1], 3);
        assert_eq!(classes, [[0, 5], [3, 2], [0, 5]]);
    }
}
