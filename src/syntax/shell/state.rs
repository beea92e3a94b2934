//! What a subshell gets a copy of: variables, functions, arguments, folder and options.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hashbrown::HashMap;

use super::limits;
use super::tree::Statement;
use crate::source::{Span, Text, Unknown};

/// A word after expansion.
#[derive(Debug, Clone, Default)]
pub struct Field {
    pub text: Text,
    /// The word as written, quotes included, where a person would edit it: in the command, in
    /// an array, or inside a string of options.
    pub span: Option<Span>,
    /// It has an unknown part that may make it several words or none, as `$OPTS` or `"$@"` can.
    pub may_split: bool,
}

#[derive(Clone, Default)]
pub enum Value {
    /// Known to be unset. A variable that was never mentioned is unknown instead.
    #[default]
    Unset,
    Scalar(Text),
    Indexed(BTreeMap<i64, Field>),
    /// In the order in which bash lists it.
    Associative(Vec<(String, Field)>),
}

#[derive(Clone, Default)]
pub struct Variable {
    pub value: Value,
    pub exported: bool,
    /// The script has not changed what it was started with.
    pub inherited: bool,
    /// The letters given to `declare`, such as `i` for integer and `r` for read-only.
    pub attributes: String,
}

pub type Variables = HashMap<Rc<str>, Rc<Variable>>;

/// Variables as they were before a call or a command hid them.
pub type Saved = Vec<(Rc<str>, Option<Rc<Variable>>)>;

#[derive(Clone, Default)]
pub struct State {
    /// Shared with the subshells, most of which set none.
    pub variables: Rc<Variables>,
    /// Names that were exported before they had a value.
    pub export_when_set: BTreeSet<String>,
    /// One for each function that is running.
    pub frames: Vec<Saved>,
    /// Shared with the subshells, which seldom define one.
    pub functions: Rc<HashMap<Rc<str>, Rc<Statement>>>,
    pub arguments: Vec<Field>,
    pub script_name: Text,
    pub cwd: Text,
    pub folder_stack: Vec<Text>,
    /// The names given to `set -o` and `shopt -s`.
    pub options: BTreeSet<String>,
    /// Why files are not this machine's, as a clause.
    pub elsewhere: Option<String>,
    /// Code that could not be read has run, and may have set anything.
    pub unread_code: bool,
    /// The variables of the script around a wrapper, which expanded the words of the command.
    pub outer_variables: BTreeMap<String, Text>,
}

impl From<Text> for Field {
    fn from(text: Text) -> Self {
        Self { text, span: None, may_split: false }
    }
}

impl Field {
    /// One that is written where its text is.
    pub fn of(text: Text) -> Self {
        Self { span: text.span(), text, may_split: false }
    }

    /// Any number of unknown words.
    pub fn several(text: Text) -> Self {
        Self { text, span: None, may_split: true }
    }

    pub fn with_gaps(&self) -> &str {
        self.text.with_gaps()
    }

    /// It stands for a list, as `$@` does. An unquoted `$NAME` is usually meant as one word.
    pub fn is_list(&self) -> bool {
        self.may_split && self.text.unknowns().any(|it| it.spelling.contains(['@', '*', '(', '`']))
    }

    /// What follows the last slash.
    pub fn base_name(&self) -> &str {
        self.with_gaps().rsplit('/').next().unwrap_or_default()
    }
}

pub fn unknown(spelling: impl Into<String>, reason: impl Into<String>) -> Text {
    Text::unknown(Unknown { spelling: spelling.into(), reason: reason.into(), remedy: None }, None)
}

impl Variable {
    /// Its value, unless it is an array.
    fn plain(&self) -> Option<&Text> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }
}

impl Value {
    pub fn list(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::Indexed((0..).zip(fields).collect())
    }

    /// What `$name` gives.
    pub fn scalar(&self) -> Option<&Text> {
        match self {
            Self::Unset => None,
            Self::Scalar(text) => Some(text),
            Self::Indexed(items) => items.get(&0).map(|field| &field.text),
            Self::Associative(items) => {
                items.iter().find(|(key, _)| key == "0").map(|(_, field)| &field.text)
            }
        }
    }

    pub fn elements(&self) -> Vec<Field> {
        match self {
            Self::Unset => Vec::new(),
            Self::Scalar(text) => vec![text.clone().into()],
            Self::Indexed(items) => items.values().cloned().collect(),
            Self::Associative(items) => items.iter().map(|(_, field)| field.clone()).collect(),
        }
    }

    pub fn keys(&self) -> Vec<Field> {
        let key = |key: String, field: &Field| match field.may_split {
            true => field.clone(),
            false => Text::from(key).into(),
        };
        match self {
            Self::Unset => Vec::new(),
            Self::Scalar(_) => vec![Text::from("0").into()],
            Self::Indexed(items) => items.iter().map(|(at, it)| key(at.to_string(), it)).collect(),
            Self::Associative(items) => items.iter().map(|(at, it)| key(at.clone(), it)).collect(),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Unset | Self::Scalar(_) => 1,
            Self::Indexed(items) => items.len(),
            Self::Associative(items) => items.len(),
        }
    }

