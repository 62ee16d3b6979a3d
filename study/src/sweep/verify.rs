//! Evidence that a point's figures are the hardware's: its Verilog, run against the model that gave them.

use std::num::NonZeroUsize;
use std::path::Path;

use arbiloom_flow::Rtl;
use arbiloom_flow::cosim::{self, VerilatedModel};
use arbiloom_hdl::Circuit;
use arbiloom_sim::Bench;
use arbiloom_sim::trials::Progress;
use arbiloom_spec::{Design, Error, Result};
use itertools::Itertools;

use super::costs::{self, Memory};
use super::run::in_parallel;
use super::{Folder, Record, Status};

const CLOCKS: u64 = 100_000;

impl Folder {
    /// Co-simulates those of `points` that have not been, and saves each verdict. `progress` adds up to 1.
    pub fn verify(&self, points: Vec<usize>, jobs: Option<NonZeroUsize>, progress: Progress) -> Result<()> {
        if self.description.version != env!("CARGO_PKG_VERSION") {
            let version = &self.description.version;
            return Err(Error::new(format!("only Arbiloom {version} has the model that gave these results")));
        }
        let (memory, share) = (Memory::of_machine(), 1.0 / points.len() as f64);
        in_parallel(jobs.map_or_else(rayon::current_num_threads, usize::from), points, |point| {
            let record = self.record(point)?;
            if record.verified.is_none() {
                let design = Design::parse(&record.design, Path::new("design.toml"), &[])?;
                let record = match memory.within(costs::size(&design), || mismatch(&design))? {
                    Some(mismatch) => record.ended(Status::Mismatch, &mismatch),
                    None => Record { verified: Some(CLOCKS), ..record },
                };
                self.save(point, record)?;
            }
            progress(share);
            Ok(())
        })
    }
}

fn mismatch(design: &Design) -> Result<Option<Error>> {
    let benches = match design.switch {
        Some(_) => arbiloom_sim::switch::benches(design)?,
        None => vec![(design.clone(), Bench::of(design, None)?)],
    };
    for (design, bench) in benches {
        let model = VerilatedModel::load(&Rtl::of(&Circuit::of(&design)?), &bench.ports, false)?;
        if let Some(found) = cosim::compare(&mut model.start()?, bench, CLOCKS, None, |_| ())?.mismatch {
            let (name, signals) = (&design.name, found.signals.iter().map(|it| &it.signal).join(", "));
            return Ok(Some(Error::new(format!(
                "{name} parts from its model at clock {}, on {signals}",
                found.clock
            ))));
        }
    }
    Ok(None)
}
