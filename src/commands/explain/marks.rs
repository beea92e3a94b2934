//! Every literal that makes a record worth reading, in one automaton.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::facts::Event;
use super::signatures::{SIGNATURES, Signature};
use crate::diagnostic::Side::{self, Driver, Executor};

#[derive(Clone)]
pub enum Mark {
    /// A fragment of these signatures.
    Fragment(Vec<&'static Signature>),
    /// Perhaps the end of an exception's name.
    Exception,
    /// A line of the plugin's tree of a query, with a reason.
    Fallback,
    /// Another process's output starts.
    Process(Option<Side>),
    /// Only this side logs it.
    Logger(Side),
    /// `yarn logs` starts a container's output.
    Container,
    Event(Event),
    SparkVersion,
    PluginVersion,
    CudfVersion,
    Jar,
    /// These are about a job only after its number.
    JobFinished,
    JobFailed,
    /// The application ended well.
    Success,
}

const LANDMARKS: &[(&str, Mark)] = &[
    ("Exception", Mark::Exception),
    ("Error", Mark::Exception),
    ("cannot run on GPU because", Mark::Fallback),
    ("via CPU bridge because", Mark::Fallback),
    ("> will run on GPU", Mark::Event(Event::PlannedForGpu)),
    ("Spark Executor Command:", Mark::Process(Some(Executor))),
    ("Started daemon with process name", Mark::Process(None)),
    ("ExecutorBackend: Started daemon with process name", Mark::Process(Some(Executor))),
    ("Launch Command:", Mark::Process(Some(Driver))),
    ("Container: container_", Mark::Container),
    ("Starting executor ID ", Mark::Logger(Executor)),
    ("CoarseGrainedExecutorBackend: Connecting", Mark::Logger(Executor)),
    ("SparkContext: ", Mark::Logger(Driver)),
    ("Setting default log level to", Mark::Logger(Driver)),
    ("Starting executor ID driver", Mark::Event(Event::LocalMode)),
    ("executor driver)", Mark::Event(Event::LocalMode)),
    ("scheduler.local.Local", Mark::Event(Event::LocalMode)),
    (".0, gpu -> name: gpu", Mark::Event(Event::TasksWantGpu)),
    ("task resources: Map(gpu", Mark::Event(Event::TasksWantGpu)),
    ("The configuration of resource: gpu", Mark::Event(Event::TasksWantGpu)),
    ("due to resource gpu", Mark::Event(Event::TasksWantGpu)),
    ("Starting task ", Mark::Event(Event::TaskStarted)),
    ("Connected to Spark cluster with app ID", Mark::Event(Event::JoinedStandalone)),
    ("Executor added: ", Mark::Event(Event::ExecutorGranted)),
    ("Executor updated: ", Mark::Event(Event::ExecutorGranted)),
    ("Granted executor ID", Mark::Event(Event::ExecutorGranted)),
    ("Registered executor ", Mark::Event(Event::ExecutorGranted)),
    ("(state: RUNNING)", Mark::Event(Event::LeftYarnsQueue)),
    ("(state: FINISHED)", Mark::Event(Event::LeftYarnsQueue)),
    ("(state: FAILED)", Mark::Event(Event::LeftYarnsQueue)),
    ("Registering OutputCommitCoordinator", Mark::Event(Event::DriverStarted)),
    ("Initialized BlockManager", Mark::Event(Event::PluginsStarted)),
    ("RapidsPluginUtils", Mark::Event(Event::PluginLoaded)),
    ("GpuOverrides", Mark::Event(Event::PluginLoaded)),
    ("for plugin com.nvidia.spark.SQLPlugin", Mark::Event(Event::PluginLoaded)),
    ("Successfully stopped SparkContext", Mark::Event(Event::Stopped)),
    ("final status: FAILED", Mark::Event(Event::Failed)),
    ("Final app status: FAILED", Mark::Event(Event::Failed)),
    ("Running Spark version ", Mark::SparkVersion),
    ("Loading shim for Spark version: ", Mark::SparkVersion),
    ("RAPIDS Accelerator ", Mark::PluginVersion),
    (" using cudf ", Mark::CudfVersion),
    ("Added JAR ", Mark::Jar),
    (" finished: ", Mark::JobFinished),
    (" failed: ", Mark::JobFailed),
    ("final status: SUCCEEDED", Mark::Success),
    ("Final app status: SUCCEEDED", Mark::Success),
];

static MARKS: LazyLock<Vec<(&str, Mark)>> = LazyLock::new(|| {
    let mut fragments: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for signature in SIGNATURES.iter() {
        for fragment in &signature.fragments {
            fragments.entry(fragment).or_default().push(signature);
        }
    }
    let fragments = fragments.into_iter().map(|(text, owners)| (text, Mark::Fragment(owners)));
    fragments.chain(LANDMARKS.iter().cloned()).collect()
});

/// The DFA searches twice as fast, and takes longer to build than most logs take to read.
const LARGE: usize = 512 << 10;
static QUICK_TO_BUILD: LazyLock<AhoCorasick> =
    LazyLock::new(|| automaton(AhoCorasickKind::ContiguousNFA));
static QUICK_TO_RUN: LazyLock<AhoCorasick> = LazyLock::new(|| automaton(AhoCorasickKind::DFA));

fn automaton(kind: AhoCorasickKind) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostLongest).kind(Some(kind));
    builder.build(MARKS.iter().map(|(literal, _)| literal)).expect("the literals are few")
}

/// `read` is how many bytes the logs have had so far.
pub fn within(text: &[u8], read: usize) -> impl Iterator<Item = (Range<usize>, &'static Mark)> {
    let automaton = if read < LARGE { &QUICK_TO_BUILD } else { &QUICK_TO_RUN };
    automaton.find_iter(text).map(|found| (found.range(), &MARKS[found.pattern().as_usize()].1))
}
