//! `inspect`: what a jar, a folder of jars or a native library is, judged by its content.

use std::fmt;
use std::path::{Path, PathBuf};

use glob::Pattern;
use serde::Serialize;
use walkdir::WalkDir;

use crate::catalogue::{Artifact, Basis, Kind, split_class_folder};
use crate::jvm::{Jar, dotted_name};
use crate::native::{Description, Library};
use crate::report::{count, line};

#[derive(Serialize)]
pub struct Inspection {
    artifacts: Vec<Item>,
    #[serde(skip)]
    is_search: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Jar(JarItem),
    Native(Description),
    Unreadable { path: String, kind: &'static str, version: Option<String>, unreadable: String },
}

#[derive(Serialize)]
struct JarItem {
    path: String,
    #[serde(flatten)]
    artifact: Artifact,
    class_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    main_class: Option<String>,
    /// The classes that match `--class`, with the folder that a shim keeps them in.
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    damaged_entry: Option<String>,
    /// It was found in a folder, and not named.
    #[serde(skip)]
    in_folder: bool,
}

/// `pattern` is a part of a class name, or a whole one with `*` and `?`.
pub fn inspect(paths: &[PathBuf], pattern: Option<&str>) -> Inspection {
    let mut artifacts = Vec::new();
    for path in paths {
        if !path.is_dir() {
            artifacts.extend(inspect_file(path, pattern, Shown::Whole));
            continue;
        }
        let before = artifacts.len();
        for found in WalkDir::new(path).sort_by_file_name() {
            match found {
                Ok(file) if is_jar_or_library(file.path()) => {
                    artifacts.extend(inspect_file(file.path(), pattern, Shown::InAFolder))
                }
                Ok(_) => {}
                Err(error) => artifacts
                    .push(unreadable(error.path().unwrap_or(path), "the folder cannot be listed")),
            }
        }
        if artifacts.len() == before {
            artifacts.push(unreadable(path, "it holds no jar and no native library"));
        }
    }
    Inspection { artifacts, is_search: pattern.is_some() }
}

fn is_jar_or_library(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    // A library's other names are links to it.
    let is_library = (name.ends_with(".so") || name.contains(".so.")) && !file.is_symlink();
    (name.ends_with(".jar") && !file.is_dir()) || (is_library && Library::is_elf(file))
}

#[derive(PartialEq)]
enum Shown {
    Whole,
    InAFolder,
}

fn inspect_file(path: &Path, pattern: Option<&str>, shown: Shown) -> Vec<Item> {
    if Library::is_elf(path) {
        return vec![
            Description::of_file(path).map_or_else(|error| unreadable(path, error), Item::Native),
        ];
    }
    let jar = match Jar::open(path) {
        Ok(jar) => jar,
        Err(error) => return vec![unreadable(path, error)],
    };
    let mut artifact = match Artifact::identify(&jar) {
        Ok(artifact) => artifact,
        Err(error) => return vec![unreadable(path, error)],
    };
    jar.probe();
    let shows_libraries =
        pattern.is_none() && (shown == Shown::Whole || artifact.kind != Kind::OTHER);
    let libraries = if shows_libraries { Description::of_jar(&jar) } else { Vec::new() };
    let cuda = libraries.iter().find(|library| library.path.ends_with("/libcudf.so"));
    if let Some(cuda) = cuda.and_then(|library| library.cuda.as_ref()) {
        (artifact.cuda, artifact.cuda_basis) = (Some(cuda.major()), Basis::Content);
    }
    let item = JarItem {
        path: path.display().to_string(),
        artifact,
        class_count: jar.classes().count(),
        main_class: jar.manifest_value("Main-Class"),
        classes: pattern.map(|pattern| matching_classes(&jar, pattern)),
        damaged_entry: jar.damaged_entry().map(str::to_owned),
        in_folder: shown == Shown::InAFolder,
    };
    std::iter::once(Item::Jar(item)).chain(libraries.into_iter().map(Item::Native)).collect()
}

fn matching_classes(jar: &Jar, pattern: &str) -> Vec<String> {
    let pattern = dotted_name(pattern.trim_end_matches(".class"));
    let glob = if pattern.contains(['*', '?']) { Pattern::new(&pattern).ok() } else { None };
    let matches = jar.classes().filter_map(|entry| {
        let (folder, class) = split_class_folder(entry);
        let class = dotted_name(class);
        let simple_name = class.rsplit('.').next().unwrap_or_default();
        let is_match = match &glob {
            Some(glob) => glob.matches(&class) || glob.matches(simple_name),
            None => class.contains(&pattern),
        };
        is_match.then(|| folder.map_or_else(|| class.clone(), |folder| format!("{folder}/{class}")))
    });
    let mut matches: Vec<_> = matches.collect();
    matches.sort();
    matches
}

fn unreadable(path: &Path, reason: impl ToString) -> Item {
    Item::Unreadable {
        path: path.display().to_string(),
        kind: "unreadable",
        version: None,
        unreadable: reason.to_string(),
    }
}

impl Inspection {
    pub fn has_failures(&self) -> bool {
        self.artifacts.iter().any(|item| match item {
            Item::Jar(jar) => jar.damaged_entry.is_some(),
            Item::Native(_) => false,
            Item::Unreadable { .. } => true,
        })
    }

