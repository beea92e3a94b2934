//! Turns one value into another by editing only what differs, where that part is written.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::diagnostic::Edit;
use crate::fix::spelling::{Segment, segments};
use crate::source::{Origin, Piece, Quoting, Span, Text};

/// Values are compared item by item, so that a path is never edited in its middle.
const SEPARATORS: [char; 4] = [',', ':', '=', ' '];

pub struct Rewriter<'a> {
    /// Writes text for a place with this quoting.
    pub spell: &'a dyn Fn(&Text, Quoting) -> Option<String>,
    pub reach: Reach,
    /// Where the word is written. Expansions outside it only carried the word to the command.
    pub word: &'a Span,
}

/// How far an edit follows the word's variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Not at all.
    Word,
    /// To the assignment, where the variable would go on meaning what its name says.
    Assignment,
    /// Through a function's arguments and a table's elements too, for code that builds many words.
    Caller,
}

struct Hunk {
    old: Range<usize>,
    new: Text,
}

impl Rewriter<'_> {
    pub fn rewrite(&self, old: &Text, new: &Text) -> Option<Vec<Edit>> {
        self.place(old, &(0..old.len()), 0, &hunks(old, new))
    }

    fn place(
        &self,
        text: &Text,
        range: &Range<usize>,
        depth: usize,
        mut hunks: &[Hunk],
    ) -> Option<Vec<Edit>> {
        let segments = segments(text, range, depth);
        let mut edits = Vec::new();
        while let Some(first) = hunks.first() {
            let (mut touched, mut count) = (self.touched(text, &segments, first)?, 1);
            while let Some(next) = hunks.get(count).and_then(|it| self.touched(text, &segments, it))
                && next.start < touched.end
            {
                (touched.end, count) = (touched.end.max(next.end), count + 1);
            }
            let (group, touched) = (&hunks[..count], &segments[touched]);
            let inside = match touched {
                [segment] => self.inside(text, segment, depth, group),
                _ => None,
            };
            edits.extend(inside.or_else(|| Some(vec![self.respell(text, touched, group)?]))?);
            hunks = &hunks[count..];
        }
        Some(edits)
    }

    /// The indices of the segments that a hunk changes. An insertion between two picks one.
    fn touched(&self, text: &Text, segments: &[Segment], hunk: &Hunk) -> Option<Range<usize>> {
        let Range { start, end } = hunk.old;
        if start < end {
            let first = segments.iter().position(|it| start < it.range.end)?;
            return Some(first..segments.iter().rposition(|it| it.range.start < end)? + 1);
        }
        let all = segments.iter().enumerate();
        let neighbours = all.filter(|(_, it)| it.range.start <= start && start <= it.range.end);
        let (index, _) = neighbours.max_by_key(|(_, segment)| {
            let in_quotes =
                self.origin(segment).is_some_and(|it| it.quoting == Quoting::ShellDouble);
            let is_target = self.follows(segment, || extends_list(text, segment, hunk));
            (is_target, in_quotes, segment.expansion.is_none())
        })?;
        Some(index..index + 1)
    }

    fn inside(&self, text: &Text, it: &Segment, depth: usize, hunks: &[Hunk]) -> Option<Vec<Edit>> {
        if it.expansion.is_some() {
            let enter = self.origin(it).is_none()
                || self
                    .follows(it, || hunks.iter().all(|hunk| belongs_in_variable(text, it, hunk)));
            return enter.then(|| self.place(text, &it.range, depth + 1, hunks))?;
        }
        let verbatim = |origin: &&Origin| origin.span.text() == &text.with_gaps()[it.range.clone()];
        let origin = it.first.origin.as_ref().filter(verbatim)?;
        let edits = hunks.iter().map(|Hunk { old, new }| {
            let span = origin.span.part(old.start - it.range.start..old.end - it.range.start);
            let spell = |text: &Text| (self.spell)(text, origin.quoting);
            let replacement = spell(new).or_else(|| spell(&seen_from(&origin.span, new)))?;
            Some(Edit { span, replacement })
        });
        edits.collect()
    }

    fn follows(&self, segment: &Segment, suits_variable: impl Fn() -> bool) -> bool {
        let is_name = |name: &str| !name.starts_with(|c: char| c.is_ascii_digit());
        let is_passed =
            segment.expansion.is_some_and(|it| !it.variable.as_deref().is_some_and(is_name));
        match self.reach {
            Reach::Word => false,
            Reach::Assignment => suits_variable(),
            Reach::Caller => is_passed || suits_variable(),
        }
    }

    /// Writes some neighbouring segments anew, with the hunks applied.
    fn respell(&self, text: &Text, segments: &[Segment], hunks: &[Hunk]) -> Option<Edit> {
        let origins = segments.iter().map(|it| self.origin(it)).collect::<Option<Vec<_>>>()?;
        let adjacent = origins.array_windows().all(|[a, b]| {
            a.quoting == b.quoting
                && a.span.same_file(&b.span)
                && a.span.range.end == b.span.range.start
        });
        let (mut new, mut copied) = (Text::default(), segments.first()?.range.start);
        for hunk in hunks {
            new.push(&text.slice(copied..hunk.old.start));
            new.push(&hunk.new);
            copied = hunk.old.end;
        }
        new.push(&text.slice(copied..segments.last()?.range.end));
        if !adjacent {
            return None;
        }
        let replacement = (self.spell)(&new, origins[0].quoting)?;
        Some(Edit { span: origins[0].span.to(&origins.last()?.span), replacement })
    }

    /// The bytes that stand for this segment and nothing more.
    fn origin<'a>(&self, segment: &'a Segment) -> Option<&'a Origin> {
        if segment.expansion.is_none() {
            return segment.first.origin.as_ref();
        }
        let origin = &segment.whole_expansion()?.origin;
        let links = segment.first.via.iter().map(|link| &link.origin.span);
        let mut outwards = links.skip_while(|span| **span != origin.span);
        outwards.any(|span| self.word.contains(span)).then_some(origin)
    }
}

