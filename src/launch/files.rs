//! Finds out what is at a path: on this machine, on a worker, or nowhere that we can see.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::open_jars::Named;
use super::{ClassPathEntry, Content, IgnoredBecause, OpenJar, Provenance};
use crate::catalogue::Artifact;
use crate::jvm::{Jar, JarError, jars_in};
use crate::launch::Supply;
use crate::launch::open_jars::OpenJars;
use crate::machine::{FileRecord, MachineFacts, Recorded, fingerprint};
use crate::source::{OnDisk, Text, UNKNOWN};

/// Spark reads each item of a list of files as a Hadoop pattern, once it is absolute.
pub(super) const REFUSED_IN_LISTS: [char; 3] = [':', '[', '{'];

/// What the scheme of a URI says about where a file is.
#[derive(Debug, Clone)]
pub enum Location {
    /// A plain path or `file:`.
    Submitter(Text),
    /// `local:`, on every node.
    EveryNode(Text),
    /// `hdfs:`, `s3a:`, `https:` and the like.
    Remote,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    Unknown,
    Absent,
    Present { executable: bool },
}

#[derive(Debug, Clone)]
pub struct NamedFile {
    /// A setting's key, an option that sets none, or [`NamedFile::APPLICATION`].
    pub named_by: String,
    pub text: Text,
    /// On the submitting machine.
    pub here: FileState,
    pub is_link: bool,
    /// A character of its path that Spark refuses in a list of files.
    pub refused: Option<char>,
    /// On the worker of a profile.
    pub on_worker: FileState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Machine {
    Submitter,
    /// Taken to have this machine's files, unless a profile says otherwise.
    Worker,
    Image,
}

pub(super) struct Files<'a> {
    pub libraries: &'a OpenJars,
    pub worker: Option<&'a MachineFacts>,
    pub cwd: Option<&'a Path>,
    pub spark_version: Option<String>,
    /// Why no file of this machine counts.
    pub elsewhere: Option<&'a str>,
    /// Why a file that is absent here may still be there at launch.
    pub may_appear: Option<String>,
}

impl NamedFile {
    pub const APPLICATION: &str = "the application";
}

impl Location {
    pub fn of(uri: &Text) -> Self {
        let shape = uri.with_gaps();
        let is_scheme =
            |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        let path = |rest: &str| {
            // `file:///a` and `file:/a` are one path; so is `file://localhost/a`.
            let start = rest
                .strip_prefix("//")
                .map_or(0, |rest| 2 + rest.find(['/', UNKNOWN]).unwrap_or(0));
            uri.slice(shape.len() - rest.len() + start..shape.len())
        };
        match shape.split_once(':') {
            Some(("file", rest)) => Self::Submitter(path(rest)),
            Some(("local", rest)) => Self::EveryNode(path(rest)),
            Some((scheme, _)) if is_scheme(scheme) => Self::Remote,
            _ => Self::Submitter(uri.clone()),
        }
    }

    pub fn path(&self) -> Option<&Text> {
        match self {
            Self::Submitter(path) | Self::EveryNode(path) => Some(path),
            Self::Remote => None,
        }
    }
}

