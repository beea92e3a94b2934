//! The one solver of versions: which plugin and which libraries fit what is known of a cluster.

use std::fmt;

use super::library::{Follows, Treatment};
use super::{Kind, Release, Shim, Version, Versions};
use crate::native::{Capability, CudaRelease, Number};
use crate::spark;

/// Whatever is `None` or empty constrains nothing.
#[derive(Clone, Default)]
pub struct Wanted {
    pub spark: Option<spark::Version>,
    /// The shim that a platform runs with, which then counts in place of Spark's version.
    pub shim: Option<Shim>,
    pub scala: Option<String>,
    pub java: Option<u32>,
    pub gpus: Vec<Capability>,
    pub driver: Option<Number>,
    pub is_arm: bool,
    /// The versions of what comes with this Spark, such as Hadoop.
    pub sparks_own: Vec<(Kind, Version)>,
}

/// One published jar of the plugin.
#[derive(Clone)]
pub struct PluginBuild {
    pub release: &'static Release,
    pub scala: &'static str,
    /// `None` for a release that leaves CUDA to a separate cudf.
    pub cuda: Option<u32>,
    pub shim: Option<Shim>,
    classifier: Option<String>,
}

/// A library's build that fits.
pub struct LibraryBuild {
    pub kind: Kind,
    /// `group:artifact`.
    pub artifact: String,
    pub version: Version,
    pub java: Option<u32>,
    pub treatment: Treatment,
}

const SCALAS: [&str; 2] = ["2.12", "2.13"];

impl Wanted {
    /// Apache's build of this Spark, as it is published.
    pub fn for_apache(spark: spark::Version) -> Self {
        let own = super::Product::all()
            .iter()
            .filter_map(|it| Some((it.kind, it.library.as_ref()?.version_in(&spark)?.clone())));
        let sparks_own = if spark.is_vendors() { Vec::new() } else { own.collect() };
        Self { sparks_own, spark: Some(spark), ..Self::default() }
    }

    /// Newest first; of one release, the jar with no classifier first.
    pub fn plugins(&self) -> Vec<PluginBuild> {
        let scalas = SCALAS.into_iter().filter(|scala| self.scala().is_none_or(|it| it == *scala));
        let releases = Release::all().iter().rev();
        releases
            .flat_map(|release| scalas.clone().flat_map(move |scala| self.builds(release, scala)))
            .collect()
    }

    pub fn scala(&self) -> Option<&str> {
        self.scala.as_deref().or_else(|| self.spark.as_ref()?.only_scala())
    }

    fn builds(&self, release: &'static Release, scala: &'static str) -> Vec<PluginBuild> {
        let shims = release.shims(Some(scala));
        let shim = match (&self.shim, &self.spark) {
            _ if shims.is_empty() => return Vec::new(),
            (None, None) => None,
            (Some(wanted), _) if shims.contains(wanted) => Some(wanted.clone()),
            (None, Some(spark))
                if let Some(shim) = shims.iter().find(|it| it.accepts(spark.as_str())) =>
            {
                Some(shim.clone())
            }
            _ => return Vec::new(),
        };
        let plain = PluginBuild { release, scala, cuda: None, shim, classifier: None };
        if release.cuda_builds().next().is_none() {
            // Nothing is known of what the separate cudf of such a release runs on.
            let is_free = self.gpus.is_empty() && self.driver.is_none() && !self.is_arm;
            return Vec::from_iter(is_free.then_some(plain));
        }
        let has_cpu = !self.is_arm || super::era::ARM_BUILDS.includes(&release.version);
        let fitting = release
            .cuda_builds()
            .enumerate()
            .filter(|(_, (cuda, built))| has_cpu && self.runs(*cuda, built));
        let build = |(at, (cuda, _)): (usize, (u32, _))| {
            let classifier = (at > 0 || self.is_arm)
                .then(|| format!("cuda{cuda}{}", if self.is_arm { "-arm64" } else { "" }));
            PluginBuild { cuda: Some(cuda), classifier, ..plain.clone() }
        };
        fitting.map(build).collect()
    }

    /// Machine code serves the later GPUs of its own major version.
    fn runs(&self, cuda: u32, built: &[u32]) -> bool {
        let has_code = |gpu: &Capability| {
            built.iter().any(|&sm| Capability(sm).major() == gpu.major() && sm <= gpu.0)
        };
        let is_too_old =
            |driver: &Number| least_driver(cuda).is_some_and(|least| driver.is_below(least));
        self.gpus.iter().all(has_code) && !self.driver.as_ref().is_some_and(is_too_old)
    }

