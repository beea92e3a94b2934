//! The wording that every finding about a class that cannot load shares.

use std::sync::Arc;

use crate::catalogue::{Kind, split_class_folder};
use crate::diagnostic::{Chance, Diagnostic, Severity, Side};
use crate::jvm::{Reference, dotted_name};
use crate::launch::{
    Cause, ClassPathEntry, Cluster, IgnoredBecause, Launch, LoadFailure, Provenance, placement,
};
use crate::rules::Findings;
use crate::source::Span;

/// How many more broken references a note lists.
const LISTED: usize = 3;

/// "the driver", "the executors" or both.
pub fn sides(sides: &[Side]) -> &'static str {
    match sides {
        [Side::Driver] => "the driver",
        [Side::Executor] => "the executors",
        _ => "the driver and the executors",
    }
}

pub fn name(target: &Reference) -> String {
    if target.class.ends_with('/') {
        format!("{}'s classes", Kind::of_class(&target.class))
    } else {
        target.to_string()
    }
}

/// Reports a fault at `entry`, or at its setting when the entry is written nowhere.
pub fn report<'a>(
    out: &'a mut Findings,
    launch: &Launch,
    failure: &LoadFailure,
    entry: Option<&Arc<ClassPathEntry>>,
    message: String,
) -> &'a mut Diagnostic {
    let span = entry.and_then(|entry| entry.span()).or_else(|| failure.need.class.span());
    let is_cudfs = Kind::of_class(&failure.target.class) == Kind::CUDF;
    let finding = out.report(span, message).about(if is_cudfs {
        Kind::CUDF.package()
    } else {
        &failure.need.key
    });
    describe(finding, failure);
    finding.fix = placement::cure(launch, failure);
    finding
}

/// The help for a fault that placing jars cures, or `otherwise` when we cannot place them.
pub fn advise(finding: &mut Diagnostic, launch: &Launch, otherwise: &str) {
    let help = match &finding.fix {
        Some(fix) if placement::relies_on_workers(launch, fix) => {
            format!("{}; every worker needs the jars at that path", fix.title)
        }
        Some(fix) => fix.title.clone(),
        None if launch.cluster == Cluster::Kubernetes => {
            format!("{otherwise}; on Kubernetes, build the jars into the image and name them there")
        }
        None => otherwise.to_owned(),
    };
    finding.help(help);
}

fn describe(finding: &mut Diagnostic, failure: &LoadFailure) {
    finding.sides(failure.sides.iter().copied()).unless(failure.doubt.clone());
    if !failure.need.fatal {
        finding.impact(Severity::Warning);
    }
    finding.note(outcome(failure));
    if !failure.others.is_empty() {
        let listed: Vec<_> = failure.others.iter().take(LISTED).map(name).collect();
        let more = failure.others.len().saturating_sub(LISTED);
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        finding.note(format!("the same goes for {}{more}", listed.join(", ")));
    }
    let jars = failure
        .cause
        .culprit()
        .into_iter()
        .chain(failure.caller.as_ref().map(|caller| &caller.jar.entry));
    if jars.filter_map(|jar| jar.artifact()).any(|artifact| artifact.by_name) {
        finding.unless(
            Chance::Negligible
                .that("a jar that cannot be read here is not what its file name says"),
        );
    }
}

/// What the user would have seen.
pub fn outcome(failure: &LoadFailure) -> String {
    let Reference { class, member } = &failure.target;
    let exception = match (&failure.caller, member) {
        _ if matches!(failure.cause, Cause::Damaged { .. }) => {
            "java.util.zip.ZipException".to_owned()
        }
        (None, _) if failure.need.is_main_class() => {
            format!("Failed to load class {}", failure.need.class)
        }
        (None, _) => format!("java.lang.ClassNotFoundException: {}", dotted_name(class)),
        (Some(_), None) if class.ends_with('/') => {
            format!("java.lang.NoClassDefFoundError: {class}...")
        }
        (Some(_), None) => format!("java.lang.NoClassDefFoundError: {class}"),
        (Some(_), Some(member)) if member.is_method() => {
            format!("java.lang.NoSuchMethodError: {}", failure.target)
        }
        (Some(_), Some(member)) => format!("java.lang.NoSuchFieldError: {}", member.name),
    };
    let caller = failure.caller.as_ref().and_then(|caller| caller.class.as_deref());
    let place = caller
        .map(|class| format!(" in {}", dotted_name(split_class_folder(class).1)))
        .unwrap_or_default();
    match (&failure.cause, &failure.sides[..]) {
        (Cause::Order { .. }, _) => {
            format!("some executors, in some runs, will fail{place} with `{exception}`")
        }
        _ if !failure.need.fatal && failure.caller.is_some() => {
            format!("a job that gets there will fail{place} with `{exception}`")
        }
        _ if !failure.need.fatal => {
            format!(
                "loading {} fails with `{exception}`, so the job runs without it or fails when it is first used",
                failure.need.key
            )
        }
        (_, [Side::Executor]) => format!(
            "each executor will fail{place} with `{exception}`; if that is at start-up it is replaced again and again, and the job seems to hang"
        ),
        _ => format!("the driver will fail{place} with `{exception}`"),
    }
}

