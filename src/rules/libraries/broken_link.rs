//! A jar needs a class, method or field that this Spark, or another jar, does not have.
//!
//! Code is followed from the main class, the classes that settings name and the providers that Spark
//! loads. A reference that start-up is sure to reach is an error, and one that only some jobs reach is a
//! warning. Code that catches such errors, or first asks for a version, is taken to know what it does.
//! The plugin's shim is followed too, on any Spark but the Apache release that it was built for.
//!
//! Use the build of the jar for this Spark, or rebuild it against this Spark's jars.

use crate::catalogue::{Kind, Owner};
use crate::diagnostic::RuleId;
use crate::launch::{Cause, ClassPathEntry, Launch, Provenance};
use crate::rules::class_path::failure::{name, report};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::BrokenLink, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    for failure in &launch.failures {
        let Cause::Mismatch { jar, lacking, hidden } = &failure.cause else { continue };
        let (target, owner) = (name(&failure.target), Owner::of(&failure.target.class));
        let is_sparks = lacking.as_ref().is_none_or(|it| it.provenance == Provenance::SparkHome);
        let (message, help, place) = match (owner.platform(), lacking) {
            (Some(platform), _) if is_sparks => {
                let there = there(launch, owner).unwrap_or_else(|| format!("this {platform}"));
                (
                    format!(
                        "{jar} is built for another {platform}: it needs {target}, which {there} lacks"
                    ),
                    rebuild(launch, jar, &there),
                    jar,
                )
            }
            (_, Some(lacking)) if jar.provenance == Provenance::SparkHome => (
                format!(
                    "{lacking} comes before Spark's own copy, and lacks {target}, which {jar} needs"
                ),
                "take it off the system class path, or shade it into the application".into(),
                lacking,
            ),
            (_, Some(lacking)) if is_sparks => (
                format!("{jar} needs {target}, which {lacking} lacks"),
                format!(
                    "Spark's copy comes first, so shade the newer one into {}, or build it against Spark's",
                    jar.file_name()
                ),
                jar,
            ),
            (_, Some(lacking)) => (
                format!("{jar} needs {target}, which {lacking} lacks"),
                format!(
                    "use the version of {} that {} was built against",
                    lacking.file_name(),
                    jar.file_name()
                ),
                jar,
            ),
            (_, None) => continue,
        };
        let finding =
            report(out, launch, failure, Some(place), message).about(jar.file_name()).help(help);
        if let Some(hidden) = hidden {
            finding.note(format!("{hidden} has it, but comes later"));
        }
    }
}

fn there(launch: &Launch, owner: Owner) -> Option<String> {
    Some(match owner {
        Owner::Scala => format!("Scala {}", launch.spark.scala.as_ref()?),
        Owner::Product(kind) => format!("{kind} {}", launch.sparks_own(kind)?),
        _ => format!("Spark {}", launch.spark.version.as_ref()?),
    })
}

fn rebuild(launch: &Launch, jar: &ClassPathEntry, there: &str) -> String {
    match launch.library_in(jar) {
        Some(library) if launch.advised_library(library.kind).is_some() => launch.library_advice(&library),
        _ if jar.kind() == Kind::PLUGIN => "use the build of the plugin that this Spark's vendor supplies, or Apache's Spark, and force no shim".into(),
        _ => format!("use a build of it for {there}, or rebuild it against that"),
    }
}
