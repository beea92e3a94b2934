//! A script as a tree. Knows no variable's value and reads no file.

mod code;
mod nesting;
mod parameter;
mod parser;
mod scanner;
mod skip;
mod sourced;

use std::rc::Rc;

pub use code::{Code, Patch};
pub use parser::{Problem, Script, parse};
pub use sourced::{Parsed, parse_sourced};

use crate::source::{Origin, Span, Text};

pub type List = Vec<Statement>;

pub struct Statement {
    pub command: Command,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

pub enum Command {
    Simple(Simple),
    Not(Box<Statement>),
    /// `a && b || c`: each later statement runs when the status so far equals its flag.
    Chain(Box<Statement>, Vec<(bool, Statement)>),
    Pipeline(List),
    Group(List),
    /// `( ... )`, and anything run in the background.
    Subshell(List),
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// `step` is the third part of `for ((...))`.
    While {
        until: bool,
        condition: List,
        body: List,
        step: List,
    },
    Case {
        word: Word,
        arms: Vec<Arm>,
    },
    Arithmetic(Word),
    /// The tokens of `[[ ... ]]`.
    Test(Vec<Word>),
    Function {
        name: String,
        body: Rc<Statement>,
    },
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// The assignments among the arguments of `export`, `local` and their kind.
    pub declared: Vec<Assignment>,
}

pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    pub end: ArmEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ArmEnd {
    Stop,
    /// `;&`
    FallThrough,
    /// `;;&`
    KeepMatching,
}

pub enum Redirect {
    /// A here-document or a here-string.
    InputText {
        word: Word,
        add_newline: bool,
    },
    InputFile(Word),
    /// Standard output goes to this file or descriptor.
    Output(Word),
}

pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    /// Each element with its `[key]=`, if it has one.
    Array(Vec<(Option<Word>, Word)>),
}

#[derive(Clone)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Part {
    Literal { text: Text, quoted: bool },
    Expansion(Rc<Expansion>),
}

pub struct Expansion {
    pub kind: Kind,
    pub quoted: bool,
    pub origin: Origin,
    pub spelling: String,
}

pub enum Kind {
    Parameter(Box<Parameter>),
    Command(List),
    /// `<(...)` or `>(...)`.
    Process(List),
    Arithmetic(Word),
    Unsupported,
}

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub index: Option<Index>,
    /// `${#x}`
    pub length: bool,
    /// `${!x}`
    pub indirect: bool,
    pub operator: Option<Operator>,
}

pub enum Index {
    /// `[@]`
    Each,
    /// `[*]`
    Joined,
    Key(Word),
}

pub enum Operator {
    /// `-`, `=`, `+` or `?`. With `colon`, an empty value counts as unset.
    IfUnset {
        sign: u8,
        colon: bool,
        word: Word,
    },
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    Replace {
        which: Occurrence,
        pattern: Word,
        replacement: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    Case {
        upper: bool,
        all: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occurrence {
    First,
    All,
    AtStart,
    AtEnd,
}

impl Word {
    /// The word, when it is one run of unquoted text.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Literal { text, quoted: false }] => Some(text.with_gaps()),
            _ => None,
        }
    }

    /// Whether `$name` or `${name...}` occurs in it, or it computes with numbers.
    pub fn may_read(&self, name: &str) -> bool {
        self.expansions().any(|expansion| match &expansion.kind {
            Kind::Parameter(parameter) if parameter.name == name => true,
            _ => expansion.spelling.split(|c| !is_name_char(c)).any(|word| word == name),
        })
    }

    /// Expanding it runs nothing, sets nothing and cannot end the script.
    pub fn only_reads(&self) -> bool {
        self.expansions().all(|expansion| {
            matches!(&expansion.kind, Kind::Parameter(it) if it.operator.is_none() && it.index.is_none())
        })
    }

    fn expansions(&self) -> impl Iterator<Item = &Expansion> {
        self.parts.iter().filter_map(|part| match part {
            Part::Expansion(expansion) => Some(&**expansion),
            Part::Literal { .. } => None,
        })
    }
}

impl Assignment {
    pub fn words(&self) -> Vec<&Word> {
        match &self.value {
            Assigned::Scalar(word) => vec![word],
            Assigned::Array(elements) => elements.iter().map(|(_, word)| word).collect(),
        }
    }
}

impl Simple {
    pub fn all_assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.assignments.iter().chain(&self.declared)
    }

    pub fn all_words(&self) -> impl Iterator<Item = &Word> {
        self.all_assignments().flat_map(Assignment::words).chain(&self.words)
    }
}

impl Statement {
    /// Visits this statement and all inside it, those in `$(...)` included.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    fn children(&self) -> Vec<&Statement> {
        match &self.command {
            Command::Simple(simple) => {
                let expansions = simple.all_words().flat_map(Word::expansions);
                let lists = expansions.filter_map(|expansion| match &expansion.kind {
                    Kind::Command(list) | Kind::Process(list) => Some(list),
                    _ => None,
                });
                lists.flatten().collect()
            }
            Command::Not(inner) => vec![inner],
            Command::Function { body, .. } => vec![body],
            Command::Chain(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, next)| next)).collect()
            }
            Command::Pipeline(list)
            | Command::Group(list)
            | Command::Subshell(list)
            | Command::For { body: list, .. } => list.iter().collect(),
            Command::If { branches, otherwise } => {
                let branches = branches.iter().flat_map(|(test, body)| test.iter().chain(body));
                branches.chain(otherwise).collect()
            }
            Command::While { condition, body, step, .. } => {
                condition.iter().chain(body).chain(step).collect()
            }
            Command::Case { arms, .. } => arms.iter().flat_map(|arm| &arm.body).collect(),
            Command::Arithmetic(_) | Command::Test(_) => Vec::new(),
        }
    }
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|&byte| is_name_char(byte.into())).count()
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}
