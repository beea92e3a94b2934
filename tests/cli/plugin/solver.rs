//! `versions`.

use serde_json::{Value, json};

use crate::support::{PLUGIN_ON, Project, Run};

fn versions(options: &str) -> Run {
    Project::new().run(
        &["versions", "--format", "json"].into_iter().chain(options.split(' ')).collect::<Vec<_>>(),
    )
}

fn newest(options: &str) -> Value {
    versions(options).assert_code(0).json()["plugins"][0].take()
}

#[test]
fn the_newest_build_that_fits_comes_first() {
    for (options, coordinate) in [
        ("--spark-version 4.1.1", "2.13:26.08.1"),
        ("--spark-version 3.0.1", "2.12:22.02.0"),
        ("--spark-version 3.5.5 --driver 470.82.01", "2.12:25.06.0"),
    ] {
        assert_eq!(
            newest(options)["coordinate"],
            format!("com.nvidia:rapids-4-spark_{coordinate}"),
            "{options}"
        );
    }
    let plugin = newest("--spark-version 4.1.1");
    assert_eq!(
        json!([plugin["least_driver"], plugin["shuffle_manager"]]),
        json!(["525.60.13", "com.nvidia.spark.rapids.spark411.RapidsShuffleManager"])
    );
}

#[test]
fn when_nothing_fits_one_change_is_named() {
    for (options, change) in [
        ("--spark-version 4.0.1 --driver 470.82.01", "upgrade the NVIDIA driver to 525"),
        ("--spark-version 4.1.0", "use Spark 4.1.1"),
    ] {
        versions(options).assert_code(1).assert_stdout(&[change]);
    }
}

#[test]
fn lint_has_no_quarrel_with_what_versions_recommends() {
    for spark in ["3.2.1", "3.3.2", "3.4.3", "3.5.1", "3.5.6", "4.0.2", "4.1.1"] {
        let plugin = newest(&format!("--spark-version {spark}"));
        let libraries = plugin["libraries"].as_array().unwrap().iter().chain([&plugin]);
        let packages: Vec<_> = libraries.map(|it| it["coordinate"].as_str().unwrap()).collect();
        assert!(packages.len() > 3, "{packages:?}");
        let script = format!(
            "spark-submit --master local {PLUGIN_ON} --packages {} hdfs:///job.py",
            packages.join(",")
        );
        let report = Project::new().lint_with(&script, &["--spark-version", spark]);
        assert!(report.rules().iter().all(|it| *it == "library-not-accelerated"), "{report}");
    }
}

#[test]
fn a_later_plugin_is_held_out_only_for_a_spark_that_still_gets_shims() {
    for (spark, may_come) in [("2.4.8", false), ("3.5.99", true)] {
        let run = Project::new().run(&["versions", "--spark-version", spark]);
        assert_eq!(run.assert_code(1).stdout.contains("a later one"), may_come, "{run}");
    }
}
