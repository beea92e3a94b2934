//! What PySpark's builders, `SparkConf` and sessions do, as a program calls them.

use std::collections::BTreeMap;

use crate::catalogue::settings;
use crate::input::{Later, PYSPARK_SHELL};
use crate::source::{Origin, Quoting, Span, Text};
use crate::spark::keys;
use crate::syntax::properties::Property;
use crate::syntax::python::{Call, Item, Memory, Object, Value};

pub const SUBMIT_ARGS: &str = "PYSPARK_SUBMIT_ARGS";
pub const DELTA_HELPER: &str = "configure_spark_with_delta_pip";

const BUILDER: &str = "builder";
const CONF: &str = "SparkConf";
const SESSION: &str = "session";
const SESSION_CONF: &str = "session.conf";

const PACKAGES: &str = "spark.jars.packages";
/// Where a builder keeps the packages that Delta's helper has replaced.
const REPLACED: &str = "<replaced>";

/// The number of the session that is alive, and of the one that started the JVM, or `None`.
const ALIVE: &str = "<session>";
const JVM: &str = "<jvm>";

/// Each method that sets one key, which is also a keyword of `SparkContext`.
const SHORTHANDS: [(&str, &str, &str); 3] = [
    ("master", "setMaster", "spark.master"),
    ("appName", "setAppName", "spark.app.name"),
    ("remote", "", "spark.remote"),
];

#[derive(Clone)]
pub struct Session {
    pub span: Span,
    pub settings: Vec<Property>,
    pub is_open: bool,
    pub later: Vec<(Property, Later)>,
    pub env: BTreeMap<String, Text>,
    pub assumed: Vec<(Span, String)>,
    pub birth: Birth,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Birth {
    First,
    /// In the JVM of this stopped session.
    After(usize),
    /// It may exist already, or was made by code that we do not see.
    Unseen,
}

#[derive(Default)]
pub struct Sessions {
    pub found: Vec<Session>,
    /// The program runs in a session that its platform has made.
    pub is_given_one: bool,
    /// findspark decides which package is imported.
    pub finds_its_spark: bool,
}

impl Sessions {
    pub fn name(&mut self, name: &str, memory: &mut Memory) -> Option<Value> {
        let kind = match name.rsplit('.').take(2).collect::<Vec<_>>()[..] {
            ["builder", "SparkSession" | "<session>"] => BUILDER,
            ["spark" | "sc" | "sqlContext"] | ["sparkContext", "<session>"] => SESSION,
            ["conf", "<session>"] => SESSION_CONF,
            _ => return None,
        };
        Some(memory.create(Object::new(kind)))
    }

    pub fn call(&mut self, call: &Call, memory: &mut Memory) -> Option<Value> {
        let receiver = call.receiver.clone().unwrap_or(Value::None(call.span.clone()));
        let is_context =
            ["SparkContext", "SparkContext.getOrCreate"].iter().any(|it| call.name.ends_with(it));
        match (memory.kind(&receiver), call.last_name()) {
            (BUILDER, "getOrCreate") => {
                Some(self.get_or_create(&*memory.object(&receiver)?, call, memory))
            }
            (BUILDER | CONF, _) => configure(&receiver, call, memory),
            (SESSION, "stop" | "__exit__") => Some(self.stop(&call.span, memory)),
            (SESSION, "getConf") => {
                Some(memory.create(Object { is_open: true, ..Object::new(CONF) }))
            }
            (SESSION_CONF, "set") | (SESSION, "setConf") => {
                let item =
                    memory.item(call.arg(0, "key")?, lower(call.arg(1, "value")?), &call.tail);
                self.set_later(&item, call, memory)
            }
            (SESSION_CONF, "isModifiable") => {
                let key = call.arg(0, "key")?.known()?;
                let is_fixed = keys::is_refused_in_a_session(key)
                    || keys::is_fixed_with_the_session(key)
                    || settings::is_read_only_at_start(key);
                is_fixed.then(|| Value::Bool(false, call.span.clone()))
            }
            (SESSION, "sql") => {
                let statement = call.args.first()?.text(&call.span).trim();
                statement.with_gaps().get(..4).filter(|it| it.eq_ignore_ascii_case("set "))?;
                let (key, value) = statement
                    .slice(4..statement.with_gaps().trim_end_matches(';').len().max(4))
                    .split_once('=')?;
                self.set_later(
                    &Item {
                        key: key.trim(),
                        value: Value::Str(value.trim()),
                        span: call.tail.clone(),
                    },
                    call,
                    memory,
                )
            }
            (_, "SparkConf") => Some(memory.create(Object::new(CONF))),
            (_, "Builder") if call.name.ends_with("SparkSession.Builder") => {
                Some(memory.create(Object::new(BUILDER)))
            }
            (_, "SparkSession" | "SQLContext")
                if call.values().any(|it| memory.kind(it) == SESSION) =>
            {
                Some(memory.create(Object::new(SESSION)))
            }
            _ if is_context => {
                Some(self.get_or_create(&context_settings(call, memory), call, memory))
            }
            _ if call.name.starts_with("findspark.") => self.findspark(call, memory),
            (_, DELTA_HELPER) => add_delta(call, memory),
            // Any other helper adds to a builder, and gives it back.
            _ => call
                .values()
                .find(|it| memory.kind(it) == BUILDER)
                .cloned()
                .inspect(|it| memory.expose(it)),
        }
    }

