//! An input's way out: from a match to the addresses of a frame's beats.

use arbiloom_spec::packet_switch::{PAGE_BEATS, PacketSwitch, RELEASE_BEATS, WhenFull};

use super::sizes::{OFFSET, Sizes};
use crate::rtl::{BIT, Builder, Module, Value, bit, mux, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = format!(
        "Reads one frame for the output that it is matched to, taking each page while the one before is read. It \
         frees both ports {RELEASE_BEATS} beats before the end, or sooner if the output has no room or the frame \
         runs dry. That output then waits for it."
    );
    let mut m = Builder::new("reader", doc);
    let sizes = Sizes::of(spec);
    let matched = m.input("matched", sizes.row, "the output that it is given");
    let room = m.input("room", sizes.row, "the outputs that can take another page");
    let at_hand = m.input("at_hand", sizes.row, "the outputs whose queue would give a page");
    let head = m.input(
        "head",
        sizes.descriptor,
        "the page that it seeks: its number, its beats less one, and whether it ends the frame",
    );
    let [claimed, grows, fills, ends, passed_on] = [
        ("claimed", "the page that it took last is still being written"),
        ("grows", "and has another beat"),
        ("fills", "which is its last, but not the frame's"),
        ("ends", "or which is the frame's last"),
        ("passed_on", "its claim has passed on to the page in `head`"),
    ]
    .map(|(name, doc)| if spec.when_full == WhenFull::Wait { m.input(name, BIT, doc) } else { bit(false) });
    let flag = |m: &mut Builder, name: &str| m.register(name, BIT);
    let set = |m: &mut Builder, flag: &Value, value: Value| m.next(flag).reset(0).otherwise(value);

    m.section("Taking pages");
    let [seeking, dest, unfinished] =
        ["sought", "dest", "unfinished"].map(|name| m.register(name, sizes.row));
    let [took, restarts, between, sought_next, doubt, closing, release] =
        ["has_taken", "restarts", "between_pages", "sought_next_page", "in_doubt", "closing", "releasing"]
            .map(|name| flag(&mut m, name));
    let (taken, is_seeking) = (m.register("taken", sizes.descriptor), m.wire("is_seeking", seeking.any()));
    m.comment("The beats that it may read, besides the first of a page that it took a clock ago.");
    let left = m.register("left", unsigned(OFFSET.width + 1));
    let has_left = m.wire("has_left", left.any());
    let has_room = m.delay("has_room", (&dest & room).any());
    let seeks = m.wire("seeks", &between & &has_room & !left.top_bit());
    let parks = m.wire("parks", &between & !&has_room & left.at_most(RELEASE_BEATS + 1));
    let continuing = m.wire("continuing", &sought_next & !&took);
    let gives_up = m.wire("gives_up", &continuing & !&has_left);
    let page_ends_frame = m.wire("page_ends_frame", taken.top_bit());
    let is_final = m.wire("is_final", &closing | &took & &page_ends_frame | ends);
    let page_is_full = &took & !claimed & !page_ends_frame | fills;
    m.next(&seeking)
        .reset(0)
        .otherwise(matched | dest.only_if(&seeks) | (&seeking & !&at_hand).only_if(!&gives_up));
    m.next(&dest).reset(0).when(&is_seeking, &seeking);
    m.next(&taken).when(is_seeking | passed_on, head);
    m.next(&restarts).otherwise(!&continuing);
    set(&mut m, &took, (&seeking & at_hand).any());
    set(&mut m, &between, page_is_full | &between & !&seeks & !&parks);
    set(&mut m, &sought_next, seeks | continuing & &has_left);
    set(&mut m, &doubt, gives_up);
    m.next(&unfinished).reset(0).otherwise((&unfinished | dest.only_if(&took)) & !dest.only_if(&is_final));

    m.section("Counting beats, and freeing the ports");
    let grows = grows.extend(left.width());
    let with_page =
        m.wire("with_page", &left + taken.part(sizes.page.width, OFFSET.width).extend(left.width()) + &grows);
    let without = m.wire("without_page", &left + has_left.repeat(left.width()) + grows);
    let next_left = m.wire("next_left", mux(&took, with_page, without));
    let is_near_end = m.wire("is_near_end", next_left.at_most(RELEASE_BEATS));
    m.next(&left).reset(0).otherwise(next_left);
    set(&mut m, &closing, &is_final & !&is_near_end);
    set(&mut m, &release, is_final & is_near_end | parks | doubt & !&took);

    m.section("The address of the beat that is read");
    let reads = m.wire("reads", &took | has_left);
    let (page, place) = (m.register("read_page", sizes.page), m.register("read_place", OFFSET));
    let starts_page = m.wire("starts_page", &took & restarts | &reads & place.equals(PAGE_BEATS - 1));
    let taken_page = m.output("taken_page", taken.truncate(sizes.page.width), "the page that it took last");
    m.next(&page).when(&starts_page, taken_page);
    m.next(&place).when(&starts_page, 0).when(&reads, &place + 1);
    m.comment("A page is free once its first beat is read, since a writer cannot overtake the reader.");
    let freeing = flag(&mut m, "page_is_free");
    set(&mut m, &freeing, starts_page);
    let sending = m.register("reading_for", sizes.row);
    m.next(&sending).reset(0).otherwise(dest.only_if(reads));

    if spec.when_full == WhenFull::Wait {
        let can_follow = has_room & !&took & !left.top_bit() & left.slice(1..OFFSET.width).any();
        m.output(
            "can_follow",
            can_follow,
            "it has begun the page that it claimed, and has two beats or more in hand",
        );
    }
    m.output("seeking", &seeking, "the output whose queue it wants a page of");
    m.output(
        "holding",
        &unfinished | seeking | dest.only_if(&took),
        "the outputs whose class must not change",
    );
    m.output("owed", unfinished, "the outputs that have had part of a frame");
    m.output("took", took, "it took a page a clock ago");
    m.output("releases", &release, "it is free");
    m.output("released", dest.only_if(release), "and so is this output");
    m.output("page", page, "where to read");
    m.output("place", place, "and which beat there");
    m.output("freeing", freeing, "that page may be used again");
    m.output("sending", sending, "the output that the beat is for, if there is one");
    m.finish()
}
