//! The launches and findings of any number of files, for people and as JSON.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;

use serde::Serialize;

use super::{Finding, Secrets, count, human};
use crate::diagnostic::{Diagnostic, Safety};
use crate::launch::{Cluster, DeployMode, Launch};
use crate::lint::Linted;
use crate::source::Text;

/// One file's results, with the secrets to keep out of them.
pub struct FileReport {
    pub linted: Linted,
    pub secrets: Secrets,
    /// The findings that were fixed.
    pub fixed: Vec<Diagnostic>,
    /// Those whose fix was tried in vain.
    pub not_fixed: Vec<Diagnostic>,
}

impl From<Linted> for FileReport {
    fn from(linted: Linted) -> Self {
        Self { secrets: Secrets::of(&linted), linted, fixed: Vec::new(), not_fixed: Vec::new() }
    }
}

impl FileReport {
    /// Takes the results of a later check. The earlier one's secrets stay secret.
    pub fn replace(&mut self, linted: Linted) {
        linted.launches().for_each(|launch| self.secrets.learn(launch));
        self.linted = linted;
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Diagnostic, Finding)> {
        self.linted.diagnostics.iter().map(|found| (found, Finding::new(found, &self.secrets)))
    }

    fn masked(&self, parts: &[String]) -> Vec<String> {
        parts.iter().map(|part| self.secrets.mask(part)).collect()
    }
}

#[derive(Serialize)]
struct Document {
    launches: Vec<LaunchEntry>,
    diagnostics: Vec<Finding>,
    /// What went unread outside any one launch.
    unchecked: Vec<String>,
    /// The files that mention the plugin, and gave no launch.
    unread: Vec<String>,
    fixed: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Serialize)]
struct LaunchEntry {
    file: String,
    line: usize,
    program: &'static str,
    cluster: Cluster,
    deploy_mode: DeployMode,
    argv: Vec<Option<String>>,
    application: Option<String>,
    main_class: Option<String>,
    settings: BTreeMap<String, Option<String>>,
    unchecked: Vec<String>,
}

/// The JSON of `lint`, `generate` and `upgrade`.
pub fn document(files: &[FileReport], patch: Option<&[u8]>) -> serde_json::Result<String> {
    let launches =
        files.iter().flat_map(|file| file.linted.launches().map(move |l| entry(l, file)));
    let fixed = files.iter().flat_map(|f| f.fixed.iter().map(|d| Finding::new(d, &f.secrets)));
    super::json(&Document {
        launches: launches.collect(),
        diagnostics: files.iter().flat_map(FileReport::findings).map(|(_, f)| f).collect(),
        unchecked: files.iter().flat_map(|file| file.masked(&file.linted.unchecked)).collect(),
        unread: unread(files).map(str::to_owned).collect(),
        fixed: fixed.collect(),
        diff: patch.map(|patch| String::from_utf8_lossy(patch).into()),
    })
}

fn entry(launch: &Launch, file: &FileReport) -> LaunchEntry {
    let submission = &launch.submission;
    let words = &submission.argv();
    let argv = words.iter().zip(file.secrets.mask_arguments(words));
    let known = |text: Option<&Text>| Some(file.secrets.mask(text?.known()?));
    let settings = launch.conf.iter().map(|(key, setting)| {
        let value = setting.value.known().map(|value| file.secrets.mask_setting(key, value));
        (file.secrets.mask(key), value)
    });
    LaunchEntry {
        application: known(launch.application()),
        main_class: known(launch.main_class.as_ref()),
        settings: settings.collect(),
        file: submission.span.file.name().to_owned(),
        line: submission.span.stored().line(),
        program: submission.program.name(),
        cluster: launch.cluster,
        deploy_mode: launch.deploy_mode,
        argv: argv.map(|(word, shown)| word.text.known().map(|_| shown)).collect(),
        unchecked: [file.masked(&launch.unchecked), file.masked(&file.linted.unchecked)].concat(),
    }
}

/// Errors first, and then in the order of the files.
fn gravest_first(files: &[FileReport]) -> Vec<(&Diagnostic, &Secrets)> {
    let each =
        files.iter().flat_map(|file| file.linted.diagnostics.iter().map(|it| (it, &file.secrets)));
    let mut all: Vec<_> = each.collect();
    all.sort_by_key(|(found, _)| Reverse(found.severity));
    all
}

/// The findings of every file, and then what went unchecked.
pub fn findings(files: &[FileReport]) -> String {
    let each = gravest_first(files)
        .into_iter()
        .map(|(found, secrets)| human::diagnostics(std::slice::from_ref(found), secrets));
    each.collect::<String>()
        + &human::unchecked(&by_reason(placed_parts(files)), &Secrets::default())
}

/// `file:line:column: severity[rule] message`, for editors.
pub fn concise(files: &[FileReport]) -> String {
    let line = |(found, secrets)| {
        let Finding { file, line, column, severity, rule, message, .. } =
            Finding::new(found, secrets);
        let (line, column) = (line.unwrap_or(1), column.unwrap_or(1));
        format!(
            "{}:{line}:{column}: {severity}[{rule}] {message}\n",
            super::line(&file.unwrap_or_default())
        )
    };
    gravest_first(files).into_iter().map(line).collect()
}

