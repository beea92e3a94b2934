//! The claims of docs/architecture.md, checked on the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

/// The code of each module, without comments and tests.
fn modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root).into_iter().flatten().filter(|it| it.file_type().is_file());
    let module = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(&root).unwrap().to_str()?.strip_suffix(".rs")?;
        let text = fs::read_to_string(file.path()).unwrap();
        let lines = text.split("#[cfg(test)]").next()?.lines();
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        Some((name.trim_end_matches("/mod").replace('/', "::"), code.join("\n")))
    };
    files.filter_map(module).collect()
}

/// Each path that the `use` lines with this opening name, in full.
fn imports(module: &str, code: &str, opening: &str) -> Vec<String> {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(use|pub use) ([\w:]+?)::(\{[^;]*\}|\w+);").unwrap());
    let mut paths = Vec::new();
    let lines = LINE.captures_iter(code).map(|it| it.extract().1);
    for [_, start, names] in lines.filter(|[own, _, _]| *own == opening) {
        let mut base: Vec<_> = module.split("::").collect();
        for part in start.split("::") {
            match part {
                "crate" => base.clear(),
                "super" => _ = base.pop(),
                _ => base.push(part),
            }
        }
        let names = names.split([',', '{', '}']).map(str::trim).filter(|name| !name.is_empty());
        paths.extend(names.map(|name| format!("{}::{name}", base.join("::"))));
    }
    paths
}

/// The module that defines what a path names, through one re-export.
fn owner(modules: &BTreeMap<String, String>, path: &str) -> Option<String> {
    if modules.contains_key(path) {
        return Some(path.into());
    }
    let (parent, name) = path.rsplit_once("::")?;
    let exported = imports(parent, modules.get(parent)?, "pub use");
    let origin = exported.iter().find_map(|it| it.strip_suffix(&format!("::{name}")));
    Some(origin.unwrap_or(parent).into())
}

#[test]
fn a_layer_imports_only_from_those_above_it() {
    let modules = modules();
    let declared = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let layers: Vec<_> =
        declared.captures_iter(&modules["lib"]).map(|it| it[1].to_owned()).collect();
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let named = Regex::new(r"crate::(\w+)").unwrap();
    let mut upward = BTreeSet::new();
    for (module, code) in &modules {
        let Some(own) = rank(module.split("::").next().unwrap()) else { continue };
        let lower = named.captures_iter(code).filter(|it| rank(&it[1]) > Some(own));
        upward.extend(lower.map(|it| format!("{module} uses {}", &it[1])));
    }
    assert!(layers.len() > 10, "{layers:?}");
    assert_eq!(upward, BTreeSet::new());
}

#[test]
fn no_two_files_import_each_other() {
    let modules = modules();
    let mut edges = BTreeSet::new();
    for (module, code) in &modules {
        let owners = imports(module, code, "use").into_iter().filter_map(|it| owner(&modules, &it));
        edges.extend(owners.map(|other| [module.clone(), other]));
    }
    // A folder's own file defines the type that its children add methods to.
    let is_circle = |[a, b]: &&[String; 2]| {
        a < b && !b.starts_with(&format!("{a}::")) && edges.contains(&[b.clone(), a.clone()])
    };
    assert!(edges.len() > 100);
    assert_eq!(edges.iter().filter(is_circle).collect::<Vec<_>>(), Vec::<&[String; 2]>::new());
}

#[test]
fn only_the_table_of_features_compares_spark_versions() {
    let literal =
        Regex::new(r"\[[2-5], \d, \d+\]|\b[34]\d\d\b.*[sS]park|parse\(.[34]\.\d").unwrap();
    let modules = modules();
    assert!(literal.is_match(&modules["spark::features"]));
    let others = modules.iter().filter(|(name, _)| !name.starts_with("spark"));
    let found: Vec<_> =
        others.filter_map(|(name, code)| Some((name, literal.find(code)?.as_str()))).collect();
    assert_eq!(found, []);
}
