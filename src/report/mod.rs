//! Everything that is shown to a person or a program. Knows no rule and decides no exit status.
//!
//! Text from scripts, jars and logs is untrusted: it passes through [`Secrets`], and then through
//! [`line`], [`block`] or [`json`], before it is printed.

mod baseline;
mod diff;
mod fixes;
mod github;
mod human;
mod json;
mod launches;
mod mask;
mod output;
mod sarif;

mod visible;

pub use baseline::Baseline;
pub use diff::Patch;
pub use fixes::{check_again, describe, describe_plan, preview};
pub use github::annotations;
pub use human::{diagnostics, fixed, remark, unchecked};
pub use json::{Finding, json, masked_json};
pub use launches::{FileReport, concise, document, findings, summary, tally, unchecked_parts};
pub use output::{eprint, print, print_bytes, save};
pub use sarif::sarif;
pub use visible::{block, line};

pub use crate::secrets::Secrets;

/// Prints a line of the form `label: text` on stderr, about no launch in particular.
pub fn say(label: &str, text: &str) {
    eprint(&remark(label, text, &Secrets::default()));
}

/// Text of several lines, about no launch in particular, made safe to print.
pub fn shown(text: &str) -> String {
    Secrets::default().block(text)
}

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with("ch") => format!("{number} {noun}es"),
        _ if let Some(stem) = noun.strip_suffix("ry") => format!("{number} {stem}ries"),
        _ => format!("{number} {noun}s"),
    }
}
