//! A setting's value is of the wrong type, or out of range.
//!
//! The plugin parses most values when it first uses them, so a bad one can fail a job that has been
//! running for a while. Sizes are whole numbers with a unit such as `m` or `g`: `1.5g` is refused, and
//! so is `4Gi` before Spark 4.2. In a properties file, quotes and a trailing `# comment` are part of the value.
//!
//! The plugin's settings are checked, and Spark's for cores, memory and the switches that matter here.

use super::checked;
use super::spark_keys;
use super::value::{self, Complaint};
use crate::catalogue::settings::{self, Definition, Type};
use crate::catalogue::{Release, era};
use crate::diagnostic::{Chance, Change, Diagnostic, RuleId, Severity};
use crate::launch::{Launch, Setting};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::InvalidValue, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    launch.conf.written().for_each(|(_, setting)| check_spark_value(launch, setting, out));
    for (key, setting) in checked(launch) {
        if let Some(value) = setting.value.known() {
            check_plugin_value(launch, key, setting, value, out);
        }
    }
}

fn check_spark_value(launch: &Launch, setting: &Setting, out: &mut Findings) {
    let Some(complaint) = spark_keys::complain(launch, setting) else { return };
    let Some(finding) = report(launch, setting, &complaint, out) else { return };
    if spark_keys::is_read_at_start(launch, setting.key.with_gaps()) {
        finding.note("the job cannot start with it");
    } else {
        finding
            .note("Spark fails when it reads it")
            .unless(Chance::Possible.that("this job never reads it"));
    }
    offer(finding, setting, complaint);
}

fn check_plugin_value(
    launch: &Launch,
    key: &str,
    setting: &Setting,
    value: &str,
    out: &mut Findings,
) {
    let plugin = launch.plugin_if_enabled();
    let in_jar = plugin.defined_settings();
    let open_family = settings::family_of(key).filter(|family| !family.is_closed_family());
    let is_read = |own: &&Definition| match in_jar.is_complete() && open_family.is_none() {
        true => in_jar.contains(key),
        false => plugin.version().is_none_or(|version| own.is_read_by(version)),
    };
    let own = settings::find(key).filter(is_read);
    // The table knows more of a value than its type, so it serves wherever the jar agrees with it.
    let (value_type, accepts) = match (own.or(open_family), in_jar.type_of(key)) {
        (Some(listed), Some(defined)) if defined != Type::Text && defined != listed.value_type => {
            (defined, "")
        }
        (Some(listed), _) => (listed.value_type, listed.accepts.as_str()),
        (None, Some(defined)) => (defined, ""),
        (None, None) => return,
    };
    // Until 24.10 a batch also had to fit in a Java array.
    let is_limited =
        key == "spark.rapids.sql.batchSizeBytes" && plugin.does(&era::BATCH_SIZE_LIMIT);
    let accepts = if is_limited { ">=0 <=2147483647" } else { accepts };
    let Some(complaint) = value::complain(value_type, accepts, value) else { return };
    let Some(finding) = report(launch, setting, &complaint, out) else { return };
    if value_type == Type::Hint {
        finding
            .note("the plugin takes it without complaint, but does not do what was meant")
            .impact(Severity::Warning);
    } else {
        finding.note(
            "the plugin throws when it first reads it, which may be in the middle of the job",
        );
    }
    if !accepts.is_empty() && plugin.version().is_some_and(Release::is_beyond_table) {
        finding.unless(
            Chance::Possible.that("this plugin, which is newer than our tables, accepts more"),
        );
    }
    if (own.is_none() && !in_jar.contains(key))
        || plugin.artifact().is_some_and(|jar| jar.is_custom_build())
    {
        finding.unless(Chance::Possible.that("this build of the plugin does not read it so"));
    }
    // A properties file is only a part of its launch, so the plugin may well be enabled.
    if launch.conf.hidden.is_none() {
        finding.unless(launch.may_not_run_plugin());
    }
    offer(finding, setting, complaint);
}

/// Reports nothing where this Spark is new enough to take the value.
fn report<'a>(
    launch: &Launch,
    setting: &Setting,
    complaint: &Complaint,
    out: &'a mut Findings,
) -> Option<&'a mut Diagnostic> {
    let accepting =
        spark_keys::releases_accepting(launch, setting.key.with_gaps(), setting.value.with_gaps());
    if accepting.and_then(|releases| launch.spark_has(releases)) == Some(true) {
        return None;
    }
    let message =
        format!("{} must be {}, but is `{}`", setting.name(), complaint.expected, setting.value);
    Some(
        out.report(setting.span(), message)
            .unless(accepting.and_then(|releases| launch.may_have(releases))),
    )
}

fn offer(finding: &mut Diagnostic, setting: &Setting, complaint: Complaint) {
    match complaint.same_meaning {
        Some(value) => {
            let title = format!("write {} as {value}", setting.name());
            finding
                .help(format!("write {value}"))
                .cure(title, [Change::set(setting.key.with_gaps(), value)])
        }
        None => finding.help(format!("set it to {}", complaint.expected)),
    };
}
