//! An input's way in: which beats are kept, and in which page.

use arbiloom_spec::index_bits;
use arbiloom_spec::packet_switch::{PAGE_BEATS, PacketSwitch, WhenFull};

use super::counter::counted;
use super::sizes::{OFFSET, Sizes};
use crate::rtl::{BIT, Builder, Module, Value, bit, concat, mux, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = "Takes beats and gives each a place in the buffer. Pages are counted out as beats come, and their \
               numbers follow from the free list two clocks later; a name that ends in a digit is that many \
               clocks after its beat.";
    let mut m = Builder::new("writer", doc);
    let (sizes, drops) = (Sizes::of(spec), spec.when_full == WhenFull::Drop);
    let mut valid = m.input("tvalid", BIT, "a beat is offered");
    let mut beat = m.input("beat", sizes.beat, "tdata, tkeep, tuser and tlast, from the low bits up");
    let mut dest = m.input("tdest", sizes.queue, "where its frame goes");
    let crowded =
        drops.then(|| m.input("crowded", unsigned(1 << sizes.queue.width), "the queues that may not grow"));
    let freeing = m.input("freeing", BIT, "the reader has finished with a page");
    let freed = m.input("freed", sizes.page, "which is this one");
    let claims = (!drops).then(|| m.input("claims", BIT, "the reader takes the page that is being written"));

    m.section("The beat that is taken");
    let [mid_page, mid_frame, has_page] =
        ["mid_page", "mid_frame", "has_page"].map(|name| m.register(name, BIT));
    let may_discard = drops || spec.has_missing_outputs();
    let discarding = if may_discard { m.register("discarding", BIT) } else { bit(false) };
    let ready = if drops {
        let running = m.register("running", BIT);
        m.next(&running).reset(0).otherwise(1);
        let taken = m.register("valid_0", BIT);
        m.next(&taken).reset(0).otherwise(valid & &running);
        let (beat_0, frame_dest) = (m.delay("beat_0", beat), m.register("frame_dest", dest.ty()));
        m.next(&frame_dest).when(mux(&taken, beat_0.top_bit(), !&mid_frame), dest);
        (valid, beat, dest) = (taken, beat_0, frame_dest);
        running
    } else {
        let ready = m.wire("ready", &mid_page | &has_page | &discarding);
        valid = valid & &ready;
        ready
    };
    m.output("tready", ready, "it is taken on a clock where both are high");
    let (takes, last) = (m.wire("takes", valid), m.wire("last", beat.top_bit()));
    let (queue_1, offset) = (m.register("queue_1", sizes.queue), m.register("offset", OFFSET));
    let first_queue = m.wire("first_queue", queue_of(spec, &dest));
    let is_astray = dest.truncate(spec.output_bits()).greater_than(spec.outputs - 1) & !&mid_frame;
    let is_refused = crowded.map_or(bit(false), |crowded| {
        let is_crowded = crowded.field_at(&first_queue, 1);
        let is_bad = &last & beat.bit(spec.data_bits + spec.keep_bits());
        (is_crowded | !&has_page) & !&mid_page | is_bad
    });
    let discards = m.wire("discards", &takes & (&discarding | is_astray | is_refused));
    let keeps = m.wire("keeps", &takes & !&discards);
    let opens = m.wire("opens", &keeps & !&mid_page);
    let ends_page = m.wire("ends_page", &last | offset.equals(PAGE_BEATS - 1));
    m.next(&mid_frame).reset(0).when(&takes, !&last);
    m.next(&mid_page).reset(0).when(&takes, &keeps & !&ends_page);
    if may_discard {
        m.next(&discarding).reset(0).when(&takes, &discards & !&last);
    }
    m.next(&offset).reset(0).when(&takes, (&offset + 1).only_if(&keeps & !&last));
    m.next(&queue_1).when(&takes & !&mid_frame, &first_queue);
    let pulse = |m: &mut Builder, name: &str, value: Value| {
        let register = m.register(name, BIT);
        m.next(&register).reset(0).otherwise(value);
        register
    };
    let dropped = pulse(&mut m, "dropped_1", &discards & &last);
    m.output("dropped", dropped, "a frame has been dropped");

    m.section("The free pages");
    m.comment("The pages that have been given out since reset, and those that were free a clock ago.");
    let given = m.register("given", if drops { sizes.count } else { sizes.page });
    let spare = m.register("spare_pages", sizes.count);
    let opens_1 = pulse(&mut m, "opens_1", opens.clone());
    let next_spare = if drops {
        m.comment("A frame that is dropped gives its pages back by winding the free list back to here.");
        let [before, limit] = ["given_before_frame", "limit"].map(|name| m.register(name, sizes.count));
        m.next(&before).when(!&mid_frame, &given);
        m.next(&given).reset(0).when(&discards & &mid_frame, before).when(&opens, &given + 1);
        m.next(&limit).reset(spec.pages).when(&freeing, &limit + 1);
        m.output("spare", &spare, "the free pages");
        limit - &given
    } else {
        m.next(&given).reset(0).when(&opens, &given + 1);
        counted(&spare, &pulse(&mut m, "freeing_1", freeing.clone()), &opens_1)
    };
    m.next(&spare).reset(spec.pages).otherwise(next_spare);
    let (has_two, has_three) =
        (spare.slice(1..spare.width()).any(), spare.shift_right_floor(2).any() | spare.truncate(2).all());
    m.next(&has_page)
        .reset(0)
        .otherwise(has_three | has_two & !(&opens & &opens_1) | spare.bit(0) & !(&opens | &opens_1));
    let next_page = free_list(&mut m, spec, &given, &freeing, &freed);

    m.section("A clock later");
    let valid_1 = pulse(&mut m, "valid_1", keeps.clone());
    let closes_1 = pulse(&mut m, "closes_1", &keeps & &ends_page);
    let (beat_1, offset_1) = (m.delay("beat_1", beat), m.register("offset_1", OFFSET));
    m.next(&offset_1).when(&takes, offset);
    let mut is_listed = closes_1.clone();
    if let Some(claims) = claims {
        let claimed = m.register("is_claimed", BIT);
        let can_follow = m.input("can_follow", BIT, "the reader could go on into the frame's next page");
        m.comment(
            "A claim passes on to the next page if that starts at once, so a short last page costs no clock.",
        );
        let lapses = m.wire("lapses", &closes_1 & !(can_follow & &takes & !beat_1.top_bit()));
        m.next(&claimed).reset(0).otherwise(claims | &claimed & !&lapses);
        let passed_on = pulse(&mut m, "has_passed_on", &claimed & &opens_1);
        m.output("passed_on", passed_on, "the claim has passed on to this page");
        let claimable = &mid_page & !(m.port("tvalid") & ends_page) & !&claimed;
        is_listed = &closes_1 & !&claimed;
        m.output("beginning", keeps & !mid_frame, "a frame's first beat is taken");
        m.output("beginning_queue", first_queue, "for this queue");
        m.output(
            "is_open",
            (mid_page | &valid_1) & !&claimed,
            "a page is being written, and is in no list yet",
        );
        m.output("open_extra", &offset_1, "its beats so far, less one");
        m.output("claimable", claimable, "the reader may take it on the next clock");
        m.output("claimed", &claimed, "the reader has taken it");
        m.output("grows", &claimed & &valid_1, "and it has another beat");
        m.output("fills", &claimed & lapses & !beat_1.top_bit(), "which ends the claim, but not the frame");
        m.output("ends", claimed & closes_1 & beat_1.top_bit(), "or which ends the frame");
    }
    m.output("open_queue", queue_1, "the queue of the page that is being written");
    m.output("completes", is_listed, "it will be complete on the next clock, and join a list");

    m.section("Two clocks later");
    let page = m.register("page_2", sizes.page);
    m.next(&page).when(opens_1, next_page);
    let stores = pulse(&mut m, "valid_2", valid_1);
    let (beat_2, offset_2) = (m.delay("beat_2", beat_1), m.delay("offset_2", offset_1));
    m.output("stores", stores, "a beat is stored");
    m.output("page", &page, "in this page");
    m.output("place", &offset_2, "at this place");
    m.output("stored", &beat_2, "the beat");
    if drops {
        let abandons_1 = pulse(&mut m, "abandons_1", discards);
        let abandons_2 = pulse(&mut m, "abandons_2", abandons_1);
        m.output("abandons", abandons_2, "the frame's pages so far are given back");
    }
    m.finish()
}

