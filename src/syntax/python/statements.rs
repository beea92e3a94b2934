//! Statements: assignments, conditions, loops and definitions.

use std::rc::Rc;

use ruff_python_ast::{self as ast, ElifElseClause, Expr, Stmt};
use ruff_text_size::Ranged;

use super::memory::Frame;
use super::{Call, Evaluator, Item, Names, Object, Value};
use crate::source::Span;

pub(super) enum Jump {
    Break,
    Continue,
    Return(Value),
}

impl<'a> Evaluator<'a> {
    pub(super) fn suite(&mut self, body: &'a [Stmt]) {
        for statement in body {
            if self.memory.state.is_alive {
                self.nested(statement, |it| it.statement(statement));
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let span = self.span(statement);
        match statement {
            Stmt::Expr(it) => {
                match self.block.magics.iter().find(|magic| magic.range.start == span.range.start) {
                    Some(magic) => self.library.magic(magic, &mut self.memory),
                    None => drop(self.value(&it.value)),
                }
            }
            Stmt::Assign(it) => {
                let value = self.value(&it.value);
                it.targets.iter().for_each(|target| self.store(target, value.clone(), &span));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.value(value);
                self.store(target, value, &span);
            }
            Stmt::AugAssign(it) => {
                let (old, operand) = (self.value(&it.target), self.value(&it.value));
                let new = self.binary(&old, it.op, &operand, &span);
                match self.memory.object(&new) {
                    Some(new) => self.memory.change(&old, |object| *object = (*new).clone()),
                    None => self.store(&it.target, new, &span),
                }
            }
            Stmt::Delete(it) => {
                it.targets.iter().for_each(|it| self.store(it, Value::Unknown(span.clone()), &span))
            }
            Stmt::Import(it) => {
                for alias in &it.names {
                    let first = alias.name.split('.').next().unwrap_or_default();
                    let (name, module) =
                        alias.asname.as_ref().map_or((first, first), |it| (it, &alias.name));
                    self.memory.assign(name, Value::Name(module.to_owned(), span.clone()));
                }
            }
            Stmt::ImportFrom(it) => {
                for alias in &it.names {
                    let name =
                        format!("{}.{}", it.module.as_deref().unwrap_or_default(), alias.name);
                    self.memory.assign(
                        alias.asname.as_ref().unwrap_or(&alias.name),
                        Value::Name(name, span.clone()),
                    );
                }
            }
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                if let Some(frame) = self.memory.state.frames.last_mut() {
                    frame.outer.extend(names.iter().map(ToString::to_string));
                }
            }
            Stmt::FunctionDef(it) => {
                it.decorator_list
                    .iter()
                    .for_each(|decorator| drop(self.value(&decorator.expression)));
                let known = self.functions.iter().rposition(|(_, other)| std::ptr::eq(*other, it));
                self.functions.extend(known.is_none().then_some((self.block, it)));
                self.memory
                    .assign(&it.name, Value::Function(known.unwrap_or(self.functions.len() - 1)));
            }
            Stmt::ClassDef(it) => self.class(it, span),
            Stmt::If(it) => self.condition(&it.test, &it.body, &it.elif_else_clauses),
            Stmt::For(it) => {
                let iterable = self.value(&it.iter);
                self.repeat(&iterable, &self.span(&*it.iter), &it.body, &mut |this, item| {
                    this.store(&it.target, item, &span);
                    this.suite(&it.body);
                });
                self.maybe(&span, |this| this.suite(&it.orelse));
            }
            Stmt::While(it) => {
                self.repeat(&Value::Unknown(span.clone()), &span, &it.body, &mut |this, _| {
                    this.suite(&it.body)
                });
                self.maybe(&span, |this| this.suite(&it.orelse));
            }
            Stmt::With(it) => self.with(it, &span),
            Stmt::Try(it) => self.attempt(it, &span),
            Stmt::Match(it) => {
                let before = self.memory.snapshot();
                for case in &it.cases {
                    let so_far = std::mem::replace(&mut self.memory.state, before.clone());
                    self.suite(&case.body);
                    self.memory.merge(so_far, &span);
                }
            }
            Stmt::Return(it) => {
                let value = it.value.as_ref().map_or(Value::None(span), |it| self.value(it));
                self.jump(Jump::Return(value));
            }
            Stmt::Break(_) => self.jump(Jump::Break),
            Stmt::Continue(_) => self.jump(Jump::Continue),
            Stmt::Raise(_) => self.memory.state.is_alive = false,

            _ => {}
        }
    }

    fn jump(&mut self, jump: Jump) {
        self.jumps.push((jump, self.memory.snapshot()));
        self.memory.state.is_alive = false;
    }

    /// Takes in the paths that jumped here since there were `since` jumps.
    fn land(&mut self, since: usize, cause: &Span, is_for_here: fn(&Jump) -> bool) {
        let landed: Vec<_> =
            self.jumps.extract_if(since.., |(jump, _)| is_for_here(jump)).collect();
        landed.into_iter().for_each(|(_, state)| self.memory.merge(state, cause));
    }

    pub(super) fn store(&mut self, target: &'a Expr, value: Value, place: &Span) {
        match target {
            Expr::Name(name) => self.memory.assign(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let list = self.memory.object(&value).filter(|it| {
                    it.kind == Object::LIST && !it.is_open && it.items.len() == elts.len()
                });
                for (at, target) in elts.iter().enumerate() {
                    let value = list
                        .as_ref()
                        .map_or(Value::Unknown(self.span(target)), |it| it.items[at].value.clone());
                    self.store(target, value, place);
                }
            }
            Expr::Starred(it) => self.store(&it.value, Value::Unknown(place.clone()), place),
            Expr::Attribute(it) => {
                let owner = self.value(&it.value);
                let item = Item { key: it.attr.as_str().into(), value, span: place.clone() };
                self.memory.change(&owner, |object| {
                    if [Object::INSTANCE, Object::CLASS].contains(&object.kind) {
                        object.put(item);
                    }
                });
            }
            Expr::Subscript(it) => {
                let (owner, key) = (self.value(&it.value), self.value(&it.slice));
                let item = self.memory.item(&key, value, place);
                self.memory.change(&owner, |object| match object.kind {
                    Object::LIST => (object.items, object.is_open) = (Vec::new(), true),
                    _ => object.put(item),
                });
            }
            _ => {}
        }
    }

    fn class(&mut self, class: &'a ast::StmtClassDef, span: Span) {
        self.memory.state.frames.push(Frame { code: Some(span.clone()), ..Frame::default() });
        self.suite(&class.body);
        let members =
            Rc::unwrap_or_clone(self.memory.state.frames.pop().unwrap_or_default().variables);
        // A decorator or a base class may make something else of an attribute, as a dataclass does.
        let is_plain = class.decorator_list.is_empty() && class.bases().is_empty();
        let members =
            members.into_iter().filter(|(_, it)| is_plain || matches!(it, Value::Function(_)));
        let items =
            members.map(|(name, value)| Item { key: name.into(), value, span: span.clone() });
        let object = self.memory.create(Object {
            kind: Object::CLASS,
            items: items.collect(),
            is_open: true,
        });
        self.memory.assign(&class.name, object);
    }

    fn condition(&mut self, test: &'a Expr, body: &'a [Stmt], others: &'a [ElifElseClause]) {
        let end = others.last().map(Ranged::range).or(body.last().map(Ranged::range));
        let code = self.block.span(test.range().cover(end.unwrap_or(test.range())));
        self.branch(test, &code, &mut |this, holds| {
            match others.split_first() {
                _ if holds => this.suite(body),
                Some((ElifElseClause { test: Some(test), body, .. }, rest)) => {
                    this.nested(test, |this| this.condition(test, body, rest));
                }
                Some((clause, _)) => this.suite(&clause.body),
                None => {}
            }
            Value::None(code.clone())
        });
    }

    /// Follows each arm that the test may take. `code` is all of the condition.
    pub(super) fn branch(
        &mut self,
        test: &'a Expr,
        code: &Span,
        arm: &mut dyn FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let (value, cause) = (self.value(test), self.span(test));
        let place = cause.range.start;
        let chosen = self.setup.choice.iter().find(|(at, _)| *at == place).map(|&(_, holds)| holds);
        if let Some(holds) = self.truth(&value).or(chosen) {
            return arm(self, holds);
        }
        self.memory.steps += code.range.len() / 1024;
        let matters = self.library.cares_for(code.text());
        let mut follow = |this: &mut Self, holds| {
            this.choice.push((place, holds));
            if matters && !this.outcome.choices.contains(&this.choice) {
                this.outcome.choices.push(this.choice.clone());
            }
            let value = arm(this, holds);
            this.choice.pop();
            value
        };
        let before = self.memory.snapshot();
        let first = follow(self, true);
        let after_first = std::mem::replace(&mut self.memory.state, before);
        let second = follow(self, false);
        self.memory.merge(after_first, &cause);
        self.memory.either(&first, &second, &cause)
    }

    pub(super) fn maybe(&mut self, cause: &Span, work: impl FnOnce(&mut Self)) {
        let before = self.memory.snapshot();
        work(self);
        self.memory.merge(before, cause);
    }

    /// One turn for each known item. One more, with what `body` assigns forgotten, stands for the rest.
    pub(super) fn repeat(
        &mut self,
        iterable: &Value,
        place: &Span,
        body: &'a [Stmt],
        turn: &mut dyn FnMut(&mut Self, Value),
    ) {
        let (since, object) = (self.jumps.len(), self.memory.object(iterable));
        let mut turn = |this: &mut Self, item| {
            turn(this, item);
            this.land(since, place, |jump| matches!(jump, Jump::Continue));
        };
        let object = object.filter(|it| [Object::LIST, Object::DICT].contains(&it.kind));
        for item in object.iter().flat_map(|it| &it.items) {
            if self.memory.state.is_alive {
                let is_list = object.as_ref().is_some_and(|it| it.kind == Object::LIST);
                turn(self, if is_list { item.value.clone() } else { Value::Str(item.key.clone()) });
            }
        }
        if self.memory.state.is_alive && object.is_none_or(|it| it.is_open) {
            for name in Names::of(body).assigned {
                if !matches!(self.memory.variable(name), None | Some(Value::Object(_))) {
                    self.memory.assign(name, Value::Unknown(place.clone()));
                }
            }
            self.maybe(place, |this| turn(this, Value::Unknown(place.clone())));
        }
        self.land(since, place, |jump| matches!(jump, Jump::Break));
    }

    fn with(&mut self, statement: &'a ast::StmtWith, span: &Span) {
        let (since, mut exits, mut is_guard) = (self.jumps.len(), Vec::new(), false);
        for item in &statement.items {
            let value = self.value(&item.context_expr);
            item.optional_vars.iter().for_each(|name| self.store(name, value.clone(), span));
            is_guard |= self.memory.kind(&value) == Object::GUARD;
            exits.push(Call {
                receiver: Some(value),
                name: "__exit__".into(),
                ..Call::at(&self.span(item))
            });
        }
        if is_guard {
            self.tries += 1;
            self.maybe(span, |this| this.suite(&statement.body));
            self.tries -= 1;
        } else {
            self.suite(&statement.body);
        }
        self.finally(since, &|this| {
            exits.iter().for_each(|exit| drop(this.library.call(exit, &mut this.memory)))
        });
    }

    /// Does the work on this path, and on each that has jumped since there were `since` jumps.
    fn finally(&mut self, since: usize, work: &dyn Fn(&mut Self)) {
        // Following the jumps inside that work too would take time exponential in its depth.
        let was_finishing = std::mem::replace(&mut self.is_finishing, true);
        let jumped = if was_finishing { Vec::new() } else { self.jumps.split_off(since) };
        for (jump, state) in jumped {
            let present = std::mem::replace(&mut self.memory.state, state);
            let before = self.jumps.len();
            work(self);
            self.jumps.truncate(before);
            self.jumps.push((jump, std::mem::replace(&mut self.memory.state, present)));
        }
        work(self);
        self.is_finishing = was_finishing;
    }

    fn attempt(&mut self, statement: &'a ast::StmtTry, span: &Span) {
        let since = self.jumps.len();
        let (before, guards) =
            (self.memory.snapshot(), usize::from(!statement.handlers.is_empty()));
        self.tries += guards;
        self.suite(&statement.body);
        self.tries -= guards;
        let mut halfway = self.memory.snapshot();
        self.suite(&statement.orelse);
        halfway.is_alive = true;
        for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            let so_far = std::mem::replace(&mut self.memory.state, halfway.clone());
            self.memory.merge(before.clone(), span);
            self.suite(&handler.body);
            self.memory.merge(so_far, span);
        }
        self.finally(since, &|this| this.suite(&statement.finalbody));
    }
}
