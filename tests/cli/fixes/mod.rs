//! `lint --fix`: where an edit lands, what it keeps, and how it is written.

mod callers;
mod files;
mod manifests;
mod properties;
mod random;
mod references;
mod scripts;

use crate::support::Project;

pub const CUDF: &str = "cudf-0.18.1-cuda11.jar";
pub const PLUGIN: &str = "rapids-4-spark_2.12-0.4.1.jar";

/// Spark 3.0.1, whose Standalone executors cannot load the plugin from `--jars`.
pub fn old_spark() -> Project {
    let project = Project::with_spark("3.0.1");
    project.plugin("0.4.1");
    project.cudf("0.18.1");
    project
}

/// Fills in `@CUDF`, `@PLUGIN`, `@LIB` and `@GPU`, which is the options that every launch shares.
pub fn filled(project: &Project, text: &str) -> String {
    text.replace(
        "@GPU",
        "--master spark://head:7077 --conf spark.plugins=com.nvidia.spark.SQLPlugin",
    )
    .replace("@CUDF", CUDF)
    .replace("@PLUGIN", PLUGIN)
    .replace("@LIB", project.path("lib").to_str().unwrap())
}

/// Fixes a file whose lines start with `-` if the fix must remove them, `+` if it must add them,
/// and `|` if they stay. The result must have no error, and a second run must change nothing.
#[track_caller]
fn assert_edit(project: &Project, name: &str, diff: &str) {
    let side = |left_out| -> String {
        let lines = diff.split_inclusive('\n').filter(|line| !line.starts_with(left_out));
        filled(project, &lines.map(|line| &line[1..]).collect::<String>())
    };
    project.write(name, side('+'));
    for _ in 0..2 {
        let run = project.run(&["lint", "--fix", "--unsafe-fixes", name]);
        assert!(project.read(name) == side('-'), "got:\n{}\n{run}", project.read(name));
        run.assert_code(0);
    }
}

/// What bash passes to the launcher when it runs this script.
#[track_caller]
pub fn launched_by(project: &Project, script: &str, args: &[&str]) -> Vec<String> {
    let mut launches = crate::shell::bash::launches(project, script, args);
    assert_eq!(launches.len(), 1, "{}", project.read(script));
    launches.remove(0)
}
