//! The Hungarian method on a whole array, clock for clock. The annealed network ends with the same search.

pub(crate) mod array;
pub(crate) mod event;
mod matcher;
pub(crate) mod potentials;
pub(crate) mod snapshot;

use arbiloom_spec::Problem;
use arbiloom_spec::hungarian::Hungarian;

use crate::matching::{Answer, Decider, Modelled, OneAtATime, OneLane, Solver};
use crate::{Model, Parts};
use array::{Array, Observer};
use event::Event;
use potentials::Side;
pub use snapshot::Snapshot;

/// The weight where no frame waits: no steps make it tight.
const NEVER: i32 = i32::MIN / 2;

struct Core {
    spec: Hungarian,
    array: Array,
}

impl Core {
    fn new(spec: &Hungarian) -> Self {
        Self { spec: spec.clone(), array: Array::new(spec.shape.ports, 0) }
    }

    fn solve(&mut self, problem: &Problem, deadline: u16, see: &mut impl Observer) -> &Answer {
        let Self { spec, array } = self;
        array.begin(deadline.clamp(1, spec.deadline.max_iterations));
        let weight = |level| if level == Problem::EMPTY { NEVER } else { -(level as i32) };
        array.potentials.load(Side::Rows, problem, weight);
        array.potentials.terms.as_flattened_mut().fill(0);
        see(array, Event::Load);
        if array.search(&spec.search, spec.shape.levels(), see) {
            array.proved(problem)
        } else {
            array.rounded(problem, (0..spec.rounding_passes()).map(|pass| 1 - (1 << pass)), see)
        }
    }

    fn events(&self) -> Vec<Event> {
        let Hungarian { shape, deadline, search } = &self.spec;
        // Resting, the search ends on an empty matrix within two clocks.
        let can_end = search.rests || 2 * u32::from(deadline.max_iterations) >= shape.levels();
        let mut events = vec![Event::Pair];
        events.extend(Event::of_search(search, *deadline));
        events.extend((can_end && !search.only_pairs()).then_some(Event::LastStep));
        events
    }
}

impl Decider for Core {
    fn reset(&mut self, _: u64) {}

    fn decide(&mut self, problem: &Problem, deadline: u16, parts: &mut Parts) -> &Answer {
        self.solve(problem, deadline, &mut |_: &Array, event: Event| event.note(parts))
    }
}

impl Modelled for Hungarian {
    fn model(&self) -> Box<dyn Model> {
        let core = Core::new(self);
        let parts = Event::parts(core.events());
        Box::new(OneAtATime::new(self, core, 0, parts))
    }

    fn solver(&self) -> Box<dyn Solver> {
        Box::new(OneLane(Core::new(self)))
    }
}

/// Solves `problem`, showing the search before the first iteration and after each.
pub fn watch(spec: &Hungarian, problem: &Problem, see: impl FnMut(&Snapshot)) -> Answer {
    let snap = |array: &Array| Snapshot::of_search(array, problem, spec.shape.levels() as i32);
    snapshot::watch(|mut observer| Core::new(spec).solve(problem, u16::MAX, &mut observer).clone(), snap, see)
}
