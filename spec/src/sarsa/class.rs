//! A traffic class: its buffer, its weight, and the levels that the learner sees of it.

use super::{Rule, least_room, room_level};
use crate::{Keys, Result};

pub const MAX_CLASSES: usize = 4;
pub(super) const CELL_LIMIT: u32 = 65_535;
const LEVEL_LIMIT: u32 = 1024;
/// By default every occupancy has a level if that makes no more states than this. Otherwise a few
/// levels learn sooner and better than many.
const EXACT_STATES: f64 = 4096.0;
const COARSE_LEVELS: u32 = 6;

/// A count for each class. Those past the design's classes are 0.
pub type Cells = [u32; MAX_CLASSES];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Class {
    /// The cells that fit.
    pub buffer: u32,
    /// The cost of one dropped cell.
    pub weight: u32,
    /// The cost of one cell that is left waiting in a slot.
    pub delay_weight: f64,
    pub levels: u32,
    /// The levels go by the room left, as the marginal rule's do, and not evenly.
    pub by_room: bool,
    /// The marginal rule tells slots apart by whether cells of this class came in the one before.
    pub sees_arrivals: bool,
    /// Whether it may gain cells even while it is served.
    pub may_outrun: bool,
    /// Short of full, an even level is (occupancy * `scale` + `offset`) >> `shift`.
    pub scale: u32,
    pub offset: u32,
    pub shift: usize,
    /// How far replay moves through the occupancies in one step: about a level.
    pub replay_step: u32,
}

impl Class {
    fn with_even_levels(buffer: u32, weight: u32, levels: u32) -> Self {
        let (inner_levels, inner_cells) = (u64::from(levels - 2), u64::from(buffer - 1).max(1));
        // A step that shared a factor with the count would never reach some occupancies.
        let is_coprime = |&step: &u32| (2..=step).all(|factor| step % factor + (buffer + 1) % factor > 0);
        let replay_step = ((buffer + 1).div_ceil(levels)..).find(is_coprime).unwrap_or(1);
        let with_shift = |shift: usize| {
            let scale = ((inner_levels << shift) / inner_cells) as u32;
            let offset = if levels > 2 { (1 << shift) - scale } else { 0 };
            Self { buffer, weight, levels, scale, offset, shift, replay_step, ..Self::default() }
        };
        // The fewest bits that keep the error under a quarter of a level, and skip no level.
        let is_close = |class: &Self| {
            let error = (inner_levels << class.shift) - u64::from(class.scale) * inner_cells;
            4 * error <= 1 << class.shift && class.level(buffer - 1) == levels - 2
        };
        (0..).map(with_shift).find(is_close).expect("enough bits are close enough")
    }

    pub(super) fn read_all(keys: &mut Keys, rule: Rule) -> Result<Vec<Self>> {
        let buffers = keys.tables("class", |keys, _| keys.integer("buffer", 1..=CELL_LIMIT, 8))?;
        if !(2..=MAX_CLASSES).contains(&buffers.len()) {
            let error =
                keys.error("class", format!("a sarsa core has 2 to 4 classes, not {}", buffers.len()));
            return Err(error.help("give each a [[class]] table with its buffer, weight and arrivals"));
        }
        let exact_states: f64 = buffers.iter().map(|&buffer| f64::from(buffer + 1)).product();
        let exact_levels = buffers.iter().fold(0, |most, &buffer| most.max(buffer + 1)).min(LEVEL_LIMIT);
        let usual_levels = if exact_states <= EXACT_STATES { exact_levels } else { COARSE_LEVELS };
        let levels =
            rule.is_joint().then(|| keys.integer("levels", 2..=LEVEL_LIMIT, usual_levels)).transpose()?;
        keys.tables("class", |keys, index| {
            let buffer = buffers[index];
            let weight = keys.integer("weight", 1..=255, 1)?;
            let delay_weight = match keys.has("delay_weight") {
                true => keys.decimal("delay_weight", 0.0..=255.0, 0.0)?,
                false => 0.0,
            };
            let Some(levels) = levels else {
                let levels = room_level(buffer - 1) + 2;
                return Ok(Self { buffer, weight, delay_weight, levels, by_room: true, ..Self::default() });
            };
            let own = keys.has("levels").then(|| keys.integer("levels", 2..=LEVEL_LIMIT, levels));
            let levels = own.transpose()?.unwrap_or(levels).min(buffer + 1);
            Ok(Self { delay_weight, ..Self::with_even_levels(buffer, weight, levels) })
        })
    }

    /// Whether every occupancy has a level of its own.
    pub fn is_exact(&self) -> bool {
        self.levels == self.buffer + 1
    }

    /// The entries in a row of the marginal rule's table. An empty buffer has none.
    pub fn room_levels(&self) -> usize {
        self.levels as usize - 1
    }

    /// The first level is empty and the last is full, or more.
    pub fn level(&self, occupancy: u32) -> u32 {
        match occupancy {
            _ if !self.by_room => self.even_level(occupancy),
            0 => 0,
            _ => self.levels - 1 - room_level(self.buffer.saturating_sub(occupancy)),
        }
    }

    /// A joint table's level: those between empty and full share the rest evenly. Two are not full, and full.
    #[inline(always)]
    pub fn even_level(&self, occupancy: u32) -> u32 {
        let below_full = (occupancy.min(self.buffer) * self.scale + self.offset) >> self.shift;
        // A branch here would take the models' lanes out of the vector unit.
        std::hint::select_unpredictable(occupancy >= self.buffer, self.levels - 1, below_full)
    }

    /// The least occupancy in a level.
    pub fn occupancy(&self, level: u32) -> u32 {
        match level {
            0 => 0,
            _ if level == self.levels - 1 => self.buffer,
            _ if self.by_room => (self.buffer + 1).saturating_sub(least_room(self.levels - level)).max(1),
            _ => ((level << self.shift) - self.offset).div_ceil(self.scale),
        }
    }
}

/// What is left when up to `budget` is taken from the class `first`, and the rest from the others in order.
#[inline]
pub fn drained(mut cells: Cells, first: usize, mut budget: u32) -> Cells {
    for class in std::iter::once(first).chain(0..MAX_CLASSES) {
        let taken = cells[class].min(budget);
        cells[class] -= taken;
        budget -= taken;
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_run_from_empty_to_full_without_a_gap() {
        let small = (1..70).flat_map(|buffer| (2..=buffer + 1).map(move |levels| (buffer, levels)));
        for (buffer, levels) in
            small.chain([(65_535, 2), (65_535, 1024), (40_000, 7), (1023, 1024), (1024, 1024), (65_535, 3)])
        {
            let class = Class::with_even_levels(buffer, 1, levels);
            assert_eq!((class.level(0), class.level(buffer)), (0, levels - 1));
            assert!((0..buffer).all(|cells| class.level(cells + 1) - class.level(cells) <= 1));
            assert_eq!(class.level(CELL_LIMIT), levels - 1);
            assert!(class.level(buffer - 1) == levels - 2 && (levels == 2 || class.level(1) == 1));
            assert!((0..levels).all(|level| class.level(class.occupancy(level)) == level));
        }
    }

    #[test]
    fn what_the_first_class_lacks_comes_from_the_others_in_order() {
        assert_eq!(drained([1, 4, 1, 0], 2, 3), [0, 3, 0, 0]);
        assert_eq!(drained([5, 5, 5, 0], 1, 3), [5, 2, 5, 0]);
    }
}
