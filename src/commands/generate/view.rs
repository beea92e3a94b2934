//! What a template is given. These names are a public interface, listed in docs/templates.md.

use std::collections::BTreeMap;

use anyhow::Context as _;
use serde::Serialize;

use super::command::Command;
use super::kubernetes::{Manifest, placeholder};
use super::{Format, Generated};
use crate::input::manifest::MASTER;
use crate::input::{Context, Word};
use crate::launch::{self, Cluster, DeployMode, Launch, Source};
use crate::report::Secrets;
use crate::source::Text;

#[derive(Serialize)]
pub struct View {
    first: bool,
    alternative: bool,
    program: &'static str,
    cluster: Cluster,
    deploy_mode: DeployMode,
    spark_version: Option<String>,
    main_class: Option<String>,
    application: Option<String>,
    arguments: Vec<String>,
    argv: Vec<String>,
    jars: Vec<String>,
    settings: Vec<Setting>,
    conf: BTreeMap<String, String>,
    setup: Vec<String>,
    launcher: String,
    options: Vec<Opt>,
    application_shell: String,
    manifest: Manifest,
}

#[derive(Serialize)]
struct Setting {
    key: String,
    value: String,
    known: bool,
    reason: Option<String>,
}

/// An option, or a word before the application that is none.
#[derive(Serialize)]
struct Opt {
    name: Option<&'static str>,
    key: Option<String>,
    value: Option<String>,
    shell: String,
    reason: Option<String>,
}

impl View {
    /// The view, and what this format leaves out of the launch or relies on.
    pub fn of(
        generated: &Generated,
        first: bool,
        format: Option<Format>,
        context: &Context,
    ) -> anyhow::Result<(Self, Vec<String>)> {
        let secrets = Secrets::of_launch(&generated.launch);
        let command = Command::of(&generated.launch.submission, context, &secrets);
        let launch =
            &generated.launch.with_arguments(|text| concealed(text, &generated.launch, &secrets));
        let submission = &launch.submission;
        let reason = |key: &str| generated.reasons.get(key).map(|it| secrets.line(it));

        let needs_code = matches!(format, Some(Format::Command | Format::Script));
        let command = command.or_else(|| (!needs_code).then(|| Command::plain(submission)));
        let command = command.with_context(|| {
            format!(
                "the launch at {} cannot be written as a command that means the same",
                submission.span
            )
        })?;
        let (settings, withheld) = settings_in_order(launch, &secrets);
        let (manifest, unsaid) = Manifest::of(launch, &settings);
        let notes = match format {
            Some(Format::Command | Format::Script) | None => {
                [command.notes.clone(), command_notes(launch)].concat()
            }
            Some(Format::Defaults) => [withheld, properties_notes(launch, &settings)].concat(),
            Some(Format::K8s) => [withheld, unsaid].concat(),
        };

        let options_end = launch.command.application.unwrap_or(submission.args.len());
        let strings = |words: &[Word]| words.iter().map(|word| word.text.to_string()).collect();
        let listed = settings.iter().map(|(key, value)| Setting {
            key: (*key).to_owned(),
            value: value.to_string(),
            known: value.known().is_some(),
            reason: reason(key),
        });
        let view = Self {
            first,
            alternative: submission.is_alternative,
            program: submission.program.name(),
            cluster: launch.cluster,
            deploy_mode: launch.deploy_mode,
            spark_version: launch.spark.version.as_ref().map(ToString::to_string),
            main_class: launch.command.value("--class").map(Text::to_string),
            application: launch.application().map(Text::to_string),
            arguments: strings(submission.args.get(options_end + 1..).unwrap_or_default()),
            argv: strings(&submission.args),
            jars: launch.conf.list("spark.jars").iter().map(Text::to_string).collect(),
            conf: settings
                .iter()
                .map(|(key, value)| ((*key).to_owned(), value.to_string()))
                .collect(),
            settings: listed.collect(),
            options: options(launch, &command.words[..options_end], &reason),
            application_shell: command.words[options_end..].join(" "),
            setup: command.setup,
            launcher: command.launcher,
            manifest,
        };
        Ok((view, notes))
    }
}

