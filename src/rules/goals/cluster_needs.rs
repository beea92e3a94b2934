//! What a person must provide, since no change to the launch can.
//!
//! It lists the jars to fetch, the NVIDIA driver, GPU and Java that the chosen versions need, and how the cluster
//! manager must offer GPUs. What is known to be there already is left out.

use crate::catalogue::{Artifact, Kind};
use crate::diagnostic::RuleId;
use crate::launch::{Aim, Cluster, Launch};
use crate::rules::{Check, Findings, Rule};
use crate::spark::{features, java};

pub const RULE: Rule = Rule::note(RuleId::ClusterNeeds, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let Some(aim) = launch.aim() else { return };
    let mut needs = jars(launch);
    match aim {
        Aim::Trial => needs.extend(trial(launch)),
        Aim::Tune => needs.extend(gpus(launch).into_iter().chain(scheduling(launch))),
        Aim::Upgrade => needs.extend(gpus(launch).into_iter().chain(spark(launch))),
    }
    if !needs.is_empty() {
        let finding =
            out.report(launch.submission.launcher.span.clone(), "what you must provide yourself");
        needs.into_iter().for_each(|need| _ = finding.note(need));
    }
}

/// The catalogued jars that the launch names, and that are not to be seen from here.
fn jars(launch: &Launch) -> Vec<String> {
    let (mut needs, plugin) = (Vec::new(), launch.goals_plugin().ok());
    for jar in launch.entries().filter(|jar| jar.key().is_some() && jar.library().is_none()) {
        let is_package = jar.key() == Some("spark.jars.packages");
        let named = if is_package {
            Artifact::from_coordinates(jar.text.with_gaps())
        } else {
            Artifact::from_file_name(&jar.file_name())
        };
        let fetch = plugin.as_ref().filter(|it| {
            named.kind == Kind::PLUGIN && Some(&it.release.version) == named.version.as_ref()
        });
        let need = match (fetch.map(|build| build.fetch()), is_package) {
            (Some(fetch), true) => format!(
                "access to Maven Central for --packages; without it, run `{fetch}` and name that jar with --jars"
            ),
            (Some(fetch), false) => format!("{}, which `{fetch}` fetches", jar.text),
            (None, false)
                if launch.aim() == Some(Aim::Upgrade) && jar.file_name().ends_with(".jar") =>
            {
                jar.text.to_string()
            }
            (None, _) => continue,
        };
        needs.extend((!needs.contains(&need)).then_some(need));
    }
    needs
}

fn trial(launch: &Launch) -> Vec<String> {
    let mut needs =
        vec!["a driver log at level WARN or finer, to give to `rapids-submit explain`".into()];
    if launch.submission.pod_gpus.is_some() {
        needs.push(
            "nodes with GPUs, unless you take the GPU out of the executors' pod in this manifest"
                .into(),
        );
    }
    let template = launch.conf.value("spark.kubernetes.executor.podTemplateFile");
    needs.extend(template.map(|file| format!("nodes with GPUs, if {file} asks for one")));
    needs
}

fn gpus(launch: &Launch) -> Option<String> {
    let (plugin, wanted) = (launch.goals_plugin().ok()?, launch.wanted());
    let mut parts = Vec::new();
    if wanted.driver.is_none()
        && let Some(least) = plugin.least_driver()
    {
        parts.push(format!("NVIDIA driver {least} or later"));
    }
    if wanted.gpus.is_empty()
        && let Some(least) = plugin.least_gpu()
    {
        parts.push(format!("a GPU of sm_{least} or later"));
    }
    (!parts.is_empty()).then(|| {
        format!("{} on each worker, for plugin {}", parts.join(" and "), plugin.release.version)
    })
}

fn scheduling(launch: &Launch) -> Option<String> {
    let script = launch
        .conf
        .value("spark.executor.resource.gpu.discoveryScript")
        .filter(|it| it.with_gaps().starts_with('/'));
    let script = script
        .map(|path| format!(", and Spark's getGpusResources.sh at {path}"))
        .unwrap_or_default();
    Some(match launch.cluster {
        Cluster::Standalone => "workers that are started with spark.worker.resource.gpu.amount and spark.worker.resource.gpu.discoveryScript".into(),
        Cluster::Yarn => format!("YARN nodes that offer the resource yarn.io/gpu{script}"),
        Cluster::Kubernetes => format!("NVIDIA's device plugin on the nodes, an image that can use a GPU{script}"),
        _ => return None,
    })
}

fn spark(launch: &Launch) -> Vec<String> {
    let Some(spark) = &launch.spark.version else { return Vec::new() };
    let mut needs = Vec::new();
    if let Some((images, _)) = &launch.submission.host.spark {
        needs.extend((images != spark.as_str()).then(|| {
            format!("an image with Spark {spark}, in place of the one with {images} that this file names")
        }));
    } else if launch.spark.home.is_none() {
        needs.push(format!("Spark {spark} where the launch runs: its SPARK_HOME, image or platform release, and any pyspark package"));
    }
    let of_libraries = launch
        .libraries()
        .into_iter()
        .filter_map(|it| it.facts.build_of(it.artifact.version.as_ref()?)?.java);
    let least = of_libraries.chain(java::least_for(spark)).max();
    let here = launch.spark.java_release();
    needs.extend(
        least
            .filter(|&least| here < Some(least))
            .map(|least| format!("Java {least} or later on every node")),
    );
    let unread = launch
        .application_jar()
        .filter(|jar| jar.artifact().is_none_or(|it| it.scala != launch.spark.scala));
    if let (Some(jar), Some(scala)) = (unread, &launch.spark.scala) {
        needs.push(format!(
            "{}, built for Spark {} and Scala {scala}",
            jar.file_name(),
            spark.line()
        ));
    }
    if spark.has(features::ANSI_BY_DEFAULT) == Some(true)
        && launch.conf.get("spark.sql.ansi.enabled").is_none()
    {
        needs.push(format!(
            "queries that hold under spark.sql.ansi.enabled, which is on from Spark {}",
            features::ANSI_BY_DEFAULT
        ));
    }
    needs
}
