//! Google's Dataproc: clusters, jobs and batches, from gcloud or in the shapes of its API.

use super::options::Options;
use super::{Platforms, known};
use crate::catalogue::{Platform, SQL_PLUGIN, Service};
use crate::input::request::{Request, may_be_sparks, properties};
use crate::input::{Host, Program, SourceProblem, Submission, Word};
use crate::machine::Instance;
use crate::source::{Span, Text, UNKNOWN};
use crate::spark::keys::EXECUTOR_GPUS;
use crate::syntax::properties::Property;
use crate::syntax::tree::Node;

const WHO: &str = "Dataproc";

/// What Google's `spark-rapids.sh` appends to the cluster's defaults.
const INIT_ACTION: [(&str, &str); 5] = [
    ("spark.plugins", SQL_PLUGIN),
    (EXECUTOR_GPUS, "1"),
    ("spark.task.resource.gpu.amount", "0.00001"),
    (
        "spark.executor.resource.gpu.discoveryScript",
        "/usr/lib/spark/scripts/gpu/getGpusResources.sh",
    ),
    ("spark.dynamicAllocation.enabled", "false"),
];

#[derive(Default)]
struct Cluster<'a> {
    name: Option<&'a Text>,
    image: Option<&'a str>,
    properties: Vec<Property>,
    metadata: Vec<Property>,
    actions: Vec<Text>,
    machine: Option<&'a str>,
    accelerator: Option<(String, Option<u32>)>,
}

#[derive(Default)]
struct Job {
    properties: Vec<Property>,
    class: Option<Text>,
    jars: Vec<Text>,
    /// The application and its arguments.
    operands: Vec<Text>,
}

pub fn read(platforms: &mut Platforms, node: &Node) -> bool {
    let texts = |node: &Node, path| {
        node.each(path).iter().filter_map(Node::text).cloned().collect::<Vec<_>>()
    };
    let config = node.field("cluster_config").or(node.field("config")).unwrap_or(node);
    let work = ["pyspark_job", "spark_job", "spark_sql_job", "pyspark_batch", "spark_batch"]
        .iter()
        .find_map(|it| node.field(it));
    if let Some(work) = work.filter(|it| {
        ["main_python_file_uri", "main_class", "main_jar_file_uri", "properties"]
            .iter()
            .any(|field| it.field(field).is_some())
    }) {
        let job = Job {
            properties: properties(
                work.field("properties").or(node.field("runtime_config.properties")),
            ),
            class: work.field_text("main_class").cloned(),
            jars: texts(work, "jar_file_uris"),
            operands: ["main_python_file_uri", "main_jar_file_uri", "args"]
                .iter()
                .flat_map(|it| texts(work, it))
                .collect(),
        };
        let host = match node.field("pyspark_batch").or(node.field("spark_batch")) {
            Some(_) => serverless(known(node, "runtime_config.version"), &job),
            None => platforms.cluster_named(node.field_text("placement.cluster_name")),
        };
        submit(platforms, job, host, &node.span);
    } else if config
        .field("software_config")
        .or(config.field("init_actions_uris"))
        .or(config.field("worker_machine_type"))
        .is_some()
    {
        // The second name of each is that of Airflow's `ClusterGenerator`.
        let either = |api, generator| config.field(api).or(config.field(generator));
        let text = |api, generator| either(api, generator)?.text()?.known();
        let accelerator = config.each("worker_config.accelerators").first();
        let model = accelerator
            .and_then(|it| known(it, "accelerator_type_uri"))
            .or(known(config, "worker_accelerator_type"));
        let count = accelerator
            .and_then(|it| known(it, "accelerator_count"))
            .or(known(config, "worker_accelerator_count"));
        let actions = config
            .each("initialization_actions")
            .iter()
            .flat_map(|it| texts(it, "executable_file"));
        let cluster = Cluster {
            name: node.field_text("cluster_name"),
            image: text("software_config.image_version", "image_version"),
            properties: properties(either("software_config.properties", "properties")),
            metadata: properties(either("gce_cluster_config.metadata", "metadata")),
            actions: actions.chain(texts(config, "init_actions_uris")).collect(),
            machine: text("worker_config.machine_type_uri", "worker_machine_type"),
            accelerator: model
                .map(|model| (model.to_owned(), count.and_then(|it| it.parse().ok()))),
        };
        create(platforms, cluster, &node.span);
    } else {
        return false;
    }
    true
}

