//! Sweeps, their results and reports, and the viewer.

pub mod plot;
pub mod sweep;
pub mod view;
