//! What the measures are called for people, and how each is shown.

use serde::{Deserialize, Serialize};

/// What a study's trials run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Crossbar,
    Sarsa,
    Switch,
}

#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    pub name: &'static str,
    pub label: &'static str,
    pub scale: Scale,
    /// Whether tables and charts show it. `results.csv` has them all.
    pub is_shown: bool,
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

const fn shown(name: &'static str, label: &'static str, scale: Scale) -> Quantity {
    Quantity { name, label, scale, is_shown: true }
}

const fn kept(name: &'static str, label: &'static str, scale: Scale) -> Quantity {
    Quantity { name, label, scale, is_shown: false }
}

const CROSSBAR: &[Quantity] = &[
    shown("excess_cost", "Excess cost", Scale::Excess),
    shown("converged", "Trials that converged", Scale::Share),
    shown("optimal", "Answers optimal on the levels", Scale::Share),
    shown("mean_iterations", "Mean iterations", Scale::Linear),
    shown("p99_iterations", "Iterations, 99th percentile", Scale::Linear),
    shown("mean_clocks", "Mean clocks", Scale::Linear),
    kept("converged_iterations", "Mean iterations of converged trials", Scale::Linear),
    kept("converged_late", "Converged trials that took over five times the mean", Scale::Share),
    kept("proved", "Answers proved optimal", Scale::Share),
];

const SARSA: &[Quantity] = &[
    shown("policy_loss", "Loss of the learned policy", Scale::Linear),
    shown("slots_to_learn", "Slots to learn", Scale::Wide),
    shown("learned", "Seeds that learned", Scale::Share),
    shown("loss", "Loss while learning", Scale::Linear),
    shown("best_rule_loss", "Best fixed rule", Scale::Linear),
    shown("optimal_loss", "Optimum", Scale::Linear),
    kept("judged_exactly", "Whether policies were judged exactly", Scale::Linear),
];

const SWITCH: &[Quantity] = &[
    shown("mean_delay", "Mean delay in slots", Scale::Wide),
    shown("throughput", "Throughput", Scale::Share),
    shown("p99_delay", "Delay in slots, 99th percentile", Scale::Wide),
    shown("loss", "Cells lost", Scale::Excess),
    shown("mean_iterations", "Mean iterations", Scale::Linear),
    shown("deadline", "Iterations that fit a slot", Scale::Linear),
    kept("max_delay", "Longest delay in slots", Scale::Wide),
    kept("weighted_loss", "Weighted loss", Scale::Linear),
    kept("proved", "Decisions proved optimal", Scale::Share),
];

pub const COSTS: &[Quantity] = &[
    shown("luts", "LUTs", Scale::Linear),
    shown("ffs", "Flip-flops", Scale::Linear),
    shown("brams", "Block RAMs", Scale::Linear),
    shown("dsps", "DSPs", Scale::Linear),
    shown("fmax_mhz", "Frequency in MHz", Scale::Linear),
    shown("mean_ns", "Mean decision time in ns", Scale::Linear),
];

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

    /// To about three figures. A share that is not quite whole never reads as 100%.
    pub fn text(self, value: f64) -> String {
        let (value, sign) = if self.is_percent() { (100.0 * value, "%") } else { (value, "") };
        let decimals = |size: f64, figures: f64| (figures - 1.0 - size.abs().log10().floor()).clamp(0.0, 9.0);
        let decimals = match self {
            _ if value.fract() == 0.0 || value.is_infinite() => 0.0,
            Self::Share => decimals(100.0 - value, 1.0).max(1.0),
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
