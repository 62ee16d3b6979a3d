//! The learning algorithms, plain and sequential, to the bit.

mod explorer;
mod joint;
mod marginal;
mod table;

use arbiloom_spec::sarsa::{CONGESTION_STEPS, Sarsa};

use super::guard::Guard;
use super::queues::{Queues, Slot};
use explorer::Explorer;
use joint::Joint;
use marginal::Marginal;

/// What the run-time ports say about one slot.
#[derive(Debug, Clone, Copy, Default)]
pub struct Control {
    /// Choose greedily and learn nothing.
    pub frozen: bool,
    /// The `epsilon` port, in place of the design's schedule.
    pub epsilon: Option<u32>,
}

/// What the last slot did, in any lane.
#[derive(Debug, Clone, Copy, Default)]
pub struct Activity {
    pub learned: bool,
    pub explored: bool,
    /// A class was served for its least share.
    pub was_due: bool,
}

/// A link's learner in each of `L` lanes. Lane `n` has the random stream of link or trial `first + n`.
#[derive(Clone)]
pub struct Lanes<const L: usize> {
    table: Vec<[u32; L]>,
    algorithm: Algorithm<L>,
    explorer: Explorer<L>,
    guard: Guard<L>,
    /// Whether there was a previous slot to learn from.
    has_started: bool,
    activity: Activity,
}

#[derive(Clone)]
enum Algorithm<const L: usize> {
    Joint(Joint<L>),
    Marginal(Marginal<L>),
}

impl<const L: usize> Lanes<L> {
    pub(super) fn new(sarsa: &Sarsa, first: u64) -> Self {
        Self {
            table: sarsa.table.iter().map(|&value| [value; L]).collect(),
            algorithm: match sarsa.rule.is_joint() {
                true => Algorithm::Joint(Joint::new(sarsa)),
                false => Algorithm::Marginal(Marginal::new(sarsa)),
            },
            explorer: Explorer::new(sarsa, first),
            guard: Guard::NEW,
            has_started: false,
            activity: Activity::default(),
        }
    }

    /// One slot: chooses from the table as it stands, and then learns from the previous slot.
    #[inline(always)]
    pub(super) fn step(&mut self, sarsa: &Sarsa, queues: &Queues<L>, control: Control) -> [u32; L] {
        let is_live = !control.frozen && !sarsa.policy_only;
        let learned = std::mem::replace(&mut self.has_started, true) && is_live;
        let mut classes = match &mut self.algorithm {
            Algorithm::Joint(joint) => joint.look(sarsa, &self.table, queues),
            Algorithm::Marginal(marginal) => {
                marginal.step(sarsa, &mut self.table, queues, &self.guard, learned)
            }
        };
        let (mut explored, mut overruled, mut was_due) = (false, false, false);
        if is_live {
            self.explorer
                .step(sarsa, control.epsilon, |lane, class| (classes[lane], explored) = (class, true));
        }
        if !sarsa.guarantees.is_empty() {
            let wanted = classes;
            was_due = self.guard.overrule(&sarsa.guarantees, &queues.occupancy, &mut classes);
            overruled = wanted != classes;
        }
        // A joint table learns the worth of the class that is really served.
        if let Algorithm::Joint(joint) = &mut self.algorithm {
            let other = (explored || overruled).then_some(&classes);
            joint.serve(sarsa, &mut self.table, queues, other, learned);
        }
        self.activity = Activity { learned, explored, was_due };
        classes
    }

    pub(super) fn table_of(&self, lane: usize) -> Vec<u32> {
        self.table.iter().map(|values| values[lane]).collect()
    }
}

/// One link's learner.
#[derive(Clone)]
pub struct Learner {
    sarsa: Sarsa,
    lane: Lanes<1>,
}

impl Learner {
    /// The learner of the core's link `link` at power-up.
    pub fn new(sarsa: &Sarsa, link: u64) -> Self {
        Self { sarsa: sarsa.clone(), lane: Lanes::new(sarsa, link) }
    }

    /// Gives the class to serve first, and learns from the previous slot.
    pub fn step(&mut self, slot: &Slot, control: Control) -> usize {
        let step = [step::<2>, step::<3>, step::<4>][self.sarsa.classes.len() - 2];
        step(&mut self.lane, &self.sarsa, slot, control)
    }

    /// Forgets the previous slot, as reset does. What was learned stays.
    pub fn restart(&mut self) {
        self.lane.has_started = false;
    }

    pub fn table(&self) -> &[u32] {
        self.lane.table.as_flattened()
    }

    pub fn table_mut(&mut self) -> &mut [u32] {
        self.lane.table.as_flattened_mut()
    }

    pub fn activity(&self) -> Activity {
        self.lane.activity
    }

    /// Whether the marginal rule found the last slot that it learned from fully congested.
    pub fn was_congested(&self) -> bool {
        matches!(&self.lane.algorithm, Algorithm::Marginal(marginal) if marginal.congestion == [CONGESTION_STEPS as u32])
    }

    /// The chance that the next slot explores.
    pub fn epsilon(&self) -> f64 {
        self.sarsa.exploration.chance(self.lane.explorer.threshold).to_num()
    }
}

/// The compiler unrolls the classes' loops if it knows their number, and that no write to `lane` changes `sarsa`.
fn step<const CLASSES: usize>(lane: &mut Lanes<1>, sarsa: &Sarsa, slot: &Slot, control: Control) -> usize {
    assert!(sarsa.classes.len() == CLASSES);
    lane.step(sarsa, &slot.into(), control)[0] as usize
}
