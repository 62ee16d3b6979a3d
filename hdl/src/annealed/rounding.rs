//! A greedy matching for when the network's time is up: passes of falling potential, one grant a clock.

use arbiloom_spec::annealed::{Annealed, LIT, NEAR, OUTPUT_BITS, ROUNDING_THRESHOLDS};

use super::potential::reaches;
use crate::rtl::{BIT, Builder, Module, Type, Value, any, concat, select, tree, unsigned};

pub const PASSES: usize = ROUNDING_THRESHOLDS.len() + 1;
pub const PASS: Type = unsigned(PASSES.ilog2() as usize + 1);

/// The crosspoints that a pass may grant. Those that an earlier pass has dealt with may be left out.
pub fn eligible(pass: &Value, activities: &Value, near: &Value, requests: &Value) -> Value {
    let above = |threshold: i16| {
        let reaches = |activity: Value| reaches(&activity, threshold + (LIT + 1) / 2);
        if threshold == -NEAR {
            near.clone()
        } else {
            concat(activities.fields(OUTPUT_BITS).into_iter().map(reaches))
        }
    };
    select(pass, &[&ROUNDING_THRESHOLDS.map(above)[..], std::slice::from_ref(requests)].concat())
}

/// The lowest of the bits that are set.
pub fn first(bits: &Value) -> Value {
    let earlier = |index| any((index > 0).then(|| bits.slice(0..index)));
    concat((0..bits.width()).map(|index| bits.bit(index) & !earlier(index)))
}

pub fn module(spec: &Annealed) -> Module {
    let line = unsigned(spec.shape.ports);
    let mut m = Builder::new(
        "rounding",
        "Rounds at the deadline. Each pass admits lower potentials, and the last admits any request. Each \
         clock the first input that can still have an output takes the first that it can, or the pass ends.",
    );
    let round = m.input("round", BIT, "rounding is under way");
    let forget = m.input("forget", BIT, "the last answer is no longer needed");
    let (pass, served, taken) =
        (m.register("pass", PASS), m.register("were_served", line), m.register("taken", line));

    let rows: Vec<_> = (0..line.width)
        .map(|row| {
            let activities =
                m.input(&format!("activities_{row}"), unsigned(line.width * OUTPUT_BITS), "a row's outputs");
            let near = m.input(&format!("near_{row}"), line, "its potentials from -16 to 15");
            let requests = m.input(&format!("requests_{row}"), line, "its requests");
            (m.register(&format!("eligible_{row}"), line), eligible(&pass, &activities, &near, &requests))
        })
        .collect();
    let hopeful = m.wire("hopeful", concat(rows.iter().map(|(row, _)| (row & !&taken).any())) & !&served);
    let hopeful = hopeful.only_if(pass.any());
    let input = m.output("input_now", first(&hopeful), "the input that gets a grant on this clock, if any");
    let offers = rows.iter().enumerate().map(|(index, (row, _))| row.only_if(input.bit(index)));
    let offered = m.wire("offered", tree(offers, |a, b| a | b) & !&taken);
    let output = m.output("output_now", first(&offered), "the output that it gets");
    let is_exhausted = m.wire("exhausted", !hopeful.any());

    for (register, next) in &rows {
        m.next(register).when(&is_exhausted, next);
    }
    m.next(&pass).when(!&round, 0).when(&is_exhausted, &pass + 1);
    m.next(&taken).when(&forget, 0).otherwise(&taken | output);
    m.next(&served).when(&forget, 0).otherwise(&served | input);
    m.output("served", served, "the inputs that have a grant");
    m.output("done", is_exhausted & pass.equals(PASSES), "the matching is maximal");
    m.finish()
}
