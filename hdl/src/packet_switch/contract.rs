//! What the switch promises at its ports, as a module that only watches them.

use arbiloom_spec::packet_switch::{FIFO_BEATS, PAGE_BEATS, PacketSwitch, STORED_FRAME_CLOCKS, WhenFull};
use arbiloom_spec::{Described, bits_for, index_bits};

use crate::rtl::{BIT, Builder, Claim, Module, Value, bit, concat, mux, unsigned};

/// From a frame's last beat to `dropped`, in a switch that drops.
const VERDICT_CLOCKS: usize = 2;

/// One stream on one clock.
struct Stream {
    valid: Value,
    moves: Value,
    /// `tdata`, `tkeep`, `tuser` and `tlast`, from the low bits up.
    beat: Value,
    /// `tdest` or `tid`.
    tag: Value,
}

pub fn module(spec: &PacketSwitch) -> Module {
    let doc = "What the switch promises at its ports. The prover picks an input, an output and a class to watch, so \
               what holds for those holds for all. The first clock must be a reset; nothing else is assumed.";
    let mut m = Builder::new("contract", doc);
    for port in spec.ports().iter() {
        m.input(&port.name, unsigned(port.width), &port.doc);
    }
    let input = m.free("watched_input", unsigned(index_bits(spec.inputs)), true);
    let dest = m.free("watched_dest", unsigned(spec.dest_bits()), true);
    let output = dest.truncate(spec.output_bits());
    let started = m.register("started", BIT);
    m.next(&started)
        .initially(0)
        .otherwise(input.at_most(spec.inputs - 1) & output.at_most(spec.outputs - 1));
    let source = Stream::at(&mut m, spec, ["s", "tdest"], &input, spec.dest_bits());
    let sink = Stream::at(&mut m, spec, ["m", "tid"], &output, input.width());

    m.section("The output");
    let offer = m.wire("offer", concat([&sink.valid, &sink.beat, &sink.tag]));
    let (refused, before) = (m.register("refused", BIT), m.delay("offer_before", &offer));
    m.next(&refused).reset(0).otherwise(&sink.valid & !&sink.moves);
    m.property(Claim::Assert, "beat_holds_still", (&started & refused).implies(offer.equals(before)));
    let sender = frame_tag(&mut m, "sender", &sink);
    m.property(
        Claim::Assert,
        "frames_are_not_interleaved",
        (&started & &sink.valid).implies(sender.equals(&sink.tag)),
    );

    m.section("The watched beats");
    let frame_dest = frame_tag(&mut m, "frame_dest", &source);
    let enters = m.wire("enters", &source.moves & frame_dest.equals(&dest));
    let mut leaves = &sink.moves & sink.tag.equals(&input);
    let mut counts = started;
    if spec.classes > 1 {
        m.comment(
            "No output shows a class. So beats are followed for as long as their low bits have told it.",
        );
        let is_labelled = m.register("is_labelled", BIT);
        let class = |dest: &Value| dest.shift_right_floor(spec.output_bits());
        let label = |stream: &Stream| stream.beat.truncate(index_bits(spec.classes));
        m.next(&is_labelled).reset(1).when(&source.moves & label(&source).differs(class(&frame_dest)), 0);
        (leaves, counts) = (leaves & label(&sink).equals(class(&dest)), counts & is_labelled);
    }
    let leaves = m.wire("leaves", leaves);
    let (enters, beat, dropped) = match spec.when_full {
        WhenFull::Wait => (enters, source.beat, bit(false)),
        WhenFull::Drop => {
            m.comment("Beats are counted late, so that a frame's last meets its verdict.");
            let late = (1..=VERDICT_CLOCKS).fold(concat([enters, source.beat]), |sooner, clocks| {
                let later = m.register(&format!("entering_{clocks}"), sooner.ty());
                m.next(&later).reset(0).otherwise(sooner);
                later
            });
            (late.bit(0), late.shift_right_floor(1), late.bit(0) & m.port("dropped").field_at(&input, 1))
        }
    };
    follow(&mut m, spec, &counts, [&enters, &dropped, &leaves], [&beat, &sink.beat]);
    m.finish()
}

