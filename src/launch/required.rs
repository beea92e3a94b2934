//! The classes that settings name, and which loader of which side is asked for each.

use std::sync::Arc;

use super::{ClassPathEntry, ClassPaths, Cluster, DeployMode, Loader, Lookup, Provenance};
use crate::catalogue::{Kind, Shim};
use crate::diagnostic::Side;
use crate::jvm::{dotted_name, internal_name};
use crate::source::Text;
use crate::spark::Version;
use crate::spark::features::{self, Feature, Number};
use crate::spark::keys::{Executors, KEYS, Key, Need};

/// A class that a side must be able to load.
#[derive(Debug, Clone)]
pub struct RequiredClass {
    /// The setting that names it, or [`RequiredClass::MAIN_CLASS`].
    pub key: String,
    pub class: Text,
    /// False where Spark goes on without it, or loads it only for some jobs.
    pub fatal: bool,
    /// The releases that load it only once the user's jars are there.
    pub with_user_jars: Feature,
    /// Spark loads it before any plugin has started.
    pub precedes_plugins: bool,
}

impl RequiredClass {
    pub const MAIN_CLASS: &str = "--class";

    /// A class that only some jobs reach. `key` says what it is, in place of a setting.
    pub(super) fn optional(key: impl Into<String>, class: &str) -> Self {
        Self {
            key: key.into(),
            class: dotted_name(class).into(),
            fatal: false,
            with_user_jars: features::ALWAYS,
            precedes_plugins: false,
        }
    }

    /// The class as `a/b/C`.
    pub fn internal_name(&self) -> String {
        internal_name(self.class.with_gaps())
    }

    pub fn is_main_class(&self) -> bool {
        self.key == Self::MAIN_CLASS
    }

    /// Whether it is loaded before the user's jars arrive. `None` when that depends on a Spark
    /// version that we do not know, and `holder`, the jar with the class, allows an early one.
    pub(super) fn is_early(
        &self,
        launch: &ClassPaths,
        holder: Option<&ClassPathEntry>,
    ) -> Option<bool> {
        if self.with_user_jars == features::ALWAYS || self.with_user_jars == features::NEVER {
            return Some(self.with_user_jars == features::NEVER);
        }
        if let Some(is_new_enough) = launch.spark_has(self.with_user_jars) {
            return Some(!is_new_enough);
        }
        let oldest = match &launch.spark.version {
            Some(line) => line.number,
            None => self.oldest_spark(launch, holder)?,
        };
        self.with_user_jars.includes(oldest).then_some(false)
    }

    /// The oldest Spark that the launch's names allow.
    fn oldest_spark(&self, launch: &ClassPaths, holder: Option<&ClassPathEntry>) -> Option<Number> {
        let number = |version: &str| Some(Version::parse(version)?.number);
        let of_shim = |shim: &Shim| number(&shim.spark_version());
        let plugin =
            holder.and_then(ClassPathEntry::artifact).filter(|jar| jar.kind == Kind::PLUGIN);
        let in_class_name = Shim::of_class(self.class.with_gaps()).as_ref().and_then(of_shim);
        let of_shims = in_class_name.or_else(|| plugin?.shims.iter().filter_map(of_shim).min());
        // Only plugins from before 22.06 need a cudf beside them, and all but 22.04 run on 3.0.1.
        let is_cudf = |jar: &Arc<ClassPathEntry>| {
            jar.kind() != Kind::PLUGIN && jar.is_named_after(Kind::CUDF)
        };
        let is_old = (holder.is_none() || plugin.is_some_and(|it| it.version.is_none()))
            && launch.entries().any(is_cudf);
        // As in `comet-spark-spark4.1_2.13`.
        let built_for =
            launch.entries().filter_map(|jar| number(jar.artifact()?.spark.as_ref()?)).min();
        // With nothing to go by, take Spark to be no older than the last release of 3.0.
        of_shims.or((!is_old).then_some(features::LAST_OF_3_0)).max(built_for)
    }
}

/// `None` when the side does not load the class; else the releases that load it late enough.
fn loading(launch: &ClassPaths, side: Side, executors: Executors, class: &Text) -> Option<Feature> {
    let resources = format!("spark.{side}.resource.");
    let asks_for_resources = || {
        launch.conf.iter().any(|(key, _)| key.starts_with(&resources) && key.ends_with(".amount"))
    };
    // A client-mode driver serves the application itself, as on Standalone.
    let is_served_late = || {
        let lookup =
            launch.jvm(side).map(|jvm| jvm.find(&internal_name(class.with_gaps()), Loader::User));
        let holder = lookup.as_ref().and_then(Lookup::found);
        launch.deploy_mode == DeployMode::Client
            && holder.is_some_and(|holder| holder.entry.provenance == Provenance::Application)
    };
    match (side, executors, launch.cluster) {
        (_, Executors::OnlyInContainers, _) if !asks_for_resources() => None,
        (Side::Driver, ..) => Some(features::ALWAYS),
        (_, Executors::WithUserJarsOrOnYarn(_) | Executors::OnlyInContainers, Cluster::Yarn)
            if !is_served_late() =>
        {
            Some(features::ALWAYS)
        }
        (_, Executors::WithUserJars(releases) | Executors::WithUserJarsOrOnYarn(releases), _) => {
            Some(releases)
        }
        (_, Executors::OnlyInContainers, Cluster::Kubernetes | Cluster::Yarn) => {
            Some(features::NEVER)
        }
        (_, Executors::Never | Executors::OnlyInContainers, _) => None,
    }
}

impl ClassPaths {
    /// The classes that a side loads by their names.
    pub fn required_classes(&self, side: Side) -> Vec<RequiredClass> {
        let uses_kryo = self.conf.uses_kryo();
        let mut needs = Vec::new();
        let naming = KEYS.iter().filter(|key| key.names_class.is_some());
        let written = naming.flat_map(|key| {
            self.conf.iter().filter(|(name, _)| key.matches(name)).map(move |it| (key, it))
        });
        for (&Key { names_class, precedes_plugins, separator, .. }, (key, setting)) in written {
            let Some((executors, need)) = names_class else { continue };
            let fatal = need == Need::Always || (need == Need::WithKryo && uses_kryo);
            // Aliases such as `sort` name no class.
            let is_class = |class: &Text| {
                class.known().is_some_and(|name| name.contains('.') && !name.starts_with('['))
            };
            let classes =
                if separator.is_some() { self.conf.list(key) } else { vec![setting.value.trim()] };
            let classes = classes.into_iter().filter(is_class);

            needs.extend(classes.filter_map(|class| {
                let with_user_jars = loading(self, side, executors, &class)?;
                Some(RequiredClass {
                    key: key.to_owned(),
                    class,
                    fatal,
                    with_user_jars,
                    precedes_plugins,
                })
            }));
        }
        let main_class =
            self.main_class.clone().filter(|class| side == Side::Driver && class.known().is_some());
        needs.extend(main_class.map(|class| RequiredClass {
            key: RequiredClass::MAIN_CLASS.to_owned(),
            class,
            fatal: true,
            with_user_jars: features::ALWAYS,
            precedes_plugins: true,
        }));
        needs
    }

    /// The loader that Spark asks for a class, spelled `a/b/C`: the system loader for one that
    /// a setting names and that is needed before the user's jars arrive.
    pub fn loader_asked_for(&self, side: Side, class: &str) -> Loader {
        let is_early = |need: &RequiredClass| {
            need.internal_name() == class && need.is_early(self, None) == Some(true)
        };
        if self.required_classes(side).iter().any(is_early) { Loader::System } else { Loader::User }
    }
}
