//! A launch as Spark resolves it, in three stages: [`Settings`], then [`ClassPaths`], then what
//! would fail to link, which makes a [`Launch`]. Each stage also answers for those before it.
//!
//! All reading of jars and Spark's files happens here. Knows no rule and no output format.

mod alternatives;
mod class_paths;
mod cluster;
mod command;
mod conf;
mod container;
mod dependencies;
mod entry;
mod extra_class_path;
mod failures;
mod files;
mod goal;
mod guide;
mod intent;
mod java_options;
mod layout;
mod libraries;
mod linking;
mod links;
mod loader;
mod main_class;
mod memo;
pub mod native;
mod open_jar;
mod open_jars;
mod packages;
mod parser;
pub mod placement;
mod plugin;
mod required;
mod resolver;
pub mod resources;
mod settings;
mod site;
mod tuning;
mod unseen;
mod user_jars;
mod wanted;
mod zones;

use std::sync::Arc;

pub use class_paths::ClassPaths;
pub use cluster::{Cluster, DeployMode, is_well_formed_master};
pub use command::{ArgumentError, Command, Opt};
pub use conf::{Conf, Setting, Source};
pub use container::Container;
pub use entry::{ClassPathEntry, Content, IgnoredBecause, Provenance, Supply};
pub use failures::{Cause, LoadFailure};
pub use files::{FileState, Location, NamedFile};
pub use goal::{Aim, Goal};
pub use libraries::{Companionship, UsedLibrary};
pub use loader::{ClassLocation, Jvm, Loader, Lookup};
pub use open_jar::OpenJar;
pub use plugin::Plugin;
pub use required::RequiredClass;
pub use resolver::Resolver;
pub use settings::{Settings, Spark};
pub use site::Options;
pub use tuning::Tuned;
pub use zones::{Zone, canonical_zone};

use self::native::NativeCheck;
use crate::diagnostic::{Change, Fix};
use crate::source::Text;

/// All that a rule sees.
#[derive(Clone)]
pub struct Launch {
    paths: ClassPaths,
    /// What would fail to load.
    pub failures: Vec<LoadFailure>,
    /// Its native code, when something is known of the machine that would run it.
    pub native_checks: Arc<[NativeCheck]>,
    /// The launch without its misplaced options, which is the one that Spark would run.
    as_written: Option<Box<Launch>>,
    /// The launch on any Spark, when the version is only a hint.
    on_any_spark: Option<Box<Launch>>,
    pub unchecked: Vec<String>,
}

impl Launch {
    /// A platform keeps its own libraries on the class paths, and a job's value replaces them all.
    pub fn replaces_platforms_class_path(&self, fix: &Fix) -> bool {
        let is_new_path = |change: &Change| matches!(change, Change::Set { key, .. } if key.ends_with(".extraClassPath") && self.conf.get(key).is_none());
        self.submission.host.platform.is_some() && fix.changes.iter().any(is_new_path)
    }

    /// The failure that comes of an entry's being ignored, absent or broken.
    pub fn failure_without(&self, entry: &ClassPathEntry) -> Option<&LoadFailure> {
        self.failures.iter().find(|failure| failure.blames(entry))
    }

    /// What fails because a jar was built against other versions. Those that are certain come first.
    pub fn mismatch_of(&self, jar: &ClassPathEntry) -> Option<&LoadFailure> {
        self.failures.iter().find(|failure| matches!(&failure.cause, Cause::Mismatch { jar: own, .. } if own.is_same_file(jar)))
    }

    /// For showing it: the same launch, with each argument and option's value changed.
    pub fn with_arguments(&self, change: impl Fn(&Text) -> Text) -> Self {
        let mut launch = self.clone();
        let Settings { submission, command, .. } = &mut launch.paths.settings;
        let values = command.options.iter_mut().filter_map(|option| option.value.as_mut());
        submission
            .args
            .iter_mut()
            .map(|word| &mut word.text)
            .chain(values)
            .for_each(|text| *text = change(text));
        launch
    }
}

impl std::ops::Deref for Launch {
    type Target = ClassPaths;
    fn deref(&self) -> &ClassPaths {
        &self.paths
    }
}
