//! Several executors can land on one GPU.
//!
//! When executors ask Spark for no GPU, nothing keeps them apart, and each takes the first GPU that it
//! can open. The first one's memory pool fills it, and the others exit and are started again. GPUs in
//! exclusive mode are taken one each, until none is left.
//!
//! Set `spark.executor.resource.gpu.amount=1`, with a discovery script on YARN and Kubernetes and GPUs
//! declared on Standalone workers.

use crate::diagnostic::{Chance, RuleId, Side};
use crate::launch::resources::Holder;
use crate::launch::{Cluster, Launch};
use crate::machine::MachineFacts;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::warning(RuleId::SharedGpu, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let Some(plugin) = launch.working_plugin() else { return };
    if launch.may_get_gpus() {
        return;
    }
    let worker = launch.worker.as_deref();
    let exclusive = worker.filter(|worker| worker.gpus_are_exclusive());
    let is_exclusive = exclusive.is_some();
    let room = exclusive.and_then(|worker| worker.gpu_count).unwrap_or(1);
    let on_worker = worker.and_then(|worker| executors_on(launch, worker));
    let Some(executors) =
        on_worker.or_else(|| executors_in_all(launch)).filter(|&count| count > room)
    else {
        return;
    };
    // A pool that was made smaller shows that sharing is meant.
    if !plugin.has_default_pool() && !is_exclusive {
        return;
    }
    let key = launch.gpu_key(Holder::Executor, "amount");
    let setting = ["spark.executor.instances", "spark.executor.cores"]
        .iter()
        .find_map(|key| launch.conf.get(key));
    let place = on_worker.and(worker).map_or("one worker".to_owned(), MachineFacts::to_string);
    let finding = out.report(setting.and_then(|setting| setting.span()), format!("{executors} executors can start on {place}, and without {key} nothing gives each its own GPU"));
    finding
        .sides([Side::Executor])
        .note(if is_exclusive {
            "once the exclusive GPUs are taken, the others exit with `Could not find a single GPU to use`"
        } else {
            "the first fills the GPU with its memory pool, and the others exit for lack of memory"
        })
        .help(format!("set {key} to 1"));
    // Platforms that install the plugin also ask for GPUs, in defaults that we cannot see.
    if launch.spark.home.is_none() && plugin.jar.is_none() {
        finding.unless(Chance::Likely.that("the platform's defaults ask for one"));
    }
}

/// How many executors the launch asks for, when it says.
fn executors_in_all(launch: &Launch) -> Option<u32> {
    match launch.cluster {
        Cluster::Standalone => Some(launch.count("spark.cores.max")? / launch.executor_cores()?),
        Cluster::Yarn | Cluster::Kubernetes => launch.count("spark.executor.instances"),
        _ => None,
    }
}

/// How many fit on a Standalone worker. With no cores set, one executor takes the whole worker.
fn executors_on(launch: &Launch, worker: &MachineFacts) -> Option<u32> {
    if launch.cluster != Cluster::Standalone {
        return None;
    }
    let by_cores = worker.cores? / launch.executor_cores()?;
    let by_memory = worker
        .memory_mib
        .zip(launch.executor_heap_mib())
        .and_then(|(all, each)| all.checked_div(each));
    [Some(by_cores), by_memory.and_then(|count| count.try_into().ok()), executors_in_all(launch)]
        .into_iter()
        .flatten()
        .min()
}
