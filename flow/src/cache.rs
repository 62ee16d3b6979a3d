//! Results of outside tools, kept by content. It is safe to delete, to share between runs, and to damage.

use std::fs::File;
use std::path::PathBuf;

use arbiloom_spec::{Error, Result, file};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::tool::Program;

/// Everything that a result depends on.
#[derive(Clone)]
pub struct Key {
    kind: &'static str,
    hasher: blake3::Hasher,
}

/// Where entries are kept: under `XDG_CACHE_HOME`, or the platform's usual place.
pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(dirs::cache_dir)?.join("arbiloom"))
}

impl Key {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, hasher: blake3::Hasher::new() }.and(env!("CARGO_PKG_VERSION"))
    }

    pub fn and(mut self, part: impl AsRef<[u8]>) -> Self {
        self.hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        self
    }

    /// Adds a tool's version.
    pub fn by(self, program: &Program) -> Self {
        self.and(&program.version)
    }

    /// The kept bytes, or else those that `make` gives. A cache that cannot be written only costs time.
    pub fn bytes(&self, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = folder().map(|folder| folder.join(self.kind)) else { return make() };
        let path = folder.join(&self.hasher.finalize().to_hex()[..32]);
        let kept = || {
            let mut bytes = std::fs::read(&path).ok()?;
            let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
            (self.checksum(&bytes) == checksum[..]).then_some(bytes)
        };
        if let Some(bytes) = kept() {
            return Ok(bytes);
        }
        // A second run waits for the first one's result instead of making it again.
        let lock = path.with_extension("lock");
        let _held = std::fs::create_dir_all(&folder)
            .and_then(|()| File::create(&lock))
            .inspect(|file| drop(file.lock()));
        let made = kept().map_or_else(make, Ok);
        if let Ok(bytes) = &made {
            file::write(&path, [bytes, &self.checksum(bytes).as_bytes()[..]].concat()).ok();
        }
        std::fs::remove_file(lock).ok();
        made
    }

    /// As [`Key::bytes`], for a value.
    pub fn value<T: Serialize + DeserializeOwned>(&self, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let bytes = self.bytes(|| serde_json::to_vec(&make()?).map_err(Error::new))?;
        serde_json::from_slice(&bytes)
            .map_err(|error| Error::new(error).context("the cache holds another version's entry"))
    }

    fn checksum(&self, bytes: &[u8]) -> blake3::Hash {
        self.hasher.clone().update(bytes).finalize()
    }
}
