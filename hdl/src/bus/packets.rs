//! The AXI4-Stream input: a queue from which the core sees only whole, well-formed packets.

use arbiloom_spec::bus::Stream;
use arbiloom_spec::index_bits;

use crate::rtl::{BIT, Builder, Module, concat, unsigned};

pub fn module(stream: &Stream) -> Module {
    let (beats, depth, layout) = (stream.beats, stream.depth(), &stream.problem);
    let doc = format!(
        "Holds each packet until its last beat. One of {beats} full beats goes on to the core; any other is \
         dropped whole."
    );
    let mut m = Builder::new("packets", doc);
    let valid = m.input("s_axis_tvalid", BIT, "a beat is offered");
    let data = m.input("s_axis_tdata", unsigned(8 * layout.bytes), "its bytes");
    let keep = m.input("s_axis_tkeep", unsigned(layout.bytes), "which of them are there");
    let last = m.input("s_axis_tlast", BIT, "it ends its packet");
    let core_ready = m.input("in_ready", BIT, "the core takes a beat");

    let address_bits = index_bits(depth);
    m.comment("Places in the queue, with one more bit to tell full from empty: head <= checked <= tail.");
    let [head, checked, tail] =
        ["head", "checked", "tail"].map(|name| m.register(name, unsigned(address_bits + 1)));
    m.comment("The rest of a malformed packet is still to come.");
    let skipping = m.register("skipping", BIT);

    let ready = m.output("s_axis_tready", (&tail ^ &head).differs(depth), "there is room");
    let beat = m.wire("beat", valid & ready);
    let due_last = m.wire("due_last", (&tail - &checked).equals(beats - 1));
    let well_formed = m.wire("well_formed", keep.all() & last.equals(due_last));
    let stored = m.wire("stored", &beat & !&skipping & &well_formed);
    let dropped = m.output("dropped", &beat & !&skipping & !&well_formed, "a packet proves malformed");
    let offered = m.output("in_valid", head.differs(&checked), "a beat of a checked packet is offered");

    m.next(&head).reset(0).when(offered & core_ready, &head + 1);
    m.next(&checked).reset(0).when(&stored & &last, &tail + 1);
    m.next(&tail).reset(0).when(&dropped, &checked).when(&stored, &tail + 1);
    m.next(&skipping).reset(0).when(beat, (&skipping | !well_formed) & !last);

    let word = concat(layout.fields.iter().map(|(byte, port)| data.slice(8 * byte..8 * byte + port.width)));
    let queue = m.memory("queue", word.ty(), depth, Some(&vec![0; depth]));
    m.write(queue, stored, tail.truncate(address_bits), word);
    let oldest = m.wire("oldest", queue.read(head.truncate(address_bits)));
    layout.fields.iter().fold(0, |low, (_, port)| {
        m.output(&port.name, oldest.slice(low..low + port.width), &port.doc);
        low + port.width
    });
    m.finish()
}
