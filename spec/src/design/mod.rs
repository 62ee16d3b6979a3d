//! A design: a TOML file or a built-in one, with the command line's settings on top.

mod built_in;
mod document;
mod keys;
mod setting;

use std::path::Path;

use toml::{Table, Value};

use crate::bus::Bus;
use crate::crossbar::Crossbar;
use crate::sarsa::Sarsa;
use crate::switch::Switch;
use crate::{Core, Error, Facts, Matrix, OwnKind, Ports, Result, check_identifier, file, suggestion};
pub use built_in::BUILT_IN;
use document::Document;
pub use keys::Keys;
pub use setting::Setting;

const FILE_LIMIT: usize = 8 << 20;
/// The version of the design file's format.
const FORMAT: u32 = 1;

/// A checked design. Every value in it is within its range.
#[derive(Debug, Clone)]
pub struct Design {
    /// The top module's name, and the prefix of every other module.
    pub name: String,
    /// Where every random stream starts, in the circuit and in its tests.
    pub seed: u64,
    pub core: Core,
    pub bus: Bus,
    /// The switch around the core, if the design describes one.
    pub switch: Option<Switch>,
    /// How each file that the design names was read, for the user to see.
    pub notes: Vec<String>,
    document: Document,
    resolved: Table,
    own_kind: Option<OwnKind>,
}

impl Design {
    /// Reads the built-in design or the file called `source`, and applies `settings` in order.
    pub fn load(source: &str, settings: &[Setting]) -> Result<Self> {
        let path = Path::new(source);
        if let Some((_, text)) = BUILT_IN.iter().find(|(name, _)| source.eq_ignore_ascii_case(name)) {
            return Self::parse(text, path, settings);
        }
        if !path.exists() {
            return Err(Error::new(format!("`{source}` is neither a file nor a built-in design"))
                .suggest(source, BUILT_IN.iter().map(|(name, _)| *name)));
        }
        Self::parse(&file::read_text(path, FILE_LIMIT)?, path, settings)
    }

    /// Reads a design from `text`. `path` names it in errors, and files that it names are beside it.
    pub fn parse(text: &str, path: &Path, settings: &[Setting]) -> Result<Self> {
        Self::read_strictly(Document::parse(text, path)?.with(settings)?, None)
    }

    /// A design whose core is none of the built-in ones, on its defaults but for `settings`.
    pub fn of_own_kind(kind: OwnKind, settings: &[Setting]) -> Result<Self> {
        Self::read_strictly(Document::parse("", Path::new(kind.name))?.with(settings)?, Some(kind))
    }

    /// [`Design::load`] with settings as `KEY=VALUE` words. Panics on a bad one: for tests and examples.
    pub fn example(source: &str, settings: &str) -> Self {
        let settings: Result<Vec<Setting>> = settings.split_whitespace().map(str::parse).collect();
        settings.and_then(|all| Self::load(source, &all)).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The same design with more settings. Defaults that depend on them are derived again.
    pub fn with(&self, settings: &[Setting]) -> Result<Self> {
        Self::read_strictly(self.document.clone().with(settings)?, self.own_kind)
    }

    /// As [`Design::with`], but keys that do not apply are passed over: a sweep across cores has such
    /// points. [`Design::value`] is `None` for them.
    pub fn with_applicable(&self, settings: &[Setting]) -> Result<Self> {
        Ok(Self::read(self.document.clone().with(settings)?, self.own_kind)?.0)
    }

    /// The design that takes this input: a crossbar core gets as many ports as the matrix has.
    pub fn fitted_to(&self, input: &Path) -> Result<Self> {
        match self.core {
            Core::Crossbar(_) => self.with(&[Setting::new("ports", Matrix::read(input)?.ports as i64)]),
            _ => Ok(self.clone()),
        }
    }

    /// The keys that set the core's size, each with round values below its own, rising. Those that cost
    /// only time come first.
    pub fn smaller_values(&self) -> Vec<(&'static str, Vec<i64>)> {
        const ROUND: [i64; 15] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512];
        let below = |own| ROUND.into_iter().filter(|&value| value < own as i64).collect();
        self.core.size_keys().into_iter().map(|(key, own)| (key, below(own))).collect()
    }

    /// The core's guarantee at the top module's ports.
    pub fn guaranteed_clocks(&self) -> Option<u32> {
        Some(self.core.guaranteed_clocks()? + self.bus.added_clocks())
    }

    /// The core's, with that guarantee after the first.
    pub fn facts(&self) -> Facts {
        let mut facts = self.core.facts();
        if let Some(clocks) = self.guaranteed_clocks() {
            let guarantee = format!(
                "At most {clocks} clocks from taking a problem to offering its answer, first beat to first beat, \
                 if no beat is late and no earlier answer is kept waiting."
            );
            facts.insert(facts.len().min(1), ("Guarantee", guarantee));
        }
        facts
    }

