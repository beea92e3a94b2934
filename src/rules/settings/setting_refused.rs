//! `spark.conf.set` is given a setting that a running session refuses.
//!
//! Spark's core settings, such as `spark.plugins`, `spark.jars` and `spark.executor.cores`, and its
//! static SQL settings are fixed when the session is made. `SET` in SQL is refused alike.
//!
//! Move the setting to the builder, or to spark-submit.

use crate::diagnostic::{Chance, RuleId, Side};
use crate::input::Later;
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};
use crate::spark::keys;

pub const RULE: Rule = Rule::error(RuleId::SettingRefused, Check::Launch(check))
    .superseding(&[RuleId::PluginNotEnabled]);

const LENIENCE: &str = "spark.sql.legacy.setCommandRejectsSparkCoreConfs";

fn check(launch: &Launch, out: &mut Findings) {
    let is_lenient = launch.conf.written().any(|(key, _)| key == LENIENCE);
    for (setting, how) in &launch.conf.later {
        let key = setting.key.with_gaps();
        let is_conf_set = matches!(how, Later::ConfSet | Later::GuardedConfSet);
        if !is_conf_set || !keys::is_refused_in_a_session(key) {
            continue;
        }
        out.report(setting.key.span(), format!("{key} cannot be changed in a running session"))
            .about(key)
            .sides([Side::Driver])
            .note("the call will raise an `AnalysisException`")
            .help("set it on the builder, or give it to spark-submit")
            .unless(
                (*how == Later::GuardedConfSet).then(|| {
                    Chance::Possible.that("the program catches the exception and goes on")
                }),
            )
            .unless(
                is_lenient.then(|| {
                    Chance::Possible.that(format!("{LENIENCE} lets it pass, to no effect"))
                }),
            );
    }
}
