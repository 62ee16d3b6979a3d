//! Verilog against model: the same inputs into both, and every output compared on every clock.
//!
//! The stimulus reads the model's outputs, so the model runs ahead on its own thread, a batch at a time.

mod batch;
mod check;
mod coverage;
mod icarus;
mod reach;
mod rust_hdl;
mod verilator;
mod watch;
mod waveform;

use std::io::Write;
use std::sync::mpsc::sync_channel;
use std::time::Instant;

use arbiloom_sim::{Bench, Frame, Pin};
use arbiloom_spec::{Ports, Result};
use serde::Serialize;

pub use batch::Batch;
pub use check::{Check, Checked, Engine};
pub use coverage::{Coverage, Points};
pub use icarus::Icarus;
use reach::Outlet;
pub use reach::clocks_to_reach;
pub use rust_hdl::RustHdl;
pub use verilator::{Verilated, VerilatedModel};
pub use watch::{Breach, Halt, Watcher};
use waveform::{Sides, Waveform};

/// The clocks shown on each side of a mismatch.
const CONTEXT: usize = 32;

/// Verilog that is ready to run, from before its first clock.
pub trait Simulator {
    /// The most clocks in a batch: few enough that progress shows, and a mismatch ends the run soon.
    fn batch_clocks(&self) -> usize;

    /// Runs the batch's inputs, and fills in `actual` and any `unknown` bits.
    fn run(&mut self, batch: &mut Batch) -> Result<()>;
}

#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The clocks run, up to the first mismatch if there is one.
    pub cycles: u64,
    /// The beats that the core gave out, if it has a handshake for them.
    pub answers: Option<u64>,
    /// The core's parts that had no hand in any of those answers, so that the run says nothing of them.
    pub unreached: Vec<&'static str>,
    /// The time of the simulation alone.
    pub seconds: f64,
    pub mismatch: Option<Mismatch>,
    /// In place of a mismatch, where only the ports' rules were checked.
    pub breach: Option<Breach>,
}

impl Outcome {
    /// Whether nothing was wrong, in more than an idle core's outputs.
    pub fn passes(&self) -> bool {
        self.mismatch.is_none() && self.breach.is_none() && self.answers != Some(0)
    }
}

/// The first clock on which the two sides part. Clock 0 is the first reset.
#[derive(Debug, Clone, Serialize)]
pub struct Mismatch {
    pub clock: u64,
    pub signals: Vec<Difference>,
    /// A VCD of both sides around it.
    #[serde(skip)]
    pub waveform: Vec<u8>,
}

/// Values are in hexadecimal, with `x` for a digit that is not known.
#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    pub signal: String,
    pub model: String,
    pub verilog: String,
}

/// Runs `cycles` clocks, or up to the first mismatch. `progress` hears how many are done.
pub fn compare(
    simulator: &mut dyn Simulator,
    mut bench: Bench,
    cycles: u64,
    waveform: Option<&mut dyn Write>,
    mut progress: impl FnMut(u64),
) -> Result<Outcome> {
    let ports = bench.ports.clone();
    let mut waveform = waveform.map(|file| Waveform::new(&ports, Sides::Both, file)).transpose()?;
    let size = Batch::fitting(&ports, simulator.batch_clocks());
    let outlet = Outlet::of(&ports);
    let (sender, batches) = sync_channel(2);
    let start = Instant::now();
    std::thread::scope(|scope| {
        let model = scope.spawn(move || {
            for first in (0..cycles).step_by(size) {
                let batch = Batch::record(&mut bench, first, (cycles - first).min(size as u64) as usize);
                let is_last = batch.is_err();
                if sender.send(batch).is_err() || is_last {
                    break;
                }
            }
            bench.model.parts()
        });
        let mut outcome = Outcome {
            cycles: 0,
            answers: outlet.as_ref().map(|_| 0),
            unreached: Vec::new(),
            seconds: 0.0,
            mismatch: None,
            breach: None,
        };
        let mut previous = None;
        for batch in batches {
            let mut batch = batch?;
            simulator.run(&mut batch)?;
            let differing = batch.first_difference();
            let compared = differing.map_or(batch.clocks, |clock| clock + 1);
            if let Some(waveform) = &mut waveform {
                waveform.add(&batch, 0..batch.clocks.min(compared + CONTEXT))?;
            }
            if let Some((answers, outlet)) = outcome.answers.as_mut().zip(outlet.as_ref()) {
                *answers +=
                    (0..compared).map(|clock| outlet.beats(|pin| batch.word(clock, pin))).sum::<u64>();
            }
            outcome.cycles += compared as u64;
            progress(outcome.cycles);
            if let Some(clock) = differing {
                outcome.mismatch = Some(describe(&ports, previous.as_ref(), &batch, clock)?);
                break;
            }
            previous = Some(batch);
        }
        outcome.seconds = start.elapsed().as_secs_f64();
        if outcome.mismatch.is_none() {
            outcome.unreached = model.join().expect("the model does not panic").unreached();
        }
        Ok(outcome)
    })
}

fn describe(ports: &Ports, previous: Option<&Batch>, batch: &Batch, clock: usize) -> Result<Mismatch> {
    let [model, verilog, unknown] = batch.frames(ports, clock);
    let signals = ports.outputs().filter_map(|port| {
        let pin = Pin::new(ports, &port.name);
        let (model, verilog) = (model.hex(pin), hex_with_unknowns(&verilog, &unknown, pin));
        (model != verilog).then(|| Difference { signal: port.name.clone(), model, verilog })
    });

    let mut vcd = Vec::new();
    let mut waveform = Waveform::new(ports, Sides::Both, &mut vcd)?;
    if let Some(previous) = previous {
        waveform.add(previous, (previous.clocks + clock).saturating_sub(CONTEXT)..previous.clocks)?;
    }
    waveform.add(batch, clock.saturating_sub(CONTEXT)..batch.clocks.min(clock + CONTEXT))?;
    drop(waveform);
    Ok(Mismatch { clock: batch.first + clock as u64, signals: signals.collect(), waveform: vcd })
}

fn hex_with_unknowns(values: &Frame, unknown: &Frame, pin: Pin) -> String {
    let (values, unknown) = (values.hex(pin), unknown.hex(pin));
    values
        .chars()
        .zip(unknown.chars())
        .map(|(digit, unknown)| if unknown == '0' { digit } else { 'x' })
        .collect()
}
