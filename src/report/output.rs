//! Writing to the standard streams and to our own files.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};

/// Prints on stdout. Colour is dropped for pipes and under `NO_COLOR`.
pub fn print(text: &str) -> io::Result<()> {
    write(anstream::stdout().lock(), text.as_bytes())
}

/// Prints on stdout byte for byte, for output that a program will run or apply.
pub fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    write(io::stdout().lock(), bytes)
}

/// Prints on stderr. There is nowhere to report a failure to do so.
pub fn eprint(text: &str) {
    write(anstream::stderr().lock(), text.as_bytes()).ok();
}

/// Writes a profile or a baseline whole or not at all, through a link if `file` is one. With its
/// own name forgotten, the next word is a jar or a script, so only its kind is replaced.
pub fn save(file: &Path, text: &str, kind: &str, is_of_kind: fn(&Path) -> bool) -> Result<()> {
    let target = fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
    let existing = target.metadata().ok();
    if let Some(existing) = &existing {
        ensure!(existing.is_file(), "it is not a regular file");
        ensure!(
            existing.len() == 0 || is_of_kind(&target),
            "it exists and is not a {kind}; the word after the option names the {kind}"
        );
        ensure!(!existing.permissions().readonly(), "it is read-only");
    }
    let mut draft = tempfile::Builder::new()
        .prefix(".rapids-submit-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(&target))
        // The draft's own name would only confuse.
        .map_err(|error| io::Error::from(error.kind()))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.persist(target)?;
    Ok(())
}

/// A reader that has gone away, as `head` does, is no error.
fn write(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
