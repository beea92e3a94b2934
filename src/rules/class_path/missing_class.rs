//! Finds a class that a side needs and that none of its jars holds.
//!
//! A class that a setting such as `spark.plugins` names must load on each side that uses it, and
//! so must every cudf class that the plugin or XGBoost refers to. A jar in `--files` or
//! `--py-files` is on no class path, the driver's class path is not the executors', and local mode
//! ignores `spark.executor.extraClassPath`. A class in a shim's folder inside the plugin's jar
//! cannot be loaded until the plugin has started.
//!
//! Add the jar to `--jars`, or correct the class name. Nothing is reported while a jar that cannot
//! be read might hold the class.

use super::failure::{advise, name, nearest_class, report, sides};
use crate::catalogue::provider_of;
use crate::diagnostic::{Change, Diagnostic, RuleId, Safety};
use crate::launch::{Cause, ClassPathEntry, Cluster, Launch, LoadFailure};
use crate::rules::{Check, Findings, Rule};
use crate::spark::keys::EXECUTOR_CLASS_PATH;

pub const RULE: Rule = Rule::error(RuleId::MissingClass, Check::Launch(check)).superseding(&[
    RuleId::CudfMismatch,
    RuleId::MissingKryoRegistrator,
    RuleId::PluginNotEnabled,
    RuleId::UnsupportedSerializer,
]);

fn check(launch: &Launch, out: &mut Findings) {
    for failure in &launch.failures {
        if let Cause::Nested { holder } = &failure.cause {
            let message = format!(
                "{} needs {}, which Spark cannot reach in {holder}",
                failure.asker(),
                name(&failure.target)
            );
            let finding = report(out, launch, failure, None, message);
            finding.note(
                "it lies in a shim's folder, which only a running plugin adds to a class loader",
            );
            suggest(finding, launch, failure);
        }
        let Cause::Absent { spare } = &failure.cause else { continue };
        if failure.need.is_main_class() && failure.caller.is_none() {
            continue;
        }
        let message = format!(
            "{} needs {}, which no jar of {} has",
            failure.asker(),
            name(&failure.target),
            sides(&failure.sides)
        );
        let caller = failure.caller.as_ref().map(|caller| &caller.jar.entry);
        let finding = report(out, launch, failure, caller, message);
        match spare {
            Some(spare) => {
                finding
                    .note(format!("{spare} has it, but {}", why_it_does_not_count(launch, spare)));
                advise(finding, launch, "add that jar to --jars");
            }
            None => suggest(finding, launch, failure),
        }
    }
}

fn why_it_does_not_count(launch: &Launch, spare: &ClassPathEntry) -> &'static str {
    match spare.key() {
        Some(EXECUTOR_CLASS_PATH) if launch.cluster == Cluster::Local => {
            "local mode ignores that setting"
        }
        Some(key) if crate::spark::keys::ships_plain_files(key) => {
            "such a file is put on no class path"
        }
        _ => "only for the other side",
    }
}

fn suggest(finding: &mut Diagnostic, launch: &Launch, failure: &LoadFailure) {
    let setting = if failure.caller.is_none() { launch.conf.get(&failure.need.key) } else { None };
    if let Some((setting, meant)) =
        setting.and_then(|setting| Some((setting, nearest_class(launch, &failure.target.class)?)))
    {
        let written = failure.need.class.with_gaps();
        let list = setting.value.with_gaps();
        let is_whole_item = |&(at, _): &(usize, _)| {
            let (before, after) = (list[..at].trim_end(), list[at + written.len()..].trim_start());
            (before.is_empty() || before.ends_with(','))
                && (after.is_empty() || after.starts_with(','))
        };
        let at = list.match_indices(written).find(is_whole_item).map_or(0, |(at, _)| at);
        let change: Change = setting.replacing(at..at + written.len(), &meant.as_str().into());
        finding.help(format!("did you mean {meant}?")).fix(
            Safety::Unsafe,
            format!("use {meant}"),
            [change],
        );
        return;
    }
    if matches!(failure.cause, Cause::Nested { .. }) {
        finding.help(
            "name a class at the root of the jar; `rapids-submit inspect --class` lists them",
        );
        return;
    }
    let expected = failure
        .caller
        .as_ref()
        .and_then(|caller| caller.jar.entry.artifact()?.expected_cudf.as_ref());
    finding.help(match (expected, provider_of(&failure.target.class)) {
        (Some(version), _) => {
            format!("fetch cudf {version} (ai.rapids:cudf) and pass it the same way as the plugin")
        }
        (None, Some(provider)) => format!("add {provider} to --jars"),
        (None, None) => "add the jar that holds it to --jars, or correct the name".to_owned(),
    });
}
