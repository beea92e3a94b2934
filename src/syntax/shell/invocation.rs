//! What an evaluation is given, and the commands that it finds.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::limits;
use super::state::{Field, State};
use super::tree::{Patch, Problem};
use crate::source::{Identity, SourceFile, Span, Text};

pub struct Setup<'a> {
    pub file: &'a Arc<SourceFile>,
    pub env: BTreeMap<String, Text>,
    /// A variable that `env` lacks is known to be unset.
    pub env_is_complete: bool,
    /// `$1` and onwards; `None` leaves them unknown.
    pub args: Option<&'a [String]>,
    pub cwd: Option<&'a Path>,
    /// The script will run on this machine, so a file that is absent here is absent.
    pub runs_here: bool,
    /// The code is in a document, which may expect its reader to change folders between commands.
    pub may_change_folder: bool,
    /// Contents to read in place of these files.
    pub overlay: &'a BTreeMap<PathBuf, Vec<u8>>,
    /// For the files that the script sources.
    pub patches: &'a [Patch],
    pub wanted: Wanted,
}

#[derive(Clone, Copy)]
pub struct Wanted {
    /// Whether these words run a command that should be reported.
    pub command: fn(&[Field]) -> bool,
    /// Whether two such commands differ if this environment variable does.
    pub variable: fn(&str) -> bool,
}

/// One form of a wanted command.
#[derive(Clone)]
pub struct Invocation {
    /// Never empty: the first names the program.
    pub words: Vec<Field>,
    pub env: BTreeMap<String, Text>,
    /// The plain variables that the script had set, on every path that leads here.
    pub variables: BTreeMap<String, Text>,
    pub cwd: Option<PathBuf>,
    /// Why its files are not this machine's, as a clause.
    pub elsewhere: Option<String>,
    /// An earlier command that may make files, such as "`wget` on line 4".
    pub prepared_by: Option<String>,
    /// The paths that earlier commands may write to.
    pub written: Vec<Text>,
    pub span: Span,
    /// The calls that lead to it, outermost first.
    pub callers: Vec<Span>,
    /// The first path that reaches a wanted command does not reach this one.
    pub is_alternative: bool,
    pub unchecked: Vec<String>,
}

#[derive(Default)]
pub struct Evaluation {
    pub invocations: Vec<Invocation>,
    /// The limits that were reached.
    pub unchecked: Vec<String>,
    pub sourced: Vec<Arc<SourceFile>>,
    pub problems: Vec<Problem>,
}

/// The wanted commands of all paths, each form once.
#[derive(Default)]
pub(super) struct Found {
    pub invocations: Vec<Invocation>,
    numbers: HashMap<Identity, usize>,
    forms: HashMap<(usize, usize), usize>,
    pub most_forms: usize,
    pub first_path_is_done: bool,
    /// The number of each command, in the order in which they were reached.
    order: Vec<usize>,
}

impl Found {
    /// Gives the number of a form that was found before.
    pub fn repeat(&mut self, form: Identity, state: &State) -> Option<usize> {
        let number = *self.numbers.get(&form)?;
        self.invocations[number].variables.retain(|name, text| {
            state.own_variable(name).map(Text::with_gaps) == Some(text.with_gaps())
        });
        self.order.push(number);
        Some(number)
    }

    /// Gives the new form's number, or `None` when its command has too many already.
    pub fn add(&mut self, form: Identity, new: Invocation) -> Option<usize> {
        let forms = self.forms.entry((new.span.range.start, new.span.range.end)).or_default();
        if *forms == limits::FORMS {
            return None;
        }
        *forms += 1;
        self.most_forms = self.most_forms.max(*forms);
        let number = self.invocations.len();
        self.numbers.insert(form, number);
        self.invocations.push(Invocation { is_alternative: self.first_path_is_done, ..new });
        self.order.push(number);
        Some(number)
    }

    /// With `exact`, the commands as bash would run them, repeats included. Otherwise each once,
    /// in the order of the script.
    pub fn into_list(mut self, exact: bool) -> Vec<Invocation> {
        if exact && self.order.len() <= self.invocations.len() + limits::FORMS {
            return self.order.iter().map(|&number| self.invocations[number].clone()).collect();
        }
        self.invocations.sort_by_key(|it| it.callers.first().unwrap_or(&it.span).range.start);
        self.invocations
    }
}
