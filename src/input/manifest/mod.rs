//! A SparkApplication of the Kubeflow Spark operator, as the arguments that the operator builds
//! from it. Knows nothing of the cluster or the image, and leaves out labels, volumes and secrets.

mod fields;
mod schema;

use std::sync::LazyLock;

pub use fields::{Field, Kind, field_for};
use regex::Regex;
pub use schema::{is_denied, non_string_kind};

use self::schema::{denied_keys, unquoted_values};
use super::request::{Request, properties};
use super::{Context, Program, Reading, SourceProblem, Submission};
use crate::diagnostic::{Edit, RuleId};
use crate::source::{Span, Text};
use crate::syntax::properties::Property;
use crate::syntax::tree::{Invalid, Node};
use crate::syntax::{Syntax, template, yaml};

/// The operator submits from inside the cluster.
pub const MASTER: &str = "k8s://https://kubernetes.default.svc";

/// The operator's own definition of the resource names the kind too, but deep inside another.
pub fn names_application(text: &str) -> bool {
    static RESOURCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^kind *:\s*["']?[A-Za-z]*SparkApplication|apiVersion["']? *:\s*["']?sparkoperator"#).expect("the pattern is valid")
    });
    text.contains("SparkApplication") && RESOURCE.is_match(text)
}

pub fn read(span: &Span, context: &Context) -> Reading {
    let mut reading = Reading::default();
    let stream = match yaml::parse(span) {
        Ok(stream) => stream,
        Err(Invalid { span, message }) => {
            reading.problems.push(SourceProblem::new(RuleId::InvalidManifest, span, message));
            return reading;
        }
    };
    for (index, document) in stream.documents.iter().enumerate() {
        let next = stream.documents.get(index + 1);
        let extent = document.span.range.start..next.map_or(usize::MAX, |it| it.span.range.start);
        let gap = stream.gaps.iter().find(|gap| extent.contains(&gap.range.start));
        for (resource, spec) in applications(document) {
            reading.problems.extend(unquoted_values(spec));
            reading.problems.extend(denied_keys(spec));
            reading.submissions.push(Submission {
                document: Some(span.clone()),
                ..submission(resource, spec, gap, context)
            });
        }
    }
    reading
}

/// The `spec` behind a submission that [`read`] gave.
pub fn spec_of(submission: &Submission) -> Option<Node> {
    let within = |span: &Span| {
        let stream = yaml::parse(span).ok()?;
        let mut all = stream.documents.iter().flat_map(applications);
        all.find(|(resource, _)| resource.span == submission.span).map(|(_, spec)| spec.clone())
    };
    // Most resources can be read without the rest of their file.
    within(&submission.span).or_else(|| within(submission.document.as_ref()?))
}

/// The fields of a submission's resource that give no argument, and yet change what the job does.
pub fn unread_fields(submission: &Submission) -> Vec<String> {
    const READ: [&str; 15] = [
        "type",
        "mode",
        "mainClass",
        "mainApplicationFile",
        "arguments",
        "sparkVersion",
        "pythonVersion",
        "sparkConf",
        "hadoopConf",
        "dynamicAllocation",
        "proxyUser",
        "deps",
        "driver",
        "executor",
        "labels",
    ];
    let Some(spec) = spec_of(submission) else { return Vec::new() };
    let is_read = |path: &str| {
        let last = path.rsplit('.').next().unwrap_or(path);
        READ.contains(&last)
            || ["env", "envVars"].contains(&last)
            || fields::BEFORE_SPARK_CONF
                .iter()
                .chain(fields::AFTER_SPARK_CONF)
                .any(|field| field.path == path)
            || (path == "restartPolicy"
                && spec.get("restartPolicy.type").is_some_and(|it| it.is("Never")))
    };
    let parts =
        [("", Some(&spec)), ("driver.", spec.get("driver")), ("executor.", spec.get("executor"))];
    let paths = parts.into_iter().flat_map(|(prefix, node)| {
        node.into_iter()
            .flat_map(Node::entries)
            .filter_map(move |entry| Some(format!("{prefix}{}", entry.key.text()?)))
    });
    let signs = [("ScheduledSparkApplication", "schedule"), ("valueFrom", "env.valueFrom")];
    let others = signs.into_iter().filter(|(sign, _)| submission.span.text().contains(sign));
    paths.filter(|path| !is_read(path)).chain(others.map(|(_, name)| name.to_owned())).collect()
}

/// The path of each `gpu` field that has lines of its own, and the edit that takes it out.
pub fn gpu_removals(submission: &Submission) -> Vec<(String, Edit)> {
    let spec = (submission.syntax == Some(Syntax::Yaml)).then(|| spec_of(submission)).flatten();
    let removal = |side| {
        let pod = spec.as_ref()?.get(side).filter(|pod| !pod.is_flow())?;
        let gpu = pod.entry("gpu")?;
        let field = gpu.key.span.to(&gpu.value.span);
        // Something else may share what has an anchor, or came through an alias.
        if !pod.span.contains(&field) || field.text().contains('&') {
            return None;
        }
        let text = field.file.text();
        let start = text[..field.range.start].rfind('\n')? + 1;
        let end =
            text[field.range.end..].find('\n').map_or(text.len(), |at| field.range.end + at + 1);
        let edit = match pod.entries() {
            // The schema requires the pod, even when it is empty.
            [_] => Edit { span: field, replacement: "{}".into() },
            _ => Edit { span: Span::new(&field.file, start..end), replacement: String::new() },
        };
        Some((format!("{side}.gpu"), edit))
    };
    ["driver", "executor"].into_iter().filter_map(removal).collect()
}

