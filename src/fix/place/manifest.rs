//! Edits to a SparkApplication that leave its comments and layout alone.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Candidates;
use super::lines::{
    after_on_line, before_on_line, delete, delete_with_line, insert_at, insert_line_after,
    line_ending,
};
use crate::diagnostic::Edit;
use crate::fix::spelling::{same, yaml};
use crate::input::manifest::non_string_kind;
use crate::source::{Span, Text};
use crate::syntax::tree::{Entry, Node, Value};

const SPARK_CONF: &str = "sparkConf";

/// Gives the entry or field at `span` a new value, and an entry of `sparkConf` a new key too.
pub fn change(spec: &Node, span: &Span, key: Option<&Text>, value: &Text) -> Option<Vec<Edit>> {
    let (map, entry) = find(spec, span)?;
    let mut edits = match &entry.value.value {
        Value::Scalar(old) if same(old, value) => Vec::new(),
        Value::Scalar(_) => vec![replace(&entry.value, value)],
        Value::List(_) => change_list(&entry.value, &value.split(','))?,
        Value::Null | Value::Map(_) => return None,
    };
    let in_spark_conf = spec.get(SPARK_CONF).is_some_and(|conf| conf.span == map.span);
    if let Some(key) = key.filter(|key| in_spark_conf && !entry.key.is(key.with_gaps())) {
        edits.push(replace(&entry.key, key));
    }
    Some(edits)
}

pub fn remove(spec: &Node, span: &Span) -> Option<Vec<Edit>> {
    let (map, entry) = find(spec, span)?;
    Some(vec![remove_member(map, &extent(entry))])
}

/// Adds settings to `sparkConf`, which is made if there is none.
pub fn add(spec: &Node, settings: &[(String, Text)]) -> Candidates {
    let conf = spec.entry(SPARK_CONF);
    let model = conf.and_then(|conf| own_entries(&conf.value).last());
    let lines: Vec<String> = settings.iter().map(|(key, value)| line(key, value, model)).collect();
    let edits = match (conf, model) {
        (Some(conf), Some(last)) if conf.value.is_flow() => {
            let end = extent(last);
            vec![insert_at(&end, end.range.end, format!(", {}", lines.join(", ")))]
        }
        (Some(conf), Some(last)) => {
            let places = places_in(conf, last, settings).into_iter();
            places.map(|place| below(&place, &indentation(&last.key.span), &lines)).collect()
        }
        (Some(conf), None) if conf.value.is_flow() => {
            let replacement = format!("{{{}}}", lines.join(", "));
            vec![Edit { span: conf.value.span.clone(), replacement }]
        }
        (Some(conf), None) => {
            vec![below(&conf.key.span, &(indentation(&conf.key.span) + "  "), &lines)]
        }
        (None, _) => Vec::from_iter(new_spark_conf(spec, &lines)),
    };
    edits.into_iter().map(|edit| vec![edit]).collect()
}

/// The lines below which new entries may go. The last entry may be one that the same fix removes.
fn places_in(conf: &Entry, last: &Entry, settings: &[(String, Text)]) -> Vec<Span> {
    let top = conf.key.span.clone();
    let is_directive = |line: &str| line.trim_start().starts_with('{');
    let follows_directive = |entry: &Entry| top.to(&extent(entry)).text().lines().any(is_directive);
    // Settings go under the same condition as the plugin, and else under none.
    if let Some(plugin) = conf.value.entry("spark.plugins").filter(|it| follows_directive(it)) {
        return vec![extent(plugin)];
    }
    let indentation = before_on_line(&last.key.span);
    let is_inside = |line: &&str| is_directive(line) || line.starts_with(indentation);
    let lines = top.file.text()[top.range.end..].lines().skip(1).take_while(is_inside);
    let mut keys =
        lines.filter_map(|line| Some(line.split_once(':')?.0.trim().trim_matches(['"', '\''])));
    if keys.any(|key| settings.iter().any(|(new, _)| new == key)) {
        // A branch that we did not read has it, and a key may not be there twice.
        return Vec::new();
    }
    if follows_directive(last) { vec![top] } else { vec![extent(last), top] }
}

fn new_spark_conf(spec: &Node, lines: &[String]) -> Option<Edit> {
    let last = own_entries(spec).filter(|entry| entry.value.text().is_some()).last()?;
    let end = extent(last);
    if spec.is_flow() {
        let map = format!(", \"{SPARK_CONF}\": {{{}}}", lines.join(", "));
        return Some(insert_at(&end, end.range.end, map));
    }
    let nested = lines.iter().map(|line| format!("  {line}"));
    let lines: Vec<_> = std::iter::once(format!("{SPARK_CONF}:")).chain(nested).collect();
    Some(below(&end, &indentation(&last.key.span), &lines))
}

