//! Slack neurons. One has weight 0, and lights when its port is best left idle. Its potential is one less
//! than its line's term, so it is also what a warm start remembers.

use arbiloom_spec::annealed::{Annealed, OUTPUT_BITS};

use super::feedback::step_type;
use super::potential::{NEAR_BITS, activation, fits, is_saturated, raise};
use crate::rtl::{BIT, Builder, Value, bit, concat, mux, signed, unsigned};

/// The slack potentials of row i and column i that the next problem starts with.
pub struct Memory {
    pub row: Value,
    pub column: Value,
}

impl Memory {
    pub fn new(m: &mut Builder, spec: &Annealed) -> Self {
        let [row, column] =
            ["row_memory", "column_memory"].map(|name| m.register(name, signed(spec.format.memory_bits())));
        Self { row, column }
    }
}

/// The term of a line with this remembered slack potential.
pub fn term(spec: &Annealed, slack: &Value) -> Value {
    slack.widen(step_type(spec)) + 1
}

/// The step that a column starts an attempt with. Unless the start is warm, it brings the row's term too.
pub fn first_step(spec: &Annealed, is_first: &Value, memory: Option<&Value>) -> Value {
    let both_terms = step_type(spec).constant((2 * spec.format.again.term()).into());
    memory.map_or(both_terms.clone(), |memory| mux(is_first, term(spec, memory), both_terms))
}

/// Gives a memory register its next value.
pub fn remember(m: &mut Builder, spec: &Annealed, memory: &Value, enable: &Value, slack: &Value) {
    m.next(memory).reset(spec.format.first.slack()).when(enable, slack.saturate(memory.ty()));
}

/// The potential that an attempt starts with.
pub fn start(spec: &Annealed, is_first: &Value, memory: Option<&Value>) -> Value {
    let ty = signed(spec.format.slack_bits);
    let first = memory.map_or(ty.constant(spec.format.first.slack().into()), |memory| memory.widen(ty));
    mux(is_first, first, spec.format.again.slack())
}

pub struct Slacks {
    /// The output of the one whose side gives feedback on this clock.
    pub activity: Value,
    /// The potential of the other.
    pub other: Value,
    pub is_spoiled: Value,
}

/// The slack neurons of row i and column i. They trade places each clock, and only one is worked on.
pub fn pair(m: &mut Builder, spec: &Annealed, step: &Value, memory: Option<&Memory>) -> Slacks {
    let [load, clear, double] = ["load", "clear", "doubling"].map(|name| m.port(name));
    let ty = signed(spec.format.slack_bits);
    m.comment("A slack neuron has weight 0, and lights when its port is best left idle.");
    let [own, other] = ["own_slack", "other_slack"].map(|name| m.register(name, ty));
    let [own_flag, other_flag] = ["own_saturated", "other_saturated"].map(|name| m.register(name, BIT));
    m.comment("A row's slack catches up with a doubling on its own clock, which is the next.");
    let was_doubled = m.delay("was_doubled", &double & !&clear);
    let held = raise(m, "slack_", &own, &(&double | was_doubled), &bit(true));
    let activity = m.register("slack_activity", unsigned(OUTPUT_BITS));

    let row_start = start(spec, &load, memory.map(|memory| &memory.row));
    let column_start = start(spec, &load, memory.map(|memory| &memory.column));
    m.next(&own).when(&clear, &row_start).otherwise(&other);
    m.next(&other).when(&clear, column_start).otherwise(&held + step.extend(ty.width));
    m.next(&own_flag).when(&clear, 0).otherwise(&other_flag);
    m.next(&other_flag).when(&clear, 0).otherwise(own_flag | is_saturated(&held));
    let doubled = concat([&bit(true), &other]).as_signed();
    m.next(&activity).when(&clear, activation(&row_start)).otherwise(mux(
        double,
        activation(&doubled),
        activation(&other),
    ));
    if let Some(memory) = memory {
        let enable = m.input("remember", BIT, "keep the slack potentials for the next problem");
        remember(m, spec, &memory.row, &enable, &other);
        remember(m, spec, &memory.column, &enable, &own);
    }
    Slacks { activity, is_spoiled: other_flag & fits(&other, NEAR_BITS), other }
}
