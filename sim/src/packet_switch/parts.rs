//! The parts of the switch that only some traffic uses.

use arbiloom_spec::packet_switch::{PacketSwitch, WhenFull};

use crate::Parts;

pub const LINK: &str = "a link from page to page";
pub const FULL: &str = "a full buffer";
pub const NO_ROOM: &str = "a frame that waits for its output";
pub const OVERDUE: &str = "an input that was passed over";
pub const CUT_THROUGH: &str = "a page that is read as it is written";
pub const DRY: &str = "a frame that runs dry";
pub const REWIND: &str = "a frame that is dropped part way";
pub const ASTRAY: &str = "a frame for no output";
pub const GUIDED: &str = "a pair of the guide's";

pub fn of(spec: &PacketSwitch) -> Parts {
    let by_mode = match spec.when_full {
        WhenFull::Wait => &[CUT_THROUGH, DRY][..],
        WhenFull::Drop => &[REWIND],
    };
    let astray = spec.has_missing_outputs().then_some(ASTRAY);
    let optional = [astray, spec.guide.is_some().then_some(GUIDED)].into_iter().flatten();
    Parts::new([LINK, FULL, NO_ROOM, OVERDUE].into_iter().chain(by_mode.iter().copied()).chain(optional))
}
