//! The pinned memory pool is larger than the container allows outside the heap.
//!
//! The plugin allocates `spark.rapids.memory.pinnedPool.size` outside the JVM's heap at start-up, and
//! does not compare it with `spark.executor.memoryOverhead`. YARN or Kubernetes kills the executor once
//! its heap has grown.
//!
//! Raise the overhead to the pool's size plus a tenth of the heap, or make the pool smaller.

use crate::diagnostic::{Change, RuleId, Safety, Side};
use crate::launch::Launch;
use crate::launch::resources::size_text;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::warning(RuleId::PinnedPoolExceedsOverhead, Check::Launch(check));

const PINNED: &str = "spark.rapids.memory.pinnedPool.size";
const OVERHEAD: &str = "spark.executor.memoryOverhead";

fn check(launch: &Launch, out: &mut Findings) {
    if launch.working_plugin().is_none() || !launch.has_containers() {
        return;
    }
    let Some(setting) = launch.conf.get(PINNED) else {
        return;
    };
    let Some((pinned, overhead)) = launch.mib(PINNED, 1).zip(launch.overhead_mib()) else { return };
    if pinned <= overhead {
        return;
    }
    let is_set = launch.overhead_setting().is_some();
    let enough =
        size_text(pinned + launch.executor_heap_mib().map_or(1024, |heap| (heap / 10).max(384)));
    let default = if is_set { "" } else { " by default" };
    out.report(
        setting.span(),
        format!(
            "{PINNED} is {}, but {OVERHEAD} is only {}{default}",
            size_text(pinned),
            size_text(overhead)
        ),
    )
    .sides([Side::Executor])
    .note(format!("{} kills an executor whose heap and pool outgrow its container", launch.cluster))
    .help(format!("set {OVERHEAD} to at least {enough}, or make the pool smaller"))
    .fix(
        Safety::Unsafe,
        format!("set {OVERHEAD} to {enough}"),
        [Change::set(OVERHEAD, enough)],
    );
}
