//! Evaluates a script along each of its paths, and gathers the commands that the caller wants.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::eval::{Ending, Shell};
use super::state;
use super::tree::{self, Code, Problem, Script};
use super::{Evaluation, Setup, Wanted};
use crate::source::{SourceFile, Text};

/// The environment after a file was sourced.
pub struct Sourced {
    pub env: BTreeMap<String, Text>,
    pub unchecked: Vec<String>,
}

/// Evaluates the scripts one after another in one shell; an `exit` ends only its own script.
pub fn evaluate(scripts: &[Script], setup: &Setup) -> Evaluation {
    let mut shell = Shell::new(setup, scripts);
    explore(&mut shell, scripts, |_, _| {});
    // A guard such as `[ -f "$JAR" ] || exit` may pass where the script is really run.
    if shell.found.invocations.is_empty() && shell.start_doubting() {
        explore(&mut shell, scripts, |_, _| {});
    }
    shell.finish()
}

/// Sources a file under `set -a`. What differs from one path to another is unknown.
pub fn environment_after(
    file: &Arc<SourceFile>,
    env: &BTreeMap<String, Text>,
    cwd: Option<&Path>,
) -> Sourced {
    let setup = Setup {
        file,
        env: env.clone(),
        env_is_complete: true,
        args: None,
        cwd,
        runs_here: true,
        may_change_folder: false,
        overlay: &BTreeMap::new(),
        patches: &[],
        wanted: Wanted { command: |_| false, variable: |_| false },
    };
    let scripts = [tree::parse(&Code::from_file(file, 0..file.text().len(), &[]))];
    let mut shell = Shell::new(&setup, &scripts);
    shell.export_everything();
    let (mut merged, mut unchecked) = (None, Vec::new());
    explore(&mut shell, &scripts, |shell, ending| {
        unchecked.append(&mut shell.path.unchecked);
        if ending == Ending::Reached {
            let env = shell.state.environment();
            merged = Some(merge(merged.take().unwrap_or_else(|| env.clone()), env, file.name()));
        }
    });
    let evaluation = shell.finish();
    unchecked.extend(evaluation.unchecked);
    unchecked.extend(evaluation.problems.iter().map(Problem::to_string));
    unchecked.sort();
    unchecked.dedup();
    Sourced { env: merged.unwrap_or_else(|| env.clone()), unchecked }
}

fn merge(
    mut all: BTreeMap<String, Text>,
    other: BTreeMap<String, Text>,
    file: &str,
) -> BTreeMap<String, Text> {
    let differs = |name: &&String| {
        all.get(*name).map(Text::with_gaps) != other.get(*name).map(Text::with_gaps)
    };
    let differing: Vec<String> = all.keys().chain(other.keys()).filter(differs).cloned().collect();
    for name in differing {
        let reason = format!("{file} sets `{name}` on a condition that is not known");
        all.insert(name.clone(), state::unknown(format!("${{{name}}}"), reason));
    }
    all
}

fn explore(shell: &mut Shell, scripts: &[Script], mut at_end: impl FnMut(&mut Shell, Ending)) {
    let mut barren_since = shell.steps;
    loop {
        let known = shell.found.invocations.len();
        let ending = shell.follow_path(scripts);
        at_end(shell, ending);
        // Until there is a command, any path may be the one that leads to it.
        if known == 0 || shell.found.invocations.len() > known {
            barren_since = shell.steps;
        }
        shell.found.first_path_is_done = !shell.found.invocations.is_empty();
        if !shell.paths.next(shell.found.most_forms, shell.steps - barren_since)
            || !shell.has_steps_for_another_path()
        {
            return;
        }
    }
}
