//! From a line rate and a cell size to the iterations that fit in a slot.

use super::{Fabric, Switch, Traffic};
use crate::{Design, Keys, Result, Setting};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    pub cell_bytes: u32,
    /// In Gbit/s.
    pub rate: Option<f64>,
    pub clock_mhz: Option<f64>,
}

impl Line {
    pub(super) fn read(keys: &mut Keys) -> Result<Self> {
        let cell_bytes = keys.integer("cell_bytes", 1..=1 << 20, 64)?;
        let mut optional = |key, range| keys.has(key).then(|| keys.decimal(key, range, 1.0)).transpose();
        let (rate, clock_mhz) =
            (optional("line_rate", 0.001..=10_000.0)?, optional("clock_mhz", 1.0..=10_000.0)?);
        if rate.is_none() && clock_mhz.is_some() {
            return Err(keys.error("clock_mhz", "clock_mhz needs line_rate, to tell the clocks in a slot"));
        }
        Ok(Self { cell_bytes, rate, clock_mhz })
    }

    /// The time that one cell takes on the line.
    pub fn slot_ns(&self) -> Option<f64> {
        Some(f64::from(self.cell_bytes) * 8.0 / self.rate?)
    }
}

impl Switch {
    /// The whole clocks that the core has for one matching, once the line rate and the clock are known.
    pub fn clocks_per_decision(&self) -> Option<u64> {
        Some((self.line.slot_ns()? * self.line.clock_mhz? / 1e3 / self.speedup + 1e-9) as u64)
    }
}

/// The design with the ports that its traffic file needs, and the deadline that its line rate leaves.
///
/// Without `clock_mhz`, `routed_mhz` gives a design's frequency. A new deadline makes a slightly different
/// circuit, so it is asked again until the circuit meets the clock that its deadline assumes.
pub fn fitted(design: &Design, mut routed_mhz: impl FnMut(&Design) -> Result<f64>) -> Result<Design> {
    let Some(switch) = &design.switch else { return Ok(design.clone()) };
    let ports = design.crossbar("a switch")?.shape.ports;
    let ports = match &switch.traffic {
        Traffic::Pattern { .. } => ports,
        Traffic::Matrix { ports, .. } => *ports,
        Traffic::Trace { trace, .. } => ports.max(trace.ports),
    };
    let design = design.with_applicable(&[Setting::new("ports", ports as i64)])?;
    if switch.line.rate.is_none() || switch.fabric != Fabric::Core {
        return Ok(design);
    }
    if switch.line.clock_mhz.is_some() {
        return within_slot(&design);
    }
    let mut mhz = routed_mhz(&design)?;
    loop {
        let fitted = within_slot(&design.with_applicable(&[Setting::new("clock_mhz", mhz)])?)?;
        let is_same = deadline(&fitted) == deadline(&design);
        match if is_same { mhz } else { routed_mhz(&fitted)? } {
            reached if reached >= mhz => return Ok(fitted),
            reached => mhz = reached,
        }
    }
}

fn deadline(design: &Design) -> Option<i64> {
    design.value("max_iterations")?.as_integer()
}

/// The design with the longest deadline, up to its own, that always ends within a decision's clocks.
fn within_slot(design: &Design) -> Result<Design> {
    let switch = design.switch.as_ref().expect("only a switch has a line rate");
    let budget = switch.clocks_per_decision().expect("the line rate and the clock are known");
    // The next problem depends on this answer, so it starts on the clock after the answer's last beat.
    let clocks = |design: &Design| {
        let core = design.crossbar("a switch")?;
        let beats = core.shape.crosspoints() / core.shape.beat(core.input);
        Result::<u64>::Ok(u64::from(core.guaranteed_clocks()) + beats as u64)
    };
    let with = |iterations: i64| match deadline(design) {
        Some(_) => design.with_applicable(&[Setting::new("max_iterations", iterations)]),
        None => Ok(design.clone()),
    };
    let (mut fits, mut too_many) = (1, deadline(design).unwrap_or(1) + 1);
    let needed = clocks(&with(fits)?)?;
    if needed > budget {
        let mhz = switch.line.clock_mhz.unwrap_or_default();
        let fastest = f64::from(switch.line.cell_bytes) * 8.0 * mhz / 1e3 / switch.speedup / needed as f64;
        let message =
            format!("a decision has {budget} clocks at {mhz:.1} MHz, and this core needs at least {needed}");
        let help = format!(
            "it keeps up to {:.3} Gbit/s; larger cells leave it more time",
            (fastest * 1e3).floor() / 1e3
        );
        return Err(design.error("line_rate", message).help(help));
    }
    while fits + 1 < too_many {
        match fits.midpoint(too_many) {
            middle if clocks(&with(middle)?)? <= budget => fits = middle,
            middle => too_many = middle,
        }
    }
    with(fits)
}
