//! The launch names jars that do not fit the Spark or the plugin that it is moving to.
//!
//! The plugin keeps its release if that fits, and otherwise gets the newest that does. A library changes only if it
//! must, and takes its companions along. Folders are kept, so put each new jar where the old one was. Any other line
//! of the file that names such a jar, as a download does, is pointed out for you to change.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::asked_for;
use crate::catalogue::library::{Companion, Fit, Follows, Treatment};
use crate::catalogue::{Artifact, Kind, PluginBuild, Version};
use crate::diagnostic::{Change, Edit, RuleId};
use crate::launch::{Aim, Launch};
use crate::rules::{Check, Findings, Rule};
use crate::source::{Span, Text};
use crate::spark::keys;

pub const RULE: Rule = Rule::note(RuleId::OutdatedJars, Check::Launch(check));

const PACKAGES: &str = "spark.jars.packages";

/// An item of a list of jars, or of packages.
#[derive(Clone)]
struct Item {
    text: Text,
    is_package: bool,
}

fn check(launch: &Launch, out: &mut Findings) {
    if launch.aim() != Some(Aim::Upgrade) {
        return;
    }
    let has_plugin = items_of_all(launch).any(|it| it.artifact().kind == Kind::PLUGIN);
    let plugin = if has_plugin { launch.goals_plugin().ok() } else { None };
    let moves = Moves::of(launch, plugin.as_ref(), items_of_all(launch));
    let (mut changes, mut names) = (Vec::new(), Vec::new());
    for (key, setting) in
        launch.conf.iter().filter(|(key, it)| keys::lists_jars(key) && !it.is_default())
    {
        let old = items(key, &setting.value);
        let new: Vec<_> = old.iter().flat_map(|item| moves.applied_to(item, &old)).collect();
        if !new.iter().map(Text::with_gaps).eq(old.iter().map(|it| it.text.with_gaps())) {
            let fresh = new
                .iter()
                .filter(|new| old.iter().all(|it| it.text.with_gaps() != new.with_gaps()));
            names.extend(
                fresh.filter_map(|new| new.with_gaps().rsplit('/').next().map(str::to_owned)),
            );
            changes.push(Change::set(key, Text::join(&new, &separator(key).to_string())));
        }
    }
    if let (Some(declared), Some(spark)) = (&launch.submission.spark_version, &launch.spark.version)
        && let Some(span) = declared
            .span()
            .filter(|span| span.text() == declared.with_gaps() && span.text() != spark.as_str())
    {
        names.push(format!("sparkVersion {spark}"));
        changes.push(Change::Edit(Edit { span, replacement: spark.to_string() }));
    }
    if !changes.is_empty() {
        names.sort();
        names.dedup();
        let title = format!("use {}", names.join(", "));
        out.report(None, "the launch's jars are for other versions").help(&title).fix =
            Some(asked_for(title.clone(), changes));
    } else {
        left_behind(launch, plugin, out);
    }
}

/// These are not edited, since a checksum or another job may go with them.
fn left_behind(launch: &Launch, plugin: Option<PluginBuild>, out: &mut Findings) {
    let mentions = mentions(&Span::whole(&launch.submission.span.file));
    // The plugin may come from the image, or from a variable's default.
    let plugin = plugin.or_else(|| {
        let named =
            mentions.iter().map(|(_, it)| it.artifact()).find(|it| it.kind == Kind::PLUGIN)?;
        let is_users =
            launch.enables_plugin() != Some(false) && launch.submission.host.platform.is_none();
        launch.goals_plugin_for(named.version.as_ref()).ok().filter(|_| is_users)
    });
    let moves = Moves::of(launch, plugin.as_ref(), mentions.iter().map(|(_, item)| item.clone()));
    let mut reported = Vec::new();
    for (span, old) in mentions {
        let Some(text) = moves.applied_to(&old, &[]).into_iter().next() else { continue };
        let new = Item { text, is_package: old.is_package };
        let (was, is) = (old.artifact(), new.artifact());
        let place = (span.line(), old.text.to_string());
        if (was.version, was.scala) != (is.version, is.scala) && !reported.contains(&place) {
            out.report(span, format!("this line still names {}", old.text))
                .about(&place.1)
                .note("the upgraded launch needs another jar, and will not get it from here")
                .help(format!("change it to {}, with any version in its folder or URL", new.text));
            reported.push(place);
        }
    }
}

