//! How long a class's cells wait.
//!
//! No processor can guess whether a cell comes or goes in a slot. So slots only add to two lists, without a branch,
//! and the lists are paired up in batches.

use crate::switch::CellCounts;

const BATCH: usize = 256;

#[derive(Clone, Default)]
pub struct Delays {
    /// For each cell that is not yet counted, the low bits of the first slot in which it could leave.
    came: Vec<u32>,
    /// And of that in which it did.
    went: Vec<u32>,
    counted: CellCounts,
}

impl Delays {
    /// In slot `now` some cells go, and then some come.
    #[inline(always)]
    pub fn slot(&mut self, now: u32, going: u32, coming: u32) {
        append(&mut self.went, now, going);
        append(&mut self.came, now.wrapping_add(1), coming);
        if self.went.len() >= BATCH {
            self.count();
        }
    }

    /// Of the cells that have gone, if any have.
    pub fn percentile(&self, percent: u64) -> Option<u32> {
        let mut all = self.clone();
        all.count();
        all.counted.percentile(percent)
    }

    fn count(&mut self) {
        for (came, went) in self.came.drain(..self.went.len()).zip(self.went.drain(..)) {
            self.counted.deliver(went.wrapping_sub(came));
        }
    }
}

/// Adds too many, so that the usual counts all take the same path.
#[inline(always)]
fn append(slots: &mut Vec<u32>, slot: u32, count: u32) {
    let length = slots.len() + count as usize;
    slots.extend_from_slice(&[slot; 8]);
    slots.resize(length, slot);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_leave_in_order_across_batches_and_large_arrivals() {
        let (mut delays, cells) = (Delays::default(), 4 * BATCH as u32 + 76);
        let start = u32::MAX - 300;
        delays.slot(start, 0, cells);
        assert_eq!(delays.percentile(100), None);
        // Cell n waits n slots, while the clock's low bits wrap.
        (1..=cells).for_each(|slot| delays.slot(start.wrapping_add(slot), 1, 0));
        assert_eq!(
            [50, 100].map(|percent| delays.percentile(percent)),
            [Some(cells / 2 - 1), Some(cells - 1)]
        );
    }
}
