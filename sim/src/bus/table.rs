//! AXI4-Lite accesses to the Q table, through the core's table port.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::Window;

use super::lite::Written;
use super::wiring::Handshake;
use crate::{Frame, Pin};

pub struct Bridge {
    window: Window,
    request: Handshake,
    /// `write`, `link`, `entry`, `wdata`, `rvalid` and `rdata`.
    pins: [Pin; 6],
    job: Option<Job>,
}

struct Job {
    link: u32,
    entry: u32,
    step: Step,
    /// Whether the core has taken this step's request.
    is_asked: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Read,
    /// The first half of a write, which needs the bytes that it leaves alone.
    Fetch(Written),
    Store(u32),
}

pub enum Done {
    Read(u32),
    Write,
}

impl Bridge {
    pub fn new(window: Window, core: &Ports) -> Self {
        let pins = ["write", "link", "entry", "wdata", "rvalid", "rdata"];
        let pins = pins.map(|name| Pin::new(core, &format!("table_{name}")));
        Self { window, request: Handshake::new(core, "table_"), pins, job: None }
    }

    pub fn reset(&mut self) {
        self.job = None;
    }

    /// The link and the entry at a byte address.
    pub fn locate(&self, address: u32) -> Option<(u32, u32)> {
        let (window, within) = (self.window, address.checked_sub(self.window.base())?);
        let (link, entry) = (within / window.stride(), within % window.stride() / 4);
        (link < window.links as u32 && entry < window.entries as u32).then_some((link, entry))
    }

    /// Whether a write is under way, during which the core gets no beat.
    pub fn pauses(&self) -> bool {
        self.job.as_ref().is_some_and(|job| !matches!(job.step, Step::Read))
    }

    pub fn drive(&self, core: &mut Frame) {
        let [write, link, entry, wdata, ..] = self.pins;
        core.set(self.request.valid, self.job.as_ref().is_some_and(|job| !job.is_asked));
        let Some(job) = &self.job else { return };
        core.set(link, job.link);
        core.set(entry, job.entry);
        core.set(write, matches!(job.step, Step::Store(_)));
        if let Step::Store(value) = job.step {
            core.set(wdata, value);
        }
    }

    /// One clock, with the accesses that wait. A write goes first.
    pub fn tick(&mut self, core: &Frame, read: Option<u32>, write: Option<(u32, Written)>) -> Option<Done> {
        let [.., rvalid, rdata] = self.pins;
        let Some(job) = &mut self.job else {
            let write = write.and_then(|(address, data)| Some((self.locate(address)?, Step::Fetch(data))));
            let ((link, entry), step) = write.or_else(|| Some((self.locate(read?)?, Step::Read)))?;
            self.job = Some(Job { link, entry, step, is_asked: false });
            return None;
        };
        job.is_asked |= self.request.moves(core);
        let found = core.is_high(rvalid).then(|| core.get(rdata) as u32)?;
        let done = match job.step {
            Step::Fetch(data) => {
                (job.step, job.is_asked) = (Step::Store(data.over(found)), false);
                return None;
            }
            Step::Read => Done::Read(found),
            Step::Store(_) => Done::Write,
        };
        self.job = None;
        Some(done)
    }
}
