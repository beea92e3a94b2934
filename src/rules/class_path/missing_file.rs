//! Finds a file that the launch names and that does not exist.
//!
//! A missing application, properties file, `--files` or `--py-files` entry stops the job. Spark goes
//! on without a missing jar, except on YARN and Kubernetes or with `local:`, so that is an error
//! only when a needed class goes missing with it.
//!
//! A file counts as missing only on a machine that has Spark, or on a worker whose profile lists
//! its folder. Correct the path, or pass `--cwd` if the script runs from another folder.

use super::failure::{is_harmless_default, lost_entries, span, weigh_ignored};
use crate::diagnostic::{Chance, Diagnostic, RuleId, Side};
use crate::launch::{
    ClassPathEntry, Cluster, Content, DeployMode, FileState, IgnoredBecause, Launch, Location,
    NamedFile, Provenance, Supply,
};
use crate::rules::{Check, Findings, Rule};
use crate::spark::arguments::ApplicationKind;
use crate::spark::keys::EXECUTOR_CLASS_PATH;
use crate::spark::{features, keys};

pub const RULE: Rule = Rule::error(RuleId::MissingFile, Check::Launch(check));

const HELP: &str = "correct the path; if the launch runs from another folder, pass --cwd";

fn check(launch: &Launch, out: &mut Findings) {
    for (entry, reason, sides) in
        lost_entries(launch, |reason| matches!(reason, IgnoredBecause::Absent(_)))
    {
        if let (IgnoredBecause::Absent(machine), false) =
            (reason, is_harmless_default(launch, entry))
        {
            missing_jar(launch, entry, machine, sides, out);
        }
    }
    launch.files.iter().for_each(|file| missing_other_file(launch, file, out));
    unseen_on_workers(launch, out);
}

fn missing_jar(
    launch: &Launch,
    entry: &ClassPathEntry,
    machine: &str,
    sides: Vec<Side>,
    out: &mut Findings,
) {
    let is_pattern = entry.text.with_gaps().contains('*');
    let verb = if is_pattern { "matches nothing" } else { "does not exist" };
    let finding = out.report(
        span(launch, entry),
        format!("{} ({}) {verb} on {machine}", entry.text, entry.provenance),
    );
    finding.sides(sides).help(HELP);
    let is_application = entry.provenance == Provenance::Application;
    let is_shipped = is_application || entry.key().and_then(|key| keys::find(key)?.ships).is_some();
    let is_uploaded = match launch.cluster {
        // spark-submit never sees a list that the program sets.
        _ if !is_application && entry.place().is_none() => false,
        Cluster::Yarn => !is_application || launch.deploy_mode == DeployMode::Cluster,
        Cluster::Kubernetes => launch.deploy_mode == DeployMode::Cluster,
        _ => false,
    };
    if is_application && launch.main_class.is_none() {
        finding.note("spark-submit will stop with `Failed to get main class in JAR`");
    } else if is_application
        && launch.cluster == Cluster::Standalone
        && launch.deploy_mode == DeployMode::Cluster
    {
        finding.note("the worker cannot fetch it, so the driver never starts");
    } else if is_shipped
        && is_uploaded
        && !is_pattern
        && matches!(Location::of(&entry.text), Location::Submitter(_))
    {
        finding.note("spark-submit will fail when it uploads the file");
    } else if is_shipped
        && launch.cluster != Cluster::Yarn
        && matches!(Location::of(&entry.text), Location::EveryNode(_))
    {
        finding.note("executors will fail when they fetch it");
    } else if weigh_ignored(finding, launch, entry).is_none() {
        finding.note("the job goes on without it");
    }
    allow_for_another_folder(finding, launch);
}

fn allow_for_another_folder(finding: &mut Diagnostic, launch: &Launch) {
    if let Some(folder) = launch.likelier_cwd() {
        let help = format!("if it is, pass --cwd {}", folder.display());
        finding.unless(Chance::Possible.that("the script is run from its own folder")).help(help);
    }
}

fn missing_other_file(launch: &Launch, file: &NamedFile, out: &mut Findings) {
    let is_application = file.named_by == NamedFile::APPLICATION;
    let is_judged_elsewhere = file.named_by.ends_with(".discoveryScript")
        || (is_application && ApplicationKind::of(&file.text) == ApplicationKind::Jar)
        || (file.named_by.starts_with("spark.yarn.") && launch.cluster != Cluster::Yarn);
    let is_read_on_worker = launch.cluster == Cluster::Standalone
        && launch.deploy_mode == DeployMode::Cluster
        && !file.named_by.starts_with("--");
    let is_read_here =
        !is_read_on_worker && matches!(Location::of(&file.text), Location::Submitter(_));
    let state = if is_read_here { file.here } else { file.on_worker };
    if is_judged_elsewhere || state != FileState::Absent {
        return;
    }
    let named_by =
        launch.conf.get(&file.named_by).map_or(file.named_by.as_str(), |setting| setting.name());
    let place = if is_application { named_by.to_owned() } else { format!("in {named_by}") };
    let machine = if is_read_here { "this machine" } else { "the worker" };
    let finding = out
        .report(file.text.span(), format!("{} ({place}) does not exist on {machine}", file.text));
    finding.sides([Side::Driver]).help(HELP);
    finding.note("the job will fail as it starts");
    if file.named_by == "spark.archives"
        && launch.cluster != Cluster::Yarn
        && launch.spark_has(features::ARCHIVES_OFF_YARN) != Some(true)
    {
        finding.unless(Chance::Possible.that("Spark is 3.0, where only YARN reads archives"));
    }
    allow_for_another_folder(finding, launch);
}

/// An absolute path that is absent here may be on the workers, so this is only advice.
fn unseen_on_workers(launch: &Launch, out: &mut Findings) {
    let Some(executor) = launch.jvm(Side::Executor) else { return };
    let is_unseen = |entry: &&std::sync::Arc<ClassPathEntry>| {
        matches!(entry.content, Content::Unread { other: Supply::UNLIKELY, .. })
            && entry.key() == Some(EXECUTOR_CLASS_PATH)
            && !is_harmless_default(launch, entry)
    };
    let unseen: Vec<_> = executor.system.iter().filter(is_unseen).collect();
    let Some(first) = unseen.first() else { return };
    let paths: Vec<_> = unseen.iter().map(|entry| entry.text.to_string()).collect();
    out.report(
        first.span(),
        format!(
            "spark.executor.extraClassPath names what this machine lacks: {}",
            paths.join(", ")
        ),
    )
    .unless(Chance::Likely.that("the workers have it"))
    .sides([Side::Executor])
    .note("a worker that lacks it will ignore it without a word")
    .help("run `rapids-submit doctor --save F` on a worker, and pass --profile F");
}
