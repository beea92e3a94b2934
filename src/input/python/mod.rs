//! PySpark programs and Airflow DAGs. A program's session is a launch, or a layer of one.

mod airflow;
mod package;
mod sessions;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use self::airflow::Dag;
use self::sessions::{Birth, Session, Sessions};
pub use self::sessions::{DELTA_HELPER, SUBMIT_ARGS};
use super::kind::Kind;
use super::platforms::Platforms;
use super::request::Request;
use super::{Code, Context, PYSPARK_SHELL, Program, Reading, Start, Submission, Word, loose};
use crate::source::{SourceFile, Span, Text, UNKNOWN};
use crate::syntax::Syntax;
use crate::syntax::properties::Property;
use crate::syntax::python::{self, Block, Call, Choice, Library, Memory, Value};

/// The arms of unknown conditions that are each followed alone.
const CHOICES: usize = 12;

pub const KIND: Kind = Kind {
    extensions: &["py"],
    looks_like: |text| {
        text.lines().any(|line| {
            ["from pyspark", "import pyspark", "from airflow"].iter().any(|it| line.starts_with(it))
        })
    },
    disowns: |_| false,
    may_hold_launch: may_make_session,
    read,
};

pub fn may_make_session(text: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"SparkSession|SparkContext|spark\.conf\.set|airflow\.(providers|contrib)")
            .expect("the pattern is valid")
    });
    SIGNS.is_match(text)
}

fn read(file: &Arc<SourceFile>, context: &Context) -> Reading {
    let whole = Span::whole(file);
    let mut reading = match may_make_session(file.text()).then(|| Block::python(whole.clone())) {
        Some(Ok(block)) => Run::untold(context).read(&[block], &mut |_, _| {}),
        Some(Err(invalid)) => return Reading::unparsed(invalid),
        None => Reading::default(),
    };
    loose::add_if_empty(&whole, &mut reading, context);
    reading
}

/// How a program is run.
pub struct Run<'a> {
    pub context: &'a Context,
    pub env: BTreeMap<String, Text>,
    pub cwd: Option<PathBuf>,
    pub start: Start,
    /// Its platform has made a session before the first line.
    pub has_session: bool,
}

/// What is done with a notebook's line or cell that is not Python.
type Magic<'a> = dyn FnMut(&Span, &mut Memory) + 'a;

struct Libraries<'a> {
    sessions: Sessions,
    dag: Dag,
    platforms: Platforms<'a>,
    magic: &'a mut Magic<'a>,
}

impl Library for Libraries<'_> {
    fn name(&mut self, name: &str, memory: &mut Memory) -> Option<Value> {
        self.sessions.name(name, memory)
    }

    fn call(&mut self, call: &Call, memory: &mut Memory) -> Option<Value> {
        let by_airflow = self.dag.call(call, memory, &mut self.platforms);
        by_airflow
            .or_else(|| Dag::method(call, memory))
            .or_else(|| self.sessions.call(call, memory))
    }

    fn magic(&mut self, span: &Span, memory: &mut Memory) {
        (self.magic)(span, memory);
    }

    fn start(&mut self, span: &Span, memory: &mut Memory) {
        self.sessions.start(span, memory);
    }

    fn cares_for(&self, code: &str) -> bool {
        ["\"spark.", "'spark.", "Spark", "aster", "local[", "Operator"]
            .iter()
            .any(|sign| code.contains(sign))
    }
}

impl<'a> Run<'a> {
    /// A file by itself does not say how it is started.
    pub fn untold(context: &'a Context) -> Self {
        Self {
            context,
            env: context.environment(),
            cwd: Some(context.cwd.clone()),
            start: Start::Untold,
            has_session: false,
        }
    }

    /// Each form of each launch. `magic` sees every line that is not Python, at least once.
    pub fn read(&self, blocks: &[Block], magic: &mut Magic) -> Reading {
        let (mut reading, choices) = self.along(blocks, &Choice::new(), magic);
        for choice in choices.iter().take(CHOICES) {
            let (other, _) = self.along(blocks, choice, &mut |span, memory| magic(span, memory));
            for launch in other.submissions {
                if !reading.submissions.iter().any(|known| tells_all_of(known, &launch)) {
                    reading.submissions.retain(|known| !tells_all_of(&launch, known));
                    let is_alternative =
                        reading.submissions.iter().any(|known| known.span == launch.span);
                    reading.submissions.push(Submission { is_alternative, ..launch });
                }
            }
        }
        reading.submissions.sort_by_key(|launch| launch.span.range.start);
        reading
    }

    fn along(
        &self,
        blocks: &[Block],
        choice: &Choice,
        magic: &mut Magic,
    ) -> (Reading, Vec<Choice>) {
        let (sessions, mut reading, choices) = self.evaluate(blocks, choice, magic);
        for session in &sessions.found {
            let launch = self.launch(session, &sessions);
            if !reading.submissions.last().is_some_and(|last| tells_all_of(last, &launch)) {
                reading.submissions.push(launch);
            }
        }
        (reading, choices)
    }

