//! The plugin jar has lost something that the plugin reads at start-up.
//!
//! Merging the plugin into an application's jar often drops its list of shims or its version
//! files. Releases 24.02 and 24.04 also overlook their own jar when its path contains
//! `rapids-4-spark-`.
//!
//! Give the dependency the scope `provided`, and pass NVIDIA's jar unchanged with `--jars`.

use super::{cudf_mismatch, plugin_jar};
use crate::catalogue::{Damage, era};
use crate::diagnostic::RuleId;
use crate::launch::Launch;
use crate::launch::native::SKIP_ARCHITECTURE_CHECK;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::RepackagedPlugin, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let Some((jar, plugin)) = plugin_jar(launch) else { return };
    let path =
        jar.path.as_ref().map_or_else(|| jar.text.to_string(), |path| path.display().to_string());
    if plugin.within(&era::DUPLICATE_CHECK_NEEDS_ONE) == Some(true)
        && path.contains("rapids-4-spark-")
    {
        out.report(jar.span(), format!("{plugin} overlooks its own jar, whose path contains `rapids-4-spark-`"))
            .note("it will stop with `Could not find any rapids-4-spark jars in the classpath`")
            .help("restore the jar's published name, and keep `rapids-4-spark-` out of its folders' names")
            .unless(jar.doubt())
            .unless(launch.may_not_run_plugin());
    }
    let (failure, message) = match plugin.damage {
        None => return,
        Some(Damage::NoExpectedCudf) if cudf_mismatch::is_overridden(launch) => return,
        Some(Damage::DisjointArchitectures) if launch.conf.is_true(SKIP_ARCHITECTURE_CHECK) => {
            return;
        }
        Some(Damage::NoShimList) => (
            "has lost its list of shims in META-INF/services".to_owned(),
            "Classpath should contain the resource for",
        ),
        Some(Damage::NoVersionFile(file)) => {
            (format!("has lost {file}"), "Could not find properties file")
        }
        Some(Damage::NoExpectedCudf) => {
            ("has no cudf_version in its version file".to_owned(), "Could not find cudf version in")
        }
        Some(Damage::DisjointArchitectures) => (
            "mixes cudf and JNI builds that have no GPU architecture in common".to_owned(),
            "Compatibility check failed for GPU architecture",
        ),
    };
    out.report(jar.span(), format!("the plugin in {jar} {failure}"))
        .note(format!("the plugin will stop at start-up; current releases say `{message} ...`"))
        .help("pass NVIDIA's jar unchanged with --jars, and leave it out of the application's jar")
        .unless(jar.doubt())
        .unless(launch.may_not_run_plugin());
}
