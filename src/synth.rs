//! `arbiloom synth`

use std::path::PathBuf;

use arbiloom_flow::Rtl;
use arbiloom_flow::synth::{self, Device, Family, Routed};
use arbiloom_hdl::Circuit;
use arbiloom_spec::{Error, Result, file};
use itertools::Itertools;
use serde_json::json;

use crate::cli::{DesignArguments, Verdict};
use crate::output;

/// Count the core's LUTs, flip-flops, RAMs and DSPs; with --route, find its frequency too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbiloom synth hopfield --set ports=4 --device ice40-hx8k --route")]
pub struct Arguments {
    #[command(flatten)]
    design: DesignArguments,
    /// ecp5-25k, ecp5-45k, ecp5-85k, ice40-hx8k, ice40-up5k; or xc7, for cost only
    #[arg(long, value_name = "NAME", default_value_t = Device::DEFAULT)]
    device: Device,
    /// Place and route with nextpnr
    #[arg(long)]
    route: bool,
    /// Write the figures here, and the bitstream after routing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let (design, device) = (arguments.design.load()?, arguments.device);
    let tools = synth::versions(device, arguments.route)?;
    let circuit = Circuit::of(&design)?;
    let rtl = Rtl::of(&circuit);
    let (cost, routing) = if arguments.route {
        let routing = output::waiting("synthesising and routing", || {
            synth::route(&rtl, &circuit.ports, device, design.seed)
        })?;
        (routing.cost, Some(routing.routed))
    } else {
        (output::waiting("synthesising", || synth::cost(&rtl, device))?, None)
    };
    let routed = routing.as_ref().and_then(|routing| routing.as_ref().ok());
    let shortfall = routing.clone().map_or_else(|| device.shortfall(cost), Result::err);

    let share = |used: u64, held: u64| (held > 0).then(|| used as f64 / held as f64);
    let figures = json!({
        "luts": cost.luts,
        "ffs": cost.ffs,
        "brams": cost.brams,
        "dsps": cost.dsps,
        "fmax_mhz": routed.map(|routed| routed.fmax_mhz),
        "device": device.name,
        "tools": tools,
        "seed": design.seed,
        "fits": device.capacity.map(|_| shortfall.is_none()),
        "capacity": device.capacity,
        "critical_path": routed.map(|routed| &routed.critical_path),
    });
    if let Some(folder) = &arguments.out {
        file::write(
            &folder.join("synth.json"),
            serde_json::to_string_pretty(&figures).map_err(Error::new)? + "\n",
        )?;
        let extension = if device.family == Family::Ecp5 { "bit" } else { "bin" };
        routed
            .map(|routed| {
                file::write(&folder.join(&design.name).with_extension(extension), &routed.bitstream)
            })
            .transpose()?;
    }
    if arguments.design.json {
        output::json(&figures)?;
    } else {
        let held = device.capacity.unwrap_or_default().counts();
        let rows = cost.counts().into_iter().zip(held).map(|((what, used), (_, held))| {
            [
                what.into(),
                used.to_string(),
                share(used, held).map_or(String::new(), |share| format!("{:.1}%", 100.0 * share)),
            ]
        });
        let speed = routed.map_or(String::new(), |routed| timing(routed, design.seed));
        output::print(format!(
            "{} on {device}\n{}\n{speed}\n{}",
            design.name,
            output::table(rows),
            tools.values().join("\n")
        ))?;
    }
    if let Some(shortfall) = &shortfall {
        output::note(format!("{} does not fit {device}: {shortfall}", design.name));
    }
    Ok(Verdict::passed_if(!arguments.route || shortfall.is_none()))
}

fn timing(routed: &Routed, seed: u64) -> String {
    let steps = routed
        .critical_path
        .iter()
        .map(|step| [format!("  {:.2}", step.ns), "ns".into(), step.signal.clone()]);
    format!(
        "\n{:.1} MHz after routing, with seed {seed}. The critical path:\n{}\n",
        routed.fmax_mhz,
        output::table(steps)
    )
}
