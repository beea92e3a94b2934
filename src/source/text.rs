//! Text made of known and unknown pieces, each with its origin.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use regex::{Captures, Regex};

use super::origin::Via;
use super::{Expansion, Identity, Origin, Quoting, Span};

/// Stands for one unknown piece in [`Text::with_gaps`]. No argument or variable can hold it.
pub const UNKNOWN: char = '\0';

/// Why a value cannot be known from here.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Unknown {
    /// How the user wrote it, such as `$(nproc)`.
    pub spelling: String,
    /// A clause such as "`$JARS` is not set".
    pub reason: String,
    /// What would settle it, such as "pass `--env JARS=...`".
    pub remedy: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Piece {
    /// The bytes that it takes in the shape.
    pub len: usize,
    pub unknown: Option<Arc<Unknown>>,
    /// It is unknown, but its spelling is plain text of the user's, which may be the value itself.
    pub may_be_literal: bool,
    /// Unknown pieces that stand for one value have the same.
    identity: Identity,
    pub origin: Option<Origin>,
    pub via: Via,
    pub derived: Option<Arc<Derived>>,
}

/// How a fix worked a path out from the user's, so that a script can go on doing the same.
#[derive(Debug)]
pub struct Derived {
    pub form: PathForm,
    pub source: Text,
    /// The source's file name is what a pattern matches today.
    pub is_match: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathForm {
    Same,
    Absolute,
    FileName,
}

/// Scripts copy values far more often than they change them, so copies share their content.
#[derive(Clone, Default)]
pub struct Text(Option<Arc<Content>>);

#[derive(Clone, Default)]
struct Content {
    shape: String,
    pieces: Vec<Piece>,
}

impl Piece {
    fn new(len: usize, unknown: Option<Unknown>, origin: Option<Origin>) -> Self {
        let identity = if unknown.is_some() { Identity::unique() } else { Identity::default() };
        let unknown = unknown.map(Arc::new);
        Self {
            len,
            unknown,
            may_be_literal: false,
            identity,
            origin,
            via: Via::default(),
            derived: None,
        }
    }
}

impl Text {
    fn new(shape: String, pieces: Vec<Piece>) -> Self {
        Self(Some(Arc::new(Content { shape, pieces })))
    }

    fn all_pieces(&self) -> &[Piece] {
        self.0.as_ref().map_or(&[], |content| &content.pieces)
    }

