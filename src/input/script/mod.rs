//! Finds the launches in a shell script, and the mistakes in how they are written.
//!
//! A script is evaluated as bash would read it. If something in it looks like a mistake, it is
//! evaluated again as if that were repaired, and the mistakes that change a launch are reported.

mod callers;
mod candidate;
mod commands;
mod continuation;
mod launcher;
mod layout;
mod pasted;
mod site_launcher;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use callers::{callers_variables, copied_variable};
use candidate::{Kind, RepairCandidate};
pub use launcher::{any_launcher, named as launcher_named};
use layout::Layout;
pub(super) use layout::line_at;
pub(super) use pasted::after_prompt;
pub use site_launcher::through_launchers;

use super::kind::{self, names_launcher};
use super::python::SUBMIT_ARGS;
use super::{Context, Reading, SourceProblem, loose};
use crate::diagnostic::RuleId;
use crate::source::{OnDisk, SourceFile, Span, Text, Unknown};
use crate::syntax::shell::tree::{self, Code, Patch, Problem, Script};
use crate::syntax::shell::{self, Evaluation, Invocation, Setup};

/// One repair can bring the next mistake to light, as in a file that is then sourced.
const REPAIR_ROUNDS: usize = 4;

pub const KIND: kind::Kind = kind::Kind {
    extensions: &["sh", "bash", "ksh", "zsh", "sbatch", "slurm", "pbs"],
    looks_like: |_| true,
    disowns: |_| false,
    may_hold_launch: |text| names_launcher(text) || may_source_launcher(text) || names_client(text),
    read: |file, context| {
        let (mut reading, whole) = (read(file, context), Span::whole(file));
        loose::add_if_empty(&whole, &mut reading, context);
        // A here-document may write spark-defaults.conf.
        if file.text().contains("<<") {
            loose::add_properties(&whole, &mut reading, context);
        }
        reading
    },
};

pub fn names_client(text: &str) -> bool {
    ["dataproc", "aws emr", "databricks", "toree"].iter().any(|name| text.contains(name))
}

/// The launcher may be a variable or a function from another file, or from the caller.
fn may_source_launcher(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    ["spark", "submit", "--jars", "--master"].iter().any(|hint| lower.contains(hint))
}

pub(super) fn runs_in_shell(text: &str) -> bool {
    let line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    line.starts_with("#!") && line.split(['/', ' ', '\t']).any(|word| shell::SHELLS.contains(&word))
}

pub fn read(file: &Arc<SourceFile>, context: &Context) -> Reading {
    Reader {
        is_document: false,
        ..Reader::embedded(&Span::whole(file), context.environment(), context)
    }
    .read()
}

/// Reads the shell blocks of a document in order, with shared variables. Placeholders are unknown,
/// and what belongs to the document, such as its line ends, is no mistake.
pub fn read_blocks(file: &Arc<SourceFile>, blocks: &[Range<usize>], context: &Context) -> Reading {
    let blocks: Vec<Span> = blocks.iter().map(|block| Span::new(file, block.clone())).collect();
    let tolerated = blocks.iter().flat_map(pasted::in_document).collect();
    Reader {
        blocks,
        tolerated,
        ..Reader::embedded(&Span::whole(file), context.environment(), context)
    }
    .read()
}

/// Reads shell code that is a part of another file, as it is once the host has made its `patches`.
pub fn read_embedded(
    code: &Span,
    patches: Vec<Patch>,
    env: &BTreeMap<String, Text>,
    context: &Context,
) -> Reading {
    Reader { tolerated: patches, ..Reader::embedded(code, env.clone(), context) }.read()
}

/// Reads a value that is given to `sh -c` at `place`.
pub fn read_string(
    code: &Text,
    place: &Span,
    env: &BTreeMap<String, Text>,
    context: &Context,
) -> Reading {
    let reader = Reader::embedded(place, env.clone(), context);
    let script = tree::parse(&Code::from_string(code.clone(), place.clone()));
    reader.reading(reader.evaluate(&[script], &[]), None, Vec::new())
}

struct Reader<'a> {
    file: Arc<SourceFile>,
    blocks: Vec<Span>,
    is_document: bool,
    /// Applied in every evaluation, and never reported.
    tolerated: Vec<Patch>,
    env: BTreeMap<String, Text>,
    context: &'a Context,
}

impl<'a> Reader<'a> {
    fn embedded(code: &Span, env: BTreeMap<String, Text>, context: &'a Context) -> Self {
        let (file, blocks) = (code.file.clone(), vec![code.clone()]);
        Self { file, blocks, is_document: true, tolerated: Vec::new(), env, context }
    }

