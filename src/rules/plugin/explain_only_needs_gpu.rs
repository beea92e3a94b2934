//! This plugin opens a GPU even when it only explains, and the launch hides every GPU.
//!
//! From 23.02 to 25.04 each executor asks for its GPU's architecture at start-up, whatever
//! `spark.rapids.sql.mode` says.
//!
//! From 24.04, set `spark.rapids.skipGpuArchitectureCheck=true`. Otherwise use plugin 25.06 or later.

use crate::catalogue::era;
use crate::diagnostic::{Change, RuleId, Safety};
use crate::launch::native::SKIP_ARCHITECTURE_CHECK as KEY;
use crate::launch::{Cluster, Launch, Plugin};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::ExplainOnlyNeedsGpu, Check::Launch(check))
    .superseding(&[RuleId::GpuUnavailable]);

fn check(launch: &Launch, out: &mut Findings) {
    let Some(plugin) = launch.plugin().filter(Plugin::only_explains) else { return };
    let devices = match launch.cluster {
        Cluster::Local => launch.env.get("CUDA_VISIBLE_DEVICES"),
        _ => launch.conf.value("spark.executorEnv.CUDA_VISIBLE_DEVICES"),
    };
    let Some(devices) = devices.filter(|devices| matches!(devices.known(), Some("" | "-1"))) else {
        return;
    };
    let can_skip = plugin.does(&era::ARCHITECTURE_CHECK_WHEN_EXPLAINING);
    if (can_skip && launch.conf.get(KEY).is_none()) || plugin.does(&era::OPENS_GPU_WHEN_EXPLAINING)
    {
        let finding = out
            .report(
                devices.span(),
                "CUDA_VISIBLE_DEVICES leaves no GPU, but this plugin needs one even to explain",
            )
            .sides(launch.jvms.last().map(|jvm| jvm.side))
            .note("it stops at start-up, when it asks for the GPU's architecture")
            .help("use plugin 25.06 or later")
            .unless(plugin.doubt());
        if can_skip {
            finding.help(format!("set {KEY}=true, or use plugin 25.06 or later"));
            finding.fix(Safety::Safe, format!("set {KEY} to true"), [Change::set(KEY, "true")]);
        }
    }
}
