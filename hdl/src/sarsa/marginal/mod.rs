//! The marginal rule: a table for each class, all read and updated side by side, one beat at a time.
//!
//! | stage | the choice | update k, from 1 |
//! | --- | --- | --- |
//! | 1 | the level of the room | |
//! | 2 | the table is read | |
//! | 3 | the bids are compared | |
//! | 4 | the class, and each class's rival bid | |
//! | 1 + k to 3 + k | | the rooms, their levels, and three reads |
//! | 4 + k to 6 + k | | the target, the error, and the write |

mod auction;
mod class;
mod update;

use arbiloom_spec::sarsa::{DITHER_BITS, DITHER_STEP, Sarsa};

use super::choice::{self, Answer, Beats, Served};
use super::parts::{Line, PerLink, Stages, has_started, link_at};
use crate::rtl::{BIT, Builder, Claim, Instance, Value, any, bit, concat, mux, select, unsigned};

/// The stage of the first update's write.
const FIRST_WRITE: usize = 7;

pub fn build(m: &mut Builder, sarsa: &Sarsa, has_room: &Value) -> Answer {
    m.section("One beat or request at a time, so that each finds the last one's updates written.");
    let busy = m.register("busy", BIT);
    let is_open = (!m.reset() & !&busy).named("is_open");
    let asks = if sarsa.table_port { m.port("table_valid") } else { bit(false) };
    let beat = m.port("in_valid") & m.assign("in_ready", &is_open & has_room & !&asks);
    let beat = Line::flag(m, "beat", 0, beat);
    let (mut link, mut occupied) = (link_at(m, sarsa, "in_link"), beat.clone());
    if sarsa.table_port {
        let taken = &asks & m.assign("table_ready", &is_open);
        occupied = Line::flag(m, "occupied", 0, &beat[0] | taken);
        link = mux(&asks, link_at(m, sarsa, "table_link"), link);
    }
    let clocks = sarsa.beat_clocks();
    m.next(&busy).initially(0).otherwise(any((0..clocks - 1).map(|stage| &occupied[stage])));
    if sarsa.links > 1 {
        link = hold(m, "link", &busy, link);
    }
    let live = match sarsa.freeze_port {
        true => Line::flag(m, "live", 0, &beat[0] & !m.port("freeze")),
        false => beat.clone(),
    };
    let has_cells = choice::has_cells(m, sarsa);
    let has_cells = Line::constant(hold(m, "has_cells", &busy, has_cells));
    let beats =
        Beats { taken: beat.clone(), live: live.clone(), link: Line::constant(link.clone()), has_cells };

    let table = |index: usize| {
        let number = index + 1;
        m.section(format!("Class {number}'s table."));
        let table = m.instance(&format!("class{number}"), &class::module(sarsa, index));
        m.connect(&table, "busy", &busy);
        m.connect(&table, "starts", &beat[1]);
        m.connect(&table, "link", &link);
        m.connect(&table, "occupancy", m.port("in_occupancy").field(index, sarsa.occupancy_bits()));
        m.connect(&table, "arrivals", m.port("in_arrivals").field(index, sarsa.arrival_bits()));
        table
    };
    let tables: Vec<_> = (0..sarsa.classes.len()).map(table).collect();

    m.section("The class with the highest bid. Ties go to the higher priority.");
    let auction = m.instance("auction", &auction::module(sarsa));
    m.connect(&auction, "values", concat(tables.iter().map(|table| table.output("value"))));
    m.connect(&auction, "has_cells", &beats.has_cells[3]);
    m.connect(&auction, "closes", &beat[4]);
    let Served { class, claims } =
        choice::served(m, sarsa, Stages::of(sarsa), &beats, &auction.output("winner"));
    if !sarsa.guarantees.is_empty() {
        let claims = m.delay("claims", claims);
        m.connect(&auction, "claims", claims);
    }

    if !sarsa.policy_only {
        m.section("The updates. A link's first beat has no slot before it to learn from.");
        let learns = &live[1] & has_started(m, sarsa, &beat[1], &link);
        let learns = Line::flag(m, "learns", 1, learns);
        learn(m, sarsa, &tables, &auction, &learns, &link);

        let reads = any((2..=4 + sarsa.replay).map(|stage| &occupied[stage]));
        let writes = any((FIRST_WRITE..=FIRST_WRITE + sarsa.replay).map(|stage| &learns[stage]));
        m.property(Claim::Assert, "no_read_overtakes_a_write", !(reads & writes));
        m.property(Claim::Cover, "beat_follows_at_once", &beat[0] & &learns[clocks]);
    }
    if sarsa.table_port {
        serve_requests(m, sarsa, &tables, &busy, &(asks & is_open));
    }
    Answer { is_owed: beat[0].clone(), link, class }
}

