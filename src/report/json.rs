//! The JSON that every command can print.

use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;

use super::Secrets;
use super::visible::{RUNNER_MARKS, is_active};
use crate::diagnostic::{Diagnostic, Safety, Severity, Side};
use crate::source::Span;

/// Raised only by a change that would break a reader; new fields are not one.
const VERSION: u32 = 1;

/// A diagnostic as JSON shows it.
#[derive(Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    pub sides: Vec<Side>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Safety>,
}

impl Finding {
    pub fn new(diagnostic: &Diagnostic, secrets: &Secrets) -> Self {
        let shown = |text: &String| secrets.line(text);
        let stored = diagnostic.span.as_ref().map(Span::stored);
        let span = stored.as_ref();
        Self {
            rule: diagnostic.rule.name(),
            severity: diagnostic.severity,
            message: shown(&diagnostic.message),
            file: span.map(|span| span.file.name().to_owned()),
            line: span.map(|span| span.line()),
            column: span.map(|span| span.column()),
            cell: diagnostic.span.as_ref().and_then(Span::cell_number),
            sides: diagnostic.sides.clone(),
            notes: diagnostic.notes.iter().map(shown).collect(),
            help: diagnostic.help.as_ref().map(shown),
            fix: diagnostic.fix.as_ref().map(|fix| fix.safety),
        }
    }

    /// The message, the notes and the help, a line each.
    pub fn text(&self) -> String {
        let notes = self.notes.iter().map(|note| format!("\nnote: {note}"));
        let help = self.help.iter().map(|help| format!("\nhelp: {help}"));
        let cell = self.cell.map(|number| format!(" (cell {number})")).unwrap_or_default();
        self.message.clone() + &cell + &notes.chain(help).collect::<String>()
    }
}

/// The fields of `body` beside `"version"`. Its strings must be masked already.
pub fn json(body: &impl Serialize) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    inert_json(&Versioned { version: VERSION, body })
}

/// As [`json`], masking every string in `body`, the keys of its maps included.
pub fn masked_json(body: &impl Serialize, secrets: &Secrets) -> serde_json::Result<String> {
    fn mask(value: &mut Value, secrets: &Secrets) {
        match value {
            Value::String(text) => *text = secrets.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| mask(item, secrets)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| mask(field, secrets));
                let named = std::mem::take(fields).into_iter();
                fields.extend(named.map(|(name, field)| (secrets.mask(&name), field)));
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(body)?;
    mask(&mut value, secrets);
    json(&value)
}

/// JSON that reads back the same, but does nothing to a terminal or a CI runner.
pub fn inert_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut text = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        if character != '\n' && is_active(character) {
            write!(text, "\\u{:04x}", u32::from(character)).ok();
        } else {
            text.push(character);
        }
    }
    let escape = |text: String, mark: &&str| text.replace(mark, &mark.replace('[', r"\u005b"));
    Ok(RUNNER_MARKS.iter().fold(text, escape) + "\n")
}
