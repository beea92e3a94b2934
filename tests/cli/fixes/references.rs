//! A value that something fills in before the launch is read stays a reference in a fix.

use crate::support::{PLUGIN_ON, Project};

const JAR: &str = "/opt/rapids-4-spark_2.12-24.12.0.jar";
const MINE: &str = "/home/me/rapids-4-spark_2.12-25.04.0.jar";
const SHUFFLE: &str = "com.nvidia.spark.rapids.spark351.RapidsShuffleManager";

/// In `text`, `@LAUNCH` stands for a launch whose jar is `reference`, and which needs it on its class paths.
#[track_caller]
fn assert_kept(name: &str, text: &str, reference: &str) {
    let project = Project::new().env("RAPIDS_JAR", MINE);
    let launch = format!(
        "spark-submit --master spark://head:7077 {PLUGIN_ON} --conf spark.shuffle.manager={SHUFFLE} \
         --jars {reference} /job.py"
    );
    project.write(name, text.replace("@LAUNCH", &launch).replace("@JAR", JAR));
    project.run(&["lint", "--fix", "--spark-version", "3.5.1", name]).assert_code(0);
    let fixed = project.read(name);
    let line = fixed.lines().find(|line| line.contains("spark-submit")).unwrap();
    assert_eq!(line.matches(&format!("extraClassPath={reference}")).count(), 2, "{fixed}");
    assert!(!fixed.contains(MINE), "{fixed}");
}

#[test]
fn in_a_pod() {
    let pod = "kind: Pod\nspec:\n  containers:\n  - env:\n    - name: JAR\n      value: @JAR\n    \
               command: [sh, -c]\n    args:\n    - |\n      @LAUNCH\n";
    assert_kept("pod.yaml", pod, "$(JAR)");
}

#[test]
fn in_compose() {
    let service = "services:\n  job:\n    command: >\n      bash -c \"@LAUNCH\"\n";
    assert_kept("compose.yaml", service, &format!("${{RAPIDS_JAR:-{JAR}}}"));
}

#[test]
fn in_a_notebook() {
    let notebook = r#"{"nbformat": 4, "metadata": {}, "cells": [
{"cell_type": "code", "source": ["jar = '@JAR'"]},
{"cell_type": "code", "source": ["!@LAUNCH"]}]}"#;
    assert_kept("a.ipynb", notebook, "$jar");
    assert_kept("a.ipynb", notebook, "{jar}");
}

#[test]
fn in_a_string_of_code() {
    assert_kept("submit.sh", "JAR=@JAR\ntest -n \"$JAR\"\nbash -c \"@LAUNCH\"\n", "$JAR");
}

#[test]
fn a_program_is_given_neither_our_own_value_of_a_variable_nor_its_default() {
    let program = format!(
        "import os\nfrom pyspark.sql import SparkSession\njar = os.environ.get('RAPIDS_JAR', '{JAR}')\n\
         (SparkSession.builder.master('spark://head:7077').config('spark.jars', jar)\n  \
         .config('spark.plugins', 'com.nvidia.spark.SQLPlugin')\n  \
         .config('spark.shuffle.manager', '{SHUFFLE}').getOrCreate())\n"
    );
    for project in [Project::new().env("RAPIDS_JAR", MINE), Project::new()] {
        project.write("job.py", &program);
        project
            .run(&["lint", "--fix", "--unsafe-fixes", "--spark-version", "3.5.1", "job.py"])
            .assert_stderr(&["not fixed[jar-arrives-late]"]);
        assert_eq!(project.read("job.py"), program);
    }
}
