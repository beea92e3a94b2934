//! What the user wants a launch to become, and which plugin that takes.

use std::sync::Arc;

use super::{ClassPathEntry, Content, Launch, Loader};
use crate::catalogue::{Kind, PluginBuild, SQL_PLUGIN, Version};
use crate::diagnostic::Chance;
use crate::jvm::internal_name;

#[derive(Debug, Clone)]
pub struct Goal {
    pub aim: Aim,
    /// The release that the user asks for.
    pub plugin: Option<Version>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// A launch for GPUs that fits its workers.
    Tune,
    /// The same job on CPUs, with the plugin logging what it would do.
    Trial,
    /// A launch for the Spark that it is checked against.
    Upgrade,
}

impl Launch {
    pub fn aim(&self) -> Option<Aim> {
        self.goal.as_ref().map(|goal| goal.aim)
    }

    /// A launch that enables the plugin may rely on a jar that we cannot see. One that does not
    /// has a jar only if it names one.
    pub fn lacks_plugin(&self) -> bool {
        let is_named = |jar: &Arc<ClassPathEntry>| {
            jar.kind() == Kind::PLUGIN
                || (!matches!(jar.content, Content::Read { .. })
                    && jar.is_named_after(Kind::PLUGIN))
        };
        let chances =
            self.jvms.iter().map(|jvm| jvm.find(&internal_name(SQL_PLUGIN), Loader::User).chance());
        let may_be_unseen = self.enables_plugin() != Some(false)
            && chances.max().flatten() > Some(Chance::Negligible);
        !self.entries().any(is_named) && !may_be_unseen
    }

    /// The release asked for, else the launch's own if it fits, else the newest that does.
    /// The error says why there is none.
    pub fn goals_plugin(&self) -> Result<PluginBuild, String> {
        self.goals_plugin_for(self.plugin_if_enabled().version())
    }

    /// The same, were this the launch's own release.
    pub fn goals_plugin_for(&self, own: Option<&Version>) -> Result<PluginBuild, String> {
        let (wanted, asked) = (self.wanted(), self.goal.as_ref().and_then(|it| it.plugin.as_ref()));
        if wanted.spark.is_none() && asked.is_none() {
            return Err("the plugin to use depends on Spark's version: pass --spark-version, or name a jar with --jars".into());
        }
        own.filter(|_| asked.is_none())
            .and_then(|own| wanted.chosen_plugin(Some(own)).ok())
            .map_or_else(|| wanted.chosen_plugin(asked), Ok)
    }

    /// Why the goal cannot be reached.
    pub fn obstacle(&self) -> Option<String> {
        let aim = self.aim()?;
        let is_platforms = self.plugin_if_enabled().jar.is_some_and(|jar| !self.brings(jar));
        let chooses = match aim {
            Aim::Upgrade => self.plugin_if_enabled().jar.is_some() && !is_platforms,
            Aim::Tune | Aim::Trial => self.lacks_plugin(),
        };
        if aim == Aim::Tune
            && let Err(why) = self.tuned()
        {
            return Some(why.to_string());
        }
        if chooses { self.goals_plugin().err() } else { None }
    }
}