    fn content_mut(&mut self) -> &mut Content {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Known text that was written at `origin`.
    pub fn written(value: impl Into<String>, origin: Option<Origin>) -> Self {
        let shape: String = value.into();
        let piece = Piece::new(shape.len(), None, origin);
        Self::new(shape, vec![piece])
    }

    /// The text of a span, byte for byte.
    pub fn verbatim(span: Span, quoting: Quoting) -> Self {
        Self::written(span.text().to_owned(), Some(Origin { span, quoting }))
    }

    pub fn unknown(unknown: Unknown, origin: Option<Origin>) -> Self {
        Self::new(UNKNOWN.to_string(), vec![Piece::new(1, Some(unknown), origin)])
    }

    /// Plain text that is taken to stand for something else: see [`Piece::may_be_literal`].
    pub fn literal_or_unknown(unknown: Unknown, origin: Option<Origin>) -> Self {
        let mut text = Self::unknown(unknown, origin);
        text.pieces_mut()[0].may_be_literal = true;
        text
    }

    /// A value that was unescaped or unfolded from `source`. Each word keeps its place, which
    /// `part` gives by its range in the source.
    pub fn decoded(value: &str, source: &str, part: &dyn Fn(Range<usize>) -> Text) -> Self {
        /// How far indentation and escapes may move a word, which keeps this linear.
        const REACH: usize = 512;
        if value == source {
            return part(0..source.len());
        }
        let is_mark = |c: char| c.is_whitespace() || "\"'\\".contains(c);
        let (mut text, mut at) = (Text::default(), 0);
        for run in value.split_inclusive(is_mark) {
            let word = run.trim_end_matches(is_mark);
            let near = &source[at..source.floor_char_boundary(at + word.len() + REACH)];
            match near.find(word) {
                _ if word.is_empty() => {}
                Some(start) => {
                    at += start + word.len();
                    text.push(&part(at - word.len()..at));
                }
                None => {
                    let whole = part(0..source.len());
                    let origin = whole.span().map(|span| Origin { span, quoting: Quoting::Other });
                    return match whole.unknowns().next() {
                        Some(unknown) => Text::literal_or_unknown(unknown.clone(), origin),
                        // A NUL can be written as an escape, but no argument can hold one.
                        None => Text::written(value.replace(UNKNOWN, ""), origin),
                    };
                }
            }
            if word.len() < run.len() {
                text.push_str(&run[word.len()..]);
            }
        }
        text
    }

    /// An unknown value that is written at `span`.
    pub fn unknown_at(span: &Span, spelling: impl Into<String>, reason: impl Into<String>) -> Self {
        let unknown = Unknown { spelling: spelling.into(), reason: reason.into(), remedy: None };
        Self::unknown(unknown, Some(Origin { span: span.clone(), quoting: Quoting::Other }))
    }

    /// The same text with each match of `pattern` replaced. `None` leaves a match as it is.
    pub fn substituted(
        &self,
        pattern: &Regex,
        with: impl Fn(&Captures, Text) -> Option<Text>,
    ) -> Self {
        let (mut text, mut copied) = (Text::default(), 0);
        for found in pattern.captures_iter(self.with_gaps()) {
            let range = found.get_match().range();
            if let Some(new) = with(&found, self.slice(range.clone())) {
                text.push(&self.slice(copied..range.start));
                text.push(&new);
                copied = range.end;
            }
        }
        text.push(&self.slice(copied..self.len()));
        text
    }

    /// The same text as one unknown piece, spelled as it was written.
    pub fn hidden(&self, reason: &str) -> Self {
        let unknown = Unknown { spelling: self.to_string(), reason: reason.into(), remedy: None };
        let origin = self.span().map(|span| Origin { span, quoting: Quoting::Other });
        Self::literal_or_unknown(unknown, origin)
    }

    /// The same text as something that its reader is to fill in.
    pub fn placeholder(&self) -> Self {
        self.hidden("it looks like a placeholder")
    }

    /// Says that this unknown text has the value of every other that is given this name.
    pub fn named(mut self, name: impl Hash) -> Self {
        let identity = Identity::of(name);
        self.pieces_mut().iter_mut().for_each(|piece| piece.identity = identity);
        self
    }

    /// The same for two texts when they must have the same value.
    pub fn identity(&self) -> Identity {
        Identity::of(self)
    }

    /// The same value, marked as derived. One that is not known stays as it is.
    pub fn derived(self, derived: Derived) -> Self {
        let Some(value) = self.known() else { return self };
        let origin = derived.source.span().map(|span| Origin { span, quoting: Quoting::Other });
        let mut text = Self::written(value, origin);
        text.pieces_mut()[0].derived = Some(Arc::new(derived));
        text
    }

    pub fn without_derivations(&self) -> Self {
        let mut text = self.clone();
        text.pieces_mut().iter_mut().for_each(|piece| piece.derived = None);
        text
    }

    /// Records that the whole text is the result of the expansion written at `origin`.
    pub fn expanded_at(mut self, origin: Origin, variable: Option<String>) -> Self {
        let expansion = Arc::new(Expansion { origin, variable, len: self.with_gaps().len() });
        self.came_through(&expansion);
        self
    }

    /// Records that it stands for a `reference` that is not the shell's, such as one of Compose or Python.
    pub fn filled_in_for(&self, reference: Option<Span>) -> Self {
        let Some(span) = reference else { return self.clone() };
        self.clone().expanded_at(Origin { span, quoting: Quoting::Other }, None)
    }

    /// Records one expansion that this text is all or part of.
    pub fn came_through(&mut self, expansion: &Arc<Expansion>) {
        for piece in self.pieces_mut() {
            piece.via = piece.via.and(expansion);
        }
    }

    /// The value, when all of it is known.
    pub fn known(&self) -> Option<&str> {
        (!self.with_gaps().contains(UNKNOWN)).then_some(self.with_gaps())
    }

    /// The value with [`UNKNOWN`] for each unknown piece. Ranges given to `slice` count in this.
    pub fn with_gaps(&self) -> &str {
        self.0.as_ref().map_or("", |content| &content.shape)
    }

    pub fn len(&self) -> usize {
        self.with_gaps().len()
    }

    pub fn is_empty(&self) -> bool {
        self.with_gaps().is_empty()
    }

    /// Each piece with its range in the shape.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<usize>, &Piece)> {
        self.all_pieces().iter().scan(0, |at, piece| {
            *at += piece.len;
            Some((*at - piece.len..*at, piece))
        })
    }

    pub fn pieces_mut(&mut self) -> &mut [Piece] {
        &mut self.content_mut().pieces
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        self.all_pieces().iter().filter_map(|piece| piece.unknown.as_deref())
    }

    pub fn push(&mut self, other: &Text) {
        self.append(other.clone());
    }

