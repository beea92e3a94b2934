//! What is known of a container image, and the launches of a command that runs in it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::input::request::Request;
use crate::input::{Context, Host, Reading, Submission, Word, script};
use crate::source::{Span, Text};
use crate::syntax::shell::{SHELLS, shell_options};

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:docker\.io/)?(?:library/|apache/|bitnami(?:legacy)?/)?spark(?:-py|-r)?:v?(\d+\.\d+\.\d+)(?:-scala(2\.1\d))?(?:-[^p]|-python|@|$)").expect("the pattern is valid")
});
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\$|\$(\w+)|\$\{(\w+)(?::?([-?+])([^}]*))?\}").expect("the pattern is valid")
});

#[derive(Clone, Default)]
pub struct Image {
    pub host: Host,
    pub env: BTreeMap<String, Text>,
}

impl Image {
    pub fn named(name: Option<&Text>) -> Self {
        let tag = name.and_then(|name| TAG.captures(name.known()?));
        let spark =
            tag.map(|tag| (tag[1].to_owned(), tag.get(2).map(|scala| scala.as_str().to_owned())));
        let env = spark.iter().map(|_| ("SPARK_HOME".to_owned(), "/opt/spark".into())).collect();
        Self { host: Host { spark, ..Host::default() }, env }
    }

    /// Notes a jar that is put at this path, if that is among Spark's own.
    pub fn add_file(&mut self, source: &Text, destination: &Text) {
        let place = destination.to_string();
        let is_folder = !place.ends_with(".jar");
        let folder = if is_folder {
            &place
        } else {
            place.rsplit_once('/').map_or("", |(folder, _)| folder)
        };
        let folder = folder.trim_end_matches(['/', '.']).to_lowercase();
        let name = if is_folder { source } else { destination }
            .split('/')
            .pop()
            .filter(|it| it.with_gaps().ends_with(".jar"));
        if folder.ends_with("/jars") && folder.contains("spark") {
            self.host.jars.extend(name.filter(|it| !it.with_gaps().contains('*')));
        }
    }

    /// The launches of a command that has no shell, though it may start one.
    pub fn run(&self, words: &[Text], span: &Span, context: &Context) -> Reading {
        let name = |word: &Text| word.with_gaps().rsplit('/').next().unwrap_or_default().to_owned();
        let shell = words.iter().position(|word| SHELLS.contains(&name(word).as_str()));
        let code = shell.and_then(|at| {
            let (letters, operands) = shell_options(&words[at + 1..], Text::with_gaps)?;
            operands.first().filter(|_| letters.contains('c'))
        });
        if let Some(code) = code {
            return self.hold(script::read_string(code, span, &self.env, context), span);
        }
        // An entry point such as `tini --` may come first.
        let launcher = words
            .iter()
            .enumerate()
            .take(4)
            .find_map(|(at, word)| Some((at, script::any_launcher(&name(word))?)));
        let Some((at, (program, is_vendors))) =
            launcher.filter(|(at, _)| !words[..*at].iter().any(|it| name(it) == "install"))
        else {
            return Reading::default();
        };
        let request = Request { words: words[at + 1..].iter().cloned().map(Word::of).collect() };
        let launch = request.submit("a container", span, Host::default(), context);
        let launch = Submission {
            program,
            takes_other_options: is_vendors,
            launcher: Word::of(words[at].clone()),
            env: self.env.clone(),
            ..launch
        };
        self.hold(Reading { submissions: vec![launch], ..Reading::default() }, span)
    }

    /// Puts each launch inside the image.
    pub fn hold(&self, mut reading: Reading, span: &Span) -> Reading {
        for launch in &mut reading.submissions {
            launch.elsewhere = Some("it runs in a container".to_owned());
            (launch.cwd, launch.document) = (None, Some(span.clone()));
            if launch.host.platform.is_none() {
                launch.host = self.host.clone();
            }
        }
        reading
    }
}

/// Replaces `$X`, `${X}` and `${X:-default}`, as a Dockerfile and Compose do. A variable that
/// no scope has may still be set; of two, the first counts.
pub fn expand(text: &Text, scopes: &[&BTreeMap<String, Text>]) -> Text {
    text.substituted(&VARIABLE, |found, written| {
        let Some(name) = found.get(1).or(found.get(2)) else { return Some("$".into()) };
        let value = scopes
            .iter()
            .find_map(|scope| scope.get(name.as_str()))
            .filter(|value| !value.is_empty() && found.get(3).is_none_or(|it| it.as_str() != "+"));
        Some(
            value
                .map(|value| value.filled_in_for(written.span()))
                .unwrap_or_else(|| written.hidden("it is not set here; pass it with --env")),
        )
    })
}