impl Files<'_> {
    pub fn absolute(&self, path: &Text) -> Option<PathBuf> {
        let path = Path::new(path.known()?);
        let path = if path.is_absolute() { path.to_owned() } else { self.cwd?.join(path) };
        Some(path.components().collect())
    }

    /// The path in a URI, where `%20` is a space, or a plain path as it is.
    pub fn path_of_uri(&self, uri: &Text) -> Option<PathBuf> {
        let path = Location::of(uri).path()?.clone();
        if path.len() == uri.len() {
            return self.absolute(&path);
        }
        let decoded = percent_encoding::percent_decode_str(path.known()?).decode_utf8().ok()?;
        self.absolute(&decoded.as_ref().into())
    }

    pub fn named_file(&self, named_by: &str, text: &Text) -> NamedFile {
        let (uri, _) = without_alias(text);
        let path = if !uri.with_gaps().contains('*') { self.path_of_uri(&uri) } else { None };
        let is_absolute =
            Location::of(&uri).path().is_some_and(|path| path.with_gaps().starts_with('/'));
        let on_disk = path.as_deref().map(OnDisk);
        let here = match on_disk.map(|file| (file, file.id().map_err(JarError::from))) {
            _ if self.elsewhere.is_some() => FileState::Unknown,
            Some((file, Ok(_))) => FileState::Present { executable: file.is_program() },
            Some((_, Err(JarError::Absent))) if self.may_appear.is_none() => FileState::Absent,
            _ => FileState::Unknown,
        };
        let refused = self.character_in_path(&uri, &REFUSED_IN_LISTS);
        let is_link = on_disk.and_then(OnDisk::link).is_some();
        let record =
            if is_absolute { path.map(|path| self.record(&path, Machine::Worker)) } else { None };
        let on_worker = match record {
            Some(Recorded::Present(record)) => FileState::Present { executable: record.executable },
            Some(Recorded::Absent) => FileState::Absent,
            _ => FileState::Unknown,
        };
        NamedFile {
            named_by: named_by.to_owned(),
            text: text.clone(),
            here,
            is_link,
            refused,
            on_worker,
        }
    }

    /// The first of these in the full path of a file that is here. Later Sparks resolve links first.
    pub fn character_in_path(&self, uri: &Text, characters: &[char]) -> Option<char> {
        let is_here =
            self.may_appear.is_none() && matches!(Location::of(uri), Location::Submitter(_));
        let path = self
            .path_of_uri(uri)
            .filter(|path| is_here && path.to_string_lossy().contains(characters))?;
        OnDisk(&path).real_path()?.to_str()?.chars().find(|c| characters.contains(c))
    }

    fn record(&self, path: &Path, machine: Machine) -> Recorded<&FileRecord> {
        let worker = if machine != Machine::Submitter { self.worker } else { None };
        worker.map_or(Recorded::Unknown, |worker| worker.folders.file(path))
    }

    /// Why this machine's files say nothing about `machine`'s.
    pub fn out_of_sight(&self, machine: Machine) -> Option<&str> {
        self.elsewhere.or((machine == Machine::Image).then_some("it is inside the image"))
    }

    /// The jar or class folder at `path`, which is `None` when it could not be worked out.
    pub fn entry(
        &self,
        text: Text,
        path: Option<PathBuf>,
        provenance: Provenance,
        machine: Machine,
    ) -> ClassPathEntry {
        let content = match &path {
            Some(path) => self.content(&text, path, machine, Named::Alone),
            None => unread(&text, why_unknown(&text), Supply::UNKNOWN),
        };
        ClassPathEntry { text, path, provenance, content }
    }

    /// What `folder/*` stands for. `text` is the folder as written, with its final slash.
    pub fn jars_in(
        &self,
        text: &Text,
        folder: &Path,
        provenance: &Provenance,
        machine: Machine,
    ) -> Vec<ClassPathEntry> {
        let entry = |name: &str| {
            let (mut text, path) = (text.clone(), folder.join(name));
            text.push_str(name);
            let content = match name {
                "*" => self.unlisted(&text, folder, machine),
                _ => self.content(&text, &path, machine, Named::WithItsFolder),
            };
            ClassPathEntry { text, path: Some(path), provenance: provenance.clone(), content }
        };
        let worker = if machine != Machine::Submitter { self.worker } else { None };
        match worker.map_or(Recorded::Unknown, |worker| worker.folders.listing(folder)) {
            Recorded::Present(listing) => {
                let is_jar = |name: &&String| name.ends_with(".jar") || name.ends_with(".JAR");
                listing.keys().filter(is_jar).map(|name| entry(name)).collect()
            }
            Recorded::Unknown if self.out_of_sight(machine).is_none() => match jars_in(folder) {
                Ok(jars) => {
                    jars.iter().filter_map(|jar| jar.file_name()?.to_str()).map(entry).collect()
                }
                Err(_) => vec![entry("*")],
            },
            _ => vec![entry("*")],
        }
    }

    fn unlisted(&self, text: &Text, folder: &Path, machine: Machine) -> Content {
        match self.content(text, folder, machine, Named::WithItsFolder) {
            Content::Read { .. } => unread(text, "the folder cannot be listed", Supply::UNKNOWN),
            other => other,
        }
    }

    fn content(&self, text: &Text, path: &Path, machine: Machine, named: Named) -> Content {
        match (self.record(path, machine), self.worker) {
            (Recorded::Present(record), _) => return self.recorded(text, path, record),
            (Recorded::Absent, Some(worker)) => return absent(text, path, worker.to_string()),
            _ => {}
        }
        if let Some(why) = self.out_of_sight(machine) {
            return unread(text, why, Supply::UNKNOWN);
        }
        match (self.libraries.open(path, named), &self.may_appear) {
            (Ok(library), _) => self.read(library),
            (Err(JarError::Absent), Some(excuse)) => {
                unread(text, format!("it is not here, and {excuse}"), Supply::UNKNOWN)
            }
            (Err(JarError::Absent), None) if machine == Machine::Worker => unread(
                text,
                "it is not on this machine; pass --profile to check a worker",
                Supply::UNLIKELY,
            ),
            (Err(JarError::Absent), None) => absent(text, path, "this machine".to_owned()),
            (Err(error), _) => lost_by_name(text, path, IgnoredBecause::Broken(error)),
        }
    }

    pub fn read(&self, library: Arc<OpenJar>) -> Content {
        let folders = library.artifact.class_folders(self.spark_version.as_deref());
        Content::Read { library, folders }
    }

    fn recorded(&self, text: &Text, path: &Path, record: &FileRecord) -> Content {
        if record.folder || record.fingerprint.is_none() {
            return unread(text, "the profile does not list its classes", Supply::UNKNOWN);
        }
        let local = self.libraries.open(path, Named::WithItsFolder).ok();
        if let Some(same) =
            local.filter(|local| Some(fingerprint(&local.jar)) == record.fingerprint)
        {
            return self.read(same);
        }
        if record.entries.is_empty() {
            let named = Artifact::from_file_name(&path.to_string_lossy());
            let why = "the profile does not list its classes";
            let is_library = named.kind.product().library.is_some();
            return if is_library {
                unread(text, why, Supply::UNLIKELY)
            } else {
                not_rapids(why, Supply::UNKNOWN)
            };
        }
        let jar = Jar::from_record(path, record.entry_names(), record.texts.clone());
        match OpenJar::new(jar) {
            Ok(library) => self.read(Arc::new(library)),
            Err(error) => lost_by_name(text, path, IgnoredBecause::Broken(error)),
        }
    }
}

