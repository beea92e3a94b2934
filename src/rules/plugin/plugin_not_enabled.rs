//! The launch is set up for RAPIDS, but `spark.plugins` does not enable the plugin.
//!
//! Spark ignores the plugin's jar and every `spark.rapids.*` setting without a word, and the job
//! runs on the CPU. XGBoost skips its GPU data path. Naming `SQLExecPlugin` in
//! `spark.sql.extensions` is not enough, since executors then never set up their GPU.
//!
//! Add `com.nvidia.spark.SQLPlugin` to `spark.plugins`. This is a warning, since the application
//! may set that itself. An empty `spark.plugins` or `spark.rapids.sql.enabled=false` shows that a
//! CPU run is meant, and silences it.

use super::rapids_shuffle;
use crate::catalogue::{Kind, SQL_EXTENSION, SQL_PLUGIN, settings};
use crate::diagnostic::{Chance, Change, Doubt, RuleId, Safety, Severity, Side};
use crate::launch::{Launch, Provenance};
use crate::rules::{Check, Findings, Rule};
use crate::source::Span;
use crate::syntax::Syntax;

pub const RULE: Rule = Rule::error(RuleId::PluginNotEnabled, Check::Launch(check));

const KEY: &str = "spark.plugins";

fn check(launch: &Launch, out: &mut Findings) {
    if launch.jvms.is_empty()
        || check_wrong_class(launch, out)
        || launch.enables_plugin() != Some(false)
        || is_meant_for_cpus(launch)
    {
        return;
    }
    let Some((span, sign)) = sign_of_rapids(launch) else { return };
    let finding = out.report(span, format!("{sign}, but {KEY} does not enable the plugin"));
    finding
        .about(KEY)
        .impact(Severity::Warning)
        .note("the job runs on the CPU, and nothing says so")
        .unless(why_it_may_be_on(launch))
        .help(format!("add {SQL_PLUGIN} to {KEY}"))
        .fix(Safety::Unsafe, "enable the plugin", [launch.conf.appending(KEY, SQL_PLUGIN)]);
    if launch.gpu_xgboost().is_some() {
        finding.note("XGBoost takes its GPU data path only when the plugin is enabled");
    }
    if rapids_shuffle(launch).is_some() {
        finding.note("the shuffle manager needs the plugin: in UCX mode executors fail with `The ShuffleBufferCatalog is not initialized`");
    }
}

/// The SQL extension is in the jar, but is no Spark plugin.
fn check_wrong_class(launch: &Launch, out: &mut Findings) -> bool {
    let Some(setting) = launch.conf.get(KEY) else { return false };
    let Some(at) = setting.value.with_gaps().find(SQL_EXTENSION) else { return false };
    let part = at..at + SQL_EXTENSION.len();
    let change: Change = setting.replacing(part.clone(), &SQL_PLUGIN.into());
    out.report(
        setting.value.slice(part).span(),
        format!("{KEY} names the SQL extension instead of the plugin"),
    )
    .sides([Side::Driver])
    .note("the driver will stop, since that class is not a SparkPlugin")
    .help(format!("name {SQL_PLUGIN}, which adds the extension itself"))
    .fix(Safety::Safe, format!("name {SQL_PLUGIN}"), [change]);
    true
}

/// What shows that this launch, and not only its installation, is meant for RAPIDS.
fn sign_of_rapids(launch: &Launch) -> Option<(Option<Span>, String)> {
    let mut own_settings = launch.conf.iter().filter(|(_, setting)| !setting.is_default());
    let extension = launch.conf.get("spark.sql.extensions");
    if let Some(setting) =
        extension.filter(|s| !s.is_default() && s.value.with_gaps().contains(SQL_EXTENSION))
    {
        return Some((
            setting.span(),
            "spark.sql.extensions names the RAPIDS extension".to_owned(),
        ));
    }
    // An application that embeds the plugin is likely to enable it in its code.
    let mut jars = launch.jars_of(Kind::PLUGIN).into_iter();
    if let Some(jar) =
        jars.find(|jar| launch.brings(jar) && jar.provenance != Provenance::Application)
    {
        return Some((jar.span(), format!("{jar} is the RAPIDS plugin")));
    }
    if let Some(setting) = rapids_shuffle(launch).filter(|setting| !setting.is_default()) {
        return Some((setting.span(), "the RAPIDS shuffle manager is set".to_owned()));
    }
    let (key, setting) = own_settings.find(|(key, _)| settings::is_plugins(key))?;
    Some((setting.key.span(), format!("{key} is set")))
}

fn is_meant_for_cpus(launch: &Launch) -> bool {
    launch.conf.is_false("spark.rapids.sql.enabled")
        || launch.conf.value(KEY).is_some_and(|plugins| plugins.trim().is_empty())
}

/// Something unseen is likely to enable it, unless that is only a script's own arguments, or the
/// launch has to name the jar itself.
fn why_it_may_be_on(launch: &Launch) -> Doubt {
    let submission = &launch.submission;
    let names_jar = !launch.jars_of(Kind::PLUGIN).is_empty();
    let is_likely = match &launch.command.hidden {
        Some(word) => !word.to_string().contains(['@', '*']),
        None if submission.is_partial || submission.elsewhere.is_some() => !names_jar,
        None => launch.conf.hidden.is_some(),
    };
    let is_snippet = submission.is_partial
        && !submission.has_run
        && submission.host.platform.is_none()
        && submission.syntax != Some(Syntax::Properties);
    match launch.conf.unseen() {
        _ if is_snippet && !names_jar => {
            Chance::Unknowable.that("the session that gets these settings has it")
        }
        Some(unseen) if is_likely => Chance::Likely.that(unseen.unless),
        _ if submission.is_guide => {
            Chance::Likely.that("the application or the reader's defaults enable it")
        }
        _ if submission.elsewhere.is_some() && is_likely => {
            Chance::Likely.that("the image enables it")
        }
        _ => Chance::Guessed.that("the application or the cluster's defaults enable it"),
    }
}
