//! The plugin that a launch runs, and what can be said of its behaviour.

use std::sync::Arc;

use super::resources::{Amount, Holder};
use super::{ClassPathEntry, ClassPaths, Jvm, Loader, Provenance};
use crate::catalogue::era::{self, ReleaseRange};
use crate::catalogue::{
    self, Artifact, DefinedSettings, Kind, Release, Shim, Version, XgboostBuild,
};
use crate::diagnostic::{Chance, Doubt};
use crate::spark::features;

/// The plugin of a launch that enables it.
pub struct Plugin<'a> {
    launch: &'a ClassPaths,
    /// `None` when no jar that we can see or name holds it.
    pub jar: Option<&'a Arc<ClassPathEntry>>,
}

impl ClassPaths {
    /// Whether `spark.plugins` lists the plugin; `None` when an unknown part of it may.
    pub fn enables_plugin(&self) -> Option<bool> {
        let listed =
            ["spark.plugins", "spark.plugins.defaultList"].map(|key| self.conf.list(key)).concat();
        if listed.iter().any(|class| class.with_gaps() == catalogue::SQL_PLUGIN) {
            return Some(true);
        }
        listed.iter().all(|class| class.known().is_some()).then_some(false)
    }

    /// The plugin, when `spark.plugins` enables it in JVMs that this launch starts.
    pub fn plugin(&self) -> Option<Plugin<'_>> {
        let is_enabled = self.enables_plugin() == Some(true) && !self.jvms.is_empty();
        is_enabled.then(|| self.plugin_if_enabled())
    }

    /// The same, unless it only explains.
    pub fn working_plugin(&self) -> Option<Plugin<'_>> {
        self.plugin().filter(|plugin| !plugin.only_explains())
    }

    /// The doubt of a finding that matters only once the plugin runs.
    pub fn may_not_run_plugin(&self) -> Option<Doubt> {
        self.plugin().is_none().then(|| {
            Chance::Possible.that("the plugin stays off; the application may enable it itself")
        })
    }

    /// The plugin that would run, were it enabled.
    pub fn plugin_if_enabled(&self) -> Plugin<'_> {
        Plugin { launch: self, jar: self.jars_of(Kind::PLUGIN).first().copied() }
    }

    /// The jars of a kind, each file once, the driver's first and in lookup order.
    pub fn jars_of(&self, kind: Kind) -> Vec<&Arc<ClassPathEntry>> {
        let mut jars: Vec<&Arc<ClassPathEntry>> = Vec::new();
        for jar in self.jvms.iter().flat_map(|jvm| jvm.jars_of(kind)) {
            if !jars.iter().any(|other| other.is_same_file(jar)) {
                jars.push(jar);
            }
        }
        jars
    }

    /// Whether this launch names the jar, as opposed to the installation that every job shares.
    pub fn brings(&self, jar: &ClassPathEntry) -> bool {
        match &jar.provenance {
            Provenance::Setting { key, .. } => self.conf.get(key).is_none_or(|s| !s.is_default()),
            Provenance::Application | Provenance::Manifest(_) => true,
            Provenance::SparkHome | Provenance::Environment(_) => false,
        }
    }

    /// The XGBoost jar for GPUs that this launch brings.
    pub fn gpu_xgboost(&self) -> Option<&Arc<ClassPathEntry>> {
        let is_for_gpus = |jar: &ClassPathEntry| {
            let build = jar.artifact().and_then(|artifact| artifact.xgboost);
            matches!(build, Some(XgboostBuild::Gpu | XgboostBuild::NvidiaFork))
        };
        self.jars_of(Kind::XGBOOST_SPARK)
            .into_iter()
            .find(|jar| is_for_gpus(jar) && self.brings(jar))
    }

    /// Whether XGBoost asks for a whole GPU for its training tasks by itself
    /// (`skipStageLevelScheduling` in XGBoost.scala, 2.1).
    pub fn xgboost_schedules_itself(&self) -> bool {
        let version = self.gpu_xgboost().and_then(|jar| jar.artifact()?.version.as_ref());
        version.is_none_or(|version| version.line() >= (2, 1))
            && self.spark_has(features::TASK_RESOURCE_PROFILES) != Some(false)
            && self.conf.get("spark.executor.cores").is_some()
            && matches!(self.gpus(Holder::Executor), Amount::Some(1.0, _) | Amount::Unknown)
    }
}

impl Jvm {
    /// Its jars of a kind in lookup order, repeats included.
    pub fn jars_of(&self, kind: Kind) -> impl Iterator<Item = &Arc<ClassPathEntry>> {
        self.visible_from(Loader::User).map(|(jar, _)| jar).filter(move |jar| jar.kind() == kind)
    }

    /// The plugin jar that it finds first, and the loader that defines its classes.
    pub fn plugin_jar(&self) -> Option<(&Arc<ClassPathEntry>, Loader)> {
        self.visible_from(Loader::User).find(|(jar, _)| jar.kind() == Kind::PLUGIN)
    }
}

