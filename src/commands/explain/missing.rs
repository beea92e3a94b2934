//! A class or a member that was not found, and what its trace shows of who asked for it and how.

use super::advice;
use super::facts::Facts;
use super::signatures::Details;
use super::statement::Statement;
use crate::catalogue::library::Companion;
use crate::catalogue::{self, Kind, Owner};
use crate::jvm::{dotted_name, internal_name};
use crate::launch::Loader;
use crate::spark::{Version, keys};

/// Frames that only carry a request for a class.
const PLUMBING: [&str; 8] = [
    "java.",
    "jdk.",
    "sun.",
    "scala.",
    "org.apache.spark.util.",
    "org.apache.spark.repl.ExecutorClassLoader",
    "org.apache.spark.executor.ExecutorClassLoader",
    "org.apache.hadoop.conf.",
];

#[derive(Debug, Clone)]
pub struct Missing {
    /// Empty where the JVM names only a field.
    pub class: String,
    /// What the class lacks, if the class itself was found.
    pub member: Option<String>,
    /// Code refers to it, as opposed to a setting that names it.
    pub is_linked: bool,
    pub is_main: bool,
    pub asker: Option<String>,
    pub loader: Option<Loader>,
    /// The library that was at work, going by the frames.
    pub library: Option<Kind>,
}

fn kind_of(class: &str) -> Kind {
    Kind::of_class(&internal_name(class))
}

/// A product that a launch brings, as opposed to a part of Spark.
pub fn brought(class: &str) -> Option<Kind> {
    Some(kind_of(class)).filter(|kind| *kind != Kind::OTHER && !kind.product().comes_with_spark())
}

/// The first library that an exception's message or frames name.
pub fn library_in(statement: &Statement) -> Option<Kind> {
    let words =
        statement.text.split(|c: char| !c.is_alphanumeric() && !"._/$".contains(c)).take(100);
    let classes =
        words.filter(|word| word.len() > 12).chain(statement.frames.iter().copied().take(40));
    classes.filter_map(brought).find(|kind| kind.product().library.is_some())
}

impl Missing {
    pub fn read(details: &Details, frames: &[&str]) -> Self {
        let (mut loader, mut asker) = (None, details.get("asker").map(|it| dotted_name(it)));
        for frame in frames {
            // On Java 8 the system loader is a URLClassLoader too, and shows a few frames down.
            if frame.contains("AppClassLoader") {
                loader = Some(Loader::System);
            } else if frame.contains("ClassLoader.findClass") {
                loader.get_or_insert(Loader::User);
            } else if !PLUMBING.iter().any(|package| frame.starts_with(package))
                && !frame.starts_with("File ")
            {
                asker = asker.or(frame.rsplit_once('.').map(|(class, _)| class.to_owned()));
                break;
            }
        }
        let class = details.get("class").map(|it| dotted_name(it)).unwrap_or_default();
        let member =
            details.get("changed").map(|_| details.get("member").cloned().unwrap_or_default());
        let is_linked = details.contains_key("linked") || member.is_some();
        let starts_application = asker.as_deref().is_some_and(|asker| {
            asker.ends_with("deploy.SparkSubmit") || asker.contains("DriverWrapper")
        });
        let is_main = details.contains_key("main") || (starts_application && !is_linked);
        Self {
            class,
            member,
            is_linked,
            is_main,
            library: asker.as_deref().and_then(brought),
            asker,
            loader,
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.class, &self.member) == (&other.class, &other.member)
    }

    /// Adds what another message about the same class shows.
    pub fn learn(&mut self, other: &Self) {
        self.is_linked |= other.is_linked;
        self.is_main = (self.is_main || other.is_main) && !self.is_linked;
        self.loader = self.loader.or(other.loader);
        // A wrapper quotes the error, and has frames of its own.
        if self.asker.is_none() || (other.is_linked && other.asker.is_some()) {
            self.asker.clone_from(&other.asker);
            self.library = other.library.or(self.library);
        }
    }

    pub fn is_of_cudf(&self) -> bool {
        kind_of(&self.class) == Kind::CUDF
    }

    /// Whether code outside Spark looked it up by name.
    pub fn is_asked_by_library(&self) -> bool {
        self.asker.as_ref().is_some_and(|asker| {
            Owner::of(asker).platform().is_none() && !asker.starts_with("py4j.")
        })
    }

    /// Whether the plugin, which has therefore loaded, misses a class of its own.
    pub fn is_inside_plugin(&self) -> bool {
        let is_plugins = |class: &str| kind_of(class) == Kind::PLUGIN;
        let is_half = ["RapidsDriverPlugin", "RapidsExecutorPlugin"]
            .iter()
            .any(|half| self.class.ends_with(half));
        is_half || (is_plugins(&self.class) && self.asker.as_deref().is_some_and(is_plugins))
    }

    pub fn is_shuffle_manager(&self) -> bool {
        self.class.ends_with("ShuffleManager")
    }

    /// Another library that asks for such a class, as Iceberg does for AWS's, needs it for itself.
    pub fn companion(&self) -> Option<(Kind, &'static Companion)> {
        let class = internal_name(&self.class);
        let mut all = advice::libraries()
            .flat_map(|(kind, it)| it.companions.iter().map(move |it| (kind, it)));
        let asker = self.asker.as_deref().and_then(brought);
        all.find(|(kind, companion)| {
            class.starts_with(&companion.package) && asker.is_none_or(|asker| asker == *kind)
        })
    }

    /// Whether an executor wants it before `--jars` has been fetched.
    pub fn loads_early(&self, facts: &Facts) -> bool {
        let asker = self.asker.as_deref().unwrap_or_default();
        let key = match () {
            _ if self.class == catalogue::SQL_PLUGIN || asker.contains("PluginContainer") => {
                "spark.plugins"
            }
            _ if self.is_shuffle_manager() && self.loader != Some(Loader::User) => {
                "spark.shuffle.manager"
            }
            _ if asker.contains("SparkEnv") && !self.is_shuffle_manager() => "spark.serializer",
            _ => return false,
        };
        let spark = facts.spark.as_deref().and_then(Version::parse);
        // Few Sparks load a plugin early, so for one the log must show the version.
        let is_late = spark.and_then(|spark| spark.has(keys::loaded_with_user_jars(key)));
        is_late.map_or(key != "spark.plugins", |is_late| !is_late)
    }

    /// The product that needs it, if the frames show one.
    pub fn culprit(&self) -> Option<Kind> {
        match &self.asker {
            Some(asker) if self.is_asked_by_library() => brought(asker),
            _ => self.library,
        }
    }
}
