//! `versions`: the plugin and the libraries that fit.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::options::Surroundings;
use super::{Format, target};
use crate::commands::versions::Answer;
use crate::report::{self, Secrets};

const EXAMPLES: &str = "\
Examples:
  rapids-submit versions --spark-version 3.5.5 --gpu T4 --driver 535
  rapids-submit versions --platform dataproc-2.2
  rapids-submit versions submit.sh";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that holds a launch [default: this machine's Spark, or the options]
    file: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    surroundings: Surroundings,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    args.surroundings.is_destination = true;
    // With no file, an empty launch finds Spark just as any other would.
    let (_, linted) =
        target::check(&args.surroundings, args.file.as_deref(), &["--version".into()])?;
    let answer = Answer::of(linted.launches().next().context("no Spark launch found")?);
    let secrets = Secrets::of(&linted);
    report::print(&match args.format {
        Format::Json => report::masked_json(&answer, &secrets)?,
        Format::Human => secrets.block(&answer.describe()),
    })?;
    Ok(u8::from(!answer.is_found()).into())
}
