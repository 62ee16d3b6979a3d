//! One crosspoint's priority level.

use arbiloom_spec::switch::{Mapping, Priority, Scale};

use crate::rtl::{Builder, Module, Value, concat, mux, select, unsigned};

pub fn module(mapping: &Mapping) -> Module {
    let mut m = Builder::new("level", "A crosspoint's priority level, from what waits there.");
    let level = unsigned(mapping.shape.priority_bits);
    let count = (mapping.priority != Priority::Class)
        .then(|| m.input("count", unsigned(mapping.count_bits), "its length or age; 0 counts as 1"));
    let class = (mapping.classes > 1)
        .then(|| m.input("class_number", unsigned(mapping.class_bits()), "its most urgent class"));
    // An index past the last class picks the last.
    let by_class = |value: &dyn Fn(usize) -> Value| {
        let values = (0..1 << mapping.class_bits()).map(|class: usize| value(class.min(mapping.classes - 1)));
        class.as_ref().map_or(value(0), |class| select(class, &values.collect::<Vec<_>>()))
    };

    let result = match (count, mapping.scale) {
        (None, _) => by_class(&|class| level.constant(mapping.class_level(class).into())),
        (Some(count), Scale::Linear) => {
            let count = m.wire("at_least_one", mux(count.any(), &count, 1));
            let urgency = by_class(&|class| {
                count.shift_left(mapping.classes - 1 - class).extend(mapping.urgency_bits())
            });
            !m.wire("steps", urgency - 1).saturate(level)
        }
        (Some(count), Scale::Log) => {
            let whole = unsigned(mapping.octave_bits());
            let (place, fraction) = logarithm(&mut m, &count, level.width.saturating_sub(whole.width));
            let added = by_class(&|class| whole.constant(mapping.octaves_added(class) as i64));
            let logarithm =
                m.wire("logarithm", concat(fraction.into_iter().chain([place.widen(whole) + added])));
            !logarithm.shift_right_floor(logarithm.width() - level.width)
        }
    };
    m.output("level", result, "0 is the most urgent");
    m.finish()
}

/// The place of the leading one, and the `fraction_bits` that follow it.
fn logarithm(m: &mut Builder, count: &Value, fraction_bits: usize) -> (Value, Option<Value>) {
    let width = count.width().next_power_of_two().max(2);
    m.comment("Shift the leading one to the top. Each shift that is not needed is a bit of its place.");
    let (mut shifted, mut place) = (m.wire("padded", count.extend(width)), Vec::new());
    for step in (0..width.ilog2()).rev().map(|power| 1 << power) {
        let stays = m.wire(&format!("one_in_top_{step}"), shifted.slice(width - step..width).any());
        let moved = shifted.truncate(width - step).shift_left(step);
        shifted = m.wire(&format!("after_shift_{step}"), mux(&stays, &shifted, moved));
        place.insert(0, stays);
    }
    let after_the_one = shifted.truncate(width - 1).shift_left(fraction_bits);
    (concat(place), (fraction_bits > 0).then(|| after_the_one.shift_right_floor(width - 1)))
}
