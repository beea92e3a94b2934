//! A prompt, such as `$ ` or `me@host:~$ `, that was copied into a script with its command.
//!
//! Bash takes it for a program, fails, and never runs the rest of the line. Prompts in the
//! code blocks of a Markdown file are no mistake.
//!
//! Remove the prompt.

use crate::diagnostic::RuleId;
use crate::input::SourceProblem;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::PastedPrompt, Check::Source(check));

fn check(problem: &SourceProblem, out: &mut Findings) {
    super::report_with_repair(problem, "remove the prompts", out)
        .note("the line fails with `command not found`")
        .help("remove the prompt");
}
