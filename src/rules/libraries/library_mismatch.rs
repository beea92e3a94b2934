//! A library is built for another Spark or Hadoop, or replaces Spark's own copy with another version.
//!
//! Connectors call Spark's inner classes, which change with each minor release, and hadoop-aws is
//! a part of one Hadoop. The job starts, and fails at a `NoSuchMethodError` or the like once it gets
//! to a part that has changed. It is an error when that is sure to happen at start-up.
//!
//! Use the build that the finding names. `rapids-submit versions` lists all that fit.

use super::report;
use crate::catalogue::library::{Fit, Follows};
use crate::diagnostic::{Chance, RuleId, Severity};
use crate::launch::{Launch, UsedLibrary};
use crate::rules::class_path::failure::outcome;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::LibraryMismatch, Check::Launch(check)).superseding(&[
    RuleId::BrokenLink,
    RuleId::ScalaMismatch,
    RuleId::MissingCompanion,
    RuleId::MissingLibrarySetting,
    RuleId::ClassTooNew,
]);

fn check(launch: &Launch, out: &mut Findings) {
    for library in launch.libraries() {
        let Fit::BuiltFor(built_for) = launch.fit(&library) else { continue };
        let is_copy = matches!(library.facts.follows, Some(Follows::SparksCopy));
        let followed = launch.followed_by(&library);
        let message = match (followed, &launch.spark.version) {
            (Some((kind, own)), _) if is_copy => {
                format!("{} puts {built_for} before Spark's own {kind} {own}", library.jar)
            }
            (Some((kind, own)), _) => {
                format!("{} is built for {built_for}, but Spark has {kind} {own}", library.jar)
            }
            (None, Some(spark)) => {
                let (own, sparks) = scalas(launch, &library).unwrap_or_default();
                format!(
                    "{} is built for {built_for}{own}, but this is Spark {spark}{sparks}",
                    library.jar
                )
            }
            (None, None) => continue,
        };
        let finding = report(out, &library, message);
        let broken = launch.mismatch_of(library.jar);
        finding.note(match (broken, &library.facts.misfit) {
            (Some(failure), _) => outcome(failure),
            (None, Some(misfit)) => misfit.clone(),
            (None, None) => {
                "the job will fail if it gets to a part of Spark that has changed since".into()
            }
        });
        if !is_copy && !broken.is_some_and(|failure| failure.is_certain()) {
            finding.impact(Severity::Warning);
        }
        if let (Some((kind, _)), None) = (followed, &launch.spark.home) {
            finding.unless(
                Chance::Possible
                    .that(format!("this Spark is built with another {kind} than Apache's")),
            );
        }
        let advice = launch.library_advice(&library);
        finding.help(if is_copy {
            format!("take it off the system class path, shade it, or {advice}")
        } else {
            advice
        });
    }
}

fn scalas(launch: &Launch, library: &UsedLibrary) -> Option<(String, String)> {
    let (own, sparks) = (library.artifact.scala.as_ref()?, launch.spark.scala.as_ref()?);
    (own != sparks).then(|| (format!(" and Scala {own}"), format!(" with Scala {sparks}")))
}
