//! A core of your own, checked against a model of your own: a round-robin arbiter.
//!
//!     cargo run --example own_core

use arbiloom_flow::Rtl;
use arbiloom_flow::cosim::{self, Outcome, VerilatedModel};
use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::{Builder, mux, unsigned};
use arbiloom_sim::random::{self, Random};
use arbiloom_sim::{Bench, Frame, Model, Pin, Stimulus};
use arbiloom_spec::{Ports, Result};
use rand::{Rng, RngExt};

const CLIENTS: usize = 5;

fn ports() -> Ports {
    Ports::with_reset().input("request", CLIENTS, "each client that wants a turn").output(
        "grant",
        CLIENTS,
        "the first of them after the last one served",
    )
}

fn circuit() -> Result<Circuit> {
    let mut m = Builder::with_ports("arbiter", "Serves the clients that ask, in turn.", &ports());
    let request = m.port("request");
    m.comment("The clients above the last one served.");
    let ahead = m.register("ahead", unsigned(CLIENTS));
    let waiting_ahead = m.wire("waiting_ahead", &request & &ahead);
    let eligible = m.wire("eligible", mux(waiting_ahead.any(), &waiting_ahead, &request));
    let grant = m.assign("grant", &eligible & -&eligible);
    m.next(&ahead).reset(0).when(request.any(), -&grant ^ &grant);
    Circuit::new("arbiter", ports(), &m.finish())
}

struct Arbiter {
    pins: [Pin; 3],
    next: usize,
}

impl Model for Arbiter {
    fn settle(&self, frame: &mut Frame) {
        let [_, request, grant] = self.pins;
        let mut turns = (0..CLIENTS).map(|step| 1u64 << ((self.next + step) % CLIENTS));
        frame.set(grant, turns.find(|client| frame.get(request) & client != 0).unwrap_or(0));
    }

    fn tick(&mut self, frame: &Frame) {
        let [rst, _, grant] = self.pins;
        match frame.get(grant).checked_ilog2() {
            _ if frame.is_high(rst) => self.next = 0,
            Some(served) => self.next = served as usize + 1,
            None => {}
        }
    }
}

struct Clients {
    pins: [Pin; 3],
    random: Random,
}

impl Stimulus for Clients {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        let [rst, request, _] = self.pins;
        frame.set(rst, self.random.random_ratio(1, 100));
        frame.set(request, self.random.next_u32());
        Ok(())
    }
}

fn check() -> Result<Outcome> {
    let pins = ["rst", "request", "grant"].map(|name| Pin::new(&ports(), name));
    let clients = Clients { pins, random: random::stream(1, 0) };
    let bench = Bench::new(ports(), Box::new(Arbiter { pins, next: 0 }), Box::new(clients));
    let verilated = VerilatedModel::load(&Rtl::of(&circuit()?), &ports(), false)?;
    cosim::compare(&mut verilated.start()?, bench, 100_000, None, |_| ())
}

fn main() -> Result<()> {
    println!("{}", circuit()?.files[0].text);
    let outcome = check()?;
    match outcome.mismatch {
        None => println!("no mismatch in {} clocks", outcome.cycles),
        Some(mismatch) => println!("mismatch at clock {}: {:?}", mismatch.clock, mismatch.signals),
    }
    Ok(())
}

#[test]
fn the_arbiter_matches_its_model() -> Result<()> {
    let outcome = check()?;
    assert!(outcome.mismatch.is_none() && outcome.cycles == 100_000, "{outcome:?}");
    Ok(())
}
