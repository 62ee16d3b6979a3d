//! Seeded trials of a crossbar core, drawn, solved and judged.
