//! What each measure and cost is called, and where it is shown.

use super::Quantity;
use super::Scale::{self, Excess, Linear, Share, Wide};

/// Each list starts with the quality.
pub const CROSSBAR: &[Quantity] = &[
    tabled("excess_cost", Excess).charted(
        "Excess cost",
        "over the best grants",
        "How much more the grants cost than the best ones, on the unquantised priorities.",
    ),
    tabled("converged", Share).charted("Convergence", "trials", "Trials that ended before the deadline."),
    kept("converged_iterations", Wide).charted(
        "Iterations to converge",
        "mean iterations",
        "Of the trials that converged.",
    ),
    tabled("optimal", Share).charted(
        "Optimal answers",
        "trials",
        "Judged by an exact solver on the quantised levels.",
    ),
    tabled("mean_iterations", Wide),
    tabled("p99_iterations", Wide).charted("Iterations, 99th percentile", "iterations", "Of all trials."),
    tabled("mean_clocks", Wide).charted(
        "Latency",
        "mean clocks",
        "From taking a problem to offering its answer.",
    ),
    kept("converged_late", Share),
    kept("proved", Share),
    kept("trials", Linear),
];

pub const BEST_RULE: Quantity = Quantity { label: "best fixed rule", ..tabled("best_rule_loss", Linear) };
pub const OPTIMUM: Quantity = Quantity { label: "optimum", ..tabled("optimal_loss", Linear) };

pub const SARSA: &[Quantity] = &[
    tabled("policy_loss", Linear).charted(
        "Policy loss",
        "weighted drops a slot",
        "Of each seed's final policy.",
    ),
    tabled("slots_to_learn", Wide).charted(
        "Time to learn",
        "slots",
        "Until 95% of the seeds are within the tolerance of the optimum. A gap means that they never were.",
    ),
    tabled("learned", Share).charted(
        "Seeds that learned",
        "seeds",
        "Final policies within the tolerance of the optimum.",
    ),
    tabled("loss", Linear).charted(
        "Loss while learning",
        "weighted drops a slot",
        "Over the whole run, exploring included.",
    ),
    BEST_RULE,
    OPTIMUM,
    kept("judged_exactly", Linear),
    kept("trials", Linear),
];

pub const SWITCH: &[Quantity] = &[
    tabled("mean_delay", Wide).charted(
        "Mean delay",
        "slots",
        "From arriving at the input to leaving the output.",
    ),
    tabled("throughput", Share).charted(
        "Throughput",
        "of the cells offered",
        "Cells delivered after the warm-up.",
    ),
    tabled("p99_delay", Wide).charted("Delay, 99th percentile", "slots", ""),
    tabled("loss", Excess).charted("Loss", "of the cells offered", "Cells that met a full buffer."),
    tabled("mean_iterations", Wide).charted("Iterations", "mean iterations", "For each decision."),
    tabled("deadline", Wide).charted("Deadline", "iterations", "Those that fit in a slot at the line rate."),
    kept("max_delay", Wide),
    kept("weighted_loss", Linear),
    kept("proved", Share),
    kept("trials", Linear),
];

pub const COSTS: &[Quantity] = &[
    tabled("luts", Wide).charted("Logic", "LUTs", "Those inside carry cells and LUT RAM included."),
    tabled("ffs", Wide).charted("Registers", "flip-flops", ""),
    tabled("brams", Wide).charted("Memory", "block RAMs", ""),
    tabled("dsps", Wide).charted("Multipliers", "DSPs", ""),
    tabled("fmax_mhz", Wide).charted("Frequency", "MHz", "After routing, with one seed."),
    tabled("mean_ns", Wide).charted("Decision time", "mean ns", "The mean clocks at the routed frequency."),
];

const fn kept(name: &'static str, scale: Scale) -> Quantity {
    Quantity { name, label: name, unit: "", meaning: "", scale, is_tabled: false, is_charted: false }
}

const fn tabled(name: &'static str, scale: Scale) -> Quantity {
    Quantity { is_tabled: true, ..kept(name, scale) }
}

impl Quantity {
    const fn charted(self, label: &'static str, unit: &'static str, meaning: &'static str) -> Self {
        Self { label, unit, meaning, is_charted: true, ..self }
    }
}
