//! What is measured of a whole switch.

use super::Scale::{Excess, Flag, Linear, NearlyAll, Rare, Share, Wide};
use super::subject::is_among;
use super::{Quantity, Subject, crossbar};

pub const SUBJECT: Subject = Subject {
    usual_trials: 1,
    trace_key: Some("traffic"),
    shapes_problem: |key| (crossbar::SUBJECT.shapes_problem)(key) || is_among(key, SURROUNDINGS),
    limits: &["max_iterations", "input_buffer", "output_buffer"],
    has_rivals: true,
    yardsticks: &["max-weight", "output-queued"],
    ..Subject::new("switch", MEASURES)
};

const SURROUNDINGS: &[&str] = &[
    "traffic",
    "load",
    "hotspot",
    "slot_time",
    "slots",
    "warmup",
    "classes",
    "shares",
    "burst",
    "weights",
    "input_buffer",
    "output_buffer",
    "speedup",
    "link_rate",
    "output",
    "learner",
    "line_rate",
    "cell_bytes",
    "clock_mhz",
];

const MEASURES: &[Quantity] = &[
    MEAN_DELAY_NS,
    MEAN_DELAY,
    THROUGHPUT,
    THROUGHPUT_GBPS,
    P99_DELAY_NS,
    P99_DELAY,
    LOSS,
    FRAMES_LOST,
    OFFERED_LOAD,
    STABLE,
    MEAN_ITERATIONS,
    DEADLINE,
    MEAN_CLOCKS,
    MAX_DELAY,
    MAX_DELAY_NS,
    WEIGHTED_LOSS,
    PROVED,
    FRAMES,
    PORTS,
    Quantity::TRIALS,
];

const JOURNEY: &str = "From arriving at the input to leaving the output.";

pub const MEAN_DELAY: Quantity = delay("mean_delay").tabled().charted("Mean delay", "slots", JOURNEY);
pub const MEAN_DELAY_NS: Quantity =
    delay("mean_delay_ns").tabled().charted("Mean delay in time", "ns", JOURNEY);
pub const P99_DELAY: Quantity = delay("p99_delay").tabled().charted("Delay, 99th percentile", "slots", "");
pub const P99_DELAY_NS: Quantity =
    delay("p99_delay_ns").tabled().charted("Delay in time, 99th percentile", "ns", "");
pub const MAX_DELAY: Quantity = delay("max_delay");
pub const MAX_DELAY_NS: Quantity = delay("max_delay_ns");
pub const THROUGHPUT: Quantity = Quantity::new("throughput", NearlyAll).tabled().compared().charted(
    "Throughput",
    "of the cells offered",
    "Cells delivered after the warm-up.",
);
pub const THROUGHPUT_GBPS: Quantity = Quantity::new("throughput_gbps", Wide).tabled().compared().charted(
    "Data carried",
    "Gbit/s",
    "By all outputs together, without padding.",
);
pub const LOSS: Quantity = Quantity::new("loss", Rare).tabled().compared().hidden_at_zero().charted(
    "Loss",
    "of the cells offered",
    "Cells that met a full buffer.",
);
pub const FRAMES: Quantity = Quantity::new("frames", Wide);
pub const FRAMES_LOST: Quantity = Quantity::new("frames_lost", Wide).tabled().hidden_at_zero();
pub const OFFERED_LOAD: Quantity = Quantity::new("offered_load", Excess).tabled();
pub const STABLE: Quantity = Quantity::new("stable", Flag).tabled();
pub const MEAN_ITERATIONS: Quantity = Quantity::new("mean_iterations", Wide).tabled().charted(
    "Mean iterations",
    "iterations",
    "For each decision.",
);
pub const MEAN_CLOCKS: Quantity = Quantity::new("mean_clocks", Wide);
pub const DEADLINE: Quantity = Quantity::new("deadline", Wide).tabled().charted(
    "Deadline",
    "iterations",
    "Those that fit in a slot at the line rate.",
);
pub const WEIGHTED_LOSS: Quantity = Quantity::new("weighted_loss", Linear);
pub const PROVED: Quantity = Quantity::new("proved", Share);
pub const PORTS: Quantity = Quantity::new("ports", Linear);

const fn delay(name: &'static str) -> Quantity {
    Quantity { needs_stability: true, ..Quantity::new(name, Wide).compared() }
}
