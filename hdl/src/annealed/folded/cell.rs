//! One crosspoint's way through a bank's pipeline.

use arbiloom_spec::annealed::Annealed;

use crate::annealed::feedback::step_type;
use crate::annealed::potential::{
    NEAR_BITS, activation, darken, fits, flip_sign, is_saturated, raise, start, weight_bit,
};
use crate::annealed::schedule::{PLANE_DOC, plane_type};
use crate::rtl::{BIT, Builder, Module, bit, concat, mux, unsigned};

pub fn module(spec: &Annealed) -> Module {
    let bits = spec.format.potential_bits;
    let mut m = Builder::new(
        "neuron",
        "A neuron, shared by a column's crosspoints. Stage 1 adds the column's step of the last iteration, \
         stage 2 shows the output to the row, stage 3 adds the row's step, and stage 4 shows the output to \
         the column.",
    );
    let load = m.input("load", BIT, "this is a problem's first pass");
    let clear = m.input("clear", BIT, "start from the top bits of the weight");
    let double = m.input("doubling", BIT, "double the potential and take in a bit");
    let plane = m.input("plane", plane_type(spec), PLANE_DOC);
    let noise = m.input("noise", BIT, "what it takes in once the priority is used up");
    let request = m.input("request", BIT, "a frame waits");
    let priority = m.input("level", unsigned(spec.shape.priority_bits), "its level");
    let state = m.input("state", unsigned(bits + 1), "the potential, and above it whether it has saturated");
    let column_step = m.input("column_step", step_type(spec), "the column's feedback, for stage 1");
    let row_step = m.input("row_step", step_type(spec), "the row's feedback, for stage 3");

    let bit_in = weight_bit(&priority, &plane, &noise);
    let held = raise(&mut m, "column_", &state.truncate(bits).as_signed(), &double, &bit_in);
    let first = start(&mut m, spec, &load, [&priority, &priority]);
    let stepped = m.wire("stepped", mux(&clear, first, &held) + column_step.extend(bits));
    let potential = m.delay("potential_2", flip_sign(&darken(&flip_sign(&stepped), &!request)).as_signed());
    let saturated = m.delay("saturated_2", !clear & (state.top_bit() | is_saturated(&held)));

    m.output("row_activity", activation(&potential), "the output in stage 2");
    let near = m.output("near_zero", fits(&potential, NEAR_BITS), "that potential is from -16 to 15");
    m.output("row_spoiled", &saturated & near, "it has saturated and come back");
    let held = raise(&mut m, "row_", &potential, &bit(false), &bit(false));
    let saturated = m.delay("saturated_3", saturated | is_saturated(&held));
    let stepped = m.delay("potential_3", held) + row_step.extend(bits);
    let result = m.output("result", concat([stepped, saturated]), "the next state, in stage 3");

    let result = m.delay("state_4", result);
    let potential = result.truncate(bits).as_signed();
    m.output("column_activity", activation(&potential), "the output in stage 4");
    m.output(
        "column_spoiled",
        result.top_bit() & fits(&potential, NEAR_BITS),
        "it has saturated and come back",
    );
    m.finish()
}
