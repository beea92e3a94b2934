//! The Standalone workers have another Spark than the one that submits.
//!
//! Standalone executors run their worker's Spark, which `--profile` records. Another minor release
//! cannot read the driver's tasks. Another patch release needs another shim of the plugin, and so
//! another shuffle manager class than the driver's.
//!
//! Submit with the Spark that the workers have.

use crate::catalogue::is_shuffle_manager;
use crate::diagnostic::{RuleId, Severity, Side};
use crate::launch::{Cluster, Launch};
use crate::rules::{Check, Findings, Rule};
use crate::spark::Version;

pub const RULE: Rule = Rule::error(RuleId::WorkerSparkMismatch, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    if launch.cluster != Cluster::Standalone {
        return;
    }
    let Some(worker) = launch.worker.as_deref() else {
        return;
    };
    let theirs = worker.spark.as_ref().and_then(|spark| Version::parse(spark.version.as_ref()?));
    let ours = if launch.spark_build().is_some() { launch.spark.version.as_ref() } else { None };
    let Some((ours, theirs)) =
        ours.zip(theirs).filter(|(ours, theirs)| ours.number != theirs.number)
    else {
        return;
    };
    let plugin = launch.plugin().and_then(|plugin| plugin.artifact());
    let lacks_shim =
        plugin.filter(|jar| !jar.shims.is_empty() && jar.shim_for(theirs.as_str()).is_none());
    let has_manager = plugin.is_some()
        && launch.conf.known("spark.shuffle.manager").is_some_and(is_shuffle_manager);
    let master = launch.conf.span("spark.master");
    let finding =
        out.report(master, format!("this is Spark {ours}, but {worker} has Spark {theirs}"));
    finding
        .sides([Side::Executor])
        .help(format!("submit with Spark {theirs}, or install {ours} on the workers"));
    if ours.number[..2] != theirs.number[..2] {
        finding.note("the two releases cannot read each other's messages and tasks");
    } else if let Some(plugin) = lacks_shim {
        finding.note(format!("executors will exit, since {plugin} has no shim for Spark {theirs}"));
    } else if has_manager {
        finding.note(
            "spark.shuffle.manager can name the shim of only one of them, and the other side stops",
        );
    } else {
        finding
            .note("tasks fail wherever a class differs between the two")
            .impact(Severity::Warning);
    }
}
