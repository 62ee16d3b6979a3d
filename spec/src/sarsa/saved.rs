//! A learned table in a file, and the `table` key that builds one into a core.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use toml::Value;

use super::{Rule, Sarsa};
use crate::{Error, Keys, Result, file};

/// The version of the file's format.
const FORMAT: u32 = 1;
const FILE_LIMIT: usize = 16 << 20;

#[derive(Deserialize)]
struct Version {
    table_format: Option<u32>,
}

#[derive(Deserialize)]
struct File {
    design: String,
    rule: String,
    q_bits: usize,
    fraction_bits: usize,
    buffers: Vec<u32>,
    levels: Vec<u32>,
    values: Vec<Vec<u32>>,
}

pub struct Saved {
    pub entries: Vec<u32>,
    pub fraction_bits: Option<usize>,
}

/// The key names a file or holds its `values`. The written-out design holds them, so it stands alone.
pub fn read(keys: &mut Keys, sarsa: &Sarsa) -> Result<Option<Saved>> {
    if !keys.has("table") {
        return Ok(None);
    }
    let requirement = || "a file's name, or a list with a list of whole numbers for each state".into();
    let inline: Option<Vec<Vec<u32>>> = keys.read("table", "".into(), requirement, |value| match value {
        Value::String(_) => Some(None),
        _ => value.clone().try_into().ok().map(Some),
    })?;
    let (values, fraction_bits) = match inline {
        Some(values) => (values, None),
        None => {
            let file = File::read(&keys.path("table")?.unwrap_or_default(), sarsa)?;
            (file.values, Some(file.fraction_bits))
        }
    };
    let entries = entries(&values, sarsa).map_err(|error| keys.locate("table", error))?;
    keys.record("table", values.into());
    Ok(Some(Saved { entries, fraction_bits }))
}

fn entries(values: &[Vec<u32>], sarsa: &Sarsa) -> Result<Vec<u32>> {
    if values.len() != sarsa.states() {
        let message = format!("the design has {} states, but the table has {}", sarsa.states(), values.len());
        return Err(Error::new(message));
    }
    let (columns, largest) = (sarsa.columns(), sarsa.largest_value());
    let mut entries = vec![0; sarsa.entries()];
    for (state, (row, place)) in values.iter().zip(entries.chunks_mut(sarsa.entry_stride())).enumerate() {
        if row.len() != columns || row.iter().any(|&value| value > largest) {
            return Err(Error::new(format!("state {state} needs {columns} of 0 to {largest}, not {row:?}")));
        }
        place[..columns].copy_from_slice(row);
    }
    Ok(entries)
}

impl File {
    fn read(path: &Path, sarsa: &Sarsa) -> Result<Self> {
        let (name, text) = (path.display().to_string(), file::read_text(path, FILE_LIMIT)?);
        let unreadable = |error: toml::de::Error| {
            Error::new(error.message())
                .at(&name, 1, &text, error.span().unwrap_or_default())
                .help("a saved table is what `arbiloom train --save` writes")
        };
        match toml::from_str::<Version>(&text).map_err(unreadable)?.table_format {
            Some(FORMAT) => {}
            Some(other) => {
                return Err(Error::new(format!(
                    "{name} has table_format {other}; this version reads {FORMAT}"
                )));
            }
            None => return Err(Error::new(format!("{name} is not a saved table: it has no table_format"))),
        }
        let file: Self = toml::from_str(&text).map_err(unreadable)?;
        match file.misfit(sarsa) {
            Some(reason) => {
                Err(Error::new(format!("{name}, saved from {:?}, does not fit: {reason}", file.design)))
            }
            None => Ok(file),
        }
    }

    fn misfit(&self, sarsa: &Sarsa) -> Option<String> {
        let (buffers, levels) = shape(sarsa);
        // SARSA and Q-learning keep the same kind of table.
        let same_kind = (self.rule == Rule::Afterstate.name()) == (sarsa.rule == Rule::Afterstate);
        let differences = [
            (self.buffers == buffers, "buffers", format!("{:?}", self.buffers), format!("{buffers:?}")),
            (self.levels == levels, "levels", format!("{:?}", self.levels), format!("{levels:?}")),
            (same_kind, "rule", format!("{:?}", self.rule), format!("{:?}", sarsa.rule.name())),
            (self.q_bits == sarsa.q_bits, "q_bits", self.q_bits.to_string(), sarsa.q_bits.to_string()),
        ];
        let (_, key, saved, wanted) = differences.into_iter().find(|(same, ..)| !same)?;
        Some(format!("it has {key} = {saved}, and this design has {wanted}"))
    }
}

fn shape(sarsa: &Sarsa) -> (Vec<u32>, Vec<u32>) {
    sarsa.classes.iter().map(|class| (class.buffer, class.levels)).unzip()
}

impl Sarsa {
    /// The text of the file that holds `table`, for the design called `design`.
    pub fn saved_table(&self, design: &str, table: &[u32]) -> String {
        let (buffers, levels) = shape(self);
        let (rule, q_bits, fraction_bits) = (self.rule.name(), self.q_bits, self.fraction_bits);
        let row = |(state, row): (usize, &[u32])| {
            let levels = self.levels(state)[..self.classes.len()].iter().join(" ");
            format!("  {:?}, # {levels}\n", &row[..self.columns()])
        };
        let rows: String = table.chunks(self.entry_stride()).enumerate().map(row).collect();
        format!(
            "# A table learned by Arbiloom.\n\
             table_format = {FORMAT}\ndesign = {design:?}\nrule = {rule:?}\nq_bits = {q_bits}\n\
             fraction_bits = {fraction_bits}\nbuffers = {buffers:?}\nlevels = {levels:?}\n\n\
             # Discounted weighted drops, times 2^fraction_bits. A row is a state; its levels follow it.\n\
             values = [\n{rows}]\n"
        )
    }
}
