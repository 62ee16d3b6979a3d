//! The folder that `generate` writes.
