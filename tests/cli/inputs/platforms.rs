use super::{ON, TYPO, lint, setting};
use crate::support::{PLUGIN_ON, Project};

const SHUFFLE: &str = "spark.shuffle.manager=com.nvidia.spark.rapids.spark341.RapidsShuffleManager";

#[test]
fn each_client_gives_its_settings() {
    let project = Project::new();
    project.write(
        "run.json",
        format!(
            r#"{{"new_cluster": {{"spark_version": "14.3.x", "spark_conf": {{"{TYPO}": "2"}}}}}}"#
        ),
    );
    for command in [
        "gcloud beta dataproc batches submit spark --class A --jars a.jar --properties @=$N",
        "gcloud dataproc clusters create c --properties yarn:a=b,spark:@=$N",
        "aws emr add-steps --cluster-id j --steps Type=Spark,Args=[--conf,@=$N,a.py] Type=Hive,Args=[a]",
        r#"aws emr-serverless start-job-run --job-driver '{"sparkSubmit": {"entryPoint": "a.py", "sparkSubmitParameters": "--conf @='$N'"}}'"#,
        r#"curl -X POST -d "{\"file\": \"/a.py\", \"conf\": {\"@\": $N}}" livy:8998/batches"#,
        "databricks jobs submit --json %run.json",
        "jupyter toree install --spark_opts=\"--master yarn --conf @=$N\"",
    ] {
        let report =
            project.lint(&format!("N=2\n{}\n", command.replace('@', TYPO).replace('%', "@")));
        assert_eq!(
            setting(report.assert_warning("unknown-setting"), 0, TYPO),
            Some("2"),
            "{command}"
        );
        assert_eq!(report.launches().len(), 1, "{command}");
    }
}

#[test]
fn a_job_inherits_the_cluster_that_the_script_made() {
    let script = "gcloud dataproc clusters create gpu --image-version 2.0-debian10 --worker-machine-type n1-standard-8 \
                  --worker-accelerator type=nvidia-tesla-t4 --initialization-actions gs://a/spark-rapids/spark-rapids.sh \
                  --metadata spark-rapids-version=25.06.0 --properties spark:spark.executor.cores=4\n\
                  gcloud dataproc jobs submit pyspark a.py --cluster gpu --properties spark.executor.memory=64g\n\
                  gcloud dataproc jobs submit pyspark a.py --cluster other\n";
    let report = Project::new().lint(script);
    report.assert_error("unsupported-spark").assert_mentions(&["the worker has 30g"]);
    assert_eq!([1, 2].map(|at| setting(&report, at, "spark.plugins")), [Some(ON), None]);
    assert_eq!(setting(&report, 1, "spark.executor.cores"), Some("4"));
}

#[test]
fn what_an_unseen_cluster_may_supply_is_no_fault() {
    let properties = format!("spark.plugins={ON},spark.task.resource.gpu.amount=0.25");
    Project::new()
        .lint(&format!(
            "gcloud dataproc jobs submit pyspark a.py --cluster c --properties {properties}\n"
        ))
        .assert_clean();
}

#[test]
fn shorthand_splits_at_every_comma_that_is_not_protected() {
    for (list, jars) in [("'\"a.jar,b.jar\"'", "a.jar,b.jar"), (r"'a.jar\,b.jar'", "a.jar,b.jar")] {
        let report = Project::new()
            .lint(&format!("aws emr add-steps --steps Type=Spark,Args=[--jars,{list},job.py]\n"));
        assert_eq!(setting(report.assert_clean(), 0, "spark.jars"), Some(jars));
    }
    Project::new()
        .lint("aws emr add-steps --steps Type=Spark,Args=[--jars,a.jar,b.jar,job.py]\n")
        .finding("split-list");
}

#[test]
fn databricks_gives_an_executor_every_gpu_of_its_node() {
    let bundle = |node| {
        format!(
            "variables:\n  node:\n    default: {node}\nresources:\n  clusters:\n    gpu:\n      spark_version: 14.3.x-gpu-ml-scala2.12\n      \
             node_type_id: ${{var.node}}\n      spark_conf:\n        spark.plugins: {ON}\n        spark.task.resource.gpu.amount: 0.25\n"
        )
    };
    lint(&Project::new(), "databricks.yml", bundle("g5.2xlarge")).assert_clean();
    lint(&Project::new(), "databricks.yml", bundle("g5.12xlarge"))
        .finding("multiple-gpus-per-executor");
}

