//! A program's variables and objects, and what is left of them where two paths meet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::Value;
use crate::source::{Origin, Quoting, Span, Text};
use crate::syntax::tree::{self, Entry, MAX_DEPTH, MAX_NODES, Node};

/// The items of one list or dictionary. Past this, more are unknown.
const ITEMS: usize = 2_000;
const ENVIRON: usize = 0;

/// A list, a dictionary, an instance, or a library's object that holds keys and values.
#[derive(Debug, Clone, Default)]
pub struct Object {
    pub kind: &'static str,
    pub items: Vec<Item>,
    /// It may hold more than `items`.
    pub is_open: bool,
}

#[derive(Debug, Clone)]
pub struct Item {
    /// Empty in a list.
    pub key: Text,
    pub value: Value,
    /// The key and value as they are written together.
    pub span: Span,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub variables: Rc<BTreeMap<String, Value>>,
    /// The code of its function, which tells the frames that it can see.
    pub code: Option<Span>,
    /// The names that it declares `global` or `nonlocal`.
    pub outer: Vec<String>,
}

#[derive(Clone)]
pub(super) struct State {
    pub frames: Vec<Frame>,
    objects: Vec<Option<Rc<Object>>>,
    /// No path leads here when this is false.
    pub is_alive: bool,
}

pub struct Memory {
    pub(super) state: State,
    pub(super) steps: usize,
    created: usize,
    inherited: BTreeMap<String, Text>,
    /// The pair or dictionary entry that starts with the string at each offset.
    pub(super) entries: HashMap<usize, Span>,
    /// Each default that was taken for an unset variable, and that variable.
    pub assumed: Vec<(Span, String)>,
}

impl Object {
    pub const LIST: &str = "list";
    pub const DICT: &str = "dict";
    pub const CLASS: &str = "class";
    pub const INSTANCE: &str = "instance";
    /// A context manager that swallows an exception.
    pub const GUARD: &str = "guard";

    pub fn new(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key.known() == Some(key))
    }

    pub fn put(&mut self, item: Item) {
        let is_list = self.kind == Self::LIST;
        match self
            .items
            .iter()
            .position(|old| !is_list && old.key.with_gaps() == item.key.with_gaps())
        {
            _ if item.key.known().is_none() || (is_list && self.is_open) => self.is_open = true,
            Some(at) => self.items[at] = item,
            None if self.items.len() == ITEMS => self.is_open = true,
            None => self.items.push(item),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.items.iter().for_each(|item| self.put(item.clone()));
        self.is_open |= other.is_open;
    }
}

impl Memory {
    pub const ENVIRON: Value = Value::Object(ENVIRON);

    pub(super) fn new(env: &BTreeMap<String, Text>) -> Self {
        let objects = vec![Some(Rc::new(Object::new("environ")))];
        let state = State { frames: vec![Frame::default()], objects, is_alive: true };
        let (entries, assumed) = Default::default();
        Self { state, steps: 0, created: 1, inherited: env.clone(), entries, assumed }
    }

    /// An object keeps its number on every path.
    pub fn create(&mut self, object: Object) -> Value {
        self.steps += object.items.len();
        self.state.objects.resize(self.created, None);
        self.state.objects.push(Some(Rc::new(object)));
        self.created += 1;
        Value::Object(self.created - 1)
    }

    pub fn object(&self, value: &Value) -> Option<Rc<Object>> {
        let Value::Object(number) = value else { return None };
        self.state.objects.get(*number)?.clone()
    }

