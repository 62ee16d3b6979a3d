//! That the pipeline's reads see every earlier write. The prover picks a link, so this holds for all.
//!
//! The queue of answers and the update state their own properties.

use arbiloom_spec::sarsa::{LINK_SPACING, Sarsa};

use super::intake::Intake;
use super::learner::Learner;
use super::parts::{Stages, clamp};
use super::states;
use crate::rtl::{Builder, Claim, Value, any, select, unsigned};

pub fn state(m: &mut Builder, sarsa: &Sarsa, stages: Stages, intake: &Intake, learner: &Learner) {
    let Stages { address, compare, choose, write, last, .. } = stages;
    let any_link = m.free("any_link", unsigned(sarsa.link_bits()), true);
    let watched =
        if sarsa.links > 1 { clamp(&any_link, sarsa.links as u32 - 1) } else { any_link.ty().zero() };
    let watched = m.wire("watched", watched);
    let is_watched = |active: &Value, stage: usize| active & intake.link[stage].equals(&watched);
    let occupies = |stage: usize| is_watched(&intake.occupied[stage], stage);
    let stored = |entry: &Value| learner.table.stored(&watched, entry);

    let compares = is_watched(&(&intake.beat[compare] | &intake.learns[compare]), compare);
    for (class, (entry, value)) in (1..).zip(&learner.candidates) {
        let name = format!("class{class}_reads_every_earlier_write");
        m.property(Claim::Assert, &name, compares.implies(value.equals(stored(entry))));
    }
    let updates = is_watched(&intake.learns[write], write);
    let is_current = learner.old[write].equals(stored(&learner.target[write]));
    m.property(Claim::Assert, "update_starts_from_the_stored_value", updates.implies(is_current));

    let last_entry = learner.last_entry.read(&watched);
    m.property(Claim::Assert, "last_entry_exists", states::exists(sarsa, &last_entry));
    if let Some(last_value) = &learner.last_value {
        let is_settled = !any((choose + 1..=last).map(occupies));
        let is_current = last_value.read(&watched).equals(stored(&last_entry));
        m.property(Claim::Assert, "last_value_is_the_stored_one", is_settled.implies(is_current));
    }

    if stages.deep {
        // The memories are read in the stage after `address`. No earlier write may still be on its way.
        let overtakes = occupies(address + 1) & any((address + 2..=last).map(occupies));
        m.property(Claim::Assert, "no_read_overtakes_a_write", !overtakes);
        let in_flight =
            (1..LINK_SPACING).fold(unsigned(3).zero(), |sum, stage| sum + occupies(stage).extend(3));
        let waits = select(&watched, &intake.waiting);
        m.property(Claim::Assert, "link_waits_while_in_flight", in_flight.equals(waits.extend(3)));
        m.property(Claim::Cover, "link_returns_at_once", &updates & occupies(write - LINK_SPACING));
    } else {
        let written = m.delay("entry_before", &learner.target[write]);
        let wrote = m.register("wrote_before", updates.ty());
        m.next(&wrote).initially(0).otherwise(&updates);
        let rereads = any(learner.candidates.iter().map(|(entry, _)| entry.equals(&written)));
        m.property(Claim::Cover, "write_is_forwarded", compares & wrote & rereads);
    }
}
