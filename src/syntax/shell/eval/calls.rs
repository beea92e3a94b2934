//! Running other code in this shell: functions, sourced files and `eval`.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use super::{Flow, Jump, Shell};
use crate::source::{OnDisk, SourceFile, Text, lossy};
use crate::syntax::shell::state::{self, Field, Saved, Value, Variable};
use crate::syntax::shell::tree::{self, Code, Command, Parsed, Script, Statement, Word};

/// Code with one of these in its name sets up a tool, and leaves a script's own variables alone.
const TOOL_SET_UP: [&str; 12] = [
    "activate",
    "bashrc",
    "profile",
    "conda",
    "mamba",
    "pyenv",
    "jenv",
    "sdkman",
    "lmod",
    "module",
    "ssh-agent",
    "os-release",
];

/// The functions that no command names.
pub(super) fn uncalled_functions(scripts: &[Script]) -> Vec<Rc<str>> {
    let (mut defined, mut named) = (Vec::new(), BTreeSet::new());
    for statement in scripts.iter().flat_map(|script| &script.body) {
        statement.walk(&mut |statement| match &statement.command {
            Command::Function { name, .. } => defined.push(name.as_str()),
            Command::Simple(simple) => named.extend(simple.words.first().and_then(Word::bare)),
            _ => {}
        });
    }
    defined.into_iter().filter(|name| !named.contains(name)).map(Rc::from).collect()
}

