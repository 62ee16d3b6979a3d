//! What a core's ports carry on every clock of a run of its model, made small enough for block RAM.

use arbiloom_sim::{Bench, Pin};
use arbiloom_spec::{Port, Result};

/// Three quarters of the block RAM of an `ecp5-25k`.
const BUDGET_BITS: usize = 756 << 10;
/// A port up to this wide is stored on every clock.
const NARROW_BITS: usize = 8;
/// A port over this wide lies across many blocks of RAM, and one word past their depth would double them.
const BROAD_BITS: usize = 128;
const BLOCK_DEPTH: usize = 512;

/// Words of one width, each as 32-bit parts with the least significant first.
pub struct Rom {
    pub width: usize,
    pub words: Vec<Vec<u32>>,
}

/// One port's values. A wide port mostly holds still, so its values are stored only when they change.
pub struct Track {
    pub port: Port,
    /// Where its field starts in a word of the script: its value, or one bit that tells of a change.
    pub low: usize,
    pub changes: Option<Rom>,
}

pub struct Recording {
    /// A word for each clock. Bit 0 tells whether the outputs count; in the first and the last word, which
    /// hold the core in reset, they do not.
    pub script: Rom,
    pub tracks: Vec<Track>,
    /// The beats taken from `out_valid` and `out_ready`, where the core has those ports.
    pub answers: Option<u64>,
}

impl Recording {
    /// Runs `bench` until the budget is used up.
    pub fn of(mut bench: Bench) -> Result<Self> {
        let ports = bench.ports.clone();
        let pins: Vec<_> = ports.iter().map(|port| Pin::new(&ports, &port.name)).collect();
        let [valid, ready] =
            ["out_valid", "out_ready"].map(|name| ports.find(name).map(|_| Pin::new(&ports, name)));
        let (handshake, mut answers) = (valid.zip(ready), 0);
        let (mut script, mut tracks) = (Rom::new(1), Vec::new());
        for port in ports.iter() {
            let changes = (port.width > NARROW_BITS).then(|| Rom::new(port.width));
            let track = Track { port: port.clone(), low: script.width, changes };
            script.width += track.field_width();
            tracks.push(track);
        }

        while has_room(tracks.iter().flat_map(|track| &track.changes).chain([&script])) {
            let frame = bench.clock()?;
            let mut word = vec![0; script.width.div_ceil(32)];
            word[0] = u32::from(!script.words.is_empty());
            for (track, &pin) in tracks.iter_mut().zip(&pins) {
                let field = track.record(frame.words(pin));
                for bit in (0..NARROW_BITS).filter(|bit| field >> bit & 1 == 1).map(|bit| track.low + bit) {
                    word[bit / 32] |= 1 << (bit % 32);
                }
            }
            script.words.push(word);
            answers += u64::from(
                handshake.is_some_and(|(valid, ready)| frame.is_high(valid) && frame.is_high(ready)),
            );
        }
        script.words.push(script.words[0].clone());
        Ok(Self { script, tracks, answers: handshake.map(|_| answers) })
    }

    /// The clocks on which outputs are compared.
    pub fn clocks(&self) -> u64 {
        self.script.words.len() as u64 - 2
    }
}

impl Rom {
    fn new(width: usize) -> Self {
        Self { width, words: Vec::new() }
    }
}

fn has_room<'a>(mut roms: impl Iterator<Item = &'a Rom> + Clone) -> bool {
    roms.clone().map(|rom| rom.width * rom.words.len()).sum::<usize>() < BUDGET_BITS
        && roms.all(|rom| rom.width <= BROAD_BITS || rom.words.len() < BLOCK_DEPTH)
}

impl Track {
    pub fn field_width(&self) -> usize {
        if self.changes.is_some() { 1 } else { self.port.width }
    }

    /// Takes the next clock's value, and gives the script's field for it.
    fn record(&mut self, value: &[u32]) -> u32 {
        let Some(Rom { words, .. }) = &mut self.changes else { return value[0] };
        let is_change = words.last().is_some_and(|last| last != value);
        if is_change || words.is_empty() {
            words.push(value.to_vec());
        }
        is_change.into()
    }
}
