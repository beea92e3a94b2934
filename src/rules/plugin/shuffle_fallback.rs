//! The RAPIDS shuffle is asked for, but Spark's own will be used.
//!
//! Outside MULTITHREADED mode the RAPIDS shuffle manager steps aside for the external shuffle
//! service and for `spark.authenticate`. From 26.02 it also does so for some shuffle checksums. It
//! says so only in the log. The mode is UCX by default until 22.12, and means nothing without the
//! manager, which from 26.08 the plugin sets by itself on Spark 4.
//!
//! Set `spark.rapids.shuffle.mode=MULTITHREADED`, or turn the named feature off.

use super::rapids_shuffle;
use crate::catalogue::era::{self, ReleaseRange};
use crate::diagnostic::{Chance, Change, RuleId, Safety, Severity};
use crate::launch::{Launch, Plugin};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::warning(RuleId::ShuffleFallback, Check::Launch(check));

const MODE: &str = "spark.rapids.shuffle.mode";

/// A switch, the releases that step aside for it, and whether MULTITHREADED mode is exempt.
const CAUSES: [(&str, ReleaseRange, bool); 5] = [
    ("spark.shuffle.service.enabled", era::ALWAYS, true),
    ("spark.authenticate", era::AUTHENTICATION_FALLBACK, true),
    ("spark.shuffle.checksum.enabled", era::CHECKSUM_FALLBACK, false),
    ("spark.sql.shuffle.orderIndependentChecksum.enabled", era::ROW_CHECKSUM_FALLBACK, false),
    (
        "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch",
        era::ROW_CHECKSUM_FALLBACK,
        false,
    ),
];

fn check(launch: &Launch, out: &mut Findings) {
    let Some(plugin) = launch.working_plugin() else { return };
    // Where the plugin sets the manager itself, naming a mode is how a launch asks for it.
    let is_automatic = plugin.sets_shuffle_manager() && launch.conf.get(MODE).is_some();
    if rapids_shuffle(launch).is_none() && !is_automatic {
        return check_idle_mode(launch, &plugin, out);
    }
    let has_modes = plugin.does(&era::SHUFFLE_MODES);
    let may_be_multithreaded = match launch.conf.value(MODE) {
        Some(mode) if has_modes => {
            mode.known().is_none_or(|mode| mode.eq_ignore_ascii_case("MULTITHREADED"))
        }
        _ => plugin.does(&era::MULTITHREADED_BY_DEFAULT),
    };
    for (key, era, is_exempt) in &CAUSES {
        let is_on = launch.conf.is_true(key) && !(*is_exempt && may_be_multithreaded);
        let (Some(setting), true) = (launch.conf.get(key), is_on && plugin.does(era)) else {
            continue;
        };
        let finding = out.report(
            setting.span(),
            format!("{key} makes the RAPIDS shuffle manager fall back to Spark's own"),
        );
        finding
            .note("the job runs, and only logs `falling back to SortShuffleManager`")
            .help(format!("turn {key} off, or remove spark.shuffle.manager"))
            .unless(plugin.doubt());
        if *is_exempt && has_modes {
            finding.help(format!("set {MODE}=MULTITHREADED, or turn {key} off")).fix(
                Safety::Unsafe,
                "use the MULTITHREADED shuffle",
                [Change::set(MODE, "MULTITHREADED")],
            );
        }
    }
}

fn check_idle_mode(launch: &Launch, plugin: &Plugin, out: &mut Findings) {
    let is_unmanaged =
        launch.conf.get("spark.shuffle.manager").is_none() && launch.conf.hidden.is_none();
    let Some(mode) = launch.conf.get(MODE).filter(|mode| is_unmanaged && !mode.is_default()) else {
        return;
    };
    let class =
        plugin.shim().map_or("the RAPIDS shuffle manager of this Spark".to_owned(), |shim| {
            shim.shuffle_manager()
        });
    let finding = out.report(
        mode.key.span(),
        format!("{MODE} does nothing, since spark.shuffle.manager is not set"),
    );
    finding
        .note("the job runs with Spark's own shuffle")
        .help(format!("set spark.shuffle.manager to {class}"));
    finding.unless(
        launch
            .conf
            .lacks_defaults
            .then(|| Chance::Likely.that("the cluster's spark-defaults.conf sets it")),
    );
    // Setting a default again is harmless.
    if mode.value.with_gaps() == "MULTITHREADED" {
        finding.impact(Severity::Note);
    }
}
