//! Decides which jars must go on the system class path, and how each side must spell them.

use std::sync::Arc;

use super::container::{base_name, link_target};
use super::extra_class_path::parts;
use super::layout::class_path_key;
use super::{
    Cause, ClassLocation, ClassPathEntry, ClassPaths, Cluster, Content, Jvm, LoadFailure, Loader,
    Location, Provenance, dependencies, links,
};
use crate::catalogue::Kind;
use crate::diagnostic::{Change, Fix, Safety, Side};
use crate::source::{Derived, PathForm, Text, UNKNOWN};
use crate::syntax::shell::glob_of;

const JARS: &str = "spark.jars";
const BOTH_SIDES: [Side; 2] = [Side::Driver, Side::Executor];

/// The fix for a class that is in a jar of the launch, but in the wrong place.
pub fn cure(launch: &ClassPaths, failure: &LoadFailure) -> Option<Fix> {
    let holder = match &failure.cause {
        Cause::Absent { spare: Some(spare) } if is_cured_by_shipping(launch, failure, spare) => {
            return ship(launch, spare);
        }
        Cause::Order { good, .. } => return settle_order(launch, good),
        Cause::Absent { spare } => spare.as_ref()?,
        Cause::Late { holder }
        | Cause::Split { holder }
        | Cause::Shadowed { hidden: holder, .. } => holder,
        Cause::Lost { entry } => {
            entry.meant().iter().find(|jar| jar.supplies(&failure.target.class))?
        }
        Cause::Incompatible { .. }
        | Cause::Mismatch { .. }
        | Cause::Nested { .. }
        | Cause::Damaged { .. } => return None,
    };
    let fix = match holder.kind() {
        Kind::PLUGIN | Kind::CUDF => place_plugin(launch, &failure.sides)?,
        _ if is_unread(holder) && Kind::of_class(&failure.target.class).product().is_for_gpus() => {
            place_plugin(launch, &failure.sides)?
        }
        _ => put_first(launch, std::slice::from_ref(holder), &failure.sides)?,
    };
    Some(Fix { cures: true, ..fix })
}

/// Puts the plugin and all that it needs on the system class path of both sides. `None` when
/// they are there already, or cannot be put there.
pub fn for_plugin(launch: &ClassPaths) -> Option<Fix> {
    place_plugin(launch, &BOTH_SIDES)
}

/// Puts a library and all that it needs on the system class path of both sides.
pub fn for_library(launch: &ClassPaths, library: &Arc<ClassPathEntry>) -> Option<Fix> {
    put_first(launch, std::slice::from_ref(library), &BOTH_SIDES)
}

/// Both sides get the same plugin where they can, and else only those that `need` it.
fn place_plugin(launch: &ClassPaths, need: &[Side]) -> Option<Fix> {
    let jars = plugin_and_cudf(launch).or_else(|| unread_plugin_and_cudf(launch))?;
    put_first(launch, &jars, &BOTH_SIDES).or_else(|| put_first(launch, &jars, need))
}

/// Why `generate` adds no class path to a launch that has no fault.
pub fn why_nothing_is_needed(launch: &ClassPaths) -> String {
    let loaders: Vec<_> =
        launch.jvms.iter().filter_map(Jvm::plugin_jar).map(|(_, loader)| loader).collect();
    let spark = launch
        .spark
        .version
        .as_ref()
        .map_or("the Spark that these jars need".to_owned(), |v| format!("Spark {v}"));
    match launch.cluster {
        _ if loaders.is_empty() => "no jar that we can see holds the RAPIDS plugin".to_owned(),
        _ if !loaders.contains(&Loader::User) => {
            "the plugin is already on the system class path".to_owned()
        }
        Cluster::Local => "in local mode the driver loads everything from --jars".to_owned(),
        cluster => {
            format!("on {cluster}, {spark} loads every class that this launch names from --jars")
        }
    }
}

