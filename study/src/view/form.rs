//! The page's fields, as the user filled them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use arbiloom_spec::{Design, Error, Result, Setting};
use serde::Deserialize;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Form(BTreeMap<String, String>);

/// Design keys with a field each, named `prefix` and the key. The page can set no other key, so it can
/// never name a file.
#[derive(Clone, Copy)]
pub struct Fields {
    pub prefix: &'static str,
    pub keys: &'static [&'static str],
}

impl Form {
    /// `None` for a field that is blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|text| !text.trim().is_empty())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>, default: u64) -> Result<u64> {
        let Some(text) = self.text(name) else { return Ok(default) };
        text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (name, low, high) = (name.replace('_', " "), range.start(), range.end());
            Error::new(format!("{name} must be a whole number from {low} to {high}, not {text:.40}"))
        })
    }

    /// The one of `choices` that the field names, or else the first.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[T], name_of: impl Fn(T) -> String) -> Result<T> {
        let Some(text) = self.text(name) else { return Ok(choices[0]) };
        let chosen = choices.iter().copied().find(|&choice| name_of(choice) == text);
        chosen.ok_or_else(|| Error::new(format!("{name} cannot be {text:.40}")))
    }

    /// The iteration or slot to show.
    pub fn at(&self, last: u64) -> Result<u64> {
        Ok(self.number("position", 0..=u64::MAX, 0)?.min(last))
    }

    pub fn settings(&self, Fields { prefix, keys }: Fields) -> Vec<Setting> {
        let setting = |key: &&str| Some(Setting::from_text(key, self.text(&format!("{prefix}{key}"))?));
        keys.iter().filter_map(setting).collect()
    }
}

impl Fields {
    /// Each field that applies to `design`, with its value there.
    pub fn in_force(self, design: &Design) -> impl Iterator<Item = (String, String)> {
        self.keys.iter().filter_map(move |key| {
            let value = design.value(key)?;
            Some((format!("{}{key}", self.prefix), value.as_str().map_or(value.to_string(), String::from)))
        })
    }
}

/// The last thing made from a form, so that scrubbing does not run the model again.
pub struct Latest<T>(Mutex<Option<(Form, Arc<T>)>>);

impl<T> Latest<T> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// `make` must not read the `ignored` fields.
    pub fn get(&self, form: &Form, ignored: &[&str], make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut key = form.clone();
        key.0.retain(|name, _| !ignored.contains(&name.as_str()));
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = latest.take().filter(|(kept, _)| *kept == key);
        let made = kept.map_or_else(|| make().map(Arc::new), |(_, made)| Ok(made))?;
        *latest = Some((key, made.clone()));
        Ok(made)
    }
}
