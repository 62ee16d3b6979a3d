//! Sweeps, their results and reports, and the viewer.

pub mod plot;
pub mod report;
pub mod sweep;
pub mod view;
