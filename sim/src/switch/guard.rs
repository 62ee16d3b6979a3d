//! The guard against starvation.
//!
//! It watches one diagonal of the crossbar for `patience` decisions, and then the next. A crosspoint there
//! that has requested all along and was never granted gets its input and output to itself in the last
//! of those decisions. So no request waits more than (ports + 1) × patience decisions, whatever its level.

use arbiloom_spec::switch::Mapping;

pub struct Guard {
    ports: usize,
    patience: u32,
    decision: u32,
    /// Input i is watched at output i + `diagonal`.
    diagonal: usize,
    /// The inputs whose watched crosspoint still waits.
    waiting: u64,
}

impl Guard {
    pub fn new(mapping: &Mapping) -> Self {
        let ports = mapping.shape.ports;
        let waiting = if mapping.patience == 0 { 0 } else { everyone(ports) };
        Self { ports, patience: mapping.patience, decision: 0, diagonal: 0, waiting }
    }

    /// Stops watching the inputs and outputs that are `content`: granted, or without a request.
    #[inline]
    pub fn release(&mut self, content: impl Fn(usize, usize) -> bool) {
        if !self.is_last() {
            let released = self.watched().filter(|&(input, output)| content(input, output));
            self.waiting &= !released.fold(0, |inputs, (input, _)| inputs | 1 << input);
        }
    }

    /// Whether an input may request an output in this decision, unless all may.
    #[inline]
    pub fn filter(&self) -> Option<impl Fn(usize, usize) -> bool> {
        (self.is_last() && self.waiting != 0).then(|| {
            let outputs = self.watched().fold(0u64, |outputs, (_, output)| outputs | 1 << output);
            move |input: usize, output: usize| {
                output == self.output_of(input) || (self.waiting >> input | outputs >> output) & 1 == 0
            }
        })
    }

    /// The core has taken a whole problem.
    #[inline]
    pub fn next_decision(&mut self) {
        if self.is_last() {
            (self.decision, self.diagonal, self.waiting) = (0, self.output_of(1), everyone(self.ports));
        } else if self.patience > 0 {
            self.decision += 1;
        }
    }

    fn is_last(&self) -> bool {
        self.decision + 1 == self.patience
    }

    fn output_of(&self, input: usize) -> usize {
        (input + self.diagonal) % self.ports
    }

    fn watched(&self) -> impl Iterator<Item = (usize, usize)> {
        let remaining = std::iter::successors(Some(self.waiting), |&left| Some(left & left.wrapping_sub(1)));
        let inputs = remaining.take_while(|&left| left != 0).map(|left| left.trailing_zeros() as usize);
        inputs.map(|input| (input, self.output_of(input)))
    }
}

fn everyone(ports: usize) -> u64 {
    u64::MAX >> (64 - ports)
}
