//! The search for augmenting paths among the tight crosspoints. Its owner keeps the slacks, and makes the steps.

use arbiloom_spec::bits_for;
use arbiloom_spec::hungarian::Search;

use super::arbiter::{self, first_from};
use super::invariants::{self, at_most_one};
use crate::rtl::{Array, BIT, Builder, Instance, Machine, Module, Value, bit, mux, table, unsigned};

/// The matching, and what its rows and columns tell each other.
struct Lines {
    ports: usize,
    arbiter: Module,
    is_pairing: Value,
    free_rows: Value,
    free_columns: Array,
    /// Each row's column, one-hot.
    matches: Array,
    /// The columns that a marked row is tight at, and each one's offer to such a row.
    touched: Array,
    offers: Array,
}

/// What is marked, and the path that is being flipped.
struct Trees {
    state: Machine,
    is_fresh: Value,
    is_flipping: Value,
    marked_rows: Value,
    marked_columns: Value,
    parents: Array,
    path_end: Value,
    /// The row that takes the path's end on this clock.
    linked: Value,
}

pub fn module(spec: &Search) -> Module {
    let (n, line) = (spec.ports, unsigned(spec.ports));
    let doc = if spec.only_pairs() {
        "Pairs free rows with free columns. Each column makes an offer to one row, and each row accepts one."
    } else {
        "The search for augmenting paths. Each clock it pairs free rows with free columns, or grows the trees of \
         tight crosspoints from the free rows, or flips a link of a path, or else asks for a step."
    };
    let mut m = Builder::new("path_search", doc);
    let tight = m.input("tight", unsigned(n * n), "the crosspoints that may be matched, row by row");
    let release = m.input("release_rows", line, "these rows lose their columns");
    let may_pair = m.input("may_pair", BIT, "free rows and columns may pair");
    let trees = (!spec.only_pairs()).then(|| Trees::new(&mut m, n));
    let lines = Lines {
        ports: n,
        arbiter: arbiter::module(n),
        is_pairing: m.wire("pairing", trees.as_ref().map_or(bit(true), |it| it.is_fresh.clone()) & may_pair),
        free_rows: m.register("free_rows", line),
        free_columns: m.array("free_columns", BIT, n),
        matches: m.array("row_matches", line, n),
        touched: m.array("touched", BIT, n),
        offers: m.array("offers", line, n),
    };
    let ends = lines.columns(&mut m, &tight, trees.as_ref());
    m.output("found", ends.any(), "a marked row reaches a free column");
    let still_free = lines.rows(&mut m, &release, trees.as_ref());
    let matching = m.gather("all_matches", n, |_, i| lines.matches.at(i));
    let matching = m.output("matching", matching, "each row's column, one-hot");
    m.output("complete", !lines.free_rows.any(), "every row is matched");

    let is_valid = m.wire("valid", !release.all());
    let unmatched = m.gather("unmatched_rows", n, |_, i| !lines.matches.at(i).any());
    let is_sound = invariants::is_matching(&mut m, "match", &matching, n) & lines.free_rows.equals(unmatched);
    invariants::assert(&mut m, "the_search_keeps_a_matching", &is_valid, is_sound);
    let mut links = matching;
    if let Some(trees) = trees {
        links = links | trees.links(&mut m, n);
        trees.grow(&mut m, spec, &lines, &ends, &still_free);
        let is_sound = trees.is_sound(&mut m, &lines);
        invariants::assert(&mut m, "a_path_ends_at_one_free_column", &is_valid, is_sound);
    }
    let allowed =
        m.input("may_be_tight", tight.ty(), "for proofs: the crosspoints that ever are, in this problem");
    invariants::assert(
        &mut m,
        "only_what_may_be_tight_is_linked",
        &is_valid,
        !((links | tight) & !allowed).any(),
    );
    m.finish()
}

