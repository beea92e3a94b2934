//! Chooses the settings that fit a launch to its workers. Knows no output format, and has
//! measured no speed: docs/tuning.md gives the source of each figure.

mod shuffle;
mod size;

use anyhow::bail;
use size::Size;

use crate::catalogue::{SQL_PLUGIN, era, settings as table};
use crate::diagnostic::Change;
use crate::launch::resources::{Holder, gpu_share, size_text};
use crate::launch::{Cluster, Launch, Plugin};
use crate::source::{OnDisk, Text};

/// Spark's own discovery script, inside its home.
const EXAMPLE_SCRIPT: &str = "examples/src/main/scripts/getGpusResources.sh";

/// Where NVIDIA's guides install that script.
const INSTALLED_SCRIPT: &str = "/opt/sparkRapidsPlugin/getGpusResources.sh";

const GPU_MIB_PER_TASK: u64 = 7500;
const MAX_GPU_TASKS: u64 = 4;

pub struct Tuned {
    pub key: String,
    pub value: Text,
    /// One line.
    pub reason: String,
}

struct Tuner<'a> {
    launch: &'a Launch,
    plugin: Plugin<'a>,
    size: Size,
    tuned: Vec<Tuned>,
}

impl Launch {
    /// The settings to add. The error says what is missing.
    pub fn tuned(&self) -> anyhow::Result<Vec<Tuned>> {
        settings(self)
    }

    /// How many cores of a worker there are for each of its GPUs, as far as one executor can use them.
    pub fn cores_for_a_gpu(&self) -> Option<u32> {
        let worker = size::worker_of(self);
        Some(worker.cores?.checked_div(worker.gpu_count.unwrap_or(1))?.min(size::MAX_CORES))
    }
}

fn settings(launch: &Launch) -> anyhow::Result<Vec<Tuned>> {
    if matches!(launch.cluster, Cluster::Mesos | Cluster::Connect | Cluster::Unknown) {
        bail!(
            "--tune needs a local, Standalone, YARN or Kubernetes master, and {}",
            why_no_master(launch)
        );
    }

    let worker = &size::worker_of(launch);
    let size = Size::fit(launch, worker)?;
    let mut tuner = Tuner { launch, plugin: launch.plugin_if_enabled(), size, tuned: Vec::new() };
    tuner.enable_plugin();
    if launch.cluster == Cluster::Local {
        tuner.size_driver();
    } else {
        tuner.size_executors();
        tuner.request_gpus();
    }
    tuner.use_gpu_memory(worker.gpu_memory_mib());
    tuner.choose_shuffle();
    tuner.feed_gpu();
    Ok(tuner.tuned)
}

/// With what to do about it. Many inputs have no place for a `--master`.
fn why_no_master(launch: &Launch) -> String {
    const INSTEAD: &str = "tune a plain command and copy its settings: \
        `rapids-submit generate --tune --cores N --memory SIZE --spark-version V -- --master MASTER job.py`";
    let unknown = launch.conf.value("spark.master").and_then(|master| master.unknowns().next());
    match (unknown, &launch.submission.host.platform) {
        (Some(it), _) => {
            format!(
                "this one is unknown: {}; {}",
                it.reason,
                it.remedy.as_deref().unwrap_or(INSTEAD)
            )
        }
        (None, Some(platform)) => format!("{platform} has a manager of its own; {INSTEAD}"),
        (None, None) => {
            format!("this launch is for {}; give it such a master, or {INSTEAD}", launch.cluster)
        }
    }
}

