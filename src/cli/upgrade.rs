//! `upgrade`: the patch that moves a launch to another Spark or plugin.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::Format;
use super::editing::Editing;
use super::options::{Surroundings, release};
use crate::catalogue::Version;
use crate::diagnostic::Safety;
use crate::launch::{Aim, Goal};

const EXAMPLES: &str = "\
Examples:
  rapids-submit upgrade submit.sh --spark-version 4.1.1
  rapids-submit upgrade submit.sh --plugin 25.04.0 --fix";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that holds the launch
    file: PathBuf,
    /// The release of the plugin to move to [default: its own if that fits, else the newest that does]
    #[arg(long, value_name = "V", value_parser = release)]
    plugin: Option<Version>,
    /// Apply the patch in place
    #[arg(long)]
    fix: bool,
    /// Print the patch and change nothing, which is the default
    #[arg(long)]
    diff: bool,
    /// Include fixes that change what the job does
    #[arg(long)]
    unsafe_fixes: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    surroundings: Surroundings,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    ensure!(
        args.plugin.is_some() || args.surroundings.names_spark(),
        "say what to move to, with --spark-version V or --plugin V"
    );
    args.surroundings.goal = Some(Goal { aim: Aim::Upgrade, plugin: args.plugin });
    args.surroundings.is_destination = true;
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    Editing { safety, writes: args.fix && !args.diff, format: args.format }
        .run(&args.surroundings, &args.file)
}
