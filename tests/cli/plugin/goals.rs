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

const DOCKERFILE: &str = "FROM apache/spark:3.5.1-scala2.12-java17-ubuntu
CMD spark-submit --master spark://head:7077 --jars /opt/rapids-4-spark_2.12-24.12.0.jar \\
  --conf spark.plugins=com.nvidia.spark.SQLPlugin /app/job.py
";

const DATABRICKS: &str = r#"{"spark_version": "13.3.x-gpu-ml-scala2.12", "num_workers": 2,
  "spark_conf": {"spark.plugins": "com.nvidia.spark.SQLPlugin"}}"#;

fn manifest(pods: &str) -> Project {
    let project = Project::new();
    let head = "apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
spec:
  sparkVersion: \"3.5.1\"
  image: acme/spark
  mainApplicationFile: local:///job.py
  deps:
    jars: [local:///opt/rapids-4-spark_2.12-24.12.0.jar]
  sparkConf:
    spark.plugins: com.nvidia.spark.SQLPlugin
";
    project.write("job.yaml", format!("{head}{pods}"));
    project
}

#[test]
fn the_spark_to_move_to_beats_an_images() {
    let project = Project::new();
    project.write("Dockerfile", DOCKERFILE);
    run(&project, "upgrade Dockerfile --spark-version 4.1.1")
        .assert_code(0)
        .assert_stdout(&["/opt/rapids-4-spark_2.13-26."])
        .assert_stderr(&["an image with Spark 4.1.1, in place of the one with 3.5.1"]);
    run(&project, "versions Dockerfile --spark-version 4.1.1").assert_stdout(&["Spark 4.1.1"]);
    project.report(&["lint", "Dockerfile", "--spark-version", "4.1.1"]).assert_clean();
    project.write(
        "Dockerfile.exec",
        r#"FROM apache/spark:3.5.1
CMD ["spark-submit", "--jars", "/opt/rapids-4-spark_2.12-24.12.0.jar", "/app/job.py"]"#,
    );
    run(&project, "upgrade Dockerfile.exec --spark-version 4.1.1")
        .assert_code(0)
        .assert_stdout(&["\"/opt/rapids-4-spark_2.13-26."]);
    // The config file says what the cluster has, which is no wish to move.
    project.write("rapids-submit.toml", "spark-version = \"4.1.1\"\n");
    run(&project, "versions Dockerfile").assert_stdout(&["Spark 3.5.1"]);
}

#[test]
fn a_spark_that_the_file_overrules_is_refused() {
    let project = Project::new();
    project.write("cluster.json", DATABRICKS);
    for command in ["upgrade", "versions"] {
        for (option, why) in [
            ("--spark-version 4.1.1", "Databricks 13.3 comes with Spark 3.4.1"),
            ("--platform databricks-14.3", "names Databricks 13.3, not Databricks 14.3"),
            ("--spark-home .", "--spark-home does not count"),
        ] {
            run(&project, &format!("{command} cluster.json {option}"))
                .assert_code(2)
                .assert_stderr(&[why]);
        }
        run(&project, &format!("{command} cluster.json --spark-version 3.4.1")).assert_code(0);
    }
}

#[test]
fn a_version_completes_a_platforms_line() {
    let project = project("gcloud dataproc batches submit pyspark gs://b/j.py --version 2.2\n");
    run(&project, "generate submit.sh --explain-only --spark-version 3.5.1")
        .assert_code(0)
        .assert_stdout(&["rapids-4-spark_2.13", "explainOnly"]);
    run(&project, "generate submit.sh --explain-only --spark-version 3.4.1")
        .assert_code(2)
        .assert_stderr(&["as 3.5.N"]);
}

#[test]
fn an_upgrade_points_at_each_line_that_still_names_an_old_jar() {
    let project = project(
        "# once rapids-4-spark_2.12-23.12.0.jar
V=24.12.0
[ -f rapids-4-spark_2.12-24.12.0.jar ] || wget https://repo/rapids-4-spark_2.12-24.12.0.jar
wget https://repo/rapids-4-spark_2.12-${V}.jar https://repo/postgresql-42.7.3.jar
mvn dependency:copy -Dartifact=org.apache.spark:spark-avro_2.12:3.5.1
spark-submit --master 'local[*]' --jars rapids-4-spark_2.12-24.12.0.jar,spark-avro_2.12-3.5.1.jar \\
  --conf spark.plugins=com.nvidia.spark.SQLPlugin job.py
",
    );
    let upgrade = run(&project, "upgrade submit.sh --plugin 25.04.0 --spark-version 3.5.5");
    upgrade.assert_code(0).assert_stderr(&[
        "--> submit.sh:3:",
        "--> submit.sh:4:",
        "change it to rapids-4-spark_2.12-25.04.0.jar",
        "change it to org.apache.spark:spark-avro_2.12:3.5.5",
    ]);
    assert_eq!(upgrade.stderr.matches("]: this line still names").count(), 3, "{upgrade}");

    let installed = DOCKERFILE.replace("--jars /opt/rapids-4-spark_2.12-24.12.0.jar", "");
    let add = "ADD https://repo/rapids-4-spark_2.12-24.12.0.jar /opt/spark/jars/\nCMD";
    project.write("Dockerfile", installed.replace("CMD", add));
    run(&project, "upgrade Dockerfile --plugin 25.04.0")
        .assert_stderr(&["--> Dockerfile:2:", "change it to rapids-4-spark_2.12-25.04.0.jar"]);
}

#[test]
fn an_upgrade_points_at_a_default_that_compose_may_take() {
    let project = Project::new();
    project.write(
        "compose.yaml",
        "services:
  job:
    image: apache/spark:3.5.1
    command: spark-submit --jars ${JAR:-rapids-4-spark_2.12-24.12.0.jar}
      --conf spark.plugins=com.nvidia.spark.SQLPlugin job.py\n",
    );
    for (spark, is_outdated) in [("3.5.2", false), ("4.1.1", true)] {
        let upgrade = run(&project, &format!("upgrade compose.yaml --spark-version {spark}"));
        assert_eq!(upgrade.stderr.contains("still names"), is_outdated, "{upgrade}");
    }
}

#[test]
fn tuning_stays_within_a_pods_core_limit() {
    let project = manifest("  executor:\n    coreLimit: 2500m\n");
    run(&project, "generate job.yaml --tune --cores 16 --memory 64g --format k8s")
        .assert_code(0)
        .assert_stdout(&["spark.executor.cores: \"2\""])
        .assert_stderr(&["remove the executors' core limit"]);
}

#[test]
fn a_pod_may_not_request_more_cores_than_its_limit() {
    for (pods, is_refused) in [
        ("executor: {cores: 16, coreLimit: \"2\"}", true),
        ("executor: {cores: 2, coreLimit: 2000m}", false),
        ("executor: {cores: 16, coreRequest: 1500m, coreLimit: \"2\"}", false),
        ("executor: {cores: 1, coreRequest: \"2.5\", coreLimit: \"2\"}", true),
        ("driver: {coreLimit: 500m}", true),
        ("driver: {cores: 1, coreLimit: 1200m}", false),
        ("mode: client\n  driver: {coreLimit: 500m}", false),
    ] {
        let report = manifest(&format!("  {pods}\n")).report(&["lint", "job.yaml"]);
        assert_eq!(report.errors().contains(&"unschedulable-executor"), is_refused, "{report}");
    }
}

#[test]
fn a_trial_takes_the_gpu_out_of_a_manifests_pods_or_says_that_it_stays() {
    let trial = |pods| {
        let project = manifest(pods);
        let run = run(&project, "generate job.yaml --explain-only --fix");
        (project.read("job.yaml"), run.assert_code(0).stderr.contains("nodes with GPUs"))
    };
    let (text, needs_gpus) = trial(
        "  driver:\n    gpu: {name: nvidia.com/gpu, quantity: 1}
  executor:\n    gpu:\n      name: nvidia.com/gpu\n      quantity: 1\n    cores: 4\n",
    );
    assert!(text.ends_with("  driver:\n    {}\n  executor:\n    cores: 4\n"), "{text}");
    assert!(!needs_gpus);
    let (text, needs_gpus) = trial("  executor: {gpu: {name: nvidia.com/gpu, quantity: 1}}\n");
    assert!(text.contains("explainOnly") && needs_gpus, "{text}");
}

#[test]
fn tuning_what_has_no_place_for_a_master_leads_somewhere() {
    let project = Project::new();
    let tune = |rest: &str| run(&project, &format!("generate --tune {WORKER} {rest}"));
    for step in [
        r#""Jar": "command-runner.jar", "Args": ["spark-submit", "s3://b/j.py"]"#,
        r#""Type": "Spark", "Args": ["s3://b/j.py"]"#,
    ] {
        project.write("steps.json", format!("[{{{step}}}]"));
        tune("steps.json").assert_code(0).assert_stderr(&["yarn.io/gpu"]);
        run(&project, "versions steps.json --platform emr-7.5.0").assert_stdout(&["3.5.2-amzn"]);
    }
    project.write("cluster.json", DATABRICKS);
    tune("cluster.json").assert_code(2).assert_stderr(&["Databricks 13.3", "a plain command"]);
    project.write(
        "dag.py",
        "from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
SparkSubmitOperator(task_id='etl', application='/opt/job.py')\n",
    );
    tune("dag.py").assert_code(2).assert_stderr(&["from the connection", "a plain command"]);
    tune("--master yarn dag.py").assert_code(2).assert_stderr(&["is an Airflow DAG"]);
    tune("-- --master yarn job.py").assert_code(0);
}

#[test]
fn tuning_writes_nothing_that_would_fail_a_callers_branch() {
    for script in [
        "if [ \"${LOCAL:-0}\" = 1 ]; then M='local[4]'; else M=yarn; fi\nspark-submit --master \"$M\" hdfs:///etl.py\n",
        "spark-submit --master yarn ${PACKAGES:+--packages $PACKAGES} hdfs:///etl.py\n",
    ] {
        let project = project(script);
        run(&project, &format!("generate submit.sh --tune --fix {WORKER}"))
            .assert_code(2)
            .assert_stderr(&["a caller's variable"]);
        assert_eq!(project.read("submit.sh"), script);
    }
}
