//! The rules with one table over every combination of the classes' levels.

use std::hint::select_unpredictable;

use arbiloom_spec::sarsa::{Cells, Costs, MAX_CLASSES, Rule, Sarsa, Update};

use super::table::{Table, gather, scatter};
use crate::sarsa::lanes;
use crate::sarsa::queues::{Counts, Queues, drain};

#[derive(Clone)]
pub struct Joint<const L: usize> {
    update: Update,
    costs: Costs,
    afterstate_drain: u32,
    /// This slot's levels, and what the table favours there.
    levels: Counts<L>,
    favourite: Choice<L>,
    /// What was chosen in the previous slot.
    last: Choice<L>,
    /// Where replay stands: occupancies, and the class served there.
    cursor: Cells,
    cursor_class: u32,
}

/// A class in each lane, with its entry and that entry's value.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Choice<const L: usize> {
    class: [u32; L],
    entry: [u32; L],
    value: [u32; L],
}

impl<const L: usize> Joint<L> {
    pub fn new(sarsa: &Sarsa) -> Self {
        let none = Choice { class: [0; L], entry: [0; L], value: [0; L] };
        Self {
            update: sarsa.update(),
            costs: sarsa.costs(),
            afterstate_drain: sarsa.afterstate_drain(),
            levels: [[0; L]; MAX_CLASSES],
            favourite: none,
            last: none,
            cursor: Cells::default(),
            cursor_class: 0,
        }
    }

    /// Gives the classes that the table favours.
    #[inline(always)]
    pub fn look(&mut self, sarsa: &Sarsa, table: &Table<L>, queues: &Queues<L>) -> [u32; L] {
        self.levels = levels(sarsa, &queues.occupancy);
        self.favourite = self.greedy(sarsa, table, &self.levels);
        self.favourite.class
    }

    /// Notes that the greedy classes are served, or `other`. If it `learns`, updates the previous choice and replays.
    #[inline(always)]
    pub fn serve(
        &mut self,
        sarsa: &Sarsa,
        table: &mut Table<L>,
        queues: &Queues<L>,
        other: Option<&[u32; L]>,
        learns: bool,
    ) {
        let (mut chosen, least) = (self.favourite, self.favourite.value);
        if let Some(class) = other {
            chosen = self.choice(sarsa, table, &self.levels, class);
        }
        if learns {
            let next = if sarsa.rule == Rule::QLearning { &least } else { &chosen.value };
            // Without replay, or the table port that only a single lane has, nothing else writes the table.
            let last = &self.last;
            let old = if L > 1 && sarsa.replay == 0 { last.value } else { gather(table, &last.entry) };
            let new = self.updated(sarsa, &old, &self.cost(sarsa, queues), next);
            scatter(table, &last.entry, &new);
            chosen.value = lanes(|lane| {
                select_unpredictable(chosen.entry[lane] == last.entry[lane], new[lane], chosen.value[lane])
            });
            for _ in 0..sarsa.replay {
                self.replay(sarsa, table, &queues.arrivals);
            }
        }
        self.last = chosen;
    }

    /// By [`Sarsa::entry`], in every lane.
    #[inline(always)]
    fn choice(&self, sarsa: &Sarsa, table: &Table<L>, levels: &Counts<L>, class: &[u32; L]) -> Choice<L> {
        let entry = if sarsa.rule == Rule::Afterstate {
            let mut after = *levels;
            drain(sarsa, &mut after, class, self.afterstate_drain);
            state(sarsa, &after)
        } else {
            let (state, stride) = (state(sarsa, levels), sarsa.entry_stride() as u32);
            lanes(|lane| state[lane] * stride + class[lane])
        };
        Choice { class: *class, entry, value: gather(table, &entry) }
    }

