//! Airflow's operators, as the requests that they send.

use crate::input::platforms::Platforms;
use crate::input::request::{Request, properties};
use crate::input::{Host, Program, SourceProblem, Submission, Word};
use crate::source::{Span, Text};
use crate::syntax::properties::Property;
use crate::syntax::python::{Call, Item, Memory, Object, Value, keywords};
use crate::syntax::template;
use crate::syntax::tree::Node;

const WHO: &str = "Airflow";

/// In the order in which the hook passes them (`_build_spark_submit_command`, provider 6.3).
const FLAGS: [(&str, &str); 22] = [
    ("properties_file", "--properties-file"),
    ("files", "--files"),
    ("py_files", "--py-files"),
    ("archives", "--archives"),
    ("driver_class_path", "--driver-class-path"),
    ("jars", "--jars"),
    ("packages", "--packages"),
    ("exclude_packages", "--exclude-packages"),
    ("repositories", "--repositories"),
    ("num_executors", "--num-executors"),
    ("total_executor_cores", "--total-executor-cores"),
    ("executor_cores", "--executor-cores"),
    ("executor_memory", "--executor-memory"),
    ("driver_memory", "--driver-memory"),
    ("keytab", "--keytab"),
    ("principal", "--principal"),
    ("proxy_user", "--proxy-user"),
    ("name", "--name"),
    ("java_class", "--class"),
    ("verbose", "--verbose"),
    ("yarn_queue", "--queue"),
    ("deploy_mode", "--deploy-mode"),
];

/// The arguments in which Jinja is left as it is written.
const NOT_RENDERED: [&str; 5] =
    ["num_executors", "total_executor_cores", "executor_cores", "executor_memory", "driver_memory"];

#[derive(Default)]
pub struct Dag {
    /// The `default_args` of the latest DAG.
    defaults: Object,
}

impl Dag {
    pub fn call(
        &mut self,
        call: &Call,
        memory: &mut Memory,
        platforms: &mut Platforms,
    ) -> Option<Value> {
        if let Some(task) = expanded(call, memory) {
            return self.call(&task, memory, platforms);
        }
        call.name.strip_prefix("airflow.")?;
        if let Some(operator) = call.name.strip_suffix(".partial") {
            let mut partial = Object { kind: PARTIAL, ..keywords(call) };
            let value = Value::Str(operator.into());
            partial.items.insert(0, Item { key: PARTIAL.into(), value, span: call.span.clone() });
            return Some(memory.create(partial));
        }
        let mut arguments = Object { kind: Object::DICT, ..self.defaults.clone() };
        let own_defaults = call.keyword("default_args").map(|it| memory.pairs(it));
        own_defaults.iter().for_each(|defaults| arguments.extend(defaults));
        arguments.extend(&keywords(call));
        let tree = |memory: &mut Memory, arguments: Object| {
            let arguments = memory.create(arguments);
            memory.tree(&arguments, &call.span).map_scalars(&template::rendered)
        };
        match call.last_name() {
            "DAG" | "dag" => self.defaults = own_defaults.unwrap_or_default(),
            "SparkSubmitOperator" => {
                platforms.reading.problems.extend(type_errors(&arguments, call, memory));
                let launch = submit(&tree(memory, arguments.clone()), &arguments, platforms);
                platforms.reading.submissions.push(launch);
            }
            "SparkSqlOperator" | "PySparkOperator" => {
                let launch = session(&tree(memory, arguments), platforms);
                platforms.reading.submissions.push(launch);
            }
            // Its arguments are read as the cluster that it makes.
            "ClusterGenerator" => {
                return Some(memory.create(Object { kind: GENERATOR, ..keywords(call) }));
            }
            "LivyOperator" => platforms.livy(&tree(memory, arguments)),
            name if name.ends_with("Operator")
                && ["Dataproc", "Emr", "Databricks", "SparkKubernetes"]
                    .iter()
                    .any(|it| name.starts_with(it)) =>
            {
                platforms.search(&tree(memory, arguments));
            }
            _ => return None,
        }
        Some(Value::Unknown(call.span.clone()))
    }

    /// `ClusterGenerator(...).make()`.
    pub fn method(call: &Call, memory: &Memory) -> Option<Value> {
        call.receiver.clone().filter(|it| memory.kind(it) == GENERATOR && call.name == "make")
    }
}

const GENERATOR: &str = "ClusterGenerator";
/// What `Operator.partial(...)` gives: the operator's name, and then its arguments.
const PARTIAL: &str = "<partial>";

