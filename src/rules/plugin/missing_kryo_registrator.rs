//! Kryo is the serializer, but the plugin's classes are not registered with it.
//!
//! With `spark.kryo.registrator` unset the driver stops at start-up. With another registrator the
//! plugin only warns, and broadcasts fail later unless that registrator calls the plugin's.
//!
//! Add `com.nvidia.spark.rapids.GpuKryoRegistrator` to `spark.kryo.registrator`.

use super::KRYO;
use crate::catalogue::KRYO_REGISTRATOR;
use crate::diagnostic::{Chance, RuleId, Side};
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::MissingKryoRegistrator, Check::Launch(check));

const KEY: &str = "spark.kryo.registrator";

fn check(launch: &Launch, out: &mut Findings) {
    let serializer =
        launch.conf.get("spark.serializer").filter(|setting| setting.value.with_gaps() == KRYO);
    let Some((plugin, serializer)) = launch.plugin().zip(serializer) else { return };
    let may_be_listed = launch
        .conf
        .list(KEY)
        .iter()
        .any(|class| class.known().is_none_or(|class| class == KRYO_REGISTRATOR));
    if may_be_listed {
        return;
    }
    let finding = match launch.conf.get(KEY) {
        Some(own) => out
            .report(own.span(), format!("{KEY} does not list the plugin's registrator"))
            .note("GPU broadcasts will fail")
            .unless(Chance::Possible.that("your registrator calls it")),
        None => out
            .report(serializer.span(), format!("Kryo is the serializer, but {KEY} is not set"))
            .note(format!("the driver will stop with `Please set the spark config {KEY}`")),
    };
    finding
        .about(KEY)
        .sides([Side::Driver])
        .help(format!("add {KRYO_REGISTRATOR} to {KEY}"))
        .unless(plugin.doubt())
        .cure(
            "register the plugin's classes with Kryo",
            [launch.conf.appending(KEY, KRYO_REGISTRATOR)],
        );
}
