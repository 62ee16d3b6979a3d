//! The whole array, with a neuron for every crosspoint: half an iteration a clock.

use arbiloom_spec::annealed::{Annealed, FRACTION_BITS, ROUNDING_THRESHOLDS};
use arbiloom_spec::crossbar::Scheduling;
use arbiloom_spec::hungarian::Search;

use super::potential::{first_step, plane_type, potential_type};
use super::{line, neuron, schedule};
use crate::hungarian::{control, invariants, search};
use crate::rtl::{BIT, Builder, Index, Instance, Instances, Module, Value, bit, concat, mux, table};

struct Parts {
    control: Instance,
    schedule: Instance,
    search: Instance,
    lines: Instances,
    neurons: Instances,
}

/// Where the core is with a problem.
struct Stage {
    load: Value,
    annealing: Value,
    aligning: Value,
    lowering: Value,
    searching: Value,
    rounding: Value,
    /// Line i is column i.
    columns: Value,
}

pub fn module(spec: &Annealed, search: &Search) -> Module {
    let n = spec.shape.ports;
    let mut m = Builder::with_ports(
        "annealed",
        "A crossbar scheduler: an annealed Hopfield network that proves its matching optimal. Rows and columns \
         give feedback on alternate clocks. When every line picks one neuron, and no two the same place, no \
         other matching weighs more. Failing that, a search for augmenting paths goes on from its potentials.",
        &spec.ports(),
    );
    let parts = Parts {
        control: m.instance("control", &control::module(spec.deadline, ROUNDING_THRESHOLDS.len())),
        schedule: m.instance("schedule", &schedule::module(spec)),
        search: m.instance("search", &search::module(search)),
        lines: m.instances("line", &line::module(spec, search), n),
        neurons: m.instances("neuron", &neuron::module(spec), (n, n)),
    };
    let stage = stage(&mut m, search, spec, &parts);
    place_array(&mut m, spec, search, &parts, &stage);
    connect_search(&mut m, spec, search, &parts, &stage);
    answer(&mut m, spec, &parts, &stage);
    m.connect_by_name(&parts.control);
    m.finish()
}

fn stage(
    m: &mut Builder,
    search: &Search,
    spec: &Annealed,
    Parts { control, schedule, .. }: &Parts,
) -> Stage {
    m.section("The stages of a solve");
    let (load, working) = (control.output("in_ready"), control.output("working"));
    let rounding = if spec.deadline.latest_cut().is_some() { control.output("rounding") } else { bit(false) };
    m.comment("The array lies transposed, so that line i is column i.");
    let columns = m.register("columns", BIT);
    let [annealing, aligning, lowering, searching] = if search.only_pairs() {
        [working, bit(false), bit(false), bit(false)]
    } else {
        let names = ["ANNEALING", "ALIGNING", "LOWERING", "SEARCHING"];
        let stage = m.machine("stage", &names);
        m.jump(&stage, &load, "ANNEALING");
        m.step(&stage, "ANNEALING", schedule.output("ending"), "ALIGNING");
        m.step(&stage, "ALIGNING", true, "LOWERING");
        m.step(&stage, "LOWERING", true, "SEARCHING");
        names.map(|name| m.wire(&name.to_lowercase(), &working & stage.is(name)))
    };
    m.connect(schedule, "load", &load);
    let goes_on = control.output("working") & !control.output("out_valid");
    m.connect(schedule, "decide", goes_on & &annealing & !&columns);
    Stage { load, annealing, aligning, lowering, searching, rounding, columns }
}

