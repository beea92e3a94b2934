//! The command line. Knows no rule and no Spark behaviour.

mod doctor;
mod editing;
mod env_file;
mod explain;
mod generate;
mod inspect;
mod lint;
mod manual;
mod options;
mod route;
mod rules;
mod target;
mod upgrade;
mod versions;
mod which;
mod wrap;

use std::ffi::OsString;
use std::panic;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use self::route::Route;
use crate::report;

/// The exit status when the tool could not do its job.
const TROUBLE: u8 = 2;

const USAGE: &str = "\
rapids-submit <COMMAND> [OPTIONS]
       rapids-submit [SPARK-SUBMIT OPTIONS] <APPLICATION> [ARGUMENTS]";

const AFTER_HELP: &str = "\
Examples:
  rapids-submit lint submit.sh          check the launches in a script
  rapids-submit lint --fix submit.sh    correct them in place
  rapids-submit generate submit.sh      print the corrected command
  rapids-submit explain driver.log      find out why a job failed
  rapids-submit --master yarn job.py    correct a launch, then start it

Wrapper:
  Given spark-submit's arguments, or run under the name spark-submit, spark-shell,
  pyspark or spark-sql, it checks the launch and hands over to the real launcher.
  RAPIDS_SUBMIT          fix (the default), warn, strict, print or off
  RAPIDS_SUBMIT_TIMEOUT  seconds before the launch goes ahead unchecked (2)

Exit status:
  0  no error
  1  errors, or for `explain`, no cause found
  2  the tool could not do its job";

/// Checks and corrects Spark RAPIDS launches before they run
#[derive(Parser)]
#[command(name = "rapids-submit", bin_name = "rapids-submit", version)]
#[command(override_usage = USAGE, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check every launch in files or folders, or one argument list
    Lint(lint::Args),
    /// Print the corrected command; what changed and why goes to stderr
    Generate(generate::Args),
    /// Show the jar and loader that supply a class, and the copies that it hides
    Which(which::Args),
    /// Say what a jar, a folder of jars or a native library is
    Inspect(inspect::Args),
    /// Check this machine for GPU work, and the named programs, libraries or jars on it
    Doctor(doctor::Args),
    /// Say what happened in a job's log or event log: why it failed, and what stayed on the CPU
    Explain(explain::Args),
    /// Say which plugin jar and libraries fit a launch, or a Spark, GPU and NVIDIA driver
    Versions(versions::Args),
    /// Print the patch that moves a launch to another Spark or plugin
    Upgrade(upgrade::Args),
    /// List the rules, or document one
    Rules(rules::Args),
    /// Print shell completions
    Completions(manual::Completions),
    /// Print the manual page, as roff
    Man,
}

/// The formats of a command that has no others.
#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

pub fn main() -> ExitCode {
    // A panic's own message may quote the user's text, secrets included.
    panic::set_hook(Box::new(|panic| {
        complain(&format!("internal error, please report it: {panic}"))
    }));
    match panic::catch_unwind(|| run(std::env::args_os().collect())) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => match error.downcast_ref::<clap::Error>() {
            Some(usage) => show_usage(usage),
            None => {
                complain(&format!("{error:#}"));
                ExitCode::from(TROUBLE)
            }
        },
        Err(_) => ExitCode::from(TROUBLE),
    }
}

fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let words = match route::route(words)? {
        Route::Wrapper { program, alias, own, args } => {
            return wrap::run(program, alias, own, args);
        }
        Route::Command(words) => words,
    };
    match Cli::try_parse_from(words)?.command {
        Command::Lint(args) => lint::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Which(args) => which::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Versions(args) => versions::run(args),
        Command::Upgrade(args) => upgrade::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man => manual::man(),
    }
}

/// Prints help, the version or a usage error.
fn show_usage(usage: &clap::Error) -> ExitCode {
    if !usage.use_stderr() && report::print(&usage.render().ansi().to_string()).is_ok() {
        return ExitCode::SUCCESS;
    }
    report::eprint(&report::shown(&usage.to_string()));
    ExitCode::from(TROUBLE)
}

/// Says why the tool could not do its job. Lines after the first are advice.
fn complain(message: &str) {
    let message = report::shown(message);
    report::eprint(&format!("error: {message}\n"));
}
