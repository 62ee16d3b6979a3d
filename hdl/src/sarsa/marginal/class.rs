//! One class's table, and the addresses at which it is read and updated.

use arbiloom_spec::index_bits;
use arbiloom_spec::sarsa::{CONGESTION_STEPS, Class, DITHER_BITS, Sarsa};

use super::{hold, update};
use crate::rtl::{BIT, Builder, Memory, Module, Value, concat, mux, unsigned};
use crate::sarsa::parts::{Line, PerLink, clamp, resize, up_to};

/// What the choice and the updates share.
struct Table<'a> {
    sarsa: &'a Sarsa,
    class: &'a Class,
    memory: Memory,
    link: Value,
    /// The beat's arrivals, from stage 1.
    arrivals: Value,
    /// The room whose value is read two clocks later: the beat's own, and then each update's after the arrivals.
    left: Value,
    value: Value,
}

pub fn module(sarsa: &Sarsa, index: usize) -> Module {
    let class = &sarsa.classes[index];
    let mut m = Builder::new(
        &format!("class{}", index + 1),
        format!(
            "What one more cell of class {} costs, by the room that it leaves in a buffer of {}. A name that ends in \
             _sN belongs to stage N of a slot's first update; each replay follows a clock later.",
            index + 1,
            class.buffer
        ),
    );
    let busy = m.input("busy", BIT, "a beat is in hand; otherwise the counts are taken in");
    m.input("starts", BIT, "stage 1 of a beat");
    let link = m.input("link", unsigned(sarsa.link_bits()), "from stage 1: the link");
    let occupancy = m.input("occupancy", unsigned(sarsa.occupancy_bits()), "cells waiting now");
    let arrivals = m.input("arrivals", unsigned(sarsa.arrival_bits()), "cells offered in the previous slot");

    m.section("The table. Reset keeps what it has learned.");
    let rows = [false, true].into_iter().take(1 + usize::from(class.sees_arrivals));
    let row = |is_sending| &sarsa.table[sarsa.row_start(index, is_sending)..][..1 << level_bits(class)];
    let contents = rows.flat_map(row).map(|&word| word.into()).collect::<Vec<i64>>().repeat(sarsa.links);
    let memory = m.memory("costs", unsigned(sarsa.q_bits), contents.len(), Some(&contents));
    m.ram_style(memory, sarsa.ram_style, false);

    m.section("The value of the last cell: for the beat's bid, and then for each update.");
    let room = up_to(class.buffer).constant(class.buffer.into()) - clamp(&occupancy, class.buffer);
    let (left, value) = (m.register("left", room.ty()), m.register("last_cell", unsigned(sarsa.q_bits)));
    m.next(&left).when(!&busy, room);
    let arrivals = hold(&mut m, "arrived", &busy, arrivals);
    let table = Table { sarsa, class, memory, link, arrivals, left, value };
    let address =
        m.delay("last_cell_address", table.address(&level(class, &table.left), &table.arrivals.any()));
    m.next(&table.value).otherwise(memory.read(address));
    m.output("value", &table.value, "in stage 3: the value of the last cell, if there is one");
    if !sarsa.policy_only {
        table.learn(&mut m, index);
    }
    m.finish()
}

