//! A set of packages, each given by the name of one of its classes.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet};

/// It keeps only hashes, so it may seem to have a package that it lacks, but never the reverse.
#[derive(Default)]
pub struct Packages {
    hashes: HashSet<u64>,
    hasher: DefaultHashBuilder,
    /// With its slash. A jar usually stores a package's classes in a row.
    last_added: Option<Vec<u8>>,
}

impl Packages {
    pub fn of<'a>(classes: impl Iterator<Item = &'a str>) -> Self {
        let empty = Self::default();
        let hashes = classes.map(|class| empty.hash(package_of(class.as_bytes()))).collect();
        Self { hashes, ..empty }
    }

    /// Adds the package of a class unless it is among the `others`, and says whether it did.
    pub fn add_unless_in(&mut self, others: &Self, class: &[u8]) -> bool {
        let package = package_of(class);
        if self.last_added.as_deref() == Some(package) {
            return true;
        }
        if others.has(package) {
            return false;
        }
        self.hashes.insert(self.hash(package));
        package.clone_into(self.last_added.get_or_insert_default());
        true
    }

    pub fn has_that_of(&self, class: &str) -> bool {
        self.has(package_of(class.as_bytes()))
    }

    fn has(&self, package: &[u8]) -> bool {
        self.hashes.contains(&self.hash(package))
    }

    fn hash(&self, package: &[u8]) -> u64 {
        self.hasher.hash_one(package)
    }
}

fn package_of(class: &[u8]) -> &[u8] {
    &class[..memchr::memrchr(b'/', class).map_or(0, |slash| slash + 1)]
}
