//! Finds an option that is given twice, so that the first value is lost.
//!
//! Spark never merges: of two `--jars`, or two `--conf` with one key, the last wins without a word,
//! and a flag beats its `--conf`. This is an error when a needed class goes missing with the lost
//! value. Overriding a single value that came from a shared variable or array, or the job's name, is only a note.
//!
//! Join the lists into one, or remove the value that is not wanted.

use crate::diagnostic::{Change, Diagnostic, RuleId, Severity};
use crate::input::Start;
use crate::launch::{IgnoredBecause, Launch, Setting, Source};
use crate::rules::class_path::weigh_ignored;
use crate::rules::{Check, Findings, Rule};
use crate::source::Text;
use crate::spark::keys;

pub const RULE: Rule = Rule::error(RuleId::RepeatedOption, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    for (key, setting) in launch.conf.iter() {
        let separator = keys::separator(key);
        let items =
            |value: &Text| separator.map_or_else(|| vec![value.clone()], |at| value.split(at));
        let kept: Vec<_> = items(&setting.value).iter().map(Text::to_string).collect();
        let is_lost = |item: &Text| !item.is_empty() && !kept.contains(&item.to_string());
        let lost: Vec<_> = setting
            .own_values_lost()
            .filter(|earlier| items(&earlier.value).iter().any(is_lost))
            .collect();
        let Some(first) = lost.first() else { continue };
        if matches!(setting.source, Source::Code(_)) {
            let is_certain = setting.value.known().is_some()
                && first.value.known().is_some()
                && key != "spark.app.name"
                && !is_of_earlier_session(launch, first);
            if is_certain {
                out.report(
                    first.span(),
                    format!(
                        "the program sets {key} itself, which replaces the value of {}",
                        first.name()
                    ),
                )
                .impact(Severity::Warning)
                .note(format!("Spark drops `{key}={}` without a word", first.value))
                .help(format!(
                    "set it in one place only; the other is {}",
                    setting.span().map_or_else(String::new, |it| it.to_string())
                ));
            }
            continue;
        }
        let message = match (first.name(), setting.name()) {
            (earlier, later) if earlier == later => {
                format!("{later} is given more than once, and only the last counts")
            }
            (earlier, later) => format!("{later} replaces the value of {earlier}"),
        };
        let finding = out.report(first.span(), message);
        finding.note(format!("Spark drops `{key}={}` without a word", first.value));
        let removals = lost.iter().filter_map(|earlier| removal(launch, earlier));
        let Some(separator) = separator else {
            let is_mistake = is_in_the_command(launch, first)
                && key != "spark.app.name"
                && !is_supplied(launch, setting);
            finding.impact(if is_mistake { Severity::Warning } else { Severity::Note });
            finding.help("remove the value that is not wanted");
            continue;
        };
        weigh(finding, launch, key);
        // A Java option may be several words, as in `--add-opens X`, so none of them can be left out.
        let all: Vec<_> = match separator {
            ' ' => lost.iter().map(|earlier| earlier.value.clone()).collect(),
            _ => lost.iter().flat_map(|earlier| items(&earlier.value)).filter(is_lost).collect(),
        };
        let merged = Text::join(
            all.iter().chain([&setting.value]).filter(|item| !item.is_empty()),
            &separator.to_string(),
        );

        let title = format!("join the values of {} into one list", setting.name());
        finding.help(&title).cure(title, removals.chain([Change::set(key, merged)]));
    }
}

fn weigh(finding: &mut Diagnostic, launch: &Launch, key: &str) {
    let mut overridden = launch.entries().filter(|entry| {
        entry.key() == Some(key) && entry.ignored_because() == Some(&IgnoredBecause::Overridden)
    });
    match overridden.find(|entry| launch.failure_without(entry).is_some()) {
        Some(entry) => _ = weigh_ignored(finding, launch, entry),
        None => _ = finding.impact(Severity::Warning),
    }
}

fn args_of(launch: &Launch, setting: &Setting) -> Option<std::ops::Range<usize>> {
    let Source::Option { index, .. } = setting.source else { return None };
    Some(launch.command.options[index].args.clone())
}

fn removal(launch: &Launch, setting: &Setting) -> Option<Change> {
    Some(Change::Splice { args: args_of(launch, setting)?, words: Vec::new() })
}

fn is_in_the_command(launch: &Launch, setting: &Setting) -> bool {
    let span = args_of(launch, setting).and_then(|args| launch.span_of_args(args));
    span.is_none_or(|span| launch.submission.span.contains(&span))
}

/// A program that stops its session and makes another means to change its settings.
fn is_of_earlier_session(launch: &Launch, setting: &Setting) -> bool {
    let code = &launch.submission.code;
    code.start == Start::Earlier
        && matches!((&code.file, setting.span()), (Some(file), Some(span)) if file.contains(&span))
}

/// An unknown value that is written elsewhere, as in Airflow's connection, may well be the same.
fn is_supplied(launch: &Launch, setting: &Setting) -> bool {
    setting.value.known().is_none()
        && args_of(launch, setting).is_some_and(|args| launch.span_of_args(args).is_none())
}
