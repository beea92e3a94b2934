//! A launch as a SparkApplication of the Kubeflow Spark operator.

use serde::Serialize;

use crate::diagnostic::Change;
use crate::fix::spelling::yaml;
use crate::input::manifest::{Kind, MASTER, field_for, is_denied};
use crate::launch::{Cluster, DeployMode, Launch, Location};
use crate::source::{Text, Unknown};
use crate::spark::arguments::ApplicationKind;
use crate::syntax::Syntax;

const IMAGE: &str = "spark.kubernetes.container.image";
const NAME: &str = "spark.app.name";
const NAMESPACE: &str = "spark.kubernetes.namespace";

/// The operator passes these itself.
const IMPLIED: [&str; 4] = ["spark.master", "spark.submit.deployMode", NAME, NAMESPACE];

/// A name must be a DNS-1035 label.
const MAX_NAME_LEN: usize = 63;

/// Every string in it is written as YAML already.
#[derive(Serialize)]
pub struct Manifest {
    metadata: Vec<Field>,
    spec: Vec<Field>,
    sections: Vec<Section>,
}

#[derive(Serialize)]
struct Section {
    name: &'static str,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    name: String,
    value: Option<String>,
    items: Vec<String>,
}

/// What must change before a launch can be a SparkApplication, and a line about each change.
pub fn requirements(launch: &Launch) -> (Vec<Change>, Vec<String>) {
    let (mut changes, mut explanations) = (Vec::new(), Vec::new());
    if launch.cluster != Cluster::Kubernetes {
        changes.push(Change::set("spark.master", MASTER));
        changes.push(Change::set("spark.submit.deployMode", "cluster"));
        explanations.push(
            "the operator runs this on Kubernetes in cluster mode, whatever the master was".into(),
        );
        let moved = files_in_image(launch);
        if !moved.is_empty() {
            explanations
                .push("local files became local:// paths, so the image must have them".into());
        }
        changes.extend(moved);
    }
    let sides =
        ["driver", "executor"].map(|side| format!("spark.kubernetes.{side}.container.image"));
    if launch.conf.get(IMAGE).is_none() && sides.iter().any(|key| launch.conf.get(key).is_none()) {
        changes.push(Change::set(IMAGE, placeholder("SPARK_IMAGE", "no image is named")));
        explanations.push(format!("no image is named: replace ${{SPARK_IMAGE}}, or set {IMAGE}"));
    }
    (changes, explanations)
}

/// The operator's pod does not have this machine's files to upload.
fn files_in_image(launch: &Launch) -> Vec<Change> {
    let in_image = |file: &Text| match Location::of(file) {
        Location::Submitter(path) if path.with_gaps().starts_with('/') => {
            Some(Text::join([&"local://".into(), &path], ""))
        }
        Location::Submitter(path) => {
            let absolute = launch.submission.cwd.as_ref()?.join(path.known()?);
            Some(format!("local://{}", std::path::absolute(absolute).ok()?.display()).into())
        }
        Location::EveryNode(_) | Location::Remote => None,
    };
    let mut changes = Vec::new();
    for key in crate::spark::keys::shipping_everywhere() {
        let files = launch.conf.list(key);
        if files.iter().any(|file| in_image(file).is_some()) {
            let moved: Vec<_> =
                files.into_iter().map(|file| in_image(&file).unwrap_or(file)).collect();
            changes.push(Change::set(key, Text::join(&moved, ",")));
        }
    }
    let file =
        launch.application().filter(|it| ApplicationKind::of(it) != ApplicationKind::Internal);
    if let Some((at, moved)) = launch.command.application.zip(file.and_then(in_image)) {
        changes.push(Change::Splice { args: at..at + 1, words: vec![moved] });
    }
    changes
}

pub fn placeholder(name: &str, reason: &str) -> Text {
    let unknown = Unknown { spelling: format!("${{{name}}}"), reason: reason.into(), remedy: None };
    Text::unknown(unknown, None)
}

impl Field {
    fn written(name: &str, value: String) -> Self {
        Self { name: yaml::scalar(&name.into()), value: Some(value), items: Vec::new() }
    }

    fn text(name: &str, value: &Text) -> Self {
        Self::written(name, yaml::scalar(value))
    }

    fn list(name: &str, items: impl IntoIterator<Item = Text>) -> Self {
        let items = items.into_iter().map(|item| yaml::scalar(&item)).collect();
        Self { name: name.to_owned(), value: None, items }
    }
}

impl Manifest {
    /// The manifest, and what it cannot say.
    pub fn of(launch: &Launch, settings: &[(&str, &Text)]) -> (Self, Vec<String>) {
        let sections = ["deps", "sparkConf", "driver", "executor"];
        let mut manifest = Self {
            metadata: vec![Field::text("name", &name(launch))],
            spec: application(launch),
            sections: sections.map(|name| Section { name, fields: Vec::new() }).into(),
        };
        manifest
            .metadata
            .extend(launch.conf.value(NAMESPACE).map(|it| Field::text("namespace", it)));
        for (key, value) in settings.iter().filter(|(key, _)| !IMPLIED.contains(key)) {
            let (section, field) = own_field(key, value)
                .unwrap_or_else(|| ("sparkConf", Field::written(key, yaml::quoted(value))));
            manifest.fields(section).push(field);
        }
        if let Some(count) = &launch.submission.pod_gpus {
            let gpu = format!("{{name: nvidia.com/gpu, quantity: {count}}}");
            manifest.fields("executor").push(Field::written("gpu", gpu));
        }
        // The schema requires `driver` and `executor`, even when they are empty.
        manifest
            .sections
            .retain(|it| !it.fields.is_empty() || matches!(it.name, "driver" | "executor"));
        (manifest, omissions(launch))
    }