    pub fn append(&mut self, other: Text) {
        if self.all_pieces().is_empty() {
            *self = other;
        } else if let Some(other) = other.0 {
            let content = self.content_mut();
            content.shape.push_str(&other.shape);
            match Arc::try_unwrap(other) {
                Ok(own) => content.pieces.extend(own.pieces),
                Err(shared) => content.pieces.extend_from_slice(&shared.pieces),
            }
        }
    }

    pub fn push_str(&mut self, known: &str) {
        let content = self.content_mut();
        content.shape.push_str(known);
        content.pieces.push(Piece::new(known.len(), None, None));
    }

    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Text>, separator: &str) -> Text {
        let mut joined = Text::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 && !separator.is_empty() {
                joined.push_str(separator);
            }
            joined.push(part);
        }
        joined
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        if range == (0..self.len()) {
            return self.clone();
        }
        let pieces = self
            .pieces()
            .take_while(|(at, _)| at.start < range.end)
            .filter_map(|(at, piece)| self.part_of_piece(piece, &at, &range))
            .collect();
        Text::new(self.with_gaps()[range].to_owned(), pieces)
    }

    fn part_of_piece(
        &self,
        piece: &Piece,
        at: &Range<usize>,
        part: &Range<usize>,
    ) -> Option<Piece> {
        let (start, end) = (at.start.max(part.start), at.end.min(part.end));
        if start >= end {
            return None;
        }
        let mut piece = Piece { len: end - start, ..piece.clone() };
        piece.derived.take_if(|_| (start..end) != *at);
        if let Some(origin) = &mut piece.origin
            && origin.span.text() == &self.with_gaps()[at.clone()]
        {
            origin.span = origin.span.part(start - at.start..end - at.start);
        }
        Some(piece)
    }

    pub fn replacing(&self, part: Range<usize>, with: &Text) -> Text {
        Text::join([&self.slice(0..part.start), with, &self.slice(part.end..self.len())], "")
    }

    /// Splits at every known `separator`. An unknown piece may hide more of them.
    pub fn split(&self, separator: char) -> Vec<Text> {
        let mut start = 0;
        let parts = self.with_gaps().split(separator).map(|part| {
            let range = start..start + part.len();
            start = range.end + separator.len_utf8();
            self.slice(range)
        });
        parts.collect()
    }

    pub fn split_once(&self, separator: char) -> Option<(Text, Text)> {
        let at = self.with_gaps().find(separator)?;
        Some((self.slice(0..at), self.slice(at + separator.len_utf8()..self.len())))
    }

    pub fn strip_prefix(&self, prefix: &str) -> Option<Text> {
        self.with_gaps().starts_with(prefix).then(|| self.slice(prefix.len()..self.len()))
    }

    pub fn trim(&self) -> Text {
        let end = self.with_gaps().trim_ascii_end().len();
        self.slice(end - self.with_gaps().trim_ascii().len()..end)
    }

    /// Where a person would look to change this text: the one place where all of it is written,
    /// which may be an assignment, or else where its parts are put together.
    pub fn span(&self) -> Option<Span> {
        let places = |piece: &Piece| -> Vec<Span> {
            let uses = piece.via.iter().map(|expansion| &expansion.origin);
            piece.origin.iter().chain(uses).map(|origin| origin.span.clone()).collect()
        };
        let mut chains: Vec<_> = self.all_pieces().iter().map(places).collect();
        chains.retain(|chain| !chain.is_empty());
        // Expansions that every piece came through only carried the text; look inside them.
        while chains.iter().all(|chain| chain.len() > 1 && chain.last() == chains[0].last()) {
            if chains.is_empty() {
                return None;
            }
            chains.iter_mut().for_each(|chain| drop(chain.pop()));
        }
        let mut outermost = chains.iter().filter_map(|chain| chain.last());
        let first = outermost.next()?.clone();
        let line = first.line();
        Some(outermost.filter(|span| span.line() == line).fold(first, |all, span| all.to(span)))
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self::written(value, None)
    }
}

impl From<String> for Text {
    fn from(value: String) -> Self {
        Self::written(value, None)
    }
}

/// By value, wherever it was written.
impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.with_gaps().hash(hasher);
        let unknown = self.all_pieces().iter().filter(|piece| piece.unknown.is_some());
        unknown.for_each(|piece| piece.identity.hash(hasher));
    }
}

/// Shows an unknown piece as the user spelled it.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|(at, piece)| match &piece.unknown {
            Some(unknown) => f.write_str(&unknown.spelling),
            None => f.write_str(&self.with_gaps()[at]),
        })
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}
