//! Libraries inside a jar, whole or in chunks.

use std::io::{self, Read};

use super::progress::Progress;
use super::{Cpu, Library, head, split_name};
use crate::jvm::Jar;
use crate::syntax::properties;

/// A library of this size can be read whole in a few milliseconds.
const QUICK_BYTES: u64 = 4 << 20;
/// Several times the largest libcudf.
const MAX_BYTES: u64 = 8 << 30;

/// Lists the chunks of a split library (NativeDepsLoader.java, cudf 26.08).
const CHUNK_LIST: &str = ".chunks.properties";

/// How much of a large library to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    /// All of it, which takes seconds for a gigabyte.
    Whole,
    /// Enough to know its CPU and the symbol versions that it needs.
    Start,
}

pub struct Packed<'a> {
    jar: &'a Jar,
    /// The entry, or for a split library the entry that it would have been.
    pub entry: &'a str,
    split: bool,
}

impl<'a> Packed<'a> {
    /// Everything in the jar that is named like a Linux library, by name.
    pub fn all_in(jar: &'a Jar) -> Vec<Self> {
        let is_library = |entry: &str| {
            let name = entry.rsplit('/').next().unwrap_or(entry);
            split_name(name)
                .is_some_and(|(_, end)| end.chars().all(|c| c == '.' || c.is_ascii_digit()))
        };
        let entries = jar.names().map(|name| match name.strip_suffix(CHUNK_LIST) {
            Some(entry) => Self { jar, entry, split: true },
            None => Self { jar, entry: name, split: false },
        });
        let mut libraries: Vec<_> = entries.filter(|packed| is_library(packed.entry)).collect();
        // cudf's loader prefers the chunks.
        libraries.sort_by_key(|packed| (packed.entry, !packed.split));
        libraries.dedup_by_key(|packed| packed.entry);
        libraries
    }

    pub fn name(&self) -> &'a str {
        self.entry.rsplit('/').next().unwrap_or(self.entry)
    }

    pub fn folder(&self) -> &'a str {
        self.entry.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The CPU that its folder is named for, as in `amd64/Linux` or `lib/linux/x86_64`.
    pub fn folder_cpu(&self) -> Option<Cpu> {
        self.folder().split('/').find_map(Cpu::named)
    }

    /// False when the jar is only a record of one on another machine.
    pub fn is_here(&self) -> bool {
        self.jar.info(&self.listed()).is_some()
    }

    fn listed(&self) -> String {
        format!("{}{}", self.entry, if self.split { CHUNK_LIST } else { "" })
    }

    pub fn read(&self, extent: Extent) -> io::Result<Library> {
        let parts = self.parts(&self.listed())?;
        let size = self.size(&parts)?;
        let open = || Joined { jar: self.jar, rest: &parts, current: Box::new(io::empty()) };
        if extent == Extent::Start && size > QUICK_BYTES {
            let soname = Some(self.name().to_owned());
            return Ok(Library { soname, ..head::read(open())? });
        }
        Library::from_stream(size, || Ok(Progress::new(open(), self.name(), size)))
    }

    /// The entries that make up the library, in order.
    fn parts(&self, listed: &str) -> io::Result<Vec<String>> {
        if !self.split {
            return Ok(vec![listed.to_owned()]);
        }
        let list = properties::values(&self.jar.read_text(listed).unwrap_or_default());
        let value = |key: &str| list.get(key)?.trim().parse::<u16>().ok();
        match (value("format.version"), value("chunk.count")) {
            (Some(1), Some(count)) => {
                Ok((0..count).map(|index| format!("{}.chunks/{index:05}", self.entry)).collect())
            }
            _ => Err(io::Error::other(format!("{listed} is not a chunk list of format version 1"))),
        }
    }

    fn size(&self, parts: &[String]) -> io::Result<u64> {
        let mut size = 0_u64;
        for part in parts {
            let info = self.jar.info(part);
            let info = info.ok_or_else(|| io::Error::other(format!("the jar lacks {part}")))?;
            size = size.saturating_add(info.size);
        }
        if size > MAX_BYTES {
            let limit = MAX_BYTES >> 30;
            return Err(io::Error::other(format!("it is larger than the limit of {limit} GiB")));
        }
        Ok(size)
    }
}

/// Entries read one after another, with one open at a time.
struct Joined<'a> {
    jar: &'a Jar,
    rest: &'a [String],
    current: Box<dyn Read>,
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length != 0 {
                return Ok(length);
            }
            let Some((next, rest)) = self.rest.split_first() else {
                return Ok(length);
            };
            self.current = self.jar.reader(next)?;
            self.rest = rest;
        }
    }
}
