//! One line of the array: its neurons, its slack neurons and its feedback.

use arbiloom_spec::annealed::Annealed;
use arbiloom_spec::index_bits;

use super::feedback::{self, step_type};
use super::neuron::{self, activation, is_near, raise};
use crate::rtl::{BIT, Builder, Module, Value, any, bit, concat, mux, signed, unsigned};

pub fn module(spec: &Annealed) -> Module {
    let (ports, priority_bits) = (spec.shape.ports, spec.shape.priority_bits);
    let result_bits = spec.format.potential_bits + 1;
    let mut m = Builder::new(
        "line",
        "Line i of the array. It serves as row i on one clock, and as column i on the next.",
    );
    let shared = [
        ("advance", BIT, "the array moves on"),
        ("load", BIT, "start a new problem"),
        ("clear", BIT, "forget the potentials: loading, or starting again"),
        ("columns", BIT, "columns give feedback on this clock"),
        ("double", BIT, "double the potentials and take in a plane"),
        ("plane", unsigned(index_bits(priority_bits)), "a bit of the priorities, 0 the highest"),
        ("from_priority", BIT, "the doubling takes in that bit"),
    ]
    .map(|(name, ty, doc)| (name, m.input(name, ty, doc)));
    let gentle = m.input("gentle", BIT, "take small steps");
    let each = [
        ("noise", 1, "what the doubling takes in otherwise"),
        ("in_request", 1, "column i of the new problem"),
        ("in_priority", priority_bits, "its levels"),
        ("mirror", result_bits, "each line's result at place i"),
    ]
    .map(|(name, bits, doc)| (name, m.input(name, unsigned(ports * bits), doc).fields(bits)));
    let [load, clear, double] = ["load", "clear", "double"].map(|name| m.port(name));

    let feedback = m.instance("feedback", &feedback::module(spec));
    let start = step_type(spec).constant((2 * spec.format.start).into()).only_if(&load);
    let step = m.wire("step", mux(&clear, start, feedback.output("step")));
    let module = neuron::module(spec);
    let neurons: Vec<_> = (0..ports).map(|place| m.instance(&format!("neuron_{place}"), &module)).collect();
    for (place, neuron) in neurons.iter().enumerate() {
        shared.iter().for_each(|(name, value)| m.connect(neuron, name, value));
        each.iter().for_each(|(name, values)| m.connect(neuron, name, &values[place]));
        m.connect(neuron, "step", &step);
    }
    let outputs = |port| concat(neurons.iter().map(|neuron| neuron.output(port)));
    let Slacks { own, other, is_spoiled } = slacks(&mut m, spec, &step);
    let slack_activity = m.wire("slack_activity", activation(&own));
    m.connect(&feedback, "activities", concat([&outputs("activity"), &slack_activity]));
    m.connect(&feedback, "gentle", gentle);
    m.connect(&feedback, "double", double);

    m.output("result", outputs("result"), "each neuron's result, for its mirror");
    m.output("potentials", outputs("potential"), "each neuron's potential");
    m.output("requests", outputs("request"), "column i of the problem");
    m.output("picks", feedback.output("picks"), "the crosspoints that this line picks");
    m.output("crossing_idles", !other.top_bit(), "the slack of line i of the other side is lit");
    for (name, value, doc) in [
        ("decided", feedback.output("decided"), "on the last clock it picked exactly one neuron"),
        ("restless", feedback.output("restless"), "its sum was far from 7"),
        ("idling", !&clear & slack_activity.any(), "its slack had an output"),
        ("spoiled", !&clear & any([outputs("spoiled"), is_spoiled]), "a saturated neuron had come back"),
    ] {
        let register = m.delay(&format!("was_{name}"), value);
        m.output(name, register, doc);
    }
    m.finish()
}

struct Slacks {
    own: Value,
    other: Value,
    is_spoiled: Value,
}

/// The slack neurons of row i and column i. They trade places each clock, and only one takes the step.
fn slacks(m: &mut Builder, spec: &Annealed, step: &Value) -> Slacks {
    let [advance, load, clear, double] = ["advance", "load", "clear", "double"].map(|name| m.port(name));
    let (ty, start) = (signed(spec.format.slack_bits), i64::from(spec.format.start));
    m.comment("A slack neuron has weight 0, and lights when its port is best left idle.");
    let [own, other] = ["own_slack", "other_slack"].map(|name| m.register(name, ty));
    let flags = ["own_saturated", "other_saturated"].map(|name| m.register(name, BIT));
    let [own_held, own_saturates] = raise(m, "own_", &own, &double, &bit(true));
    let [other_held, other_saturates] = raise(m, "other_", &other, &double, &bit(true));

    let first = mux(load, ty.constant(start - 1), -1);
    m.next(&own).when(&clear, &first).when(&advance, other_held);
    m.next(&other).when(&clear, &first).when(&advance, own_held + step.extend(ty.width));
    m.next(&flags[0]).when(&clear, 0).when(&advance, &flags[1] | other_saturates);
    m.next(&flags[1]).when(&clear, 0).when(&advance, &flags[0] | own_saturates);
    let is_spoiled = &flags[0] & is_near(&own) | &flags[1] & is_near(&other);
    Slacks { own, other, is_spoiled }
}
