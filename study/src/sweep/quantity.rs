//! A column of the results as people see it.

use serde::{Deserialize, Serialize};

use super::catalogue::{BEST_RULE, COSTS, CROSSBAR, OPTIMUM, SARSA, SWITCH};

/// What a study's trials run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Crossbar,
    Sarsa,
    Switch,
}

/// A column of the results. `results.csv` has them all; tables for people and charts have some.
#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    /// A caption for its chart.
    pub meaning: &'static str,
    pub scale: Scale,
    pub is_tabled: bool,
    pub is_charted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// From 0 to 1, shown as a percentage.
    Share,
    /// A percentage that spans decades.
    Excess,
    Linear,
    /// Spans decades.
    Wide,
}

impl Quantity {
    pub fn is_cost(self) -> bool {
        COSTS.iter().any(|cost| cost.name == self.name)
    }
}

impl Subject {
    pub fn measures(self) -> &'static [Quantity] {
        match self {
            Self::Crossbar => CROSSBAR,
            Self::Sarsa => SARSA,
            Self::Switch => SWITCH,
        }
    }

    /// The measure that is weighed against cost. Less is better.
    pub fn quality(self) -> Quantity {
        self.measures()[0]
    }

    /// The measures that are drawn against cost: the quality, and for a learner its speed too.
    pub fn weighed(self) -> &'static [Quantity] {
        &self.measures()[..if self == Self::Sarsa { 2 } else { 1 }]
    }

    /// The measures that the quality is shown beside.
    pub fn yardsticks(self) -> &'static [Quantity] {
        if self == Self::Sarsa { &[BEST_RULE, OPTIMUM] } else { &[] }
    }

    /// Whether a chart of this shows the rivals and yardsticks too.
    pub fn is_compared(self, quantity: Quantity) -> bool {
        [self.quality().name, "loss", "throughput", "p99_delay"].contains(&quantity.name)
    }

    /// The key that sets the core's precision.
    pub fn width_key(self) -> &'static str {
        if self == Self::Sarsa { "q_bits" } else { "priority_bits" }
    }

    pub fn quantities(self) -> impl Iterator<Item = Quantity> {
        self.measures().iter().chain(COSTS).copied()
    }

    /// The quantity in a column, which may be one class's, or an end of an interval: `class2_loss_high`.
    pub fn quantity(self, column: &str) -> Option<Quantity> {
        let name = column.trim_end_matches("_low").trim_end_matches("_high");
        let of_class =
            name.split_once('_').filter(|(class, _)| self == Self::Switch && class.starts_with("class"));
        self.quantities().find(|quantity| quantity.name == of_class.map_or(name, |(_, name)| name))
    }
}

impl Scale {
    pub fn is_percent(self) -> bool {
        matches!(self, Self::Share | Self::Excess)
    }

    /// To about three figures. A share that is nearly 0 or 100% never reads as that.
    pub fn text(self, value: f64) -> String {
        let (value, sign) = if self.is_percent() { (100.0 * value, "%") } else { (value, "") };
        let decimals = |size: f64, figures: f64| (figures - 1.0 - size.abs().log10().floor()).clamp(0.0, 9.0);
        let decimals = match self {
            _ if value.fract() == 0.0 || value.is_infinite() => 0.0,
            Self::Share => decimals(value.min(100.0 - value), 1.0).max(1.0),
            Self::Linear if value < 1.0 => decimals(value, 4.0),
            _ => decimals(value, 3.0),
        };
        format!("{value:.*}{sign}", decimals as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::Scale::*;

    #[test]
    fn figures_are_rounded_without_misleading() {
        for (scale, value, text) in [
            (Share, 1.0, "100%"),
            (Share, 0.99996, "99.996%"),
            (Share, 0.0003, "0.03%"),
            (Share, 0.625, "62.5%"),
            (Excess, 0.000_012_34, "0.00123%"),
            (Excess, f64::INFINITY, "inf%"),
            (Linear, 0.071_428_6, "0.07143"),
            (Linear, 1234.5678, "1235"),
            (Wide, 28.64, "28.6"),
        ] {
            assert_eq!(scale.text(value), text);
        }
    }
}
