//! One virtual output queue's counts and flags. Its pages are linked in RAM.

use arbiloom_spec::packet_switch::{LINK_CLOCKS, PacketSwitch, WhenFull};

use super::counter::counted;
use super::sizes::Sizes;
use crate::rtl::{BIT, Builder, Module, bit, concat, mux, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = "One queue's length, and whether the descriptor of its first page is at hand. That comes straight \
               from the writer if the list was empty, and otherwise from the link of the page before it.";
    let mut m = Builder::new("queue", doc);
    let sizes = Sizes::of(spec);
    let push = m.input("push", BIT, "pages join the list");
    let seeks = m.input("seeks", BIT, "the reader wants its first page");
    let (count, listed) = (m.register("pages", sizes.count), m.register("has_pages", BIT));
    let [has_head, is_direct] = ["has_head", "is_direct"].map(|name| m.register(name, BIT));
    let pop = m.wire("pop", seeks & &has_head);

    let (next_count, is_coming) = match spec.when_full {
        WhenFull::Wait => {
            let is_coming = m.input("is_coming", BIT, "a page for it is being written");
            (counted(&count, &push, &pop), is_coming | &push)
        }
        WhenFull::Drop => {
            let pushed = m.input("pushed", sizes.count, "how many");
            let fewer = m.input("pushed_less_one", sizes.count, "and one less");
            let spare = m.input("spare", sizes.count, "the free pages");
            let crowded = m.delay("is_crowded", count.at_least(spare));
            m.output("crowded", crowded, "it may not grow");
            (&count + mux(&push, mux(&pop, fewer, pushed), pop.repeat(count.width())), bit(false))
        }
    };
    let has_more = m.wire("has_more", count.slice(1..count.width()).any());
    let stays_listed = m.wire("stays_listed", mux(&pop, &has_more, &listed));
    m.next(&count).reset(0).otherwise(next_count);
    m.next(&listed).reset(0).otherwise(&push | &stays_listed);

    let [direct, wanted] = ["goes_direct", "is_wanted"].map(|name| m.register(name, BIT));
    let fetching = m.register("fetching", unsigned(LINK_CLOCKS));
    m.next(&direct).reset(0).otherwise(push & !stays_listed);
    m.next(&fetching).reset(0).otherwise(concat([&pop & has_more, fetching.truncate(LINK_CLOCKS - 1)]));
    m.next(&has_head).reset(0).otherwise(&direct | fetching.top_bit() | &has_head & !&pop);
    m.next(&is_direct).reset(0).otherwise(&direct | &is_direct & !pop);
    m.next(&wanted).reset(0).otherwise(is_coming | &listed);
    m.output("count", count, "the pages in the list");
    m.output("listed", listed, "there are some");
    m.output("direct", direct, "those that joined a clock ago are the first");
    m.output("head_is_known", has_head, "the first page's descriptor is at hand");
    m.output("head_is_direct", is_direct, "it came from the writer");
    m.output("wanted", wanted, "the reader would find a page, at once or soon");
    m.finish()
}
