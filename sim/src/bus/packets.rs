//! The AXI4-Stream input: beats wait until their packet has proved well formed.

use std::collections::VecDeque;

use arbiloom_spec::bus::Stream;

pub struct Packets {
    beats: usize,
    depth: usize,
    /// The beats of good packets, for the core.
    pub checked: VecDeque<Vec<u32>>,
    /// The packet so far, or `None` once it has been dropped.
    arriving: Option<Vec<Vec<u32>>>,
}

impl Packets {
    pub fn new(stream: &Stream) -> Self {
        Self {
            beats: stream.beats,
            depth: stream.depth(),
            checked: VecDeque::new(),
            arriving: Some(Vec::new()),
        }
    }

    pub fn reset(&mut self) {
        self.checked.clear();
        self.arriving = Some(Vec::new());
    }

    pub fn has_room(&self) -> bool {
        self.checked.len() + self.arriving.as_ref().map_or(0, Vec::len) < self.depth
    }

    /// Takes a beat, and tells whether it is the one that shows its packet to be malformed.
    pub fn receive(&mut self, data: &[u32], is_full: bool, is_last: bool) -> bool {
        let is_spoiled = self.arriving.as_mut().is_some_and(|packet| {
            packet.push(data.into());
            !is_full || is_last != (packet.len() == self.beats)
        });
        if is_spoiled {
            self.arriving = None;
        }
        if is_last {
            self.checked.extend(self.arriving.replace(Vec::new()).into_iter().flatten());
        }
        is_spoiled
    }
}
