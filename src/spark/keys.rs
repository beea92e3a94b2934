//! The one table of Spark's own settings: their types, defaults and lists, and the files and
//! classes that they name. A key that is a near miss of one here is taken for a typo.

use ValueType::{Bytes, Count, Heap, Mebibytes, Switch};

use super::features::{self, Feature};

pub struct Key {
    pub name: &'static str,
    pub value: ValueType,
    pub default: Option<&'static str>,
    pub separator: Option<char>,
    pub ships: Option<Shipment>,
    pub names_class: Option<(Executors, Need)>,
    /// Spark loads that class before any plugin has started.
    pub precedes_plugins: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    Switch,
    Count,
    Heap,
    /// A size that counts a bare number in MiB.
    Mebibytes,
    Bytes,
    /// Anything that we do not judge.
    Text,
}

/// What a list of files is copied to each node as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shipment {
    Jar,
    File,
    /// It is unpacked, and its name is a folder's.
    Archive,
    Python,
}

/// When executors load a class that a setting names.
#[derive(Clone, Copy)]
pub enum Executors {
    Never,
    /// After the user's jars have arrived in these releases, and before that in the others.
    WithUserJars(Feature),
    /// The same, except that YARN gives an executor its user jars from the start.
    WithUserJarsOrOnYarn(Feature),
    /// Standalone workers assign resources themselves.
    OnlyInContainers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Always,
    WithKryo,
    /// Spark goes on without it, or loads it only for some jobs.
    Optional,
}

const AS_TASKS_DO: Executors = Executors::WithUserJars(features::ALWAYS);

