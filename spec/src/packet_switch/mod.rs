//! A whole AXI4-Stream switch: its keys, and the sizes that its circuit and its model share.
//!
//! Each input keeps frames in pages of one shared buffer, linked into a queue for each output and class. A
//! matcher pairs free inputs with free outputs on every clock, and a pair stays together for a frame.

mod facts;
mod wire;
mod workload;

use crate::crossbar::{MAX_PRIORITY_BITS, Shape};
use crate::guided::Guide;
use crate::switch::{MAX_CLASSES, Mapping, Priority, Scale};
use crate::{Keys, RamStyle, Result, bits_for, index_bits};
pub use wire::{CLOCK_TICKS, Wire};
pub use workload::{Lengths, MAX_FRAME_BYTES, Workload};

pub const MAX_PORTS: usize = 32;
/// The beats in a page. A frame starts on a new one.
pub const PAGE_BEATS: usize = 8;
/// The beats that an output's FIFO holds.
pub const FIFO_BEATS: usize = 32;
/// An output has room while its FIFO holds fewer beats than this. The rest is for those on their way.
pub const ROOM_BEATS: usize = 8;
/// Fewer are on their way at a new match, which can so come before the FIFO runs dry.
pub const START_BEATS: usize = 14;
/// Ports are freed when this many beats are left to read, so that the next pair starts as the last ends.
pub const RELEASE_BEATS: usize = 5;
/// An output that has started this many frames while a more urgent one waited keeps itself for that one.
pub const MOST_PASSES: u32 = 16;
/// After a page is taken, the next in its queue is out of reach for this many clocks. One more would leave
/// an idle clock after a frame of a page and a beat.
pub const LINK_CLOCKS: usize = 2;
/// From taking a frame's first beat to offering it, in an empty switch that does not drop.
pub const FIRST_BEAT_CLOCKS: usize = 12;
/// From taking a frame's last beat to offering its first, in an empty switch that drops.
pub const STORED_FRAME_CLOCKS: usize = 16;
const MAX_BUFFER_BEATS: usize = 1 << 20;

#[derive(Debug, Clone)]
pub struct PacketSwitch {
    pub inputs: usize,
    pub outputs: usize,
    pub classes: usize,
    pub data_bits: usize,
    pub user_bits: usize,
    /// In each input's buffer.
    pub pages: usize,
    pub when_full: WhenFull,
    /// The guide, which takes rows, and the clocks from one start of it to the next.
    pub guide: Option<(Guide, u32)>,
    /// The clocks for which an output watches one input, to see whether it is being passed over.
    pub patience: u32,
    pub ram_style: RamStyle,
    pub seed: u64,
    /// The frames that it is simulated with, if the design gives any.
    pub workload: Option<Workload>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhenFull {
    /// `tready` falls, and frames cut through.
    Wait,
    /// Frames are stored whole, and dropped whole.
    Drop,
}

impl PacketSwitch {
    pub(crate) fn read(keys: &mut Keys, seed: u64) -> Result<Self> {
        let ports = keys.integer("ports", 2..=MAX_PORTS, 8)?;
        let mut side = |key| if keys.has(key) { keys.integer(key, 1..=MAX_PORTS, ports) } else { Ok(ports) };
        let (inputs, outputs) = (side("inputs")?, side("outputs")?);
        let data_bits: usize = keys.integer("data_bits", 8..=512, 64)?;
        if !data_bits.is_multiple_of(8) {
            return Err(
                keys.error("data_bits", format!("data_bits must be whole bytes, and {data_bits} is not"))
            );
        }
        let page_bytes = PAGE_BEATS * data_bits / 8;
        let buffer_bytes: usize =
            keys.integer("buffer_bytes", 2 * page_bytes..=MAX_BUFFER_BEATS * data_bits / 8, 32768)?;
        let mut switch = Self {
            inputs,
            outputs,
            data_bits,
            pages: buffer_bytes / page_bytes,
            user_bits: keys.integer("user_bits", 1..=64, 1)?,
            when_full: keys.choice("when_full", &[("wait", WhenFull::Wait), ("drop", WhenFull::Drop)])?,
            classes: keys.integer("classes", 1..=MAX_CLASSES, 1)?,
            guide: None,
            patience: keys.integer("patience", 2..=1 << 24, 4096)?,
            ram_style: RamStyle::read(keys)?,
            seed,
            workload: None,
        };
        // With one input or one output there is no matching to get wrong.
        let usual = if inputs.min(outputs) > 1 { "hungarian" } else { "none" };
        if let Some(name) = Guide::name(keys, usual)? {
            let priority_bits = keys.integer("priority_bits", 1..=MAX_PRIORITY_BITS, 4)?;
            let shape = Shape { ports: inputs.max(outputs).max(2), priority_bits };
            switch.guide = Some(Guide::read(keys, name, shape, seed, 1, true)?);
        }
        switch.workload = Workload::read(keys, &switch)?;
        // A trace can bring classes of its own.
        switch.classes = switch.workload.as_ref().map_or(switch.classes, |workload| workload.classes.len());
        Ok(switch)
    }

    pub fn keep_bits(&self) -> usize {
        self.data_bits / 8
    }

    /// What a beat carries, from the low bits up.
    pub fn beat_fields(&self) -> [(&'static str, usize); 4] {
        [("tdata", self.data_bits), ("tkeep", self.keep_bits()), ("tuser", self.user_bits), ("tlast", 1)]
    }

    pub fn beat_bits(&self) -> usize {
        self.beat_fields().iter().map(|(_, bits)| bits).sum()
    }

    pub fn output_bits(&self) -> usize {
        index_bits(self.outputs)
    }

    /// Whether `tdest` can name an output that does not exist.
    pub fn has_missing_outputs(&self) -> bool {
        self.outputs < 1 << self.output_bits()
    }

    /// `tdest`, which also numbers an input's queues: the output, and above it any class.
    pub fn dest_bits(&self) -> usize {
        self.output_bits() + if self.classes > 1 { index_bits(self.classes) } else { 0 }
    }

    /// The width of a count of pages.
    pub fn count_bits(&self) -> usize {
        bits_for(self.pages as u64)
    }

    pub fn buffer_bytes(&self) -> usize {
        self.pages * PAGE_BEATS * self.keep_bits()
    }

    /// How a queue's pages become the guide's level.
    pub fn mapping(&self, guide: &Guide) -> Mapping {
        let (shape, count_bits) = (guide.0.shape, self.count_bits());
        Mapping { shape, priority: Priority::Length, scale: Scale::Log, classes: 1, count_bits, patience: 0 }
    }
}
