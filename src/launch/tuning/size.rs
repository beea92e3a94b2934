//! Divides a worker among executors, after NVIDIA's AutoTuner (AutoTuner.scala, v26.04).

use anyhow::{Context, ensure};

use crate::launch::resources::{Amount, Holder, MIB, size_text};
use crate::launch::{Cluster, DeployMode, Launch};
use crate::machine::MachineFacts;
use crate::spark::{Resource, features};

const USAGE: &str = "--tune needs a worker's size: pass --cores, --memory and --gpus, such as \
    `--cores 32 --memory 128g --gpus 2`, or a --profile";

pub const MAX_CORES: u32 = 16;
const HEAP_MIB_PER_CORE: u64 = 2048;
const MIN_HEAP_MIB: u64 = 512;
const MAX_PINNED_MIB: u64 = 8192;

/// What the AutoTuner wants beside the heap and its tenth, for the pinned pool and spilling.
const OFF_HEAP_MIB: u64 = 4096;
const OFF_HEAP_MIB_PER_CORE: u64 = 2048;

/// What a Standalone worker keeps back by default (WorkerArguments.scala).
const WORKERS_OWN_MIB: u64 = 1024;

/// Sizes are rounded down to this.
const STEP_MIB: u64 = 64;

/// One executor, or the driver in local mode.
#[derive(Clone, Copy)]
pub struct Size {
    /// How many fit on a worker.
    pub executors: u32,
    pub cores: u32,
    pub heap_mib: u64,
    pub heap_reason: &'static str,
    pub overhead_mib: u64,
    pub pinned_mib: u64,
}

impl Size {
    /// What the launch already sets is taken as given.
    pub fn fit(launch: &Launch, worker: &MachineFacts) -> anyhow::Result<Self> {
        let limit = |resource| {
            Some(launch.yarn.as_ref()?.container_limit(resource, launch.yarn_queue())?.amount)
        };
        let (cores, memory) = room_for_executors(launch, worker).context(USAGE)?;
        let gpus = worker.gpu_count.unwrap_or(1);
        ensure!(gpus > 0, "--tune needs a worker with a GPU, and {worker} has none");
        ensure!(cores > 0, "{worker} has no core left for an executor beside the driver");
        let (executors, cores) = divide_cores(launch, cores, gpus, limit(Resource::Cores));
        let is_local = launch.cluster == Cluster::Local;
        let heap_key = if is_local { "spark.driver.memory" } else { "spark.executor.memory" };
        let given_heap = launch.conf.get(heap_key).and(launch.mib(heap_key, MIB));
        let given_overhead = if launch.has_containers() {
            launch.overhead_setting().and(launch.overhead_mib())
        } else {
            None
        };
        let given_pinned = launch.mib("spark.rapids.memory.pinnedPool.size", 1);

        // A heap or overhead that was given may leave room for fewer executors than GPUs.
        let least = given_heap.unwrap_or(2 * MIN_HEAP_MIB)
            + given_overhead.or(given_pinned).unwrap_or(0)
            + launch.other_executor_mib();
        let executors = executors
            .min(u32::try_from(memory / (least + least / 10).max(1)).unwrap_or(u32::MAX))
            .max(1);
        let share =
            (memory / u64::from(executors)).min(limit(Resource::MemoryMib).unwrap_or(u64::MAX));
        let share = share.saturating_sub(launch.other_executor_mib());
        let (heap_mib, heap_reason) = match given_heap {
            Some(heap) => (heap, ""),
            None => heap(cores, share, given_overhead, given_pinned),
        };
        ensure!(
            given_heap.is_some() || heap_mib >= MIN_HEAP_MIB,
            "an executor's share of {worker}, {}, is too little for a heap and the plugin's own memory",
            size_text(share)
        );
        let overhead_mib = given_overhead.unwrap_or_else(|| {
            let usable =
                (OFF_HEAP_MIB_PER_CORE * u64::from(cores)).clamp(OFF_HEAP_MIB, 2 * MAX_PINNED_MIB);
            let usable =
                (heap_mib / 10 + usable.max(2 * given_pinned.unwrap_or(0))).next_multiple_of(1024);
            share.saturating_sub(heap_mib).min(usable).max(heap_mib / 10)
        });
        let pinned_mib =
            round_down(overhead_mib.saturating_sub(heap_mib / 10) / 2).min(MAX_PINNED_MIB);
        Ok(Self { executors, cores, heap_mib, heap_reason, overhead_mib, pinned_mib })
    }
}

