//! A file with some edits made in memory, read again as if they had been written.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::revision::{Revision, revisions};
use crate::diagnostic::Edit;
use crate::input::{self, Context, Reading};
use crate::source::{NOT_UTF8, SourceFile};

#[derive(Clone)]
pub struct Draft {
    pub file: Arc<SourceFile>,
    /// Its overlay holds every edited file.
    pub context: Context,
    pub reading: Rc<Reading>,
    pub revisions: Vec<Revision>,
    /// Read only when an edit has to be checked against it.
    for_any_caller: Rc<OnceCell<(Context, Reading)>>,
}

impl Draft {
    pub fn new(file: &Arc<SourceFile>, context: &Context) -> Self {
        let reading = Rc::new(input::read(file, context));
        Self {
            file: file.clone(),
            context: context.clone(),
            reading,
            revisions: Vec::new(),
            for_any_caller: Rc::default(),
        }
    }

    /// `homes` are Spark installations, whose files are never edited.
    pub fn with(&self, edits: &[Edit], homes: &[PathBuf]) -> Result<Self, String> {
        let mut next = Self { for_any_caller: Rc::default(), ..self.clone() };
        if edits.iter().any(|edit| edit.replacement.contains(NOT_UTF8)) {
            return Err("it would rewrite text that is not UTF-8".into());
        }
        for Revision { before, after } in revisions(edits).ok_or("its edits overlap")? {
            if before.path().is_some_and(|path| belongs_to_spark(path, homes)) {
                return Err(format!("{} is part of Spark's installation", before.name()));
            }
            next.record(before, after)?;
        }
        next.reading = Rc::new(input::read(&next.file, &next.context));
        Ok(next)
    }

    /// The file as it reads when nothing is known of these variables. Empty if there are none.
    pub fn for_any_caller(&self, variables: &BTreeSet<String>) -> &(Context, Reading) {
        self.for_any_caller.get_or_init(|| {
            let context =
                Context { unknown: variables.iter().cloned().collect(), ..self.context.clone() };
            let reading = if variables.is_empty() {
                Reading::default()
            } else {
                input::read(&self.file, &context)
            };
            (context, reading)
        })
    }

    fn record(&mut self, file: Arc<SourceFile>, after: Vec<u8>) -> Result<(), String> {
        let path = file.path().map(Path::to_owned);
        if Arc::ptr_eq(&file, &self.file) || (path.is_some() && file.path() == self.file.path()) {
            self.file = self.file.with_bytes(after.clone());
        } else if path.is_none() {
            return Err("the text to change is in no file".into());
        }
        self.context.overlay.extend(path.map(|path| (path, after.clone())));
        match self.revisions.iter_mut().find(|revision| revision.before.path() == file.path()) {
            Some(revision) => revision.after = after,
            None => self.revisions.push(Revision { before: file, after }),
        }
        Ok(())
    }
}

/// By the path as given and by where its symlinks lead. An installation that no launch names is
/// known by its `bin/spark-class`.
fn belongs_to_spark(path: &Path, homes: &[PathBuf]) -> bool {
    let homes: Vec<_> = homes.iter().filter_map(|home| home.canonicalize().ok()).collect();
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.into_iter().chain(path.canonicalize()).any(|path| {
        homes.iter().any(|home| path.starts_with(home))
            || path
                .ancestors()
                .any(|it| it.join("bin/spark-class").is_file() && it.join("jars").is_dir())
    })
}
