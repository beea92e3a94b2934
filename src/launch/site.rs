//! What the submitting machine adds to a launch, and whether it is this one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::command::Command;
use super::conf::Layers;
use super::files::Files;
use super::memo::Memo;
use crate::catalogue::{MANAGED_SPARK_HOME, Platform, Shim};
use crate::input::{Context, Start, Submission, Word};
use crate::launch::{Cause, ClassPaths, Conf, Goal, LoadFailure, Source, Spark};
use crate::machine::MachineFacts;
use crate::source::{OnDisk, SourceFile, Text};
use crate::spark::{ConfFolder, Installation, Java, Version};
use crate::syntax::{properties, shell};

/// What the caller says about Spark and the workers.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub spark_home: Option<PathBuf>,
    pub spark_version: Option<Version>,
    /// `spark_version` is one to move to, so it beats an image's.
    pub replaces_image: bool,
    pub platform: Option<Platform>,
    pub worker: Option<Arc<MachineFacts>>,
    pub goal: Option<Goal>,
    /// A launch is waiting on us: probe this machine where that applies, and start no long scan.
    pub is_wrapper: bool,
}

#[derive(Clone)]
pub(super) struct Site<'a> {
    pub context: &'a Context,
    pub options: &'a Options,
    pub installation: Option<Installation>,
    /// Whether to go by a version that may be wrong.
    pub trusts_hint: bool,
}

