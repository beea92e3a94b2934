//! Turns each command that a script runs into the launches that it starts.

use super::launcher;
use crate::input::platforms::Platforms;
use crate::input::python::{Run, SUBMIT_ARGS, may_make_session};
use crate::input::request::Request;
use crate::input::{Code, Context, Program, Reading, Start, Submission, Word};
use crate::source::Span;
use crate::syntax::Syntax;
use crate::syntax::python::Block;
use crate::syntax::shell::Invocation;

/// `received` is what the launcher gets, where a mistake makes that differ from what was meant.
pub fn read(
    commands: impl Iterator<Item = (Invocation, Option<Vec<Word>>)>,
    context: &Context,
) -> Reading {
    let mut platforms = Platforms::new(context, None);
    for (command, received) in commands {
        let before = platforms.reading.submissions.len();
        if launcher::is_client(&command.words) {
            platforms.cwd = command.cwd.clone();
            platforms.command(&command.words, &command.span);
            for launch in &mut platforms.reading.submissions[before..] {
                (launch.variables, launch.is_alternative) =
                    (command.variables.clone(), command.is_alternative);
            }
        } else if let Some(program) = launcher::program(&command.words) {
            platforms
                .reading
                .submissions
                .push(Submission { received, ..submission(program, command, context) });
        } else if let Some(found) = python(command, context) {
            platforms.reading.extend(found);
        }
    }
    platforms.reading
}

fn submission(program: Program, command: Invocation, context: &Context) -> Submission {
    let Invocation {
        mut words,
        env,
        variables,
        cwd,
        elsewhere,
        prepared_by,
        written,
        span,
        unchecked,
        is_alternative,
        ..
    } = command;
    let is_vendors =
        launcher::any_launcher(words[0].base_name()).is_some_and(|(_, is_vendors)| is_vendors);
    let launcher = words.remove(0);
    Submission {
        unseen: is_vendors.then(|| "a vendor's launcher may add settings".to_owned()),
        takes_other_options: is_vendors,
        launcher,
        env,
        variables,
        cwd,
        elsewhere,
        prepared_by,
        written,
        unchecked,
        is_alternative,
        ..Submission::new(program, Some(Syntax::Shell), span, words, context)
    }
}

/// The sessions of the program that Python runs, or else the options that any would get.
fn python(command: Invocation, context: &Context) -> Option<Reading> {
    let path = command.words[1..].iter().find(|word| !word.with_gaps().starts_with('-'));
    let path = path
        .and_then(|word| word.text.known())
        .filter(|it| it.ends_with(".py") && command.elsewhere.is_none());
    let file = path
        .zip(command.cwd.as_ref())
        .and_then(|(path, cwd)| context.read_file(&cwd.join(path)).ok());
    if let Some(file) = file.filter(|file| may_make_session(file.text())) {
        let run = Run {
            context,
            env: command.env,
            cwd: command.cwd,
            start: Start::Python,
            has_session: false,
        };
        let mut reading = Block::python(Span::whole(&file))
            .map_or_else(Reading::unparsed, |it| run.read(&[it], &mut |_, _| {}));
        for launch in &mut reading.submissions {
            (launch.prepared_by, launch.written) =
                (command.prepared_by.clone(), command.written.clone());
        }
        return Some(reading);
    }
    // One that the caller set is no mistake of this script.
    let line = command.env.get(SUBMIT_ARGS).filter(|line| line.span().is_some())?;
    let mut request = Request::default();
    request.line(line);
    let span = line.span()?;
    let launch = Submission {
        args: request.words,
        launcher: Word::of(line.hidden("pyspark's own launcher is used")),
        syntax: Some(Syntax::Literals),
        code: Code { start: Start::Untold, ..Code::default() },
        unseen: Some("the program may set more".to_owned()),
        span,
        ..submission(Program::SparkSubmit, command, context)
    };
    Some(Reading { submissions: vec![launch], ..Reading::default() })
}
