//! The zip format under a jar: its directory, and a stream for each entry.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::bufread::DeflateDecoder;
use libdeflater::Decompressor;
use rawzip::{CompressionMethod, RangeReader, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use super::JarError;
use super::error::MAX_ENTRIES;
use super::read_ahead::ReadAhead;
use crate::source::{open_regular, too_large};

/// Room for the longest directory record: a name, extra fields and a comment of 64 KiB each.
const DIRECTORY_BUFFER: usize = 4 << 16;
const MOST_RESERVED: u64 = 64 << 20;
const LEAST_RECORD: usize = 46;
const STREAM_BUFFER: usize = 1 << 16;

/// No deflate block is this long, so this many zeros are a part that was never written.
const HOLE_BYTES: u64 = 128 << 10;
const HOLE_PROBES: u64 = 32;

thread_local! {
    /// Setting one up costs as much as inflating a class.
    static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new());
    static DIRECTORY: RefCell<Vec<u8>> = RefCell::new(vec![0; DIRECTORY_BUFFER]);
}

type Zip = ZipArchive<Arc<ReadAhead>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EntryInfo {
    pub crc: u32,
    pub compressed_size: u64,
    pub size: u64,
}

pub struct Archive {
    path: PathBuf,
    /// `None` once closed; each read then opens the file again.
    zip: Option<Zip>,
    entries: Vec<Stored>,
}

struct Stored {
    place: ZipArchiveEntryWayfinder,
    crc: u32,
    method: CompressionMethod,
}

/// A zip file whose directory has been found, and not yet read.
pub struct Directory {
    path: PathBuf,
    zip: Zip,
}

impl Directory {
    pub fn of(path: &Path) -> Result<Self, JarError> {
        let zip = locate(path)?;
        if zip.entries_hint() > MAX_ENTRIES {
            return Err(JarError::TooManyEntries);
        }
        Ok(Self { path: path.to_owned(), zip })
    }

    /// The most bytes that its names can have.
    pub fn room_for_names(&self) -> usize {
        self.size() - self.count() * LEAST_RECORD
    }

    fn size(&self) -> usize {
        let size = self.zip.end_offset().saturating_sub(self.zip.directory_offset());
        size.min(MOST_RESERVED) as usize
    }

    /// How many entries it claims to have, if it has room for them.
    pub fn count(&self) -> usize {
        (self.zip.entries_hint() as usize).min(self.size() / LEAST_RECORD)
    }

    /// Keeps each file whose name `keeps` takes, in order. `expected` only saves time.
    pub fn read(
        self,
        expected: usize,
        keeps: impl FnMut(&[u8]) -> bool,
    ) -> Result<Archive, JarError> {
        DIRECTORY.with_borrow_mut(|buffer| self.read_with(expected, keeps, buffer))
    }

    fn read_with(
        self,
        expected: usize,
        mut keeps: impl FnMut(&[u8]) -> bool,
        buffer: &mut [u8],
    ) -> Result<Archive, JarError> {
        let Self { path, zip } = self;
        let (mut entries, mut count) = (Vec::with_capacity(expected), 0);
        let mut directory = zip.entries(buffer);
        while let Some(entry) = directory.next_entry().map_err(|_| JarError::DamagedDirectory)? {
            count += 1;
            if count > MAX_ENTRIES {
                return Err(JarError::TooManyEntries);
            }
            if !entry.is_dir() && keeps(entry.file_path().as_ref()) {
                let method = entry.compression_method();
                entries.push(Stored { place: entry.wayfinder(), crc: entry.crc32(), method });
            }
        }
        Ok(Archive { path, zip: Some(zip), entries })
    }
}