/// Each application in a document, with its spec.
fn applications(resource: &Node) -> Vec<(&Node, &Node)> {
    let known = |path| resource.get(path).and_then(Node::text).and_then(Text::known);
    // Apache's and Stackable's operators use the same kind with other fields.
    if known("apiVersion").is_some_and(|api| !api.contains("sparkoperator") && api != "v1") {
        return Vec::new();
    }
    let spec = match known("kind") {
        Some("SparkApplication") => resource.get("spec"),
        Some("ScheduledSparkApplication") => resource.get("spec.template"),
        _ => {
            let items = resource.get("items").map_or(&[][..], Node::items);
            return items.iter().flat_map(applications).collect();
        }
    };
    spec.map(|spec| (resource, spec)).into_iter().collect()
}

fn submission(resource: &Node, spec: &Node, gap: Option<&Span>, context: &Context) -> Submission {
    let mut arguments = Arguments { spec, request: Request::default() };
    arguments.identity(resource);
    arguments.settings();
    if let Some(gap) = gap {
        arguments.request.unknown(template::unknown(gap.clone()));
    }
    arguments.application();

    let span = resource.span.clone();
    let mut submission = Submission::new(
        Program::SparkSubmit,
        Some(Syntax::Yaml),
        span,
        arguments.request.words,
        context,
    );
    let text = |path| spec.get(path).and_then(Node::text).cloned();
    submission.env.clear();
    submission.cwd = None;
    submission.elsewhere = Some("the operator runs it from a container image".into());
    submission.spark_version = text("sparkVersion");
    // `gpu` sets nothing in Spark; the webhook only adds a limit to the pod (sparkpod_defaulter.go).
    let template = spec.get("executor.template").filter(|pod| pod.span.text().contains("/gpu"));
    submission.pod_gpus = text("executor.gpu.quantity").or(template.map(|_| "1".into()));
    submission.has_no_defaults = spec.get("sparkConfigMap").is_none();
    if let Some(name) = text("sparkConfigMap") {
        submission.unchecked.push(format!(
            "the ConfigMap `{name}` may hold more settings; lint its spark-defaults.conf as well"
        ));
    }
    submission
}

struct Arguments<'a> {
    spec: &'a Node,
    request: Request,
}

impl Arguments<'_> {
    fn identity(&mut self, resource: &Node) {
        self.request.option("--master", MASTER.into(), None);
        if !self.request.flag("--deploy-mode", self.spec.get("mode")) {
            self.request.option("--deploy-mode", "cluster".into(), None);
        }
        self.request.flag("--class", self.spec.get("mainClass"));
        self.request.flag("--name", resource.get("metadata.name"));
        self.request
            .setting("spark.kubernetes.namespace".into(), resource.get("metadata.namespace"));
    }

    fn settings(&mut self) {
        self.fields(fields::BEFORE_SPARK_CONF);
        self.map("sparkConf", "");
        self.map("hadoopConf", "spark.hadoop.");
        self.fields(fields::AFTER_SPARK_CONF);
        for (side, prefix) in fields::ENVIRONMENTS {
            self.environment(side, prefix);
        }
        if self.spec.get("dynamicAllocation.enabled").is_some_and(|node| node.is("true")) {
            self.fields(fields::DYNAMIC_ALLOCATION);
            let key = "spark.dynamicAllocation.shuffleTracking.enabled";
            if !self
                .request
                .setting(key.into(), self.spec.get("dynamicAllocation.shuffleTrackingEnabled"))
            {
                self.request.option("--conf", format!("{key}=true").into(), None);
            }
        }
        self.request.flag("--proxy-user", self.spec.get("proxyUser"));
    }

    fn application(&mut self) {
        let Some(file) = self.spec.get("mainApplicationFile") else { return };
        let arguments = self.spec.get("arguments").map_or(&[][..], Node::items);
        self.request.operands(std::iter::once(file).chain(arguments));
    }

    fn fields(&mut self, fields: &[Field]) {
        for field in fields {
            let node = self.spec.get(field.path);
            match field.flag {
                Some(flag) => self.request.flag(flag, node),
                None => self.request.setting(field.key.into(), node),
            };
        }
    }

    fn map(&mut self, path: &str, prefix: &str) {
        let prefixed =
            |it: Property| Property { key: Text::join([&prefix.into(), &it.key], ""), ..it };
        self.request.settings(properties(self.spec.get(path)).into_iter().map(prefixed));
    }

    /// The webhook puts `env` on the pod itself, which has the effect of these settings.
    fn environment(&mut self, side: &str, prefix: &str) {
        self.map(&format!("{side}.envVars"), prefix);
        for variable in self.spec.get(&format!("{side}.env")).map_or(&[][..], Node::items) {
            if let Some(name) = variable.get("name").and_then(Node::text) {
                self.request.setting(Text::join([&prefix.into(), name], ""), variable.get("value"));
            }
        }
    }
}
