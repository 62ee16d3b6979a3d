//! A top level that tests a core on a board.