    fn fields(&mut self, section: &str) -> &mut Vec<Field> {
        let section = self.sections.iter_mut().find(|it| it.name == section);
        section.map_or(&mut self.spec, |section| &mut section.fields)
    }
}

/// The section and the field of a setting that has a field of its own, if the value fits it.
fn own_field(key: &str, value: &Text) -> Option<(&'static str, Field)> {
    if value.is_empty() {
        return None;
    }
    let own = field_for(key)?;
    let (section, name) = own.path.split_once('.').unwrap_or(("", own.path));
    let field = match own.kind {
        Kind::Text => Field::text(name, value),
        Kind::List => Field::list(name, value.split(',')),
        Kind::Integer => {
            let number = value.known()?.parse::<u16>().ok().filter(|&number| number > 0)?;
            Field::written(name, number.to_string())
        }
    };
    Some((section, field))
}

fn application(launch: &Launch) -> Vec<Field> {
    let kind = match launch.application().map(ApplicationKind::of) {
        Some(ApplicationKind::Python) => "Python",
        Some(ApplicationKind::R) => "R",
        _ => "Scala",
    };
    let mode = if launch.deploy_mode == DeployMode::Client { "client" } else { "cluster" };
    let version = launch.spark.version.as_ref().map(|version| version.to_string().into());
    let version =
        version.unwrap_or_else(|| placeholder("SPARK_VERSION", "Spark's version is unknown"));
    let mut fields = vec![
        Field::text("type", &kind.into()),
        Field::text("mode", &mode.into()),
        Field::text("sparkVersion", &version),
    ];
    let named = [
        ("mainClass", launch.command.value("--class")),
        ("mainApplicationFile", launch.application()),
        ("proxyUser", launch.command.value("--proxy-user")),
    ];
    fields.extend(named.into_iter().filter_map(|(name, value)| Some(Field::text(name, value?))));
    let after = launch.command.application.map_or(usize::MAX, |at| at + 1);
    let arguments = launch.submission.args.iter().skip(after).map(|word| word.text.clone());
    // A manifest has no caller whose arguments `"$@"` could pass on.
    let is_callers = |text: &Text| text.unknowns().any(|it| it.spelling.contains('@'));
    let arguments = Field::list("arguments", arguments.filter(|text| !is_callers(text)));
    fields.extend((!arguments.items.is_empty()).then_some(arguments));
    fields
}

/// The launch's name, else its application's, made fit for Kubernetes.
fn name(launch: &Launch) -> Text {
    let given = launch.conf.value(NAME);
    if let Some(templated) = given.filter(|name| name.known().is_none()) {
        return templated.clone();
    }
    let file =
        launch.application().and_then(|it| it.with_gaps().rsplit('/').next()?.rsplit_once('.'));
    let wanted = given.map(Text::with_gaps).or(file.map(|(stem, _)| stem)).unwrap_or_default();
    let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if !label.starts_with(|c: char| c.is_ascii_lowercase()) {
        label.insert_str(0, "spark-");
    }
    label.truncate(MAX_NAME_LEN);
    label.trim_end_matches('-').into()
}

fn omissions(launch: &Launch) -> Vec<String> {
    let mut notes = Vec::new();
    if launch.spark.version.is_none() {
        notes.push(
            "Spark's version is unknown: replace ${SPARK_VERSION}, or pass --spark-version".into(),
        );
    }
    let is_denied =
        |key: &&str| is_denied(key) && !IMPLIED.contains(key) && field_for(key).is_none();
    for key in launch.conf.iter().map(|(key, _)| key).filter(is_denied) {
        notes.push(format!("from 2.5.2 the operator rejects {key}, which it manages itself"));
    }
    if launch.application().is_none() {
        notes.push("the operator needs a mainApplicationFile; add yours".into());
    }
    if let Some(given) = launch.conf.known(NAME).filter(|given| *given != name(launch).with_gaps())
    {
        notes.push(format!(
            "Kubernetes allows no name like `{given}`, so it became `{}`",
            name(launch)
        ));
    }
    let unknowns = launch.submission.args.iter().flat_map(|word| word.text.unknowns());
    let mut spellings: Vec<_> = unknowns.map(|unknown| unknown.spelling.as_str()).collect();
    spellings.retain(|spelling| *spelling != "${SPARK_IMAGE}");
    spellings.sort_unstable();
    spellings.dedup();
    if !spellings.is_empty() {
        notes.push(format!("these values are unknown, so fill them in: {}", spellings.join(" ")));
    }
    if launch.submission.syntax == Some(Syntax::Yaml) {
        let why =
            "volumes, labels, secrets and other fields that are no setting are not carried over";
        notes.push(format!("{why}; `lint --fix` corrects the file itself"));
    }
    notes
}
