//! A link under a scheduler, and the learner beside its rivals.

use arbiloom_spec::sarsa::{Cells, FixedRule, MAX_CLASSES, Sarsa};
use rayon::prelude::*;

use super::delays::Delays;
use super::{Arrivals, Learner, LinkCounts, Scheduler, Slot};

/// Buffers that start empty, and their scheduler.
#[derive(Clone)]
pub struct Link {
    pub scheduler: Scheduler,
    /// The occupancies now, and the last slot's arrivals and drops.
    pub slot: Slot,
    /// The class that the last slot served first.
    pub served: usize,
    pub counts: LinkCounts,
    delays: [Delays; MAX_CLASSES],
}

impl Link {
    pub fn new(scheduler: Scheduler) -> Self {
        Self {
            scheduler,
            slot: Slot::default(),
            served: 0,
            counts: LinkCounts::default(),
            delays: Default::default(),
        }
    }

    pub fn run(&mut self, sarsa: &Sarsa, arrivals: &mut Arrivals, slots: u64) {
        stretches(arrivals, slots).for_each(|stretch| self.play(sarsa, &stretch));
    }

    fn play(&mut self, sarsa: &Sarsa, arrivals: &[Cells]) {
        let play =
            [Self::play_with::<2>, Self::play_with::<3>, Self::play_with::<4>][sarsa.classes.len() - 2];
        play(self, sarsa, arrivals);
    }

    /// A known number of classes lets the compiler unroll their loops.
    fn play_with<const CLASSES: usize>(&mut self, sarsa: &Sarsa, arrivals: &[Cells]) {
        assert!(sarsa.classes.len() == CLASSES);
        arrivals.iter().for_each(|&cells| self.step(sarsa, cells));
    }

    /// One slot: the scheduler chooses, cells leave, and then `arrivals` come.
    #[inline(always)]
    pub fn step(&mut self, sarsa: &Sarsa, arrivals: Cells) {
        self.served = self.scheduler.choose(&self.slot);
        let (before, now) = (self.slot.occupancy, self.counts.slots as u32);
        self.slot = self.slot.next(sarsa, self.served, arrivals);
        self.counts.slots += 1;
        for class in 0..sarsa.classes.len() {
            let admitted = arrivals[class] - self.slot.drops[class];
            let left = self.slot.occupancy[class] - admitted;
            self.counts.arrivals[class] += u64::from(arrivals[class]);
            self.counts.drops[class] += u64::from(self.slot.drops[class]);
            self.counts.waits[class] += u64::from(left);
            self.delays[class].slot(now, before[class] - left, admitted);
        }
    }

    /// The slots within which 99% of a class's departed cells left, if any did.
    pub fn p99_delay(&self, class: usize) -> Option<u32> {
        self.delays[class].percentile(99)
    }
}

/// The learner and every rival, each on a link of its own, under the same arrivals.
#[derive(Clone)]
pub struct RuleComparison {
    sarsa: Sarsa,
    arrivals: Arrivals,
    /// The learner's, then one for each of [`FixedRule::ALL`].
    pub links: Vec<Link>,
}

impl RuleComparison {
    pub fn new(sarsa: &Sarsa, trial: u64) -> Self {
        let rivals = FixedRule::ALL.map(|rival| Scheduler::fixed(sarsa, rival, trial));
        let links = [Scheduler::learner(sarsa, trial)].into_iter().chain(rivals).map(Link::new).collect();
        Self { sarsa: sarsa.clone(), arrivals: Arrivals::new(sarsa, trial), links }
    }

    /// Runs more slots. `progress` hears of them as they are done.
    pub fn run_reporting(&mut self, slots: u64, progress: &dyn Fn(u64)) {
        for stretch in stretches(&mut self.arrivals, slots) {
            self.links.par_iter_mut().for_each(|link| link.play(&self.sarsa, &stretch));
            progress(stretch.len() as u64);
        }
    }

    pub fn run(&mut self, slots: u64) {
        self.run_reporting(slots, &|_| ());
    }

    pub fn learner(&self) -> &Learner {
        self.links[0].scheduler.as_learner().expect("the first link is the learner's")
    }
}

/// The next `slots` of arrivals, in pieces that stay in the processor's cache.
fn stretches(arrivals: &mut Arrivals, slots: u64) -> impl Iterator<Item = Vec<Cells>> {
    const STRETCH: u64 = 1 << 14;
    let lengths = (0..slots).step_by(STRETCH as usize).map(move |done| STRETCH.min(slots - done));
    lengths.map(|length| (0..length).map(|_| arrivals.draw()).collect())
}
