//! A PySpark program makes a setting after the point where Spark acts on it.
//!
//! Under `spark-submit job.py` the driver's JVM runs before the program does, so the program cannot
//! give it jars, a class path, memory or Java options. A second `getOrCreate()` returns the first
//! session, and loads no plugin. `spark.conf.set` takes the GPU amounts and the plugin's start-up
//! settings, and they change nothing. In each case the setting reads back as if it had worked.
//! It is an error where it leaves the driver without the plugin.
//! Delta's `configure_spark_with_delta_pip` replaces the builder's packages, so give them to it as `extra_packages`.
//!
//! Give the setting to spark-submit, or to the first builder.

use crate::catalogue::settings;
use crate::diagnostic::{Chance, Change, RuleId, Severity, Side};
use crate::input::python::DELTA_HELPER;
use crate::input::{Later, Start};
use crate::launch::{Launch, Setting};
use crate::rules::{Check, Findings, Rule};
use crate::source::Text;
use crate::spark::{keys, options};

pub const RULE: Rule = Rule::error(RuleId::SettingTooLate, Check::Launch(check))
    .superseding(&[RuleId::PluginNotEnabled]);

fn check(launch: &Launch, out: &mut Findings) {
    for setting in launch.conf.too_late.iter().filter(|it| differs(launch, it)) {
        for_the_jvm(launch, setting, out);
    }
    for (setting, how) in &launch.conf.later {
        if *how == Later::BeforeDelta {
            before_delta(launch, setting, out);
            continue;
        }
        if !differs(launch, setting) {
            continue;
        }
        let key = setting.key.with_gaps();
        let is_raised = *how != Later::Builder && keys::is_refused_in_a_session(key);
        let is_another_example = launch.submission.is_guide && *how == Later::Builder;
        if !is_raised
            && (keys::is_fixed_with_the_session(key) || settings::is_read_only_at_start(key))
        {
            out.report(setting.key.span(), format!("{key} is set when the session exists already"))
                .about(key)
                .impact(Severity::Warning)
                .note(match key {
                    "spark.plugins" => {
                        "no plugin is loaded, though the setting reads back as if it were"
                    }
                    _ => "it has no effect, though it reads back as if it had",
                })
                .help("set it where the first session is made, or in the cluster's settings")
                .unless(is_another_example.then(|| Chance::Likely.that("it is another example")));
        }
    }
}

fn before_delta(launch: &Launch, setting: &Setting, out: &mut Findings) {
    let key = setting.key.with_gaps();
    // The helper brings Delta's own package.
    let others = |list: &Text| -> Vec<Text> {
        let items = list.split(',').into_iter().map(|it| it.trim());
        items.filter(|it| !it.is_empty() && !it.with_gaps().starts_with("io.delta:")).collect()
    };
    let kept = launch.conf.value(key).map(others).unwrap_or_default();
    let may_be_kept =
        |item: &Text| kept.iter().any(|it| it.known().is_none_or(|it| it == item.with_gaps()));
    if !others(&setting.value).iter().all(may_be_kept) {
        out.report(setting.key.span(), format!("{DELTA_HELPER} replaces this value of {key}"))
            .about(key)
            .impact(Severity::Warning)
            .note("these packages are never fetched")
            .help("give them to that function, as `extra_packages=[...]`");
    }
}

/// A value that the launch has anyway does no harm.
fn differs(launch: &Launch, setting: &Setting) -> bool {
    let key = setting.key.with_gaps();
    let name = |path: &Text| path.with_gaps().rsplit('/').next().map(str::to_owned);
    match launch.conf.value(key) {
        _ if key == "spark.submit.deployMode" => false,
        None => true,
        Some(old) if keys::separator(key) == Some(',') => {
            let present: Vec<_> = old.split(',').iter().map(name).collect();
            old.known().is_some()
                && setting
                    .value
                    .split(',')
                    .iter()
                    .any(|item| item.known().is_some() && !present.contains(&name(item)))
        }
        Some(old) => old
            .known()
            .zip(setting.value.known())
            .is_some_and(|(old, new)| !old.eq_ignore_ascii_case(new)),
    }
}

fn for_the_jvm(launch: &Launch, setting: &Setting, out: &mut Findings) {
    let key = setting.key.with_gaps();
    let flag = options::for_key(key).map_or(format!("--conf {key}"), |it| it.name.to_owned());
    let is_submitted = launch.submission.code.start == Start::Earlier
        && launch.application().is_some_and(|it| it.with_gaps().ends_with(".py"));
    let finding = out.report(
        setting.key.span(),
        format!("{key} is set in code, when the driver's JVM has started without it"),
    );
    finding.about(key).sides([Side::Driver]).note(match key {
        "spark.jars" => "only executors get these jars; the driver cannot load their classes",
        _ => "it has no effect, though it reads back as if it had",
    });
    let loses_plugin = setting.value.with_gaps().contains("rapids-4-spark")
        && launch.failures.iter().any(|it| it.is_certain() && it.sides.contains(&Side::Driver));
    finding.impact(if loses_plugin { Severity::Error } else { Severity::Warning });
    if !is_submitted {
        finding.help(format!(
            "set it for the first session, and leave {flag} out of PYSPARK_SUBMIT_ARGS"
        ));
        return;
    }
    finding.help(format!("give it to spark-submit as {flag}"));
    if launch.conf.get(key).is_none() && setting.value.known().is_some() {
        finding.cure(format!("add {flag}"), [Change::set(key, setting.value.to_string())]);
    }
}
