//! An attack on the guarantees: a search for the matrices that keep each core longest.

use arbiloom_sim::crossbar::Kind;
use arbiloom_sim::random::{self, Random};
use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::Crossbar;
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rayon::prelude::*;

use super::{FORMS, core, problems, proved_clocks};

/// The variations in each generation.
const BROOD: usize = 16;

/// One change: to a crosspoint, to a whole line, or to the order of two lines.
fn vary(problem: &Problem, random: &mut Random) -> Problem {
    let (Problem { shape, mut levels }, ports) = (problem.clone(), problem.shape.ports);
    let [one, other, place] = [(); 3].map(|()| random.random_range(0..ports));
    let is_row = random.random();
    let at = |line: usize, place: usize| if is_row { line * ports + place } else { place * ports + line };
    let by = (1i32 << random.random_range(0..shape.priority_bits)) * [1, -1][random.random_range(0..2)];
    let nudge = |level: &mut u32| match (*level).min(shape.levels()).saturating_add_signed(by) {
        moved if moved < shape.levels() => *level = moved,
        _ => *level = Problem::EMPTY,
    };
    match random.random_range(0..6) {
        0 => (0..ports).for_each(|place| levels.swap(at(one, place), at(other, place))),
        1 => (0..ports).for_each(|place| nudge(&mut levels[at(one, place)])),
        2 => levels[at(one, place)] = levels[at(other, place)],
        _ => nudge(&mut levels[at(one, place)]),
    }
    Problem { shape, levels }
}

/// The clocks of the slowest of many drawn matrices, and of the slowest that can be bred from it. Every answer
/// on the way must be proved, right and within the guarantee.
fn slowest(core: &Crossbar, generations: usize, stream: u64) -> [u32; 2] {
    let pick = |mut brood: Vec<Problem>| {
        let clocks = proved_clocks(core, &brood);
        let last_slowest = clocks.iter().position_max().unwrap();
        (brood.swap_remove(last_slowest), clocks[last_slowest])
    };
    let (mut best, mut random) = (pick(problems(core, Kind::ALL, 200, stream)), random::stream(11, stream));
    let drawn = best.1;
    for _ in 0..generations {
        let brood = (0..BROOD).map(|_| vary(&best.0, &mut random)).collect_vec();
        best = pick([vec![best.0], brood].concat());
    }
    [drawn, best.1]
}

#[test]
fn no_bred_matrix_outlasts_the_guarantee() {
    for (form, (ports, bits)) in iproduct!(FORMS, [(4, 2), (5, 8), (8, 3), (8, 12), (16, 8)]) {
        let [drawn, bred] = slowest(&core(&format!("{form} ports={ports} priority_bits={bits}")), 300, 0);
        assert!(bred > drawn || ports < 8, "the search finds nothing slower for {form} at {ports} ports");
    }
}

/// The manual's figures.
#[test]
#[ignore = "takes a minute"]
fn a_long_search_for_slow_matrices() {
    for (form, bits) in iproduct!(FORMS, [3, 8]) {
        let core = core(&format!("{form} ports=16 priority_bits={bits}"));
        let bred = (0..4).into_par_iter().map(|stream| slowest(&core, 5000, stream)[1]).max().unwrap();
        println!("{form}, {bits} bits: {bred} clocks, of {} guaranteed", core.guaranteed_clocks());
    }
}
