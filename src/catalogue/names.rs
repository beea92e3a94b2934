//! What a jar's file name or Maven coordinates say about it.

use std::sync::LazyLock;

use super::{Artifact, Basis, Kind, Product, Version, XgboostBuild, era};

const SCALA_VERSIONS: [&str; 3] = ["2.11", "2.12", "2.13"];

impl Artifact {
    /// Judges a jar that cannot be read. Parts of the name may be unknown.
    pub fn from_file_name(name: &str) -> Self {
        let stem = stem_of(name);
        let mut artifact = Self {
            scala: scala_tag(stem).map(str::to_owned),
            by_name: true,
            scala_by_name: true,
            cuda_basis: Basis::FileName,
            ..Self::default()
        };
        if let Some((id, kind, rest)) = known_artifact(stem) {
            artifact.kind = kind;
            artifact.products.push(kind);
            artifact.read_name(id, rest);
        }
        artifact
    }

    /// Judges a `group:artifact:version` of `--packages`.
    pub fn from_coordinates(coordinates: &str) -> Self {
        let parts: Vec<_> = coordinates.trim().split(':').skip(1).collect();
        Self::from_file_name(&parts.join("-"))
    }

    /// `rest` follows the artifact's id: `_2.12-24.10.1-cuda12-arm64`.
    fn read_name(&mut self, id: &str, rest: &str) {
        let after_tag = rest.split_once('_').map_or(rest, |(_, tagged)| tagged);
        let after_tag = after_tag.split_once('-').map_or("", |(_, rest)| rest);
        let (version, classifier) = after_tag.split_once("-cuda").unwrap_or((after_tag, ""));
        self.version = Version::parse(version);
        // As in `delta-spark_4.1_2.13` and `iceberg-spark-runtime-3.5_2.12`.
        let tag = self.scala.as_ref().and_then(|scala| rest.split_once(&format!("_{scala}")));
        self.spark = tag
            .and_then(|(tag, _)| Version::parse(tag.trim_start_matches(['-', '_'])))
            .map(|it| it.line_text());
        self.cuda = classifier.get(..2).and_then(|major| major.parse().ok());
        let cpu = if classifier.ends_with("-arm64") { "aarch64" } else { "x86_64" };
        match self.kind {
            Kind::PLUGIN => {
                if self.within(&era::BUNDLED_CUDF) == Some(true) {
                    self.products.push(Kind::CUDF);
                    self.cpu = Some(cpu);
                }
                self.complete_from_table();
            }
            Kind::CUDF => {
                self.cudf = self.version.clone();
                self.cpu = self.version.is_some().then_some(cpu);
            }
            // In NVIDIA's fork the tag is Spark's version, not Scala's.
            Kind::XGBOOST | Kind::XGBOOST_SPARK if rest.starts_with("_3.0") => {
                self.xgboost = Some(XgboostBuild::NvidiaFork);
                self.scala = Some("2.12".to_owned());
            }
            Kind::XGBOOST | Kind::XGBOOST_SPARK if self.scala.is_some() => {
                let gpu = id.ends_with("-gpu");
                self.xgboost = Some(if gpu { XgboostBuild::Gpu } else { XgboostBuild::Cpu });
            }
            _ => {}
        }
    }
}

impl Kind {
    pub fn of_file_name(name: &str) -> Self {
        known_artifact(stem_of(name)).map_or(Self::OTHER, |(_, kind, _)| kind)
    }
}

fn stem_of(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name).trim_end_matches(".jar")
}

/// A further word makes another artifact: `rapids-4-spark-tools` is not the plugin.
fn known_artifact(stem: &str) -> Option<(&'static str, Kind, &str)> {
    static ARTIFACTS: LazyLock<Vec<(&str, &str, Kind)>> = LazyLock::new(|| {
        let of = |product: &'static Product| {
            product.artifacts().map(|(group, id)| (group, id, product.kind))
        };
        Product::all().iter().flat_map(of).collect()
    });
    // Each of Spark's jars comes here, and its first letter rules out nearly all.
    let starts_alike = |name: &str| name.as_bytes().first() == stem.as_bytes().first();
    let mut candidates =
        ARTIFACTS.iter().filter(|(group, id, _)| starts_alike(group) || starts_alike(id));
    candidates.find_map(|&(group, id, kind)| {
        // Ivy puts the group in front of a jar's name.
        let ungrouped = stem.strip_prefix(group).and_then(|rest| rest.strip_prefix('_'));
        let rest = ungrouped.unwrap_or(stem).strip_prefix(id)?;
        let is_tagged = rest.starts_with(char::is_numeric) && scala_tag(rest).is_some();
        let tail = rest.strip_prefix(['-', '_']).or((rest.is_empty() || is_tagged).then_some(""))?;
        (!tail.starts_with(char::is_alphabetic)).then_some((id, kind, rest))
    })
}

fn scala_tag(stem: &str) -> Option<&'static str> {
    let mut tags = stem.split('_').skip(1).filter_map(|tagged| tagged.split('-').next());
    tags.find_map(|tag| SCALA_VERSIONS.into_iter().find(|scala| *scala == tag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(name: &str) -> String {
        let jar = Artifact::from_file_name(name);
        let cuda = jar.cuda.map(|major| format!("cuda{major}"));
        let facts = [Some(jar.to_string()), jar.scala.clone(), cuda, jar.cpu.map(Into::into)];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn published_names_are_understood() {
        for (name, expected) in [
            ("rapids-4-spark_2.12-0.4.1.jar", "RAPIDS plugin 0.4.1, 2.12"),
            ("rapids-4-spark_2.12-25.06.0.jar", "RAPIDS plugin 25.06.0, 2.12, cuda11, x86_64"),
            ("rapids-4-spark_2.13-25.08.0.jar", "RAPIDS plugin 25.08.0, 2.13, cuda12, x86_64"),
            (
                "cudf-spark_2.13-26.10.0-SNAPSHOT-cuda13-arm64.jar",
                "RAPIDS plugin 26.10.0-SNAPSHOT, 2.13, cuda13, aarch64",
            ),
            ("com.nvidia_rapids-4-spark_2.12-21.10.0.jar", "RAPIDS plugin 21.10.0, 2.12"),
            ("rapids-4-spark_2.12-\0.jar", "RAPIDS plugin, 2.12"),
            ("rapids-4-spark.jar", "RAPIDS plugin"),
            ("cudf-0.17-cuda10-2.jar", "cudf 0.17, cuda10, x86_64"),
            ("xgboost4j-spark_3.0-1.3.0-0.1.0.jar", "xgboost4j-spark 1.3.0-0.1.0, 2.12"),
            ("xgboost4j-gpu_2.12-1.7.1.jar", "xgboost4j 1.7.1, 2.12"),
            ("iceberg-spark-runtime-3.5_2.13-1.6.1.jar", "Iceberg 1.6.1, 2.13"),
            ("rapids-4-spark-tools_2.12-24.10.0.jar", "jar, 2.12"),
            ("cudf-spark-jni-26.10.0.jar", "jar"),
            ("report_2.13.1.jar", "jar"),
        ] {
            assert_eq!(summary(name), expected);
        }
    }

    #[test]
    fn coordinates_name_the_same_jar() {
        let plugin = Artifact::from_coordinates("com.nvidia:rapids-4-spark_2.13:25.10.0");
        assert_eq!(plugin.shim_for("4.0.1").unwrap().id(), "spark401");
    }
}
