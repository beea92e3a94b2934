//! What a launch asks the cluster for, read as Spark reads it.

use super::{Cluster, DeployMode, Setting, Settings};
use crate::input::Program;
use crate::spark::arguments::ApplicationKind;

pub const MIB: u64 = 1 << 20;
const LEAST_OVERHEAD_MIB: u64 = 384;

/// Who a resource is requested for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Driver,
    Executor,
    Task,
}

/// A request for a number of GPUs.
#[derive(Debug, Clone, Copy)]
pub enum Amount<'a> {
    /// Not set, or zero, which Spark treats alike.
    None,
    /// Its value is not known, or is no number.
    Unknown,
    Some(f64, &'a Setting),
}

impl Holder {
    pub const ALL: [Self; 3] = [Self::Driver, Self::Executor, Self::Task];

    pub fn name(self) -> &'static str {
        match self {
            Self::Driver => "driver",
            Self::Executor => "executor",
            Self::Task => "task",
        }
    }

    /// Tasks may share a GPU in halves or less; everything else is a whole number.
    pub fn accepts(self, amount: &str) -> bool {
        match self {
            Self::Task => parse_double(amount).is_some_and(|n| n <= 0.5 || n.fract() == 0.0),
            _ => amount.parse::<i32>().is_ok(),
        }
    }
}

impl Settings {
    /// Such as `spark.executor.resource.gpu.amount`.
    pub fn gpu_key(&self, holder: Holder, suffix: &str) -> String {
        let name = self.conf.known("spark.rapids.gpu.resourceName").unwrap_or("gpu");
        format!("spark.{}.resource.{name}.{suffix}", holder.name())
    }

