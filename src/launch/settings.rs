//! The first stage of a launch: its arguments, the settings in effect and its Spark.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::cluster::{self, Cluster, DeployMode};
use super::command::Command;
use crate::catalogue::Shim;
use crate::diagnostic::{Chance, Doubt, Side};
use crate::input::Submission;
use crate::launch::{Conf, Goal};
use crate::machine::MachineFacts;
use crate::source::{Span, Text};
use crate::spark::features::Feature;
use crate::spark::{Java, Version, YarnSite, features};

#[derive(Clone)]
pub struct Settings {
    pub submission: Submission,
    pub command: Command,
    pub conf: Conf,
    pub cluster: Cluster,
    pub deploy_mode: DeployMode,
    pub spark: Spark,
    /// The launcher's environment once `spark-env.sh` has run.
    pub env: BTreeMap<String, Text>,
    pub worker: Option<Arc<MachineFacts>>,
    pub goal: Option<Goal>,
    /// It is about to run, so `env` is certainly the whole of its environment.
    pub is_live: bool,
    /// What this machine's Hadoop configuration says of the cluster, for a launch on YARN.
    pub yarn: Option<Arc<YarnSite>>,
}

/// Whatever is `None` is unknown.
#[derive(Debug, Clone, Default)]
pub struct Spark {
    /// Set when it is installed here, which makes this the submitting machine.
    pub home: Option<PathBuf>,
    pub version: Option<Version>,
    /// Why `version` may be wrong, as a clause to follow "unless".
    pub(super) hint: Option<&'static str>,
    /// It is installed here, and is a build that Apache published.
    pub(super) is_apaches: bool,
    /// Such as `2.12`.
    pub scala: Option<String>,
    /// The JDK that runs spark-submit, when this is the submitting machine.
    pub java: Option<Java>,
    /// The time zone that its JVM would take from this machine.
    pub zone: Option<String>,
}

impl Spark {
    pub fn java_release(&self) -> Option<u32> {
        self.java.as_ref()?.release
    }
}

impl Settings {
    pub fn application(&self) -> Option<&Text> {
        self.command.application.map(|at| &self.submission.args[at].text)
    }

    /// The N of `local[N]`; `None` for `local[*]` and for clusters.
    pub fn local_threads(&self) -> Option<u32> {
        cluster::local_threads(self.conf.known("spark.master")?)
    }

    /// Where some of the submission's arguments are written.
    pub fn span_of_args(&self, args: std::ops::Range<usize>) -> Option<Span> {
        let mut spans =
            self.submission.args.get(args)?.iter().filter_map(|word| word.span.as_ref());
        let first = spans.next()?.clone();
        let line = first.line();
        Some(spans.filter(|span| span.line() == line).fold(first, |all, span| all.to(span)))
    }

    /// Whether this side's JVM is spark-submit's own.
    pub fn runs_here(&self, side: Side) -> bool {
        side == Side::Driver && self.deploy_mode == DeployMode::Client
    }

    /// `None` when Spark's version does not tell.
    pub fn spark_has(&self, feature: Feature) -> Option<bool> {
        self.spark.version.as_ref()?.has(feature)
    }

    /// The doubt of a finding that holds only before a feature came.
    pub fn may_have(&self, feature: Feature) -> Option<Doubt> {
        (feature != features::NEVER && self.spark_has(feature).is_none())
            .then(|| Chance::Possible.that(format!("Spark is {feature} or later")))
    }

    /// Spark's whole version string, which shims match. `3.5` is not enough.
    pub fn spark_build(&self) -> Option<&str> {
        self.spark.version.as_ref().filter(|version| !version.is_line()).map(Version::as_str)
    }

    pub(super) fn forced_shim(&self) -> Option<Shim> {
        Shim::of_class(self.conf.known("spark.rapids.shims-provider-override")?.trim())
    }

    /// Whether Apache's spark-submit would refuse this launch on YARN for want of its configuration.
    pub fn lacks_hadoop_configuration(&self) -> bool {
        let is_set = ["HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_TESTING"]
            .iter()
            .any(|name| self.env.contains_key(*name));
        let is_apache = self.spark.version.as_ref().is_some_and(|spark| !spark.is_vendors());
        self.cluster == Cluster::Yarn && !is_set && self.spark.home.is_some() && is_apache
    }
}
