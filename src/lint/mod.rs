//! The pipeline that `lint`, `generate`, `explain --launch` and the wrapper share: read, resolve,
//! check. Knows no flag and prints nothing.

pub mod config;
mod ignores;
mod linted;
pub mod paths;
mod plan;
mod readers;
mod run;
mod walk;

use std::io;
use std::sync::Arc;

pub use linted::{Linted, drop_repeats};
pub use plan::Plan;
pub use readers::Readers;
pub use run::{Run, Setup};
pub use walk::walk;

use crate::diagnostic::{Diagnostic, Edit, RuleId, Safety, Severity};
use crate::fix::{Checked, Editor, Rewrite, Scope};
use crate::input::{self, Context, Reading, SourceProblem, Submission};
use crate::launch::{Aim, Options, Resolver};
use crate::lint::config::Levels;
use crate::rules;
use crate::source::{SourceFile, Span};

#[derive(Clone)]
pub struct Linter {
    /// Shared by the linters of one run, so that each jar is opened once.
    pub resolver: Arc<Resolver>,
    pub options: Options,
    pub context: Context,
    pub levels: Levels,
}

impl Linter {
    /// Whether it is asked for a trial or for tuning.
    pub fn moves_to_gpus(&self) -> bool {
        self.options.goal.as_ref().is_some_and(|goal| goal.aim != Aim::Upgrade)
    }

    /// Checks one launch.
    pub fn check(&self, submission: Submission) -> Checked {
        self.check_launch(submission, &self.context, &mut Vec::new())
    }

    /// Checks a launch that is in no file.
    pub fn lint_submission(&self, submission: Submission) -> Linted {
        let file = submission.span.file.clone();
        Linted::new(file, vec![self.check(submission)], Vec::new(), Vec::new())
    }

    /// The finding for a file that could not be read.
    pub fn unreadable(&self, name: &str, cause: &io::Error, severity: Severity) -> Linted {
        let file = SourceFile::in_memory(name, "");
        let message = format!("cannot read {name}: {cause}");
        let span = Span::new(&file, 0..0);
        let problem = SourceProblem::new(RuleId::UnreadableFile, span, message);
        let mut found = rules::check_problem(&problem);
        found.iter_mut().for_each(|diagnostic| diagnostic.severity = severity);
        Linted::new(file, Vec::new(), self.settle(found, None, &mut Vec::new()), Vec::new())
    }

    /// Applies fixes in memory. `context` carries the edits already made to other files.
    pub fn rewrite(
        &self,
        file: &Arc<SourceFile>,
        context: &Context,
        safety: Safety,
        scope: &Scope,
    ) -> Rewrite {
        self.with_editor(file, context, scope, |editor| editor.rewrite(safety))
    }

    /// The byte edits that fix each of a file's findings.
    pub fn edits(&self, linted: &Linted, scope: &Scope) -> Vec<Option<Vec<Edit>>> {
        if linted.diagnostics.iter().all(|found| found.fix.is_none()) {
            return vec![None; linted.diagnostics.len()];
        }
        let findings: Vec<_> =
            linted.diagnostics.iter().map(|found| (found, linted.index_of(found))).collect();
        self.with_editor(&linted.file, &self.context, scope, |editor| {
            editor.edits_of_each(&findings)
        })
    }

    fn with_editor<T>(
        &self,
        file: &Arc<SourceFile>,
        context: &Context,
        scope: &Scope,
        work: impl FnOnce(Editor) -> T,
    ) -> T {
        work(Editor {
            file,
            context,
            scope,
            check_launch: &|launch, context| self.check_launch(launch, context, &mut Vec::new()),
            check_problem: &|problem| self.check_problem(problem, &mut Vec::new()),
        })
    }

    pub fn lint_file(&self, file: &Arc<SourceFile>) -> Linted {
        let context = &self.context;
        let Reading { submissions, problems, unchecked } = input::read(file, context);
        let mut used = Vec::new();
        let check = |submission| self.check_launch(submission, context, &mut used);
        let checked: Vec<_> = submissions.into_iter().map(check).collect();
        let mut found: Vec<_> =
            problems.iter().flat_map(|problem| self.check_problem(problem, &mut used)).collect();
        for problem in ignores::problems(file, &used) {
            found.extend(self.check_problem(&problem, &mut used));
        }
        Linted::new(file.clone(), checked, found, unchecked)
    }

    fn check_launch(&self, launch: Submission, context: &Context, used: &mut Vec<Span>) -> Checked {
        let launch = self.resolver.resolve(launch, context, &self.options);
        let diagnostics = self.settle(rules::check_launch(&launch), Some(&launch.submission), used);
        Checked { launch, diagnostics }
    }

    fn check_problem(&self, problem: &SourceProblem, used: &mut Vec<Span>) -> Vec<Diagnostic> {
        self.settle(rules::check_problem(problem), None, used)
    }

    /// Applies ignore comments, noting in `used` those that served, and then the rule levels.
    fn settle(
        &self,
        found: Vec<Diagnostic>,
        launch: Option<&Submission>,
        used: &mut Vec<Span>,
    ) -> Vec<Diagnostic> {
        let settled = found.into_iter().filter_map(|mut diagnostic| {
            let comments = ignores::silencing(&diagnostic, launch);
            if !comments.is_empty() {
                used.extend(comments);
                return None;
            }
            if let Some(level) = self.levels.get(diagnostic.rule.name()) {
                diagnostic.severity = level.severity()?;
            }
            Some(diagnostic)
        });
        settled.collect()
    }
}
