//! What the wrapper may change: the settings of a launch that would otherwise fail.

use crate::diagnostic::{Change, Diagnostic, Safety, Severity};
use crate::fix::{self, Corrected};
use crate::input::{PYSPARK_SHELL, Program, Submission, Word};
use crate::launch::{Launch, Source};
use crate::lint::Linter;
use crate::spark::arguments;

/// The first `sites_words` arguments are those that the site's launcher adds.
pub fn correct(linter: &Linter, submission: &Submission, sites_words: usize) -> Corrected {
    // A warning that the config file raises to an error still does not fail the job.
    let mut linter = linter.clone();
    linter.levels.retain(|_, level| level.severity() != Some(Severity::Error));
    let permits = |found: &Diagnostic, launch: &Launch, changed: &Submission| {
        let [old, new] = [&launch.submission.args, &changed.args].map(|words| shapes(words));
        found.severity == Severity::Error
            && new.starts_with(&old[..sites_words])
            && not_sparks(&old, changed.program) == not_sparks(&new, changed.program)
            && found
                .fix
                .iter()
                .flat_map(|fix| &fix.changes)
                .all(|change| takes_effect(launch, change))
    };
    fix::correct(linter.check(submission.clone()), Safety::Safe, &|one| linter.check(one), &permits)
}

fn shapes(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.with_gaps()).collect()
}

/// The application's words, as spark-submit divides them, whatever was meant.
fn not_sparks<'a>(words: &[&'a str], program: Program) -> Vec<&'a str> {
    let mut others = arguments::walk(words)
        .filter(|(_, word)| word.is_none_or(|it| arguments::option_of(it).is_none()))
        .map(|(at, _)| at);
    match program {
        // Spark reads on past a shell's own options.
        Program::SparkShell | Program::SparkSql => {
            others.filter_map(|at| words.get(at)).copied().collect()
        }
        _ => others.next().and_then(|at| words.get(at..)).unwrap_or_default().to_vec(),
    }
}

/// Whether the change replaces only what we can see, and lasts.
fn takes_effect(launch: &Launch, change: &Change) -> bool {
    let Some(key) = change.key() else {
        return true;
    };
    let setting = launch.conf.get(key);
    let is_seen = setting.map_or(launch.conf.unseen().is_none(), |it| it.value.known().is_some());
    // PySpark passes the program's values as `--conf`, and sets them again once the JVM is up.
    let is_programs = launch.application().is_some_and(|it| it.with_gaps() == PYSPARK_SHELL)
        && setting.is_some_and(|it| matches!(it.source, Source::Option { name: "--conf", .. }));
    is_seen && !is_programs
}
