//! What a plan of fixes would do, or has done.

use std::sync::Arc;

use super::{FileReport, Patch, Secrets, eprint, fixed, remark, say};
use crate::diagnostic::Diagnostic;
use crate::lint::{Linter, Plan};

/// The patch. What it fixes goes to stderr.
pub fn preview(plan: &Plan, files: &mut [FileReport]) -> Vec<u8> {
    describe_plan("would fix", plan, files);
    let mut patch = Patch::default();
    for (index, revision) in plan.revisions.values() {
        patch.add(&revision.before, &revision.after, &files[*index].secrets);
    }
    if patch.is_altered {
        say(
            "note",
            "secrets or control characters are masked, so this patch may not apply; use --fix",
        );
    }
    patch.bytes
}

pub fn describe_plan(label: &str, plan: &Plan, files: &mut [FileReport]) {
    for (&index, rewrite) in &plan.rewrites {
        files[index].not_fixed = rewrite.skipped.iter().map(|(found, _)| found.clone()).collect();
        describe(label, &rewrite.applied, &rewrite.skipped, &files[index].secrets);
    }
}

/// Leaves in `files` what the plan fixes, and what remains.
pub fn check_again(plan: &Plan, linters: &[Arc<Linter>], files: &mut [FileReport]) {
    for (index, (file, linter)) in files.iter_mut().zip(linters).enumerate() {
        if let Some(linted) = plan.check_again(linter, &file.linted) {
            file.replace(linted);
        }
        if let Some(rewrite) = plan.rewrites.get(&index) {
            file.fixed.clone_from(&rewrite.applied);
        }
    }
}

/// Says on stderr what was fixed, and why the rest was not.
pub fn describe(
    label: &str,
    applied: &[Diagnostic],
    skipped: &[(Diagnostic, String)],
    secrets: &Secrets,
) {
    eprint(&fixed(label, applied, secrets));
    for (finding, why) in skipped {
        eprint(&remark(&format!("not fixed[{}]", finding.rule), why, secrets));
    }
}
