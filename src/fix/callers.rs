//! Checks an edit against the branches that only another caller's variables would switch on.

use std::collections::HashMap;

use super::Editor;
use super::arguments::{callers_options, same_words};
use super::draft::Draft;
use super::effect::{Effect, Part};
use crate::diagnostic::Safety;
use crate::input::script::callers_variables;
use crate::launch::Launch;

const HARMS_A_BRANCH: &str = "it would also change a branch that a caller's variable can switch on";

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
            return Err(HARMS_A_BRANCH.into());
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
        for (old, new) in touched {
            let twin = seen.get(&old.span.range);
            let old = (self.check_launch)(old.clone(), old_context);
            let new = (self.check_launch)(new.clone(), new_context).launch;
            if after_the_callers(&new) > after_the_callers(&old.launch) {
                return Err("it would override options that a caller's variable can give".into());
            }
            let (effect, new) = (Effect::of(&old.launch), Effect::of(&new));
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
                return Err(HARMS_A_BRANCH.into());
            }
        }
        Ok(())
    }
}

/// How many options follow those that a caller gives, and so beat them.
fn after_the_callers(launch: &Launch) -> usize {
    let Some(at) = callers_options(launch) else { return 0 };
    launch.command.options.iter().filter(|option| option.args.start > at).count()
}
