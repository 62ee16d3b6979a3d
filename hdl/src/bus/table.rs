//! From AXI4-Lite to the SARSA core's table port, one access at a time.

use arbiloom_spec::bus::Window;
use arbiloom_spec::index_bits;

use super::lite::{Access, Bridge, Written};
use crate::rtl::{BIT, Builder, Value, mux, unsigned};

pub fn bridge(m: &mut Builder, window: Window, read: &Access, write: &Access, written: &Written) -> Bridge {
    let ready = m.input("table_ready", BIT, "the core takes the request");
    let replied = m.input("table_rvalid", BIT, "it replies");
    let entry = m.input("table_rdata", unsigned(window.q_bits), "the entry as the request found it");
    let is_read = m.wire("reads_table", holds(window, &read.word));
    let is_written = m.wire("writes_table", holds(window, &write.word));

    m.comment("Every access fetches its entry. A write then stores it, with the strobed bytes replaced.");
    let [asking, awaiting, writing, storing] =
        ["asking", "awaiting", "writing", "storing"].map(|name| m.register(name, BIT));
    let merged = m.register("merged", entry.ty());
    let idle = m.wire("idle", !(&asking | &awaiting));
    let starts_write = m.wire("starts_write", &write.is_due & &is_written);
    let fetched = m.wire("fetched", &replied & &writing & !&storing);
    let write_done = &replied & &storing;

    let starts = &idle & (&starts_write | &read.is_due & &is_read);
    m.next(&asking).reset(0).when(starts | &fetched, 1).when(&ready, 0);
    m.next(&awaiting).reset(0).when(&asking & ready, 1).when(&replied, 0);
    m.next(&writing).reset(0).when(idle, starts_write).when(&write_done, 0);
    m.next(&storing).reset(0).when(&replied, &fetched);
    m.next(&merged).initially(0).when(fetched, written.over(&entry));

    let (link, place) = split(window, &m.wire("table_word", mux(&writing, &write.word, &read.word)));
    let link_bits = index_bits(window.links);
    m.output("table_valid", asking, "a request is offered");
    m.output("table_write", storing, "it writes");
    m.output("table_link", link.truncate(link_bits), "its link");
    m.output("table_entry", place, "its entry");
    m.output("table_wdata", merged, "the value to write");
    m.output("pause", &writing, "the core must take no beat, which could change the fetched entry");
    Bridge { is_read, is_written, read_done: replied & !writing, write_done, entry }
}

/// The link and the entry in a word's address.
fn split(window: Window, word: &Value) -> (Value, Value) {
    let within = word.truncate(word.width() - 1);
    (within.shift_right_floor(window.entry_bits()), within.truncate(window.entry_bits()))
}

fn holds(window: Window, word: &Value) -> Value {
    let (link, entry) = split(window, word);
    word.top_bit() & link.at_most(window.links - 1) & entry.at_most(window.entries - 1)
}
