//! Works out the values that a Python program would pass to a library, without running it.
//!
//! Both arms of an unknown condition are followed, and what they disagree on is unknown. A caller
//! that wants to see one arm alone evaluates again with that [`Choice`].

mod calls;
mod expressions;
mod memory;
mod statements;
mod strings;
mod value;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

pub use calls::keywords;
pub use memory::{Item, Memory, Object};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef, Suite};
use ruff_python_parser::{Mode, lexer};
use ruff_text_size::{Ranged, TextRange};
pub use value::{Call, Value};

use super::tree::Invalid;
use crate::source::{NOT_UTF8, Span, Text};

/// Statements, expressions and copied values, over the whole program.
const STEPS: usize = 300_000;
/// Statements, expressions and calls inside one another.
const DEPTH: usize = 400;
/// The tokens of one expression. A tree is dropped by recursion, and can be as deep as that.
const TOKENS: usize = 4_000;
/// A block is parsed again for each magic.
const PARSED_BYTES: usize = 32 << 20;

/// What the program's imports mean to the caller.
pub trait Library {
    /// The value of a dotted name that the program does not define.
    fn name(&mut self, name: &str, memory: &mut Memory) -> Option<Value>;
    /// `None` for a call that it does not know.
    fn call(&mut self, call: &Call, memory: &mut Memory) -> Option<Value>;
    /// A line that starts with `!` or `%`, or a block that is not Python.
    fn magic(&mut self, span: &Span, memory: &mut Memory);
    /// The program begins, or has ended and a function that it never called comes next.
    fn start(&mut self, span: &Span, memory: &mut Memory);
    /// Whether this code may matter to it.
    fn cares_for(&self, code: &str) -> bool;
}

/// A file, a cell or an example.
pub struct Block {
    span: Span,
    /// `None` when it is in another language.
    body: Option<Suite>,
    /// The length of what was put before the code to parse it.
    prefix: usize,
    /// Its IPython commands, each of which was parsed as a bare name.
    magics: Vec<Span>,
}

/// Where each of some nested conditions is, and its outcome.
pub type Choice = Vec<(usize, bool)>;

pub struct Setup<'a> {
    pub env: &'a BTreeMap<String, Text>,
    pub cwd: Option<&'a Path>,
    pub choice: &'a Choice,
}

#[derive(Default)]
pub struct Outcome {
    /// The arms of unknown conditions that the library cares for.
    pub choices: Vec<Choice>,
    pub passed_limit: Option<String>,
}

impl Block {
    pub fn foreign(span: Span) -> Self {
        Self { span, body: None, prefix: 0, magics: Vec::new() }
    }

    /// It may hold IPython's `!` and `%` lines, which workbenches allow in a `.py` file too.
    /// The parser's own mode for them panics on some mistakes, so each is blanked where it errs.
    pub fn python(span: Span) -> Result<Self, Invalid> {
        let first =
            span.text().lines().find(|it| !it.trim().is_empty() && !it.trim().starts_with('#'));
        let prefix =
            if first.is_some_and(|line| line.starts_with([' ', '\t'])) { "if True:\n" } else { "" };
        let (mut code, mut magics) = (format!("{prefix}{}", span.text()), Vec::new());
        loop {
            if is_too_deep(&code) || magics.len() * code.len() > PARSED_BYTES {
                let message = format!(
                    "this Python is past the limit of {TOKENS} tokens in an expression, or has too many magics"
                );
                return Err(Invalid { span: span.part(0..0), message });
            }
            let error = match ruff_python_parser::parse_module(&code) {
                Ok(parsed) => {
                    return Ok(Self {
                        span,
                        body: Some(parsed.into_suite()),
                        prefix: prefix.len(),
                        magics,
                    });
                }
                Err(error) => error,
            };
            let at = error.location.start().to_usize();
            let place = |range: Range<usize>| {
                span.part(
                    range.start.saturating_sub(prefix.len())
                        ..range.end.saturating_sub(prefix.len()),
                )
            };
            let Some(magic) = magic_at(&code, at) else {
                let message =
                    format!("this is not valid Python: {}", error.error).replace(NOT_UTF8, "?");
                return Err(Invalid { span: place(at..at + 1), message });
            };
            code.replace_range(magic.clone(), &format!("_{}", " ".repeat(magic.len() - 1)));
            magics.push(place(magic));
        }
    }

