//! Which value of each setting counts, and where it came from.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Command;
use crate::diagnostic::{Chance, Change, Doubt, Side};
use crate::input::{Code, Later, Start};
use crate::source::{Span, Text, Unknown};
use crate::spark::keys;
use crate::spark::options::{self, TIES_WITH_CONF};
use crate::syntax::properties::Property;

/// They switch off a check or pick an odd way to work, so no site has them in its defaults.
const NEVER_UNSEEN: [&str; 15] = [
    "spark.driver.resourcesFile",
    "spark.jars.ivySettings",
    "spark.jars.repositories",
    "spark.rapids.cudfVersionOverride",
    "spark.rapids.gpu.resourceName",
    "spark.rapids.memory.gpu.allocSize",
    "spark.rapids.memory.gpu.pooling.enabled",
    "spark.rapids.shims-provider-override",
    "spark.rapids.sql.allowMultipleJars",
    "spark.remote",
    "spark.resources.discoveryPlugin",
    "spark.sql.legacy.setCommandRejectsSparkCoreConfs",
    "spark.submit.deployMode",
    "spark.testing",
    "spark.testing.reservedMemory",
];

#[derive(Debug, Clone, Default)]
pub struct Conf {
    settings: BTreeMap<String, Setting>,
    /// Why the launch itself may have settings that we cannot see, as a clause.
    pub hidden: Option<String>,
    /// Spark would read a `spark-defaults.conf` that we have not seen.
    pub lacks_defaults: bool,
    /// Most of its settings are elsewhere, as in a cluster's defaults or the rest of a program.
    has_more_elsewhere: bool,
    /// What the program sets for a JVM that has started without it.
    pub too_late: Vec<Setting>,
    /// What the program sets once its session exists.
    pub later: Vec<(Setting, Later)>,
    /// What an absent setting reads as, once [`Self::suppose_unseen`] has been called.
    unseen: Option<Box<Setting>>,
}

/// The entries of the properties files, weakest first.
#[derive(Default)]
pub(super) struct Layers {
    entries: Vec<(Text, Text, Source)>,
    pub hidden: Option<String>,
    pub lacks_defaults: bool,
    pub has_more_elsewhere: bool,
}

impl Layers {
    pub fn add(&mut self, entries: Vec<Property>, source: fn(Span) -> Source) {
        self.entries.extend(entries.into_iter().map(|it| (it.key, it.value, source(it.span))));
    }

    pub fn add_platforms(&mut self, key: &str, value: Text) {
        self.entries.push((key.into(), value, Source::Platform));
    }
}

#[derive(Debug, Clone)]
pub struct Setting {
    pub key: Text,
    pub value: Text,
    pub source: Source,
    /// The values that it beat, weakest first.
    pub overrides: Vec<Setting>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A flag or `--conf`; `index` is into [`Command::options`].
    Option {
        index: usize,
        name: &'static str,
    },
    /// An entry of the properties file that is itself being checked.
    Entry(Span),
    /// `--properties-file` or `--extra-properties-file`, with the whole entry.
    PropertiesFile(Span),
    /// `spark-defaults.conf`, with the whole entry.
    Defaults(Span),
    /// What a platform adds by itself.
    Platform,
    /// An entry of the settings that the user gave to a whole cluster.
    Cluster(Span),
    /// A call or an entry in the application's code.
    Code(Span),
    Environment(&'static str),
    /// `-Dspark.key=value` among the driver's Java options.
    JavaOption,
}

impl Conf {
    pub(super) fn resolve(
        command: &Command,
        layers: Layers,
        code: &Code,
        env: &BTreeMap<String, Text>,
    ) -> Self {
        let hidden = command.hidden.as_ref().map(|word| format!("`{word}` may hold more options"));
        let mut conf = Self {
            hidden: hidden.or(layers.hidden).or(code.is_open.clone()),
            lacks_defaults: layers.lacks_defaults,
            has_more_elsewhere: layers.has_more_elsewhere,
            ..Self::default()
        };
        for (variable, key) in options::ENVIRONMENT {
            if let Some(value) = env.get(*variable).filter(|value| !value.is_empty()) {
                conf.set((*key).into(), value.clone(), Source::Environment(variable));
            }
        }
        for (key, value, source) in layers.entries {
            conf.set(key, value, source);
        }
        let beats_conf = |name: &str| name != "--conf" && !TIES_WITH_CONF.contains(&name);
        let mut options: Vec<_> = command.options.iter().enumerate().collect();
        options.sort_by_key(|(_, option)| beats_conf(option.spec.name));
        for (index, option) in options {
            if let (Some(key), Some(value)) = (&option.key, &option.value) {
                conf.set(
                    key.clone(),
                    value.clone(),
                    Source::Option { index, name: option.spec.name },
                );
            }
        }
        conf.add_system_properties(env);
        conf.add_code(code);
        conf
    }

    /// The session applies the program's settings over all others, as far as a running JVM can.
    fn add_code(&mut self, code: &Code) {
        let setting = |it: &Property| Setting {
            key: it.key.clone(),
            value: it.value.clone(),
            source: Source::Code(it.span.clone()),
            overrides: Vec::new(),
        };
        for new in code.settings.iter().map(setting) {
            let key = new.key.with_gaps();
            if self.value(key).is_some_and(|old| {
                old.with_gaps() == new.value.with_gaps()
                    && (old.known().is_some()
                        || code.start != Start::Earlier
                        || old.span() == new.value.span())
            }) {
                continue;
            }
            // In cluster mode the driver has been placed by the time that its code runs.
            let is_placed =
                key == "spark.master" && self.known("spark.submit.deployMode") == Some("cluster");
            if keys::is_fixed_with_the_jvm(key) {
                self.too_late.push(new);
            } else if !is_placed {
                self.set(new.key, new.value, new.source);
            }
        }
        self.later = code.later.iter().map(|(property, how)| (setting(property), *how)).collect();
    }