/// `dest` with a class past the last taken as the last.
fn queue_of(spec: &PacketSwitch, dest: &Value) -> Value {
    if spec.classes.is_power_of_two() {
        return dest.clone();
    }
    let class = dest.slice(spec.output_bits()..dest.width());
    let last = class.ty().constant(spec.classes as i64 - 1);
    concat([dest.truncate(spec.output_bits()), mux(class.greater_than(&last), last, class)])
}

/// The page at `given` in the free list, a clock later.
fn free_list(m: &mut Builder, spec: &PacketSwitch, given: &Value, freeing: &Value, freed: &Value) -> Value {
    let bits = index_bits(spec.pages);
    m.comment("After reset the list takes in one new page on each clock that frees none, so it stays ahead.");
    let (fresh, is_filling) = (m.register("fresh_page", freed.ty()), m.register("is_filling", BIT));
    let end = m.register("list_end", freed.ty());
    let list = m.memory("free_list", freed.ty(), 1 << bits, None);
    m.ram_style(list, spec.ram_style, false);
    let adds = m.wire("adds", freeing | &is_filling);
    m.write(list, &adds, &end, mux(freeing, freed, &fresh));
    m.next(&end).reset(0).when(adds, &end + 1);
    m.next(&fresh).reset(0).when(!freeing, &fresh + 1);
    m.next(&is_filling).reset(1).when(!freeing & fresh.equals(spec.pages - 1), 0);
    m.delay("page_1", list.read(given.truncate(bits)))
}
