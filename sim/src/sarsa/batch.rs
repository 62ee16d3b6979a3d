//! Many independent training runs at once.

use arbiloom_spec::sarsa::Sarsa;
use multiversion::multiversion;
use rayon::prelude::*;

use super::learner::Lanes;
use super::queues::{Counts, Queues, drain};
use super::{Arrivals, Control, LinkCounts, lanes};

/// The trials that share the vector unit.
const LANES: usize = 16;
/// The slots whose 16-bit counts can be added up in 32 bits.
const STRETCH: u64 = 1 << 16;

/// Trial `n` gives exactly what the learner of `RuleComparison::new(sarsa, n)` gives.
pub struct LearnerBatch {
    sarsa: Sarsa,
    count: usize,
    groups: Vec<Group>,
}

struct Group {
    arrivals: Arrivals<LANES>,
    queues: Queues<LANES>,
    learners: Lanes<LANES>,
}

impl LearnerBatch {
    pub fn new(sarsa: &Sarsa, trials: std::ops::Range<u64>) -> Self {
        let group = |first| Group {
            arrivals: Arrivals::in_lanes(sarsa, first),
            queues: Queues::EMPTY,
            learners: Lanes::new(sarsa, first),
        };
        Self {
            sarsa: sarsa.clone(),
            count: trials.clone().count(),
            groups: trials.step_by(LANES).map(group).collect(),
        }
    }

    /// Runs more slots, and gives what happened to each trial in them.
    pub fn run(&mut self, slots: u64, control: Control) -> Vec<LinkCounts> {
        let run = [run::<2>, run::<3>, run::<4>][self.sarsa.classes.len() - 2];
        let run = |group: &mut Group| run(&self.sarsa, group, slots, control);
        let counts: Vec<_> = self.groups.par_iter_mut().map(run).collect();
        counts.as_flattened()[..self.count].to_vec()
    }

    /// The table of the trial at `index` among these.
    pub fn table(&self, index: usize) -> Vec<u32> {
        self.groups[index / LANES].learners.table_of(index % LANES)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn run<const CLASSES: usize>(
    sarsa: &Sarsa,
    group: &mut Group,
    slots: u64,
    control: Control,
) -> [LinkCounts; LANES] {
    // Knowing this, the compiler unrolls the classes and vectorises the lanes, not the other way round.
    assert!(sarsa.classes.len() == CLASSES);
    let Group { arrivals, queues, learners } = group;
    let mut totals = [LinkCounts { slots, ..LinkCounts::default() }; LANES];
    for done in (0..slots).step_by(STRETCH as usize) {
        let [mut offered, mut drops, mut waits]: [Counts<LANES>; 3] = Default::default();
        for _ in 0..STRETCH.min(slots - done) {
            let first = learners.step(sarsa, queues, control);
            drain(sarsa, &mut queues.occupancy, &first, sarsa.drain);
            add::<CLASSES>(&mut waits, &queues.occupancy);
            arrivals.fill(&mut queues.arrivals);
            queues.admit(sarsa);
            add::<CLASSES>(&mut offered, &queues.arrivals);
            add::<CLASSES>(&mut drops, &queues.drops);
        }
        for (lane, total) in totals.iter_mut().enumerate() {
            let [arrivals, drops, waits] =
                [offered, drops, waits].map(|sums| sums.map(|sum| sum[lane].into()));
            total.add(&LinkCounts { slots: 0, arrivals, drops, waits });
        }
    }
    totals
}

#[inline(always)]
fn add<const CLASSES: usize>(sums: &mut Counts<LANES>, counts: &Counts<LANES>) {
    for class in 0..CLASSES {
        sums[class] = lanes(|lane| sums[class][lane] + counts[class][lane]);
    }
}