pub(super) fn command(platforms: &mut Platforms, options: &Options) {
    let words: Vec<_> = options.operands.iter().map(Text::with_gaps).collect();
    let Some(at) = words.iter().position(|word| *word == "dataproc").map(|at| at + 1) else {
        return;
    };
    let known = |name| options.last(name)?.known();
    let span = &options.span;
    let mut map = |name: &str, lists: Vec<&Text>| -> Vec<Property> {
        lists.into_iter().flat_map(|list| pairs(platforms, name, list, span)).collect()
    };
    match words[at..] {
        ["clusters", "create", ..] => {
            let accelerator =
                map("worker-accelerator", options.all("worker-accelerator").collect());
            let part = |name| {
                accelerator
                    .iter()
                    .find(|it| it.key.known() == Some(name))
                    .map(|it| it.value.with_gaps())
            };
            let cluster = Cluster {
                name: options.operands.get(at + 2),
                image: known("image-version"),
                properties: map("properties", options.all("properties").collect()),
                metadata: options
                    .all("metadata")
                    .flat_map(items)
                    .filter_map(|it| pair(&it, span))
                    .collect(),
                actions: options.all("initialization-actions").flat_map(items).collect(),
                machine: known("worker-machine-type"),
                accelerator: part("type")
                    .map(|model| (model.to_owned(), part("count").unwrap_or("1").parse().ok())),
            };
            create(platforms, cluster, span);
        }
        [
            group @ ("jobs" | "batches"),
            "submit",
            "spark" | "pyspark" | "spark-sql" | "spark-r",
            ..,
        ] => {
            let application = options.last("jar").into_iter().chain(options.operands.get(at + 3));
            let mut job = Job {
                properties: map("properties", Vec::from_iter(options.last("properties"))),
                class: options.last("class").cloned(),
                jars: options.last("jars").into_iter().flat_map(items).collect(),
                operands: application.take(1).chain(&options.rest).cloned().collect(),
            };
            let file = options
                .last("properties-file")
                .map(|path| path.hidden("the properties file is not read"));
            job.properties.extend(file.map(|it| Property {
                key: it.clone(),
                value: it,
                span: span.clone(),
            }));
            let host = if group == "jobs" {
                platforms.cluster_named(options.last("cluster"))
            } else {
                serverless(known("version"), &job)
            };
            submit(platforms, job, host, span);
        }
        _ => {}
    }
}

/// A list as gcloud splits it: at every comma, or at the `D` of a leading `^D^`.
fn items(list: &Text) -> Vec<Text> {
    let shape = list.with_gaps();
    let marked = shape
        .strip_prefix('^')
        .and_then(|rest| rest.split_once('^'))
        .filter(|(mark, _)| !mark.is_empty());
    let (delimiter, rest) = marked.unwrap_or((",", shape));
    let mut at = shape.len() - rest.len();
    let parts = rest.strip_suffix(delimiter).unwrap_or(rest).split(delimiter).map(|part| {
        at += part.len() + delimiter.len();
        list.slice(at - part.len() - delimiter.len()..at - delimiter.len())
    });
    if rest.is_empty() { Vec::new() } else { parts.collect() }
}

fn pair(item: &Text, place: &Span) -> Option<Property> {
    let (key, value) = item
        .split_once('=')
        .or_else(|| item.with_gaps().contains(UNKNOWN).then(|| (item.clone(), item.clone())))?;
    Some(Property { key: key.trim(), value, span: item.span().unwrap_or(place.clone()) })
}

fn pairs(platforms: &mut Platforms, option: &str, list: &Text, place: &Span) -> Vec<Property> {
    let mut pairs = Vec::<Property>::new();
    for item in items(list) {
        if let Some(pair) = pair(&item, place) {
            pairs.push(pair);
            continue;
        }
        // A guide may leave something out, and an unknown start may name another delimiter.
        if !item.with_gaps().contains("..") && !list.with_gaps().starts_with(UNKNOWN) {
            platforms.reading.problems.push(SourceProblem::refusal(
                item.span().unwrap_or(place.clone()),
                format!("gcloud splits --{option} at every comma, and this part has no `=`"),
                "gcloud will stop with `Bad syntax for dict arg`",
                "start the value with `^#^`, and put `#` between the settings",
            ));
        }
        pairs
            .last_mut()
            .into_iter()
            .for_each(|last| last.value = Text::join([&last.value, &item], ","));
    }
    pairs
}

