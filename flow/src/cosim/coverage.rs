//! What a run exercised, from Verilator's coverage file.

use std::collections::BTreeMap;

use serde::Serialize;

/// Each point counts once for its module, and is hit if any instance hits it.
#[derive(Debug, Clone, Serialize)]
pub struct Coverage {
    /// Blocks and branches.
    pub line: Points,
    /// Bits of signals that changed.
    pub toggle: Points,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Points {
    pub hit: usize,
    pub total: usize,
    /// Each point that was not hit, as `file:line what`.
    pub missed: Vec<String>,
}

impl Coverage {
    /// A record is `C '<fields>' <count>`, and a field is 0x01, a key, 0x02 and a value.
    pub(super) fn parse(text: &str) -> Self {
        let mut points: BTreeMap<_, bool> = BTreeMap::new();
        for (fields, count) in text.lines().filter_map(|line| line.strip_prefix("C '")?.rsplit_once("' ")) {
            let fields: BTreeMap<_, _> =
                fields.split('\x01').filter_map(|field| field.split_once('\x02')).collect();
            let [page, file, line, column, what] =
                ["page", "f", "l", "n", "o"].map(|key| fields.get(key).copied().unwrap_or_default());
            let place = (page.starts_with("v_toggle"), file, line.parse().unwrap_or(0u32), column, what);
            *points.entry(place).or_default() |= count != "0";
        }
        let mut coverage = Self { line: Points::default(), toggle: Points::default() };
        for ((is_toggle, file, line, _, what), is_hit) in points {
            let kind = if is_toggle { &mut coverage.toggle } else { &mut coverage.line };
            kind.total += 1;
            kind.hit += usize::from(is_hit);
            kind.missed.extend((!is_hit).then(|| format!("{file}:{line} {what}")));
        }
        coverage
    }
}
