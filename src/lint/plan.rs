//! The fixes of a whole run, checked in memory. `--diff` shows them, and `--fix` writes them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Linted, Linter, Readers, Run, paths};
use crate::diagnostic::{Diagnostic, Safety};
use crate::fix::{Revision, Rewrite, Scope};
use crate::input::Context;
use crate::source::SourceFile;

#[derive(Default)]
pub struct Plan {
    /// By the index of each of the run's files that has a fix.
    pub rewrites: BTreeMap<usize, Rewrite>,
    /// Each edited file once, with the index of the last of the run's files that led to an edit.
    pub revisions: BTreeMap<Option<PathBuf>, (usize, Revision)>,
}

impl Plan {
    /// Each file is fixed as the fixes before it left it, and the files that it reads.
    pub fn new(run: &Run, safety: Safety) -> Self {
        let (mut plan, mut overlay) = (Self::default(), BTreeMap::new());
        let readers = Readers::of(run.files.iter().map(|(_, linted)| linted));
        let has_fix = |linted: &Linted| linted.diagnostics.iter().any(|found| found.fix.is_some());
        for (index, (linter, linted)) in
            run.files.iter().enumerate().filter(|(_, (_, it))| has_fix(it))
        {
            let context =
                Context { overlay: std::mem::take(&mut overlay), ..linter.context.clone() };
            // A filter touches no file, and moving one job to GPUs is no business of its fellows.
            let is_alone = paths::on_disk(&linted.file).is_none() || linter.moves_to_gpus();
            let objection = |file: &Arc<SourceFile>, found: Option<&Diagnostic>| {
                let outside = if is_alone { Scope::only(&linted.file, file) } else { None };
                outside.or_else(|| readers.objection(index, file, found))
            };
            let scope = Scope { objection: &objection, ..Scope::ANY_FILE };
            let mut rewrite = linter.rewrite(&plan.revised(&linted.file), &context, safety, &scope);
            overlay = std::mem::take(&mut rewrite.context.overlay);
            for Revision { before, after } in rewrite.revisions.iter().cloned() {
                let path = paths::on_disk(&before);
                let before =
                    plan.revisions.remove(&path).map_or(before, |(_, earlier)| earlier.before);
                plan.revisions.insert(path, (index, Revision { before, after }));
            }
            plan.rewrites.insert(index, rewrite);
        }
        plan
    }

    fn revised(&self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        match self.revisions.get(&paths::on_disk(file)) {
            Some((_, it)) => file.with_bytes(it.after.clone()),
            None => file.clone(),
        }
    }

    /// Writes the files, and keeps only what was written. Returns why any was not.
    pub fn save(&mut self) -> Vec<String> {
        let mut troubles = Vec::new();
        self.revisions.retain(|path, (_, revision)| {
            let Err(cause) = path.as_ref().map_or(Ok(()), |_| revision.write()) else {
                return true;
            };
            troubles.push(format!(
                "cannot write {}, which is unchanged: {cause}",
                revision.before.name()
            ));
            false
        });
        let is_saved =
            |revision: &Revision| self.revisions.contains_key(&paths::on_disk(&revision.before));
        self.rewrites.retain(|_, rewrite| rewrite.revisions.iter().all(is_saved));
        troubles
    }

    /// As a filter, a command gives back whatever it was given, fixed or not.
    pub fn piped(&self) -> Option<Vec<u8>> {
        let revised = self.revisions.get(&None).map(|(_, revision)| revision.after.clone());
        revised.or_else(|| paths::piped().map(<[u8]>::to_vec))
    }

    /// A file's findings with the plan's edits; `None` when nothing can have changed.
    pub fn check_again(&self, linter: &Linter, linted: &Linted) -> Option<Linted> {
        (!self.revisions.is_empty() && linted.holds_launch()).then(|| {
            let mut linter = linter.clone();
            let edited = self
                .revisions
                .iter()
                .filter_map(|(path, (_, it))| Some((path.clone()?, it.after.clone())));
            linter.context.overlay.extend(edited);
            linter.lint_file(&self.revised(&linted.file))
        })
    }
}
