//! Works out what would fail to load on each side, and the one cause of each failure.

use std::mem::discriminant;
use std::sync::Arc;

use super::layout::SPARKS_JARS;
use super::links::{self, BrokenLink};
use super::{
    ClassLocation, ClassPathEntry, ClassPaths, Cluster, Content, IgnoredBecause, Jvm, Loader,
    Lookup, Provenance, RequiredClass, linking,
};
use crate::catalogue::{self, Kind, Owner, Product};
use crate::diagnostic::{Chance, Doubt, Side};
use crate::jvm::{JarError, Reference};
use crate::launch::Supply;

#[derive(Debug, Clone)]
pub struct LoadFailure {
    pub sides: Vec<Side>,
    /// The class whose loading leads to it.
    pub need: RequiredClass,
    /// What cannot be resolved. A product's bare package means any of its classes.
    pub target: Reference,
    /// More that fails for the same reason.
    pub others: Vec<Reference>,
    /// `None` when Spark itself asks for the class.
    pub caller: Option<Caller>,
    pub cause: Cause,
    /// What unseen thing would save the job.
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone)]
pub struct Caller {
    pub class: Option<String>,
    pub jar: ClassLocation,
}

#[derive(Debug, Clone)]
pub enum Cause {
    /// No jar of the side has it. `spare` is one that the launch names in another place.
    Absent {
        spare: Option<Arc<ClassPathEntry>>,
    },
    /// It is needed before `holder` arrives.
    Late {
        holder: Arc<ClassPathEntry>,
    },
    /// The caller is in the system loader and `holder` in the user loader.
    Split {
        holder: Arc<ClassPathEntry>,
    },
    Shadowed {
        winner: Arc<ClassPathEntry>,
        hidden: Arc<ClassPathEntry>,
    },
    /// Whichever of the two is fetched first wins.
    Order {
        good: Arc<ClassPathEntry>,
        bad: Arc<ClassPathEntry>,
    },
    /// No cudf of the launch has it.
    Incompatible {
        cudf: Arc<ClassPathEntry>,
    },
    /// `jar` was built for another version of what should hold it, which `lacking` is a part of.
    Mismatch {
        jar: Arc<ClassPathEntry>,
        lacking: Option<Arc<ClassPathEntry>>,
        hidden: Option<Arc<ClassPathEntry>>,
    },
    /// It lies in a folder of the plugin's jar that no loader has when it is needed.
    Nested {
        holder: Arc<ClassPathEntry>,
    },
    /// Its jar does not hold it whole.
    Damaged {
        holder: Arc<ClassPathEntry>,
    },
    /// The entry that was to supply it is ignored, absent or broken.
    Lost {
        entry: Arc<ClassPathEntry>,
    },
}

impl LoadFailure {
    /// Whether the job is sure to fail or hang.
    pub fn is_certain(&self) -> bool {
        self.need.fatal && self.doubt.is_none() && !matches!(self.cause, Cause::Order { .. })
    }

    /// The jar whose code needs the target, or else the setting that does.
    pub fn asker(&self) -> String {
        self.caller
            .as_ref()
            .map_or_else(|| self.need.key.clone(), |caller| caller.jar.entry.to_string())
    }

    pub(super) fn blames(&self, entry: &ClassPathEntry) -> bool {
        matches!(&self.cause, Cause::Lost { entry: lost }
            if lost.is_same_mention(entry))
    }

    fn has_same_cause(&self, other: &Self) -> bool {
        let is_same_jar = match (self.cause.culprit(), other.cause.culprit()) {
            (Some(ours), Some(theirs)) if ours.ignored_because().is_some() => {
                other.blames(ours) && theirs.ignored_because().is_some()
            }
            (Some(ours), Some(theirs)) => ours.is_same_file(theirs),
            // All of the plugin's classes are missing for one reason.
            (None, None) => {
                let is_plugins =
                    |failure: &Self| Kind::of_class(&failure.target.class) == Kind::PLUGIN;
                self.target == other.target || (is_plugins(self) && is_plugins(other))
            }
            _ => false,
        };
        discriminant(&self.cause) == discriminant(&other.cause)
            && self.need.is_main_class() == other.need.is_main_class()
            && is_same_jar
    }
}

impl Cause {
    /// The jar or entry that a finding is about.
    pub fn culprit(&self) -> Option<&Arc<ClassPathEntry>> {
        match self {
            Self::Absent { spare } => spare.as_ref(),
            Self::Late { holder }
            | Self::Split { holder }
            | Self::Nested { holder }
            | Self::Damaged { holder } => Some(holder),
            Self::Mismatch { jar, .. }
            | Self::Shadowed { winner: jar, .. }
            | Self::Order { bad: jar, .. } => Some(jar),
            Self::Incompatible { cudf } => Some(cudf),
            Self::Lost { entry } => Some(entry),
        }
    }
}

