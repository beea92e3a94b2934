//! Edits to Python, JSON and YAML that change a literal, or add an entry beside its fellows.

use super::Candidates;
use super::lines::{
    after_on_line, before_on_line, delete, delete_with_line, insert_at, insert_line_after,
    line_ending,
};
use super::value::{Reach, Rewriter};
use crate::diagnostic::Edit;
use crate::input::python::DELTA_HELPER;
use crate::source::{Quoting, Span, Text};

/// Text that means itself inside any kind of quotes, in any of these languages.
fn plain(text: &Text) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,=+@*".contains(c);
    // What the program works out must not be frozen into a literal.
    let is_literal = |item: Text| {
        let mut pieces =
            item.pieces().filter(|(_, piece)| piece.origin.is_some() || !piece.via.is_empty());
        pieces.next().is_none_or(|(at, piece)| {
            let source = piece.derived.as_ref().map(|it| &it.source);
            let is_copy = source.is_none_or(|it| {
                it.pieces().count() == 1 && it.with_gaps().ends_with(item.with_gaps())
            });
            at.len() == item.len() && piece.via.is_empty() && is_copy
        })
    };
    let mut items = text.split(',').into_iter().flat_map(|item| item.split(':'));
    text.known().filter(|it| it.chars().all(is_plain) && items.all(is_literal)).map(str::to_owned)
}

pub fn change(old: &Text, new: &Text, entry: &Span) -> Candidates {
    let spell = |text: &Text, quoting| if quoting == Quoting::Other { None } else { plain(text) };
    let edits = Rewriter { spell: &spell, reach: Reach::Assignment, word: entry }.rewrite(old, new);
    // A number or a switch may have to become a string.
    let quoted = edits.as_deref().and_then(|edits| {
        let [Edit { span, replacement }] = edits else { return None };
        Some(vec![Edit { span: span.clone(), replacement: format!("\"{replacement}\"") }])
    });
    edits.into_iter().chain(quoted).chain(extra_packages(old, new, entry)).collect()
}

/// Delta's helper drops any package that is not in this argument.
fn extra_packages(old: &Text, new: &Text, call: &Span) -> Option<Vec<Edit>> {
    let code = call.text().strip_suffix(')').filter(|it| it.contains(DELTA_HELPER))?;
    let added = plain(&new.strip_prefix(old.with_gaps())?.strip_prefix(",")?)?;
    let end = call.range.start + code.trim_end().trim_end_matches(',').len();
    let argument = format!(", extra_packages=[\"{}\"]", added.replace(',', "\", \""));
    Some(vec![insert_at(call, end, argument)])
}

pub fn remove(entry: &Span) -> Candidates {
    let (before, after) = (before_on_line(entry), after_on_line(entry));
    let mark = after.len() - after.trim_start().trim_start_matches([',', '\\']).len();
    let with_mark = entry.part(0..entry.range.len() + mark);
    let statement =
        Span::new(&entry.file, entry.range.start - before.trim_start().len()..entry.range.end);
    let previous = entry.file.text()[..entry.range.start].trim_end().strip_suffix(',');
    let edit = match previous {
        _ if is_statement(entry) => delete_with_line(&statement),
        _ if entry.text().starts_with('.') && !before.trim().is_empty() => delete(entry.clone()),
        Some(previous) if !after.trim_start().starts_with(',') => {
            delete(Span::new(&entry.file, previous.len()..entry.range.end))
        }
        _ => delete_with_line(&with_mark),
    };
    // Python allows a last comma, and its neighbour may be going too.
    vec![vec![edit], vec![delete_with_line(&with_mark)]]
}

/// As `conf.set(...)` on a line of its own.
fn is_statement(call: &Span) -> bool {
    let receiver = before_on_line(call).trim_start();
    let rest = after_on_line(call).trim_start();
    call.text().starts_with(".set")
        && !receiver.is_empty()
        && receiver.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        && (rest.is_empty() || rest.starts_with('#'))
}

/// Writes the settings beside `fellow`, in its form: a call, a pair, or an entry of a map.
pub fn add(fellow: &Span, settings: &[(String, Text)]) -> Option<Vec<Edit>> {
    let (model, before) = (fellow.text(), before_on_line(fellow));
    // An item of gcloud's `--properties`.
    if model.split_once('=').is_some_and(|(key, _)| key.starts_with("spark") && !key.contains(' '))
    {
        let prefix = if model.starts_with("spark:") { "spark:" } else { "" };
        let items = settings.iter().map(|(key, it)| Some(format!("{prefix}{key}={},", plain(it)?)));
        return Some(vec![insert_at(fellow, fellow.range.start, items.collect::<Option<_>>()?)]);
    }
    let quote = model.chars().find(|c| "\"'".contains(*c)).unwrap_or('"');
    let is_block_yaml = !model.starts_with(['.', '(', '[', '"', '\''])
        || (fellow.file.name().ends_with("ml") && !after_on_line(fellow).contains([',', '}']));
    let form = match model.chars().next()? {
        '.' if model.starts_with(".set") => ".set(@, %)",
        '.' => ".config(@, %)",
        '(' => "(@, %)",
        '[' => "[@, %]",
        _ if model.contains(": ") || model.contains("\":") || model.contains("':") => "@: %",
        _ => return None,
    };
    let (start, rest) = form.split_once('@')?;
    let (middle, end) = rest.split_once('%')?;
    let key_quote = if model.starts_with("spark.") { String::new() } else { quote.to_string() };
    let entries = settings.iter().map(|(key, value)| {
        Some(format!(
            "{start}{key_quote}{key}{key_quote}{middle}{quote}{}{quote}{end}",
            plain(value)?
        ))
    });
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    let newline = line_ending(fellow);
    if is_statement(fellow) || (is_block_yaml && before.trim().is_empty()) {
        let lines: Vec<_> = entries.iter().map(|entry| format!("{before}{entry}")).collect();
        return Some(vec![insert_line_after(fellow, &lines.join(newline))]);
    }
    let is_continued =
        fellow.file.text()[..fellow.range.start - before.len()].trim_end().ends_with('\\');
    let separator = match (model.starts_with('.'), before.trim().is_empty()) {
        (true, true) => format!("{}{newline}{before}", if is_continued { " \\" } else { "" }),
        (true, false) => String::new(),
        (false, true) => format!(",{newline}{before}"),
        (false, false) => ", ".to_owned(),
    };
    // Before its fellow, so that a comment or a last comma stays where it is.
    let text = entries.iter().map(|entry| format!("{entry}{separator}")).collect();
    Some(vec![insert_at(fellow, fellow.range.start, text)])
}