    /// The top module's ports.
    pub fn ports(&self) -> Ports {
        self.bus.ports(&self.core)
    }

    /// The crossbar core, or an error that says that `what` needs one.
    pub fn crossbar(&self, what: &str) -> Result<&Crossbar> {
        match &self.core {
            Core::Crossbar(crossbar) => Ok(crossbar),
            _ => Err(self.needs(what, "a crossbar core")),
        }
    }

    /// The SARSA core, or an error that says that `what` needs one.
    pub fn sarsa(&self, what: &str) -> Result<&Sarsa> {
        match &self.core {
            Core::Sarsa(sarsa) => Ok(sarsa),
            _ => Err(self.needs(what, "a sarsa core")),
        }
    }

    /// The value in force for a dotted key, given or default.
    pub fn value(&self, key: &str) -> Option<&Value> {
        document::find(&self.resolved, key)
    }

    /// Every key in force, dotted, with its value.
    pub fn values(&self) -> Vec<(String, &Value)> {
        document::leaves(&self.resolved)
    }

    /// Whether the file or a setting gives this key, so that it is no default.
    pub fn gives(&self, key: &str) -> bool {
        self.document.get(key).is_some()
    }

    /// The `[sweep]` table as written. Sweeps check it.
    pub fn sweep(&self) -> Option<&Value> {
        self.document.get("sweep")
    }

    /// An error that points at where a dotted key was given.
    pub fn error(&self, key: &str, message: impl std::fmt::Display) -> Error {
        self.document.error(key, message)
    }

    /// A design file with every default written out, so that it makes this same core again.
    pub fn to_toml(&self) -> String {
        self.resolved.to_string()
    }

    /// The value of `core`.
    pub fn kind(&self) -> &str {
        self.value("core").and_then(Value::as_str).expect("every design has a core")
    }

    fn needs(&self, what: &str, core: &str) -> Error {
        self.error("core", format!("{what} needs {core}, not {}", self.kind()))
    }

    fn read_strictly(document: Document, own_kind: Option<OwnKind>) -> Result<Self> {
        let (design, known) = Self::read(document, own_kind)?;
        let document = &design.document;
        let is_known = |key: &str| known.iter().any(|name| name == key);
        // A key that the file's own core took is no mistake once a setting has chosen another core.
        let was_known = |key: &str| {
            !document.is_set(key)
                && Self::read(document.as_written(), own_kind).is_ok_and(|(own, _)| own.value(key).is_some())
        };
        let mut given = document.keys().filter(|key| !key.starts_with("sweep."));
        let Some(key) = given.find(|key| !is_known(key) && !was_known(key)) else {
            drop(given);
            return Ok(design);
        };
        let in_traffic =
            || Self::read(document.clone().with(&[Setting::new("traffic", "uniform")])?, own_kind);
        if !design.has_traffic() && in_traffic().is_ok_and(|(_, known)| known.contains(&key)) {
            let error = document.error_at_key(&key, format!("`{key}` is for a switch, which needs traffic"));
            return Err(error.help("give `traffic`, such as \"uniform\""));
        }
        let error = document.error_at_key(&key, format!("this design has no key `{key}`"));
        let known = known.iter().map(String::as_str);
        Err(match suggestion(&key, known.clone()) {
            Some(nearest) => error.help(format!("did you mean `{nearest}`?")),
            None => error.help(format!("its keys are {}", itertools::join(known, ", "))),
        })
    }

    /// The design, and every key that it could have been given.
    fn read(document: Document, own_kind: Option<OwnKind>) -> Result<(Self, Vec<String>)> {
        let mut keys = Keys::new(&document);
        if keys.integer("format", 1..=u32::MAX, FORMAT)? > FORMAT {
            return Err(keys.error("format", "this file is from a later version of Arbiloom"));
        }
        let cores = Core::readers().into_iter().map(|(name, read)| (name, (name, Some(read))));
        let cores: Vec<_> =
            own_kind.map(|own| (own.name, (own.name, None))).into_iter().chain(cores).collect();
        let (kind, read) = keys.choice("core", &cores)?;
        let name = keys.text("name", &kind.replace('-', "_"))?;
        check_identifier(&name).map_err(|error| keys.locate("name", error.context("name")))?;
        let seed = keys.seed("seed", 1)?;
        let core = match (read, own_kind) {
            (Some(read), _) => read(&mut keys, kind, seed)?,
            (None, own) => {
                Core::Own((own.expect("only a core of one's own has no reader here").read)(&mut keys)?)
            }
        };
        let bus = Bus::read(&mut keys, &core)?;
        let switch = Switch::read(&mut keys, &core, seed)?;
        let (resolved, known, notes) = keys.finish();
        Ok((Self { name, seed, core, bus, switch, notes, document, resolved, own_kind }, known))
    }
}
