//! What is measured of a crossbar core on its own.

use super::Scale::{Excess, Share, Wide};
use super::subject::is_among;
use super::{Quantity, Subject};

pub const SUBJECT: Subject = Subject {
    usual_trials: 1000,
    draws_matrices: true,
    shapes_problem: |key| {
        is_among(key, &["ports", "seed", "input", "axi_stream", "axi_lite", "numbered_ports", "mapping"])
    },
    limits: &["max_iterations"],
    has_rivals: true,
    ..Subject::new("crossbar", MEASURES)
};

const MEASURES: &[Quantity] = &[
    EXCESS_COST,
    CONVERGED,
    CONVERGED_ITERATIONS,
    OPTIMAL,
    MEAN_ITERATIONS,
    P99_ITERATIONS,
    MEAN_CLOCKS,
    CONVERGED_LATE,
    PROVED,
    Quantity::TRIALS,
];

pub const EXCESS_COST: Quantity = Quantity::new("excess_cost", Excess).tabled().compared().sampled().charted(
    "Excess cost",
    "over the best grants",
    "How much more the grants cost than the best ones, on the unquantised priorities.",
);
pub const CONVERGED: Quantity = Quantity {
    meaning_by_width: "As Figure 4 of the Hopfield paper.",
    ..Quantity::new("converged", Share).tabled().charted(
        "Convergence",
        "trials",
        "Trials that ended before the deadline.",
    )
};
pub const CONVERGED_ITERATIONS: Quantity = Quantity {
    absence: "none converged",
    meaning_by_width: "As Figure 3 of the Hopfield paper.",
    ..Quantity::new("converged_iterations", Wide).sampled().charted(
        "Iterations to converge",
        "iterations of a converged trial",
        "The mean of only the trials that converged.",
    )
};
pub const OPTIMAL: Quantity = Quantity::new("optimal", Share).tabled().charted(
    "Optimal answers",
    "trials",
    "Judged by an exact solver on the quantised levels.",
);
pub const MEAN_ITERATIONS: Quantity = Quantity::new("mean_iterations", Wide).tabled().sampled().charted(
    "Mean iterations",
    "iterations",
    "Of all trials, those that were cut off included.",
);
pub const P99_ITERATIONS: Quantity = Quantity::new("p99_iterations", Wide).tabled().charted(
    "Iterations, 99th percentile",
    "iterations",
    "Of all trials.",
);
pub const MEAN_CLOCKS: Quantity = Quantity::new("mean_clocks", Wide).tabled().compared().sampled().charted(
    "Latency",
    "mean clocks",
    "From taking a problem to offering its answer.",
);
pub const CONVERGED_LATE: Quantity = Quantity::new("converged_late", Share);
pub const PROVED: Quantity = Quantity::new("proved", Share);
