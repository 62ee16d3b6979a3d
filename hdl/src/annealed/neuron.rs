//! A crosspoint's neuron, and the arithmetic that every neuron shares.

use arbiloom_spec::annealed::{Annealed, NEAR, OUTPUT_BITS};
use arbiloom_spec::index_bits;

use super::feedback::step_type;
use crate::rtl::{BIT, Builder, Module, Value, all, any, bit, concat, mux, select, signed, unsigned};

/// The output: the potential plus 4, clipped to 0 to 7.
pub fn activation(potential: &Value) -> Value {
    let linear = OUTPUT_BITS - 1;
    let is_lit = !potential.top_bit();
    let low = mux(fits(potential, OUTPUT_BITS), potential.slice(0..linear), is_lit.repeat(linear));
    concat([low, is_lit])
}

/// Whether a saturated potential has come back so far that the proof can no longer rely on its side.
pub fn is_near(potential: &Value) -> Value {
    fits(potential, NEAR.ilog2() as usize + 1)
}

fn fits(potential: &Value, bits: usize) -> Value {
    let top = potential.slice(bits - 1..potential.width());
    top.all() | !top.any()
}

/// `value >= threshold` in plain gates: a carry chain would be larger and slower.
pub fn reaches(value: &Value, threshold: i16) -> Value {
    let sign = i32::from(value.ty().signed) << (value.width() - 1);
    (0..value.width()).fold(bit(true), |below, index| {
        let digit = if sign >> index == 1 { !value.bit(index) } else { value.bit(index) };
        if (i32::from(threshold) + sign) >> index & 1 == 1 { digit & below } else { digit | below }
    })
}

/// Doubles `potential` if `double` is high, taking in `weight_bit`, and saturates it. Gives the result and
/// whether it saturated.
///
/// The range has eight octants. Saturation moves a potential from an outermost octant, or from beyond, into
/// the next one inward. It changes the top three bits alone, and leaves room for any step.
pub fn raise(
    m: &mut Builder,
    name: &str,
    potential: &Value,
    double: &Value,
    weight_bit: &Value,
) -> [Value; 2] {
    let bits = potential.width();
    let doubled = concat([weight_bit, potential]).as_signed();
    let raised = m.wire(&format!("{name}raised"), mux(double, doubled, potential.extend(bits + 1)));
    let (octant, is_negative) = (raised.shift_right_floor(bits - 3), potential.top_bit());
    let saturates = m.wire(&format!("{name}saturates"), !reaches(&octant, -3) | reaches(&octant, 3));
    let middle = mux(&saturates, concat([&is_negative, &!&is_negative]), octant.slice(0..2));
    let held = concat([raised.slice(0..bits - 3), middle, is_negative]).as_signed();
    [m.wire(&format!("{name}held"), held), saturates]
}

/// The top bits of a weight: the priority inverted, with ones below it.
pub fn head(spec: &Annealed, priority: &Value) -> Value {
    let head = !priority.shift_left(spec.format.head_bits).shift_right_floor(spec.shape.priority_bits);
    head.widen(signed(spec.format.potential_bits))
}

/// Declares the controller's inputs that choose a plane, and gives that plane's bit of the weight.
pub fn weight_bit(m: &mut Builder, priority: &Value) -> Value {
    let plane =
        m.input("plane", unsigned(index_bits(priority.width())), "a bit of the priority, 0 the highest");
    let in_priority = m.input("from_priority", BIT, "the doubling takes in that bit");
    let noise = m.input("noise", BIT, "what it takes in otherwise");
    let planes: Vec<_> = priority.fields(1).into_iter().rev().collect();
    m.wire("weight_bit", !mux(in_priority, select(&plane, &planes), noise))
}

/// `potential`, pushed far below zero where `is_dark`. Two bits do that, and their flip-flops do it free.
pub fn darken(potential: &Value, is_dark: &Value) -> Value {
    let low = potential.width() - 2;
    concat([potential.slice(0..low), mux(is_dark, unsigned(2).constant(0b10), potential.slice(low..low + 2))])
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
    let load = m.input("load", BIT, "start from the top bits of a new weight");
    let clear = m.input("clear", BIT, "forget the potential: loading, or starting again");
    let columns = m.input("columns", BIT, "columns give feedback on this clock");
    let double = m.input("double", BIT, "double the potential and take in a bit");
    let in_request = m.input("in_request", BIT, "a frame waits at crosspoint (j, i)");
    let in_priority = m.input("in_priority", unsigned(priority_bits), "its level");
    let step = m.input("step", step_type(spec), "the line's feedback");
    let mirror = m.input("mirror", unsigned(bits + 1), "the mirror's result");

    let request = m.register("kept_request", BIT);
    m.next(&request).when(&load, &in_request);
    let priority = m.register("kept_priority", unsigned(priority_bits));
    m.next(&priority).when(&load, &in_priority);
    let potential = m.register("kept_potential", signed(bits));
    m.next(&potential).when(&advance, mirror.slice(0..bits).as_signed());
    let saturated = m.register("saturated", BIT);
    m.next(&saturated).when(&advance, mirror.top_bit());

    let weight_bit = weight_bit(&mut m, &priority);
    let [held, saturates] = raise(&mut m, "", &potential, &double, &weight_bit);
    let start = head(spec, &in_priority).only_if(&load);
    let stepped = m.wire("stepped", mux(&clear, start, held) + step.extend(bits));
    let is_dark = m.wire("dark", columns & !mux(&load, in_request, &request));
    let result = concat([darken(&stepped, &is_dark), !clear & any([&saturated, &saturates])]);

    m.output("result", result, "the next potential, and above it whether it has ever saturated");
    m.output("activity", activation(&potential), "the output, 0 to 7");
    m.output("spoiled", all([saturated, is_near(&potential)]), "it saturated and has come back");
    m.output("potential", potential, "gain times weight, plus its row's and its column's terms");
    m.output("request", request, "a frame waits at crosspoint (j, i)");
    m.finish()
}
