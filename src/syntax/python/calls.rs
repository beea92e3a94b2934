//! Calls: to the file's own functions, to the library, and to the few built-ins that we follow.

use std::collections::BTreeMap;

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::memory::Frame;
use super::statements::Jump;
use super::{Call, Evaluator, Item, Memory, Names, Object, Value, strings};
use crate::source::{Quoting, Span, Text};

/// Calls inside one another.
const FRAMES: usize = 12;

/// Functions and methods that leave their arguments as they are.
const HARMLESS: [&str; 22] = [
    "print",
    "pprint",
    "len",
    "str",
    "repr",
    "isinstance",
    "sorted",
    "enumerate",
    "zip",
    "format",
    "join",
    "dumps",
    "dump",
    "debug",
    "info",
    "warning",
    "error",
    "display",
    "write",
    "getAll",
    "toDebugString",
    "contains",
];

/// Those of contextlib, pytest and unittest.
const GUARDS: [&str; 4] = ["suppress", "raises", "assertRaises", "assertRaisesRegex"];

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, written: &'a ast::ExprCall, span: &Span) -> Option<Value> {
        let (callee, receiver, name, tail) = match &*written.func {
            Expr::Attribute(it) => {
                let receiver = self.value(&it.value);
                let name = match &receiver {
                    Value::Name(module, _) => format!("{module}.{}", it.attr),
                    _ => it.attr.to_string(),
                };
                let between = self.block.span(TextRange::new(it.value.end(), it.attr.start()));
                let dot = between.range.start + between.text().rfind('.').unwrap_or_default();
                let owner = self
                    .memory
                    .object(&receiver)
                    .filter(|it| [Object::INSTANCE, Object::CLASS].contains(&it.kind));
                let callee = owner.and_then(|owner| Some(owner.get(&name)?.value.clone()));
                (callee, Some(receiver), name, Span::new(&span.file, dot..span.range.end))
            }
            other => match self.value(other) {
                Value::Name(name, _) => (None, None, name, span.clone()),
                callee => (Some(callee), None, String::new(), span.clone()),
            },
        };
        let (args, is_open) = self.values(&written.arguments.args);
        let (span, is_guarded) = (span.clone(), self.tries > 0);
        let mut call =
            Call { receiver, name, args, keywords: Vec::new(), is_open, is_guarded, span, tail };
        for keyword in &written.arguments.keywords {
            let value = self.value(&keyword.value);
            match &keyword.arg {
                Some(name) => {
                    call.keywords.push((Text::verbatim(self.span(name), Quoting::Other), value))
                }
                None => {
                    let pairs = self.memory.pairs(&value);
                    call.is_open |= pairs.is_open;
                    call.keywords
                        .extend(pairs.items.into_iter().map(|item| (item.key, item.value)));
                }
            }
        }
        if !self.memory.state.is_alive {
            return None;
        }
        match callee {
            Some(Value::Function(number)) if self.may_enter(number) => {
                Some(self.invoke(number, call))
            }
            Some(class) if self.memory.kind(&class) == Object::CLASS => {
                self.instantiate(&class, call)
            }
            _ => self
                .library
                .call(&call, &mut self.memory)
                .or_else(|| self.built_in(&call))
                .or_else(|| self.unseen(&call)),
        }
    }

    /// What a function gives by calling itself is unknown.
    fn may_enter(&self, number: usize) -> bool {
        let ((block, function), frames) = (self.functions[number], &self.memory.state.frames);
        let code = Some(block.span(function.range()));
        frames.len() < FRAMES && frames.iter().all(|frame| frame.code != code)
    }

    fn unseen(&mut self, call: &Call) -> Option<Value> {
        if call.name.contains("dotenv") {
            self.memory.expose(&Memory::ENVIRON);
        }
        if !HARMLESS.contains(&call.last_name()) {
            call.values().chain(&call.receiver).for_each(|value| self.memory.expose(value));
        }
        None
    }

    fn instantiate(&mut self, class: &Value, call: Call) -> Option<Value> {
        let class = self.memory.object(class)?;
        let instance = self.memory.create(Object { kind: Object::INSTANCE, ..(*class).clone() });
        match class.get("__init__") {
            Some(Item { value: Value::Function(number), .. }) if self.may_enter(*number) => {
                self.invoke(*number, Call { receiver: Some(instance.clone()), ..call });
            }
            _ => drop(self.unseen(&call)),
        }
        Some(instance)
    }

    fn invoke(&mut self, number: usize, call: Call) -> Value {
        let (block, function) = self.functions[number];
        let caller = std::mem::replace(&mut self.block, block);
        let (code, since) = (self.span(function), self.jumps.len());
        let unknown = Value::Unknown(call.span.clone());
        self.called.insert(number);
        let variables =
            self.parameters(function, call).into_iter().collect::<BTreeMap<_, _>>().into();
        self.memory.state.frames.push(Frame {
            variables,
            code: Some(code.clone()),
            outer: Vec::new(),
        });
        self.suite(&function.body);
        let mut result = self.memory.state.is_alive.then(|| Value::None(code.clone()));
        for (jump, state) in self.jumps.split_off(since) {
            if let Jump::Return(value) = jump {
                self.memory.merge(state, &code);
                result = Some(
                    result.map_or(value.clone(), |other| self.memory.either(&value, &other, &code)),
                );
            }
        }
        self.memory.state.frames.pop();
        self.block = caller;
        self.memory.steps += code.range.len() / 256;
        result.filter(|it| !it.is_unknown() && !Names::of(&function.body).yields).unwrap_or(unknown)
    }

    fn parameters(
        &mut self,
        function: &'a ast::StmtFunctionDef,
        call: Call,
    ) -> Vec<(String, Value)> {
        let decorators: Vec<_> =
            function.decorator_list.iter().map(|it| self.span(&it.expression)).collect();
        let has = |name| decorators.iter().any(|it| it.text() == name);
        // Any other decorator may supply arguments of its own, as those of a command line do.
        let is_wrapped = decorators.len() > usize::from(has("staticmethod") || has("classmethod"));
        let receiver = call.receiver.iter().filter(|it| {
            !has("staticmethod") && (has("classmethod") || self.memory.kind(it) == Object::INSTANCE)
        });
        let mut given = receiver.chain(&call.args).cloned().collect::<Vec<_>>().into_iter();
        let parameters = &function.parameters;
        let positional = parameters.posonlyargs.len() + parameters.args.len();
        let mut bound = Vec::new();
        for (at, parameter) in parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let value = if at < positional { given.next() } else { None }
                .or_else(|| call.keyword(name).cloned());
            let default = if call.is_open || is_wrapped { None } else { parameter.default() };
            let value = value.or_else(|| Some(self.value(default?)));
            bound.push((
                name.to_owned(),
                value.unwrap_or(Value::Unknown(self.span(parameter.name()))),
            ));
        }
        if let Some(rest) = &parameters.vararg {
            let list = self.memory.list(given, &call.span);
            self.memory.change(&list, |list| list.is_open |= call.is_open);
            bound.push((rest.name.to_string(), list));
        }
        if let Some(rest) = &parameters.kwarg {
            let mut others = keywords(&call);
            others.items.retain(|item| parameters.find(item.key.with_gaps()).is_none());
            bound.push((rest.name.to_string(), self.memory.create(others)));
        }
        bound
    }

    /// Someone else may call them, with any arguments and after any other function.
    pub(super) fn call_the_uncalled(&mut self) {
        self.memory.state.is_alive = true;
        for (block, function) in self.functions.clone() {
            let unknown = Value::Unknown(block.span(function.name.range()));
            Names::of(&function.body)
                .global
                .iter()
                .for_each(|name| self.memory.set_global(name, unknown.clone()));
        }
        self.library.start(&self.block.span, &mut self.memory);
        let start = self.memory.snapshot();
        // Callers come after what they call, and tell more about it.
        let mut waiting: Vec<_> = (0..self.functions.len()).collect();
        let mut seen = self.functions.len();
        while let Some(number) = waiting.pop() {
            let span = self.functions[number].0.span(self.functions[number].1.range());
            if !self.called.contains(&number) && self.library.cares_for(span.text()) {
                self.memory.state = start.clone();
                self.invoke(number, Call { is_open: true, ..Call::at(&span) });
                waiting.extend(std::mem::replace(&mut seen, self.functions.len())..seen);
            }
        }
    }

    fn built_in(&mut self, call: &Call) -> Option<Value> {
        let span = &call.span;
        let texts = || call.args.iter().map(|it| it.text(span)).collect::<Vec<_>>();
        match (&call.receiver, call.name.as_str(), &call.args[..]) {
            _ if GUARDS.contains(&call.last_name()) => {
                Some(self.memory.create(Object::new(Object::GUARD)))
            }
            _ if call.is_open && call.name != "dict" && call.name != "update" => None,
            (Some(Value::Str(text)), ..) => self.string_method(text, call),
            (Some(Value::Path(path)), name, _) => {
                let result = self.path_function(name, &[vec![path.clone()], texts()].concat())?;
                Some(if name == "as_posix" {
                    Value::Str(result)
                } else {
                    Value::Path(strings::normal(&result))
                })
            }
            (Some(owner @ Value::Object(_)), ..) => self.method(owner, call),
            (Some(Value::Unknown(_)), ..) => None,
            (_, "str", [value]) => Some(Value::Str(value.text(span))),
            (_, "int", [Value::Float(value, _)]) => Some(Value::Int(*value as i64, span.clone())),
            (_, "int", [value]) => {
                let text = value.text(span);
                Some(Value::Int(
                    text.known()?.trim().parse().ok()?,
                    text.span().unwrap_or(span.clone()),
                ))
            }
            (_, "dict", values) => {
                let mut pairs =
                    values.first().map_or(Object::new(Object::DICT), |it| self.memory.pairs(it));
                pairs.extend(&keywords(call));
                Some(self.memory.create(pairs))
            }
            (_, "list" | "tuple", [list]) if self.memory.kind(list) == Object::LIST => {
                self.copy(list)
            }
            (_, "copy.copy" | "copy.deepcopy", [value]) => self.copy(value),
            (_, "os.getenv", [name, ..]) => {
                Some(self.memory.getenv(name, call.arg(1, "default"), span))
            }
            (_, "sys.exit" | "exit" | "quit", _) => {
                self.memory.state.is_alive = false;
                None
            }
            (_, "pathlib.Path", _) => {
                Some(Value::Path(strings::normal(&strings::join_paths(&texts()))))
            }
            (_, name, _) if name.starts_with("pathlib.Path.") => {
                self.path_function(call.last_name(), &texts()).map(Value::Path)
            }
            (_, name, _) if name.starts_with("os.") => {
                self.path_function(call.last_name(), &texts()).map(Value::Str)
            }
            _ => None,
        }
    }

    fn copy(&mut self, value: &Value) -> Option<Value> {
        let object = self.memory.object(value)?;
        Some(self.memory.create((*object).clone()))
    }

    fn method(&mut self, owner: &Value, call: &Call) -> Option<Value> {
        let (object, span) = (self.memory.object(owner)?, &call.span);
        let (is_environ, mut added) = (owner.is_same(&Memory::ENVIRON), Object::new(object.kind));
        let (is_list, is_dict) = (object.kind == Object::LIST, object.kind == Object::DICT);
        match (call.name.as_str(), &call.args[..]) {
            ("get", [name, ..]) if is_environ => {
                return Some(self.memory.getenv(name, call.arg(1, "default"), span));
            }
            ("get", [key, ..]) if is_dict => {
                let found =
                    if object.is_open { None } else { key.known().map(|key| object.get(key)) };
                let default = || call.args.get(1).cloned().unwrap_or(Value::None(span.clone()));
                return Some(found.map_or(Value::Unknown(span.clone()), |it| {
                    it.map_or_else(default, |it| it.value.clone())
                }));
            }
            ("copy", []) if !is_environ => return self.copy(owner),
            (part @ ("items" | "keys" | "values"), []) if is_dict => {
                let values = object.items.iter().map(|Item { key, value, span }| match part {
                    "keys" => Value::Str(key.clone()),
                    "values" => value.clone(),
                    _ => self.memory.list([Value::Str(key.clone()), value.clone()], span),
                });
                let values: Vec<_> = values.collect();
                let list = self.memory.list(values, span);
                self.memory.change(&list, |list| list.is_open |= object.is_open);
                return Some(list);
            }
            ("append", [value]) if is_list => {
                added.put(Item { key: Text::default(), value: value.clone(), span: span.clone() })
            }
            ("extend", [list]) if is_list && self.memory.kind(list) == Object::LIST => {
                added.extend(&*self.memory.object(list)?)
            }
            ("update", values) if is_dict || is_environ => {
                values.iter().for_each(|pairs| added.extend(&self.memory.pairs(pairs)));
                added.extend(&keywords(call));
            }
            ("setdefault", [key, value]) if is_dict || is_environ => {
                let value = match object.get(key.known()?) {
                    _ if is_environ => self.memory.getenv(key, Some(value), span),
                    Some(item) => item.value.clone(),
                    None => value.clone(),
                };
                let item = self.memory.item(key, value.clone(), span);
                self.memory.change(owner, |object| object.put(item));
                return Some(value);
            }
            // Any other method, such as `pop`, may take something away.
            _ if is_list || is_dict => {
                self.memory.change(owner, |object| {
                    object.items.retain(|_| is_dict);
                    object
                        .items
                        .iter_mut()
                        .for_each(|item| item.value = Value::Unknown(span.clone()));
                });
                return None;
            }
            _ => return None,
        }
        self.memory.change(owner, |object| object.extend(&added));
        Some(Value::None(span.clone()))
    }
}

/// A call's keyword arguments, as a dictionary.
pub fn keywords(call: &Call) -> Object {
    let items = call.keywords.iter().map(|(key, value)| Item {
        key: key.clone(),
        value: value.clone(),
        span: key.span().unwrap_or(call.span.clone()),
    });
    Object { kind: Object::DICT, items: items.collect(), is_open: call.is_open }
}