/// The faults of a launch, one for each cause, and what could not be followed.
pub(super) fn find(launch: &ClassPaths) -> (Vec<LoadFailure>, Vec<String>) {
    let mut found = Vec::new();
    let mut unchecked = Vec::new();
    for jvm in &launch.jvms {
        let mut side = SideCheck { launch, jvm, failures: Vec::new(), callers: Vec::new() };
        let needs = launch.required_classes(jvm.side);
        needs.iter().for_each(|need| side.load(need.clone()));
        unchecked.extend(side.link_callers());
        let (broken, cut_short) = linking::broken(launch, jvm, needs);
        for (need, mut links) in broken {
            links.retain(|link| !side.failures.iter().any(|known| known.target == link.target));
            side.broken_links(&need, links);
        }
        unchecked.extend(cut_short);
        found.extend(side.failures);
    }
    found.sort_by_key(|failure| !failure.is_certain());
    let mut failures: Vec<LoadFailure> = Vec::new();
    for failure in found {
        match failures.iter_mut().find(|earlier| earlier.has_same_cause(&failure)) {
            Some(earlier) if earlier.is_certain() && !failure.is_certain() => {}
            Some(earlier) => {
                if !earlier.sides.contains(&failure.sides[0]) {
                    earlier.sides.extend(failure.sides);
                }
                if earlier.target != failure.target && !earlier.others.contains(&failure.target) {
                    earlier.others.push(failure.target);
                }
            }
            None => failures.push(failure),
        }
    }
    (failures, unchecked)
}

struct SideCheck<'a> {
    launch: &'a ClassPaths,
    jvm: &'a Jvm,
    failures: Vec<LoadFailure>,
    /// The plugin jars that get to run, each with the need that starts it.
    callers: Vec<(ClassLocation, RequiredClass)>,
}

