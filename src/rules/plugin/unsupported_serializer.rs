//! `spark.serializer` is one that the plugin refuses.
//!
//! The plugin works only with Spark's own `JavaSerializer` and `KryoSerializer`. It compares the
//! class name, so a subclass fails too, and the driver stops at start-up.
//!
//! Use one of the two.

use super::KRYO;

use crate::diagnostic::{RuleId, Side};
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::UnsupportedSerializer, Check::Launch(check));

const KEY: &str = "spark.serializer";
const JAVA: &str = "org.apache.spark.serializer.JavaSerializer";

fn check(launch: &Launch, out: &mut Findings) {
    let Some((plugin, setting)) = launch.plugin().zip(launch.conf.get(KEY)) else { return };
    let Some(class) = setting.value.known().filter(|class| ![JAVA, KRYO].contains(class)) else {
        return;
    };

    out.report(setting.span(), format!("the plugin refuses the {KEY} {class}"))
        .about(KEY).sides([Side::Driver])
        .note("the driver will stop with `... is not a supported serializer for the RAPIDS Accelerator`")
        .help(format!("use {JAVA} or {KRYO}"))
        .unless(plugin.doubt());
}
