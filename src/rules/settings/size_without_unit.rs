//! A size has no unit, and is far smaller than was surely meant.
//!
//! The plugin's sizes and most of Spark's count a bare number in bytes, so
//! `spark.rapids.memory.pinnedPool.size=2` is a pool of two bytes. A heap that small stops Spark at
//! start-up. The memory overhead counts in MiB.
//!
//! Add a unit, such as `512m` or `2g`.

use super::spark_keys;
use super::{checked, value};
use crate::catalogue::settings::{self, Type};
use crate::diagnostic::{Change, RuleId, Safety, Severity};
use crate::launch::Launch;
use crate::rules::{Check, Findings, Rule};
use crate::spark::keys::ValueType;

pub const RULE: Rule = Rule::error(RuleId::SizeWithoutUnit, Check::Launch(check));

/// The smallest default of any size of the plugin's.
const LEAST_LIKELY_BYTES: u64 = 65_536;

/// Up to this, a bare number was meant in GiB.
const MOST_GIB: u64 = 64;

fn check(launch: &Launch, out: &mut Findings) {
    for (key, setting) in checked(launch) {
        let Some(text) = setting.value.known().map(str::trim) else { continue };
        let Some(number) = text.parse::<u64>().ok().filter(|&number| number > 0) else { continue };
        let is_plugins_size = settings::find(key).is_some_and(|own| {
            own.value_type == Type::Bytes
                && value::complain(Type::Bytes, &own.accepts, text).is_none()
        });
        let (unit, is_fatal) = match crate::spark::keys::find(key).map(|key| key.value) {
            Some(ValueType::Heap)
                if spark_keys::is_heap_too_small(launch, setting, number)
                    && spark_keys::heap_counts_bytes(launch, key) =>
            {
                ("bytes", true)
            }
            Some(ValueType::Mebibytes) if number <= MOST_GIB => ("MiB", false),
            Some(ValueType::Bytes) if number < LEAST_LIKELY_BYTES => ("bytes", false),
            None if is_plugins_size && number < LEAST_LIKELY_BYTES => ("bytes", false),
            _ => continue,
        };
        // So many GiB could be all that a GPU has.
        let is_gib = number <= MOST_GIB && !key.contains(".gpu.");
        let meant = format!("{number}{}", if is_gib { 'g' } else { 'm' });
        let finding = out.report(
            setting.span(),
            format!("{} has no unit, so it is {number} {unit}", setting.name()),
        );
        finding.help(format!("add a unit, such as {meant}")).fix(
            Safety::Unsafe,
            format!("write {meant}"),
            [Change::set(key, meant)],
        );
        if is_fatal {
            finding.note("Spark will not start with a heap that small");
        } else {
            finding.note("it is used as it stands, and nothing says so").impact(Severity::Warning);
        }
    }
}
