//! Fixes a file. An edit counts only once the edited text has been read again, gives the launch
//! what was predicted, and leaves every other launch and branch no worse.

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{overrules_callers, same_launch};
use super::draft::Draft;
use super::effect::{Effect, Part};
use super::place::Target;
use super::settle::{Settled, State, allowed_fix, settle, worsens};
use super::{Checked, Revision, apply};
use crate::diagnostic::{Change, Diagnostic, Edit, Fix, Safety, Severity};
use crate::input::script::copied_variable;
use crate::input::{Context, SourceProblem, Submission};
use crate::launch::Launch;
use crate::secrets::Secrets;
use crate::source::{SourceFile, Text};

const NO_PLACE: &str = "no place was found where it can be written; make the change by hand";
const OTHER_ARGUMENTS: &str = "no edit gives exactly the intended arguments; make it by hand";
const HARMS_ANOTHER: &str = "it would also change another launch or branch of this file";

pub struct Editor<'a> {
    pub file: &'a Arc<SourceFile>,
    pub context: &'a Context,
    pub check_launch: &'a dyn Fn(Submission, &Context) -> Checked,
    pub check_problem: &'a dyn Fn(&SourceProblem) -> Vec<Diagnostic>,
    pub scope: &'a Scope<'a>,
}

type Objection<'a> = dyn Fn(&Arc<SourceFile>, Option<&Diagnostic>) -> Option<String> + 'a;

/// What the caller of an edit knows beyond the one file.
pub struct Scope<'a> {
    /// Why a file must not be edited for this finding, or for a wish.
    pub objection: &'a Objection<'a>,
    /// Changes that no rule asks for, to be made once a launch's fixes are.
    pub wish: &'a dyn Fn(&Checked) -> Option<Fix>,
}

impl Scope<'_> {
    pub const ANY_FILE: Self = Self { objection: &|_, _| None, wish: &|_| None };

    /// The objection of a caller that may edit only its `own` file.
    pub fn only(own: &SourceFile, edited: &SourceFile) -> Option<String> {
        (edited.path() != own.path()).then(|| format!("it belongs in {}", edited.name()))
    }
}

pub struct Rewrite {
    /// The file itself, and any that it sources or names as its properties file.
    pub revisions: Vec<Revision>,
    pub applied: Vec<Diagnostic>,
    /// Findings whose fix could not be made, and why.
    pub skipped: Vec<(Diagnostic, String)>,
    /// Why each wish that is left could not be met.
    pub unmet: Vec<String>,
    /// Its overlay holds every edited file.
    pub context: Context,
}

/// A draft with the findings about its text.
struct Whole(Draft, Vec<Diagnostic>);

/// A draft with the launch that is being worked on.
struct Focus {
    draft: Draft,
    index: usize,
    checked: Checked,
}

/// What an edit does to the launches that it was not meant for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Spill {
    /// Nothing, or what their own fixes ask for.
    Welcome,
    /// Another branch of the same command gains a setting that does it no harm.
    Harmless,
    Harmful,
}

impl State for Whole {
    fn diagnostics(&self) -> &[Diagnostic] {
        &self.1
    }
}

impl State for Focus {
    fn diagnostics(&self) -> &[Diagnostic] {
        &self.checked.diagnostics
    }
}

