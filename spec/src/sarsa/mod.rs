//! The SARSA core: one output link's classes and traffic, and how its scheduler learns.

mod class;
mod facts;
mod fixed_rule;
mod guarantees;
mod marginal;
mod pipeline;
mod prime;
mod rates;
mod rule;
mod saved;
mod states;
mod trace;
mod traffic;

use std::sync::Arc;

use itertools::Itertools;

use crate::{Keys, RamStyle, Result};
pub use class::{Cells, Class, MAX_CLASSES, drained};
pub use fixed_rule::FixedRule;
pub use guarantees::Guarantees;
pub use marginal::{
    CONGESTION_SHIFT, CONGESTION_STEPS, DITHER_BITS, DITHER_STEP, MARGINAL_REPLAYS, REPLAY_SHIFT,
    SLOWEST_SHIFT, least_room, room_level,
};
pub use pipeline::{LINK_SPACING, Pipeline};
pub use rates::{Costs, Exploration, Rate, Update, as_fraction};
pub use rule::Rule;
pub use trace::{Replay, Trace};
pub use traffic::{Burst, Phase, Source, Traffic};

/// The most table entries for one link.
const ENTRY_LIMIT: usize = 1 << 18;
/// The most table entries for all links together.
const MEMORY_LIMIT: usize = 1 << 20;
/// The most slots in a run or a phase.
pub const SLOT_LIMIT: u64 = 1_000_000_000_000;

#[derive(Debug, Clone)]
pub struct Sarsa {
    /// In order of priority, the highest first.
    pub classes: Vec<Class>,
    pub guarantees: Guarantees,
    /// The cells that leave in a slot.
    pub drain: u32,
    pub traffic: Traffic,
    /// For each class, the heading of its column in a trace.
    pub trace_columns: Vec<Option<String>>,
    /// The most cells that one class receives in a slot.
    pub max_arrivals: u32,
    pub rule: Rule,
    /// The other entries that each slot's arrivals update.
    pub replay: usize,
    pub alpha: Rate,
    pub gamma: Rate,
    pub exploration: Exploration,
    pub q_bits: usize,
    /// An entry counts weighted drops in units of 2^-`fraction_bits`.
    pub fraction_bits: usize,
    /// What every link's table holds at power-up, by entry.
    pub table: Arc<[u32]>,
    pub links: usize,
    pub pipeline: Pipeline,
    /// Of the table, or the fixed policy.
    pub ram_style: RamStyle,
    pub freeze_port: bool,
    pub epsilon_port: bool,
    pub table_port: bool,
    /// The core is the table's greedy policy alone, and never learns.
    pub policy_only: bool,
    /// The length of a training run.
    pub slots: u64,
    /// A policy counts as learned when its loss is within this share of the optimum.
    pub tolerance: f64,
    pub seed: u64,
}