    fn read(&self) -> Reading {
        let scripts: Vec<_> = self.blocks.iter().map(|it| parse(it, &self.tolerated)).collect();
        let written = self.evaluate(&scripts, &self.tolerated);
        let blocks = self.blocks.iter().zip(scripts);
        let mut candidates: Vec<_> =
            blocks.flat_map(|(block, it)| self.candidates(block, &it)).collect();
        let Some(mut meant) = self.repaired(&written, &mut candidates) else {
            return self.reading(written, None, Vec::new());
        };
        let before = candidates.len();
        candidate::keep_harmful(&mut candidates, &written, &meant);
        if candidates.is_empty() {
            return self.reading(written, None, Vec::new());
        }
        if candidates.len() < before {
            meant = self.evaluate_with(&candidates);
        }
        let problems = candidate::problems(candidates, &meant);
        self.reading(meant, Some(&written), problems)
    }

    /// The evaluation with every suspect repaired, unless there are none.
    fn repaired(
        &self,
        written: &Evaluation,
        candidates: &mut Vec<RepairCandidate>,
    ) -> Option<Evaluation> {
        let mut meant = (!candidates.is_empty()).then(|| self.evaluate_with(candidates));
        let mut searched: Vec<Span> = Vec::new();
        for _ in 0..REPAIR_ROUNDS {
            let latest = meant.as_ref().unwrap_or(written);
            let mut more = Vec::new();
            for file in &latest.sourced {
                let whole = Span::whole(file);
                if !searched.contains(&whole) {
                    more.extend(self.sourced_candidates(&whole));
                    searched.push(whole);
                }
            }
            for launch in latest.invocations.iter().filter(|it| launcher::is_cut_short(&it.words)) {
                let block =
                    self.blocks.iter().chain(&searched).find(|it| it.contains(&launch.span));
                let found =
                    block.and_then(|block| continuation::after_unfinished(&launch.span, block));
                let is_new = |new: &RepairCandidate| {
                    candidates.iter().chain(&more).all(|it| it.span != new.span)
                };
                more.extend(found.filter(is_new));
            }
            if more.is_empty() {
                break;
            }
            candidates.append(&mut more);
            meant = Some(self.evaluate_with(candidates));
        }
        meant
    }

    fn sourced_candidates(&self, whole: &Span) -> Vec<RepairCandidate> {
        let parsed = tree::parse_sourced(&whole.file, &[]);
        if parsed.is_sound.get() {
            return Vec::new();
        }
        let candidates = self.candidates(whole, &parsed.script);
        parsed.is_sound.set(candidates.is_empty());
        candidates
    }

    /// Each kind of mistake is looked for once those that would hide it are repaired.
    fn candidates(&self, block: &Span, script: &Script) -> Vec<RepairCandidate> {
        let is_document = self.is_document && self.blocks[0].same_file(block);
        let mut candidates = if is_document { Vec::new() } else { pasted::line_ends(block) };
        let (mut repaired, mut applied) = (None, 0);
        for find in [pasted::characters, continuation::breaks] {
            if applied < candidates.len() {
                (repaired, applied) =
                    (Some(parse(block, &self.patches(&candidates))), candidates.len());
            }
            candidates.extend(find(&Layout::new(block, repaired.as_ref().unwrap_or(script))));
        }
        candidates.retain(|candidate| !is_document || candidate.kind != Kind::Placeholder);
        candidates
    }

    fn patches(&self, candidates: &[RepairCandidate]) -> Vec<Patch> {
        self.tolerated
            .iter()
            .cloned()
            .chain(candidates.iter().flat_map(RepairCandidate::patches))
            .collect()
    }

    fn evaluate_with(&self, candidates: &[RepairCandidate]) -> Evaluation {
        let patches = self.patches(candidates);
        let scripts: Vec<_> = self.blocks.iter().map(|block| parse(block, &patches)).collect();
        self.evaluate(&scripts, &patches)
    }

