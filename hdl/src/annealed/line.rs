//! What one line of the array adds to its potentials, and what it finds in them.

use arbiloom_spec::annealed::{Annealed, CROWDED, FRACTION_BITS};
use arbiloom_spec::hungarian::Search;

use super::potential::{first_step, height, potential_type, reaches};
use super::{feedback, memory};
use crate::rtl::{BIT, Builder, Module, Value, concat, mux, unsigned};

pub fn module(spec: &Annealed, search: &Search) -> Module {
    let (ports, ty) = (spec.shape.ports, potential_type(spec));
    let mut m = Builder::new("line", "Line i of the array. It serves as row i and as column i by turns.");
    let potentials = m.input("potentials", unsigned(ports * ty.width), "its neurons'");
    let is_forced = m.input("forced", BIT, "the array is not annealing");
    let mut forced = m.input("given_step", ty, "the step then");
    let follows = m.input("follows", BIT, "keep this clock's picks");
    let heights = m.gather("heights", ports, |_, k| height(spec, &potentials.field(k, ty.width)));

    let feedback = m.instance("feedback", &feedback::module(spec));
    if spec.schedule.doublings() > 0 {
        m.input("doubling", BIT, "the potentials are being doubled");
    }
    if !search.only_pairs() {
        forced = forced | hand_over(&mut m, spec, &potentials, &heights);
        near(&mut m, search, &potentials);
    }
    if spec.is_warm {
        let column_memory = remember(&mut m, spec, &feedback.output("step"));
        forced = mux(
            m.input("load", BIT, "start a new problem"),
            first_step(spec, ty, Some(&column_memory)),
            forced,
        );
    }
    m.connect(&feedback, "heights", heights);
    m.connect(&feedback, "forced", is_forced);
    m.connect(&feedback, "forced_step", forced);
    m.connect_by_name(&feedback);
    m.output("step", feedback.output("step"), "to add to every potential of the line");

    let picks = m.output("picks", feedback.output("picks"), "the neurons that it picks");
    let kept = m.register("picked", picks.ty());
    m.next(&kept).when(follows, picks);
    m.output("kept_picks", kept, "those of the last clock that was followed");
    let decided = m.delay("was_decided", feedback.output("decided"));
    m.output("decided", decided, "on the last clock it picked at most one");
    m.finish()
}

/// The step on the two clocks of the hand-over, and zero on any other.
fn hand_over(m: &mut Builder, spec: &Annealed, potentials: &Value, heights: &Value) -> Value {
    m.section("The hand-over to the search");
    let is_aligning = m.input("aligning", BIT, "rows bring their first potentials down to whole levels");
    let is_lowering = m.input("lowering", BIT, "columns bring their greatest potentials down to level 0");
    let (ports, ty) = (spec.shape.ports, potential_type(spec));
    let whole_levels =
        |k: &_| heights.field(k, heights.width() / ports).slice(FRACTION_BITS..CROWDED.ilog2() as usize);
    let excess = (1..CROWDED >> FRACTION_BITS).fold(ty.zero(), |lower, level| {
        let reached = m.gather(&format!("at_level_{level}"), ports, |_, k| reaches(&whole_levels(k), level));
        mux(reached.any(), ty.constant((-level << FRACTION_BITS).into()), lower)
    });
    let fraction = potentials.truncate(FRACTION_BITS);
    let minus_fraction = concat([fraction.bit(0), fraction.parity(), fraction.any()]).as_signed().widen(ty);
    m.wire("hand_over_step", minus_fraction.only_if(is_aligning) | excess.only_if(is_lowering))
}

/// A slack is minus the potential's whole levels, so the top bits are all ones where it is small.
fn near(m: &mut Builder, search: &Search, potentials: &Value) {
    let (ports, longer) = (search.ports, &search.strides[1..]);
    if longer.is_empty() {
        return;
    }
    m.section("The length of the search's next step");
    let counts = m.input("on_frontier", BIT, "the line is a marked row or an unmarked column");
    let places = m.input("frontier", unsigned(ports), "the lines across it that are");
    let small = m.array_of("small_slack", ports, |m, k| {
        let potential = m.wire("potential", potentials.field(k, potentials.width() / ports));
        let is_under =
            |stride: &u32| potential.shift_right_floor(FRACTION_BITS + (stride - 1).ilog2() as usize).all();
        concat(longer.iter().map(is_under)).only_if(places.bit(k))
    });
    let near = m.tree("any_small_slack", ports, |k| small.at(k), |a, b| a | b);
    m.output(
        "too_long",
        near.only_if(counts),
        &format!("for each of {longer:?}, one of those crosspoints has less slack than that"),
    );
}

/// Follows the steps at the first gain, a clock behind them. Gives the column's memory.
fn remember(m: &mut Builder, spec: &Annealed, step: &Value) -> Value {
    m.section("The warm start");
    let step = m.delay("last_step", step);
    let [row, column] = ["row", "column"].map(|side| {
        let follows = m.input(
            &format!("{side}_stepped"),
            BIT,
            &format!("the last clock was the {side}'s at the first gain"),
        );
        let memory = m.register(&format!("{side}_term"), memory::ty(spec));
        memory::follow(m, spec, &memory, &follows, &step);
        memory
    });
    m.output("row_memory", row, "what row i starts with");
    column
}
