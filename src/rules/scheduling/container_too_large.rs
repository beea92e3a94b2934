//! A container asks for more than YARN allows one to have.
//!
//! The limits come from `yarn-site.xml`, `resource-types.xml` and `capacity-scheduler.xml` in
//! `HADOOP_CONF_DIR`. An executor's memory is its heap, its overhead, and any off-heap and PySpark
//! memory together. The application master is held to the same limits, and in cluster mode it is
//! the driver. A limit that the files leave at Hadoop's default gives a warning.
//!
//! Ask for less, or have the limit raised.

use crate::diagnostic::{RuleId, Side};
use crate::launch::resources::{Amount, Holder, size_text};
use crate::launch::{DeployMode, Launch};
use crate::rules::{Check, Findings, Rule};
use crate::spark::Resource;

pub const RULE: Rule = Rule::error(RuleId::ContainerTooLarge, Check::Launch(check));

struct Request {
    side: Side,
    key: String,
    resource: Resource,
    amount: u64,
}

fn check(launch: &Launch, out: &mut Findings) {
    let Some(site) = &launch.yarn else { return };
    for Request { side, key, resource, amount } in requests(launch) {
        // What the user says of a worker outranks this machine's copy of its settings.
        let is_given = launch.worker.as_ref().is_some_and(|worker| match resource {
            Resource::MemoryMib => worker.memory_mib.is_some(),
            Resource::Cores => worker.cores.is_some(),
            Resource::Gpus => worker.gpu_count.is_some(),
        });
        let node = if is_given { None } else { site.node_size(resource) };
        let limits = site.container_limit(resource, launch.yarn_queue()).into_iter().chain(node);
        let exceeded = limits.filter(|limit| amount > limit.amount);
        let Some(limit) = exceeded.min_by_key(|limit| limit.doubt.is_some()) else { continue };
        let who = match (side, launch.deploy_mode) {
            (Side::Executor, _) => "an executor",
            (_, DeployMode::Cluster) => "the driver",
            _ => "the application master",
        };
        let (asked, allowed) = match resource {
            Resource::MemoryMib => {
                (format!("{} with its overhead", size_text(amount)), size_text(limit.amount))
            }
            Resource::Cores => (format!("{amount} cores"), limit.amount.to_string()),
            Resource::Gpus => (format!("{amount} GPUs"), limit.amount.to_string()),
        };
        let span =
            [key.clone(), format!("{key}Overhead")].iter().find_map(|key| launch.conf.span(key));
        let finding = out.report(
            span,
            format!("{who} asks for {asked}, but a YARN container may have {allowed}"),
        );
        finding
            .note(format!("the limit is {}", limit.source))
            .note("the job will stop with `above the max threshold` or `InvalidResourceRequestException`")
            .help(format!("lower {key}, or have the limit raised"));
        finding.unless(limit.doubt);
    }
}

fn requests(launch: &Launch) -> Vec<Request> {
    let mut requests = Vec::new();
    let mut ask = |side, key: &str, resource, amount: Option<u64>| {
        requests.extend(amount.map(|amount| Request {
            side,
            key: key.to_owned(),
            resource,
            amount,
        }));
    };
    ask(
        Side::Executor,
        "spark.executor.memory",
        Resource::MemoryMib,
        launch.executor_container_mib(),
    );
    ask(
        Side::Executor,
        "spark.executor.cores",
        Resource::Cores,
        launch.executor_cores().map(u64::from),
    );
    if let Some((key, mib)) = launch.application_master_mib() {
        let cores = key.replace("memory", "cores");
        ask(Side::Driver, key, Resource::MemoryMib, Some(mib));
        ask(Side::Driver, &cores, Resource::Cores, launch.count(&cores).map(u64::from));
    }
    let driver =
        (launch.deploy_mode == DeployMode::Cluster).then_some((Side::Driver, Holder::Driver));
    for (side, holder) in [(Side::Executor, Holder::Executor)].into_iter().chain(driver) {
        if let Amount::Some(gpus, setting) = launch.gpus(holder) {
            ask(side, setting.name(), Resource::Gpus, Some(gpus as u64));
        }
    }
    requests
}
