//! Works out from a trace why a class or a member was not found, in lint's terms.
//!
//! A class that the system loader defined asks only that loader, so the loader in the trace tells
//! a split from an absent class. The catalogue says whose a class is.

use std::collections::BTreeSet;

use super::advice;
use super::facts::Facts;
use super::missing::{Missing, brought};
use super::pattern::Pattern;
use crate::catalogue::library::{Companion, Follows};
use crate::catalogue::{self, Kind, Owner};
use crate::diagnostic::{RuleId, Side};
use crate::launch::Loader;
use crate::spark::features::{LATE_SHUFFLE_MANAGER, PLUGINS_FROM_JARS};
use crate::spark::keys::EXECUTOR_CLASS_PATH;

/// Parts of Spark and Hadoop that are jars of their own, and so are absent rather than mismatched.
static SEPARATE_JAR: Pattern = Pattern::new(
    r"(?i)hive|hbase|kafka|kinesis|connect\.|azure|aliyun|\.cloud\.|yarn|mapred|hdfs|thirdparty|shaded|compression|protobuf",
);
/// Classes that every version has, so that without one the whole is absent.
static EVERY_VERSIONS: Pattern = Pattern::new(
    r"\.(?:SparkSession|SparkConf|SparkContext|JavaSparkContext|Configuration|FSDataInputStream|FileSystem|Predef|Function\d)\$?$",
);

pub struct Verdict {
    pub rule: &'static str,
    pub message: String,
    pub notes: Vec<String>,
    pub help: String,
}

impl Verdict {
    fn new(rule: RuleId, message: String, help: impl Into<String>) -> Self {
        Self { rule: rule.name(), message, notes: Vec::new(), help: help.into() }
    }

