//! Reads an `extraClassPath` as the `java` launcher does.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::files::{Files, Machine, unread, unseen};
use super::open_jars::Named;
use super::{ClassPathEntry, Container, Content, IgnoredBecause, Provenance};
use crate::launch::Supply;
use crate::source::{OnDisk, Text, UNKNOWN};
use crate::spark::keys::Shipment;

/// The folder that a JVM starts in, which relative entries count from.
#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    /// The one that spark-submit runs in.
    Submit,
    /// A new folder that holds only `present`. The `later` files arrive once the JVM is running.
    Empty {
        present: &'a [Arc<ClassPathEntry>],
        later: &'a [Arc<ClassPathEntry>],
    },
    Container(&'a Container),
    Unknown,
}

/// Names the source of a part of a value.
pub(super) type PartProvenance<'a> = &'a dyn Fn(Range<usize>) -> Provenance;

pub(super) struct ClassPath<'a> {
    pub files: &'a Files<'a>,
    pub machine: Machine,
    pub start: Start<'a>,
}

impl ClassPath<'_> {
    pub fn read(&self, value: &Text, provenance: PartProvenance) -> Vec<ClassPathEntry> {
        if crate::spark::keys::has_reference(value.with_gaps()) {
            let content =
                unread(&Text::default(), "Spark substitutes a part of it", Supply::UNKNOWN);
            let provenance = provenance(0..value.len());
            return vec![ClassPathEntry { text: value.clone(), path: None, provenance, content }];
        }
        let mut entries = Vec::new();
        let mut parts = parts(value, ':').into_iter().peekable();
        while let Some(mut part) = parts.next() {
            let word = &value.with_gaps()[part.clone()];
            let is_scheme = word.chars().all(|c| c.is_ascii_alphanumeric())
                && value.with_gaps()[part.end..].starts_with(if word == "file" {
                    ":/"
                } else {
                    "://"
                });
            if !is_scheme {
                entries.extend(self.entry(value.slice(part.clone()), &provenance(part)));
            } else if word != "file" && word != "local" {
                // `file:///a` works by accident, as the entries `file` and `///a`. No other URL does.
                while let Some(rest) = parts.next_if(|rest| {
                    value.with_gaps()[rest.clone()].starts_with(|c: char| c.is_ascii_digit())
                        || rest.start == part.start + word.len() + 1
                }) {
                    part.end = rest.end;
                }
                entries.push(lost(
                    value.slice(part.clone()),
                    &provenance(part),
                    IgnoredBecause::Url,
                    Vec::new(),
                ));
            }
        }
        entries
    }

    fn entry(&self, text: Text, provenance: &Provenance) -> Vec<ClassPathEntry> {
        if let Some((reason, meant)) = self.malformed(&text) {
            let meant = meant.into_iter().flat_map(|text| self.well_formed(text, provenance));
            return vec![lost(text, provenance, reason, meant.map(Arc::new).collect())];
        }
        self.well_formed(text, provenance)
    }

    /// Why the JVM will find nothing at an entry, and the entries that were meant.
    fn malformed(&self, text: &Text) -> Option<(IgnoredBecause, Vec<Text>)> {
        let shape = text.with_gaps();
        let is_shell_expanded = matches!(self.start, Start::Container(_) | Start::Unknown)
            && shape.contains(['$', '{', '<']);
        let (folder, name) = shape.split_at(shape.rfind('/').map_or(0, |slash| slash + 1));
        let found = if shape.contains([',', ';']) {
            let items = text.split(',').into_iter().flat_map(|item| item.split(';'));
            (
                IgnoredBecause::WrongSeparator,
                items.map(|item| item.trim()).filter(|item| !item.is_empty()).collect(),
            )
        } else if shape.trim() != shape {
            (IgnoredBecause::Blank, vec![text.trim()])
        } else if is_shell_expanded {
            return None;
        } else if shape.starts_with(['~', '$', '"', '\'']) || shape.ends_with(['"', '\'']) {
            (IgnoredBecause::Unexpanded, Vec::new())
        } else if folder.contains('*') || (name.contains('*') && name != "*") {
            (IgnoredBecause::PartialWildcard, self.files.matches(text, self.machine))
        } else {
            return None;
        };
        let exists = self.files.absolute(text).is_some_and(|path| OnDisk(&path).exists());
        (!exists).then_some(found)
    }

    fn well_formed(&self, text: Text, provenance: &Provenance) -> Vec<ClassPathEntry> {
        if !text.with_gaps().starts_with(['/', UNKNOWN]) && !matches!(self.start, Start::Submit) {
            return self.relative(text, provenance);
        }
        let folder = text.with_gaps().strip_suffix('*').map(|folder| text.slice(0..folder.len()));
        if let Some((path, folder)) =
            folder.and_then(|folder| self.files.absolute(&folder).zip(Some(folder)))
        {
            return self.files.jars_in(&folder, &path, provenance, self.machine);
        }
        let path = self.files.absolute(&text);
        vec![self.files.entry(text, path, provenance.clone(), self.machine)]
    }

    fn relative(&self, text: Text, provenance: &Provenance) -> Vec<ClassPathEntry> {
        let folders = ["./", "$PWD/", "${PWD}/", "{{PWD}}/"];
        let name = folders
            .iter()
            .find_map(|here| text.with_gaps().strip_prefix(here))
            .unwrap_or(text.with_gaps());
        let is_named = |file: &&Arc<ClassPathEntry>| {
            file.file_name() == name || (name == "*" && file.file_name().ends_with(".jar"))
        };
        match self.start {
            _ if name.is_empty() || name == "." => Vec::new(),
            Start::Empty { present, .. } if present.iter().any(|file| is_named(&file)) => {
                present.iter().filter(is_named).map(|jar| linked(jar, &text, provenance)).collect()
            }
            Start::Empty { later, .. } => {
                let mut meant: Vec<_> = later.iter().filter(is_named).cloned().collect();
                if meant.is_empty() {
                    meant = self.jars_here(&text, provenance);
                }
                vec![lost(text.clone(), provenance, IgnoredBecause::Relative, meant)]
            }
            Start::Container(container) => self.in_container(container, name, &text, provenance),
            Start::Submit | Start::Unknown => {
                vec![unseen(
                    &text,
                    provenance,
                    "the folder that the JVM starts in is unknown",
                    Supply::UNKNOWN,
                )]
            }
        }
    }

    /// The jars that a relative entry would mean in the folder that spark-submit runs in.
    fn jars_here(&self, text: &Text, provenance: &Provenance) -> Vec<Arc<ClassPathEntry>> {
        let here = Self { start: Start::Submit, machine: Machine::Submitter, ..*self };
        let jars = here.well_formed(text.clone(), provenance).into_iter();
        jars.filter(|jar| jar.library().is_some()).map(Arc::new).collect()
    }

    fn in_container(
        &self,
        container: &Container,
        name: &str,
        text: &Text,
        provenance: &Provenance,
    ) -> Vec<ClassPathEntry> {
        let made_there =
            || unseen(text, provenance, "it is made inside the YARN container", Supply::UNKNOWN);
        let (top, inside) = name.split_once('/').unwrap_or((name, ""));
        let mut entries = Vec::new();
        for file in container.named(top) {
            entries.extend(match (&file.jar, file.role) {
                (Some(jar), _) if inside.is_empty() => Some(linked(jar, text, provenance)),
                (_, Shipment::Archive) if self.archive_lacks(file.path.as_deref(), inside) => {
                    Some(lost(text.clone(), provenance, IgnoredBecause::NotShipped, Vec::new()))
                }
                _ => Some(made_there()),
            });
        }
        let is_shipped = !entries.is_empty();
        let may_be_made = top.starts_with("__spark_")
            || top == ".."
            || name.contains(['$', '{', '<', UNKNOWN])
            || !(name.ends_with(".jar") || name.ends_with("/*"));
        if (container.has_unknown_names() && (!is_shipped || top == "*"))
            || (!is_shipped && may_be_made)
        {
            entries.push(made_there());
        } else if !is_shipped {
            let file_name = name.rsplit('/').next().unwrap_or(name);
            let jars = container.files.iter().filter_map(|file| file.jar.clone());
            let mut meant: Vec<_> = jars.filter(|jar| jar.file_name() == file_name).collect();
            if meant.is_empty() {
                meant = self.jars_here(text, provenance);
            }
            entries.push(lost(text.clone(), provenance, IgnoredBecause::NotShipped, meant));
        }
        entries
    }

    /// Whether a zip archive that can be read here has no such jar.
    fn archive_lacks(&self, archive: Option<&Path>, inside: &str) -> bool {
        let opened =
            archive.and_then(|path| self.files.libraries.open(path, Named::WithItsFolder).ok());
        inside.ends_with(".jar")
            && !inside.contains(['$', '{', '<', '*', UNKNOWN])
            && opened.is_some_and(|archive| !archive.jar.contains(inside))
    }
}

