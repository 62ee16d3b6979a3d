//! One output: its column of the crossbar, and a small FIFO that takes what is on its way when it stalls.

use arbiloom_spec::packet_switch::{FIFO_BEATS, PacketSwitch, ROOM_BEATS, START_BEATS};
use arbiloom_spec::{bits_for, index_bits};

use super::choice::{Chain, choose};
use super::counter::counted;
use super::sizes::Sizes;
use crate::rtl::{BIT, Builder, Module, Operand, concat, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = format!(
        "One output. It has room while its FIFO holds under {ROOM_BEATS} beats; the rest of the {FIFO_BEATS} are \
         for those that are on their way by the time that an input hears otherwise."
    );
    let mut m = Builder::new("output", doc);
    let (beat, id) = (Sizes::of(spec).beat, unsigned(index_bits(spec.inputs)));
    let beats = m.input(
        "beats",
        unsigned(spec.inputs * beat.width),
        "what each input has read; the second four of each eight, a clock later",
    );
    let sending =
        m.input("sending", unsigned(spec.inputs), "the input whose next beat is for this output, if any");
    let ready = m.input("tready", BIT, "the beat on offer is taken");

    m.section("The crossbar");
    let source =
        m.tree("next_source", spec.inputs, |i| Operand::typed(i, id).only_if(sending.bit(i)), |a, b| a | b);
    let source = m.delay("crossing_source", source);
    let source = m.delay("source", source);
    let [is_crossing, arrives] = ["is_crossing", "arrives"].map(|name| m.register(name, BIT));
    let chosen = choose(&mut m, &beats.fields(beat.width), &sending, Chain::Cut);
    let crossed = m.wire("crossed", concat([chosen, source]));
    m.next(&is_crossing).reset(0).otherwise(sending.any());
    m.next(&arrives).reset(0).otherwise(is_crossing);

    m.section("The FIFO");
    let fifo = m.memory("fifo", crossed.ty(), FIFO_BEATS, None);
    let [head, tail] = ["head", "tail"].map(|name| m.register(name, fifo.address));
    let count = m.register("count", unsigned(bits_for(FIFO_BEATS as u64 - 1)));
    let [has_beat, has_room, valid] = ["has_beat", "has_room", "offering"].map(|name| m.register(name, BIT));
    let offer = m.register("offer", crossed.ty());
    let moves = m.wire("moves", !&valid | ready);
    let leaves = m.wire("leaves", &moves & &has_beat);
    m.write(fifo, &arrives, &tail, crossed);
    m.next(&tail).reset(0).when(&arrives, &tail + 1);
    m.next(&head).reset(0).when(&leaves, &head + 1);
    m.next(&count).reset(0).otherwise(counted(&count, &arrives, &leaves));
    m.next(&has_beat).reset(0).otherwise(arrives | count.slice(1..count.width()).any() | &has_beat & !&moves);
    m.next(&has_room).reset(1).otherwise(!count.shift_right_floor(ROOM_BEATS.ilog2() as usize).any());
    m.next(&valid).reset(0).when(&moves, &has_beat);
    let clears = m.reset() | &moves & !has_beat;
    m.next(&offer).when(clears, 0).when(moves, fifo.read(head));

    m.output("tvalid", valid, "a beat is offered");
    m.output("beat", offer.truncate(beat.width), "tdata, tkeep, tuser and tlast, from the low bits up");
    m.output("tid", offer.part(beat.width, id.width), "the input that it came from");
    m.output("room", has_room, "it can take another page of the frame in hand");
    let can_start = m.register("can_start", BIT);
    m.next(&can_start).reset(1).otherwise(count.less_than(START_BEATS));
    m.output("open", can_start, "it can take a page from a new match");
    m.finish()
}