    fn evaluate(&self, scripts: &[Script], patches: &[Patch]) -> Evaluation {
        let Context { args, cwd, overlay, unknown, .. } = self.context;
        // Beside a launcher, Python is more likely to prepare its files than to start Spark.
        let follows_python = self.blocks.iter().any(|it| it.text().contains(SUBMIT_ARGS))
            || (!self.is_document && !self.file.text().contains("-submit"));
        let open = unknown.iter().map(|name| {
            let unknown = Unknown {
                spelling: format!("${name}"),
                reason: "the caller sets it".into(),
                remedy: None,
            };
            (name.clone(), Text::unknown(unknown, None))
        });
        let setup = Setup {
            file: &self.file,
            env: self.env.clone().into_iter().chain(open).collect(),
            env_is_complete: false,
            args: args.as_deref(),
            cwd: Some(cwd),
            runs_here: has_spark(self.context) && !self.is_document && !self.context.is_walk,
            may_change_folder: self.is_document,
            overlay,
            patches,
            wanted: if follows_python { launcher::WITH_PYTHON } else { launcher::LAUNCHES },
        };
        shell::evaluate(scripts, &setup)
    }

    fn reading(
        &self,
        meant: Evaluation,
        written: Option<&Evaluation>,
        mut problems: Vec<SourceProblem>,
    ) -> Reading {
        let mut unchecked = meant.unchecked.clone();
        for problem in &meant.problems {
            match problem {
                Problem::Syntax { at, command, message }
                    if self.stops_a_launch(command, &meant) && !is_for_another_shell(&at.file) =>
                {
                    problems.push(SourceProblem::new(
                        RuleId::ShellSyntax,
                        at.clone(),
                        format!("bash cannot read this: {message}"),
                    ))
                }
                // A block of a document may be in any language, and a file with no launch is no concern of ours.
                Problem::Syntax { command, .. }
                    if self.is_document
                        || (meant.invocations.is_empty()
                            && !starts_with_launcher(command.text())) => {}
                _ => unchecked.push(problem.to_string()),
            }
        }
        let counterparts =
            written.map(|written| candidate::counterparts(written, &meant)).unwrap_or_default();
        let commands = meant.invocations.into_iter().enumerate().map(|(index, launch)| {
            let run = counterparts.get(index).copied().flatten();
            let run = run.filter(|run| !candidate::same_words(run, &launch));
            let received = run.map(|run| run.words[1..].to_vec());
            (launch, received)
        });
        let mut reading = commands::read(commands, self.context);
        // A mistake in some other Python command is no concern of ours.
        let has_remarks = !problems.is_empty() || !unchecked.is_empty();
        if has_remarks && (!reading.submissions.is_empty() || names_launcher(self.file.text())) {
            reading.extend(Reading { submissions: Vec::new(), problems, unchecked });
        }
        reading
    }

    /// Whether bash, on refusing this command, would leave a launch unstarted. Of a file that was
    /// never declared to be a script, only a launch itself is taken for shell code.
    fn stops_a_launch(&self, command: &Span, evaluation: &Evaluation) -> bool {
        let file = &command.file;
        let is_sourced = !command.same_file(&self.blocks[0]);
        let is_declared = !self.is_document
            && (runs_in_shell(file.text()) || file.path().is_some_and(|path| KIND.has_name(path)));
        let follows = |launch: &Invocation| {
            launch.callers.first().unwrap_or(&launch.span).range.end > command.range.start
        };
        let mut later_lines = file.text()[command.range.start..].lines();
        starts_with_launcher(command.text())
            || (is_sourced && !evaluation.invocations.is_empty())
            || (is_declared
                && (evaluation.invocations.iter().any(follows)
                    || later_lines.any(starts_with_launcher)))
    }
}

fn parse(block: &Span, patches: &[Patch]) -> Script {
    tree::parse(&Code::from_file(&block.file, block.range.clone(), patches))
}

pub(super) fn starts_with_launcher(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    !first.starts_with('#')
        && launcher::named(first.trim_end_matches('"').rsplit('/').next().unwrap_or_default())
            .is_some()
}

/// What bash refuses may be right in zsh or ksh.
fn is_for_another_shell(file: &SourceFile) -> bool {
    let shebang = file.text().lines().next().filter(|line| line.starts_with("#!"));
    let program = shebang.map_or(file.name().rsplit('.').next(), |line| line.rsplit('/').next());
    program.is_some_and(|it| {
        !it.contains('/') && ["zsh", "ksh", "csh", "fish"].iter().any(|shell| it.contains(shell))
    })
}

/// Where no Spark is installed, this is not the machine that submits.
fn has_spark(context: &Context) -> bool {
    let on_path = |path: &String| {
        path.split(':').any(|it| OnDisk(&Path::new(it).join("spark-submit")).is_file())
    };
    context
        .env
        .get("SPARK_HOME")
        .is_some_and(|home| OnDisk(&context.cwd.join(home).join("bin")).is_folder())
        || context.env.get("PATH").is_some_and(on_path)
}
