//! Faults put in on purpose, to measure the stimulus.