    /// The least change from `current`: the same release, else the next that fits, else the newest.
    pub fn nearest_plugin(&self, current: Option<&Version>) -> Option<PluginBuild> {
        let all = self.plugins();
        let no_older = all
            .iter()
            .filter(|it| current.is_some_and(|own| it.release.version.number() >= own.number()));
        no_older.min_by_key(|it| &it.release.version).or(all.first()).cloned()
    }

    /// This release, or else the newest; the error says what to do instead.
    pub fn chosen_plugin(&self, release: Option<&Version>) -> Result<PluginBuild, String> {
        let chosen = self
            .plugins()
            .into_iter()
            .find(|it| release.is_none_or(|own| it.release.version == *own));
        chosen.ok_or_else(|| match release {
            Some(release) if Release::find(release).is_none() => {
                format!("we know no plugin {release}: {}", self.advice(None))
            }
            Some(release) => {
                format!("plugin {release} does not fit: {}", self.advice(Some(release)))
            }
            None => format!("no plugin fits: {}", self.one_change()),
        })
    }

    /// What to do about a plugin that does not fit, as a clause.
    pub fn advice(&self, current: Option<&Version>) -> String {
        self.other_plugin(current).unwrap_or_else(|| self.one_change())
    }

    /// The same, when another plugin is all that it takes.
    pub fn other_plugin(&self, current: Option<&Version>) -> Option<String> {
        let (nearest, newest) = (self.nearest_plugin(current)?, self.nearest_plugin(None)?);
        let version = &nearest.release.version;
        let subject = self
            .spark
            .as_ref()
            .map_or("these workers".to_owned(), |spark| format!("Spark {spark}"));
        if *version == newest.release.version || Some(version) == current {
            return Some(format!("use plugin {version}, which supports {subject}: {nearest}"));
        }
        Some(format!(
            "use plugin {version}, the nearest release that supports {subject} (the newest is {}): {nearest}",
            newest.release.version
        ))
    }

    /// The one change after which some release would fit, when none does.
    pub fn one_change(&self) -> String {
        let first = |other: Self| other.plugins().into_iter().next();
        if let Some(line) = self.spark.as_ref().filter(|it| it.is_line() && self.shim.is_none()) {
            return format!(
                "give --spark-version all three parts, as {line}.N, to be told which release fits"
            );
        }
        let any_driver = Self { driver: None, ..self.clone() }.plugins();
        if let Some((least, build)) =
            any_driver.iter().filter_map(|it| Some((it.least_driver()?, it))).min_by_key(|it| it.0)
        {
            return format!("upgrade the NVIDIA driver to {least} or later, and use {build}");
        }
        if let Some(build) = first(Self { scala: None, ..self.clone() }) {
            return format!("use a Spark that is built for Scala {}, and {build}", build.scala);
        }
        let sparks = self.other_sparks().into_iter();
        let with = |spark: spark::Version| {
            first(Self { spark: Some(spark.clone()), shim: None, ..self.clone() })
                .map(|build| (spark, build))
        };
        let is_vendors =
            self.shim.is_none() && self.spark.as_ref().is_some_and(spark::Version::is_vendors);
        match (sparks.filter_map(with).next(), &self.spark) {
            _ if is_vendors => {
                "use the build of the plugin that this Spark's vendor supplies".into()
            }
            (Some((other, build)), Some(spark)) => {
                let newest = Release::newest();
                let workers =
                    if first(Self { gpus: Vec::new(), is_arm: false, ..self.clone() }).is_some() {
                        " on these workers"
                    } else {
                        ""
                    };
                let may_come = spark.has(spark::features::STILL_GETS_SHIMS) != Some(false);
                let later = if may_come { "look for a later one, or " } else { "" };
                format!(
                    "no release up to {newest} supports Spark {spark}{workers}: {later}use Spark {other} and {build}"
                )
            }
            _ => match first(Self { gpus: Vec::new(), ..self.clone() })
                .and_then(|it| it.least_gpu())
            {
                Some(least) => {
                    format!("no release has code for this GPU: use one from sm_{least} on")
                }
                None => "no published release fits, whichever one thing is changed".into(),
            },
        }
    }

    /// The Apache releases that have a shim: those of this line first, then the nearest.
    fn other_sparks(&self) -> Vec<spark::Version> {
        let Some(own) = &self.spark else { return Vec::new() };
        let shims = Release::all().iter().flat_map(|release| release.shims(None));
        let mut all: Vec<_> = shims
            .filter(Shim::is_apache)
            .filter_map(|it| spark::Version::parse(&it.spark_version()))
            .collect();
        all.sort_by_key(|other| {
            ([0, 1, 2].map(|at| other.number[at].abs_diff(own.number[at])), other.number)
        });
        all.dedup();
        all
    }

