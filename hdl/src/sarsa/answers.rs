//! The queue that lets the pipeline run on while answers wait.

use arbiloom_spec::index_bits;

use crate::rtl::{BIT, Builder, Claim, Module, Type, unsigned};

/// `latency` counts from a beat to its answer; the push comes a clock before the answer.
pub fn module(word: Type, latency: usize) -> Module {
    let mut m = Builder::new(
        "answers",
        "Holds answers until they are taken. The pipeline never stalls: no beat is taken on the clock after an \
         answer was refused, so this queue always has room for those under way.",
    );
    let promise = m.input("promise", BIT, "a beat is taken");
    let push = m.input("push", BIT, "its answer is known");
    let answer = m.input("answer", word, "the answer");
    let ready = m.input("ready", BIT, "the oldest answer is taken, if there is one");

    let address = index_bits(latency + 1);
    let queue = m.memory("queue", word, 1 << address, None);
    m.comment("One bit more than an address tells full from empty.");
    let [head, tail] = ["head", "tail"].map(|name| m.register(name, unsigned(address + 1)));
    let valid = m.output("valid", head.differs(&tail), "an answer waits");
    let oldest =
        m.output("oldest", queue.read(head.truncate(address)).only_if(&valid), "the oldest answer, or 0");
    m.write(queue, &push, tail.truncate(address), answer);
    m.next(&tail).initially(0).reset(0).when(&push, &tail + 1);
    m.next(&head).initially(0).reset(0).when(&valid & &ready, &head + 1);
    let refused = m.register("refused", BIT);
    m.next(&refused).initially(0).reset(0).otherwise(&valid & !&ready);
    m.output("has_room", !&refused, "a beat may be taken");

    let width = address + 2;
    let under_way = m.register("under_way", unsigned(latency - 1));
    m.next(&under_way)
        .initially(0)
        .reset(0)
        .otherwise(under_way.shift_left(1).truncate(latency - 1) | promise.extend(latency - 1));
    let waiting = (&tail - &head).extend(width);
    let owed = under_way.fields(1).iter().fold(waiting, |sum, beat| sum + beat.extend(width));
    let counted = m.register("counted", unsigned(width));
    m.next(&counted)
        .initially(0)
        .reset(0)
        .otherwise(&counted + promise.extend(width) - (&valid & &ready).extend(width));
    let before = m.delay("oldest_before", &oldest);
    m.property(Claim::Assert, "answer_comes_on_time", push.equals(under_way.top_bit()));
    m.property(Claim::Assert, "no_answer_is_lost_or_repeated", counted.equals(&owed));
    m.property(Claim::Assert, "queue_never_overflows", owed.at_most(refused.extend(width) + latency));
    m.property(Claim::Assert, "answer_holds_still", refused.implies(&valid & oldest.equals(before)));
    m.property(Claim::Cover, "answer_is_taken_late", refused & ready);
    m.finish()
}
