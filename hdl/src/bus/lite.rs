//! The AXI4-Lite slave, and the registers behind it.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::{Event, Register, RegisterMap, Response, Role};
use arbiloom_spec::index_bits;
use arbiloom_spec::sarsa::MAX_CLASSES;

use super::{meters, table};
use crate::rtl::{BIT, Builder, Module, Value, any, concat, mux, tree, unsigned};

/// A read or a write that has arrived whole.
pub struct Access {
    /// It waits, and its response has somewhere to go.
    pub is_due: Value,
    /// Its address, in words.
    pub word: Value,
}

/// What serves a range of addresses in its own time.
pub struct Bridge {
    /// Whether the address of the read, and of the write, is in the range.
    pub is_read: Value,
    pub is_written: Value,
    pub read_done: Value,
    pub write_done: Value,
    /// What the read found, while `read_done` is high.
    pub entry: Value,
}

/// The data of a write.
pub struct Written {
    data: Value,
    strobes: Value,
}

/// The width of what one clock can add to a counter.
pub fn step_bits(event: Event) -> usize {
    match event {
        Event::DroppedCells(bits) => bits + index_bits(MAX_CLASSES),
        _ => 1,
    }
}

pub fn module(map: &RegisterMap) -> Module {
    let doc = "The registers. Each channel's beat is held until its access is done, so a write's address and \
               data may come in any order.";
    let mut m = Builder::with_ports("registers", doc, &map.with_ports(Ports::with_reset()));
    let [aw_held, w_held, ar_held, bvalid, rvalid] =
        ["aw_held", "w_held", "ar_held", "bvalid", "rvalid"].map(|name| m.register(name, BIT));
    let word = |m: &Builder, port: &str| m.port(port).shift_right_floor(2);
    let parts = [
        ("write_word", &aw_held, word(&m, "s_axil_awaddr")),
        ("read_word", &ar_held, word(&m, "s_axil_araddr")),
        ("wdata", &w_held, m.port("s_axil_wdata")),
        ("wstrb", &w_held, m.port("s_axil_wstrb")),
    ];
    let [write_word, read_word, data, strobes] = parts.map(|(name, held, value)| {
        let register = m.register(name, value.ty());
        m.next(&register).when(!held, value);
        register
    });
    let write = Access { is_due: m.wire("write_due", &aw_held & &w_held & !&bvalid), word: write_word };
    let read = Access { is_due: m.wire("read_due", &ar_held & !&rvalid), word: read_word };
    let written = Written { data, strobes };

    let (mut readable, mut writable, mut words) = (Vec::new(), Vec::new(), Vec::new());
    for register in &map.registers {
        let [is_read, is_written] = [&read, &write].map(|access| access.word.equals(register.offset / 4));
        let value = contents(&mut m, register, &write.is_due & &is_written, &written);
        words.push(value.extend(32).only_if(&is_read));
        readable.push(is_read);
        writable.extend(register.is_writable().then_some(is_written));
    }
    let (mut read_done, mut write_done) = (read.is_due.clone(), write.is_due.clone());
    let table = map.table.map(|window| table::bridge(&mut m, window, &read, &write, &written));
    let meters = (!map.metered.is_empty()).then(|| meters::bridge(&mut m, &map.metered, &read, &write));
    for bridge in table.into_iter().chain(meters) {
        read_done = mux(&bridge.is_read, bridge.read_done, read_done);
        write_done = mux(&bridge.is_written, bridge.write_done, write_done);
        words.push(bridge.entry.extend(32).only_if(&bridge.is_read));
        readable.push(bridge.is_read);
        writable.push(bridge.is_written);
    }
    let (read_done, write_done) = (m.wire("read_done", read_done), m.wire("write_done", write_done));

    for (channel, held, done) in
        [("aw", aw_held, &write_done), ("w", w_held, &write_done), ("ar", ar_held, &read_done)]
    {
        let valid = m.port(&format!("s_axil_{channel}valid"));
        m.next(&held).reset(0).when(!&held, valid).when(done, 0);
        m.assign(&format!("s_axil_{channel}ready"), !held);
    }
    for (channel, valid, done, hits) in
        [("b", bvalid, &write_done, writable), ("r", rvalid, &read_done, readable)]
    {
        let ready = m.port(&format!("s_axil_{channel}ready"));
        m.next(&valid).reset(0).when(done, 1).when(ready, 0);
        m.assign(&format!("s_axil_{channel}valid"), valid);
        let failed = m.register(&format!("{channel}_failed"), BIT);
        m.next(&failed).reset(0).when(done, !any(hits));
        let response = mux(failed, unsigned(2).constant(Response::SlaveError as i64), Response::Okay as i64);
        m.assign(&format!("s_axil_{channel}resp"), response);
    }
    let rdata = m.register("rdata", unsigned(32));
    m.next(&rdata).reset(0).when(read_done, tree(words, |a, b| a | b));
    m.assign("s_axil_rdata", rdata);
    m.finish()
}

fn contents(m: &mut Builder, register: &Register, is_written: Value, written: &Written) -> Value {
    let (name, ty, doc) = (register.name, unsigned(register.width()), &register.fields[0].doc);
    if register.role == Role::Constant {
        return m.parameter(&name.to_uppercase(), ty, register.reset());
    }
    m.comment(format!("At {:#04x}: {doc}.", register.offset));
    let value = m.register(&format!("{name}_value"), ty);
    let counted = match register.role {
        Role::Counter(event) => {
            let step = m.input(&format!("{name}_step"), unsigned(step_bits(event)), "what this clock adds");
            let pending = m.register(&format!("{name}_pending"), step.ty());
            m.next(&pending).reset(0).otherwise(step);
            Some(&value + pending.widen(ty))
        }
        _ => {
            m.output(name, &value, doc);
            None
        }
    };
    let next = m.next(&value).reset(register.reset()).when(is_written, written.over(&value));
    counted.into_iter().fold(next, |next, counted| next.when(true, counted));
    value
}

impl Written {
    /// `old` with the strobed bytes replaced.
    pub fn over(&self, old: &Value) -> Value {
        concat((0..old.width().div_ceil(8)).map(|byte| {
            let bits = 8 * byte..old.width().min(8 * byte + 8);
            mux(self.strobes.bit(byte), self.data.slice(bits.clone()), old.slice(bits))
        }))
    }
}
