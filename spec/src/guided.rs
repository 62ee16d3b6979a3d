//! A wavefront that follows a guide: an exact core that works in the background on older priorities.

use crate::crossbar::{Crossbar, Input, Reader, Scheduler, Scheduling, Shape};
use crate::rivals::Rival;
use crate::{Facts, Keys, ProofPlan, Result};

/// One decision in this many leaves the guide out. It is a prime over any number of ports, so every diagonal
/// of the wavefront comes first in some such decision.
pub const UNGUIDED_PERIOD: u32 = 257;
const PERIOD_LIMIT: u32 = 1 << 16;

#[derive(Debug, Clone)]
pub struct Guided {
    pub wavefront: Rival,
    pub guide: Guide,
    /// The decisions from one start of the guide to the next.
    pub period: u32,
    pub seed: u64,
}

/// An exact core with a deadline that lets it end within a period.
#[derive(Debug, Clone)]
pub struct Guide(pub Box<Crossbar>);

impl Guide {
    /// The value of `core` that `guide` names, if any.
    pub(crate) fn name(keys: &mut Keys, default: &str) -> Result<Option<&'static str>> {
        let guides = [("none", None), ("hopfield", Some("hopfield")), ("hungarian", Some("hungarian"))];
        keys.choice_or("guide", &guides, default)
    }

    /// Reads the guide's own keys and `guide_period`, each unit of which lasts at least `unit_clocks`. The usual
    /// period leaves it three iterations for every two ports. With `is_fed_rows` it takes a row a beat in any form, and is
    /// usually folded.
    pub(crate) fn read(
        keys: &mut Keys,
        name: &str,
        shape: Shape,
        seed: u64,
        unit_clocks: u32,
        is_fed_rows: bool,
    ) -> Result<(Self, u32)> {
        let within = |keys: &mut Keys, iterations: u16| {
            let mut fixed =
                vec![("max_iterations", i64::from(iterations).into()), ("deadline_port", false.into())];
            if is_fed_rows && !keys.has("rows_per_clock") {
                keys.record("rows_per_clock", 1.into());
                fixed.push(("rows_per_clock", 1.into()));
            }
            let scheduler = keys.with_fixed(fixed, |keys| Scheduler::read(keys, name, shape, seed))?;
            Result::<Self>::Ok(Self(Box::new(Crossbar {
                shape,
                input: if is_fed_rows { Input::Rows } else { scheduler.input() },
                scheduler,
                mapping: None,
            })))
        };
        // The guide must be ready again on the clock after it has answered.
        let period_for = |guide: Self| (guide.most_clocks() + 1).div_ceil(unit_clocks);
        let least = period_for(within(keys, 1)?);
        let usual = period_for(within(keys, 3 * shape.ports as u16 / 2)?);
        let period = keys.integer("guide_period", 1..=PERIOD_LIMIT, usual)?;
        if period < least {
            let message =
                format!("guide_period must be at least {least} for this guide to answer, not {period}");
            return Err(keys.error("guide_period", message));
        }
        let (mut fits, mut too_many) = (1, u32::from(u16::MAX) + 1);
        while fits + 1 < too_many {
            match u32::midpoint(fits, too_many) {
                middle if period_for(within(keys, middle as u16)?) <= period => fits = middle,
                middle => too_many = middle,
            }
        }
        Ok((within(keys, fits as u16)?, period))
    }

    /// The clocks that carrying a whole matrix to and from a core that takes rows adds to its own.
    pub fn carrying_clocks(&self) -> u32 {
        if self.0.input == Input::Rows { self.0.shape.ports as u32 + 2 } else { 0 }
    }

    /// From taking a matrix to offering the whole answer.
    pub fn most_clocks(&self) -> u32 {
        self.0.guaranteed_clocks() + self.carrying_clocks()
    }
}

impl Guided {
    fn read(keys: &mut Keys, name: &str, shape: Shape, seed: u64) -> Result<Self> {
        let wavefront = Rival::read_wavefront(keys, shape)?;
        let (guide, period) = Guide::read(keys, name, shape, seed, 1 + wavefront.guaranteed_clocks(), false)?;
        Ok(Self { wavefront, guide, period, seed })
    }

    /// The decision, counted from the one that started the guide, from which an answer that took `clocks` is
    /// followed. It is the first that cannot come sooner, so stalls change no grant.
    pub fn first_use(&self, clocks: u32) -> u32 {
        clocks / self.guaranteed_clocks() + 1
    }
}

impl Scheduling for Guided {
    fn readers() -> Vec<(&'static str, Reader<Self>)> {
        vec![("wavefront", |keys, shape, seed| {
            Guide::name(keys, "none")?.map(|name| Self::read(keys, name, shape, seed)).transpose()
        })]
    }

    fn title(&self) -> &'static str {
        "Guided wavefront"
    }

    fn shape(&self) -> Shape {
        self.wavefront.shape
    }

    fn facts(&self) -> Facts {
        let (guide, period) = (&self.guide.0.scheduler, self.period);
        let behaviour = "Grants the guide's pairs where a frame waits, and a wavefront fills the ports that are \
            left, so every answer is a maximal matching of its own problem. Nothing is proved: out_optimal stays low.";
        let guiding = format!(
            "{}. It takes the priorities of one problem in {period}, and has up to {} iterations. Its answer is \
             followed as soon as it would be ready if problems came back to back, so stalls change no grant.",
            guide.title(),
            guide.max_iterations()
        );
        let starvation = format!(
            "One problem in {UNGUIDED_PERIOD} is answered without the guide. A crosspoint that keeps requesting \
             is granted within {} problems.",
            UNGUIDED_PERIOD as usize * self.shape().ports
        );
        vec![
            ("Behaviour", behaviour.into()),
            ("Guide", guiding),
            ("Latency", format!("Always {} clocks.", self.guaranteed_clocks())),
            (
                "Rate",
                "The next problem can be taken on the clock on which an answer is first offered.".into(),
            ),
            ("Fairness", starvation),
        ]
    }

    fn max_iterations(&self) -> u16 {
        self.wavefront.max_iterations
    }

    fn usual_iterations(&self) -> usize {
        1 + self.guide.0.scheduler.usual_iterations() / self.period as usize
    }

    /// A clock for the guide's pairs, and then the wavefront's.
    fn guaranteed_clocks(&self) -> u32 {
        1 + self.wavefront.guaranteed_clocks()
    }

    fn can_prove(&self) -> bool {
        false
    }

    fn can_starve(&self) -> bool {
        false
    }

    fn has_guard(&self) -> bool {
        true
    }

    fn is_always_maximal(&self) -> bool {
        true
    }

    fn has_state(&self) -> bool {
        true
    }

    fn size_keys(&self) -> Vec<(&'static str, usize)> {
        self.guide.0.scheduler.size_keys()
    }

    fn proofs(&self) -> ProofPlan {
        let small = |ports, bits| vec![("ports", ports), ("priority_bits", bits), ("rows_per_clock", 1)];
        ProofPlan::new(self.shape().ports > 8, vec![small(3, 2), small(2, 1)])
    }
}
