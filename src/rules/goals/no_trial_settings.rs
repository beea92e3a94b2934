//! The launch is to be a trial on CPUs, and lacks the settings for one.
//!
//! In `explainOnly` mode the plugin plans each query for the GPU, logs the result and leaves the work to the
//! CPU. The trial asks for no GPU, so it starts on any cluster. Give its log to `rapids-submit explain`.

use super::with_reasons;
use crate::catalogue::{SQL_PLUGIN, era, is_shuffle_manager};
use crate::diagnostic::{Change, RuleId, Severity};
use crate::input::manifest;
use crate::launch::native::SKIP_ARCHITECTURE_CHECK;
use crate::launch::{Aim, Launch, Setting};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::NoTrialSettings, Check::Launch(check));

const NO_GPU: &str = "the trial needs no GPU";

fn check(launch: &Launch, out: &mut Findings) {
    if launch.aim() != Some(Aim::Trial) || launch.lacks_plugin() {
        return;
    }
    let (plugin, conf) = (launch.plugin_if_enabled(), &launch.conf);
    if let Some(version) = plugin
        .version()
        .filter(|it| !era::EXPLAIN_ONLY.includes(it) || era::OPENS_GPU_WHEN_EXPLAINING.includes(it))
    {
        let newest = launch
            .wanted()
            .chosen_plugin(None)
            .map_or_else(|why| why, |build| format!("use {build} for the trial"));
        let span = plugin.jar.and_then(|jar| jar.span());
        out.report(span, format!("plugin {version} cannot run a trial without a GPU"))
            .note("its executors will stop at start-up, when they call CUDA")
            .help(newest);
        return;
    }
    let skips_check = plugin
        .possible_versions()
        .iter()
        .any(|it| era::ARCHITECTURE_CHECK_WHEN_EXPLAINING.includes(it));
    let wanted = [
        (
            true,
            "spark.rapids.sql.mode",
            "explainOnly",
            "plans each query for the GPU, and runs it on the CPU",
        ),
        (
            true,
            "spark.rapids.sql.explain",
            "ALL",
            "logs what would run on the GPU, and why the rest would not",
        ),
        (
            conf.get("spark.rapids.sql.enabled").is_some(),
            "spark.rapids.sql.enabled",
            "true",
            "a plugin that is off plans nothing",
        ),
        (
            skips_check,
            SKIP_ARCHITECTURE_CHECK,
            "true",
            "from 24.04 to 25.04 the plugin otherwise opens a GPU even to explain",
        ),
    ];
    let unmet = wanted.into_iter().filter(|(applies, key, value, _)| {
        *applies && !conf.known(key).is_some_and(|it| it.eq_ignore_ascii_case(value))
    });
    let enable = (launch.enables_plugin() == Some(false))
        .then(|| (conf.appending("spark.plugins", SQL_PLUGIN), "loads the plugin"));
    let settings = unmet.map(|(_, key, value, why)| (Change::set(key, value), why));
    let requests =
        conf.iter().filter_map(|(key, setting)| Some((without_gpu(key, setting)?, NO_GPU)));
    let steps: Vec<_> = enable
        .into_iter()
        .chain(settings)
        .chain(requests)
        .map(|(change, why)| (change, why.to_owned()))
        .collect();
    let mut fix = with_reasons("make it a trial", steps);
    for (field, edit) in manifest::gpu_removals(&launch.submission) {
        fix.changes.push(Change::Edit(edit));
        fix.reasons.push((field, NO_GPU.into()));
    }
    if !fix.changes.is_empty() {
        let finding = out
            .report(None, "the launch lacks the settings of a trial on CPUs")
            .impact(Severity::Note);
        finding.fix = Some(fix);
    }
}

/// What the launch does not set itself can only be overridden.
fn without_gpu(key: &str, setting: &Setting) -> Option<Change> {
    let (is_request, value) = (
        key.contains(".resource.gpu.") && !key.starts_with("spark.worker."),
        setting.value.with_gaps(),
    );
    let is_plugins = (key == "spark.shuffle.manager" && is_shuffle_manager(value))
        || (key == "spark.resources.discoveryPlugin" && value.starts_with("com.nvidia."));
    if setting.is_own() && setting.overrides.iter().all(Setting::is_own) {
        return (is_request || is_plugins).then(|| Change::Unset { key: key.into() });
    }
    (is_request && key.ends_with(".amount") && value != "0").then(|| Change::set(key, "0"))
}
