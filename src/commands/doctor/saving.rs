//! `doctor --save`: chooses what goes into a worker's profile, and writes it.

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::names::absolute;
use crate::machine::{MachineFacts, find_spark, java_rpath};
use crate::native::installs::Env;
use crate::native::{Inventory, System};
use crate::report;
use crate::source::{SourceFile, Text};
use crate::spark::ConfFolder;
use crate::spark::keys::EXECUTOR_CLASS_PATH;
use crate::syntax::{properties, shell};

/// What a worker started from this shell has once its `spark-env.sh` has run, which is read and
/// not run. An unknown part of a value stays marked as such.
pub fn worker_environment(env: Env, spark_home: Option<&Path>) -> Env {
    let Some(home) = find_spark(&env, spark_home) else { return env };
    let Ok(script) = SourceFile::read(&conf_folder(&home, &env).env_script(), "") else {
        return env;
    };
    let mut before: BTreeMap<_, _> =
        env.into_iter().map(|(name, value)| (name, value.into())).collect();
    before.insert("SPARK_HOME".to_owned(), Text::from(home.to_string_lossy().as_ref()));
    let after = shell::environment_after(&script, &before, None).env.into_iter();
    let usable = after.filter(|(name, value)| value.known().is_some() || name.ends_with("PATH"));
    usable.map(|(name, value)| (name, value.with_gaps().to_owned())).collect()
}

/// Saves `node` with this machine's files and libraries, and the folder of each of `names`.
pub fn save(
    mut node: MachineFacts,
    names: &[PathBuf],
    env: &Env,
    cwd: &Path,
    file: &Path,
) -> Result<()> {
    record(&mut node, names, env, cwd);
    report::save(file, &node.to_profile()?, "profile", MachineFacts::is_profile)
        .with_context(|| format!("cannot save the profile {}", file.display()))
}

fn record(node: &mut MachineFacts, names: &[PathBuf], env: &Env, cwd: &Path) {
    let defaults = node.spark.as_ref().map(|spark| defaults(&spark.home, env)).unwrap_or_default();
    let configured = |key: &str| {
        let entries = defaults.get(key).into_iter().flat_map(|value| value.split(':'));
        entries.map(PathBuf::from).filter(|path| path.is_absolute())
    };
    let mut library_folders: Vec<_> = configured("spark.executor.extraLibraryPath").collect();
    for path in names.iter().map(|name| absolute(cwd, name)).filter(|path| path.exists()) {
        let folder = holding(&path);
        let before: Vec<_> = node.folders.paths().cloned().collect();
        if path.is_dir() {
            node.folders.record_tree(folder);
        } else {
            node.folders.record(folder);
        }
        library_folders.extend(node.folders.paths().filter(|it| !before.contains(it)).cloned());
    }
    let spark_jars = node.spark.as_ref().map(|spark| spark.home.join("jars"));
    for entry in configured(EXECUTOR_CLASS_PATH).chain(spark_jars) {
        node.folders.record(holding(&entry));
    }
    let library_path = env.get("LD_LIBRARY_PATH").map_or("", String::as_str);
    let rpath = node.java.as_ref().map(|java| java_rpath(&java.home)).unwrap_or_default();
    let system = System::here(env, cwd);
    node.libraries = Some(Inventory::record(&system, library_path, rpath, &library_folders));
}

/// A folder itself, or the folder of anything else.
fn holding(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}

fn conf_folder(home: &Path, env: &Env) -> ConfFolder {
    ConfFolder::of(home, env.get(ConfFolder::VARIABLE).map(String::as_str), Path::new(""))
}

fn defaults(spark_home: &Path, env: &Env) -> Env {
    let file = SourceFile::read(&conf_folder(spark_home, env).defaults(), "");
    file.map(|file| properties::values(file.text())).unwrap_or_default()
}
