//! What a row or a column makes of its neurons' outputs: a step for them all, and its part of the proof.

use arbiloom_spec::annealed::{Annealed, LIT, OUTPUT_BITS, PICK_THRESHOLDS, SUM_BITS};

use super::neuron::reaches;
use crate::rtl::{BIT, Builder, Module, Type, Value, all, any, concat, mux, select, signed, tree, unsigned};

pub fn step_type(_spec: &Annealed) -> Type {
    signed(6)
}

/// The sum of `activities`, saturated.
pub fn total(activities: impl IntoIterator<Item = Value>) -> Value {
    tree(activities, |a, b| a.add_widening(&b)).saturate(unsigned(SUM_BITS))
}

/// The step for a line with this `sum`, where `is_led` says that one of its neurons is at least half lit.
pub fn step(spec: &Annealed, sum: &Value, is_led: &Value, gentle: &Value, double: &Value) -> Value {
    // The sum comes last, so it steers the last choices.
    let constant = |step: i16| step_type(spec).constant(step.into());
    let steps = (0..1 << SUM_BITS).map(|sum| {
        let [soft, firm, bold] = [0, 1, 2]
            .map(|index| &spec.schedule.feedback[index])
            .map(|table| mux(is_led, constant(table.led[sum]), table.spread[sum]));
        mux(double, mux(gentle, &firm, bold), mux(gentle, soft, &firm))
    });
    select(sum, &steps.collect::<Vec<_>>())
}

pub fn is_restless(spec: &Annealed, sum: &Value) -> Value {
    let error = spec.schedule.quiet_error;
    !reaches(sum, LIT - error) | reaches(sum, LIT + error + 1)
}

/// For each of a line's neurons, whether it is at or above the highest threshold that any reaches.
pub fn picks(m: &mut Builder, activities: &[Value]) -> Value {
    let (mut picked, mut is_settled) = (unsigned(activities.len()).zero(), BIT.zero());
    for threshold in PICK_THRESHOLDS.map(|potential| potential + (LIT + 1) / 2) {
        let above = concat(activities.iter().map(|activity| reaches(activity, threshold)));
        let above = m.wire(&format!("at_least_{threshold}"), above);
        (picked, is_settled) = (picked | above.only_if(!is_settled), above.any());
    }
    m.wire("picked", picked)
}

pub fn exactly_one(bits: impl IntoIterator<Item = Value>) -> Value {
    let counts = bits.into_iter().map(|bit| (bit, BIT.zero()));
    let (some, several) = tree(counts, |(a, more_a), (b, more_b)| (&a | &b, any([more_a, more_b, a & b])));
    all([some, !several])
}

pub fn module(spec: &Annealed) -> Module {
    let neurons = spec.shape.ports + 1;
    let mut m = Builder::new(
        "feedback",
        "A line's feedback: a step that moves the sum of its outputs toward 7, and the neurons that it picks.",
    );
    let activities = m.input("activities", unsigned(neurons * OUTPUT_BITS), "the outputs, the slack's last");
    let gentle = m.input("gentle", BIT, "take small steps");
    let double = m.input("double", BIT, "the potentials are being doubled");

    let activities = activities.fields(OUTPUT_BITS);
    let sum = m.wire("sum", total(activities.clone()));
    let is_led = m.wire("led", any(activities.iter().map(Value::top_bit)));
    m.output("step", step(spec, &sum, &is_led, &gentle, &double), "to add to every potential of the line");
    m.output("restless", is_restless(spec, &sum), "the sum is far from 7");
    let picked = picks(&mut m, &activities);
    m.output("decided", exactly_one(picked.fields(1)), "exactly one neuron is picked, slack included");
    m.output("picks", picked.slice(0..neurons - 1), "the crosspoints picked");
    m.finish()
}
