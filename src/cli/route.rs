//! Decides between a command and the wrapper, and tells our options from spark-submit's.

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::CommandFactory;

use super::{Cli, wrap};
use crate::input::Program;
use crate::report;
use crate::source::SourceFile;
use crate::spark::arguments;

pub enum Route {
    /// The words for clap, with any of spark-submit's arguments behind a `--`.
    Command(Vec<OsString>),
    Wrapper {
        program: Program,
        /// The name that we were called by, if it is a launcher's.
        alias: Option<String>,
        /// Our own options, taken from among the launcher's.
        own: Vec<OsString>,
        args: Vec<OsString>,
    },
}

pub fn route(words: Vec<OsString>) -> Result<Route> {
    let [name, args @ ..] = words.as_slice() else { return Ok(Route::Command(words)) };
    if let Some(program) = launcher(name) {
        let alias = Path::new(name).file_name().map(|name| name.display().to_string());
        return Ok(Route::Wrapper { program, alias, own: Vec::new(), args: args.to_vec() });
    }
    let Some(first) = args.first().map(|word| word.to_string_lossy()) else {
        return Ok(Route::Command(words));
    };
    if Program::ALL.iter().any(|program| program.name() == first) {
        bail!(
            "`{first}` is not a command\n  tip: leave it out, or run rapids-submit through a link \
             called {first}"
        );
    }
    // The wrapper seldom needs it.
    let cli = LazyCell::new(Cli::command);
    let command = |word: &str| if is_option(word) { None } else { cli.find_subcommand(word) };
    if let Some(command) = command(&first) {
        let takes_launch = matches!(command.get_name(), "lint" | "generate" | "which");
        let rest =
            if takes_launch { behind_dashes(command, &args[1..])? } else { args[1..].to_vec() };
        return Ok(Route::Command([&words[..2], &rest].concat()));
    }
    let is_ours = ["-h", "--help", "-V", "--version"].contains(&&*first);
    if is_ours || !(is_option(&first) || is_file_like(&args[0])) {
        return Ok(Route::Command(words));
    }
    let (own, args) = separate(&wrap::Args::command(), args, |_| true);
    if let Some(command) = before_launch(&args).find_map(|word| command(word.to_str()?)) {
        let command = command.get_name();
        bail!("options go after the command\n  tip: rapids-submit {command} {first} ...");
    }
    Ok(Route::Wrapper { program: Program::SparkSubmit, alias: None, own, args })
}

/// The launcher that a word such as `$SPARK_HOME/bin/pyspark` names.
pub fn launcher(word: &OsStr) -> Option<Program> {
    let name = Path::new(word).file_name()?.to_str()?;
    if name.starts_with("rapids") { None } else { crate::input::script::launcher_named(name) }
}

/// Where the command stands in `rapids-submit --format json lint`, which Spark would only refuse.
fn before_launch(args: &[OsString]) -> impl Iterator<Item = &OsString> {
    let is_value = |at: usize| at > 0 && is_option(&args[at - 1].to_string_lossy());
    let before = args.iter().enumerate().take_while(move |&(at, word)| {
        spark_values(&word.to_string_lossy()).is_none() && (is_value(at) || !is_file_like(word))
    });
    before.map(|(_, word)| word)
}

fn behind_dashes(command: &clap::Command, words: &[OsString]) -> Result<Vec<OsString>> {
    // A Python file with a session or a DAG in it, and no arguments, is a file to read.
    let is_program = |rest: &[OsString]| {
        let makes_session =
            |file: Arc<_>| crate::input::python::may_make_session(SourceFile::text(&file));
        rest.get(1).is_none_or(|next| own_values(command, &next.to_string_lossy()).is_some())
            && crate::lint::paths::read(Path::new(&rest[0])).is_ok_and(makes_session)
    };
    let starts_launch = |rest: &[OsString]| {
        let word = rest[0].to_string_lossy();
        word == "--"
            || spark_values(&word).is_some()
            || (command.get_name() == "generate"
                && arguments::looks_like_application(&word)
                && !is_program(rest))
            || (launcher(&rest[0]).is_some() && rest.len() > 1 && !Path::new(&rest[0]).is_file())
    };
    let (mut own, launch) = separate(command, words, starts_launch);
    ensure!(launch != ["--"], "`--` must be followed by spark-submit's arguments");
    if launch.first().is_some_and(|first| first != "--") {
        own.push("--".into());
        point_out_late_option(command, &launch);
    }
    Ok([own, launch].concat())
}

/// With no `--` to mark the launch, an option after the application may have been meant for us.
fn point_out_late_option(command: &clap::Command, launch: &[OsString]) {
    let late = (0..launch.len()).find(|&at| {
        let values = own_values(command, &launch[at].to_string_lossy());
        let option = values.and_then(|values| launch.get(at..=at + values));
        option.is_some_and(|words| {
            command.clone().no_binary_name(true).try_get_matches_from(words).is_ok()
        })
    });
    if let Some(at) = late {
        let text = format!(
            "`{}` follows the application, so it is the application's argument",
            launch[at].display()
        );
        report::say("note", &text);
    }
}

/// Splits `words` into those for `command` and those of a launch. As in spark-submit, every word
/// after the application is the application's.
fn separate(
    command: &clap::Command,
    mut words: &[OsString],
    starts_launch: impl Fn(&[OsString]) -> bool,
) -> (Vec<OsString>, Vec<OsString>) {
    let (mut own, mut launch) = (Vec::new(), Vec::new());
    while let Some(first) = words.first() {
        let word = first.to_string_lossy();
        let (list, values) = match own_values(command, &word) {
            Some(values) => (&mut own, values),
            None if launch.is_empty() && !starts_launch(words) => (&mut own, 0),
            None if launch.is_empty() && launcher(first).is_some() => (&mut launch, 0),
            None if word == "--" || !is_option(&word) => (&mut launch, words.len()),
            None => (&mut launch, spark_values(&word).unwrap_or(0)),
        };
        let (taken, rest) = words.split_at(words.len().min(values + 1));
        list.extend_from_slice(taken);
        words = rest;
    }
    (own, launch)
}

/// How many words follow one of our options; `None` when it is not ours.
fn own_values(command: &clap::Command, word: &str) -> Option<usize> {
    if command.get_name() != wrap::NAME && matches!(word, "-h" | "--help") {
        return Some(0);
    }
    let name = word.strip_prefix("--")?.split('=').next()?;
    let option = command.get_arguments().find(|option| option.get_long() == Some(name))?;
    Some(usize::from(option.get_action().takes_values() && !word.contains('=')))
}

fn spark_values(word: &str) -> Option<usize> {
    Some(arguments::width(word)? - 1)
}

/// A pasted dash counts, so that the check can say what is wrong with it.
fn is_option(word: &str) -> bool {
    word.starts_with(arguments::DASHES)
}

fn is_file_like(word: &OsStr) -> bool {
    word.to_string_lossy().contains(['/', '.', ':']) || Path::new(word).is_file()
}
