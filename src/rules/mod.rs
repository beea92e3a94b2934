//! The checks, one file each. A rule sees no syntax tree, opens no file and prints nothing.
//!
//! The header of a rule's file is its only documentation.

/// Lists a group's rules. Each is a module with a `RULE`.
macro_rules! registry {
    ($($module:ident),* $(,)?) => {
        pub const RULES: &[$crate::rules::Entry] = &[$($crate::rules::Entry {
            rule: &$module::RULE,
            source: include_str!(concat!(stringify!($module), ".rs")),
        }),*];
    };
}

mod application;
mod class_path;
mod goals;
mod input;
mod libraries;
mod native;
mod plugin;
mod scheduling;
mod settings;
mod shell;
mod versions;

use crate::diagnostic::{Diagnostic, RuleId, Safety, Severity};
use crate::input::SourceProblem;
use crate::launch::native::NativeCheck;
use crate::launch::{Aim, Launch};
use crate::source::Span;

/// The groups, with the titles that the rule index gives them.
pub const GROUPS: &[(&str, &[Entry])] = &[
    ("Input files", input::RULES),
    ("Shell mistakes", shell::RULES),
    ("Arguments and application", application::RULES),
    ("Class paths", class_path::RULES),
    ("Versions", versions::RULES),
    ("Libraries", libraries::RULES),
    ("Plugin", plugin::RULES),
    ("Settings", settings::RULES),
    ("Scheduling", scheduling::RULES),
    ("Native libraries and GPUs", native::RULES),
    ("Tuning, trials and upgrades, which run only when asked for", goals::RULES),
];

pub struct Rule {
    pub id: RuleId,
    /// The most that it reports; a finding that rests on something unseen is lowered.
    pub severity: Severity,
    pub check: Check,
    /// Rules whose findings on the same subject follow from this one's, if they are no graver.
    pub supersedes: &'static [RuleId],
    /// Its findings come with a change of versions, so an upgrade makes its fixes.
    is_part_of_upgrade: bool,
}

impl Rule {
    pub const fn error(id: RuleId, check: Check) -> Self {
        Self { id, severity: Severity::Error, check, supersedes: &[], is_part_of_upgrade: false }
    }

    pub const fn warning(id: RuleId, check: Check) -> Self {
        Self { severity: Severity::Warning, ..Self::error(id, check) }
    }

    pub const fn note(id: RuleId, check: Check) -> Self {
        Self { severity: Severity::Note, ..Self::error(id, check) }
    }

    pub const fn part_of_upgrade(self) -> Self {
        Self { is_part_of_upgrade: true, ..self }
    }

    pub const fn superseding(self, supersedes: &'static [RuleId]) -> Self {
        Self { supersedes, ..self }
    }
}

pub enum Check {
    Launch(fn(&Launch, &mut Findings)),
    /// Called for each problem that names this rule.
    Source(fn(&SourceProblem, &mut Findings)),
    /// Judges native code on a machine, for `doctor` and for each side of a launch.
    Native(fn(&NativeCheck, &mut Findings)),
}

pub struct Entry {
    pub rule: &'static Rule,
    source: &'static str,
}

impl Entry {
    /// The header of the rule's file, as Markdown. Its first line is the summary.
    pub fn documentation(&self) -> String {
        let header = self.source.lines().map_while(|line| line.strip_prefix("//!"));
        header.flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }
}

/// Collects what one rule finds.
pub struct Findings {
    rule: &'static Rule,
    /// Stands in for a place when a finding has none of its own.
    fallback: Option<Span>,
    found: Vec<Diagnostic>,
}

impl Findings {
    pub fn report(
        &mut self,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.found.push_mut(Diagnostic {
            rule: self.rule.id,
            severity: self.rule.severity,
            message: message.into(),
            span: span.into().or_else(|| self.fallback.clone()),
            sides: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
            subject: None,
            doubts: Vec::new(),
        })
    }
}

pub fn all() -> impl Iterator<Item = &'static Entry> {
    GROUPS.iter().flat_map(|(_, entries)| entries.iter())
}

/// Whether the rule finds a command that falls apart before Spark starts.
pub fn is_about_the_command(id: RuleId) -> bool {
    shell::RULES.iter().chain(application::RULES).any(|entry| entry.rule.id == id)
}

