//! The `lint` command.

use std::collections::hash_map::{Entry, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::options::{Setups, Surroundings};
use super::{TROUBLE, complain, target};
use crate::diagnostic::{Safety, Severity};
use crate::fix::Scope;
use crate::lint::{Linter, Plan, Readers, Run, drop_repeats, paths};
use crate::report::{self, Baseline, FileReport};

const EXAMPLES: &str = "\
Examples:
  rapids-submit lint                              every launch under this folder
  rapids-submit lint --diff submit.sh             see what --fix would change
  rapids-submit lint --spark-version 3.5.1 --strict --format sarif jobs/
  rapids-submit lint -- --master yarn --jars rapids.jar job.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scripts, programs, notebooks, manifests, guides or folders; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// spark-submit's arguments, in place of a file
    #[arg(last = true, value_name = "ARGS", conflicts_with = "paths")]
    launch: Vec<OsString>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Apply the safe fixes in place
    #[arg(long)]
    fix: bool,
    /// Show the edits that --fix would make, and change nothing
    #[arg(long)]
    diff: bool,
    /// Include fixes that change what the job does
    #[arg(long)]
    unsafe_fixes: bool,
    /// Fail on warnings and unchecked parts too
    #[arg(long)]
    strict: bool,
    /// Treat named files as if met in a folder, and pass when none holds a launch
    #[arg(long)]
    allow_no_launch: bool,
    /// Report only the findings that are not in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all of today's findings, by writing them to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff"])]
    write_baseline: Option<PathBuf>,
    /// Read standard input as if it were this file
    #[arg(long, value_name = "NAME", conflicts_with = "launch")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    surroundings: Surroundings,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let edits = args.fix || args.diff;
    ensure!(
        !edits || args.launch.is_empty(),
        "--fix and --diff edit files\n  tip: `rapids-submit generate -- ARGS` corrects an argument list"
    );
    ensure!(
        !args.diff || matches!(args.format, Format::Human | Format::Json),
        "--diff prints a patch, so its only other format is json"
    );
    let mut setups = Setups::new(&args.surroundings);
    let mut run = Run::default();
    run.is_lenient = args.allow_no_launch;
    if !args.launch.is_empty() {
        let linter = setups.here()?.linter.clone();
        run.files.push((linter.clone(), target::check_arguments(&linter, &args.launch)));
    } else {
        args.stdin_filename.as_deref().inspect(|name| paths::pipe_as(name));
        let default = if args.stdin_filename.is_some() { paths::STDIN } else { "." }.into();
        for path in args.paths.iter().chain(args.paths.is_empty().then_some(&default)) {
            run.add(path, &mut |path| match path {
                Some(path) => setups.for_path(path),
                None => setups.here(),
            })?;
        }
    }
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let mut plan = if edits { Plan::new(&run, safety) } else { Plan::default() };
    let (linters, mut files): (Vec<_>, Vec<_>) =
        run.files.into_iter().map(|(linter, linted)| (linter, FileReport::from(linted))).unzip();
    let mut output = None;
    if args.diff {
        output = Some(report::preview(&plan, &mut files));
    } else if args.fix {
        run.troubles.extend(plan.save());
        report::check_again(&plan, &linters, &mut files);
        report::describe_plan("fixed", &plan, &mut files);
        output = plan.piped();
    }
    drop_repeats(files.iter_mut().map(|file| &mut file.linted));
    let accepted = sift(&args, &mut setups, &mut files)?;
    let findings = render(&args, &files, &linters, run.troubles.is_empty(), output.as_deref())?;
    match output {
        Some(bytes) if !(args.diff && args.format == Format::Json) => {
            report::print_bytes(&bytes)?;
            if !args.diff {
                // Only input past the size limit has a rest.
                std::io::copy(&mut std::io::stdin(), &mut std::io::stdout())?;
            }
            report::eprint(&findings);
        }
        _ => report::print(&findings)?,
    }
    if accepted > 0 {
        report::eprint(&format!("The baseline accepts {}.\n", report::count(accepted, "finding")));
    }
    run.troubles.iter().for_each(|trouble| complain(&report::line(trouble)));
    let status = if run.troubles.is_empty() { status(&args, &files) } else { TROUBLE };
    // Exiting frees a folder's launches faster than dropping them does.
    std::mem::forget(files);
    Ok(status.into())
}

/// Writes the baseline if that is asked for, and takes out what it accepts. Returns how much that is.
fn sift(args: &Args, setups: &mut Setups, files: &mut [FileReport]) -> Result<usize> {
    if let Some(path) = &args.write_baseline {
        Baseline::write(path, files)?;
    }
    let (mut baselines, mut accepted) = (HashMap::new(), 0);
    for file in files {
        let setup = match file.linted.file.path() {
            Some(path) => setups.for_path(path)?,
            None => setups.here()?,
        };
        let Some(path) =
            args.write_baseline.as_ref().or(args.baseline.as_ref()).or(setup.baseline.as_ref())
        else {
            continue;
        };
        let baseline = match baselines.entry(path.clone()) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(Baseline::load(path)?),
        };
        accepted += baseline.sift(file);
    }
    Ok(accepted)
}

fn status(args: &Args, files: &[FileReport]) -> u8 {
    if files.iter().any(|file| file.linted.has(Severity::Error)) {
        return 1;
    }
    let is_strictly_clean =
        |file: &FileReport| !file.linted.has(Severity::Warning) && file.linted.is_fully_checked();
    let fails = args.strict && !files.iter().all(is_strictly_clean);
    if fails && matches!(args.format, Format::Human | Format::Concise) {
        report::eprint("--strict fails on warnings and unchecked parts.\n");
    }
    fails.into()
}

fn render(
    args: &Args,
    files: &[FileReport],
    linters: &[Arc<Linter>],
    succeeded: bool,
    output: Option<&[u8]>,
) -> Result<String> {
    Ok(match args.format {
        Format::Human if files.is_empty() => String::new(),
        Format::Human if args.diff => report::summary(files),
        Format::Human => report::findings(files) + &report::summary(files),
        Format::Concise => report::concise(files),
        Format::Json => report::document(files, if args.diff { output } else { None })?,
        Format::Sarif => {
            let readers = Readers::of(files.iter().map(|file| &file.linted));
            report::sarif(files, succeeded, |index| {
                let scope = Scope {
                    objection: &|file, found| readers.objection(index, file, found),
                    ..Scope::ANY_FILE
                };
                linters[index].edits(&files[index].linted, &scope)
            })?
        }
        Format::Github => {
            report::unchecked_parts(files).iter().for_each(|part| report::say("unchecked", part));
            report::annotations(files)
        }
    })
}
