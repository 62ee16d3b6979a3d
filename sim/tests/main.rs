//! The models, through what the crate offers.

mod assignment;
mod exact;
mod islip;
mod packet_switch;
mod paper;
mod projection;
mod rivals;
mod row_search;
mod sarsa_guarantees;
mod sarsa_judge;
mod sarsa_learning;
mod sarsa_marginal;
mod switch;
mod trials;
