//! What is measured of a packet switch. Its frames stand for cells, and its clocks for slots.

use super::subject::is_among;
use super::switch::{
    self, FRAMES, FRAMES_LOST, MAX_DELAY, MAX_DELAY_NS, OFFERED_LOAD, P99_DELAY_NS, PORTS, STABLE,
};
use super::{Quantity, Subject};

pub const SUBJECT: Subject = Subject {
    usual_trials: 1,
    trace_key: Some("traffic"),
    shapes_problem: |key| (switch::SUBJECT.shapes_problem)(key) || is_among(key, SURROUNDINGS),
    limits: &["buffer_bytes"],
    yardsticks: &["fifo"],
    ..Subject::new("packet-switch", MEASURES)
};

const SURROUNDINGS: &[&str] = &["inputs", "outputs", "frame_bytes", "ethernet_gap", "when_full"];

const MEASURES: &[Quantity] = &[
    Quantity {
        meaning: "From when a frame's last beat is due at its input until it leaves.",
        ..switch::MEAN_DELAY_NS
    },
    Quantity {
        unit: "of the load offered",
        meaning: "Frames delivered after the warm-up, each by its time on the line.",
        ..switch::THROUGHPUT
    },
    switch::THROUGHPUT_GBPS,
    P99_DELAY_NS,
    Quantity { unit: "of the frames offered", meaning: "Frames that were dropped.", ..switch::LOSS },
    FRAMES_LOST,
    OFFERED_LOAD,
    STABLE,
    MAX_DELAY_NS,
    in_clocks(switch::MEAN_DELAY),
    in_clocks(switch::P99_DELAY),
    MAX_DELAY,
    FRAMES,
    PORTS,
    Quantity::TRIALS,
];

/// The charts and tables have it in nanoseconds.
const fn in_clocks(delay: Quantity) -> Quantity {
    Quantity { unit: "clocks", is_tabled: false, is_charted: false, ..delay }
}
