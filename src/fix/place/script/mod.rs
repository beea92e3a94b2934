//! Places in a shell script where a change to a launch's arguments could be made, likeliest first.

mod layout;

use std::ops::Range;

use regex::Regex;

use super::lines::{before_on_line, insert_at};
use super::value::{Reach, Rewriter};
use super::{Candidates, Target};
use crate::diagnostic::Edit;
use crate::fix::arguments::callers_options;
use crate::fix::effect::names_plugin_class;
use crate::fix::spelling::same;
use crate::fix::spelling::shell::{Spelling, holds};
use crate::input::Word;
use crate::source::{Expansion, Quoting, Span, Text};
use crate::spark::options;

/// How much of the script's own code new text repeats. A variable may not be set yet at the
/// place of the edit, so each place is tried again with less.
#[derive(Clone, Copy)]
enum Reuse {
    Everything,
    Variables,
    Nothing,
}

struct Script<'a> {
    site: &'a Target<'a>,
    reuse: Reuse,
}

pub fn add(site: &Target, words: &[Text]) -> Candidates {
    with_each_reuse(site, |script| script.add(words))
}

pub fn splice(site: &Target, args: &Range<usize>, words: &[Text]) -> Candidates {
    with_each_reuse(site, |script| match (&site.args()[args.clone()], words) {
        ([], _) => script.insert_at(args.start, words),
        ([old], [new]) => script.change(old, new),
        (old, _) => script.replace(old, words).into_iter().collect(),
    })
}

fn with_each_reuse(site: &Target, candidates: impl Fn(Script) -> Candidates) -> Candidates {
    let levels = [Reuse::Everything, Reuse::Variables, Reuse::Nothing];
    levels.into_iter().flat_map(|reuse| candidates(Script { site, reuse })).collect()
}