/// Lists of files are in the order in which YARN ships them.
#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    text("spark.yarn.dist.jars").shipping(Shipment::Jar),
    text("spark.jars").shipping(Shipment::Jar),
    text("spark.yarn.dist.files").shipping(Shipment::File),
    text("spark.files").shipping(Shipment::File),
    text("spark.yarn.dist.archives").shipping(Shipment::Archive),
    text("spark.archives").shipping(Shipment::Archive),
    text("spark.submit.pyFiles").shipping(Shipment::Python),
    text("spark.jars.packages").list(','),

    text("spark.plugins").classes(Executors::WithUserJarsOrOnYarn(features::PLUGINS_FROM_JARS), Need::Always).early(),
    text("spark.plugins.defaultList").classes(Executors::WithUserJarsOrOnYarn(features::PLUGINS_FROM_JARS), Need::Always).early(),
    text("spark.shuffle.manager").class(Executors::WithUserJars(features::LATE_SHUFFLE_MANAGER), Need::Always).early(),
    text("spark.serializer").class(Executors::WithUserJars(features::NEVER), Need::Always).early(),
    text("spark.kryo.registrator").classes(AS_TASKS_DO, Need::WithKryo),
    text(KRYO_CLASSES).classes(AS_TASKS_DO, Need::WithKryo),
    text("spark.resources.discoveryPlugin").classes(Executors::OnlyInContainers, Need::Always).early(),
    text("spark.shuffle.sort.io.plugin.class").class(AS_TASKS_DO, Need::Always),
    text("spark.extraListeners").classes(Executors::Never, Need::Always),
    text("spark.sql.extensions").classes(Executors::Never, Need::Optional),
    text("spark.sql.queryExecutionListeners").classes(Executors::Never, Need::Optional),
    text("spark.sql.catalog.*").class(Executors::Never, Need::Optional),
    text("spark.hadoop.fs.*.impl").class(AS_TASKS_DO, Need::Optional),
    text("spark.sql.cache.serializer").class(Executors::Never, Need::Optional),

    text("spark.driver.extraClassPath").list(':'), text("spark.executor.extraClassPath").list(':'),
    text("spark.driver.extraJavaOptions").list(' '), text("spark.executor.extraJavaOptions").list(' '),
    text("spark.driver.extraLibraryPath").list(':'), text("spark.executor.extraLibraryPath").list(':'),
    typed("spark.driver.userClassPathFirst", Switch), typed("spark.executor.userClassPathFirst", Switch),
    typed("spark.driver.cores", Count).or("1"), typed("spark.executor.cores", Count),
    typed("spark.driver.memory", Heap).or("1g"), typed("spark.executor.memory", Heap).or("1g"),
    typed("spark.driver.memoryOverhead", Mebibytes), typed("spark.executor.memoryOverhead", Mebibytes),
    text("spark.driver.resource.gpu.amount"), text("spark.executor.resource.gpu.amount"),
    text("spark.driver.resource.gpu.discoveryScript"), text("spark.executor.resource.gpu.discoveryScript"),
    text("spark.driver.resource.gpu.vendor"), text("spark.executor.resource.gpu.vendor"),

    typed("spark.cores.max", Count),
    typed("spark.dynamicAllocation.enabled", Switch),
    typed("spark.files.maxPartitionBytes", Bytes),
    typed("spark.memory.offHeap.enabled", Switch),
    typed("spark.memory.offHeap.size", Bytes),
    typed("spark.shuffle.service.enabled", Switch),
    typed("spark.sql.files.maxPartitionBytes", Bytes),
    typed("spark.task.cpus", Count).or("1"),
    text("spark.executor.minMemoryOverhead"),
    text("spark.testing.reservedMemory").or("314572800"),
    text("spark.yarn.am.memory").or("512m"),
    text("spark.yarn.queue").or("default"),

    text("spark.default.parallelism"), text("spark.driver.maxResultSize"),
    text("spark.dynamicAllocation.maxExecutors"), text("spark.dynamicAllocation.minExecutors"),
    text("spark.eventLog.enabled"), text("spark.executor.heartbeatInterval"),
    text("spark.executor.instances"), text("spark.executorEnv.LD_LIBRARY_PATH"),
    text("spark.kubernetes.container.image"), text("spark.kubernetes.file.upload.path"),
    text("spark.locality.wait"), text("spark.memory.fraction"), text("spark.network.timeout"),
    text("spark.sql.adaptive.enabled"), text("spark.sql.autoBroadcastJoinThreshold"),
    text("spark.sql.session.timeZone"), text("spark.sql.shuffle.partitions"),
    text("spark.submit.deployMode"), text("spark.task.resource.gpu.amount"),
];

/// The interfaces whose providers Spark loads from every jar, and whether it stops at one that fails.
pub const SERVICES: [(&str, bool); 3] = [
    ("org.apache.spark.sql.sources.DataSourceRegister", true),
    ("org.apache.spark.sql.SparkSessionExtensionsProvider", true),
    ("org.apache.hadoop.fs.FileSystem", false),
];

pub const DRIVER_CLASS_PATH: &str = "spark.driver.extraClassPath";
pub const EXECUTOR_CLASS_PATH: &str = "spark.executor.extraClassPath";
pub const EXECUTOR_GPUS: &str = "spark.executor.resource.gpu.amount";

/// Spark loads the classes of this list, and makes no object of them.
pub const KRYO_CLASSES: &str = "spark.kryo.classesToRegister";

impl Key {
    /// A `*` in its name stands for one word.
    pub fn matches(&self, name: &str) -> bool {
        let Some((start, end)) = self.name.split_once('*') else { return self.name == name };
        let word = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        word.is_some_and(|word| !word.contains('.'))
    }
}

/// Whether its value names jars or other files that a launch is given.
pub fn lists_jars(name: &str) -> bool {
    name.ends_with("ClassPath")
        || name.ends_with("CLASSPATH")
        || matches!(name, "spark.jars.packages" | "spark.yarn.jars")
        || shipping().any(|(key, _)| key == name)
}

pub fn find(name: &str) -> Option<&'static Key> {
    KEYS.iter().find(|key| key.name == name)
}

