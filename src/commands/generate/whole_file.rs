//! The user's own file with the changes in it, for when a launch cannot stand alone.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Options, correct};
use crate::diagnostic::{Change, Diagnostic, Fix, Safety};
use crate::fix::{Checked, Rewrite, Scope};
use crate::lint::{Linted, Linter};
use crate::source::SourceFile;

pub struct WholeFile {
    /// The new text, checked again.
    pub linted: Linted,
    pub applied: Vec<Diagnostic>,
    /// Each finding whose fix could not be made, and why.
    pub skipped: Vec<(Diagnostic, String)>,
}

impl WholeFile {
    pub fn of(file: &Arc<SourceFile>, linter: &Linter, options: &Options) -> Result<Self> {
        let scope = Scope {
            objection: &|other, _| Scope::only(file, other),
            wish: &|checked| wish(checked, linter, options),
        };
        let rewrite = linter.rewrite(file, &linter.context, options.safety, &scope);
        ensure_reached(&rewrite)?;
        let bytes = rewrite
            .revisions
            .into_iter()
            .next()
            .map_or_else(|| file.bytes().to_vec(), |it| it.after);
        let linted = linter.lint_file(&file.with_bytes(bytes));
        Ok(Self { linted, applied: rewrite.applied, skipped: rewrite.skipped })
    }
}

/// Half of what was asked for is worse than nothing.
pub fn ensure_reached(rewrite: &Rewrite) -> Result<()> {
    let unreached = rewrite.skipped.iter().filter(|(found, _)| super::is_goals(found));
    let placed =
        unreached.filter_map(|(found, why)| Some(format!("{}: {why}", found.span.as_ref()?)));
    let unmet: Vec<_> = rewrite.unmet.iter().cloned().chain(placed).collect();
    ensure!(unmet.is_empty(), "cannot write the new settings at {}", unmet.join("; "));
    Ok(())
}

/// What `--classpath always` sets.
fn wish(checked: &Checked, linter: &Linter, options: &Options) -> Option<Fix> {
    if !options.class_path_always {
        return None;
    }
    let options = Options { format: super::Format::Command, ..*options };
    let generated = correct(checked.launch.submission.clone(), &options, &|one| linter.check(one));
    let changes = generated.reasons.keys().filter_map(|key| {
        let new = generated.launch.conf.value(key)?;
        let is_new =
            checked.launch.conf.value(key).is_none_or(|old| old.with_gaps() != new.with_gaps());
        is_new.then(|| Change::set(key, new.clone()))
    });
    Some(Fix::new(Safety::Unsafe, "put the plugin on the class paths", changes))
        .filter(|fix| !fix.changes.is_empty())
}
