//! What a launch amounts to, whatever the order and the spelling of its options.

use std::collections::{BTreeMap, BTreeSet};

use super::spelling::same;
use crate::catalogue::Kind;
use crate::jvm::internal_name;
use crate::launch::Launch;
use crate::source::Text;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Setting(String),
    /// An option that sets no key, such as `--class`.
    Option(&'static str),
    /// The launcher, the application, its arguments and any word that is no option, counted.
    Word(usize),
    /// A setting that the program makes once its session exists, counted.
    Later(usize),
}

pub struct Effect(BTreeMap<Part, Text>);

impl Effect {
    pub fn of(launch: &Launch) -> Self {
        let mut parts = BTreeMap::new();
        let mut words: Vec<_> = launch.submission.args.iter().map(Some).collect();
        for option in launch.command.options.iter().filter(|option| !option.misplaced) {
            let part = match &option.key {
                Some(key) => Part::Setting(key.to_string()),
                None => Part::Option(option.spec.name),
            };
            parts.insert(part, option.value.clone().unwrap_or_default());
            words[option.args.clone()].fill(None);
        }
        for (key, setting) in launch.conf.iter() {
            parts.insert(Part::Setting(key.to_owned()), setting.value.clone());
        }
        for (at, (setting, _)) in launch.conf.later.iter().enumerate() {
            parts.insert(Part::Later(at), Text::join([&setting.key, &setting.value], "="));
        }
        let words = std::iter::once(&launch.submission.launcher).chain(words.into_iter().flatten());
        parts.extend(words.enumerate().map(|(index, word)| (Part::Word(index), word.text.clone())));
        Self(parts)
    }

    pub fn get(&self, part: &Part) -> Option<&Text> {
        self.0.get(part)
    }

    /// Whether these parts give a class of the plugin to a launch that may run without it.
    pub fn burdens(&self, launch: &Launch, changed: &[&Part]) -> bool {
        let is_new = |part: &&Part| !matches!(part, Part::Setting(key) if launch.conf.value(key).is_some_and(names_plugin_class));
        // A goal is for every form of the launch that has the plugin's jar.
        let is_meant_for_gpus = launch.aim().is_some() && !launch.lacks_plugin();
        launch.enables_plugin() != Some(true)
            && !is_meant_for_gpus
            && changed
                .iter()
                .copied()
                .filter(is_new)
                .filter_map(|part| self.get(part))
                .any(names_plugin_class)
    }

    pub fn unset(&mut self, key: &str) {
        self.0.remove(&Part::Setting(key.to_owned()));
    }

    pub fn agrees_on(&self, part: &Part, other: &Self) -> bool {
        match (self.get(part), other.get(part)) {
            (Some(a), Some(b)) => same(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }

    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a Part> {
        let parts: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        parts.into_iter().filter(|part| !self.agrees_on(part, other)).collect()
    }
}

/// Whether a job that lacks the plugin's jar could fail on this text.
pub fn names_plugin_class(text: &Text) -> bool {
    text.with_gaps()
        .split(['=', ','])
        .any(|item| !item.contains('/') && Kind::of_class(&internal_name(item)) == Kind::PLUGIN)
}
