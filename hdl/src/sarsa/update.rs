//! The arithmetic of one update.

use arbiloom_spec::sarsa::{Sarsa, Update};

use super::parts::{Stages, resize, signed_digits, times, up_to};
use crate::rtl::{Builder, Claim, Module, Value, mux, unsigned};

/// In a deep pipeline `old` comes four clocks before the result, `cost` three and `next` two.
pub fn module(sarsa: &Sarsa, stages: Stages) -> Module {
    let Update { keep, blend, gain, cost_shift, half, shift, .. } = sarsa.update();
    let mut m = Builder::new(
        "update",
        format!(
            "updated = old + alpha (cost + gamma next - old), with alpha = {} and gamma = {}. Values are unsigned, \
             with {} of their {} bits after the point. The sum is exact, and is then rounded once, to nearest \
             with halves up. It saturates, unless no input can make it overflow.",
            sarsa.alpha, sarsa.gamma, sarsa.fraction_bits, sarsa.q_bits
        ),
    );
    let word = unsigned(sarsa.q_bits);
    let old = m.input("old", word, "the entry's value");
    let cost = m.input("cost", up_to(sarsa.largest_cost()), "the slot's weighted drops");
    let next = m.input("next", word, "the value of what follows");

    let largest_value = u128::from(sarsa.largest_value()) * u128::from(keep + blend);
    let largest_cost = (u128::from(sarsa.largest_cost()) * u128::from(gain)) << cost_shift;
    let largest_sum = largest_value + largest_cost + u128::from(half);
    let width = (largest_sum.ilog2() as usize + 1).max(sarsa.q_bits + shift);

    let kept = stages.cut(&mut m, "kept", product(&old, keep, width));
    let kept = stages.cut(&mut m, "kept_waiting", kept);
    let charge = product(&cost, gain, width - cost_shift).shift_left(cost_shift);
    m.comment("The half that makes the shift round rides with the cost.");
    let charged =
        stages.cut(&mut m, "charged", if cost_shift >= shift { charge | half } else { charge + half });
    let base = stages.cut(&mut m, "base", kept + charged);
    let blended = stages.cut(&mut m, "blended", product(&next, blend, width));
    let rounded = stages.cut(&mut m, "rounded", (base + blended).shift_right_floor(shift));
    let updated = m.output("updated", rounded.saturate(word), "the entry's new value");

    // Stated again in plain products, with room to spare.
    let wide = width + 4;
    let mut term = |name: &str, value: Value, factor: u32, clocks: usize| {
        let value = (0..clocks)
            .fold(value, |value, clock| stages.cut(&mut m, &format!("{name}_before{clock}"), value));
        resize(&value.multiply(&up_to(factor).constant(factor.into())), wide)
    };
    let exact = term("old", old, keep, 4) + term("next", next, blend, 2) + half;
    let exact = (exact + term("cost", cost.shift_left(cost_shift), gain, 3)).shift_right_floor(shift);
    let most = exact.ty().constant(sarsa.largest_value().into());
    let expected = mux(exact.greater_than(&most), &most, &exact);
    let filled = m.register("filled", unsigned(4));
    m.next(&filled).initially(0).otherwise(filled.shift_left(1).truncate(4) | 1);
    let is_possible = cost.at_most(sarsa.largest_cost());
    let possible =
        (0..3).fold(is_possible, |value, clock| stages.cut(&mut m, &format!("possible{clock}"), value));
    let counts = if stages.deep { possible & filled.top_bit() } else { possible };
    m.property(
        Claim::Assert,
        "entry_never_wraps",
        counts.implies(updated.extend(exact.width()).equals(expected)),
    );
    m.finish()
}

/// Shifts and one adder where they are enough, and otherwise a multiplier.
fn product(value: &Value, factor: u32, width: usize) -> Value {
    if signed_digits(factor).len() <= 2 {
        return times(value, factor, width);
    }
    let (odd, zeros) = (factor >> factor.trailing_zeros(), factor.trailing_zeros() as usize);
    resize(&value.multiply(&up_to(odd).constant(odd.into())).shift_left(zeros), width)
}
