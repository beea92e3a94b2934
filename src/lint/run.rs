//! Checks the files and folders of one run.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::config::Excluded;
use super::paths::{self, STDIN, absolute};
use super::{Linted, Linter, walk};
use crate::diagnostic::Severity;
use crate::input::{is_candidate, may_concern_spark, may_hold_launch};
use crate::spark::logs;

/// What applies under one configuration file.
pub struct Setup {
    pub linter: Arc<Linter>,
    /// For a file that was met in a folder.
    pub walker: Arc<Linter>,
    pub excluded: Excluded,
    pub baseline: Option<PathBuf>,
}

/// Gives the set-up for an absolute path, or for what is in no file.
type Setups<'a> = dyn FnMut(Option<&Path>) -> Result<Arc<Setup>> + 'a;

#[derive(Clone, Copy, PartialEq)]
enum Met {
    ByName,
    InFolder,
}

#[derive(Default)]
pub struct Run {
    pub files: Vec<(Arc<Linter>, Linted)>,
    /// Why a part of the job could not be done.
    pub troubles: Vec<String>,
    /// Named files are treated as if met in a folder, and none need hold a launch.
    pub is_lenient: bool,
    /// For each file checked so far, by its real path, so that none is checked twice.
    holds_launch: HashMap<PathBuf, bool>,
}

impl Setup {
    pub fn new(linter: Linter, excluded: Excluded, baseline: Option<PathBuf>) -> Self {
        let mut walker = linter.clone();
        walker.context.is_walk = true;
        Self { linter: Arc::new(linter), walker: Arc::new(walker), excluded, baseline }
    }
}

impl Run {
    pub fn add(&mut self, path: &Path, setups: &mut Setups) -> Result<()> {
        let (is_stdin, name) = (path == Path::new(STDIN), paths::name(path));
        if !is_stdin && let Err(cause) = path.metadata() {
            self.troubles.push(format!("cannot read {name}: {cause}"));
            return Ok(());
        }
        let troubles = self.troubles.len();
        let holds_launch = if !is_stdin && path.is_dir() && logs::first_part(path).is_none() {
            self.folder(path, setups)?
        } else if !is_stdin && self.is_lenient {
            is_candidate(path) && self.file(path, Met::InFolder, setups)?
        } else {
            self.file(path, Met::ByName, setups)?
        };
        if !holds_launch && !self.is_lenient && self.troubles.len() == troubles {
            let name = if is_stdin { "standard input" } else { &name };
            self.troubles.push(format!("no Spark launch found in {name}"));
        }
        Ok(())
    }

    /// The files are checked on every core, and kept in the order of their names.
    fn folder(&mut self, folder: &Path, setups: &mut Setups) -> Result<bool> {
        let root = absolute(folder)?;
        let mut tasks = Vec::new();
        for (path, failure) in walk(&root, setups(Some(&root))?.excluded.clone(), None) {
            let path = folder.join(path.strip_prefix(&root).unwrap_or(&path));
            tasks.extend(Task::new(path, Met::InFolder, failure, setups)?);
        }
        Ok(self.check(tasks))
    }

    fn file(&mut self, path: &Path, met: Met, setups: &mut Setups) -> Result<bool> {
        Ok(self.check(Vec::from_iter(Task::new(path.to_owned(), met, None, setups)?)))
    }

    /// Whether any of the files holds a launch.
    fn check(&mut self, tasks: Vec<Task>) -> bool {
        let reals: Vec<_> = tasks.iter().map(|it| it.real.clone()).collect();
        let is_new = |task: &Task| !self.holds_launch.contains_key(&task.real);
        let mut seen = HashSet::new();
        let tasks: Vec<_> =
            tasks.into_iter().filter(|it| is_new(it) && seen.insert(it.real.clone())).collect();
        let results: Vec<_> = match &tasks[..] {
            [only] => vec![only.run()],
            _ => on_every_core(|| tasks.par_iter().with_max_len(1).map(Task::run).collect()),
        };
        for (task, Checked { linted, trouble }) in tasks.into_iter().zip(results) {
            self.troubles.extend(trouble);
            let Some(linted) = linted else { continue };
            self.holds_launch.insert(task.real, linted.holds_launch());
            self.files.push((task.linter, linted));
        }
        reals.iter().any(|real| self.holds_launch.get(real) == Some(&true))
    }
}

/// Each thread gets as much stack as the main one, which the readers' limits on nesting assume.
fn on_every_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

struct Task {
    path: PathBuf,
    real: PathBuf,
    met: Met,
    /// Why a folder could not be listed.
    failure: Option<io::Error>,
    linter: Arc<Linter>,
}

#[derive(Default)]
struct Checked {
    /// `None` for a file that is passed over quietly.
    linted: Option<Linted>,
    trouble: Option<String>,
}

impl Task {
    /// `None` for a file that is excluded.
    fn new(
        path: PathBuf,
        met: Met,
        failure: Option<io::Error>,
        setups: &mut Setups,
    ) -> Result<Option<Self>> {
        let place = if path == Path::new(STDIN) {
            paths::piped_as().map(absolute)
        } else {
            Some(absolute(&path))
        }
        .transpose()?;
        let setup = setups(place.as_deref())?;
        if met == Met::InFolder && place.is_some_and(|place| setup.excluded.contains(&place, false))
        {
            return Ok(None);
        }
        let linter = if met == Met::ByName { &setup.linter } else { &setup.walker }.clone();
        Ok(Some(Self {
            real: path.canonicalize().unwrap_or_else(|_| path.clone()),
            path,
            met,
            failure,
            linter,
        }))
    }

    fn run(&self) -> Checked {
        let (name, is_named) = (paths::name(&self.path), self.met == Met::ByName);
        let unreadable = |cause: &io::Error| Checked {
            linted: Some(self.linter.unreadable(
                &name,
                cause,
                if is_named { Severity::Error } else { Severity::Warning },
            )),
            trouble: is_named.then(|| format!("cannot read {name}: {cause}")),
        };
        if let Some(cause) = &self.failure {
            return unreadable(cause);
        }
        match paths::read(&self.path) {
            Ok(file) if is_named || (may_hold_launch(&file) && !is_baseline(file.text())) => {
                let is_worth_telling = |it: &Linted| {
                    it.holds_launch()
                        || !it.is_fully_checked()
                        || (is_named && !it.diagnostics.is_empty())
                };
                Checked {
                    linted: Some(self.linter.lint_file(&file)).filter(is_worth_telling),
                    trouble: None,
                }
            }
            Err(cause) if is_named || may_concern_spark(&self.path) => unreadable(&cause),
            _ => Checked::default(),
        }
    }
}

/// A baseline quotes settings, and is no launch. Its first field is its format.
fn is_baseline(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with("\"baseline\":"))
}
