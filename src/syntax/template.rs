//! The parts of a manifest that Helm, Jinja or `envsubst` fill in before Kubernetes sees it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::source::{Origin, Quoting, Span, Text, Unknown};

const REASON: &str = "a template fills it in";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}|\$\{[A-Za-z_][A-Za-z0-9_]*(:?-[^}\n]*)?\}")
        .expect("the pattern is valid")
});

/// A template made into plain YAML of the same length.
pub struct Masked {
    pub yaml: String,
    /// Lines that may add entries, and branches that were left out.
    pub gaps: Vec<Range<usize>>,
    /// Placeholders inside a value.
    values: Vec<Range<usize>>,
}

/// What a placeholder on a line of its own does.
enum Directive {
    Opens,
    Repeats,
    Otherwise,
    Closes,
    Silent,
    Emits,
}

/// Text that holds a placeholder has to be escaped to be read back as itself.
pub fn holds_placeholder(text: &str) -> bool {
    text.contains("{{") || text.contains("{%") || text.contains("${")
}

/// Of each conditional only the first branch is kept: a mixture could be a launch that no
/// values produce.
pub fn mask(text: &str) -> Masked {
    let mut yaml = text.as_bytes().to_vec();
    let (mut gaps, mut values) = (Vec::new(), Vec::new());
    let mut open_blocks: Vec<Option<usize>> = Vec::new();
    for found in PLACEHOLDER.find_iter(text) {
        let range = found.range();
        if !stands_alone(text, &range) {
            yaml[range.clone()].fill(b'x');
            values.push(range);
            continue;
        }
        blank(&mut yaml[range.clone()]);
        match directive(found.as_str()) {
            Directive::Opens => open_blocks.push(None),
            Directive::Repeats => {
                open_blocks.push(None);
                gaps.push(range);
            }
            Directive::Otherwise => {
                if let Some(otherwise) = open_blocks.last_mut() {
                    otherwise.get_or_insert(range.start);
                }
            }
            Directive::Closes => {
                if let Some(start) = open_blocks.pop().flatten() {
                    blank(&mut yaml[start..range.end]);
                    gaps.push(start..range.end);
                }
            }
            Directive::Silent => {}
            Directive::Emits => gaps.push(range),
        }
    }
    Masked { yaml: String::from_utf8_lossy(&yaml).into_owned(), gaps, values }
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let before = text[..range.start].trim_end_matches([' ', '\t']);
    let after = text[range.end..].trim_start_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with(['\r', '\n', '#']))
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn directive(placeholder: &str) -> Directive {
    let body = placeholder.trim_matches(|c: char| "{}%-".contains(c) || c.is_whitespace());
    let mut words = body.split_whitespace();
    match (words.next().unwrap_or_default(), words.next()) {
        ("if" | "with", _) => Directive::Opens,
        ("range" | "for" | "define" | "block", _) => Directive::Repeats,
        ("else" | "elif", _) => Directive::Otherwise,
        ("end" | "endif" | "endfor" | "endblock", _) => Directive::Closes,
        ("set", _) | (_, Some(":=" | "=")) => Directive::Silent,
        (word, _) if word.starts_with("/*") => Directive::Silent,
        _ => Directive::Emits,
    }
}

impl Masked {
    /// The text of `span` with each placeholder unknown, if it holds any. The span lies at
    /// `range` of the masked text.
    pub fn templated(&self, span: &Span, range: Range<usize>) -> Option<Text> {
        let first = self.values.partition_point(|value| value.start < range.start);
        let inside = self.values[first..].iter().take_while(|value| value.end <= range.end);
        let mut text = Text::default();
        let mut at = 0;
        for value in inside {
            let (start, end) = (value.start - range.start, value.end - range.start);
            text.push(&Text::verbatim(span.part(at..start), Quoting::Yaml));
            text.push(&unknown(span.part(start..end)));
            at = end;
        }
        text.push(&Text::verbatim(span.part(at..range.len()), Quoting::Yaml));
        (at > 0).then_some(text)
    }
}

/// The text with each placeholder unknown.
pub fn filled(text: &Text) -> Text {
    if !holds_placeholder(text.with_gaps()) {
        return text.clone();
    }
    text.substituted(&PLACEHOLDER, |_, it| Some(it.placeholder()))
}

/// The text with each Jinja expression or block unknown.
pub fn rendered(text: &Text) -> Text {
    if text.with_gaps().contains("{%") {
        return text.hidden(REASON);
    }
    text.substituted(&PLACEHOLDER, |found, it| found[0].starts_with('{').then(|| it.hidden(REASON)))
}

pub fn unknown(span: Span) -> Text {
    // A branch that was left out is called by the placeholder that opens it.
    let spelling = PLACEHOLDER.find(span.text()).map_or(span.text(), |found| found.as_str());
    let unknown = Unknown {
        spelling: spelling.to_owned(),
        reason: REASON.into(),
        remedy: Some("pipe the rendered manifest to `rapids-submit lint -`".into()),
    };
    Text::literal_or_unknown(unknown, Some(Origin { span, quoting: Quoting::Other }))
}
