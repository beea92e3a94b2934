//! What editors, word processors and web pages leave in a script.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Kind, MOST, RepairCandidate, placeholder};
use super::layout::{Layout, line_at};
use crate::diagnostic::Edit;
use crate::source::{Quoting, Span, Text};
use crate::spark::arguments::DASHES;
use crate::syntax::shell::tree::Patch;

const CURLY_DOUBLE: [char; 3] = ['\u{201c}', '\u{201d}', '\u{201e}'];
const CURLY_SINGLE: [char; 2] = ['\u{2018}', '\u{2019}'];
/// The first three look like a space; the others take no room.
const FALSE_SPACES: [char; 6] =
    ['\u{a0}', '\u{202f}', '\u{2007}', '\u{200b}', '\u{2060}', '\u{feff}'];

fn edit(span: Span, replacement: &str) -> Edit {
    Edit { span, replacement: replacement.to_owned() }
}

/// Carriage returns at the ends of lines, as one suspect.
pub fn line_ends(block: &Span) -> Vec<RepairCandidate> {
    let text = block.text();
    let alone = !text.contains('\n');
    let ends_line =
        |at: usize| alone || matches!(text.as_bytes().get(at + 1), None | Some(b'\n' | b'\r'));
    let returns = text.match_indices('\r').map(|(at, _)| at).filter(|&at| ends_line(at));
    let repair: Vec<_> =
        returns.map(|at| edit(block.part(at..at + 1), if alone { "\n" } else { "" })).collect();
    let Some(first) = repair.first().map(|edit| edit.span.range.start) else { return Vec::new() };
    let span = Span::new(&block.file, line_at(block.file.text(), first).start..first);
    vec![RepairCandidate { kind: Kind::LineEnds, command: span.clone(), span, repair }]
}

pub fn characters(layout: &Layout) -> Vec<RepairCandidate> {
    let mut candidates = prompts(layout);
    candidates.extend(byte_order_mark(layout));
    candidates.extend(unfilled_placeholders(layout));
    if !layout.block.text().is_ascii() {
        candidates.extend(curly_quotes(layout, &CURLY_DOUBLE, '"'));
        candidates.extend(curly_quotes(layout, &CURLY_SINGLE, '\''));
        candidates
            .extend(layout.find(&FALSE_SPACES).filter_map(|it| false_space(layout, it)).take(MOST));
    }
    candidates
}

/// It spoils a command on the first line. Before `#!` or a comment, bash complains and goes on.
fn byte_order_mark(layout: &Layout) -> Option<RepairCandidate> {
    if layout.block.file.text_offset() == 0 {
        return None;
    }
    let first = layout.commands.first()?;
    if first.span.range.start != 0 {
        return None;
    }
    let word = first.span.text().split_whitespace().next()?;
    let (span, command) = (layout.span(0..word.len()), first.span.clone());
    Some(RepairCandidate { kind: Kind::ByteOrderMark, span, command, repair: Vec::new() })
}

/// What is typed after `$ `, `[user@host dir]$ ` or `root@host:~# `.
pub fn after_prompt(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (prompt, typed) = line.split_at(memchr::memchr2(b'$', b'#', line.as_bytes())?);
    let names_host = || {
        let is_one_word = !prompt.contains([' ', '=']);
        prompt.contains('@') && (is_one_word || (prompt.starts_with('[') && prompt.ends_with(']')))
    };
    typed[1..].strip_prefix(' ').filter(|_| line.starts_with('$') || names_host())
}