    pub fn gpus(&self, holder: Holder) -> Amount<'_> {
        let Some(setting) = self.conf.get(&self.gpu_key(holder, "amount")) else {
            return Amount::None;
        };
        match setting.value.known().filter(|value| holder.accepts(value)).and_then(parse_double) {
            Some(amount) if amount > 0.0 => Amount::Some(amount, setting),
            Some(_) => Amount::None,
            None => Amount::Unknown,
        }
    }

    /// Whether anything that we can see, or that is hidden, may give each executor a GPU of its own.
    pub fn may_get_gpus(&self) -> bool {
        !matches!(self.gpus(Holder::Executor), Amount::None)
            || self.submission.pod_gpus.is_some()
            || self.conf.get("spark.kubernetes.executor.podTemplateFile").is_some()
            || self.conf.hidden.is_some()
    }

    /// A setting that is a positive whole number.
    pub fn count(&self, key: &str) -> Option<u32> {
        self.conf.or_default(key)?.trim().parse().ok().filter(|&count| count > 0)
    }

    /// A size in MiB, where a bare number counts in `unit` bytes.
    pub fn mib(&self, key: &str, unit: u64) -> Option<u64> {
        Some(parse_size(&without_binary_suffix(self.conf.or_default(key)?), unit)? / MIB)
    }

    /// Under a local master, spark-submit only checks that an `--executor-` flag is a number.
    pub fn is_dropped(&self, setting: &Setting) -> bool {
        self.cluster == Cluster::Local && setting.name().starts_with("--executor-")
    }

    /// One and a half times the memory that Spark reserves (UnifiedMemoryManager.scala).
    pub fn least_heap_bytes(&self) -> Option<u64> {
        let reserved: u64 =
            self.conf.or_default("spark.testing.reservedMemory")?.trim().parse().ok()?;
        Some(if self.conf.get("spark.testing").is_some() {
            0
        } else {
            reserved.saturating_mul(3) / 2
        })
    }

    /// YARN and Kubernetes run each executor in a container of a fixed size.
    pub fn has_containers(&self) -> bool {
        matches!(self.cluster, Cluster::Yarn | Cluster::Kubernetes)
    }

    /// `None` when unknown, as on Standalone, where an executor takes all of a worker's by default.
    pub fn executor_cores(&self) -> Option<u32> {
        match self.conf.get("spark.executor.cores") {
            Some(setting) if self.is_dropped(setting) => None,
            Some(_) => self.count("spark.executor.cores"),
            None => self.has_containers().then_some(1),
        }
    }

    /// The `request` or the `limit` of a pod's CPU on Kubernetes, where `500m` is half a core.
    pub fn pod_cores(&self, holder: Holder, kind: &str) -> Option<(f64, &Setting)> {
        let key = format!("spark.kubernetes.{}.{kind}.cores", holder.name());
        let setting = self.conf.get(&key).filter(|_| self.cluster == Cluster::Kubernetes)?;
        let value = setting.value.known()?.trim();
        let (number, parts) = value.strip_suffix('m').map_or((value, 1.0), |it| (it, 1000.0));
        Some((number.parse::<f64>().ok()? / parts, setting))
    }

    pub fn task_cpus(&self) -> Option<u32> {
        self.count("spark.task.cpus")
    }

    /// How many tasks an executor's cores allow at once.
    pub fn core_slots(&self) -> Option<u32> {
        Some(self.executor_cores()? / self.task_cpus()?)
    }

    /// How many tasks an executor's GPUs allow at once (ResourceUtils.scala, 3.0 to 4.0).
    pub fn gpu_slots(&self) -> Option<u32> {
        match (self.gpus(Holder::Executor), self.gpus(Holder::Task)) {
            (Amount::Some(gpus, _), Amount::Some(share, _)) if share < 1.0 => {
                Some((gpus * (1.0 / share).floor()) as u32)
            }
            (Amount::Some(gpus, _), Amount::Some(each, _)) => Some((gpus / each) as u32),
            _ => None,
        }
    }

    pub fn executor_heap_mib(&self) -> Option<u64> {
        self.mib("spark.executor.memory", MIB)
    }

    /// The overhead that is set, under its present name or its old one on YARN.
    pub fn overhead_setting(&self) -> Option<&Setting> {
        let old = || self.conf.get("spark.yarn.executor.memoryOverhead");
        self.conf.get("spark.executor.memoryOverhead").or_else(old)
    }

    /// What a container allows beyond the heap for the JVM's and the plugin's own memory.
    pub fn overhead_mib(&self) -> Option<u64> {
        if let Some(setting) = self.overhead_setting() {
            return self.mib(setting.key.with_gaps(), MIB);
        }
        let mut factor = 0.1;
        if self.cluster == Cluster::Kubernetes {
            // The step that builds the driver's pod raises it, so client mode does without.
            if self.is_python() && self.deploy_mode == DeployMode::Cluster {
                factor = 0.4;
            }
            factor = self.factor("spark.kubernetes.memoryOverheadFactor", factor)?;
        }
        self.default_overhead_mib(Holder::Executor, self.executor_heap_mib()?, factor)
    }

    /// BasicExecutorFeatureStep.scala and yarn/Client.scala, 3.5 and 4.0.
    fn default_overhead_mib(&self, holder: Holder, heap_mib: u64, factor: f64) -> Option<u64> {
        let factor =
            self.factor(&format!("spark.{}.memoryOverheadFactor", holder.name()), factor)?;
        let key = format!("spark.{}.minMemoryOverhead", holder.name());
        let least =
            self.conf.get(&key).map_or(Some(LEAST_OVERHEAD_MIB), |_| self.mib(&key, MIB))?;
        Some(u64::from((heap_mib as f64 * factor) as u32).max(least))
    }

    fn factor(&self, key: &str, default: f64) -> Option<f64> {
        self.conf.value(key).map_or(Some(default), |factor| parse_double(factor.known()?))
    }

    /// What Spark's own off-heap store and PySpark are given.
    pub fn other_executor_mib(&self) -> u64 {
        let is_off_heap = self.conf.is_true("spark.memory.offHeap.enabled");
        let off_heap = if is_off_heap { self.mib("spark.memory.offHeap.size", 1) } else { None };
        let python =
            if self.is_python() { self.mib("spark.executor.pyspark.memory", MIB) } else { None };
        off_heap.unwrap_or(0) + python.unwrap_or(0)
    }

    /// All the memory that an executor's container must have.
    pub fn executor_container_mib(&self) -> Option<u64> {
        Some(self.executor_heap_mib()? + self.overhead_mib()? + self.other_executor_mib())
    }

    pub fn is_python(&self) -> bool {
        self.submission.program == Program::Pyspark
            || self.application().map(ApplicationKind::of) == Some(ApplicationKind::Python)
    }

    /// The key that sizes YARN's application master, and its heap and overhead together.
    pub fn application_master_mib(&self) -> Option<(&'static str, u64)> {
        let key = match self.deploy_mode {
            DeployMode::Cluster => "spark.driver.memory",
            DeployMode::Client => "spark.yarn.am.memory",
            DeployMode::Unknown => return None,
        };
        let heap = self.mib(key, MIB)?;
        let overhead = format!("{key}Overhead");
        let overhead = match self.conf.get(&overhead) {
            Some(_) => self.mib(&overhead, MIB)?,
            None if self.deploy_mode == DeployMode::Client => (heap / 10).max(LEAST_OVERHEAD_MIB),
            None => self.default_overhead_mib(Holder::Driver, heap, 0.1)?,
        };
        Some((key, heap + overhead))
    }

    /// `None` when it is not known.
    pub fn yarn_queue(&self) -> Option<&str> {
        const KEY: &str = "spark.yarn.queue";
        if self.conf.hidden.is_some() { self.conf.known(KEY) } else { self.conf.or_default(KEY) }
    }
}