/// What a literal keeps of its own text is plain text there, and no copy of another value.
fn seen_from(literal: &Span, text: &Text) -> Text {
    let mut text = text.clone();
    for piece in text.pieces_mut().iter_mut().filter(|it| it.derived.is_none()) {
        if piece.origin.take_if(|it| literal.contains(&it.span)).is_some() {
            piece.via = Default::default();
        }
    }
    text
}

/// A variable that names one jar keeps naming that jar, whatever is put beside it or in its place.
fn belongs_in_variable(text: &Text, variable: &Segment, hunk: &Hunk) -> bool {
    if hunk.old == variable.range {
        let is_fresh = |piece: &Piece| piece.origin.is_none() && piece.via.is_empty();
        return !hunk.new.is_empty() && hunk.new.pieces().all(|(_, piece)| is_fresh(piece));
    }
    let at_edge = [variable.range.start, variable.range.end].contains(&hunk.old.start);
    !hunk.old.is_empty() || !at_edge || extends_list(text, variable, hunk)
}

fn extends_list(text: &Text, segment: &Segment, hunk: &Hunk) -> bool {
    let value = &text.with_gaps()[segment.range.clone()];
    let is_joined_by = |separator| {
        let new = hunk.new.with_gaps();
        value.replace(":/", "/").contains(separator)
            && (new.starts_with(separator) || new.ends_with(separator))
    };
    segment.expansion.is_some() && SEPARATORS.into_iter().any(is_joined_by)
}

