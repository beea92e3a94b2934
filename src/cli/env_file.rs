//! `--env-file`, whether written for Docker, for dotenv or to be sourced.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::report;
use crate::source::SourceFile;
use crate::syntax::shell::{environment_after, quote};

/// The environment once the file is read. A value that cannot be worked out is left unknown.
pub fn load(
    path: &Path,
    env: &BTreeMap<String, String>,
    cwd: &Path,
) -> Result<BTreeMap<String, String>> {
    let name = path.display().to_string();
    let file = SourceFile::read(path, &name).with_context(|| format!("cannot read {name}"))?;
    let script: String = file.text().lines().map(|line| as_shell(line) + "\n").collect();
    let script = SourceFile::new(name, Some(std::path::absolute(path)?), script.into_bytes());
    let before = env.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
    let after = environment_after(&script, &before, Some(cwd));
    after.unchecked.iter().for_each(|part| report::say("unchecked", part));
    let known = after.env.into_iter().filter_map(|(name, text)| Some((name, text.known()?.into())));
    Ok(known.collect())
}

/// Quotes a plain `NAME=some value`, which Docker takes literally and bash would split.
fn as_shell(line: &str) -> String {
    let Some((name, value)) = line.split_once('=') else { return line.to_owned() };
    let (name, value) = (name.trim(), value.trim());
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_shell = value.contains(['"', '\'', '$', '`', '\\'])
        || value.starts_with(['~', '('])
        || value.contains(" #");
    match (is_name, is_shell) {
        (true, false) if !value.is_empty() => format!("{name}={}", quote(value)),
        (true, _) => format!("{name}={value}"),
        (false, _) => line.to_owned(),
    }
}
