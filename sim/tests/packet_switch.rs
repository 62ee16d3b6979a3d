//! What the packet switch promises, shown on its model.

use std::collections::{HashMap, VecDeque};

use arbiloom_sim::packet_switch::{Beat, SwitchModel};
use arbiloom_sim::{Parts, random};
use arbiloom_spec::packet_switch::{
    FIRST_BEAT_CLOCKS, MOST_PASSES, PAGE_BEATS, PacketSwitch, STORED_FRAME_CLOCKS,
};
use arbiloom_spec::{Core, Design};
use itertools::{Itertools, iproduct};
use rand::RngExt;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Tag {
    frame: usize,
    beat: usize,
    beats: usize,
    dest: u8,
}

#[derive(Debug)]
struct Left {
    input: usize,
    tag: Tag,
    /// The clocks of its first and last beat.
    clocks: [usize; 2],
}

/// Sources with lists of frames, and sinks that check that frames come whole and in order.
struct Rig {
    spec: PacketSwitch,
    switch: SwitchModel<Tag>,
    sources: Vec<VecDeque<Beat<Tag>>>,
    frames: usize,
    now: usize,
    open: Vec<Option<Left>>,
    latest: HashMap<(usize, u8), usize>,
    left: Vec<Left>,
    dropped: usize,
    stalls: usize,
}

impl Rig {
    fn new(settings: &str) -> Self {
        let Core::PacketSwitch(spec) = Design::example("packet-switch", settings).core else {
            unreachable!()
        };
        let mut rig = Self {
            switch: SwitchModel::new(&spec),
            sources: vec![VecDeque::new(); spec.inputs],
            open: (0..spec.outputs).map(|_| None).collect(),
            spec: *spec,
            frames: 0,
            now: 0,
            latest: HashMap::new(),
            left: Vec::new(),
            dropped: 0,
            stalls: 0,
        };
        rig.run(2, u32::MAX);
        rig.now = 0;
        rig
    }

    fn send(&mut self, input: usize, dest: usize, beats: usize, count: usize) {
        for frame in self.frames..self.frames + count {
            let tag = |beat| Tag { frame, beat, beats, dest: dest as u8 };
            let beat =
                |at| Beat { dest: dest as u8, is_last: at + 1 == beats, is_bad: false, payload: tag(at) };
            self.sources[input].extend((0..beats).map(beat));
        }
        self.frames += count;
    }

    fn run(&mut self, clocks: usize, sinks: u32) {
        (0..clocks).for_each(|_| self.clock(u32::MAX, sinks));
    }

    fn clock(&mut self, sources: u32, sinks: u32) {
        for output in (0..self.spec.outputs).filter(|output| sinks >> output & 1 == 1) {
            let Some(beat) = self.switch.offer(output) else { continue };
            let (input, tag) = (usize::from(beat.input), beat.payload);
            assert_eq!(usize::from(tag.dest) % (1 << self.spec.output_bits()), output);
            let before = self.open[output].take();
            match &before {
                Some(before) => assert_eq!(tag, Tag { beat: before.tag.beat + 1, ..before.tag }),
                None => assert!(
                    tag.beat == 0 && self.latest.insert((input, tag.dest), tag.frame) < Some(tag.frame)
                ),
            }
            let frame = Left { input, tag, clocks: [before.map_or(self.now, |it| it.clocks[0]), self.now] };
            if tag.beat + 1 == tag.beats { self.left.push(frame) } else { self.open[output] = Some(frame) }
        }
        let offers = (0..self.spec.inputs).map(|input| {
            let offer = self.sources[input].front().copied().filter(|_| sources >> input & 1 == 1);
            match offer {
                Some(_) if self.switch.is_ready(input) => drop(self.sources[input].pop_front()),
                _ => self.stalls += usize::from(offer.is_some()),
            }
            offer
        });
        let offers = offers.collect_vec();
        self.dropped += self.switch.dropped().count_ones() as usize;
        self.switch.tick(|input, _| offers[input], sinks, &mut Parts::default());
        self.now += 1;
    }

    fn left_for(&self, dest: usize) -> impl Iterator<Item = &Left> {
        self.left.iter().filter(move |frame| usize::from(frame.tag.dest) == dest)
    }
}

