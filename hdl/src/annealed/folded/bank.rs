//! A share of the rows: their memories, and a pipeline that works on one of them each clock.

use arbiloom_spec::annealed::{Annealed, Folding};
use arbiloom_spec::index_bits;

use super::cell;
use crate::annealed::feedback::{self, step_type};
use crate::annealed::potential::{NEAR_BITS, activation, fits, is_saturated, raise};
use crate::annealed::rounding::{PASS, eligible, first};
use crate::annealed::schedule::{PLANE_DOC, plane_type};
use crate::annealed::slack;
use crate::rtl::{BIT, Builder, Memory, Module, Type, Value, any, bit, concat, mux, signed, unsigned};

/// The inputs that every bank shares.
pub fn shared_inputs(spec: &Annealed, folding: Folding) -> Vec<(&'static str, Type, &'static str)> {
    let (ports, address) = (spec.shape.ports, unsigned(index_bits(folding.words)));
    let mut inputs = vec![
        ("in_request", unsigned(ports), "a row of a new problem"),
        ("in_priority", unsigned(ports * spec.shape.priority_bits), "its levels"),
        ("in_address", address, "where it goes"),
        ("address_0", address, "the row to read"),
        ("address_3", address, "the row in stage 3"),
        ("valid_3", BIT, "stage 3 holds a row"),
        ("grant_address", address, "the row whose grant to read"),
        ("load", BIT, "this is a problem's first pass"),
        ("clear", BIT, "start from the top bits of the weights"),
        ("doubling", BIT, "double the potentials and take in a plane"),
        ("plane", plane_type(spec), PLANE_DOC),
        (
            "column_steps",
            unsigned(ports * step_type(spec).width),
            "the columns' feedback of the last iteration",
        ),
        ("round", BIT, "this is a pass of the rounding"),
        ("pass", PASS, "which one"),
    ];
    if spec.is_warm {
        inputs.push(("remember", BIT, "keep the slack potentials for the next problem"));
        inputs.push(("fresh", BIT, "none have been kept since reset"));
    }
    inputs
}

pub fn module(spec: &Annealed, folding: Folding) -> Module {
    let (ports, priority_bits, line) =
        (spec.shape.ports, spec.shape.priority_bits, unsigned(spec.shape.ports));
    let (state_bits, slack_bits) = (spec.format.potential_bits + 1, spec.format.slack_bits + 1);
    let mut m =
        Builder::new("bank", "A share of the rows in RAM, and the pipeline that works on one each clock.");
    for (name, ty, doc) in shared_inputs(spec, folding) {
        m.input(name, ty, doc);
    }
    m.input("gentle", BIT, "the row in stage 2 takes a small step");
    let take = m.input("take", BIT, "the new row is this bank's");
    let noise = m.input("noise", line, "what a doubling takes in once the priorities are used up");
    let [address_0, address_3, valid_3, round] =
        ["address_0", "address_3", "valid_3", "round"].map(|name| m.port(name));

    let (weights, weight) =
        ram(&mut m, "weights", unsigned(ports * (priority_bits + 1)), folding, &address_0);
    m.write(weights, take, m.port("in_address"), concat([m.port("in_priority"), m.port("in_request")]));
    let (states, state) =
        ram(&mut m, "states", unsigned(ports * state_bits + slack_bits), folding, &address_0);
    let requests = weight.slice(ports * priority_bits..weight.width());

    let feedback = m.instance("feedback", &feedback::module(spec));
    let row_step = m.delay("row_step", feedback.output("step"));
    let memory =
        spec.is_warm.then(|| ram(&mut m, "memories", signed(spec.format.memory_bits()), folding, &address_0));
    let remembered = memory.as_ref().map(|(_, kept)| mux(!m.port("fresh"), kept, spec.format.first.slack()));
    let module = cell::module(spec);
    let cells: Vec<_> = (0..ports).map(|column| m.instance(&format!("neuron_{column}"), &module)).collect();
    let row_term = remembered.as_ref().map(|slack| m.wire("row_term", slack::term(spec, slack)));
    for (column, cell) in cells.iter().enumerate() {
        for port in ["load", "clear", "doubling", "plane"] {
            m.connect(cell, port, m.port(port));
        }
        m.connect(cell, "noise", noise.bit(column));
        m.connect(cell, "request", requests.bit(column));
        m.connect(cell, "level", weight.field(column, priority_bits));
        m.connect(cell, "state", state.field(column, state_bits));
        m.connect(cell, "column_step", m.port("column_steps").field(column, row_step.width()).as_signed());
        m.connect(cell, "row_step", &row_step);
        row_term.iter().for_each(|term| m.connect(cell, "row_term", term));
    }
    let each = |port| concat(cells.iter().map(|cell| cell.output(port)));

    let kept_slack = state.slice(ports * state_bits..state.width());
    let [slack_activity, slack, slack_flag] =
        row_slack(&mut m, spec, &kept_slack, remembered.as_ref(), &row_step);
    m.write(states, &valid_3 & !&round, &address_3, concat([&each("result"), &slack, &slack_flag]));
    if let Some((memories, kept)) = memory {
        m.write(memories, &valid_3 & m.port("remember"), &address_3, slack.saturate(kept.ty()));
    }
    m.connect(&feedback, "activities", concat([&each("row_activity"), &slack_activity]));
    m.connect(&feedback, "gentle", m.port("gentle"));
    m.connect(&feedback, "doubling", false);
    m.connect(&feedback, "force_step", false);
    m.connect(&feedback, "forced_step", 0);

    let picks = m.delay("picks_3", feedback.output("picks"));
    let requests = m.delay("requests_2", requests);
    let eligible = eligible(&m.port("pass"), &each("row_activity"), &each("near_zero"), &requests);
    grants(&mut m, folding, &picks, &eligible);
    m.output("picks", picks, "the crosspoints that the row in stage 3 picks");
    let decided = m.delay("decided_3", feedback.output("decided"));
    m.output("decided", decided, "it picks exactly one neuron");
    let idling = m.delay("idling_3", slack_activity.any());
    m.output("idling", idling, "its slack has an output");
    let spoiled = m.delay("spoiled_3", each("row_spoiled").any()) | slack_flag & fits(&slack, NEAR_BITS);
    let spoiled = m.delay("spoiled_4", spoiled);
    m.output(
        "spoiled",
        any([spoiled, each("column_spoiled")]),
        "a saturated neuron in stage 4 has come back",
    );
    m.output("activities", each("column_activity"), "the outputs in stage 4");
    m.finish()
}

