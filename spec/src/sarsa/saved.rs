//! A learned table in a file, and the `table` key that builds one into a core.

use std::ops::Range;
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

#[derive(Clone, Deserialize)]
pub struct File {
    #[serde(skip)]
    name: String,
    design: String,
    rule: String,
    q_bits: usize,
    fraction_bits: usize,
    buffers: Vec<u32>,
    levels: Vec<u32>,
    /// Only the marginal rule has it.
    #[serde(default)]
    pub sees_arrivals: Vec<bool>,
    values: Vec<Vec<u32>>,
}

pub struct Saved {
    pub entries: Vec<u32>,
    pub fraction_bits: Option<usize>,
}

/// The key names a file or holds its `values`. The written-out design holds them, so it stands alone.
pub fn read(keys: &mut Keys, file: Option<File>, sarsa: &Sarsa) -> Result<Option<Saved>> {
    let (values, fraction_bits) = match file {
        Some(file) => match file.misfit(sarsa) {
            Some(reason) => {
                let File { name, design, .. } = file;
                return Err(Error::new(format!("{name}, saved from {design:?}, does not fit: {reason}")));
            }
            None => (file.values, Some(file.fraction_bits)),
        },
        None => match given(keys)? {
            Some(Given::Values(values)) => (values, None),
            _ => return Ok(None),
        },
    };
    let entries = entries(&values, sarsa).map_err(|error| keys.locate("table", error))?;
    keys.record("table", values.into());
    Ok(Some(Saved { entries, fraction_bits }))
}

enum Given {
    Name,
    Values(Vec<Vec<u32>>),
}

fn given(keys: &mut Keys) -> Result<Option<Given>> {
    let requirement = || "a file's name, or a list with a list of whole numbers for each state".into();
    let convert = |value: &Value| match value {
        Value::String(_) => Some(Given::Name),
        _ => value.clone().try_into().ok().map(Given::Values),
    };
    keys.has("table").then(|| keys.read("table", "".into(), requirement, convert)).transpose()
}

fn entries(values: &[Vec<u32>], sarsa: &Sarsa) -> Result<Vec<u32>> {
    let (places, what) = (sarsa.rows(), if sarsa.rule.is_joint() { "state" } else { "row" });
    if values.len() != places.len() {
        let message = format!("the design has {} {what}s, but the table has {}", places.len(), values.len());
        return Err(Error::new(message));
    }
    let (mut entries, largest) = (vec![0; sarsa.entries()], sarsa.largest_value());
    for (number, (row, place)) in values.iter().zip(places).enumerate() {
        if row.len() != place.len() || row.iter().any(|&value| value > largest) {
            let count = place.len();
            return Err(Error::new(format!("{what} {number} needs {count} of 0 to {largest}, not {row:?}")));
        }
        entries[place].copy_from_slice(row);
    }
    Ok(entries)
}

impl File {
    /// The file that the key `table` names, if it names one.
    pub fn named_by(keys: &mut Keys) -> Result<Option<Self>> {
        let Some(Given::Name) = given(keys)? else { return Ok(None) };
        let path = keys.path("table")?.unwrap_or_default();
        Ok(Some(Self::clone(&*keys.read_once(&path, || Self::read(&path))?)))
    }

    fn read(path: &Path) -> Result<Self> {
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
        Ok(Self { name, ..file })
    }

    pub fn is_marginal(&self) -> bool {
        self.rule == Rule::Marginal.name()
    }

    fn misfit(&self, sarsa: &Sarsa) -> Option<String> {
        let (buffers, levels, sees_arrivals) = shape(sarsa);
        let rule = Rule::ALL.into_iter().find(|rule| rule.name() == self.rule);
        // SARSA and Q-learning keep the same kind of table.
        let same_kind =
            rule.is_some_and(|rule| rule == sarsa.rule || rule.has_columns() && sarsa.rule.has_columns());
        let differences = [
            (self.buffers == buffers, "buffers", format!("{:?}", self.buffers), format!("{buffers:?}")),
            (same_kind, "rule", format!("{:?}", self.rule), format!("{:?}", sarsa.rule.name())),
            (self.levels == levels, "levels", format!("{:?}", self.levels), format!("{levels:?}")),
            (
                self.sees_arrivals == sees_arrivals,
                "sees_arrivals",
                format!("{:?}", self.sees_arrivals),
                format!("{sees_arrivals:?}"),
            ),
            (self.q_bits == sarsa.q_bits, "q_bits", self.q_bits.to_string(), sarsa.q_bits.to_string()),
        ];
        let (_, key, saved, wanted) = differences.into_iter().find(|(same, ..)| !same)?;
        Some(format!("it has {key} = {saved}, and this design has {wanted}"))
    }
}

/// Each class's buffer and levels, and under the marginal rule whether it sees arrivals.
fn shape(sarsa: &Sarsa) -> (Vec<u32>, Vec<u32>, Vec<bool>) {
    let (buffers, levels) = sarsa.classes.iter().map(|class| (class.buffer, class.levels)).unzip();
    let marginal = sarsa.classes.iter().filter(|class| class.by_room);
    (buffers, levels, marginal.map(|class| class.sees_arrivals).collect())
}

impl Sarsa {
    /// The text of the file that holds `table`, for the design called `design`.
    pub fn saved_table(&self, design: &str, table: &[u32]) -> String {
        let (buffers, levels, sees_arrivals) = shape(self);
        let (rule, q_bits, fraction_bits) = (self.rule.name(), self.q_bits, self.fraction_bits);
        let label = |start: usize| match self.rule {
            Rule::Marginal => {
                let row = start / self.row_stride();
                format!("class {}{}", row / 2 + 1, ["", ", when its cells have just come"][row % 2])
            }
            _ => self.levels(start / self.entry_stride())[..self.classes.len()].iter().join(" "),
        };
        let row = |row: Range<usize>| format!("  {:?}, # {}\n", &table[row.clone()], label(row.start));
        let rows: String = self.rows().into_iter().map(row).collect();
        let meaning = match self.rule {
            Rule::Marginal => format!(
                "sees_arrivals = {sees_arrivals:?}\n\n\
                 # The cost of one more cell, times 2^fraction_bits. A row starts at a full buffer."
            ),
            _ => "\n# Discounted weighted drops, times 2^fraction_bits. A row is a state; its levels follow it.".into(),
        };
        format!(
            "# A table learned by Arbiloom.\n\
             table_format = {FORMAT}\ndesign = {design:?}\nrule = {rule:?}\nq_bits = {q_bits}\n\
             fraction_bits = {fraction_bits}\nbuffers = {buffers:?}\nlevels = {levels:?}\n{meaning}\n\
             values = [\n{rows}]\n"
        )
    }
}
