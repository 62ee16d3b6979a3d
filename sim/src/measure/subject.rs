//! What a kind of trial measures. Designs with the same subject can be compared.

use super::{Quantity, crossbar, learner, packet_switch, switch};

#[derive(Debug)]
pub struct Subject {
    /// As a study's folder records it.
    pub name: &'static str,
    /// The first that a study has is its quality, which is weighed against cost. Less of that is better.
    pub measures: &'static [Quantity],
    pub usual_trials: u64,
    /// Whether a trial is a priority matrix. Otherwise it is a run from a seed of its own.
    pub draws_matrices: bool,
    /// The key that takes a user's trace.
    pub trace_key: Option<&'static str>,
    /// Whether a dotted key changes what is asked of the core, so that designs which differ in it do not compete.
    pub shapes_problem: fn(&str) -> bool,
    /// The keys of deadlines and buffers: less of one is cheaper, and more changes nothing once it is never reached.
    pub limits: &'static [&'static str],
    /// Whether the rival crossbar cores can take the same trials.
    pub has_rivals: bool,
    /// The values of `fabric` that are shown beside the core.
    pub yardsticks: &'static [&'static str],
}

impl Subject {
    pub const BUILT_IN: [&Self; 4] =
        [&crossbar::SUBJECT, &learner::SUBJECT, &switch::SUBJECT, &packet_switch::SUBJECT];

    /// Runs from seeds, on a problem that no other key changes.
    pub const fn new(name: &'static str, measures: &'static [Quantity]) -> Self {
        Self {
            name,
            measures,
            usual_trials: 32,
            draws_matrices: false,
            trace_key: None,
            shapes_problem: |key| key == "seed",
            limits: &[],
            has_rivals: false,
            yardsticks: &[],
        }
    }
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Whether a dotted key is one of `tables`, or lies within one.
pub(super) fn is_among(key: &str, tables: &[&str]) -> bool {
    key.split('.').next().is_some_and(|stem| tables.contains(&stem))
}
