//! What each cluster manager puts in each loader. docs/class-loading.md gives the evidence.

use std::path::Path;
use std::sync::Arc;

use super::extra_class_path::{ClassPath, Start};
use super::files::{Files, Machine, not_rapids, unseen};
use super::user_jars::{UserJars, read_setting, ship};
use super::{
    ClassPathEntry, Cluster, Container, Content, DeployMode, Jvm, Location, Provenance, Settings,
    packages,
};
use crate::catalogue::MANAGED_SPARK_HOME;
use crate::diagnostic::Side;
use crate::launch::Supply;
use crate::source::{OnDisk, Text};
use crate::spark::arguments::ApplicationKind;
use crate::spark::keys::{DRIVER_CLASS_PATH, EXECUTOR_CLASS_PATH};
use crate::spark::{features, keys};

/// How a launch may spell the home of a Spark that we cannot see. The first is that of Spark's images.
const HOMES: [&str; 4] = ["/opt/spark/", MANAGED_SPARK_HOME, "$SPARK_HOME/", "${SPARK_HOME}/"];

/// What the unseen jars of an installation are called.
pub(super) const SPARKS_JARS: &str = "Spark's own jars";

pub(super) fn class_path_key(side: Side) -> &'static str {
    match side {
        Side::Driver => DRIVER_CLASS_PATH,
        Side::Executor => EXECUTOR_CLASS_PATH,
    }
}

pub(super) struct Layout<'a> {
    pub launch: &'a Settings,
    pub files: &'a Files<'a>,
}

