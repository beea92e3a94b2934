//! The `generate` command.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::editing::Editing;
use super::options::{Setups, Surroundings, current_folder, release};
use super::target;
use crate::catalogue::Version;
use crate::commands::generate::{self, Form, Generated, Options, Template, WholeFile};
use crate::diagnostic::{Diagnostic, Safety, Severity};
use crate::fix::Checked;
use crate::input::{Start, may_hold_launch};
use crate::launch::{Aim, Goal};
use crate::lint::paths::STDIN;
use crate::lint::{Linted, Linter, Setup, paths, walk};
use crate::report::{self, FileReport, Secrets};

const EXAMPLES: &str = "\
Examples:
  rapids-submit generate submit.sh
  rapids-submit generate --format k8s submit.sh > job.yaml
  rapids-submit generate --master spark://head:7077 --jars cudf.jar,rapids.jar job.py
  rapids-submit generate --tune --gpu T4 --gpus 1 --cores 16 --memory 64g --diff submit.sh
  rapids-submit generate --explain-only --spark-version 3.5.5 submit.sh";

const NEEDS: &str = "name a script, pipe one in, or give spark-submit's arguments. For example:
  rapids-submit generate submit.sh
  rapids-submit generate -- --master spark://head:7077 --jars cudf.jar,rapids.jar job.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that holds the launch [default: piped input, else the one launch in this folder]
    file: Option<PathBuf>,
    /// spark-submit's arguments, in place of a file
    #[arg(last = true, value_name = "ARGS", conflicts_with = "file")]
    launch: Vec<OsString>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Render with your own handlebars template
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    template: Option<PathBuf>,
    /// Size the job for the workers, and add what a GPU launch needs
    #[arg(long, group = "goal")]
    tune: bool,
    /// A trial that needs no GPU, and makes the plugin log what would run on one
    #[arg(long, group = "goal")]
    explain_only: bool,
    /// The release of the plugin to add to a launch that has none [default: the newest that fits]
    #[arg(long, value_name = "V", requires = "goal", value_parser = release)]
    plugin: Option<Version>,
    /// Make the changes in the file itself
    #[arg(long, requires = "file", conflicts_with_all = ["template", "classpath"])]
    fix: bool,
    /// Show the edits that --fix would make, and change nothing
    #[arg(long, requires = "file", conflicts_with_all = ["template", "classpath"])]
    diff: bool,
    /// When to put the plugin's jars on the driver's and the executors' class paths
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    classpath: ClassPath,
    /// Include fixes that change what the job does
    #[arg(long)]
    unsafe_fixes: bool,
    #[command(flatten)]
    surroundings: Surroundings,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Command,
    Script,
    Defaults,
    K8s,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
enum ClassPath {
    #[default]
    Auto,
    Always,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let aim = args.tune.then_some(Aim::Tune).or(args.explain_only.then_some(Aim::Trial));
    args.surroundings.goal = aim.map(|aim| Goal { aim, plugin: args.plugin.clone() });
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    if (args.fix || args.diff)
        && let Some(file) = &args.file
    {
        let format = match args.format {
            Format::Command => super::Format::Human,
            Format::Json => super::Format::Json,
            _ => bail!(
                "--fix and --diff keep the file's own form, so their only other format is json"
            ),
        };
        return Editing { safety, writes: !args.diff, format }.run(&args.surroundings, file);
    }
    let template = match &args.template {
        Some(path) => Some(Template::from_file(path)?),
        None => args.format.built_in().map(Template::built_in),
    };
    let (setup, original) = match (&args.file, args.launch.is_empty()) {
        (None, true) => unnamed_launch(&args.surroundings)?,
        _ => target::check(&args.surroundings, args.file.as_deref(), &args.launch)?,
    };
    let linter = &setup.linter;
    if !args.launch.is_empty() {
        refuse_dag(&original, linter)?;
    }
    target::refuse_obstacles(&original)?;
    let options = Options {
        safety,
        class_path_always: args.classpath == ClassPath::Always,
        format: args.format.built_in().unwrap_or(generate::Format::Command),
    };
    let submissions = original.jobs().map(|launch| launch.submission.clone());
    let generated =
        submissions.map(|one| generate::correct(one, &options, &|one| linter.check(one)));
    let generated: Vec<_> = generated.collect();
    let form = match (&args.template, args.format.built_in()) {
        (None, Some(format)) => Form::of(&generated, format, &linter.context)?,
        _ => Form::Launches,
    };
    if let Form::WholeFile(why) = form {
        let whole = WholeFile::of(&original.file, linter, &options)?;
        return print_whole(original, whole, &generated, &why);
    }
    let rendered =
        template.map(|template| template.render(&generated, &linter.context)).transpose()?;

    let (repaired, mistakes) = mistakes_in_file(&original);
    let explanations = generated.iter().flat_map(|one| &one.explanations);
    let notes = rendered.iter().flat_map(|rendered| &rendered.notes);
    let remarks: Vec<_> = explanations.chain(notes).cloned().collect();
    let mut file = corrected(original, generated, mistakes);
    report::eprint(&report::fixed("fixed", &repaired, &file.secrets));
    say_once(&remarks, &file.secrets);
    file.fixed.splice(..0, repaired);
    let files = [file];
    match rendered {
        Some(rendered) => {
            report::print_bytes(rendered.text.as_bytes())?;
            report::eprint(&report::findings(&files));
        }
        None => report::print(&report::document(&files, None)?)?,
    }
    Ok(u8::from(files[0].linted.has(Severity::Error)).into())
}