/// Whether workers must have these jars at the paths that [`put_first`] gives.
fn needs_jars_on_workers(launch: &ClassPaths) -> bool {
    !matches!(launch.cluster, Cluster::Local | Cluster::Yarn | Cluster::Connect)
}

/// What must be true of the workers once the executors' class path has been set.
pub fn demand_on_workers(launch: &ClassPaths) -> Option<String> {
    let path = launch.conf.value(class_path_key(Side::Executor))?;
    let holder = if launch.cluster == Cluster::Kubernetes { "the image" } else { "every worker" };
    needs_jars_on_workers(launch).then(|| format!("{holder} must have these jars at the same paths, since a class path ships nothing: {path}"))
}

/// Whether a fix names jars by paths that every worker must have.
pub fn relies_on_workers(launch: &ClassPaths, fix: &Fix) -> bool {
    let sets_class_path = |change: &Change| matches!(change, Change::Set { key, .. } if BOTH_SIDES.map(class_path_key).contains(&key.as_str()));
    needs_jars_on_workers(launch) && fix.changes.iter().any(sets_class_path)
}

/// Puts `jars`, and the user jars that they refer to, ahead of whatever the class path of each of
/// `sides` holds now.
fn put_first(launch: &ClassPaths, jars: &[Arc<ClassPathEntry>], sides: &[Side]) -> Option<Fix> {
    let mut changes = Vec::new();
    let mut keys = Vec::new();
    let mut moved: Vec<Arc<ClassPathEntry>> = Vec::new();
    for jvm in launch.jvms.iter().filter(|jvm| sides.contains(&jvm.side)) {
        let (key, mut jars) = (class_path_key(jvm.side), dependencies::closure(jvm, jars));
        jars.retain(|jar| jar.provenance != Provenance::SparkHome);
        let spelled: Vec<_> =
            jars.iter().map(|jar| spell(launch, jvm.side, jar)).collect::<Option<_>>()?;
        let kept = entries_to_keep(launch, jvm, &jars, &spelled);
        let value = Text::join(spelled.iter().chain(&kept), ":");
        if !jars.is_empty()
            && launch.conf.value(key).is_none_or(|old| old.to_string() != value.to_string())
        {
            changes.push(Change::set(key, value));
            keys.push(key);
        }
        jars.retain(|jar| !moved.iter().any(|other| other.is_same_file(jar)));
        moved.extend(jars);
    }
    let names: Vec<_> = moved.iter().map(|jar| jar.file_name()).collect();
    let title = match keys.is_empty() {
        true => format!("ship {} under that name with --jars", names.join(", ")),
        false => format!("put {} first on {}", names.join(", "), keys.join(" and ")),
    };
    if launch.cluster == Cluster::Yarn {
        changes.extend(ship_to_containers(launch, &moved));
    }
    // What a package depends on cannot go along, and hidden options may hold a class path that
    // ours would replace.
    // So may the defaults of a vendor's YARN.
    let may_replace = launch.conf.hidden.is_some()
        || (launch.conf.lacks_defaults
            && launch.cluster == Cluster::Yarn
            && keys.iter().any(|key| launch.conf.get(key).is_none()));
    let may_strand = launch.conf.get("spark.jars.packages").is_some() || may_replace;
    // A jar that is not one product's alone may hide classes of Spark's own from there.
    let is_product = |jar: &Arc<ClassPathEntry>| {
        is_unread(jar)
            || jar.artifact().is_some_and(|it| {
                it.kind != Kind::OTHER && !it.embedded && !it.kind.product().comes_with_spark()
            })
    };
    let safety =
        if may_strand || !moved.iter().all(is_product) { Safety::Unsafe } else { Safety::Safe };
    (!changes.is_empty()).then(|| Fix::new(safety, title, changes))
}

