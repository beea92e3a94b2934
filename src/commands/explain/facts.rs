//! What ordinary lines of the logs say about the job.

use serde::Deserialize;

use crate::catalogue::Artifact;

#[derive(Default)]
pub struct Facts {
    pub spark: Option<String>,
    pub plugin: Option<String>,
    /// The cudf that the plugin announced.
    pub cudf: Option<String>,
    /// One of each product.
    pub jars: Vec<Artifact>,
    events: Vec<Event>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// The executor runs inside the driver.
    LocalMode,
    TasksWantGpu,
    TaskStarted,
    JoinedStandalone,
    ExecutorGranted,
    LeftYarnsQueue,
    /// The log holds the driver's start, from before its plugins to after them.
    DriverStarted,
    PluginsStarted,
    PluginLoaded,
    /// The plugin only says what it would do.
    ExplainOnly,
    PluginDisabled,
    /// It found that some operator can run on a GPU.
    PlannedForGpu,
    /// How the last job ended.
    JobFinished,
    JobFailed,
    /// How the application did.
    Stopped,
    Failed,
}

/// A hang leaves no message of its own, so it shows only in what the log lacks.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    LocalTasksWaitForGpu,
    NoExecutorGranted,
    NoTaskStarted,
    StillWaitingForYarn,
}

impl Facts {
    pub fn record(&mut self, event: Event) {
        if !self.saw(event) {
            self.events.push(event);
        }
    }

    pub fn add_jar(&mut self, path: &str) {
        let jar = Artifact::from_file_name(path);
        if self.jars.iter().all(|known| known.kind != jar.kind) {
            self.jars.push(jar);
        }
    }

    pub fn job_finished(&mut self) {
        self.events.retain(|event| *event != Event::JobFailed);
        self.record(Event::JobFinished);
    }

    pub fn saw(&self, event: Event) -> bool {
        self.events.contains(&event)
    }

    pub fn meet(&self, condition: Condition) -> bool {
        match condition {
            Condition::LocalTasksWaitForGpu => {
                self.saw(Event::LocalMode)
                    && self.saw(Event::TasksWantGpu)
                    && !self.saw(Event::TaskStarted)
            }
            Condition::NoTaskStarted => {
                self.saw(Event::JoinedStandalone) && !self.saw(Event::TaskStarted)
            }
            Condition::StillWaitingForYarn => !self.saw(Event::LeftYarnsQueue),
            Condition::NoExecutorGranted => {
                self.saw(Event::JoinedStandalone) && !self.saw(Event::ExecutorGranted)
            }
        }
    }
}
