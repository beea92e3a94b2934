//! Carries out the changes that rules ask for: on an argument list, or as edits to a file.
//!
//! Knows no rule: the caller says how a launch is checked. Only [`Revision::write`] touches a file.

mod arguments;
mod batch;
mod callers;
mod draft;
mod editor;
mod effect;
mod place;
mod revision;
mod settle;
pub mod spelling;

pub use arguments::{apply, is_for_code};
pub use editor::{Editor, Rewrite, Scope};
pub use revision::{Revision, revisions};
pub use settle::worsens;

use crate::diagnostic::{Diagnostic, Safety};
use crate::input::{Submission, Word};
use crate::launch::Launch;
use crate::secrets::Secrets;
use crate::source::Text;

/// A launch and what is wrong with it.
#[derive(Clone)]
pub struct Checked {
    pub launch: Launch,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Corrected {
    pub launch: Launch,
    /// The findings whose fixes were applied, in order.
    pub applied: Vec<Diagnostic>,
    pub remaining: Vec<Diagnostic>,
}

impl settle::State for Checked {
    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Applies every fix up to this grade to the arguments, checking again after each. None
/// brings a secret from a file into them.
pub fn correct(
    start: Checked,
    allowed: Safety,
    check: &dyn Fn(Submission) -> Checked,
    permits: &dyn Fn(&Diagnostic, &Launch, &Submission) -> bool,
) -> Corrected {
    let secrets = Secrets::of_launch(&start.launch);
    let joined = |words: &[Word]| Text::join(words.iter().map(|word| &word.text), " ").to_string();
    let given = joined(&start.launch.submission.args);
    let settled = settle::settle(start, allowed, |checked, found, fix| {
        let changed = apply(&checked.launch, &fix.changes).filter(|changed| {
            arguments::same_code(&checked.launch.submission, changed)
                && permits(found, &checked.launch, changed)
                && secrets.strays(&joined(&changed.args), &given).is_empty()
        });
        changed.map(check).ok_or_else(|| "no argument can make this change".to_owned())
    });
    let Checked { launch, diagnostics } = settled.state;
    Corrected { launch, applied: settled.applied, remaining: diagnostics }
}
