//! Reads a library from a stream that cannot seek, such as a deflated jar entry.
//!
//! The section table comes last, so one pass keeps whatever the reader is likely to ask for: both
//! ends of the file, the dynamic section, and every header of anything shaped like a fat binary.
//! The ordinary reader then runs on that. A wrong guess costs another pass, never a wrong answer.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::{Library, elf, fatbin};

/// A multiple of a container's alignment, so that no signature spans two blocks.
const BLOCK_BYTES: u64 = 256 << 10;
/// Linkers put the symbol tables at the start, and patchelf moves them to the end.
const END_BYTES: u64 = 8 << 20;
const MAX_KEPT_HEADER_BYTES: usize = 16 << 20;
const MAX_PASSES: u32 = 12;

impl Library {
    /// Reads a stream of `size` bytes that cannot seek, usually in one pass. `open` restarts it.
    pub fn from_stream<R: Read>(
        size: u64,
        mut open: impl FnMut() -> io::Result<R>,
    ) -> io::Result<Self> {
        let mut excerpt = Excerpt {
            reader: open()?,
            open,
            passes: 1,
            size,
            position: 0,
            block: Vec::new(),
            block_start: 0,
            wanted: vec![0..END_BYTES, size.saturating_sub(END_BYTES)..size],
            blocks: BTreeMap::new(),
            headers: BTreeMap::new(),
            header_bytes: 0,
            failure: None,
        };
        elf::identify(&mut excerpt)?;
        let dynamic = elf::dynamic_range(&mut excerpt);
        excerpt.wanted.extend(dynamic);
        excerpt.first_pass()?;
        let library = elf::read(&mut excerpt);
        excerpt.failure.map_or(library, Err)
    }
}

struct Excerpt<R, F> {
    reader: R,
    open: F,
    passes: u32,
    size: u64,
    position: u64,
    /// What `reader` gave last.
    block: Vec<u8>,
    block_start: u64,
    /// Blocks that touch these ranges are kept.
    wanted: Vec<Range<u64>>,
    blocks: BTreeMap<u64, Vec<u8>>,
    /// Whatever else was read.
    headers: BTreeMap<u64, Vec<u8>>,
    header_bytes: usize,
    /// The stream's own error, which the readers above would take for damage in the library.
    failure: Option<io::Error>,
}

impl<R: Read, F: FnMut() -> io::Result<R>> Excerpt<R, F> {
    fn first_pass(&mut self) -> io::Result<()> {
        let finder = memchr::memmem::Finder::new(&fatbin::SIGNATURE);
        let mut walk = fatbin::Walk::default();
        let (mut at, size) = (0, self.size);
        while at < size {
            let rest = self.rest_of_block(at)?;
            let (found, length) = (finder.find(rest), rest.len());
            at += found.unwrap_or(length) as u64;
            if found.is_some() {
                at = match walk.next_container(self, at..size) {
                    Ok(Some((_, end))) => end,
                    _ => self.position.max(at + 1),
                };
            }
            self.failure.take().map_or(Ok(()), Err)?;
        }
        self.rest_of_block(size - 1).map(drop)
    }

    /// The bytes from `at`, which is inside the file, to the end of its block.
    fn rest_of_block(&mut self, at: u64) -> io::Result<&[u8]> {
        let start = at - at % BLOCK_BYTES;
        if !self.blocks.contains_key(&start) {
            self.advance_to(start)?;
        }
        Ok(&self.blocks.get(&start).unwrap_or(&self.block)[(at - start) as usize..])
    }

    fn advance_to(&mut self, start: u64) -> io::Result<()> {
        if start < self.block_start {
            self.restart()?;
        }
        while self.block.is_empty() || self.block_start < start {
            self.block_start += self.block.len() as u64;
            let end = self.size.min(self.block_start + BLOCK_BYTES);
            self.block.resize((end - self.block_start) as usize, 0);
            self.reader.read_exact(&mut self.block)?;
            if self.wanted.iter().any(|range| range.start < end && self.block_start < range.end) {
                self.blocks.insert(self.block_start, self.block.clone());
            }
        }
        Ok(())
    }

    fn restart(&mut self) -> io::Result<()> {
        self.passes += 1;
        if self.passes > MAX_PASSES {
            return Err(io::Error::other("its tables are too scattered to read from a stream"));
        }
        self.reader = (self.open)()?;
        self.block.clear();
        self.block_start = 0;
        Ok(())
    }

    fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let at = self.position;
        let header = self.headers.range(..=at).next_back();
        let kept = header.and_then(|(start, bytes)| bytes.get((at - start) as usize..));
        if let Some(mut kept) = kept.filter(|kept| !kept.is_empty()) {
            return kept.read(buffer);
        }
        let length = self.rest_of_block(at)?.read(buffer)?;
        if !self.blocks.contains_key(&(at - at % BLOCK_BYTES)) {
            self.header_bytes += length + size_of::<(u64, Vec<u8>)>();
            if self.header_bytes <= MAX_KEPT_HEADER_BYTES {
                self.headers.insert(at, buffer[..length].to_vec());
            }
        }
        Ok(length)
    }
}

impl<R: Read, F: FnMut() -> io::Result<R>> Read for Excerpt<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        let length = self.fill(buffer).inspect_err(|error| {
            self.failure.get_or_insert_with(|| io::Error::other(error.to_string()));
        })?;
        self.position += length as u64;
        Ok(length)
    }
}

impl<R, F> Seek for Excerpt<R, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => self.size.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn a_linkers_output_takes_one_pass_and_a_short_stream_is_an_error() {
        let path = std::env::current_exe().unwrap();
        let size = path.metadata().unwrap().len();
        let mut passes = 0;
        let streamed = Library::from_stream(size, || {
            passes += 1;
            File::open(&path)
        });
        assert_eq!((streamed.unwrap(), passes), (Library::open(&path).unwrap(), 1));
        assert!(Library::from_stream(size + 1, || File::open(&path)).is_err());
    }
}