#[test]
fn frames_of_any_length_arrive_whole_through_pauses_and_no_page_leaks() {
    let shapes = [
        "ports=2 buffer_bytes=128",
        "ports=5 classes=3 buffer_bytes=1000",
        "inputs=1 outputs=3",
        "inputs=4 outputs=1 buffer_bytes=512",
        "buffer_bytes=2048",
    ];
    for (seed, (shape, mode)) in iproduct!(shapes, ["wait", "drop"]).enumerate() {
        let (mut rig, mut random) =
            (Rig::new(&format!("{shape} when_full={mode} patience=50")), random::stream(seed as u64, 0));
        let (inputs, outputs, pages) = (rig.spec.inputs, rig.spec.outputs, rig.spec.pages);
        for (input, _) in iproduct!(0..inputs, 0..400) {
            let longest = [2, 9, 20, 20, 3 * pages.min(40) * PAGE_BEATS][random.random_range(0..5)];
            let dest = random.random_range(0..outputs)
                | random.random_range(0..rig.spec.classes) << rig.spec.output_bits();
            rig.send(input, dest, random.random_range(1..=longest), 1);
        }
        while rig.left.len() + rig.dropped < rig.frames {
            let [mut sources, mut sinks]: [u32; 2] = random.random();
            // Some ports stand still for a while, and others flicker.
            let (flickers, sinks_flicker): (u32, u32) = random.random();
            for _ in 0..random.random_range(1..100) {
                rig.clock(sources, sinks);
                (sources, sinks) = (
                    sources ^ flickers & random.random::<u32>(),
                    sinks ^ sinks_flicker & random.random::<u32>(),
                );
            }
            assert!(rig.now < 3_000_000, "{shape} {mode} is stuck");
        }
        assert_eq!(if mode == "wait" { rig.dropped } else { rig.stalls }, 0, "{shape} {mode}");

        // A frame of the whole buffer fits only if every page has come back.
        rig.run(50, u32::MAX);
        let before = (rig.dropped, rig.stalls);
        (0..inputs).for_each(|input| rig.send(input, 0, pages * PAGE_BEATS, 1));
        rig.run(pages * PAGE_BEATS + 10, 0);
        assert_eq!((rig.dropped, rig.stalls), before, "{shape} {mode}");
    }
}

#[test]
fn an_empty_switch_takes_the_clocks_that_it_states() {
    for (mode, clocks) in [("wait", FIRST_BEAT_CLOCKS), ("drop", 99 + STORED_FRAME_CLOCKS)] {
        let mut rig = Rig::new(&format!("when_full={mode}"));
        rig.send(3, 5, 100, 1);
        rig.run(300, u32::MAX);
        assert_eq!(rig.left[0].clocks, [clocks, clocks + 99], "{mode}");
    }
}

#[test]
fn an_output_never_idles_between_frames_of_a_page_or_more() {
    for (mode, senders, beats) in iproduct!(["wait", "drop"], 1..=3, 8..=26) {
        let mut rig = Rig::new(&format!("when_full={mode}"));
        (0..senders).for_each(|input| rig.send(input, 2, beats, 30));
        rig.run(3000, u32::MAX);
        let span = rig.left.last().unwrap().clocks[1] + 1 - rig.left[0].clocks[0];
        assert_eq!((rig.left.len(), span), (30 * senders, 30 * senders * beats), "{mode} {senders} {beats}");
    }
}

#[test]
fn an_input_never_idles_between_frames_for_different_outputs() {
    for beats in 8..=26 {
        let mut rig = Rig::new("");
        (0..60).for_each(|frame| rig.send(1, frame % 3, beats, 1));
        rig.run(3000, u32::MAX);
        assert_eq!(rig.left[59].clocks[1] + 1, FIRST_BEAT_CLOCKS + 60 * beats, "{beats}");
    }
}

#[test]
fn a_stalled_output_holds_up_no_other() {
    for mode in ["wait", "drop"] {
        let mut rig = Rig::new(&format!("when_full={mode} patience=20"));
        for _ in 0..20 {
            rig.send(0, 0, 75, 1);
            rig.send(0, 1, 75, 1);
        }
        rig.run(3300, !1);
        assert_eq!((rig.left_for(1).count(), rig.stalls, rig.dropped), (20, 0, 0), "{mode}");
    }
}

#[test]
fn a_congested_output_leaves_half_the_buffer_to_the_others() {
    let mut rig = Rig::new("when_full=drop");
    rig.send(0, 0, 8, 2000);
    rig.send(0, 1, 200 * PAGE_BEATS, 1);
    rig.run(20_000, !1);
    assert_eq!(rig.left_for(1).count(), 1);
    rig.run(5000, u32::MAX);
    assert!((256..262).contains(&rig.left_for(0).count()) && rig.left.len() + rig.dropped == rig.frames);
}

