//! One launch as its launcher receives it, whatever kind of file it was written in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Code, Context, Host, Start};
use crate::diagnostic::Doubt;
use crate::source::{Span, Text};
use crate::syntax::Syntax;
use crate::syntax::properties::Property;
pub use crate::syntax::shell::Field as Word;

/// The application of the `spark-submit` that Python runs to start its JVM.
pub const PYSPARK_SHELL: &str = "pyspark-shell";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Program {
    SparkSubmit,
    SparkShell,
    Pyspark,
    SparkSql,
}

impl Program {
    pub const ALL: [Self; 4] = [Self::SparkSubmit, Self::SparkShell, Self::Pyspark, Self::SparkSql];

    pub fn name(self) -> &'static str {
        match self {
            Self::SparkSubmit => "spark-submit",
            Self::SparkShell => "spark-shell",
            Self::Pyspark => "pyspark",
            Self::SparkSql => "spark-sql",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Submission {
    pub program: Program,
    /// The word that names the launcher, such as `$SPARK_HOME/bin/spark-submit`.
    pub launcher: Word,
    /// The arguments that were meant, without the launcher's name.
    pub args: Vec<Word>,
    /// The layer of settings that is written as such, beneath the arguments.
    pub settings: Vec<Property>,
    /// The layer of settings that the application makes in its own code.
    pub code: Code,
    pub host: Host,
    /// Its launcher is a vendor's, which may have options of its own.
    pub takes_other_options: bool,
    /// What the launcher really receives, when a [`SourceProblem`] makes that differ from `args`.
    pub received: Option<Vec<Word>>,
    /// The launcher's environment. A variable that is absent is unset.
    pub env: BTreeMap<String, Text>,
    /// The plain variables that the script itself had set by then, exported or not.
    pub variables: BTreeMap<String, Text>,
    /// The folder that it runs in, when known.
    pub cwd: Option<PathBuf>,
    /// Why its files are not this machine's, as a clause: "it runs behind `docker exec`".
    pub elsewhere: Option<String>,
    /// An earlier command that may create files, such as "`wget` on line 4".
    pub prepared_by: Option<String>,
    /// The paths that earlier commands may write to.
    pub written: Vec<Text>,
    /// The Spark version that the file itself declares.
    pub spark_version: Option<Text>,
    /// GPUs that each executor's pod is given without Spark knowing.
    pub pod_gpus: Option<Text>,
    /// A condition is unknown, and this is not on the first path through the script that launches.
    pub is_alternative: bool,
    /// What it is written in; `None` for arguments that were given to us directly.
    pub syntax: Option<Syntax>,
    /// It is in a guide, whose reader fills in values and files of their own.
    pub is_guide: bool,
    /// Why it may never be launched as it stands.
    pub doubt: Option<Doubt>,
    /// It is only some settings, for a command that we do not see.
    pub is_partial: bool,
    /// It is the record of a job, so nothing in it can be fixed and no setting is unseen.
    pub has_run: bool,
    /// Why its launcher may add settings that we cannot see, as a clause.
    pub unseen: Option<String>,
    /// Its launcher is a stock Spark, with no `spark-defaults.conf`.
    pub has_no_defaults: bool,
    /// The whole command.
    pub span: Span,
    /// The YAML stream or other host that holds it, where that is no script.
    pub document: Option<Span>,
    /// What could not be read, why, and the option that would settle it.
    pub unchecked: Vec<String>,
}

impl Submission {
    /// A launch of the program that `PATH` finds, in the caller's environment and folder.
    pub fn new(
        program: Program,
        syntax: Option<Syntax>,
        span: Span,
        args: Vec<Word>,
        context: &Context,
    ) -> Self {
        Self {
            program,
            launcher: Word { text: program.name().into(), span: None, may_split: false },
            args,
            settings: Vec::new(),
            code: Code::default(),
            host: Host::default(),
            takes_other_options: false,
            received: None,
            env: context.environment(),
            variables: BTreeMap::new(),
            cwd: Some(context.cwd.clone()),
            elsewhere: None,
            prepared_by: None,
            written: Vec::new(),
            spark_version: None,
            pod_gpus: None,
            is_alternative: false,
            syntax,
            is_guide: false,
            doubt: None,
            is_partial: false,
            has_run: false,
            unseen: None,
            has_no_defaults: false,
            span,
            document: None,
            unchecked: Vec::new(),
        }
    }

    /// Loose settings, which are no file of their own and belong to no platform.
    pub fn is_fragment(&self) -> bool {
        self.is_partial
            && self.syntax == Some(Syntax::Literals)
            && self.host.platform.is_none()
            && self.code.file.is_none()
    }

    /// Its settings as `--conf` options, and then its arguments as the launcher receives them.
    pub fn argv(&self) -> Vec<Word> {
        let in_code = if self.code.start == Start::Earlier { &[] } else { &self.code.settings[..] };
        let options = self.settings.iter().chain(in_code).flat_map(conf_option);
        options.chain(self.received.as_ref().unwrap_or(&self.args).iter().cloned()).collect()
    }

    /// Whether an earlier command writes to this folder of Spark's home.
    pub fn writes_to_spark(&self, home: Option<&Path>, folder: &str) -> bool {
        let home = home.or_else(|| Some(Path::new(self.env.get("SPARK_HOME")?.known()?)));
        self.written.iter().map(Text::to_string).any(|path| {
            let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
            home.is_some_and(|home| Path::new(&path).starts_with(home.join(folder)))
                || parts
                    .array_windows()
                    .any(|[home, name]| *name == folder && home.to_lowercase().contains("spark"))
        })
    }
}

pub(super) fn conf_option(Property { key, value, span }: &Property) -> [Word; 2] {
    let word = |text| Word { text, span: Some(span.clone()), may_split: false };
    [word("--conf".into()), word(Text::join([key, value], "="))]
}
