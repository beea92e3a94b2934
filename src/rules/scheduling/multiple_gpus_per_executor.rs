//! An executor is given more than one GPU, and the plugin takes only one.
//!
//! Each executor exits at start-up and Spark starts another, so the job seems to hang.
//!
//! Set `spark.executor.resource.gpu.amount=1` and run one executor for each GPU.

use crate::diagnostic::{Change, RuleId, Safety, Side};
use crate::launch::resources::{Amount, Holder};
use crate::launch::{Cluster, Launch};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::MultipleGpusPerExecutor, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    // Local mode assigns no GPU at all.
    if launch.cluster == Cluster::Local {
        return;
    }
    let Some(plugin) = launch.working_plugin() else { return };
    let Amount::Some(gpus @ 2.0.., setting) = launch.gpus(Holder::Executor) else { return };

    let key = setting.name();
    out.report(
        setting.span(),
        format!("{key} is {gpus}, but the plugin takes one GPU for each executor"),
    )
    .sides([Side::Executor])
    .note("every executor will exit with `Spark GPU Plugin only supports 1 gpu per executor`")
    .help(format!("set it to 1, and run {gpus} times as many executors"))
    .fix(Safety::Unsafe, format!("set {key} to 1"), [Change::set(key, "1")])
    .unless(plugin.doubt());
}
