//! An executor asks for more than a worker can ever give.
//!
//! Standalone and Kubernetes wait for ever, and the driver only logs `Initial job has not accepted any
//! resources`. YARN refuses the request. The worker's size comes from `--profile`, or from `--gpus`,
//! `--cores` and `--memory`. On Standalone, `spark.cores.max` must also allow one executor. Kubernetes refuses a
//! pod, the driver's too, that requests more cores than its own limit.
//!
//! Ask for less, or use larger workers. A Standalone worker offers GPUs only when it was started with
//! `spark.worker.resource.gpu.amount` and a discovery script.

use crate::diagnostic::{Chance, RuleId, Side};
use crate::launch::resources::{Amount, Holder, size_text};
use crate::launch::{Cluster, DeployMode, Launch};
use crate::machine::MachineFacts;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::UnschedulableExecutor, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    if launch.cluster != Cluster::Standalone && !launch.has_containers() {
        return;
    }
    driver_takes_the_gpus(launch, out);
    exceeds_pods_limit(launch, Holder::Executor, out);
    if launch.deploy_mode == DeployMode::Cluster {
        exceeds_pods_limit(launch, Holder::Driver, out);
    }
    let worker = launch.worker.as_deref();
    let shortages = worker
        .into_iter()
        .flat_map(|worker| [gpus(launch, worker), cores(launch, worker), memory(launch, worker)]);
    for (key, message) in shortages.chain([core_limit(launch)]).flatten() {
        out.report(launch.conf.span(&key), message)
            .sides([if key.starts_with("spark.driver.") { Side::Driver } else { Side::Executor }])
            .note(match launch.cluster {
                Cluster::Yarn => "YARN will refuse the request, or never grant it",
                _ => "the job will hang, logging `Initial job has not accepted any resources`",
            })
            .help(match key.as_str() {
                "spark.cores.max" => {
                    "raise spark.cores.max (--total-executor-cores), or give executors fewer cores"
                        .to_owned()
                }
                _ => format!("lower {key}, or use workers that have more"),
            });
    }
}

/// A cluster-mode driver keeps its GPUs for as long as it runs.
fn driver_takes_the_gpus(launch: &Launch, out: &mut Findings) {
    if launch.deploy_mode == DeployMode::Cluster
        && let Some(has) = launch.worker.as_ref().and_then(|worker| worker.gpu_count).map(f64::from)
        && let Amount::Some(driver, setting) = launch.gpus(Holder::Driver)
        && let Amount::Some(executor, _) = launch.gpus(Holder::Executor)
        && driver.max(executor) <= has
        && driver + executor > has
    {
        out.report(setting.span(), "the driver leaves its worker too few GPUs for an executor")
            .sides([Side::Executor])
            .note("the job will hang")
            .help(format!("remove {}, or use client mode", setting.name()))
            .unless(Chance::Possible.that("the cluster has another worker"));
    }
}

/// A pod requests its `request.cores`, else Spark's own count of cores, else one.
fn exceeds_pods_limit(launch: &Launch, holder: Holder, out: &mut Findings) {
    let Some((most, limit)) = launch.pod_cores(holder, "limit") else { return };
    let side = holder.name();
    let (request, cores) =
        (format!("spark.kubernetes.{side}.request.cores"), format!("spark.{side}.cores"));
    let (key, asked) = match (launch.conf.get(&request), launch.conf.get(&cores)) {
        (Some(_), _) => (&request, launch.pod_cores(holder, "request").map(|(asked, _)| asked)),
        (None, Some(_)) => (&cores, launch.count(&cores).map(f64::from)),
        (None, None) => (&cores, Some(1.0)),
    };
    let Some(asked) = asked.filter(|&asked| asked > most) else { return };
    let (jvm, outcome) = match holder {
        Holder::Driver => (Side::Driver, "the job will not start"),
        _ => (Side::Executor, "the job will get no executor"),
    };
    let name = limit.name();
    out.report(limit.span(), format!("{key} is {asked}, but {name} allows the pod only {most}"))
        .sides([jvm])
        .note(format!("Kubernetes will refuse the pod, so {outcome}"))
        .help(format!("raise the limit to {asked}, or set {request} to {most} or less"));
}

/// The setting to point at, and the message.
type Shortage = Option<(String, String)>;

fn gpus(launch: &Launch, worker: &MachineFacts) -> Shortage {
    let has = worker.gpu_count?;
    let driver = (launch.deploy_mode == DeployMode::Cluster).then_some(Holder::Driver);
    [Holder::Executor].into_iter().chain(driver).find_map(|holder| match launch.gpus(holder) {
        Amount::Some(asked, setting) if asked > f64::from(has) => {
            let key = setting.name();
            Some((key.to_owned(), format!("{key} is {asked}, but {worker} has {has} GPUs")))
        }
        _ => None,
    })
}

/// An executor whose cores are not set still needs those of one task.
fn cores_key(launch: &Launch) -> &'static str {
    const KEY: &str = "spark.executor.cores";
    if launch.conf.get(KEY).is_some() { KEY } else { "spark.task.cpus" }
}

fn cores(launch: &Launch, worker: &MachineFacts) -> Shortage {
    // A pod may request fewer cores than Spark counts on.
    let is_requested = launch.conf.get("spark.kubernetes.executor.request.cores").is_none();
    let key = cores_key(launch);
    let (asked, has) = (launch.count(key)?, worker.cores?);
    (is_requested && asked > has)
        .then(|| (key.to_owned(), format!("{key} is {asked}, but {worker} has {has} cores")))
}

/// Standalone counts only the heap.
fn memory(launch: &Launch, worker: &MachineFacts) -> Shortage {
    const KEY: &str = "spark.executor.memory";
    let (heap, has) = (launch.executor_heap_mib()?, worker.memory_mib?);
    let beyond = if launch.has_containers() {
        launch.overhead_mib()? + launch.other_executor_mib()
    } else {
        0
    };
    let asked = match beyond {
        0 => format!("{KEY} is {}", size_text(heap)),
        _ => format!(
            "{KEY} ({}) and the overhead ({}) come to {}",
            size_text(heap),
            size_text(beyond),
            size_text(heap + beyond)
        ),
    };
    (heap + beyond > has).then(|| {
        (KEY.to_owned(), format!("{asked}, but {worker} has {} of memory", size_text(has)))
    })
}

fn core_limit(launch: &Launch) -> Shortage {
    const KEY: &str = "spark.cores.max";
    let key = cores_key(launch);
    let (limit, needed) = (launch.count(KEY)?, launch.count(key)?);
    let is_short = launch.cluster == Cluster::Standalone && limit < needed;
    is_short.then(|| {
        (
            KEY.to_owned(),
            format!("{KEY} is {limit}, but {key} is {needed}, so no executor can start"),
        )
    })
}
