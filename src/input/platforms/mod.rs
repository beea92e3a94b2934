//! Requests to managed services and operators, whether a file, a command or a DAG holds them.

mod apache_operator;
mod command;
mod databricks;
mod dataproc;
mod emr;
mod livy;
mod options;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

pub use command::is_command;
use regex::Regex;

use super::request::Request;
use super::{Context, Host, Reading};
use crate::source::{Span, Text};
use crate::syntax::json;
use crate::syntax::properties::Property;
use crate::syntax::tree::Node;

const MAX_FOLLOWED: usize = 64;

/// Each gives whether the node was a request of its own.
const READERS: [fn(&mut Platforms, &Node) -> bool; 5] =
    [apache_operator::read, databricks::read, dataproc::read, emr::read, livy::read];

pub struct Platforms<'a> {
    pub context: &'a Context,
    /// Where the files that a request names are looked for.
    pub cwd: Option<PathBuf>,
    pub reading: Reading,
    /// The clusters that the same file has made, by name.
    clusters: HashMap<String, Host>,
    /// The files that have been searched because a request names them.
    followed: HashSet<String>,
}

pub fn may_hold_request(text: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let fields = "spark_version|spark-defaults|sparkSubmit|[sS]park_?[jJ]ob|[sS]park_?[bB]atch|software_?[cC]onfig";
        let steps = r#"HadoopJarStep|command-runner\.jar|Type"? *: *"?(?i:spark)\b"#;
        Regex::new(&format!(r#"{fields}|spark\.apache\.org/v|{steps}|"conf" *:"#))
            .expect("the pattern is valid")
    });
    SIGNS.is_match(text)
}

impl<'a> Platforms<'a> {
    pub fn new(context: &'a Context, cwd: Option<PathBuf>) -> Self {
        Self {
            context,
            cwd,
            reading: Reading::default(),
            clusters: HashMap::new(),
            followed: HashSet::new(),
        }
    }

    /// Reads each request in the tree.
    pub fn search(&mut self, node: &Node) {
        if !READERS.iter().any(|read| read(self, node)) {
            node.children().for_each(|child| self.search(child));
        }
    }

    /// Adds a cluster's own settings, as a part of the launches that run on it.
    fn add_cluster(&mut self, who: &str, settings: &[Property], span: &Span, host: &Host) {
        let request = Request::of(settings.iter().cloned());
        self.reading.submissions.push(request.configure(who, span, host.clone(), self.context));
    }

    /// The JSON in a file that a request names.
    fn load(&mut self, path: &Text) -> Option<Node> {
        let file = self
            .cwd
            .as_ref()
            .zip(path.known())
            .map(|(cwd, path)| self.context.read_file(&cwd.join(path)));
        let why = match file {
            Some(Ok(file)) => match json::parse_template(&Span::whole(&file)) {
                Ok(node) => return Some(node),
                Err(invalid) => invalid.to_string(),
            },
            Some(Err(error)) => format!("{path}: {error}"),
            None => format!("{path}: the file cannot be found from here"),
        };
        self.reading.unchecked.push(why);
        None
    }

    /// Reads each request in the file that the node names. Files may name each other, so each is read once.
    fn follow(&mut self, named: &Node) {
        let Some(path) = named.text() else { return };
        if self.followed.len() == MAX_FOLLOWED {
            self.reading
                .unchecked
                .push(format!("{path}: more than {MAX_FOLLOWED} files name each other"));
        } else if self.followed.insert(path.with_gaps().to_owned()) {
            let inline = self.inline(named);
            self.search(&inline);
        }
    }

    /// The node itself, or the JSON in the file that it names.
    fn inline(&mut self, node: &Node) -> Node {
        let path = node.text().filter(|path| path.with_gaps().ends_with(".json"));
        path.and_then(|path| self.load(path)).unwrap_or_else(|| node.clone())
    }
}

fn known<'a>(node: &'a Node, path: &str) -> Option<&'a str> {
    node.field_text(path)?.known()
}