    #[inline(always)]
    fn cost(&self, sarsa: &Sarsa, queues: &Queues<L>) -> [u32; L] {
        let mut cost = [0; L];
        for (index, class) in sarsa.classes.iter().enumerate() {
            let (drop, wait) = (self.costs.drop[index], self.costs.wait[index]);
            cost = lanes(|lane| cost[lane] + drop * queues.drops[index][lane]);
            if wait > 0 {
                cost = lanes(|lane| cost[lane] + wait * queues.occupancy[index][lane].min(class.buffer));
            }
        }
        cost
    }

    #[inline(always)]
    fn greedy(&self, sarsa: &Sarsa, table: &Table<L>, levels: &Counts<L>) -> Choice<L> {
        let mut best = self.choice(sarsa, table, levels, &[0; L]);
        for class in 1..sarsa.classes.len() as u32 {
            let Choice { entry, value, .. } = self.choice(sarsa, table, levels, &[class; L]);
            let better = |new: u32, old: u32, lane: usize| {
                select_unpredictable(value[lane] < best.value[lane], new, old)
            };
            best = Choice {
                class: lanes(|lane| better(class, best.class[lane], lane)),
                entry: lanes(|lane| better(entry[lane], best.entry[lane], lane)),
                value: lanes(|lane| value[lane].min(best.value[lane])),
            };
        }
        best
    }

    /// Updates the cursor's entry as if the slot's arrivals had come there, and moves the cursor on.
    #[inline(always)]
    fn replay(&mut self, sarsa: &Sarsa, table: &mut Table<L>, arrivals: &Counts<L>) {
        let [row] = state(sarsa, &levels(sarsa, &self.cursor.map(|cells| [cells]))).map(|row| row as usize);
        let first = self.cursor_class as usize;
        let (entry, cells) = match sarsa.rule {
            Rule::Afterstate => (row, self.cursor),
            _ => (sarsa.entry(row, first), sarsa.drained(self.cursor, first)),
        };
        let mut queues =
            Queues { occupancy: cells.map(|count| [count; L]), arrivals: *arrivals, ..Queues::EMPTY };
        queues.admit(sarsa);
        let next = self.greedy(sarsa, table, &levels(sarsa, &queues.occupancy)).value;
        table[entry] = self.updated(sarsa, &table[entry], &self.cost(sarsa, &queues), &next);

        let carries = |digit: &mut u32, step: u32, count: u32| {
            let wraps = *digit + step >= count;
            *digit = *digit + step - if wraps { count } else { 0 };
            wraps
        };
        let mut carry = carries(&mut self.cursor_class, 1, sarsa.columns() as u32);
        for (class, digit) in sarsa.classes.iter().zip(&mut self.cursor).rev() {
            carry = carry && carries(digit, class.replay_step, class.buffer + 1);
        }
    }

    #[inline(always)]
    fn updated(&self, sarsa: &Sarsa, old: &[u32; L], cost: &[u32; L], next: &[u32; L]) -> [u32; L] {
        let Update { keep, blend, gain, cost_shift, half, shift, cost_limit, .. } = self.update;
        let (times, largest) = (|a: u32, b: u32| u64::from(a) * u64::from(b), sarsa.largest_value().into());
        lanes(|lane| {
            let charge = times(cost[lane].min(cost_limit), gain) << cost_shift;
            let sum = times(old[lane], keep) + times(next[lane], blend) + charge + u64::from(half);
            (sum >> shift).min(largest) as u32
        })
    }
}

#[inline(always)]
fn levels<const L: usize>(sarsa: &Sarsa, occupancy: &Counts<L>) -> Counts<L> {
    let mut levels = [[0; L]; MAX_CLASSES];
    for (index, class) in sarsa.classes.iter().enumerate() {
        levels[index] = lanes(|lane| class.even_level(occupancy[index][lane]));
    }
    levels
}

#[inline(always)]
fn state<const L: usize>(sarsa: &Sarsa, levels: &Counts<L>) -> [u32; L] {
    let mut state = [0; L];
    for (class, levels) in sarsa.classes.iter().zip(levels) {
        state = lanes(|lane| state[lane] * class.levels + levels[lane]);
    }
    state
}
