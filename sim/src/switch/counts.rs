//! All that a run counts, and the results that follow from it.

use arbiloom_spec::switch::{Fabric, MAX_CLASSES, Switch};

use super::results::{Figures, Results, ratio};
use super::tally::{Tally, Totals};
use crate::crossbar::Answer;

/// The measured slots are cut into this many batches, whose spread gives the margins of error.
const BATCHES: u64 = 10;

pub struct Counts {
    pub classes: [Tally; MAX_CLASSES],
    decisions: u64,
    iterations: u64,
    proved: u64,
    /// Each class's totals at the end of each batch so far.
    marks: Vec<[Totals; MAX_CLASSES]>,
    /// The slot at which the warm-up or the present batch ends.
    next_mark: u64,
    is_warm: bool,
}

/// Cells of one class that are still in the switch, and how long the oldest has waited.
pub type Waiting = (usize, usize, Option<u32>);

impl Counts {
    pub fn new(switch: &Switch) -> Self {
        let (classes, marks) = Default::default();
        Self {
            classes,
            decisions: 0,
            iterations: 0,
            proved: 0,
            marks,
            next_mark: switch.warmup,
            is_warm: false,
        }
    }

    /// Forgets the warm-up once slot `now` is past it, and closes each batch when it is full.
    #[inline]
    pub fn start_slot(&mut self, switch: &Switch, now: u64) {
        if now < self.next_mark {
            return;
        }
        if !self.is_warm {
            *self = Self { is_warm: true, ..Self::new(switch) };
        } else {
            self.marks.push(self.totals());
        }
        let batch = switch.total_slots().saturating_sub(switch.warmup) / BATCHES;
        let is_last = self.marks.len() as u64 + 1 == BATCHES;
        self.next_mark = if is_last { u64::MAX } else { now + batch.max(1) };
    }

    #[inline]
    pub fn decide(&mut self, answer: &Answer) {
        self.decisions += 1;
        self.iterations += u64::from(answer.iterations);
        self.proved += u64::from(answer.proved);
    }

    pub fn results(&self, switch: &Switch, now: u64, waiting: impl Iterator<Item = Waiting>) -> Results {
        let mut backlogs = [(0, None); MAX_CLASSES];
        for (class, cells, wait) in waiting {
            backlogs[class] = (backlogs[class].0 + cells as u64, backlogs[class].1.max(wait));
        }
        let figures = |classes: std::ops::Range<usize>| {
            let tally = self.classes[classes.clone()].iter().fold(Tally::default(), Tally::merged);
            let sum = |marks: &[Totals; MAX_CLASSES]| {
                marks[classes.clone()].iter().fold(Totals::default(), Totals::plus)
            };
            let ends: Vec<Totals> = self.marks.iter().map(sum).chain([tally.totals]).collect();
            let starts = [Totals::default()].into_iter().chain(ends.iter().copied());
            let batches: Vec<Totals> =
                ends.iter().zip(starts).map(|(end, start)| end.minus(&start)).collect();
            let (cells, waits): (Vec<u64>, Vec<_>) = backlogs[classes].iter().copied().unzip();
            Figures::new(&tally, &batches, cells.iter().sum(), waits.into_iter().max().flatten())
        };
        let slots = now.saturating_sub(switch.warmup);
        let costs = self
            .classes
            .iter()
            .zip(&switch.classes)
            .map(|(tally, class)| tally.totals.lost * u64::from(class.weight));
        let of_core = |sum: u64| ratio(sum, self.decisions).filter(|_| switch.fabric == Fabric::Core);
        Results {
            all: figures(0..MAX_CLASSES),
            classes: (0..switch.classes.len()).map(|class| figures(class..class + 1)).collect(),
            slots,
            weighted_loss: ratio(costs.sum(), slots * switch.mapping.shape.ports as u64),
            mean_iterations: of_core(self.iterations),
            proved: of_core(self.proved),
        }
    }

    fn totals(&self) -> [Totals; MAX_CLASSES] {
        self.classes.each_ref().map(|tally| tally.totals)
    }
}