/// Each lost entry that `is_wanted` picks, once, with the sides that lose it.
pub fn lost_entries(
    launch: &Launch,
    is_wanted: impl Fn(&IgnoredBecause) -> bool,
) -> Vec<(&ClassPathEntry, &IgnoredBecause, Vec<Side>)> {
    let mut found: Vec<(&ClassPathEntry, &IgnoredBecause, Vec<Side>)> = Vec::new();
    for jvm in &launch.jvms {
        for entry in jvm.system.iter().chain(&jvm.user) {
            let Some(reason) = entry.ignored_because().filter(|reason| is_wanted(reason)) else {
                continue;
            };
            match found.iter_mut().find(|(other, ..)| other.is_same_mention(entry)) {
                Some((.., sides)) => sides.push(jvm.side),
                None => found.push((entry, reason, vec![jvm.side])),
            }
        }
    }
    found
}

/// A lost entry is an error only when a class goes missing with it. Returns that fault.
pub fn weigh_ignored<'a>(
    finding: &mut Diagnostic,
    launch: &'a Launch,
    entry: &ClassPathEntry,
) -> Option<&'a LoadFailure> {
    let Some(failure) = launch.failure_without(entry) else {
        finding.impact(Severity::Warning);
        return None;
    };
    finding.note(format!("{} needs {} from it", failure.asker(), name(&failure.target)));
    finding.sides.clear();
    describe(finding, failure);
    Some(failure)
}

/// Whether an entry comes with the installation, for every job, and this one does without it.
pub fn is_harmless_default(launch: &Launch, entry: &ClassPathEntry) -> bool {
    let setting = entry.key().and_then(|key| launch.conf.get(key));
    (setting.is_some_and(|setting| setting.is_default())
        || entry.provenance == Provenance::SparkHome)
        && launch.failure_without(entry).is_none()
}

/// Where a lost entry is written.
pub fn span(launch: &Launch, entry: &ClassPathEntry) -> Option<Span> {
    entry.span().or_else(|| launch.conf.span(entry.key()?))
}

/// The class in the launch's own jars that `wanted`, spelled `a/b/C`, most likely means.
pub fn nearest_class(launch: &Launch, wanted: &str) -> Option<String> {
    let simple_name = |class: &str| class.rsplit('/').next().unwrap_or(class).to_lowercase();
    let (lower, simple) = (wanted.to_lowercase(), simple_name(wanted));
    // The plugin calls the class behind a public one `InternalX`.
    let is_namesake = |class: &str| {
        [&simple, simple.trim_start_matches("internal")].contains(&&*simple_name(class))
    };
    let is_worth_searching = |entry: &&Arc<ClassPathEntry>| {
        entry.provenance != Provenance::SparkHome
            || entry.artifact().is_some_and(|jar| jar.version.is_some())
    };
    let libraries = launch.entries().filter(is_worth_searching).filter_map(|entry| entry.library());
    let classes = libraries.flat_map(|library| library.jar.classes());
    let candidates = classes.filter(|class| {
        !class.contains(['$', '-']) && split_class_folder(class).0.is_none() && *class != wanted
    });
    let scored = candidates.filter_map(|class| {
        let distance = match class.len().abs_diff(wanted.len()) {
            0..=2 => strsim::osa_distance(&lower, &class.to_lowercase()),
            _ => usize::MAX,
        };
        let score = if distance <= 2 { distance } else { is_namesake(class).then_some(3)? };
        Some((score, class.len(), class))
    });
    scored.min().map(|(.., class)| dotted_name(class))
}
