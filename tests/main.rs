//! The program, as users run it. One binary links once, and keeps every core busy to its end.

mod annealed;
mod arbiter;
mod browser;
mod buses;
mod common;
mod cosim;
mod folder;
mod frames;
mod guided;
mod hungarian;
mod manual;
mod one_core;
mod packet_switch;
mod prove;
mod sarsa;
mod solve;
mod surroundings;
mod sweep;
mod switch;
mod synth;
mod train;
mod users_files;
mod verilog;
mod view;
