//! The findings that a repository has accepted, so that only new ones fail it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{FileReport, Secrets};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::paths::absolute;
use crate::source::{Span, open_regular, read_limited};

/// Every later release must read each earlier format.
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;
const MAX_QUOTE: usize = 200;

#[derive(Serialize, Deserialize)]
struct Stored {
    baseline: u32,
    #[serde(default)]
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    severity: Severity,
}

/// No line number and no message, so that it outlasts moved lines and new wording.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    /// From the baseline's folder.
    file: String,
    rule: String,
    /// What the finding points at, with its secrets masked.
    text: String,
}

pub struct Baseline {
    folder: PathBuf,
    /// One severity for each time that it was found.
    accepted: BTreeMap<Key, Vec<Severity>>,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Self> {
        let mut accepted = BTreeMap::<_, Vec<_>>::new();
        let findings =
            read(path).with_context(|| format!("cannot use the baseline {}", path.display()))?;
        findings
            .into_iter()
            .for_each(|entry| accepted.entry(entry.key).or_default().push(entry.severity));
        Ok(Self { folder: folder_of(path)?, accepted })
    }

    /// Takes out the findings that it accepts, and returns how many. One that became graver stays.
    pub fn sift(&mut self, FileReport { linted, secrets, .. }: &mut FileReport) -> usize {
        let before = linted.diagnostics.len();
        linted.diagnostics.retain(|found| {
            let Some(severities) = self.accepted.get_mut(&key(found, &self.folder, secrets)) else {
                return true;
            };
            let covering = (0..severities.len()).filter(|&at| severities[at] >= found.severity);
            covering.min_by_key(|&at| severities[at]).map(|at| severities.swap_remove(at)).is_none()
        });
        before - linted.diagnostics.len()
    }

    /// Only a baseline or an empty file is replaced.
    pub fn write(path: &Path, files: &[FileReport]) -> Result<()> {
        let folder = folder_of(path)?;
        let all = files
            .iter()
            .flat_map(|file| file.linted.diagnostics.iter().map(move |found| (file, found)));
        let mut findings: Vec<_> = all
            .map(|(file, found)| Entry {
                key: key(found, &folder, &file.secrets),
                severity: found.severity,
            })
            .collect();
        findings.sort_by(|a, b| (&a.key, a.severity).cmp(&(&b.key, b.severity)));
        let text = super::json::inert_json(&Stored { baseline: FORMAT, findings })?;
        super::save(path, &text, "baseline", |path| read(path).is_ok())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn read(path: &Path) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Head {
        baseline: u32,
    }
    let bytes =
        read_limited(encoding_rs_io::DecodeReaderBytes::new(open_regular(path)?), MAX_BYTES)?;
    let Head { baseline } = serde_json::from_slice(&bytes)?;
    ensure!(baseline <= FORMAT, "it has format {baseline}, which takes a newer rapids-submit");
    Ok(serde_json::from_slice::<Stored>(&bytes)?.findings)
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    let path = absolute(path)?;
    path.parent().unwrap_or(&path).canonicalize()
}

fn key(found: &Diagnostic, folder: &Path, secrets: &Secrets) -> Key {
    let name = |span: &Span| match span
        .file
        .path()
        .map(|path| path.canonicalize().unwrap_or(path.to_owned()))
    {
        Some(path) => pathdiff::diff_paths(&path, folder).unwrap_or(path).display().to_string(),
        None => span.file.name().to_owned(),
    };
    let quote = |span: &Span| {
        let masked = secrets.mask_source(span);
        let words: Vec<_> = masked.lines().next().unwrap_or_default().split_whitespace().collect();
        words.join(" ").chars().take(MAX_QUOTE).collect()
    };
    let span = found.span.as_ref();
    Key {
        file: span.map(name).unwrap_or_default(),
        rule: found.rule.name().into(),
        text: span.map(quote).unwrap_or_default(),
    }
}
