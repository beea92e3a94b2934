//! Whether Spark, Scala, Java, the plugin and cudf go together. Knows no setting's value type.

mod class_too_new;
mod cudf_mismatch;
mod duplicate_plugin;
mod misleading_file_name;
mod pyspark_mismatch;
mod repackaged_plugin;
mod scala_mismatch;
mod separate_cudf;
mod unknown_release;
mod unsupported_java;
mod unsupported_platform;
mod unsupported_spark;
mod worker_spark_mismatch;

use std::sync::Arc;

use crate::catalogue::{Artifact, Kind};
use crate::diagnostic::Side;
use crate::launch::{ClassPathEntry, Cluster, Launch};

registry![
    unsupported_spark,
    unsupported_platform,
    pyspark_mismatch,
    unknown_release,
    scala_mismatch,
    cudf_mismatch,
    separate_cudf,
    duplicate_plugin,
    misleading_file_name,
    repackaged_plugin,
    class_too_new,
    unsupported_java,
    worker_spark_mismatch,
];

/// A jar with what it is.
type Known<'a> = (&'a Arc<ClassPathEntry>, &'a Artifact);

fn known(jar: &Arc<ClassPathEntry>) -> Option<Known<'_>> {
    Some((jar, jar.artifact()?))
}

/// A preinstalled plugin is no concern of a job that neither enables nor names one.
fn wants_plugin(launch: &Launch) -> bool {
    launch.plugin().is_some() || launch.jars_of(Kind::PLUGIN).iter().any(|jar| launch.brings(jar))
}

/// The plugin jar that loads first, in a launch that wants it.
fn plugin_jar(launch: &Launch) -> Option<Known<'_>> {
    if wants_plugin(launch) { known(launch.plugin_if_enabled().jar?) } else { None }
}

/// Whether `detectMultipleJars` (Plugin.scala) would see two revisions in these jars and stop.
fn trips_duplicate_check(launch: &Launch, (a, first): Known, (b, second): Known) -> bool {
    let differ = match (&first.revision, &second.revision) {
        (Some(first), Some(second)) => first != second,
        _ => first.version.is_some() && second.version.is_some() && first.version != second.version,
    };
    let is_skipped = |jar: &ClassPathEntry| jar.text.with_gaps().contains("rapids-4-spark-");
    let allowed = launch.conf.value("spark.rapids.sql.allowMultipleJars");
    let is_allowed =
        allowed.is_some_and(|v| v.known().is_none_or(|v| v.eq_ignore_ascii_case("always")));
    differ && !is_allowed && !is_skipped(a) && !is_skipped(b)
}

/// The Java release of a side. Without a profile, Standalone workers are taken to have ours.
fn java_of(launch: &Launch, side: Side) -> Option<u32> {
    let here = launch.spark.java_release();
    if launch.runs_here(side) {
        return here;
    }
    let profile = launch.worker.as_ref().and_then(|worker| worker.java.as_ref()?.version.as_ref());
    let recorded = profile.and_then(|version| crate::spark::java::release_of(version));
    if launch.cluster == Cluster::Standalone { recorded.or(here) } else { recorded }
}
