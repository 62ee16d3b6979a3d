//! What stands at a core's ports: the standard buses, and the contract that proofs check there.

mod contract;
mod interfaces;
mod lite;
mod meters;
mod packets;
mod table;

use arbiloom_spec::bus::{Bus, Event, Layout, RegisterMap, Role, is_low_in_reset};
use arbiloom_spec::{Design, Direction, Ports};

use crate::rtl::{Builder, Instance, Module, Value, bit, concat, tree, unsigned};
pub use contract::contract;

/// The design's top module.
pub fn wrap(design: &Design, core: Module) -> Module {
    let (bus, ports) = (&design.bus, design.core.ports());
    if bus.is_absent() {
        return core;
    }
    let buses = [
        bus.stream.as_ref().map(|_| "AXI4-Stream"),
        bus.numbered.first().map(|_| "numbered ports"),
        bus.registers.as_ref().map(|_| "AXI4-Lite"),
    ];
    let doc = format!("The core behind {}.", itertools::join(buses.into_iter().flatten(), " and "));
    let mut m = Builder::with_ports("bus", doc, &design.ports());
    let core = m.instance("core", &core);
    let packets = bus.stream.as_ref().map(|stream| m.instance("packets", &packets::module(stream)));
    let registers = bus.registers.as_ref().map(|map| m.instance("registers", &lite::module(map)));
    let mut top = Top { m, bus, ports, core, packets, registers };
    top.connect_core();
    let registers = bus.registers.as_ref().zip(top.registers.clone());
    if let Some((map, registers)) = &registers {
        top.connect_registers(map, registers);
    }
    if design.core.beats().is_some() {
        let last_answer_beat = top.last_beat("out");
        if let Some((stream, packets)) = bus.stream.as_ref().zip(top.packets.clone()) {
            top.connect_stream(&packets, &stream.answer, &last_answer_beat);
        }
        if let Some((map, registers)) = &registers {
            top.count_problems(map, registers, &last_answer_beat);
        }
    }
    interfaces::label(&mut top.m, &design.ports());
    top.m.finish()
}

struct Top<'a> {
    m: Builder,
    bus: &'a Bus,
    /// The core's.
    ports: Ports,
    core: Instance,
    packets: Option<Instance>,
    registers: Option<Instance>,
}

impl Top<'_> {
    /// What one of the core's ports carries, as the surroundings see it.
    fn signal(&self, name: &str) -> Value {
        let is_output = self.ports.find(name).is_some_and(|port| port.direction == Direction::Output);
        let value = match (&self.packets, &self.registers) {
            _ if is_output => self.core.output(name),
            _ if self.bus.parts(name).next().is_some() => {
                concat(self.bus.parts(name).map(|part| self.m.port(&part.port.name)))
            }
            _ if self.bus.passes(name) => self.m.port(name),
            (Some(packets), _) if name.starts_with("in_") => packets.output(name),
            (_, Some(registers)) if name != "out_ready" => registers.output(name),
            _ => self.m.port("m_axis_tready"),
        };
        let has_table = self.bus.registers.as_ref().is_some_and(|map| map.table.is_some());
        match &self.registers {
            Some(registers) if has_table && ["in_valid", "in_ready"].contains(&name) => {
                value & !registers.output("pause")
            }
            _ => value,
        }
    }

    fn connect_core(&mut self) {
        for port in self.ports.clone().iter() {
            let value = self.signal(&port.name);
            match port.direction {
                Direction::Input => self.m.connect(&self.core, &port.name, value),
                Direction::Output if self.bus.parts(&port.name).next().is_some() => {
                    for part in self.bus.parts(&port.name) {
                        self.m.assign(&part.port.name, value.field(part.number, part.port.width));
                    }
                }
                Direction::Output if self.bus.passes(&port.name) => drop(self.m.assign(&port.name, value)),
                Direction::Output => {}
            }
        }
    }

    fn connect_stream(&mut self, packets: &Instance, answer: &Layout, is_last: &Value) {
        for name in ["s_axis_tvalid", "s_axis_tdata", "s_axis_tkeep", "s_axis_tlast"] {
            self.m.connect(packets, name, self.m.port(name));
        }
        self.m.connect(packets, "in_ready", self.signal("in_ready"));
        self.assign("s_axis_tready", packets.output("s_axis_tready"));
        let fields = answer.fields.iter();
        let data =
            concat(fields.map(|(_, port)| self.signal(&port.name).extend(port.width.next_multiple_of(8))));
        self.assign("m_axis_tvalid", self.signal("out_valid"));
        self.m.assign("m_axis_tdata", data);
        self.m.assign("m_axis_tkeep", unsigned(answer.bytes).most());
        self.m.assign("m_axis_tlast", is_last);
    }

    fn connect_registers(&mut self, map: &RegisterMap, registers: &Instance) {
        for port in map.with_ports(Ports::with_reset()).iter() {
            match port.direction {
                Direction::Input => self.m.connect(registers, &port.name, self.m.port(&port.name)),
                Direction::Output => self.assign(&port.name, registers.output(&port.name)),
            }
        }
        for port in self.ports.outputs().filter(|port| map.serves(&port.name)) {
            self.m.connect(registers, &port.name, self.core.output(&port.name));
        }
        for port in map.metered.iter().flat_map(meters::watched) {
            self.m.connect(registers, &port, self.signal(&port));
        }
    }

    fn count_problems(&mut self, map: &RegisterMap, registers: &Instance, last_answer_beat: &Value) {
        let last_problem_beat = self.last_beat("in");
        let (taken, answered) = (self.moves("in"), self.moves("out") & last_answer_beat);
        for register in &map.registers {
            let Role::Counter(event) = register.role else { continue };
            let step = match event {
                Event::Problem => &taken & &last_problem_beat,
                Event::Answer(flag) => &answered & flag.map_or(bit(true), |flag| self.signal(flag)),
                Event::DroppedPacket => self.packets.as_ref().expect("there is a stream").output("dropped"),
                Event::DroppedCells(bits) => {
                    tree(self.signal("in_drops").fields(bits), |a, b| a.add_widening(&b))
                        .extend(lite::step_bits(event))
                        .only_if(&taken)
                }
            };
            self.m.connect(registers, &format!("{}_step", register.name), step);
        }
    }

    /// Drives a bus's output.
    fn assign(&mut self, name: &str, value: Value) {
        let value = if is_low_in_reset(name) { value & !self.m.reset() } else { value };
        self.m.assign(name, value);
    }

    /// Whether a beat moves on this side of the core.
    fn moves(&self, side: &str) -> Value {
        self.signal(&format!("{side}_valid")) & self.signal(&format!("{side}_ready"))
    }

    /// Whether the next beat on this side ends a problem or an answer.
    fn last_beat(&mut self, side: &str) -> Value {
        let moves = self.moves(side);
        contract::last_beat(&mut self.m, &format!("{side}_row"), self.bus.beats, &moves)
    }
}
