//! What a repository holds that nobody launches as it stands: examples to fill in, and tests' data.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Context, Reading, Submission, script};
use crate::diagnostic::{Chance, Doubt, RuleId};
use crate::source::{Span, Text};
use crate::spark::ConfFolder;
use crate::syntax::Syntax;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)/?\bpath/to\b|\byour[-_][\w-]*|:port\b|\b(?:change|replace)[-_]?me\b")
        .expect("the pattern is valid")
});

/// A whole value of a properties file, which `envsubst` or a shell fills in. In a path, a variable is
/// as often there in the hope that Spark will.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^\$\{?[A-Za-z_]\w*\}?[A-Za-z]{0,2}$").expect("the pattern is valid")
});

/// `test` alone is as often an environment that jobs are deployed to.
const TEST_FOLDERS: [&str; 5] = ["src/test", "test/resources", "tests", "testdata", "fixtures"];

/// For a file that was met in a folder. One that the user names is taken at its word.
pub fn mark(reading: &mut Reading, context: &Context) {
    let of_tests = |span: &Span| {
        let name = Path::new(span.file.name());
        let mut folders = name.strip_prefix(&context.cwd).unwrap_or(name).ancestors();
        // pytest finds its modules by name, in any folder.
        let file = name.file_name().unwrap_or_default().to_string_lossy();
        let is_tests = file.ends_with("_test.py")
            || (file.starts_with("test_") && file.ends_with(".py"))
            || folders.any(|folder| TEST_FOLDERS.iter().any(|it| folder.ends_with(it)));
        is_tests.then(|| Chance::Likely.that("it is only a test's data"))
    };
    for launch in &mut reading.submissions {
        launch.settings.iter_mut().for_each(|setting| forget(&VARIABLE, &mut setting.value));
        let words = launch.args.iter_mut().map(|word| &mut word.text);
        let settings = launch.settings.iter_mut().chain(&mut launch.code.settings);
        words.chain(settings.map(|it| &mut it.value)).for_each(|text| forget(&PLACEHOLDER, text));
        if launch.syntax != Some(Syntax::Shell) && launch.code.file.is_none() {
            launch.doubt = of_tests(&launch.span).or_else(|| of_stray_settings(launch));
        }
    }
    for problem in &mut reading.problems {
        if problem.rule == RuleId::UnfilledPlaceholder {
            problem.doubt = Some(Chance::Likely.that("whoever runs it fills that in first").into());
        } else if !script::KIND.has_name(Path::new(problem.span.file.name())) {
            problem.doubt = of_tests(&problem.span).map(Box::new).or(problem.doubt.take());
        }
    }
}

/// Spark finds its defaults by itself. Other settings reach it through code that we do not follow.
fn of_stray_settings(launch: &Submission) -> Option<Doubt> {
    let is_defaults = Path::new(launch.span.file.name()).ends_with(ConfFolder::DEFAULTS);
    (launch.is_partial && launch.host.platform.is_none() && !is_defaults)
        .then(|| Chance::Possible.that("no launch gives Spark these settings as they stand"))
}

fn forget(pattern: &Regex, text: &mut Text) {
    if pattern.is_match(text.with_gaps()) {
        *text = text.substituted(pattern, |_, it| Some(it.placeholder()));
    }
}
