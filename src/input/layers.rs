//! What a program and a platform add to a launch, beside its arguments.

use crate::catalogue::Platform;
use crate::machine::Instance;
use crate::source::{Span, Text};
use crate::syntax::properties::Property;

/// What a PySpark program says about its session.
#[derive(Debug, Clone, Default)]
pub struct Code {
    /// The program, once it has been read.
    pub file: Option<Span>,
    pub start: Start,
    /// Those that the session is made with.
    pub settings: Vec<Property>,
    /// Those that are made once it exists.
    pub later: Vec<(Property, Later)>,
    /// Why the program may set more, and so override any of these, as a clause.
    pub is_open: Option<String>,
    /// Each default that was taken for an unset variable, and that variable.
    pub assumed: Vec<(Span, String)>,
    /// The version of the `pyspark` package that Python would import.
    pub package: Option<String>,
}

/// Who starts the JVM.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    /// spark-submit or an earlier session, so it is there before the settings are.
    #[default]
    Earlier,
    /// Python, which hands the settings to spark-submit.
    Python,
    /// Nothing says, and it is taken to be Python.
    Untold,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Later {
    Builder,
    ConfSet,
    /// `spark.conf.set` where its exception is caught.
    GuardedConfSet,
    /// Packages on a builder, which Delta's helper then replaces.
    BeforeDelta,
}

/// What a platform or an image gives to a launch.
#[derive(Debug, Clone, Default)]
pub struct Host {
    pub platform: Option<Platform>,
    /// The Spark and Scala of a known image.
    pub spark: Option<(String, Option<String>)>,
    /// The names of jars that were added to Spark's own.
    pub jars: Vec<Text>,
    /// The settings that it adds by itself.
    pub defaults: Vec<(&'static str, Text)>,
    /// The settings that the user gave to the whole cluster.
    pub settings: Vec<Property>,
    pub worker: Option<Instance>,
    /// What it has switched on that the plugin cannot run beside, and where.
    pub rival: Option<(&'static str, Span)>,
}

impl Host {
    pub fn of(platform: Platform) -> Self {
        Self { platform: Some(platform), ..Self::default() }
    }
}

impl Code {
    /// Every setting that the program makes, in time or too late.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Property> {
        self.settings.iter().chain(self.later.iter().map(|(it, _)| it))
    }
}
