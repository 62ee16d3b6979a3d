//! A packet switch in traffic, clock by clock: on its model, on the plain crossbar, or at any circuit's ports.

mod arrivals;
mod at_ports;
mod contract;
mod counts;
mod fifo;
mod label;
mod ledger;
mod pacer;
mod surroundings;

use arbiloom_spec::packet_switch::PacketSwitch;
use arbiloom_spec::switch::Fabric;
use arbiloom_spec::{Result, Setting};
use multiversion::multiversion;

use crate::Parts;
use crate::packet_switch::{Beat, SwitchModel};
use crate::switch::{Compared, Comparison, Results};
pub use at_ports::{AtPorts, bench};
pub(crate) use contract::Watch;
use fifo::PlainCrossbar;
use label::Label;
use surroundings::Surroundings;

/// A switch whose outputs depend on no input within a clock.
trait Registered {
    /// The frames that it reports dropped on this clock.
    fn frames_dropped(&self) -> u32;
    fn offer(&self, output: usize) -> Option<Label>;
    /// The clock's edge. `offered` gives each input's beat in turn, and hears its `tready`. `sinks` has each output's.
    fn tick(&mut self, offered: impl FnMut(usize, bool) -> Option<Beat<Label>>, sinks: u32);
}

/// The frames of `seed` through `fabric`: the core, or else the plain crossbar. `progress` hears of clocks as they
/// pass, `Workload::total_slots` in all.
pub fn simulate(switch: &PacketSwitch, fabric: Fabric, seed: u64, progress: &dyn Fn(u64)) -> Result<Results> {
    let around = Surroundings::new(switch, switch.checked_workload()?, seed)?;
    match fabric {
        Fabric::Core => run(SwitchModel::new(switch), around, progress),
        _ => run(PlainCrossbar::new(switch), around, progress),
    }
}

/// A switch's results from its own seed, beside the plain crossbar's on the same frames.
pub fn beside_fifo(switch: &PacketSwitch, results: Results, progress: &dyn Fn(u64)) -> Result<Comparison> {
    let (workload, mut compared) = (switch.checked_workload()?, Vec::new());
    if workload.fabric != Fabric::Fifo {
        let results = simulate(switch, Fabric::Fifo, switch.seed, progress)?;
        compared.push(Compared { setting: Setting::new("fabric", "fifo").to_string(), results });
    }
    Ok(Comparison { results, warmup: workload.warmup, deadline: None, compared })
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn run<S: Registered>(mut switch: S, mut around: Surroundings, progress: &dyn Fn(u64)) -> Result<Results> {
    while !around.is_over() {
        let mut sinks = u32::MAX;
        for output in 0..around.ports().1 {
            if !around.is_ready(output) {
                sinks &= !(1 << output);
            } else if let Some(label) = switch.offer(output) {
                around.deliver(output, label.is_last().then_some(label));
            }
        }
        around.count_drops(switch.frames_dropped());
        switch.tick(|input, is_ready| around.offer_to(input, is_ready), sinks);
        around.tick(progress)?;
    }
    Ok(around.results())
}

impl Registered for SwitchModel<Label> {
    #[inline]
    fn frames_dropped(&self) -> u32 {
        self.dropped().count_ones()
    }

    #[inline]
    fn offer(&self, output: usize) -> Option<Label> {
        self.offer(output).map(|departure| departure.payload)
    }

    #[inline(always)]
    fn tick(&mut self, offered: impl FnMut(usize, bool) -> Option<Beat<Label>>, sinks: u32) {
        self.tick(offered, sinks, &mut Parts::default());
    }
}
