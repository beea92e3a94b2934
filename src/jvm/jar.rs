//! Anything that can stand on a class path, indexed by entry name.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use walkdir::WalkDir;

use super::archive::{Archive, Directory};
use super::checked::Checked;
use super::names::{NameList, Names};
use super::{ClassFile, EntryInfo, JarError, Packages};
use crate::source::{lossy, open_regular, read_limited};

const CLASS: &str = ".class";

/// The most that is inflated into memory for one class or text.
const MAX_ENTRY_BYTES: u64 = 16 << 20;

/// How many entries [`Jar::probe`] samples, and the size above which it inflates none.
const PROBED_ENTRIES: usize = 32;
const PROBED_BYTES: u64 = 256 << 10;

/// A jar file, a folder of classes, or the record of a jar on another machine.
pub struct Jar {
    path: PathBuf,
    names: Names,
    store: Store,
    /// The first entry that did not hold what the directory says.
    damaged: Arc<OnceLock<String>>,
    /// Set where `names` and `store` leave most classes out.
    outline: Option<Box<Outline>>,
}

struct Outline {
    omitted: Packages,
    whole: OnceLock<Option<Jar>>,
}

enum Store {
    Archive(Archive),
    Folder,
    Record(BTreeMap<String, String>),
}

impl Jar {
    /// Reads the jar's directory and none of its entries.
    pub fn open(path: &Path) -> Result<Self, JarError> {
        Self::of(path, Directory::of(path)?)
    }

    fn of(path: &Path, directory: Directory) -> Result<Self, JarError> {
        let count = directory.count();
        let mut names = NameList::with_room_for(count, directory.room_for_names());
        let archive = directory.read(count, |name| {
            names.push(name);
            true
        })?;
        Ok(Self::new(path, names, Store::Archive(archive)))
    }

    /// For one of many jars that mostly lack the classes that are asked for, as Spark's do. Any class can
    /// be looked up, but one outside the `kept` packages may cost a second reading.
    pub fn outline(path: &Path, kept: &Packages) -> Result<Self, JarError> {
        let (mut names, mut omitted) = (NameList::default(), Packages::default());
        let archive = Directory::of(path)?.read(0, |name| {
            let is_kept = !(name.ends_with(CLASS.as_bytes()) && omitted.add_unless_in(kept, name));
            if is_kept {
                names.push(name);
            }
            is_kept
        })?;
        let outline = Some(Box::new(Outline { omitted, whole: OnceLock::new() }));
        Ok(Self { outline, ..Self::new(path, names, Store::Archive(archive)) })
    }

    /// The jar with its classes, if this is only its outline.
    fn whole(&self) -> Option<&Self> {
        let open = || {
            let Store::Archive(archive) = &self.store else { return None };
            let whole = Self::of(&self.path, archive.directory().ok()?).ok()?;
            let mut whole = Self { damaged: self.damaged.clone(), ..whole };
            if archive.is_closed() {
                whole.close();
            }
            Some(whole)
        };
        self.outline.as_ref()?.whole.get_or_init(open).as_ref()
    }

