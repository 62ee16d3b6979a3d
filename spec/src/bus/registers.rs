//! The one description of the AXI4-Lite registers. A register has the same offset in every core.

use super::Side;
use super::meters::METER_ADDRESS_BITS;
use crate::crossbar::Crossbar;
use crate::sarsa::Sarsa;
use crate::{Core, Ports, index_bits};

/// "ARBL" in ASCII.
const SIGNATURE: u32 = 0x4152_424c;
/// The registers lie in the first 2 to this power of bytes.
const REGISTER_ADDRESS_BITS: usize = 6;

#[derive(Debug, Clone)]
pub struct RegisterMap {
    pub registers: Vec<Register>,
    pub table: Option<Window>,
    /// The streams whose frames and bytes are counted.
    pub metered: Vec<Side>,
}

/// A word of 32 bits. Those outside its fields read as zero.
#[derive(Debug, Clone)]
pub struct Register {
    pub name: &'static str,
    /// In bytes.
    pub offset: u32,
    pub role: Role,
    /// Side by side from bit 0.
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant,
    /// Drives the core's port of the same name.
    Setting,
    /// Wraps, and can be written. An event shows two clocks later; one that meets a write is lost.
    Counter(Event),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The core takes a problem's last beat.
    Problem,
    /// An answer's last beat is taken, with this output high if one is named.
    Answer(Option<&'static str>),
    /// The stream drops a malformed packet.
    DroppedPacket,
    /// The core takes a beat, which counts as the sum of `in_drops`' fields of this many bits.
    DroppedCells(usize),
}

#[derive(Debug, Clone)]
pub struct Field {
    pub name: &'static str,
    pub low: usize,
    pub width: usize,
    pub reset: u32,
    pub doc: String,
}

/// The Q table in the upper half of the addresses, a word for each entry.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub links: usize,
    pub entries: usize,
    pub q_bits: usize,
}

/// `bresp` and `rresp`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Okay = 0,
    /// Nothing is at the address, or nothing that can be written.
    SlaveError = 2,
}

impl RegisterMap {
    pub(super) fn new(core: &Core, has_stream: bool) -> Self {
        let mut map = Self { registers: Vec::new(), table: None, metered: Vec::new() };
        map.word("id", 0x00, Role::Constant, 32, SIGNATURE, "\"ARBL\" in ASCII");
        if core.beats().is_some() {
            map.counter("problems", 0x20, Event::Problem, "problems that the core has taken");
            map.counter("answers", 0x24, Event::Answer(None), "answers that have been taken from it");
        }
        if let Some(frames) = core.frame_ports() {
            let [inputs, outputs] = &frames.sides;
            let sizes = [inputs.count, outputs.count, frames.classes, inputs.width("tkeep")];
            let names = ["inputs", "outputs", "classes", "beat_bytes"];
            map.shape(&std::array::from_fn::<_, 4, _>(|field| (names[field], 8, sizes[field])));
            map.metered = frames.sides.into();
        }
        if has_stream {
            map.counter("dropped_packets", 0x30, Event::DroppedPacket, "malformed packets");
        }
        core.add_registers(&mut map);
        map.registers.sort_by_key(|register| register.offset);
        map
    }

    /// The width of a byte address.
    pub fn address_bits(&self) -> usize {
        let plain = if self.metered.is_empty() { REGISTER_ADDRESS_BITS } else { METER_ADDRESS_BITS };
        self.table.map_or(plain, |table| table.base().ilog2() as usize + 1)
    }

    /// Whether the registers stand in for this port of the core.
    pub fn serves(&self, port: &str) -> bool {
        self.settings().any(|setting| setting.name == port)
            || self.table.is_some() && port.starts_with("table_")
    }

    pub fn settings(&self) -> impl Iterator<Item = &Register> {
        self.registers.iter().filter(|register| register.role == Role::Setting)
    }

