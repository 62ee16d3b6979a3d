//! The marginal rule's tables and constants.
//!
//! An entry is the cost of one more cell in a class, by the room that the cell leaves. That cell waits
//! until it either makes the buffer overflow, which costs the class's weight, or takes a slot from another
//! class, which costs what that class bids. So no table needs to see another class's occupancy.

use super::{Cells, MAX_CLASSES, Sarsa, Update};
use crate::index_bits;

/// The most replays whose reads all come before the slot's first write, in the pipeline.
pub const MARGINAL_REPLAYS: usize = 2;
/// The highest bid makes a slot one step more congested at each of these sixteenths of the cheapest drop.
const CONGESTED_SIXTEENTHS: [u64; CONGESTION_STEPS] = [5, 7, 10];
pub const CONGESTION_STEPS: usize = 3;
/// Far from a drop the choice hardly matters, so α is 2 to this power times smaller for each step less.
pub const CONGESTION_SHIFT: usize = 2;
/// A replay pairs a room with rival bids that it may never meet, so its α is 2 to this power times smaller.
pub const REPLAY_SHIFT: usize = 3;
/// From the full α to the least.
pub const SLOWEST_SHIFT: usize = CONGESTION_STEPS * CONGESTION_SHIFT + REPLAY_SHIFT;
/// A class that cannot outrun the link forgets at least 2 to minus this power of its bid in each slot.
const PATIENT_SHIFT: usize = 7;
/// Updates are rounded by a sawtooth of this many bits, so that steps under one unit still add up.
pub const DITHER_BITS: usize = 16;
/// The sawtooth's step: its range over the golden ratio, which spreads it most evenly.
pub const DITHER_STEP: u16 = 40_503;

/// Rooms of 0 to 7 cells have a level each, and then each doubling has two.
#[inline(always)]
pub fn room_level(room: u32) -> u32 {
    // A float's exponent and first bit of fraction are just that, and vectorise.
    if room < 8 { room } else { ((room as i32 as f32).to_bits() >> 22) - 252 }
}

/// The least room in a level.
pub fn least_room(level: u32) -> u32 {
    if level < 8 { level } else { (2 + level % 2) << (level / 2 - 2) }
}

impl Sarsa {
    /// The entries from one of a class's rows to the next.
    pub fn row_stride(&self) -> usize {
        1 << self.classes.iter().map(|class| index_bits(class.room_levels())).max().unwrap_or(0)
    }

    /// Where a class's row starts: the second is for slots that follow one in which cells came.
    pub fn row_start(&self, class: usize, is_sending: bool) -> usize {
        (2 * class + usize::from(is_sending && self.classes[class].sees_arrivals)) * self.row_stride()
    }

    /// The bids from which a slot is one step more congested, rising.
    pub fn congested_bids(&self) -> [u32; CONGESTION_STEPS] {
        let cheapest = u64::from(self.cheapest_weight()) << self.fraction_bits;
        CONGESTED_SIXTEENTHS
            .map(|parts| (parts * cheapest).div_ceil(16).min(self.largest_value().into()) as u32)
    }

    /// The update's `blend` for one class. One that cannot outrun the link is safe until it is full, and loses
    /// nothing by waiting, so it discounts more: then it yields to rivals whose bids its own would only echo.
    pub fn marginal_blend(&self, class: usize) -> u32 {
        let (Update { blend, gain, gamma_shift, .. }, class) = (self.update(), &self.classes[class]);
        match gamma_shift.checked_sub(PATIENT_SHIFT) {
            Some(finer) if !class.may_outrun && class.delay_weight == 0.0 => {
                blend.min((gain << gamma_shift) - (gain << finer))
            }
            _ => blend,
        }
    }

    /// What a drop and a slot's wait add to a target, in units of an entry over γ's denominator.
    pub fn marginal_charges(&self, class: usize) -> [u64; 2] {
        let (costs, update) = (self.costs(), self.update());
        let most = u64::from(self.largest_value()) << update.gamma_shift;
        [costs.drop[class], costs.wait[class]].map(|cost| (u64::from(cost) << update.cost_shift).min(most))
    }

    /// The class that bids most. Ties go to the higher priority, and an empty class bids 0.
    pub(super) fn highest_bidder(&self, table: &[u32], levels: Cells, sending: [bool; MAX_CLASSES]) -> usize {
        let bid = |&class: &usize| match levels[class] {
            0 => 0,
            level => {
                let room_level = self.classes[class].levels - 1 - level;
                table[self.row_start(class, sending[class]) + room_level as usize]
            }
        };
        (0..self.classes.len()).rev().max_by_key(bid).unwrap_or(0)
    }

    /// A table that serves the class with the least room, unless a dearer one is nearly full. A cell bids
    /// the cheapest drop less a twelfth for each cell of room, or its own less an eighth for each and itself.
    pub(super) fn least_room_table(&self) -> Vec<u32> {
        let fallen = |weight: u32, cells: u32, kept: u128| {
            let full = u128::from(weight) << (self.fraction_bits + 16);
            (0..cells.min(512)).fold(full, |value, _| value * kept / (kept + 1)) >> 16
        };
        let mut table = vec![0; self.entries()];
        for row in self.rows() {
            let class = &self.classes[row.start / self.row_stride() / 2];
            // A class that cannot outrun the link needs no margin: it is enough to serve it when it is full.
            let weight = |room| if room == 0 || class.may_outrun { class.weight } else { 0 };
            for (entry, room) in table[row].iter_mut().zip((0..).map(least_room)) {
                let value = fallen(self.cheapest_weight(), room, 11).max(fallen(weight(room), room + 1, 7));
                *entry = value.min(self.largest_value().into()) as u32;
            }
        }
        table
    }

    /// What the learner multiplies the delay weights by. A bid falls to a low rival bid at once, but climbs only
    /// by its delay weight. Long buffers make congestion last, so their bids must climb faster to keep up.
    pub fn delay_gain(&self) -> f64 {
        let cells: u32 = self.classes.iter().map(|class| class.buffer).sum();
        if self.rule.is_joint() { 1.0 } else { (f64::from(cells) / 16.0).powi(2).clamp(1.0, 16.0) }
    }

    fn cheapest_weight(&self) -> u32 {
        let classes = self.classes.iter().zip(self.guarantees.strict);
        classes.filter(|(_, is_strict)| !is_strict).map(|(class, _)| class.weight).min().unwrap_or(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_cells_near_full_and_half_doublings_far_from_it() {
        let firsts: Vec<_> = (0..17).map(least_room).collect();
        assert_eq!(firsts, [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128]);
        for room in 0..=65_535 {
            let level = room_level(room);
            assert!((least_room(level)..least_room(level + 1)).contains(&room), "{room}");
        }
    }
}