/// The call of the operator that `.expand(...)` stands for. What differs by task is unknown.
fn expanded(call: &Call, memory: &Memory) -> Option<Call> {
    let partial = memory.object(call.receiver.as_ref()?).filter(|it| it.kind == PARTIAL)?;
    let (operator, fixed) = partial.items.split_first()?;
    let mut keywords: Vec<_> = fixed.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
    let is_open = match call.name.as_str() {
        "expand" => {
            let unknown = |key: &Text| Value::Unknown(key.span().unwrap_or(call.tail.clone()));
            keywords.extend(call.keywords.iter().map(|(key, _)| (key.clone(), unknown(key))));
            partial.is_open || call.is_open
        }
        "expand_kwargs" => true,
        _ => return None,
    };
    let name = operator.value.known()?.to_owned();
    Some(Call { name, keywords, is_open, ..Call::at(&call.span) })
}

fn in_connection(what: &str, span: &Span) -> Text {
    Text::unknown_at(span, what, "Airflow takes it from the connection")
}

fn submit(task: &Node, arguments: &Object, platforms: &Platforms) -> Submission {
    let mut request = Request::default();
    request.option("--master", in_connection("master", &task.span), None);
    request.settings(properties(task.get("conf")));
    for (name, flag) in FLAGS {
        let given = arguments.get(name);
        match (name, given.map(|it| &it.value)) {
            ("name", None) => request.option(flag, "arrow-spark".into(), None),
            (_, None | Some(Value::None(_) | Value::Bool(false, _) | Value::Int(0, _))) => {}
            ("verbose", Some(Value::Bool(true, _))) => request.words.push(Word::of(flag.into())),
            ("verbose", _) => {}
            (_, Some(value)) if NOT_RENDERED.contains(&name) => {
                request.flag(flag, Some(&Node::scalar(value.text(&task.span), &task.span)));
            }
            _ => drop(request.flag(flag, task.get(name))),
        }
    }
    request.operands(task.get("application").into_iter().chain(task.each("application_args")));
    let host = Host {
        defaults: vec![("spark.submit.deployMode", in_connection("deploy_mode", &task.span))],
        ..Host::default()
    };
    let has_more = arguments.is_open || arguments.get("env_vars").is_some();
    let unseen = has_more.then(|| "the operator has arguments that we do not follow".to_owned());
    Submission { unseen, ..request.submit(WHO, &task.span, host, platforms.context) }
}

fn session(task: &Node, platforms: &Platforms) -> Submission {
    let mut request = Request::of(properties(task.get("conf").or(task.get("config_kwargs"))));
    let listed = task.get("conf").and_then(Node::text).into_iter().flat_map(|list| list.split(','));
    let pairs = listed.filter_map(|item| item.split_once('='));
    request.settings(pairs.map(|(key, value)| Property { key, value, span: task.span.clone() }));
    request.flag("--master", task.get("master"));
    request.flags(task, &FLAGS[9..13]);
    Submission {
        program: Program::SparkSql,
        ..request.configure(WHO, &task.span, Host::default(), platforms.context)
    }
}

fn type_errors(arguments: &Object, call: &Call, memory: &Memory) -> Vec<SourceProblem> {
    let outcome = "the task will stop with a `TypeError` before Spark starts";
    let refusal = |item: &Item, message: String, help: &'static str| {
        SourceProblem::refusal(item.span.clone(), message, outcome, help)
    };
    let mut problems = Vec::new();
    for item in &arguments.items {
        let (name, list) =
            (item.key.with_gaps(), memory.object(&item.value).filter(|it| it.kind == Object::LIST));
        let is_number = |it: &Item| matches!(it.value, Value::Int(..) | Value::Float(..));
        problems.extend(match name {
            "master" if call.keyword(name).is_some() => Some(SourceProblem::refusal(
                item.span.clone(),
                "SparkSubmitOperator has no `master` argument",
                "the DAG will fail to load",
                "set the master in the connection that `conn_id` names",
            )),
            "conf" if item.value.known().is_some_and(|it| !it.is_empty() && !it.contains("{{")) => {
                Some(refusal(
                    item,
                    "`conf` is a string, but the operator takes a dictionary".into(),
                    "write it as {\"spark.key\": \"value\"}",
                ))
            }
            "application_args"
                if list.as_ref().is_some_and(|it| it.items.iter().any(is_number)) =>
            {
                Some(refusal(
                    item,
                    "`application_args` holds a number".into(),
                    "make every argument a string",
                ))
            }
            _ if FLAGS[..9].iter().any(|(field, _)| *field == name)
                && list.as_ref().is_some_and(|it| !it.items.is_empty()) =>
            {
                Some(refusal(
                    item,
                    format!("`{name}` is a list, but the operator takes one string"),
                    "join the items with commas",
                ))
            }
            _ => None,
        });
    }
    problems
}
