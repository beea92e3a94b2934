//! Finds an entry of a class path or of `--jars` that Spark or the JVM gets nothing from.
//!
//! An `extraClassPath` entry may be a jar, a folder of classes, or `folder/*`, and entries are
//! joined by colons. The JVM silently ignores commas, `*.jar`, URLs and `~`. On Standalone a
//! relative entry does not reach a shipped jar, which arrives after the JVM has started.
//! `--jars` is the reverse: it takes commas, and a colon is fatal, even in the name of a folder above the jar.
//!
//! This is an error when a needed class goes missing with the entry. Otherwise it is a warning, and
//! its fix is unsafe, since a jar that starts to count can change a job that works.

use super::failure::{advise, is_harmless_default, lost_entries, span, weigh_ignored};
use crate::diagnostic::{Change, RuleId, Side};
use crate::launch::{ClassPathEntry, IgnoredBecause, Launch, placement};
use crate::rules::{Check, Findings, Rule};
use crate::source::Text;
use crate::spark::keys;

pub const RULE: Rule = Rule::error(RuleId::IgnoredClassPathEntry, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let mut lost = lost_entries(launch, |reason| wording(reason).is_some());
    lost.retain(|(entry, ..)| !is_harmless_default(launch, entry));
    // One setting that makes one mistake several times has one cause.
    for group in lost.chunk_by(|a, b| a.0.key() == b.0.key() && a.1 == b.1) {
        let entries: Vec<_> = group.iter().map(|(entry, ..)| *entry).collect();
        report(launch, &entries, group[0].1, &group[0].2, out);
    }
}

fn report(
    launch: &Launch,
    entries: &[&ClassPathEntry],
    reason: &IgnoredBecause,
    sides: &[Side],
    out: &mut Findings,
) {
    let Some((why, help)) = wording(reason) else { return };
    let is_blamed = |entry: &&&ClassPathEntry| launch.failure_without(entry).is_some();
    let entry = entries.iter().find(is_blamed).unwrap_or(&entries[0]);
    let finding =
        out.report(span(launch, entry), format!("`{}` ({}) {why}", entry.text, entry.provenance));
    finding.sides(sides.iter().copied()).help(help);
    if entries.len() > 1 {
        finding.note(format!("{} entries of it are like that", entries.len()));
    }
    // spark-submit never sees a list that the program sets, and a session only logs a bad item.
    let is_submitted = entry.key().is_none() || entry.place().is_some();
    let is_refused = is_submitted
        && matches!(
            reason,
            IgnoredBecause::Colons
                | IgnoredBecause::RefusedPath
                | IgnoredBecause::RefusedPattern
                | IgnoredBecause::NotCoordinates
        );
    let failure = if is_refused { None } else { weigh_ignored(finding, launch, entry) };
    if is_refused {
        finding.note("spark-submit will stop with an exception");
    } else if failure.is_none() {
        finding.note("the job goes on without it, and Spark may say nothing");
    }
    if let Some((key, value)) = respell_all(launch, entries, reason) {
        finding.cure(format!("respell {key}"), [Change::set(key, value)]);
    } else if let Some(cure) = failure.and_then(|failure| placement::cure(launch, failure)) {
        finding.fix = Some(cure);
        advise(finding, launch, help);
    }
}

/// What is wrong, and what to do.
fn wording(reason: &IgnoredBecause) -> Option<(&'static str, &'static str)> {
    Some(match reason {
        IgnoredBecause::WrongSeparator => {
            ("is read as one path, which does not exist", "join class-path entries with colons")
        }
        IgnoredBecause::Colons => ("is not a path that Spark accepts", "join the jars with commas"),
        IgnoredBecause::PartialWildcard => (
            "matches nothing, since the JVM knows only the wildcard `folder/*`",
            "write `folder/*`, or name each jar",
        ),
        IgnoredBecause::RefusedPattern => {
            ("is a pattern that Spark does not accept", "use `*`, or name each jar")
        }
        IgnoredBecause::RefusedPath => (
            "has a `:`, `[` or `{` in its full path, which Spark refuses",
            "move it to a folder with a plain name",
        ),
        IgnoredBecause::MisreadPath => (
            "has a `?` or `,` in its full path, so Spark looks for another file",
            "move it to a folder with a plain name",
        ),
        IgnoredBecause::NotCoordinates => {
            ("is not a Maven coordinate", "write group:artifact:version")
        }
        IgnoredBecause::Relative => (
            "is relative to a folder that is still empty when the JVM starts",
            "use an absolute path that every worker has",
        ),
        IgnoredBecause::NotShipped => (
            "names no file that is shipped to the YARN container",
            "add the jar to --jars, and give its bare file name here",
        ),
        IgnoredBecause::Unexpanded => (
            "is taken literally: no shell handles its `~`, `$` or quotes",
            "write the plain, absolute path",
        ),
        IgnoredBecause::Url => (
            "is a URL, which a JVM class path cannot hold",
            "pass it with --jars, or name a path that every node has",
        ),
        IgnoredBecause::Blank => ("has a blank that becomes part of the path", "remove the blank"),
        IgnoredBecause::Folder => {
            ("is a folder, which Spark drops", "name the jars, or write 'folder/*.jar' in quotes")
        }
        IgnoredBecause::Absent(_)
        | IgnoredBecause::Broken(_)
        | IgnoredBecause::SameName
        | IgnoredBecause::Overridden => return None,
    })
}

/// The setting's value with each of the entries spelled as it was meant.
fn respell_all(
    launch: &Launch,
    entries: &[&ClassPathEntry],
    reason: &IgnoredBecause,
) -> Option<(&'static str, Text)> {
    let key = entries[0].key()?;
    let mut value = launch.conf.value(key)?.clone();
    for entry in entries.iter().rev() {
        value = value.replacing(entry.place()?.1, &respell(launch, entry, reason)?);
    }
    Some((key, value))
}

fn respell(launch: &Launch, entry: &ClassPathEntry, reason: &IgnoredBecause) -> Option<Text> {
    let separator = keys::separator(entry.key()?)?.to_string();
    let rejoined = |wrong: &[char]| {
        let items: Vec<_> = wrong.iter().fold(vec![entry.text.clone()], |items, &c| {
            items.iter().flat_map(|item| item.split(c)).collect()
        });
        let items: Vec<_> = items.iter().map(Text::trim).filter(|item| !item.is_empty()).collect();
        Text::join(&items, &separator)
    };
    let shape = entry.text.with_gaps();
    let meant = match reason {
        IgnoredBecause::WrongSeparator => rejoined(&[',', ';']),
        IgnoredBecause::Colons if !shape.contains("://") && !shape.contains("file:") => {
            rejoined(&[':'])
        }
        IgnoredBecause::Blank => entry.text.trim(),
        IgnoredBecause::PartialWildcard
            if shape.ends_with("/*.jar") && shape.matches('*').count() == 1 =>
        {
            entry.text.slice(0..shape.len() - ".jar".len())
        }
        IgnoredBecause::PartialWildcard | IgnoredBecause::Folder if !entry.meant().is_empty() => {
            Text::join(entry.meant().iter().map(|jar| &jar.text), &separator)
        }
        IgnoredBecause::Unexpanded => {
            let mut path = launch.env.get("HOME")?.clone();
            path.push(
                &entry.text.strip_prefix("~").filter(|rest| rest.with_gaps().starts_with('/'))?,
            );
            path
        }
        _ => return None,
    };
    Some(meant)
}