impl Script<'_> {
    fn add(&self, words: &[Text]) -> Candidates {
        // A CPU job may share any list of options but the one that enables the plugin.
        let lists = match words.iter().any(names_plugin_class) {
            true => self.lists().into_iter().filter(|list| self.enables_plugin(list)).collect(),
            false => self.lists(),
        };
        let limit = callers_options(self.site.launch).unwrap_or(usize::MAX);
        let ends = lists.into_iter().filter(|list| list.start < limit);
        let ends = ends.filter_map(|list| self.after(list.end.min(limit) - 1, words));
        ends.chain(self.in_command(words)).map(|edit| vec![edit]).collect()
    }

    fn enables_plugin(&self, list: &Range<usize>) -> bool {
        let mut options = self.site.launch.command.options.iter();
        options.any(|option| {
            list.contains(&option.args.start) && option.known_key() == Some("spark.plugins")
        })
    }

    fn insert_at(&self, index: usize, words: &[Text]) -> Candidates {
        let next = self.site.args().get(index);
        let after = index.checked_sub(1).and_then(|previous| self.after(previous, words));
        let before = next.and_then(|next| self.before(next, words));
        let after = if before.is_none() || !next.is_some_and(|next| names(words, next)) {
            after
        } else {
            None
        };
        let places = after.into_iter().chain(before).chain(self.in_command(words));
        places.map(|edit| vec![edit]).collect()
    }

    /// The runs of options that are written together: in the command, an array or a string.
    /// The one that the finding is about comes first, since it is there whenever the finding is.
    fn lists(&self) -> Vec<Range<usize>> {
        let args = self.site.args();
        let mut lists: Vec<Range<usize>> = Vec::new();
        for option in self.site.options() {
            match lists.last_mut() {
                Some(list) if written_together(&args[list.end - 1..option.end]).is_some() => {
                    list.end = option.end;
                }
                _ => lists.push(option),
            }
        }
        let is_cause = |word: &Word| self.site.cause.is_some_and(|cause| comes_from(word, cause));
        // A caller's own value would take the new options away with the default.
        lists.retain(|list| {
            args[list.clone()].iter().any(is_cause) || !is_default(&args[list.end - 1])
        });
        lists.sort_by_key(|list| (args[list.clone()].iter().any(is_cause), list.len()));
        lists.reverse();
        lists
    }

    fn after(&self, index: usize, words: &[Text]) -> Option<Edit> {
        let args = self.site.args();
        let option = self.site.options().find(|option| option.contains(&index));
        let start = option.map_or(index, |option| option.start);
        let span = written_together(&args[start..=index]).or_else(|| args[index].span.clone())?;
        let separator = layout::separator(&span);
        let text = self.words(words, &args[start], &separator)?;
        Some(layout::insert_after(&span, separator + &text))
    }

    fn before(&self, next: &Word, words: &[Text]) -> Option<Edit> {
        let span = next.span.as_ref()?;
        let separator = if names(words, next) { " ".into() } else { layout::separator(span) };
        let text = self.words(words, next, &separator)?;
        Some(insert_at(span, span.range.start, text + &separator))
    }

    /// In the command itself, which nothing else shares.
    fn in_command(&self, words: &[Text]) -> Vec<Edit> {
        let submission = &self.site.launch.submission;
        let next = callers_options(self.site.launch).or(self.site.launch.command.application);
        let before = next.and_then(|next| self.before(&submission.args[next], words));
        let after = submission.launcher.span.as_ref().and_then(|launcher| {
            let text = self.words(words, &submission.launcher, " ")?;
            Some(layout::insert_after(launcher, format!(" {text}")))
        });
        before.into_iter().chain(after).collect()
    }

    fn change(&self, old: &Word, new: &Text) -> Candidates {
        let Some(word) = &old.span else { return Vec::new() };
        let spell = |text: &Text, quoting| {
            let spelling = self.spell(text);
            let is_bare = quoting == Quoting::ShellBare && layout::has_bare_variable(old);
            let unquoted = if is_bare { spelling.bare() } else { None };
            unquoted.or_else(|| spelling.inside(quoting))
        };
        let rewrite = |reach| {
            let edits = Rewriter { spell: &spell, reach, word }.rewrite(&old.text, new);
            edits.filter(|edits| !self.is_shared(old, edits))
        };
        let whole = self.replace(std::slice::from_ref(old), std::slice::from_ref(new));
        let usual = [Reach::Assignment, Reach::Word].into_iter().filter_map(rewrite);
        usual.chain(whole).chain(rewrite(Reach::Caller)).collect()
    }

    fn replace(&self, old: &[Word], words: &[Text]) -> Option<Vec<Edit>> {
        let region = written_together(old).filter(|region| !has_comment(region));
        match (region, words) {
            (Some(span), [])
                if let Some(name) = layout::quoted_variable(&span)
                    && old[0].text.is_empty() =>
            {
                let replacement = format!("${{{name}:+\"${name}\"}}");
                Some(vec![Edit { span, replacement }])
            }
            (Some(region), []) => Some(vec![layout::remove(&region)]),
            (Some(span), _) => {
                let replacement = self.words(words, &old[0], &layout::separator(&span))?;
                Some(vec![Edit { span, replacement }])
            }
            (None, _) if old.len() > 1 => {
                // Word by word, with each option's name and value together where they can be.
                let head = if old.len() > 2 && is_option(&old[0].text) { 2 } else { 1 };
                let mut edits = self.replace(&old[..head], words)?;
                edits.extend(self.replace(&old[head..], &[])?);
                Some(edits)
            }
            (None, _) => None,
        }
    }

    /// Words to stand beside `neighbour`, each option after a `separator`.
    fn words(&self, words: &[Text], neighbour: &Word, separator: &str) -> Option<String> {
        let surroundings = layout::surroundings(neighbour);
        let mut written = String::new();
        for (index, text) in words.iter().enumerate() {
            if index > 0 {
                written.push_str(if is_option(text) { separator } else { " " });
            }
            written.push_str(&match surroundings {
                Quoting::ShellBare => self.word(text),
                quoting => self.spell(text).inside(quoting)?,
            });
        }
        Some(written)
    }

    /// A word that is only being moved keeps its spelling; a new one is quoted like its kind.
    fn word(&self, text: &Text) -> String {
        let args = self.site.args();
        let plain = args.iter().filter(|word| layout::surroundings(word) == Quoting::ShellBare);
        let is_same = |word: &&Word| same(&word.text, text) && word.text.span() == text.span();
        if let Reuse::Everything = self.reuse
            && let Some(span) = plain.clone().find(is_same).and_then(|word| word.span.as_ref())
        {
            return span.text().to_owned();
        }
        let kind = |text: &Text| (is_option(text), text.with_gaps().contains('='));
        let styles: Vec<_> =
            plain.filter(|word| kind(&word.text) == kind(text)).map(layout::style).collect();
        let is_usual =
            |style: &Quoting| styles.iter().filter(|it| *it == style).count() * 2 > styles.len();
        let usual = [Quoting::ShellDouble, Quoting::ShellSingle].into_iter().find(is_usual);
        self.spell(text).word(usual.unwrap_or(Quoting::ShellBare))
    }

    fn spell(&self, text: &Text) -> Spelling {
        let submission = &self.site.launch.submission;
        let reusable = |expansion: &Expansion, value: &Text| match (self.reuse, &expansion.variable)
        {
            (Reuse::Nothing, _) | (Reuse::Variables, None) => false,
            (_, Some(_)) => holds(submission, expansion, value),
            // An array or `"$@"` stands for its other elements too.
            (Reuse::Everything, None) => !expansion.origin.span.text().contains(['@', '[']),
        };
        let spelling = match self.reuse {
            Reuse::Nothing => Spelling::of(&text.without_derivations(), &reusable),
            _ => Spelling::of(text, &reusable),
        };
        match (self.reuse, submission.cwd.as_ref().and_then(|cwd| cwd.to_str())) {
            (Reuse::Everything, Some(cwd)) if self.was_relative(text, cwd) => {
                spelling.with_pwd(cwd)
            }
            _ => spelling,
        }
    }

    /// Whether a path under `cwd` in this text is one that the user wrote as relative.
    fn was_relative(&self, text: &Text, cwd: &str) -> bool {
        const BETWEEN_PATHS: [char; 3] = [':', ',', '='];
        let words =
            self.site.args().iter().flat_map(|word| word.text.with_gaps().split(BETWEEN_PATHS));
        let written = words.map(|path| path.trim_start_matches("./"));
        let mut paths = text
            .with_gaps()
            .split(BETWEEN_PATHS)
            .filter_map(|it| it.strip_prefix(cwd)?.strip_prefix('/'));
        paths.any(|rest| {
            written.clone().any(|path| path == rest || (rest.is_empty() && !path.starts_with('/')))
        })
    }

    /// Whether the edits change a variable that something besides this file's launches may read.
    /// The launches are checked afterwards; other commands and other scripts cannot be.
    fn is_shared(&self, word: &Word, edits: &[Edit]) -> bool {
        let Some(written) = &word.span else { return false };
        let mut assignments = edits.iter().filter(|edit| !written.contains(&edit.span));
        assignments.any(|edit| {
            !edit.span.same_file(written)
                || variables_holding(word, edit).any(|name| self.has_other_readers(name, written))
        })
    }

    fn has_other_readers(&self, name: &str, near: &Span) -> bool {
        let Ok(reference) = Regex::new(&format!(r"\$\{{?{name}\b")) else { return true };
        let words = self.site.submissions.iter().flat_map(|submission| &submission.args);
        let pieces = words.flat_map(|word| word.text.pieces());
        let links: Vec<_> = pieces.flat_map(|(_, piece)| piece.via.iter()).collect();
        reference.find_iter(near.file.text()).any(|found| {
            let span = Span::new(&near.file, found.range());
            let line = before_on_line(&span).trim_start();
            let only_shows = line.starts_with('#') || line.starts_with("echo ");
            !only_shows && !links.iter().any(|link| link.origin.span.contains(&span))
        })
    }
}