fn hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    let (old_bounds, new_bounds) = (item_bounds(old), item_bounds(new));
    let items = |text: &Text, bounds: &[usize]| -> Vec<String> {
        bounds.array_windows().map(|&[start, end]| text.slice(start..end).to_string()).collect()
    };
    let steps =
        capture_diff_slices(Algorithm::Myers, &items(old, &old_bounds), &items(new, &new_bounds));
    let mut hunks = Vec::new();
    let (mut from, mut to) = (0, 0);
    for step in steps {
        let ends = (from + step.old_range().len(), to + step.new_range().len());
        if step.tag() != DiffTag::Equal {
            let new = new.slice(new_bounds[to]..new_bounds[ends.1]);
            hunks.extend(around_what_stays(
                old,
                Hunk { old: old_bounds[from]..old_bounds[ends.0], new },
            ));
        }
        (from, to) = ends;
    }
    hunks
}

/// Where each item and each separator starts, and the end.
fn item_bounds(text: &Text) -> Vec<usize> {
    let shape = text.with_gaps();
    // A blank separates Java options, but not the words of a folder's name.
    let separates = |&(at, found): &(usize, &str)| found != " " || shape[at..].starts_with(" -");
    let separators =
        shape.match_indices(SEPARATORS).filter(separates).flat_map(|(at, _)| [at, at + 1]);
    let mut bounds: Vec<_> = [0].into_iter().chain(separators).chain([text.len()]).collect();
    bounds.dedup();
    bounds
}

/// Leaves out the pieces at either end that stay, so that `a.$SHIM.b` changes only in `SHIM`.
fn narrowed(text: &Text, mut hunk: Hunk) -> Hunk {
    let cuts: Vec<usize> = text.pieces().map(|(at, _)| at.start).collect();
    let shape = text.with_gaps();
    let is_inner = |cut: &&usize, old: &Range<usize>| old.start < **cut && **cut < old.end;

    let mut inner = cuts.iter().filter(|cut| is_inner(cut, &hunk.old));
    if let Some(&cut) =
        inner.rfind(|&&cut| hunk.new.with_gaps().starts_with(&shape[hunk.old.start..cut]))
    {
        hunk.new = hunk.new.slice(cut - hunk.old.start..hunk.new.len());
        hunk.old.start = cut;
    }
    let mut inner = cuts.iter().filter(|cut| is_inner(cut, &hunk.old));
    if let Some(&cut) =
        inner.find(|&&cut| hunk.new.with_gaps().ends_with(&shape[cut..hunk.old.end]))
    {
        hunk.new = hunk.new.slice(0..hunk.new.len() - (hunk.old.end - cut));
        hunk.old.end = cut;
    }
    hunk
}

/// Splits a hunk at each inner part that it only copies, so that `a_$X-$Y` changes in `X` and in `Y`.
fn around_what_stays(text: &Text, hunk: Hunk) -> Vec<Hunk> {
    let (mut hunks, mut from, mut to) = (Vec::new(), hunk.old.start, 0);
    for (copy, piece) in hunk.new.pieces() {
        if copy.start <= to || hunk.new.len() <= copy.end {
            continue;
        }
        let Some(copied) = &piece.origin else { continue };
        let mut places = text.pieces().filter_map(|(at, own)| {
            let own = own
                .origin
                .as_ref()
                .filter(|it| it.span.contains(&copied.span) && it.span.range.len() == at.len())?;
            Some(at.start + copied.span.range.start - own.span.range.start)
        });
        let is_inner = |&at: &usize| {
            from < at
                && at + copy.len() <= hunk.old.end
                && text.with_gaps().get(at..at + copy.len())
                    == hunk.new.with_gaps().get(copy.clone())
        };
        if let Some(at) = places.find(is_inner) {
            hunks.push(Hunk { old: from..at, new: hunk.new.slice(to..copy.start) });
            (from, to) = (at + copy.len(), copy.end);
        }
    }
    hunks.push(Hunk { old: from..hunk.old.end, new: hunk.new.slice(to..hunk.new.len()) });
    hunks.retain(|it| text.slice(it.old.clone()).to_string() != it.new.to_string());
    hunks.into_iter().map(|hunk| narrowed(text, hunk)).collect()
}
