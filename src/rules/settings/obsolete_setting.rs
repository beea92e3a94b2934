//! This release of the plugin does not read the setting.
//!
//! It has been removed, or comes only in a later release, and the plugin ignores it. The one that
//! hurts most is `spark.rapids.memory.gpu.pooling.enabled=false`: from 25.04 the pool takes nearly all
//! GPU memory in spite of it.
//!
//! Use the replacement that the finding names, or remove the setting.

use super::checked;
use crate::catalogue::settings::{self, Definition};
use crate::diagnostic::{Change, Diagnostic, RuleId, Safety};
use crate::launch::{Launch, Setting};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule =
    Rule::warning(RuleId::ObsoleteSetting, Check::Launch(check)).part_of_upgrade();

fn check(launch: &Launch, out: &mut Findings) {
    let plugin = launch.plugin_if_enabled();
    let in_jar = plugin.defined_settings();
    if plugin.artifact().is_some_and(|jar| jar.is_custom_build()) {
        return;
    }
    let versions = plugin.possible_versions();
    let Some(newest) = versions.last() else { return };
    for (key, setting) in checked(launch).filter(|(key, _)| !in_jar.contains(key)) {
        let Some(definition) = settings::find(key) else { continue };
        let is_ignored = match settings::family_of(key) {
            // Operators are listed only once they are documented, so their releases prove nothing.
            Some(family) => family.is_closed_family() && in_jar.is_complete(),
            None => in_jar.is_complete() || !versions.iter().any(|it| definition.is_read_by(it)),
        };
        if !is_ignored {
            continue;
        }
        let subject =
            plugin.version().map_or("no plugin for this Spark reads".to_owned(), |version| {
                format!("plugin {version} does not read")
            });
        let finding = out.report(setting.key.span(), format!("{subject} {key}"));
        match (definition.added_after(newest), definition.last_release()) {
            (Some(first), _) => {
                finding
                    .note(format!("it is ignored before {first}"))
                    .help("upgrade the plugin, or remove the setting");
            }
            (None, Some(last)) => replace(
                finding.note(format!("it is ignored after {last}")),
                launch,
                definition,
                setting,
            ),
            (None, None) => {
                finding
                    .note("its jar defines no such setting, so it is ignored")
                    .help("remove it, or use a release that has it");
            }
        }
        finding.unless(plugin.doubt());
    }
}

fn replace(finding: &mut Diagnostic, launch: &Launch, definition: &Definition, setting: &Setting) {
    let key = definition.key();
    let Some(successor) =
        definition.successor.as_ref().map(|name| format!("{}{name}", settings::PREFIX))
    else {
        finding.help("remove it");
        if !setting.is_default() {
            finding.fix(Safety::Unsafe, format!("remove {key}"), [Change::Unset { key }]);
        }
        return;
    };

    // A switch became a choice among names, or else only the name changed. An empty name is the default.
    let value = match (definition.name.as_str(), launch.conf.is_true(&key)) {
        ("memory.gpu.pooling.enabled", true) => Some(""),
        ("memory.gpu.pooling.enabled", false) => Some("NONE"),
        ("shuffle.transport.enabled", true) => Some("UCX"),
        ("shuffle.transport.enabled", false)
        | ("sql.format.parquet.multiThreadedRead.enabled", true) => Some("MULTITHREADED"),
        ("sql.format.parquet.multiThreadedRead.enabled", false) => Some("PERFILE"),
        _ => None,
    };
    finding.help(match value {
        None | Some("") => format!("use {successor} instead"),
        Some(value) => format!("use {successor}={value} instead"),
    });
    let is_unset = launch.conf.get(&successor).is_none();
    if value == Some("NONE") && is_unset {
        finding.note("so the pool takes nearly all GPU memory");
    }
    if setting.is_default() || setting.value.known().is_none() {
        return;
    }
    let (title, changes) = match value {
        None => (
            format!("rename {key} to {successor}"),
            vec![Change::Rename { from: key, to: successor }],
        ),
        Some(value) if is_unset && !value.is_empty() => (
            format!("set {successor} to {value}"),
            vec![Change::Unset { key }, Change::set(successor, value)],
        ),
        Some(_) => (format!("remove {key}"), vec![Change::Unset { key }]),
    };
    finding.fix(Safety::Unsafe, title, changes);
}
