//! Reading users' text, and writing files whole or not at all.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// Opens a text file as UTF-8, honouring a byte-order mark.
pub fn open_text(path: &Path) -> Result<impl Read + Send + use<>> {
    let file = fs_err::File::open(path)?;
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(file))
}

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    open_text(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        let path = path.display();
        return Err(Error::new(format!("{path} is over the limit of {} MiB", limit >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Replaces `path` in one step, creating its folder: a failure leaves the old file as it was.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(contents.as_ref())?))
}

/// As [`write`], for contents that are made piece by piece.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let named = |error: io::Error| Error::new(format!("cannot write {}: {error}", path.display()));
    // Renaming onto a link or a device would replace it.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.metadata().is_ok_and(|found| !found.is_file()) {
        return fill(&mut std::fs::File::create(path).map_err(named)?);
    }
    let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
    std::fs::create_dir_all(folder).map_err(named)?;
    let draft =
        tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft)).map_err(named)?;
    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions()).map_err(named)?;
    }
    let mut writer = BufWriter::new(draft.as_file());
    let result = fill(&mut writer);
    writer.into_inner().map_err(|error| named(error.into_error()))?;
    let result = result?;
    draft.persist(&target).map_err(|error| named(error.error))?;
    Ok(result)
}
