//! Joins a log's causes to the lint of the launch that produced it.

use super::ranking::{Explanation, Finding, Remedy};
use crate::diagnostic::{Diagnostic, Edit, RuleId, Severity};
use crate::fix::{self, Scope};
use crate::lint::{Linted, Linter};
use crate::report::{Patch, Secrets};
use crate::rules;

/// A log shows only that a class was wrong or absent; any of these can be why.
const CLASS_RULES: [RuleId; 25] = [
    RuleId::SplitClassLoaders,
    RuleId::MissingClass,
    RuleId::JarArrivesLate,
    RuleId::MainClass,
    RuleId::ScalaMismatch,
    RuleId::UnsupportedSpark,
    RuleId::LibraryMismatch,
    RuleId::BrokenLink,
    RuleId::MissingCompanion,
    RuleId::UnsupportedLibrary,
    RuleId::ClassTooNew,
    RuleId::ConflictingLibraries,
    RuleId::IncompatibleCudf,
    RuleId::ShadowedClass,
    RuleId::JarOrder,
    RuleId::MissingFile,
    RuleId::UnreadableJar,
    RuleId::CudfMismatch,
    RuleId::SeparateCudf,
    RuleId::DuplicatePlugin,
    RuleId::HiddenLibrary,
    RuleId::WrongShuffleManager,
    RuleId::XgboostMismatch,
    RuleId::XgboostPythonWrapper,
    RuleId::RepackagedPlugin,
];

/// Failures of a command that fell apart.
const COMMAND_RULES: [RuleId; 4] =
    [RuleId::MainClass, RuleId::RefusedLaunch, RuleId::UnknownOption, RuleId::MissingFile];

impl Explanation {
    pub fn join(&mut self, linter: &Linter, linted: &Linted, secrets: &Secrets) {
        let edits = linter.edits(linted, &Scope::ANY_FILE);
        let remedies = linted.diagnostics.iter().zip(edits).map(|(diagnostic, edits)| Remedy {
            diagnostic: diagnostic.clone(),
            patch: edits.and_then(|edits| patch(&edits, secrets)),
        });
        let mut rest: Vec<_> =
            remedies.filter(|it| it.diagnostic.severity > Severity::Note).collect();
        for (index, cause) in self.causes.iter_mut().enumerate() {
            let fits = rest
                .iter()
                .enumerate()
                .filter_map(|(at, d)| Some((fit(cause, &d.diagnostic)?, at)));
            match fits.min() {
                Some((_, at)) => cause.confirm(rest.remove(at)),
                None if rest.is_empty() && RuleId::named(cause.rule).is_some() && index == 0 => {
                    cause.notes.push(unconfirmed(linted));
                }
                None => {}
            }
        }
        let remedies = rest.into_iter().filter(|it| it.diagnostic.severity == Severity::Error);
        // An error means that the job fails or hangs, which is all that a symptom shows.
        match self.symptoms.first() {
            Some(symptom) if self.causes.is_empty() => {
                self.causes.extend(remedies.map(|remedy| behind(symptom, remedy)))
            }
            _ => self.launch_errors.extend(remedies),
        }
    }
}

/// How well a finding accounts for a cause; the least is the best.
fn fit(cause: &Finding, diagnostic: &Diagnostic) -> Option<(bool, bool)> {
    let (cause, found) = (RuleId::named(cause.rule)?, diagnostic.rule);
    let is_about_classes = |rule| CLASS_RULES.contains(&rule);
    let is_related = (is_about_classes(cause) && is_about_classes(found))
        || (COMMAND_RULES.contains(&cause) && rules::is_about_the_command(found));
    (cause == found || is_related)
        .then_some((diagnostic.severity != Severity::Error, cause != found))
}

impl Finding {
    fn confirm(&mut self, remedy: Remedy) {
        self.rule = remedy.diagnostic.rule.name();
        self.help = remedy.diagnostic.help.clone().unwrap_or_else(|| self.help.clone());
        self.launch = Some(remedy);
    }
}

fn behind(symptom: &Finding, remedy: Remedy) -> Finding {
    let mut cause = Finding {
        rule: remedy.diagnostic.rule.name(),
        message: remedy.diagnostic.message.clone(),
        help: symptom.help.clone(),
        sides: remedy.diagnostic.sides.iter().copied().collect(),
        hosts: symptom.hosts.clone(),
        containers: symptom.containers.clone(),
        quote: symptom.quote.clone(),
        count: symptom.count,
        notes: vec!["the log shows only a symptom; this was found in the launch".into()],
        launch: None,
    };
    cause.confirm(remedy);
    cause
}

fn unconfirmed(linted: &Linted) -> String {
    format!(
        "lint finds nothing in {} from here, so the machine that ran it may differ; --spark-home \
         and --profile describe that machine",
        linted.file.name()
    )
}

fn patch(edits: &[Edit], secrets: &Secrets) -> Option<String> {
    let mut patch = Patch::default();
    for revision in fix::revisions(edits)? {
        patch.add(&revision.before, &revision.after, secrets);
    }
    Some(String::from_utf8_lossy(&patch.bytes).into_owned())
}