fn create(platforms: &mut Platforms, cluster: Cluster, span: &Span) {
    let mut host = Host::of(Platform::of(Service::Dataproc, cluster.image));
    host.worker = cluster.machine.and_then(Instance::named);
    if let Some((model, count)) = cluster.accelerator {
        let worker = host.worker.get_or_insert_default();
        let model = model.rsplit("nvidia-").next().filter(|it| !it.contains(UNKNOWN));
        (worker.gpu, worker.gpus) = (model.map(|it| it.replace('-', " ")), count);
    }
    let for_spark = |it: Property| {
        let key = if it.key.with_gaps().starts_with(UNKNOWN) {
            it.key.clone()
        } else {
            it.key.strip_prefix("spark:")?
        };
        Some(Property { key, ..it }).filter(may_be_sparks)
    };
    let mut settings: Vec<_> = cluster.properties.into_iter().filter_map(for_spark).collect();
    if cluster.actions.iter().any(|it| it.with_gaps().ends_with("spark-rapids/spark-rapids.sh")) {
        settings.retain(|it| !INIT_ACTION.iter().any(|(key, _)| it.key.known() == Some(key)));
        host.defaults.extend(INIT_ACTION.map(|(key, value)| (key, value.into())));
        let version =
            cluster.metadata.iter().find(|it| it.key.known() == Some("spark-rapids-version"));
        if let Some((version, scala)) =
            version.zip(host.platform.as_ref().and_then(|it| it.scala.as_ref()))
        {
            host.jars.push(Text::join(
                [&format!("rapids-4-spark_{scala}-").into(), &version.value, &".jar".into()],
                "",
            ));
        }
    }
    if !settings.is_empty() || !host.defaults.is_empty() {
        platforms.add_cluster(WHO, &settings, span, &host);
    }
    platforms
        .clusters
        .extend(cluster.name.map(|name| (name.to_string(), Host { settings, ..host })));
}

fn serverless(version: Option<&str>, job: &Job) -> Host {
    let mut host = Host::of(Platform::of(Service::DataprocServerless, version));
    if job
        .properties
        .iter()
        .any(|it| it.key.known() == Some("spark.dataproc.executor.resource.accelerator.type"))
    {
        host.defaults = vec![("spark.plugins", SQL_PLUGIN.into()), (EXECUTOR_GPUS, "1".into())];
    }
    host
}

fn submit(platforms: &mut Platforms, mut job: Job, host: Host, span: &Span) {
    // What the service does with any other key is not established.
    let mut request = Request::of(job.properties.into_iter().filter(may_be_sparks));
    let has_class = job.class.is_some();
    job.class.into_iter().for_each(|class| request.option("--class", class, None));
    // With a class, any of the jars may hold it.
    let main = (has_class
        && !job.operands.first().is_some_and(|it| it.with_gaps().ends_with(".jar")))
    .then(|| job.jars.pop());
    let main = main.map(|jar| jar.unwrap_or_else(|| "spark-internal".into()));
    if !job.jars.is_empty() {
        request.option("--jars", Text::join(&job.jars, ","), None);
    }
    let program = if main.is_some() || !job.operands.is_empty() {
        Program::SparkSubmit
    } else {
        Program::SparkSql
    };
    request.words.extend(main.into_iter().chain(job.operands).map(Word::of));
    platforms
        .reading
        .submissions
        .push(Submission { program, ..request.submit(WHO, span, host, platforms.context) });
}

impl Platforms<'_> {
    fn cluster_named(&self, name: Option<&Text>) -> Host {
        let made = name.and_then(|name| self.clusters.get(&name.to_string()));
        made.cloned().unwrap_or_else(|| Host::of(Platform::of(Service::Dataproc, None)))
    }
}