impl Layout<'_> {
    /// Empty except on YARN.
    pub fn container(&self) -> Container {
        if self.launch.cluster != Cluster::Yarn {
            return Container::default();
        }
        let (jars, others) =
            (self.user_jars(Side::Executor, true), self.shipped_files(Side::Executor));
        Container::of(self.launch, self.files, &jars, &others)
    }

    pub fn jvms(&self, container: &Container) -> Vec<Jvm> {
        let sides: &[Side] = match self.launch.cluster {
            _ if self.launch.command.is_query() => &[],
            Cluster::Connect => &[],
            Cluster::Local => &[Side::Driver],
            _ => &[Side::Driver, Side::Executor],
        };
        sides.iter().map(|&side| self.jvm(side, container)).collect()
    }

    pub fn stray_jars(&self) -> Vec<Arc<ClassPathEntry>> {
        let mut jars = self.shipped_files(Side::Driver);
        if self.launch.cluster == Cluster::Local {
            jars.extend(self.extra_class_path(Side::Executor, Machine::Submitter, Start::Submit));
        }
        jars.retain(|jar| jar.artifact().is_some() && jar.file_name().ends_with(".jar"));
        jars
    }

    fn machine(&self, side: Side) -> Machine {
        match self.launch.cluster {
            _ if self.launch.runs_here(side) => Machine::Submitter,
            Cluster::Kubernetes => Machine::Image,
            _ => Machine::Worker,
        }
    }

    fn jvm(&self, side: Side, container: &Container) -> Jvm {
        let (conf, machine) = (&self.launch.conf, self.machine(side));
        let in_container = self.launch.cluster == Cluster::Yarn && !self.launch.runs_here(side);
        let user = self.user_jars(side, in_container);
        let shipped = [user.clone(), self.shipped_files(side)].concat();
        let application: Vec<_> =
            user.iter().filter(|jar| jar.provenance == Provenance::Application).cloned().collect();
        let start = match self.launch.cluster {
            _ if self.launch.runs_here(side) => Start::Submit,
            _ if side == Side::Driver && self.launch.deploy_mode == DeployMode::Unknown => {
                Start::Unknown
            }
            Cluster::Yarn => Start::Container(container),
            // A worker fetches the application before it starts a cluster-mode driver.
            Cluster::Standalone if side == Side::Driver => {
                Start::Empty { present: &application, later: &shipped }
            }
            Cluster::Standalone => Start::Empty { present: &[], later: &shipped },
            _ => Start::Unknown,
        };
        let mut system = self.extra_class_path(side, machine, start);
        if in_container && conf.is_true("spark.yarn.user.classpath.first") {
            let is_there = |jar: &&Arc<ClassPathEntry>| {
                jar.provenance != Provenance::Application || !self.launch.runs_here(Side::Driver)
            };
            system.extend(
                user.iter().filter(|jar| jar.ignored_because().is_none()).filter(is_there).cloned(),
            );
        }
        system.extend(self.spark_jars(machine, in_container, &user));
        if machine == Machine::Image && side == Side::Executor {
            // The image's entry point appends it.
            system.extend(self.class_path_in(
                "spark.executorEnv.SPARK_EXTRA_CLASSPATH",
                &ClassPath { files: self.files, machine, start },
            ));
        }
        system.extend(self.distribution_class_path(machine));
        Jvm {
            side,
            system: self.files.with_linked_jars(system, machine, false),
            user: self.files.with_linked_jars(user, machine, !self.launch.runs_here(side)),
            user_first: conf.is_true(&format!("spark.{side}.userClassPathFirst")),
            stable_order: side == Side::Driver || self.launch.cluster == Cluster::Yarn,
        }
    }

    fn reader(&self, side: Side) -> UserJars<'_> {
        // Standalone ships nothing for a cluster-mode driver: its worker opens the same paths.
        let is_on_worker =
            self.launch.cluster == Cluster::Standalone && !self.launch.runs_here(Side::Driver);
        let plain = if is_on_worker { Machine::Worker } else { Machine::Submitter };
        let local = match self.machine(side) {
            Machine::Submitter if self.launch.cluster != Cluster::Local => Machine::Worker,
            machine => machine,
        };
        UserJars { files: self.files, plain, local }
    }

    fn user_jars(&self, side: Side, in_container: bool) -> Vec<Arc<ClassPathEntry>> {
        let (conf, reader) = (&self.launch.conf, self.reader(side));
        let is_jar = |app: &&Text| {
            matches!(ApplicationKind::of(app), ApplicationKind::Jar | ApplicationKind::Unknown)
        };
        let application = self.launch.application().filter(is_jar).into_iter();
        let application =
            application.flat_map(|app| reader.item(app.clone(), &Provenance::Application));
        let application: Vec<_> = application.map(Arc::new).collect();
        let mut jars =
            if in_container { reader.of_setting(conf, "spark.yarn.dist.jars") } else { Vec::new() };
        // The program's list replaces the command's for executors, but YARN has shipped that already.
        let programs = if side == Side::Executor { conf.programs_jars() } else { None };
        if programs.is_none()
            || !matches!(self.launch.cluster, Cluster::Standalone | Cluster::Kubernetes)
        {
            jars.extend(reader.of_setting(conf, "spark.jars"));
        }
        jars.extend(programs.into_iter().flat_map(|setting| reader.of_program(setting)));
        let home = self.launch.env.get("HOME").and_then(Text::known);
        jars.extend(packages::read(conf, self.files, home));
        match side {
            _ if in_container && self.launch.runs_here(Side::Driver) => {
                [ship(jars), application].concat()
            }
            _ if in_container => ship([application, jars].concat()),
            Side::Driver => [application, jars].concat(),
            Side::Executor => ship([jars, application].concat()),
        }
    }

    fn shipped_files(&self, side: Side) -> Vec<Arc<ClassPathEntry>> {
        let reader = self.reader(side);
        let jars = keys::shipping().map(|(key, _)| key).filter(|key| {
            keys::ships_plain_files(key) && self.launch.conf.value(key).is_some_and(may_name_a_jar)
        });
        jars.flat_map(|key| reader.of_setting(&self.launch.conf, key)).collect()
    }

    fn extra_class_path(
        &self,
        side: Side,
        machine: Machine,
        start: Start,
    ) -> Vec<Arc<ClassPathEntry>> {
        let default_key = match side {
            Side::Driver => "spark.driver.defaultExtraClassPath",
            Side::Executor => "spark.executor.defaultExtraClassPath",
        };
        let has_default = self.launch.spark_has(features::DEFAULT_CLASS_PATH) != Some(false);
        let class_path = ClassPath { files: self.files, machine, start };
        let keys = [class_path_key(side)].into_iter().chain(has_default.then_some(default_key));
        keys.flat_map(|key| self.class_path_in(key, &class_path)).collect()
    }

    fn class_path_in(&self, key: &'static str, reader: &ClassPath) -> Vec<Arc<ClassPathEntry>> {
        read_setting(&self.launch.conf, key, |setting, provenance| {
            reader.read(&setting.value, provenance)
        })
    }

    fn spark_jars(
        &self,
        machine: Machine,
        in_container: bool,
        user: &[Arc<ClassPathEntry>],
    ) -> Vec<Arc<ClassPathEntry>> {
        let conf = &self.launch.conf;
        if in_container && conf.get("spark.yarn.archive").is_some() {
            return vec![unseen_jars(
                "the jars of spark.yarn.archive",
                "YARN unpacks them",
                Supply::UNLIKELY,
            )];
        }
        if in_container && conf.get("spark.yarn.jars").is_some() {
            return self.yarn_jars(user);
        }
        if self.launch.submission.writes_to_spark(self.launch.spark.home.as_deref(), "jars") {
            return vec![unseen_jars(
                SPARKS_JARS,
                "the script first changes them",
                Supply::UNKNOWN,
            )];
        }
        // YARN uploads the submitter's jars, whatever the worker has installed. Where the
        // submitter's Spark is unseen, a worker's is the best guide to it.
        let is_installed_here = self.launch.spark.home.is_some();
        let worker = if !is_installed_here || (machine != Machine::Submitter && !in_container) {
            self.files.worker
        } else {
            None
        };
        let recorded = worker
            .and_then(|worker| worker.spark.as_ref())
            .map(|spark| (&spark.home, Machine::Worker));
        let here = if machine != Machine::Image { self.launch.spark.home.as_ref() } else { None };
        if let Some((home, machine)) = recorded.or(here.map(|home| (home, Machine::Submitter))) {
            return self.jars_of_home(&home.join("jars"), machine);
        }
        let why =
            self.files.out_of_sight(machine).unwrap_or("no Spark is in sight; pass --spark-home");
        // A jar that the launch names inside Spark's own folder is on the system class path too.
        let is_installed = |jar: &&Arc<ClassPathEntry>| {
            let path = Location::of(&jar.text).path().map(Text::to_string).unwrap_or_default();
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            folder.strip_suffix("jars").is_some_and(|home| HOMES.contains(&home))
        };
        let host = &self.launch.submission.host;
        let added = host
            .jars
            .iter()
            .map(|name| Arc::new(unseen(name, &Provenance::SparkHome, why, Supply::UNKNOWN)));
        // A cluster gets jars in many ways that we do not see.
        let supply = if host.platform.is_some() && host.jars.is_empty() {
            Supply::UNKNOWN
        } else {
            Supply::UNLIKELY
        };
        user.iter()
            .filter(is_installed)
            .cloned()
            .chain(added)
            .chain([unseen_jars(SPARKS_JARS, why, supply)])
            .collect()
    }

    fn jars_of_home(&self, folder: &Path, machine: Machine) -> Vec<Arc<ClassPathEntry>> {
        let list = || {
            let text = format!("{}/", folder.display()).into();
            let jars = self.files.jars_in(&text, folder, &Provenance::SparkHome, machine);
            jars.into_iter().map(Arc::new).collect()
        };
        match machine {
            Machine::Submitter => {
                self.files.libraries.of_installation(folder, self.files.spark_version.clone(), list)
            }
            _ => list(),
        }
    }

    /// Vendors point `spark.yarn.jars` at the `jars` folder of each node's own Spark.
    fn yarn_jars(&self, user: &[Arc<ClassPathEntry>]) -> Vec<Arc<ClassPathEntry>> {
        let jars_of = |pattern: Text| {
            let shape = pattern.with_gaps();
            let folder = shape.strip_suffix("/*").or(shape.strip_suffix("/*.jar"));
            let folder =
                folder.and_then(|folder| self.files.path_of_uri(&pattern.slice(0..folder.len())));
            if let Some(folder) = folder
                && self.files.elsewhere.is_none()
                && OnDisk(&folder).is_folder()
            {
                return self.jars_of_home(&folder, Machine::Worker);
            }
            let matches = |jar: &&Arc<ClassPathEntry>| {
                glob::Pattern::new(shape).is_ok_and(|it| it.matches(jar.text.with_gaps()))
            };
            let others = unseen_jars(
                "the jars of spark.yarn.jars",
                "they are not on this machine",
                Supply::UNLIKELY,
            );
            user.iter().filter(matches).cloned().chain([others]).collect()
        };
        self.launch.conf.list("spark.yarn.jars").into_iter().flat_map(jars_of).collect()
    }

    fn distribution_class_path(&self, machine: Machine) -> Vec<Arc<ClassPathEntry>> {
        const VARIABLE: &str = "SPARK_DIST_CLASSPATH";
        if machine == Machine::Image {
            return Vec::new();
        }
        let Some(value) = self.launch.env.get(VARIABLE) else {
            return Vec::new();
        };
        let class_path = ClassPath { files: self.files, machine, start: Start::Submit };
        let entries = class_path.read(value, &|_| Provenance::Environment(VARIABLE)).into_iter();
        // It is nearly always `$(hadoop classpath)`, which has many absent entries and no plugin.
        let entries = entries.filter_map(|entry| match &entry.content {
            Content::Lost { .. } => None,
            Content::Unread { why, .. } => {
                Some(ClassPathEntry { content: not_rapids(why, Supply::UNLIKELY), ..entry })
            }
            Content::Read { .. } => Some(entry),
        });
        entries.map(Arc::new).collect()
    }
}

fn may_name_a_jar(list: &Text) -> bool {
    list.known().is_none_or(|list| list.contains(".jar") || list.contains('*'))
}

fn unseen_jars(name: &str, why: &str, supply: Supply) -> Arc<ClassPathEntry> {
    Arc::new(unseen(&name.into(), &Provenance::SparkHome, why, supply))
}
