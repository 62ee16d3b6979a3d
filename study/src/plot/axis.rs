//! What an axis measures, the range that its data give it, and its ticks.

use itertools::Itertools;

/// The share of an axis left empty at each end.
const MARGIN: f64 = 0.04;
/// The share of a logarithmic axis set aside for zero.
const ZERO_ROOM: f64 = 0.13;

#[derive(Debug, Clone, Default)]
pub struct Axis {
    pub(super) label: String,
    log: bool,
    percent: bool,
    whole: bool,
    included: Vec<f64>,
    categories: Vec<String>,
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// A name at 0, at 1, and so on.
    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let categories = names.into_iter().map_into().collect_vec();
        let included = vec![-0.3, categories.len() as f64 - 0.7];
        Self { categories, included, ..Self::new(label).whole() }
    }

    /// Logarithmic. Values from 0 down share a place of their own at the start, marked 0.
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Shows 1 as 100%.
    pub fn percent(self) -> Self {
        Self { percent: true, ..self }
    }

    /// Ticks at whole numbers only.
    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Reaches `value` whatever the data.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    /// `value` to this many significant digits, or to a whole number if that has more.
    pub(crate) fn format(&self, value: f64, digits: usize) -> String {
        if !self.categories.is_empty() {
            return self.categories.get(value as usize).cloned().unwrap_or_default();
        }
        let (value, unit) = if self.percent { (value * 100.0, "%") } else { (value, "") };
        let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
        let size = rounded.abs();
        let number = match size {
            0.0 => "0".into(),
            ..1e-4 | 1e12.. => format!("{size:e}"),
            1e6.. => format!("{}M", size / 1e6),
            1e3.. => {
                let digits = format!("{:.0}", value.abs());
                digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
            }
            _ => size.to_string(),
        };
        format!("{}{number}{unit}", if rounded < 0.0 { "−" } else { "" })
    }

    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale<'_> {
        let values =
            values.chain(self.included.iter().copied()).filter(|value| value.is_finite()).collect_vec();
        let log = self.log && values.iter().any(|&value| value > 0.0);
        let warped = values.iter().filter(|&&value| !log || value > 0.0).map(|&value| warp(value, log));
        let (low, high) = warped.minmax().into_option().unwrap_or((0.0, 1.0));
        let (low, high) = match high - low > 1e-9 * high.abs().max(1e-200) {
            true => (low, high),
            false if log => (low - 0.5, high + 0.5),
            false if self.whole => (low - f64::from(low != 0.0), high + 1.0),
            false if low.abs() < 1e-200 => (0.0, 1.0),
            false => (low.min(0.0), high.max(0.0)),
        };
        Scale { axis: self, low, high, log, has_zero: log && values.iter().any(|&value| value <= 0.0) }
    }
}

fn warp(value: f64, log: bool) -> f64 {
    if log { value.log10() } else { value.clamp(-1e300, 1e300) }
}

/// An axis fitted to its data.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
    log: bool,
    has_zero: bool,
}

impl Scale<'_> {
    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        if self.log && value <= 0.0 {
            return if self.has_zero { MARGIN } else { 0.0 };
        }
        let start = MARGIN + if self.has_zero { ZERO_ROOM } else { 0.0 };
        let along = (warp(value, self.log) - self.low) / (self.high - self.low);
        (start + along * (1.0 - MARGIN - start)).clamp(0.0, 1.0)
    }

    /// Where a logarithmic axis breaks off to show zero.
    pub fn gap(&self) -> Option<f64> {
        self.has_zero.then_some(MARGIN + ZERO_ROOM / 2.0)
    }

    /// Round values, about `most` at most: each one's share of the axis, and its label.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let reach = (self.high - self.low) * MARGIN;
        let (low, high) = (self.low - reach, self.high + reach);
        let values =
            if self.log { self.log_ticks(low, high, most) } else { self.even_ticks(low, high, most) };
        let values = self.has_zero.then_some(0.0).into_iter().chain(values);
        values.map(|value| (self.share(value), self.axis.format(value, 10))).collect()
    }

    fn even_ticks(&self, low: f64, high: f64, most: usize) -> Vec<f64> {
        let least = ((high - low) / most.max(2) as f64).max(f64::from(self.axis.whole));
        let decade = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * decade >= least).unwrap_or(10.0) * decade;
        ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|count| count as f64 * step).collect()
    }

    fn log_ticks(&self, low: f64, high: f64, most: usize) -> Vec<f64> {
        let within = |multiples: &[f64], stride: usize| {
            let decades =
                (low.floor() as i32..=high.floor() as i32).filter(|decade| decade % stride as i32 == 0);
            let values =
                decades.cartesian_product(multiples).map(|(decade, times)| times * 10f64.powi(decade));
            values.filter(|value| (low..=high).contains(&value.log10())).collect_vec()
        };
        let fine = within(&[1.0, 2.0, 5.0], 1);
        match fine.len() {
            ..3 => self.even_ticks(10f64.powf(low), 10f64.powf(high).min(f64::MAX), most),
            count if count <= most.max(5) => fine,
            _ => within(&[1.0], ((high - low) / most.max(2) as f64).ceil() as usize),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> String {
        axis.scale(values.iter().copied()).ticks(7).into_iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn ticks_are_round_and_read_well() {
        let axis = || Axis::new("");
        assert_eq!(labels(axis(), &[-0.1, 0.31]), "−0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(axis().percent(), &[0.0, 1.0]), "0% 20% 40% 60% 80% 100%");
        assert_eq!(labels(axis().whole(), &[1.0, 3.0]), "1 2 3");
        assert_eq!(labels(axis().whole(), &[8.0]), "7 8 9");
        assert_eq!(labels(axis(), &[0.0, 1.5e6]), "0 500,000 1M 1.5M");
        assert_eq!(labels(axis().log(), &[9.0, 110.0]), "10 20 50 100");
        assert_eq!(labels(axis().log().percent(), &[0.0, 1e-4, 1.0]), "0% 0.01% 0.1% 1% 10% 100%");
        assert_eq!(labels(Axis::categories("", ["islip", "greedy"]), &[1.0]), "islip greedy");
    }
}
