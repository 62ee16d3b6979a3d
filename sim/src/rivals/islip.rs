//! One iteration of iSLIP.

use arbiloom_spec::crossbar::MAX_PORTS;

use super::matching::{Matching, members};

/// Each port's round-robin pointer: the port on the other side that it served last.
pub struct Islip {
    last_granted: [u8; MAX_PORTS],
    last_accepted: [u8; MAX_PORTS],
}

impl Islip {
    /// Every search starts at port 0.
    pub fn new() -> Self {
        let last = [MAX_PORTS as u8 - 1; MAX_PORTS];
        Self { last_granted: last, last_accepted: last }
    }

    pub fn pick(&mut self, matching: &mut Matching) {
        let (mut offers, mut offered) = ([0u64; MAX_PORTS], 0u64);
        for output in members(matching.free_outputs) {
            let suitors = matching.suitors(output);
            let input = next_after(self.last_granted[output], suitors);
            offers[input] |= u64::from(suitors != 0) << output;
            offered |= u64::from(suitors != 0) << input;
        }
        for input in members(offered) {
            let output = next_after(self.last_accepted[input], offers[input]);
            matching.pair(input, output);
            // Moving the pointers in later iterations too could starve a request.
            if matching.answer.iterations == 0 {
                (self.last_granted[output], self.last_accepted[input]) = (input as u8, output as u8);
            }
        }
    }
}

/// The first member of `set` after `last`, going around; any port if it is empty.
#[inline]
fn next_after(last: u8, set: u64) -> usize {
    let start = u32::from(last) + 1;
    (start + set.rotate_right(start).trailing_zeros()) as usize % MAX_PORTS
}
