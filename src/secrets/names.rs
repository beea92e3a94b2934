//! Which names hold secrets.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use heck::ToSnakeCase;
use regex::Regex;

/// The first four are Spark's default `spark.redaction.regex` (internal/config/package.scala@4.0).
const PARTS: &[&str] = &[
    "secret",
    "password",
    "token",
    "accesskey",
    "passwd",
    "passphrase",
    "apikey",
    "accountkey",
    "privatekey",
    "authuserinfo",
];
static ANY_PART: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(PARTS).expect("a few short words"));
const LAST_WORDS: &[&str] = &[
    "pw",
    "credential",
    "credentials",
    "creds",
    "auth",
    "authorization",
    "sas",
    "pat",
    "jwt",
    "cookie",
];
/// As in `DBPASS`, where no mark divides the words.
const ENDINGS: &[&str] = &["pass", "pwd", "passcode"];
const OTHER_PASSES: &[&str] =
    &["bypass", "compass", "onepass", "twopass", "singlepass", "multipass"];
/// A name that ends in `key` is a secret's, unless one of these comes just before.
const OTHER_KEYS: &[&str] = &[
    "partition",
    "primary",
    "join",
    "sort",
    "foreign",
    "group",
    "row",
    "record",
    "column",
    "col",
    "cache",
    "s3",
    "object",
    "public",
    "id",
    "unique",
    "merge",
    "hash",
    "by",
    "input",
    "output",
    "conf",
];

/// Variables and options so named say where a secret is kept, or are about parsing.
const PLACES: &[&str] = &["file", "dir", "path", "home"];
const OTHER_TOKENS: &[&str] = &["tokeniz", "tokens"];

#[derive(Default, Clone)]
pub struct Names {
    /// From `spark.redaction.regex`.
    patterns: Vec<Regex>,
}

impl Names {
    /// Java's look-around has no twin here, so of such a pattern each word counts alone.
    pub fn add_pattern(&mut self, pattern: &str) {
        let by_words = |_| {
            let words = pattern.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
            Regex::new(&format!("(?i){}", words.collect::<Vec<_>>().join("|")))
        };
        if !self.patterns.iter().any(|known| known.as_str() == pattern) {
            self.patterns.extend(Regex::new(pattern).or_else(by_words));
        }
    }

    pub fn is_secret(&self, name: &str) -> bool {
        is_usual_secret(name) || self.patterns.iter().any(|pattern| pattern.is_match(name))
    }
}

fn is_usual_secret(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let mut joined = lower.clone();
    joined.retain(|c| !matches!(c, '.' | '_' | '-'));
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    // Dividing a name into words is slow, and every variable of every launch comes here.
    let letters = lower.trim_end_matches(|c: char| !c.is_alphanumeric());
    let may_end_so = LAST_WORDS.iter().chain(&["key"]).any(|word| letters.ends_with(word));
    let is_suspect = ANY_PART.is_match(&joined)
        || (may_end_so && ends_in_secret_word(name))
        || (ends_in(ENDINGS) && !ends_in(OTHER_PASSES) && !["PWD", "OLDPWD"].contains(&name));
    let is_key = || name.contains('.') || name.starts_with("-D");
    let is_harmless = || ends_in(PLACES) || OTHER_TOKENS.iter().any(|part| lower.contains(part));
    is_suspect && (is_key() || !is_harmless())
}

fn ends_in_secret_word(name: &str) -> bool {
    match name.to_snake_case().rsplit('_').take(2).collect::<Vec<_>>()[..] {
        ["key", kind] => !OTHER_KEYS.contains(&kind),
        [last, ..] => LAST_WORDS.contains(&last),
        [] => false,
    }
}