    /// Every setting that counts, and each that the program sets later.
    pub fn written(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.iter().chain(self.later.iter().map(|(setting, _)| (setting.key.with_gaps(), setting)))
    }

    /// The list with which the program replaces the jars of executors.
    pub(super) fn programs_jars(&self) -> Option<&Setting> {
        self.too_late.iter().find(|it| it.key.with_gaps() == "spark.jars")
    }

    fn set(&mut self, key: Text, value: Text, source: Source) {
        let Some(name) = key.known().filter(|key| key.starts_with("spark.")) else { return };
        let name = name.to_owned();
        let mut overrides = Vec::new();
        if let Some(mut beaten) = self.settings.remove(&name) {
            overrides = std::mem::take(&mut beaten.overrides);
            overrides.push(beaten);
        }
        self.settings.insert(name, Setting { key, value, source, overrides });
    }

    /// SparkConf starts from the JVM's system properties, beneath everything else.
    fn add_system_properties(&mut self, env: &BTreeMap<String, Text>) {
        let words = self.java_options(Side::Driver, env).into_iter().map(|option| option.word);
        let properties: Vec<_> =
            words.filter_map(|word| word.strip_prefix("-D")?.split_once('=')).collect();
        for (key, value) in properties {
            if self.get(key.with_gaps()).is_none() {
                self.set(key, value, Source::JavaOption);
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        let unseen = if NEVER_UNSEEN.contains(&key) { None } else { self.unseen.as_deref() };
        self.settings.get(key).or(unseen)
    }

    /// From now on a setting that is absent reads as present, with an unknown value.
    pub(super) fn suppose_unseen(&mut self) {
        let value = Text::unknown(Unknown::default(), None);
        self.unseen = Some(Box::new(Setting {
            key: Text::default(),
            value,
            source: Source::JavaOption,
            overrides: Vec::new(),
        }));
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = (&str, &mut Text)> {
        self.settings.iter_mut().map(|(key, setting)| (key.as_str(), &mut setting.value))
    }

    /// Why a setting that is absent may be set all the same.
    pub fn unseen(&self) -> Option<Doubt> {
        let defaults =
            || self.lacks_defaults.then(|| "the cluster's spark-defaults.conf".to_owned());
        let place = self.hidden.clone().or_else(defaults)?;
        let chance = if self.has_more_elsewhere { Chance::Likely } else { Chance::Guessed };
        Some(chance.that(format!("settings that we cannot see say otherwise: {place}")))
    }

    /// The value that Spark uses; `None` when that is not known.
    pub fn or_default(&self, key: &str) -> Option<&str> {
        self.value(key).map_or_else(|| keys::find(key)?.default, Text::known)
    }

    pub fn value(&self, key: &str) -> Option<&Text> {
        self.get(key).map(|setting| &setting.value)
    }

    /// Where a setting's value is written.
    pub fn span(&self, key: &str) -> Option<Span> {
        self.get(key)?.span()
    }

    /// `None` both when the setting is absent and when its value is not fully known.
    pub fn known(&self, key: &str) -> Option<&str> {
        self.value(key)?.known()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.known(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    pub fn is_false(&self, key: &str) -> bool {
        self.known(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("false"))
    }

    pub fn uses_kryo(&self) -> bool {
        self.known("spark.serializer").is_some_and(|class| class.ends_with(".KryoSerializer"))
    }

    /// The items of a comma-separated setting, trimmed, without the empty ones.
    pub fn list(&self, key: &str) -> Vec<Text> {
        let items = self.value(key).into_iter().flat_map(|value| value.split(','));
        items.map(|item| item.trim()).filter(|item| !item.is_empty()).collect()
    }

    /// The change that adds an item to a list setting and keeps what it holds.
    pub fn appending(&self, key: &str, item: impl Into<Text>) -> Change {
        let present = self.value(key).filter(|value| !value.trim().is_empty());
        let separator = keys::separator(key).unwrap_or(',').to_string();
        Change::set(key, Text::join(present.into_iter().chain([&item.into()]), &separator))
    }

    /// Every setting, by key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.settings.iter().map(|(key, setting)| (key.as_str(), setting))
    }
}

impl Setting {
    /// Where its value is written.
    pub fn span(&self) -> Option<Span> {
        self.value.span().or_else(|| self.key.span())
    }

    /// What the user called it: the flag, or else the key.
    pub fn name(&self) -> &str {
        match self.source {
            Source::Option { name, .. } if name != "--conf" => name,
            _ => self.key.with_gaps(),
        }
    }

    /// It comes with the installation, for every job, and not from this launch.
    pub fn is_default(&self) -> bool {
        matches!(self.source, Source::Defaults(_) | Source::Platform)
    }

    /// It is written in the launch itself.
    pub fn is_own(&self) -> bool {
        matches!(self.source, Source::Option { .. } | Source::Entry(_) | Source::Code(_))
    }

    /// The values of the launch's own that it beat.
    pub fn own_values_lost(&self) -> impl Iterator<Item = &Setting> {
        self.overrides.iter().filter(|lost| lost.is_own())
    }

    /// The change that replaces one part of its value.
    pub fn replacing(&self, part: Range<usize>, with: &Text) -> Change {
        Change::set(self.key.with_gaps(), self.value.replacing(part, with))
    }
}
