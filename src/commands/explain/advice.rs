//! Asks the solver of versions what fits the Spark and the plugin that a log shows.

use super::facts::Facts;
use crate::catalogue::library::{Companion, Fit, Library};
use crate::catalogue::{Artifact, Kind, Product, Version, Wanted};
use crate::jvm::internal_name;
use crate::spark;

impl Facts {
    fn wanted(&self) -> Option<Wanted> {
        Some(Wanted::for_apache(spark::Version::parse(self.spark.as_ref()?)?))
    }

    /// The coordinate of a library that fits, or else how to learn it, as a noun phrase.
    pub fn fitting(&self, kind: Kind) -> String {
        let plugin = self.plugin.as_deref().and_then(Version::parse);
        match (
            self.wanted().and_then(|it| it.library(kind, plugin.as_ref())),
            kind.product().artifacts().next(),
        ) {
            (Some(build), _) => build.to_string(),
            (None, Some((group, id))) => {
                format!("the {group}:{id} that `rapids-submit versions` names for this Spark")
            }
            (None, None) => format!("the {kind} for this Spark"),
        }
    }

    /// A jar of the job that the catalogue says is for another Spark, and what it is built for.
    pub fn misfit(&self) -> Option<(&Artifact, String)> {
        let spark = spark::Version::parse(self.spark.as_ref()?)?;
        self.jars.iter().find_map(|jar| {
            match jar.kind.product().library.as_ref()?.fit(jar, Some(&spark), None) {
                Fit::BuiltFor(other) => Some((jar, other)),
                _ => None,
            }
        })
    }

    pub fn fitting_companion(&self, kind: Kind, companion: &Companion) -> String {
        let wanted = self.wanted();
        let build = wanted.as_ref().and_then(|it| it.library(kind, None));
        let scala = wanted.as_ref().and_then(Wanted::scala).unwrap_or("2.12");
        companion.coordinates(build.as_ref().map(|it| &it.version), Some(scala))
    }
}

/// What to do about a plugin that has no shim for this Spark, as a clause.
pub fn plugin_for(spark: &str) -> Option<String> {
    Some(Wanted::for_apache(spark::Version::parse(spark)?).advice(None))
}

pub fn libraries() -> impl Iterator<Item = (Kind, &'static Library)> {
    Product::all().iter().filter_map(|product| Some((product.kind, product.library.as_ref()?)))
}

/// The library that provides a data source or a file-system scheme.
pub fn serving(name: &str) -> Option<Kind> {
    let serves = |it: &Library| {
        it.formats.iter().chain(&it.schemes).any(|own| own.eq_ignore_ascii_case(name))
    };
    libraries()
        .find(|(kind, library)| serves(library) || Kind::of_class(&internal_name(name)) == *kind)
        .map(|(kind, _)| kind)
}
