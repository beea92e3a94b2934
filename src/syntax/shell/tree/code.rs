//! The text that is parsed, and the way back from it to the user's files.

use std::ops::Range;
use std::sync::Arc;

use crate::source::{NOT_UTF8, Origin, Quoting, SourceFile, Span, Text, Unknown};

/// Text to read in place of a part of a file.
#[derive(Clone)]
pub struct Patch {
    pub span: Span,
    pub text: Text,
}

pub struct Code {
    shape: String,
    source: Source,
}

enum Source {
    /// Never empty, and in order.
    File(Vec<Segment>),
    /// A value that is run as code, by the command at `place`.
    String { text: Text, place: Span },
}

struct Segment {
    /// Its range in the shape.
    at: Range<usize>,
    span: Span,
    /// `None` when the span's own text is read.
    patch: Option<Text>,
}

impl Code {
    /// A patch that overlaps an earlier one is left out.
    pub fn from_file(file: &Arc<SourceFile>, range: Range<usize>, patches: &[Patch]) -> Self {
        let whole = Span::new(file, range);
        let mut patches: Vec<_> = patches.iter().filter(|it| whole.contains(&it.span)).collect();
        patches.sort_by_key(|patch| patch.span.range.start);
        let (mut shape, mut segments) = (String::new(), Vec::new());
        let mut push = |span: Span, patch: Option<Text>| {
            let start = shape.len();
            shape.push_str(patch.as_ref().map_or(span.text(), Text::with_gaps));
            segments.push(Segment { at: start..shape.len(), span, patch });
        };
        let mut done = whole.range.start;
        for patch in patches {
            if patch.span.range.start >= done {
                push(Span::new(file, done..patch.span.range.start), None);
                push(patch.span.clone(), Some(patch.text.clone()));
                done = patch.span.range.end;
            }
        }
        push(Span::new(file, done..whole.range.end), None);
        Self { shape, source: Source::File(segments) }
    }

    /// Code that is parsed a second time, so no one escaping suits an edit inside it.
    pub fn from_string(mut text: Text, place: Span) -> Self {
        for origin in text.pieces_mut().iter_mut().filter_map(|piece| piece.origin.as_mut()) {
            origin.quoting = Quoting::Other;
        }
        Self { shape: text.with_gaps().to_owned(), source: Source::String { text, place } }
    }

    pub fn with_gaps(&self) -> &str {
        &self.shape
    }

    pub(super) fn text(&self, range: Range<usize>, quoting: Quoting) -> Text {
        let segments = match &self.source {
            Source::String { text, .. } => return text.slice(range),
            Source::File(segments) => segments,
        };
        let mut text = Text::default();
        let first = segments.partition_point(|segment| segment.at.end <= range.start);
        for segment in segments[first..].iter().take_while(|it| it.at.start < range.end) {
            let start = range.start.saturating_sub(segment.at.start);
            let part = start..range.end.min(segment.at.end) - segment.at.start;
            match &segment.patch {
                Some(patch) => text.push(&patch.slice(part)),
                None if part.is_empty() => {}
                None => text.push(&readable(segment.span.part(part), quoting)),
            }
        }
        text
    }

    pub(super) fn span(&self, range: Range<usize>) -> Span {
        let segments = match &self.source {
            Source::String { text, place } => {
                let part = text.slice(range);
                // A word that is all of a variable stands where the variable is used.
                let first =
                    part.pieces().next().map(|(_, piece)| &piece.via[..]).unwrap_or_default();
                let whole = first.iter().rfind(|it| it.len == part.len());
                let span = whole.map(|it| it.origin.span.clone()).or_else(|| part.span());
                return span.unwrap_or_else(|| place.clone());
            }
            Source::File(segments) => segments,
        };
        let segment = |index: usize| &segments[index.min(segments.len() - 1)];
        let first = segment(segments.partition_point(|it| it.at.end <= range.start));
        let last = segment(segments.partition_point(|it| it.at.end < range.end));
        let in_file = |segment: &Segment, offset: usize, edge: usize| match segment.patch {
            Some(_) => edge,
            None => segment.span.range.start + offset.saturating_sub(segment.at.start),
        };
        let start = in_file(first, range.start, first.span.range.start);
        Span::new(&first.span.file, start..in_file(last, range.end, last.span.range.end))
    }

    pub(super) fn command_span(&self, range: Range<usize>) -> Span {
        match &self.source {
            Source::String { place, .. } => place.clone(),
            Source::File(_) => self.span(range),
        }
    }

    pub(super) fn origin(&self, range: Range<usize>, quoting: Quoting) -> Origin {
        let in_file = matches!(self.source, Source::File(_));
        Origin { span: self.span(range), quoting: if in_file { quoting } else { Quoting::Other } }
    }
}

/// The text of a span, in which each byte that is not UTF-8 is an unknown piece.
fn readable(span: Span, quoting: Quoting) -> Text {
    let mut text = Text::default();
    let mut start = 0;
    for (at, _) in span.text().match_indices(NOT_UTF8) {
        text.push(&Text::verbatim(span.part(start..at), quoting));
        let unknown = Unknown {
            spelling: char::REPLACEMENT_CHARACTER.to_string(),
            reason: format!("line {} is not valid UTF-8", span.line()),
            remedy: Some("save the file as UTF-8".to_owned()),
        };
        text.push(&Text::unknown(unknown, Some(Origin { span: span.part(at..at + 1), quoting })));
        start = at + 1;
    }
    text.push(&Text::verbatim(span.part(start..span.range.len()), quoting));
    text
}