fn line(key: &str, value: &Text, model: Option<&Entry>) -> String {
    let (key_model, value_model) =
        model.map_or(("", "\""), |entry| (entry.key.span.text(), entry.value.span.text()));
    format!("{}: {}", yaml::like(&key.into(), key_model), yaml::like(value, value_model))
}

fn replace(node: &Node, text: &Text) -> Edit {
    // A field such as `cores` holds a number, and must go on holding one.
    let stays_number =
        [node.span.text(), text.with_gaps()].map(non_string_kind) == [Some("number"); 2];
    let replacement =
        if stays_number { text.to_string() } else { yaml::like(text, node.span.text()) };
    Edit { span: node.span.clone(), replacement }
}

fn change_list(list: &Node, new: &[Text]) -> Option<Vec<Edit>> {
    let items = list.items();
    let written = |text: &Text| yaml::like(text, items.first().map_or("", |it| it.span.text()));
    if list.is_flow() {
        let all: Vec<_> = new.iter().map(written).collect();
        let replacement = format!("[{}]", all.join(", "));
        return Some(vec![Edit { span: list.span.clone(), replacement }]);
    }
    let old: Vec<_> =
        items.iter().map(|it| it.text().map(Text::to_string)).collect::<Option<_>>()?;
    let spelled: Vec<_> = new.iter().map(Text::to_string).collect();
    let first = &items.first()?.span;
    let dash = before_on_line(first);
    let (mut edits, mut from) = (Vec::new(), 0);
    for step in capture_diff_slices(Algorithm::Myers, &old, &spelled) {
        let (gone, added) = (&items[from..from + step.old_range().len()], &new[step.new_range()]);
        from += gone.len();
        if step.tag() == DiffTag::Equal {
            continue;
        }
        edits.extend(gone.iter().zip(added).map(|(item, text)| replace(item, text)));
        edits.extend(gone.iter().skip(added.len()).map(|item| remove_member(list, &item.span)));
        for text in added.iter().skip(gone.len()).map(written) {
            edits.push(match from.checked_sub(1) {
                Some(previous) => {
                    insert_line_after(&items[previous].span, &format!("{dash}{text}"))
                }
                None => {
                    let line = format!("{dash}{text}{}", line_ending(first));
                    insert_at(first, first.range.start - dash.len(), line)
                }
            });
        }
    }
    Some(edits)
}

fn remove_member(parent: &Node, member: &Span) -> Edit {
    let mut range = member.range.clone();
    if parent.is_flow() {
        let before = member.file.text()[..range.start].trim_end();
        match after_on_line(member).trim_start().starts_with(',') {
            true => range.end += after_on_line(member).find(',').unwrap_or_default() + 1,
            false if before.ends_with(',') => {
                return delete(Span::new(&member.file, before.len() - 1..range.end));
            }
            false => {}
        }
    } else if let Value::List(_) = parent.value {
        range.start -= before_on_line(member).trim_start().len();
    }
    delete_with_line(&Span::new(&member.file, range))
}

/// The entry that a word's span names, as a whole or by its value, and the map that holds it.
fn find<'a>(node: &'a Node, span: &Span) -> Option<(&'a Node, &'a Entry)> {
    let is_named = |it: &&Entry| it.value.span == *span || it.key.span.to(&it.value.span) == *span;
    let own = node.entries().iter().find(is_named).map(|entry| (node, entry));
    let mut children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
    // A map of one entry has that entry's span, so the innermost is meant.
    children.find_map(|child| find(child, span)).or(own)
}

/// Not those that `<<` merged in from elsewhere.
fn own_entries(map: &Node) -> impl Iterator<Item = &Entry> {
    map.entries().iter().filter(|entry| map.span.contains(&entry.key.span))
}

/// From the key to the end of the value, unless that is an alias of something further up.
fn extent(entry: &Entry) -> Span {
    let key = &entry.key.span;
    let last = if entry.value.is_flow() { None } else { entry.value.items().last() };
    let end = last.unwrap_or(&entry.value).span.range.end;
    Span::new(&key.file, key.range.start..end.max(key.range.end))
}

fn indentation(key: &Span) -> String {
    " ".repeat(before_on_line(key).chars().count())
}

fn below(place: &Span, indentation: &str, lines: &[String]) -> Edit {
    let lines: Vec<_> = lines.iter().map(|line| format!("{indentation}{line}")).collect();
    insert_line_after(place, &lines.join(line_ending(place)))
}
