//! Turns the two small reads that each class costs into one large read for many classes.

use std::io;
use std::sync::{Mutex, PoisonError};

use rawzip::{FileReader, ReaderAt};

/// After a jump, enough for an entry's header and a usual class or manifest.
const FIRST_WINDOW: usize = 4 << 10;
/// While reads go on from one window into the next.
const WINDOW: usize = 32 << 10;

pub struct ReadAhead {
    file: FileReader,
    window: Mutex<Window>,
}

#[derive(Default)]
struct Window {
    start: u64,
    bytes: Vec<u8>,
}

impl ReadAhead {
    pub fn new(file: std::fs::File) -> Self {
        Self { file: file.into(), window: Mutex::default() }
    }

    /// For reads that no other will follow.
    pub fn direct(&self) -> &FileReader {
        &self.file
    }
}

impl ReaderAt for ReadAhead {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        let end = window.start + window.bytes.len() as u64;
        if !(window.start..end).contains(&offset) {
            if buffer.len() >= FIRST_WINDOW {
                return self.file.read_at(buffer, offset);
            }
            let goes_on =
                !window.bytes.is_empty() && (end..end + FIRST_WINDOW as u64).contains(&offset);
            let mut bytes = std::mem::take(&mut window.bytes);
            bytes.resize(if goes_on { WINDOW } else { FIRST_WINDOW }, 0);
            let filled = self.file.read_at(&mut bytes, offset)?;
            bytes.truncate(filled);
            (window.start, window.bytes) = (offset, bytes);
        }
        window.bytes.read_at(buffer, offset - window.start)
    }
}
