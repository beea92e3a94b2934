//! Builds the arguments that a service makes from a request, with the place of each.

use super::submission::conf_option;
use super::{Context, Host, Program, Submission, Word};
use crate::source::{Span, Text};
use crate::syntax::properties::Property;
use crate::syntax::tree::{Entry, Node};
use crate::syntax::{Syntax, words};

#[derive(Default)]
pub struct Request {
    pub words: Vec<Word>,
}

impl Request {
    pub fn of(settings: impl IntoIterator<Item = Property>) -> Self {
        let mut request = Self::default();
        request.settings(settings);
        request
    }

    pub fn option(&mut self, name: &str, value: Text, span: Option<Span>) {
        self.words.push(Word { text: name.into(), span: span.clone(), may_split: false });
        self.words.push(Word { text: value, span, may_split: false });
    }

    /// Gives whether there was a value to pass.
    pub fn flag(&mut self, flag: &str, node: Option<&Node>) -> bool {
        let Some((value, span)) = node.and_then(joined) else { return false };
        self.option(flag, value, Some(span));
        true
    }

    /// Each pair is a field and its flag.
    pub fn flags(&mut self, node: &Node, flags: &[(&str, &str)]) {
        flags.iter().for_each(|(field, flag)| _ = self.flag(flag, node.field(field)));
    }

    pub fn setting(&mut self, key: Text, node: Option<&Node>) -> bool {
        let Some((value, span)) = node.and_then(joined) else { return false };
        self.option("--conf", Text::join([&key, &value], "="), Some(span));
        true
    }

    pub fn settings(&mut self, settings: impl IntoIterator<Item = Property>) {
        self.words.extend(settings.into_iter().flat_map(|it| conf_option(&it)));
    }

    /// Words that cannot be told apart.
    pub fn unknown(&mut self, text: Text) {
        self.words.push(Word { may_split: true, ..Word::of(text) });
    }

    /// Several arguments in one string.
    pub fn line(&mut self, line: &Text) {
        match words::split(line) {
            Some(words) => self.words.extend(
                words
                    .into_iter()
                    .map(|text| Word { may_split: text.known().is_none(), ..Word::of(text) }),
            ),
            None => self.unknown(line.hidden("a quote in it is not closed")),
        }
    }

    pub fn operands<'a>(&mut self, nodes: impl IntoIterator<Item = &'a Node>) {
        let word = |node: &Node| {
            Some(Word {
                text: node.text()?.clone(),
                span: Some(node.span.clone()),
                may_split: false,
            })
        };
        self.words.extend(nodes.into_iter().filter_map(word));
    }

    /// A launch that `who` starts on a machine that we cannot see.
    pub fn submit(self, who: &str, span: &Span, host: Host, context: &Context) -> Submission {
        Submission {
            env: Default::default(),
            cwd: None,
            elsewhere: Some(format!("{who} runs it on another machine")),
            document: Some(span.clone()),
            host,
            ..Submission::new(
                Program::SparkSubmit,
                Some(Syntax::Literals),
                span.clone(),
                self.words,
                context,
            )
        }
    }

    /// Only settings, for jobs that we do not see.
    pub fn configure(self, who: &str, span: &Span, host: Host, context: &Context) -> Submission {
        Submission { is_partial: true, ..self.submit(who, span, host, context) }
    }
}

/// The entries of a map of settings. One unknown value may stand for the whole map.
pub fn properties(map: Option<&Node>) -> Vec<Property> {
    let property = |Entry { key, value }: &Entry| {
        Some(Property {
            key: key.text()?.clone(),
            value: value.text()?.clone(),
            span: key.span.to(&value.span),
        })
    };
    let whole = map.filter(|map| map.text().is_some_and(|text| text.known().is_none()));
    let whole = whole.map(|map| Entry { key: map.clone(), value: map.clone() });
    map.into_iter().flat_map(Node::entries).chain(&whole).filter_map(property).collect()
}

/// Those of Spark, where a map may hold others too.
pub fn spark_properties(map: Option<&Node>) -> Vec<Property> {
    let mut all = properties(map);
    all.retain(may_be_sparks);
    all
}

pub fn may_be_sparks(property: &Property) -> bool {
    property.key.known().is_none_or(|key| key.starts_with("spark."))
}

/// A scalar, or a list's items with commas between them. An empty one is no value.
pub fn joined(node: &Node) -> Option<(Text, Span)> {
    let items = node.items().iter().filter_map(Node::text);
    let text = node.text().cloned().unwrap_or_else(|| Text::join(items, ","));
    (!text.is_empty()).then(|| (text, node.span.clone()))
}
