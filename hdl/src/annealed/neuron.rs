//! A crosspoint's neuron in the whole array.

use arbiloom_spec::annealed::{Annealed, OUTPUT_BITS};

use super::feedback::step_type;
use super::potential::{NEAR_BITS, clip, darken, fits, flip_sign, is_saturated, raise, start, weight_bit};
use super::schedule::{PLANE_DOC, plane_type};
use crate::rtl::{BIT, Builder, Module, bit, concat, mux, unsigned};

/// The width of what a neuron hands to its mirror.
pub fn result_bits(spec: &Annealed) -> usize {
    spec.format.potential_bits + 3
}

pub fn module(spec: &Annealed) -> Module {
    let (bits, priority_bits) = (spec.format.potential_bits, spec.shape.priority_bits);
    let mut m = Builder::new(
        "neuron",
        "A neuron. Each clock it adds its line's step to the potential, and trades the result with its \
         mirror across the diagonal. So neuron (i, j) holds crosspoint (i, j) while rows give feedback, and \
         crosspoint (j, i) while columns do. Loading and doubling happen on the columns' clock.",
    );
    let advance = m.input("advance", BIT, "take the mirror's result");
    let load = m.input("load", BIT, "take a new weight");
    let clear = m.input("clear", BIT, "start from the top bits of the weight, new or kept");
    let columns = m.input("columns", BIT, "columns give feedback on this clock, and it is no load");
    let double = m.input("doubling", BIT, "double the potential and take in a bit");
    let plane = m.input("plane", plane_type(spec), PLANE_DOC);
    let noise = m.input("noise", BIT, "what it takes in once the priority is used up");
    let in_request = m.input("in_request", BIT, "a frame waits at crosspoint (j, i)");
    let in_priority = m.input("in_priority", unsigned(priority_bits), "its level");
    let step = m.input("step", step_type(spec), "the line's feedback");
    let mirror = m.input("mirror", unsigned(result_bits(spec)), "the mirror's result");

    let request = m.register("kept_request", BIT);
    m.next(&request).when(&load, &in_request);
    let priority = m.register("kept_priority", unsigned(priority_bits));
    m.next(&priority).when(&load, &in_priority);
    m.comment("Gain times weight, plus the row's and the column's terms; in offset binary.");
    let kept = m.register("kept_potential", unsigned(bits));
    m.next(&kept).when(&advance, mirror.slice(0..bits));
    m.comment("Whether it has saturated in this attempt; and two tests of its range, made ahead for speed.");
    let [saturated, near, level] =
        [("saturated", 0), ("is_near", 1), ("is_level", 2)].map(|(name, index)| {
            let register = m.register(name, BIT);
            m.next(&register).when(&advance, mirror.bit(bits + index));
            register
        });
    m.comment("Chosen on the rows' clock, for the columns'.");
    let weight_bit = m.delay("weight_bit", weight_bit(&priority, &plane, &noise));

    let potential = m.wire("potential", flip_sign(&kept).as_signed());
    let held = raise(&mut m, "", &potential, &double, &weight_bit);
    let start = start(&mut m, spec, &load, [&in_priority, &priority]);
    let operand = m.wire("operand", mux(&clear, start, held));
    let stepped = m.wire("stepped", flip_sign(&operand) + step.extend(bits).as_unsigned());
    let is_dark = m.wire("dark", &load & !in_request | columns & !&request);
    let result = concat([
        darken(&stepped, &is_dark),
        mux(clear, bit(false), &saturated | is_saturated(&operand)),
        mux(is_dark, bit(false), fits(&flip_sign(&stepped), NEAR_BITS)),
        fits(&stepped.truncate(NEAR_BITS), OUTPUT_BITS),
    ]);

    m.output("result", result, "the next values of the mirror's registers");
    m.output("activity", clip(&potential, &(&near & level)), "the output, 0 to 7");
    m.output("spoiled", saturated & &near, "it saturated and has come back");
    m.output("near_zero", near, "the potential is from -16 to 15");
    m.output("request", request, "a frame waits at crosspoint (j, i)");
    m.finish()
}