impl Shell<'_> {
    /// Another script may source this one and call them.
    pub(super) fn call_uncalled_functions(&mut self) {
        for name in self.uncalled.clone() {
            if self.path.called.contains(&name) {
                continue;
            }
            let Some(body) = self.state.functions.get(&name) else {
                continue;
            };
            self.here = body.span.clone();
            let reason = format!("the script never calls `{name}`, so its arguments are not known");
            let arguments = vec![Field::several(state::unknown("$@", reason))];
            // The outermost call catches `TooDeep`, and the subshell every other jump.
            let _ = self.subshell(|shell| shell.call(&name, arguments));
        }
    }

    pub(super) fn call(&mut self, name: &str, arguments: Vec<Field>) -> Flow {
        let Some((name, body)) = self.state.functions.get_key_value(name) else { return Ok(()) };
        let (name, body) = (name.clone(), body.clone());
        self.path.called.insert(name.clone());
        let outer = std::mem::replace(&mut self.state.arguments, arguments);
        let mut frame = Saved::new();
        self.bind("FUNCNAME", (*name).into(), &mut frame);
        if !body.span.same_file(&self.here)
            && let Some(path) = body.span.file.path()
        {
            self.bind("BASH_SOURCE", (*lossy(path.as_os_str().as_bytes())).into(), &mut frame);
        }
        self.state.frames.push(frame);
        let flow = self.nested(std::slice::from_ref(&body));
        let frame = self.state.frames.pop().unwrap_or_default();
        self.state.restore(frame);
        self.state.arguments = outer;
        flow.or_else(
            |jump| if matches!(jump, Jump::Exit | Jump::TooDeep) { Err(jump) } else { Ok(()) },
        )
    }

    /// Puts a name at the front of one of the arrays in which bash lists its calls.
    fn bind(&mut self, array: &str, first: Text, saved: &mut Saved) {
        self.state.save(array, saved);
        let outer = self.state.get(array).map(|it| it.value.elements()).unwrap_or_default();
        let value = Value::list([first.into()].into_iter().chain(outer.into_iter().take(2)));
        self.state.put(array, Variable { value, ..Variable::default() });
    }

    /// Runs code on behalf of the current statement, or gives up on it when it runs away.
    fn nested(&mut self, body: &[Statement]) -> Flow {
        let outermost = self.path.callers.is_empty();
        if self.is_exhausted() && !outermost {
            return Err(Jump::TooDeep);
        }
        self.path.callers.push(self.here.clone());
        let flow = self.list(body);
        self.here = self.path.callers.pop().unwrap_or_else(|| self.here.clone());
        match flow {
            Err(Jump::TooDeep) if outermost => {
                self.forget_assigned(
                    &[body],
                    &format!("evaluation was cut short at {}", self.here),
                );
                self.opaque("source", &[]);
                Ok(())
            }
            flow => flow,
        }
    }

    pub(super) fn eval(&mut self, code: Text) -> Flow {
        let script = self.parse_string(&code);
        // Unknown text where a command starts could be any code at all.
        let mut starts = script.body.iter().filter_map(|statement| match &statement.command {
            Command::Simple(simple) if simple.words.len() == 1 => simple.words[0].bare(),
            _ => None,
        });
        if script.problem.is_some() || starts.any(|word| word.contains('\0')) {
            self.unread_code("`eval`", &code);
        }
        self.nested(&script.body)
    }

    pub(super) fn parse_string(&mut self, code: &Text) -> Script {
        self.spend(8 + code.len() / 4);
        tree::parse(&Code::from_string(code.clone(), self.here.clone()))
    }

    pub(super) fn source(&mut self, args: &[Field]) -> Flow {
        let Some((name, arguments)) = args.split_first() else { return Ok(()) };
        let Some(path) = self.locate(&name.text) else {
            self.unread_code(&format!("the sourced file `{}`", name.text), &name.text);
            return Ok(());
        };
        let parsed = match self.load(&path) {
            Ok(parsed) => parsed,
            Err(error) => {
                self.unreadable(&name.text, &error);
                return Ok(());
            }
        };
        if self.path.sourcing.iter().filter(|outer| **outer == path).count() > 1 {
            self.passed_limit("a file sources itself without end");
            return Err(Jump::TooDeep);
        }
        let outer = (!arguments.is_empty())
            .then(|| std::mem::replace(&mut self.state.arguments, arguments.to_vec()));
        let mut saved = Saved::new();
        self.bind("BASH_SOURCE", name.text.clone(), &mut saved);
        self.path.sourcing.push(path);
        let flow = self.nested(&parsed.script.body);
        self.path.sourcing.pop();
        self.state.restore(saved);
        if let Some(outer) = outer {
            self.state.arguments = outer;
        }
        flow.or_else(|jump| if matches!(jump, Jump::Return) { Ok(()) } else { Err(jump) })
    }

    fn load(&mut self, path: &Path) -> io::Result<Rc<Parsed>> {
        if let Some(parsed) = self.sourced.get(path) {
            return Ok(parsed.clone());
        }
        if self.is_exhausted() {
            return Err(io::Error::other("evaluation has passed its limit"));
        }
        let id = OnDisk(path).id()?;
        let is_same = |other: &Path| OnDisk(other).id().is_ok_and(|other| other == id);
        let is_itself = self.setup.file.path().is_some_and(is_same);
        let shown = self.setup.cwd.and_then(|cwd| path.strip_prefix(cwd).ok()).unwrap_or(path);
        let name = shown.to_string_lossy();
        let file = match self.setup.overlay.iter().find(|(other, _)| is_same(other)) {
            _ if is_itself => self.setup.file.clone(),
            Some((_, bytes)) => SourceFile::new(name, Some(path.to_owned()), bytes.clone()),
            None => SourceFile::read(path, name)?,
        };
        self.spend(file.text().len() / 8);
        let parsed = tree::parse_sourced(&file, self.setup.patches);
        if !is_itself {
            self.report.problems.extend(parsed.script.problem.clone());
            self.report.sourced.push(parsed.file.clone());
        }
        self.sourced.insert(path.to_owned(), parsed.clone());
        Ok(parsed)
    }

    fn unreadable(&mut self, name: &Text, error: &io::Error) {
        let absent = error.kind() == io::ErrorKind::NotFound;
        if name.with_gaps() == "/dev/null" {
            self.set_status(0);
        } else if absent && self.is_surely_absent(name) {
            self.note(format!("{} sources `{name}`, which does not exist", self.here));
            self.set_status(1);
        } else {
            let cause =
                if absent { "it is not on this machine".to_owned() } else { error.to_string() };
            self.unread_code(
                &format!("the sourced file `{name}`"),
                &state::unknown(name.with_gaps(), cause),
            );
        }
    }

    /// After code that cannot be read, the script's own variables may hold anything.
    pub(super) fn unread_code(&mut self, what: &str, code: &Text) {
        let cause = code.unknowns().next();
        let reason = format!("{what} at {} was not read", self.here);
        let because = cause.map_or("it does not parse", |cause| &cause.reason);
        let remedy =
            cause.and_then(|it| Some(format!("; {}", it.remedy.as_ref()?))).unwrap_or_default();
        self.note(format!("{reason}, since {because}{remedy}"));
        self.opaque("source", &[code.clone().into()]);
        let spelling = code.to_string();
        if TOOL_SET_UP.iter().any(|name| spelling.contains(name)) {
            return;
        }
        self.state.unread_code = true;
        let own = self.state.variables.iter().filter(|(name, variable)| {
            let is_set = !matches!(variable.value, Value::Unset);
            let is_bash = ["BASH_SOURCE", "FUNCNAME", "IFS", "PWD"].contains(&&***name);
            is_set && !is_bash && !variable.inherited && !variable.attributes.contains(['r', 'n'])
        });
        let names: Vec<_> = own.map(|(name, _)| name.clone()).collect();
        self.spend(names.len());
        names.iter().for_each(|name| {
            self.state.forget(name, &format!("{reason}, and may change any variable"))
        });
    }

    /// Something that later launches on this path should mention as unchecked.
    fn note(&mut self, note: String) {
        if self.path.unchecked.len() < 16 && !self.path.unchecked.contains(&note) {
            self.path.unchecked.push(note);
        }
    }
}