impl Sarsa {
    pub(crate) fn read(keys: &mut Keys, seed: u64) -> Result<Self> {
        let policy_only = keys.flag("policy_only", false)?;
        let file = saved::File::named_by(keys)?;
        let rule = Rule::read(keys, file.as_ref(), policy_only)?;
        let q_bits = keys.integer("q_bits", 4..=32, 16)?;
        let alpha = rates::read_alpha(keys, rule)?;
        let gamma = rates::read_gamma(keys, rule)?;
        let replay = read_replay(keys, rule)?;
        let links = keys.integer("links", 1..=256, 1)?;
        let is_on_bus = crate::bus::has_registers(keys)? && !policy_only;
        let mut port = |key| match keys.flag(key, is_on_bus)? {
            true if policy_only => Err(keys.error(key, format!("{key} needs a learner, so not policy_only"))),
            wanted => Ok(wanted),
        };
        let (freeze_port, epsilon_port) = (port("freeze_port")?, port("epsilon_port")?);
        let table_port = port("table_port")?;
        let exploration = Exploration::read(keys, replay > 0 || !rule.is_joint(), epsilon_port, policy_only)?;
        let replay = if policy_only { 0 } else { replay };
        let pipeline = match rule.is_joint() {
            true => Pipeline::read(keys, links, replay, policy_only)?,
            false => Pipeline::Forwarding,
        };

        let drain = keys.integer("drain", 1..=class::CELL_LIMIT, 1)?;
        let mut classes = Class::read_all(keys, rule)?;
        let guarantees = Guarantees::read(keys)?;
        let column = |keys: &mut Keys, _| keys.has("column").then(|| keys.text("column", "")).transpose();
        let trace_columns = keys.tables("class", column)?;
        if !trace_columns.iter().map(Option::is_some).all_equal() {
            return Err(keys.error("class", "give every class a `column`, or none"));
        }
        let traffic = Traffic::read(keys, &trace_columns)?;
        if !rule.is_joint() {
            keys.tables("class", |keys, index| {
                classes[index].may_outrun = traffic.may_outrun(index, drain);
                let saved = file.as_ref().and_then(|file| file.sees_arrivals.get(index).copied());
                let usual = saved.unwrap_or(traffic.may_burst(index));
                keys.flag("sees_arrivals", usual).map(|sees| classes[index].sees_arrivals = sees)
            })?;
        }
        let most = traffic.most_cells().max(1);
        let max_arrivals = keys.integer("max_arrivals", most..=class::CELL_LIMIT, most)?;
        let mut slots = keys.integer("slots", 1..=SLOT_LIMIT, traffic.usual_slots())?;
        if keys.is_set("trace") && !keys.is_set("slots") {
            // The file's length was meant for the file's own traffic.
            slots = traffic.usual_slots();
            keys.record("slots", (slots as i64).into());
        }
        let tolerance = keys.decimal("tolerance", 0.0..=10.0, 0.01)?;

        let mut sarsa = Self {
            classes,
            guarantees,
            drain,
            traffic,
            trace_columns,
            max_arrivals,
            rule,
            replay,
            alpha,
            gamma,
            exploration,
            q_bits,
            fraction_bits: 0,
            table: Arc::default(),
            links,
            pipeline,
            ram_style: RamStyle::read(keys)?,
            freeze_port,
            epsilon_port,
            table_port,
            policy_only,
            slots,
            tolerance,
            seed,
        };
        sarsa.check_size(keys)?;
        sarsa.read_table(keys, file)?;
        Ok(sarsa)
    }

    fn check_size(&self, keys: &Keys) -> Result<()> {
        let entries = self.entries();
        if entries > ENTRY_LIMIT {
            let message = format!("a link's table may have {ENTRY_LIMIT} entries, not {entries}");
            return Err(keys.error("levels", message).help("choose fewer `levels`"));
        }
        if entries * self.links > MEMORY_LIMIT {
            let all = entries * self.links;
            let message = format!("all links' tables may have {MEMORY_LIMIT} entries, not {all}");
            return Err(keys.error("links", message).help("choose fewer `links` or `levels`"));
        }
        Ok(())
    }

    /// Settles the number format and the first contents, which a saved table brings with it.
    fn read_table(&mut self, keys: &mut Keys, file: Option<saved::File>) -> Result<()> {
        let primed =
            self.rule.is_joint() && keys.choice("prime", &[("proportional", true), ("none", false)])?;
        let saved = saved::read(keys, file, self)?;
        let saved_bits = saved.as_ref().and_then(|saved| saved.fraction_bits);
        let usual = saved_bits.unwrap_or_else(|| self.usual_fraction_bits());
        self.fraction_bits = keys.integer("fraction_bits", 0..=self.q_bits, usual)?;
        if saved_bits.is_some_and(|bits| bits != self.fraction_bits) {
            let message = format!("the table has fraction_bits = {usual}, not {}", self.fraction_bits);
            return Err(keys.error("fraction_bits", message));
        }
        self.table = match saved {
            Some(saved) => saved.entries.into(),
            None if !self.rule.is_joint() => self.least_room_table().into(),
            None if primed => prime::proportional(self).into(),
            None if self.policy_only => {
                let error = keys.error("policy_only", "policy_only needs a table to take its policy from");
                return Err(error.help("save one with `arbiloom train --save FILE`, and set table=FILE"));
            }
            None => vec![0; self.entries()].into(),
        };
        Ok(())
    }
}

fn read_replay(keys: &mut Keys, rule: Rule) -> Result<usize> {
    match rule {
        Rule::Marginal if keys.is_set("rule") && !keys.is_set("replay") => {
            // The file's number was meant for the file's own rule.
            let given = keys.integer("replay", 0..=255, 1)?;
            let replay = if given > MARGINAL_REPLAYS { 1 } else { given };
            keys.record("replay", (replay as i64).into());
            Ok(replay)
        }
        Rule::Marginal => keys.integer("replay", 0..=MARGINAL_REPLAYS, 1),
        Rule::Afterstate => keys.integer("replay", 0..=255, 4),
        Rule::Sarsa | Rule::QLearning => keys.integer("replay", 0..=255, 0),
    }
}