impl Lines {
    /// Gives the free columns that are reached.
    fn columns(&self, m: &mut Builder, tight: &Value, trees: Option<&Trees>) -> Value {
        m.section(
            "Columns: each chooses a marked row, starting from its own number so that ties favour no port",
        );
        let n = self.ports;
        m.each("column", n, |m, j| {
            let tight_rows = m.gather("tight_rows", n, |_, i| tight.bit(i * n + j));
            let candidates =
                m.wire("candidates", tight_rows & trees.map_or(&self.free_rows, |it| &it.marked_rows));
            let choice = first_from(m, "choice", &self.arbiter, &candidates, j);
            let matched = m.gather("matched_rows", n, |_, i| self.matches.at(i).bit(j));
            m.drive(&self.touched, j, candidates.any());
            m.drive(&self.free_columns, j, !matched.any());
            m.drive(&self.offers, j, choice.only_if(self.free_columns.at(j) & &self.is_pairing));
            if let Some(trees) = trees {
                m.comment("The row that reached this column.");
                let parent = m.register("parent", choice.ty());
                m.next(&parent).when(!trees.marked_columns.bit(j) & !&trees.is_flipping, choice);
                m.drive(&trees.parents, j, parent);
            }
        });
        m.wire("ends", self.touched.whole() & self.free_columns.whole())
    }

    /// Gives the rows that are free after this clock.
    fn rows(&self, m: &mut Builder, release: &Value, trees: Option<&Trees>) -> Value {
        m.section(
            "Rows: each accepts one offer, or takes the end of the path and leaves its own column as the end",
        );
        let (n, none) = (self.ports, release.ty().zero());
        let offered = m.gather("offered", n, |m, i| {
            let offering = m.gather("offering", n, |_, j| self.offers.at(j).bit(i));
            let accepted = first_from(m, "accepted", &self.arbiter, &offering, i);
            let matched = m.register("matched", accepted.ty());
            let changes =
                self.free_rows.bit(i) & &self.is_pairing | trees.map_or(bit(false), |it| it.linked.bit(i));
            let column = accepted | trees.map_or(&none, |it| &it.path_end);
            m.next(&matched).when(release.bit(i), 0).when(changes, column);
            m.drive(&self.matches, i, matched);
            offering.any()
        });
        let served = offered | trees.map_or(&none, |it| &it.linked);
        let still_free = m.wire("still_free", &self.free_rows & !served | release);
        m.next(&self.free_rows).otherwise(&still_free);
        still_free
    }
}

impl Trees {
    fn new(m: &mut Builder, n: usize) -> Self {
        m.comment("FRESH: only the free rows are marked. GROWN: so are some columns, and their rows.");
        let state = m.machine("state", &["FRESH", "GROWN", "FLIPPING"]);
        let (is_fresh, is_flipping) =
            (m.wire("fresh", state.is("FRESH")), m.wire("flipping", state.is("FLIPPING")));
        let [marked_rows, marked_columns] =
            ["marked_rows", "marked_columns"].map(|name| m.register(name, unsigned(n)));
        let parents = m.array("parents", unsigned(n), n);
        m.comment(
            "While flipping: the free column at the end of the path, one-hot; and the row that reached it.",
        );
        let path_end = m.register("path_end", unsigned(n));
        let linked = m.gather("linked", n, |m, i| {
            (m.gather("children", n, |_, j| parents.at(j).bit(i)) & &path_end).any()
        });
        Self { state, is_fresh, is_flipping, marked_rows, marked_columns, parents, path_end, linked }
    }

    fn grow(&self, m: &mut Builder, spec: &Search, lines: &Lines, ends: &Value, still_free: &Value) {
        m.section("The trees");
        let Self { state, is_fresh, is_flipping, marked_rows, marked_columns, path_end, linked, .. } = self;
        let (n, matches, is_found) = (lines.ports, &lines.matches, m.port("found"));
        let is_searching = m.input("searching", BIT, "the trees may grow");
        let is_last = m.input("last_clock", BIT, "the deadline ends the search after this clock");
        let stops = m.wire("stops", !&is_searching | is_last);
        let reached = m.wire("reached", lines.touched.whole() & !marked_columns);
        let followed = m.gather("followed", n, |_, i| (matches.at(i) & &reached).any());
        let vacated = m
            .gather("vacated", n, |m, j| (m.gather("owners", n, |_, i| matches.at(i).bit(j)) & linked).any());
        let end = choose_end(m, spec, &lines.arbiter, ends, &stops);

        let restarts = m.wire("restarts", &stops | is_flipping | is_fresh & &is_found);
        m.next(marked_rows).when(&restarts, still_free).otherwise(marked_rows | followed);
        m.next(marked_columns).when(restarts, 0).otherwise(marked_columns | &reached);
        m.next(path_end).when(&stops | is_fresh, 0).when(is_flipping, vacated).otherwise(end);
        m.jump(state, &stops, "FRESH");
        m.step(state, "FRESH", reached.any() & !&is_found, "GROWN");
        m.step(state, "GROWN", is_found, "FLIPPING");
        m.step(state, "FLIPPING", (linked & &lines.free_rows).any(), "FRESH");
        m.output("rows", marked_rows, "the marked rows, which a step takes slack from");
        m.output("columns", marked_columns, "the marked columns, which it adds slack to");
        let is_stalled = m.wire("stalled", is_searching & !is_flipping & !reached.any());
        steps(m, spec, &is_stalled, &stops);
    }

