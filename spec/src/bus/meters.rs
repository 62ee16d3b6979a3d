//! The counters of each stream's frames and bytes, and where they lie on AXI4-Lite.

use super::Side;

/// The clocks from an event until its counter shows it.
pub const METER_CLOCKS: usize = 3;
/// The bytes from one stream's counters to the next's.
pub const METER_STRIDE: u32 = 16;
/// A stream's words, in order. A write to either half of the bytes clears both.
pub const METER_WORDS: [(&str, &str); 4] = [
    ("frames", "frames whose last beat has moved"),
    ("drops", "those of them that were dropped; 0 at an output"),
    ("bytes", "the low half of a 64-bit count of bytes, by tkeep"),
    ("bytes_high", "its high half"),
];
/// Room for the most streams that a side can have.
const SIDE_BYTES: u32 = 0x200;
pub(super) const METER_ADDRESS_BITS: usize = (4 * SIDE_BYTES).ilog2() as usize;

impl Side {
    /// The address of stream 0's counters.
    pub fn meter_base(&self) -> u32 {
        if self.is_input() { SIDE_BYTES } else { 2 * SIDE_BYTES }
    }
}
