//! What a core says of itself, so that no flow has to know one core from another.

use std::fmt::Debug;

use crate::Ports;
use crate::bus::{FramePorts, RegisterMap};

/// Topics for a datasheet, each with plain sentences about this design.
pub type Facts = Vec<(&'static str, String)>;

/// A core's keys are those that its reader asks for. The rest is here.
pub trait Described: Debug + Send + Sync {
    /// As a heading would have it, such as "iSLIP".
    fn title(&self) -> &'static str;

    /// What it is and how large, in a line without a full stop.
    fn summary(&self) -> String {
        self.title().into()
    }

    /// Its own ports, inside any bus wrapper.
    fn ports(&self) -> Ports;

    fn facts(&self) -> Facts {
        Facts::new()
    }

    /// A yardstick has only a model.
    fn has_circuit(&self) -> bool {
        true
    }

    /// The beats in a problem and in an answer, if it takes them on `in_valid` and gives them on
    /// `out_valid`. Such a core can stand behind the bus wrappers.
    fn beats(&self) -> Option<usize> {
        None
    }

    /// Its streams, if it moves frames. Such a core can have numbered ports, and counters for each.
    fn frame_ports(&self) -> Option<FramePorts> {
        None
    }

    /// Adds what it shows on AXI4-Lite, beside what every core does.
    fn add_registers(&self, _map: &mut RegisterMap) {}

    /// The most clocks from taking a problem's first beat to offering its answer's, if no beat is late.
    fn guaranteed_clocks(&self) -> Option<u32> {
        None
    }

    /// The keys that set its precision, the main one first. Less of each makes a smaller circuit.
    fn width_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// The keys that set its size, with each one's present value. Those that cost only time come first.
    fn size_keys(&self) -> Vec<(&'static str, usize)> {
        Vec::new()
    }

    fn proofs(&self) -> ProofPlan {
        ProofPlan::default()
    }
}

/// The sizes at which provers stand a chance.
#[derive(Debug, Clone, Default)]
pub struct ProofPlan {
    /// The design's own size is not worth trying.
    pub is_too_large: bool,
    /// Sizes to try in turn for whatever is still open. Each gives the most that some keys may be.
    pub small_sizes: Vec<Vec<(&'static str, i64)>>,
    /// A bound shorter than this shows nothing. A core with a guarantee need not give it.
    pub least_clocks: usize,
}

impl ProofPlan {
    pub fn new(is_too_large: bool, small_sizes: Vec<Vec<(&'static str, i64)>>) -> Self {
        Self { is_too_large, small_sizes, least_clocks: 0 }
    }
}