/// The prompt before each command, and the `> ` before its further lines.
fn prompt_ranges(block: &Span, mut in_command: bool) -> Vec<Range<usize>> {
    let (mut ranges, mut end, mut continued) = (Vec::new(), block.range.start, false);
    let mut has_second_prompt = false;
    for line in block.text().split_inclusive('\n') {
        end += line.len();
        let body = line.trim_start_matches([' ', '\t']);
        let further = if continued && in_command { body.strip_prefix("> ") } else { None };
        has_second_prompt =
            further.is_some_and(|it| has_second_prompt || it.trim_start().starts_with('-'));
        let first = if continued { None } else { after_prompt(body) };
        let typed = if has_second_prompt { further } else { first };
        ranges.extend(typed.map(|typed| end - body.len()..end - typed.len()));
        in_command |= first.is_some();
        continued = line.trim_end().ends_with('\\');
    }
    ranges
}

fn prompts(layout: &Layout) -> Vec<RepairCandidate> {
    let is_code = |at: &Range<usize>| {
        layout.literal_at(at.start).is_none_or(|it| it.quoting == Quoting::ShellBare)
    };
    let spans =
        prompt_ranges(layout.block, false).into_iter().filter(is_code).map(|at| layout.span(at));
    let candidate = |span: Span| RepairCandidate {
        kind: Kind::Prompt,
        command: span.clone(),
        repair: vec![edit(span.clone(), "")],
        span,
    };
    spans.take(MOST).map(candidate).collect()
}

fn curly_quotes(layout: &Layout, curly: &'static [char], straight: char) -> Vec<RepairCandidate> {
    let text = layout.text();
    let mut candidates = Vec::new();
    let mut open: Option<(Span, Span)> = None;
    for (at, found) in layout.find(curly).take(2 * MOST) {
        let (span, line) = (layout.span(at..at + found.len()), layout.span(line_at(text, at)));
        let repair = |spans: &[&Span]| {
            spans.iter().map(|&it| edit(it.clone(), &straight.to_string())).collect()
        };
        let count = |quotes: &[char]| line.text().matches(quotes).count();
        // A straight quote at one end and a curly one at the other.
        if line.range.len() < 4_096 && count(curly) % 2 == 1 && count(&[straight]) % 2 == 1 {
            candidates.push(RepairCandidate {
                kind: Kind::CurlyQuotes,
                repair: repair(&[&span]),
                span,
                command: line,
            });
            continue;
        }
        let command = match layout.literal_at(at) {
            Some(literal) if literal.quoting == Quoting::ShellBare => literal.command.span.clone(),
            None if layout.broken.is_some_and(|it| it.range.start <= at)
                && !line.text().trim_start().starts_with('#') =>
            {
                line
            }
            _ => continue,
        };
        match open.take().filter(|(_, other)| *other == command) {
            Some((first, _)) if is_only_a_name(text, &first.to(&span)) => {}
            Some((first, _)) => {
                let (repair, span) = (repair(&[&first, &span]), first.to(&span));
                candidates.push(RepairCandidate { kind: Kind::CurlyQuotes, span, command, repair });
            }
            // An apostrophe inside a word opens nothing.
            None if text[..at].ends_with(char::is_alphanumeric) => {}
            None => open = Some((span, command)),
        }
    }
    candidates
}

/// A job that is called “nightly”, quotes included, runs all the same.
fn is_only_a_name(text: &str, quoted: &Span) -> bool {
    let before = text[..quoted.range.start].trim_end_matches([' ', '=']);
    (before.ends_with("--name") || before.ends_with("spark.app.name"))
        && !quoted.text().contains(' ')
}

fn false_space(layout: &Layout, (at, found): (usize, &str)) -> Option<RepairCandidate> {
    let (text, literal) = (layout.text(), layout.literal_at(at)?);
    let before = text[..at].rsplit(char::is_whitespace).next().unwrap_or_default();
    // In quotes it may be meant, unless it stands between the options of a string.
    let is_by_option = text[at..].trim_start().starts_with("--")
        || (before.trim_start_matches(['"', '\'']).starts_with(DASHES) && !before.contains('='));
    let is_after_backslash = text[..at].ends_with('\\');
    if is_after_backslash || (literal.quoting != Quoting::ShellBare && !is_by_option) {
        return None;
    }
    let span = layout.span(at..at + found.len());
    let repair =
        vec![edit(span.clone(), if found.starts_with(&FALSE_SPACES[..3]) { " " } else { "" })];
    Some(RepairCandidate {
        kind: Kind::NonBreakingSpace,
        span,
        command: literal.command.span.clone(),
        repair,
    })
}