pub fn check_launch(launch: &Launch) -> Vec<Diagnostic> {
    let mut found = weighed(launch);
    let is_part = |found: &&mut Diagnostic| {
        found.severity > Severity::Note
            && all().any(|it| it.rule.id == found.rule && it.rule.is_part_of_upgrade)
    };
    if launch.aim() == Some(Aim::Upgrade) {
        found
            .iter_mut()
            .filter(is_part)
            .filter_map(|it| it.fix.as_mut())
            .for_each(|fix| fix.safety = Safety::Safe);
        // They are for the jars that are about to go.
        if found.iter().any(|it| it.rule == RuleId::OutdatedJars && it.fix.is_some()) {
            found
                .iter_mut()
                .filter(|it| it.rule != RuleId::OutdatedJars)
                .for_each(|it| it.fix = None);
        }
    }
    found
}

/// Checks the launch, and again without each thing that it assumes, so that no rule has to
/// remember what it rests on.
fn weighed(launch: &Launch) -> Vec<Diagnostic> {
    let mut found = unweighed(launch);
    for finding in &mut found {
        finding
            .fix
            .take_if(|fix| launch.submission.has_run || launch.replaces_platforms_class_path(fix));
        finding.unless(launch.submission.doubt.clone());
    }
    let matters = |finding: &Diagnostic| finding.earned_severity() > Some(Severity::Note);
    if !found.iter().any(matters) {
        return conclude(found);
    }
    for (doubt, alternative) in launch.alternatives() {
        let again = unweighed(&alternative);
        for finding in found.iter_mut().filter(|finding| matters(finding)) {
            // The misplaced options are what one alternative leaves out.
            let is_premise = finding.rule == RuleId::OptionsAfterApplication;
            let is_doubted = finding.chance() >= Some(doubt.chance);
            if !is_premise && !is_doubted && !again.iter().any(|other| recurs(finding, other)) {
                finding.unless(doubt.clone());
            }
        }
    }
    conclude(found)
}

fn recurs(finding: &Diagnostic, other: &Diagnostic) -> bool {
    let is_same_place = match (&finding.span, &other.span) {
        (Some(a), Some(b)) => a.contains(b) || b.contains(a),
        _ => true,
    };
    finding.rule == other.rule
        && is_same_place
        && other.earned_severity() >= finding.earned_severity()
}

fn unweighed(launch: &Launch) -> Vec<Diagnostic> {
    if launch.command.is_query() {
        return Vec::new();
    }
    run(Some(&launch.submission.span), |rule, out| match rule.check {
        Check::Launch(check) => check(launch, out),
        Check::Native(check) => launch.native_checks.iter().for_each(|it| check(it, out)),
        Check::Source(_) => {}
    })
}

pub fn check_problem(problem: &SourceProblem) -> Vec<Diagnostic> {
    let mut found = run(None, |rule, out| match rule.check {
        Check::Source(check) if rule.id == problem.rule => check(problem, out),
        _ => {}
    });
    found.iter_mut().for_each(|finding| _ = finding.unless(problem.doubt.as_deref().cloned()));
    conclude(found)
}

pub fn check_native(native: &NativeCheck) -> Vec<Diagnostic> {
    conclude(run(None, |rule, out| {
        if let Check::Native(check) = rule.check {
            check(native, out);
        }
    }))
}

fn run(fallback: Option<&Span>, check: impl Fn(&Rule, &mut Findings)) -> Vec<Diagnostic> {
    let findings = all().flat_map(|entry| {
        let mut out = Findings { rule: entry.rule, fallback: fallback.cloned(), found: Vec::new() };
        check(entry.rule, &mut out);
        out.found
    });
    findings.collect()
}

/// Weighs each finding, and leaves out those that another supersedes.
fn conclude(found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let found: Vec<_> = found.into_iter().filter_map(Diagnostic::weighed).collect();
    let is_superseded = |finding: &Diagnostic| {
        let mut causes =
            all().map(|entry| entry.rule).filter(|rule| rule.supersedes.contains(&finding.rule));
        causes.any(|rule| {
            found.iter().any(|cause| {
                cause.rule == rule.id
                    && cause.subject == finding.subject
                    && cause.severity >= finding.severity
            })
        })
    };
    found.iter().filter(|finding| !is_superseded(finding)).cloned().collect()
}
