//! Reading a user's file without blocking on it or losing a byte of it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Notebook;

/// Stands for one byte that is not UTF-8, so that offsets in the text stay offsets in the file.
pub const NOT_UTF8: char = '\u{1a}';

pub const MAX_SOURCE_BYTES: u64 = 4 << 20;
/// Most of a notebook is its outputs.
const MAX_NOTEBOOK_BYTES: u64 = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A script, a properties file or any other text that findings point into.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    text: String,
    line_starts: Vec<usize>,
    /// For a notebook, whose text is its code: the cells, and the JSON that stores them.
    notebook: Option<(Notebook, Arc<SourceFile>)>,
}

impl SourceFile {
    /// Reads `path`; reports call it `name`.
    pub fn read(path: &Path, name: impl Into<String>) -> io::Result<Arc<Self>> {
        Self::from_reader(open_regular(path)?, name, Some(path.to_owned()))
    }

    pub fn from_reader(
        reader: impl Read,
        name: impl Into<String>,
        path: Option<PathBuf>,
    ) -> io::Result<Arc<Self>> {
        let name = name.into();
        let limit = if name.ends_with(".ipynb") { MAX_NOTEBOOK_BYTES } else { MAX_SOURCE_BYTES };
        let bytes = read_limited(reader, limit)?;
        if bytes.contains(&0) {
            return Err(io::Error::other(
                "it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8",
            ));
        }
        let file = Self::new(name, path, bytes);
        if file.notebook.is_some() && file.text.len() as u64 > MAX_SOURCE_BYTES {
            return Err(too_large(MAX_SOURCE_BYTES));
        }
        Ok(file)
    }

    /// Text that is in no file, such as a command line.
    pub fn in_memory(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::new(name, None, text.into().into_bytes())
    }

    pub fn new(name: impl Into<String>, path: Option<PathBuf>, bytes: Vec<u8>) -> Arc<Self> {
        let mut text = String::with_capacity(bytes.len());
        let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        for chunk in body.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| NOT_UTF8));
        }
        let stored = Arc::new(Self::of_text(name.into(), path, bytes, text));
        let is_notebook =
            stored.text.trim_start().starts_with('{') && stored.text.contains("\"nbformat\"");
        let Some(Ok((code, cells))) = is_notebook.then(|| Notebook::parse(&stored.text)) else {
            return stored;
        };
        let file = Self::of_text(stored.name.clone(), stored.path.clone(), Vec::new(), code);
        Arc::new(Self { notebook: Some((cells, stored)), ..file })
    }

    fn of_text(name: String, path: Option<PathBuf>, bytes: Vec<u8>, text: String) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let line_starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        Self { name, path, bytes, text, line_starts, notebook: None }
    }

    pub fn notebook(&self) -> Option<&Notebook> {
        self.notebook.as_ref().map(|(cells, _)| cells)
    }

    /// The file whose text is what is on disk, which is this one unless it is a notebook.
    pub fn stored(self: &Arc<Self>) -> &Arc<Self> {
        self.notebook.as_ref().map_or(self, |(_, stored)| stored)
    }

    /// The same file with another content.
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Arc<Self> {
        Self::new(self.name(), self.path().map(Into::into), bytes)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The file as stored.
    pub fn bytes(&self) -> &[u8] {
        self.notebook.as_ref().map_or(&self.bytes, |(_, stored)| &stored.bytes)
    }

    /// The length of the byte-order mark, which the text leaves out.
    pub fn text_offset(&self) -> usize {
        if self.bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and the column, in characters, of an offset. Both count from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        (line, column)
    }
}

/// Opens a file, but not a FIFO or a device, which could block for ever.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// Reads everything, or refuses as soon as `limit` is passed.
pub fn read_limited(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

/// As `String::from_utf8_lossy`, but the strict check is several times as fast.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

pub fn too_large(limit: u64) -> io::Error {
    let message = format!("it is larger than the limit of {} MiB", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
