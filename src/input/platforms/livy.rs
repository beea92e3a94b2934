//! A request for a Livy batch or session.

use super::Platforms;
use crate::diagnostic::Chance;
use crate::input::request::{Request, joined, spark_properties};
use crate::input::{Host, Program, SourceProblem, Submission};
use crate::source::Text;
use crate::syntax::tree::Node;

const FLAGS: [(&str, &str); 11] = [
    ("className", "--class"),
    ("pyFiles", "--py-files"),
    ("files", "--files"),
    ("archives", "--archives"),
    ("driverMemory", "--driver-memory"),
    ("driverCores", "--driver-cores"),
    ("executorMemory", "--executor-memory"),
    ("executorCores", "--executor-cores"),
    ("numExecutors", "--num-executors"),
    ("queue", "--queue"),
    ("name", "--name"),
];

/// Other tools have a `conf` too, so a request by itself must show more.
pub fn read(platforms: &mut Platforms, node: &Node) -> bool {
    let is_request = !spark_properties(node.get("conf")).is_empty()
        && ["file", "kind", "jars", "executorCores", "executorMemory", "numExecutors"]
            .iter()
            .any(|it| node.get(it).is_some());
    if is_request {
        platforms.livy(node);
    }
    is_request
}

impl Platforms<'_> {
    pub fn livy(&mut self, body: &Node) {
        let mut settings = spark_properties(body.field("conf"));
        let mut take = |key: &str| settings.extract_if(.., |it| it.key.known() == Some(key)).last();
        // The server sets the master, and joins the two lists of jars.
        let (_, own_jars) = (take("spark.master"), take("spark.jars"));
        if let Some(mode) = take("spark.submit.deployMode") {
            let (outcome, help) = ("Livy will refuse the request", "remove it: the server sets it");
            let problem = SourceProblem::refusal(
                mode.span,
                "a Livy request may not set spark.submit.deployMode",
                outcome,
                help,
            );
            let doubt = Chance::Possible.that("the server's list of refused settings was changed");
            self.reading.problems.push(SourceProblem { doubt: Some(doubt.into()), ..problem });
        }
        let mut request = Request::of(settings);
        request.flags(body, &FLAGS);
        let lists = [body.field("jars").and_then(joined), own_jars.map(|it| (it.value, it.span))];
        if let Some((_, span)) = lists.iter().flatten().next() {
            request.option(
                "--jars",
                Text::join(lists.iter().flatten().map(|(list, _)| list), ","),
                Some(span.clone()),
            );
        }
        request.operands(body.field("file").into_iter().chain(body.each("args")));
        let mode = Text::unknown_at(&body.span, "deploy_mode", "the Livy server sets it");
        let host = Host { defaults: vec![("spark.submit.deployMode", mode)], ..Host::default() };
        let program =
            if body.field("file").is_some() { Program::SparkSubmit } else { Program::SparkShell };
        self.reading
            .submissions
            .push(Submission { program, ..request.submit("Livy", &body.span, host, self.context) });
    }
}