impl SideCheck<'_> {
    fn load(&mut self, need: RequiredClass) {
        let class = need.internal_name();
        let with_user_jars = self.jvm.find(&class, Loader::User);
        let is_early =
            need.is_early(self.launch, with_user_jars.found().map(|found| &*found.entry));
        let from = if is_early == Some(false) { Loader::User } else { Loader::System };
        let lookup = self.jvm.find(&class, from);
        let Some(found) = lookup.found() else {
            self.not_found(&need, from, &lookup, is_early.is_none());
            // With a Spark that is new enough it loads after all, and its links matter.
            let loads_anyway = if is_early.is_none() { with_user_jars.found() } else { None };
            return loads_anyway.into_iter().for_each(|found| self.add_caller(found, &need));
        };
        if let Some(cause) = self.unusable_copy(&need, &lookup) {
            return self.add(&need, self.doubt(&lookup, &cause), cause);
        }
        // The linker judges the supertypes that come with the JDK or with Spark.
        let is_checked = |name: &str| {
            let owner = Owner::of(name);
            owner != Owner::Jdk
                && owner.platform().is_none()
                && !name.starts_with("com/esotericsoftware/")
        };
        if found.entry.kind() == Kind::PLUGIN {
            self.add_caller(found, &need);
        } else if found.entry.provenance != Provenance::SparkHome {
            let link = links::missing_supertype(self.jvm, &class, found, &is_checked);
            self.broken_links(&need, link.into_iter().collect());
        }
    }

    /// Why the JVM cannot load a class that a jar lists.
    fn unusable_copy(&self, need: &RequiredClass, lookup: &Lookup) -> Option<Cause> {
        let (class, holder) = (need.internal_name(), lookup.found()?.entry.clone());
        let is_nested = |copy: &ClassLocation| {
            copy.entry.entry_of(&class).is_some_and(|at| !at.starts_with(&class))
        };
        let has_shim_folders =
            !need.precedes_plugins && self.launch.enables_plugin() != Some(false);
        if !has_shim_folders && lookup.copies.iter().all(is_nested) {
            return Some(Cause::Nested { holder });
        }
        let (library, stored) = (holder.library()?, holder.entry_of(&class)?);
        let is_damaged = holder.class(&class).is_none()
            && library.jar.damaged_entry().is_some()
            && library.jar.read(&stored).is_err();
        is_damaged.then_some(Cause::Damaged { holder })
    }

    fn add(&mut self, need: &RequiredClass, doubt: Option<Doubt>, cause: Cause) {
        self.failures.push(LoadFailure {
            sides: vec![self.jvm.side],
            need: need.clone(),
            target: Reference { class: need.internal_name(), member: None },
            others: Vec::new(),
            caller: None,
            doubt,
            cause,
        });
    }

    fn add_caller(&mut self, jar: &ClassLocation, need: &RequiredClass) {
        let is_known = |(other, _): &(ClassLocation, RequiredClass)| {
            other.loader == jar.loader && other.entry.is_same_file(&jar.entry)
        };
        if jar.entry.kind() == Kind::PLUGIN
            && !need.is_main_class()
            && !self.callers.iter().any(is_known)
        {
            self.callers.push((jar.clone(), need.clone()));
        }
    }

    fn not_found(
        &mut self,
        need: &RequiredClass,
        from: Loader,
        lookup: &Lookup,
        if_spark_is_old: bool,
    ) {
        let class = need.internal_name();
        let cause = self.cause_of_missing(&class, from, need, |holder| Cause::Late { holder });
        let is_nowhere = matches!(cause, Cause::Absent { spare: None });
        // What this machine's Spark has, an unseen one most likely has too.
        let is_installed = lookup.chance().is_some()
            && matches!(&cause, Cause::Absent { spare: Some(jar) } if jar.provenance == Provenance::SparkHome);
        if lookup.chance() == Some(Chance::Unknowable)
            || is_installed
            || (is_nowhere && self.is_excused(need, lookup))
        {
            return;
        }
        let old_spark = if if_spark_is_old && !is_nowhere {
            self.launch.may_have(need.with_user_jars)
        } else {
            None
        };
        self.add(need, old_spark.or_else(|| self.doubt(lookup, &cause)), cause);
    }

    /// Whether a class that no jar of the launch has is still no finding.
    fn is_excused(&self, need: &RequiredClass, lookup: &Lookup) -> bool {
        let class = need.internal_name();
        let sparks_jars_are_unseen = self.jvm.system.iter().any(|entry| is_unseen_spark(entry));

        // Hidden options cannot come from an application that `--class` is about.
        let may_be_installed =
            (sparks_jars_are_unseen || self.launch.conf.hidden.is_some()) && !need.is_main_class();
        // The rule about shims says which shuffle manager the plugin does have.
        let is_wrong_shim = catalogue::is_shuffle_manager(need.class.with_gaps())
            && self.launch.entries().any(|jar| jar.kind() == Kind::PLUGIN);
        let is_hadoops = class.starts_with("org/apache/hadoop/") && lookup.chance().is_some();
        may_be_installed
            || is_wrong_shim
            || is_hadoops
            || (class.starts_with("org/apache/spark/") && !self.jvm.has_sparks_classes())
    }

    /// Follows the plugin's links, and XGBoost's, which takes its GPU path only with the plugin.
    fn link_callers(&mut self) -> Vec<String> {
        let mut callers = std::mem::take(&mut self.callers);
        if let Some((_, need)) =
            callers.iter().find(|(_, need)| need.key == "spark.plugins").cloned()
        {
            let linking = Product::all().iter().filter(|product| !product.links_to.is_empty());
            for kind in linking.map(|product| product.kind).filter(|kind| *kind != Kind::PLUGIN) {
                let mut jars = self.jvm.visible_from(Loader::User);
                let first = jars.find(|(jar, _)| jar.kind() == kind);
                callers.extend(first.map(|(jar, loader)| {
                    (ClassLocation { entry: jar.clone(), loader }, need.clone())
                }));
            }
        }
        let mut unchecked = Vec::new();
        for (jar, need) in callers {
            for &used in &jar.entry.kind().product().links_to {
                let (links, unread) = links::broken(self.jvm, &jar, used);
                self.broken_links(&need, links);
                unchecked.extend(unread);
            }
        }
        unchecked
    }

    fn broken_links(&mut self, need: &RequiredClass, mut links: Vec<BrokenLink>) {
        links.retain(|link| link.lookup.chance() < Some(Chance::Unknowable));
        let Some(first) = links.first() else { return };
        let cause = self.cause_of_link(first, need);
        self.failures.push(LoadFailure {
            sides: vec![self.jvm.side],
            need: need.clone(),
            target: first.target.clone(),
            others: links[1..].iter().map(|link| link.target.clone()).collect(),
            caller: Some(Caller { class: first.caller.clone(), jar: first.from.clone() }),
            doubt: self.doubt(&first.lookup, &cause),
            cause,
        });
    }

    fn cause_of_link(&self, link: &BrokenLink, need: &RequiredClass) -> Cause {
        let class = &link.target.class;
        match (
            link.lacking.clone().map(|copy| copy.entry),
            link.having.clone().map(|copy| copy.entry),
        ) {
            (lacking, hidden) if link.is_mismatch => {
                Cause::Mismatch { jar: link.from.entry.clone(), lacking, hidden }
            }
            (Some(bad), Some(good)) if link.by_chance => Cause::Order { good, bad },
            (Some(winner), Some(hidden)) => Cause::Shadowed { winner, hidden },
            (Some(cudf), None) => match self.meant_to_supply(class, link.from.loader) {
                Some(entry) => Cause::Lost { entry },
                None => Cause::Incompatible { cudf },
            },
            (None, _) => {
                let cudf =
                    self.jvm.find_product(Kind::CUDF, Loader::User).copies.into_iter().next();
                match (
                    self.cause_of_missing(class, link.from.loader, need, |holder| Cause::Split {
                        holder,
                    }),
                    cudf,
                ) {
                    (Cause::Absent { spare: None }, Some(cudf))
                        if Kind::of_class(class) == Kind::CUDF =>
                    {
                        Cause::Incompatible { cudf: cudf.entry }
                    }
                    (cause, _) => cause,
                }
            }
        }
    }

    fn cause_of_missing(
        &self,
        class: &str,
        from: Loader,
        need: &RequiredClass,
        invisible: fn(Arc<ClassPathEntry>) -> Cause,
    ) -> Cause {
        if let Some(entry) = self.meant_to_supply(class, from) {
            return Cause::Lost { entry };
        }
        if let Some(holder) = self.jvm.find(class, Loader::User).found() {
            return invisible(holder.entry.clone());
        }
        if let Some(entry) = self.meant_to_supply(class, Loader::User) {
            return Cause::Lost { entry };
        }
        if from == Loader::System
            && let Some(holder) = self.unread_holder(class)
        {
            return invisible(holder);
        }
        let mut elsewhere = self.launch.entries().chain(&self.launch.stray_jars);
        if let Some(spare) = elsewhere.find(|jar| jar.supplies(class)) {
            return Cause::Absent { spare: Some(spare.clone()) };
        }
        // A lost entry whose name says nothing is still the likeliest cause.
        let could_have = |entry: &&Arc<ClassPathEntry>| {
            let is_its_place =
                (entry.provenance == Provenance::Application) == need.is_main_class();
            let is_unnamed = entry.meant().iter().all(|jar| jar.supply(class) != Supply::No);
            entry.ignored_because().is_some()
                && entry.provenance != Provenance::SparkHome
                && is_its_place
                && is_unnamed
        };
        match self.jvm.user.iter().chain(&self.jvm.system).find(could_have) {
            Some(entry) => Cause::Lost { entry: entry.clone() },
            None => Cause::Absent { spare: None },
        }
    }

    /// A jar in `--jars` that cannot be read, and whose name suggests that it holds a class.
    fn unread_holder(&self, class: &str) -> Option<Arc<ClassPathEntry>> {
        let may_hold = |jar: &&Arc<ClassPathEntry>| {
            jar.key() == Some("spark.jars")
                && jar.supply(class) == Supply::UNKNOWN
                && jar.is_named_after(Kind::of_class(class))
        };
        self.jvm.user.iter().find(may_hold).cloned()
    }

    fn meant_to_supply(&self, class: &str, from: Loader) -> Option<Arc<ClassPathEntry>> {
        let mut entries = self.jvm.visible_from(from).map(|(entry, _)| entry);
        entries.find(|entry| entry.meant().iter().any(|jar| jar.supplies(class))).cloned()
    }

    fn doubt(&self, lookup: &Lookup, cause: &Cause) -> Option<Doubt> {
        let is_denied = cause.culprit().and_then(|entry| entry.ignored_because())
            == Some(&IgnoredBecause::Broken(JarError::Denied));
        // A version given by hand stands for a stock Spark, once the launch brings its own jar.
        let is_stock = |entry: &ClassPathEntry| {
            let is_here = self.launch.submission.elsewhere.is_none()
                && self.launch.cluster != Cluster::Kubernetes;
            let is_given = self.launch.spark.home.is_none()
                && self.launch.spark.version.as_ref().is_some_and(|version| !version.is_vendors());
            entry.text.with_gaps() == SPARKS_JARS
                && is_here
                && is_given
                && cause.culprit().is_some()
        };
        let unless = match &lookup.unseen {
            _ if is_denied => Some("the user who runs the job may read the jar".to_owned()),
            Some((_, entry)) if is_unseen_spark(entry) && !is_stock(entry) => {
                Some(format!("{}, which we cannot see, supply it", entry.text))
            }
            Some((_, entry)) if !is_stock(entry) => {
                Some(format!("{}, which we cannot see, supplies it", entry.text))
            }
            _ if self.jvm.side == Side::Executor
                && matches!(self.launch.cluster, Cluster::Unknown | Cluster::Mesos) =>
            {
                Some("the cluster manager loads classes otherwise than Standalone does".to_owned())
            }
            _ => self
                .launch
                .conf
                .hidden
                .as_ref()
                .map(|hidden| format!("it is set right where we cannot see: {hidden}")),
        };
        unless.map(|unless| Chance::Possible.that(unless))
    }
}

fn is_unseen_spark(entry: &ClassPathEntry) -> bool {
    entry.provenance == Provenance::SparkHome
        && entry.path.is_none()
        && matches!(entry.content, Content::Unread { .. })
}