#[test]
fn a_frame_for_no_output_and_a_bad_one_are_dropped_and_counted() {
    for mode in ["wait", "drop"] {
        let mut rig = Rig::new(&format!("ports=3 when_full={mode}"));
        rig.send(0, 3, 20, 2);
        rig.send(0, 1, 20, 1);
        rig.sources[0].back_mut().unwrap().is_bad = true;
        rig.send(0, 1, 1, 1);
        rig.run(200, u32::MAX);
        assert_eq!((rig.dropped, rig.left.len()), if mode == "drop" { (3, 1) } else { (2, 2) });
    }
}

/// Inputs 0 and 1 stream to outputs 0 and 1 out of step, so input 0 and output 1 are never free together.
fn wait_across_two_streams(settings: &str, stream_class: usize) -> usize {
    let mut rig = Rig::new(&format!("ports=2 classes=2 {settings}"));
    rig.send(0, stream_class << 1, 40, 10);
    rig.send(1, 1 | stream_class << 1, 40, 1000);
    rig.send(0, stream_class << 1, 13, 1);
    rig.run(300, 0);
    rig.run(113, u32::MAX);
    rig.send(0, 1, 8, 1);
    rig.send(0, stream_class << 1, 40, 1000);
    rig.run(30_000, u32::MAX);
    rig.left_for(1).find(|frame| frame.input == 0).expect("it is served").clocks[0] - 413
}

#[test]
fn no_frame_waits_for_ever_and_an_urgent_one_is_passed_over_only_so_often() {
    for guide in ["none", "hungarian"] {
        assert!(wait_across_two_streams(&format!("guide={guide} patience=500"), 0) < 4 * 500);
        assert!(wait_across_two_streams(&format!("guide={guide}"), 1) < (MOST_PASSES as usize + 3) * 40);
    }
}

#[test]
fn a_sink_that_is_a_little_slow_never_finds_its_output_empty() {
    for (mode, period) in iproduct!(["wait", "drop"], [2, 3, 5, 10, 33]) {
        let mut rig = Rig::new(&format!("when_full={mode}"));
        rig.send(0, 1, 190, 10);
        rig.run(250, 0);
        while rig.left.len() < 10 {
            assert!(rig.switch.offer(1).is_some(), "{mode}, {period}: clock {}", rig.now);
            rig.clock(u32::MAX, if rig.now.is_multiple_of(period) { 0 } else { u32::MAX });
        }
    }
}

/// Ports that are not free on the same clock cannot follow the guide, and one odd frame is enough to part them.
#[test]
fn short_frames_keep_97_percent_of_line_rate_when_ports_fall_out_of_step() {
    let (mut rig, mut random) = (Rig::new(""), random::stream(1, 0));
    for (frame, input) in iproduct!(0..12_000, 0..8) {
        let beats = if frame % 3000 == 0 { random.random_range(8..16) } else { 8 };
        rig.send(input, random.random_range(0..8), beats, 1);
    }
    rig.run(30_000, u32::MAX);
    let before = rig.left.len();
    rig.run(60_000, u32::MAX);
    assert!(rig.left.len() - before > 58_200, "{} frames of 60,000", rig.left.len() - before);
}

#[test]
fn an_urgent_stream_takes_an_output_from_a_less_urgent_one() {
    for guide in ["none", "hungarian"] {
        let mut rig = Rig::new(&format!("ports=2 classes=2 guide={guide}"));
        rig.send(1, 2, 20, 1000);
        rig.run(3000, u32::MAX);
        let before = rig.left_for(2).count();
        rig.send(0, 0, 20, 500);
        rig.run(10_000, u32::MAX);
        assert!(rig.left_for(2).count() < before + 16, "{guide}: {}", rig.left_for(2).count() - before);
    }
}

#[test]
fn an_urgent_frame_overtakes_its_inputs_long_queue_for_another_output() {
    for guide in ["none", "hungarian"] {
        let mut rig = Rig::new(&format!("classes=2 guide={guide}"));
        rig.send(0, 8, 20, 150);
        rig.run(3100, 0);
        rig.run(500, u32::MAX);
        rig.send(0, 1, 8, 1);
        rig.run(300, u32::MAX);
        assert_eq!(rig.left_for(1).count(), 1, "{guide}");
    }
}