impl Table<'_> {
    fn address(&self, level: &Value, is_sending: &Value) -> Value {
        let (row, link) =
            (self.class.sees_arrivals.then_some(is_sending), (self.sarsa.links > 1).then_some(&self.link));
        concat([Some(level), row, link].into_iter().flatten())
    }

    fn learn(&self, m: &mut Builder, index: usize) {
        let Self { sarsa, class, memory, link, arrivals, .. } = self;
        let (word, starts) = (unsigned(sarsa.q_bits), m.port("starts"));
        let room = self.room(m);

        m.section("Where the arrivals leave that cell, and where a drain would then leave the last one.");
        let width = room.width().max(arrivals.width()).max(up_to(sarsa.drain).width) + 2;
        let left = m.wire("room_less_arrivals", room.extend(width) - arrivals.extend(width));
        m.next(&self.left).otherwise(left.truncate(self.left.width()));
        let overflows = Line::new(m, "overflows", 2, left.top_bit());
        let drained = m.delay("drained_s3", left + sarsa.drain);
        let is_emptied = Line::new(m, "is_emptied", 3, drained.at_least(class.buffer));
        let address = m.delay("drained_address_s4", self.address(&level(class, &drained), &arrivals.any()));
        let served = m.delay("served_s5", memory.read(address));

        m.section("The entry to update, in the row that the previous slot read.");
        let history = PerLink::new(m, "was_sending", BIT, sarsa.links, |_| 0);
        let last_row = m.register("last_row", BIT);
        m.next(&last_row).when(&starts, history.read(link));
        history.write(m, &starts, link, arrivals.any());
        let entry_level = m.delay("level_s3", level(class, &room));
        let mut address = self.address(&entry_level, &last_row);
        if sarsa.table_port {
            let is_asked = m.input("is_asked", BIT, "stage 1 of a table request");
            let entry = m.input(
                "asked_entry",
                unsigned(sarsa.row_stride().ilog2() as usize + 1),
                "its row and level",
            );
            address =
                mux(is_asked, self.address(&entry.truncate(level_bits(class)), &entry.top_bit()), address);
        }
        let address = Line::new(m, "entry", 3, address);
        let old = m.delay("old_s5", memory.read(&address[4]));

        m.section("The update, and its write.");
        let update = m.instance("update", &update::module(sarsa, index));
        m.connect(&update, "old", &old);
        m.connect(&update, "overflows", &overflows[5]);
        m.connect(&update, "unserved", &self.value);
        m.connect(&update, "served", served);
        m.connect(&update, "is_emptied", &is_emptied[5]);
        for (port, ty, doc) in [
            ("rival_bid", word, "from stage 5: the highest of the other classes' bids"),
            ("congestion", up_to(CONGESTION_STEPS as u32), "from stage 5: the higher, the faster it learns"),
            ("is_real", BIT, "stage 6 of the update that is no replay"),
            (
                "dither",
                unsigned(DITHER_BITS),
                "from stage 5: the fraction that is added before rounding down",
            ),
        ] {
            let input = m.input(port, ty, doc);
            m.connect(&update, port, input);
        }
        let (mut enable, mut value) =
            (m.input("writes", BIT, "stage 7 of an update"), update.output("updated"));
        if sarsa.table_port {
            let overwrites = m.input("overwrites", BIT, "stage 5 of a request that writes to this table");
            let given = m.input("given", word, "the value that it writes");
            (enable, value) = (enable | &overwrites, mux(&overwrites, given, value));
            m.output("old", old, "in stage 3 of a request: its entry's value");
        }
        m.write(*memory, enable, &address[7], value);
    }

    /// In stage 2, the room that the last cell left before the arrivals; and then each of replay's, in turn.
    fn room(&self, m: &mut Builder) -> Value {
        let (most, busy) = (self.class.buffer - 1, m.port("busy"));
        let drops = m.input("drops", self.arrivals.ty(), "cells dropped in the previous slot");
        let replays = m.input("replays", BIT, "replay moves on to its next room");

        m.section("The room to learn about: the one that the arrivals met, and then replay's.");
        let width = self.left.width().max(drops.width()) + 2;
        let admitted = hold(m, "admitted", &busy, m.port("arrivals").extend(width) - drops.extend(width));
        let met = m.wire("met", self.left.extend(width) + admitted);
        let met = clamp(&met, most).only_if(!met.top_bit());
        if self.sarsa.replay == 0 {
            return m.delay("room_s2", met);
        }
        let cursors = PerLink::new(m, "cursor", met.ty(), self.sarsa.links, |_| 0);
        let cursor = m.wire("replayed", cursors.read(&self.link));
        cursors.write(m, &replays, &self.link, (&cursor + 1).only_if(cursor.differs(most)));
        let room = mux(m.port("starts"), met, cursor);
        m.delay("room_s2", room)
    }
}

fn level_bits(class: &Class) -> usize {
    index_bits(class.room_levels())
}

/// The level of a room that is less than the buffer: up to 7 itself, and then by its top two bits.
fn level(class: &Class, room: &Value) -> Value {
    let (bits, room) = (level_bits(class), resize(room, up_to(class.buffer - 1).width));
    let octave = |lower: Value, top: usize| {
        let level = concat([room.bit(top - 1), unsigned(bits - 1).constant(top as i64 + 1)]);
        mux(room.bit(top), level, lower)
    };
    (3..room.width()).fold(resize(&room, bits), octave)
}
