//! XGBoost is launched with dynamic allocation.
//!
//! It trains in a barrier stage, which Spark refuses while `spark.dynamicAllocation.enabled` is on.
//!
//! Turn dynamic allocation off, and ask for a fixed number of executors.

use crate::catalogue::Kind;
use crate::diagnostic::{Chance, Change, RuleId, Safety, Side};
use crate::launch::{Cluster, Launch};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::warning(RuleId::XgboostDynamicAllocation, Check::Launch(check));

const KEY: &str = "spark.dynamicAllocation.enabled";
const BARRIER_SINCE: (u32, u32) = (1, 6);

fn check(launch: &Launch, out: &mut Findings) {
    let trains = launch.jars_of(Kind::XGBOOST_SPARK).iter().any(|jar| {
        launch.brings(jar)
            && jar
                .artifact()
                .and_then(|it| it.version.as_ref())
                .is_none_or(|it| it.line() >= BARRIER_SINCE)
    });
    if trains && launch.conf.is_true(KEY) && launch.cluster != Cluster::Local {
        out.report(launch.conf.span(KEY), format!("XGBoost cannot train while {KEY} is on"))
            .sides([Side::Driver])
            .note("training will stop with `Barrier execution mode does not support dynamic resource allocation`")
            .help(format!("set {KEY} to false, and ask for a fixed number of executors"))
            .unless(Chance::Possible.that("the job only predicts"))
            .fix(Safety::Unsafe, "turn dynamic allocation off", [Change::set(KEY, "false")]);
    }
}
