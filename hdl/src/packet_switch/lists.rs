//! An input's queues, as linked lists of pages.

use arbiloom_spec::packet_switch::{PacketSwitch, WhenFull};

use super::queue;
use super::sizes::{OFFSET, Sizes};
use crate::rtl::{BIT, Builder, Index, Module, Value, any, bit, concat, mux, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = format!(
        "The queues. Queue k holds class k / {0} for output k % {0}. A page's link is the descriptor of the page \
         after it: that page's number, its beats less one, and whether it ends a frame.",
        spec.outputs
    );
    let mut m = Builder::new("lists", doc);
    let (sizes, count) = (Sizes::of(spec), spec.outputs * spec.classes);
    let drops = spec.when_full == WhenFull::Drop;
    let number = |k: &Index| k / spec.outputs * (1 << spec.output_bits()) + k % spec.outputs;
    let open_queue = m.input("open_queue", sizes.queue, "the queue of the page that is being written");
    let completes = m.input("completes", BIT, "it will be complete on the next clock");
    let page = m.input("page", sizes.page, "the page that is being written");
    let (place, is_last) =
        (m.input("place", OFFSET, "its beats less one"), m.input("is_last", BIT, "it ends a frame"));
    let seeks = m.input("seeks", unsigned(count), "the reader wants a page of this queue");
    let taken_page = m.input("taken_page", sizes.page, "the page that it took a clock ago");
    let took = m.input("took", BIT, "if it took one");
    let queues = m.instances("queue", &queue::module(spec), count);
    let listed = queues.output("listed").whole();
    let has_open = m.gather("has_open", count, |_, k| open_queue.equals(number(k)));

    m.section("Joining a list");
    let (pushes, is_pushed) = (m.register("pushes", BIT), m.register("is_pushed", seeks.ty()));
    let pushed_queue = m.delay("pushed_queue", open_queue);
    m.next(&pushes).reset(0).otherwise(&completes);
    m.next(&is_pushed).reset(0).otherwise(has_open.only_if(completes));
    let tails = m.memory("tails", sizes.page, 1 << sizes.queue.width, None);
    let entry = m.wire("entry", concat([&page, &place, &is_last]));
    let (mut commits, mut is_first, mut before) = (pushes.clone(), bit(true), tails.read(&pushed_queue));
    let mut shared = Vec::new();
    if drops {
        m.comment("A frame's pages are linked as they come, and join the list together once it is whole.");
        let pushed = m.register("frame_pages", sizes.count);
        let (fewer, previous) = (m.register("pages_before", sizes.count), m.register("previous", sizes.page));
        commits = m.wire("commits", &pushes & is_last);
        let restarts =
            m.input("abandons", BIT, "the frame's pages so far are given back") | &commits | m.reset();
        is_first = m.register("is_first", BIT);
        m.next(&is_first).when(&restarts, 1).when(&pushes, 0);
        m.next(&pushed).when(&restarts, 1).when(&pushes, &pushed + 1);
        m.next(&fewer).when(restarts, 0).when(&pushes, &pushed);
        m.next(&previous).when(&pushes, &page);
        before = mux(&is_first, before, previous);
        shared = vec![
            ("pushed", pushed),
            ("pushed_less_one", fewer),
            ("spare", m.input("spare", sizes.count, "the free pages")),
        ];
    }
    m.write(tails, &commits, &pushed_queue, &page);
    m.comment("The last page of an empty list may be in other use by now.");
    let links_on = m.delay("links_on", pushes & (!&is_first | (&is_pushed & &listed).any()));
    let (before, linked) = (m.delay("page_before", before), m.delay("linked", &entry));
    let mut first_entry = linked.clone();
    if drops {
        first_entry = m.register("first_entry", sizes.descriptor);
        m.next(&first_entry).when(is_first, entry);
    }
    let links = m.memory("links", sizes.descriptor, 1 << sizes.page.width, None);
    m.ram_style(links, spec.ram_style, false);
    m.write(links, links_on, before, linked);

    m.section("Each list's first page");
    let [direct_heads, fetched_heads] = ["direct_heads", "fetched_heads"]
        .map(|name| m.memory(name, sizes.descriptor, 1 << sizes.queue.width, None));
    let direct_queue = m.delay("direct_queue", &pushed_queue);
    m.write(direct_heads, queues.output("direct").whole().any(), direct_queue, first_entry);
    let sought = m.wire("sought", encode(spec, &seeks));
    let (fetching_queue, fetches) = (m.delay("fetching_queue", &sought), m.delay("fetches", took));
    let (fetched_queue, link) =
        (m.delay("fetched_queue", fetching_queue), m.delay("link", links.read(taken_page)));
    m.write(fetched_heads, fetches, fetched_queue, link);
    let is_direct = m.wire("is_direct", (&seeks & queues.output("head_is_direct").whole()).any());
    let mut head = mux(is_direct, direct_heads.read(&sought), fetched_heads.read(&sought));

    let (mut at_hand, mut is_coming) = (queues.output("head_is_known").whole(), None);
    if !drops {
        m.section("Cutting through");
        let beginning = m.input("beginning", BIT, "a frame's first beat is taken");
        let beginning_queue = m.input("beginning_queue", sizes.queue, "for this queue");
        let is_open = m.input("is_open", BIT, "a page is being written, and is in no list yet");
        let open_extra = m.input("open_extra", OFFSET, "its beats so far, less one");
        let claimable = m.input("claimable", BIT, "on the next clock the reader may take it, if it is first");
        let begins = m.gather("begins", count, |_, k| beginning_queue.equals(number(k)));
        let may_claim = m.register("may_claim", seeks.ty());
        m.next(&may_claim).when(!claimable, 0).otherwise(&has_open & !&listed & !&is_pushed);
        m.output("claims", (&seeks & &may_claim).any(), "it takes the open page");
        is_coming = Some(m.wire("is_coming", begins.only_if(beginning) | has_open.only_if(is_open)));
        head = mux((&seeks & listed).any(), head, concat([page, open_extra, bit(false)]));
        at_hand = at_hand | may_claim;
    }
    m.each("each_queue", count, |m, k| {
        let queue = m.place(&queues, k);
        m.connect(&queue, "push", if drops { &commits & is_pushed.bit(k) } else { is_pushed.bit(k) });
        m.connect(&queue, "seeks", seeks.bit(k));
        is_coming.iter().for_each(|is_coming| m.connect(&queue, "is_coming", is_coming.bit(k)));
        shared.iter().for_each(|(port, value)| m.connect(&queue, port, value));
    });
    m.output("at_hand", at_hand, "the queues that would give the reader a page on this clock");
    m.output("head", head, "the descriptor of the one that it seeks");
    m.output("wanted", queues.output("wanted").whole(), "the queues that would soon");
    m.output("counts", queues.output("count").whole(), "each list's pages");
    if drops {
        let rows = queues.output("crowded").whole().fields(spec.outputs);
        let by_number = concat(rows.iter().map(|row| row.extend(1 << spec.output_bits())));
        m.output(
            "crowded",
            by_number.extend(1 << sizes.queue.width),
            "the queues that may not grow, by tdest",
        );
    }
    m.finish()
}

/// The number of the one queue that is high.
fn encode(spec: &PacketSwitch, queues: &Value) -> Value {
    let number = |k: usize| ((k / spec.outputs) << spec.output_bits()) | (k % spec.outputs);
    let with_bit = |place: usize| {
        let mask = concat((0..queues.width()).map(|k| bit(number(k) >> place & 1 == 1)));
        any([queues & mask])
    };
    concat((0..spec.dest_bits()).map(with_bit))
}