    /// Turns a scalar into an array of one.
    pub fn indexed(&mut self) -> &mut BTreeMap<i64, Field> {
        match self {
            Self::Indexed(items) => items,
            _ => {
                *self = Self::list(self.elements());
                self.indexed()
            }
        }
    }
}

/// Bash 5 lists a table by bucket, and each bucket newest first (hashlib.c, assoc.h).
pub fn insert_associative(items: &mut Vec<(String, Field)>, key: &str, value: Field) {
    let bucket = |key: &str| {
        let fnv = |hash: u32, byte: u8| hash.wrapping_mul(16_777_619) ^ (byte as i8 as u32);
        key.bytes().fold(2_166_136_261, fnv) % 1024
    };
    let at = items.partition_point(|(other, _)| bucket(other) < bucket(key));
    let mut neighbours = items[at..].iter_mut().take_while(|(it, _)| bucket(it) == bucket(key));
    match neighbours.find(|(other, _)| other == key) {
        Some((_, old)) => *old = value,
        None => items.insert(at, (key.to_owned(), value)),
    }
}

impl State {
    pub fn new(env: &BTreeMap<String, Text>, cwd: Text) -> Self {
        let mut state = Self { cwd: cwd.clone(), ..Self::default() };
        let own = [("IFS", " \t\n".into()), ("OPTIND", "1".into()), ("PWD", cwd)];
        let own = own.into_iter().map(|(name, text)| (name, text, false));
        let inherited = env.iter().map(|(name, text)| (name.as_str(), text.clone(), true));
        for (name, text, exported) in inherited.chain(own) {
            let value = Value::Scalar(text);
            let variable = Variable { value, exported, inherited: true, ..Variable::default() };
            state.put(name, variable);
        }
        state
    }

    /// The variable that a name stands for, which `declare -n` can make another.
    pub fn resolve<'a>(&'a self, mut name: &'a str) -> &'a str {
        for _ in 0..limits::NESTING {
            let reference = self.variables.get(name).filter(|it| it.attributes.contains('n'));
            match reference.and_then(|it| it.value.scalar()?.known()) {
                Some(target) => name = target,
                None => break,
            }
        }
        name
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        let variable = self.variables.get(name)?;
        let is_reference = variable.attributes.contains('n');
        if is_reference {
            self.variables.get(self.resolve(name)).map(|it| &**it)
        } else {
            Some(variable)
        }
    }

    pub fn scalar(&self, name: &str) -> Option<&Text> {
        self.get(name)?.value.scalar()
    }

    pub fn entry(&mut self, name: &str) -> &mut Variable {
        let name = self.resolve(name).into();
        Rc::make_mut(Rc::make_mut(&mut self.variables).entry(name).or_default())
    }

    /// Replaces the variable of this very name, even one that stands for another.
    pub fn put(&mut self, name: &str, variable: Variable) {
        Rc::make_mut(&mut self.variables).insert(name.into(), variable.into());
    }

    pub fn set(&mut self, name: &str, value: Value) {
        *self.value_mut(name) = value;
    }

    pub fn value_mut(&mut self, name: &str) -> &mut Value {
        let export = self.has_option("allexport") || self.export_when_set.remove(name);
        let variable = self.entry(name);
        variable.exported |= export;
        variable.inherited = false;
        &mut variable.value
    }

    /// Makes a variable unknown; an array stays an array.
    pub fn forget(&mut self, name: &str, reason: &str) {
        let several = || Field::several(unknown(format!("${{{name}[@]}}"), reason));
        let value = match self.get(name).map(|variable| &variable.value) {
            Some(Value::Indexed(_)) => Value::list([several()]),
            Some(Value::Associative(_)) => Value::Associative(vec![(String::new(), several())]),
            _ => Value::Scalar(unknown(format!("${{{name}}}"), reason)),
        };
        self.set(name, value);
    }

    pub fn save(&self, name: &str, saved: &mut Saved) {
        saved.push((name.into(), self.variables.get(name).cloned()));
    }

    pub fn restore(&mut self, saved: Saved) {
        for (name, variable) in saved.into_iter().rev() {
            let variables = Rc::make_mut(&mut self.variables);
            match variable {
                Some(variable) => variables.insert(name, variable),
                None => variables.remove(&name),
            };
        }
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options.contains(name)
    }

    /// What the script has set, as opposed to what it was started with.
    pub fn own_variable(&self, name: &str) -> Option<&Text> {
        let own = self.variables.get(name).filter(|variable| !variable.inherited);
        own.and_then(|variable| variable.plain()).or_else(|| self.outer_variables.get(name))
    }

    pub fn own_variables(&self) -> BTreeMap<String, Text> {
        let inner = self.variables.keys().map(|name| &**name);
        let names = inner.chain(self.outer_variables.keys().map(String::as_str));
        let own = names.filter_map(|name| Some((name, self.own_variable(name)?)));
        own.map(|(name, text)| (name.to_owned(), text.clone())).collect()
    }

    /// In no order.
    pub fn exported(&self) -> impl Iterator<Item = (&str, &Text)> {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        exported.filter_map(|(name, variable)| Some((&**name, variable.plain()?)))
    }

    pub fn environment(&self) -> BTreeMap<String, Text> {
        self.exported().map(|(name, text)| (name.to_owned(), text.clone())).collect()
    }
}