    pub fn kind(&self, value: &Value) -> &'static str {
        self.object(value).map_or("", |object| object.kind)
    }

    pub fn change(&mut self, value: &Value, change: impl FnOnce(&mut Object)) {
        if let Value::Object(number) = value
            && let Some(Some(object)) = self.state.objects.get_mut(*number)
        {
            self.steps += object.items.len() / 32;
            change(Rc::make_mut(object));
        }
    }

    pub fn list(&mut self, values: impl IntoIterator<Item = Value>, span: &Span) -> Value {
        let mut list = Object::new(Object::LIST);
        values
            .into_iter()
            .for_each(|value| list.put(Item { key: Text::default(), value, span: span.clone() }));
        self.create(list)
    }

    /// A key with its value. `place` is their span, unless the key is written in a pair elsewhere.
    pub fn item(&self, key: &Value, value: Value, place: &Span) -> Item {
        let key = key.text(place);
        let written = key.span().filter(|span| !place.contains(span));
        let span = written.and_then(|span| self.entries.get(&span.range.start)).unwrap_or(place);
        Item { key, value, span: span.clone() }
    }

    /// A dictionary, or a list of pairs, as keys and values. Anything else is open and empty.
    pub fn pairs(&self, value: &Value) -> Object {
        let mut pairs = Object::new(Object::DICT);
        match self.object(value) {
            Some(list) if list.kind == Object::LIST => {
                pairs.is_open = list.is_open;
                for item in &list.items {
                    match self.object(&item.value).as_deref().map(|pair| &pair.items[..]) {
                        Some([key, value]) => {
                            pairs.put(self.item(&key.value, value.value.clone(), &key.span))
                        }
                        _ => pairs.is_open = true,
                    }
                }
            }
            Some(object) if object.kind != Object::INSTANCE => pairs.extend(&object),
            _ => pairs.is_open = true,
        }
        pairs
    }

    /// Code that we cannot see may change the value.
    pub fn expose(&mut self, value: &Value) {
        self.change(value, |object| {
            object.is_open = true;
            if object.kind == Object::INSTANCE {
                object.items.retain(|item| matches!(item.value, Value::Function(_)));
            }
        });
    }

    /// The environment, with what the program has put in it.
    pub fn environment(&self) -> BTreeMap<String, Text> {
        let mut env = self.inherited.clone();
        let own = self.object(&Self::ENVIRON).unwrap_or_default();
        env.extend(own.items.iter().map(|it| (it.key.to_string(), it.value.text(&it.span))));
        env
    }

    pub(super) fn getenv(&mut self, name: &Value, default: Option<&Value>, place: &Span) -> Value {
        let Some(name) = name.known() else { return Value::Unknown(place.clone()) };
        let own = self.object(&Self::ENVIRON).unwrap_or_default();
        match (own.get(name), self.inherited.get(name), default) {
            (Some(item), ..) => item.value.clone(),
            (_, Some(value), _) if !own.is_open => {
                let origin = Origin { span: place.clone(), quoting: Quoting::Other };
                Value::Str(value.clone().expanded_at(origin, Some(name.to_owned())))
            }
            (_, _, Some(default @ (Value::Str(_) | Value::Int(..) | Value::Float(..))))
                if !own.is_open =>
            {
                self.assumed.extend(default.text(place).span().map(|span| (span, name.to_owned())));
                match default {
                    // Another caller's value may stand here, so no fix may copy this one.
                    Value::Str(text) => Value::Str(text.filled_in_for(Some(place.clone()))),
                    number => number.clone(),
                }
            }
            // `None`, or a string: only its text is of use.
            _ => Value::Unknown(place.clone()),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.visible_frames().find_map(|at| self.state.frames[at].variables.get(name))
    }

    fn visible_frames(&self) -> impl Iterator<Item = usize> {
        let frames = &self.state.frames;
        let own = frames.last().and_then(|frame| frame.code.as_ref());
        (0..frames.len()).rev().filter(move |&at| {
            frames[at].code.as_ref().is_none_or(|code| own.is_some_and(|own| code.contains(own)))
        })
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        let frames = &self.state.frames;
        let is_outer = frames.last().is_some_and(|frame| frame.outer.iter().any(|it| it == name));
        let holder =
            self.visible_frames().skip(1).find(|&at| frames[at].variables.contains_key(name));
        let at = if is_outer { holder.unwrap_or(0) } else { frames.len() - 1 };
        Rc::make_mut(&mut self.state.frames[at].variables).insert(name.to_owned(), value);
    }

    pub fn global(&self, name: &str) -> Option<&Value> {
        self.state.frames[0].variables.get(name)
    }

    /// A library may keep its own state here, under a name that no program can use.
    pub fn set_global(&mut self, name: &str, value: Value) {
        Rc::make_mut(&mut self.state.frames[0].variables).insert(name.to_owned(), value);
    }

    pub(super) fn snapshot(&mut self) -> State {
        self.steps += self.state.objects.len() / 32;
        self.state.clone()
    }

    /// Keeps what holds both now and in `other`. `cause` is the code that parted them.
    pub(super) fn merge(&mut self, other: State, cause: &Span) {
        if !other.is_alive {
            return;
        }
        if !self.state.is_alive {
            return self.state = other;
        }
        self.state.objects.resize(self.created, None);
        let mut disputed = Vec::new();
        for (number, theirs) in other.objects.iter().enumerate() {
            match (&self.state.objects[number], theirs) {
                (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, theirs) => {
                    disputed.push((number, ours.clone(), theirs))
                }
                (None, _) => self.state.objects[number] = theirs.clone(),
                _ => {}
            }
        }
        for (number, ours, theirs) in disputed {
            self.state.objects[number] = Some(Rc::new(self.common(&ours, theirs, cause)));
        }
        for (at, theirs) in other.frames.iter().enumerate().take(self.state.frames.len()) {
            let ours = self.state.frames[at].variables.clone();
            if !Rc::ptr_eq(&ours, &theirs.variables) {
                self.steps += ours.len() / 8;
                let names: BTreeSet<_> = ours.keys().chain(theirs.variables.keys()).collect();
                let merged = names.into_iter().map(|name| {
                    let value = match (ours.get(name), theirs.variables.get(name)) {
                        (Some(a), Some(b)) => self.either(a, b, cause),
                        // On the other path, using it is an error.
                        (a, b) => a.or(b).cloned().unwrap_or(Value::Unknown(cause.clone())),
                    };
                    (name.clone(), value)
                });
                self.state.frames[at].variables = Rc::new(merged.collect());
            }
        }
    }

    pub(super) fn either(&mut self, a: &Value, b: &Value, cause: &Span) -> Value {
        match (self.object(a), self.object(b)) {
            _ if a.is_same(b) => a.clone(),
            (Some(a), Some(b)) if a.kind == b.kind => {
                let common = self.common(&a, &b, cause);
                self.create(common)
            }
            _ => Value::Unknown(cause.clone()),
        }
    }

    fn common(&mut self, a: &Object, b: &Object, cause: &Span) -> Object {
        self.steps += a.items.len() * b.items.len() / 64;
        let mut common = Object { is_open: a.is_open || b.is_open, ..Object::new(a.kind) };
        if a.kind == Object::LIST {
            let shared =
                a.items.iter().zip(&b.items).take_while(|(a, b)| a.value.is_same(&b.value));
            common.items = shared.map(|(item, _)| item.clone()).collect();
            common.is_open |= common.items.len() < a.items.len().max(b.items.len());
            return common;
        }
        for item in a.items.iter().chain(&b.items) {
            let agrees = |it: &Object| {
                it.get(item.key.with_gaps()).is_some_and(|it| it.value.is_same(&item.value))
            };
            let value = if agrees(a) && agrees(b) {
                item.value.clone()
            } else {
                Value::Unknown(cause.clone())
            };
            common.put(Item { value, ..item.clone() });
        }
        common
    }

    /// The value as a tree. What may be missing from it is one unknown item or entry.
    pub fn tree(&self, value: &Value, place: &Span) -> Node {
        self.node(value, place, 0, &mut (MAX_NODES / 10))
    }

    fn node(&self, value: &Value, place: &Span, depth: usize, budget: &mut usize) -> Node {
        *budget = budget.saturating_sub(1);
        let (Some(object), ..MAX_DEPTH, 1..) = (self.object(value), depth, *budget) else {
            return match value {
                Value::None(span) => Node { span: span.clone(), value: tree::Value::Null },
                _ => Node::scalar(value.text(place), place),
            };
        };
        let rest =
            object.is_open.then(|| Node::scalar(Value::Unknown(place.clone()).text(place), place));
        let mut node = |item: &Item| self.node(&item.value, &item.span, depth + 1, budget);
        let value = if object.kind == Object::LIST {
            tree::Value::List(object.items.iter().map(node).chain(rest).collect())
        } else {
            let entries = object.items.iter().map(|item| {
                // The two spans together are the entry, as it is written.
                let key = Node {
                    span: item.span.part(0..0),
                    value: tree::Value::Scalar(item.key.clone()),
                };
                let value = node(item);
                let is_inside = item.span.contains(&value.span);
                let span = if is_inside {
                    value.span.to(&item.span.part(item.span.range.len()..item.span.range.len()))
                } else {
                    item.span.clone()
                };
                Entry { key, value: Node { span, ..value } }
            });
            tree::Value::Map(
                entries.chain(rest.map(|key| Entry { value: key.clone(), key })).collect(),
            )
        };
        Node { span: place.clone(), value }
    }
}