    fn note(mut self, note: &str) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl Missing {
    pub fn verdict(&self, sides: &BTreeSet<Side>, facts: &Facts) -> Verdict {
        let (jvm, owner) = (Jvm::of(sides), Owner::of(&self.class));
        let is_changed = self.member.is_some()
            || (self.is_linked
                && !SEPARATE_JAR.is_in(&self.class)
                && !EVERY_VERSIONS.is_in(&self.class));
        if owner.platform().is_some() && is_changed {
            return self.built_for_another(owner, facts);
        }
        if self.member.is_some() {
            return self.other_version(owner, facts);
        }
        let mut verdict = if self.is_main {
            self.main_class()
        } else if self.is_inside_plugin() {
            self.shim_not_reached(&jvm)
        } else if self.loader == Some(Loader::System)
            && owner.platform().is_none()
            && (self.is_linked || self.is_asked_by_library())
        {
            self.split(&jvm)
        } else if let Some((kind, companion)) = self.companion() {
            self.without_companion(kind, companion, facts)
        } else if !self.is_linked && jvm.is_executor && self.loads_early(facts) {
            self.late()
        } else {
            self.absent(&jvm, facts)
        };
        if self.companion().is_none()
            && let Some(jar) = catalogue::provider_of(&self.class)
        {
            verdict.notes.push(format!("{} is in {jar}", self.class));
        }
        if self.is_of_cudf()
            && let Some(cudf) = &facts.cudf
        {
            verdict.notes.push(format!("the plugin announced cudf {cudf}"));
        }
        verdict
    }

    /// Such as `a.B.method`.
    fn target(&self) -> String {
        let parts = [Some(&self.class), self.member.as_ref()].into_iter().flatten();
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(String::as_str).collect();
        match parts[..] {
            [] => "a member".into(),
            [class] if class == self.class && self.member.is_some() => {
                format!("another form of {class}")
            }
            _ => parts.join("."),
        }
    }

    /// Who needs it. Spark's own frame only shows that it was loading some other jar's class.
    fn subject(&self) -> String {
        let asker = if self.is_asked_by_library() { self.asker.as_ref() } else { None };
        match (self.library, asker) {
            (Some(kind), Some(asker)) if brought(asker) == Some(kind) => {
                format!("{kind} ({asker})")
            }
            (_, Some(asker)) => asker.clone(),
            (Some(kind), None) => kind.to_string(),
            (None, None) => "a jar".into(),
        }
    }

    fn built_for_another(&self, owner: Owner, facts: &Facts) -> Verdict {
        let platform = owner.platform().unwrap_or_default();
        let versions = if owner == Owner::Spark && self.member.is_some() {
            "Spark or Scala"
        } else {
            platform
        };
        let misfit = facts.misfit().filter(|(jar, _)| {
            self.culprit().map_or(!self.is_asked_by_library(), |kind| kind == jar.kind)
        });
        let culprit = self.culprit().or(misfit.as_ref().map(|(jar, _)| jar.kind));
        let subject = Self { library: culprit, ..self.clone() }.subject();
        let message = format!(
            "{subject} needs {}, which this {platform} lacks: it was built for another {versions} version",
            self.target()
        );
        let follower = advice::libraries().find(|(_, it)| matches!(it.follows, Some(Follows::Product(kind)) if owner == Owner::Product(kind)));
        let (rule, help) = match (culprit, follower) {
            (Some(kind), _) if kind.product().library.is_some() => {
                (RuleId::LibraryMismatch, format!("use {}", facts.fitting(kind)))
            }
            (Some(kind), _) => (
                if kind == Kind::PLUGIN { RuleId::UnsupportedSpark } else { RuleId::BrokenLink },
                format!(
                    "use a build of {kind} for this exact Spark and its Scala, and force no shim"
                ),
            ),
            (None, Some((kind, _))) if !self.is_asked_by_library() => (
                RuleId::LibraryMismatch,
                format!(
                    "give each connector of {platform}'s the version of Spark's own {platform}; for {kind} that is {}",
                    facts.fitting(kind)
                ),
            ),
            (None, _) => (
                RuleId::BrokenLink,
                format!(
                    "use a build of that jar for this {versions}; `rapids-submit lint` on the launch names the jar"
                ),
            ),
        };
        let mut verdict = Verdict::new(
            if owner == Owner::Scala { RuleId::ScalaMismatch } else { rule },
            message,
            help,
        );
        verdict.notes.extend(
            misfit.map(|(jar, built_for)| {
                format!("the job has {jar}, which is built for {built_for}")
            }),
        );
        verdict
    }

    /// The class was found, in a version that its caller was not built for.
    fn other_version(&self, owner: Owner, facts: &Facts) -> Verdict {
        let (subject, target) = (self.subject(), self.target());
        let lacks = |what: &dyn std::fmt::Display| {
            format!(
                "the {what} that was loaded lacks {target}, so it is not the version that {subject} was built for"
            )
        };
        match (owner, self.culprit()) {
            (Owner::Product(Kind::CUDF), _) => Verdict::new(
                RuleId::ShadowedClass,
                lacks(&Kind::CUDF),
                "look for an older cudf in $SPARK_HOME/jars, on extraClassPath or inside the application jar, and remove it, or put the right cudf and plugin jars first on both extraClassPath settings; `rapids-submit which` shows which copy wins",
            ),
            (Owner::Jdk, _) => Verdict::new(
                RuleId::ClassTooNew,
                lacks(&"JDK"),
                "run it on the Java that it was built with, or rebuild it with --release",
            ),
            (Owner::Product(kind), Some(Kind::PLUGIN))
                if kind.product().library.is_some() && !kind.product().comes_with_spark() =>
            {
                Verdict::new(
                    RuleId::UnsupportedLibrary,
                    lacks(&kind),
                    format!("use {}", facts.fitting(kind)),
                )
            }
            (Owner::Product(kind), _) if kind.product().comes_with_spark() => Verdict::new(
                RuleId::BrokenLink,
                lacks(&kind),
                format!(
                    "Spark's {kind} comes before one in --jars, so shade the one that is needed into its jar; take any other copy off extraClassPath and out of $SPARK_HOME/jars"
                ),
            ),
            (Owner::Product(kind), _) => Verdict::new(
                RuleId::BrokenLink,
                lacks(&kind),
                format!(
                    "keep one release of all the jars of {kind}; `rapids-submit which` shows which copy wins"
                ),
            ),
            (_, Some(kind)) if self.class.is_empty() && kind.product().library.is_some() => {
                Verdict::new(
                    RuleId::LibraryMismatch,
                    format!(
                        "{subject} needs {target}, which is not there: it was built for other versions of what is around it"
                    ),
                    format!("use {}", facts.fitting(kind)),
                )
            }
            _ => Verdict::new(
                RuleId::ShadowedClass,
                format!(
                    "a class was loaded in a version that lacks {target}, which {subject} needs"
                ),
                "find the jar that supplies the class with `rapids-submit which`, and keep only the version that the caller was built for",
            ),
        }
    }

    fn without_companion(&self, kind: Kind, companion: &Companion, facts: &Facts) -> Verdict {
        Verdict::new(
            RuleId::MissingCompanion,
            format!(
                "no jar has {}: {}, which {kind} needs, is absent or is another version",
                self.class,
                companion.name()
            ),
            format!(
                "add {}, or ask for {} with --packages, which brings all that it needs",
                facts.fitting_companion(kind, companion),
                facts.fitting(kind)
            ),
        )
    }

    fn main_class(&self) -> Verdict {
        Verdict::new(
            RuleId::MainClass,
            format!("the main class {} is in no jar of the launch", self.class),
            "check --class against the jar; Spark takes the first word that is not an option as the jar, so also look for a blank after a comma or a backslash, an expanded glob or a pasted dash",
        )
    }

    fn split(&self, jvm: &Jvm) -> Verdict {
        let asker = self.asker.as_deref().unwrap_or("the class that needs it");
        let jars = match self.companion() {
            _ if self.is_of_cudf() => "the plugin and a matching cudf".into(),
            Some((kind, companion)) => format!("{kind} and {}", companion.name()),
            None => "both jars".into(),
        };
        let message = format!("{} system class path has {asker} but not {}", jvm.owner, self.class);
        let help = format!(
            "put {jars} together, first on {}; or take the stale copies off that setting and out of $SPARK_HOME/jars, and keep --jars",
            jvm.class_path
        );
        Verdict::new(RuleId::SplitClassLoaders, message, help).note(
            "the failing loader is AppClassLoader, which cannot see --jars: the class's jar is only there, or the copy on the system class path is too old",
        )
    }

    fn shim_not_reached(&self, jvm: &Jvm) -> Verdict {
        Verdict::new(
            RuleId::MissingClass,
            format!("the plugin loaded, but {} class path has no {}", jvm.owner, self.class),
            "keep one plugin jar, as published; if it is only in $SPARK_HOME/jars or on extraClassPath, try --jars, and otherwise a later release",
        )
        .note("most of its classes lie in shim folders inside its jar, which it adds to a class loader while it starts")
    }

    fn late(&self) -> Verdict {
        let is_plugins = brought(&self.class) == Some(Kind::PLUGIN);
        let jars = if is_plugins { "its jar, and any cudf jar," } else { "its jar" };
        Verdict::new(
            RuleId::JarArrivesLate,
            format!("executors need {} at start-up, before --jars reaches them", self.class),
            format!("put {jars} on spark.executor.extraClassPath: by a path that exists on every worker, or on YARN by its bare file name"),
        )
        .note(&match self.class == catalogue::SQL_PLUGIN {
            true => format!("before Spark {PLUGINS_FROM_JARS}, Standalone and Kubernetes executors load plugins first"),
            false => format!("an executor loads its shuffle manager (before Spark {LATE_SHUFFLE_MANAGER}) and serializer first"),
        })
    }

    fn absent(&self, jvm: &Jvm, facts: &Facts) -> Verdict {
        let needed = if self.is_linked && self.asker.is_some() {
            format!(", which {} needs", self.subject())
        } else {
            String::new()
        };
        let message = format!("{} class path has no {}{needed}", jvm.owner, self.class);
        let verdict = Verdict::new(RuleId::MissingClass, message, self.how_to_supply(jvm, facts));
        match self.loader {
            Some(Loader::User) => verdict.note("the failing loader is the one for --jars, so neither it nor the system class path has the class"),
            None if !self.is_linked && jvm.is_executor => verdict.note(
                &format!("the log does not show why: the jar may be absent there, at a wrong path or behind a wrong separator, or come only with --jars, which before Spark {PLUGINS_FROM_JARS} is too late for a plugin"),
            ),
            None if self.is_linked => verdict.note(
                "the log lacks the `Caused by: ClassNotFoundException` frames, which tell an absent class from one that only --jars has",
            ),
            None => verdict.note("the log does not show which loader looked: if a jar of the launch has the class, code on the system class path asked for it, and cannot see --jars or the application's jar"),
            Some(Loader::System) => verdict,
        }
    }

    fn how_to_supply(&self, jvm: &Jvm, facts: &Facts) -> String {
        let class_path = jvm.class_path;
        if let Some(kind) = brought(&self.class).filter(|it| it.product().library.is_some()) {
            let mut help = format!(
                "add {} with --packages, or its jars with --jars, before the session starts",
                facts.fitting(kind)
            );
            if self.loader.is_none() && self.is_linked {
                help += &format!(
                    "; if the launch has it already, the jar that needs it is in another loader, so give both with --jars alone, or put both on {class_path}"
                );
            }
            help
        } else if EVERY_VERSIONS.is_in(&self.class)
            && let Some(platform) = Owner::of(&self.class).platform()
        {
            format!(
                "this JVM has no {platform} at all: start it with spark-submit, and give a Spark built without Hadoop its SPARK_DIST_CLASSPATH"
            )
        } else if self.is_shuffle_manager() {
            "check that the shim in spark.shuffle.manager is this Spark's, and put the plugin jar \
             on spark.driver.extraClassPath and spark.executor.extraClassPath"
                .into()
        } else if self.is_of_cudf() {
            format!(
                "add the cudf jar that the plugin expects, and no older one, to --jars; if the \
                 plugin is on {class_path} or in $SPARK_HOME/jars, put cudf there too"
            )
        } else if self.is_linked {
            format!(
                "add the jar that has the class, the same way as the jar that needs it: both in \
                 --jars, or both on {class_path}"
            )
        } else {
            format!(
                "check the class's name and its jar's path and version, and give that jar in \
                 --jars or on {class_path}"
            )
        }
    }
}

/// The words for the JVM that failed.
struct Jvm {
    owner: &'static str,
    class_path: &'static str,
    is_executor: bool,
}

impl Jvm {
    fn of(sides: &BTreeSet<Side>) -> Self {
        let has = |side| sides.contains(&side);
        let (owner, class_path) = match (has(Side::Driver), has(Side::Executor)) {
            (true, false) => ("the driver's", "spark.driver.extraClassPath (--driver-class-path)"),
            (false, true) => ("the executors'", EXECUTOR_CLASS_PATH),
            _ => ("the", "spark.driver.extraClassPath and spark.executor.extraClassPath"),
        };
        Self { owner, class_path, is_executor: has(Side::Executor) && !has(Side::Driver) }
    }
}