/// Reads a size in bytes as `JavaUtils.byteStringAs` does. A bare number counts in `unit` bytes.
pub fn parse_size(text: &str, unit: u64) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = match suffix {
        "" => unit,
        "b" => 1,
        _ => {
            let is_suffix = |letter: &&str| suffix.strip_suffix('b').unwrap_or(suffix) == *letter;
            1024 << (10 * ["k", "m", "g", "t", "p"].iter().position(is_suffix)?)
        }
    };
    digits.parse::<u64>().ok()?.checked_mul(unit).filter(|&bytes| i64::try_from(bytes).is_ok())
}

/// `4g` for `4Gi` and `4GiB`, which only some releases read.
pub fn without_binary_suffix(size: &str) -> String {
    let lower = size.trim().to_ascii_lowercase();
    let short = lower
        .strip_suffix("ib")
        .or(lower.strip_suffix('i'))
        .filter(|short| short.ends_with(['k', 'm', 'g', 't', 'p']));
    short.unwrap_or(size).to_owned()
}

/// Reads a finite number as Java does, which allows a closing `d` or `f`.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    number.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Writes a size as Spark reads it.
pub fn size_text(mib: u64) -> String {
    if mib > 0 && mib.is_multiple_of(1024) { format!("{}g", mib / 1024) } else { format!("{mib}m") }
}

/// The task amount that lets `slots` tasks share one GPU. Rounding up would lose a slot.
pub fn gpu_share(slots: u32) -> String {
    (f64::from(10_000 / slots.clamp(1, 10_000)) / 10_000.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_spark_reads_them() {
        assert_eq!(parse_size(" 2G ", 1), Some(2 << 30));
        assert_eq!(parse_size("512mb", 1), Some(512 << 20));
        assert_eq!(parse_size("7b", MIB), Some(7));
        assert_eq!(parse_size("7", MIB), Some(7 << 20));
        for text in ["", "g", "1.5g", "4Gi", "2 g", "-1", "9999999p"] {
            assert_eq!(parse_size(text, 1), None, "{text}");
        }
    }

    #[test]
    fn a_share_never_allows_fewer_tasks_than_asked() {
        for slots in 1..=512 {
            let share: f64 = gpu_share(slots).parse().unwrap();
            assert!((1.0 / share).floor() >= f64::from(slots), "{slots}: {share}");
            assert!(Holder::Task.accepts(&gpu_share(slots)));
        }
    }
}
