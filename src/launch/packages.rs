//! Finds `--packages` in the local Ivy and Maven caches. Never downloads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::extra_class_path::{lost, parts};
use super::files::{Files, Machine, why_unknown};
use super::user_jars::read_setting;
use super::{ClassPathEntry, Conf, Content, IgnoredBecause, Provenance};
use crate::catalogue::{Artifact, Kind};
use crate::launch::Supply;
use crate::source::{OnDisk, Text};

const KEY: &str = "spark.jars.packages";

/// Groups whose artifacts do not depend on the plugin or cudf.
const UNRELATED_GROUPS: &[&str] =
    &["com.amazonaws", "com.google", "io.delta", "org.apache", "org.postgresql"];

/// Each package, then its catalogued companions that are cached, then one entry for all else that it needs.
pub(super) fn read(conf: &Conf, files: &Files, home: Option<&str>) -> Vec<Arc<ClassPathEntry>> {
    let home = home.map(Path::new);
    // Spark 4 keeps its cache apart from Spark 3's.
    let ivy = match conf.known("spark.jars.ivy") {
        Some(folder) => vec![PathBuf::from(folder)],
        None => home.iter().flat_map(|home| [home.join(".ivy2"), home.join(".ivy2.5.2")]).collect(),
    };
    let caches = Caches { ivy, maven: home.map(|home| home.join(".m2/repository")) };
    read_setting(conf, KEY, |setting, provenance| {
        let packages = parts(&setting.value, ',').into_iter().flat_map(|part| {
            let coordinates = setting.value.slice(part.clone()).trim();
            package(&coordinates, &provenance(part), files, &caches)
        });
        packages.collect()
    })
}

fn package(
    coordinates: &Text,
    provenance: &Provenance,
    files: &Files,
    caches: &Caches,
) -> Vec<ClassPathEntry> {
    if coordinates
        .known()
        .is_some_and(|known| known.split(':').filter(|part| !part.is_empty()).count() != 3)
    {
        return vec![lost(
            coordinates.clone(),
            provenance,
            IgnoredBecause::NotCoordinates,
            Vec::new(),
        )];
    }
    let named = Artifact::from_coordinates(&coordinates.to_string());
    let is_unrelated =
        UNRELATED_GROUPS.iter().any(|group| coordinates.with_gaps().starts_with(group));
    let rapids = match named.kind {
        _ if is_unrelated || named.has_cudf() => Supply::No,
        Kind::OTHER if coordinates.known().is_some() => Supply::UNLIKELY,
        _ => Supply::UNKNOWN,
    };
    let unread = |text: Text, artifact, why: String| {
        let content =
            Content::Unread { artifact: Arc::new(artifact), why, rapids, other: Supply::UNKNOWN };
        ClassPathEntry { text, path: None, provenance: provenance.clone(), content }
    };
    let cache = |known: &str| if files.elsewhere.is_none() { caches.find(known) } else { None };
    let cached = coordinates.known().and_then(cache);
    let companions = named.kind.product().library.iter().flat_map(|library| &library.companions);
    let companions: Vec<_> = companions
        .map(|it| it.coordinates(named.version.as_ref(), named.scala.as_deref()))
        .collect();
    let jar = match (cached, coordinates.known()) {
        (Some(path), _) => {
            files.entry(coordinates.clone(), Some(path), provenance.clone(), Machine::Submitter)
        }
        (None, Some(_)) => {
            unread(coordinates.clone(), named, "it is in no local Ivy or Maven cache".to_owned())
        }
        (None, None) => unread(coordinates.clone(), named, why_unknown(coordinates)),
    };
    let dependencies = format!("the dependencies of {coordinates}").into();
    let rest = unread(dependencies, Artifact::default(), "only Ivy can resolve them".to_owned());
    let companions = companions.iter().filter_map(|it| Some((it, cache(it)?)));
    let companions = companions.map(|(it, path)| {
        files.entry(it.as_str().into(), Some(path), provenance.clone(), Machine::Submitter)
    });
    std::iter::once(jar).chain(companions).chain([rest]).collect()
}

struct Caches {
    ivy: Vec<PathBuf>,
    maven: Option<PathBuf>,
}

impl Caches {
    fn find(&self, coordinates: &str) -> Option<PathBuf> {
        let [group, name, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let file = format!("{name}-{version}.jar");
        let in_ivy = self.ivy.iter().flat_map(|ivy| {
            [
                ivy.join(format!("jars/{group}_{file}")),
                ivy.join(format!("cache/{group}/{name}/jars/{file}")),
            ]
        });
        let folder = format!("{}/{name}/{version}", group.replace('.', "/"));
        let in_maven = self.maven.iter().map(|maven| maven.join(&folder).join(&file));
        in_ivy.chain(in_maven).find(|jar| OnDisk(jar).is_file())
    }
}
