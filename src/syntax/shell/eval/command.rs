//! A simple command: its assignments, and what its first word names.

use super::assign::Pending;
use super::{Flow, Shell};
use crate::source::{Identity, Text};
use crate::syntax::shell::invocation::Invocation;
use crate::syntax::shell::state::{self, Field, Saved, State};
use crate::syntax::shell::tree::{Simple, Word};
use crate::syntax::shell::{filters, limits};

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple) -> Flow {
        if self.prints_unread(simple) {
            self.set_status(0);
            return Ok(());
        }
        let substitutions = self.path.substitutions;
        let words = self.fields(&simple.words)?;
        let declared = simple.declared.iter().map(|it| self.expand_assignment(it));
        let declared = declared.collect::<Flow<Vec<_>>>()?;
        let mut saved = Saved::new();
        for assignment in &simple.assignments {
            let pending = self.expand_assignment(assignment)?;
            if !words.is_empty() {
                self.state.save(&assignment.name, &mut saved);
            }
            self.assign(pending);
            if !words.is_empty() {
                self.state.entry(&assignment.name).exported = true;
            }
        }
        if words.is_empty() && substitutions == self.path.substitutions {
            self.set_status(0);
        }
        let flow = self.run(&words, declared);
        self.state.restore(saved);
        flow
    }

    /// A message that nothing collects, whose words need not be expanded.
    fn prints_unread(&self, simple: &Simple) -> bool {
        self.path.output.is_none()
            && simple.words.first().and_then(Word::bare) == Some("echo")
            && !self.state.functions.contains_key("echo")
            && simple.assignments.is_empty()
            && simple.words.iter().all(Word::only_reads)
    }

    fn run(&mut self, words: &[Field], declared: Vec<Pending>) -> Flow {
        let Some((name, args)) = words.split_first() else { return Ok(()) };
        match name.with_gaps() {
            name if self.state.functions.contains_key(name) => self.call(name, args.to_vec()),
            name @ ("declare" | "typeset" | "local" | "export" | "readonly") => {
                self.declare(name, args, declared);
                Ok(())
            }
            _ => self.builtin(words),
        }
    }

    /// Runs a program, as opposed to a function or a builtin.
    pub(super) fn program(&mut self, words: &[Field]) -> Flow {
        let Some((first, args)) = words.split_first() else { return Ok(()) };
        if let Some(flow) = self.wrapped(words) {
            return flow;
        }
        let name = first.base_name();
        if (self.setup.wanted.command)(words) {
            self.record(words);
            if name.starts_with("python") {
                self.note_files_made(name, args);
            }
        } else if let Some((output, status)) = self.pure_program(name, args) {
            self.write(&output);
            self.set_status(status);
            return Ok(());
        } else {
            self.note_files_made(name, args);
            self.note_command_behind(name, args);
        }
        self.opaque(name, args);
        Ok(())
    }

    /// The output and status of a program that only looks at its arguments, input and file names.
    fn pure_program(&mut self, name: &str, args: &[Field]) -> Option<(Text, i64)> {
        if let Some(result) = self.path_program(name, args) {
            return Some(result);
        }
        let known: Vec<&str> = args.iter().map(|arg| arg.text.known()).collect::<Option<_>>()?;
        let output = match name {
            "cat" if known.is_empty() => self.path.input.replace(Text::default())?,
            _ => filters::run(name, &known, self.path.input.as_ref().and_then(Text::known))?.into(),
        };
        self.spend(output.len() / 32);
        Some((output, 0))
    }

    /// A command of which neither the output nor the status is known.
    pub(super) fn opaque(&mut self, name: &str, args: &[Field]) {
        let input = self.path.input.clone().unwrap_or_default();
        let texts = || args.iter().map(|arg| &arg.text).chain([&input]);
        let is_pure = filters::NAMES.contains(&name) || super::files::PATH_PROGRAMS.contains(&name);
        let cause = if is_pure { texts().flat_map(Text::unknowns).next() } else { None };
        // Its arguments may hold a secret, so the reason names only the program.
        let (reason, remedy) = match cause {
            Some(cause) => (cause.reason.clone(), cause.remedy.clone()),
            None if name.contains('\0') => ("the command's name is not known".to_owned(), None),
            None => (format!("`{name}` is not run, so its output is not known"), None),
        };
        self.path.status = state::unknown("$?", &reason).named((name, Vec::from_iter(texts())));
        self.path.facts.about(&self.path.status).assume_at_least(0);
        self.spend(4);
        self.write_unknown(reason, remedy);
    }

    fn record(&mut self, words: &[Field]) {
        self.spend(words.len() + self.state.variables.len() / 2);
        self.last_fruitful = self.last_fruitful.max(Some(self.place));
        let form = self.form(words);
        let known = self.found.repeat(form, &self.state);
        match known.or_else(|| self.found.add(form, self.invocation(words))) {
            Some(number) => self.paths.found(number),
            None => drop(
                self.passed_limit(&format!("a launch passed the limit of {} forms", limits::FORMS)),
            ),
        }
    }

    /// The same for two runs of a command that a reader could not tell apart.
    fn form(&self, words: &[Field]) -> Identity {
        let State { cwd, elsewhere, .. } = &self.state;
        let mut env: Vec<_> =
            self.state.exported().filter(|(name, _)| (self.setup.wanted.variable)(name)).collect();
        env.sort_by_key(|&(name, _)| name);
        let (names, values): (Vec<_>, Vec<_>) = env.into_iter().unzip();
        let texts = || words.iter().map(|word| &word.text).chain(values.iter().copied());
        let shapes = Vec::from_iter(texts().map(Text::with_gaps));
        let gaps = Vec::from_iter(texts().flat_map(Text::unknowns).map(|it| &it.spelling));
        let place = (self.here.file.name(), &self.here.range);
        Identity::of((place, names, shapes, gaps, cwd.known(), elsewhere))
    }

    fn invocation(&self, words: &[Field]) -> Invocation {
        Invocation {
            words: words.to_vec(),
            env: self.state.environment(),
            variables: self.state.own_variables(),
            is_alternative: false,
            cwd: self.state.cwd.known().map(Into::into),
            elsewhere: self.state.elsewhere.clone(),
            prepared_by: self.preparation_for(words),
            written: self.path.written.clone(),
            span: self.here.clone(),
            callers: self.path.callers.clone(),
            unchecked: self.path.unchecked.clone(),
        }
    }
}
