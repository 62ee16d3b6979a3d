//! The arithmetic of one update by the marginal rule.

use arbiloom_spec::sarsa::{
    CONGESTION_SHIFT, CONGESTION_STEPS, DITHER_BITS, REPLAY_SHIFT, SLOWEST_SHIFT, Sarsa, Update, as_fraction,
};

use crate::rtl::{BIT, Builder, Claim, Module, Value, bit, concat, mux, select, unsigned};
use crate::sarsa::parts::{Line, product, resize, up_to};

pub fn module(sarsa: &Sarsa, class: usize) -> Module {
    let (Update { gain, gamma_shift, shift, .. }, blend) = (sarsa.update(), sarsa.marginal_blend(class));
    let mut m = Builder::new(
        &format!("class{}_update", class + 1),
        format!(
            "updated = old + alpha (target - old), two clocks later. A cell that overflows costs its drop. Any other \
             costs its wait, and gamma times the rival bid, held between its own values if served and if not. \
             gamma = {}/{}; alpha = {}, but {} times less for each step of congestion under {CONGESTION_STEPS}, and {} \
             times less in a replay. Values are unsigned, with {} of their {} bits after the point. \
             The sum is exact until it is dithered and rounded down, and it saturates.",
            blend / gain,
            1 << gamma_shift,
            as_fraction(sarsa.alpha),
            1 << CONGESTION_SHIFT,
            1 << REPLAY_SHIFT,
            sarsa.fraction_bits,
            sarsa.q_bits
        ),
    );
    let word = unsigned(sarsa.q_bits);
    let old = m.input("old", word, "the entry's value");
    let overflows = m.input("overflows", BIT, "the arrivals leave the cell no room");
    let unserved = m.input("unserved", word, "its value after the arrivals");
    let served = m.input("served", word, "the value of the last cell once the class is served");
    let is_emptied = m.input("is_emptied", BIT, "there would be no such cell");
    let rival = m.input("rival_bid", word, "the highest of the other classes' bids");
    let is_real = m.input("is_real", BIT, "a clock later: this is no replay");
    let congestion = m.input("congestion", up_to(CONGESTION_STEPS as u32), "two clocks later: its step");
    let dither = m.input("dither", unsigned(DITHER_BITS), "two clocks later: a fraction to add");

    m.section(
        "What the cell costs from the next slot on, and the part of the error that does not depend on that.",
    );
    let rival_is_higher = &is_emptied | served.less_than(&rival);
    let stays = mux(&rival_is_higher, unserved.less_than(&rival), unserved.less_than(&served));
    let next = mux(stays, &unserved, mux(rival_is_higher, &rival, &served));
    let next = m.delay("next", next.only_if(!&overflows));
    let [drop, wait] = sarsa.marginal_charges(class).map(|charge| charge as i64 * i64::from(gain));
    // In two's complement. A target is under twice the largest value.
    let error = unsigned(sarsa.q_bits + gamma_shift + up_to(gain).width + 2);
    let charge = mux(&overflows, error.constant(drop), error.constant(wait));
    let base = m.delay("base", charge - product(&old, gain << gamma_shift, error.width));

    m.section("The error, and the step by it.");
    let error = m.wire("error", base + product(&next, blend, error.width)).as_signed();
    let real = error.shift_left(REPLAY_SHIFT);
    let weighted = m.delay("weighted", mux(&is_real, &real, error.extend(real.width())));
    let before = Line::new(&mut m, "old", 0, old);
    let width = (sarsa.q_bits + shift + 1).max(error.width()) + SLOWEST_SHIFT;
    let boosts = || (0..=CONGESTION_STEPS).map(|step| step * CONGESTION_SHIFT);
    let steps: Vec<_> =
        boosts().map(|boost| weighted.shift_left(boost).extend(width).as_unsigned()).collect();
    let step = select(&congestion, &steps);
    let point = shift + SLOWEST_SHIFT;
    let fraction = dither.shift_left(point).shift_right_floor(DITHER_BITS);
    let sum = m.wire("sum", concat([&fraction, &before[2]]).extend(width) + step);
    let rounded = sum.slice(point..point + sarsa.q_bits + 1);
    let updated = m.output("updated", rounded.saturate(word), "the entry's new value");

    // Stated again as a weighted mean, in plain products with room to spare.
    let wide = unsigned(width + 4);
    let floor = served.only_if(!is_emptied);
    let floor = mux(floor.greater_than(&rival), &floor, &rival);
    let next = mux(unserved.less_than(&floor), &unserved, &floor);
    let term = |value: &Value, factor: u32| {
        resize(&value.multiply(&up_to(factor).constant(factor.into())), wide.width)
    };
    let target = mux(overflows, wide.constant(drop), term(&next, blend) + wide.constant(wait));
    let target = Line::new(&mut m, "target", 0, target);
    let mean = |boost: usize| {
        let forgotten = term(&before[2], gain).shift_left(gamma_shift + boost).truncate(wide.width);
        before[2].shift_left(point).extend(wide.width) - forgotten
            + target[2].shift_left(boost).truncate(wide.width)
    };
    let was_real = m.delay("was_real", is_real);
    let means: Vec<_> =
        boosts().map(|boost| mux(&was_real, mean(boost + REPLAY_SHIFT), mean(boost))).collect();
    let exact = select(&congestion, &means) + fraction.extend(wide.width);
    let exact = m.wire("exact", exact.shift_right_floor(point));
    let most = exact.ty().constant(sarsa.largest_value().into());
    let is_right = updated.extend(exact.width()).equals(mux(exact.greater_than(&most), &most, &exact));
    let is_filled = Line::flag(&mut m, "is_filled", 0, bit(true));
    m.property(Claim::Assert, "entry_never_wraps", is_filled[2].implies(is_right));
    m.finish()
}
