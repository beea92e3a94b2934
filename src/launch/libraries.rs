//! The catalogued libraries that a launch uses, and how each stands with what is around it.

use std::sync::Arc;

use super::{ClassLocation, ClassPathEntry, ClassPaths, Cluster, Content, Jvm, Loader, Provenance};
use crate::catalogue::library::{Companion, Fit, Follows, Library, Treatment};
use crate::catalogue::{Artifact, Kind, Release, Version};
use crate::diagnostic::{Chance, Doubt, Side};

/// The copy of a library that wins.
#[derive(Clone)]
pub struct UsedLibrary<'a> {
    pub kind: Kind,
    pub facts: &'static Library,
    pub jar: &'a Arc<ClassPathEntry>,
    /// What is known of the library, which may be a part of its jar.
    pub artifact: &'a Artifact,
    /// The first JVM that has it, and the loader there.
    pub jvm: &'a Jvm,
    pub loader: Loader,
    pub sides: Vec<Side>,
    /// A setting names one of its classes.
    pub is_named: bool,
}

pub enum Companionship {
    Present(ClassLocation),
    Absent(Option<Doubt>),
}

impl ClassPaths {
    /// Those that it brings, and those of the installation that its settings name.
    pub fn libraries(&self) -> Vec<UsedLibrary<'_>> {
        let mut all: Vec<UsedLibrary> = Vec::new();
        for library in self.jvms.iter().flat_map(|jvm| self.libraries_of(jvm)) {
            match all
                .iter_mut()
                .find(|it| it.kind == library.kind && it.jar.is_same_file(library.jar))
            {
                Some(known) => known.sides.extend(library.sides),
                None => all.push(library),
            }
        }
        all
    }

    /// The library whose own jar this is.
    pub fn library_in(&self, jar: &ClassPathEntry) -> Option<UsedLibrary<'_>> {
        self.libraries().into_iter().find(|it| it.jar.is_same_file(jar) && it.kind == jar.kind())
    }

    pub fn libraries_of<'a>(&'a self, jvm: &'a Jvm) -> Vec<UsedLibrary<'a>> {
        let named = self.required_classes(Side::Driver);
        let named: Vec<_> = named.iter().map(|it| Kind::of_class(&it.internal_name())).collect();
        let mut all: Vec<UsedLibrary> = Vec::new();
        for (jar, loader) in jvm.visible_from(Loader::User) {
            for &kind in jar.artifact().iter().flat_map(|it| &it.products) {
                let (Some(facts), Some(artifact)) =
                    (&kind.product().library, jar.artifact().and_then(|it| it.part(kind)))
                else {
                    continue;
                };
                // Spark's own classes never look in the user loader for what came with them.
                let is_seen = loader == Loader::System || !facts.comes_with_spark();
                if is_seen && all.iter().all(|it| it.kind != kind) {
                    let is_named = named.contains(&kind) && !facts.comes_with_spark();
                    all.push(UsedLibrary {
                        kind,
                        facts,
                        jar,
                        artifact,
                        jvm,
                        loader,
                        sides: vec![jvm.side],
                        is_named,
                    });
                }
            }
        }
        all.retain(|it| (it.is_named || self.brings(it.jar)) && !it.brings_its_callers());
        all
    }

    /// The version that comes with this Spark of a product such as Hadoop.
    pub fn sparks_own(&self, kind: Kind) -> Option<&Version> {
        let is_sparks = |jar: &&Arc<ClassPathEntry>| jar.provenance == Provenance::SparkHome;
        let mut installed =
            self.entries().filter(is_sparks).filter(|jar| jar.path.is_some()).peekable();
        if installed.peek().is_some() {
            return installed.find(|jar| jar.kind() == kind)?.artifact()?.version.as_ref();
        }
        let spark = self.spark.version.as_ref()?;
        let is_apaches = !spark.is_vendors() && self.submission.host.platform.is_none();
        if is_apaches { kind.product().library.as_ref()?.version_in(spark) } else { None }
    }

    /// The version of what a library takes its own from, where that is not Spark.
    pub fn followed_by<'a>(&'a self, library: &UsedLibrary<'a>) -> Option<(Kind, &'a Version)> {
        match library.facts.follows? {
            Follows::Spark => None,
            Follows::SparksCopy => Some((library.kind, self.sparks_own(library.kind)?)),
            Follows::Product(kind) => {
                let before_spark =
                    self.libraries_of(library.jvm).into_iter().find(|it| it.kind == kind);
                let version = before_spark
                    .map_or_else(|| self.sparks_own(kind), |it| it.artifact.version.as_ref());
                Some((kind, version?))
            }
        }
    }

    pub fn fit(&self, library: &UsedLibrary) -> Fit {
        let followed = self.followed_by(library).map(|(_, version)| version);
        // A vendor's suffix may stand for any patches.
        let versions = [library.artifact.version.as_ref(), followed];
        if versions.iter().flatten().any(|it| it.suffix().is_some()) {
            return Fit::Unknown;
        }
        library.facts.fit(library.artifact, self.spark.version.as_ref(), followed)
    }

    /// What the plugin does with a library that fits.
    pub fn treatment(&self, library: &UsedLibrary) -> Treatment {
        let (Some(plugin), Some(spark)) = (self.plugin(), &self.spark.version) else {
            return Treatment::Unknown;
        };
        let (Some(jar), Some(shim)) = (plugin.jar, plugin.shim()) else {
            return Treatment::Unknown;
        };
        let (support, version) = (&library.facts.plugin, library.artifact.version.as_ref());
        if matches!(self.fit(library), Fit::BuiltFor(_)) || !shim.is_apache() {
            return Treatment::Unknown;
        }
        if let Some(release) = plugin.version().filter(|it| Release::find(it).is_some()) {
            return support.treatment(release, spark, version);
        }
        // A release that our table lacks has a package in its shim's folder for each line that it takes.
        let (Some(open), Some(package), Some(version)) =
            (jar.library(), &support.shim_package, version)
        else {
            return Treatment::Unknown;
        };
        let start = format!("{shim}/{package}");
        let lines: Vec<_> = open
            .jar
            .names()
            .filter_map(|name| Some(name.strip_prefix(&start)?.split_once("x/")?.0))
            .collect();
        match lines.contains(&version.line_text().replace('.', "").as_str()) {
            _ if lines.is_empty() => Treatment::Unknown,
            true => Treatment::Accelerated,
            false => Treatment::Untested,
        }
    }

    /// Where a library's companion is, in either loader.
    pub fn companionship(&self, library: &UsedLibrary, companion: &Companion) -> Companionship {
        let mut doubt: Option<Doubt> = None;
        for (entry, loader) in library.jvm.visible_from(Loader::User) {
            let is_there = match &entry.content {
                Content::Read { .. } => entry.supplies(&companion.class),
                Content::Unread { .. } => companion.may_be_in(&entry.file_name()),
                Content::Lost { meant, .. } => {
                    meant.iter().any(|it| companion.may_be_in(&it.file_name()))
                }
            };
            if is_there {
                return Companionship::Present(ClassLocation { entry: entry.clone(), loader });
            }
            let chance = self.chance_of_holding_more(entry);
            if chance > doubt.as_ref().map(|it| it.chance) {
                doubt = chance
                    .map(|it| it.that(format!("it is in {}, which we cannot see", entry.text)));
            }
        }
        Companionship::Absent(doubt)
    }

    fn chance_of_holding_more(&self, entry: &ClassPathEntry) -> Option<Chance> {
        let Content::Unread { artifact, .. } = &entry.content else { return None };
        let is_built_to_order = self.cluster == Cluster::Kubernetes
            || self.submission.host.platform.is_some()
            || self.submission.elsewhere.is_some();
        let is_one_jar = entry.text.known().is_some_and(|name| name.ends_with(".jar"));
        match &entry.provenance {
            _ if artifact.kind != Kind::OTHER => None,
            Provenance::SparkHome if is_one_jar => None,
            Provenance::SparkHome if !is_built_to_order => Some(Chance::Possible),
            Provenance::Setting { .. } if is_one_jar => Some(Chance::Possible),
            Provenance::SparkHome | Provenance::Application => Some(Chance::Likely),
            _ => Some(Chance::Unknowable),
        }
    }
}

impl UsedLibrary<'_> {
    pub fn companions(&self) -> impl Iterator<Item = &'static Companion> {
        self.facts.companions.iter().filter(|it| it.is_needed_by(self.artifact.version.as_ref()))
    }

    /// A copy of one of Spark's jars is no misfit when the jars that call it are replaced too.
    fn brings_its_callers(&self) -> bool {
        let is_brought = |class: &String| {
            // The package `module/scala` is in jackson-module-scala.
            let word = format!("-{}", class.rsplit('/').nth(1).unwrap_or_default());
            let mut before =
                self.jvm.system.iter().take_while(|jar| jar.provenance != Provenance::SparkHome);
            before.any(|jar| {
                if jar.library().is_some() {
                    jar.supplies(class)
                } else {
                    jar.file_name().contains(&word)
                }
            })
        };
        !self.facts.used_by.is_empty() && self.facts.used_by.iter().all(is_brought)
    }
}
