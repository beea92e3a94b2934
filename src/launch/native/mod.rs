//! The native code that a launch would load, and the machine and library path that it would get.

mod check;
mod jar;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use check::{
    Declared, DeviceCode, LibraryPath, NativeCheck, ProgramCopy, StartUpCheck, Verdict,
};
pub use jar::NativeJar;

use super::{ClassPathEntry, ClassPaths, Cluster, Jvm, Loader, Provenance};
use crate::catalogue::{Kind, PluginBuild, era};
use crate::diagnostic::{Chance, Side};
use crate::launch::resources::Holder;
use crate::machine::{Driver, MachineFacts, java_rpath};
use crate::native::installs::Env;
use crate::native::load::{self, Problem};
use crate::native::{Cpu, Extent, System};
use crate::source::{OnDisk, Text, UNKNOWN};
use crate::spark::features;

pub const SKIP_ARCHITECTURE_CHECK: &str = "spark.rapids.skipGpuArchitectureCheck";
const VARIABLE: &str = "LD_LIBRARY_PATH";
const DRIVER_PATH: &str = "spark.driver.extraLibraryPath";
const EXECUTOR_PATH: &str = "spark.executor.extraLibraryPath";
const EXECUTOR_VARIABLE: &str = "spark.executorEnv.LD_LIBRARY_PATH";

/// One workload for each jar with native code, in the JVM that runs tasks. A driver that runs
/// none does not need a GPU, and survives when cudf's libraries fail to load.
///
/// Without worker facts there are none, unless the wrapper is about to run the job right here.
pub(super) fn checks(launch: &ClassPaths) -> Vec<NativeCheck> {
    let runs_here = launch.is_live && launch.cluster == Cluster::Local;
    if !(runs_here || launch.worker.is_some()) {
        return Vec::new();
    }
    let Some(jvm) = launch.jvms.last() else {
        return Vec::new();
    };
    let worker = if !runs_here { launch.worker.as_ref() } else { None };
    let cpu = worker.map_or(Some(Cpu::here()), |worker| worker.cpu.clone());
    let jars: Vec<_> = native_entries(launch, jvm)
        .filter_map(|entry| Some((read(launch, &entry, cpu.as_ref())?, entry)))
        .collect();
    if jars.is_empty() {
        return Vec::new();
    }
    let env = known_variables(launch);
    let node =
        worker.cloned().unwrap_or_else(|| match jars.iter().any(|it| it.0.concerns_gpus()) {
            true => this_machine(&env),
            false => Arc::new(MachineFacts::here()),
        });
    let system = system(launch, &node, &env);
    let place = Place { launch, node: &node, side: jvm.side };
    let loader = system.as_ref().map(|system| place.loader(system));
    let native = |(jar, entry): (NativeJar, Arc<ClassPathEntry>)| {
        let mut native = jar.on(&node, loader.as_ref());
        place.describe(&mut native, &entry);
        native
    };
    jars.into_iter().map(native).collect()
}

/// The cudf that wins, and the XGBoost that the launch itself brings.
fn native_entries(launch: &ClassPaths, jvm: &Jvm) -> impl Iterator<Item = Arc<ClassPathEntry>> {
    let brought = |entry: &Arc<ClassPathEntry>| entry.provenance != Provenance::SparkHome;
    let plugin = launch.plugin_if_enabled();
    let asks_for_gpu = plugin.does(&era::ARCHITECTURE_CHECK_WHEN_EXPLAINING)
        && !launch.conf.is_true(SKIP_ARCHITECTURE_CHECK);
    let explains_only = plugin.only_explains() && !asks_for_gpu;
    let cudf = jvm.find_product(Kind::CUDF, Loader::User).found().map(|found| found.entry.clone());
    let cudf = cudf.filter(|entry| !explains_only && (launch.plugin().is_some() || brought(entry)));
    let is_xgboost =
        |entry: &Arc<ClassPathEntry>| entry.artifact().is_some_and(|it| it.provides(Kind::XGBOOST));
    let mut entries = jvm.visible_from(Loader::User).map(|(entry, _)| entry.clone());
    cudf.into_iter().chain(entries.find(is_xgboost).filter(brought))
}

