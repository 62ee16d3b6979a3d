//! One iteration of greedy matching.

use arbiloom_spec::crossbar::Shape;

use super::rotation::diagonals_behind;
use crate::rtl::{BIT, Builder, Module, Value, bit, concat, mux, tree, unsigned};

pub fn picker(shape: Shape) -> Module {
    let Shape { ports, priority_bits } = shape;
    let mut m = Builder::new(
        "picker",
        "Picks every request that is the most urgent in both its row and its column; ties go to the diagonal \
         whose turn comes first. Repeating this gives the same matching as taking requests in sorted order.",
    );
    let request = m.input("request", unsigned(shape.crosspoints()), "a frame waits");
    let working = m.input("working", BIT, "this clock is an iteration");
    let [inputs, outputs] = ["input_free", "output_free"].map(|name| m.register(name, unsigned(ports)));
    m.comment("The requests whose input and output are both free.");
    let live = m.wire("live", request & concat((0..ports).map(|input| outputs.only_if(inputs.bit(input)))));
    m.output("any_live", live.any(), "some request joins two free ports");
    let levels = m.input("levels", unsigned(shape.crosspoints() * priority_bits), "their priority levels");
    let behind = diagonals_behind(&mut m, ports);

    let tournament = tournament(shape);
    let mut winner = |name: String, crosspoint_on: &dyn Fn(usize) -> usize| {
        let line = m.instance(&name, &tournament);
        let crosspoints = || (0..ports).map(crosspoint_on);
        m.connect(&line, "live", concat(crosspoints().map(|k| live.bit(k))));
        m.connect(&line, "levels", concat(crosspoints().map(|k| levels.field(k, priority_bits))));
        m.connect(&line, "behind", &behind);
        line.output("winner")
    };
    let rows: Vec<_> =
        (0..ports).map(|i| winner(format!("row_{i}"), &|d| i * ports + (i + d) % ports)).collect();
    let columns: Vec<_> =
        (0..ports).map(|j| winner(format!("column_{j}"), &|d| (ports + j - d) % ports * ports + j)).collect();
    let row = |i: usize| {
        concat((0..ports).map(|j| {
            let d = (ports + j - i) % ports;
            rows[i].bit(d) & columns[j].bit(d)
        }))
    };
    let pairs: Vec<_> = (0..ports).map(|input| m.wire(&format!("pairs_{input}"), row(input))).collect();
    m.output("pairs", concat(&pairs), "such requests, at most one in each row and column");
    let matched = [concat(pairs.iter().map(Value::any)), tree(pairs, |a, b| a | b)];
    for (free, matched) in [inputs, outputs].iter().zip(matched) {
        m.next(free).when(!&working, free.ty().most()).otherwise(free & !matched);
    }
    m.finish()
}

fn tournament(Shape { ports, priority_bits }: Shape) -> Module {
    let mut m = Builder::new(
        "tournament",
        "Finds the most urgent request of a row or a column, whose crosspoints are listed by diagonal.",
    );
    let live = m.input("live", unsigned(ports), "those that take part");
    let levels = m.input("levels", unsigned(ports * priority_bits), "the lowest wins");
    let behind = m.input("behind", unsigned(ports), "these lose ties; after that the lowest diagonal wins");

    let entrants: Vec<_> = (0..ports)
        .map(|d| {
            let rank = concat([behind.bit(d), levels.field(d, priority_bits), !live.bit(d)]);
            (d, m.wire(&format!("rank_{d}"), rank), bit(true))
        })
        .collect();
    let (_, _, best) = tree(entrants, |(start, low_rank, low_best), (middle, high_rank, high_best)| {
        let span = format!("{start}_to_{}", middle + high_best.width() - 1);
        let high_wins = m.wire(&format!("high_wins_{span}"), high_rank.less_than(&low_rank));
        let rank = m.wire(&format!("rank_{span}"), mux(&high_wins, high_rank, low_rank));
        let best = concat([low_best.only_if(!&high_wins), high_best.only_if(&high_wins)]);
        (start, rank, m.wire(&format!("best_{span}"), best))
    });
    m.output("winner", best & live, "one of them, if any");
    m.finish()
}
