//! Finds secrets by the text around them: after a telling name, or inside a URL.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::names::Names;

/// How far a URL's credentials or a quoted value may reach, which keeps scanning linear.
const REACH: usize = 4096;

/// Query parameters that sign a URL.
const SIGNATURES: &[&str] = &["sig", "signature", "x-amz-signature", "x-goog-signature"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A message or a line of a log.
    Prose,
    /// One argument, where a value runs to the end.
    Argument,
    /// Lines of a script, a properties file or a manifest.
    Source,
}

pub fn secrets_in(text: &str, kind: Kind, names: &Names) -> Vec<Range<usize>> {
    let mut found: Vec<_> =
        url_credentials(text).chain(by_form(text)).chain(for_clients(text)).collect();
    let mut at = 0;
    while let Some(name) = next_name(text, at) {
        let value = Named::new(text, &name, kind).secret_value(names);
        at = value.as_ref().map_or(name.end, |value| value.end);
        found.extend(value);
    }
    found.retain(|range| !range.is_empty());
    found
}

/// A bearer token, or the password of Oracle's `user/secret@host`.
fn by_form(text: &str) -> Vec<Range<usize>> {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"(?:[Bb]earer|: ?Basic) +([!#%-&*-~]{8,})",
            r"oracle:[a-z0-9]+:[!-.0-?A-~]+/([!-?A-~]+)@",
            r#"(?:^|[ ="'])[A-Za-z][A-Za-z0-9_]*/([!-.0-?A-~]+)@(?://)?[-A-Za-z0-9.]+:[0-9]+[/:]"#,
        ];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    // Compiling the pattern takes longer than masking a usual report.
    if !["earer ", "Basic ", "@"].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    let found = FORMS.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
    found.filter(|secret| !is_variable(secret.as_str())).map(|secret| secret.range()).collect()
}

/// Programs that take a password by an option whose name does not say so, and that option.
const CLIENTS: [(&str, &str); 5] = [
    ("curl", "(?:-[A-Za-z]*[uU] *|--(?:proxy-)?user[ =]+)"),
    ("mysql", "-p"),
    ("sshpass", "-p *"),
    ("beeline", "-p +"),
    ("docker login", "-p +"),
];

fn for_clients(text: &str) -> Vec<Range<usize>> {
    // Each is compiled only once its client is named, as `mysql` is by many a jar.
    static OPTIONS: [OnceLock<Regex>; CLIENTS.len()] = [const { OnceLock::new() }; CLIENTS.len()];
    const SAME_COMMAND: &str = r#"(?:\\\r?\n|[^\n'";|&]|'[^']*'|"[^"]*")*?"#;
    let mut found = Vec::new();
    for (at, (name, flag)) in CLIENTS.iter().enumerate().filter(|(_, it)| text.contains(it.0)) {
        let pattern = OPTIONS[at].get_or_init(|| {
            Regex::new(&format!("{name}[a-z]*(?:[ \t]{SAME_COMMAND})?[ \t\n]{flag}"))
                .expect("the pattern is valid")
        });
        for option in pattern.find_iter(text) {
            let rest = &text[option.end()..];
            let word = &rest[..word_len(rest, &[';', '|', '&'])];
            // curl's is `user:password`.
            let start = if *name == "curl" { word.find(':').map(|at| at + 1) } else { Some(0) };
            let start = start.filter(|&start| !is_variable(&word[start..]));
            found.extend(start.map(|start| option.end() + start..option.end() + word.len()));
        }
    }
    found
}

fn next_name(text: &str, from: usize) -> Option<Range<usize>> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let start = from + text[from..].find(in_name)?;
    Some(start..text[start..].find(|c| !in_name(c)).map_or(text.len(), |len| start + len))
}

/// A name with the text on either side of it.
struct Named<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    after: &'a str,
    kind: Kind,
}

impl<'a> Named<'a> {
    fn new(text: &'a str, name: &Range<usize>, kind: Kind) -> Self {
        let (before, after) = (&text[..name.start], &text[name.end..]);
        Self { text, before, name: &text[name.clone()], after, kind }
    }

    fn secret_value(&self, names: &Names) -> Option<Range<usize>> {
        let signs_url = self.before.ends_with(['?', '&'])
            && SIGNATURES.iter().any(|name| name.eq_ignore_ascii_case(self.name));
        // In a script, `;PWD=` may set the shell's own variable; masking that costs little.
        let is_odbc = self.name == "PWD"
            && (self.before.ends_with(';')
                || self
                    .after
                    .split(' ')
                    .next()
                    .is_some_and(|it| it.contains(';') && it.starts_with('=')));
        if !signs_url && !is_odbc && !names.is_secret(self.name) {
            return None;
        }
        let (rest, len) = self.value()?;
        let start = self.text.len() - rest.len();
        (self.kind == Kind::Argument || !is_variable(&rest[..len])).then_some(start..start + len)
    }