/// The present entries of a side's class path, less those that `jars` replace.
fn entries_to_keep(
    launch: &ClassPaths,
    jvm: &Jvm,
    jars: &[Arc<ClassPathEntry>],
    spelled: &[Text],
) -> Vec<Text> {
    let key = class_path_key(jvm.side);
    let Some(value) = launch.conf.value(key) else { return Vec::new() };
    let is_moved = |entry: &Arc<ClassPathEntry>| jars.iter().any(|jar| jar.is_same_file(entry));
    let is_replaced = |part: &std::ops::Range<usize>| {
        let is_here = |entry: &&Arc<ClassPathEntry>| entry.place() == Some((key, part.clone()));
        let text = value.slice(part.clone());
        let stands_for_one = |entry: &Arc<ClassPathEntry>| {
            is_moved(entry) || (!entry.meant().is_empty() && entry.meant().iter().all(is_moved))
        };
        spelled.iter().any(|new| new.to_string() == text.to_string())
            || (!text.with_gaps().ends_with('*')
                && jvm.system.iter().find(is_here).is_some_and(stands_for_one))
    };
    parts(value, ':')
        .into_iter()
        .filter(|part| !is_replaced(part))
        .map(|part| value.slice(part))
        .collect()
}

/// How a side's class path must name a jar; `None` when it cannot.
fn spell(launch: &ClassPaths, side: Side, jar: &ClassPathEntry) -> Option<Text> {
    let is_submitter = launch.runs_here(side);
    let spelled = match (Location::of(&jar.text), launch.cluster) {
        (Location::EveryNode(path), _) => path,
        (_, Cluster::Yarn) if !is_submitter => match launch.container.holding(jar) {
            Some(shipped)
                if !needs_alias(launch, jar)
                    && shipped.names[0].with_gaps() != base_name(&shipped.source).with_gaps() =>
            {
                shipped.names[0].clone()
            }
            shipped => {
                let source = shipped.map_or(&jar.text, |shipped| &shipped.source);
                base_name(source).derived(derivation(launch, jar, PathForm::FileName, source))
            }
        },
        _ if jar.key() == Some("spark.jars.packages") => return None,
        (Location::Remote, _) => return None,
        // Only a path that is already on the pod's class path is known to be in the image.
        (_, Cluster::Kubernetes)
            if !is_submitter && jar.key() != Some(class_path_key(Side::Executor)) =>
        {
            return None;
        }
        (Location::Submitter(path), _) => absolute(launch, jar, path)?,
    };
    (!spelled.with_gaps().contains([':', '*'])).then_some(spelled)
}

fn derivation(launch: &ClassPaths, jar: &ClassPathEntry, form: PathForm, source: &Text) -> Derived {
    let item = jar.place().and_then(|(key, part)| launch.conf.value(key)?.with_gaps().get(part));
    let is_sparks_pattern = item.is_some_and(|item| item.contains('*'));
    Derived {
        form,
        source: source.clone(),
        is_match: is_sparks_pattern || glob_of(source).is_some(),
    }
}

/// Keeps the user's own spelling of a path wherever that is still right.
fn absolute(launch: &ClassPaths, jar: &ClassPathEntry, path: Text) -> Option<Text> {
    let shape = path.with_gaps();
    let form = if shape.starts_with(['/', UNKNOWN]) { PathForm::Same } else { PathForm::Absolute };
    let derived = derivation(launch, jar, form, &path);
    // What starts with `$(dirname "$0")` or `${LIB:-lib}` may be absolute in the next run.
    let may_vary = path.pieces().next().is_some_and(|(_, first)| {
        !first.via.is_empty()
            && (first.origin.is_none() || first.via.iter().any(|link| link.variable.is_none()))
    });
    if path.known().is_some()
        && !shape.contains('%')
        && (derived.is_match || (may_vary && form == PathForm::Absolute))
    {
        return Some(Text::from(jar.path.as_ref()?.to_str()?).derived(derived));
    }
    if shape.contains('%') || shape.starts_with("./") {
        return Some(jar.path.as_ref()?.to_str()?.into());
    }
    if shape.starts_with(['/', UNKNOWN]) {
        return Some(path);
    }
    let cwd = launch.submission.cwd.as_ref()?.to_str()?.trim_end_matches('/');
    Some(Text::join([&cwd.into(), &path], "/"))
}

