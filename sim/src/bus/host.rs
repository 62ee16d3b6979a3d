//! A random AXI4-Lite master. Its five channels stall independently, so address and data are skewed.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::{METER_STRIDE, RegisterMap};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::wiring::Axil;
use crate::random::Random;
use crate::{Frame, Pin};

/// The chances, in sixteenths, that a channel is willing on a clock.
const WILLINGNESS: [u32; 5] = [16, 16, 8, 2, 1];
/// The mean number of clocks between changes of those chances.
const SPELL: u32 = 64;

pub struct Host {
    pins: Axil,
    ignored: [Pin; 2],
    map: RegisterMap,
    random: Random,
    /// For AW, W, AR, B and R.
    chances: [u32; 5],
}

impl Host {
    /// It starts quietly, so that the first answers are those of the settings at reset.
    pub fn new(map: &RegisterMap, ports: &Ports, random: Random) -> Self {
        let ignored = ["s_axil_awprot", "s_axil_arprot"].map(|name| Pin::new(ports, name));
        Self { pins: Axil::new(ports), ignored, map: map.clone(), random, chances: [0, 0, 8, 16, 16] }
    }

    pub fn drive(&mut self, frame: &mut Frame, was_reset: bool) {
        let pins = self.pins;
        if self.random.random_ratio(1, SPELL) {
            self.chances = [(); 5].map(|()| WILLINGNESS[self.random.random_range(0..WILLINGNESS.len())]);
            // Writes would otherwise never let a counter run, or the core learn.
            self.chances[0] *= u32::from(self.random.random::<bool>());
        }
        let [aw, w, ar, b, r] = self.chances.map(|chance| self.random.random_ratio(chance, 16));
        frame.set(pins.b.ready, b);
        frame.set(pins.r.ready, r);
        let addresses = [(pins.aw, pins.awaddr, aw), (pins.ar, pins.araddr, ar)];
        for ((channel, address, is_willing), protection) in addresses.into_iter().zip(self.ignored) {
            if was_reset || !channel.waits(frame) {
                frame.set(channel.valid, is_willing);
                frame.set(address, self.address());
                frame.set(protection, self.random.next_u32());
            }
        }
        if was_reset || !pins.w.waits(frame) {
            let random = &mut self.random;
            let (bits, shift) = (random.next_u32(), random.random_range(0..32));
            // Small values suit the settings, and a run of ones makes a counter carry.
            let data = [bits, bits >> shift, bits & 15, u32::MAX >> shift, bits | u32::MAX >> shift];
            frame.set(pins.w.valid, w);
            frame.set(pins.wdata, data[random.random_range(0..data.len())]);
            frame.set(pins.wstrb, if random.random() { 15 } else { random.next_u32() });
        }
    }

    /// Mostly a register, an entry or a counter; sometimes one bit away from one, or anywhere.
    fn address(&mut self) -> u32 {
        let random = &mut self.random;
        let aimed = match self.map.table.filter(|_| random.random()) {
            Some(table) => {
                // The first entries come often, so that reads meet what was written.
                let entry = random.random_range(0..table.entries as u32) >> (8 * random.random_range(0..2));
                table.base() + table.stride() * random.random_range(0..table.links as u32) + 4 * entry
            }
            None => match self.map.metered.choose(random).filter(|_| random.random_ratio(7, 8)) {
                Some(side) => side.meter_base() + random.random_range(0..METER_STRIDE * side.count as u32),
                None => self.map.registers.choose(random).map_or(0, |register| register.offset),
            },
        };
        match random.random_range(0..8) {
            0 => random.next_u32(),
            1 => aimed ^ 1 << random.random_range(0..self.map.address_bits()),
            _ => aimed,
        }
    }
}
