//! Amazon EMR: clusters with their steps, and job runs on EKS and Serverless.

use super::{Platforms, known};
use crate::catalogue::{Platform, SQL_PLUGIN, Service};
use crate::input::Host;
use crate::input::request::{Request, may_be_sparks, properties};
use crate::machine::Instance;
use crate::syntax::properties::Property;
use crate::syntax::tree::{Node, Value};

const WHO: &str = "EMR";

pub fn read(platforms: &mut Platforms, node: &Node) -> bool {
    let is_configuration = |it: &Node| it.field("Classification").is_some();
    if let Some(driver) = node.field("jobDriver") {
        job_run(platforms, node, driver);
    } else if node.field("ReleaseLabel").is_some()
        || node.each("Configurations").iter().any(is_configuration)
    {
        cluster(platforms, node);
    } else if node.items().iter().any(is_configuration) {
        configure(platforms, node, node.items(), Host::of(Platform::of(Service::Emr, None)));
    } else if let Some(named) =
        node.field("job_flow_overrides").or(node.field("Steps")).filter(|it| it.text().is_some())
    {
        platforms.follow(named);
    } else {
        return step(platforms, node, &Host::of(Platform::of(Service::Emr, None)));
    }
    true
}

fn classified<'a>(configurations: &'a [Node], name: &'a str) -> impl Iterator<Item = &'a Node> {
    let named = configurations.iter().filter(move |it| known(it, "Classification") == Some(name));
    named.filter_map(|it| it.field("Properties"))
}

/// EMR writes them to spark-defaults.conf, where the blanks around a key or a value do not count.
fn defaults(configurations: &[Node]) -> Vec<Property> {
    let written = classified(configurations, "spark-defaults").flat_map(|it| properties(Some(it)));
    let read = written.map(|it| Property { key: it.key.trim(), value: it.value.trim(), ..it });
    read.filter(may_be_sparks).collect()
}

fn install_plugin(host: &mut Host) {
    host.jars.extend(host.platform.as_ref().and_then(Platform::plugin_jar).map(Into::into));
}

/// Checks the cluster's own settings, and gives what its steps inherit.
fn configure(
    platforms: &mut Platforms,
    cluster: &Node,
    configurations: &[Node],
    mut host: Host,
) -> Host {
    if classified(configurations, "spark").any(|it| known(it, "enableSparkRapids") == Some("true"))
    {
        install_plugin(&mut host);
    }
    let settings = defaults(configurations);
    if !settings.is_empty() {
        platforms.add_cluster(WHO, &settings, &cluster.span, &host);
    }
    Host { settings, ..host }
}

fn cluster(platforms: &mut Platforms, cluster: &Node) {
    let host = Host {
        worker: worker(cluster),
        ..Host::of(Platform::of(Service::Emr, known(cluster, "ReleaseLabel")))
    };
    let host = configure(platforms, cluster, cluster.each("Configurations"), host);
    cluster.each("Steps").iter().for_each(|it| _ = step(platforms, it, &host));
}

/// The type of the core and task nodes, when they have only one.
fn worker(cluster: &Node) -> Option<Instance> {
    let groups =
        [cluster.each("InstanceGroups"), cluster.each("Instances.InstanceGroups")].concat();
    let is_worker = |group: &&Node| {
        known(group, "InstanceGroupType").or(known(group, "InstanceRole")) != Some("MASTER")
    };
    let mut types: Vec<_> =
        groups.iter().filter(is_worker).map(|it| known(it, "InstanceType")).collect();
    types.extend(
        known(cluster, "InstanceType").or(known(cluster, "Instances.SlaveInstanceType")).map(Some),
    );
    types.dedup();
    let [Some(name)] = types[..] else { return None };
    Instance::named(name)
}

fn step(platforms: &mut Platforms, step: &Node, host: &Host) -> bool {
    let jar_step = step.field("HadoopJarStep").unwrap_or(step);
    let Some(Node { value: Value::List(args), .. }) = jar_step.field("Args") else { return false };
    let is_submit =
        |first: &Node| first.text().is_some_and(|it| it.with_gaps().ends_with("spark-submit"));
    let args = match args.split_first() {
        _ if known(step, "Type").is_some_and(|it| it.eq_ignore_ascii_case("spark")) => &args[..],
        Some((first, rest)) if is_submit(first) && jar_step.field("Jar").is_some() => rest,
        _ => return false,
    };
    let mut request = Request::default();
    request.operands(args);
    request.words.iter_mut().for_each(|word| word.may_split = word.text.known().is_none());
    platforms.reading.submissions.push(request.submit(
        WHO,
        &step.span,
        host.clone(),
        platforms.context,
    ));
    true
}

fn job_run(platforms: &mut Platforms, run: &Node, driver: &Node) {
    let (service, job) = match (driver.field("sparkSubmitJobDriver"), driver.field("sparkSubmit")) {
        (Some(job), _) => (Service::EmrOnEks, job),
        (_, Some(job)) => (Service::EmrServerless, job),
        _ => return,
    };
    let label = run.field_text("releaseLabel");
    let mut host = Host::of(Platform::of(service, label.and_then(|it| it.known())));
    if label.is_some_and(|it| it.with_gaps().contains("-spark-rapids-")) {
        install_plugin(&mut host);
        host.defaults.push(("spark.plugins", SQL_PLUGIN.into()));
    }
    host.settings = defaults(run.each("configurationOverrides.applicationConfiguration"));
    let mut request = Request::default();
    job.field_text("sparkSubmitParameters").iter().for_each(|line| request.line(line));
    request.operands(job.field("entryPoint").into_iter().chain(job.each("entryPointArguments")));
    platforms.reading.submissions.push(request.submit(WHO, &run.span, host, platforms.context));
}