/// The plugin, after the cudf that it needs.
fn plugin_and_cudf(launch: &ClassPaths) -> Option<Vec<Arc<ClassPathEntry>>> {
    let jars = jars_by_preference(launch);
    let plugin = jars.iter().find(|jar| jar.kind() == Kind::PLUGIN)?;
    let artifact = plugin.artifact()?;
    let needs_cudf = !artifact.has_cudf()
        && (artifact.needs_separate_cudf() || !links::uses_of(plugin, Kind::CUDF).uses.is_empty());
    let mut chosen = Vec::new();
    if needs_cudf {
        chosen.push(jars.iter().find(|cudf| fits(plugin, cudf))?.clone());
    }
    chosen.push(plugin.clone());
    Some(chosen)
}

/// Where `--jars` cannot be read, the ones that are called cudf and RAPIDS.
fn unread_plugin_and_cudf(launch: &ClassPaths) -> Option<Vec<Arc<ClassPathEntry>>> {
    let mut jars = launch.jvms.last()?.user.clone();
    let is_named =
        |jar: &ClassPathEntry| jar.is_named_after(Kind::PLUGIN) || jar.is_named_after(Kind::CUDF);
    jars.retain(|jar| jar.key() == Some(JARS) && jar.ignored_because().is_none() && is_named(jar));
    jars.sort_by_key(|jar| !jar.is_named_after(Kind::CUDF));
    jars.iter().any(|jar| is_unread(jar) && jar.kind() == Kind::OTHER).then_some(jars)
}

fn is_unread(entry: &ClassPathEntry) -> bool {
    matches!(entry.content, Content::Unread { .. })
}

/// The launch's own jars come before the installation's, and `--jars` before the class paths.
fn jars_by_preference(launch: &ClassPaths) -> Vec<Arc<ClassPathEntry>> {
    let user = launch.jvms.iter().flat_map(|jvm| &jvm.user);
    let system = launch.jvms.iter().flat_map(|jvm| &jvm.system);
    let jars = user.chain(system).chain(&launch.stray_jars).flat_map(|entry| {
        match entry.ignored_because() {
            Some(super::IgnoredBecause::Absent(_) | super::IgnoredBecause::Broken(_)) => &[],
            Some(_) => entry.meant(),
            None => std::slice::from_ref(entry),
        }
    });
    let mut jars: Vec<_> = jars.cloned().collect();
    jars.sort_by_key(|jar| jar.provenance == Provenance::SparkHome);
    jars
}

fn fits(plugin: &Arc<ClassPathEntry>, cudf: &Arc<ClassPathEntry>) -> bool {
    let accepts =
        plugin.artifact().zip(cudf.artifact()).and_then(|(plugin, cudf)| plugin.accepts_cudf(cudf));
    if !cudf.supplies(Kind::CUDF.package()) || accepts == Some(false) {
        return false;
    }
    let system = vec![cudf.clone(), plugin.clone()];
    let alone =
        Jvm { side: Side::Driver, system, user: Vec::new(), user_first: false, stable_order: true };
    let from = ClassLocation { entry: plugin.clone(), loader: Loader::System };
    links::broken(&alone, &from, Kind::CUDF).0.is_empty()
}

/// cudf on the system class path beats every user jar, and needs none of them.
fn settle_order(launch: &ClassPaths, good: &Arc<ClassPathEntry>) -> Option<Fix> {
    let is_asked_first = launch.jvm(Side::Executor).is_some_and(|jvm| !jvm.user_first);
    if is_asked_first {
        put_first(launch, std::slice::from_ref(good), &[Side::Executor])
    } else {
        None
    }
}

