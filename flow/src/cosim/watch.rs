//! Verilog that has no model: it runs a clock at a time, in a closed loop, under its ports' contract.

use std::collections::VecDeque;
use std::io::Write;
use std::time::Instant;

use arbiloom_sim::{Bench, BrokenRule, Contract, Frame, Pin, simulated};
use arbiloom_spec::{Design, Error, Ports, Result};
use serde::Serialize;

use super::waveform::{Sides, Waveform};
use super::{Batch, CONTEXT, Outcome, Outlet, Simulator};

/// The first clock on which Verilog breaks a rule of its ports. Clock 0 is the first reset.
#[derive(Debug, Clone, Serialize)]
pub struct Breach {
    pub clock: u64,
    pub rule: &'static str,
    pub how: String,
    /// A VCD of the clocks up to it.
    #[serde(skip)]
    pub waveform: Vec<u8>,
}

/// Why watched Verilog can run no further.
#[derive(Debug)]
pub enum Halt {
    Breach(Breach),
    Error(Error),
}

impl Halt {
    /// A breach is a result, and not an error.
    pub(crate) fn sort<T>(outcome: Result<T, Self>) -> Result<Result<T, Breach>> {
        match outcome {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Breach(breach)) => Ok(Err(breach)),
            Err(Self::Error(error)) => Err(error),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub struct Watcher {
    ports: Ports,
    rst: Pin,
    outlet: Option<Outlet>,
    contract: Box<dyn Contract>,
    /// The latest clocks, each a batch of its own.
    recent: VecDeque<Batch>,
    clocks: u64,
    answers: u64,
}

impl Watcher {
    pub fn new(design: &Design) -> Result<Self> {
        if !design.bus.is_absent() {
            return Err(Error::new("the ports' rules are those of the core itself, not of its AXI wrappers")
                .help("leave out axi_stream, axi_lite and numbered_ports, and set `name` to the module inside the wrappers"));
        }
        let most_clocks = design.switch.as_ref().and_then(|switch| switch.clocks_per_decision());
        let Some(contract) = simulated(&design.core).contract(most_clocks) else {
            let title = design.core.title();
            return Err(Error::new(format!("{title} has no rules that its ports alone can show"))
                .help("`cosim --rtl` compares its Verilog with the model"));
        };
        let ports = design.ports();
        let (rst, outlet) = (Pin::new(&ports, "rst"), Outlet::of(&ports));
        Ok(Self { ports, rst, outlet, contract, recent: VecDeque::new(), clocks: 0, answers: 0 })
    }

    /// Runs one clock on the frame's inputs, and fills in its outputs. The first must be a reset.
    pub fn clock(&mut self, simulator: &mut dyn Simulator, frame: &mut Frame) -> Result<(), Halt> {
        let oldest = (self.recent.len() > 2 * CONTEXT).then(|| self.recent.pop_front()).flatten();
        let mut batch = oldest.unwrap_or_else(|| Batch::of_one_clock(frame));
        batch.first = self.clocks;
        batch.inputs.copy_from_slice(frame.inputs());
        [&mut batch.actual, &mut batch.unknown].into_iter().for_each(|words| words.fill(0));
        simulator.run(&mut batch).map_err(Halt::Error)?;
        frame.load(&batch.inputs, &batch.actual);
        let checked = self.check_known(&batch, frame).and_then(|()| self.contract.check(frame));
        self.recent.push_back(batch);
        self.clocks += 1;
        let outlet = self.outlet.as_ref().filter(|_| !frame.is_high(self.rst));
        self.answers += outlet.map_or(0, |outlet| outlet.beats(|pin| frame.words(pin)[0]));
        checked.map_err(|broken| self.breach(broken).map_or_else(Halt::Error, Halt::Breach))
    }

    /// Only a four-valued simulator has unknown bits.
    fn check_known(&self, batch: &Batch, frame: &Frame) -> Result<(), BrokenRule> {
        if frame.is_high(self.rst) || batch.unknown.iter().all(|&word| word == 0) {
            return Ok(());
        }
        let [_, _, unknown] = batch.frames(&self.ports, 0);
        let is_unknown = |name: &str| {
            let pin = Pin::new(&self.ports, name);
            let always_counts = ["valid", "ready", "dropped"].iter().any(|end| name.ends_with(end));
            // A switch has a valid bit for each part of a port.
            let is_offered = |bit: usize| {
                self.outlet
                    .as_ref()
                    .map(Outlet::valid)
                    .is_none_or(|valid| frame.field(valid, bit * valid.width / pin.width, 1) == 1)
            };
            (0..pin.width).any(|bit| unknown.field(pin, bit, 1) == 1 && (always_counts || is_offered(bit)))
        };
        match self.ports.outputs().find(|port| is_unknown(&port.name)) {
            Some(port) => {
                Err(BrokenRule { rule: "outputs_are_known", how: format!("{} is X or Z", port.name) })
            }
            None => Ok(()),
        }
    }

    fn breach(&self, BrokenRule { rule, how }: BrokenRule) -> Result<Breach> {
        let mut vcd = Vec::new();
        let mut waveform = Waveform::new(&self.ports, Sides::VerilogAlone, &mut vcd)?;
        self.recent.iter().try_for_each(|batch| waveform.add(batch, 0..1))?;
        drop(waveform);
        Ok(Breach { clock: self.clocks - 1, rule, how, waveform: vcd })
    }

    /// Runs the bench's stimulus, but not its model, for `cycles` clocks or up to the first breach. With
    /// `to_an_answer` it then goes on to one more, so that a core which has hung cannot pass.
    pub fn run(
        mut self,
        simulator: &mut dyn Simulator,
        mut bench: Bench,
        (cycles, to_an_answer): (u64, bool),
        waveform: Option<&mut dyn Write>,
        mut progress: impl FnMut(u64),
    ) -> Result<Outcome> {
        let waveform = waveform.map(|file| Waveform::new(&bench.ports, Sides::VerilogAlone, file));
        let (mut waveform, mut frame) = (waveform.transpose()?, Frame::new(&bench.ports));
        let (start, mut answers_in_time, mut breach) = (Instant::now(), 0, None);
        frame.set(self.rst, true);
        while breach.is_none() && (self.clocks < cycles || to_an_answer && self.answers == answers_in_time) {
            if self.clocks > 0 {
                bench.stimulus.drive(&mut frame)?;
            }
            match self.clock(simulator, &mut frame) {
                Err(Halt::Error(error)) => return Err(error),
                Err(Halt::Breach(found)) => breach = Some(found),
                Ok(()) => {}
            }
            if let Some((waveform, batch)) = waveform.as_mut().zip(self.recent.back()) {
                waveform.add(batch, 0..1)?;
            }
            if self.clocks <= cycles {
                answers_in_time = self.answers;
            }
            if self.clocks.is_multiple_of(1024) {
                progress(self.clocks);
            }
        }
        let (answers, seconds) = (self.outlet.as_ref().map(|_| self.answers), start.elapsed().as_secs_f64());
        Ok(Outcome { cycles: self.clocks, answers, unreached: Vec::new(), seconds, mismatch: None, breach })
    }
}