fn read(launch: &ClassPaths, entry: &ClassPathEntry, cpu: Option<&Cpu>) -> Option<NativeJar> {
    let artifact = entry.artifact()?;
    // Only its GPU code, which comes last, says which GPUs and drivers such a jar serves.
    let is_undeclared = artifact.gpu_architectures.is_empty();
    let has_gpu_facts = launch.worker.as_ref().is_some_and(|worker| {
        !worker.gpus.is_empty() || worker.gpu_count == Some(0) || worker.driver != Driver::Unknown
    });
    let extent = if is_undeclared && has_gpu_facts && !launch.is_live {
        Extent::Whole
    } else {
        Extent::Start
    };
    let read = |jar| NativeJar::read(&entry.file_name(), jar, artifact, cpu, extent);
    let mut native = match entry.library() {
        Some(library) => library.native.get((cpu.cloned(), extent), || read(Some(&library.jar))),
        None => read(None),
    };
    if launch.conf.is_true(SKIP_ARCHITECTURE_CHECK) {
        native.skip_architecture_check();
    }
    Some(native)
}

fn known_variables(launch: &ClassPaths) -> Env {
    let known = |(name, value): (&String, &Text)| Some((name.clone(), value.known()?.to_owned()));
    launch.env.iter().filter_map(known).collect()
}

/// The wrapper resolves its launch again after each fix, and must not ask nvidia-smi each time.
fn this_machine(env: &Env) -> Arc<MachineFacts> {
    static PROBED: OnceLock<Arc<MachineFacts>> = OnceLock::new();
    let probe = || {
        let mut node = MachineFacts::here();
        node.probe_gpus(env, Duration::from_millis(500));
        Arc::new(node)
    };
    PROBED.get_or_init(probe).clone()
}

/// A profile's libraries, else those of the submitting machine. An image's are never these.
fn system<'a>(launch: &ClassPaths, node: &'a MachineFacts, env: &Env) -> Option<System<'a>> {
    if let Some(inventory) = &node.libraries {
        return Some(System::recorded(inventory, node.cpu.clone()?));
    }
    let submits_here = launch.spark.home.is_some()
        && launch.cluster != Cluster::Kubernetes
        && node.cpu.as_ref().is_none_or(|cpu| *cpu == Cpu::here());
    let cwd = launch.submission.cwd.clone().unwrap_or_default();
    submits_here.then(|| System::here(env, &cwd))
}

/// The JVM that runs tasks, and its machine.
struct Place<'a> {
    launch: &'a ClassPaths,
    node: &'a MachineFacts,
    side: Side,
}

