//! The values on all of a core's ports during one clock.

use arbiloom_spec::{Port, Ports};

/// Each port starts on a 32-bit word, least significant word first, inputs before outputs.
/// Bits past a port's width are zero.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    words: Vec<u32>,
    input_words: usize,
}

/// Where a port lies in a frame. Look it up once, not on every clock.
#[derive(Debug, Clone, Copy)]
pub struct Pin {
    pub first_word: usize,
    pub width: usize,
}

impl Pin {
    #[track_caller]
    pub fn new(ports: &Ports, name: &str) -> Self {
        let Some(port) = ports.find(name) else { panic!("there is no port {name}") };
        let before = ports.inputs().chain(ports.outputs()).take_while(|port| port.name != name);
        Self { first_word: words_of(before), width: port.width }
    }

    pub fn words(self) -> std::ops::Range<usize> {
        self.first_word..self.first_word + self.width.div_ceil(32)
    }
}

fn words_of<'a>(ports: impl Iterator<Item = &'a Port>) -> usize {
    ports.map(|port| port.width.div_ceil(32)).sum()
}

impl Frame {
    /// Every port low.
    pub fn new(ports: &Ports) -> Self {
        Self { words: vec![0; words_of(ports.iter())], input_words: words_of(ports.inputs()) }
    }

    #[inline]
    pub fn is_high(&self, pin: Pin) -> bool {
        self.words[pin.first_word] != 0
    }

    /// A port of at most 64 bits.
    #[inline]
    pub fn get(&self, pin: Pin) -> u64 {
        self.field(pin, 0, pin.width)
    }

    /// Sets a port of at most 64 bits to the low bits of `value`.
    #[inline]
    pub fn set(&mut self, pin: Pin, value: impl Into<u64>) {
        self.set_field(pin, 0, pin.width, value.into());
    }

    /// Part `index` of a port whose parts are each `width` bits, at most 64.
    #[inline]
    pub fn field(&self, pin: Pin, index: usize, width: usize) -> u64 {
        self.bits(pin, index * width, width)
    }

    #[inline]
    pub fn set_field(&mut self, pin: Pin, index: usize, width: usize, value: u64) {
        self.set_bits(pin, index * width, width, value);
    }

    /// At most 64 bits of a port, from bit `low` up.
    #[inline]
    pub fn bits(&self, pin: Pin, low: usize, width: usize) -> u64 {
        let (words, shift) = span(pin, low, width);
        let window = self.words[words].iter().rev().fold(0, |above, &word| above << 32 | u128::from(word));
        (window >> shift) as u64 & mask(width)
    }

    #[inline]
    pub fn set_bits(&mut self, pin: Pin, low: usize, width: usize, value: u64) {
        let (words, shift) = span(pin, low, width);
        let (mut kept, mut bits) =
            (!(u128::from(mask(width)) << shift), u128::from(value & mask(width)) << shift);
        for word in &mut self.words[words] {
            *word = *word & kept as u32 | bits as u32;
            (kept, bits) = (kept >> 32, bits >> 32);
        }
    }

    /// Sets any number of a port's bits to those of a port in another frame. Each port comes with its first bit.
    #[inline]
    pub fn copy_bits(&mut self, to: (Pin, usize), from: &Frame, source: (Pin, usize), width: usize) {
        for done in (0..width).step_by(64) {
            let width = (width - done).min(64);
            self.set_bits(to.0, to.1 + done, width, from.bits(source.0, source.1 + done, width));
        }
    }

    #[inline]
    pub fn words(&self, pin: Pin) -> &[u32] {
        &self.words[pin.words()]
    }

    /// Sets a port of any width, a word at a time.
    #[inline]
    pub fn fill(&mut self, pin: Pin, word: impl FnMut() -> u32) {
        self.words[pin.words()].fill_with(word);
        self.words[pin.words().end - 1] &= u32::MAX >> (pin.width.wrapping_neg() % 32);
    }

    /// Sets a port to one of the same width in another frame.
    #[inline]
    pub fn copy(&mut self, pin: Pin, from: &Frame, source: Pin) {
        self.words[pin.words()].copy_from_slice(from.words(source));
    }

    pub fn inputs(&self) -> &[u32] {
        &self.words[..self.input_words]
    }

    pub fn outputs(&self) -> &[u32] {
        &self.words[self.input_words..]
    }

    pub fn load(&mut self, inputs: &[u32], outputs: &[u32]) {
        self.words[..self.input_words].copy_from_slice(inputs);
        self.words[self.input_words..].copy_from_slice(outputs);
    }

    /// A port in hexadecimal, with as many digits as its width needs.
    pub fn hex(&self, pin: Pin) -> String {
        let digits: String = self.words(pin).iter().rev().map(|word| format!("{word:08x}")).collect();
        digits[digits.len() - pin.width.div_ceil(4)..].to_owned()
    }
}

#[inline]
fn span(pin: Pin, low: usize, width: usize) -> (std::ops::Range<usize>, usize) {
    debug_assert!(width <= 64 && low + width <= pin.width);
    (pin.first_word + low / 32..pin.first_word + (low + width).div_ceil(32), low % 32)
}

#[inline]
fn mask(width: usize) -> u64 {
    u64::MAX >> (64 - width)
}
