//! Finds a jar that is truncated or damaged, is an error page saved as `.jar`, or is not permitted.
//!
//! The JVM skips such a jar without a word, so the job fails later, at a missing class. This is an
//! error when a needed class goes missing with it, and a warning otherwise.
//!
//! An unfinished parallel download has its full size, with zeros inside. The entries that the job
//! needs first are checked, and a sample of the others.
//!
//! Download or copy the jar again.

use super::failure::{lost_entries, report, span, weigh_ignored};
use crate::catalogue::Kind;
use crate::diagnostic::{Chance, RuleId, Severity};
use crate::jvm::JarError;
use crate::launch::{Cause, ClassPathEntry, IgnoredBecause, Launch, Provenance};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::UnreadableJar, Check::Launch(check));

const FETCH_AGAIN: &str = "download or copy it again, and check its checksum";

fn check(launch: &Launch, out: &mut Findings) {
    check_partly_damaged(launch, out);
    for (entry, reason, sides) in
        lost_entries(launch, |reason| matches!(reason, IgnoredBecause::Broken(_)))
    {
        let IgnoredBecause::Broken(error) = reason else { continue };
        // Spark wants an application even where the main class is in another jar.
        let is_stand_in = entry.text.known() == Some("/dev/null") && launch.main_class.is_some();
        if is_stand_in && launch.failure_without(entry).is_none() {
            continue;
        }
        let finding = out.report(
            span(launch, entry),
            format!("{} ({}) cannot be read as a jar: {error}", entry.text, entry.provenance),
        );
        finding.sides(sides).help(match error {
            JarError::Denied => "let the user who runs the job read it",
            JarError::TooManyEntries => "split the jar, so that it can be checked",
            _ => FETCH_AGAIN,
        });
        if matches!(error, JarError::Denied | JarError::TooManyEntries) {
            finding.impact(Severity::Warning).note("its classes went unchecked");
        } else if entry.provenance == Provenance::Application && launch.main_class.is_none() {
            finding.note("spark-submit will stop with `Failed to get main class in JAR`");
        } else if weigh_ignored(finding, launch, entry).is_none() {
            finding.note("the JVM skips it without a word, so its classes will be missing");
        }
    }
}

/// A jar that opens, and of which some entry cannot be unpacked.
fn check_partly_damaged(launch: &Launch, out: &mut Findings) {
    let mut seen: Vec<&ClassPathEntry> = Vec::new();
    for jar in launch.entries() {
        let Some(damaged) = jar.library().and_then(|library| library.jar.damaged_entry()) else {
            continue;
        };
        if seen.iter().any(|other| other.is_same_file(jar)) {
            continue;
        }
        seen.push(jar);
        let message = format!("{jar} is damaged: {damaged} cannot be unpacked");
        let blames_it =
            |cause: &Cause| matches!(cause, Cause::Damaged { holder } if holder.is_same_file(jar));
        if let Some(failure) = launch.failures.iter().find(|failure| blames_it(&failure.cause)) {
            report(out, launch, failure, Some(jar), message).help(FETCH_AGAIN);
            continue;
        }
        let finding = out.report(jar.span(), message).help(FETCH_AGAIN);
        let name = damaged.rsplit('/').next().unwrap_or(damaged);
        let is_cudfs =
            Kind::CUDF.product().libraries.iter().any(|library| name.starts_with(library));
        if is_cudfs && launch.working_plugin().is_some() {
            finding.note("executors will fail when the plugin unpacks its native libraries");
        } else {
            finding
                .note("the job fails at the damaged part")
                .unless(Chance::Possible.that("it never reads that part"));
        }
    }
}
