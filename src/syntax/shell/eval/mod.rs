//! Follows one path through a script. Starts no program and writes no file.

mod assign;
mod builtins;
mod calls;
mod checkpoints;
mod command;
mod decide;
mod expand;
mod files;
mod glob;
mod input;
mod loops;
mod operators;
mod parameter;
mod split;
mod test;
mod wrappers;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

pub use glob::glob_of;
pub use wrappers::{SHELLS, shell_options};

use self::checkpoints::{Checkpoint, Place};
use super::facts::Facts;
use super::invocation::{Evaluation, Found, Setup};
use super::limits;
use super::paths::Paths;
use super::state::{self, Field, State, Value};
use super::tree::{Arm, ArmEnd, Command, Parsed, Redirect, Script, Statement, Word};
use crate::source::{Span, Text, Unknown};

/// Why evaluation leaves the commands that it is in.
enum Jump {
    Break(usize),
    Continue(usize),
    Return,
    Exit,
    /// Nesting passed its limit; the outermost call gives up.
    TooDeep,
}

type Flow<T = ()> = Result<T, Jump>;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Reached,
    Exited,
}

pub struct Shell<'a> {
    setup: &'a Setup<'a>,
    pub state: State,
    pub path: Path,
    pub paths: Paths,
    pub found: Found,
    report: Evaluation,
    initial: State,
    /// The status that nearly every command leaves.
    success: Text,
    sourced: HashMap<PathBuf, Rc<Parsed>>,
    /// The functions that the script defines and never calls by name.
    uncalled: Vec<Rc<str>>,
    checkpoints: Vec<Checkpoint>,
    place: Place,
    /// The last place at which any path reached a wanted command.
    last_fruitful: Option<Place>,
    pub steps: usize,
    step_limit: usize,
    /// Some answer came from this machine's files or environment, and may be wrong elsewhere.
    relied_on_machine: bool,
    /// Such answers are treated as unknown.
    doubting: bool,
    /// The statement being evaluated, and the number of questions that it has asked.
    here: Span,
    questions: usize,
}

/// What one path has done, inside subshells or not.
#[derive(Default, Clone)]
pub struct Path {
    facts: Facts,
    /// `$?`
    status: Text,
    /// What is left of standard input; `None` when that is not known.
    input: Option<Text>,
    /// Standard output, while something collects it. A piece with no spelling is of unknown length.
    output: Option<Text>,
    depth: usize,
    callers: Vec<Span>,
    called: BTreeSet<Rc<str>>,
    /// The files being sourced, outermost first.
    sourcing: Vec<PathBuf>,
    /// Counts the tests whose answer was assumed.
    guesses: usize,
    /// Counts the `$(...)` that ran, since they set the status of an assignment.
    substitutions: usize,
    /// How far `getopts` is into a cluster such as `-abc`.
    option_offset: usize,
    /// A command that may have made any file, and the files that others are known to make.
    prepared_by: Option<String>,
    made: Vec<(PathBuf, Span)>,
    written: Vec<Text>,
    pub unchecked: Vec<String>,
}

impl<'a> Shell<'a> {
    pub fn new(setup: &'a Setup<'a>, scripts: &[Script]) -> Self {
        let initial = initial_state(setup);
        let problems = scripts.iter().filter_map(|script| script.problem.clone()).collect();
        Self {
            setup,
            state: State::default(),
            path: Path::default(),
            paths: Paths::default(),
            found: Found::default(),
            report: Evaluation { problems, ..Evaluation::default() },
            initial,
            success: "0".into(),
            sourced: HashMap::new(),
            uncalled: calls::uncalled_functions(scripts),
            checkpoints: Vec::new(),
            place: (0, 0),
            last_fruitful: None,
            steps: 0,
            step_limit: limits::STEPS + setup.file.text().len(),
            relied_on_machine: false,
            doubting: false,
            here: Span::new(setup.file, 0..0),
            questions: 0,
        }
    }

    pub fn export_everything(&mut self) {
        self.initial.options.insert("allexport".to_owned());
    }

    /// Says whether that could lead anywhere new.
    pub fn start_doubting(&mut self) -> bool {
        let worthwhile = self.relied_on_machine && !self.is_exhausted();
        if worthwhile {
            (self.doubting, self.paths) = (true, Paths::default());
            self.checkpoints.clear();
        }
        worthwhile
    }

    pub fn follow_path(&mut self, scripts: &[Script]) -> Ending {
        let (first_script, mut start) = self.resume();
        let (mut ending, mut last_checkpoint) = (Ending::Reached, self.steps);
        for (number, script) in scripts.iter().enumerate().skip(first_script) {
            ending = Ending::Reached;
            for (at, statement) in script.body.iter().enumerate().skip(std::mem::take(&mut start)) {
                if self.paths.only_combines()
                    && self.last_fruitful.is_some_and(|last| last < (number, at))
                {
                    return Ending::Exited;
                }
                self.checkpoint((number, at), &mut last_checkpoint);
                self.place = (number, at);
                if matches!(self.statement(statement), Err(Jump::Exit)) {
                    ending = if at + 1 < script.body.len() { Ending::Exited } else { ending };
                    break;
                }
            }
        }
        self.place = (scripts.len(), 0);
        if ending == Ending::Reached || self.doubting {
            self.call_uncalled_functions();
        }
        ending
    }

