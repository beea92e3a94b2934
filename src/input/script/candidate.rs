//! Something that looks like a mistake, and the judgement of whether it harms a launch.

use std::collections::HashMap;

use super::launcher;
use crate::diagnostic::{Edit, RuleId};
use crate::input::SourceProblem;
use crate::source::{NOT_UTF8, Origin, Quoting, Span, Text};
use crate::syntax::shell::tree::Patch;
use crate::syntax::shell::{Evaluation, Field, Invocation};

/// More than any pasted page holds; past it, the rest of a file is taken as written.
pub const MOST: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    BlankAfterBackslash,
    CommentAfterBackslash,
    /// The backslashes are left of lines that were joined into one.
    BackslashInLine,
    MissingBackslash,
    BlankLine,
    CommentInCommand,
    LineEnds,
    CurlyQuotes,
    NonBreakingSpace,
    Prompt,
    Placeholder,
    ByteOrderMark,
}

pub struct RepairCandidate {
    pub kind: Kind,
    pub span: Span,
    /// The command that holds it, as bash reads it.
    pub command: Span,
    pub repair: Vec<Edit>,
}

impl Kind {
    /// The rule that reports it, and what it says.
    fn describe(self) -> (RuleId, &'static str) {
        match self {
            Self::BlankAfterBackslash => {
                (RuleId::BlankAfterBackslash, "a blank after this backslash ends the command here")
            }
            Self::CommentAfterBackslash => (
                RuleId::BlankAfterBackslash,
                "a comment after this backslash ends the command here",
            ),
            Self::BackslashInLine => (
                RuleId::BlankAfterBackslash,
                "this backslash is followed by a space, not a line end, so the space joins the next word",
            ),
            Self::MissingBackslash => {
                (RuleId::MissingBackslash, "this line lacks a backslash, so the command ends here")
            }
            Self::BlankLine => {
                (RuleId::MissingBackslash, "the empty line after this backslash ends the command")
            }
            Self::CommentInCommand => {
                (RuleId::CommentInCommand, "this comment ends the continued command")
            }
            Self::LineEnds => (
                RuleId::CrlfLineEnds,
                "this file has Windows (CRLF) line ends, and bash takes each carriage return for text",
            ),
            Self::CurlyQuotes => (
                RuleId::CurlyQuotes,
                "these curly quotes quote nothing, and become part of the argument",
            ),
            Self::NonBreakingSpace => (
                RuleId::NonBreakingSpace,
                "this is a non-breaking or invisible space, which does not separate words",
            ),
            Self::Prompt => (
                RuleId::PastedPrompt,
                "this prompt was pasted with the command, and bash takes it for a program",
            ),
            Self::Placeholder => (
                RuleId::UnfilledPlaceholder,
                "this placeholder was never filled in, and bash takes its brackets for redirections",
            ),
            Self::ByteOrderMark => (
                RuleId::ByteOrderMark,
                "the file's byte-order mark (BOM) becomes part of this first word",
            ),
        }
    }

    fn rule(self) -> RuleId {
        self.describe().0
    }

    /// It comes from how the whole file was saved or copied.
    fn is_of_file(self) -> bool {
        matches!(self, Self::LineEnds | Self::Prompt)
    }
}

impl RepairCandidate {
    pub fn patches(&self) -> impl Iterator<Item = Patch> {
        let unknown = (self.kind == Kind::Placeholder).then(|| placeholder(self.span.clone()));
        let repairs = self.repair.iter().map(|Edit { span, replacement }| {
            let origin = Origin { span: span.clone(), quoting: Quoting::Other };
            Patch { span: span.clone(), text: Text::written(replacement, Some(origin)) }
        });
        repairs.chain(unknown)
    }

    /// Whether it is in the launch, in a call that leads to it, or where one of its words is set.
    fn touches(&self, launch: &Invocation) -> bool {
        if self.kind.is_of_file() {
            return true;
        }
        let mut words = launch.words.as_slice();
        // What the application makes of its own arguments is not ours to judge.
        if matches!(self.kind, Kind::CurlyQuotes | Kind::NonBreakingSpace) {
            words = &words[..words.len().min(launcher::application_index(words) + 1)];
            let application = words.last().and_then(|word| word.span.as_ref());
            let has_arguments = words.len() < launch.words.len();
            let is_before =
                |it: &Span| self.command.contains(it) && it.range.end < self.span.range.start;
            if has_arguments && application.is_some_and(is_before) {
                return false;
            }
        }
        let pieces = words.iter().flat_map(|word| word.text.pieces()).map(|(_, piece)| piece);
        let origins =
            pieces.flat_map(|it| it.origin.iter().chain(it.via.iter().map(|via| &via.origin)));
        let mut places =
            launch.callers.iter().chain([&launch.span]).chain(origins.map(|it| &it.span));
        places.any(|place| overlap(place, &self.command))
    }
}

