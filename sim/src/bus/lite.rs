//! The AXI4-Lite slave, and the registers behind it.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::{Register, RegisterMap, Response, Role};

use super::meters::Meter;
use super::table::{Bridge, Done};
use super::wiring::Axil;
use crate::{Frame, Pin};

pub struct Slave {
    pins: Axil,
    words: Vec<Word>,
    table: Option<Bridge>,
    meters: Vec<Meter>,
    channels: Channels,
}

struct Word {
    register: Register,
    /// The core's port that a setting drives.
    port: Option<Pin>,
    value: u32,
    /// What a counter's event added on the previous clock.
    pending: u32,
}

#[derive(Default)]
struct Channels {
    write_address: Option<u32>,
    write_data: Option<Written>,
    read_address: Option<u32>,
    /// What that read found in a meter on the last clock.
    sampled: Option<u32>,
    write_reply: Reply,
    read_reply: Reply,
}

/// The latest response stays on the bus after it has been taken.
#[derive(Default)]
struct Reply {
    is_offered: bool,
    has_failed: bool,
    data: u32,
}

#[derive(Clone, Copy)]
pub struct Written {
    data: u32,
    strobes: u32,
}

impl Slave {
    pub fn new(map: &RegisterMap, top: &Ports, core: &Ports) -> Self {
        let word = |register: &Register| Word {
            register: register.clone(),
            port: (register.role == Role::Setting).then(|| Pin::new(core, register.name)),
            value: 0,
            pending: 0,
        };
        Self {
            pins: Axil::new(top),
            words: map.registers.iter().map(word).collect(),
            table: map.table.map(|window| Bridge::new(window, core)),
            meters: map.metered.iter().flat_map(|side| Meter::of_side(side, core)).collect(),
            channels: Channels::default(),
        }
    }

    pub fn reset(&mut self) {
        self.words.iter_mut().for_each(|word| (word.value, word.pending) = (word.register.reset(), 0));
        self.table.iter_mut().for_each(Bridge::reset);
        self.meters.iter_mut().for_each(Meter::reset);
        self.channels = Channels::default();
    }

    pub fn pauses(&self) -> bool {
        self.table.as_ref().is_some_and(Bridge::pauses)
    }

    /// Writes the bus's outputs, and the core's inputs that the registers stand in for.
    pub fn settle(&self, top: &mut Frame, core: &mut Frame) {
        let (pins, channels) = (self.pins, &self.channels);
        top.set(pins.aw.ready, channels.write_address.is_none());
        top.set(pins.w.ready, channels.write_data.is_none());
        top.set(pins.ar.ready, channels.read_address.is_none());
        for (reply, valid, response) in [
            (&channels.write_reply, pins.b.valid, pins.bresp),
            (&channels.read_reply, pins.r.valid, pins.rresp),
        ] {
            top.set(valid, reply.is_offered);
            top.set(response, if reply.has_failed { Response::SlaveError } else { Response::Okay } as u64);
        }
        top.set(pins.rdata, channels.read_reply.data);
        for (pin, value) in self.words.iter().filter_map(|word| Some((word.port?, word.value))) {
            core.set(pin, value);
        }
        self.table.iter().for_each(|table| table.drive(core));
    }

    /// `steps` is what this clock adds to each register.
    pub fn tick(&mut self, top: &Frame, core: &Frame, steps: impl Iterator<Item = u32>) {
        let Self { pins, words, table, meters, channels } = self;
        let read = channels.read_address.filter(|_| !channels.read_reply.is_offered);
        let write =
            channels.write_address.zip(channels.write_data).filter(|_| !channels.write_reply.is_offered);
        let done = table.as_mut().and_then(|table| table.tick(core, read, write));
        let in_table = |address| table.as_ref().and_then(|table| table.locate(address)).is_some();

        let metered = |address| meters.iter().find_map(|meter| meter.read(address));
        let (sampling, clears) =
            (read.and_then(metered), write.and_then(|(address, _)| metered(address)).is_some());
        meters.iter_mut().for_each(|meter| meter.tick(core, write.map(|(address, _)| address)));

        channels.read_reply.is_offered &= !top.is_high(pins.r.ready);
        let found = match (read, &done) {
            (_, Some(Done::Read(entry))) => Some(Some(*entry)),
            _ if channels.sampled.is_some() => Some(channels.sampled.take()),
            _ if sampling.is_some() => {
                channels.sampled = sampling;
                None
            }
            (Some(address), _) if !in_table(address) => {
                Some(words.iter().find(|word| word.register.offset == address).map(|word| word.value))
            }
            _ => None,
        };
        if let Some(found) = found {
            channels.read_reply =
                Reply { is_offered: true, has_failed: found.is_none(), data: found.unwrap_or(0) };
            channels.read_address = None;
        }

        channels.write_reply.is_offered &= !top.is_high(pins.b.ready);
        let mut has_landed = clears || matches!(done, Some(Done::Write));
        for (word, step) in words.iter_mut().zip(steps) {
            let (register, pending) = (&word.register, std::mem::replace(&mut word.pending, step));
            word.value = match write {
                Some((address, data)) if address == register.offset && register.is_writable() => {
                    has_landed = true;
                    data.over(word.value) & register.fields[0].mask()
                }
                _ => word.value.wrapping_add(pending),
            };
        }
        if has_landed || write.is_some_and(|(address, _)| !in_table(address)) {
            channels.write_reply = Reply { is_offered: true, has_failed: !has_landed, data: 0 };
            (channels.write_address, channels.write_data) = (None, None);
        }

        let get = |pin| top.get(pin) as u32;
        if pins.aw.moves(top) {
            channels.write_address = Some(get(pins.awaddr) & !3);
        }
        if pins.w.moves(top) {
            channels.write_data = Some(Written { data: get(pins.wdata), strobes: get(pins.wstrb) });
        }
        if pins.ar.moves(top) {
            channels.read_address = Some(get(pins.araddr) & !3);
        }
    }
}

impl Written {
    /// `old` with the strobed bytes replaced.
    pub fn over(self, old: u32) -> u32 {
        let source = |byte: usize| if self.strobes >> byte & 1 == 1 { self.data } else { old };
        u32::from_le_bytes(std::array::from_fn(|byte| source(byte).to_le_bytes()[byte]))
    }
}
