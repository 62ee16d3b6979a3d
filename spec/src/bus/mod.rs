//! The standard buses around a core: their keys, and what circuit, model, C header and datasheet agree on.

mod frames;
mod meters;
mod registers;
mod stream;

use crate::{Core, Keys, Ports, Result};
pub use frames::{FramePorts, Numbered, Side};
pub use meters::{METER_CLOCKS, METER_STRIDE, METER_WORDS};
pub use registers::{Event, Field, Register, RegisterMap, Response, Role, Window};
pub use stream::{Layout, Stream};

#[derive(Debug, Clone)]
pub struct Bus {
    /// The beats in a problem, and in an answer.
    pub beats: usize,
    /// AXI4-Stream, in place of the `in_` and `out_` ports.
    pub stream: Option<Stream>,
    /// AXI4-Lite, in place of the ports for run-time settings and the table.
    pub registers: Option<RegisterMap>,
    /// A port for each stream, in place of the vectors that have them side by side.
    pub numbered: Vec<Numbered>,
}

/// Whether the design asks for AXI4-Stream, which makes a row a beat the default.
pub(crate) fn has_stream(keys: &mut Keys) -> Result<bool> {
    keys.flag("axi_stream", false)
}

/// Whether the design asks for AXI4-Lite, which makes the ports for run-time settings the default.
pub(crate) fn has_registers(keys: &mut Keys) -> Result<bool> {
    keys.flag("axi_lite", false)
}

impl Bus {
    pub(crate) fn read(keys: &mut Keys, core: &Core) -> Result<Self> {
        let (beats, frames) = (core.beats(), core.frame_ports());
        let mut bus = Self { beats: beats.unwrap_or(1), stream: None, registers: None, numbered: Vec::new() };
        if beats.is_some() && has_stream(keys)? {
            bus.stream = Some(Stream::new(&core.ports(), bus.beats));
        }
        if let Some(frames) = &frames
            && keys.flag("numbered_ports", false)?
        {
            bus.numbered = frames.numbered();
        }
        if (beats.is_some() || frames.is_some()) && has_registers(keys)? {
            bus.registers = Some(RegisterMap::new(core, bus.stream.is_some()));
        }
        Ok(bus)
    }

    /// Whether the core is the top module itself.
    pub fn is_absent(&self) -> bool {
        self.stream.is_none() && self.registers.is_none() && self.numbered.is_empty()
    }

    /// The clocks that it adds to a decision: the stream holds a packet back until its last beat.
    pub fn added_clocks(&self) -> u32 {
        self.stream.as_ref().map_or(0, |stream| stream.beats as u32)
    }

    /// The numbered ports that make up a port of the core, if any.
    pub fn parts<'a>(&'a self, port: &'a str) -> impl Iterator<Item = &'a Numbered> {
        self.numbered.iter().filter(move |part| part.vector == port)
    }

    /// Whether a port of the core reaches the top module's ports, whole or in parts.
    pub fn passes(&self, port: &str) -> bool {
        let is_streamed = self.stream.is_some() && (port.starts_with("in_") || port.starts_with("out_"));
        !is_streamed && !self.registers.as_ref().is_some_and(|map| map.serves(port))
    }

    /// The top module's ports.
    pub fn ports(&self, core: &Core) -> Ports {
        let own = core.ports();
        let is_whole = |name: &str| name != "rst" && self.passes(name) && self.parts(name).next().is_none();
        let whole = own.iter().filter(|port| is_whole(&port.name));
        let ports = self
            .numbered
            .iter()
            .map(|part| &part.port)
            .chain(whole)
            .cloned()
            .fold(Ports::with_reset(), Ports::and);
        let ports = self.stream.iter().fold(ports, |ports, stream| stream.with_ports(ports));
        self.registers.iter().fold(ports, |ports, map| map.with_ports(ports))
    }
}

/// What the names of a port's AXI interface start with, such as `s_axil` or `m03_axis`.
pub fn interface(port: &str) -> Option<&str> {
    let (prefix, _) = port.rsplit_once('_')?;
    (prefix.ends_with("_axis") || prefix.ends_with("_axil")).then_some(prefix)
}

/// Whether this output of a bus is a READY or a VALID of AXI, and so is low while `rst` is high.
pub fn is_low_in_reset(output: &str) -> bool {
    output.contains("_axi") && (output.ends_with("ready") || output.ends_with("valid"))
}