    /// `ports` and the bus's.
    pub fn with_ports(&self, ports: Ports) -> Ports {
        let (bits, taken) = (self.address_bits(), "it is taken on a clock where both are high");
        let (address, response) = ("in bytes; the two low bits are ignored", "0 is OKAY, 2 is SLVERR");
        ports
            .input("s_axil_awvalid", 1, "a write's address is offered")
            .output("s_axil_awready", 1, taken)
            .input("s_axil_awaddr", bits, address)
            .input("s_axil_awprot", 3, "ignored")
            .input("s_axil_wvalid", 1, "its data is offered: before, with or after the address")
            .output("s_axil_wready", 1, taken)
            .input("s_axil_wdata", 32, "the word to write")
            .input("s_axil_wstrb", 4, "the bytes of it that count")
            .output("s_axil_bvalid", 1, "the write is done")
            .input("s_axil_bready", 1, taken)
            .output("s_axil_bresp", 2, response)
            .input("s_axil_arvalid", 1, "a read's address is offered")
            .output("s_axil_arready", 1, taken)
            .input("s_axil_araddr", bits, address)
            .input("s_axil_arprot", 3, "ignored")
            .output("s_axil_rvalid", 1, "its data is offered")
            .input("s_axil_rready", 1, taken)
            .output("s_axil_rdata", 32, "the word that was read")
            .output("s_axil_rresp", 2, response)
    }

    pub(crate) fn add_crossbar(&mut self, crossbar: &Crossbar) {
        let (shape, ports) = (crossbar.shape, crossbar.ports());
        self.shape(&[("ports", 8, shape.ports), ("priority_bits", 8, shape.priority_bits)]);
        self.counter("proved", 0x28, Event::Answer(Some("out_optimal")), "answers that were proved optimal");
        let most = crossbar.scheduler.max_iterations();
        let doc = format!("the most iterations for each later problem; 0 acts as 1, and more as {most}");
        self.setting(&ports, "deadline", 0x10, most.into(), &doc);
        if ports.find("out_late").is_some() {
            let doc = "answers that the deadline cut short";
            self.counter("deadline_misses", 0x2c, Event::Answer(Some("out_late")), doc);
        }
    }

    pub(crate) fn add_sarsa(&mut self, sarsa: &Sarsa) {
        let (ports, links, q_bits) = (sarsa.ports(), sarsa.links, sarsa.q_bits);
        self.shape(&[("classes", 8, sarsa.classes.len()), ("q_bits", 8, q_bits), ("links", 16, links)]);
        let doc = "the chance of exploring, in 65,536ths";
        self.setting(&ports, "epsilon", 0x14, sarsa.exploration.start16(), doc);
        self.setting(&ports, "freeze", 0x18, 0, "choose greedily and learn nothing");
        let doc = "the sum of in_drops over all classes and links";
        self.counter("dropped_cells", 0x34, Event::DroppedCells(sarsa.arrival_bits()), doc);
        self.table = sarsa.table_port.then(|| Window { links, entries: sarsa.entries(), q_bits });
    }

    fn shape(&mut self, keys: &[(&'static str, usize, usize)]) {
        let fields = keys.iter().scan(0, |next, &(name, width, value)| {
            let low = std::mem::replace(next, *next + width);
            Some(Field { name, low, width, reset: value as u32, doc: format!("the design's {name}") })
        });
        let fields = fields.collect();
        self.registers.push(Register { name: "shape", offset: 0x04, role: Role::Constant, fields });
    }

    /// A register for this port, if the core has it.
    fn setting(&mut self, ports: &Ports, name: &'static str, offset: u32, reset: u32, doc: &str) {
        if let Some(port) = ports.find(name) {
            self.word(name, offset, Role::Setting, port.width, reset, doc);
        }
    }

    fn counter(&mut self, name: &'static str, offset: u32, event: Event, doc: &str) {
        self.word(name, offset, Role::Counter(event), 32, 0, doc);
    }

    /// A register that is one field.
    fn word(&mut self, name: &'static str, offset: u32, role: Role, width: usize, reset: u32, doc: &str) {
        let fields = vec![Field { name, low: 0, width, reset, doc: doc.into() }];
        self.registers.push(Register { name, offset, role, fields });
    }
}

impl Register {
    pub fn width(&self) -> usize {
        self.fields.iter().map(|field| field.width).sum()
    }

    pub fn reset(&self) -> u32 {
        self.fields.iter().map(|field| field.reset << field.low).sum()
    }

    pub fn is_writable(&self) -> bool {
        self.role != Role::Constant
    }
}

impl Field {
    /// Its bits, in place.
    pub fn mask(&self) -> u32 {
        u32::MAX >> (32 - self.width) << self.low
    }
}

impl Window {
    pub fn entry_bits(self) -> usize {
        index_bits(self.entries)
    }

    /// The bytes from one link's table to the next.
    pub fn stride(self) -> u32 {
        4 << self.entry_bits()
    }

    /// The address of link 0's entry 0.
    pub fn base(self) -> u32 {
        (self.stride() * self.links as u32).next_power_of_two().max(1 << REGISTER_ADDRESS_BITS)
    }
}
