//! The options that say where and how a launch runs, merged with the environment and
//! `rapids-submit.toml`, in that order of precedence.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::env_file;
use crate::catalogue::{self, Platform};
use crate::input::Context;
use crate::launch::{Goal, Launch, Options, Resolver};
use crate::lint::config::{self, Config};
use crate::lint::paths::absolute;
use crate::lint::{Linter, Setup};
use crate::machine::{Gpu, Instance, MachineFacts, Overrides, parse_memory};
use crate::native::Number;
use crate::spark::Version;

const SPARK_HOME: &str = "SPARK_HOME";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Surroundings")]
pub struct Surroundings {
    /// The Spark to check against [default: the one that the launch would use]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    spark_home: Option<PathBuf>,
    /// The Spark version, for a machine with no Spark
    #[arg(long, value_name = "V", env = "RAPIDS_SUBMIT_SPARK_VERSION", value_parser = version)]
    spark_version: Option<Version>,
    /// A managed release, such as emr-7.5.0, dataproc-2.2 or databricks-14.3
    #[arg(long, value_name = "NAME")]
    platform: Option<Platform>,
    /// A variable for the script, on top of your environment; repeatable
    #[arg(long, value_name = "K=V", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// A file of K=V lines; repeatable
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// The script's $1, then its $2...; repeatable
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    arg: Vec<String>,
    /// Where the script is run from [default: the current folder]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    worker: WorkerArgs,
    #[arg(skip)]
    pub goal: Option<Goal>,
    /// The Spark that these options name is one to move to, whatever the launch runs on now.
    #[arg(skip)]
    pub is_destination: bool,
}

/// Builds each [`Setup`] once. They share their jars.
pub struct Setups<'a> {
    surroundings: &'a Surroundings,
    resolver: Arc<Resolver>,
    by_config: HashMap<Option<PathBuf>, Arc<Setup>>,
}

impl<'a> Setups<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Self {
        let resolver = Arc::<Resolver>::default();
        // The jars' indexes last until the process ends, which frees them faster.
        std::mem::forget(resolver.clone());
        Self { surroundings, resolver, by_config: HashMap::new() }
    }

    /// For a launch that is in no file.
    pub fn here(&mut self) -> Result<Arc<Setup>> {
        self.for_path(&self.surroundings.cwd()?)
    }

    /// For a file or folder, by its [`absolute`] path.
    pub fn for_path(&mut self, path: &Path) -> Result<Arc<Setup>> {
        let found = config::nearest(path);
        if let Some(setup) = self.by_config.get(&found) {
            return Ok(setup.clone());
        }
        let config = found.as_deref().map(Config::load).transpose()?.unwrap_or_default();
        let setup = Arc::new(self.surroundings.setup(config, &self.resolver)?);
        self.by_config.insert(found, setup.clone());
        Ok(setup)
    }
}

impl Surroundings {
    pub fn names_spark(&self) -> bool {
        self.spark_home.is_some() || self.spark_version.is_some() || self.platform.is_some()
    }

    /// Refuses a destination that the launch's own file overrules.
    pub fn ensure_heeded(&self, launch: &Launch) -> Result<()> {
        let Some(elsewhere) = launch.submission.elsewhere.as_ref().filter(|_| self.is_destination)
        else {
            return Ok(());
        };
        if let Some(own) = &launch.submission.host.platform {
            if let Some(asked) = &self.platform
                && (asked.service, &asked.release) != (own.service, &own.release)
            {
                bail!("the file names {own}, not {asked}: change the release there first");
            }
            if let Some((asked, fixed)) =
                self.spark_version.as_ref().zip(launch.spark.version.as_ref())
                && !asked.agrees_with(fixed)
            {
                bail!(
                    "{own} comes with Spark {fixed}, not {asked}: first change the file to a release that has Spark {asked}"
                );
            }
        }
        ensure!(
            self.spark_home.is_none() || self.spark_version.is_some() || self.platform.is_some(),
            "--spark-home does not count, since {elsewhere}: pass --spark-version"
        );
        Ok(())
    }

    /// Absolute.
    pub fn cwd(&self) -> Result<PathBuf> {
        self.cwd.clone().map_or_else(current_folder, Ok)
    }