/// Each jar's name and Maven coordinate outside a comment. A variable has its latest plain value.
fn mentions(file: &Span) -> Vec<(Span, Item)> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"[\w$][\w.${}-]*\.jar\b|\w+(\.\w+)+:[\w.${}-]+:[\w.${}-]+", r"\$\{(\w+)\}|\$(\w+)"]
            .map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    let [name, variable] = &*PATTERNS;
    let mention = |found: regex::Match| {
        let before = &file.text()[..found.start()];
        let line = before.rsplit('\n').next()?;
        let text = variable.replace_all(found.as_str(), |it: &Captures| {
            let assignment = format!("{}=", it.extract::<1>().1[0]);
            let is_whole =
                |at: &usize| !before[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            let at = before.rmatch_indices(&assignment).map(|(at, _)| at).find(is_whole);
            let value = at.and_then(|at| {
                before[at + assignment.len()..].split([' ', '\r', '\n', ';']).next()
            });
            let value = value.unwrap_or(&it[0]).trim_matches(['"', '\'']);
            let default = value.strip_suffix('}').and_then(|it| it.split_once(":-"));
            default.map_or(value, |(_, default)| default).to_owned()
        });
        let item = Item { text: text.as_ref().into(), is_package: text.contains(':') };
        (!line.trim_start().starts_with('#') && !text.contains('$'))
            .then(|| (file.part(found.range()), item))
    };
    name.find_iter(file.text()).filter_map(mention).collect()
}

fn separator(key: &str) -> char {
    keys::separator(key).unwrap_or(':')
}

fn items(key: &str, value: &Text) -> Vec<Item> {
    value
        .split(separator(key))
        .into_iter()
        .map(|text| Item { text, is_package: key == PACKAGES })
        .collect()
}

fn items_of_all(launch: &Launch) -> impl Iterator<Item = Item> {
    launch
        .conf
        .iter()
        .filter(|(key, _)| keys::lists_jars(key))
        .flat_map(|(key, setting)| items(key, &setting.value))
}

/// The coordinates that each product moves to.
struct Moves(Vec<Move>);

struct Move {
    kind: Kind,
    to: String,
    /// All that it has ever needed, with the coordinates of each that it needs now.
    companions: Vec<(&'static Companion, Option<String>)>,
}

impl Moves {
    fn of(
        launch: &Launch,
        plugin: Option<&PluginBuild>,
        items: impl Iterator<Item = Item>,
    ) -> Self {
        let of_plugin = plugin.map(|build| Move {
            kind: Kind::PLUGIN,
            to: build.to_string(),
            companions: Vec::new(),
        });
        let release =
            plugin.map(|build| &build.release.version).or(launch.plugin_if_enabled().version());
        let of_libraries = items.filter_map(|item| library_move(launch, &item.artifact(), release));
        Self(of_plugin.into_iter().chain(of_libraries).collect())
    }

    /// What stands in an item's place. `list` is all the items beside it.
    fn applied_to(&self, item: &Item, list: &[Item]) -> Vec<Text> {
        let (artifact, mut companions) =
            (item.artifact(), self.0.iter().flat_map(|it| &it.companions));
        if let Some(step) =
            self.0.iter().find(|it| it.kind == artifact.kind && artifact.version.is_some())
        {
            let is_absent =
                |companion: &Companion| !item.is_package && !list.iter().any(|it| it.is(companion));
            let added = step
                .companions
                .iter()
                .filter(|(it, _)| is_absent(it))
                .filter_map(|(_, to)| Some(item.beside(to.as_ref()?)));
            return [item.moved(&step.to)].into_iter().chain(added).collect();
        }
        match companions.find(|(companion, _)| item.is(companion)) {
            Some((_, Some(to))) => vec![item.moved(to)],
            _ => vec![item.text.clone()],
        }
    }
}

fn library_move(launch: &Launch, jar: &Artifact, plugin: Option<&Version>) -> Option<Move> {
    let (facts, own) = (
        jar.kind.product().library.as_ref().filter(|it| !it.comes_with_spark())?,
        jar.version.as_ref()?,
    );
    let (wanted, spark) = (launch.wanted(), launch.spark.version.as_ref()?);
    let build = wanted.library(jar.kind, plugin)?;
    let treatment = plugin.map(|plugin| facts.plugin.treatment(plugin, spark, Some(own)));
    let must_change = match facts.follows {
        Some(Follows::Spark | Follows::Product(_)) => *own != build.version,
        _ => {
            matches!(facts.fit(jar, Some(spark), None), Fit::BuiltFor(_))
                || matches!(treatment, Some(Treatment::Refused | Treatment::Untested))
        }
    };
    let coordinates = |it: &'static Companion| {
        let to = it.coordinates(Some(&build.version), wanted.scala());
        (
            it,
            Some(to)
                .filter(|to| it.is_needed_by(Some(&build.version)) && to.matches(':').count() == 2),
        )
    };
    let has_other_scala =
        jar.scala.as_deref().zip(wanted.scala()).is_some_and(|(own, sparks)| own != sparks);
    (must_change || has_other_scala).then(|| Move {
        kind: jar.kind,
        to: build.to_string(),
        companions: facts.companions.iter().map(coordinates).collect(),
    })
}

