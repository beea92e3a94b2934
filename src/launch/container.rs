//! What the working folder of a YARN container holds when its JVM starts.
//!
//! Follows `prepareLocalResources` in Spark's yarn/Client.scala; tests/real_spark/yarn holds it
//! against a real YARN.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{Files, without_alias};
use super::{ClassPathEntry, DeployMode, Location, Provenance, Settings};
use crate::source::{OnDisk, Text, UNKNOWN};
use crate::spark::keys::Shipment;
use crate::spark::{features, keys};

/// What a cluster-mode application is called there.
const APPLICATION: &str = "__app__.jar";

#[derive(Debug, Clone, Default)]
pub struct Container {
    /// In the order of shipping.
    pub files: Vec<Shipped>,
}

#[derive(Debug, Clone)]
pub struct Shipped {
    /// As the launch names it, without an alias.
    pub source: Text,
    /// On the submitting machine.
    pub path: Option<PathBuf>,
    /// Its name in the container. Two where that turns on a release that we have not run.
    pub names: Vec<Text>,
    /// It is a symbolic link, and has no alias to say what it is called there.
    pub follows_link: bool,
    pub role: Shipment,
    /// The jar that it is, if it is one.
    pub jar: Option<Arc<ClassPathEntry>>,
}

impl Container {
    /// `jars` are the container's user jars, and `others` the jars among the other shipped files.
    pub(super) fn of(
        launch: &Settings,
        files: &Files,
        jars: &[Arc<ClassPathEntry>],
        others: &[Arc<ClassPathEntry>],
    ) -> Self {
        let mut container = Self::default();
        for jar in jars.iter().filter(|jar| jar.ignored_because().is_none()) {
            let Some(shipped) = Shipped::of_jar(launch, jar) else { continue };
            // Spark passes over a second jar of one name, even the application's.
            if container.earlier_namesake(&shipped).is_none() {
                container.files.push(shipped);
            }
        }
        for (key, role) in keys::shipping().filter(|(_, role)| *role != Shipment::Jar) {
            for item in launch.conf.list(key) {
                let (source, alias) = without_alias(&item);
                // A Python module goes into a folder of its own.
                if is_on_every_node(&source)
                    || (role == Shipment::Python && source.with_gaps().ends_with(".py"))
                {
                    continue;
                }
                let path =
                    if files.elsewhere.is_none() { files.path_of_uri(&source) } else { None };
                let jar = others.iter().find(|jar| {
                    role != Shipment::Archive && jar.text.to_string() == source.to_string()
                });
                container.files.push(Shipped {
                    role,
                    jar: jar.cloned(),
                    ..Shipped::new(launch, source, path, alias)
                });
            }
        }
        container
    }

    /// The files that have this name, or for `*` those that the JVM takes for jars.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Shipped> {
        let is_it = move |own: &Text| {
            own.with_gaps() == name || (name == "*" && own.with_gaps().ends_with(".jar"))
        };
        self.files.iter().filter(move |file| file.names.iter().any(is_it))
    }

    /// Whether a file whose name we cannot tell is shipped too.
    pub fn has_unknown_names(&self) -> bool {
        self.files
            .iter()
            .flat_map(|file| &file.names)
            .any(|name| name.with_gaps().contains([UNKNOWN, '*']))
    }

    pub fn holding(&self, jar: &ClassPathEntry) -> Option<&Shipped> {
        self.files.iter().find(|file| file.jar.as_ref().is_some_and(|own| own.is_same_file(jar)))
    }

    /// Each file or archive that Spark refuses to ship, with the earlier file of its name.
    pub fn clashes(&self) -> impl Iterator<Item = (&Shipped, &Shipped)> {
        let refusable = self
            .files
            .iter()
            .filter(|file| matches!(file.role, Shipment::File | Shipment::Archive));
        refusable.filter_map(|file| Some((file, self.earlier_namesake(file)?)))
    }

    /// Spark compares the names of the files themselves, whatever their aliases.
    fn earlier_namesake(&self, file: &Shipped) -> Option<&Shipped> {
        let own_name = |file: &Shipped| match &file.names[..] {
            [name] if file.follows_link => name.known().map(str::to_owned),
            _ if file.follows_link || file.source.with_gaps().contains(['*', ' ']) => None,
            _ => base_name(&file.source).known().map(str::to_owned),
        };
        let name = own_name(file)?;
        let mut earlier = self.files.iter().take_while(|other| !std::ptr::eq(*other, file));
        earlier.find(|other| own_name(other).as_ref() == Some(&name))
    }
}

impl Shipped {
    fn new(launch: &Settings, source: Text, path: Option<PathBuf>, alias: Option<Text>) -> Self {
        let own = base_name(&source);
        let is_plain = Location::of(&source).path().is_some_and(|path| path.len() == source.len());
        let target =
            if is_plain && alias.is_none() { path.as_deref().and_then(link_target) } else { None };
        let follows_link = target.is_some();
        let names = match target {
            None => vec![alias.unwrap_or(own)],
            Some(_) if launch.spark_has(features::LINKS_KEEP_THEIR_NAME) == Some(true) => vec![own],
            Some(target) if launch.spark_has(features::LINKS_TAKE_TARGETS_NAME) == Some(true) => {
                vec![target]
            }
            Some(target) => vec![target, own],
        };
        Self { source, path, names, follows_link, role: Shipment::Jar, jar: None }
    }

    fn of_jar(launch: &Settings, jar: &Arc<ClassPathEntry>) -> Option<Self> {
        let alias = match &jar.provenance {
            _ if is_on_every_node(&jar.text) => return None,
            // A client-mode driver serves the application itself, once executors have started.
            Provenance::Application if launch.deploy_mode == DeployMode::Client => return None,
            Provenance::Application => Some(APPLICATION.into()),
            Provenance::Setting { key: "spark.jars.packages", .. } => Some(package_name(&jar.text)),
            Provenance::Setting { key, part: Some(part), .. } => {
                let item = launch.conf.value(key)?.slice(part.clone()).trim();
                // The matches of a pattern keep their own names.
                without_alias(&item)
                    .1
                    .or_else(|| item.with_gaps().contains('*').then(|| base_name(&jar.text)))
            }
            _ => return None,
        };
        Some(Self {
            jar: Some(jar.clone()),
            ..Self::new(launch, jar.text.clone(), jar.path.clone(), alias)
        })
    }
}

/// Ivy calls it `GROUP_NAME-VERSION.jar`. What a package depends on may have any name.
fn package_name(coordinates: &Text) -> Text {
    match &coordinates.split(':')[..] {
        [group, name, version] if !group.with_gaps().contains(' ') => {
            let mut file = Text::join([&Text::join([group, name], "_"), version], "-");
            file.push_str(".jar");
            file
        }
        _ => "*".into(),
    }
}

/// The name of the file that a symbolic link leads to, if that is another name.
pub(super) fn link_target(path: &Path) -> Option<Text> {
    let real = OnDisk(path).real_path().filter(|real| real.file_name() != path.file_name())?;
    Some(real.file_name()?.to_str()?.into())
}

fn is_on_every_node(uri: &Text) -> bool {
    matches!(Location::of(uri), Location::EveryNode(_))
}

pub(super) fn base_name(path: &Text) -> Text {
    path.slice(path.with_gaps().rfind('/').map_or(0, |slash| slash + 1)..path.len())
}
