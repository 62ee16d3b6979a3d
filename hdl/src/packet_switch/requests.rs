//! Which inputs one output would take a frame from.

use arbiloom_spec::packet_switch::PacketSwitch;

use crate::rtl::{BIT, Builder, Module, Value, tree, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = "An output that has had part of a frame waits for the rest. Otherwise it takes the most urgent class \
               that waits for it. It watches one input after another, and keeps itself for one that waits a \
               whole period in vain.";
    let mut m = Builder::new("requests", doc);
    let (column, by_class) = (unsigned(spec.inputs), unsigned(spec.inputs * spec.classes));
    let wanted = m.input("wanted", by_class, "by class and then by input, the queues that have a page");
    let served = m.input("is_served", by_class, "likewise, the class that each input would send");
    let owed = m.input("owed", column, "the input that owes it the rest of a frame, if any");
    let paired = m.input("paired", column, "the input that it has just been matched to, if any");
    let room = m.input("room", BIT, "it can take another page");
    let tick = m.input("tick", BIT, "a period ends");

    let narrow = |less_urgent: Value, class: Value| &class | less_urgent.only_if(!class.any());
    let contending = wanted.fields(spec.inputs).into_iter().rev().reduce(narrow).expect("there is a class");
    let contending = m.wire("contenders", contending);
    let (watched, is_waiting) = (m.register("watched", column), m.register("is_waiting", BIT));
    let overdue = m.register("is_overdue", BIT);
    let is_content = m.wire("is_content", !(&watched & &contending & !paired).any());
    let moves_on = m.wire("moves_on", &tick & !&is_waiting);
    m.next(&watched).reset(1).when(&moves_on, watched.rotate_up(1));
    m.next(&is_waiting).reset(0).when(moves_on, 1).when(&is_content, 0);
    m.next(&overdue).reset(0).when(is_content, 0).when(tick & is_waiting, 1);

    let is_bound = m.wire("is_bound", owed.any());
    let resuming = owed & tree((wanted & served).fields(spec.inputs), |a, b| a | b);
    let starting = (&contending & (watched | !overdue.repeat(spec.inputs))).only_if(!&is_bound);
    let (request, is_pressing) = (m.register("allowed", column), m.register("is_pressing", BIT));
    m.next(&request).reset(0).otherwise((resuming | starting).only_if(&room));
    m.next(&is_pressing).otherwise(is_bound | overdue);
    m.output("request", request, "the inputs that it would take a page from");
    m.output("pressing", is_pressing, "it waits for that one input");
    if spec.guide.is_some() {
        m.output("contending", contending.only_if(room), "the inputs that it would choose among, once free");
    }
    m.finish()
}