/// An entry whose place we cannot look at.
pub(super) fn unseen(
    text: &Text,
    provenance: &Provenance,
    why: &str,
    supply: Supply,
) -> ClassPathEntry {
    let content = unread(text, why, supply);
    ClassPathEntry { text: text.clone(), path: None, provenance: provenance.clone(), content }
}

/// `path#alias` gives a shipped file another name.
pub(super) fn without_alias(item: &Text) -> (Text, Option<Text>) {
    item.split_once('#')
        .map_or_else(|| (item.clone(), None), |(source, alias)| (source, Some(alias)))
}

/// A jar that is judged by its name.
pub(super) fn unread(text: &Text, why: impl Into<String>, supply: Supply) -> Content {
    let name = text.with_gaps().rsplit('/').next().filter(|name| !name.contains(UNKNOWN));
    let artifact = Arc::new(Artifact::from_file_name(name.unwrap_or_default()));
    Content::Unread { artifact, why: why.into(), rapids: supply, other: supply }
}

/// Classes that we cannot see, but that are not those of RAPIDS.
pub(super) fn not_rapids(why: impl Into<String>, other: Supply) -> Content {
    Content::Unread { artifact: Arc::default(), why: why.into(), rapids: Supply::No, other }
}

pub(super) fn why_unknown(text: &Text) -> String {
    match text.unknowns().next() {
        Some(unknown) => unknown.reason.clone(),
        None => "the folder that the launch runs in is unknown".to_owned(),
    }
}

fn absent(text: &Text, path: &Path, machine: String) -> Content {
    lost_by_name(text, path, IgnoredBecause::Absent(machine))
}

fn lost_by_name(text: &Text, path: &Path, reason: IgnoredBecause) -> Content {
    let content = unread(text, "it cannot be read", Supply::UNLIKELY);
    let provenance = Provenance::Application;
    let meant =
        ClassPathEntry { text: text.clone(), path: Some(path.to_owned()), provenance, content };
    Content::Lost { reason, meant: vec![Arc::new(meant)] }
}