    /// Both names are always set, so that a path which makes no session differs from one that does.
    pub fn start(&mut self, span: &Span, memory: &mut Memory) {
        [ALIVE, JVM].iter().for_each(|name| memory.set_global(name, Value::None(span.clone())));
    }

    fn kept(memory: &Memory, name: &str) -> Kept {
        match memory.global(name) {
            Some(Value::Int(number, _)) => {
                usize::try_from(*number).map_or(Kept::Nothing, Kept::Session)
            }
            Some(Value::Unknown(_)) => Kept::Unknown,
            _ => Kept::Nothing,
        }
    }

    fn stop(&mut self, span: &Span, memory: &mut Memory) -> Value {
        if std::mem::take(&mut self.is_given_one) {
            memory.set_global(JVM, Value::Unknown(span.clone()));
        }
        memory.set_global(ALIVE, Value::None(span.clone()));
        Value::None(span.clone())
    }

    fn add(&mut self, settings: &Object, birth: Birth, span: &Span, memory: &Memory) -> usize {
        let (is_open, env, assumed) =
            (settings.is_open, memory.environment(), memory.assumed.clone());
        let later = settings
            .get(REPLACED)
            .and_then(|it| property(&packages_at(it.value.clone(), &it.span)));
        let settings = settings.items.iter().filter_map(property).collect();
        self.found.push(Session {
            span: span.clone(),
            settings,
            is_open,
            later: Vec::from_iter(later.map(|it| (it, Later::BeforeDelta))),
            env,
            assumed,
            birth,
        });
        self.found.len() - 1
    }

    /// The session that the program did not make.
    fn given(&mut self, span: &Span, memory: &Memory) -> usize {
        let known =
            self.found.iter().position(|it| it.birth == Birth::Unseen && it.settings.is_empty());
        known.unwrap_or_else(|| self.add(&Object::default(), Birth::Unseen, span, memory))
    }

    fn get_or_create(&mut self, settings: &Object, call: &Call, memory: &mut Memory) -> Value {
        let alive = if self.is_given_one {
            Kept::Session(self.given(&call.span, memory))
        } else {
            Self::kept(memory, ALIVE)
        };
        let birth = match (alive, Self::kept(memory, JVM)) {
            (Kept::Session(number), _) => {
                let later =
                    settings.items.iter().filter_map(property).map(|it| (it, Later::Builder));
                self.found[number].later.extend(later);
                return memory.create(Object::new(SESSION));
            }
            (Kept::Nothing, Kept::Nothing) => Birth::First,
            (Kept::Nothing, Kept::Session(first)) => Birth::After(first),
            _ => Birth::Unseen,
        };
        let number =
            Value::Int(self.add(settings, birth, &call.span, memory) as i64, call.span.clone());
        if birth == Birth::First {
            memory.set_global(JVM, number.clone());
        }
        memory.set_global(ALIVE, number);
        memory.create(Object::new(SESSION))
    }

    fn set_later(&mut self, item: &Item, call: &Call, memory: &mut Memory) -> Option<Value> {
        let how = if call.is_guarded { Later::GuardedConfSet } else { Later::ConfSet };
        let property = property(item)?;
        let number = match Self::kept(memory, ALIVE) {
            Kept::Session(number) => number,
            _ => self.given(&call.span, memory),
        };
        self.found[number].later.push((property, how));
        Some(Value::None(call.span.clone()))
    }

