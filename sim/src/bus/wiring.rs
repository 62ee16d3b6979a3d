//! Where the buses' signals lie in a frame, and which of the core's ports they carry.

use arbiloom_spec::bus::Layout;
use arbiloom_spec::{Design, Direction, Ports};

use crate::{Frame, Pin};

#[derive(Clone, Copy)]
pub struct Handshake {
    pub valid: Pin,
    pub ready: Pin,
}

/// One AXI4-Stream interface, and the core's ports in its beats.
pub struct Axis {
    pub handshake: Handshake,
    pub data: Pin,
    pub keep: Pin,
    pub last: Pin,
    /// Each port of the core, after its first byte.
    fields: Vec<(usize, Pin)>,
}

#[derive(Clone, Copy)]
pub struct Axil {
    pub aw: Handshake,
    pub w: Handshake,
    pub b: Handshake,
    pub ar: Handshake,
    pub r: Handshake,
    pub awaddr: Pin,
    pub wdata: Pin,
    pub wstrb: Pin,
    pub bresp: Pin,
    pub araddr: Pin,
    pub rdata: Pin,
    pub rresp: Pin,
}

/// A port of the top module that is a port of the core, or one stream's share of it.
pub struct Wire {
    outer: Pin,
    inner: Pin,
    number: usize,
}

/// Those that go in one direction.
pub fn passed(design: &Design, direction: Direction) -> Vec<Wire> {
    let (bus, top, core) = (&design.bus, design.ports(), design.core.ports());
    let whole = core.iter().filter(|port| bus.passes(&port.name) && top.find(&port.name).is_some());
    let whole = whole.map(|port| (port, &port.name, 0));
    let parts = bus.numbered.iter().map(|part| (&part.port, &part.vector, part.number));
    let wires = whole.chain(parts).filter(|(port, ..)| port.direction == direction);
    wires
        .map(|(port, inner, number)| Wire {
            outer: Pin::new(&top, &port.name),
            inner: Pin::new(&core, inner),
            number,
        })
        .collect()
}

impl Wire {
    pub fn inwards(&self, top: &Frame, core: &mut Frame) {
        core.copy_bits((self.inner, self.number * self.outer.width), top, (self.outer, 0), self.outer.width);
    }

    pub fn outwards(&self, core: &Frame, top: &mut Frame) {
        top.copy_bits((self.outer, 0), core, (self.inner, self.number * self.outer.width), self.outer.width);
    }
}

impl Handshake {
    pub fn new(ports: &Ports, prefix: &str) -> Self {
        let [valid, ready] = ["valid", "ready"].map(|name| Pin::new(ports, &format!("{prefix}{name}")));
        Self { valid, ready }
    }

    pub fn moves(self, frame: &Frame) -> bool {
        frame.is_high(self.valid) && frame.is_high(self.ready)
    }

    /// Whether a beat was offered and not taken, so that it must stay.
    pub fn waits(self, frame: &Frame) -> bool {
        frame.is_high(self.valid) && !frame.is_high(self.ready)
    }
}

impl Axis {
    /// The interfaces for problems and for answers, if the design has them.
    pub fn both(design: &Design) -> Option<[Self; 2]> {
        let (stream, top, core) = (design.bus.stream.as_ref()?, design.ports(), design.core.ports());
        let axis = |prefix: &str, layout: &Layout| {
            let [data, keep, last] =
                ["data", "keep", "last"].map(|name| Pin::new(&top, &format!("{prefix}{name}")));
            let fields = layout.fields.iter().map(|(byte, port)| (*byte, Pin::new(&core, &port.name)));
            Self { handshake: Handshake::new(&top, prefix), data, keep, last, fields: fields.collect() }
        };
        Some([axis("s_axis_t", &stream.problem), axis("m_axis_t", &stream.answer)])
    }

    /// Puts the core's ports on `tdata`, with `spare` in the bits between them.
    pub fn pack(&self, core: &Frame, top: &mut Frame, spare: u8) {
        for &(first, pin) in &self.fields {
            let bytes = core.words(pin).iter().flat_map(|word| word.to_le_bytes());
            for (index, byte) in bytes.take(pin.width.div_ceil(8)).enumerate() {
                let used = (pin.width - 8 * index).min(8);
                top.set_field(self.data, first + index, 8, u64::from(byte) | u64::from(spare) << used);
            }
        }
    }

    /// Puts the words of a `tdata` on the core's ports.
    pub fn unpack(&self, data: &[u32], core: &mut Frame) {
        for &(first, pin) in &self.fields {
            let mut bytes = data[first / 4..].iter().flat_map(|word| word.to_le_bytes()).skip(first % 4);
            core.fill(pin, || u32::from_le_bytes([(); 4].map(|()| bytes.next().unwrap_or(0))));
        }
    }
}

impl Axil {
    pub fn new(ports: &Ports) -> Self {
        let pin = |name: &str| Pin::new(ports, &format!("s_axil_{name}"));
        let [aw, w, b, ar, r] =
            ["aw", "w", "b", "ar", "r"].map(|it| Handshake::new(ports, &format!("s_axil_{it}")));
        let [awaddr, wdata, wstrb, bresp, araddr, rdata, rresp] =
            ["awaddr", "wdata", "wstrb", "bresp", "araddr", "rdata", "rresp"].map(pin);
        Self { aw, w, b, ar, r, awaddr, wdata, wstrb, bresp, araddr, rdata, rresp }
    }
}