/// Reads the text of a placeholder as an unknown value.
pub fn placeholder(span: Span) -> Patch {
    Patch { text: Text::verbatim(span.clone(), Quoting::Other).placeholder(), span }
}

fn overlap(a: &Span, b: &Span) -> bool {
    a.range.start < b.range.end && b.range.start < a.range.end && a.same_file(b)
}

/// For each launch that was meant, the one that bash really runs in its place, if any.
pub fn counterparts<'a>(
    written: &'a Evaluation,
    meant: &Evaluation,
) -> Vec<Option<&'a Invocation>> {
    let start = |launch: &Invocation| (launch.span.file.name().to_owned(), launch.span.range.start);
    let mut by_start: HashMap<_, Vec<&Invocation>> = HashMap::new();
    for launch in written.invocations.iter().rev() {
        by_start.entry(start(launch)).or_default().push(launch);
    }
    let counterpart = |launch| {
        let runs = by_start.get_mut(&start(launch))?;
        if runs.len() > 1 { runs.pop() } else { runs.last().copied() }
    };
    meant.invocations.iter().map(counterpart).collect()
}

pub fn same_words(a: &Invocation, b: &Invocation) -> bool {
    a.words.iter().map(Field::with_gaps).eq(b.words.iter().map(Field::with_gaps))
}

fn same_launch(a: &Invocation, b: &Invocation) -> bool {
    let same_env = a.env.values().map(Text::with_gaps).eq(b.env.values().map(Text::with_gaps));
    same_words(a, b) && same_env && a.cwd == b.cwd
}

pub fn keep_harmful(
    candidates: &mut Vec<RepairCandidate>,
    written: &Evaluation,
    meant: &Evaluation,
) {
    let launches = meant.invocations.iter().zip(counterparts(written, meant));
    let changed = launches.filter(|(launch, run)| !run.is_some_and(|run| same_launch(run, launch)));
    let changed: Vec<_> = changed.map(|(launch, _)| launch).collect();
    let breaks_syntax = written.problems.len() > meant.problems.len();
    candidates.retain(|candidate| {
        // Evaluation shows neither a broken `#!` line nor a byte-order mark.
        let stops_script = match candidate.kind {
            Kind::LineEnds => breaks_syntax || candidate.span.text().starts_with("#!"),
            kind => kind == Kind::ByteOrderMark,
        };
        match stops_script {
            true => meant.invocations.iter().any(|launch| candidate.touches(launch)),
            false => changed.iter().any(|launch| candidate.touches(launch)),
        }
    });
}

/// One mistake for each rule and launch, however many lines it is on.
pub fn problems(mut candidates: Vec<RepairCandidate>, meant: &Evaluation) -> Vec<SourceProblem> {
    candidates.sort_by_key(|candidate| candidate.span.range.start);
    let mut groups: Vec<(Option<usize>, Vec<RepairCandidate>)> = Vec::new();
    for candidate in candidates {
        let launch = meant.invocations.iter().position(|launch| candidate.touches(launch));
        let is_its_group = |(other, group): &&mut (_, Vec<RepairCandidate>)| {
            *other == launch
                && group[0].kind.rule() == candidate.kind.rule()
                && group[0].span.same_file(&candidate.span)
        };
        match groups.iter_mut().find(is_its_group) {
            Some((_, group)) => group.push(candidate),
            None => groups.push((launch, vec![candidate])),
        }
    }
    groups.into_iter().map(|(_, group)| problem(group)).collect()
}

fn problem(group: Vec<RepairCandidate>) -> SourceProblem {
    let (rule, message) = group[0].kind.describe();
    let message = match group.len() - 1 {
        0 => message.to_owned(),
        1 => format!("{message} (and in 1 more place)"),
        more => format!("{message} (and in {more} more places)"),
    };
    let span = group[0].span.clone();
    let mut repair: Vec<Edit> = group.into_iter().flat_map(|candidate| candidate.repair).collect();
    repair.sort_by_key(|edit| edit.span.range.start);
    // Comments that move above the same command become one insertion.
    repair.dedup_by(|next, edit| {
        let same_place = next.span == edit.span && edit.span.range.is_empty();
        edit.replacement.extend(same_place.then_some(next.replacement.as_str()));
        same_place
    });
    // Text cannot hold the bytes of a comment that is not UTF-8, so it cannot be moved.
    if repair.iter().any(|edit| edit.replacement.contains(NOT_UTF8)) {
        repair.clear();
    }
    SourceProblem { repair, ..SourceProblem::new(rule, span, message) }
}