    fn evaluate(
        &self,
        blocks: &[Block],
        choice: &Choice,
        magic: &mut Magic,
    ) -> (Sessions, Reading, Vec<Choice>) {
        let mut libraries = Libraries {
            sessions: Sessions { is_given_one: self.has_session, ..Sessions::default() },
            dag: Dag::default(),
            platforms: Platforms::new(self.context, self.cwd.clone()),
            magic: &mut |span, memory| magic(span, memory),
        };
        let setup = python::Setup { env: &self.env, cwd: self.cwd.as_deref(), choice };
        let outcome = python::evaluate(blocks, &setup, &mut libraries);
        let mut reading = libraries.platforms.reading;
        reading.unchecked.extend(outcome.passed_limit);
        (libraries.sessions, reading, outcome.choices)
    }

    fn launch(&self, session: &Session, all: &Sessions) -> Submission {
        let first =
            if let Birth::After(first) = session.birth { &all.found[first] } else { session };
        let mut request = Request::default();
        // A later session runs in the first one's JVM, which keeps its settings.
        if session.birth != first.birth {
            request.settings(first.settings.iter().cloned());
        }
        match first.env.get(SUBMIT_ARGS) {
            Some(line) if session.birth != Birth::Unseen => request.line(line),
            _ => request.words.push(Word::of(PYSPARK_SHELL.into())),
        }
        let package = if all.finds_its_spark { None } else { package::find(&first.env) };
        // Python never looks for spark-submit on `PATH`.
        let launcher = package.as_ref().map_or_else(
            || Text::unknown_at(&session.span, "spark-submit", "pyspark's own is used"),
            |(home, _)| format!("{}/bin/spark-submit", home.display()).into(),
        );
        let start =
            if matches!(session.birth, Birth::After(_)) { Start::Earlier } else { self.start };
        let unseen = "spark-submit or a kernel may start the program with more settings";
        let mut env = first.env.clone();
        env.retain(|name, _| name != SUBMIT_ARGS);
        Submission {
            launcher: Word { span: None, ..Word::of(launcher) },
            code: Code { start, package: package.map(|(_, version)| version), ..code(session) },
            unseen: (self.start == Start::Untold || first.is_open).then(|| unseen.to_owned()),
            is_partial: session.birth == Birth::Unseen,
            env,
            cwd: self.cwd.clone(),
            ..Submission::new(
                Program::SparkSubmit,
                Some(Syntax::Literals),
                session.span.clone(),
                request.words,
                self.context,
            )
        }
    }

    /// What the program does to the JVM that spark-submit has started for it.
    pub fn under_submit(&self, file: &Arc<SourceFile>) -> Result<Code, String> {
        let whole = Span::whole(file);
        let read = Code { file: Some(whole.clone()), ..Code::default() };
        if !may_make_session(file.text()) {
            return Ok(read);
        }
        let block = Block::python(whole).map_err(|invalid| invalid.to_string())?;
        let (sessions, reading, _) = self.evaluate(&[block], &Choice::new(), &mut |_, _| {});
        if let Some(limit) = reading.unchecked.into_iter().next() {
            return Err(limit);
        }
        let firsts = sessions.found.iter().filter(|it| !matches!(it.birth, Birth::After(_)));
        let made = firsts
            .clone()
            .filter(|it| it.birth == Birth::First || !it.settings.is_empty() || it.is_open);
        let later = firsts.flat_map(|it| it.later.clone()).collect();
        Ok(Code { later, ..made.map(code).reduce(common).unwrap_or(read) })
    }
}

fn code(session: &Session) -> Code {
    let Session { span, settings, later, assumed, .. } = session.clone();
    let is_open = session
        .is_open
        .then(|| format!("the program gives its session at {span} settings that we cannot see"));
    Code {
        file: Some(Span::whole(&span.file)),
        settings,
        later,
        assumed,
        is_open,
        ..Code::default()
    }
}

/// What holds whichever of two sessions the program makes.
fn common(a: Code, b: Code) -> Code {
    let mut settings = Vec::<Property>::new();
    for own in a.settings.iter().chain(&b.settings) {
        let agrees = |code: &Code| code.settings.iter().any(|it| pair(it) == pair(own));
        let value = if agrees(&a) && agrees(&b) {
            own.value.clone()
        } else {
            Text::unknown_at(&own.span, "...", "the program has several sessions")
        };
        if !settings.iter().any(|it| pair(it).0 == pair(own).0) {
            settings.push(Property { value, ..own.clone() });
        }
    }
    Code {
        settings,
        is_open: a.is_open.or(b.is_open),
        assumed: [a.assumed, b.assumed].concat(),
        ..a
    }
}

fn pair(property: &Property) -> (&str, &str) {
    (property.key.with_gaps(), property.value.with_gaps())
}

/// Whether `other` is the same launch, with nothing known that `launch` does not have.
fn tells_all_of(launch: &Submission, other: &Submission) -> bool {
    let words = |it: &Submission| -> Vec<String> {
        let later = it.code.all();
        let later = later.map(|it| format!("{}={}", pair(it).0, pair(it).1));
        it.args.iter().map(|word| word.text.with_gaps().to_owned()).chain(later).collect()
    };
    let (ours, theirs) = (words(launch), words(other));
    let key = |word: &String| word.split('=').next().unwrap_or_default().to_owned();
    let is_vague = |word: &String| word.contains(UNKNOWN);
    launch.span == other.span
        && theirs.iter().all(|word| ours.contains(word) || is_vague(word))
        && ours.iter().all(|word| {
            theirs.contains(word)
                || theirs
                    .iter()
                    .any(|it| is_vague(it) && (key(it) == key(word) || !it.contains('=')))
        })
}
