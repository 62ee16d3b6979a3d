//! The whole array, with a neuron for every crosspoint: half an iteration a clock.

use arbiloom_spec::annealed::Annealed;
use arbiloom_spec::crossbar::Input;

use super::feedback::exactly_one;
use super::rounding::{self, LAST_PASS, PASS};
use super::{line, schedule};
use crate::rtl::{BIT, Builder, Instance, Module, Value, all, any, concat, mux, tree, unsigned};

/// Where the core is with a problem. One of `idle`, `running`, `rounding` and `holding` is high.
struct State {
    idle: Value,
    running: Value,
    rounding: Value,
    holding: Value,
    /// The columns give feedback on this clock. Loading counts as such a clock.
    columns: Value,
}

pub fn module(spec: &Annealed) -> Module {
    let mut m = Builder::with_ports(
        "annealed",
        "A crossbar scheduler: an annealed Hopfield network that proves its matching optimal. Rows and \
         columns give feedback on alternate clocks. When every line picks one neuron, and every crossing \
         line is picked once, no other matching weighs more.",
        &spec.with_options(spec.shape.ports(Input::Matrix)),
    );
    let [idle, running, rounding, holding, columns] =
        ["idle", "running", "rounding", "holding", "columns"].map(|name| m.register(name, BIT));
    let state = State { idle, running, rounding, holding, columns };
    let schedule = m.instance("schedule", &schedule::module(spec));
    let lines = lines(&mut m, spec, &state, &schedule);
    let each = |port| concat(lines.iter().map(|line| line.output(port)));

    let crossed = (0..lines.len()).map(|place| {
        let picks = lines.iter().map(|line| line.output("picks").bit(place));
        exactly_one(picks.chain([lines[place].output("crossing_idles")]))
    });
    m.comment("On the last clock, each line of the other side was picked exactly once.");
    let crossed = m.delay("crossed", concat(crossed));
    m.comment("The last clock's picks count.");
    let checked = m.register("checked", BIT);
    let is_proved = m.wire("proved", all([&checked, &each("decided"), &crossed]));
    let out_valid = m.assign("out_valid", &state.holding | &is_proved);
    m.next(&checked).reset(0).otherwise(&state.running & !&is_proved & schedule.output("trusted"));

    m.connect(&schedule, "load", &state.idle);
    m.connect(&schedule, "decide", &state.running & !&state.columns & !&is_proved);
    m.connect(&schedule, "done", true);
    m.connect(&schedule, "quiet", !each("restless").any());
    m.connect(&schedule, "idling", each("idling").any());
    m.connect(&schedule, "returned", each("spoiled").any());

    let is_rounded = grants(&mut m, spec, &state, &lines, &out_valid);
    let iterations = schedule.output("iterations");
    let is_due = schedule::is_due(&mut m, spec, &state.idle, &iterations) & &state.columns;
    let is_due = m.wire("due", is_due);
    let State { idle, running, rounding, holding, columns } = &state;
    let (takes, gives) = (idle & m.port("in_valid"), &out_valid & m.port("out_ready"));
    let is_done = &out_valid | rounding & &is_rounded;
    m.next(idle).reset(1).otherwise(idle & !&takes | &gives);
    m.next(running).reset(0).otherwise(&takes | running & !&is_proved & !&is_due);
    m.next(rounding).reset(0).otherwise(!&is_done & (rounding | running & is_due));
    m.next(holding).reset(0).otherwise(is_done & !&gives);
    m.next(columns).reset(1).otherwise(mux(idle, !takes, gives | running & !columns));
    let is_late = m.register("late", BIT);
    m.next(&is_late).when(idle, 0).when(rounding & !is_proved, 1);

    m.assign("in_ready", idle);
    m.assign("out_optimal", &out_valid & !&is_late);
    m.assign("out_iterations", iterations.only_if(&out_valid));
    if spec.has_deadline_port {
        m.assign("out_late", out_valid & is_late);
    }
    m.finish()
}

fn lines(m: &mut Builder, spec: &Annealed, state: &State, schedule: &Instance) -> Vec<Instance> {
    let (ports, module) = (spec.shape.ports, line::module(spec));
    let advance = m.wire("advance", &state.idle | &state.running);
    let clear = m.wire("clear", &state.idle | schedule.output("restart"));
    let lines: Vec<_> = (0..ports).map(|index| m.instance(&format!("line_{index}"), &module)).collect();
    for (index, line) in lines.iter().enumerate() {
        for (port, value) in
            [("advance", &advance), ("load", &state.idle), ("clear", &clear), ("columns", &state.columns)]
        {
            m.connect(line, port, value);
        }
        for port in ["double", "plane", "from_priority", "gentle"] {
            m.connect(line, port, schedule.output(port));
        }
        for (port, bits) in [("in_request", 1), ("in_priority", spec.shape.priority_bits)] {
            let matrix = m.port(port);
            m.connect(line, port, concat((0..ports).map(|row| matrix.field(row * ports + index, bits))));
        }
        let noise = (0..ports).map(|row| schedule::noise_at(&schedule.output("noise"), row, index));
        m.connect(line, "noise", concat(noise));
        m.connect(line, "mirror", across(&lines, "result", index));
    }
    lines
}

/// Each line's part of `port` at one place.
fn across(lines: &[Instance], port: &str, place: usize) -> Value {
    concat(lines.iter().map(|line| line.output(port)).map(|all| all.field(place, all.width() / lines.len())))
}

/// Drives `out_grant`, and gives whether rounding has nothing left to do.
fn grants(m: &mut Builder, spec: &Annealed, state: &State, lines: &[Instance], out_valid: &Value) -> Value {
    let (ports, module) = (lines.len(), rounding::module(spec));
    let (pass, taken) = (m.register("pass", PASS), m.register("taken", unsigned(ports)));
    let rows: Vec<_> = (0..ports).map(|index| m.instance(&format!("grant_{index}"), &module)).collect();
    let mut claimed = unsigned(ports).zero();
    for (index, (row, line)) in rows.iter().zip(lines).enumerate() {
        m.connect(row, "follow", &state.running);
        m.connect(row, "round", &state.rounding);
        m.connect(row, "freeze", out_valid);
        m.connect(row, "picks", mux(&state.columns, across(lines, "picks", index), line.output("picks")));
        m.connect(row, "pass", &pass);
        m.connect(row, "potentials", line.output("potentials"));
        m.connect(row, "requests", across(lines, "requests", index));
        m.connect(row, "taken", &taken);
        m.connect(row, "claimed", &claimed);
        claimed = m.wire(&format!("claimed_{index}"), claimed | row.output("candidates"));
    }
    let won = tree(rows.iter().map(|row| row.output("won")), |a, b| a | b);
    let is_exhausted = m.wire("exhausted", !any([claimed]));
    m.next(&taken).when(!&state.rounding, 0).otherwise(&taken | won);
    m.next(&pass).when(!&state.rounding, 0).when(&is_exhausted, &pass + 1);
    m.assign("out_grant", concat(rows.iter().map(|row| row.output("grant"))));
    is_exhausted & pass.equals(LAST_PASS)
}