    pub fn finish(mut self) -> Evaluation {
        if !self.found.invocations.is_empty()
            && let Some(left_out) = self.paths.left_out()
        {
            self.report.unchecked.push(format!(
                "{} has many unknown conditions, so {left_out}; settle some with `--env` or `--arg`",
                self.setup.file.name()
            ));
        }
        let exact = self.paths.is_only_path() && self.report.unchecked.is_empty();
        Evaluation { invocations: self.found.into_list(exact), ..self.report }
    }

    /// Half is held back, so that the last path is not cut short by the work of the others.
    pub fn has_steps_for_another_path(&self) -> bool {
        self.steps < self.step_limit / 2
    }

    /// From here on loops run once and calls are not followed, so that the rest is still read.
    fn is_exhausted(&self) -> bool {
        self.steps > self.step_limit
    }

    fn spend(&mut self, steps: usize) {
        let before = self.is_exhausted();
        self.steps += steps;
        if self.is_exhausted() && !before {
            self.passed_limit(&format!("evaluation passed the limit of {} steps", limits::STEPS));
        }
    }

    /// Reports a limit, and gives the reason for the values that it leaves unknown.
    fn passed_limit(&mut self, what: &str) -> String {
        let reason = format!("{what} at {}", self.here);
        let note = format!("{reason}, so what depends on it is unknown");
        if !self.report.unchecked.iter().any(|earlier| earlier.starts_with(what)) {
            self.report.unchecked.push(note);
        }
        reason
    }

    fn set_status(&mut self, status: i64) {
        self.path.status =
            if status == 0 { self.success.clone() } else { status.to_string().into() };
    }

    fn set_success(&mut self, success: bool) {
        self.set_status((!success).into());
    }

    fn list(&mut self, list: &[Statement]) -> Flow {
        if list.is_empty() {
            self.set_status(0);
        }
        list.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        (self.here, self.questions) = (statement.span.clone(), 0);
        self.spend(1);
        if self.steps > 2 * self.step_limit {
            return Err(Jump::Exit);
        }
        if self.path.depth >= limits::DEPTH {
            self.passed_limit(&format!("calls passed the limit of {} levels", limits::DEPTH));
            return Err(Jump::TooDeep);
        }
        self.path.depth += 1;
        let flow = self.redirected(&statement.redirects, &statement.command);
        self.path.depth -= 1;
        self.here = statement.span.clone();
        flow
    }

    fn redirected(&mut self, redirects: &[Redirect], command: &Command) -> Flow {
        let (mut input, mut diverted) = (None, false);
        for redirect in redirects {
            match redirect {
                Redirect::InputText { word, add_newline } => {
                    let mut text = self.scalar(word)?;
                    text.push_str(if *add_newline { "\n" } else { "" });
                    input = Some(Some(text));
                }
                Redirect::InputFile(word) => input = Some(self.process_output(word)?),
                Redirect::Output(word) => {
                    let target = self.scalar(word)?;
                    self.will_make(&target);
                    diverted = true;
                }
            }
        }
        let outer_input = input.map(|input| std::mem::replace(&mut self.path.input, input));
        let outer_output = diverted.then(|| self.path.output.take());
        let flow = self.command(command);
        self.path.input = outer_input.unwrap_or_else(|| self.path.input.take());
        self.path.output = outer_output.unwrap_or_else(|| self.path.output.take());
        flow
    }

