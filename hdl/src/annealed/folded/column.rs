//! A column's feedback, gathered as the rows go by.

use arbiloom_spec::annealed::{Annealed, Folding, OUTPUT_BITS, SUM_BITS};

use crate::annealed::feedback::{self, Sum, count_to_two, step_type};
use crate::annealed::potential::{NEAR_BITS, activation, fits, is_saturated, raise};
use crate::annealed::slack;
use crate::rtl::{BIT, Builder, Module, Value, any, bit, mux, signed, tree, unsigned};

/// The inputs that every column shares.
pub const SHARED_INPUTS: [(&str, &str); 7] = [
    ("load", "a new problem is being taken"),
    ("restart", "this iteration ends by starting again"),
    ("doubling", "it ends by doubling the potentials"),
    ("valid_3", "the picks are those of real rows"),
    ("valid_4", "the outputs are"),
    ("closing", "every row has gone by"),
    ("finish", "the clock after: work out the step"),
];

pub fn module(spec: &Annealed, folding: Folding) -> Module {
    let mut m = Builder::new(
        "column",
        "A column's feedback and slack neuron. It sums its outputs as the rows go by.",
    );
    let [load, restart, double, valid_3, valid_4, closing, finish] =
        SHARED_INPUTS.map(|(name, doc)| m.input(name, BIT, doc));
    m.input("gentle", BIT, "take a small step");
    let picks = m.input("picks", unsigned(folding.rows), "whether each bank's row picks this column");
    let activities = m.input("activities", unsigned(folding.rows * OUTPUT_BITS), "each bank's output in it");
    let (forget, clear) = (m.wire("forget", &load | &finish), m.wire("clear", &load | &finish & restart));
    let slack = m.register("slack", signed(spec.format.slack_bits));
    let slack_activity = m.wire("slack_activity", activation(&slack));

    let [some, several] = ["picked", "picked_again"].map(|name| m.register(name, BIT));
    let (some_now, several_now) = count_to_two(picks.fields(1).into_iter().chain([some.clone()]));
    m.next(&some).when(&forget, 0).when(&valid_3, some_now);
    m.next(&several).when(&forget, 0).when(valid_3, &several | several_now);
    m.output("crossed", !several & (some ^ !slack.top_bit()), "exactly one pick, or else a lit slack");

    let activities = activities.fields(OUTPUT_BITS);
    let sum =
        Sum { low: m.register("sum", unsigned(SUM_BITS)), has_overflowed: m.register("overflowed", BIT) };
    let rows = tree(activities.clone(), |a, b| a.add_widening(&b));
    let term = mux(&closing, slack_activity.extend(rows.width()), rows);
    let total = m.wire("total", sum.low.add_widening(&term));
    let (adds, is_led) = (m.wire("adds", valid_4 | &closing), m.register("led", BIT));
    let leads = mux(&closing, slack_activity.top_bit(), any(activities.iter().map(Value::top_bit)));
    m.next(&sum.low).when(&forget, 0).when(&adds, total.truncate(SUM_BITS));
    let overflows = &sum.has_overflowed | total.shift_right_floor(SUM_BITS).any();
    m.next(&sum.has_overflowed).when(&forget, 0).when(&adds, overflows);
    m.next(&is_led).when(&forget, 0).when(adds, &is_led | leads);

    let memory = spec.is_warm.then(|| m.register("memory", signed(spec.format.memory_bits())));
    let step = feedback::step(
        &mut m,
        spec,
        &sum,
        &is_led,
        [&clear, &slack::first_step(spec, &load, memory.as_ref())],
    );
    let (step, kept_step) = (m.wire("next_step", step), m.register("kept_step", step_type(spec)));
    m.next(&kept_step).when(forget, &step);
    let held = raise(&mut m, "slack_", &slack, &double, &bit(true));
    let saturated = m.register("slack_saturated", BIT);
    m.next(&saturated).when(&clear, 0).when(&finish, &saturated | is_saturated(&held));
    m.next(&slack)
        .when(clear, slack::start(spec, &load, memory.as_ref()))
        .when(finish, held + step.extend(slack.width()));
    if let Some(memory) = memory {
        let remember = m.input("remember", BIT, "keep the slack potential for the next problem");
        slack::remember(&mut m, spec, &memory, &(remember & closing), &slack);
    }

    m.output("step", kept_step, "to add to the column's potentials in the next pass");
    m.output("restless", feedback::is_restless(spec, &sum), "the sum is far from 7");
    m.output("idling", slack_activity.any(), "the slack has an output");
    m.output("spoiled", saturated & fits(&slack, NEAR_BITS), "the slack has saturated and come back");
    m.finish()
}