/// The cores and MiB of a worker that executors may have.
fn room_for_executors(launch: &Launch, worker: &MachineFacts) -> Option<(u32, u64)> {
    let (mut cores, mut memory) = (worker.cores?, worker.memory_mib?);
    if launch.cluster == Cluster::Standalone && memory > 4 * WORKERS_OWN_MIB {
        memory -= WORKERS_OWN_MIB;
    }
    if launch.cluster == Cluster::Standalone && launch.deploy_mode == DeployMode::Cluster {
        cores = cores.saturating_sub(launch.count("spark.driver.cores").unwrap_or(1));
        memory = memory.saturating_sub(launch.mib("spark.driver.memory", MIB).unwrap_or(1024));
    }
    // The application master may share the node, and YARN rounds each container up to a GiB.
    if launch.yarn.as_ref().is_some_and(|site| site.doubt().is_none()) {
        let master =
            launch.application_master_mib().map_or(0, |(_, mib)| mib.next_multiple_of(1024));
        memory = if memory > 2 * master { (memory - master) / 1024 * 1024 } else { memory };
        cores = if cores > 1 { cores - 1 } else { cores };
    }
    Some((cores, memory))
}

/// The worker that was described, with the rest from YARN's configuration.
pub fn worker_of(launch: &Launch) -> MachineFacts {
    let mut worker = launch.worker.as_deref().cloned().unwrap_or_default();
    let size = |resource| Some(launch.yarn.as_ref()?.node_size(resource)?.amount);
    let count = |resource| u32::try_from(size(resource)?).ok();
    worker.memory_mib = worker.memory_mib.or(size(Resource::MemoryMib));
    worker.cores = worker.cores.or(count(Resource::Cores));
    worker.gpu_count = worker.gpu_count.or(count(Resource::Gpus));
    worker
}

/// How many executors a worker runs, and the cores of each.
fn divide_cores(launch: &Launch, cores: u32, gpus: u32, limit: Option<u64>) -> (u32, u32) {
    if launch.cluster == Cluster::Local {
        return (1, launch.local_threads().unwrap_or(cores).clamp(1, MAX_CORES));
    }
    let task_cpus = launch.task_cpus().unwrap_or(1);
    let mut most = launch.count("spark.cores.max").unwrap_or(MAX_CORES).min(MAX_CORES);
    most = most.min(limit.and_then(|limit| limit.try_into().ok()).unwrap_or(most));
    if let Some((limit, _)) = launch.pod_cores(Holder::Executor, "limit") {
        most = most.min(limit as u32);
    }
    // Spark 3.0 refuses more cores than the task's GPU amount has a use for.
    if let Amount::Some(share, _) = launch.gpus(Holder::Task)
        && launch.spark_has(features::RESOURCE_PROFILES) != Some(true)
    {
        most = most.min(((1.0 / share) as u32).saturating_mul(task_cpus));
    }
    let each = launch
        .count("spark.executor.cores")
        .unwrap_or_else(|| (cores / gpus).min(most).max(task_cpus));
    ((cores / each).clamp(1, gpus), each)
}

fn heap(cores: u32, share: u64, overhead: Option<u64>, pinned: Option<u64>) -> (u64, &'static str) {
    let wanted = HEAP_MIB_PER_CORE * u64::from(cores);
    let beside = |off_heap: u64| share.saturating_sub(off_heap) * 10 / 11;
    let room = match overhead {
        Some(overhead) => share.saturating_sub(overhead),
        // A small worker cannot spare the AutoTuner's margin, and is halved instead.
        None => beside(OFF_HEAP_MIB).max(share / 2).min(beside(pinned.unwrap_or(0))),
    };
    if wanted <= room {
        (wanted, "2g of heap for each core")
    } else {
        (round_down(room), "the heap that fits while leaving the plugin memory outside it")
    }
}

fn round_down(mib: u64) -> u64 {
    mib - mib % if mib >= 4096 { 1024 } else { STEP_MIB }
}