/// Says each reason once, after all that it keeps from being checked.
fn by_reason(parts: Vec<(String, Vec<String>)>) -> Vec<String> {
    const NAMED: usize = 5;
    let (mut groups, mut index) = (Vec::<(Vec<&str>, &str, Vec<&String>)>::new(), HashMap::new());
    for (part, places) in &parts {
        let (what, why) = part.split_once(": ").unwrap_or((part, ""));
        let at = *index.entry(if why.is_empty() { what } else { why }).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), || (Vec::new(), why, Vec::new()));
        groups[at].0.push(what);
        groups[at].2.extend(places);
    }
    let line = |(things, why, mut places): (Vec<&str>, &str, Vec<&String>)| {
        let more = (things.len() > NAMED)
            .then(|| format!("; {} more, which --format json lists", things.len() - NAMED));
        let what = things[..things.len().min(NAMED)].join("; ") + &more.unwrap_or_default();
        let mut seen = HashSet::new();
        places.retain(|place| seen.insert(*place));
        with_places(if why.is_empty() { what } else { format!("{what}: {why}") }, &places)
    };
    groups.into_iter().map(line).collect()
}

fn with_places(part: String, places: &[impl Display]) -> String {
    match places {
        [] => part,
        [place] => format!("{part} ({place})"),
        [first, others @ ..] => format!("{part} ({first} and {} more)", others.len()),
    }
}

/// Each unchecked part once, masked. Where several places were linted, it says which it is about.
pub fn unchecked_parts(files: &[FileReport]) -> Vec<String> {
    placed_parts(files).into_iter().map(|(part, places)| with_places(part, &places)).collect()
}

fn placed_parts(files: &[FileReport]) -> Vec<(String, Vec<String>)> {
    let mut places_of: HashMap<String, Vec<String>> = HashMap::new();
    let mut parts = Vec::new();
    for file in files {
        let in_launches =
            file.linted.launches().map(|l| (l.submission.span.to_string(), &l.unchecked));
        let in_file = (file.linted.file.name().to_owned(), &file.linted.unchecked);
        for (place, unchecked) in in_launches.chain([in_file]) {
            for part in file.masked(unchecked) {
                let places = places_of.entry(part.clone()).or_default();
                parts.extend(places.is_empty().then_some(part));
                places.extend((places.last() != Some(&place)).then(|| place.clone()));
            }
        }
    }
    let is_one_place = files.len() == 1 && files[0].linted.checked.len() <= 1;
    let placed = |part: String| {
        let places = if is_one_place { None } else { places_of.remove(&part) };
        (part, places.unwrap_or_default())
    };
    parts.into_iter().map(placed).collect()
}

/// "2 errors, 1 note", or "no problems".
pub fn tally<'a>(findings: impl Iterator<Item = &'a Diagnostic>) -> String {
    let mut numbers = BTreeMap::new();
    findings.for_each(|found| *numbers.entry(found.severity).or_default() += 1);
    let counts = numbers.iter().rev().map(|(severity, &n)| count(n, &severity.to_string()));
    if numbers.is_empty() { "no problems".into() } else { Vec::from_iter(counts).join(", ") }
}

/// The closing line: what was found, and how much of it has a fix.
pub fn summary(files: &[FileReport]) -> String {
    let all = || files.iter().flat_map(|file| &file.linted.diagnostics);
    let launches = count(files.iter().map(|file| file.linted.checked.len()).sum(), "launch");
    let found = tally(all());
    let is_in_file = files.iter().any(|file| file.linted.file.path().is_some());
    let command = if is_in_file { "lint --fix" } else { "generate" };
    let [safe, risky] = [Safety::Safe, Safety::Unsafe].map(|safety| {
        let is_offered = |found: &&Diagnostic| {
            found.fix.as_ref().is_some_and(|fix| fix.safety == safety && !fix.is_asked_for)
        };
        let failed = files.iter().flat_map(|file| &file.not_fixed).filter(is_offered);
        all().filter(is_offered).count().saturating_sub(failed.count())
    });
    let offer = match (safe, risky) {
        (0, 0) => String::new(),
        (_, 0) => format!(" `rapids-submit {command}` can fix {safe}."),
        (0, _) => format!(" `rapids-submit {command} --unsafe-fixes` can fix {risky}."),
        _ => format!(
            " `rapids-submit {command}` can fix {safe}, and {risky} more with `--unsafe-fixes`."
        ),
    };
    format!("Found {found} in {launches}.{offer}\n{}", unread_summary(files))
}

fn unread(files: &[FileReport]) -> impl Iterator<Item = &str> {
    files.iter().filter(|file| file.linted.is_unread()).map(|file| file.linted.file.name())
}

fn unread_summary(files: &[FileReport]) -> String {
    const NAMED: usize = 3;
    let names: Vec<_> = unread(files).collect();
    let more = if names.len() > NAMED { ", ... (`--format json` lists them)" } else { "" };
    let listed = super::line(&names[..names.len().min(NAMED)].join(", "));
    match names.len() {
        0 => String::new(),
        number => format!(
            "Not read: {} with the plugin's settings but no launch that we know: {listed}{more}\n",
            count(number, "file")
        ),
    }
}