/// Counts the watched beats that are inside, and follows any one of them through.
fn follow(
    m: &mut Builder,
    spec: &PacketSwitch,
    counts: &Value,
    [enters, dropped, leaves]: [&Value; 3],
    [entering, leaving]: [&Value; 2],
) {
    let ty = unsigned(bits_for((spec.pages * PAGE_BEATS + 2 * FIFO_BEATS) as u64));
    m.comment("The beats that have entered and not left, and those of them whose frame has ended.");
    let [inside, whole] = ["inside_beats", "whole_beats"].map(|name| m.register(name, ty));
    let (remaining, ends) =
        (m.wire("remaining", &inside - leaves.extend(ty.width)), enters & entering.top_bit());
    let still_whole = m.wire("still_whole", &whole - (leaves & whole.any()).extend(ty.width));
    m.next(&inside).reset(0).when(dropped, &still_whole).otherwise(&remaining + enters.extend(ty.width));
    m.next(&whole).reset(0).when(&ends & !dropped, &remaining + 1).otherwise(still_whole);
    let may_leave = if spec.when_full == WhenFull::Drop { &whole } else { &inside };
    m.property(Claim::Assert, "no_beat_is_repeated", (counts & leaves).implies(may_leave.any()));

    let pick = m.free("pick", BIT, false);
    let (following, ahead) = (m.register("following", BIT), m.register("ahead", ty));
    let (kept, picked) =
        (m.register("followed_beat", entering.ty()), m.wire("picked", enters & pick & !&following));
    let is_due = m.wire("due", &following & !ahead.any() & leaves);
    let is_lost = dropped & (&picked | ahead.at_least(&whole));
    m.next(&following).reset(0).when(is_lost | &is_due, 0).when(&picked, 1);
    m.next(&ahead).when(&picked, remaining).when(leaves, &ahead - 1);
    m.next(&kept).when(picked, entering);
    m.property(
        Claim::Assert,
        "no_beat_is_lost_or_reordered",
        (counts & &is_due).implies(leaving.equals(kept)),
    );
    m.property(Claim::Cover, "followed_beat_leaves", counts & is_due);

    m.comment("An output may wait for the rest of a frame. Otherwise, while a whole one is inside, some beat must come.");
    let unfinished = m.register("unfinished", unsigned(spec.inputs));
    let moves = m.wire("moves", m.port("s_axis_tvalid") & m.port("s_axis_tready"));
    let next = &unfinished & !&moves | moves & !m.port("s_axis_tlast");
    m.next(&unfinished).reset(0).otherwise(next);
    let is_idle = m.wire("idle", whole.any() & !unfinished.any() & !m.port("m_axis_tvalid").any());
    let idled = m.register("idled", unsigned(bits_for(STORED_FRAME_CLOCKS as u64 + 1)));
    m.next(&idled).reset(0).when(is_idle, &idled + 1).otherwise(0);
    m.property(Claim::Assert, "no_frame_is_stranded", counts.implies(idled.at_most(STORED_FRAME_CLOCKS)));
}

impl Stream {
    fn at(
        m: &mut Builder,
        spec: &PacketSwitch,
        [side, tag]: [&str; 2],
        number: &Value,
        tag_bits: usize,
    ) -> Self {
        let signal =
            |m: &Builder, name: &str, bits| m.port(&format!("{side}_axis_{name}")).field_at(number, bits);
        let beat = concat(spec.beat_fields().map(|(name, bits)| signal(m, name, bits)));
        Self {
            valid: m.wire(&format!("{side}_valid"), signal(m, "tvalid", 1)),
            moves: m.wire(&format!("{side}_moves"), signal(m, "tvalid", 1) & signal(m, "tready", 1)),
            beat: m.wire(&format!("{side}_beat"), beat),
            tag: m.wire(&format!("{side}_tag"), signal(m, tag, tag_bits)),
        }
    }
}

/// The tag that the stream's present frame began with.
fn frame_tag(m: &mut Builder, name: &str, stream: &Stream) -> Value {
    let is_under_way = m.register(&format!("{name}_is_known"), BIT);
    let first = m.register(&format!("first_{name}"), stream.tag.ty());
    m.next(&is_under_way).reset(0).when(&stream.moves, !stream.beat.top_bit());
    m.next(&first).when(!&is_under_way, &stream.tag);
    m.wire(name, mux(is_under_way, first, &stream.tag))
}