/// A shipped jar, as the entry that reaches it. A match of `*` goes by its own name.
fn linked(jar: &ClassPathEntry, text: &Text, provenance: &Provenance) -> ClassPathEntry {
    let text = if text.with_gaps().ends_with('*') { jar.file_name().into() } else { text.clone() };
    ClassPathEntry { text, provenance: provenance.clone(), ..jar.clone() }
}

impl Files<'_> {
    /// The files on this machine that a pattern with `*` matches, spelled as the pattern is.
    pub(super) fn matches(&self, pattern: &Text, machine: Machine) -> Vec<Text> {
        let star = pattern.with_gaps().find('*').unwrap_or(0);
        let split = pattern.with_gaps()[..star].rfind('/').map_or(0, |slash| slash + 1);
        let (written, rest) = (pattern.slice(0..split), &pattern.with_gaps()[split..]);
        if self.out_of_sight(machine).is_some() {
            return Vec::new();
        }
        let Some(folder) = self.path_of_uri(&written) else {
            return Vec::new();
        };

        let spelled = |path: &Path| {
            let mut text = written.clone();
            text.push_str(path.strip_prefix(&folder).ok()?.to_str()?);
            Some(text)
        };
        OnDisk(&folder).matches(rest).into_iter().filter_map(|path| spelled(&path)).collect()
    }

    /// Adds, after each jar, those that its manifest's `Class-Path` names and that exist. A jar
    /// that `is_shipped` has left its neighbours behind, so only its absolute links hold.
    pub(super) fn with_linked_jars(
        &self,
        entries: Vec<Arc<ClassPathEntry>>,
        machine: Machine,
        is_shipped: bool,
    ) -> Vec<Arc<ClassPathEntry>> {
        let mut seen = std::collections::HashSet::new();
        let mut pending: Vec<_> = entries.into_iter().rev().collect();
        let mut all = Vec::new();
        while let Some(entry) = pending.pop() {
            let is_new = entry.library().is_some_and(|jar| seen.insert(Arc::as_ptr(jar)));
            if is_new {
                let is_shipped = is_shipped && !matches!(entry.provenance, Provenance::Manifest(_));
                pending.extend(self.linked_jars(&entry, machine, is_shipped).into_iter().rev());
            }
            if is_new || !matches!(entry.provenance, Provenance::Manifest(_)) {
                all.push(entry);
            }
        }
        all
    }

    fn linked_jars(
        &self,
        entry: &ClassPathEntry,
        machine: Machine,
        is_shipped: bool,
    ) -> Vec<Arc<ClassPathEntry>> {
        let (Some(library), Some(folder)) =
            (entry.library(), entry.path.as_ref().and_then(|path| path.parent()))
        else {
            return Vec::new();
        };
        let urls = library.linked.iter().map(|url| url.strip_prefix("file:").unwrap_or(url));
        let linked = urls.filter(|url| !is_shipped || url.starts_with('/')).filter_map(|url| {
            let url = percent_encoding::percent_decode_str(url).decode_utf8().ok()?;
            let path = OnDisk(&folder.join(url.as_ref())).real_path()?;
            let provenance = Provenance::Manifest(entry.file_name());
            Some(Arc::new(self.entry(path.to_str()?.into(), Some(path), provenance, machine)))
        });
        linked.collect()
    }
}

/// The ranges between separators, without the empty ones.
pub(super) fn parts(value: &Text, separator: char) -> Vec<Range<usize>> {
    let mut start = 0;
    let ranges = value.with_gaps().split(separator).map(|part| {
        start += part.len() + 1;
        start - part.len() - 1..start - 1
    });
    ranges.filter(|range| !range.is_empty()).collect()
}

pub(super) fn lost(
    text: Text,
    provenance: &Provenance,
    reason: IgnoredBecause,
    meant: Vec<Arc<ClassPathEntry>>,
) -> ClassPathEntry {
    ClassPathEntry {
        text,
        path: None,
        provenance: provenance.clone(),
        content: Content::Lost { reason, meant },
    }
}
