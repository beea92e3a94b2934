//! `which` and `inspect`.

use std::os::unix::fs::DirBuilderExt;

use super::*;
use crate::support::{BINARY, PLUGIN_ON, Plugin, Run};

#[test]
fn which_names_the_winner_and_what_it_hides_on_each_side() {
    let project = spark("3.5.1");
    let old = project.preinstall("cudf-old.jar", old_cudf());
    let launch = [
        "--",
        "--master",
        "spark://head:7077",
        "--jars",
        "lib/cudf.jar",
        "--conf",
        "spark.executor.userClassPathFirst=true",
        "job.py",
    ];
    let run =
        project.run(&[&["which", "--format", "json", "ai/rapids/cudf/Cuda"][..], &launch].concat());
    let sides = &run.assert_code(0).json()["launches"][0]["sides"];
    assert_eq!(
        (&sides[0]["found"]["jar"], &sides[0]["found"]["loader"]),
        (&old.as_str().into(), &"system".into())
    );
    assert_eq!(
        (&sides[1]["hidden"][0]["jar"], &sides[1]["found"]["loader"]),
        (&old.as_str().into(), &"user".into())
    );
    project
        .run(&[&["which", "a.Absent"][..], &launch].concat())
        .assert_code(1)
        .assert_stdout(&["not found"]);
}

#[test]
fn which_looks_in_the_shim_of_this_spark_only() {
    let project = spark("3.5.1");
    let jar = project.plugin("24.12.0");
    let which = |class: &str| project.run(&["which", class, "--", "--jars", &jar, "job.py"]);
    which("com.nvidia.spark.rapids.GpuOverrides").assert_stdout(&["under spark351/"]);
    which("com.nvidia.spark.rapids.GpuColumnVector").assert_stdout(&["under spark-shared/"]);
    let only_in_340 = Plugin::new("24.12.0").jar().class_in("spark340/", Class::new("a.Shim"));
    project.jar(&jar, only_in_340);
    which("a.Shim").assert_code(1);
}

#[test]
fn inspect_knows_a_jar_by_its_content() {
    let project = spark("3.5.1");
    project.jar("renamed.jar", Plugin::new("24.10.1").jar().zip64());
    let artifact =
        &project.run(&["inspect", "--format", "json", "renamed.jar"]).json()["artifacts"][0];
    assert_eq!(
        (&artifact["kind"], &artifact["version"]),
        (&"rapids-plugin".into(), &"24.10.1".into())
    );
    project
        .run(&["inspect", "lib"])
        .assert_code(0)
        .assert_stdout(&["rapids.jar: RAPIDS plugin (custom build)"]);
    project
        .run(&["inspect", "job.py", "app.jar"])
        .assert_code(2)
        .assert_stdout(&["it is empty", "app.jar: jar"]);
}

#[test]
fn inspect_searches_classes() {
    let project = spark("3.5.1");
    for pattern in ["ColumnView", "ai.rapids.*View", "cudf/ColumnView"] {
        let run = project.run(&["inspect", "--class", pattern, "lib"]);
        run.assert_code(0).assert_stdout(&["lib/cudf.jar", "ai.rapids.cudf.ColumnView"]);
        assert!(!run.stdout.contains("cudf-old.jar"), "{run}");
    }
    project.run(&["inspect", "--class", "Absent", "lib"]).assert_code(1);
}

#[test]
fn which_knows_what_is_loaded_before_the_users_jars() {
    let project = spark("3.0.1");
    let which = |options: &str| {
        let args =
            expand(&project, &format!("{STANDALONE} {PLUGIN_ON} --jars $JARS {options} job.py"));
        let command = ["which", "--format", "json", "com.nvidia.spark.SQLPlugin", "--"];
        let run =
            project.run(&command.into_iter().chain(args.split_whitespace()).collect::<Vec<_>>());
        run.json()["launches"][0]["sides"][1].clone()
    };
    assert_eq!(which("")["invisible_to"], "spark.plugins");
    let both =
        "--conf spark.executor.userClassPathFirst=true --conf spark.executor.extraClassPath=$BOTH";
    assert_eq!(which(both)["found"]["loader"], "system");
}

#[test]
fn inspect_shows_the_damaged_jar_that_fails_a_folder() {
    let project = Project::new();
    let mut bytes = Jar::new().file("a/B.class", "intact").stored().bytes();
    let at = memchr::memmem::find(&bytes, b"intact").unwrap();
    bytes[at] ^= 1;
    project.write("lib/a.jar", bytes);
    for command in [&["inspect", "lib"][..], &["inspect", "--class", "Absent", "lib"]] {
        project.run(command).assert_code(2).assert_stdout(&["lib/a.jar", "damaged  a/B.class"]);
    }
}

#[test]
fn inspect_names_a_folder_that_it_cannot_list() {
    let project = spark("3.5.1");
    let closed = project.path("lib/closed");
    std::fs::DirBuilder::new().mode(0o000).create(&closed).unwrap();
    let mut inspect = project.command();
    if closed.read_dir().is_ok() {
        // Root may list anything, unless it gives up that right.
        inspect = project.command_for("/usr/bin/setpriv");
        inspect.args(["--bounding-set=-dac_override,-dac_read_search", BINARY]);
    }
    let run = Run::of(inspect.args(["inspect", "lib"]));
    std::fs::remove_dir(closed).unwrap();
    run.assert_code(2).assert_stdout(&["rapids.jar", "lib/closed: cannot be read"]);
}
