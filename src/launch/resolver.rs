//! Turns a submission into a launch: finds its Spark, reads its files, and applies precedence.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::command::Command;
use super::files::{Files, Machine};
use super::memo::Memo;
use super::open_jars::Named;
use super::site::Site;
use super::{Launch, Location, failures, guide, native, unseen};
use crate::catalogue::Kind;
use crate::input::python::Run;
use crate::input::{Context, Program, Start, Submission, Word};
use crate::jvm::internal_name;
use crate::launch::native::NativeCheck;
use crate::launch::open_jars::OpenJars;
use crate::launch::{ClassPaths, Cluster, Conf, DeployMode, Options, Provenance, Settings};
use crate::source::Text;
use crate::spark::arguments::ApplicationKind;
use crate::spark::{self, ConfFolder, Installation, Version, YarnSite};

/// Remembers every jar and installation that it has read.
#[derive(Default)]
pub struct Resolver {
    libraries: OpenJars,
    installations: Memo<PathBuf, Option<Installation>>,
    yarn_sites: Memo<Vec<PathBuf>, Arc<YarnSite>>,
}

impl Resolver {
    pub fn resolve(
        &self,
        mut submission: Submission,
        context: &Context,
        options: &Options,
    ) -> Launch {
        join_program(&mut submission, context);
        if let Some(platform) = &options.platform
            && (submission.host.platform.as_ref())
                .is_none_or(|own| own.service == platform.service && own.release.is_none())
        {
            submission.host.platform = Some(platform.clone());
            let brings_plugin = submission
                .argv()
                .iter()
                .any(|word| word.text.with_gaps().contains("rapids-4-spark"));
            if !brings_plugin {
                submission.host.jars.extend(platform.plugin_jar().map(Text::from));
            }
        }
        let of_instance = || submission.host.worker.as_ref()?.facts().over(None).map(Arc::new);
        let options =
            &Options { worker: options.worker.clone().or_else(of_instance), ..options.clone() };
        let site = Site {
            context,
            options,
            installation: self.installation(&submission, options),
            trusts_hint: true,
        };
        let launch = self.resolve_at(&site, submission);
        let (Some(home), Some(why)) =
            (&launch.spark.home, site.why_not_the_submitters(&launch, &launch.failures))
        else {
            return launch;
        };
        let mut elsewhere =
            self.resolve_at(&Site { installation: None, ..site }, launch.submission.clone());
        let home = home.display();
        elsewhere.unchecked.insert(0, format!("this machine's files and its Spark in {home}, since {why}; pass --spark-home if they count"));
        elsewhere
    }

    fn resolve_at(&self, site: &Site, submission: Submission) -> Launch {
        let (env, mut unchecked) = site.environment(&submission);
        let (cwd, elsewhere) = (submission.cwd.clone(), submission.elsewhere.clone());
        let files = Files {
            libraries: &self.libraries,
            worker: site.options.worker.as_deref(),
            cwd: cwd.as_deref(),
            spark_version: None,
            elsewhere: elsewhere.as_deref(),
            may_appear: site.why_files_may_appear(&submission),
        };
        let settings = self.settings(site, submission, env, &files);
        let files = Files {
            spark_version: settings.forced_shim().map(|shim| shim.spark_build()).or(settings
                .spark
                .version
                .as_ref()
                .map(Version::to_string)),
            ..files
        };
        let paths = ClassPaths::of(settings, &files);
        let (failures, unfollowed) = failures::find(&paths);
        let native_checks = native::checks(&paths);
        unchecked.extend(unseen::lines(&paths).into_iter().chain(unfollowed));
        unchecked.extend(native_checks.iter().flat_map(NativeCheck::unjudged));
        let mut seen = HashSet::new();
        unchecked.retain(|line| seen.insert(line.clone()) && !paths.command.is_query());
        let (as_written, on_any_spark) =
            (self.as_written(site, &paths), self.on_any_spark(site, &paths));
        Launch {
            paths,
            failures,
            native_checks: native_checks.into(),
            as_written,
            on_any_spark,
            unchecked,
        }
    }

    fn settings(
        &self,
        site: &Site,
        submission: Submission,
        env: BTreeMap<String, Text>,
        files: &Files,
    ) -> Settings {
        let command = Command::parse(&submission, &|command, word| may_run(command, word, files));
        let mut conf = Conf::resolve(
            &command,
            site.layers(&submission, &command, &env, files),
            &submission.code,
            &env,
        );
        if submission.is_guide {
            guide::forget_placeholders(&mut conf);
        }
        let cluster = Cluster::of(&conf, &submission);
        let yarn = if cluster == Cluster::Yarn { self.yarn_site(&submission, &env) } else { None };
        let (spark, deploy_mode) = (site.spark(&submission, &env, &conf), DeployMode::of(&conf));
        let (worker, is_live) = (site.options.worker.clone(), site.options.is_wrapper);
        Settings {
            submission,
            command,
            conf,
            cluster,
            deploy_mode,
            spark,
            env,
            worker,
            goal: site.options.goal.clone(),
            is_live,
            yarn,
        }
    }

