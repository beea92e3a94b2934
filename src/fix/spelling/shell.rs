//! Writes text for bash in the script's own variables.

use std::ops::Range;

use super::{Segment, same, segments};
use crate::input::Submission;
use crate::source::{Derived, Expansion, PathForm, Quoting, Text};
use crate::syntax::shell::tree::is_name;
use crate::syntax::shell::{escape, is_name_char, quote};

/// Decides whether an expansion, which gave this text, may be written again.
pub type Reusable<'a> = &'a dyn Fn(&Expansion, &Text) -> bool;

/// Text as it is going to be written.
#[derive(Default)]
pub struct Spelling {
    parts: Vec<Part>,
}

enum Part {
    Literal(String),
    /// `quoted`: the user protected it from word splitting, or its value needs that.
    Expansion {
        code: String,
        quoted: bool,
    },
    /// A glob or a `~` that could not be expanded from here, and that quotes would turn off.
    Pattern(String),
}

/// Whether the variable of an expansion still stands for this value when the launch starts.
pub fn holds(submission: &Submission, expansion: &Expansion, value: &Text) -> bool {
    let Some(name) = expansion.variable.as_deref() else { return false };
    match submission.variables.get(name).or_else(|| submission.env.get(name)) {
        Some(current) => same(current, value) && !varies(submission, expansion),
        None => {
            name == "PWD"
                && submission.cwd.is_some()
                && submission.cwd.as_deref() == value.known().map(AsRef::as_ref)
        }
    }
}

/// A loop's variable is left with its last value only by chance.
fn varies(submission: &Submission, expansion: &Expansion) -> bool {
    let pieces = submission.args.iter().flat_map(|word| word.text.pieces());
    let mut uses = pieces.flat_map(|(_, piece)| piece.via.iter());
    uses.any(|other| other.origin.span == expansion.origin.span && other.len != expansion.len)
}

impl Spelling {
    pub fn of(text: &Text, reusable: Reusable) -> Self {
        let mut spelling = Self::default();
        spelling.add(text, &(0..text.len()), 0, false, reusable);
        spelling
    }

    fn add(&mut self, text: &Text, range: &Range<usize>, depth: usize, quoted: bool, ok: Reusable) {
        for segment in segments(text, range, depth) {
            let Some(expansion) = segment.expansion else {
                match segment.first.derived.as_deref().and_then(|it| Self::derivation(it, ok)) {
                    Some(parts) => self.parts.extend(parts),
                    None => self.add_piece(text, &segment, quoted),
                }
                continue;
            };
            let code = expansion.origin.span.text();
            // The quotes of `"${array[@]}"` say nothing about how its elements are written.
            let carries_words = code.contains('@') && segment.first.via.len() > depth + 1;
            let quoted =
                quoted || (expansion.origin.quoting != Quoting::ShellBare && !carries_words);
            let value = text.slice(segment.range.clone());
            let is_notebooks = code.starts_with('{') && code.ends_with('}');
            if segment.whole_expansion().is_some()
                && (is_code(code) || is_notebooks)
                && ok(expansion, &value)
            {
                let splits = value.with_gaps().contains(|c: char| " \t\n*?[".contains(c));
                self.parts.push(Part::Expansion { code: code.into(), quoted: quoted || splits });
            } else {
                self.add(text, &segment.range, depth + 1, quoted, ok);
            }
        }
    }

    /// Code that works a path out again in each run. `None` when its source is only a literal.
    fn derivation(derived: &Derived, ok: Reusable) -> Option<Vec<Part>> {
        let mut source = Self::of(&derived.source, ok);
        let has_pattern = derived.is_match && source.loosen_version().is_some();
        source.expansions().next()?;
        let word =
            if has_pattern { source.splitting_word() } else { source.word(Quoting::ShellDouble) };
        let last_slash = source
            .parts
            .iter()
            .rposition(|it| matches!(it, Part::Literal(text) if text.contains('/')));
        let code = match (derived.form, source.parts.as_slice(), last_slash) {
            (PathForm::Absolute, ..) => format!("$(realpath -s {word})"),
            (PathForm::Same, ..) if has_pattern => format!("$(ls {word})"),
            (PathForm::Same, ..) => return Some(source.parts),
            (PathForm::FileName, _, Some(at))
                if !has_pattern
                    && !matches!(&source.parts[at], Part::Literal(it) if it.ends_with('/')) =>
            {
                let mut name = source.parts.split_off(at);
                if let Part::Literal(first) = &mut name[0] {
                    first.drain(..=first.rfind('/')?);
                }
                return Some(name);
            }
            (PathForm::FileName, [Part::Expansion { code, .. }], _)
                if is_name(code.trim_matches(['$', '{', '}'])) =>
            {
                format!("${{{}##*/}}", code.trim_matches(['$', '{', '}']))
            }
            (PathForm::FileName, ..) => format!("$(basename {word})"),
        };
        Some(vec![Part::Expansion { code, quoted: true }])
    }

    /// Makes a pattern such as `cudf-*.jar` of a file name that ends the text.
    fn loosen_version(&mut self) -> Option<()> {
        let Some(Part::Literal(last)) = self.parts.last_mut() else { return None };
        let name = last.rfind('/').map_or(0, |slash| slash + 1);
        let dashes = last[name..].match_indices('-').map(|(at, _)| name + at + 1);
        let is_version = |&at: &usize| {
            last[at..].split_once('.').is_some_and(|(major, _)| major.parse::<u32>().is_ok())
        };
        let version = { dashes }.find(is_version)?;
        last.truncate(version);
        self.parts.push(Part::Pattern("*.jar".into()));
        Some(())
    }

