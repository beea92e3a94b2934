//! A script with Windows (CRLF) line ends.
//!
//! To bash a carriage return is an ordinary character. It spoils the `#!` line, keeps a backslash
//! from continuing its line, and sticks to the last word of each line, so that a jar or a setting
//! gets a name that nothing matches.
//!
//! Save the file with LF line ends. `*.sh text eol=lf` in `.gitattributes` keeps git from bringing
//! the others back.

use crate::diagnostic::RuleId;
use crate::input::SourceProblem;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::CrlfLineEnds, Check::Source(check));

fn check(problem: &SourceProblem, out: &mut Findings) {
    super::report_with_repair(problem, "change the line ends to LF", out)
        .note("a backslash no longer continues its line, and the last word of each line gains a character")
        .help("save the file with LF line ends, for example with `dos2unix`");
}
