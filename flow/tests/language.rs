//! Random circuits mean the same to rust-hdl's simulator, Verilator, Icarus and Yosys, and draw no lint.

use std::cell::RefCell;

use arbiloom_flow::cosim::{self, Icarus, VerilatedModel};
use arbiloom_flow::tool::{VERILATOR, Workspace};
use arbiloom_flow::{Rtl, synth};
use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::{Builder, Module, Simulator, Value, concat, mux, select, signed, unsigned};
use arbiloom_sim::random::{self, Random};
use arbiloom_sim::{Bench, Frame, Model, Pin, Stimulus};
use arbiloom_spec::{Direction, Ports, Result};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

const INPUT_WIDTHS: [usize; 6] = [1, 2, 5, 8, 13, 33];
const OUTPUTS: usize = 300;
const WIDEST: usize = 64;

/// One operator over earlier values.
fn grow(values: &[Value], random: &mut Random) -> Value {
    let [a, b, c] = [(); 3].map(|()| values.choose(random).unwrap());
    let like = |value: &Value, model: &Value| {
        let value = value.extend(value.width().max(model.width())).slice(0..model.width());
        if model.ty().signed { value.as_signed() } else { value }
    };
    let twin = if random.random_ratio(1, 5) { a.ty().pattern(random.next_u64()) } else { like(b, a) };
    let (low, width) = (random.random_range(0..a.width()), random.random_range(1..20));
    let grown = match random.random_range(0..28) {
        0 => a + twin,
        1 => twin - a,
        2 => a & twin,
        3 => a | twin,
        4 => a ^ twin,
        5 => !a,
        6 => -a,
        7 => a.equals(twin),
        8 => a.less_than(twin),
        9 => a.at_least(twin),
        10 => mux(c.top_bit(), a, twin),
        11 => a.slice(low..random.random_range(low..a.width()) + 1),
        12 => concat([a, b]),
        13 => a.as_signed(),
        14 => a.as_unsigned(),
        15 => a.extend(a.width() + width),
        16 => a.saturate(signed(width + 1)),
        17 => a.saturate(unsigned(width)),
        18 => a.shift_right_floor(low),
        19 => a.shift_right_nearest(low),
        20 => a.shift_left(width),
        21 => a.shift_right_by(&b.slice(0..b.width().min(3))),
        22 => a.shift_left_by(&b.slice(0..b.width().min(3))),
        23 => a.truncate(a.width().min(7)).multiply(&twin.truncate(a.width().min(4))),
        24 => concat([a.any(), a.all(), a.parity()]),
        25 => a.subtract_widening(&twin),
        26 => select(&c.extend(c.width() + 1), &[a.clone(), twin, like(c, a)]),
        _ => a.only_if(b.bit(0)),
    };
    grown.truncate(grown.width().min(WIDEST))
}

fn circuit(seed: u64) -> (Ports, Module) {
    let random = &mut random::stream(seed, 0);
    let (mut m, mut ports) = (Builder::new("random", "Random logic."), Ports::with_reset());
    let mut values = Vec::new();
    for (number, width) in INPUT_WIDTHS.into_iter().enumerate() {
        let input = m.input(&format!("in{number}"), unsigned(width), "noise");
        ports = ports.input(&format!("in{number}"), width, "noise");
        values.extend([input.as_signed(), input]);
    }
    let count = m.register("count", signed(6));
    m.next(&count).reset(-3).when(&values[1], &count + values[4].extend(6));
    let history = m.memory("history", signed(5), 4, Some(&[-16, 0, 7, 15]));
    m.write(history, &values[1], &values[3], &values[4]);
    values.extend([history.read(count.slice(0..2)), count]);
    for number in 0..OUTPUTS {
        let mut value = grow(&values, random);
        // Unnamed steps in between make expressions nest.
        for _ in 0..random.random_range(0..4) {
            let others = [values.choose(random).unwrap().clone(), value.clone(), value];
            value = grow(&others, random);
        }
        ports = ports.output(&format!("out{number}"), value.width(), "a result");
        m.output(&format!("out{number}"), value.as_unsigned(), "a result");
        values.push(if random.random() { m.wire(&format!("step{number}"), value) } else { value });
    }
    (ports, m.finish())
}

/// rust-hdl's simulator as a model. It cannot move between threads, so it is made on the one that runs it.
struct Interpreted {
    seed: u64,
    pins: Vec<(String, Direction, Pin)>,
}

impl Interpreted {
    fn with(&self, work: impl FnOnce(&mut Simulator)) {
        thread_local!(static SIMULATOR: RefCell<Option<Simulator>> = const { RefCell::new(None) });
        SIMULATOR
            .with_borrow_mut(|kept| work(kept.get_or_insert_with(|| Simulator::new(&circuit(self.seed).1))));
    }
}

impl Model for Interpreted {
    fn settle(&self, frame: &mut Frame) {
        self.with(|simulator| {
            for (name, direction, pin) in &self.pins {
                match direction {
                    Direction::Input => simulator.set(name, frame.get(*pin).into()),
                    Direction::Output => frame.set(*pin, simulator.get(name) as u64),
                }
            }
        });
    }

    fn tick(&mut self, _: &Frame) {
        self.with(Simulator::tick);
    }
}

struct Noise(Vec<Pin>, Random);

impl Stimulus for Noise {
    fn drive(&mut self, frame: &mut Frame) -> Result<()> {
        self.0.iter().for_each(|&pin| frame.fill(pin, || self.1.next_u32()));
        frame.set(self.0[0], self.1.random_ratio(1, 20));
        Ok(())
    }
}

#[test]
fn every_tool_reads_random_logic_as_we_do() -> Result<()> {
    for seed in 1..=2 {
        let (ports, module) = circuit(seed);
        let rtl = Rtl::of(&Circuit::new("random_logic", ports.clone(), &module)?);
        let check = |simulator: &mut dyn cosim::Simulator| {
            let pins =
                ports.iter().map(|port| (port.name.clone(), port.direction, Pin::new(&ports, &port.name)));
            let model = Interpreted { seed, pins: pins.collect() };
            let noise = Noise(
                ports.inputs().map(|port| Pin::new(&ports, &port.name)).collect(),
                random::stream(seed, 1),
            );
            let bench = Bench::new(ports.clone(), Box::new(model), Box::new(noise));
            let outcome = cosim::compare(simulator, bench, 100, None, |_| ()).unwrap();
            assert_eq!(outcome.cycles, 100, "seed {seed}: {:?}", outcome.mismatch.map(|it| it.signals));
        };
        check(&mut Icarus::start(&rtl, &ports)?);
        check(&mut VerilatedModel::load(&rtl, &ports, false)?.start()?);
        check(&mut Icarus::start(&synth::netlist(&rtl)?, &ports)?);

        // Random logic can compare what is constant by accident, and a linter is right to say so.
        let workspace = Workspace::new()?;
        let options = ["--lint-only", "-Wall", "-Wno-CMPCONST", "-Wno-UNSIGNED", &rtl.write(&workspace)?[0]];
        workspace.run(&VERILATOR.find()?, options)?;
    }
    Ok(())
}
