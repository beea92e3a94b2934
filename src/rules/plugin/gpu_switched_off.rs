//! The plugin is loaded, but a setting keeps every query on the CPU.
//!
//! `spark.rapids.sql.enabled=false` and `spark.rapids.sql.mode=explainOnly` are useful for a
//! baseline or a dry run, and easy to leave behind.
//!
//! Remove the setting to use the GPU.

use crate::diagnostic::RuleId;
use crate::launch::{Aim, Launch};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::note(RuleId::GpuSwitchedOff, Check::Launch(check));

const ENABLED: &str = "spark.rapids.sql.enabled";

fn check(launch: &Launch, out: &mut Findings) {
    if launch.aim() == Some(Aim::Trial) {
        return;
    }
    let Some(plugin) = launch.plugin() else { return };
    let key = if launch.conf.is_false(ENABLED) {
        ENABLED
    } else if plugin.only_explains() {
        "spark.rapids.sql.mode"
    } else {
        return;
    };
    if let Some(setting) = launch.conf.get(key) {
        out.report(
            setting.span(),
            format!("{}={} keeps every query on the CPU", setting.name(), setting.value),
        )
        .help("remove the setting to use the GPU");
    }
}
