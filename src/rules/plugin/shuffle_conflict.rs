//! Another setting stops the RAPIDS shuffle manager from working.
//!
//! From 26.02 its MULTITHREADED mode refuses any shuffle IO plugin but its own. With `userClassPathFirst` and
//! the jar in both `--jars` and `extraClassPath`, a Spark 3 executor loads the manager and the
//! plugin from two class loaders, and neither recognises the other.
//!
//! Remove `spark.shuffle.sort.io.plugin.class`, or turn `userClassPathFirst` off.

use super::rapids_shuffle;
use crate::catalogue::{Kind, era};
use crate::diagnostic::{RuleId, Severity, Side};
use crate::launch::{Launch, Loader, Plugin};
use crate::rules::{Check, Findings, Rule};
use crate::spark::features;

pub const RULE: Rule = Rule::error(RuleId::ShuffleConflict, Check::Launch(check));

const IO_PLUGIN: &str = "spark.shuffle.sort.io.plugin.class";

fn check(launch: &Launch, out: &mut Findings) {
    if rapids_shuffle(launch).is_none() {
        return;
    }
    let Some(plugin) = launch.plugin() else { return };
    check_io_plugin(launch, &plugin, out);
    check_loaders(launch, out);
}

fn check_io_plugin(launch: &Launch, plugin: &Plugin, out: &mut Findings) {
    let is_foreign =
        |class: &str| !class.is_empty() && !class.ends_with("RapidsLocalDiskShuffleDataIO");
    let Some(setting) =
        launch.conf.get(IO_PLUGIN).filter(|s| s.value.known().is_some_and(is_foreign))
    else {
        return;
    };
    // Only the MULTITHREADED writer makes the check.
    let mode = launch.conf.value("spark.rapids.shuffle.mode");
    let is_multithreaded =
        mode.is_none_or(|mode| mode.with_gaps().eq_ignore_ascii_case("MULTITHREADED"));
    if !plugin.does(&era::SHUFFLE_IO_CHECK) || plugin.only_explains() || !is_multithreaded {
        return;
    }
    out.report(
        setting.span(),
        format!("the RAPIDS shuffle manager refuses the {IO_PLUGIN} {}", setting.value),
    )
    .sides([Side::Executor])
    .note(format!("shuffle tasks will fail with `RapidsShuffleManager requires '{IO_PLUGIN}' ...`"))
    .help(format!("remove {IO_PLUGIN}, or spark.shuffle.manager"))
    .unless(plugin.doubt());
}

fn check_loaders(launch: &Launch, out: &mut Findings) {
    if launch.spark_has(features::LATE_SHUFFLE_MANAGER) == Some(true) {
        return;
    }
    let Some(jvm) = launch.jvm(Side::Executor) else {
        return;
    };
    if !jvm.system.iter().any(|jar| jar.kind() == Kind::PLUGIN) {
        return;
    }
    let Some((jar, Loader::User)) = jvm.plugin_jar() else { return };
    out.report(launch.conf.span("spark.executor.userClassPathFirst"), "executors load the plugin and its shuffle manager from two class loaders")
        .sides([Side::Executor])
        .impact(Severity::Warning)
        .note(format!("the manager loads from the system class path, and the plugin from {jar}"))
        .note("the plugin then ignores the manager, or stops with `Cannot initialize the RAPIDS Shuffle Manager`")
        .help("turn spark.executor.userClassPathFirst off, or take the jar out of --jars");
}
