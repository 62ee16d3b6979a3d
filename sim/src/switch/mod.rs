//! A whole switch.

use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::switch::Mapping;
use arbiloom_spec::{Design, Result};

use crate::Bench;

pub(crate) fn with_mapping(_crossbar: &Crossbar, _mapping: &Mapping, _seed: u64, _core: Bench) -> Bench {
    todo!()
}

/// Each core of the design's switch, with the running switch as its stimulus.
pub fn benches(_design: &Design) -> Result<Vec<(Design, Bench)>> {
    todo!()
}
