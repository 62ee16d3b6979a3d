//! What is measured of a learner.

use super::Scale::{Linear, Share, Wide};
use super::subject::is_among;
use super::{Quantity, Subject};

pub const SUBJECT: Subject = Subject {
    trace_key: Some("trace"),
    shapes_problem: |key| {
        is_among(key, &["class", "phase", "trace", "drain", "links", "seed"])
            && !key.ends_with("levels")
            && !key.ends_with("sees_arrivals")
    },
    limits: &["max_arrivals"],
    ..Subject::new("sarsa", MEASURES)
};

const MEASURES: &[Quantity] = &[
    POLICY_LOSS,
    SLOTS_TO_LEARN,
    LEARNED,
    LOSS,
    BEST_RULE_LOSS,
    OPTIMAL_LOSS,
    JUDGED_EXACTLY,
    Quantity::TRIALS,
];

pub const POLICY_LOSS: Quantity = Quantity::new("policy_loss", Linear).tabled().compared().sampled().charted(
    "Policy loss",
    "weighted drops a slot",
    "Of each seed's final policy.",
);
pub const SLOTS_TO_LEARN: Quantity = Quantity {
    is_weighed: true,
    absence: "never learned",
    ..Quantity::new("slots_to_learn", Wide).tabled().charted(
        "Time to learn",
        "slots",
        "Until 95% of the seeds are within the tolerance of the optimum. A gap means that they never were.",
    )
};
pub const LEARNED: Quantity = Quantity::new("learned", Share).tabled().charted(
    "Seeds that learned",
    "seeds",
    "Final policies within the tolerance of the optimum.",
);
pub const LOSS: Quantity = Quantity::new("loss", Linear).tabled().compared().sampled().charted(
    "Loss while learning",
    "weighted drops a slot",
    "Over the whole run, exploring included.",
);
pub const BEST_RULE_LOSS: Quantity = yardstick("best_rule_loss", "best fixed rule");
pub const OPTIMAL_LOSS: Quantity = yardstick("optimal_loss", "optimum");
pub const JUDGED_EXACTLY: Quantity = Quantity::new("judged_exactly", Linear);

const fn yardstick(name: &'static str, label: &'static str) -> Quantity {
    Quantity { label, is_yardstick: true, ..Quantity::new(name, Linear).tabled() }
}
