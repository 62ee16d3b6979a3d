//! The counters of each stream's frames and bytes, behind AXI4-Lite.

use arbiloom_spec::bus::{METER_CLOCKS, METER_STRIDE, METER_WORDS, Side};

use super::lite::{Access, Bridge};
use crate::rtl::{BIT, Builder, Module, Value, any, bit, concat, select, tree, unsigned};

/// The bits of an address, in words, that choose among one stream's counters.
const WORD_BITS: usize = METER_WORDS.len().ilog2() as usize;

/// The core's ports that the counters of this side watch.
pub fn watched(side: &Side) -> Vec<String> {
    let signals = ["tvalid", "tready", "tkeep", "tlast"].map(|signal| side.vector(signal));
    signals.into_iter().chain(side.is_input().then(|| "dropped".into())).collect()
}

pub fn bridge(m: &mut Builder, sides: &[Side], read: &Access, write: &Access) -> Bridge {
    m.section("The counters of each stream");
    let keep_bits = sides[0].width("tkeep");
    let meter = meter(keep_bits);
    let stream = |access: &Access| access.word.shift_right_floor(WORD_BITS);
    let (mut words, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    for side in sides {
        let (letter, first) = (side.letter, (side.meter_base() / METER_STRIDE) as usize);
        let ports = watched(side).into_iter().map(|name| {
            let each = if name.ends_with("tkeep") { keep_bits } else { 1 };
            m.input(&name, unsigned(side.count * each), "the core's")
        });
        let ports: Vec<_> = ports.collect();
        let [is_read, is_written] = [("read", read), ("written", write)].map(|(name, access)| {
            m.gather(&format!("{letter}_is_{name}"), side.count, |_, i| stream(access).equals(&(i + first)))
        });
        let each = m.array_of(&format!("{letter}_words"), side.count, |m, i| {
            let meter = m.instance("meter", &meter);
            m.connect(&meter, "moves", ports[0].bit(i) & ports[1].bit(i));
            m.connect(&meter, "tkeep", ports[2].field(i, keep_bits));
            m.connect(&meter, "tlast", ports[3].bit(i));
            m.connect(&meter, "dropped", ports.get(4).map_or(bit(false), |dropped| dropped.bit(i)));
            m.connect(&meter, "is_read", is_read.bit(i));
            m.connect(&meter, "read_word", read.word.truncate(WORD_BITS));
            m.connect(&meter, "is_written", is_written.bit(i) & &write.is_due);
            m.connect(&meter, "written_word", write.word.truncate(WORD_BITS));
            meter.output("word")
        });
        words.push(m.tree(&format!("{letter}_word"), side.count, |i| each.at(i), |a, b| a | b));
        reads.push(is_read);
        writes.push(is_written);
    }
    let (is_read, is_written) = (m.wire("reads_meter", any(reads)), m.wire("writes_meter", any(writes)));
    let read_done = m.register("has_sampled", BIT);
    m.next(&read_done).reset(0).otherwise(&read.is_due & &is_read & !&read_done);
    Bridge {
        is_read,
        is_written,
        read_done,
        write_done: write.is_due.clone(),
        entry: tree(words, |a, b| a | b),
    }
}

fn meter(keep_bits: usize) -> Module {
    let doc = format!(
        "One stream's counters. Each shows an event {METER_CLOCKS} clocks later, and a write clears it."
    );
    let mut m = Builder::new("meter", doc);
    let moves = m.input("moves", BIT, "a beat moves");
    let keep = m.input("tkeep", unsigned(keep_bits), "its bytes that count");
    let last = m.input("tlast", BIT, "it ends its frame");
    let dropped = m.input("dropped", BIT, "a frame has been dropped");
    let is_read = m.input("is_read", BIT, "a read's address is one of these counters");
    let read_word = m.input("read_word", unsigned(WORD_BITS), "which");
    let is_written = m.input("is_written", BIT, "a write to one is due");
    let written_word = m.input("written_word", unsigned(WORD_BITS), "which");

    let later = |m: &mut Builder, name: &str, value: Value| {
        let register = m.register(name, value.ty());
        m.next(&register).reset(0).otherwise(value);
        register
    };
    let kept = later(&mut m, "kept", keep.only_if(&moves));
    let bytes = m.tree("kept_bytes", keep_bits, |k| kept.bit(k), |a, b| a.add_widening(&b));
    let counters = [
        ("frames", 32, later(&mut m, "has_ended", moves & last), written_word.equals(0)),
        ("drops", 32, later(&mut m, "has_dropped", dropped), written_word.equals(1)),
        ("bytes", 64, bytes, written_word.top_bit()),
    ];
    let counts = counters.map(|(name, bits, step, is_named)| {
        let step = later(&mut m, &format!("more_{name}"), step);
        let clears = m.reset() | &is_written & is_named;
        let clears = m.delay(&format!("clears_{name}"), clears);
        let count = m.register(name, unsigned(bits));
        m.next(&count).when(clears, 0).otherwise(&count + step.extend(bits));
        count
    });
    let word = m.register("sampled", unsigned(32));
    m.next(&word).when(!is_read, 0).otherwise(select(&read_word, &concat(counts).named("counts").fields(32)));
    m.output("word", word, "what was read a clock ago, or 0");
    m.finish()
}
