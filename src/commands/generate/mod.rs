//! Corrects a launch and writes it out again. Edits no file and prints nothing.

mod command;
mod form;
mod kubernetes;
mod partials;
mod template;
mod view;
mod whole_file;

use std::collections::BTreeMap;

pub use form::Form;
pub use template::Template;
pub use whole_file::{WholeFile, ensure_reached};

use crate::diagnostic::{Change, Diagnostic, Fix, Safety, Severity};
use crate::fix::{self, Checked};
use crate::input::Submission;
use crate::launch::{Launch, placement};
use crate::spark::keys::{DRIVER_CLASS_PATH, EXECUTOR_CLASS_PATH};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Command,
    Script,
    Defaults,
    K8s,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub format: Format,
    pub safety: Safety,
    pub class_path_always: bool,
}

pub struct Generated {
    pub launch: Launch,
    pub applied: Vec<Diagnostic>,
    pub remaining: Vec<Diagnostic>,
    /// What changed and why, or why nothing did; one line each.
    pub explanations: Vec<String>,
    /// Why each setting that we set has its value.
    reasons: BTreeMap<String, String>,
}

impl Generated {
    /// Whether an explanation only says that a finding was fixed.
    pub fn is_about_a_fix(&self, line: &str) -> bool {
        self.applied
            .iter()
            .filter_map(|found| found.fix.as_ref())
            .any(|fix| line.starts_with(&fix.title) || fix.explanations().any(|it| it == line))
    }
}

struct Corrector<'a> {
    check: &'a dyn Fn(Submission) -> Checked,
    state: Checked,
    applied: Vec<Diagnostic>,
    explanations: Vec<String>,
    reasons: BTreeMap<String, String>,
}

pub fn correct(
    submission: Submission,
    options: &Options,
    check: &dyn Fn(Submission) -> Checked,
) -> Generated {
    // What is printed is the command that was meant, so the shell's slips are left behind.
    let state = check(submission.into_command());
    let (applied, explanations, reasons) = Default::default();
    let mut corrector = Corrector { check, state, applied, explanations, reasons };
    if options.format == Format::K8s {
        corrector.move_to_kubernetes();
    }
    corrector.apply_fixes(options.safety);
    while corrector.pursue_goal() {
        corrector.apply_fixes(options.safety);
    }
    if options.class_path_always {
        corrector.force_class_path();
    }
    corrector.explain_class_path();
    let Corrector {
        state: Checked { launch, mut diagnostics },
        applied,
        explanations,
        reasons,
        ..
    } = corrector;
    // What is left of the goal is for the program to set, and has been said.
    diagnostics.retain(|found| !is_goals(found));
    Generated { launch, applied, remaining: diagnostics, explanations, reasons }
}

fn is_goals(found: &Diagnostic) -> bool {
    found.fix.as_ref().is_some_and(|fix| fix.is_asked_for)
}

impl Corrector<'_> {
    fn changed(&self, changes: &[Change]) -> Option<Checked> {
        // The command cannot override what the program sets.
        let launch = &self.state.launch;
        let changes: Vec<_> =
            changes.iter().filter(|it| !fix::is_for_code(launch, it)).cloned().collect();
        fix::apply(launch, &changes).map(self.check)
    }

    fn move_to_kubernetes(&mut self) {
        let (changes, explanations) = kubernetes::requirements(&self.state.launch);
        if let Some(moved) = self.changed(&changes) {
            self.state = moved;
        }
        self.explanations.extend(explanations);
    }

    fn apply_fixes(&mut self, allowed: Safety) {
        let corrected =
            fix::correct(self.state.clone(), allowed, self.check, &|found, _, _| !is_goals(found));
        self.state = Checked { launch: corrected.launch, diagnostics: corrected.remaining };
        for found in &corrected.applied {
            if let Some(fix) = &found.fix {
                self.record(fix, &format!("{} [{}]", found.message, found.rule));
            }
        }
        self.applied.extend(corrected.applied);
    }

    /// Takes the next step towards the goal, as far as arguments can. Returns whether there was one.
    fn pursue_goal(&mut self) -> bool {
        let is_new = |found: &&Diagnostic| {
            is_goals(found) && self.applied.iter().all(|it| it.rule != found.rule)
        };
        let Some(found) = self.state.diagnostics.iter().find(is_new).cloned() else { return false };
        let Some(fix) = &found.fix else { return false };
        if fix.reasons.is_empty() {
            self.record(fix, &found.message);
        }
        for ((key, reason), line) in fix.reasons.iter().zip(fix.explanations()) {
            if fix::is_for_code(&self.state.launch, &Change::set(key, "")) {
                self.explanations.push(format!("the program sets {key} itself, so there {line}"));
            } else {
                self.explanations.push(line);
                self.reasons.insert(key.clone(), reason.clone());
            }
        }
        if let Some(changed) = self.changed(&fix.changes) {
            self.state = changed;
        }
        self.applied.push(found);
        true
    }

    fn force_class_path(&mut self) {
        let Some(fix) = placement::for_plugin(&self.state.launch) else {
            if !self.has_set(EXECUTOR_CLASS_PATH) && !self.has_set(DRIVER_CLASS_PATH) {
                let why = "the plugin is there already, or is in no jar that a class path can name";
                self.explanations.push(format!("--classpath always added nothing: {why}"));
            }
            return;
        };
        if self.state.launch.replaces_platforms_class_path(&fix) {
            return self.explanations.push(
                "--classpath always added nothing: it would replace the platform's own".into(),
            );
        }
        let Some(placed) = self.changed(&fix.changes) else { return };
        if fix::worsens(&self.state.diagnostics, &placed.diagnostics, Severity::Error) {
            let why = "with the plugin on the system class path the job would fail";
            return self.explanations.push(format!("--classpath always added nothing: {why}"));
        }
        self.state = placed;
        self.record(&fix, "--classpath always asks for it");
    }

    fn explain_class_path(&mut self) {
        let Checked { launch, diagnostics } = &self.state;
        let has_error = diagnostics.iter().any(|found| found.severity == Severity::Error);
        let line = if self.has_set(EXECUTOR_CLASS_PATH)
            && let Some(demand) = placement::demand_on_workers(launch)
        {
            demand
        } else if self.has_set(EXECUTOR_CLASS_PATH) || self.has_set(DRIVER_CLASS_PATH) {
            return;
        } else if has_error || !launch.failures.is_empty() {
            if !self.explanations.is_empty() {
                return;
            }
            match diagnostics.iter().any(|found| found.fix.is_some()) {
                true => {
                    "nothing was changed; --unsafe-fixes allows fixes that change intent".into()
                }
                false => "nothing was changed, since no fix is known for what follows".into(),
            }
        } else {
            let subject =
                if self.explanations.is_empty() { "nothing was changed; no" } else { "no" };
            format!("{subject} class path is needed: {}", placement::why_nothing_is_needed(launch))
        };
        self.explanations.push(line);
    }

    fn has_set(&self, key: &str) -> bool {
        self.reasons.contains_key(key)
    }

    fn record(&mut self, fix: &Fix, why: &str) {
        self.explanations.push(format!("{}: {why}", fix.title));
        for change in &fix.changes {
            if let Change::Set { key, .. } | Change::Rename { to: key, .. } = change {
                self.reasons.insert(key.clone(), why.to_owned());
            }
        }
    }
}
