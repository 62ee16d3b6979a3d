//! The arithmetic on potentials that every neuron shares.

use arbiloom_spec::annealed::{Annealed, NEAR, OUTPUT_BITS, Start};

use super::feedback::step_type;
use crate::rtl::{Builder, Value, any, bit, concat, mux, signed};

/// The width of a potential that is near zero.
pub const NEAR_BITS: usize = NEAR.ilog2() as usize + 1;

/// Whether the number is the same in this many bits.
pub fn fits(potential: &Value, bits: usize) -> Value {
    let top = potential.slice(bits - 1..potential.width());
    top.all() | !top.any()
}

/// The output: the potential plus 4, clipped to 0 to 7.
pub fn activation(potential: &Value) -> Value {
    clip(potential, &fits(potential, OUTPUT_BITS))
}

/// [`activation`], where it is known whether the potential is in the linear range.
pub fn clip(potential: &Value, is_linear: &Value) -> Value {
    let (low, is_lit) = (OUTPUT_BITS - 1, !potential.top_bit());
    concat([mux(is_linear, potential.slice(0..low), is_lit.repeat(low)), is_lit])
}

/// `value >= threshold` in plain gates: a carry chain would be larger and slower.
pub fn reaches(value: &Value, threshold: i16) -> Value {
    let sign = i32::from(value.ty().signed) << (value.width() - 1);
    (0..value.width()).fold(bit(true), |below, index| {
        let digit = if sign >> index == 1 { !value.bit(index) } else { value.bit(index) };
        if (i32::from(threshold) + sign) >> index & 1 == 1 { digit & below } else { digit | below }
    })
}

/// Doubles `potential` if `double` is high, taking in `weight_bit`, and saturates it.
///
/// The range has eight octants. Saturation moves a potential from beyond the middle four into the nearest
/// octant outside them. It changes the top three bits alone, and leaves room for any step.
pub fn raise(m: &mut Builder, name: &str, potential: &Value, double: &Value, weight_bit: &Value) -> Value {
    let bits = potential.width();
    let doubled = concat([weight_bit, potential]).as_signed();
    let raised = m.wire(&format!("{name}raised"), mux(double, doubled, potential.extend(bits + 1)));
    let (octant, is_negative) = (raised.shift_right_floor(bits - 3), potential.top_bit());
    let middle = mux(fits(&octant, 2), octant.slice(0..2), concat([&is_negative, &!&is_negative]));
    m.wire(&format!("{name}held"), concat([raised.slice(0..bits - 3), middle, is_negative]).as_signed())
}

/// Whether a potential that [`raise`] gave is where saturation puts one.
pub fn is_saturated(held: &Value) -> Value {
    !fits(held, held.width() - 1)
}

/// What an attempt starts from, before its column's step: the top bits of the weight, which is the priority
/// inverted with ones below it. A warm start adds the row's term here, and this declares that input.
pub fn start(m: &mut Builder, spec: &Annealed, is_first: &Value, [first, again]: [&Value; 2]) -> Value {
    let ty = signed(spec.format.potential_bits);
    let head = |priority: &Value, Start { planes }| {
        (!priority.shift_left(planes).shift_right_floor(spec.shape.priority_bits)).widen(ty)
    };
    let mut first = head(first, spec.format.first);
    if spec.is_warm {
        first =
            first + m.input("row_term", step_type(spec), "what the crosspoint's row starts with").widen(ty);
    }
    mux(is_first, first, head(again, spec.format.again))
}

/// The weight's bit in the plane that `plane` marks, or else in that of the `noise`.
pub fn weight_bit(priority: &Value, plane: &Value, noise: &Value) -> Value {
    !any([&(priority.truncate(plane.width()) & plane), noise])
}

/// Two's complement as offset binary, or back.
pub fn flip_sign(potential: &Value) -> Value {
    concat([potential.slice(0..potential.width() - 1), !potential.top_bit()])
}

/// `potential`, pushed far below zero where `is_dark`. Two bits do that, and their flip-flops do it free.
pub fn darken(offset_binary: &Value, is_dark: &Value) -> Value {
    let low = offset_binary.width() - 2;
    let top = offset_binary.slice(low..low + 2);
    concat([offset_binary.slice(0..low), mux(is_dark, top.ty().constant(0b00), top)])
}