/// `<master url>`, `{{ name }}`, `:|version|`, `[options]`, `[--jars x]`, `=(a phrase)`, `NAME="a phrase"`, `XXX` and `...`.
fn placeholders(block: &Span) -> impl Iterator<Item = Span> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"(?:^|[^<])(<[A-Za-z[^\x00-\x7f]](?:[-A-Za-z0-9_[^\x00-\x7f] .,:/'()*=+@|]*[A-Za-z0-9_.)[^\x00-\x7f]])?>)",
            r"(\{\{ *[-A-Za-z0-9_.]+ *\}\})",
            r"[-:=/_](\|[A-Za-z][-A-Za-z0-9_]*\|)",
            r"[ \t\n](\[[A-Za-z.][-A-Za-z_ .]+\])(?m:[ \t\r]|$)",
            r#"[A-Z]="([A-Za-z]+(?: [A-Za-z]+)+)""#,
            r"[ \t](\[--[a-z][^\]\n]*\])",
            r"=(\[[A-Za-z][^\]\n]*\]|\([A-Za-z][-A-Za-z0-9_ .,:/']*\))",
            r"((?:--)?\.\.\.+|…|(?-u:\b)[xX]{3,}(?-u:\b))",
        ];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    let found = PLACEHOLDER.captures_iter(block.text());
    found.filter_map(|captures| Some(block.part(captures.iter().skip(1).flatten().next()?.range())))
}

/// In a script only `<name>` counts, and only where a value is due: `<in> out` also redirects.
fn unfilled_placeholders(layout: &Layout) -> Vec<RepairCandidate> {
    let text = layout.text();
    let is_due = |at: usize| {
        let word =
            text[..at].trim_end_matches(' ').rsplit(char::is_whitespace).next().unwrap_or_default();
        let follows_option = word.starts_with("--") && !word.contains('=') && word != "--verbose";
        text[at..].starts_with('<')
            && (follows_option || text[..at].ends_with(['=', '/', ':', ',']))
            && layout.literal_at(at).is_none()
            && !text[line_at(text, at).start..at].contains('#')
    };
    // Compiling the pattern takes longer than reading a usual script.
    if !layout.offsets_of('<').take(MOST).any(is_due) {
        return Vec::new();
    }
    let spans = placeholders(layout.block).take(MOST).filter(|span| is_due(span.range.start));
    let candidate = |span: Span| RepairCandidate {
        kind: Kind::Placeholder,
        command: span.clone(),
        span,
        repair: Vec::new(),
    };
    spans.map(candidate).collect()
}

/// What a reader of a document would leave out or fill in.
pub fn in_document(block: &Span) -> Vec<Patch> {
    let returns = line_ends(block).into_iter().flat_map(|it| it.repair).map(|edit| edit.span);
    let prompts = prompt_ranges(block, true).into_iter().map(|at| Span::new(&block.file, at));
    let left_out = returns.chain(prompts).map(|span| Patch { span, text: Text::default() });
    let stand_ins = placeholders(block).map(placeholder).map(|mut patch| {
        // A line of dots stands for lines that were left out, and for their backslashes.
        let after =
            patch.span.file.text()[patch.span.range.end..block.range.end].trim_start_matches('\r');
        let goes_on = after.starts_with('\n') && after.trim_start().starts_with("--");
        let stands_alone =
            patch.span.file.text()[..patch.span.range.start].ends_with(char::is_whitespace);
        if goes_on && stands_alone && patch.span.text().ends_with(['.', '…']) {
            patch.text.push_str(" \\");
        }
        patch
    });
    stand_ins.chain(left_out).collect()
}
