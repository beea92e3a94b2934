//! Sorts what the logs showed into causes, symptoms and warnings, and words each.

use std::collections::BTreeSet;

use super::advice;
use super::classes::Verdict;
use super::facts::{Event, Facts};
use super::fallbacks::Fallback;
use super::operators::Usage;
use super::signatures::{Kind, fill};
use super::standing::Standing;
use super::summary::Summary;
use super::tally::{Group, Quote, Tally};
use crate::diagnostic::{Diagnostic, RuleId, Side};

pub struct Explanation {
    pub summary: Summary,
    /// Likeliest first.
    pub causes: Vec<Finding>,
    /// Failures whose reason is elsewhere.
    pub symptoms: Vec<Finding>,
    /// What the job went on after.
    pub warnings: Vec<Finding>,
    /// The root of the gravest trace, when no cause is known.
    pub deepest_exception: Option<Quote>,
    pub fallbacks: Vec<Fallback>,
    /// The log says of some operator that it can run on a GPU.
    pub has_gpu_plans: bool,
    pub usage: Option<Usage>,
    /// Errors in the launch that the log does not show.
    pub launch_errors: Vec<Remedy>,
}

pub struct Finding {
    /// The lint rule that would have caught it, or else the signature's name.
    pub rule: &'static str,
    pub message: String,
    pub help: String,
    pub sides: BTreeSet<Side>,
    pub hosts: BTreeSet<String>,
    pub containers: BTreeSet<String>,
    pub quote: Quote,
    pub count: usize,
    pub notes: Vec<String>,
    /// What lint found in the launch that accounts for it.
    pub launch: Option<Remedy>,
}

/// A lint finding, with the patch that fixes it.
pub struct Remedy {
    pub diagnostic: Diagnostic,
    /// Masked, and so only for reading.
    pub patch: Option<String>,
}

impl Tally {
    pub fn explanation(mut self) -> Explanation {
        self.end_trial();
        let Tally { mut groups, deepest, facts, fallbacks, usage, .. } = self;
        groups.retain(|group| group.first.signature.is_possible(&facts));
        // What ended a process comes first; among equals, the earliest may have caused the rest.
        groups.sort_by_key(|group| group.standing != Standing::Fatal);
        let (warnings, failures): (Vec<_>, Vec<_>) = groups.iter().partition(|g| g.was_survived());
        let kind = |group: &Group| group.first.signature.kind;
        let is_known = failures.iter().any(|group| kind(group) >= Kind::Class);
        let least = if is_known { Kind::Class } else { Kind::Vague };
        let (causes, symptoms): (Vec<_>, Vec<_>) = failures.iter().partition(|g| kind(g) >= least);

        let word = |group: &&Group| Finding::of(group, &facts);
        let standings =
            failures.iter().map(|it| it.standing).chain(deepest.iter().map(|it| it.standing));
        let mut explanation = Explanation {
            summary: Summary::of(&facts, standings.max().map(|it| it == Standing::Fatal)),
            causes: causes.iter().map(word).collect(),
            symptoms: symptoms.iter().map(word).collect(),
            warnings: Vec::new(),
            deepest_exception: match deepest.as_ref() {
                Some(it) if causes.is_empty() => Some(it.quote.clone()),
                _ => None,
            },
            fallbacks: fallbacks.finish(),
            has_gpu_plans: facts.saw(Event::PlannedForGpu),
            usage,
            launch_errors: Vec::new(),
        };
        if let Some(end) = deepest.filter(|it| it.standing == Standing::Fatal && !it.is_known)
            && causes.iter().all(|it| it.standing != Standing::Fatal)
            && let Some(first) = explanation.causes.first_mut()
        {
            let Quote { file, line, text } = end.quote;
            first.notes.push(format!(
                "this is only a candidate: what ended the process, at {file}:{line}, is {text}"
            ));
        }
        for warning in warnings.iter().filter(|group| kind(group) != Kind::Symptom) {
            let explains = &warning.first.signature.explains;
            let is_explained = |(cause, group): &(&mut Finding, &&Group)| {
                explains
                    .iter()
                    .any(|name| name == cause.rule || *name == group.first.signature.name)
            };
            match explanation.causes.iter_mut().zip(&causes).find(is_explained) {
                Some((cause, _)) => cause.blame(word(warning)),
                None => explanation.warnings.push(word(warning)),
            }
        }
        explanation
    }
}

impl Finding {
    fn of(group: &Group, facts: &Facts) -> Self {
        let mut sides = group.sides.clone();
        // One JVM does both jobs in local mode, with the driver's class path.
        if facts.saw(Event::LocalMode) {
            sides = BTreeSet::from([Side::Driver]);
        }
        let Verdict { rule, message, notes, help } = match &group.first.missing {
            Some(missing) => missing.verdict(&sides, facts),
            None => from_table(group, facts),
        };
        let (quote, count) = (group.quote.clone(), group.count());
        let (hosts, containers) = (group.hosts.clone(), group.containers.clone());
        Self { rule, message, help, sides, hosts, containers, quote, count, notes, launch: None }
    }

    /// Joins a cause to the warning that foretold it.
    fn blame(&mut self, warning: Self) {
        let Quote { file, line, text } = warning.quote;
        self.notes.push(format!("{file}:{line} warned: {text}"));
        self.message = format!("{}; {}", self.message, warning.message);
        self.help = format!("{}; {}", warning.help, self.help);
        self.rule = warning.rule;
    }
}

fn from_table(group: &Group, facts: &Facts) -> Verdict {
    let (signature, details) = (group.first.signature, &group.first.details);
    let is_drivers = group.sides.iter().eq(&[Side::Driver]) && !facts.saw(Event::LocalMode);
    let help = match &signature.help_on_driver {
        Some(help) if is_drivers => help,
        _ => &signature.help,
    };
    let is_about_a_version = [RuleId::LibraryMismatch, RuleId::UnsupportedLibrary]
        .iter()
        .any(|it| it.name() == signature.rule_or_name());
    let wanted = details.get("unserved").and_then(|name| advice::serving(name));
    let plugin = details.get("unsupported_spark").and_then(|spark| advice::plugin_for(spark));
    let root = group.root.as_ref().filter(|root| root.line > group.quote.line);
    let root =
        root.map(|root| format!("the deepest exception, at line {}, is {}", root.line, root.text));
    let fitting =
        if is_about_a_version && facts.spark.is_some() { signature.product } else { None };
    let fitting = fitting.map(|kind| format!("the one that fits is {}", facts.fitting(kind)));
    Verdict {
        rule: signature.rule_or_name(),
        message: fill(&signature.message, details),
        notes: fitting.into_iter().chain(root).collect(),
        help: match wanted {
            Some(kind) => {
                format!("add {} with --packages; {}", facts.fitting(kind), fill(help, details))
            }
            None => plugin.unwrap_or_else(|| fill(help, details)),
        },
    }
}
