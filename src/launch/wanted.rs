//! What a launch asks of the solver of versions, so that all advice about it agrees.

use super::{ClassPaths, UsedLibrary};
use crate::catalogue::{Kind, LibraryBuild, Product, Release, Version, Wanted};
use crate::machine::MachineFacts;

impl ClassPaths {
    pub fn wanted(&self) -> Wanted {
        self.wanted_on(self.worker.as_deref())
    }

    pub(super) fn wanted_on(&self, worker: Option<&MachineFacts>) -> Wanted {
        let jars = self.entries().filter(|jar| self.brings(jar));
        let of_jars = || jars.filter_map(|jar| jar.artifact()?.scala.clone()).next();
        let own = Product::all().iter().filter(|it| it.comes_with_spark());
        let platform = self.submission.host.platform.as_ref();
        Wanted {
            spark: self.spark.version.clone(),
            shim: platform.and_then(|it| it.shim()).filter(|shim| !shim.is_apache()),
            scala: self.spark.scala.clone().or_else(of_jars),
            java: self.spark.java_release(),
            sparks_own: own
                .filter_map(|it| Some((it.kind, self.sparks_own(it.kind)?.clone())))
                .collect(),
            ..worker.map(MachineFacts::wanted).unwrap_or_default()
        }
    }

    /// The launch's release of the plugin, or the one that it is told to use instead.
    pub fn advised_plugin(&self) -> Option<&Version> {
        let own = self.plugin()?.version()?;
        Release::find(own)?;
        Some(self.wanted().nearest_plugin(Some(own)).map_or(own, |it| &it.release.version))
    }

    pub fn advised_library(&self, kind: Kind) -> Option<LibraryBuild> {
        self.wanted().library(kind, self.advised_plugin())
    }

    /// What to do about a library that does not fit, as a clause.
    pub fn library_advice(&self, library: &UsedLibrary) -> String {
        let Some(build) = self.advised_library(library.kind) else {
            return format!(
                "no release of {} that we know fits this launch: look for a later one, or use an earlier Spark",
                library.kind
            );
        };
        let scala = self.wanted().scala;
        let companions =
            library.facts.companions.iter().filter(|it| it.is_needed_by(Some(&build.version)));
        let companions: Vec<_> =
            companions.map(|it| it.coordinates(Some(&build.version), scala.as_deref())).collect();
        if companions.is_empty() || library.jar.key() == Some("spark.jars.packages") {
            return format!("use {build}");
        }
        format!("use {build}, with {}", companions.join(" and "))
    }
}
