//! The plugin cannot run on this managed platform, or beside its own engine.
//!
//! On Databricks the shim is chosen by the runtime, and some runtimes have none in any release.
//! Photon does not run on GPU nodes. EMR Serverless has no GPUs.
//!
//! Choose a runtime or a service that the finding names.

use crate::catalogue::{Release, Service};
use crate::diagnostic::{Chance, RuleId};
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::UnsupportedPlatform, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let host = &launch.submission.host;
    let (Some(platform), Some(plugin)) = (&host.platform, launch.plugin()) else { return };
    if platform.lacks_shim() {
        let newest = Release::newest();
        out.report(None, format!("no release of the plugin has a shim for {platform}"))
            .note("the driver will stop as it loads the plugin")
            .help(format!("use one of the runtimes {}", platform.releases_with_shims().join(", ")))
            .unless(Chance::Possible.that(format!("a release after {newest} has one")));
    }
    if let Some((rival, span)) = &host.rival {
        out.report(span.clone(), format!("the plugin cannot run beside {rival}"))
            .note(format!("{platform} does not offer it on nodes with GPUs"))
            .help(format!("switch {rival} off"))
            .unless(Chance::Possible.that("the platform has come to allow both"));
    }
    if platform.service == Service::EmrServerless && !plugin.only_explains() {
        out.report(launch.conf.span("spark.plugins"), "EMR Serverless has no GPUs for the plugin")
            .note("each executor will exit at its first CUDA call")
            .help("run the job on an EMR cluster, or on EMR on EKS")
            .unless(Chance::Possible.that("the service has come to offer them"));
    }
}
