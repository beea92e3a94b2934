//! A jar is built for another Scala version than Spark's.
//!
//! Scala 2.12 and 2.13 are not binary compatible, so the job fails when it first calls the jar.
//! That is at start-up for the plugin. Any other jar gets a warning, unless start-up is sure
//! to reach a part of Scala that differs.
//!
//! Use the build whose name ends in Spark's Scala version, such as `rapids-4-spark_2.13`.

use super::{known, wants_plugin};
use crate::catalogue::{Artifact, Kind};
use crate::diagnostic::{Chance, RuleId};
use crate::launch::{ClassPathEntry, Launch};
use crate::rules::class_path::failure::outcome;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::ScalaMismatch, Check::Launch(check))
    .superseding(&[RuleId::UnsupportedSpark, RuleId::BrokenLink]);

fn check(launch: &Launch, out: &mut Findings) {
    let mut reported: Vec<&ClassPathEntry> = Vec::new();
    for (jar, artifact) in launch.entries().filter_map(known) {
        let Some((needed, sparks)) = differs(launch, artifact) else { continue };
        let is_plugin = artifact.kind == Kind::PLUGIN;
        let matters = if is_plugin { wants_plugin(launch) } else { launch.brings(jar) };
        if !matters || reported.iter().any(|other| other.is_same_file(jar)) {
            continue;
        }
        reported.push(jar);
        let name = jar.file_name();
        let finding =
            out.report(jar.span(), format!("{name} needs Scala {needed}, but Spark has {sparks}"));
        finding.about(&name).help(format!("use the _{sparks} build"));
        if artifact.scala_by_name && !artifact.by_name {
            finding.unless(
                Chance::Negligible.that("its Scala version is not what its file name says"),
            );
        }
        finding.unless(jar.doubt());
        if !is_plugin
            || launch.plugin_if_enabled().jar.is_some_and(|first| !first.is_same_file(jar))
        {
            if let Some(library) = launch.library_in(jar) {
                finding.help(launch.library_advice(&library));
            }
            match launch.mismatch_of(jar).filter(|failure| failure.is_certain()) {
                Some(failure) => finding.note(outcome(failure)),
                None => finding
                    .note("the job will fail when it first calls this jar")
                    .unless(Chance::Possible.that("it never does")),
            };
            continue;
        }
        finding
            .note("the driver will fail while it loads the plugin")
            .unless(launch.may_not_run_plugin());
        if launch.spark_build().is_some() {
            let release = launch.wanted().advice(artifact.version.as_ref());
            finding.help(format!("take rapids-4-spark_{sparks} instead; {release}"));
        }
    }
}

/// The jar's Scala and Spark's, when both are known and differ.
fn differs<'a>(launch: &'a Launch, jar: &'a Artifact) -> Option<(&'a str, &'a str)> {
    let sparks = launch.spark.scala.as_deref()?;
    jar.scala.as_deref().filter(|needed| *needed != sparks).map(|needed| (needed, sparks))
}
