//! What a crossbar scheduler says of itself.

use std::fmt::Debug;

use super::shape::{ITERATION_BITS, Input, Shape};
use crate::{Facts, Keys, Ports, ProofPlan, Result};

/// Reads a scheduler's keys, given the design's seed. `None` means that they ask for another form of the core.
pub type Reader<T> = fn(&mut Keys, Shape, u64) -> Result<Option<T>>;

pub trait Scheduling: Debug {
    /// Each value of `core` that can give this scheduler, with its reader.
    fn readers() -> Vec<(&'static str, Reader<Self>)>
    where
        Self: Sized;

    /// As a heading would have it, such as "iSLIP".
    fn title(&self) -> &'static str;

    fn shape(&self) -> Shape;

    /// The first is its behaviour.
    fn facts(&self) -> Facts;

    /// The deadline in force.
    fn max_iterations(&self) -> u16;

    /// About how many iterations an everyday problem takes, for sharing out work.
    fn usual_iterations(&self) -> usize;

    /// The most clocks from taking a problem's first beat to offering its answer's, if no beat is late.
    fn guaranteed_clocks(&self) -> u32;

    /// Whether `out_optimal` is ever high.
    fn can_prove(&self) -> bool;

    /// Whether it can pass a request over for ever in favour of more urgent ones. Such a core needs a guard.
    fn can_starve(&self) -> bool;

    /// Whether it heeds priorities and guards against starving by itself, so that the mapping need not.
    fn has_guard(&self) -> bool {
        false
    }

    /// Whether no answer ever leaves a request between two idle ports. Proofs then check that.
    fn is_always_maximal(&self) -> bool {
        false
    }

    /// A yardstick has only a model.
    fn has_circuit(&self) -> bool {
        true
    }

    /// Whether the problems before one bear on how well it is answered.
    fn has_state(&self) -> bool;

    /// Whether sweeps show it beside the core that they study.
    fn is_reference(&self) -> bool {
        false
    }

    /// The form that it takes itself.
    fn input(&self) -> Input {
        Input::Matrix
    }

    /// Whether each problem brings a deadline of its own.
    fn has_deadline_port(&self) -> bool {
        false
    }

    fn width_keys(&self) -> &'static [&'static str] {
        &["priority_bits"]
    }

    /// The keys of its own that trade time for area, with each one's present value.
    fn size_keys(&self) -> Vec<(&'static str, usize)> {
        Vec::new()
    }

    fn proofs(&self) -> ProofPlan {
        let small = |ports, bits| vec![("ports", ports), ("priority_bits", bits), ("rows_per_clock", 1)];
        let cut_short = |ports, bits| [small(ports, bits), vec![("max_iterations", 3)]].concat();
        // A claim of optimality is about the whole solve, so it is first tried with no earlier deadline.
        let whole = self.can_prove().then(|| small(3, 2));
        let small_sizes = whole.into_iter().chain([cut_short(3, 2), cut_short(2, 1)]).collect();
        ProofPlan::new(self.shape().ports > 16, small_sizes)
    }

    /// Its own ports.
    fn ports(&self) -> Ports {
        self.ports_for(self.input())
    }

    /// Its ports behind an adapter that takes this form.
    fn ports_for(&self, input: Input) -> Ports {
        let ports = self.shape().ports(input);
        if !self.has_deadline_port() {
            return ports;
        }
        let doc = format!("the most iterations for this problem, held within 1 to {}", self.max_iterations());
        let ports = ports.input("deadline", ITERATION_BITS, doc);
        ports.output("out_late", 1, "the deadline cut this solve short")
    }
}
