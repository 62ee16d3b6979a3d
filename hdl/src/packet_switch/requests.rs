//! Which inputs one output would take a frame from.

use arbiloom_spec::bits_for;
use arbiloom_spec::packet_switch::{MOST_PASSES, PacketSwitch};

use crate::rtl::{BIT, Builder, Module, Value, bit, mux, tree, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = "An output that has had part of a frame waits for the rest. Otherwise it asks the inputs that have one \
               for it. It watches one input after another, and keeps itself for one that waits a whole period in vain.";
    let mut m = Builder::new("requests", doc);
    let (column, by_class) = (unsigned(spec.inputs), unsigned(spec.inputs * spec.classes));
    let wanted = m.input("wanted", by_class, "by class and then by input, the queues that have a page");
    let served = m.input("is_served", by_class, "likewise, the class that each input would send");
    let owed = m.input("owed", column, "the input that owes it the rest of a frame, if any");
    let paired = m.input("paired", column, "the input that it has just been matched to, if any");
    let room = m.input("room", BIT, "it can take another page");
    let tick = m.input("tick", BIT, "a period ends");

    let contending = m.wire("contenders", most_urgent(spec, &wanted));
    let (watched, is_waiting) = (m.register("watched", column), m.register("is_waiting", BIT));
    let overdue = m.register("is_overdue", BIT);
    let is_content = m.wire("is_content", !(&watched & &contending & !&paired).any());
    let moves_on = m.wire("moves_on", &tick & !&is_waiting);
    m.next(&watched).reset(1).when(&moves_on, watched.rotate_up(1));
    m.next(&is_waiting).reset(0).when(moves_on, 1).when(&is_content, 0);
    m.next(&overdue).reset(0).when(is_content, 0).when(tick & is_waiting, 1);

    let is_bound = m.wire("is_bound", owed.any());
    let resuming = owed & tree((&wanted & served).fields(spec.inputs), |a, b| a | b);
    let (mut starting, mut insists) = (&contending & (watched | !overdue.repeat(spec.inputs)), bit(false));
    if spec.classes > 1 {
        let at_hand;
        (at_hand, insists) = without_idling(&mut m, spec, &wanted, &contending, &paired);
        starting = mux(&overdue | &insists, starting, at_hand);
    }
    let starting = starting.only_if(!&is_bound);
    let (request, is_pressing) = (m.register("allowed", column), m.register("is_pressing", BIT));
    m.next(&request).reset(0).otherwise((resuming | starting).only_if(&room));
    m.next(&is_pressing).otherwise(is_bound | overdue | insists);
    m.output("request", request, "the inputs that it would take a page from");
    m.output("pressing", is_pressing, "it waits for those, and they should come first");
    if spec.guide.is_some() {
        m.output("contending", contending.only_if(room), "the inputs that it would choose among, once free");
    }
    if spec.guide.is_some() && spec.classes > 1 {
        let classes = wanted.fields(spec.inputs).into_iter().enumerate().rev();
        let ty = unsigned(bits_for(spec.classes as u64 - 1));
        let class = classes.fold(ty.zero(), |less_urgent, (class, inputs)| {
            mux(inputs.any(), ty.constant(class as i64), less_urgent)
        });
        m.output("urgent_class", class, "their class");
    }
    m.finish()
}

/// The inputs that have a page of the most urgent class in `wanted`.
fn most_urgent(spec: &PacketSwitch, wanted: &Value) -> Value {
    let narrow = |less_urgent: Value, class: Value| &class | less_urgent.only_if(!class.any());
    wanted.fields(spec.inputs).into_iter().rev().reduce(narrow).expect("there is a class")
}

/// The inputs to ask while the most urgent one is busy, and whether it has been passed over too often for that. To wait
/// for it every time would bring back head-of-line blocking.
fn without_idling(
    m: &mut Builder,
    spec: &PacketSwitch,
    wanted: &Value,
    contending: &Value,
    paired: &Value,
) -> (Value, Value) {
    let free = m.input("free_inputs", contending.ty(), "the inputs that will be free on the next clock");
    let mut at_hand = most_urgent(spec, &m.wire("wanted_by_free", wanted & free.repeat(spec.classes)));
    if spec.guide.is_some() {
        let advised = m.input("advised", contending.ty(), "the input that the guide pairs it with");
        at_hand = at_hand | advised & tree(wanted.fields(spec.inputs), |a, b| a | b);
    }
    let passes = m.register("passes", unsigned(bits_for(MOST_PASSES.into())));
    let insists = m.wire("insists", passes.equals(MOST_PASSES));
    m.next(&passes).reset(0).when((paired & contending).any(), 0).when(paired.any() & !&insists, &passes + 1);
    (m.wire("at_hand", at_hand), insists)
}
