//! Injects faults into a core, and counts those that a `cosim` of the usual length catches.
//!
//! `cargo run -p arbiloom-flow --example faults -- DESIGN [KEY=VALUE]...`. Another `seed` gives other faults.

use std::time::Duration;

use arbiloom_flow::mutate::{self, Fate, Plan};
use arbiloom_spec::{Design, Error, Result, Setting};
use itertools::Itertools;

const PLAN: Plan = Plan { faults: 100, seed: 1, clocks: 100_000, limit: Duration::from_secs(4) };

fn main() -> Result<()> {
    let mut words = std::env::args().skip(1);
    let source = words.next().ok_or_else(|| Error::new("name a design"))?;
    let settings: Vec<Setting> = words.map(|word| word.parse()).collect::<Result<_>>()?;
    let design = Design::load(&source, &settings)?;
    let fates = mutate::inject(&design, Plan { seed: design.seed as u32, ..PLAN })?;
    for (fault, fate) in fates.iter().filter(|(_, fate)| matches!(fate, Fate::Missed | Fate::Undecided)) {
        println!("{fate:?}: {fault}");
    }
    let counts = fates.iter().counts_by(|(_, fate)| *fate);
    let counts = [Fate::Caught, Fate::Missed, Fate::Undecided, Fate::Harmless]
        .map(|fate| format!("{} {fate:?}", counts.get(&fate).unwrap_or(&0)).to_lowercase());
    println!("{}: {:.1}%", counts.join(", "), 100.0 * mutate::caught_share(&fates));
    Ok(())
}
