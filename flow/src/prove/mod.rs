//! Formal checks: at the design's own size, and at a small one for whatever that leaves open.

mod attempt;
mod engines;
mod gates;
mod harness;

use std::time::Duration;

use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::Claim;
use arbiloom_spec::{Design, Error, Result, Setting};
use itertools::Itertools;
use serde::Serialize;

use crate::Rtl;
pub(crate) use engines::reachability;
use harness::Harness;
pub(crate) use harness::{first_reset, preparation, script, sources};

/// One property at one size.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub property: String,
    /// The settings that made the design smaller; none at its own size.
    pub reduced: Vec<String>,
    #[serde(flatten)]
    pub status: Status,
}

/// Clock 0 is the first reset.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Status {
    /// It holds on every clock of every run.
    Proved,
    /// It holds on the first so many clocks of every run, which are enough for one whole answer.
    Bounded {
        clocks: usize,
    },
    Failed {
        clock: usize,
        #[serde(skip)]
        waveform: Option<Vec<u8>>,
    },
    /// Some run makes the cover true.
    Reached {
        clock: usize,
    },
    /// No run does in so many clocks.
    Unreached {
        clocks: usize,
    },
    Undecided,
    /// The given Verilog does not state it.
    Absent,
}

/// Every property's findings, in order. A prover gets `limit` for each. `given` stands in for the generated
/// Verilog, and has only one size. `progress` hears of each size.
pub fn prove(
    design: &Design,
    given: Option<&Rtl>,
    limit: Duration,
    progress: impl Fn(&str),
) -> Result<Vec<Finding>> {
    given.map(|rtl| rtl.check_ports(&design.ports())).transpose()?;
    let mut findings: Vec<Finding> = Vec::new();
    for (design, reduced) in if given.is_some() { vec![(design.clone(), Vec::new())] } else { sizes(design) }
    {
        let harness = Harness::new(&design, &Circuit::of(&design)?, given);
        let is_open = |name: &str| !findings.iter().any(|it| it.property == name && it.status.is_final());
        if !harness.properties.iter().any(|it| it.claim != Claim::Assume && is_open(&it.name)) {
            break;
        }
        progress(&reduced.join(" "));
        let shortest = shortest_bound(&design);
        let found =
            attempt::run(&design, &harness, limit, &is_open)?.into_iter().map(|(property, status)| Finding {
                property: property.into(),
                reduced: reduced.clone(),
                status: match status {
                    Status::Bounded { clocks } if clocks < shortest => Status::Undecided,
                    status => status,
                },
            });
        findings.extend(found.collect_vec());
    }
    if findings.is_empty() {
        return Err(Error::new(format!("{} states no property to prove", design.name)));
    }
    let order = findings.iter().map(|finding| finding.property.clone()).unique().collect_vec();
    findings.sort_by_key(|finding| order.iter().position(|name| *name == finding.property));
    Ok(findings)
}

/// A reset and the slowest whole answer. Within fewer clocks a property can hold because nothing has happened.
fn shortest_bound(design: &Design) -> usize {
    let answer = design.core.guaranteed_clocks().unwrap_or(0) as usize + design.core.beats().unwrap_or(1);
    design.core.proofs().least_clocks.max(1 + answer)
}

/// Whether nothing failed, every assertion holds at least to a bound, and every cover is reached.
pub fn passes(findings: &[Finding]) -> bool {
    findings.chunk_by(|a, b| a.property == b.property).all(|sizes| {
        let is_any = |test: fn(&Status) -> bool| sizes.iter().any(|finding| test(&finding.status));
        !is_any(|status| matches!(status, Status::Failed { .. }))
            && is_any(|status| {
                matches!(status, Status::Proved | Status::Bounded { .. } | Status::Reached { .. })
            })
    })
}

impl Status {
    fn is_final(&self) -> bool {
        matches!(self, Self::Proved | Self::Failed { .. } | Self::Reached { .. })
    }
}

/// The design if provers stand a chance with it, then its small sizes, each with the settings that make it.
fn sizes(design: &Design) -> Vec<(Design, Vec<String>)> {
    let plan = design.core.proofs();
    let smaller = plan.small_sizes.iter().filter_map(|limits| {
        let exceeds = |key: &str, most: i64| {
            design.value(key).and_then(|it| it.as_integer()).is_some_and(|it| it > most)
        };
        let settings = limits.iter().filter(|(key, most)| exceeds(key, *most));
        let settings = settings.map(|&(key, most)| Setting::new(key, most)).collect_vec();
        // A design can be tied to its size, as by a saved table.
        let design = design.with(&settings).ok().filter(|_| !settings.is_empty())?;
        Some((design, settings.iter().map(Setting::to_string).collect_vec()))
    });
    let smaller = smaller.unique_by(|(_, settings)| settings.clone()).collect_vec();
    let own = (!plan.is_too_large || smaller.is_empty()).then(|| (design.clone(), Vec::new()));
    own.into_iter().chain(smaller).collect()
}