/// A jar that only `--files` or `--py-files` names belongs in `--jars`.
fn is_cured_by_shipping(
    launch: &ClassPaths,
    failure: &LoadFailure,
    spare: &ClassPathEntry,
) -> bool {
    let is_stray = launch.stray_jars.iter().any(|stray| stray.provenance == spare.provenance);
    let is_for_user_loader =
        failure.caller.as_ref().is_none_or(|caller| caller.jar.loader == Loader::User);
    is_stray && is_for_user_loader
}

fn ship(launch: &ClassPaths, spare: &Arc<ClassPathEntry>) -> Option<Fix> {
    let bundle = match spare.kind() {
        Kind::PLUGIN | Kind::CUDF => plugin_and_cudf(launch),
        _ => None,
    };
    let mut jars = bundle.unwrap_or_else(|| vec![spare.clone()]);
    jars.retain(|jar| jar.provenance != Provenance::SparkHome);
    let names: Vec<_> = jars.iter().map(|jar| jar.file_name()).collect();
    let changes = [add_to_jars(launch, &jars)?].into_iter().chain(take_from_files(launch, &jars));
    Some(Fix {
        cures: true,
        ..Fix::new(Safety::Unsafe, format!("add {} to --jars", names.join(", ")), changes)
    })
}

/// YARN refuses a file that is in both `--jars` and `--files`.
fn take_from_files(launch: &ClassPaths, jars: &[Arc<ClassPathEntry>]) -> Option<Change> {
    const KEY: &str = "spark.files";
    let mut items = launch.conf.list(KEY);
    let before = items.len();
    items.retain(|item| !jars.iter().any(|jar| jar.text.to_string() == item.to_string()));
    if launch.cluster != Cluster::Yarn || items.len() == before {
        None
    } else if items.is_empty() {
        Some(Change::Unset { key: KEY.to_owned() })
    } else {
        Some(Change::set(KEY, Text::join(&items, ",")))
    }
}

/// Whether Spark would ship a symbolic link under its target's name. An alias keeps the link's,
/// on every release and after the link has been moved to a newer jar.
fn needs_alias(launch: &ClassPaths, jar: &ClassPathEntry) -> bool {
    match launch.container.holding(jar) {
        Some(shipped) => {
            shipped.follows_link && shipped.jar.as_ref().is_some_and(|jar| jar.key() == Some(JARS))
        }
        None => jar.path.as_deref().and_then(link_target).is_some(),
    }
}

/// Makes `--jars` bring each jar to the containers under the name that [`spell`] gives it.
fn ship_to_containers(launch: &ClassPaths, jars: &[Arc<ClassPathEntry>]) -> Option<Change> {
    let mut items = launch.conf.list(JARS);
    let mut is_changed = false;
    for jar in jars.iter().filter(|jar| !matches!(Location::of(&jar.text), Location::EveryNode(_)))
    {
        let shipped = launch.container.holding(jar);
        let mut item = shipped.map_or(&jar.text, |shipped| &shipped.source).clone();
        let listed = items.iter().position(|own| own.to_string() == item.to_string());
        if needs_alias(launch, jar) {
            item = Text::join([&item, &base_name(&item)], "#");
        } else if shipped.is_some() {
            continue;
        }
        match listed {
            Some(at) => items[at] = item,
            None => items.push(item),
        }
        is_changed = true;
    }
    is_changed.then(|| Change::set(JARS, Text::join(&items, ",")))
}

fn add_to_jars(launch: &ClassPaths, jars: &[Arc<ClassPathEntry>]) -> Option<Change> {
    let user = launch.jvms.last().map(|jvm| &jvm.user[..]).unwrap_or_default();
    let new = jars.iter().filter(|jar| !user.iter().any(|shipped| shipped.is_same_file(jar)));
    let new: Vec<_> = new.map(|jar| &jar.text).collect();
    let old = launch.conf.value(JARS).filter(|old| !old.is_empty());
    (!new.is_empty()).then(|| Change::set(JARS, Text::join(old.into_iter().chain(new), ",")))
}
