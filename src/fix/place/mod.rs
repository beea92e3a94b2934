//! Proposes byte edits for a fix, at the places where a person would make it. Checks none of them.

mod lines;
mod literals;
mod manifest;
mod properties;
mod script;
mod value;

use std::ops::Range;
use std::path::Path;

use super::arguments::{self, Step};
use crate::diagnostic::{Change, Edit, Fix};
use crate::input::{self, Submission, Word};
use crate::launch::{Launch, Setting, Source};
use crate::source::{Span, Text};
use crate::syntax::Syntax;

/// Each is checked by reading the file again, so their number is bounded.
const MAX_PROPOSALS: usize = 64;

/// Ways to make one change, best first.
type Candidates = Vec<Vec<Edit>>;

/// The launch to change.
pub struct Target<'a> {
    pub launch: &'a Launch,
    /// Every launch of its file.
    pub submissions: &'a [Submission],
    /// What the finding points at.
    pub cause: Option<&'a Span>,
    /// The folder that the user works in.
    pub folder: &'a Path,
}

impl Target<'_> {
    /// Ways to make all of a fix, best first.
    pub fn proposals(&self, fix: &Fix) -> Candidates {
        let mut parts: Vec<Candidates> = Vec::new();
        let (mut added, mut splices) = (Vec::new(), Vec::new());
        for change in &fix.changes {
            if arguments::is_for_code(self.launch, change) {
                match (self.in_code(change), change) {
                    (Some(candidates), _) => parts.push(candidates),
                    (None, Change::Set { key, value }) => added.push((key.clone(), value.clone())),
                    (None, _) => {}
                }
                continue;
            }
            let steps = arguments::steps(self.launch, change);
            match (change, self.in_properties_file(change)) {
                (Change::Edit(edit), _) => parts.push(vec![vec![edit.clone()]]),
                (Change::Set { key, value }, Some(mut candidates)) => {
                    candidates.extend(self.add(&[(key.clone(), value.clone())]));
                    parts.push(candidates);
                }
                (_, Some(candidates)) => parts.push(candidates),
                (Change::Set { key, value }, None)
                    if let [Step::Splice { args, words }] = &steps[..]
                        && let Some(overriding) = self.overriding(args.start, key, value) =>
                {
                    parts.push([self.splice(args, words), overriding].concat());
                }
                (_, None) => steps.into_iter().for_each(|step| match step {
                    Step::Add { key, value } => added.push((key, value)),
                    Step::Splice { args, words } => splices.push((args, words)),
                }),
            }
        }
        // Neighbours on one line share the blank between them, so they go together.
        splices.sort_by_key(|(args, _)| args.start);
        splices.dedup_by(|(args, words), (earlier, its_words)| {
            let line =
                |at: usize| self.args().get(at).and_then(|it| it.span.as_ref()).map(Span::line);
            let is_one = self.launch.submission.syntax == Some(Syntax::Shell)
                && words.is_empty()
                && its_words.is_empty()
                && earlier.end == args.start
                && line(earlier.start) == line(args.start);
            earlier.end = if is_one { args.end } else { earlier.end };
            is_one
        });
        parts.extend(splices.iter().map(|(args, words)| self.splice(args, words)));
        if !added.is_empty() {
            parts.push(self.add(&added));
        }
        combine(parts)
    }

    /// An option that is written in a sourced file can be overridden where that may not be edited.
    fn overriding(&self, arg: usize, key: &str, value: &Text) -> Option<Candidates> {
        let (submission, word) = (&self.launch.submission, self.args().get(arg)?.span.as_ref()?);
        (submission.syntax == Some(Syntax::Shell) && !word.same_file(&submission.span))
            .then(|| self.add(&[(key.to_owned(), value.clone())]))
    }

    /// `None` when the program does not make the setting yet.
    fn in_code(&self, change: &Change) -> Option<Candidates> {
        let key = change.key()?;
        let code = &self.launch.submission.code;
        let old = code.all().find(|it| it.key.with_gaps() == key)?;
        Some(match change {
            Change::Set { value, .. } => literals::change(&old.value, value, &old.span),
            Change::Rename { to, .. } => literals::change(&old.key, &to.as_str().into(), &old.span),
            _ => literals::remove(&old.span),
        })
    }

    /// Beside the last few settings, or else before `.getOrCreate()`.
    fn add_literals(&self, settings: &[(String, Text)]) -> Candidates {
        const FELLOWS: usize = 4;
        let Submission { code, args, span, .. } = &self.launch.submission;
        let options = args.array_windows().filter(|[name, _]| name.text.with_gaps() == "--conf");
        let options = options.filter_map(|[_, word]| word.span.clone());
        let fellows: Vec<_> =
            options.chain(code.settings.iter().map(|it| it.span.clone())).collect();
        let last_call = span.text().rfind(".getOrCreate").map(|at| span.part(at..span.range.len()));
        let places = fellows.into_iter().rev().take(FELLOWS).chain(last_call);
        places.filter_map(|fellow| literals::add(&fellow, settings)).collect()
    }

    fn splice_literal(&self, args: &Range<usize>, words: &[Text]) -> Option<Candidates> {
        let old = &self.args()[args.clone()];
        let entry = &old.last().and_then(|it| it.span.clone().or_else(|| it.text.span()))?;
        match (old, words) {
            ([old], [new]) => Some(literals::change(&old.text, new, entry)),
            ([name, _], []) if name.span.as_ref() == Some(entry) => Some(literals::remove(entry)),
            _ => None,
        }
    }

    /// `spark-defaults.conf` serves every job, so one job's value goes on its own command line.
    /// A wrong key is wrong for all of them, and is corrected if the file is in the project.
    fn in_properties_file(&self, change: &Change) -> Option<Candidates> {
        let key = change.key()?;
        let Setting { key, value, source, .. } = self.launch.conf.get(key)?;
        let is_in_project = |entry: &Span| {
            self.folder.parent().is_some()
                && entry.file.path().is_some_and(|path| path.starts_with(self.folder))
        };
        let entry = match source {
            Source::PropertiesFile(entry) | Source::Entry(entry) => entry,
            Source::Defaults(entry)
                if !matches!(change, Change::Set { .. }) && is_in_project(entry) =>
            {
                entry
            }
            _ => return None,
        };
        let new = match change {
            Change::Set { value, .. } => Text::join([key, value], "="),
            Change::Rename { to, .. } if self.launch.conf.get(to).is_none() => {
                Text::join([&to.as_str().into(), value], "=")
            }
            _ => return Some(properties::remove(entry)),
        };
        Some(properties::change(entry, &Text::join([key, value], "="), &new))
    }

    fn add(&self, settings: &[(String, Text)]) -> Candidates {
        let submission = &self.launch.submission;
        match submission.syntax {
            Some(Syntax::Shell) => {
                let words = settings.iter().flat_map(|(key, value)| arguments::option(key, value));
                script::add(self, &words.collect::<Vec<_>>())
            }
            Some(Syntax::Properties) => submission
                .settings
                .last()
                .map(|last| properties::add(&last.span, settings))
                .unwrap_or_default(),
            Some(Syntax::Yaml) => {
                let spec = input::manifest::spec_of(submission);
                spec.map(|spec| manifest::add(&spec, settings)).unwrap_or_default()
            }
            Some(Syntax::Literals) => self.add_literals(settings),
            None => Vec::new(),
        }
    }

    fn splice(&self, args: &Range<usize>, words: &[Text]) -> Candidates {
        match (self.launch.submission.syntax, self.args().get(args.clone())) {
            (Some(Syntax::Shell), Some(_)) => script::splice(self, args, words),
            (Some(Syntax::Literals), Some(_)) => {
                self.splice_literal(args, words).unwrap_or_default()
            }
            (Some(Syntax::Yaml), Some(_)) => self.splice_entry(args, words).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// In YAML an option's name is implied, and its value is one entry.
    fn splice_entry(&self, args: &Range<usize>, words: &[Text]) -> Option<Candidates> {
        let submission = &self.launch.submission;
        let old = self.args()[args.clone()].last()?;
        let span = old.span.as_ref()?;

        let spec = input::manifest::spec_of(submission)?;
        let is_setting =
            self.args()[..args.end - 1].last().is_some_and(|it| it.text.with_gaps() == "--conf");
        let edits = match words.last().map(|new| (new, new.split_once('='))) {
            Some((_, Some((key, value)))) if is_setting => {
                manifest::change(&spec, span, Some(&key), &value)
            }
            Some((value, _)) => manifest::change(&spec, span, None, value),
            None => manifest::remove(&spec, span),
        };
        Some(vec![edits?])
    }

    fn args(&self) -> &[Word] {
        &self.launch.submission.args
    }

    /// The arguments of each option that Spark sees.
    fn options(&self) -> impl Iterator<Item = Range<usize>> {
        let seen = self.launch.command.options.iter().filter(|option| !option.misplaced);
        seen.map(|option| option.args.clone())
    }
}

/// One candidate of each part, by the sum of their ranks. Two parts may ask for the same edit.
fn combine(parts: Vec<Candidates>) -> Candidates {
    let mut combined: Vec<(usize, Vec<Edit>)> = vec![(0, Vec::new())];
    for part in parts {
        let part = without_repeats(part);
        let pairs = combined.iter().flat_map(|(sum, chosen)| {
            part.iter()
                .enumerate()
                .map(move |(rank, edits)| (sum + rank, [&chosen[..], edits].concat()))
        });
        combined = pairs.collect();
        combined.sort_by_key(|(sum, _)| *sum);
        combined.truncate(MAX_PROPOSALS);
    }
    let edits = combined.into_iter().map(|(_, edits)| without_repeats(edits));
    edits.map(|edits| edits.into_iter().map(smallest).collect()).collect()
}

fn without_repeats<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// The edit without the characters at either end that it would write back unchanged.
fn smallest(edit: Edit) -> Edit {
    let shared = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let (old, new) = (edit.span.text(), edit.replacement.as_str());
    let head: usize = old.chars().zip(new.chars()).map_while(shared).sum();
    let tail: usize =
        old[head..].chars().rev().zip(new[head..].chars().rev()).map_while(shared).sum();
    let replacement = new[head..new.len() - tail].to_owned();
    Edit { span: edit.span.part(head..old.len() - tail), replacement }
}