/// The variables through which the edited place reaches the word.
fn variables_holding<'a>(word: &'a Word, edit: &'a Edit) -> impl Iterator<Item = &'a str> {
    word.text.pieces().flat_map(move |(_, piece)| {
        let touches = |span: &Span| {
            span.same_file(&edit.span)
                && span.range.start <= edit.span.range.end
                && edit.span.range.start <= span.range.end
        };
        let at_link = piece.via.iter().position(|link| touches(&link.origin.span)).map(|at| at + 1);
        let at_origin = piece.origin.as_ref().filter(|origin| touches(&origin.span)).map(|_| 0);
        let outer = piece.via.iter().skip(at_origin.or(at_link).unwrap_or(usize::MAX));
        outer.filter_map(|link| link.variable.as_deref())
    })
}

/// Whether the word is written inside a `${NAME:-...}`.
fn is_default(word: &Word) -> bool {
    let mut uses =
        word.text.pieces().flat_map(|(_, piece)| piece.via.iter()).map(|it| &it.origin.span);
    word.span.as_ref().is_some_and(|written| {
        uses.any(|span| span.text().starts_with("${") && span.contains(written) && span != written)
    })
}

fn comes_from(word: &Word, cause: &Span) -> bool {
    let origins = word.text.pieces().filter_map(|(_, piece)| piece.origin.as_ref());
    let mut spans = origins.map(|origin| &origin.span).chain(&word.span);
    spans.any(|span| span.contains(cause) || cause.contains(span))
}

/// The span of words that follow each other in the source.
fn written_together(words: &[Word]) -> Option<Span> {
    let mut all = words.first()?.span.clone()?;
    for word in &words[1..] {
        let next = word.span.as_ref()?;
        // The matches of one glob share its span.
        if !all.contains(next) && !layout::are_neighbours(&all, next) {
            return None;
        }
        all = all.to(next);
    }
    Some(all)
}

/// Whether the words end in the name of an option whose value is `next`.
fn names(words: &[Text], next: &Word) -> bool {
    let spec = words.last().and_then(|last| options::find(last.with_gaps()));
    spec.is_some_and(|spec| spec.takes_value) && !is_option(&next.text)
}

fn has_comment(region: &Span) -> bool {
    region.text().contains('\n') && region.text().split_whitespace().any(|it| it.starts_with('#'))
}

fn is_option(text: &Text) -> bool {
    text.with_gaps().starts_with('-')
}
