//! Reads `--jars` and other lists of URIs as spark-submit does (DependencyUtils, 3.5).

use std::ops::Range;
use std::sync::Arc;

use super::extra_class_path::{PartProvenance, lost, parts};
use super::files::{Files, Machine, REFUSED_IN_LISTS, unseen, without_alias};
use super::{ClassPathEntry, Conf, Content, IgnoredBecause, Location, Provenance, Setting};
use crate::launch::Supply;
use crate::source::{OnDisk, Text};

#[derive(Clone, Copy)]
pub(super) struct UserJars<'a> {
    pub files: &'a Files<'a>,
    /// Where plain paths and `file:` URIs are read.
    pub plain: Machine,
    /// Where `local:` URIs are read.
    pub local: Machine,
}

impl UserJars<'_> {
    pub fn of_setting(&self, conf: &Conf, key: &'static str) -> Vec<Arc<ClassPathEntry>> {
        read_setting(conf, key, |setting, provenance| self.list(setting, provenance))
    }

    pub fn of_program(&self, setting: &Setting) -> Vec<Arc<ClassPathEntry>> {
        let provenance = |_| provenance_of("spark.jars", setting, None);
        self.list(setting, &provenance).into_iter().map(Arc::new).collect()
    }

    fn list(&self, setting: &Setting, provenance: PartProvenance) -> Vec<ClassPathEntry> {
        let is_flag = setting.name() != setting.key.with_gaps();
        let read = |part: Range<usize>| {
            let (text, provenance) = (setting.value.slice(part.clone()), provenance(part));
            // A flag's items become absolute paths before anything trims them.
            if is_flag && text.trim().len() != text.len() && !text.trim().is_empty() {
                let meant = self.item(text.trim(), &provenance).into_iter().map(Arc::new).collect();
                return vec![lost(text, &provenance, IgnoredBecause::Blank, meant)];
            }
            self.item(text.trim(), &provenance)
        };
        parts(&setting.value, ',').into_iter().flat_map(read).collect()
    }

    pub fn item(&self, text: Text, provenance: &Provenance) -> Vec<ClassPathEntry> {
        let shape = text.with_gaps();
        let exists = || self.files.path_of_uri(&text).is_some_and(|path| OnDisk(&path).exists());
        if shape.is_empty() {
            Vec::new()
        } else if shape.contains(".jar:") {
            let meant =
                text.split(':').into_iter().filter(|item| item.with_gaps().ends_with(".jar"));
            let meant = meant.map(|item| Arc::new(self.jar(item, provenance))).collect();
            vec![lost(text, provenance, IgnoredBecause::Colons, meant)]
        } else if shape.starts_with(['~', '$', '"', '\'']) && !exists() {
            vec![lost(text, provenance, IgnoredBecause::Unexpanded, Vec::new())]
        } else if !matches!(Location::of(&text), Location::Submitter(_)) {
            vec![self.jar(text, provenance)]
        } else if let Some(reason) = self.unusable(&text, provenance) {
            let meant = vec![Arc::new(self.jar(text.clone(), provenance))];
            vec![lost(text, provenance, reason, meant)]
        } else if shape.contains(['{', '[']) && *provenance != Provenance::Application {
            vec![lost(text, provenance, IgnoredBecause::RefusedPattern, Vec::new())]
        } else if shape.contains('*') {
            self.glob(text, provenance)
        } else {
            vec![self.jar(text, provenance)]
        }
    }

    /// The application is no pattern, so its path may hold anything.
    fn unusable(&self, text: &Text, provenance: &Provenance) -> Option<IgnoredBecause> {
        if *provenance == Provenance::Application {
            return None;
        }
        let holding = |characters| self.files.character_in_path(text, characters);
        holding(&REFUSED_IN_LISTS)
            .map(|_| IgnoredBecause::RefusedPath)
            .or_else(|| holding(&['?', ',']).map(|_| IgnoredBecause::MisreadPath))
    }

    /// Spark takes every match, jar or not. One that is no jar was never meant to be.
    fn glob(&self, pattern: Text, provenance: &Provenance) -> Vec<ClassPathEntry> {
        let matches = self.files.matches(&pattern, self.plain);
        if matches.is_empty() {
            return vec![self.jar(pattern, provenance)];
        }
        let jars = matches.into_iter().map(|text| self.jar(text, provenance));
        jars.filter(|jar| jar.ignored_because().is_none() || jar.file_name().ends_with(".jar"))
            .collect()
    }

    fn jar(&self, text: Text, provenance: &Provenance) -> ClassPathEntry {
        let (uri, _) = without_alias(&text);
        let machine = match Location::of(&uri) {
            Location::Submitter(_) => self.plain,
            Location::EveryNode(_) => self.local,
            Location::Remote => {
                return unseen(&uri, provenance, "it is on a remote file system", Supply::UNKNOWN);
            }
        };
        let path = self.files.path_of_uri(&uri);
        if let Some(folder) = path
            .as_ref()
            .filter(|path| OnDisk(path).is_folder() && self.files.out_of_sight(machine).is_none())
        {
            let mut written = uri.clone();
            written.push_str(if uri.with_gaps().ends_with('/') { "" } else { "/" });
            let meant = self.files.jars_in(&written, folder, provenance, machine);
            return lost(
                text,
                provenance,
                IgnoredBecause::Folder,
                meant.into_iter().map(Arc::new).collect(),
            );
        }
        self.files.entry(uri, path, provenance.clone(), machine)
    }
}

/// The entries of a list setting, then one lost entry for each repeat of it that was overridden.
pub(super) fn read_setting(
    conf: &Conf,
    key: &'static str,
    read: impl Fn(&Setting, PartProvenance) -> Vec<ClassPathEntry>,
) -> Vec<Arc<ClassPathEntry>> {
    let Some(setting) = conf.get(key) else { return Vec::new() };
    let overridden = setting.own_values_lost().filter_map(|earlier| {
        let provenance = provenance_of(key, earlier, None);
        let meant: Vec<_> =
            read(earlier, &|_| provenance.clone()).into_iter().map(Arc::new).collect();
        (!meant.is_empty())
            .then(|| lost(earlier.value.clone(), &provenance, IgnoredBecause::Overridden, meant))
    });
    let entries = read(setting, &|part| provenance_of(key, setting, Some(part)));
    entries.into_iter().chain(overridden).map(Arc::new).collect()
}

fn provenance_of(key: &'static str, setting: &Setting, part: Option<Range<usize>>) -> Provenance {
    Provenance::Setting { key, name: setting.name().to_owned(), part }
}

/// Of two different jars with one file name, only the first is shipped.
pub(super) fn ship(jars: Vec<Arc<ClassPathEntry>>) -> Vec<Arc<ClassPathEntry>> {
    let mut first_of_name = std::collections::HashMap::new();
    let shipped = jars.into_iter().map(|jar| {
        let is_copied = jar.path.is_some() && !matches!(jar.content, Content::Lost { .. });
        if !is_copied
            || first_of_name.entry(jar.file_name()).or_insert(jar.clone()).is_same_file(&jar)
        {
            return jar;
        }
        Arc::new(lost(
            jar.text.clone(),
            &jar.provenance.clone(),
            IgnoredBecause::SameName,
            vec![jar],
        ))
    });
    shipped.collect()
}