impl Archive {
    /// For another reading of its directory.
    pub fn directory(&self) -> Result<Directory, JarError> {
        match &self.zip {
            Some(zip) => Ok(Directory { path: self.path.clone(), zip: zip.clone() }),
            None => Directory::of(&self.path),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.zip.is_none()
    }

    pub fn close(&mut self) {
        self.zip = None;
    }

    pub fn info(&self, index: usize) -> EntryInfo {
        let Stored { place, crc, .. } = &self.entries[index];
        EntryInfo {
            crc: *crc,
            compressed_size: place.compressed_size_hint(),
            size: place.uncompressed_size_hint(),
        }
    }

    pub fn reader(&self, index: usize) -> io::Result<Box<dyn Read>> {
        let (data, is_deflated) = self.data(index)?;
        let data = BufReader::with_capacity(STREAM_BUFFER, data);
        Ok(if is_deflated { Box::new(DeflateDecoder::new(data)) } else { Box::new(data) })
    }

    /// Looks at a few places of a large entry for the zeros that an unfinished download leaves.
    pub fn has_hole(&self, index: usize) -> io::Result<bool> {
        let (data, is_deflated) = self.data(index)?;
        let (start, end) = (data.position(), data.end_offset());
        let Some(room) = (end - start).checked_sub(HOLE_BYTES) else { return Ok(false) };
        let is_hole = |probe| {
            let at = start + room / HOLE_PROBES * probe;
            let window = RangeReader::new(data.get_ref().direct(), at..at + HOLE_BYTES);
            // The first bytes nearly always settle it.
            BufReader::with_capacity(256, window).bytes().all(|byte| matches!(byte, Ok(0)))
        };
        Ok(is_deflated && (0..=HOLE_PROBES).any(is_hole))
    }

    /// Reads an entry in one piece, which for a class costs a fraction of streaming it.
    pub fn read(&self, index: usize, limit: u64) -> io::Result<Vec<u8>> {
        let EntryInfo { compressed_size, size, .. } = self.info(index);
        if size.max(compressed_size) > limit {
            return Err(too_large(limit));
        }
        let (mut data, is_deflated) = self.data(index)?;
        let mut stored = zeros(compressed_size);
        data.read_exact(&mut stored)?;
        let bytes = if is_deflated { inflate(&stored, size)? } else { stored };
        verify(crc32fast::hash(&bytes), self.info(index))?;
        Ok(bytes)
    }

    /// An entry's bytes as stored, and whether they are deflated.
    fn data(&self, index: usize) -> io::Result<(RangeReader<Arc<ReadAhead>>, bool)> {
        let reopened;
        let zip = match &self.zip {
            Some(zip) => zip,
            None => {
                reopened = locate(&self.path).map_err(|error| {
                    // Not damage: the file has gone or changed since it was indexed.
                    io::Error::new(io::ErrorKind::NotFound, error)
                })?;
                &reopened
            }
        };
        let stored = &self.entries[index];
        let entry = zip.get_entry(stored.place).map_err(io::Error::other)?;
        let (start, end) = entry.compressed_data_range();
        let data = RangeReader::new(zip.get_ref().clone(), start..end);
        match stored.method {
            CompressionMethod::STORE => Ok((data, false)),
            CompressionMethod::DEFLATE => Ok((data, true)),
            other => Err(io::Error::other(format!("Java cannot read {other} compression"))),
        }
    }
}

/// With few sizes the allocator reuses more, and a usual lint takes a fifteenth less.
fn zeros(size: u64) -> Vec<u8> {
    let mut bytes = Vec::with_capacity((size as usize).next_power_of_two());
    bytes.resize(size as usize, 0);
    bytes
}

/// libdeflate cannot stream, but takes a quarter less time for a class.
fn inflate(stored: &[u8], size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = zeros(size);
    let filled =
        INFLATER.with_borrow_mut(|inflater| inflater.deflate_decompress(stored, &mut bytes));
    bytes.truncate(filled.map_err(io::Error::other)?);
    Ok(bytes)
}

pub(super) fn verify(crc: u32, info: EntryInfo) -> io::Result<()> {
    if crc != info.crc {
        return Err(io::Error::other("its checksum is not the one that the jar records"));
    }
    Ok(())
}

fn locate(path: &Path) -> Result<Zip, JarError> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    let reader = Arc::new(ReadAhead::new(file));
    // The record that ends a zip is nearly always its last 22 bytes, so a small read finds it.
    ZipLocator::new()
        .locate_in_reader(reader, &mut [0; 4096], size)
        .map_err(|(reader, _)| what_it_is_instead(RangeReader::new(reader, 0..size.min(512))))
}

fn what_it_is_instead(mut file: impl Read) -> JarError {
    let mut start = Vec::new();
    if let Err(error) = file.read_to_end(&mut start) {
        return error.into();
    }
    let text = String::from_utf8_lossy(&start).trim_start_matches('\u{feff}').trim().to_lowercase();
    JarError::NotAJar(match start.as_slice() {
        [] => "it is empty",
        [b'P', b'K', ..] => "it is truncated: the directory at the end of the archive is missing",
        [0x1f, 0x8b, ..] => "it is a gzip file, not a zip archive",
        _ if text.starts_with("<?xml") => "it is an XML page, such as a failed download leaves",
        _ if text.starts_with('<') => "it is an HTML page, such as a failed download leaves",
        _ if text.starts_with("version https://git-lfs") => "it is a Git LFS pointer",
        _ => "it is not a zip archive",
    })
}
