//! One `KEY=VALUE` from the command line.

use std::fmt;
use std::str::FromStr;

use toml::Value;

use crate::Error;

/// A value for a dotted key. A list of tables is numbered from 1: `class.2.buffer`.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    pub key: String,
    pub value: Value,
}

impl Setting {
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        Self { key: key.trim().to_lowercase(), value: value.into() }
    }

    /// `text` is a TOML value, or else a string that needs no quotes.
    pub fn from_text(key: &str, text: &str) -> Self {
        let text = text.trim();
        Self::new(key, text.parse().unwrap_or_else(|_| Value::from(text)))
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('=') {
            Some((key, value)) if !key.trim().is_empty() => Ok(Self::from_text(key, value)),
            _ => Err(Error::new(format!("a setting is KEY=VALUE, such as ports=8, not {text:?}"))),
        }
    }
}

/// `KEY=VALUE`, which parses to the same setting.
impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            Value::String(text) if Self::from_text(&self.key, text) == *self => {
                write!(formatter, "{}={text}", self.key)
            }
            value => write!(formatter, "{}={value}", self.key),
        }
    }
}
