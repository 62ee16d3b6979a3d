//! Standard buses around a core.

use crate::Bench;

pub(crate) fn wrap(_design: &arbiloom_spec::Design, core: Bench) -> Bench {
    core
}
