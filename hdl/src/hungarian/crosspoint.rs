//! One crosspoint: whether it is tight. A search that steps by 1 needs only that, and one that measures needs its slack.

use arbiloom_spec::hungarian::Hungarian;

use crate::rtl::{BIT, Builder, Module, Type, Value, bit, concat, mux, unsigned};

/// A slack starts as a level, and gains less than the greatest weight.
pub fn slack_type(spec: &Hungarian) -> Type {
    unsigned(spec.shape.priority_bits + 1)
}

pub fn module(spec: &Hungarian) -> Module {
    let mut m = Builder::new(
        "slack",
        "A crosspoint. Its slack is how far its weight falls short of its row's and its column's terms together.",
    );
    let load = m.input("load", BIT, "take a new problem");
    let advance = m.input("advance", BIT, "load, or take a step");
    let in_request = m.input("in_request", BIT, "a frame waits here");
    let in_priority = m.input("in_priority", unsigned(spec.shape.priority_bits), "its level");
    let [request, tight] = ["kept_request", "is_tight"].map(|name| m.register(name, BIT));
    m.next(&request).when(&load, &in_request);
    let (closes, is_near) =
        if spec.search.rests { by_slack(&mut m, spec, &request) } else { by_terms(&mut m, spec) };

    let mut tightens = mux(load, in_request & !in_priority.any(), &request & closes);
    let mut changes = advance;
    if let Some(is_near) = is_near {
        let rounding = m.input("rounding", BIT, "a pass of the rounding is under way");
        tightens = mux(&rounding, &request & is_near, tightens);
        changes = changes | rounding;
    }
    m.next(&tight).when(changes, tightens);
    m.output("tight", tight, "a frame waits, and there is no slack");
    m.output("request", request, "a frame waits");
    m.finish()
}

/// Keeps the level. Gives whether a step would leave no slack, and whether any rounding's next pass takes it.
fn by_terms(m: &mut Builder, spec: &Hungarian) -> (Value, Option<Value>) {
    let (load, in_priority) = (m.port("load"), m.port("in_priority"));
    let level = m.register("level", in_priority.ty());
    m.next(&level).when(load, in_priority);
    let mut closes = bit(false);
    if !spec.search.only_pairs() {
        let taken = m.input("taken", level.ty(), "what the row's steps will have taken from the slack");
        let added = m.input("added", level.ty(), "and the column's added to it");
        m.comment("If level + added is taken, these are its carries. Checking them is smaller than adding.");
        let carries = m.wire("carries", &level & &added | (&level | &added) & !&taken);
        closes = concat([&level ^ added ^ taken, bit(false)]).equals(concat([bit(false), carries]));
    }
    let is_near = spec.deadline.latest_cut().map(|_| {
        let last = m.input("last_level", slack_type(spec), "the last that the next pass takes");
        level.extend(last.width()).at_most(last)
    });
    (closes, is_near)
}

/// The same, keeping the slack itself.
fn by_slack(m: &mut Builder, spec: &Hungarian, request: &Value) -> (Value, Option<Value>) {
    let slack = m.register("slack", slack_type(spec));
    let row = m.input("row_marked", BIT, "a step takes from the slack");
    let column = m.input("column_marked", BIT, "a step adds to it");
    let up = m.input("stride", slack.ty(), "the size of a step");
    let down = m.input("minus_stride", slack.ty(), "minus that");
    let is_frontier = m.wire("frontier", &row & !&column);
    let stepped = m.wire("stepped", &slack + (down.only_if(&is_frontier) | up.only_if(column & !row)));
    let (advance, next) =
        (m.port("advance"), mux(m.port("load"), m.port("in_priority").extend(slack.width()), &stepped));
    m.next(&slack).when(advance, next);
    let padded = m.wire("padded", concat([&slack, &bit(false).repeat(slack.width())]));
    let small = m.gather("small_slack", slack.width() - 1, |_, k| !padded.part(k + 1, slack.width()).any());
    let doc = "a step would take from this request's slack, which is under 2, 4 and so on";
    m.output("too_long", small.only_if(is_frontier & request), doc);
    let is_near = spec.deadline.latest_cut().map(|_| {
        !(&slack & m.input("heeded", slack.ty(), "the bits of the slack that bar it from the next pass"))
            .any()
    });
    (!stepped.any(), is_near)
}