fn place_array(m: &mut Builder, spec: &Annealed, search: &Search, parts: &Parts, stage: &Stage) {
    m.section("The array");
    let (Parts { control, schedule, lines, neurons, .. }, n) = (parts, spec.shape.ports);
    let of_search = |port| if search.only_pairs() { bit(false) } else { parts.search.output(port) };
    let moves = &stage.load | control.output("working") & !&stage.searching | &stage.rounding;
    let advance = m.wire("advance", moves | of_search("stepped") | of_search("step"));
    m.next(&stage.columns).when(&stage.load, 0).when(&advance, !&stage.columns);

    let mut to_lines = vec![
        ("forced", m.wire("forced", !&stage.annealing)),
        ("follows", m.wire("follows", !control.output("out_valid"))),
    ];
    let mut to_neurons = vec![("advance", advance), ("load", stage.load.clone())];
    if spec.schedule.doublings() > 0 {
        let doubling = m.wire("doubling", schedule.output("doubling") & !&stage.load);
        to_lines.push(("doubling", doubling.clone()));
        to_neurons.push(("doubling", doubling));
    }
    to_neurons.extend(plane_type(spec).map(|_| ("plane", schedule.output("plane"))));
    if !search.only_pairs() {
        to_lines.extend([("aligning", stage.aligning.clone()), ("lowering", stage.lowering.clone())]);
    }
    if spec.is_warm {
        let counts = &stage.annealing & schedule.output("at_first_gain") & !control.output("out_valid");
        to_lines.push(("load", stage.load.clone()));
        for (name, is_side) in [("row_stepped", !&stage.columns), ("column_stepped", stage.columns.clone())] {
            let stepped = m.register(name, BIT);
            m.next(&stepped).reset(0).otherwise(&counts & is_side);
            to_lines.push((name, stepped));
        }
    }
    let given_step = given_step(m, spec, search, parts, stage);
    let frontier = (search.strides.len() > 1).then(|| {
        m.comment("A step shortens the slacks where marked rows cross unmarked columns.");
        let (rows, columns) = (of_search("rows"), !of_search("columns"));
        let lines = m.wire("frontier_lines", mux(&stage.columns, &columns, &rows));
        (lines, m.wire("frontier_places", mux(&stage.columns, rows, columns)))
    });

    m.each("lines", n, |m, i| {
        let line = m.place(lines, i);
        to_lines.iter().for_each(|(port, value)| m.connect(&line, port, value));
        let potentials = m.gather("potentials", n, |_, j| neurons.output("potential").at((i, j)));
        m.connect(&line, "potentials", potentials);
        m.connect(&line, "given_step", given_step(i));
        if let Some((lines, places)) = &frontier {
            m.connect(&line, "on_frontier", lines.bit(i));
            m.connect(&line, "frontier", places);
        }
        m.each("places", n, |m, j| {
            let neuron = m.place(neurons, (i, j));
            to_neurons.iter().for_each(|(port, value)| m.connect(&neuron, port, value));
            m.connect(&neuron, "in_request", m.port("in_request").bit(j * n + i));
            m.connect(
                &neuron,
                "in_priority",
                m.port("in_priority").field(j * n + i, spec.shape.priority_bits),
            );
            m.connect(&neuron, "step", lines.output("step").at(i));
            m.connect(&neuron, "mirror", neurons.output("result").at((j, i)));
            if spec.is_warm {
                m.connect(&neuron, "row_memory", lines.output("row_memory").at(j));
            }
        });
    });
}

/// Each line's step in loading, searching and rounding; and zero in the hand-over.
fn given_step(
    m: &mut Builder,
    spec: &Annealed,
    search: &Search,
    parts: &Parts,
    stage: &Stage,
) -> impl Fn(&Index) -> Value + use<> {
    let ty = potential_type(spec);
    let mut step = if spec.is_warm { ty.zero() } else { first_step(spec, ty, None).only_if(&stage.load) };
    if spec.deadline.latest_cut().is_some() {
        // Each pass's threshold is brought to zero on the clock before it.
        let before = [0].into_iter().chain(ROUNDING_THRESHOLDS);
        let lifts = before.zip(ROUNDING_THRESHOLDS).map(|(before, threshold)| before - threshold);
        step = step
            | table("lift", &parts.control.output("pass"), ty, lifts.chain([0])).only_if(&stage.rounding);
    }
    let mut stepping = None;
    if !search.only_pairs() {
        let stride =
            search::stride(search, &parts.search, ty.width - FRACTION_BITS).shift_left(FRACTION_BITS);
        step = step | mux(&stage.columns, -stride.as_signed(), stride.as_signed()).only_if(&stage.searching);
        let marked = mux(&stage.columns, parts.search.output("columns"), parts.search.output("rows"));
        stepping = Some(m.wire("stepping_lines", marked | (!&stage.searching).repeat(search.ports)));
    }
    let step = m.wire("given_step", step);
    move |line| stepping.as_ref().map_or_else(|| step.clone(), |lines| step.only_if(lines.bit(line)))
}

