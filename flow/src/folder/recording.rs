//! A short run of the model, kept as the changes on its ports.

use arbiloom_sim::{Bench, Frame, Pin};
use arbiloom_spec::{Design, Result};
use itertools::Itertools;

use crate::cosim::clocks_to_reach;

/// A run ends at this many clocks or hexadecimal digits, but not before its first answer, nor before it
/// has reached each of the core's parts.
const CLOCKS: usize = 1000;
const DIGITS: usize = 64 << 10;
/// Where it ends even so.
const CLOCK_LIMIT: usize = 1 << 20;
const DIGIT_LIMIT: usize = 4 << 20;
const CHANNELS: [[&str; 2]; 3] = [["in_", "out_"], ["s_axis_t", "m_axis_t"], ["s00_axis_t", "m00_axis_t"]];

pub struct Recording {
    /// The clocks on which a port changes. Every port is low before the first.
    pub steps: Vec<Step>,
    pub clocks: usize,
    /// The whole answers in it.
    pub answers: usize,
    /// The core's parts that none of them used.
    pub unreached: Vec<&'static str>,
    /// What the names of its two handshakes start with, if it has them. A switch has a bit for each port.
    pub channels: Option<[&'static str; 2]>,
    /// The clocks on which the first answered problem's beats were taken, and then its answer's.
    pub first_beats: [Vec<usize>; 2],
}

pub struct Step {
    pub clock: usize,
    /// A port's place, and its new value in hexadecimal.
    pub changes: Vec<(usize, String)>,
}

impl Recording {
    pub fn of(design: &Design) -> Result<Self> {
        let (mut bench, ports, beats) = (Bench::of(design, None)?, design.ports(), design.bus.beats);
        let pins = ports.iter().map(|port| Pin::new(&ports, &port.name)).collect_vec();
        let handshake =
            |channel| ["valid", "ready"].map(|name| Pin::new(&ports, &format!("{channel}{name}")));
        let has = |channel: &str| {
            ["valid", "ready"].iter().all(|it| ports.find(&format!("{channel}{it}")).is_some())
        };
        let channels = CHANNELS.into_iter().find(|channels| channels.iter().all(|channel| has(channel)));
        let (rst, handshakes) = (Pin::new(&ports, "rst"), channels.map(|channels| channels.map(handshake)));
        let mut run = Self {
            steps: Vec::new(),
            clocks: 0,
            answers: 0,
            unreached: Vec::new(),
            channels,
            first_beats: Default::default(),
        };
        let (mut previous, mut digits, mut answer_beats) = (Frame::new(&ports), 0, 0);
        let needed = clocks_to_reach(design, Bench::of(design, None)?, true)? as usize;
        while run.clocks < CLOCKS && digits < DIGITS
            || run.clocks < needed && digits < DIGIT_LIMIT
            || channels.is_some() && run.answers == 0 && run.clocks < CLOCK_LIMIT
        {
            let (frame, clock) = (bench.clock()?, run.clocks);
            let changed = pins.iter().positions(|&pin| frame.words(pin) != previous.words(pin));
            let changes = changed.map(|port| (port, frame.hex(pins[port]))).collect_vec();
            digits += changes.iter().map(|(_, value)| value.len()).sum::<usize>();
            run.steps.extend((!changes.is_empty()).then_some(Step { clock, changes }));

            let moves = handshakes
                .map(|both| both.map(|[valid, ready]| frame.words(valid)[0] & frame.words(ready)[0] != 0));
            let moves = moves.unwrap_or_default();
            for (clocks, moves) in run.first_beats.iter_mut().zip(moves).filter(|_| run.answers == 0) {
                clocks.extend((moves && clocks.len() < beats).then_some(clock));
                clocks.retain(|_| !frame.is_high(rst));
            }
            answer_beats = if frame.is_high(rst) { 0 } else { answer_beats + usize::from(moves[1]) };
            run.answers += answer_beats / beats;
            answer_beats %= beats;
            previous.clone_from(frame);
            run.clocks += 1;
        }
        Ok(Self { unreached: bench.model.parts().unreached(), ..run })
    }

    /// A port's value on a clock, in hexadecimal without leading zeros.
    pub fn value(&self, port: usize, clock: usize) -> &str {
        let earlier = &self.steps[..self.steps.partition_point(|step| step.clock <= clock)];
        let latest = earlier.iter().rev().flat_map(|step| &step.changes).find(|(place, _)| *place == port);
        latest
            .map(|(_, digits)| digits.trim_start_matches('0'))
            .filter(|digits| !digits.is_empty())
            .unwrap_or("0")
    }
}
