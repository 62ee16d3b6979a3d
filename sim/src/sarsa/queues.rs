//! A link's buffers. A slot goes: observe, drain, arrive, drop.

use arbiloom_spec::sarsa::{Cells, MAX_CLASSES, Sarsa};

use super::lanes;

/// For each class, a count in each lane.
pub type Counts<const L: usize> = [[u32; L]; MAX_CLASSES];

/// What a scheduler sees at the start of a slot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot {
    pub occupancy: Cells,
    /// The cells offered in the previous slot, dropped ones included.
    pub arrivals: Cells,
    /// The cells dropped in the previous slot.
    pub drops: Cells,
}

/// A [`Slot`] in each lane. It is aligned so that no vector straddles two cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
pub struct Queues<const L: usize> {
    pub occupancy: Counts<L>,
    pub arrivals: Counts<L>,
    pub drops: Counts<L>,
}

impl<const L: usize> Queues<L> {
    pub const EMPTY: Self = Self {
        occupancy: [[0; L]; MAX_CLASSES],
        arrivals: [[0; L]; MAX_CLASSES],
        drops: [[0; L]; MAX_CLASSES],
    };

    /// Takes in `arrivals`, and drops what does not fit.
    #[inline(always)]
    pub fn admit(&mut self, sarsa: &Sarsa) {
        for (index, class) in sarsa.classes.iter().enumerate() {
            let offered: [u32; L] = lanes(|lane| self.occupancy[index][lane] + self.arrivals[index][lane]);
            self.occupancy[index] = lanes(|lane| offered[lane].min(class.buffer));
            self.drops[index] = lanes(|lane| offered[lane].saturating_sub(class.buffer));
        }
    }
}

/// [`arbiloom_spec::sarsa::drained`] in every lane, without a branch.
#[inline(always)]
pub fn drain<const L: usize>(sarsa: &Sarsa, counts: &mut Counts<L>, first: &[u32; L], budget: u32) {
    let (classes, mut left) = (&mut counts[..sarsa.classes.len()], [budget; L]);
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

impl Slot {
    /// The next slot, after `first` is served first and `arrivals` come.
    #[inline(always)]
    pub fn next(&self, sarsa: &Sarsa, first: usize, arrivals: Cells) -> Self {
        let mut queues = Queues::from(&Self { arrivals, ..*self });
        drain(sarsa, &mut queues.occupancy, &[first as u32], sarsa.drain);
        queues.admit(sarsa);
        let only = |counts: Counts<1>| counts.map(|[count]| count);
        Self { occupancy: only(queues.occupancy), arrivals, drops: only(queues.drops) }
    }
}

impl From<&Slot> for Queues<1> {
    #[inline]
    fn from(slot: &Slot) -> Self {
        let lane = |cells: Cells| cells.map(|count| [count]);
        Self { occupancy: lane(slot.occupancy), arrivals: lane(slot.arrivals), drops: lane(slot.drops) }
    }
}
