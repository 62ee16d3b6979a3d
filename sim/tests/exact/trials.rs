//! The long run behind the manual's tables.

use arbiloom_sim::crossbar::Kind;
use itertools::iproduct;
use rayon::prelude::*;

use super::{FORMS, core, mean, problems, proved_clocks};

/// For each form and kind: the ports, the bits and the trials.
const SIZES: [(usize, usize, usize); 12] = [
    (2, 2, 10_000),
    (3, 8, 20_000),
    (4, 3, 30_000),
    (5, 20, 10_000),
    (8, 1, 10_000),
    (8, 8, 20_000),
    (16, 3, 10_000),
    (16, 8, 10_000),
    (23, 13, 500),
    (32, 8, 1000),
    (64, 3, 200),
    (64, 20, 100),
];

#[test]
#[ignore = "ten million trials take some minutes"]
fn ten_million_trials() {
    let runs: Vec<_> = iproduct!(FORMS, SIZES, Kind::ALL).enumerate().collect();
    let run = |&(stream, (form, (ports, bits, count), &kind)): &(usize, (&str, _, &Kind))| {
        let core = core(&format!("{form} ports={ports} priority_bits={bits}"));
        let clocks = proved_clocks(&core, &problems(&core, &[kind], count, stream as u64));
        let (name, most) = (kind.name(), clocks.iter().max().unwrap());
        println!("{form}, {ports} ports, {bits} bits, {name}: mean {:.1} clocks, most {most}", mean(&clocks));
        count
    };
    let trials: usize = runs.par_iter().map(run).sum();
    println!("{trials} trials, each proved, right and in time");
    assert!(trials >= 10_000_000);
}