pub fn separator(name: &str) -> Option<char> {
    find(name)?.separator
}

/// Each list of files, and what they are shipped as.
pub fn shipping() -> impl Iterator<Item = (&'static str, Shipment)> {
    KEYS.iter().filter_map(|key| Some((key.name, key.ships?)))
}

/// The lists of files that every cluster manager reads.
pub fn shipping_everywhere() -> impl Iterator<Item = &'static str> {
    shipping().map(|(name, _)| name).filter(|name| !name.starts_with("spark.yarn."))
}

/// Whether a jar in this list is copied as it is, and put on no class path.
pub fn ships_plain_files(name: &str) -> bool {
    find(name).is_some_and(|key| matches!(key.ships, Some(Shipment::File | Shipment::Python)))
}

/// Whether Spark substitutes a part of this value when it reads it (ConfigReader, 3.5).
pub fn has_reference(value: &str) -> bool {
    ["${env:", "${system:", "${spark."].iter().any(|reference| value.contains(reference))
}

const fn typed(name: &'static str, value: ValueType) -> Key {
    Key {
        name,
        value,
        default: None,
        separator: None,
        ships: None,
        names_class: None,
        precedes_plugins: false,
    }
}

const fn text(name: &'static str) -> Key {
    typed(name, ValueType::Text)
}

impl Key {
    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn list(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    const fn shipping(self, shipment: Shipment) -> Self {
        Self { ships: Some(shipment), ..self.list(',') }
    }

    const fn class(self, executors: Executors, need: Need) -> Self {
        Self { names_class: Some((executors, need)), ..self }
    }

    const fn classes(self, executors: Executors, need: Need) -> Self {
        self.class(executors, need).list(',')
    }

    const fn early(self) -> Self {
        Self { precedes_plugins: true, ..self }
    }
}

/// Whether only spark-submit acts on the key, so that code running in its JVM sets it too late.
pub fn is_fixed_with_the_jvm(name: &str) -> bool {
    let driver = [
        "memory",
        "extraClassPath",
        "extraJavaOptions",
        "defaultJavaOptions",
        "extraLibraryPath",
        "userClassPathFirst",
    ];
    ["spark.jars", "spark.jars.packages", "spark.submit.deployMode"].contains(&name)
        || name.strip_prefix("spark.driver.").is_some_and(|rest| driver.contains(&rest))
}

/// Whether `spark.conf.set` raises for the key.
pub fn is_refused_in_a_session(name: &str) -> bool {
    let is_static =
        ["spark.sql.extensions", "spark.sql.cache.serializer", "spark.sql.queryExecutionListeners"];
    // Spark refuses the keys that it has an entry for, and these have none.
    let has_no_entry = [
        ".resource.",
        "spark.executorEnv.",
        "spark.yarn.",
        "spark.kubernetes.",
        "spark.default.parallelism",
    ];
    let is_not_in_every_release =
        ["spark.archives", "spark.executor.minMemoryOverhead", "spark.plugins.defaultList"];
    is_static.contains(&name)
        || (!is_not_in_every_release.contains(&name)
            && find(name).is_some()
            && !name.starts_with("spark.sql.")
            && !has_no_entry.iter().any(|part| name.contains(part)))
}

/// Whether a session that exists has already acted on the key.
pub fn is_fixed_with_the_session(name: &str) -> bool {
    is_refused_in_a_session(name) || (find(name).is_some() && name.contains(".resource."))
}

/// The releases in which a Standalone executor has the user's jars when it loads this key's class.
pub fn loaded_with_user_jars(key: &str) -> Feature {
    match KEYS.iter().find(|it| it.matches(key)).and_then(|it| it.names_class) {
        Some((
            Executors::WithUserJars(releases) | Executors::WithUserJarsOrOnYarn(releases),
            _,
        )) => releases,
        _ => features::ALWAYS,
    }
}