/// A memory, and the word at `address` one clock later. Nothing uses a word read while it is written.
fn ram(m: &mut Builder, name: &str, word: Type, folding: Folding, address: &Value) -> (Memory, Value) {
    let memory = m.memory(name, word, folding.words, None);
    m.attribute(name, "no_rw_check");
    (memory, m.delay(&format!("{name}_word"), memory.read(address)))
}

/// The row's slack neuron: its output in stage 2, and its next potential and saturation in stage 3.
fn row_slack(
    m: &mut Builder,
    spec: &Annealed,
    kept: &Value,
    remembered: Option<&Value>,
    step: &Value,
) -> [Value; 3] {
    let [load, clear, double] = ["load", "clear", "doubling"].map(|name| m.port(name));
    let held = raise(m, "slack_", &kept.truncate(kept.width() - 1).as_signed(), &double, &bit(true));
    let flag = m.delay("slack_saturated_2", !&clear & (kept.top_bit() | is_saturated(&held)));
    let potential = m.delay("slack_2", mux(clear, slack::start(spec, &load, remembered), held));
    let stepped = m.delay("slack_3", &potential) + step.extend(potential.width());
    [
        m.wire("slack_activity", activation(&potential)),
        m.wire("slack", stepped),
        m.delay("slack_saturated_3", flag),
    ]
}

/// Keeps each row's picks, or in rounding the first output that it can have.
fn grants(m: &mut Builder, folding: Folding, picks: &Value, eligible: &Value) {
    let [round, pass, address] = ["round", "pass", "grant_address"].map(|name| m.port(name));
    let taken = m.input("taken", picks.ty(), "the outputs that rounding has given to earlier rows");
    let (grants, grant) = ram(m, "grants", picks.ty(), folding, &address);
    let is_served = m.delay("served_3", &round & pass.any() & grant.any());
    let is_open = m.wire("open", m.port("valid_3") & !is_served);
    let eligible = m.delay("eligible_3", eligible);
    let won = first(&m.wire("candidates", eligible & !taken)).only_if(&is_open & &round);
    let won = m.output("won", won, "the output that the row in stage 3 gets in rounding");
    m.write(grants, is_open, m.port("address_3"), mux(round, won, picks));
    m.output("grant", grant, "the grant that was addressed on the last clock");
}
