//! One line of the array: its neurons, its slack neurons and its feedback.

use arbiloom_spec::annealed::Annealed;

use super::feedback::{self, step_type};
use super::neuron;
use super::schedule::{PLANE_DOC, plane_type};
use super::slack::{self, Memory, Slacks, term};
use crate::rtl::{BIT, Builder, Module, any, concat, unsigned};

pub fn module(spec: &Annealed) -> Module {
    let (ports, priority_bits) = (spec.shape.ports, spec.shape.priority_bits);
    let result_bits = neuron::result_bits(spec);
    let mut m = Builder::new(
        "line",
        "Line i of the array. It serves as row i on one clock, and as column i on the next.",
    );
    let shared = [
        ("advance", BIT, "the array moves on"),
        ("load", BIT, "start a new problem"),
        ("clear", BIT, "start from the top bits of the weights, new or kept"),
        ("columns", BIT, "columns give feedback on this clock"),
        ("doubling", BIT, "double the potentials and take in a plane"),
        ("plane", plane_type(spec), PLANE_DOC),
    ]
    .map(|(name, ty, doc)| (name, m.input(name, ty, doc)));
    let gentle = m.input("gentle", BIT, "take small steps");
    let each = [
        ("noise", 1, "what a doubling takes in once the priorities are used up"),
        ("in_request", 1, "column i of the new problem"),
        ("in_priority", priority_bits, "its levels"),
        ("mirror", result_bits, "each line's result at place i"),
    ]
    .map(|(name, bits, doc)| (name, m.input(name, unsigned(ports * bits), doc).fields(bits)));
    let [load, clear, double] = ["load", "clear", "doubling"].map(|name| m.port(name));

    let feedback = m.instance("feedback", &feedback::module(spec));
    let memory = spec.is_warm.then(|| Memory::new(&mut m, spec));
    m.connect(&feedback, "force_step", &clear);
    m.connect(
        &feedback,
        "forced_step",
        slack::first_step(spec, &load, memory.as_ref().map(|memory| &memory.column)),
    );
    let step = feedback.output("step");
    let module = neuron::module(spec);
    let neurons: Vec<_> = (0..ports).map(|place| m.instance(&format!("neuron_{place}"), &module)).collect();
    for (place, neuron) in neurons.iter().enumerate() {
        shared.iter().for_each(|(name, value)| m.connect(neuron, name, value));
        each.iter().for_each(|(name, values)| m.connect(neuron, name, &values[place]));
        m.connect(neuron, "step", &step);
    }
    if let Some(memory) = &memory {
        let bits = step_type(spec).width;
        let terms = m.input("row_terms", unsigned(ports * bits), "what each row starts with").fields(bits);
        neurons.iter().zip(terms).for_each(|(neuron, term)| m.connect(neuron, "row_term", term.as_signed()));
        m.output("row_term", term(spec, &memory.row), "what row i starts with");
    }
    let outputs = |port| concat(neurons.iter().map(|neuron| neuron.output(port)));
    let Slacks { activity: slack_activity, other, is_spoiled } =
        slack::pair(&mut m, spec, &step, memory.as_ref());
    m.connect(&feedback, "activities", concat([&outputs("activity"), &slack_activity]));
    m.connect(&feedback, "gentle", gentle);
    m.connect(&feedback, "doubling", double);

    m.output("result", outputs("result"), "each neuron's result, for its mirror");
    m.output("activities", outputs("activity"), "each neuron's output");
    m.output("near_zero", outputs("near_zero"), "the neurons whose potential is from -16 to 15");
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