    /// Whether a second reading failed, so that a class which is not found may still be in it.
    pub fn is_partly_unread(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| matches!(outline.whole.get(), Some(None)))
    }

    /// The one that has the place of this entry.
    fn holder_of(&self, name: &str) -> &Self {
        let omits = |outline: &&Outline| name.ends_with(CLASS) && outline.omitted.has_that_of(name);
        self.outline.as_deref().filter(omits).and_then(|_| self.whole()).unwrap_or(self)
    }

    /// A class folder may be a whole home directory, so [`Self::names`] lists only its top-level
    /// files and what is under the `listed` folders. Any entry can still be looked up.
    pub fn folder(path: &Path, listed: &[&str]) -> Self {
        let below = listed.iter().map(|folder| WalkDir::new(path.join(folder)));
        let files = std::iter::once(WalkDir::new(path).max_depth(1)).chain(below).flatten();
        let mut names = NameList::default();
        for file in files.flatten().filter(|file| !file.file_type().is_dir()) {
            let inside = file.path().strip_prefix(path).unwrap_or(file.path());
            names.push(inside.as_os_str().as_bytes());
        }
        Self::new(path, names, Store::Folder)
    }

    /// A jar of which only entry names and a few texts are known.
    pub fn from_record(
        path: &Path,
        entry_names: impl IntoIterator<Item = impl AsRef<str>>,
        texts: BTreeMap<String, String>,
    ) -> Self {
        let mut names = NameList::default();
        entry_names.into_iter().for_each(|name| names.push(name.as_ref()));
        texts.keys().for_each(|name| names.push(name));
        Self::new(path, names, Store::Record(texts))
    }

    fn new(path: &Path, names: NameList, store: Store) -> Self {
        let names = Names::of(names);
        Self { path: path.to_owned(), names, store, damaged: Arc::default(), outline: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A class folder, of which [`Self::names`] lists only a part.
    pub fn is_folder(&self) -> bool {
        matches!(self.store, Store::Folder)
    }

    /// Whether it has a class directly in this package, spelled `a/b/`.
    pub fn has_package(&self, package: &str) -> bool {
        self.names_with(package)
            .any(|name| name.strip_prefix(package).is_some_and(|rest| !rest.contains('/')))
    }

    /// Gives the file descriptor back. Entries can still be read, at the cost of reopening.
    pub fn close(&mut self) {
        if let Store::Archive(archive) = &mut self.store {
            archive.close();
        }
    }

    /// The names of its files, in stored order. Folders are left out.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.whole().unwrap_or(self).names.iter()
    }

    /// Those of [`Self::names`] that hold this text, which must not be empty.
    pub fn names_with<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a str> {
        self.whole().unwrap_or(self).names.containing(part)
    }

    /// The names of its files other than classes.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter(|name| !name.ends_with(CLASS))
    }

    /// Its classes, as `a/b/C`, with any folder that they are nested in.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.names().filter_map(|name| name.strip_suffix(CLASS))
    }

    pub fn contains(&self, name: &str) -> bool {
        match self.store {
            Store::Folder => self.path.join(name).is_file(),
            _ => self.holder_of(name).names.find(name).is_some(),
        }
    }

    /// `None` for an absent entry, and for anything but a jar file.
    pub fn info(&self, name: &str) -> Option<EntryInfo> {
        let Self { store: Store::Archive(archive), names, .. } = self.holder_of(name) else {
            return None;
        };
        Some(archive.info(names.find(name)?))
    }

    /// Streams an entry of any size.
    pub fn reader(&self, name: &str) -> io::Result<Box<dyn Read>> {
        let absent = || io::Error::from(io::ErrorKind::NotFound);
        let Self { store, names, .. } = self.holder_of(name);
        match store {
            Store::Archive(archive) => {
                let index = names.find(name).ok_or_else(absent)?;
                let stream = archive.reader(index).map_err(self.on_damage(name))?;
                Ok(Box::new(Checked::new(stream, archive.info(index), self.on_damage(name))))
            }
            Store::Folder => Ok(Box::new(open_regular(&self.path.join(name))?)),
            Store::Record(texts) => {
                Ok(Box::new(Cursor::new(texts.get(name).ok_or_else(absent)?.clone())))
            }
        }
    }

    /// Reads a small entry whole.
    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let Self { store, names, .. } = self.holder_of(name);
        match (store, names.find(name)) {
            (Store::Archive(archive), Some(index)) => {
                archive.read(index, MAX_ENTRY_BYTES).map_err(self.on_damage(name))
            }
            _ => read_limited(self.reader(name)?, MAX_ENTRY_BYTES),
        }
    }

    /// Records an entry as damaged, unless the error is the file system's or a limit of ours.
    fn on_damage(&self, name: &str) -> impl Fn(io::Error) -> io::Error + use<> {
        let (damaged, name) = (self.damaged.clone(), name.to_owned());
        move |error| {
            let is_ours =
                matches!(error.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::NotFound);
            if is_ours || error.raw_os_error().is_some() {
                return error;
            }
            damaged.get_or_init(|| name.clone());
            io::Error::other(format!("the jar is damaged there ({error})"))
        }
    }

    /// The first entry, of those read so far, that is damaged.
    pub fn damaged_entry(&self) -> Option<&str> {
        self.damaged.get().map(String::as_str)
    }

    /// Samples the jar for damage, at a cost that does not grow with its size.
    pub fn probe(&self) {
        if let Some(whole) = self.whole() {
            return whole.probe();
        }
        let Store::Archive(archive) = &self.store else { return };
        let count = self.names.count();
        let is_large = |index: &usize| archive.info(*index).size > PROBED_BYTES;
        for index in (0..count).filter(is_large).take(PROBED_ENTRIES) {
            let on_damage = self.on_damage(self.names.get(index));
            if archive.has_hole(index).map_err(&on_damage).unwrap_or(false) {
                on_damage(io::Error::other("a part of it is zeros"));
            }
        }
        let sample = (0..count).step_by(count.div_ceil(PROBED_ENTRIES).max(1));
        for index in sample.filter(|index| !is_large(index)) {
            self.read(self.names.get(index)).ok();
        }
    }

    pub fn read_text(&self, name: &str) -> Option<String> {
        Some(lossy(&self.read(name).ok()?).into_owned())
    }

    /// Reads the class in the entry `name`, which ends in `.class`.
    pub fn class(&self, name: &str) -> io::Result<ClassFile> {
        ClassFile::parse(&self.read(name)?)
    }

    /// An attribute of the manifest's main section, such as `Main-Class`.
    pub fn manifest_value(&self, attribute: &str) -> Option<String> {
        let manifest = self.read("META-INF/MANIFEST.MF").ok()?;
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', &manifest).chain([manifest.len()]);
        let lines = ends.map(|end| &manifest[std::mem::replace(&mut start, end + 1)..end]);
        let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let mut lines = lines.take_while(|line| !line.is_empty());
        let first = lines.find_map(|line| {
            let (name, rest) = line.split_at_checked(attribute.len())?;
            name.eq_ignore_ascii_case(attribute.as_bytes()).then(|| rest.strip_prefix(b": "))?
        })?;
        // Lines are wrapped at 72 bytes, even inside a character, so they are joined before decoding.
        let continued = lines.map_while(|line| line.strip_prefix(b" "));
        let value = Vec::from_iter(std::iter::once(first).chain(continued)).concat();
        Some(lossy(&value).trim().to_owned())
    }
}

