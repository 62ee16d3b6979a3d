//! A design key, and the values that a sweep gives it.

use std::str::FromStr;

use arbiloom_spec::{Error, Keys, Result, Setting};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::Value;

/// The most points in a study.
pub const POINT_LIMIT: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub key: String,
    /// At least one, and no two alike.
    pub values: Vec<Value>,
}

impl Axis {
    /// From a `[sweep]` table: a list, a single value, or text as on the command line.
    pub fn from_value(key: &str, value: &Value) -> Result<Self> {
        match value {
            Value::String(text) => Self::new(key, split(text)),
            Value::Array(list) => Self::new(key, list.clone()),
            single => Self::new(key, vec![single.clone()]),
        }
    }

    fn new(key: &str, items: Vec<Value>) -> Result<Self> {
        let key = key.trim().to_lowercase();
        let mut values = Vec::new();
        for item in items {
            let range = item.as_str().and_then(range).transpose().map_err(|error| error.context(&key))?;
            values.extend(range.unwrap_or_else(|| vec![item]));
            if values.len() > POINT_LIMIT {
                return Err(Error::new(format!("{key} has more than {POINT_LIMIT} values")));
            }
        }
        if values.is_empty() {
            return Err(Error::new(format!("{key} has no values; give a list, 3,9,15, or a range, 1..20")));
        }
        Ok(Self { key, values: values.into_iter().unique_by(Value::to_string).collect() })
    }

    pub fn setting(&self, index: usize) -> Setting {
        Setting::new(&self.key, self.values[index].clone())
    }

    /// A value as it would be typed.
    pub fn text(&self, index: usize) -> String {
        let value = &self.values[index];
        value.as_str().map_or_else(|| value.to_string(), String::from)
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        Keys::number(&self.values[index])
    }

    pub fn is_numeric(&self) -> bool {
        (0..self.values.len()).all(|index| self.number(index).is_some())
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            Some((key, values)) if !key.trim().is_empty() => Self::new(key, split(values)),
            _ => {
                Err(Error::new(format!("write KEY=VALUES, such as ports=3,9,15 or ports=2..8, not {text:?}")))
            }
        }
    }
}

/// The items between commas. Commas inside TOML's quotes and brackets stay where they are.
fn split(text: &str) -> Vec<Value> {
    match format!("[{text}]").parse() {
        Ok(Value::Array(list)) => list,
        _ => {
            let items = text.split(',').filter(|item| !item.trim().is_empty());
            items.map(|item| Setting::from_text("", item).value).collect()
        }
    }
}

/// `FIRST..LAST` or `FIRST..LAST:STEP`, both ends included; `None` for other text, such as a path.
fn range(text: &str) -> Option<Result<Vec<Value>>> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.abs() < 1e15);
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let (first, last) = (number(first)?, number(last.trim_start_matches('='))?);
    let is_whole = first.fract() == 0.0 && last.fract() == 0.0;
    let refuse = |why: &str| Some(Err(Error::new(format!("the range {text} {why}"))));
    let Some(step) = step.map_or(is_whole.then_some(1.0), number).filter(|&step| step > 0.0) else {
        return refuse("needs a step above 0, as in 0.1..0.9:0.2");
    };
    let steps = ((last - first) / step + 1e-9).floor();
    if steps < 0.0 {
        return refuse("runs backwards");
    }
    if steps >= POINT_LIMIT as f64 {
        return refuse(&format!("has more than {POINT_LIMIT} values"));
    }
    let value = |index: usize| match first + step * index as f64 {
        whole if is_whole && step.fract() == 0.0 => Value::Integer(whole as i64),
        // Twelve digits make 0.1 + 0.2 the 0.3 that was meant.
        real => Value::Float(format!("{real:.11e}").parse().unwrap_or(real)),
    };
    Some(Ok((0..=steps as usize).map(value).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_are_read_as_people_type_them() {
        for (typed, values) in [
            ("3,9,15", "3 9 15"),
            (" 3, 9 ,15,", "3 9 15"),
            ("1..4", "1 2 3 4"),
            ("1..=3,8,2", "1 2 3 8"),
            ("4..16:4", "4 8 12 16"),
            ("0.1..0.7:0.2", "0.1 0.3 0.5 0.7"),
            ("1/8,1/4", "1/8 1/4"),
            ("islip,q-learning", "islip q-learning"),
            ("../a.csv,\"b\"", "../a.csv b"),
            ("[0.5,0.5],[1,0]", "[0.5, 0.5] [1, 0]"),
        ] {
            let axis: Axis = format!("key={typed}").parse().unwrap();
            assert_eq!((0..axis.values.len()).map(|index| axis.text(index)).join(" "), values);
        }
    }

    #[test]
    fn a_bad_range_says_what_is_wrong() {
        for (typed, cause) in [
            ("ports=8..2", "backwards"),
            ("load=0.1..0.9", "needs a step"),
            ("load=0..1:0", "needs a step"),
            ("seed=1..99999999999", "more than"),
            ("ports=", "no values"),
            ("ports", "KEY=VALUES"),
        ] {
            assert!(typed.parse::<Axis>().unwrap_err().to_string().contains(cause), "{typed}");
        }
    }
}
