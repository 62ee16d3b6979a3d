//! Sweeps, their results and reports, and the viewer.