    fn command(&mut self, command: &Command) -> Flow {
        match command {
            Command::Simple(simple) => self.simple(simple)?,
            Command::Not(inner) => {
                self.statement(inner)?;
                let succeeded = self.succeeded();
                self.set_success(!succeeded);
            }
            Command::Chain(first, rest) => {
                self.statement(first)?;
                for (after_success, next) in rest {
                    if self.succeeded() == *after_success {
                        self.statement(next)?;
                    }
                }
            }
            Command::Pipeline(stages) => self.pipeline(stages)?,
            Command::Group(list) => self.list(list)?,
            Command::Subshell(list) => self.subshell(|shell| shell.list(list))?,
            Command::If { branches, otherwise } => self.branch(branches, otherwise)?,
            Command::For { name, words, body } => self.for_loop(name, words.as_deref(), body)?,
            Command::While { until, condition, body, step } => {
                self.while_loop(*until, condition, body, step)?;
            }
            Command::Case { word, arms } => self.case(word, arms)?,
            Command::Arithmetic(word) => {
                let expression = self.scalar(word)?;
                self.arithmetic_command(&expression);
            }
            Command::Test(tokens) => self.double_bracket(tokens)?,
            Command::Function { name, body } => {
                Rc::make_mut(&mut self.state.functions).insert(name.as_str().into(), body.clone());
                self.set_status(0);
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        branches: &[(Vec<Statement>, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Flow {
        for (condition, body) in branches {
            self.list(condition)?;
            if self.succeeded() {
                return self.list(body);
            }
        }
        self.list(otherwise)
    }

    fn case(&mut self, word: &Word, arms: &[Arm]) -> Flow {
        let subject = self.scalar(word)?;
        let mut falling = false;
        for arm in arms {
            if falling || self.arm_matches(&subject, arm)? {
                self.list(&arm.body)?;
                if arm.end == ArmEnd::Stop {
                    return Ok(());
                }
                falling = arm.end == ArmEnd::FallThrough;
            }
        }
        self.set_status(0);
        Ok(())
    }

    fn arm_matches(&mut self, subject: &Text, arm: &Arm) -> Flow<bool> {
        for word in &arm.patterns {
            let pattern = self.pattern(word)?;
            if self.matches(subject, &pattern) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn pipeline(&mut self, stages: &[Statement]) -> Flow {
        let Some((last, earlier)) = stages.split_last() else { return Ok(()) };
        let outer = self.path.input.clone();
        let flow = earlier.iter().try_for_each(|stage| {
            self.path.input = Some(self.capture(std::slice::from_ref(stage))?);
            Ok(())
        });
        let flow = flow.and_then(|()| self.subshell(|shell| shell.statement(last)));
        self.path.input = outer;
        flow
    }

    fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let State { variables, functions, arguments, .. } = &self.state;
        self.spend((variables.len() + functions.len()) / 32 + arguments.len() / 4);
        let outer = self.state.clone();
        let flow = run(self);
        self.state = outer;
        match flow {
            Err(Jump::TooDeep) => flow,
            _ => Ok(()),
        }
    }

    /// What the commands write, in a subshell.
    fn capture(&mut self, list: &[Statement]) -> Flow<Text> {
        let outer = self.path.output.replace(Text::default());
        let place = (self.here.clone(), self.questions);
        let flow = self.subshell(|shell| shell.list(list));
        (self.here, self.questions) = place;
        let output = std::mem::replace(&mut self.path.output, outer);
        flow.map(|()| output.unwrap_or_default())
    }

    fn write(&mut self, text: &Text) {
        let Some(mut output) = self.path.output.take() else { return };
        self.spend_on(text);
        output.push(text);
        self.path.output = Some(self.within_limits(output, ""));
    }

    /// Writes something of which nothing is known.
    fn write_unknown(&mut self, reason: String, remedy: Option<String>) {
        self.write(&Text::unknown(Unknown { spelling: String::new(), reason, remedy }, None));
    }

    fn spend_on(&mut self, text: &Text) {
        self.spend(text.len() / 256 + text.pieces().size_hint().1.unwrap_or(0) / 4);
    }

    /// The text, or an unknown one of this spelling when it has grown too large.
    fn within_limits(&mut self, text: Text, spelling: &str) -> Text {
        let fragmented = text.pieces().size_hint().1 > Some(limits::VALUE_PIECES);
        match text.known() {
            _ if text.len() <= limits::VALUE_BYTES && !fragmented => text,
            Some(value) if value.len() <= limits::VALUE_BYTES => value.into(),
            _ => {
                let what = format!("a value passed the limit of {} KiB", limits::VALUE_BYTES >> 10);
                state::unknown(spelling, self.passed_limit(&what))
            }
        }
    }

    fn too_many_words(&mut self, spelling: &str) -> Field {
        let reason =
            self.passed_limit(&format!("a list passed the limit of {} words", limits::WORDS));
        Field::several(state::unknown(spelling, reason))
    }
}

fn initial_state(setup: &Setup) -> State {
    let cwd = setup.cwd.and_then(|cwd| cwd.to_str());
    let cwd =
        cwd.map_or_else(|| state::unknown("$PWD", "the working folder is not known"), Text::from);
    let mut state = State::new(&setup.env, cwd);
    state.script_name = files::script_name(setup);
    state.arguments = match setup.args {
        Some(args) => args.iter().map(|arg| Text::from(arg.as_str()).into()).collect(),
        None => {
            let reason = "the script's arguments are not known".to_owned();
            let remedy = Some("pass each with `--arg`".to_owned());
            let unknown = Unknown { spelling: "$@".to_owned(), reason, remedy };
            vec![Field::several(Text::unknown(unknown, None))]
        }
    };
    state.set("BASH_SOURCE", Value::list([state.script_name.clone().into()]));
    state.entry("BASH_SOURCE").inherited = true;
    state
}