impl Editor<'_> {
    /// Repairs the text first, since that decides what the launches are. Writes nothing.
    pub fn rewrite(&self, allowed: Safety) -> Rewrite {
        let start = self.whole(Draft::new(self.file, self.context));
        let (start, mut applied) =
            self.repair_at_once(&start, allowed).unwrap_or((start, Vec::new()));
        let Settled { state: Whole(mut draft, _), applied: singly, mut skipped } =
            settle(start, allowed, |whole, _, fix| {
                Ok(self.whole(self.repair(&whole.0, &repairs(fix))?))
            });
        applied.extend(singly);
        draft = self.fix_together(draft, allowed, &mut applied);
        let mut unmet = Vec::new();
        let mut cure = |focus| {
            let settled = settle(focus, allowed, |focus, found, fix| {
                Ok(self.edit(focus, Some(found), fix, allowed)?.1)
            });
            applied.extend(settled.applied);
            skipped.extend(settled.skipped);
            settled.state
        };
        for index in 0..draft.reading.submissions.len() {
            let mut focus = cure(self.focus(draft, index));
            match (self.scope.wish)(&focus.checked)
                .map(|fix| self.edit(&focus, None, &fix, allowed))
            {
                Some(Ok((_, granted))) => focus = cure(granted),
                Some(Err(why)) => {
                    unmet.push(format!("{}: {why}", focus.checked.launch.submission.span))
                }
                None => {}
            }
            draft = focus.draft;
        }
        let Draft { context, mut revisions, .. } = draft;
        revisions.retain(|revision| revision.after != revision.before.bytes());
        // The branches of one command fail alike.
        skipped.dedup_by(|a, b| a.0.rule == b.0.rule && a.0.span == b.0.span && a.1 == b.1);
        Rewrite { revisions, applied, skipped, unmet, context }
    }

    /// The edits that fix one finding, about the launch at `index` or else about the file's text.
    pub(super) fn edits(
        &self,
        draft: &Draft,
        found: &Diagnostic,
        index: Option<usize>,
    ) -> Option<Vec<Edit>> {
        let fix = found.fix.as_ref()?;
        let Some(index) = index else {
            return Some(repairs(fix)).filter(|edits| self.repair(draft, edits).is_ok());
        };
        Some(self.edit(&self.focus(draft.clone(), index), Some(found), fix, fix.safety).ok()?.0)
    }

    fn whole(&self, draft: Draft) -> Whole {
        let diagnostics = draft.reading.problems.iter().flat_map(self.check_problem).collect();
        Whole(draft, diagnostics)
    }

    fn focus(&self, draft: Draft, index: usize) -> Focus {
        Focus { checked: self.check(&draft, index), draft, index }
    }

    pub(super) fn check(&self, draft: &Draft, index: usize) -> Checked {
        (self.check_launch)(draft.reading.submissions[index].clone(), &draft.context)
    }

    /// Usually no repair is in another's way, and the file need not be read again for each.
    fn repair_at_once(&self, whole: &Whole, allowed: Safety) -> Option<(Whole, Vec<Diagnostic>)> {
        let Whole(draft, found) = whole;
        let fixes = found.iter().filter_map(|it| allowed_fix(it, allowed));
        let edits: Vec<_> = fixes.flat_map(repairs).collect();
        let (cured, left): (Vec<_>, Vec<_>) =
            found.iter().cloned().partition(|it| allowed_fix(it, allowed).is_some());
        cured.first()?;
        let repaired = self.whole(self.repair(draft, &edits).ok()?);
        (!worsens(&left, &repaired.1, Severity::Note)).then_some((repaired, cured))
    }

    pub(super) fn repair(&self, draft: &Draft, edits: &[Edit]) -> Result<Draft, String> {
        let first = draft.reading.submissions.first().map(|_| self.check(draft, 0).launch);
        let repaired = draft.with(edits, &self.homes(first.as_ref()))?;
        if repaired.reading.submissions.len() < draft.reading.submissions.len() {
            return Err("a launch would be lost".into());
        }
        Ok(repaired)
    }

    pub(super) fn homes(&self, launch: Option<&Launch>) -> Vec<PathBuf> {
        let named = self.context.env.get("SPARK_HOME").filter(|home| !home.is_empty());
        let used = launch.and_then(|launch| launch.spark.home.clone());
        named.map(|home| self.context.cwd.join(home)).into_iter().chain(used).collect()
    }

    /// The first proposal that passes, preferring one that touches no other branch.
    fn edit(
        &self,
        focus: &Focus,
        found: Option<&Diagnostic>,
        fix: &Fix,
        allowed: Safety,
    ) -> Result<(Vec<Edit>, Focus), String> {
        let launch = &focus.checked.launch;
        let predicted = self.predict(launch, fix, &focus.draft.context);
        let (mut second_best, mut refusal) = (None, None);
        for edits in self.proposals(&focus.draft, launch, found, fix) {
            let tried = self
                .objection(launch, found, &edits)
                .map_or_else(|| self.attempt(focus, &edits, &predicted, allowed), Err);
            match tried.map(|next| (self.spill(focus, &next, fix, allowed), next)) {
                Ok((Spill::Welcome, next)) => return Ok((edits, next)),
                Ok((Spill::Harmless, next)) => drop(second_best.get_or_insert((edits, next))),
                Ok((Spill::Harmful, _)) => refusal = Some(HARMS_ANOTHER.to_owned()),
                Err(why) => drop(refusal.get_or_insert(why)),
            }
        }
        second_best.ok_or_else(|| refusal.unwrap_or_else(|| NO_PLACE.to_owned()))
    }

    pub(super) fn proposals(
        &self,
        draft: &Draft,
        launch: &Launch,
        found: Option<&Diagnostic>,
        fix: &Fix,
    ) -> Vec<Vec<Edit>> {
        let cause = found.and_then(|found| found.span.as_ref());
        Target { launch, submissions: &draft.reading.submissions, cause, folder: &self.context.cwd }
            .proposals(fix)
    }

    /// What can be held against the edits without reading the file again.
    pub(super) fn objection(
        &self,
        launch: &Launch,
        found: Option<&Diagnostic>,
        edits: &[Edit],
    ) -> Option<String> {
        let secrets = Secrets::of_launch(launch);
        edits.iter().find_map(|Edit { span, replacement }| {
            let (text, name) = (span.file.text(), span.file.name());
            if !secrets.strays(replacement, text).is_empty() {
                return Some(format!("it would copy a secret into {name}"));
            }
            match copied_variable(replacement, text, self.context) {
                Some(variable) => Some(format!("it would copy your own `${variable}` into {name}")),
                None => (self.scope.objection)(&span.file, found),
            }
        })
    }

    fn attempt(
        &self,
        focus: &Focus,
        edits: &[Edit],
        predicted: &Effect,
        allowed: Safety,
    ) -> Result<Focus, String> {
        let (launch, was) = (&focus.checked.launch, &focus.draft.reading);
        let draft = focus.draft.with(edits, &self.homes(Some(launch)))?;
        let is = &draft.reading;
        if is.submissions.len() != was.submissions.len() || is.problems.len() > was.problems.len() {
            return Err(OTHER_ARGUMENTS.into());
        }
        let next = self.focus(draft, focus.index);
        let (before, after) = (Effect::of(launch), Effect::of(&next.checked.launch));
        let is_made = before.differences(predicted).iter().all(|it| after.agrees_on(it, predicted));
        // One variable may feed two settings that have a finding each.
        let extra = predicted.differences(&after);
        if is_made && self.asks_for(&focus.checked, &focus.draft, &extra, &after, allowed) {
            self.spare_callers(&focus.draft, &next.draft, &[launch], allowed)?;
            return Ok(next);
        }
        Err(OTHER_ARGUMENTS.into())
    }

    /// The effect of the launch once it has been fixed.
    pub(super) fn predict(&self, launch: &Launch, fix: &Fix, context: &Context) -> Effect {
        let fixed = apply(launch, &fix.changes).map(|it| (self.check_launch)(it, context).launch);
        let mut effect = Effect::of(fixed.as_ref().unwrap_or(launch));
        for change in &fix.changes {
            if let Change::Unset { key } | Change::Rename { from: key, .. } = change {
                effect.unset(key);
            }
        }
        effect
    }

    /// Whether the launch's own fixes would give each of these parts the value it has in `after`.
    pub(super) fn asks_for(
        &self,
        checked: &Checked,
        draft: &Draft,
        parts: &[&Part],
        after: &Effect,
        allowed: Safety,
    ) -> bool {
        let fixes = checked.diagnostics.iter().filter_map(|found| allowed_fix(found, allowed));
        let wishes = fixes.map(|fix| self.predict(&checked.launch, fix, &draft.context));
        parts.is_empty() || {
            let wishes: Vec<_> = wishes.collect();
            parts.iter().all(|part| wishes.iter().any(|wish| wish.agrees_on(part, after)))
        }
    }

    fn spill(&self, before: &Focus, after: &Focus, fix: &Fix, allowed: Safety) -> Spill {
        let (was, is) = (&before.draft.reading.submissions, &after.draft.reading.submissions);
        let other_files_changed =
            after.draft.revisions.iter().any(|revision| revision.before.path() != self.file.path());
        let is_touched = |&index: &usize| {
            index != before.index && (other_files_changed || !same_launch(&was[index], &is[index]))
        };
        let spills = (0..was.len()).filter(is_touched).map(|index| {
            let (old, new) = (self.check(&before.draft, index), self.check(&after.draft, index));
            let (old_effect, new_effect) = (Effect::of(&old.launch), Effect::of(&new.launch));
            let changed = old_effect.differences(&new_effect);
            let only_gains =
                |part: &&Part| matches!(part, Part::Setting(_)) && old_effect.get(part).is_none();
            let is_worse = worsens(&old.diagnostics, &new.diagnostics, Severity::Warning);
            if (is_worse && !fix.is_asked_for) || overrules_callers(&old.launch, &new.launch) {
                Spill::Harmful
            } else if self.asks_for(&old, &before.draft, &changed, &new_effect, allowed) {
                Spill::Welcome
            } else if was[index].span == was[before.index].span
                && !is_worse
                && changed.iter().all(only_gains)
                && !borrows(&old.launch, &new_effect, fix)
                && !new_effect.burdens(&old.launch, &changed)
            {
                Spill::Harmless
            } else {
                Spill::Harmful
            }
        });
        spills.max().unwrap_or(Spill::Welcome)
    }
}