/// After one of spark-submit's options a file is the application, which a DAG cannot be.
fn refuse_dag(arguments: &Linted, linter: &Linter) -> Result<()> {
    let path = arguments.launches().find_map(|launch| launch.application()?.known());
    let Some(path) = path.filter(|path| path.ends_with(".py")) else { return Ok(()) };
    let file = paths::read(&linter.context.cwd.join(path)).ok();
    let Some(file) = file.filter(|file| file.text().contains("airflow.")) else { return Ok(()) };
    let linted = linter.lint_file(&file);
    if !linted.checked.is_empty() && linted.launches().all(|it| it.submission.elsewhere.is_some()) {
        bail!(
            "{} is an Airflow DAG, and these arguments would submit it as the application\n  tip: name it with none of spark-submit's options, or give the application that its task runs",
            report::line(path)
        );
    }
    Ok(())
}

fn print_whole(
    original: Linted,
    whole: WholeFile,
    generated: &[Generated],
    why: &str,
) -> Result<ExitCode> {
    let mut file = FileReport::from(original);
    file.replace(whole.linted);
    report::describe("fixed", &whole.applied, &whole.skipped, &file.secrets);
    let advice = generated
        .iter()
        .flat_map(|one| one.explanations.iter().filter(|line| !one.is_about_a_fix(line)));
    let whole_file = format!("this is the whole file, since {why}");
    say_once(advice.chain([&whole_file]), &file.secrets);
    report::print_bytes(file.linted.file.bytes())?;
    let files = [file];
    report::eprint(&report::findings(&files));
    Ok(u8::from(files[0].linted.has(Severity::Error)).into())
}

/// Branches and loop turns mostly share their changes.
fn say_once<'a>(remarks: impl IntoIterator<Item = &'a String>, secrets: &Secrets) {
    let mut seen = BTreeSet::new();
    for remark in remarks.into_iter().filter(|line| seen.insert(*line)) {
        report::eprint(&(secrets.line(remark) + "\n"));
    }
}

impl Format {
    /// `None` for JSON, which has no template.
    fn built_in(self) -> Option<generate::Format> {
        match self {
            Self::Command => Some(generate::Format::Command),
            Self::Script => Some(generate::Format::Script),
            Self::Defaults => Some(generate::Format::Defaults),
            Self::K8s => Some(generate::Format::K8s),
            Self::Json => None,
        }
    }
}

/// The mistakes in the file's own syntax: those with a repair, and the rest. The corrected launch
/// is the one that the file meant, so the former are cured.
fn mistakes_in_file(linted: &Linted) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let in_file = linted.diagnostics.iter().filter(|found| linted.launch_of(found).is_none());
    in_file.cloned().partition(|found| found.fix.is_some())
}

fn corrected(original: Linted, generated: Vec<Generated>, mistakes: Vec<Diagnostic>) -> FileReport {
    let (mut checked, mut fixed) = (Vec::new(), Vec::new());
    for Generated { launch, applied, remaining, .. } in generated {
        fixed.extend(applied);
        checked.push(Checked { launch, diagnostics: remaining });
    }
    let linted = Linted::new(original.file.clone(), checked, mistakes, original.unchecked.clone());
    let mut report = FileReport::from(original);
    report.replace(linted);
    FileReport { fixed, ..report }
}

/// Piped input, else the one launch in the current folder.
fn unnamed_launch(surroundings: &Surroundings) -> Result<(Arc<Setup>, Linted)> {
    let mut setups = Setups::new(surroundings);
    if !io::stdin().is_terminal() {
        let piped = paths::read(Path::new(STDIN))?;
        if !piped.text().trim().is_empty() {
            let setup = setups.here()?;
            let linted = target::with_launch(setup.linter.lint_file(&piped))?;
            return Ok((setup, linted));
        }
    }
    let mut found = launches_here(&mut setups, Some(1))?;
    if found.is_empty() {
        found = launches_here(&mut setups, None)?;
    }
    let launches = found.iter().flat_map(|(_, linted)| linted.launches());
    let places: BTreeSet<_> = launches.map(|launch| launch.submission.span.to_string()).collect();
    let listed = report::line(&places.iter().take(5).cloned().collect::<Vec<_>>().join(", "));
    match places.len() {
        0 => bail!("there is no launch in this folder; {NEEDS}"),
        1 => {
            report::eprint(&format!("Using the launch at {listed}\n"));
            Ok(found.remove(0))
        }
        many => bail!("there are {many} launches in this folder ({listed}); {NEEDS}"),
    }
}

fn launches_here(setups: &mut Setups, depth: Option<usize>) -> Result<Vec<(Arc<Setup>, Linted)>> {
    let folder = current_folder()?;
    let mut found = Vec::new();
    for (path, _) in walk(&folder, setups.for_path(&folder)?.excluded.clone(), depth) {
        let file = paths::read(path.strip_prefix(&folder).unwrap_or(&path));
        let Some(file) = file.ok().filter(|file| may_hold_launch(file)) else { continue };
        let setup = setups.for_path(&path)?;
        let linted = setup.linter.lint_file(&file);
        // A properties file is only a part of some other launch.
        if linted.launches().any(|launch| !launch.submission.is_partial) {
            found.push((setup, linted));
        }
    }
    // A program beside a command is most likely that command's application.
    let is_program = |linted: &Linted| {
        linted
            .launches()
            .all(|it| it.submission.code.start == Start::Untold || it.submission.is_partial)
    };
    if !found.iter().all(|(_, linted)| is_program(linted)) {
        found.retain(|(_, linted)| !is_program(linted));
    }
    Ok(found)
}