/// What `value` was when the beat or request in hand was taken.
fn hold(m: &mut Builder, name: &str, busy: &Value, value: Value) -> Value {
    let held = m.register(name, value.ty());
    m.next(&held).when(!busy, value);
    held
}

fn learn(
    m: &mut Builder,
    sarsa: &Sarsa,
    tables: &[Instance],
    auction: &Instance,
    learns: &Line,
    link: &Value,
) {
    let replays = m.wire("replays", any((2..2 + sarsa.replay).map(|stage| &learns[stage])));
    let writes = m.register("writes", BIT);
    m.next(&writes)
        .initially(0)
        .otherwise(any((0..=sarsa.replay).map(|update| &learns[FIRST_WRITE - 1 + update])));

    m.comment("A sawtooth that rounds the updates, so that steps of under one unit still add up.");
    let sawtooth = PerLink::new(m, "sawtooth", unsigned(DITHER_BITS), sarsa.links, |_| DITHER_STEP.into());
    let dither = m.register("dither", unsigned(DITHER_BITS));
    m.next(&dither).when(&learns[4], sawtooth.read(link));
    sawtooth.write(m, &learns[5], link, &dither + DITHER_STEP);

    for (index, table) in tables.iter().enumerate() {
        m.connect(table, "drops", m.port("in_drops").field(index, sarsa.arrival_bits()));
        m.connect(table, "rival_bid", auction.output("rival_bids").field(index, sarsa.q_bits));
        m.connect(table, "congestion", auction.output("congestion"));
        m.connect(table, "is_real", &learns[FIRST_WRITE - 1]);
        m.connect(table, "replays", &replays);
        m.connect(table, "dither", &dither);
        m.connect(table, "writes", &writes);
    }
}

/// A request reads in stage 2 and writes in stage 5, through the ports that an update uses.
fn serve_requests(m: &mut Builder, sarsa: &Sarsa, tables: &[Instance], busy: &Value, is_taken: &Value) {
    m.section("Table requests.");
    let [entry, given] =
        ["table_entry", "table_wdata"].map(|port| hold(m, &format!("held_{port}"), busy, m.port(port)));
    let asked = Line::flag(m, "asked", 0, is_taken.clone());
    let overwrites = Line::flag(m, "overwrites", 0, is_taken & m.port("table_write"));
    let level_bits = sarsa.row_stride().ilog2() as usize;
    let (level, is_sending) = (entry.truncate(level_bits), entry.bit(level_bits));
    let class = m.wire("asked_class", entry.shift_right_floor(level_bits + 1));

    let mut exists = Vec::new();
    for (index, (table, own)) in tables.iter().zip(&sarsa.classes).enumerate() {
        let has_row = class.equals(index) & (bit(own.sees_arrivals) | !&is_sending);
        let is_here = m.delay(
            &format!("entry_is_in_class{}", index + 1),
            has_row & level.at_most(own.room_levels() - 1),
        );
        m.connect(table, "is_asked", &asked[1]);
        m.connect(table, "asked_entry", entry.truncate(level_bits + 1));
        m.connect(table, "overwrites", &overwrites[5] & &is_here);
        m.connect(table, "given", &given);
        exists.push(is_here);
    }
    let olds: Vec<_> = tables.iter().map(|table| table.output("old")).collect();
    let word = m.delay("asked_word", select(&class, &olds));
    let replies = Line::promise(m, "replies", is_taken.clone());
    let found = m.register("found", word.ty());
    m.next(&found).reset(0).otherwise(word.only_if(&replies[4] & any(exists)));
    m.assign("table_rvalid", &replies[5]);
    m.assign("table_rdata", found);
}
