//! The settings of the GPU memory pool contradict each other.
//!
//! Each executor sizes its pool as `allocFraction` of the free GPU memory, and exits when that is
//! under `minAllocFraction` (0.25) or over `maxAllocFraction` of the total. So a small
//! `allocFraction` alone always fails, and a lowered `maxAllocFraction` alone usually does. The
//! ASYNC pool, which is the default, does not work with unified memory.
//!
//! Keep `minAllocFraction` < `allocFraction` <= `maxAllocFraction`. All three are under
//! `spark.rapids.memory.gpu`.

use crate::catalogue::era::{self, ReleaseRange};
use crate::diagnostic::{Chance, Change, RuleId, Safety, Side};
use crate::launch::resources::parse_double;
use crate::launch::{Launch, Plugin};
use crate::rules::{Check, Findings, Rule};

pub const RULE: Rule = Rule::error(RuleId::GpuPool, Check::Launch(check));

const ALLOC: &str = "spark.rapids.memory.gpu.allocFraction";
const MIN: &str = "spark.rapids.memory.gpu.minAllocFraction";
const MAX: &str = "spark.rapids.memory.gpu.maxAllocFraction";
const RESERVE: &str = "spark.rapids.memory.gpu.reserve";
const POOL: &str = "spark.rapids.memory.gpu.pool";
const UVM: &str = "spark.rapids.memory.uvm.enabled";

const DEFAULT_RESERVE_MIB: u64 = 640;

/// More than the CUDA context takes from an idle GPU.
const CONTEXT_MIB: f64 = 1024.0;

struct Problem {
    /// The first of these that is set is pointed at.
    keys: [&'static str; 2],
    era: ReleaseRange,
    message: String,
    outcome: &'static str,
    /// What would save it, as a clause.
    unless: Option<&'static str>,
    remedy: (&'static str, String),
}

fn check(launch: &Launch, out: &mut Findings) {
    let Some(plugin) = launch.working_plugin() else { return };
    let problems = [fractions(launch, &plugin), allocator(launch, &plugin)];
    for problem in problems.into_iter().flatten().filter(|problem| plugin.does(&problem.era)) {
        let span = problem.keys.iter().find_map(|key| launch.conf.span(key));
        let (key, value) = problem.remedy;
        let finding = out.report(span, problem.message);
        finding
            .sides([launch.jvms.last().map_or(Side::Executor, |jvm| jvm.side)])
            .note(format!("executors will exit with `{}`", problem.outcome))
            .help(format!("set {key} to {value}"))
            .fix(Safety::Unsafe, format!("set {key} to {value}"), [Change::set(key, value)])
            .unless(plugin.doubt())
            .unless(problem.unless.map(|unless| Chance::Possible.that(unless)));
    }
}

/// Follows `computeRmmPoolSize` in GpuDeviceManager.scala, v0.2.0 to v26.06.0.
fn fractions(launch: &Launch, plugin: &Plugin) -> Option<Problem> {
    let fraction = |key, default| match launch.conf.value(key) {
        Some(value) => parse_double(value.known()?).filter(|value| (0.0..=1.0).contains(value)),
        None => Some(default),
    };
    let has_minimum = plugin.does(&era::POOL_MINIMUM);
    let alloc = fraction(ALLOC, if plugin.does(&era::POOL_TAKES_ALL) { 1.0 } else { 0.9 })?;
    let (min, max) = (fraction(MIN, 0.25)?, fraction(MAX, 1.0)?);
    if launch.conf.get("spark.rapids.memory.gpu.allocSize").is_some() {
        return None;
    }
    let too_small = |keys, name, value: f64| Problem {
        keys,
        era: era::POOL_MINIMUM,
        message: format!("{name} ({value}) gives a pool smaller than {MIN} ({min})"),
        outcome: "The ... allocation of ... was less than ...",
        unless: None,
        remedy: (MIN, "0".to_owned()),
    };
    // Even an idle GPU has lost its reserve by then.
    let free_share = gpu_mib(launch).map_or(1.0, |total| 1.0 - reserve_mib(launch) / total);
    if has_minimum && min > 0.0 && alloc * free_share <= min {
        return Some(too_small([ALLOC, MIN], ALLOC, alloc));
    }
    if has_minimum && max < min {
        return Some(too_small([MAX, MIN], MAX, max));
    }
    too_large(launch, alloc, max, has_minimum).or_else(|| reserve_too_large(launch, max))
}

/// Releases with a minimum count the pool from the free memory, and older ones from the total.
fn too_large(launch: &Launch, alloc: f64, max: f64, counts_free: bool) -> Option<Problem> {
    let reserve = reserve_mib(launch);
    let total = gpu_mib(launch);
    let free_share = total.map_or(0.9, |total| (total - reserve - CONTEXT_MIB) / total);
    (alloc * if counts_free { free_share } else { 1.0 } > max).then(|| Problem {
        keys: [MAX, ALLOC],
        era: era::POOL_MAXIMUM,
        message: format!("{ALLOC} ({alloc}) gives a pool larger than {MAX} ({max})"),
        outcome: if counts_free {
            "The ... allocation of ... was more than ..."
        } else {
            "... which is less than the spark.rapids.memory.gpu.allocFraction"
        },
        unless: (counts_free && total.is_none())
            .then_some("other processes already hold enough of the GPU's memory"),
        remedy: (ALLOC, max.to_string()),
    })
}

fn reserve_too_large(launch: &Launch, max: f64) -> Option<Problem> {
    let (reserve, total) = (launch.mib(RESERVE, 1)?, gpu_mib(launch)?);
    (reserve as f64 >= max * total).then(|| Problem {
        keys: [RESERVE, MAX],
        era: era::POOL_MAXIMUM,
        message: format!("{RESERVE} ({reserve} MiB) leaves no pool on a GPU of {total} MiB"),
        outcome: "RMM reserve memory ... larger than maximum pool size",
        unless: None,
        remedy: (RESERVE, format!("{DEFAULT_RESERVE_MIB}m")),
    })
}

fn allocator(launch: &Launch, plugin: &Plugin) -> Option<Problem> {
    let chosen = launch.conf.value(POOL).map(|pool| pool.with_gaps().eq_ignore_ascii_case("ASYNC"));
    if chosen == Some(false) || plugin.is_pooling_off() {
        return None;
    }
    let remedy = (POOL, "ARENA".to_owned());
    if chosen.is_some() && !plugin.does(&era::ASYNC_POOL) {
        let message = format!("{POOL} is ASYNC, which the plugin has only from 21.10");
        let outcome = "RMM pool set to 'ASYNC' is not supported";
        return Some(Problem {
            keys: [POOL; 2],
            era: era::POOL_NAMES,
            message,
            outcome,
            unless: None,
            remedy,
        });
    }
    launch.conf.is_true(UVM).then(|| Problem {
        keys: [UVM; 2],
        era: era::ASYNC_REFUSES_UVM,
        message: format!("{UVM} does not work with the ASYNC pool"),
        outcome: "CUDA Unified Memory is not supported in CUDA_ASYNC allocation mode",
        unless: None,
        remedy,
    })
}

fn reserve_mib(launch: &Launch) -> f64 {
    launch.mib(RESERVE, 1).unwrap_or(DEFAULT_RESERVE_MIB) as f64
}

fn gpu_mib(launch: &Launch) -> Option<f64> {
    Some(launch.worker.as_ref()?.gpu_memory_mib()? as f64)
}