    fn add_piece(&mut self, text: &Text, segment: &Segment, quoted: bool) {
        let Some(unknown) = &segment.first.unknown else {
            return self.add_literal(&text.with_gaps()[segment.range.clone()]);
        };
        let code = unknown.spelling.clone();
        let quoting = segment.first.origin.as_ref().map(|origin| origin.quoting);
        let quoted = quoted || quoting != Some(Quoting::ShellBare);
        if is_code(&code) {
            self.parts.push(Part::Expansion { code, quoted });
        } else if quoted || (code.starts_with('<') && !code.starts_with("<(")) {
            self.add_literal(&code);
        } else {
            self.parts.push(Part::Pattern(code));
        }
    }

    fn add_literal(&mut self, literal: &str) {
        match self.parts.last_mut() {
            Some(Part::Literal(last)) => last.push_str(literal),
            _ => self.parts.push(Part::Literal(literal.to_owned())),
        }
    }

    /// Writes `$PWD` for this folder at the start of a path, so that a script can still be moved.
    pub fn with_pwd(self, folder: &str) -> Self {
        let mut spelling = Self::default();
        for part in self.parts {
            let Part::Literal(literal) = part else {
                spelling.parts.push(part);
                continue;
            };
            for item in literal.split_inclusive([':', ',', '=']) {
                let rest = item.strip_prefix(folder).filter(|rest| rest.starts_with('/'));
                if rest.is_some() {
                    spelling.parts.push(Part::Expansion { code: "$PWD".into(), quoted: true });
                }
                spelling.add_literal(rest.unwrap_or(item));
            }
        }
        spelling
    }

    /// The expansions that it uses, as written.
    pub fn expansions(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Literal(_) => None,
            Part::Expansion { code, .. } | Part::Pattern(code) => Some(code.as_str()),
        })
    }

    /// One whole word, in the quotes of `style` where they can hold it.
    pub fn word(&self, style: Quoting) -> String {
        let inside = self.inside(style).filter(|inside| !inside.contains(char::is_control));
        match (style, inside) {
            (Quoting::ShellSingle, Some(inside)) => format!("'{inside}'"),
            (Quoting::ShellDouble, Some(inside)) if !inside.contains('!') => {
                format!("\"{inside}\"")
            }
            _ if self.parts.is_empty() => quote(""),
            _ => self.unquoted(),
        }
    }

    /// A word whose unquoted expansions must go on splitting into several.
    pub fn splitting_word(&self) -> String {
        self.join(|part| match part {
            Part::Literal(literal) => quote(literal),
            Part::Expansion { code, quoted: true } => format!("\"{code}\""),
            Part::Expansion { code, .. } | Part::Pattern(code) => code.clone(),
        })
    }

    /// For a place that has this quoting already. `None` when the place cannot hold it.
    pub fn inside(&self, quoting: Quoting) -> Option<String> {
        let fits = |part: &Part| match part {
            Part::Literal(_) => true,
            Part::Expansion { .. } => quoting == Quoting::ShellDouble,
            Part::Pattern(_) => false,
        };
        match quoting {
            Quoting::ShellBare => Some(self.unquoted()),
            Quoting::ShellSingle | Quoting::ShellDouble if self.parts.iter().all(fits) => {
                Some(self.join(|part| match part {
                    Part::Literal(literal) => escape(literal, quoting).unwrap_or_default(),
                    Part::Expansion { code, .. } | Part::Pattern(code) => code.clone(),
                }))
            }
            // Code in a string for `eval` or `ssh` is read twice; only plain text is safe there.
            Quoting::Other => self.inside(Quoting::ShellDouble).filter(|it| !it.contains('\\')),
            _ => None,
        }
    }

    /// With no quotes at all, if its literal parts allow that.
    pub fn bare(&self) -> Option<String> {
        if self.has_plain_literals() { self.inside(Quoting::ShellDouble) } else { None }
    }

    fn has_plain_literals(&self) -> bool {
        self.parts.iter().all(|part| !matches!(part, Part::Literal(it) if quote(it) != *it))
    }

    /// For a place outside any quotes: bare if it can be, else in one pair of double quotes.
    fn unquoted(&self) -> String {
        let needs_quotes = !self.has_plain_literals()
            || self.parts.iter().any(|part| matches!(part, Part::Expansion { quoted: true, .. }));
        // Pasted into a terminal, `!` inside double quotes would recall history.
        let double_quoted = (self.inside(Quoting::ShellDouble))
            .filter(|inside| !inside.contains(|c: char| c.is_control() || c == '!'));
        match double_quoted {
            Some(inside) if needs_quotes && self.expansions().next().is_some() => {
                format!("\"{inside}\"")
            }
            _ => self.splitting_word(),
        }
    }

    /// Writes each part, with braces where a variable's name would run into what follows.
    fn join(&self, write: impl Fn(&Part) -> String) -> String {
        let mut written: Vec<String> = self.parts.iter().map(write).collect();
        for index in 1..written.len() {
            if matches!(self.parts[index - 1], Part::Expansion { .. })
                && written[index].starts_with(is_name_char)
                && let Some(name) = written[index - 1].strip_prefix('$')
                && name.chars().all(is_name_char)
            {
                written[index - 1] = format!("${{{name}}}");
            }
        }
        written.concat()
    }
}

fn is_code(spelling: &str) -> bool {
    spelling.starts_with(['$', '`'])
}