    /// The text from the start of the value onwards, and the value's length.
    fn value(&self) -> Option<(&'a str, usize)> {
        let after = self.after.trim_start_matches(['"', '\'', ']', '+']);
        let is_quoted = after.len() < self.after.len();
        let next = after.trim_start_matches([' ', '\t']);
        let word = |rest: &'a str| (rest, word_len(rest, &[]));
        if self.before.ends_with("${") {
            let rest = after.trim_start_matches(':').strip_prefix(['-', '='])?;
            return Some((rest, word_len(rest, &['}'])));
        }
        if self.starts_entry() && (self.name.contains('.') || next.starts_with(':')) {
            let rest = next.trim_start_matches(['=', ':']).trim_start_matches([' ', '\t']);
            let is_set = rest.len() < after.len();
            return is_set.then(|| (rest, line_len(rest)));
        }
        if let Some(rest) = after.strip_prefix('=') {
            // A stray blank leaves the value as the next word.
            if self.name.contains('.')
                && rest.starts_with(' ')
                && !rest.trim_start().starts_with(['-', '\\'])
            {
                return Some(word(rest.trim_start_matches(' ')));
            }
            return Some((rest, self.assigned_len(rest, is_quoted)));
        }
        if let Some(rest) = next.strip_prefix(['=', ':'])
            && (is_quoted || next.starts_with("= ") || self.name.ends_with("assword"))
        {
            return Some(word(rest.trim_start_matches(' ')));
        }
        // The two arguments of a call such as `.config("a.password", decode("..."))`.
        if is_quoted && let Some(rest) = next.strip_prefix(',').map(str::trim_start) {
            let len = word_len(rest, &[',', ')', ']']);
            return rest[..len].contains(['"', '\'']).then_some((rest, len));
        }
        // The last word of an HTTP header, after any scheme.
        if let Some(quote) = self.before.chars().next_back().filter(|c| "\"'".contains(*c))
            && ["-H ", "--header "]
                .iter()
                .any(|it| self.before[..self.before.len() - 1].ends_with(it))
            && let Some(rest) = self.after.strip_prefix(':')
        {
            let end = closing(rest, quote)?;
            let start = rest[..end].rfind(' ').map_or(0, |blank| blank + 1);
            return Some((&rest[start..], end - start));
        }
        // As SQL has it: `OPTIONS (password '...')`.
        let is_sql = self.name.eq_ignore_ascii_case("password") && next.starts_with(['\'', '"']);
        if is_sql && !is_quoted && next.len() < after.len() {
            return Some((next, word_len(next, &[',', ')'])));
        }
        if self.name.starts_with('-') && next.len() < after.len() {
            let rest = next.trim_start_matches([' ', '\t', '\\', '\r', '\n']);
            return (!rest.starts_with('-')).then(|| word(rest));
        }
        // A container's variable, whose name and value are separate entries.
        let entry = next.trim_start().strip_prefix("value:")?.trim_start_matches(' ');
        Some((entry, line_len(entry)))
    }

    /// Whether it opens a line, as the key of a properties or YAML entry does.
    fn starts_entry(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '"', '\'', '#']);
        self.kind == Kind::Source
            && (before.is_empty() || before.ends_with('\n'))
            && !self.name.starts_with('-')
    }

    fn assigned_len(&self, rest: &str, is_quoted: bool) -> usize {
        let is_whole_argument = matches!(self.before, "" | "--conf=");
        match self.before.chars().next_back() {
            Some('?' | '&' | ';') => word_len(rest, &['&', ';']),
            _ if self.name.starts_with("-D") => word_len(rest, &[]),
            _ if self.kind == Kind::Argument && is_whole_argument => rest.len(),
            Some(quote @ ('"' | '\'' | '`')) if !is_quoted => {
                closing(rest, quote).unwrap_or_else(|| line_len(rest))
            }
            _ => word_len(rest, &[]),
        }
    }
}

/// `$NAME` says where a secret comes from, not what it is.
pub(super) fn is_variable(value: &str) -> bool {
    value.trim_matches('"').strip_prefix('$').is_some_and(|name| {
        name.trim_matches(['{', '}']).chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

fn line_len(text: &str) -> usize {
    text.lines().next().unwrap_or_default().trim_end_matches([' ', '\\']).len()
}

/// The length of a shell word that may have begun inside quotes.
fn word_len(text: &str, stops: &[char]) -> usize {
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at + character.len_utf8()..];
        let ends_word = rest.chars().next().is_none_or(|c| c.is_whitespace() || ",)]}".contains(c));
        let skipped = match character {
            '\\' => rest.chars().next().map_or(0, char::len_utf8),
            '"' | '\'' | '`' if at > 0 && ends_word => break,
            '"' | '\'' | '`' => closing(rest, character).map_or(0, |len| len + 1),
            '(' => closing(rest, ')').map_or(0, |len| len + 1),
            _ if character.is_ascii_whitespace() || stops.contains(&character) => break,
            _ => 0,
        };
        at += character.len_utf8() + skipped;
    }
    at
}

fn closing(text: &str, mark: char) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(REACH)];
    let mut marks = near.match_indices(mark).map(|(at, _)| at);
    marks.find(|&at| mark == '\'' || !near[..at].ends_with('\\'))
}

fn url_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let near = &text[start..text.floor_char_boundary(start + REACH)];
        let url = near.split(|c: char| c.is_whitespace()).next()?.split("://").next()?;
        let first_at = url.find('@')?;
        let host = url[first_at..].split(['/', ',']).next()?;
        let user_info = &url[..first_at + host.rfind('@')?];
        let Some((user, password)) = user_info.split_once(':') else {
            // A token may stand alone before an HTTP host. In `abfss://` that is a container.
            let is_http = text[..at].ends_with("http") || text[..at].ends_with("https");
            let is_token = is_http && !user_info.contains('/') && !is_variable(user_info);
            return is_token.then_some(start..start + user_info.len());
        };
        let after_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_port = after_digits.len() < password.len() && after_digits.starts_with(['/', ',']);
        (!user.contains('/') && !is_port && !is_variable(password))
            .then_some(start + user.len() + 1..start + user_info.len())
    })
}