    fn findspark(&mut self, call: &Call, memory: &mut Memory) -> Option<Value> {
        self.finds_its_spark = true;
        let given = call.args.first().or(call.keyword("spark_home"))?;
        let (name, value) = match call.last_name() {
            "init" => ("SPARK_HOME", given.text(&call.span)),
            adder => {
                let listed = memory
                    .object(given)
                    .map(|list| list.items.iter().map(|it| it.value.text(&it.span)).collect());
                let list = Text::join(&listed.unwrap_or(vec![given.text(&call.span)]), ",");
                let rest = memory.environment().remove(SUBMIT_ARGS).unwrap_or(PYSPARK_SHELL.into());
                (SUBMIT_ARGS, Text::join([&adder.replace("add_", "--").into(), &list, &rest], " "))
            }
        };
        let item = Item { key: name.into(), value: Value::Str(value), span: call.span.clone() };
        memory.change(&Memory::ENVIRON, |env| env.put(item));
        Some(Value::None(call.span.clone()))
    }
}

/// A session also takes keys of Hadoop and others, which spark-submit never sees.
fn property(item: &Item) -> Option<Property> {
    let value = item.value.text(&item.span);
    item.key.known()?.starts_with("spark.").then(|| Property {
        key: item.key.clone(),
        value,
        span: item.span.clone(),
    })
}

/// A builder writes `True` as `true`, and `SparkConf` does not.
fn lower(value: &Value) -> Value {
    let Value::Bool(truth, span) = value else { return value.clone() };
    let origin = Origin { span: span.clone(), quoting: Quoting::Literal };
    Value::Str(Text::written(truth.to_string(), Some(origin)))
}

fn configure(receiver: &Value, call: &Call, memory: &mut Memory) -> Option<Value> {
    let (own, mut added) = (memory.object(receiver)?, Object::new(CONF));
    let pair = || Some((call.arg(0, "key")?, call.arg(1, "value")?));
    let shorthand =
        SHORTHANDS.iter().find(|(builder, conf, _)| [builder, conf].contains(&&call.name.as_str()));
    match call.name.as_str() {
        _ if call.is_open => added.is_open = true,
        "config" => match (call.arg(2, "conf"), call.keyword("map"), pair()) {
            (Some(conf), ..) if !matches!(conf, Value::None(_)) => added = memory.pairs(conf),
            (_, Some(map), _) => {
                added = memory.pairs(map);
                added.items.iter_mut().for_each(|item| item.value = lower(&item.value));
            }
            (.., Some((key, value))) => added.put(memory.item(key, lower(value), &call.tail)),
            _ => added.is_open = true,
        },
        "setIfMissing" if pair()?.0.known().is_some_and(|key| own.get(key).is_some()) => {}
        // What spark-submit or the defaults gave is not missing.
        "setIfMissing" => {
            added.put(memory.item(pair()?.0, Value::Unknown(call.span.clone()), &call.tail))
        }
        "set" => added.put(memory.item(pair()?.0, pair()?.1.clone(), &call.tail)),
        "setAll" => added = memory.pairs(call.arg(0, "pairs")?),
        "setExecutorEnv" => {
            let mut variables = call.arg(2, "pairs").map(|it| memory.pairs(it)).unwrap_or_default();
            variables
                .items
                .extend(pair().map(|(key, value)| memory.item(key, value.clone(), &call.tail)));
            let prefixed = |it: Item| Item {
                key: Text::join([&"spark.executorEnv.".into(), &it.key], ""),
                ..it
            };
            added.items.extend(variables.items.into_iter().map(prefixed));
        }
        "enableHiveSupport" => {
            added.put(Item {
                key: "spark.sql.catalogImplementation".into(),
                value: Value::Str("hive".into()),
                span: call.tail.clone(),
            });
        }
        _ => added.put(Item {
            key: shorthand?.2.into(),
            value: call.values().next()?.clone(),
            span: call.tail.clone(),
        }),
    }
    memory.change(receiver, |own| own.extend(&added));
    Some(receiver.clone())
}

/// Delta's helper replaces the builder's packages with its own and `extra_packages`.
fn add_delta(call: &Call, memory: &mut Memory) -> Option<Value> {
    let builder = call.arg(0, "spark_session_builder").filter(|it| memory.kind(it) == BUILDER)?;
    let unknown = |name, why| Text::unknown_at(&call.span, name, why);
    let version = unknown("DELTA_VERSION", "it is that of the delta-spark which pip has installed");
    let artifact =
        unknown("DELTA_ARTIFACT", "it depends on the delta-spark which pip has installed");
    let mut packages = vec![Text::join([&"io.delta".into(), &artifact, &version], ":")];
    let extra = call.arg(1, "extra_packages").filter(|it| !matches!(it, Value::None(_)));
    let list = extra.and_then(|it| memory.object(it)).filter(|it| it.kind == Object::LIST);
    packages.extend(list.iter().flat_map(|it| &it.items).map(|it| it.value.text(&it.span)));
    if list.map_or(extra.is_some() || call.is_open, |it| it.is_open) {
        packages.push(unknown("extra_packages", "the program works it out"));
    }
    memory.change(builder, |own| {
        if let Some(old) = own.get(PACKAGES).cloned() {
            own.put(Item { key: REPLACED.into(), ..old });
        }
        own.put(packages_at(Value::Str(Text::join(&packages, ",")), &call.span));
    });
    Some(builder.clone())
}

fn packages_at(value: Value, span: &Span) -> Item {
    let origin = Origin { span: span.clone(), quoting: Quoting::Other };
    Item { key: Text::written(PACKAGES, Some(origin)), value, span: span.clone() }
}

fn context_settings(call: &Call, memory: &Memory) -> Object {
    let is_getter = call.last_name() == "getOrCreate";
    let conf =
        call.arg(if is_getter { 0 } else { 7 }, "conf").filter(|it| !matches!(it, Value::None(_)));
    let mut settings = conf.map_or(Object::new(CONF), |conf| memory.pairs(conf));
    settings.is_open |= call.is_open;
    for (at, (keyword, _, key)) in SHORTHANDS.iter().enumerate().take(if is_getter { 0 } else { 2 })
    {
        if let Some(value) = call.arg(at, keyword).filter(|it| !matches!(it, Value::None(_))) {
            settings.put(Item {
                key: (*key).into(),
                value: value.clone(),
                span: call.span.clone(),
            });
        }
    }
    settings
}

/// What a path has kept under one of our names.
enum Kept {
    Session(usize),
    Nothing,
    Unknown,
}
