//! Circuits against their models, under the outside tools.

mod crossbars;
mod estimate;
mod faults;
mod language;
mod self_test;