/// The text with a placeholder for each secret that the launch's own file does not show.
fn concealed(text: &Text, launch: &Launch, secrets: &Secrets) -> Text {
    let Some(secret) = secrets
        .strays(text.with_gaps(), launch.submission.span.file.text())
        .into_iter()
        .max_by_key(|it| it.len())
    else {
        return text.clone();
    };
    let part = text.slice(secret.clone());
    let mut links = part.pieces().flat_map(|(_, piece)| piece.via.iter());
    let name = links.find_map(|link| link.variable.as_deref()).unwrap_or("SECRET");

    concealed(&text.replacing(secret, &placeholder(name, "it is a secret")), launch, secrets)
}

fn options(launch: &Launch, words: &[String], reason: &dyn Fn(&str) -> Option<String>) -> Vec<Opt> {
    let (mut options, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let option = launch.command.options.iter().find(|option| option.args.start == at);
        let is_value = |word: &String| !word.starts_with('-');
        // spark-shell's own options, such as `-i FILE`, keep their value beside them.
        let alone =
            1 + usize::from(!is_value(&words[at]) && words.get(at + 1).is_some_and(is_value));
        let end = option.map_or(at + alone, |option| option.args.end);
        options.push(Opt {
            name: option.map(|option| option.spec.name),
            key: option.and_then(|option| option.key.as_ref()).map(Text::to_string),
            value: option.and_then(|option| option.value.as_ref()).map(Text::to_string),
            shell: words[at..end].join(" "),
            reason: option.and_then(launch::Opt::known_key).and_then(reason),
        });
        at = end;
    }
    options
}

/// Every setting that counts, those of files first, and a note for each secret that is left out
/// because the user keeps it somewhere other than in the launch.
fn settings_in_order<'a>(
    launch: &'a Launch,
    secrets: &Secrets,
) -> (Vec<(&'a str, &'a Text)>, Vec<String>) {
    let mut settings: Vec<_> =
        launch.conf.iter().filter(|(_, it)| it.source != Source::JavaOption).collect();
    settings.sort_by_key(|(_, setting)| match &setting.source {
        Source::Platform => (0, 0),
        Source::Defaults(entry) | Source::Cluster(entry) => (0, entry.range.start),
        Source::PropertiesFile(entry) | Source::Entry(entry) => (1, entry.range.start),
        Source::Environment(_) | Source::JavaOption => (2, 0),
        Source::Option { index, .. } => (3, *index),
        Source::Code(entry) => (4, entry.range.start),
    });
    let is_written_here = |value: &Text| {
        value.pieces().all(|(_, piece)| match &piece.origin {
            Some(origin) => origin.span.same_file(&launch.submission.span),
            None => piece.via.is_empty(),
        })
    };
    let (kept, withheld): (Vec<_>, Vec<_>) = settings.into_iter().partition(|(key, setting)| {
        let entry = format!("{key}={}", setting.value);
        is_written_here(&setting.value) || !secrets.are_in(&entry)
    });
    let notes = withheld.iter().map(|(key, _)| {
        format!("{key} is left out, because it holds a secret that is kept outside this launch")
    });
    (kept.iter().map(|(key, setting)| (*key, &setting.value)).collect(), notes.collect())
}

fn command_notes(launch: &Launch) -> Vec<String> {
    let notes = [
        (launch.submission.is_partial, "these settings name no application; add yours at the end"),
        (
            launch.conf.known("spark.master") == Some(MASTER),
            "outside the cluster, change --master to the API server's address",
        ),
    ];
    notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned()).collect()
}

fn properties_notes(launch: &Launch, settings: &[(&str, &Text)]) -> Vec<String> {
    let mut notes = Vec::new();
    for (key, value) in settings {
        if let Some(unknown) = value.unknowns().next() {
            notes.push(format!("{key} is commented out: {}", unknown.reason));
        } else if value.with_gaps().trim_matches([' ', '\t']) != value.with_gaps() {
            notes.push(format!("Spark will trim the blanks around the value of {key}"));
        }
    }
    let is_a_file =
        |name: &str| name.ends_with("properties-file") || name == "--load-spark-defaults";
    let unset =
        launch.command.options.iter().filter(|it| it.key.is_none() && !is_a_file(it.spec.name));
    let mut rest: Vec<_> = unset.map(|option| option.spec.name.to_owned()).collect();
    rest.extend(launch.command.hidden.iter().chain(launch.application()).map(Text::to_string));
    if !rest.is_empty() {
        notes.push(format!(
            "a properties file cannot hold {}; keep that on the command line",
            rest.join(", ")
        ));
    }
    notes
}