impl fmt::Debug for Jar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    #[test]
    fn a_manifest_line_may_be_wrapped_inside_a_character() {
        let mut zip = ZipWriter::new(tempfile::NamedTempFile::new().unwrap());
        zip.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
        zip.write_all(b"class-path: caf\xc3\r\n \xa9.jar\r\n\r\nMain-Class: of.AnEntry").unwrap();
        let file = zip.finish().unwrap();
        let jar = Jar::open(file.path()).unwrap();
        assert_eq!(jar.manifest_value("Class-Path").as_deref(), Some("café.jar"));
        assert_eq!(jar.manifest_value("Main-Class"), None);
    }

    #[test]
    fn an_outline_holds_what_the_jar_holds() {
        let held =
            ["a/A.class", "a/b/B.class", "a/C.class", "D.class", "é/E.class", "a/b/F.class", "a/g"];
        let mut zip = ZipWriter::new(tempfile::NamedTempFile::new().unwrap());
        for name in held {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(name.as_bytes()).unwrap();
        }
        let file = zip.finish().unwrap();
        for kept in ["a/X.class", "a/b/X.class", "X.class", "other/X.class"] {
            let jar = Jar::outline(file.path(), &Packages::of([kept].into_iter())).unwrap();
            for name in held {
                assert!(jar.contains(name), "{name} beside {kept}");
                assert_eq!(jar.read_text(name).as_deref(), Some(name));
            }
            for name in ["a/X.class", "a/b/A.class", "A.class", "a/b/c/B.class", "a/b/g"] {
                assert!(!jar.contains(name), "{name} beside {kept}");
            }
            assert_eq!(Vec::from_iter(jar.names()), held);
        }
    }
}
