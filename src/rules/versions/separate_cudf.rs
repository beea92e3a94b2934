//! A separate cudf jar is beside a plugin that has its own.
//!
//! From 22.06 cudf is inside the plugin jar. A leftover cudf jar that is found first fails the
//! plugin's version check on every executor, and from 24.02 the plugin refuses to start when it
//! sees the jar at all. Otherwise the jar is never used.
//!
//! Remove the cudf jar.

use super::{Known, cudf_mismatch, known, plugin_jar, trips_duplicate_check};
use crate::catalogue::{Kind, era};
use crate::diagnostic::{Change, Diagnostic, Fix, RuleId, Severity};
use crate::launch::native::SKIP_ARCHITECTURE_CHECK;
use crate::launch::{ClassPathEntry, IgnoredBecause, Jvm, Launch, Loader, Provenance, placement};
use crate::rules::{Check, Findings, Rule};
use crate::source::Text;
use crate::spark::keys;

pub const RULE: Rule = Rule::error(RuleId::SeparateCudf, Check::Launch(check))
    .part_of_upgrade()
    .superseding(&[RuleId::IncompatibleCudf, RuleId::JarOrder, RuleId::ShadowedClass]);

const REFUSAL: &str = "the plugin will stop with `Multiple cudf jars found in the classpath`";

fn check(launch: &Launch, out: &mut Findings) {
    let bundles = |(_, plugin): &Known| plugin.has_cudf() && plugin.version.is_some();
    let Some((jar, plugin)) = plugin_jar(launch).filter(bundles) else { return };
    for (extra, cudf) in launch.jars_of(Kind::CUDF).into_iter().filter_map(known) {
        let (severity, outcome) = outcome(launch, (jar, plugin), (extra, cudf));

        let own =
            plugin.cudf.as_ref().map(|version| format!(" (cudf {version})")).unwrap_or_default();
        let verb = if chance_of_winning(launch, extra).is_some() { "can hide" } else { "repeats" };
        let message = format!("{extra} {verb} the cudf that is inside {plugin}{own}");
        let finding = out.report(extra.span().or_else(|| jar.span()), message);
        let has_it = |jvm: &&Jvm| jvm.jars_of(Kind::CUDF).any(|jar| jar.is_same_file(extra));
        finding
            .about(Kind::CUDF.package())
            .sides(launch.jvms.iter().filter(has_it).map(|jvm| jvm.side))
            .impact(severity)
            .note(outcome)
            .help(if cudf.embedded {
                "build that jar without cudf, by giving the dependency the scope `provided`"
                    .to_owned()
            } else {
                format!("remove {}", extra.file_name())
            })
            .unless(jar.doubt())
            .unless(extra.doubt())
            .unless(launch.may_not_run_plugin());
        if extra.provenance == Provenance::SparkHome
            && outcome != REFUSAL
            && severity == Severity::Error
        {
            finding.fix = placement::for_plugin(launch).map(Fix::only_as_cure);
        } else if !cudf.embedded {
            offer_removal(finding, launch, extra);
        }
    }
}

fn outcome(
    launch: &Launch,
    (jar, plugin): Known,
    (extra, cudf): Known,
) -> (Severity, &'static str) {
    let checks_duplicates = plugin.within(&era::DUPLICATE_CHECK) == Some(true);
    if checks_duplicates && trips_duplicate_check(launch, (jar, plugin), (extra, cudf)) {
        return (Severity::Error, REFUSAL);
    }
    let Some(severity) = chance_of_winning(launch, extra) else {
        return (
            Severity::Warning,
            "the plugin's own cudf is found first, so this jar is never used",
        );
    };
    let checks_architectures = plugin.within(&era::ARCHITECTURE_CHECK) == Some(true)
        && !launch.conf.is_true(SKIP_ARCHITECTURE_CHECK);
    if plugin.accepts_cudf(cudf) == Some(false) && !cudf_mismatch::is_overridden(launch) {
        (
            severity,
            "an executor that finds it first exits with `Found cudf version ..., RAPIDS Accelerator expects ...`",
        )
    } else if checks_architectures
        && cudf.version.is_some()
        && !cudf.by_name
        && cudf.gpu_architectures.is_empty()
    {
        (
            severity,
            "an executor that finds it first exits with `GPU architectures not found in cudf-java-version-info.properties`",
        )
    } else {
        (
            Severity::Warning,
            "where it is found first, its classes run against the plugin's native code",
        )
    }
}

/// How severe it is that executors may find `extra` before the plugin's own cudf.
fn chance_of_winning(launch: &Launch, extra: &ClassPathEntry) -> Option<Severity> {
    let jvm = launch.jvms.last()?;
    let lookup =
        jvm.find_product(Kind::CUDF, jvm.plugin_jar().map_or(Loader::User, |(_, loader)| loader));
    let contenders = jvm.contenders(&lookup);
    let severity = if contenders.len() == 1 { Severity::Error } else { Severity::Warning };
    contenders.iter().any(|copy| copy.entry.is_same_file(extra)).then_some(severity)
}

/// Takes the jar out of each list that names it, when it is an item of its own in all of them.
fn offer_removal(finding: &mut Diagnostic, launch: &Launch, extra: &ClassPathEntry) {
    let mut changes = Vec::new();
    let mut keys = Vec::new();
    for entry in launch.entries().filter(|entry| {
        entry.is_same_file(extra) && entry.ignored_because() != Some(&IgnoredBecause::Overridden)
    }) {
        let Some((key, part)) = entry.place() else { return };
        let (Some(setting), Some(separator)) = (launch.conf.get(key), keys::separator(key)) else {
            return;
        };
        let item = setting.value.slice(part);
        if item.with_gaps().contains('*') {
            return;
        }
        if !keys.contains(&key) {
            let rest = setting.value.split(separator).into_iter();
            let rest: Vec<_> =
                rest.filter(|other| other.trim().to_string() != item.trim().to_string()).collect();
            changes.push(Change::set(key, Text::join(&rest, &separator.to_string())));
            keys.push(key);
        }
    }
    let title = format!("remove {}", extra.file_name());
    finding.cure(title, changes);
}