    fn as_written(&self, site: &Site, meant: &Settings) -> Option<Box<Launch>> {
        meant.command.options.iter().find(|option| option.misplaced)?;
        let args = meant.submission.args[..=meant.command.application?].to_vec();
        Some(Box::new(self.resolve_at(site, Submission { args, ..meant.submission.clone() })))
    }

    fn on_any_spark(&self, site: &Site, hinted: &Settings) -> Option<Box<Launch>> {
        hinted.spark.hint?;
        Some(Box::new(
            self.resolve_at(
                &Site { trusts_hint: false, ..site.clone() },
                hinted.submission.clone(),
            ),
        ))
    }

    /// `SPARK_HOME` beats the place of the script that was called (bin/spark-submit, 3.5).
    fn installation(&self, submission: &Submission, options: &Options) -> Option<Installation> {
        if submission.elsewhere.is_some() {
            return None;
        }
        let cwd = submission.cwd.clone().unwrap_or_default();
        let home = match (
            &options.spark_home,
            submission.env.get("SPARK_HOME").filter(|home| !home.is_empty()),
        ) {
            (Some(home), _) => home.clone(),
            (None, Some(home)) => cwd.join(home.known()?),
            (None, None) => match submission.launcher.text.known()? {
                path if path.contains('/') && !path.ends_with("rapids-submit") => {
                    spark::find_home(&cwd.join(path))?
                }
                name => {
                    let name = if name.ends_with("rapids-submit") {
                        submission.program.name()
                    } else {
                        name
                    };
                    let path = submission.env.get("PATH")?.known()?;
                    spark::find_on_path(name, path)
                        .find_map(|launcher| spark::find_home(&launcher))?
                }
            },
        };
        let home: PathBuf = std::path::absolute(home).ok()?.components().collect();
        let read = || {
            Installation::read_with(&home, |jar, entry| {
                self.libraries.open(jar, Named::WithItsFolder).ok()?.jar.read_text(entry)
            })
        };
        self.installations.get(home.clone(), read)
    }

    /// Spark puts these folders on its class path, in this order.
    fn yarn_site(
        &self,
        submission: &Submission,
        env: &BTreeMap<String, Text>,
    ) -> Option<Arc<YarnSite>> {
        let folders =
            [ConfFolder::VARIABLE, "HADOOP_CONF_DIR", "YARN_CONF_DIR"].map(|name| env.get(name));
        if submission.elsewhere.is_some() || folders[1..].iter().all(Option::is_none) {
            return None;
        }
        let cwd = submission.cwd.clone().unwrap_or_default();
        let folders = folders.into_iter().flatten().map(|folder| Some(cwd.join(folder.known()?)));
        let folders: Vec<_> = folders.collect::<Option<_>>()?;
        Some(self.yarn_sites.get(folders.clone(), || Arc::new(YarnSite::read(&folders))))
    }
}

/// Adds what a Python application sets in its code, if it is here to be read.
fn join_program(launch: &mut Submission, context: &Context) {
    let is_joinable = launch.program == Program::SparkSubmit
        && launch.code.file.is_none()
        && launch.elsewhere.is_none()
        && !launch.is_guide;
    let application =
        is_joinable.then(|| Command::parse(launch, &|_, _| true).application).flatten();
    let path = application
        .and_then(|at| Some(Location::of(&launch.args[at].text).path()?.known()?.to_owned()));
    let path = path
        .filter(|path| path.ends_with(".py"))
        .zip(launch.cwd.as_ref())
        .map(|(path, cwd)| cwd.join(path));
    let Some(Ok(file)) = path.map(|path| context.read_file(&path)) else { return };
    let run = Run {
        context,
        env: launch.env.clone(),
        cwd: launch.cwd.clone(),
        start: Start::Earlier,
        has_session: false,
    };
    match run.under_submit(&file) {
        Ok(code) => launch.code = code,
        Err(why) => launch.unchecked.push(why),
    }
}

/// Whether Spark might run the first of these words as the application, so that it must not be read as a slip.
fn may_run(command: &Command, rest: &[Word], files: &Files) -> bool {
    let word = &rest[0].text;
    let has_more_options = rest
        .get(1)
        .is_some_and(|next| spark::arguments::option_of(next.text.with_gaps()).is_some());
    if ApplicationKind::of(word) != ApplicationKind::Jar {
        return true;
    }
    let entry = files.entry(
        word.clone(),
        files.path_of_uri(word),
        Provenance::Application,
        Machine::Submitter,
    );
    match (command.value("--class"), entry.library()) {
        (Some(class), _) if class.known().is_none() => {
            entry.artifact().is_some_and(|jar| jar.kind == Kind::OTHER)
        }
        (Some(class), _) => {
            let class = internal_name(class.with_gaps());
            let listed = command.value("--jars").into_iter().flat_map(|list| list.split(','));
            let holds_class = |jar: Text| {
                files
                    .entry(
                        jar.clone(),
                        files.path_of_uri(&jar),
                        Provenance::Application,
                        Machine::Submitter,
                    )
                    .supplies(&class)
            };
            entry.supplies(&class) || (!has_more_options && listed.into_iter().any(holds_class))
        }
        (None, library) => library.is_some_and(|library| library.main_class().is_some()),
    }
}
