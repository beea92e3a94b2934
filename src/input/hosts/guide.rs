//! The code blocks of a guide: its shell blocks as one session, and each other block by itself.

use std::ops::Range;
use std::sync::Arc;

use super::dockerfile;
use crate::diagnostic::RuleId;
use crate::input::kind::names_launcher;
use crate::input::manifest::names_application;
use crate::input::python::{Run, may_make_session};
use crate::input::script::after_prompt;
use crate::input::{Context, Reading, SourceProblem, Word, document, loose, script};
use crate::source::{SourceFile, Span};
use crate::syntax::python;

const SHELL_LANGUAGES: [&str; 12] = [
    "",
    "bash",
    "console",
    "ksh",
    "sh",
    "shell",
    "shell-script",
    "shell-session",
    "shellscript",
    "terminal",
    "zsh",
    // IntelliJ completes an empty label to `$xslt`.
    "xslt",
];
const LOG_LANGUAGES: [&str; 3] = ["log", "diff", "output"];

pub struct Block {
    pub language: String,
    pub range: Range<usize>,
    /// Its lines start with the `>` of a block quote, which the shell would take for a redirection.
    pub quoted: bool,
}

pub fn may_hold_launch(text: &str) -> bool {
    names_launcher(text)
        || document::may_hold_launch(text)
        || may_make_session(text)
        || script::names_client(text)
}

pub fn read(file: &Arc<SourceFile>, blocks: Vec<Block>, context: &Context) -> Reading {
    let mut reading = Reading::default();
    let (mut commands, mut shell_blocks) = (Vec::new(), Vec::new());
    for block in &blocks {
        let span = Span::new(file, block.range.clone());
        let is_shell = SHELL_LANGUAGES.contains(&block.language.as_str());
        let is_manifest = matches!(block.language.as_str(), "" | "yaml" | "yml")
            && names_application(span.text());
        if block.quoted {
            if is_manifest || (is_shell && names_launcher(span.text())) {
                let why = "a code block of several lines inside a block quote is not read";
                reading.unchecked.push(format!("{span}: {why}; move it out of the quote"));
            }
        } else if is_manifest {
            let found = document::read(&span, context);
            reading.submissions.extend(found.submissions);
            let is_abridged = span.text().split_whitespace().any(is_ellipsis);
            reading.problems.extend(
                found
                    .problems
                    .into_iter()
                    .filter(|problem| !is_abridged || problem.rule != RuleId::InvalidManifest),
            );
        } else if let Some(found) = read_alone(&block.language, &span, context) {
            // An example is often abridged, so one that does not parse is no concern.
            reading.submissions.extend(found.submissions);
            reading.problems.extend(found.problems);
        } else if is_shell && is_for_windows(span.text()) {
            if names_launcher(span.text()) {
                reading
                    .unchecked
                    .push(format!("{span}: a command for PowerShell or cmd.exe is not read"));
            }
        } else if is_shell {
            commands.extend(typed_commands(&span));
            shell_blocks.push(span);
        }
    }

    let mut session = script::read_blocks(file, &commands, context);
    let is_fragment = |span: &Span| span.text().split_whitespace().next().is_some_and(is_ellipsis);
    session.submissions.retain(|submission| !is_fragment(&submission.span));
    session.submissions.iter_mut().flat_map(|it| &mut it.args).for_each(hide_ellipsis);
    // A block with no launch may be a log or another language, and an abridged one is not meant
    // to be run as it is.
    shell_blocks.retain(|block| {
        let launches = session.submissions.iter().any(|it| block.contains(&it.span));
        (launches || block.text().lines().any(starts_with_launcher))
            && !block.text().split_whitespace().any(is_ellipsis)
    });
    session.problems.retain(|it| {
        shell_blocks.iter().any(|block| block.contains(&it.span)) && !is_for_the_reader(it)
    });

    reading.problems.extend(session.problems);
    reading.unchecked.extend(session.unchecked);
    reading.submissions.extend(session.submissions);
    for block in blocks
        .iter()
        .filter(|block| !block.quoted && !LOG_LANGUAGES.contains(&block.language.as_str()))
    {
        loose::add_if_empty(&Span::new(file, block.range.clone()), &mut reading, context);
    }
    reading.submissions.iter_mut().for_each(|submission| submission.is_guide = true);
    reading.submissions.sort_by_key(|submission| submission.span.range.start);
    reading
}