    fn setup(&self, config: Config, resolver: &Arc<Resolver>) -> Result<Setup> {
        let cwd = self.cwd()?;
        let mut env = self.variables(&config, &cwd)?;
        let mut options = Options {
            spark_home: self.spark_home.clone(),
            spark_version: self.spark_version.clone(),
            replaces_image: self.is_destination && self.spark_version.is_some(),
            platform: self
                .platform
                .clone()
                .map_or_else(|| configured("platform", &config.platform), |it| Ok(Some(it)))?,
            worker: self.worker.node(&config)?.map(Arc::new),
            goal: self.goal.clone(),
            ..Options::default()
        };
        let names_home = env.get(SPARK_HOME).is_some_and(|home| !home.is_empty());
        if !names_home && options.spark_home.is_none() && options.spark_version.is_none() {
            // One file serves every machine of a team, and only some of them have that Spark.
            options.spark_home = config.spark_home.filter(|home| home.is_dir());
            if options.spark_home.is_none() {
                let configured = config.spark_version.as_deref().map(version).transpose();
                options.spark_version =
                    configured.context("bad spark-version in rapids-submit.toml")?;
            }
        }
        if !names_home && let Some(home) = options.spark_home.as_ref() {
            env.insert(SPARK_HOME.to_owned(), home.display().to_string());
        }
        let args = (!self.arg.is_empty()).then(|| self.arg.clone());
        let context = Context { env, args, cwd, ..Context::default() };
        let linter = Linter { resolver: resolver.clone(), options, context, levels: config.rules };
        Ok(Setup::new(linter, config.excluded, config.baseline))
    }

    fn variables(&self, config: &Config, cwd: &Path) -> Result<BTreeMap<String, String>> {
        let mut env: BTreeMap<_, _> =
            config.env.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        env.extend(environment());
        for path in &self.env_file {
            env = env_file::load(path, &env, cwd)?;
        }
        env.extend(self.env.iter().cloned());
        Ok(env)
    }
}

/// Our own variables. One that is not UTF-8 is left out, and so stays unknown.
pub fn environment() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot tell the current folder")
}

pub fn folder(text: &str) -> Result<PathBuf> {
    ensure!(Path::new(text).is_dir(), "there is no such folder");
    Ok(absolute(Path::new(text))?)
}

fn version(text: &str) -> Result<Version> {
    Version::parse(text).ok_or_else(|| anyhow!("expected a version such as 3.5.1"))
}

pub fn release(text: &str) -> Result<catalogue::Version> {
    catalogue::Version::parse(text).ok_or_else(|| anyhow!("expected a release such as 25.04.0"))
}

fn configured<T: std::str::FromStr<Err = String>>(
    key: &str,
    value: &Option<String>,
) -> Result<Option<T>> {
    value
        .as_deref()
        .map(str::parse)
        .transpose()
        .map_err(|why| anyhow!("bad {key} in {}: {why}", config::FILE_NAME))
}

fn assignment(text: &str) -> Result<(String, String)> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = pair.ok_or_else(|| anyhow!("expected NAME=VALUE"))?;
    Ok((name.to_owned(), value.to_owned()))
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Worker facts")]
pub struct WorkerArgs {
    /// A worker's facts, saved there by `doctor --save FILE`
    #[arg(long, value_name = "FILE", env = "RAPIDS_SUBMIT_PROFILE")]
    pub profile: Option<PathBuf>,
    /// The workers' instance type, such as g5.4xlarge
    #[arg(long, value_name = "TYPE")]
    instance: Option<Instance>,
    /// The workers' GPU: T4, "RTX 4060", sm_89...
    #[arg(long, value_name = "MODEL")]
    gpu: Option<Gpu>,
    /// How many GPUs a worker has
    #[arg(long, value_name = "N")]
    gpus: Option<u32>,
    /// The workers' NVIDIA driver, such as 550.54.15
    #[arg(long, value_name = "VERSION")]
    driver: Option<Number>,
    /// How many cores a worker has
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cores: Option<u32>,
    /// How much memory a worker has, such as 64g
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
}

impl WorkerArgs {
    /// The worker that these options and the configuration file describe.
    pub fn node(&self, config: &Config) -> Result<Option<MachineFacts>> {
        let profile = self.profile.as_ref().or(config.profile.as_ref());
        let mut facts = profile.map(|path| MachineFacts::load(path)).transpose()?;
        if self.profile.is_none()
            && let Some(instance) = configured::<Instance>("instance", &config.instance)?
        {
            facts = instance.facts().over(facts);
        }
        Ok(self.overrides().over(facts))
    }

    pub fn overrides(&self) -> Overrides {
        let instance = self.instance.as_ref().map(Instance::facts).unwrap_or_default();
        Overrides {
            gpu: self.gpu.clone().or(instance.gpu),
            gpus: self.gpus.or(instance.gpus),
            driver: self.driver.clone(),
            cores: self.cores.or(instance.cores),
            memory_mib: self.memory.or(instance.memory_mib),
        }
    }
}