    /// The newest build that fits. One that the plugin accelerates comes before one that it does not.
    pub fn library(&self, kind: Kind, plugin: Option<&Version>) -> Option<LibraryBuild> {
        let (library, spark) = (kind.product().library.as_ref()?, self.spark.as_ref());
        let build = |artifact: &str, version: Version, java| {
            let treatment = match (plugin, spark) {
                (Some(plugin), Some(spark)) => {
                    library.plugin.treatment(plugin, spark, Some(&version))
                }
                _ => Treatment::Unknown,
            };
            let line = spark.map(spark::Version::line).unwrap_or_default();
            let artifact = artifact
                .replace("{spark}", &line)
                .replace("{scala}", self.scala().unwrap_or(SCALAS[0]));
            LibraryBuild { kind, artifact, version, java, treatment }
        };
        let (group, id) = kind.product().artifacts().next()?;
        let own = |kind| {
            self.sparks_own.iter().find(|(it, _)| *it == kind).map(|(_, version)| version.clone())
        };
        match library.follows {
            Some(Follows::Spark) => {
                let [major, minor, patch] = spark?.number;
                Some(build(
                    &format!("{group}:{id}_{{scala}}"),
                    Version::parse(&format!("{major}.{minor}.{patch}"))?,
                    None,
                ))
            }
            Some(Follows::Product(other)) => {
                Some(build(&format!("{group}:{id}"), own(other)?, None))
            }
            Some(Follows::SparksCopy) => Some(build(&format!("{group}:{id}"), own(kind)?, None)),
            None => {
                let has =
                    |sparks: &Versions| spark.is_some_and(|spark| sparks.include(spark.number));
                let runs = |java: Option<u32>| self.java.is_none_or(|own| Some(own) >= java);
                let fitting = library
                    .builds
                    .iter()
                    .filter(|it| has(&it.spark) && has(&it.advised_on) && runs(it.java));
                let builds = fitting.map(|it| {
                    build(&format!("{group}:{}", it.artifact), it.advised.clone(), it.java)
                });
                let harmless = builds.filter(|it| {
                    !matches!(
                        it.treatment,
                        Treatment::Refused | Treatment::Untested | Treatment::Tolerated
                    )
                });
                harmless.min_by_key(|it| it.treatment != Treatment::Accelerated)
            }
        }
    }

    /// The nearest plugin that accelerates some build of a library, with that build.
    pub fn accelerating(
        &self,
        kind: Kind,
        current: &Version,
    ) -> Option<(PluginBuild, LibraryBuild)> {
        let mut later = self.plugins();
        later.retain(|it| it.release.version >= *current);
        later.sort_by_key(|it| &it.release.version);
        later.into_iter().find_map(|plugin| {
            let library = self.library(kind, Some(&plugin.release.version))?;
            (library.treatment == Treatment::Accelerated).then_some((plugin, library))
        })
    }
}

fn least_driver(cuda: u32) -> Option<&'static Number> {
    Some(&CudaRelease::least(&[cuda].into())?.driver)
}

impl PluginBuild {
    pub fn least_driver(&self) -> Option<&'static Number> {
        least_driver(self.cuda?)
    }

    pub fn least_gpu(&self) -> Option<u32> {
        let (_, built) = self.release.cuda_builds().find(|(cuda, _)| Some(*cuda) == self.cuda)?;
        built.first().copied()
    }

    pub fn artifact(&self) -> String {
        format!("com.nvidia:rapids-4-spark_{}", self.scala)
    }

    /// `--packages` cannot ask for a jar that has one.
    pub fn classifier(&self) -> Option<&str> {
        self.classifier.as_deref()
    }

    pub fn file_name(&self) -> String {
        let classifier = self.classifier().map(|it| format!("-{it}")).unwrap_or_default();
        format!("rapids-4-spark_{}-{}{classifier}.jar", self.scala, self.release.version)
    }

    /// A command that saves it in the current folder.
    pub fn fetch(&self) -> String {
        format!("mvn dependency:copy -DoutputDirectory=. -Dartifact={self}")
    }
}

/// Its Maven coordinates.
impl fmt::Display for PluginBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.artifact(), self.release.version)?;
        self.classifier.iter().try_for_each(|classifier| write!(f, ":jar:{classifier}"))
    }
}

/// Its Maven coordinates.
impl fmt::Display for LibraryBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.artifact, self.version)
    }
}
