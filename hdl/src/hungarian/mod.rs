//! The Hungarian method on a whole array. The annealed network uses its search and its control too.

mod arbiter;
pub(crate) mod control;
mod crosspoint;
pub(crate) mod invariants;
pub(crate) mod search;

use arbiloom_spec::crossbar::Scheduling;
use arbiloom_spec::hungarian::Hungarian;

use crate::rtl::{Builder, Module, Value, bit, mux, table, unsigned};
use crosspoint::slack_type;

pub fn module(spec: &Hungarian) -> Module {
    let (n, bits) = (spec.shape.ports, spec.shape.priority_bits);
    let mut m = Builder::with_ports(
        "hungarian",
        "A crossbar scheduler: the Hungarian method on the whole array. Only crosspoints without slack are \
         matched. When every row is, or the steps add up to the greatest weight, no other matching weighs more.",
        &spec.ports(),
    );
    let control = m.instance("control", &control::module(spec.deadline, spec.rounding_passes()));
    let search = m.instance("search", &search::module(&spec.search));
    let (load, has_paths) = (control.output("in_ready"), !spec.search.only_pairs());
    let can_cut = spec.deadline.latest_cut().is_some();
    let if_cut = |port| if can_cut { control.output(port) } else { bit(false) };

    let step = if has_paths { search.output("step") } else { bit(false) };
    let mut shared = vec![("load", load.clone()), ("advance", m.wire("advance", &load | &step))];
    let (ty, rests) = (slack_type(spec), spec.search.rests);
    let (mut total, mut by_row, mut by_column) = (ty.zero(), Vec::new(), Vec::new());
    if has_paths {
        let stride = search::stride(&spec.search, &search, ty.width);
        m.comment("The sum of the steps. Once it reaches the greatest weight, no path can add anything.");
        total = m.register("total", ty);
        m.next(&total).when(&load, 0).when(&step, &total + &stride);
        let [rows, columns] = ["rows", "columns"].map(|side| search.output(side));
        if rests {
            shared.extend([("minus_stride", m.wire("minus_stride", -&stride)), ("stride", stride)]);
            by_row.push(("row_marked", rows));
            by_column.push(("column_marked", columns));
        } else {
            by_row.push(("taken", terms(&mut m, "taken", bits, &rows, [&load, &step])));
            by_column.push(("added", terms(&mut m, "added", bits, &columns, [&load, &step])));
        }
    }
    let is_spent = m.wire("spent", total.top_bit());
    if can_cut {
        let slacks = (0..spec.rounding_passes()).map(|pass| (1u64 << pass) - 1).chain([(1 << ty.width) - 1]);
        let most = m.wire("most_slack", table("most_slack", &control.output("pass"), ty, slacks));
        if rests {
            shared.push(("heeded", !most));
        } else {
            m.comment("Only free rows pair, and every step has taken from their slacks.");
            let last = m.wire("last_level", mux(most.top_bit(), &most, &total + &most));
            let added = by_column.first().map(|(_, added)| added.clone());
            let each = m.gather("last_levels", n, |_, j| {
                added.map_or(last.clone(), |added| &last - added.field(j, bits).extend(ty.width))
            });
            by_column.push(("last_level", each));
        }
        shared.push(("rounding", control.output("passing")));
        m.connect(&control, "paired", search.output("found"));
    }

    m.section("The slacks");
    let cells = m.instances("crosspoint", &crosspoint::module(spec), (n, n));
    m.each("row", n, |m, i| {
        m.each("column", n, |m, j| {
            let cell = m.place(&cells, (i, j));
            shared.iter().for_each(|(port, value)| m.connect(&cell, port, value));
            m.connect(&cell, "in_request", m.port("in_request").bit(i * n + j));
            m.connect(&cell, "in_priority", m.port("in_priority").field(i * n + j, bits));
            for (ports, line) in [(&by_row, i), (&by_column, j)] {
                ports.iter().for_each(|(port, all)| m.connect(&cell, port, all.field(line, all.width() / n)));
            }
        });
    });
    if rests {
        let near = cells.output("too_long");
        let rows = m.array_of("row_near", n, |m, i| m.tree("any_near", n, |j| near.at((i, j)), |a, b| a | b));
        let near = m.tree("too_long", n, |i| rows.at(i), |a, b| a | b);
        m.connect(&search, "too_long", near);
    }

    let is_searching = m.wire("searching", control.output("working") & !&is_spent);
    m.connect(&search, "tight", cells.output("tight").whole());
    m.connect(&search, "may_be_tight", cells.output("request").whole());
    m.connect(&search, "release_rows", load.repeat(n));
    m.connect(&search, "may_pair", &is_searching | if_cut("passing"));
    if has_paths {
        m.connect(&search, "searching", is_searching);
        m.connect(&search, "last_clock", if_cut("due"));
    }
    m.connect(&control, "solved", search.output("complete") | is_spent);
    m.connect_by_name(&control);
    m.assign("out_grant", search.output("matching").only_if(control.output("out_valid")));
    m.finish()
}

/// For each line, the steps for which it has been marked, if one more is taken. A step is known late in its clock,
/// so all that follows from it is worked out first.
fn terms(m: &mut Builder, name: &str, bits: usize, marked: &Value, [load, step]: [&Value; 2]) -> Value {
    m.gather(name, marked.width(), |m, i| {
        let term = m.register("so_far", unsigned(bits));
        let next = m.wire("after_step", &term + marked.bit(i).extend(bits));
        m.next(&term).when(load, 0).when(step, &next);
        next
    })
}
