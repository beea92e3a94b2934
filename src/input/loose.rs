//! Settings that are written with no launch around them: a builder in Scala, an array of options,
//! a block in a guide. Each run of them is a part of some launch, if it is about the plugin.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::kind::mentions_plugin;
use super::request::Request;
use super::{Context, Host, Reading};
use crate::source::{Quoting, Span, Text};
use crate::syntax::properties::Property;

/// Settings further apart than this many lines belong to different launches.
const GAP: usize = 3;

const KEY: &str = r"(spark\.[A-Za-z0-9_.-]+)";
const LITERAL: &str = r#"(?:"([^"\\\n]*)"|'([^'\\\n]*)'|(true|false|True|False|[0-9][0-9.]*))"#;

/// In each, the key is the first group that matched, and a value that we can read is the second.
static FORMS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        format!(r#"(?m)^[ \t]*{KEY}(?:[ \t]*[=:][ \t]*|[ \t]+)(?:([^\s"'\\,]+(?:,[^\s"'\\,]+)*)[ \t]*\r?$|[^\s(=])"#),
        format!(r#"--conf["']?(?:,?[ \t]+|=)["']?{KEY}=(?:([^\s"'\\`;|&()]*)["']?[,)\]]*(?:[ \t]+[-\\"']|[ \t]*\r?\n|[ \t]*\z))?"#),
        format!(r#"["',](?:spark:)?{KEY}=(?:([^\s"'\\,=]+),?["'][ \t]*(?:[,)\]\\]|\r?\n))?"#),
        format!(r#"\.(?:config|set|setConf)\(\s*["']{KEY}["']\s*,\s*(?:{LITERAL}\s*\))?"#),
        format!(r#"(?m)["']{KEY}["'][ \t]*(?:=|:|->)[ \t]*(?:{LITERAL}[ \t]*(?:[,}})]|\r?$))?"#),
    ]
    .map(|form| Regex::new(&form).expect("the pattern is valid"))
});

/// Adds the settings in `text`, unless it has given a launch.
pub fn add_if_empty(text: &Span, reading: &mut Reading, context: &Context) {
    let has_launch = reading.submissions.iter().any(|launch| text.contains(&launch.span));
    if !has_launch {
        add(text, usize::MAX, reading, context);
    }
}

/// Adds only the lines of a properties file, as a here-document or a ConfigMap holds them.
pub fn add_properties(text: &Span, reading: &mut Reading, context: &Context) {
    add(text, 1, reading, context);
}

/// Tries the first `forms` of [`FORMS`], which are compiled only for a text that needs them.
fn add(text: &Span, forms: usize, reading: &mut Reading, context: &Context) {
    if !mentions_plugin(text.text()) {
        return;
    }
    let mut found = Vec::new();
    for form in FORMS.iter().take(forms) {
        // A match looks at the start of the next setting, so the search goes on from its key.
        let mut at = 0;
        while let Some(captures) = form.captures_at(text.text(), at) {
            at = captures.get(1).map_or(text.range.len(), |key| key.end());
            found.extend(property(&captures, text));
        }
    }
    found.sort_by_key(|it| it.key.span().map(|key| key.range.start));
    found.dedup_by_key(|it| it.key.span());
    let taken: Vec<_> = reading.submissions.iter().map(|launch| launch.span.clone()).collect();
    found.retain(|it| !taken.iter().any(|launch| launch.contains(&it.span)));
    let mut keys = HashSet::new();
    let mut groups = Vec::<Vec<Property>>::new();
    for property in found {
        let is_near = |group: &&mut Vec<Property>| {
            group.last().is_some_and(|last| property.span.line() <= last.span.line() + GAP)
        };
        let key = property.key.to_string();
        match groups.last_mut().filter(is_near) {
            Some(group) if keys.insert(key.clone()) || continues_options(&property.span) => {
                group.push(property)
            }
            _ => {
                keys = HashSet::from([key]);
                groups.push(vec![property]);
            }
        }
    }
    for group in groups {
        let span = group[0].span.to(&group[group.len() - 1].span);
        if group.iter().any(|it| mentions_plugin(it.span.text())) {
            let who = "a launch that we do not see";
            reading.submissions.push(Request::of(group).configure(
                who,
                &span,
                Host::default(),
                context,
            ));
        }
    }
}

/// In one list of options a repeated key replaces the first. Elsewhere it starts another example.
fn continues_options(setting: &Span) -> bool {
    let before = setting.file.text()[..setting.range.start].trim_end_matches([' ', '\t']);
    let above = before.strip_suffix('\n').map(|it| it.trim_end_matches('\r'));
    setting.text().starts_with("--") && above.is_some_and(|line| line.ends_with('\\'))
}

fn property(found: &Captures, text: &Span) -> Option<Property> {
    let mut groups = found.iter().skip(1).flatten().map(|group| text.part(group.range()));
    let (key, value) = (groups.next()?, groups.next());
    let before = &text.file.text()[..key.range.start];
    let line = before[before.floor_char_boundary(before.len().saturating_sub(200))..]
        .rsplit('\n')
        .next()?
        .trim_start();
    if ["#", "//", "*", "/*"].iter().any(|mark| line.starts_with(mark)) || key.text().ends_with('.')
    {
        return None;
    }
    let whole = text.part(found.get_match().range());
    let start = whole.text().len() - whole.text().trim_start().len();
    let span = whole.part(
        start
            ..whole
                .text()
                .trim_end_matches([',', '}', ' ', '\r', '\n', '\\', '-'])
                .len()
                .max(start),
    );
    // Whatever the language, these mark a variable or a placeholder.
    let value = value.filter(|it| {
        !it.text().contains(['$', '{', '<', '%', '@', '`', '[']) && !it.text().contains("..")
    });
    let value = value.map_or_else(
        || Text::unknown_at(&span, "...", "it is no plain literal"),
        |it| Text::verbatim(it, Quoting::Literal),
    );
    Some(Property { key: Text::verbatim(key, Quoting::Literal), value, span })
}