/// `None` for a block that is in none of these languages, and may be shell code.
fn read_alone(language: &str, block: &Span, context: &Context) -> Option<Reading> {
    let text = block.text();
    match language {
        "python" | "py" | "python3" | "ipython" | "" if may_make_session(text) => Some(
            Run::untold(context)
                .read(&[python::Block::python(block.clone()).ok()?], &mut |_, _| {}),
        )
        .filter(|found| !found.submissions.is_empty()),
        "yaml" | "yml" | "json" => {
            document::may_hold_launch(text).then(|| document::read(block, context))
        }
        "" if text.trim_start().starts_with(['{', '[']) && document::may_hold_launch(text) => {
            Some(document::read(block, context))
        }
        "dockerfile" | "docker" => Some(dockerfile::read(block, context)),
        _ => None,
    }
}

fn starts_with_launcher(line: &str) -> bool {
    script::starts_with_launcher(after_prompt(line).unwrap_or(line))
}

/// A synopsis or a prompt, as in `spark-sql (default)>`; or further options, set apart to choose from.
fn is_for_the_reader(problem: &SourceProblem) -> bool {
    let text = problem.span.file.text();
    let at = script::line_at(text, problem.span.range.start);
    let (next, line) = (text[at.start..].lines().nth(1), &text[at]);
    match problem.rule {
        RuleId::ShellSyntax => line.contains(" (") || line.contains(['<', '>']),
        RuleId::MissingBackslash => {
            let is_set_apart = next.is_some_and(|it| it.trim().is_empty());
            line.trim_start().starts_with('<') || (is_set_apart && !line.trim_end().ends_with('\\'))
        }
        _ => false,
    }
}

/// They continue a line with a backquote or a caret.
fn is_for_windows(block: &str) -> bool {
    block.lines().any(|line| [" `", " ^"].iter().any(|end| line.trim_end().ends_with(end)))
}

fn is_ellipsis(word: &str) -> bool {
    let dots = word.trim_matches(['[', ']', '-', '(', ')']);
    dots == "…" || (dots.len() >= 3 && dots.bytes().all(|byte| byte == b'.'))
}

fn hide_ellipsis(word: &mut Word) {
    if is_ellipsis(word.text.with_gaps()) {
        (word.text, word.may_split) =
            (word.text.hidden("the document leaves something out here"), true);
    }
}

/// What is typed in a block: all of it, or, in a transcript, what follows each prompt.
fn typed_commands(block: &Span) -> Vec<Range<usize>> {
    let lines = || block.text().split_inclusive('\n');
    if !lines().any(|line| after_prompt(line).is_some()) {
        return vec![block.range.clone()];
    }
    let mut commands: Vec<Range<usize>> = Vec::new();
    let (mut end, mut typing, mut continued) = (block.range.start, false, false);
    for line in lines() {
        end += line.len();
        let body = line.trim_start();
        // An option on a line of its own is no output: the line before it lost its backslash.
        let goes_on = continued || body.starts_with("--");
        match (after_prompt(body), commands.last_mut()) {
            (None, Some(command)) if typing && goes_on => command.end = end,
            (None, _) => typing = false,
            (Some(command), _) => {
                commands.push(end - command.len()..end);
                typing = true;
            }
        }
        continued = line.trim_end().ends_with(['\\', '|', '(']) || body.starts_with("--");
    }
    commands
}
