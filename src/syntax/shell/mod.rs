//! Works out what a bash script would run, without running it. Knows no Spark.
//!
//! `tree` turns text into a tree and `eval` follows one path through it. Where a condition is
//! unknown, `paths` picks an answer and later has the script evaluated again with the other.

mod arithmetic;
mod braces;
mod escapes;
mod eval;
mod explore;
mod facts;
mod filters;
mod invocation;
mod limits;
mod paths;
mod pattern;
mod printf;
mod quote;
mod state;
pub mod tree;

pub use eval::{SHELLS, glob_of, shell_options};
pub use explore::{environment_after, evaluate};
pub use invocation::{Evaluation, Invocation, Setup, Wanted};
pub use quote::{escape, quote};
pub use state::Field;
pub use tree::is_name_char;
