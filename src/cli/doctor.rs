//! The `doctor` command, and the options that describe a worker.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::Format;
use super::options::{WorkerArgs, current_folder, environment};
use crate::commands::doctor::{self, Examination, Outcome, Subject};
use crate::diagnostic::Severity;
use crate::machine::{MachineFacts, Overrides};
use crate::native::installs::Env;
use crate::report::{self, Finding, Secrets};

const EXAMPLES: &str = "\
Examples:
  rapids-submit doctor
  rapids-submit doctor libnccl.so.2 mpirun ./libkernels.so
  rapids-submit doctor ./solver --gpu \"RTX 4060\" --driver 550.54.15 --processes 16
  rapids-submit doctor --save worker.json /opt/sparkRapidsPlugin";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A path, a library's name (libnccl.so.2), a program on PATH, or a folder of jars
    #[arg(value_name = "NAME")]
    names: Vec<PathBuf>,
    /// How many GPU processes will start on this machine
    #[arg(long, value_name = "N")]
    processes: Option<u32>,
    /// Save this machine's facts, and the folder of each NAME, for `--profile`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The Spark on this machine [default: $SPARK_HOME, else the one on PATH]
    #[arg(long, value_name = "DIR")]
    spark_home: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    worker: WorkerArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // As a path it would lose a slash, and its password would then not be masked.
    if let Some(url) = args.names.iter().find(|name| name.to_string_lossy().contains("://")) {
        bail!("{} is a URL\n  tip: download it, and give its path", url.display());
    }
    let (mut env, cwd): (Env, _) = (environment().collect(), current_folder()?);
    if args.save.is_some() {
        env = doctor::worker_environment(env, args.spark_home.as_deref());
    }
    let node = args.node(&env)?;
    if let Some(file) = &args.save {
        doctor::save(node.clone(), &args.names, &env, &cwd, file)?;
    }
    let examination = Examination { node: Arc::new(node), env: &env, cwd };
    let outcome = examination.run(&args.names, args.processes);
    report::print(&match args.format {
        Format::Human => human(&examination.node, &outcome, args.save.as_deref()),
        Format::Json => json(&examination.node, &outcome)?,
    })?;
    let failed = outcome.diagnostics.iter().any(|finding| finding.severity == Severity::Error);
    Ok(ExitCode::from(u8::from(failed)))
}

impl Args {
    fn node(&self, env: &Env) -> Result<MachineFacts> {
        let overrides = self.worker.overrides();
        let mut node = match (&self.worker.profile, &self.save) {
            (Some(profile), None) => MachineFacts::load(profile)?,
            _ => self.probe(env, &overrides)?,
        };
        overrides.apply(&mut node);
        Ok(node)
    }

    fn probe(&self, env: &Env, overrides: &Overrides) -> Result<MachineFacts> {
        let mut node = MachineFacts::here();
        if overrides.gpu.is_none() || overrides.driver.is_none() {
            node.probe_gpus(env, std::time::Duration::from_secs(8));
        }
        node.probe_software(env, self.spark_home.as_deref());
        if let (Some(home), None) = (&self.spark_home, &node.spark) {
            bail!("{} is not a Spark home: it has no `jars` folder", home.display());
        }
        Ok(node)
    }
}

fn human(node: &MachineFacts, outcome: &Outcome, saved: Option<&Path>) -> String {
    let secrets = Secrets::default();
    let summary =
        report::tally(outcome.diagnostics.iter().filter(|it| it.severity > Severity::Note));
    let saved = saved.map(|file| format!("Saved {}.\n", report::line(&file.to_string_lossy())));
    format!(
        "{}\n{}{}{}Found {summary}.\n",
        doctor::render(node, &outcome.subjects),
        report::diagnostics(&outcome.diagnostics, &secrets),
        report::unchecked(&outcome.unchecked, &secrets),
        saved.unwrap_or_default(),
    )
}

fn json(node: &MachineFacts, outcome: &Outcome) -> Result<String> {
    #[derive(Serialize)]
    struct Body<'a> {
        machine: MachineFacts,
        names: &'a [Subject],
        diagnostics: Vec<Finding>,
        unchecked: &'a [String],
    }
    let secrets = Secrets::default();
    Ok(report::json(&Body {
        machine: MachineFacts { folders: Default::default(), libraries: None, ..node.clone() },
        names: &outcome.subjects,
        diagnostics: outcome.diagnostics.iter().map(|it| Finding::new(it, &secrets)).collect(),
        unchecked: &outcome.unchecked,
    })?)
}
