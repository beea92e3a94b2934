//! `generate --tune`, `generate --explain-only` and `upgrade` in the user's own file.

use crate::support::{Project, Run};

const WORKER: &str = "--spark-version 3.5.5 --gpu L4 --cores 32 --memory 256g";

const CPU_JOB: &str = "#!/bin/bash
source ./env.sh
spark-submit --master yarn --queue \"$QUEUE\" \\
  --num-executors 50 --executor-cores 2 --executor-memory 4g \\
  hdfs:///etl.py
";

const OLD_JOB: &str = "#!/bin/bash
source ./env.sh
RAPIDS=22.04.0
SCALA=2.12
DELTA=1.1.0
PLUGIN=$LIB/rapids-4-spark_${SCALA}-${RAPIDS}.jar
spark-submit --master spark://head:7077 \\
  --jars $PLUGIN,$LIB/cudf-22.04.0-cuda11.jar,$LIB/delta-core_$SCALA-$DELTA.jar \\
  --packages org.apache.hadoop:hadoop-aws:3.3.1 \\
  --conf spark.executor.extraClassPath=$PLUGIN:$LIB/cudf-22.04.0-cuda11.jar \\
  --conf spark.plugins=com.nvidia.spark.SQLPlugin \\
  --conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension \\
  --conf spark.executor.resource.gpu.amount=1 --conf spark.task.resource.gpu.amount=0.25 \\
  --conf spark.shuffle.manager=com.nvidia.spark.rapids.spark321.RapidsShuffleManager \\
  --conf spark.rapids.memory.gpu.pooling.enabled=false \\
  hdfs:///etl.py
";

fn project(script: &str) -> Project {
    let project = Project::new();
    project.write("env.sh", "QUEUE=etl\nLIB=/opt/lib\n");
    project.write("submit.sh", script);
    project
}

