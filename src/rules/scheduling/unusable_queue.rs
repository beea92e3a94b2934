//! The YARN queue does not exist, holds other queues, or is stopped.
//!
//! The queues come from `capacity-scheduler.xml` in `HADOOP_CONF_DIR`. Nothing is said where they
//! are made on demand, chosen by mapping rules or kept in a store, or under another scheduler.
//!
//! Pass `--queue` with one of the queues that the finding lists.

use crate::diagnostic::RuleId;
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};
use crate::spark::QueueProblem;

pub const RULE: Rule = Rule::error(RuleId::UnusableQueue, Check::Launch(check));

fn check(launch: &Launch, out: &mut Findings) {
    let (Some(site), Some(queue)) = (&launch.yarn, launch.yarn_queue()) else { return };
    let (problem, outcome, leaves) = match site.queue_problem(queue) {
        None => return,
        Some(QueueProblem::Unknown { leaves }) => {
            ("is not in capacity-scheduler.xml", "unknown queue", leaves)
        }
        Some(QueueProblem::HasChildren { leaves }) => {
            ("only holds other queues", "non-leaf queue", leaves)
        }
        Some(QueueProblem::Stopped) => ("is stopped", "is STOPPED", Vec::new()),
    };
    let span = launch.conf.span("spark.yarn.queue");
    let finding = out.report(span, format!("the YARN queue `{queue}` {problem}"));
    finding.note(format!("YARN will refuse the application, saying `{outcome}`"));
    finding.help(match &leaves[..] {
        [] => "pass --queue with another queue".to_owned(),
        _ => format!("pass --queue with one of: {}", leaves.join(", ")),
    });
    finding.unless(site.doubt());
}
