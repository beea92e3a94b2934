//! What the API server and the operator's webhook reject in a SparkApplication.

use super::fields::{self, Kind};
use crate::diagnostic::{Edit, RuleId};
use crate::input::SourceProblem;
use crate::syntax::tree::Node;

/// The keys that `sparkConf` may not hold (sparkconf_validator.go, kubeflow/spark-operator 2.5.2).
pub fn is_denied(key: &str) -> bool {
    let name = key.strip_prefix("spark.kubernetes.").unwrap_or_default();
    let of_any_side =
        |name: &str| name.trim_start_matches("driver.").trim_start_matches("executor.").to_owned();
    match name.strip_prefix("authenticate.") {
        Some("serviceAccountName") => false,
        Some(name) => {
            ["oauthToken", "oauthTokenFile", "serviceAccountName"].contains(&&*of_any_side(name))
        }
        None => {
            key == "spark.master"
                || name == "driver.master"
                || of_any_side(name) == "container.image"
        }
    }
}

pub(super) fn denied_keys(spec: &Node) -> impl Iterator<Item = SourceProblem> {
    let entries = spec.get("sparkConf").into_iter().flat_map(Node::entries);
    entries.filter_map(|entry| {
        let key = entry.key.text()?.known().filter(|key| is_denied(key))?;
        let field =
            fields::field_for(key).map(|field| format!(", which belongs in spec.{}", field.path));
        let message = format!("sparkConf may not set {key}{}", field.unwrap_or_default());
        Some(SourceProblem::new(RuleId::DeniedSparkConf, entry.key.span.clone(), message))
    })
}

/// The resource's schema wants strings here, and YAML reads `1` and `true` as something else.
pub(super) fn unquoted_values(spec: &Node) -> impl Iterator<Item = SourceProblem> {
    let maps = ["sparkConf", "hadoopConf"].into_iter().filter_map(|path| spec.get(path));
    let values = maps.flat_map(Node::entries).map(|entry| (entry.key.span.text(), &entry.value));
    let arguments =
        spec.get("arguments").map_or(&[][..], Node::items).iter().map(|item| ("an argument", item));
    let texts = fields::BEFORE_SPARK_CONF
        .iter()
        .chain(fields::AFTER_SPARK_CONF)
        .filter(|field| field.kind == Kind::Text);
    let texts = texts
        .map(|field| field.path)
        .chain(["sparkVersion", "pythonVersion"])
        .filter_map(|path| Some((path, spec.get(path)?)));
    values.chain(arguments).chain(texts).filter_map(|(name, node)| {
        let written = node.text().map(|_| node.span.text())?;
        let message = format!(
            "YAML reads {name} as a {}, but the operator needs a string",
            non_string_kind(written)?
        );
        let repair = vec![Edit { span: node.span.clone(), replacement: format!("\"{written}\"") }];
        Some(SourceProblem {
            repair,
            ..SourceProblem::new(RuleId::UnquotedManifestValue, node.span.clone(), message)
        })
    })
}

/// What Kubernetes, which reads YAML 1.1, makes of an unquoted scalar that is no string to it.
pub fn non_string_kind(written: &str) -> Option<&'static str> {
    const BOOLEANS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "y", "n"];
    if BOOLEANS.iter().any(|boolean| boolean.eq_ignore_ascii_case(written)) {
        return Some("boolean");
    }
    let is_number =
        written.parse::<f64>().is_ok() && written.contains(|c: char| c.is_ascii_digit());
    is_number.then_some("number")
}