#[test]
fn a_platform_and_an_instance_can_be_named_by_hand() {
    let project = Project::new();
    let script = format!("spark-submit {PLUGIN_ON} --conf {SHUFFLE} --executor-cores 32 job.py\n");
    let by_flags =
        project.lint_with(&script, &["--platform", "emr-7.5.0", "--instance", "g5.4xlarge"]);
    assert_eq!(by_flags.rules(), ["unschedulable-executor", "wrong-shuffle-manager"], "{by_flags}");
    by_flags.assert_mentions(&["spark352", "16 cores"]);
    project.write("rapids-submit.toml", "platform = \"emr-7.5.0\"\ninstance = \"g5.4xlarge\"\n");
    assert_eq!(project.lint(&script).rules(), by_flags.rules());
    project.run(&["lint", "--platform", "emr-5.1"]).assert_code(2).assert_stderr(&["7.5.0"]);
    project.run(&["lint", "--instance", "m5.large"]).assert_code(2).assert_stderr(&["--gpu"]);
}

#[test]
fn no_fix_replaces_a_platforms_class_path() {
    let line = format!(
        "spark-submit {PLUGIN_ON} --master spark://head:7077 --conf {SHUFFLE} --jars /opt/rapids-4-spark_2.12-24.12.0.jar job.py"
    );
    let project = Project::new();
    project.write("submit.sh", line.replace("341", "351"));
    let generate = |options: &[&str]| {
        project
            .run(
                &[&["generate", "submit.sh", "--unsafe-fixes", "--classpath", "always"], options]
                    .concat(),
            )
            .stdout
    };
    assert!(generate(&["--spark-version", "3.5"]).contains("extraClassPath"));
    assert!(!generate(&["--platform", "dataproc-2.2"]).contains("extraClassPath"));
}

#[test]
fn apaches_operator_has_fields_of_its_own() {
    let manifest = "apiVersion: spark.apache.org/v1\nkind: SparkApplication\nspec:\n  mainClass: a.Main\n  \
                    jars: local:///app.jar\n  driverArgs: [one]\n  sparkConf:\n    spark.kubernetes.container.image: a\n";
    let report = lint(&Project::new(), "job.yaml", manifest);
    assert!(report.assert_clean().argv().ends_with(&["local:///app.jar", "one"]), "{report}");
}

#[test]
fn json_past_a_limit_or_malformed_gets_one_line() {
    let project = Project::new();
    for (tail, cause) in [
        ("[".repeat(100_000), "JSON"),
        (format!("{}{}}}", "[".repeat(99), "]".repeat(99)), "limit"),
        ("1,}".into(), "not valid JSON"),
    ] {
        project.write("a.json", format!("{{\"spark_version\": {tail}"));
        project.run(&["lint", "a.json"]).assert_code(2).assert_stdout(&["a.json:1", cause]);
    }
}

#[test]
fn requests_that_name_each_other_are_read_once() {
    let project = Project::new();
    project.write("a.json", r#"{"Name": "a", "Steps": "b.json"}"#);
    let step = format!(r#"{{"Type": "Spark", "Args": ["--conf", "{TYPO}=2", "a.py"]}}"#);
    project.write("b.json", format!(r#"[{{"Steps": "a.json"}}, {{"Steps": "./b.json"}}, {step}]"#));
    let report = project.lint("aws emr add-steps --cluster-id j --steps file://a.json");
    report.assert_warning("unknown-setting");
}

#[test]
fn blanks_around_emrs_defaults_do_not_count() {
    let entries = r#"{"spark.task.cpus ": "1", " spark.executor.cores": "4 "}"#;
    let file = format!(r#"[{{"Classification": "spark-defaults", "Properties": {entries}}}]"#);
    let report = lint(&Project::new(), "emr.json", file);
    assert_eq!(setting(report.assert_clean(), 0, "spark.task.cpus"), Some("1"));
    assert_eq!(setting(&report, 0, "spark.executor.cores"), Some("4"));
}