impl<'a> Plugin<'a> {
    pub fn artifact(&self) -> Option<&'a Artifact> {
        self.jar?.artifact()
    }

    pub fn version(&self) -> Option<&'a Version> {
        self.artifact()?.version.as_ref()
    }

    /// The releases that it may be, oldest first: its own, else those that run on this Spark.
    pub fn possible_versions(&self) -> Vec<&'a Version> {
        if let Some(version) = self.version() {
            return vec![version];
        }
        let mut releases =
            self.launch.spark_build().map(catalogue::releases_for).unwrap_or_default();
        if releases.is_empty() {
            let is_past_table = self.launch.spark_has(features::STILL_GETS_SHIMS) == Some(true);
            let all = Release::all();
            releases = all.iter().skip(if is_past_table { all.len() - 1 } else { 0 }).collect();
        }
        releases.into_iter().map(|release| &release.version).collect()
    }

    /// Whether it behaves as the releases of `era` do, going by the newest that it may be.
    pub fn does(&self, era: &ReleaseRange) -> bool {
        let newest = self.possible_versions().pop();
        if self.launch.guesses_release {
            newest.is_some_and(|newest| era.includes(newest))
        } else {
            self.surely_does(era)
        }
    }

    /// A custom build is never sure to.
    pub fn surely_does(&self, era: &ReleaseRange) -> bool {
        self.possible_versions().iter().all(|version| era.includes(version))
            && !self.artifact().is_some_and(Artifact::is_custom_build)
    }

    /// Why its jar may not be the release that we take it for.
    pub fn doubt(&self) -> Option<Doubt> {
        self.jar?.doubt()
    }

    /// In explain-only mode it opens no GPU.
    pub fn only_explains(&self) -> bool {
        let mode = self.launch.conf.known("spark.rapids.sql.mode");
        mode.is_some_and(|mode| mode.eq_ignore_ascii_case("explainOnly"))
            && self.does(&era::EXPLAIN_ONLY)
    }

    /// Whether it may set `spark.shuffle.manager` by itself.
    pub fn sets_shuffle_manager(&self) -> bool {
        let choices = [
            "spark.shuffle.manager",
            "spark.shuffle.sort.io.plugin.class",
            "spark.dataproc.engine",
        ];
        let is_foreign = |key: &&str| {
            self.launch
                .conf
                .value(key)
                .is_some_and(|class| !class.with_gaps().ends_with("RapidsLocalDiskShuffleDataIO"))
        };
        self.does(&era::SETS_SHUFFLE_MANAGER)
            && self.launch.spark_has(features::LATE_SHUFFLE_MANAGER) != Some(false)
            && !choices.iter().any(is_foreign)
    }

    /// The settings that its jar defines; none when that cannot be read.
    pub fn defined_settings(&self) -> &'a DefinedSettings {
        self.artifact().map_or(const { &DefinedSettings::NONE }, |jar| &jar.settings)
    }

    /// Whether the launch leaves the plugin to take nearly all GPU memory.
    pub fn has_default_pool(&self) -> bool {
        let conf = &self.launch.conf;
        let sizes = ["spark.rapids.memory.gpu.allocFraction", "spark.rapids.memory.gpu.allocSize"];
        let is_none = |pool: &str| pool.eq_ignore_ascii_case("none");
        let pool = conf.value("spark.rapids.memory.gpu.pool");
        !self.only_explains()
            && !self.is_pooling_off()
            && sizes.iter().all(|key| conf.get(key).is_none())
            && pool.is_none_or(|pool| pool.known().is_some_and(|pool| !is_none(pool)))
    }

    /// Whether the older switch for the pool is off, in a release that may still read it.
    pub fn is_pooling_off(&self) -> bool {
        let key = "spark.rapids.memory.gpu.pooling.enabled";
        self.launch.conf.get(key).is_some()
            && !self.launch.conf.is_true(key)
            && self.possible_versions().iter().any(|version| era::POOLING_SWITCH.includes(version))
    }

    /// The setting that turns the pool off in this release.
    pub fn pool_off_setting(&self) -> (&'static str, &'static str) {
        match self.does(&era::POOL_NAMES) {
            true => ("spark.rapids.memory.gpu.pool", "NONE"),
            false => ("spark.rapids.memory.gpu.pooling.enabled", "false"),
        }
    }

    /// The shim that it runs with.
    pub fn shim(&self) -> Option<Shim> {
        if self.launch.conf.value("spark.rapids.shims-provider-override").is_some() {
            return self.launch.forced_shim();
        }
        if let Some(shim) = self.launch.submission.host.platform.as_ref().and_then(|it| it.shim())
            && self.artifact().is_none_or(|jar| jar.shims.is_empty())
        {
            return Some(shim);
        }
        let spark = self.launch.spark_build()?;
        match self.artifact().filter(|artifact| !artifact.shims.is_empty()) {
            Some(artifact) => artifact.shim_for(spark).cloned(),
            None => Shim::for_apache(spark),
        }
    }
}
