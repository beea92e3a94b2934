//! Finds a class that executors load before `--jars` reach them.
//!
//! An executor builds some parts of itself before it has the user's jars, so these classes must
//! be on the class path that its JVM starts with:
//!
//! | Setting | `--jars` is enough |
//! |---|---|
//! | `spark.plugins` | from Spark 3.0.2, and always on YARN |
//! | `spark.shuffle.manager` | from Spark 4.0 |
//! | `spark.serializer` | never |
//! | `spark.resources.discoveryPlugin` | except on Kubernetes |
//!
//! An executor that dies at start-up is replaced without end, so the job looks hung.
//!
//! Put the jar, with all that it needs, on `spark.executor.extraClassPath` and the driver's class
//! path. When Spark's version is unknown and the jars allow one that is affected, this is a warning.

use super::failure::{advise, report};
use crate::diagnostic::RuleId;
use crate::launch::{Cause, Launch, Setting};
use crate::rules::{Check, Findings, Rule};
use crate::spark::features;
use crate::spark::keys::EXECUTOR_CLASS_PATH as KEY;

pub const RULE: Rule = Rule::error(RuleId::JarArrivesLate, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    for failure in &launch.failures {
        let Cause::Late { holder } = &failure.cause else { continue };
        let message = format!(
            "executors load {} ({}) before {holder} reaches them",
            failure.need.class, failure.need.key
        );
        let finding = report(out, launch, failure, Some(holder), message);
        let since = failure.need.with_user_jars;
        if since != features::NEVER {
            let running =
                launch.spark.version.as_ref().map(|version| format!(", and this is {version}"));
            finding.note(format!(
                "--jars is enough only from Spark {since}{}",
                running.unwrap_or_default()
            ));
        }
        let replaces_default =
            |setting: &Setting| setting.overrides.iter().any(Setting::is_default);
        if launch.conf.get(KEY).is_some_and(replaces_default) {
            finding.note(format!("this launch's {KEY} replaces the one in spark-defaults.conf"));
        }
        advise(
            finding,
            launch,
            &format!("install the jar on every node, and name that path in {KEY}"),
        );
    }
}