pub(super) fn repairs(fix: &Fix) -> Vec<Edit> {
    let edits = fix.changes.iter().filter_map(|change| match change {
        Change::Edit(edit) => Some(edit.clone()),
        _ => None,
    });
    edits.collect()
}

/// Whether a branch would be given text that only the fixed one had, such as the path of its jar.
fn borrows(branch: &Launch, gained: &Effect, fix: &Fix) -> bool {
    let own: Vec<&Text> = branch.conf.iter().map(|(_, setting)| &setting.value).collect();
    fix.changes.iter().any(|change| {
        let Change::Set { key, value } = change else { return false };
        let Some(given) = gained.get(&Part::Setting(key.clone())) else { return false };
        let is_from_launch =
            |item: &Text| item.span().is_some() || item.with_gaps().starts_with('/');
        let mut items = value.split(':').into_iter().flat_map(|item| item.split(','));
        items.any(|item| {
            let name = item.with_gaps().rsplit('/').next().unwrap_or_default();
            is_from_launch(&item)
                && given.with_gaps().contains(item.with_gaps())
                && !own.iter().any(|value| mentions(value, item.with_gaps(), name))
        })
    })
}

/// A relative path is mentioned by the absolute one that it became.
fn mentions(list: &Text, path: &str, file_name: &str) -> bool {
    let items = list.with_gaps().split([':', ',']).map(|item| item.trim_start_matches("./"));
    items.filter(|item| item.ends_with(file_name)).any(|item| path.ends_with(item))
}
