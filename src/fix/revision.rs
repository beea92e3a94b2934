//! A file's new content, and putting it in place without ever leaving half of it.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Edit;
use crate::source::SourceFile;

#[derive(Clone)]
pub struct Revision {
    pub before: Arc<SourceFile>,
    pub after: Vec<u8>,
}

impl Revision {
    /// Replaces the file that a symlink leads to, keeping its mode, owner and extended attributes.
    pub fn write(&self) -> io::Result<()> {
        let path = self.before.path().ok_or_else(|| io::Error::other("it is not a file"))?;
        let target = path.canonicalize()?;
        let metadata = target.metadata()?;
        if metadata.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Renaming asks only for the folder's permission, so ask for the file's own.
        fs::OpenOptions::new().append(true).open(&target)?;

        let folder = target.parent().unwrap_or(Path::new("/"));
        let mut copy = tempfile::Builder::new().prefix(".rapids-submit-").tempfile_in(folder)?;
        copy.write_all(&self.after)?;
        // Only root may give a file away. Whoever else may write it can at least keep its group.
        let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(copy.as_file(), None, Some(metadata.gid())));
        copy.as_file().set_permissions(metadata.permissions())?;
        copy_attributes(&target, copy.path())?;
        copy.as_file().sync_all()?;

        if fs::read(&target)? != self.before.bytes() {
            return Err(io::Error::other("it changed while it was being checked; run again"));
        }
        copy.persist(&target)?;
        Ok(())
    }
}

/// An access control list is one of them, and the new file may have inherited its folder's.
fn copy_attributes(from: &Path, to: &Path) -> io::Result<()> {
    let names = |path| xattr::list(path).into_iter().flatten();
    for name in names(from).chain(names(to)) {
        match xattr::get(from, &name)? {
            value if value == xattr::get(to, &name)? => {}
            Some(value) => xattr::set(to, &name, &value)?,
            None => xattr::remove(to, &name)?,
        }
    }
    Ok(())
}

/// Each file that the edits touch, with them made. `None` when two of them overlap.
pub fn revisions(edits: &[Edit]) -> Option<Vec<Revision>> {
    let (mut revisions, mut rest) = (Vec::new(), Vec::from_iter(edits));
    while let Some(Edit { span, .. }) = rest.first().copied() {
        let own: Vec<_> = rest.extract_if(.., |edit| edit.span.same_file(span)).collect();
        revisions.push(Revision { before: span.file.clone(), after: edited(&span.file, &own)? });
    }
    Some(revisions)
}

fn edited(file: &Arc<SourceFile>, edits: &[&Edit]) -> Option<Vec<u8>> {
    let mut edits: Vec<_> = edits.iter().map(|edit| edit.stored()).collect();
    edits.sort_by_key(|edit| (edit.span.range.start, edit.span.range.end));
    let (bytes, offset) = (file.bytes(), file.stored().text_offset());
    let (mut result, mut copied) = (Vec::new(), 0);
    for edit in edits {
        result.extend(bytes.get(copied..edit.span.range.start + offset)?);
        result.extend(edit.replacement.bytes());
        copied = edit.span.range.end + offset;
    }
    result.extend(bytes.get(copied..)?);
    Some(result)
}
