//! A blank or a comment after the backslash that should continue a launch.
//!
//! A backslash continues a command only as the last character of its line. Before a space it quotes
//! that space, so Spark gets a stray argument, the command ends, and bash tries to run the next
//! line as a program. A command that was pasted as one line, backslashes and all, fails the same
//! way.
//!
//! Remove what follows the backslash. The fix moves a comment to the line above the command.

use crate::diagnostic::RuleId;
use crate::input::SourceProblem;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::BlankAfterBackslash, Check::Source(check));

fn check(problem: &SourceProblem, out: &mut Findings) {
    super::report_with_repair(problem, "remove the stray text at the backslash", out)
        .note("Spark gets a stray space in place of the rest, and bash runs any next line as a program")
        .help("end the line with the backslash; comments go above the command");
}
