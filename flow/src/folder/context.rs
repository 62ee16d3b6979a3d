//! What the folder's templates know of a core.

use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::VerilogFile;
use arbiloom_spec::bus::{FramePorts, Layout, METER_CLOCKS, METER_STRIDE, METER_WORDS, RegisterMap, Role};
use arbiloom_spec::{Design, Direction, Port, index_bits};
use itertools::Itertools;
use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use super::cost::Synthesised;
use super::recording::Recording;

/// Simulators limit the length of a number, so a wider one is written in parts of this many digits.
const DIGITS: usize = 64;

pub fn of(design: &Design, circuit: &Circuit, recording: &Recording, figures: Option<Synthesised>) -> Value {
    let (ports, bus) = (&circuit.ports, &design.bus);
    let steps = recording.steps.iter().map(|step| {
        let changes = step.changes.iter().map(|(port, digits)| {
            let Port { name, direction, width, .. } = &ports[*port];
            let prefix = if *direction == Direction::Output { "expected_" } else { "" };
            format!("{prefix}{name} <= {};", literal(digits, *width))
        });
        json!({ "clock": step.clock, "changes": changes.collect_vec() })
    });
    let streams =
        bus.stream.iter().flat_map(|it| [layout("problem", &it.problem), layout("answer", &it.answer)]);
    Value::from(Serde(json!({
        "name": design.name,
        "summary": design.core.summary(),
        "version": env!("CARGO_PKG_VERSION"),
        "figures": figures,
        "modules": circuit.files.iter().rev().map(|it| json!({ "name": it.module, "doc": it.doc })).collect_vec(),
        "has_memory_files": circuit.files.iter().any(|file| !file.data.is_empty()),
        "has_handshakes": recording.channels.is_some(),
        "has_problems": design.core.beats().is_some(),
        "facts": design.facts(),
        "sources": circuit.files.iter().map(|file| format!("rtl/{}.v", file.module)).collect_vec(),
        "ports": ports.iter().map(port).collect_vec(),
        "port_column": ports.iter().map(|port| port.name.len()).max(),
        "clocks": recording.clocks,
        "answers": recording.answers,
        "unreached": recording.unreached,
        "steps": steps.collect_vec(),
        "beats": bus.beats,
        "streams": streams.collect_vec(),
        "frames": design.core.frame_ports().map(|it| frames(design, &it)),
        "lite": bus.registers.as_ref().map(registers),
    })))
}

/// The modules that `parent` places, and how many of each.
pub fn children<'a>(
    circuit: &'a Circuit,
    parent: &VerilogFile,
) -> impl Iterator<Item = (&'a VerilogFile, usize)> {
    let find = |name: &str| circuit.files.iter().find(|file| file.module == name);
    parent.children.iter().filter_map(move |(name, count)| Some((find(name)?, *count)))
}

fn port(port: &Port) -> serde_json::Value {
    let Port { name, direction, width, doc } = port;
    let range = if *width > 1 { format!("[{}:0] ", width - 1) } else { String::new() };
    json!({ "name": name, "is_input": *direction == Direction::Input, "width": width, "range": range, "doc": doc })
}

/// What the bench of frames needs. It has the core's vectors, and leaves any other bus idle.
fn frames(design: &Design, frames: &FramePorts) -> serde_json::Value {
    let ([inputs, outputs], vectors, ports) = (&frames.sides, frames.vectors(), design.ports());
    let connections = ports.iter().map(|Port { name, direction, width, .. }| {
        let net = match design.bus.numbered.iter().find(|part| part.port.name == *name) {
            Some(part) => format!("{}[{} +: {width}]", part.vector, part.number * width),
            None if vectors.find(name).is_some() => name.clone(),
            None if *direction == Direction::Input => format!("{width}'d0"),
            None => String::new(),
        };
        json!({ "port": name, "net": net })
    });
    json!({
        "inputs": inputs.count, "outputs": outputs.count, "classes": frames.classes, "may_drop": frames.may_drop,
        "beat_bytes": inputs.width("tkeep"), "user_bits": inputs.width("tuser"), "dest_bits": inputs.width("tdest"),
        "id_bits": outputs.width("tid"), "output_bits": index_bits(outputs.count),
        "vectors": vectors.iter().skip(1).map(port).collect_vec(), "connections": connections.collect_vec(),
    })
}

fn layout(name: &str, layout: &Layout) -> serde_json::Value {
    let fields = layout.fields.iter().map(|(byte, field)| json!({ "byte": byte, "port": port(field) }));
    json!({ "name": name, "bytes": layout.bytes, "fields": fields.collect_vec() })
}

fn registers(map: &RegisterMap) -> serde_json::Value {
    let registers = map.registers.iter().map(|register| {
        let fields = register.fields.iter().map(|it| {
            json!({
                "name": it.name, "low": it.low, "high": it.low + it.width - 1, "mask": it.mask(),
                "reset": it.reset, "doc": it.doc,
            })
        });
        let access = match register.role {
            Role::Constant => "read only",
            Role::Setting => "read, write",
            Role::Counter(_) => "counter",
        };
        json!({
            "name": register.name, "offset": register.offset, "access": access, "reset": register.reset(),
            "fields": fields.collect_vec(),
        })
    });
    let table = map.table.map(|table| {
        json!({
            "base": table.base(), "stride": table.stride(), "links": table.links, "entries": table.entries,
            "q_bits": table.q_bits, "mask": u32::MAX >> (32 - table.q_bits),
        })
    });
    let meters = map.metered.iter().flat_map(|side| {
        let name = if side.is_input() { "input" } else { "output" };
        (0..).zip(METER_WORDS).map(move |(word, (counter, doc))| {
            json!({ "side": name, "name": counter, "offset": side.meter_base() + 4 * word, "doc": doc })
        })
    });
    json!({
        "registers": registers.collect_vec(), "table": table, "bytes": 1u32 << map.address_bits(),
        "meters": meters.collect_vec(), "meter_stride": METER_STRIDE, "meter_clocks": METER_CLOCKS,
    })
}

/// A Verilog number of `width` bits.
fn literal(digits: &str, width: usize) -> String {
    if digits.len() <= DIGITS {
        return format!("{width}'h{digits}");
    }
    let (high, low) = digits.split_at((digits.len() - 1) % DIGITS + 1);
    let low_parts = (0..low.len()).step_by(DIGITS).map(|at| literal(&low[at..at + DIGITS], 4 * DIGITS));
    let mut parts = [literal(high, width - 4 * low.len())].into_iter().chain(low_parts);
    format!("{{{}}}", parts.join(&format!(",\n{:20}", "")))
}
