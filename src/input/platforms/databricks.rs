//! A Databricks cluster: alone, in a job or a run, or in a bundle.

use std::sync::LazyLock;

use regex::Regex;

use super::{Platforms, known};
use crate::catalogue::{Platform, Service};
use crate::input::Host;
use crate::input::request::spark_properties;
use crate::machine::Instance;
use crate::spark::keys::EXECUTOR_GPUS;
use crate::syntax::tree::Node;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^}]*)\}|\{\{[^}]*\}\}").expect("the pattern is valid"));

pub fn read(platforms: &mut Platforms, node: &Node) -> bool {
    if let Some(resources) =
        node.get("resources").filter(|it| it.get("jobs").or(it.get("clusters")).is_some())
    {
        bundle(platforms, node, resources);
        return true;
    }
    let is_cluster = node.get("spark_version").is_some()
        && ["spark_conf", "node_type_id", "num_workers", "instance_pool_id"]
            .iter()
            .any(|it| node.get(it).is_some());
    if is_cluster {
        cluster(
            platforms,
            &node.map_scalars(&|text| {
                text.substituted(&REFERENCE, |_, it| Some(it.hidden("Databricks fills it in")))
            }),
        );
    }
    is_cluster
}

fn bundle(platforms: &mut Platforms, root: &Node, resources: &Node) {
    let targets: Vec<_> = root.get("targets").into_iter().flat_map(Node::children).collect();
    let default = |name: &str| {
        let is_overridden =
            targets.iter().any(|target| target.get(&format!("variables.{name}")).is_some());
        if is_overridden {
            return None;
        }
        root.get(&format!("variables.{name}.default"))?.text().cloned()
    };
    let filled = resources.map_scalars(&|text| {
        text.substituted(&REFERENCE, |found, _| {
            default(found.get(1)?.as_str().strip_prefix("var.")?)
        })
    });
    filled.children().for_each(|child| platforms.search(child));
    for overlay in targets.iter().filter_map(|target| target.get("resources")) {
        platforms
            .reading
            .unchecked
            .push(format!("{}: what a target lays over the bundle is not read", overlay.span));
    }
}

fn cluster(platforms: &mut Platforms, cluster: &Node) {
    let mut host = Host::of(Platform::of(Service::Databricks, known(cluster, "spark_version")));
    host.worker = known(cluster, "node_type_id").and_then(Instance::named);
    let mut settings = spark_properties(cluster.get("spark_conf"));
    // Databricks gives an executor all the node's GPUs, whatever the cluster says, and finds them itself.
    if let Some(gpus) = host.worker.as_ref().and_then(|worker| worker.gpus) {
        settings.retain(|it| it.key.known() != Some(EXECUTOR_GPUS));
        host.defaults.push((EXECUTOR_GPUS, gpus.to_string().into()));
    }
    let is_photon = |node: &&Node| {
        node.text().is_some_and(|it| it.with_gaps().to_lowercase().contains("photon"))
    };
    let photon = ["runtime_engine", "spark_version"]
        .iter()
        .filter_map(|field| cluster.get(field))
        .find(is_photon);
    host.rival = photon.map(|node| ("Photon", node.span.clone()));

    let span = cluster.get("spark_version").map_or(&cluster.span, |it| &it.span);
    platforms.add_cluster("Databricks", &settings, span, &host);
}
