//! Every point of a study side by side.

use arbiloom_spec::Result;
use itertools::Itertools;

use super::catalogue::COSTS;
use super::{Costing, Description, Folder, Quantity, Record, Scale, Status};

pub struct Results {
    pub study: Description,
    /// By point.
    pub rows: Vec<Row>,
    columns: Vec<String>,
}

pub struct Row {
    pub status: Status,
    pub reason: Option<String>,
    /// The clocks on which its Verilog agreed with the model.
    pub verified: Option<u64>,
    /// How its costs were found.
    pub cost: Costing,
    /// By column, and NaN where there is none.
    figures: Box<[f64]>,
}

impl Results {
    pub fn read(folder: &Folder) -> Result<Self> {
        let study = folder.description.clone();
        let (mut columns, mut rows) = (vec!["trials".to_owned()], Vec::with_capacity(study.points()));
        for point in 0..study.points() {
            let record = folder.record(point)?;
            let (mut figures, mut next) = (vec![f64::NAN; columns.len()], 0);
            for (name, value) in record.figures {
                let is_next = columns.get(next) == Some(&name);
                let column =
                    if is_next { Some(next) } else { columns.iter().position(|known| *known == name) };
                let column = column.unwrap_or_else(|| {
                    columns.push(name);
                    figures.push(f64::NAN);
                    columns.len() - 1
                });
                (figures[column], next) = (value.as_float().unwrap_or(f64::NAN), column + 1);
            }
            let Record { status, reason, verified, cost, .. } = record;
            rows.push(Row { status, reason, verified, cost, figures: figures.into() });
        }
        Ok(Self { study, rows, columns })
    }

    /// The measures, the costs, and then the ends of the measures' intervals.
    pub fn columns(&self) -> Vec<&str> {
        let costs = COSTS.iter().map(|cost| cost.name);
        let measures = self.columns.iter().map(String::as_str).filter(|name| !costs.clone().contains(name));
        let (ends, measures): (Vec<_>, Vec<_>) =
            measures.partition(|name| name.ends_with("_low") || name.ends_with("_high"));
        measures.into_iter().chain(costs.clone()).chain(ends).collect()
    }

    /// A point's figure in a column, or its value of a varied key.
    pub fn get(&self, point: usize, name: &str) -> Option<f64> {
        match self.columns.iter().position(|column| column == name) {
            Some(column) => self.rows[point].figures.get(column).copied().filter(|figure| !figure.is_nan()),
            None => {
                let axis = self.study.axis(name)?;
                self.study.axes[axis].number(self.study.index(point, axis)?)
            }
        }
    }

    pub fn interval(&self, point: usize, name: &str) -> Option<(f64, f64)> {
        self.get(point, &format!("{name}_low")).zip(self.get(point, &format!("{name}_high")))
    }

    /// A figure for people. An estimate has a `~` in front.
    pub fn text(&self, point: usize, name: &str) -> Option<String> {
        let scale = self.study.subject.quantity(name).map_or(Scale::Linear, |quantity| quantity.scale);
        let is_estimate =
            self.rows[point].cost == Costing::Estimate && COSTS.iter().any(|cost| cost.name == name);
        Some(format!("{}{}", if is_estimate { "~" } else { "" }, scale.text(self.get(point, name)?)))
    }

    pub fn interval_text(&self, point: usize, name: &str) -> Option<String> {
        self.interval(point, name).filter(|(low, high)| low < high)?;
        let [low, high] = ["low", "high"].map(|end| self.text(point, &format!("{name}_{end}")));
        Some(format!("{} to {}", low?, high?))
    }

    /// Whether any point has a figure here. RAMs, DSPs and losses that are 0 throughout count as none.
    pub fn has(&self, name: &str) -> bool {
        let may_be_zero = !["brams", "dsps", "loss"].contains(&name);
        (0..self.rows.len())
            .any(|point| self.get(point, name).is_some_and(|figure| may_be_zero || figure > 0.0))
    }

    /// What a table for people shows.
    pub fn shown(&self) -> Vec<Quantity> {
        self.study
            .subject
            .quantities()
            .filter(|quantity| quantity.is_tabled && self.has(quantity.name))
            .collect()
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = usize> {
        self.rows.iter().positions(move |row| row.status == status)
    }
}