fn run(project: &Project, line: &str) -> Run {
    project.run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn tuning_edits_the_users_file_once_and_keeps_its_lines() {
    let project = project(CPU_JOB);
    let tune = |flag| run(&project, &format!("generate submit.sh --tune {flag} {WORKER}"));
    tune("--diff")
        .assert_code(0)
        .assert_stdout(&["+  --packages com.nvidia:rapids-4-spark_2.12:", "memoryOverhead=5g"])
        .assert_stderr(&["shaped for CPUs", "yarn.io/gpu"]);
    assert_eq!(project.read("submit.sh"), CPU_JOB);
    tune("--fix").assert_code(0);
    let tuned = project.read("submit.sh");
    assert!(CPU_JOB.lines().all(|line| tuned.contains(line)), "{tuned}");
    project.lint_with(&tuned, &WORKER.split(' ').collect::<Vec<_>>()).assert_clean();
    assert_eq!(tune("--diff").stdout, "");
}

#[test]
fn a_build_that_packages_cannot_name_is_to_be_fetched() {
    run(
        &project(CPU_JOB),
        &format!("generate submit.sh --tune {} --plugin 25.04.0", WORKER.replace("L4", "B200")),
    )
    .assert_stdout(&["--jars rapids-4-spark_2.12-25.04.0-cuda12.jar"])
    .assert_stderr(&["-Dartifact=com.nvidia:rapids-4-spark_2.12:25.04.0:jar:cuda12"]);
}

#[test]
fn a_trial_asks_for_no_gpu() {
    let trial = run(&project(OLD_JOB), "generate submit.sh --explain-only --spark-version 3.2.1");
    trial.assert_code(0).assert_stdout(&["spark.rapids.sql.mode=explainOnly", "source ./env.sh"]);
    assert!(
        !trial.stdout.contains("resource.gpu") && !trial.stdout.contains("ShuffleManager"),
        "{trial}"
    );
    for (plugin, skips) in [("25.04.0", true), ("25.08.0", false)] {
        let trial = run(
            &project(CPU_JOB),
            &format!("generate submit.sh --explain-only --spark-version 3.5.5 --plugin {plugin}"),
        );
        assert_eq!(
            trial.assert_code(0).stdout.contains("skipGpuArchitectureCheck=true"),
            skips,
            "{trial}"
        );
    }
}

#[test]
fn a_trial_overrides_the_gpu_request_of_the_defaults() {
    let project = Project::with_spark("3.5.1");
    project.spark_defaults(
        "spark.executor.resource.gpu.amount 1\nspark.task.resource.gpu.amount 0.25\n",
    );
    run(&project, "generate --explain-only -- --master spark://head:7077 job.py")
        .assert_code(0)
        .assert_stdout(&[
            "spark.executor.resource.gpu.amount=0",
            "spark.task.resource.gpu.amount=0",
        ]);
}

#[test]
fn an_upgrade_changes_variables_where_they_are_set_and_lints_clean_in_one_round() {
    let project = project(OLD_JOB);
    let upgrade = "upgrade submit.sh --spark-version 4.1.1";
    run(&project, upgrade)
        .assert_code(0)
        .assert_stdout(&["+RAPIDS=26.08.1"])
        .assert_stderr(&["Java 17", "NVIDIA driver 525"]);
    assert_eq!(project.read("submit.sh"), OLD_JOB);
    run(&project, &format!("{upgrade} --fix")).assert_code(0);
    let upgraded = project.read("submit.sh");
    for part in [
        "SCALA=2.13",
        "DELTA=4.1.0",
        "delta-spark_4.1_$SCALA-$DELTA.jar",
        "delta-storage-4.1.0.jar",
        "hadoop-aws:3.4.2",
        "spark411.",
        "pool=NONE",
    ] {
        assert!(upgraded.contains(part), "no {part} in {upgraded}");
    }
    project.lint_with(&upgraded, &["--spark-version", "4.1.1"]).assert_clean();
    assert_eq!(run(&project, upgrade).stdout, "");
}

#[test]
fn an_upgrade_that_cannot_be_made_says_what_would_fit() {
    let project = project(OLD_JOB);
    for (options, advice) in [
        ("--spark-version 4.1.1 --plugin 25.04.0", "use plugin 26."),
        ("--spark-version 4.1.0", "use Spark 4.1.1"),
        ("--plugin 19.01.0", "we know no plugin"),
        ("--format human", "--spark-version V or --plugin V"),
    ] {
        run(&project, &format!("upgrade submit.sh --fix {options}"))
            .assert_code(2)
            .assert_stderr(&[advice]);
    }
    assert_eq!(project.read("submit.sh"), OLD_JOB);
}

#[test]
fn an_upgrade_moves_a_manifest() {
    let project = Project::new();
    project.write(
        "job.yaml",
        "apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
spec:
  sparkVersion: \"3.3.0\"
  mainApplicationFile: local:///job.py
  deps:
    jars:
      - local:///opt/rapids-4-spark_2.12-22.10.0.jar
  sparkConf:
    spark.plugins: com.nvidia.spark.SQLPlugin
",
    );
    run(&project, "upgrade job.yaml --spark-version 3.5.5 --plugin 25.04.0").assert_stdout(&[
        "+  sparkVersion: \"3.5.5\"",
        "+      - local:///opt/rapids-4-spark_2.12-25.04.0.jar",
    ]);
}

#[test]
fn a_launch_with_a_callers_default_is_tuned_in_full() {
    let project = project("spark-submit --master \"${MASTER:-yarn}\" hdfs:///etl.py\n");
    run(&project, &format!("generate submit.sh --tune --fix {WORKER}")).assert_code(0);
    let tuned = project.read("submit.sh");
    assert!(
        ["${MASTER:-yarn}", "SQLPlugin", "gpu.amount=1"].iter().all(|it| tuned.contains(it)),
        "{tuned}"
    );
}

#[test]
fn a_sourced_option_is_overridden_and_its_file_is_left() {
    let project = project("source ./env.sh\nspark-submit --master yarn $OPTIONS hdfs:///etl.py\n");
    let shared = "OPTIONS='--executor-memory 8g --packages org.postgresql:postgresql:42.7.3'\n";
    project.write("env.sh", shared);
    let both = "org.postgresql:postgresql:42.7.3,com.nvidia:rapids-4-spark_2.12:";
    run(&project, "generate submit.sh --explain-only --spark-version 3.5.5")
        .assert_code(0)
        .assert_stdout(&[both, "explainOnly"]);
    run(&project, &format!("generate submit.sh --tune --fix {WORKER}")).assert_code(0);
    assert_eq!(project.read("env.sh"), shared);
    let tuned = project.read("submit.sh");
    assert!(tuned.contains(both) && tuned.contains("SQLPlugin"), "{tuned}");
}
