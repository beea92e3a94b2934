//! What was found in one file, with each finding once and in a stable order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, RuleId, Severity};
use crate::fix::Checked;
use crate::input::mentions_plugin;
use crate::launch::Launch;
use crate::source::SourceFile;

pub struct Linted {
    pub file: Arc<SourceFile>,
    /// One for each branch or turn of a loop that reaches a launch.
    pub checked: Vec<Checked>,
    /// The findings of every launch, and those about the file itself.
    pub diagnostics: Vec<Diagnostic>,
    /// What went unread outside any one launch.
    pub unchecked: Vec<String>,
    givers: HashMap<Identity, usize>,
}

impl Linted {
    pub fn new(
        file: Arc<SourceFile>,
        checked: Vec<Checked>,
        mut diagnostics: Vec<Diagnostic>,
        unchecked: Vec<String>,
    ) -> Self {
        diagnostics.extend(checked.iter().flat_map(|one| one.diagnostics.iter().cloned()));
        diagnostics.sort_by_cached_key(|diagnostic| {
            let place = diagnostic.span.as_ref().map(|span| {
                let other_file =
                    (span.file.name() != file.name()).then(|| span.file.name().to_owned());
                (other_file, span.range.start)
            });
            (place, Reverse(diagnostic.severity), diagnostic.rule)
        });
        let mut seen = HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert(identity(diagnostic)));
        let each = checked.iter().enumerate().rev();
        let givers = each
            .flat_map(|(at, one)| one.diagnostics.iter().map(move |found| (identity(found), at)))
            .collect();
        Self { file, checked, diagnostics, unchecked, givers }
    }

    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.checked.iter().map(|checked| &checked.launch)
    }

    /// A cluster's settings come with each of its jobs, so they count only where there is no job.
    pub fn jobs(&self) -> impl Iterator<Item = &Launch> {
        let has_job = self.launches().any(|launch| !launch.submission.is_partial);
        self.launches().filter(move |launch| !(has_job && launch.submission.is_partial))
    }

    /// The index of the first launch that gave this finding.
    pub fn index_of(&self, diagnostic: &Diagnostic) -> Option<usize> {
        self.givers.get(&identity(diagnostic)).copied()
    }

    pub fn launch_of(&self, diagnostic: &Diagnostic) -> Option<&Launch> {
        Some(&self.checked[self.index_of(diagnostic)?].launch)
    }

    pub fn has(&self, severity: Severity) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == severity)
    }

    /// A mistake such as a syntax error can hide the launch that a file holds.
    pub fn holds_launch(&self) -> bool {
        !self.checked.is_empty() || self.has(Severity::Error)
    }

    /// It mentions the plugin, and gave no launch.
    pub fn is_unread(&self) -> bool {
        !self.holds_launch() && mentions_plugin(self.file.text())
    }

    pub fn is_fully_checked(&self) -> bool {
        !self.is_unread()
            && self.unchecked.is_empty()
            && self.launches().all(|launch| launch.unchecked.is_empty())
    }
}

/// Leaves a finding in a file that several others read, such as `spark-defaults.conf`, with the
/// first of them that finds it gravest. Each finding that several launches share says how many.
pub fn drop_repeats<'a>(files: impl IntoIterator<Item = &'a mut Linted>) {
    let files = Vec::from_iter(files);
    let mut gravest = HashMap::new();
    for found in files.iter().flat_map(|linted| &linted.diagnostics) {
        let severity = gravest.entry(identity(found)).or_insert(found.severity);
        *severity = found.severity.max(*severity);
    }
    let mut reached = HashMap::<_, HashSet<_>>::new();
    for Checked { launch, diagnostics } in files.iter().flat_map(|linted| &linted.checked) {
        for found in diagnostics {
            reached.entry(identity(found)).or_default().insert(launch.submission.span.to_string());
        }
    }
    for linted in files {
        linted.diagnostics.retain_mut(|found| {
            let identity = identity(found);
            let launches = reached.get(&identity).map(HashSet::len).filter(|&count| count > 1);
            found.notes.extend(launches.map(|count| format!("it reaches {count} launches")));
            gravest.get(&identity) == Some(&found.severity) && gravest.remove(&identity).is_some()
        });
    }
}

type Identity = (RuleId, Option<(PathBuf, Range<usize>)>, String);

fn identity(diagnostic: &Diagnostic) -> Identity {
    let place = diagnostic.span.as_ref().map(|span| {
        let path = span.file.path().unwrap_or(Path::new(span.file.name()));
        (path.canonicalize().unwrap_or_else(|_| path.to_owned()), span.range.clone())
    });
    (diagnostic.rule, place, diagnostic.message.clone())
}
