//! `explain`: what happened in a job, from its logs.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::Format;
use super::options::Surroundings;
use super::target;
use crate::commands::explain::{self, Scanner};
use crate::lint::paths::{self, STDIN};
use crate::report::{self, Secrets};
use crate::source::open_regular;
use crate::spark::logs;

const EXAMPLES: &str = "\
Examples:
  rapids-submit explain driver.log $SPARK_HOME/work/app-20260302091501-0007
  yarn logs -applicationId application_1772_0042 | rapids-submit explain
  rapids-submit explain /spark-events/eventlog_v2_app-20260302091501-0007
  rapids-submit explain --launch submit.sh driver.log";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Logs or event logs, packed or not, or folders such as a worker's `work` [default: standard input]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The script that produced the log, to turn a guess into a fix
    #[arg(long, value_name = "FILE")]
    launch: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, value_name = "F")]
    format: Format,
    #[command(flatten)]
    surroundings: Surroundings,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    if args.logs.is_empty() {
        let example = "rapids-submit explain driver.log";
        ensure!(!io::stdin().is_terminal(), "name a log or pipe one in, as in `{example}`");
        args.logs.push(STDIN.into());
    }
    let is_stdin = |path: &PathBuf| path == Path::new(STDIN);
    ensure!(
        !(args.launch.iter().any(is_stdin) && args.logs.iter().any(is_stdin)),
        "standard input cannot be both the log and the launch"
    );
    let launch = args.launch.map(|path| target::check_one_file(&args.surroundings, &path));
    let launch = launch.transpose()?;

    let mut scanner = Scanner::default();
    let mut found = 0;
    for path in &args.logs {
        found +=
            read(&mut scanner, path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let names = "stderr, stdout, *.log or *.gz";
    ensure!(found > 0, "{} holds no readable log, such as {names}", args.logs[0].display());
    let mut explanation = scanner.finish().explanation();
    let secrets = launch.as_ref().map(|(_, linted)| Secrets::of(linted)).unwrap_or_default();
    if let Some((setup, linted)) = &launch {
        explanation.join(&setup.linter, linted, &secrets);
    }
    report::print(&match args.format {
        Format::Human => explain::human(&explanation, &secrets),
        Format::Json => explain::json(&explanation, &secrets)?,
    })?;
    Ok(if explanation.causes.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Returns how many logs it read. One bad file in a folder does not stop the others.
fn read(scanner: &mut Scanner, path: &Path) -> io::Result<usize> {
    if path == Path::new(STDIN) {
        return read_log(scanner, Path::new("<stdin>"), io::stdin().lock()).map(|()| 1);
    }
    if !path.is_dir() {
        return read_log(scanner, path, open(path)?).map(|()| 1);
    }
    let read = logs::under(path).map(|found| {
        let log = found?;
        let read = open(&log).and_then(|file| read_log(scanner, &log, file));
        read.with_context(|| log.display().to_string())
    });
    Ok(read
        .filter_map(|read| {
            read.map_err(|error| report::say("warning", &format!("skipped {error:#}"))).ok()
        })
        .count())
}

/// A log that breaks off, as one still being written does, is explained as far as it goes.
fn read_log(scanner: &mut Scanner, path: &Path, bytes: impl Read) -> io::Result<()> {
    logs::each_in(bytes, &mut |entry, log| {
        let name = paths::name(&entry.map_or(path.to_owned(), |entry| path.join(entry)));
        if let Err(error) = scanner.read(&name, log) {
            report::say("warning", &format!("{name} could not be read to its end: {error}"));
        }
    })
}

/// A shell's `<(command)` is a pipe that has a writer, so unlike a named pipe it cannot block.
fn open(path: &Path) -> io::Result<File> {
    let is_inherited =
        ["/dev/fd", "/dev/stdin", "/proc/self/fd"].iter().any(|dir| path.starts_with(dir));
    if is_inherited { File::open(path) } else { open_regular(path) }
}