impl Item {
    fn artifact(&self) -> Artifact {
        let text = self.text.with_gaps().trim();
        if self.is_package {
            Artifact::from_coordinates(text)
        } else {
            Artifact::from_file_name(text)
        }
    }

    /// Where its artifact's id starts.
    fn name_start(&self) -> usize {
        let text = self.text.with_gaps();
        if self.is_package { text.find(':') } else { text.rfind('/') }.map_or(0, |at| at + 1)
    }

    fn is(&self, companion: &Companion) -> bool {
        let rest = self.text.with_gaps()[self.name_start()..].strip_prefix(companion.name());
        rest.and_then(|rest| rest.strip_prefix(['-', '_', ':']))
            .is_some_and(|rest| rest.starts_with(char::is_numeric))
    }

    fn beside(&self, coordinates: &str) -> Text {
        self.text.replacing(self.name_start()..self.text.len(), &file_name(coordinates).into())
    }

    /// A folder that is named after the jar, as Maven's are, changes with it.
    fn moved(&self, coordinates: &str) -> Text {
        if self.is_package {
            return edited(&self.text, coordinates.split(":jar:").next().unwrap_or_default());
        }
        let (folder, name) = self.text.with_gaps().split_at(self.name_start());
        let old = self
            .artifact()
            .version
            .and_then(|version| Some((name.split_once(&format!("-{version}"))?.0, version)));
        let folder = match (old, &coordinates.split(':').collect::<Vec<_>>()[..]) {
            (Some((old_id, old)), [_, id, version, ..]) => {
                folder.replace(old_id, id).replace(old.as_str(), version)
            }
            _ => folder.to_owned(),
        };
        edited(&self.text, &(folder + &file_name(coordinates)))
    }
}

/// `group:artifact:version[:jar:classifier]` gives `artifact-version[-classifier].jar`.
fn file_name(coordinates: &str) -> String {
    coordinates.split(':').skip(1).filter(|part| *part != "jar").collect::<Vec<_>>().join("-")
        + ".jar"
}

/// The new text, made of the old one's words wherever they stay, so that its variables do.
fn edited(old: &Text, new: &str) -> Text {
    fn words(text: &str) -> Vec<&str> {
        let stem = text.strip_suffix(".jar").unwrap_or(text);
        let parts = stem.split_inclusive(['-', '_', ':', '/']);
        let parts = parts.flat_map(|part| {
            <[&str; 2]>::from(part.split_at(part.trim_end_matches(['-', '_', ':', '/']).len()))
        });
        parts.chain([&text[stem.len()..]]).collect()
    }
    // With no variable inside it, it is best written whole: a quoted literal takes no patchwork.
    if old.known().is_some() && old.pieces().count() == 1 {
        return new.into();
    }
    let (before, after) = (words(old.with_gaps()), words(new));
    let (mut text, mut at) = (Text::default(), 0);
    for step in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let end = at + before[step.old_range()].concat().len();
        match step.tag() {
            DiffTag::Equal => text.push(&old.slice(at..end)),
            _ => text.push_str(&after[step.new_range()].concat()),
        }
        at = end;
    }
    text
}
