//! What a point costs on an FPGA, with no more tools at once than the machine's memory holds.

use std::fmt;
use std::str::FromStr;
use std::sync::{Condvar, Mutex};

use arbiloom_flow::synth::{self, Cost, Device, Routing, Versions};
use arbiloom_flow::{Rtl, estimate};
use arbiloom_hdl::Circuit;
use arbiloom_spec::switch::Fabric;
use arbiloom_spec::{Design, Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Costing {
    #[default]
    None,
    Estimate,
    Synth,
    Route,
}

/// A design's cells, and its frequency if it was routed.
pub struct Costs {
    pub method: Costing,
    pub cells: Cost,
    pub fmax_mhz: Option<f64>,
    /// By how much it does not fit the device.
    pub shortfall: Option<String>,
}

impl Costing {
    const ALL: [Self; 4] = [Self::None, Self::Estimate, Self::Synth, Self::Route];

    pub(super) fn versions(self, device: Device) -> Result<Versions> {
        if self == Self::None {
            return Ok(Versions::new());
        }
        synth::versions(device, self == Self::Route).map_err(|error| {
            let advice = error.advice().map_or(String::new(), |advice| format!("{advice}; "));
            error.help(format!("{advice}--cost none needs no tool"))
        })
    }

    /// A yardstick has no circuit to cost.
    pub(super) fn of(self, design: &Design) -> Self {
        if design.switch.as_ref().is_some_and(|switch| switch.fabric != Fabric::Core) {
            Self::None
        } else {
            self
        }
    }

    /// A guess at the tools' time in seconds.
    pub(super) fn effort(self, design: &Design) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Estimate => 2.0 + 0.01 * size(design),
            Self::Synth => 2.0 + 0.15 * size(design),
            Self::Route => 5.0 + 1.2 * size(design),
        }
    }

    pub(super) fn run(self, design: &Design, device: Device, memory: &Memory) -> Result<Option<Costs>> {
        if self == Self::None {
            return Ok(None);
        }
        let counted =
            |method, cells| Costs { method, cells, fmax_mhz: None, shortfall: device.shortfall(cells) };
        let rtl = Rtl::of(&Circuit::of(design)?);
        let costs = match self {
            Self::Estimate => counted(self, memory.within(0.0, || estimate::calibrated(design, device))?),
            Self::Route => {
                match memory.within(0.0, || synth::far_too_large(&rtl, &design.ports(), device))? {
                    Some(cells) => counted(Self::Estimate, cells),
                    None => {
                        let route = || synth::route(&rtl, &design.ports(), device, design.seed);
                        let Routing { cost, routed } = memory.within(2.0 * size(design), route)?;
                        let fmax_mhz = routed.as_ref().ok().map(|routed| routed.fmax_mhz);
                        Costs { method: self, cells: cost, fmax_mhz, shortfall: routed.err() }
                    }
                }
            }
            _ => counted(self, memory.within(size(design), || synth::cost(&rtl, device))?),
        };
        Ok(Some(costs))
    }
}

/// A circuit's size in crosspoints of 8 bits. A core without ports counts as a small one.
pub fn size(design: &Design) -> f64 {
    let whole = |key| design.value(key).and_then(|value| value.as_integer()).map(|value| value as f64);
    let ports = whole("ports").unwrap_or(4.0);
    ports * ports * (24.0 + whole("priority_bits").unwrap_or(8.0)) / 32.0
}

impl fmt::Display for Costing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Costing {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|cost| cost.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(
            || Error::new(format!("cost must be one of {}, not {name:?}", itertools::join(Self::ALL, ", "))),
        )
    }
}

/// The bytes that were free at the start, and those that running tools are expected to take.
pub struct Memory {
    free: u64,
    taken: Mutex<u64>,
    released: Condvar,
}

impl Memory {
    const BYTES_FOR_A_TOOL: f64 = 400e6;
    const BYTES_FOR_A_CROSSPOINT: f64 = 4e6;

    pub fn of_machine() -> Self {
        let Ok(mut system) = sysinfo::System::new() else { return Self::of(0) };
        system.refresh_memory();
        let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        Self::of(system.available_memory().min(allowed))
    }

    fn of(free: u64) -> Self {
        Self { free, taken: Mutex::new(0), released: Condvar::new() }
    }

    /// Runs a tool on a circuit of this [`size`] once there is room for it, or once it is alone.
    pub fn within<T>(&self, size: f64, tool: impl FnOnce() -> T) -> T {
        struct Share<'a>(&'a Memory, u64);
        impl Drop for Share<'_> {
            fn drop(&mut self) {
                *self.0.taken.lock().expect("no holder panics") -= self.1;
                self.0.released.notify_all();
            }
        }
        let bytes = (Self::BYTES_FOR_A_TOOL + size * Self::BYTES_FOR_A_CROSSPOINT) as u64;
        let taken = self.taken.lock().expect("no holder panics");
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > self.free;
        *self.released.wait_while(taken, is_full).expect("no holder panics") += bytes;
        let _share = Share(self, bytes);
        tool()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::Memory;

    #[test]
    fn tools_wait_for_memory_and_one_always_runs() {
        for (free, allowed) in [(1, 1), (900_000_000, 2)] {
            let (memory, running) = (Memory::of(free), AtomicUsize::new(0));
            let tool = || {
                assert!(running.fetch_add(1, SeqCst) < allowed);
                std::thread::sleep(std::time::Duration::from_millis(10));
                running.fetch_sub(1, SeqCst);
            };
            std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| memory.within(0.0, tool)))));
        }
    }
}
