//! What a command is pointed at: a file, standard input or an argument list.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::options::{Setups, Surroundings};
use super::route::launcher;
use crate::input::{Program, arguments};
use crate::launch::Launch;
use crate::lint::{Linted, Linter, Setup, paths};
use crate::report::{self, Secrets};

/// Checks a file that has to hold a launch.
pub fn check_one_file(surroundings: &Surroundings, path: &Path) -> Result<(Arc<Setup>, Linted)> {
    let mut setups = Setups::new(surroundings);
    let file = paths::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let setup = file.path().map_or_else(|| surroundings.cwd(), |path| Ok(path.to_owned()))?;
    let setup = setups.for_path(&setup)?;
    let linted = with_launch(setup.linter.lint_file(&file))?;
    linted.launches().try_for_each(|launch| surroundings.ensure_heeded(launch))?;
    Ok((setup, linted))
}

/// Checks the file if there is one, and otherwise the arguments.
pub fn check(
    surroundings: &Surroundings,
    file: Option<&Path>,
    words: &[OsString],
) -> Result<(Arc<Setup>, Linted)> {
    if let Some(path) = file {
        return check_one_file(surroundings, path);
    }
    let setup = Setups::new(surroundings).here()?;
    let linted = check_arguments(&setup.linter, words);
    Ok((setup, linted))
}

/// A pasted command may still start with its launcher.
pub fn check_arguments(linter: &Linter, words: &[OsString]) -> Linted {
    let named = words.first().and_then(|word| launcher(word));
    let args = &words[usize::from(named.is_some())..];
    let program = named.unwrap_or(Program::SparkSubmit);
    let mut submission = arguments::submission(program, args, &linter.context);
    if named.is_some() {
        submission.launcher.text = words[0].to_string_lossy().into_owned().into();
    }
    linter.lint_submission(submission)
}

/// Refuses a goal that no launch can reach.
pub fn refuse_obstacles(linted: &Linted) -> Result<()> {
    linted.jobs().find_map(Launch::obstacle).map_or(Ok(()), |why| Err(anyhow!(report::line(&why))))
}

/// Refuses a file that gave no launch, after showing whatever may have hidden one.
pub fn with_launch(linted: Linted) -> Result<Linted> {
    if linted.checked.is_empty() {
        let secrets = Secrets::default();
        report::eprint(&report::diagnostics(&linted.diagnostics, &secrets));
        report::eprint(&report::unchecked(&linted.unchecked, &secrets));
        bail!("no Spark launch found in {}", report::line(linted.file.name()));
    }
    Ok(linted)
}