    fn span(&self, range: TextRange) -> Span {
        let at = |offset: ruff_text_size::TextSize| offset.to_usize().saturating_sub(self.prefix);
        self.span.part(at(range.start())..at(range.end()))
    }
}

/// The command, with its continued lines, if one starts here on a line or after `=`.
fn magic_at(code: &str, at: usize) -> Option<Range<usize>> {
    let (before, rest) = code.split_at_checked(at)?;
    let before = before.trim_end_matches([' ', '\t']);
    if !rest.starts_with(['!', '%']) || !(before.is_empty() || before.ends_with(['\n', '='])) {
        return None;
    }
    let mut ends = rest.match_indices('\n').map(|(end, _)| rest[..end].trim_end_matches('\r'));
    Some(at..at + ends.find(|command| !command.ends_with('\\')).unwrap_or(rest).len())
}

/// Each comma starts the count again from its bracket.
fn is_too_deep(code: &str) -> bool {
    let (mut lexer, mut count, mut brackets) = (lexer::lex(code, Mode::Module), 0, Vec::new());
    while count <= TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                count += 1;
                brackets.push(count);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                count = brackets.pop().unwrap_or(count)
            }
            TokenKind::Comma => count = brackets.last().copied().unwrap_or(count + 1),
            TokenKind::Newline if brackets.is_empty() => count = 0,
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => count += 1,
        }
    }
    true
}

struct Evaluator<'a> {
    library: &'a mut dyn Library,
    setup: &'a Setup<'a>,
    memory: Memory,
    block: &'a Block,
    functions: Vec<(&'a Block, &'a StmtFunctionDef)>,
    called: HashSet<usize>,
    /// The states that have left the innermost function or loop early.
    jumps: Vec<(statements::Jump, memory::State)>,
    /// The unknown conditions that the present code is under.
    choice: Choice,
    tries: usize,
    /// It is inside a `finally`.
    is_finishing: bool,
    depth: usize,
    outcome: Outcome,
}

/// Runs the blocks in order, and then each function that matters and was not called.
pub fn evaluate(blocks: &[Block], setup: &Setup, library: &mut dyn Library) -> Outcome {
    let Some(block) = blocks.first() else { return Outcome::default() };
    let (functions, called, jumps, choice, outcome) = Default::default();
    let memory = Memory::new(setup.env);
    let mut evaluator = Evaluator {
        library,
        setup,
        memory,
        block,
        functions,
        called,
        jumps,
        choice,
        tries: 0,
        is_finishing: false,
        depth: 0,
        outcome,
    };
    evaluator.library.start(&block.span, &mut evaluator.memory);
    for block in blocks {
        (evaluator.block, evaluator.memory.state.is_alive) = (block, true);
        match &block.body {
            Some(body) => evaluator.suite(body),
            None => evaluator.library.magic(&block.span, &mut evaluator.memory),
        }
    }
    evaluator.call_the_uncalled();
    evaluator.outcome
}

impl Evaluator<'_> {
    fn span(&self, node: &impl Ranged) -> Span {
        self.block.span(node.range())
    }

    /// Takes one step inside another, unless a limit has been reached.
    fn nested<T>(&mut self, node: &impl Ranged, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.memory.steps += 1;
        if self.outcome.passed_limit.is_none() && (self.memory.steps > STEPS || self.depth > DEPTH)
        {
            let limit = format!("the limit of {STEPS} steps or {DEPTH} levels");
            self.outcome.passed_limit =
                Some(format!("{}: the program passed {limit}", self.span(node)));
        }
        if self.outcome.passed_limit.is_some() {
            self.memory.state.is_alive = false;
            return None;
        }
        self.depth += 1;
        let result = stacker::maybe_grow(256 << 10, 4 << 20, || step(self));
        self.depth -= 1;
        Some(result)
    }
}

/// The names that some code assigns, and those that it declares global.
#[derive(Default)]
struct Names<'a> {
    assigned: Vec<&'a str>,
    global: Vec<&'a str>,
    yields: bool,
}

impl<'a> Names<'a> {
    fn of(body: &'a [Stmt]) -> Self {
        let mut names = Self::default();
        names.visit_body(body);
        names
    }
}

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Global(it) => self.global.extend(it.names.iter().map(|name| name.as_str())),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if !name.ctx.is_load() => self.assigned.push(&name.id),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yields = true,
            _ => stacker::maybe_grow(256 << 10, 4 << 20, || visitor::walk_expr(self, expression)),
        }
    }
}
