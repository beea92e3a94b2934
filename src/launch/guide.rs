//! Values that a guide leaves for its reader to fill in, and marks with nothing but their words.

use super::cluster::is_well_formed_master;
use super::conf::Conf;
use crate::catalogue::settings::{self, Type};

use crate::spark::keys::{self, ValueType};

/// Attempts at a switch, as opposed to names for one.
const ANSWERS: [&str; 6] = ["true", "false", "yes", "no", "on", "off"];

/// Makes unknown each value that names what goes there, as `cores_per_executor` does.
pub(super) fn forget_placeholders(conf: &mut Conf) {
    for (key, value) in conf.values_mut() {
        let Some(kept) = value.known().and_then(|known| before_placeholder(key, known)) else {
            continue;
        };
        let rest = kept..value.len();
        *value = value.replacing(rest.clone(), &value.slice(rest).placeholder());
    }
}

/// How much of the value is meant as it stands, if not all of it.
fn before_placeholder(key: &str, value: &str) -> Option<usize> {
    let is_typed = key.ends_with(".amount")
        || keys::find(key).is_some_and(|key| key.value != ValueType::Text)
        || settings::find(key).is_some_and(|own| {
            !matches!(own.value_type, Type::Text | Type::Choice | Type::Exact | Type::Hint)
        });
    let is_attempt =
        value.trim_start_matches(['-', '.', '"', '\'']).starts_with(|c: char| c.is_ascii_digit())
            || ANSWERS.iter().any(|answer| {
                value.to_lowercase().split(|c: char| !c.is_alphabetic()).next() == Some(answer)
            });
    match key {
        "spark.master" if !is_well_formed_master(value) => Some(
            ["spark://", "local["]
                .into_iter()
                .find(|start| value.starts_with(start))
                .map_or(0, str::len),
        ),
        "spark.submit.deployMode" => (!["client", "cluster"].contains(&value)).then_some(0),
        _ => (is_typed && !is_attempt).then_some(0),
    }
}