impl Place<'_> {
    fn loader<'a>(&self, system: &'a System) -> load::Loader<'a> {
        let launch = self.launch;
        let host_rpath = match (&self.node.libraries, &launch.spark.java) {
            (Some(inventory), _) => inventory.java_rpath.clone(),
            (None, java) => java.as_ref().map(|java| java_rpath(&java.home)).unwrap_or_default(),
        };
        let settings = [DRIVER_PATH, EXECUTOR_PATH].map(|key| self.setting(key));
        let hints = settings.into_iter().chain([self.variable()]).flatten();
        load::Loader {
            cwd: if self.side == Side::Driver { launch.submission.cwd.clone() } else { None },
            host_rpath,
            hints: hints.flat_map(|value| folders(&value)).collect(),
            ..load::Loader::new(system, self.library_path())
        }
    }

    /// Run on Spark 3.5 for the driver and for Standalone; read in ExecutorRunnable.scala (3.5)
    /// and BasicExecutorFeatureStep.scala (3.0 to 4.0) for YARN and Kubernetes.
    fn library_path(&self) -> String {
        let inherited = self.inherited();
        let (extra, variable) = (self.setting(EXECUTOR_PATH), self.setting(EXECUTOR_VARIABLE));
        match self.launch.cluster {
            Cluster::Local => join([inherited, self.setting(DRIVER_PATH)]),
            Cluster::Yarn | Cluster::Kubernetes => {
                let extra = if !self.ignores_executor_path() { extra } else { None };
                let value = join([extra, variable.or(inherited.clone())]);
                let inherited = inherited.unwrap_or_default();
                let entries = value.split(':').filter(|entry| !entry.is_empty());
                join(entries.map(|entry| Some(in_container(entry, &inherited))))
            }
            _ if extra.is_some() => join([extra, variable, inherited]),
            _ => variable.or(inherited).unwrap_or_default(),
        }
    }

    /// What the JVM's parent process has: the caller's shell in local mode, and else the worker.
    fn inherited(&self) -> Option<String> {
        let recorded = self.node.libraries.as_ref().map(|it| it.library_path.clone());
        let value = match (self.side, recorded) {
            (Side::Driver, recorded) => join([self.variable(), recorded]),
            (Side::Executor, Some(recorded)) => recorded,
            // A worker with this machine's Spark has what spark-env.sh adds, and no more.
            (Side::Executor, None) => {
                let own = self.launch.submission.env.get(VARIABLE).map_or("", Text::with_gaps);
                let all = self.variable()?;
                let added = all.split(':').filter(|entry| !own.split(':').any(|it| it == *entry));
                join(added.map(|entry| Some(entry.to_owned())))
            }
        };
        Some(value).filter(|value| !value.is_empty())
    }

    fn ignores_executor_path(&self) -> bool {
        let launch = self.launch;
        launch.cluster == Cluster::Local
            || (launch.cluster == Cluster::Kubernetes
                && launch.spark_has(features::LIBRARY_PATH_ON_KUBERNETES) == Some(false))
    }

    fn setting(&self, key: &str) -> Option<String> {
        self.launch.conf.value(key).map(|value| value.with_gaps().to_owned())
    }

    fn variable(&self) -> Option<String> {
        self.launch.env.get(VARIABLE).map(|value| value.with_gaps().to_owned())
    }

    fn describe(&self, native: &mut NativeCheck, entry: &ClassPathEntry) {
        let launch = self.launch;
        native.span = entry.span().or_else(|| Some(launch.submission.span.clone()));
        native.sides = vec![self.side];
        native.library_path = self.controls();
        native.library_path.remarks.extend(self.only_here(native));
        native.library_doubt = launch.conf.hidden.as_ref().and(launch.conf.unseen());
        if self.side == Side::Executor && self.node.libraries.is_none() {
            assume_libraries(native);
        }
        let is_cudf = entry.artifact().is_some_and(|artifact| artifact.has_cudf());
        if let Some(plugin) = entry.artifact().filter(|it| it.kind == Kind::PLUGIN) {
            let (wanted, own) = (launch.wanted_on(Some(self.node)), plugin.version.as_ref());
            // Where the table says that this very build fits, the jar has shown otherwise.
            let is_same = |it: PluginBuild| {
                Some(&it.release.version) == own
                    && it.cuda == plugin.cuda
                    && wanted.is_arm == (plugin.cpu == Some("aarch64"))
            };
            if launch.spark_build().is_some() && !wanted.nearest_plugin(own).is_some_and(is_same) {
                native.wanted = Some((wanted, own.cloned()));
            }
        }
        let wants_gpus = launch.conf.get(&launch.gpu_key(Holder::Executor, "amount")).is_some();
        if launch.plugin().is_none() && (is_cudf || !wants_gpus) {
            native.doubt = Some(Chance::Possible.that("the application never uses the jar"));
            native.without_gpu = None;
        }
        if is_cudf && launch.plugin().is_some_and(|plugin| plugin.only_explains()) {
            native.gpu_workaround = Some(SKIP_ARCHITECTURE_CHECK);
        }
        let options = launch.conf.java_options(self.side, &launch.env);
        if is_cudf
            && options
                .iter()
                .any(|it| it.word.with_gaps().starts_with("-Dai.rapids.cudf.lib-native-dir"))
        {
            native.doubt = Some(
                Chance::Possible
                    .that("the libraries in `ai.rapids.cudf.lib-native-dir` replace the jar's"),
            );
        }
    }

    /// Explains why a job works from this shell and not on the worker of a profile.
    fn only_here(&self, native: &NativeCheck) -> Option<String> {
        let own = folders(&join([self.variable(), self.setting(DRIVER_PATH)]));
        let copy = native.problems().find_map(|problem| match problem {
            Problem::NotFound(missing) if missing.copies.is_empty() => own
                .iter()
                .map(|folder| folder.join(&missing.name))
                .find(|copy| OnDisk(copy).is_file()),
            _ => None,
        })?;
        Some(format!("{} is on this machine, but the profile shows no such copy", copy.display()))
    }

    /// The setting that a fix changes.
    fn controls(&self) -> LibraryPath {
        let (key, ahead) = match self.launch.cluster {
            Cluster::Local => (DRIVER_PATH, self.inherited()),
            Cluster::Kubernetes => (
                EXECUTOR_VARIABLE,
                if self.ignores_executor_path() { None } else { self.setting(EXECUTOR_PATH) },
            ),
            _ => (EXECUTOR_PATH, None),
        };
        // The variable replaces the image's value, so a new one must carry that along.
        let image = self.inherited().filter(|it| key == EXECUTOR_VARIABLE && !it.contains(UNKNOWN));
        let value = self.launch.conf.value(key).cloned().or(image.map(Text::from));
        LibraryPath {
            setting: Some((key, value.unwrap_or_default())),
            ahead: ahead.as_deref().map(folders).unwrap_or_default(),
            remarks: self.remarks(),
        }
    }

    fn remarks(&self) -> Vec<String> {
        let is_set = |key| self.setting(key).is_some();
        let on_executors = self.side == Side::Executor;
        let keeps_inherited = self.launch.cluster == Cluster::Standalone && is_set(EXECUTOR_PATH);
        let remarks = [
            (
                on_executors && (self.variable().is_some() || is_set(DRIVER_PATH)),
                "executors get neither this shell's LD_LIBRARY_PATH nor the driver's library path"
                    .to_owned(),
            ),
            (
                on_executors
                    && is_set(EXECUTOR_VARIABLE)
                    && self.inherited().is_some()
                    && !keeps_inherited,
                format!("{EXECUTOR_VARIABLE} replaces the worker's own value"),
            ),
            (
                is_set(EXECUTOR_PATH) && self.ignores_executor_path(),
                format!(
                    "{EXECUTOR_PATH} has no effect in local mode, nor on Kubernetes before Spark {}",
                    features::LIBRARY_PATH_ON_KUBERNETES
                ),
            ),
        ];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect()
    }
}

/// With no profile, a library of which this machine has no trace may well be on the workers.
fn assume_libraries(native: &mut NativeCheck) {
    native.library_doubt = Some(Chance::Possible.that(
        "the workers' libraries differ from this machine's; `--profile` gives the real ones",
    ));
    let load = &mut native.load;
    load.problems.retain(|problem| match problem {
        Problem::NotFound(missing) if missing.copies.is_empty() && missing.relatives.is_empty() => {
            load.unchecked
                .push(format!("whether the workers have {}: pass `--profile`", missing.name));
            false
        }
        _ => true,
    });
}

/// A container's shell expands variables, and its working folder holds what was shipped.
fn in_container(entry: &str, inherited: &str) -> String {
    match entry {
        "$LD_LIBRARY_PATH" | "${LD_LIBRARY_PATH}" | "{{LD_LIBRARY_PATH}}" => inherited.to_owned(),
        _ if entry.starts_with('/') && !entry.contains(['$', '{']) => entry.to_owned(),
        _ => format!("{entry}{UNKNOWN}"),
    }
}

fn join(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(":")
}

fn folders(value: &str) -> Vec<PathBuf> {
    value.split(':').map(PathBuf::from).filter(|folder| folder.is_absolute()).collect()
}