impl Tuner<'_> {
    /// Adds a setting, unless the user has set it or this release of the plugin lacks it.
    fn suggest(&mut self, key: &str, value: impl ToString, reason: impl Into<String>) {
        let newest = self.plugin.possible_versions().last().copied();
        let is_read =
            table::find(key).zip(newest).is_none_or(|(own, newest)| own.is_read_by(newest));
        if is_read && self.launch.conf.get(key).is_none() {
            self.set(key, value.to_string().into(), reason);
        }
    }

    fn set(&mut self, key: &str, value: Text, reason: impl Into<String>) {
        self.tuned.push(Tuned { key: key.to_owned(), value, reason: reason.into() });
    }

    fn apply(&mut self, change: Change, reason: &str) {
        if let Change::Set { key, value } = change {
            self.set(&key, value, reason);
        }
    }

    fn enable_plugin(&mut self) {
        if self.launch.enables_plugin() == Some(false) {
            let change = self.launch.conf.appending("spark.plugins", SQL_PLUGIN);
            self.apply(change, "runs SQL and DataFrame work on the GPU");
        }
    }

    fn size_driver(&mut self) {
        let reason = format!("tasks run in the driver; {}", self.size.heap_reason);
        self.suggest("spark.driver.memory", size_text(self.size.heap_mib), reason);
    }

    fn size_executors(&mut self) {
        let Size { executors, cores, heap_mib, overhead_mib, heap_reason, .. } = self.size;
        self.suggest(
            "spark.executor.cores",
            cores,
            "each GPU's share of the worker's cores, within 16 and any limit on its container",
        );
        self.suggest("spark.executor.memory", size_text(heap_mib), heap_reason);
        if !self.launch.has_containers() {
            return;
        }
        if self.launch.overhead_setting().is_none() {
            let reason = "holds the pinned pool and what spills: up to 2g for each core, within the executor's share";
            self.suggest("spark.executor.memoryOverhead", size_text(overhead_mib), reason);
        }
        if !self.launch.conf.is_true("spark.dynamicAllocation.enabled") {
            self.suggest(
                "spark.executor.instances",
                executors,
                "fills one worker; multiply it by the number of workers",
            );
        }
    }

    fn request_gpus(&mut self) {
        let launch = self.launch;
        let reason = "the plugin takes one GPU for each executor";
        self.suggest(&launch.gpu_key(Holder::Executor, "amount"), 1, reason);
        let task = launch.gpu_key(Holder::Task, "amount");
        let slots = self.size.cores / launch.task_cpus().unwrap_or(1);
        if launch.gpu_xgboost().is_some() {
            self.suggest(&task, 1, "each XGBoost training task needs a whole GPU");
            if slots > 1 && launch.conf.get(&task).is_none() {
                self.suggest(
                    "spark.task.cpus",
                    self.size.cores,
                    "one task runs at a time, so it gets all of the executor's cores",
                );
            }
        } else {
            self.suggest(
                &task,
                gpu_share(slots),
                "lets as many tasks share the GPU as the cores allow",
            );
        }
        if launch.cluster == Cluster::Kubernetes {
            self.suggest(
                &launch.gpu_key(Holder::Executor, "vendor"),
                "nvidia.com",
                "Kubernetes calls the resource nvidia.com/gpu",
            );
        }
        let script = launch.gpu_key(Holder::Executor, "discoveryScript");
        let is_discovered = ["spark.resources.discoveryPlugin", &script]
            .iter()
            .any(|key| launch.conf.get(key).is_some());
        if launch.has_containers() && !is_discovered {
            self.discover_gpus(&script);
        }
    }

    fn discover_gpus(&mut self, key: &str) {
        if self.launch.cluster == Cluster::Kubernetes {
            let reason =
                "tells each executor its GPU; Spark's images have this script, and yours must too";
            return self.suggest(key, format!("/opt/spark/{EXAMPLE_SCRIPT}"), reason);
        }
        let shipped = self.launch.conf.list("spark.files");
        let mut names =
            shipped.iter().filter_map(|file| file.with_gaps().rsplit(['/', '#']).next());
        let is_script = |name: &&str| {
            name.ends_with(".sh")
                && name.to_ascii_lowercase().contains("gpu")
                && !name.contains(crate::source::UNKNOWN)
        };
        let example = self.launch.spark.home.as_ref().map(|home| home.join(EXAMPLE_SCRIPT));
        if let Some(name) = names.find(is_script) {
            self.suggest(
                key,
                format!("./{name}"),
                "tells each executor its GPU; it is the script in --files",
            );
        } else if let Some(example) = example.filter(|script| OnDisk(script).is_file()) {
            let ship =
                self.launch.conf.appending("spark.files", example.to_string_lossy().as_ref());
            self.apply(ship, "ships Spark's discovery script to the containers");
            self.suggest(key, "./getGpusResources.sh", "tells each executor its GPU");
        } else {
            let reason = "tells each executor its GPU; install Spark's getGpusResources.sh there on every node";
            self.suggest(key, INSTALLED_SCRIPT, reason);
        }
    }

    fn use_gpu_memory(&mut self, gpu_mib: Option<u64>) {
        if self.size.pinned_mib > 0 {
            let reason = "for copies to and from the GPU: half of the memory left beside the heap, and at most 8g";
            self.suggest(
                "spark.rapids.memory.pinnedPool.size",
                size_text(self.size.pinned_mib),
                reason,
            );
        }
        if self.launch.gpu_xgboost().is_some() && self.plugin.has_default_pool() {
            let (key, value) = self.plugin.pool_off_setting();
            self.suggest(
                key,
                value,
                "leaves GPU memory to XGBoost, which allocates outside the plugin's pool",
            );
        }
        if self.plugin.version().is_some_and(|version| era::CHOOSES_CONCURRENCY.includes(version)) {
            return;
        }
        let (tasks, reason) = match gpu_mib {
            Some(mib) => (
                mib / GPU_MIB_PER_TASK,
                format!(
                    "one task for each {GPU_MIB_PER_TASK} MiB of the GPU's {mib}, and at most {MAX_GPU_TASKS}"
                ),
            ),
            None => (2, "suits a GPU of 16 GB; pass --gpu to fit yours".to_owned()),
        };
        self.suggest("spark.rapids.sql.concurrentGpuTasks", tasks.clamp(1, MAX_GPU_TASKS), reason);
    }

    fn feed_gpu(&mut self) {
        if self.size.cores > 10 {
            self.suggest(
                "spark.rapids.sql.multiThreadedRead.numThreads",
                (2 * self.size.cores).min(1000),
                "two file readers for each core",
            );
        }
        self.suggest(
            "spark.sql.files.maxPartitionBytes",
            "512m",
            "NVIDIA's starting point, which gives the GPU larger batches",
        );
        if self.launch.cluster != Cluster::Local {
            self.suggest(
                "spark.locality.wait",
                0,
                "does not keep a GPU waiting for a task that is nearer its data",
            );
        }
    }
}
