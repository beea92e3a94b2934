//! What the loader finds at a path.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::{Cpu, Library, elf};
use crate::source::open_regular;

/// What is at one path.
#[derive(Debug, Clone)]
pub enum Candidate {
    Absent,
    /// The place was not recorded.
    Unknown,
    /// The loader passes over it.
    Foreign(Cpu),
    /// The loader gives up at it, for this reason.
    Broken(String),
    Usable(Arc<Library>),
}

impl Candidate {
    /// Reads a file of this machine for a machine with `cpu`.
    pub fn read(path: &Path, cpu: &Cpu) -> Self {
        let read = || -> io::Result<Self> {
            let mut file = open_regular(path)?;
            let built_for = elf::identify(&mut file)?;
            if built_for != *cpu {
                return Ok(Self::Foreign(built_for));
            }

            Ok(Self::Usable(Arc::new(Library::from_seekable(file)?)))
        };
        read().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => Self::Absent,
            io::ErrorKind::FileTooLarge => Self::Unknown,
            _ => Self::Broken(error.to_string()),
        })
    }
}
