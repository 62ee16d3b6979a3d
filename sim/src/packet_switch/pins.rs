//! The switch's ports, and its model at them.

use arbiloom_spec::packet_switch::PacketSwitch;
use arbiloom_spec::{Described, index_bits};

use super::{Beat, Departure, SwitchModel, parts};
use crate::{Frame, Model, Parts, Pin};

/// All that a beat carries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Payload {
    /// `tdata`, 64 bits at a time.
    pub data: [u64; 8],
    pub keep: u64,
    pub user: u64,
    pub is_last: bool,
}

/// One side's stream ports, each a vector over the ports of the switch.
#[derive(Debug, Clone, Copy)]
pub struct StreamPins {
    pub valid: Pin,
    pub ready: Pin,
    data: Pin,
    keep: Pin,
    user: Pin,
    last: Pin,
    /// `tdest` or `tid`.
    tag: Pin,
    data_bits: usize,
    user_bits: usize,
    tag_bits: usize,
}

impl StreamPins {
    pub fn sources(spec: &PacketSwitch) -> Self {
        Self::new(spec, "s", "tdest", spec.dest_bits())
    }

    pub fn sinks(spec: &PacketSwitch) -> Self {
        Self::new(spec, "m", "tid", index_bits(spec.inputs))
    }

    fn new(spec: &PacketSwitch, side: &str, tag: &str, tag_bits: usize) -> Self {
        let ports = spec.ports();
        let [valid, ready, data, keep, user, last, tag] =
            ["tvalid", "tready", "tdata", "tkeep", "tuser", "tlast", tag]
                .map(|name| Pin::new(&ports, &format!("{side}_axis_{name}")));
        Self {
            valid,
            ready,
            data,
            keep,
            user,
            last,
            tag,
            data_bits: spec.data_bits,
            user_bits: spec.user_bits,
            tag_bits,
        }
    }

    /// A port's beat, and its `tdest` or `tid`.
    pub fn read(&self, frame: &Frame, port: usize) -> (Payload, u8) {
        let mut payload = Payload {
            data: [0; 8],
            keep: frame.field(self.keep, port, self.data_bits / 8),
            user: frame.field(self.user, port, self.user_bits),
            is_last: frame.field(self.last, port, 1) == 1,
        };
        for (word, (low, bits)) in payload.data.iter_mut().zip(self.data_words(port)) {
            *word = frame.bits(self.data, low, bits);
        }
        (payload, frame.field(self.tag, port, self.tag_bits) as u8)
    }

    /// Bits past each port's width are left out.
    pub fn write(&self, frame: &mut Frame, port: usize, payload: &Payload, tag: u8) {
        for (&word, (low, bits)) in payload.data.iter().zip(self.data_words(port)) {
            frame.set_bits(self.data, low, bits, word);
        }
        frame.set_field(self.keep, port, self.data_bits / 8, payload.keep);
        frame.set_field(self.user, port, self.user_bits, payload.user);
        frame.set_field(self.last, port, 1, payload.is_last.into());
        frame.set_field(self.tag, port, self.tag_bits, tag.into());
    }

    /// The first bit and the width of each word of a port's `tdata`.
    fn data_words(&self, port: usize) -> impl Iterator<Item = (usize, usize)> {
        let bits = self.data_bits;
        (0..bits).step_by(64).map(move |low| (port * bits + low, (bits - low).min(64)))
    }
}

/// All of the switch's ports.
#[derive(Clone, Copy)]
pub struct SwitchPins {
    pub rst: Pin,
    pub sources: StreamPins,
    pub sinks: StreamPins,
    pub dropped: Pin,
}

impl SwitchPins {
    pub fn new(spec: &PacketSwitch) -> Self {
        let [rst, dropped] = ["rst", "dropped"].map(|name| Pin::new(&spec.ports(), name));
        Self { rst, sources: StreamPins::sources(spec), sinks: StreamPins::sinks(spec), dropped }
    }
}

pub struct AtPins {
    spec: PacketSwitch,
    switch: SwitchModel<Payload>,
    pins: SwitchPins,
    parts: Parts,
}

impl AtPins {
    pub fn new(spec: &PacketSwitch) -> Self {
        Self {
            spec: spec.clone(),
            switch: SwitchModel::new(spec),
            pins: SwitchPins::new(spec),
            parts: parts::of(spec),
        }
    }
}

impl Model for AtPins {
    fn settle(&self, frame: &mut Frame) {
        for input in 0..self.spec.inputs {
            frame.set_field(self.pins.sources.ready, input, 1, self.switch.is_ready(input).into());
        }
        frame.set(self.pins.dropped, self.switch.dropped());
        for output in 0..self.spec.outputs {
            let offer = self.switch.offer(output);
            let Departure { input, payload } = offer.copied().unwrap_or_default();
            frame.set_field(self.pins.sinks.valid, output, 1, offer.is_some().into());
            self.pins.sinks.write(frame, output, &payload, input);
        }
    }

    fn tick(&mut self, frame: &Frame) {
        if frame.is_high(self.pins.rst) {
            self.parts.reset();
            self.switch = SwitchModel::new(&self.spec);
            return;
        }
        let sinks = frame.get(self.pins.sinks.ready);
        if frame.get(self.pins.sinks.valid) & sinks & frame.get(self.pins.sinks.last) != 0 {
            self.parts.answered();
        }
        let offered = |input, _| {
            (frame.field(self.pins.sources.valid, input, 1) == 1).then(|| {
                let (payload, dest) = self.pins.sources.read(frame, input);
                Beat { dest, is_last: payload.is_last, is_bad: payload.user & 1 == 1, payload }
            })
        };
        self.switch.tick(offered, sinks as u32, &mut self.parts);
    }

    fn parts(&self) -> Parts {
        self.parts.clone()
    }
}