    pub fn has_matches(&self) -> bool {
        self.artifacts.iter().any(|item| matches!(item, Item::Jar(jar) if jar.has_matches()))
    }
}

impl JarItem {
    fn has_matches(&self) -> bool {
        self.classes.as_ref().is_some_and(|classes| !classes.is_empty())
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        if let Some(classes) = &self.classes {
            let damaged = self.damaged_entry.iter().map(|entry| ("damaged", entry.clone()));
            return classes.iter().map(|class| ("class", class.clone())).chain(damaged).collect();
        }
        fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
            items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
        }
        let jar = &self.artifact;
        let with_basis = |value: String, basis| match basis {
            Basis::FileName if !value.is_empty() => value + " (from the file name)",
            Basis::Table if !value.is_empty() => value + " (from our table of releases)",
            _ => value,
        };
        let scala_basis = if jar.scala_by_name { Basis::FileName } else { Basis::Content };
        let cudf = match (jar.kind, jar.has_cudf()) {
            (Kind::PLUGIN, true) => ("bundled cudf", list(&jar.cudf)),
            _ => ("needs cudf", list(&jar.expected_cudf)),
        };
        let mut facts = vec![
            ("Scala", with_basis(list(&jar.scala), scala_basis)),
            cudf,
            ("Spark shims", list(&jar.shims)),
            ("CPU", list(jar.cpu)),
            ("CUDA", with_basis(list(jar.cuda), jar.cuda_basis)),
            ("GPUs", list(jar.gpu_architectures.iter().map(|sm| format!("sm_{sm}")))),
            ("main class", list(&self.main_class)),
            ("classes", self.class_count.to_string()),
            ("damaged", list(&self.damaged_entry)),
        ];
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ordinary = 0;
        for item in &self.artifacts {
            let (path, what, facts) = match item {
                Item::Unreadable { path, unreadable, .. } => {
                    (path, format!("cannot be read: {unreadable}"), Vec::new())
                }
                // It decides the exit status, so it is never left out.
                Item::Jar(jar) if jar.damaged_entry.is_some() => {
                    (&jar.path, jar.artifact.to_string(), jar.facts())
                }
                Item::Jar(jar) if self.is_search && !jar.has_matches() => continue,
                Item::Native(_) if self.is_search => continue,
                Item::Jar(jar)
                    if !self.is_search && jar.in_folder && jar.artifact.kind == Kind::OTHER =>
                {
                    ordinary += 1;
                    continue;
                }
                Item::Jar(jar) => (&jar.path, jar.artifact.to_string(), jar.facts()),
                Item::Native(library) => {
                    (&library.path, library.kind.replace('-', " "), library.facts())
                }
            };
            writeln!(f, "{}: {}", line(path), line(&what))?;
            let width = facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
            facts
                .iter()
                .try_for_each(|(label, value)| writeln!(f, "  {label:width$}  {}", line(value)))?;
        }
        if ordinary > 0 {
            writeln!(
                f,
                "{} with no part of RAPIDS; `--format json` lists them",
                count(ordinary, "jar")
            )?;
        }
        if self.is_search && !self.has_matches() {
            writeln!(f, "no class matches")?;
        }
        Ok(())
    }
}
