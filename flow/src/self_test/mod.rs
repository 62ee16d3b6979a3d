//! A core on a board, checking itself.

mod constraints;

pub use constraints::clock_constraints;
