//! Finds secrets, so that `report` can mask them and no fix moves one.
//!
//! Some secrets show by the text around them. Others are learnt from a launch, and are then
//! hidden wherever they were written and wherever they are quoted.

mod names;
mod scan;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub use names::Names;
pub use scan::{Kind, secrets_in};

use crate::input::Word;
use crate::launch::Launch;
use crate::source::{Piece, Span, Text, UNKNOWN};
use crate::spark::arguments::looks_like_application;
use crate::syntax::shell::tree::{is_name_char, name_length};

const PATTERN_KEY: &str = "spark.redaction.regex";

/// A shorter value is masked only where it stands alone, since it may be part of any word.
const DISTINCTIVE_LEN: usize = 6;
const SHORTEST_LEN: usize = 3;
const RECENT_PLACES: usize = 64;

/// The default value knows no launch, and masks only what the text itself gives away.
#[derive(Default, Clone)]
pub struct Secrets {
    pub names: Names,
    values: BTreeSet<String>,
    pub places: Vec<Span>,
}

impl Secrets {
    pub fn of_launch(launch: &Launch) -> Self {
        let mut secrets = Self::default();
        secrets.learn(launch);
        secrets
    }

    /// Learns the secrets among a launch's settings, arguments and variables.
    pub fn learn(&mut self, launch: &Launch) {
        let submission = &launch.submission;
        if let Some(pattern) = launch.conf.known(PATTERN_KEY) {
            self.names.add_pattern(pattern);
        }
        let settings = launch.conf.iter().flat_map(|(_, won)| won.overrides.iter().chain([won]));
        let in_code =
            launch.conf.later.iter().map(|(setting, _)| setting).chain(&launch.conf.too_late);
        let settings =
            settings.chain(in_code).map(|setting| (setting.key.with_gaps(), &setting.value));
        let variables = launch.env.iter().chain(&submission.variables);
        let variables = variables.map(|(name, value)| (name.as_str(), value));
        for (name, value) in settings.chain(variables) {
            self.learn_named(name, value);
            self.learn_derived(value);
        }
        for words in std::iter::once(&submission.args).chain(&submission.received) {
            for (index, word) in words.iter().enumerate() {
                self.learn_derived(&word.text);
                for range in self.in_argument(words, index) {
                    self.learn_value(&word.text.slice(range));
                }
            }
        }
    }

    fn learn_named(&mut self, name: &str, value: &Text) {
        if self.names.is_secret(name) {
            return self.learn_value(value);
        }
        if value.with_gaps().contains(['=', '@', ' ']) {
            for range in secrets_in(value.with_gaps(), Kind::Prose, &self.names) {
                self.learn_value(&value.slice(range));
            }
        }
    }

    /// What `$(echo "$TOKEN" | rev)` or `${TOKEN:2}` gives is as secret as the token.
    fn learn_derived(&mut self, text: &Text) {
        for (range, piece) in text.pieces().filter(|(_, piece)| piece.unknown.is_none()) {
            let codes = piece.via.iter().map(|link| link.origin.span.text());
            let mut names = codes.flat_map(|code| code.split('$').skip(1)).map(|rest| {
                let name = rest.trim_start_matches('{');
                &name[..name_length(name)]
            });
            if names.any(|name| self.names.is_secret(name)) {
                self.learn_value(&text.slice(range));
            }
        }
    }

    /// Each secret in `text` that its reader does not have in `known` already.
    pub fn strays(&self, text: &str, known: &str) -> Vec<Range<usize>> {
        let mut found = self.with_values(text, Vec::new());
        found.retain(|range| !known.contains(&text[range.clone()]));
        found
    }

    fn learn_value(&mut self, value: &Text) {
        let is_telling =
            |part: &&str| part.len() >= SHORTEST_LEN && !matches!(*part, "true" | "false");

        let revealing = || value.pieces().map(|(_, piece)| piece).filter(|it| is_revealing(it));
        let spellings = revealing().filter_map(|piece| Some(&*piece.unknown.as_ref()?.spelling));
        let parts = value.with_gaps().split(UNKNOWN).chain(spellings);
        self.values.extend(parts.filter(is_telling).map(str::to_owned));
        for origin in revealing().filter_map(|piece| piece.origin.as_ref()) {
            let is_same = |place: &Span| {
                place.range == origin.span.range && Arc::ptr_eq(&place.file, &origin.span.file)
            };
            // Launches that share a secret follow each other, and a repeat only costs time.
            if !self.places.iter().rev().take(RECENT_PLACES).any(is_same) {
                self.places.push(origin.span.clone());
            }
        }
    }

    pub fn in_argument(&self, words: &[Word], index: usize) -> Vec<Range<usize>> {
        let text = words[index].text.with_gaps();
        let previous = words[..index].iter().map(|word| word.text.with_gaps()).rfind(|w| *w != "=");
        // A setting counts too, since a blank in place of its `=` is a mistake that we quote.
        let follows_secret_name = previous.is_some_and(|name| {
            let name = name.trim_start_matches("--conf=").trim_end_matches('=');
            (name.starts_with('-') || name.starts_with("spark."))
                && !name.contains(['=', ' '])
                && self.names.is_secret(name)
        });
        let is_next_part = text.starts_with("--") || looks_like_application(text);
        if follows_secret_name && !is_next_part {
            return std::iter::once(0..text.len()).collect();
        }
        secrets_in(text, Kind::Argument, &self.names)
    }

    pub fn with_values(&self, text: &str, mut hidden: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let in_word = |c: char| c.is_alphanumeric() || "_-./:".contains(c);
        for value in &self.values {
            let found = text.match_indices(value).map(|(at, _)| at..at + value.len());
            hidden.extend(found.filter(|range| {
                value.len() >= DISTINCTIVE_LEN
                    || !(text[..range.start].ends_with(in_word)
                        || text[range.end..].starts_with(in_word))
            }));
        }
        hidden
    }
}

/// A name gives nothing away. `${1:-word}` and `$(echo ... | base64 -d)` do, and so may `your-word`.
fn is_revealing(piece: &Piece) -> bool {
    let Some(unknown) = &piece.unknown else { return true };
    if piece.may_be_literal {
        let written = piece.origin.as_ref().map_or("", |origin| origin.span.text());
        return !(written.starts_with("${") && scan::is_variable(written));
    }
    unknown.spelling.contains(|c| !is_name_char(c) && !"${}[]@.".contains(c))
}