    /// The crosspoints that a flip may yet match, row by row.
    fn links(&self, m: &mut Builder, n: usize) -> Value {
        let counts = m.wire("has_parent", &self.marked_columns | self.is_flipping.repeat(n));
        m.gather("tree_links", n, |m, i| {
            m.gather("links_of_row", n, |_, j| self.parents.at(j).bit(i)) & &counts
        })
    }

    /// What a flip relies on to keep the matching one.
    fn is_sound(&self, m: &mut Builder, lines: &Lines) -> Value {
        let Self { state, is_fresh, is_flipping, marked_rows, marked_columns, parents, path_end, .. } = self;
        let roots = mux(
            is_fresh,
            marked_rows.equals(&lines.free_rows) & !marked_columns.any(),
            lines.free_rows.any(),
        );
        let has_one_parent = m.gather("has_one_parent", lines.ports, |_, j| {
            (marked_columns.bit(j) | is_flipping).implies(at_most_one(&parents.at(j)))
        });
        let path =
            at_most_one(path_end) & !(path_end & !lines.free_columns.whole().only_if(is_flipping)).any();
        let marks_are_matched = !(marked_columns & lines.free_columns.whole()).any() | is_flipping;
        (is_fresh | state.is("GROWN") | is_flipping) & roots & has_one_parent.all() & path & marks_are_matched
    }
}

fn choose_end(m: &mut Builder, spec: &Search, arbiter: &Module, ends: &Value, stops: &Value) -> Value {
    let first = |m: &mut Builder, name: &str, bids: &Value| {
        let arbiter = m.instance(name, arbiter);
        m.connect(&arbiter, "bids", bids);
        arbiter.output("choice")
    };
    let lowest = first(m, "end_arbiter", ends);
    if !spec.takes_turns {
        return lowest;
    }
    m.comment("The clocks of this search. Each gives another column the first turn to end a path.");
    let turn = m.register("turn", unsigned(Search::TURN_BITS));
    m.next(&turn).when(stops, 0).otherwise(&turn + 1);
    let masks =
        (0..1 << Search::TURN_BITS).map(|clocks| ends.ty().pattern(u64::MAX << spec.first_end(clocks)));
    let ends_in_turn = m.wire("ends_in_turn", ends & table("in_turn", &turn, ends.ty(), masks));
    mux(ends_in_turn.any(), first(m, "turn_arbiter", &ends_in_turn), lowest)
}

/// A stall is known late in its clock. Where it rests, the step goes out from a register on the next.
fn steps(m: &mut Builder, spec: &Search, is_stalled: &Value, stops: &Value) {
    let doc = "nothing is reached, so the slacks take a step";
    if !spec.rests {
        m.output("step", is_stalled, doc);
        return;
    }
    m.section("Steps");
    let [steps, has_stepped] = ["stepping", "has_stepped"].map(|name| m.register(name, BIT));
    m.next(&steps).otherwise(is_stalled & !&steps & !stops);
    m.next(&has_stepped).otherwise(&steps & !stops);
    m.output("step", &steps, doc);
    m.output("stepped", has_stepped, "they took one on the last clock");
    let longer = &spec.strides[1..];
    let Some(&longest) = longer.last() else { return };
    let doc = format!("for each of {longer:?}, a marked row has less slack than that at an unmarked column");
    let near = m.input("too_long", unsigned(longer.len()), &doc);
    let allowed = m.register("allowed", near.ty());
    m.next(&allowed).when(!steps, !near);
    let ty = unsigned(bits_for(longest.into()));
    let longest_allowed = longer.iter().enumerate().fold(ty.constant(1), |shorter, (index, &stride)| {
        mux(allowed.bit(index), ty.constant(stride.into()), shorter)
    });
    m.output("stride", longest_allowed, "the step's size in levels, which holds for a clock after it");
}

/// The size of a step, in this many bits.
pub fn stride(spec: &Search, search: &Instance, width: usize) -> Value {
    if spec.strides.len() > 1 { search.output("stride").extend(width) } else { unsigned(width).constant(1) }
}
