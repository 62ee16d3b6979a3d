//! The tables of `docs/figures.md`, as Markdown: `cargo bench --bench figures -- cores`, `exact`, `commands`
//! or `learner [SEED]`.

mod commands;
mod cores;
mod exact;
mod learner;

use arbiloom_spec::{Error, Result};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("cores") => cores::print(),
        Some("exact") => exact::print(),
        Some("commands") => commands::print(),
        Some("learner") => {
            learner::print(std::env::args().nth(2).and_then(|seed| seed.parse().ok()).unwrap_or(2027))
        }
        _ => Err(Error::new("name a table: cores, exact, commands or learner")),
    }
}

fn row(cells: impl IntoIterator<Item = impl std::fmt::Display>) {
    println!("| {} |", itertools::join(cells, " | "));
}

/// A table's heading, with its first column to the left and the rest to the right.
fn heading(names: &[&str]) {
    row(names);
    row((0..names.len()).map(|column| if column == 0 { "---" } else { "---:" }));
}
