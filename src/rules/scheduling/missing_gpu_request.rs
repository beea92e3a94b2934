//! The plugin is enabled on Kubernetes, but nothing gives executor pods a GPU.
//!
//! A pod gets a GPU only from `spark.executor.resource.gpu.amount`, a pod template or the operator's
//! `gpu` field. Without one, each executor exits at its first CUDA call.
//!
//! Set that amount to 1, with its `vendor` and `discoveryScript`.

use crate::diagnostic::{Chance, RuleId, Side};
use crate::launch::resources::Holder;
use crate::launch::{Cluster, Launch};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::warning(RuleId::MissingGpuRequest, Check::Launch(check))
    .superseding(&[RuleId::SharedGpu]);

fn check(launch: &Launch, out: &mut Findings) {
    if launch.cluster != Cluster::Kubernetes
        || launch.working_plugin().is_none()
        || launch.may_get_gpus()
    {
        return;
    }
    // A guide may show only the settings that it is about.
    let chance = if launch.submission.is_guide { Chance::Likely } else { Chance::Possible };
    let key = launch.gpu_key(Holder::Executor, "amount");
    let span = launch.conf.span("spark.plugins");
    out.report(span, format!("the plugin needs a GPU, but {key} gives executor pods none"))
        .sides([Side::Executor])
        .note("each executor will exit at its first CUDA call")
        .help(format!("set {key} to 1, with its vendor and discoveryScript"))
        .unless(chance.that("the nodes show their GPUs to every pod"));
}
