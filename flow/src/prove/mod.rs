//! Formal checks.
