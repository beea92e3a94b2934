//! The containers of a Compose file, and of any Kubernetes object that has a pod template.

use std::sync::LazyLock;

use regex::Regex;

use super::image::{Image, expand};
use crate::diagnostic::{Edit, RuleId};
use crate::input::{Context, Reading, SourceProblem};
use crate::source::{Span, Text};
use crate::syntax::tree::Node;
use crate::syntax::{Syntax, words};

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\((\w+)\)").expect("the pattern is valid"));
static LINE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[ \t]\\[ \t]*\r?\n").expect("the pattern is valid"));

pub fn may_hold_command(text: &str) -> bool {
    ["services", "containers", "Containers"].iter().any(|field| text.contains(field))
}

pub fn search(node: &Node, reading: &mut Reading, context: &Context) {
    let services = node.get("services").into_iter().flat_map(|it| it.entries());
    services.for_each(|service| compose(&service.value, reading, context));
    for container in [node.each("initContainers"), node.each("containers")].into_iter().flatten() {
        reading.extend(pod(container, context));
    }
    node.children().for_each(|child| search(child, reading, context));
}

fn pod(container: &Node, context: &Context) -> Reading {
    let mut image = Image::named(container.field_text("image"));
    for variable in container.each("env") {
        let Some(name) = variable.field_text("name") else { continue };
        let value = variable.field_text("value").cloned().unwrap_or_else(|| {
            Text::unknown_at(
                &name.span().unwrap_or(variable.span.clone()),
                name.to_string(),
                "the cluster supplies it",
            )
        });
        image.env.insert(name.to_string(), value);
    }
    let has_more = container.get("envFrom").is_some();
    let expand = |text: &Text| {
        text.substituted(&REFERENCE, |found, it| {
            image
                .env
                .get(&found[1])
                .map(|value| value.filled_in_for(it.span()))
                .or_else(|| has_more.then(|| it.hidden("the cluster may supply it")))
        })
    };
    let words: Vec<_> = container
        .each("command")
        .iter()
        .chain(container.each("args"))
        .filter_map(Node::text)
        .map(expand)
        .collect();
    let place = container.get("command").or(container.get("args")).unwrap_or(container);
    image.run(&words, &place.span, context)
}

fn compose(service: &Node, reading: &mut Reading, context: &Context) {
    let outer = context.environment();
    let service = service.map_scalars(&|text| expand(&spelled_out(text), &[&outer]));
    let mut image = Image::named(service.field_text("image"));
    let environment = service.get("environment");
    let listed =
        environment.into_iter().flat_map(Node::items).filter_map(|it| it.text()?.split_once('='));
    let mapped = environment
        .into_iter()
        .flat_map(Node::entries)
        .filter_map(|it| Some((it.key.text()?.clone(), it.value.text()?.clone())));
    image.env.extend(listed.chain(mapped).map(|(name, value)| (name.to_string(), value)));
    for mount in service.each("volumes").iter().filter_map(Node::text) {
        if let [source, destination, ..] = &mount.split(':')[..] {
            image.add_file(source, destination);
        }
    }
    let parts: Vec<_> =
        ["entrypoint", "command"].iter().filter_map(|field| service.get(field)).collect();
    let Some(place) = parts.last() else { return };
    let (mut words, mut has_stray) = (Vec::new(), false);
    for part in &parts {
        words.extend(part.items().iter().filter_map(Node::text).cloned());
        for word in part.text().and_then(words::split).into_iter().flatten() {
            // A backslash makes the blank after it the start of a word.
            let is_stray = word.with_gaps().starts_with([' ', '\n'])
                && (word.trim().is_empty() || !word.trim().with_gaps().contains(' '));
            has_stray |= is_stray;
            words.extend(if is_stray {
                Some(word.trim()).filter(|it| !it.is_empty())
            } else {
                Some(word)
            });
        }
    }
    let end =
        words.iter().position(|word| ["&&", ";", "|", "||", ">", "&"].contains(&word.with_gaps()));
    let found = image.run(&words[..end.unwrap_or(words.len())], &place.span, context);
    let has_no_shell = found.submissions.iter().any(|it| it.syntax == Some(Syntax::Literals));
    if has_stray && has_no_shell {
        reading.problems.extend(stray_backslashes(&place.span));
    }
    reading.extend(found);
}

/// Compose has its own rules for what a template tool's placeholder looks like.
fn spelled_out(text: &Text) -> Text {
    let parts = text.pieces().map(|(at, piece)| match (&piece.unknown, &piece.origin) {
        (Some(unknown), Some(origin)) if unknown.spelling.starts_with('$') => {
            Text::written(&unknown.spelling, Some(origin.clone()))
        }
        _ => text.slice(at),
    });
    Text::join(&parts.collect::<Vec<_>>(), "")
}

fn stray_backslashes(command: &Span) -> Option<SourceProblem> {
    let ends =
        LINE_END.find_iter(command.text()).map(|it| command.part(it.start()..it.start() + 2));
    let repair: Vec<_> = ends.map(|span| Edit { span, replacement: String::new() }).collect();
    let message = "Compose runs this command with no shell, so a backslash does not join its lines";
    let problem =
        SourceProblem::new(RuleId::BackslashWithoutShell, repair.first()?.span.part(1..2), message);
    Some(SourceProblem { repair, ..problem })
}
