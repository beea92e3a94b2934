//! Tries one fix for each launch of a file at once, so that it is read once for all of them.
//!
//! Only the likeliest edit of each is tried, and it must touch no launch that did not ask for it.
//! What fails here is left to the editor's search.

use std::collections::BTreeMap;

use super::arguments::overrules_callers;
use super::draft::Draft;
use super::editor::repairs;
use super::effect::Effect;
use super::settle::{allowed_fix, remains, worsens};
use super::{Checked, Editor};
use crate::diagnostic::{Diagnostic, Edit, Safety, Severity};

/// A launch with more fixes than this has the rest made one by one.
const ROUNDS: usize = 16;

struct Job {
    found: Diagnostic,
    edits: Vec<Edit>,
    predicted: Effect,
}

/// By the index of the launch.
type Jobs = BTreeMap<usize, Job>;

impl Editor<'_> {
    pub(super) fn fix_together(
        &self,
        mut draft: Draft,
        allowed: Safety,
        applied: &mut Vec<Diagnostic>,
    ) -> Draft {
        if draft.reading.submissions.len() < 2 {
            return draft;
        }
        let mut all = self.check_all(&draft);
        for _ in 0..ROUNDS {
            let jobs = all.iter().enumerate().filter_map(|(index, checked)| {
                let fixable =
                    checked.diagnostics.iter().filter(|it| allowed_fix(it, allowed).is_some());
                let gravest = fixable.min_by_key(|it| std::cmp::Reverse(it.severity))?;
                Some((index, self.job(&draft, checked, gravest)?))
            });
            let mut jobs = jobs.collect();
            let Some(next) = self.together(&draft, &all, &mut jobs, allowed) else { break };
            // The branches of one command share a finding, which is fixed once.
            let mut found: Vec<_> = jobs.into_values().map(|job| job.found).collect();
            found.dedup_by(|a, b| (a.rule, &a.span, &a.message) == (b.rule, &b.span, &b.message));
            applied.extend(found);
            (draft, all) = next;
        }
        draft
    }

    /// The edits that fix each finding on its own. Each comes with the index of its launch.
    pub fn edits_of_each(
        &self,
        findings: &[(&Diagnostic, Option<usize>)],
    ) -> Vec<Option<Vec<Edit>>> {
        let draft = Draft::new(self.file, self.context);
        let all = self.check_all(&draft);
        let mut edits = vec![None; findings.len()];
        // Findings of one rule seldom undo each other, and often share an edit.
        let mut rounds = BTreeMap::<_, (Jobs, Vec<_>)>::new();
        let mut of_text = Vec::new();
        for (at, &(found, index)) in findings.iter().enumerate() {
            let (Some(index), Some(fix)) = (index, &found.fix) else {
                of_text.extend(found.fix.as_ref().map(|fix| (at, repairs(fix))));
                continue;
            };
            let Some(job) = all.get(index).and_then(|it| self.job(&draft, it, found)) else {
                continue;
            };
            let is_safe = fix.safety == Safety::Safe;
            let is_free = |turn: &usize| {
                rounds
                    .get(&(found.rule, is_safe, *turn))
                    .is_none_or(|(jobs, _)| !jobs.contains_key(&index))
            };
            let turn = (0..).find(is_free).unwrap_or_default();
            let (jobs, places) = rounds.entry((found.rule, is_safe, turn)).or_default();
            jobs.insert(index, job);
            places.push((at, index));
        }
        for ((_, is_safe, _), (mut jobs, places)) in rounds {
            let allowed = if is_safe { Safety::Safe } else { Safety::Unsafe };
            if self.together(&draft, &all, &mut jobs, allowed).is_some() {
                places
                    .into_iter()
                    .for_each(|(at, index)| edits[at] = jobs.remove(&index).map(|job| job.edits));
            }
        }
        let repairs: Vec<_> = of_text.iter().flat_map(|(_, edits)| edits.clone()).collect();
        if !repairs.is_empty() && self.repair(&draft, &repairs).is_ok() {
            of_text.into_iter().for_each(|(at, own)| edits[at] = Some(own));
        }
        let searched = |(edits, &(found, index)): (Option<_>, _)| {
            edits.or_else(|| self.edits(&draft, found, index))
        };
        edits.into_iter().zip(findings).map(searched).collect()
    }

    pub(super) fn check_all(&self, draft: &Draft) -> Vec<Checked> {
        (0..draft.reading.submissions.len()).map(|index| self.check(draft, index)).collect()
    }

    fn job(&self, draft: &Draft, checked: &Checked, found: &Diagnostic) -> Option<Job> {
        let (launch, fix) = (&checked.launch, found.fix.as_ref()?);
        let mut proposals = self.proposals(draft, launch, Some(found), fix).into_iter();
        let edits = proposals.find(|edits| self.objection(launch, Some(found), edits).is_none())?;
        Some(Job {
            found: found.clone(),
            edits,
            predicted: self.predict(launch, fix, &draft.context),
        })
    }

    /// Makes the edits, and once more without the jobs that went wrong. Leaves those that were done.
    fn together(
        &self,
        draft: &Draft,
        all: &[Checked],
        jobs: &mut Jobs,
        allowed: Safety,
    ) -> Option<(Draft, Vec<Checked>)> {
        for _ in 0..2 {
            let first = &all[*jobs.keys().next()?].launch;
            let mut edits: Vec<_> = jobs.values().flat_map(|job| job.edits.clone()).collect();
            edits.sort_by(|a, b| {
                (a.span.file.name(), a.span.range.start)
                    .cmp(&(b.span.file.name(), b.span.range.start))
            });
            edits.dedup();
            let next = draft.with(&edits, &self.homes(Some(first))).ok()?;
            if next.reading.submissions.len() != all.len()
                || next.reading.problems.len() > draft.reading.problems.len()
            {
                return None;
            }
            let checked = self.check_all(&next);
            let is_right = |index: &usize| {
                let (old, new) = (&all[*index], &checked[*index]);
                let effect = Effect::of(&new.launch);
                let Some(job) = jobs.get(index) else {
                    return Effect::of(&old.launch).differences(&effect).is_empty();
                };
                job.predicted.differences(&effect).is_empty()
                    && !overrules_callers(&old.launch, &new.launch)
                    && !remains(&job.found, &old.diagnostics, &new.diagnostics)
                    && !worsens(&old.diagnostics, &new.diagnostics, Severity::Error)
            };
            let wrong: Vec<_> = (0..all.len()).filter(|index| !is_right(index)).collect();
            if wrong.is_empty() {
                let fixed: Vec<_> = jobs.keys().map(|&index| &all[index].launch).collect();
                return self
                    .spare_callers(draft, &next, &fixed, allowed)
                    .ok()
                    .map(|()| (next, checked));
            }
            wrong.iter().for_each(|index| drop(jobs.remove(index)));
        }
        None
    }
}
