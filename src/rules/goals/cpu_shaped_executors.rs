//! The executors are shaped for CPUs: many and small.
//!
//! Each executor takes a whole GPU. With few cores it cannot keep that GPU busy, the rest of the worker stands
//! idle, and the job asks for as many GPUs as it had executors.
//!
//! Remove the executors' cores, memory and number, and let `--tune` choose them.

use crate::diagnostic::RuleId;
use crate::launch::resources::Holder;
use crate::launch::{Aim, Cluster, Launch};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::note(RuleId::CpuShapedExecutors, Check::Launch(check));

const CORES: &str = "spark.executor.cores";

fn check(launch: &Launch, out: &mut Findings) {
    let is_tuned = launch.aim() == Some(Aim::Tune) && launch.cluster != Cluster::Local;
    let (true, Some(cores), Some(share)) =
        (is_tuned, launch.count(CORES), launch.cores_for_a_gpu())
    else {
        return;
    };
    if cores.saturating_mul(2) > share {
        return;
    }
    let span = launch.conf.span(CORES);
    let finding = out.report(span, format!("the executors are shaped for CPUs: each takes a whole GPU with {cores} of the {share} cores that it could have"));
    if let Some(count) = launch.count("spark.executor.instances").filter(|&count| count > 1) {
        let fewer = count.saturating_mul(cores).div_ceil(share);
        finding.note(format!("the job asks for {count} GPUs, where {fewer} executors of {share} cores would have as many cores"));
    }
    let limit =
        if launch.pod_cores(Holder::Executor, "limit").is_some() { "core limit, " } else { "" };
    finding.help(format!(
        "remove the executors' {limit}cores, memory and number, and run --tune again"
    ));
}