fn connect_search(m: &mut Builder, spec: &Annealed, search: &Search, parts: &Parts, stage: &Stage) {
    m.section("The search: a crosspoint is tight where its potential is not negative");
    let (Parts { control, neurons, lines, .. }, n) = (parts, spec.shape.ports);
    let can_cut = spec.deadline.latest_cut().is_some();
    let if_cut = |port| if can_cut { control.output(port) } else { bit(false) };
    let tight = m.gather("tight", n, |m, i| {
        m.gather("tight_in_row", n, |_, j| {
            let [here, mirrored] =
                [(i, j), (j, i)].map(|place| neurons.output("potential").at(place).top_bit());
            let is_tight = !mux(&stage.columns, mirrored, here);
            mux(
                &stage.rounding,
                neurons.output("request").at((j, i)) & (&is_tight | if_cut("last_pass")),
                is_tight,
            )
        })
    });
    let mut release = stage.load.repeat(n);
    if can_cut {
        m.comment("Rounding frees the rows that are matched where no frame waits.");
        let unserved = m.gather("unserved", n, |m, i| {
            let requests = m.gather("requests", n, |_, j| neurons.output("request").at((j, i)));
            (parts.search.output("matching").field(i, n) & !requests).any()
        });
        release = release | unserved.only_if(&stage.rounding);
        m.connect(control, "paired", parts.search.output("found"));
    }
    m.connect(&parts.search, "may_be_tight", bit(true).repeat(n * n));
    m.connect(&parts.search, "tight", tight);
    m.connect(&parts.search, "release_rows", release);
    m.connect(&parts.search, "may_pair", &stage.searching | if_cut("passing"));
    if !search.only_pairs() {
        m.connect(&parts.search, "searching", &stage.searching);
        m.connect(&parts.search, "last_clock", if_cut("due"));
    }
    if search.strides.len() > 1 {
        let near = m.tree("too_long", n, |i| lines.output("too_long").at(i), |a, b| a | b);
        m.connect(&parts.search, "too_long", near);
    }
}

fn answer(
    m: &mut Builder,
    spec: &Annealed,
    Parts { control, search, lines, neurons, .. }: &Parts,
    stage: &Stage,
) {
    m.section("The network's proof, and the answer");
    let (n, out_valid) = (spec.shape.ports, control.output("out_valid"));
    let crossed = m.tree("crossing", n, |i| lines.output("picks").at(i), |a, b| a | b);
    m.comment("The places that were picked on the last clock.");
    let crossed = m.delay("crossed", crossed);
    m.comment("The kept picks are the rows' (bit 0) or the columns' (bit 1), or else they do not count.");
    let side = concat([!&stage.columns, stage.columns.clone()]).only_if(&stage.annealing);
    let picked_by = m.register("picked_by", side.ty());
    m.next(&picked_by).when(!&out_valid, side);
    let is_proved = m.wire("proved", picked_by.any() & lines.output("decided").whole().all() & crossed.all());
    m.connect(control, "solved", is_proved | search.output("complete"));

    let shown = m.wire("shown_picks", picked_by.only_if(&out_valid));
    let grant = m.gather("grant", n, |m, i| {
        m.gather("row_grant", n, |_, j| {
            let picks =
                concat([lines.output("kept_picks").at(i).bit(j), lines.output("kept_picks").at(j).bit(i)]);
            let is_matched = (picks & &shown).any() | search.output("matching").bit(i * n + j) & &out_valid;
            is_matched & neurons.output("request").at((j, i))
        })
    });
    m.assign("out_grant", grant);

    let has_picks = picked_by.any() & !&stage.load;
    let is_untouched = (&has_picks | &stage.annealing).implies(!search.output("matching").any());
    invariants::assert(m, "the_search_waits_for_the_network", &!&stage.load, is_untouched & !picked_by.all());
    let is_passing =
        if spec.deadline.latest_cut().is_some() { control.output("passing") } else { bit(false) };
    let is_past = &stage.lowering | &stage.searching | is_passing;
    invariants::assert(m, "picks_count_only_straight_after_annealing", &has_picks, !is_past);
    let picks = m.gather("all_picks", n, |_, i| lines.output("kept_picks").at(i));
    let is_matching = invariants::is_matching(m, "pick", &picks, n);
    invariants::assert(m, "proved_picks_are_a_matching", &(has_picks & out_valid), is_matching);
}
