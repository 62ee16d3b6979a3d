//! What a row or a column makes of its neurons' outputs: a step for them all, and its part of the proof.

use std::collections::VecDeque;

use arbiloom_spec::annealed::{Annealed, LIT, OUTPUT_BITS, PICK_THRESHOLDS, STEPS, SUM_BITS};

use super::potential::reaches;
use crate::rtl::{BIT, Builder, Module, Type, Value, any, bit, concat, mux, select, signed, tree, unsigned};

/// A step is wide enough to bring in the terms that an attempt starts with.
pub fn step_type(spec: &Annealed) -> Type {
    signed(spec.format.memory_bits() + usize::from(spec.is_warm))
}

/// A line's sum of outputs, as far as it matters.
pub struct Sum {
    pub low: Value,
    pub has_overflowed: Value,
}

/// Adds up a line's outputs. Where the tree has enough adders the slack's goes in through their carry
/// inputs, one unit each, and so costs no level.
pub fn total(m: &mut Builder, activities: &[Value], slack: &Value) -> Sum {
    let mut units: Vec<_> = (0..OUTPUT_BITS).flat_map(|index| vec![slack.bit(index); 1 << index]).collect();
    let mut terms = VecDeque::from(activities.to_vec());
    let carries_slack = terms.len() > units.len();
    if !carries_slack {
        units.clear();
        terms.push_back(slack.clone());
    }
    let mut overflows = Vec::new();
    while terms.len() > 1 {
        let width = terms[0].width().max(terms[1].width()) + 1;
        // Yosys builds an adder of four bits from plain LUTs, which is slower. A carry that is never
        // set, though it cannot tell, makes it five.
        let never = (carries_slack && width <= 4).then(|| [slack.bit(0), !slack.bit(0)]);
        let carry = units.pop().map(|unit| [bit(true), unit]).or(never);
        let name = format!("partial_{}", terms.len() - 1);
        let [a, b] = [(); 2].map(|()| terms.pop_front().expect("there are two").extend(width));
        let sum = match carry {
            Some([x, y]) => m.wire(&name, concat([x, a]) + concat([y, b])).shift_right_floor(1),
            None => m.wire(&name, a + b),
        };
        overflows.extend((width > SUM_BITS).then(|| sum.top_bit()));
        terms.push_back(sum.truncate(width.min(SUM_BITS)));
    }
    Sum { low: m.wire("sum", &terms[0]), has_overflowed: m.wire("overflowed", any(overflows)) }
}

/// The step for a line with this `sum`, where `is_led` says that one of its neurons is at least half lit.
/// While `is_forced` it is `forced`. That joins the overflow's choice, and so costs no level.
pub fn step(
    m: &mut Builder,
    spec: &Annealed,
    sum: &Sum,
    is_led: &Value,
    [is_forced, forced]: [&Value; 2],
) -> Value {
    let (gentle, double) = (m.port("gentle"), m.port("doubling"));
    let strength = select(
        &concat([is_led, &double, &gentle]),
        &[1, 2, 2, 3, 0, 1, 1, 2].map(|n| unsigned(2).constant(n)),
    );
    let strength = m.wire("strength", strength);
    let tables = STEPS.map(|steps| steps.map(|step| step_type(spec).constant(step.into())));
    let flooded = select(&strength, &tables.clone().map(|[.., last]| last));
    let looked_up = select(&strength, &tables.map(|steps| select(&sum.low, &steps)));
    mux(&sum.has_overflowed | is_forced, mux(is_forced, forced, flooded), m.wire("looked_up", looked_up))
}

pub fn is_restless(spec: &Annealed, sum: &Sum) -> Value {
    let error = spec.schedule.quiet_error;
    !reaches(&sum.low, LIT - error) | reaches(&sum.low, LIT + error + 1) | &sum.has_overflowed
}

/// For each of a line's neurons, whether it is at or above the highest threshold that any reaches.
pub fn picks(m: &mut Builder, activities: &[Value]) -> Value {
    let (mut picked, mut is_settled) = (unsigned(activities.len()).zero(), BIT.zero());
    for threshold in PICK_THRESHOLDS.map(|potential| potential + (LIT + 1) / 2) {
        let above = concat(activities.iter().map(|activity| reaches(activity, threshold)));
        let above = m.wire(&format!("at_least_{threshold}"), above);
        (picked, is_settled) = (picked | above.only_if(!is_settled), above.any());
    }
    let picked = m.wire("picked", picked);
    m.attribute("picked", "keep");
    picked
}

/// Whether at least one of `bits` is high, and whether at least two are.
pub fn count_to_two(bits: impl IntoIterator<Item = Value>) -> (Value, Value) {
    let counts = bits.into_iter().map(|bit| (bit, BIT.zero()));
    tree(counts, |(a, more_a), (b, more_b)| (&a | &b, any([more_a, more_b, a & b])))
}

pub fn exactly_one(bits: impl IntoIterator<Item = Value>) -> Value {
    let (some, several) = count_to_two(bits);
    some & !several
}

pub fn module(spec: &Annealed) -> Module {
    let neurons = spec.shape.ports + 1;
    let mut m = Builder::new(
        "feedback",
        "A line's feedback: a step that moves the sum of its outputs toward 7, and the neurons that it picks.",
    );
    let activities = m.input("activities", unsigned(neurons * OUTPUT_BITS), "the outputs, the slack's last");
    m.input("gentle", BIT, "take small steps");
    m.input("doubling", BIT, "the potentials are being doubled");
    let force = m.input("force_step", BIT, "an attempt is starting");
    let forced = m.input("forced_step", step_type(spec), "the step while it is");

    let activities = activities.fields(OUTPUT_BITS);
    let sum = total(&mut m, &activities[..neurons - 1], &activities[neurons - 1]);
    let is_led = m.wire("led", any(activities.iter().map(Value::top_bit)));
    let step = step(&mut m, spec, &sum, &is_led, [&force, &forced]);
    m.output("step", step, "to add to every potential of the line");
    m.output("restless", is_restless(spec, &sum), "the sum is far from 7");
    let picked = picks(&mut m, &activities);
    m.output("decided", exactly_one(picked.fields(1)), "exactly one neuron is picked, slack included");
    m.output("picks", picked.slice(0..neurons - 1), "the crosspoints picked");
    m.finish()
}
