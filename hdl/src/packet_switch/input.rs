//! One input: its buffer, and the writer, lists and reader around it.

use arbiloom_spec::packet_switch::{PAGE_BEATS, PacketSwitch, WhenFull};

use super::sizes::Sizes;
use super::{lists, reader, writer};
use crate::rtl::{BIT, Builder, Index, Instance, Module, Value, concat, mux, tree, unsigned};

/// A block RAM of 18 kbit holds this many words of 9 bits, and twice as many of `NARROW_BITS`.
const WIDE_WORDS: usize = 2048;
const NARROW_BITS: usize = 4;

pub fn module(spec: &PacketSwitch) -> Module {
    let mut m = Builder::new("input", "One input, with a queue for each output and class in one buffer.");
    let (sizes, outputs) = (Sizes::of(spec), spec.outputs);
    m.input("tvalid", BIT, "a beat is offered");
    m.input("beat", sizes.beat, "tdata, tkeep, tuser and tlast, from the low bits up");
    m.input("tdest", sizes.queue, "where its frame goes");
    m.input("matched", sizes.row, "the output that it is given");
    m.input("room", sizes.row, "the outputs that can take another page");
    let writer = m.instance("writer", &writer::module(spec));
    let lists = m.instance("lists", &lists::module(spec));
    let reader = m.instance("reader", &reader::module(spec));
    let join = |m: &mut Builder, from: &Instance, to: &Instance, ports: &[&str]| {
        ports.iter().for_each(|port| m.connect(to, port, from.output(port)));
    };
    join(&mut m, &writer, &lists, &["open_queue", "completes", "page", "place"]);
    join(&mut m, &reader, &lists, &["took", "taken_page"]);
    join(&mut m, &lists, &reader, &["head"]);
    join(&mut m, &reader, &writer, &["freeing"]);
    m.connect(&writer, "freed", reader.output("page"));
    m.connect(&lists, "is_last", writer.output("stored").top_bit());
    if spec.when_full == WhenFull::Wait {
        let open = ["beginning", "beginning_queue", "is_open", "open_extra", "claimable"];
        join(&mut m, &writer, &lists, &open);
        join(&mut m, &lists, &writer, &["claims"]);
        join(&mut m, &writer, &reader, &["claimed", "grows", "fills", "ends", "passed_on"]);
        join(&mut m, &reader, &writer, &["can_follow"]);
    } else {
        join(&mut m, &writer, &lists, &["spare", "abandons"]);
        join(&mut m, &lists, &writer, &["crowded"]);
    }

    m.section("The class that each output would get");
    let wanted = lists.output("wanted");
    let serving = m.gather("serving", outputs, |m, j| {
        let urgent = (0..spec.classes - 1).rev().map(|class| (class, wanted.bit(j + class * outputs)));
        let last = unsigned(spec.classes).constant(1 << (spec.classes - 1));
        let top = urgent.fold(last, |top, (class, waits)| mux(waits, top.ty().constant(1 << class), top));
        if spec.classes == 1 {
            return top;
        }
        let class = m.register("served_class", top.ty());
        m.next(&class).reset(1).when(!reader.output("holding").bit(j), top);
        class
    });
    let served = |k: &Index| serving.bit(k % outputs * spec.classes + k / outputs);
    let served = m.gather("served", outputs * spec.classes, |_, k| served(k));
    m.connect(&lists, "seeks", reader.output("seeking").repeat(spec.classes) & &served);
    let at_hand = tree((lists.output("at_hand") & &served).fields(outputs), |a, b| a | b);
    m.connect(&reader, "at_hand", at_hand);
    m.connect_by_name(&writer);
    m.connect_by_name(&reader);

    m.section("The buffer");
    let address = |side: &Instance| concat([side.output("place"), side.output("page")]);
    let read = buffer(
        &mut m,
        spec,
        &writer.output("stores"),
        &address(&writer),
        &writer.output("stored"),
        &address(&reader),
    );
    // Block RAM answers late in its clock, so no logic comes before this register.
    let leaving = m.delay("beat_read", read);
    let leaving_for = m.register("read_for", sizes.row);
    m.next(&leaving_for).reset(0).otherwise(reader.output("sending"));

    for (port, doc) in
        [("tready", "it is taken on a clock where both are high"), ("dropped", "a frame has been dropped")]
    {
        m.output(port, writer.output(port), doc);
    }
    m.output("leaving", leaving, "a beat for the crossbar");
    m.output("sending", leaving_for, "the output that the next is for, if there is one");
    m.output("wanted", wanted, "by class and then by output, the queues that have a page");
    m.output("is_served", served, "likewise, the class that each output would get");
    for (port, doc) in [
        ("owed", "the outputs that have had part of a frame"),
        ("releases", "it is free"),
        ("released", "and so is this output"),
    ] {
        m.output(port, reader.output(port), doc);
    }
    if spec.guide.is_some() {
        let counts = lists.output("counts");
        let lengths = m.gather("served_counts", outputs, |_, j| {
            let of_class = |class: usize| {
                counts
                    .field(j + class * outputs, sizes.count.width)
                    .only_if(serving.bit(j * spec.classes + class))
            };
            match spec.classes {
                1 => counts.field(j, sizes.count.width),
                classes => tree((0..classes).map(of_class), |a, b| a | b),
            }
        });
        m.output("lengths", lengths, "the pages in each output's queue of that class");
    }
    m.finish()
}

/// The word at `from`, a clock later. A deep buffer is cut into narrow memories that each fill whole block RAMs,
/// or tools stack wide ones and put a multiplexer after their slow outputs.
fn buffer(
    m: &mut Builder,
    spec: &PacketSwitch,
    stores: &Value,
    to: &Value,
    beat: &Value,
    from: &Value,
) -> Value {
    let words = spec.pages * PAGE_BEATS;
    let memory = |m: &mut Builder, name: &str, bits: Value| {
        let memory = m.memory(name, bits.ty(), words, None);
        m.ram_style(memory, spec.ram_style, false);
        m.write(memory, stores, to, bits);
        m.delay(&format!("{name}_word"), memory.read(from))
    };
    if words <= WIDE_WORDS {
        return memory(m, "buffer", beat.clone());
    }
    let (slices, rest) = (beat.width() / NARROW_BITS, beat.width() % NARROW_BITS);
    let low = m.gather("buffer_words", slices, |m, i| memory(m, "buffer", beat.field(i, NARROW_BITS)));
    let high = (rest > 0).then(|| memory(m, "buffer_top", beat.part(low.width(), rest)));
    concat([low].into_iter().chain(high))
}
