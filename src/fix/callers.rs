//! Checks an edit against the branches that only another caller's variables would switch on.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::arguments::{overrules_callers, same_words};
use super::draft::Draft;
use super::effect::{Effect, Part};
use super::{Checked, Editor};
use crate::diagnostic::{RuleId, Safety, Severity};
use crate::input::script::callers_variables;
use crate::launch::Launch;

const A_BRANCH: &str = "a branch that a caller's variable can switch on";
const OVERRULES_A_FILE: &str = "it would override a properties file that a caller chooses; pass --unsafe-fixes if that is meant";

impl Editor<'_> {
    /// `fixed` are the launches of `before` that the edits are meant for.
    pub(super) fn spare_callers(
        &self,
        before: &Draft,
        after: &Draft,
        fixed: &[&Launch],
        allowed: Safety,
    ) -> Result<(), String> {
        let [mut variables, left] =
            [before, after].map(|it| callers_variables(it.file.text(), self.context));
        if allowed == Safety::Safe
            && let Some(lost) = variables.difference(&left).next()
        {
            return Err(format!("the script would no longer heed `${lost}`"));
        }
        let spans = fixed
            .iter()
            .flat_map(|launch| &launch.submission.args)
            .filter_map(|word| word.span.as_ref());
        let sourced: HashMap<_, _> = spans.map(|span| (span.file.path(), &span.file)).collect();
        variables
            .extend(sourced.values().flat_map(|file| callers_variables(file.text(), self.context)));
        let [(old_context, was), (new_context, is)] =
            [before, after].map(|it| it.for_any_caller(&variables));
        if was.submissions.len() != is.submissions.len() {
            return Err(format!("it would also change {A_BRANCH}"));
        }
        let seen: HashMap<_, _> = before
            .reading
            .submissions
            .iter()
            .map(|it| (&it.span.range, None))
            .chain(fixed.iter().map(|launch| (&launch.submission.span.range, Some(*launch))))
            .collect();
        let touched = was
            .submissions
            .iter()
            .zip(&is.submissions)
            .filter(|(old, new)| !same_words(&old.args, &new.args));
        // A finding that the file's own launches have too is for a later fix to cure.
        let own_rules = LazyCell::new(|| {
            let findings = self.check_all(after).into_iter().flat_map(|it| it.diagnostics);
            HashSet::<_>::from_iter(findings.map(|found| found.rule))
        });
        for (old, new) in touched {
            let twin = seen.get(&old.span.range);
            let old = (self.check_launch)(old.clone(), old_context);
            let new = (self.check_launch)(new.clone(), new_context);
            if overrules_callers(&old.launch, &new.launch) {
                return Err("it would override options that a caller's variable can give".into());
            }
            if allowed == Safety::Safe && overrules_callers_file(&old.launch, &new.launch) {
                return Err(OVERRULES_A_FILE.into());
            }
            if let Some(rule) = gained_rules(&old, &new).find(|rule| !own_rules.contains(rule)) {
                return Err(format!("it would bring {rule} to {A_BRANCH}"));
            }
            let (effect, new) = (Effect::of(&old.launch), Effect::of(&new.launch));
            let changed = effect.differences(&new);
            let is_harmless = match twin {
                // Its own value of a setting must not give way to one that was made for its twin.
                Some(Some(twin)) => {
                    let meant = Effect::of(twin);
                    let is_own = |part: &&Part| {
                        effect.get(part).is_some_and(|own| {
                            meant.get(part).is_none()
                                || (own.known().is_some() && !effect.agrees_on(part, &meant))
                        })
                    };
                    !changed.iter().filter(|part| matches!(part, Part::Setting(_))).any(is_own)
                }
                // This command was checked with the variables as they are.
                Some(None) => true,
                None => false,
            };
            if (!is_harmless || new.burdens(&old.launch, &changed))
                && !self.asks_for(&old, before, &changed, &new, allowed)
            {
                return Err(format!("it would also change {A_BRANCH}"));
            }
        }
        Ok(())
    }
}

/// The rules that warn of `new`, or worse, and did not of `old`.
fn gained_rules<'a>(old: &'a Checked, new: &'a Checked) -> impl Iterator<Item = RuleId> + 'a {
    let rules = |it: &'a Checked| {
        let grave = it.diagnostics.iter().filter(|found| found.severity > Severity::Note);
        grave.map(|found| found.rule)
    };
    rules(new).filter(move |rule| !rules(old).any(|had| had == *rule))
}

/// An option beats a properties file wherever it stands.
fn overrules_callers_file(old: &Launch, new: &Launch) -> bool {
    let file = old.command.option("--properties-file").and_then(|it| it.value.as_ref());
    file.is_some_and(|file| file.known().is_none())
        && new.command.options.len() > old.command.options.len()
}
