//! The values of a program, and the calls that it makes.

use crate::source::{Origin, Quoting, Span, Text};

#[derive(Debug, Clone)]
pub enum Value {
    /// With the code that gives it.
    Unknown(Span),
    /// A dotted name from outside the file, such as `os.path`.
    Name(String, Span),
    None(Span),
    Bool(bool, Span),
    Int(i64, Span),
    Float(f64, Span),
    Str(Text),
    Path(Text),
    Object(usize),
    Function(usize),
}

pub struct Call {
    /// What a method is called on. For a function of a module, that module.
    pub receiver: Option<Value>,
    /// In full for an imported function, and otherwise only the last part.
    pub name: String,
    pub args: Vec<Value>,
    pub keywords: Vec<(Text, Value)>,
    /// `*` or `**` gives it arguments that are not known.
    pub is_open: bool,
    /// It is inside a `try`, or a `with` that swallows exceptions.
    pub is_guarded: bool,
    pub span: Span,
    /// From the dot before its name, as in `.set("a", 1)`.
    pub tail: Span,
}

impl Call {
    /// One with no name and no arguments.
    pub fn at(span: &Span) -> Self {
        Self {
            receiver: None,
            name: String::new(),
            args: Vec::new(),
            keywords: Vec::new(),
            is_open: false,
            is_guarded: false,
            span: span.clone(),
            tail: span.clone(),
        }
    }

    pub fn last_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|(key, _)| key.known() == Some(name)).map(|(_, value)| value)
    }

    /// By position or else by name.
    pub fn arg(&self, index: usize, name: &str) -> Option<&Value> {
        self.args.get(index).or_else(|| self.keyword(name))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}

impl Value {
    /// What `str` gives. `place` stands in for a value that has none.
    pub fn text(&self, place: &Span) -> Text {
        let written = |value: String, span: &Span| {
            Text::written(value, Some(Origin { span: span.clone(), quoting: Quoting::Literal }))
        };
        match self {
            Self::Str(text) | Self::Path(text) => text.clone(),
            Self::None(span) => written("None".into(), span),
            Self::Bool(value, span) => written(if *value { "True" } else { "False" }.into(), span),
            Self::Int(value, span) => written(value.to_string(), span),
            // Outside this range Python writes an exponent in a way of its own.
            Self::Float(value, span) if *value == 0.0 || (1e-4..1e16).contains(&value.abs()) => {
                written(format!("{value:?}"), span)
            }
            Self::Unknown(span) | Self::Name(_, span) | Self::Float(_, span) => unknown(span),
            Self::Object(_) | Self::Function(_) => unknown(place),
        }
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Str(text) => text.known(),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Name(..))
    }

    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Int(value, _) => Some(*value as f64),
            Self::Float(value, _) => Some(*value),
            Self::Bool(value, _) => Some(f64::from(u8::from(*value))),
            _ => None,
        }
    }

    /// What `==` gives, when that is known.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        let is_plain = |value: &Self| {
            matches!(value, Self::None(_)) || value.number().is_some() || value.known().is_some()
        };
        match (self, other) {
            (Self::None(_), Self::Str(_) | Self::Path(_) | Self::Object(_) | Self::Function(_)) => {
                Some(false)
            }
            (Self::Str(_) | Self::Path(_) | Self::Object(_) | Self::Function(_), Self::None(_)) => {
                Some(false)
            }
            _ if is_plain(self) && is_plain(other) => {
                Some(self.number() == other.number() && self.known() == other.known())
            }
            _ => None,
        }
    }

    /// Whether two arms of a condition leave the same value.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown(a), Self::Unknown(b)) => a == b,
            (Self::Name(a, _), Self::Name(b, _)) => a == b,
            (Self::Str(a), Self::Str(b)) | (Self::Path(a), Self::Path(b)) => {
                a.with_gaps() == b.with_gaps() && a.unknowns().eq(b.unknowns())
            }
            (Self::Object(a), Self::Object(b)) | (Self::Function(a), Self::Function(b)) => a == b,
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.equals(other) == Some(true)
            }
        }
    }
}

/// It is called by the name that its code starts with, since the rest may hold a secret.
fn unknown(span: &Span) -> Text {
    let code = span.text();
    let name =
        code.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).next().unwrap_or_default();
    let spelling = match &code[name.len()..] {
        "" => name.to_owned(),
        _ => format!("{name}..."),
    };
    Text::unknown_at(span, spelling, format!("the program works it out at {span}"))
}