impl Site<'_> {
    fn home(&self) -> Option<&Path> {
        self.installation.as_ref().map(|spark| spark.home.as_path())
    }

    /// Why a Spark that we merely found says nothing about this launch, as a clause.
    pub fn why_not_the_submitters(
        &self,
        launch: &ClassPaths,
        failures: &[LoadFailure],
    ) -> Option<&'static str> {
        let submission = &launch.submission;
        let is_in_conf_folder = || {
            let folders = [
                self.conf_folder(submission, &launch.env).map(|folder| folder.0),
                submission.span.file.path().and_then(Path::parent).map(Path::to_owned),
            ];
            let [ours, its] = folders.map(|folder| OnDisk(&folder?).real_path());
            its.is_some() && ours == its
        };
        let installed = self.installation.as_ref()?.version.as_ref();
        let is_another = |given: &Version| installed.is_some_and(|own| !own.agrees_with(given));
        let lacks_something = launch.absent_files().next().is_some()
            || failures
                .iter()
                .any(|failure| matches!(failure.cause, Cause::Absent { spare: None }));
        if self.options.spark_home.is_some() || self.options.is_wrapper {
            return None;
        }
        let reasons = [
            (
                self.options.spark_version.as_ref().is_some_and(is_another),
                "--spark-version names another",
            ),
            (self.options.platform.is_some(), "the launch is for a managed platform"),
            (submission.is_guide, "a guide is for its reader's machine"),
            (submission.is_partial && !is_in_conf_folder(), "the file is not in its conf folder"),
            (
                launch.lacks_hadoop_configuration(),
                "YARN needs HADOOP_CONF_DIR, which is not set here",
            ),
            (self.context.is_walk && lacks_something, "the launch needs what is not here"),
        ];
        reasons.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }

    /// Why a file that is absent here may still be there at launch, as a clause.
    pub fn why_files_may_appear(&self, submission: &Submission) -> Option<String> {
        match &submission.prepared_by {
            _ if self.installation.is_none() => {
                Some("this is not known to be the machine that submits".to_owned())
            }
            _ if submission.is_partial || submission.is_guide => {
                Some("the file may be for another machine".to_owned())
            }
            command => command.as_ref().map(|command| format!("{command} may make it")),
        }
    }

    fn conf_folder(
        &self,
        submission: &Submission,
        env: &BTreeMap<String, Text>,
    ) -> Option<ConfFolder> {
        let variable = match env.get(ConfFolder::VARIABLE) {
            Some(folder) => Some(folder.known()?),
            None => None,
        };
        Some(ConfFolder::of(
            self.home()?,
            variable,
            submission.cwd.as_deref().unwrap_or(Path::new("")),
        ))
    }

    /// The environment once `spark-env.sh` has run, and what went unchecked up to then.
    pub fn environment(&self, submission: &Submission) -> (BTreeMap<String, Text>, Vec<String>) {
        let (mut env, mut unchecked) = (submission.env.clone(), submission.unchecked.clone());
        let text = |path: &Path| Text::from(path.to_string_lossy().as_ref());
        env.extend(self.home().map(|home| ("SPARK_HOME".to_owned(), text(home))));
        let Some(folder) = self.conf_folder(submission, &env) else { return (env, unchecked) };
        env.insert(ConfFolder::VARIABLE.to_owned(), text(&folder.0));
        match self.context.read_file(&folder.env_script()) {
            Ok(file) => {
                let sourced = shell::environment_after(&file, &env, submission.cwd.as_deref());
                unchecked.extend(sourced.unchecked);
                env = sourced.env;
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => unchecked.push(format!("{}: {error}", folder.env_script().display())),
        }
        (env, unchecked)
    }

    pub fn spark(
        &self,
        submission: &Submission,
        env: &BTreeMap<String, Text>,
        conf: &Conf,
    ) -> Spark {
        let on_worker = self.options.worker.as_ref().and_then(|worker| worker.spark.as_ref());
        let (seen, scala) = match &self.installation {
            Some(spark) => (spark.version.clone(), spark.scala.clone()),
            None => (
                on_worker.and_then(|spark| Version::parse(spark.version.as_ref()?)),
                on_worker.and_then(|spark| spark.scala.clone()),
            ),
        };
        let (given, hint) = self.given_version(submission, conf);
        let scala = if given.is_none() || given == seen { scala } else { None };
        let version = given.or(seen);
        let host = &submission.host;
        let only_scala = version.as_ref().and_then(Version::only_scala).map(str::to_owned);
        let images_scala =
            host.spark.clone().and_then(|(_, scala)| scala).filter(|_| only_scala.is_none());
        let platforms_scala = host.platform.as_ref().and_then(|it| it.scala.clone());
        let scala = platforms_scala.or(images_scala).or(scala).or(only_scala);
        let home = self.home().map(Path::to_owned);
        let java = match env.get("JAVA_HOME") {
            Some(java_home) if java_home.known().is_none() => None,
            _ if home.is_none() => {
                let platform = host.platform.as_ref().filter(|it| it.java.is_some());
                platform.map(|it| Java { home: it.to_string().into(), release: it.java })
            }
            java_home => {
                installed_java([java_home, env.get("PATH")].map(|it| Some(it?.known()?.to_owned())))
            }
        };
        let zone = match env.get("TZ") {
            Some(zone) => zone.known().map(|zone| zone.trim_start_matches(':').to_owned()),
            None => home.as_ref().and_then(|_| host_zone()),
        };
        let is_apaches =
            self.installation.as_ref().is_some_and(|it| it.is_apaches && it.version == version)
                && !version.as_ref().is_some_and(Version::is_vendors);
        Spark { is_apaches, home, version, hint, scala, java, zone }
    }

    /// The version that the user or the file gives, and why it may be wrong.
    fn given_version(
        &self,
        submission: &Submission,
        conf: &Conf,
    ) -> (Option<Version>, Option<&'static str>) {
        let host = &submission.host;
        let image = host.spark.as_ref().filter(|_| !self.options.replaces_image);
        let installed = host
            .platform
            .as_ref()
            .and_then(|it| it.spark.as_ref())
            .or(image.map(|(spark, _)| spark));
        if let Some(spark) = installed.and_then(|it| Version::parse(it)) {
            // A platform that fixes only the line leaves the release to the user.
            let counts = |given: &Version| {
                submission.elsewhere.is_none() || (spark.is_line() && spark.agrees_with(given))
            };
            if !self.options.spark_version.as_ref().is_some_and(counts) {
                return (Some(spark), None);
            }
        }
        let declared =
            submission.spark_version.as_ref().and_then(Text::known).and_then(Version::parse);
        let Some(given) = self.options.spark_version.clone().or(declared) else {
            return (None, None);
        };
        let shims = ["spark.shuffle.manager", "spark.rapids.shims-provider-override"]
            .map(|key| Shim::of_class(conf.known(key)?.trim()));
        let vendors =
            shims.into_iter().flatten().find(|shim| !shim.is_apache() && !given.is_vendors());
        let hint = match vendors {
            // Databricks 13.3 calls itself 3.4.1.
            Some(shim) if shim.spark_version() == given.as_str() => {
                return (Version::parse(&shim.spark_build()), None);
            }
            Some(_) => "Spark is the vendor's build whose shim the launch names",
            None if self.options.spark_version.is_none() => {
                "the image has another Spark than sparkVersion says"
            }
            None => return (Some(given), None),
        };
        if self.trusts_hint { (Some(given), Some(hint)) } else { (None, None) }
    }

    /// The settings beneath the command line.
    pub fn layers(
        &self,
        submission: &Submission,
        command: &Command,
        env: &BTreeMap<String, Text>,
        files: &Files,
    ) -> Layers {
        let mut layers = Layers::default();
        let host = &submission.host;
        let master = host
            .platform
            .as_ref()
            .and_then(|it| it.service.master())
            .map(|it| ("spark.master", it.into()));
        master
            .into_iter()
            .chain(host.defaults.clone())
            .for_each(|(key, value)| layers.add_platforms(key, value));
        layers.add(host.settings.clone(), Source::Cluster);

        let reads_defaults = !submission.is_partial
            && !submission.has_no_defaults
            && (command.option("--properties-file").is_none()
                || command.option("--load-spark-defaults").is_some());
        if reads_defaults {
            self.add_defaults(&mut layers, submission, env);
        }
        for (_, path) in command.properties_files() {
            let here = if files.elsewhere.is_none() { files.absolute(path) } else { None };
            match here.map(|path| self.context.read_file(&path)) {
                Some(Ok(file)) => layers.add(properties::parse(&file), Source::PropertiesFile),
                Some(Err(error)) => {
                    layers.hidden =
                        Some(format!("the properties file {path} cannot be read: {error}"))
                }
                None => {
                    layers.hidden =
                        Some(format!("the properties file {path} cannot be read from here"))
                }
            }
        }
        layers.add(submission.settings.clone(), Source::Entry);
        if submission.code.start != Start::Earlier {
            layers.add(submission.code.settings.clone(), Source::Code);
        }
        let unknown_key = host.settings.iter().any(|it| it.key.known().is_none());
        let unknown_key =
            unknown_key.then(|| "the cluster has settings that we cannot read".to_owned());
        layers.hidden = layers.hidden.or(submission.unseen.clone()).or(unknown_key);
        if submission.is_partial && !submission.has_run {
            layers.hidden = Some("the command that uses this file may set more".to_owned());
        }
        let is_managed = |word: &Word| word.text.with_gaps().contains(MANAGED_SPARK_HOME);
        layers.has_more_elsewhere = submission.is_fragment()
            || submission.code.is_open.is_some()
            || (submission.is_guide && command.option("--master").is_none())
            || (host.platform.is_some() && submission.elsewhere.is_some())
            || (layers.lacks_defaults && submission.args.iter().any(is_managed));
        layers
    }

    fn add_defaults(
        &self,
        layers: &mut Layers,
        submission: &Submission,
        env: &BTreeMap<String, Text>,
    ) {
        if self.installation.is_none() {
            return layers.lacks_defaults = true;
        }
        if submission.writes_to_spark(self.home(), "conf") {
            return layers.hidden =
                Some("the script first writes to Spark's conf folder".to_owned());
        }
        match self
            .conf_folder(submission, env)
            .map(|folder| self.context.read_file(&folder.defaults()))
        {
            Some(Ok(file)) => layers.add(properties::parse(&file), Source::Defaults),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => {}
            Some(Err(error)) => {
                layers.hidden = Some(format!("spark-defaults.conf cannot be read: {error}"))
            }
            None => layers.hidden = Some("the folder of spark-defaults.conf is unknown".to_owned()),
        }
    }
}

/// The JDK asks `/etc/timezone` first, in some releases, so the two must agree.
fn host_zone() -> Option<String> {
    let target = OnDisk(Path::new("/etc/localtime")).link()?;
    let (_, zone) = target.to_str()?.split_once("zoneinfo/")?;
    let named = SourceFile::read(Path::new("/etc/timezone"), "").ok();
    named.is_none_or(|named| named.text().trim() == zone).then(|| zone.to_owned())
}

/// By `JAVA_HOME` and `PATH`, which the launches of a run nearly always share.
fn installed_java(variables: [Option<String>; 2]) -> Option<Java> {
    static FOUND: LazyLock<Memo<[Option<String>; 2], Option<Java>>> = LazyLock::new(Memo::default);
    let [java_home, path] = &variables;
    FOUND.get(variables.clone(), || Java::find(java_home.as_deref(), path.as_deref()))
}
