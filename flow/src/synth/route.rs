//! Placing and routing with nextpnr, and what its report says.

use std::collections::BTreeMap;

use arbiloom_hdl::rtl::VerilogFile;
use arbiloom_spec::{Error, Ports, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Cost, Device, Family, counting_script, harness};
use crate::Rtl;
use crate::tool::{Workspace, YOSYS, time_limit};

/// Placement follows each path's share of the worst delay, so the goal matters little.
const GOAL_MHZ: &str = "100";

/// From this size nextpnr's electrostatic placer is quicker than its usual one, and gives far shorter wires. The usual
/// one also leaves registers far from their block RAMs on a part that is full of them.
const LARGE_LUTS: u64 = 10_000;
const STATIC_PLACER_SINCE: (u32, u32) = (0, 7);

/// Names each flip-flop after its signal for the report, and drops what older nextpnr cannot place.
const HAND_OVER: &str = "delete t:$scopeinfo\nopt_clean\nrename -wire -suffix .register t:*FF*\n\
    blackbox =A:whitebox\nwrite_json netlist.json\n";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Routing {
    /// The core alone, without the harness.
    pub cost: Cost,
    /// The result, or by how much the core does not fit.
    pub routed: Result<Routed, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Routed {
    /// After routing.
    pub fmax_mhz: f64,
    pub critical_path: Vec<Step>,
    pub bitstream: Vec<u8>,
}

/// A signal of the design on the critical path, and when it settles.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub signal: String,
    pub ns: f64,
}

/// A board's part and wiring.
pub struct Board<'a> {
    pub device: Device,
    /// An ECP5's speed grade.
    pub speed: u8,
    /// An LPF or PCF file's text, with the pins and the clock.
    pub constraints: &'a str,
}

/// Routes a core inside the harness that cuts its pins to three; an ECP5 at speed grade 8.
pub fn route(rtl: &Rtl, ports: &Ports, device: Device, seed: u64) -> Result<Routing> {
    let VerilogFile { module: name, text, .. } = harness::around(&rtl.top, ports);
    let top = &rtl.top;
    let script = format!(
        "design -save core\nblackbox {top}\ndelete =* ={top} %d\nread_verilog harness.v\n{}\n\
         design -copy-from core {top}\nhierarchy -top {name}\nflatten\n",
        device.synthesis(&name)
    );
    run(rtl, &Board { device, speed: 8, constraints: "" }, seed, &script, &text)
}

/// Routes a top level whose ports are the board's pins.
pub fn route_on_board(rtl: &Rtl, board: &Board, seed: u64) -> Result<Routing> {
    run(rtl, board, seed, "", "")
}

fn run(rtl: &Rtl, board: &Board, seed: u64, wrapping: &str, harness: &str) -> Result<Routing> {
    let (device, router) = (board.device, board.device.router()?);
    let (placer, packer) = (router.placer.find()?, router.packer.find()?);
    let script = counting_script(rtl, device) + wrapping + HAND_OVER;
    let speed =
        if device.family == Family::Ecp5 { format!("--speed {}", board.speed) } else { String::new() };
    let pins = match board.constraints {
        "" => format!("--freq {GOAL_MHZ} {}", router.free_pins_option),
        _ => format!("{} pins.txt", router.pins_option),
    };
    let options = format!(
        "{} {speed} {pins} --seed {} --timing-allow-fail --json netlist.json --report report.json {} routed.txt",
        device.part,
        seed % (1 << 31),
        router.configuration_option,
    );
    let key = rtl
        .key("routed")
        .by(&YOSYS.find()?)
        .by(&placer)
        .and(&script)
        .and(harness)
        .and(&options)
        .and(LARGE_LUTS.to_string())
        .and(board.constraints);
    key.value(|| {
        let workspace = Workspace::new()?;
        workspace.write("harness.v", harness)?;
        workspace.write("pins.txt", board.constraints)?;
        workspace.yosys(&(rtl.write_for_yosys(&workspace)? + &script))?;
        let cost = Cost::counted(&workspace, device, &rtl.top)?;
        if let Some(shortfall) = device.shortfall(cost) {
            return Ok(Routing { cost, routed: Err(shortfall) });
        }
        let is_large = cost.luts >= LARGE_LUTS && placer.is_at_least(STATIC_PLACER_SINCE);
        let options = options.split_whitespace().chain(is_large.then_some("--placer=static"));
        let finished = workspace.attempt(&placer, options, time_limit()?)?;
        if let Some(shortfall) = overflow(&finished.log).filter(|_| !finished.status.success()) {
            return Ok(Routing { cost, routed: Err(shortfall) });
        }
        finished.succeeded()?;
        let report: Report = serde_json::from_slice(&workspace.read("report.json")?)
            .map_err(|error| Error::new(error).context("cannot read nextpnr's report"))?;
        workspace.run(&packer, router.packer_options.iter().chain(&["routed.txt", "bitstream"]))?;
        Ok(Routing { cost, routed: Ok(report.routed(workspace.read("bitstream")?)?) })
    })
}

/// Packing can need more cells than Yosys counts. nextpnr then writes no report, only `KIND: used/ held 113%`.
fn overflow(log: &str) -> Option<String> {
    log.lines().find_map(|line| {
        let (kind, counts) = line.strip_prefix("Info:")?.split_once(':')?;
        let (used, held) =
            counts.split(['/', ' ']).filter_map(|word| word.parse::<u64>().ok()).next_tuple()?;
        let is_over = counts.ends_with('%') && counts.contains('/') && used > held;
        is_over.then(|| {
            format!(
                "packed with its harness it needs {used} {} of {held}, {} too many",
                kind.trim(),
                used - held
            )
        })
    })
}

/// nextpnr writes it after routing.
#[derive(Deserialize)]
struct Report {
    fmax: BTreeMap<String, Clock>,
    critical_paths: Vec<Path>,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
}

#[derive(Deserialize)]
struct Path {
    from: String,
    to: String,
    path: Vec<Hop>,
}

#[derive(Deserialize)]
struct Hop {
    delay: f64,
    net: Option<String>,
    to: Terminal,
}

#[derive(Deserialize)]
struct Terminal {
    cell: String,
}

impl Report {
    fn routed(self, bitstream: Vec<u8>) -> Result<Routed> {
        let Some((clock, slowest)) = self.fmax.iter().min_by(|a, b| a.1.achieved.total_cmp(&b.1.achieved))
        else {
            return Err(Error::new("nextpnr reports no frequency"));
        };
        let within_clock =
            self.critical_paths.iter().find(|path| path.from == path.to && path.from.ends_with(clock));
        let (mut ns, mut critical_path) = (0.0, Vec::new());
        let hops = within_clock.map_or(&[][..], |path| &path.path);
        let end = hops.last().and_then(|hop| Some(hop.to.cell.split_once(".register")?.0));
        for (delay, name) in hops.iter().map(|hop| (hop.delay, hop.net.as_deref())).chain([(0.0, end)]) {
            ns += delay;
            // Names with a dollar sign are the tools' own.
            let signal = name.filter(|name| !name.contains('$')).map(|name| name.trim_start_matches("core."));
            critical_path.extend(signal.map(|signal| Step { signal: signal.into(), ns }));
        }
        Ok(Routed { fmax_mhz: slowest.achieved, critical_path, bitstream })
    }
}
