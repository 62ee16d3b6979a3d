//! The SARSA core.

use crate::Bench;

pub(crate) fn bench(
    _spec: &arbiloom_spec::sarsa::Sarsa,
    _seed: u64,
    _input: Option<&std::path::Path>,
) -> arbiloom_spec::Result<Bench> {
    todo!()
}
