//! Takes one file towards a goal with lint's plan of fixes, for `upgrade` and `generate`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::options::Surroundings;
use super::{Format, target};
use crate::commands::generate::ensure_reached;
use crate::diagnostic::{Safety, Severity};
use crate::lint::{Plan, Run};
use crate::report::{self, FileReport};

pub struct Editing {
    pub safety: Safety,
    /// Otherwise it prints the patch.
    pub writes: bool,
    pub format: Format,
}

impl Editing {
    /// The findings, and the exit status, are those of the changed file.
    pub fn run(&self, surroundings: &Surroundings, path: &Path) -> Result<ExitCode> {
        let (setup, linted) = target::check_one_file(surroundings, path)?;
        target::refuse_obstacles(&linted)?;
        let mut run = Run::default();
        run.files.push((setup.linter.clone(), linted));
        let mut plan = Plan::new(&run, self.safety);
        if setup.linter.moves_to_gpus() {
            plan.rewrites.values().try_for_each(ensure_reached)?;
        }
        let mut files: Vec<_> = run.files.into_iter().map(|(_, it)| FileReport::from(it)).collect();
        let output = if self.writes {
            if let [trouble, ..] = &plan.save()[..] {
                bail!("{}", report::line(trouble));
            }
            report::describe_plan("fixed", &plan, &mut files);
            plan.piped()
        } else {
            Some(report::preview(&plan, &mut files))
        };
        report::check_again(&plan, std::slice::from_ref(&setup.linter), &mut files);
        let is_json = self.format == Format::Json;
        let findings = match is_json {
            true => report::document(&files, if self.writes { None } else { output.as_deref() })?,
            false => report::findings(&files) + &report::summary(&files),
        };
        if is_json && !(self.writes && output.is_some()) {
            report::print(&findings)?;
        } else {
            report::print_bytes(&output.unwrap_or_default())?;
            report::eprint(&findings);
        }
        let mut remaining = files[0].linted.diagnostics.iter();
        let falls_short = remaining.any(|it| {
            it.severity == Severity::Error || it.fix.as_ref().is_some_and(|fix| fix.is_asked_for)
        });
        Ok(u8::from(falls_short).into())
    }
}
