use super::{TYPO, lint, setting};
use crate::support::{PLUGIN_ON, Project};

#[test]
fn a_dockerfile_gives_its_spark_its_jars_and_its_command() {
    let dockerfile = |jars| {
        format!(
            "ARG V=4.0.1\nFROM maven AS build\nCMD spark-submit old.py\nFROM apache/spark:$V\nENV JAR=rapids-4-spark_2.12-24.12.0.jar\n{jars}\n\
             CMD spark-submit --master local \\ \n  # dropped\n\n  {PLUGIN_ON} /job.py\n"
        )
    };
    for jars in [
        "COPY lib/$JAR $SPARK_HOME/jars/",
        "RUN true && wget -P /opt/spark/jars https://example.com/$JAR",
    ] {
        let report = lint(&Project::new(), "Dockerfile.gpu", dockerfile(jars));
        assert!(
            report.errors().contains(&"scala-mismatch") && report.launches().len() == 1,
            "{report}"
        );
    }
}

#[test]
fn an_array_has_no_shell_and_takes_cmd_as_its_arguments() {
    let dockerfile = "FROM a\nENV N=2\nENTRYPOINT [\"tini\", \"--\", \"spark-submit\", \"--name\", \"$N\"]\nCMD [\"job.py\"]\n";
    assert_eq!(lint(&Project::new(), "Dockerfile", dockerfile).argv(), ["--name", "$N", "job.py"]);
}

#[test]
fn compose_takes_variables_from_the_host_and_leaves_doubled_ones_to_the_shell() {
    let compose = "services:\n  a:\n    environment: [N=inner]\n    command: spark-submit --name ${N} job.py\n  \
                   b:\n    environment: {N: inner}\n    command: sh -c 'cd /jobs && spark-submit --name $$N job.py'\n";
    let report = lint(&Project::new().env("N", "outer"), "compose.yaml", compose);
    assert_eq!(
        [0, 1].map(|at| setting(&report, at, "spark.app.name")),
        [Some("outer"), Some("inner")]
    );
}

#[test]
fn any_object_with_a_pod_template_is_read() {
    let job = |args: &str| {
        format!(
            "kind: CronJob\nspec:\n  jobTemplate:\n    spec:\n      containers:\n        - env: [{{name: N, value: x}}]\n          {args}\n"
        )
    };
    let project = Project::new();
    let plain = lint(
        &project,
        "a.yaml",
        job("command: [spark-submit]\n          args: [--name, $(N)-$N, job.py]"),
    );
    assert_eq!(plain.assert_clean().argv(), ["--name", "x-$N", "job.py"]);
    let shell = lint(
        &project,
        "a.yaml",
        job(
            "command: [bash, -ec]\n          args:\n            - |\n              spark-submit \\\n                --name $N job.py",
        ),
    );
    assert_eq!(shell.assert_clean().argv(), ["--name", "x", "job.py"]);
    lint(&project, "a.yaml", job("command: [spark-submit, '--conf spark.a=1', job.py]"))
        .finding("unknown-option");
}

#[test]
fn servers_and_vendors_launchers_are_launchers() {
    for command in [
        "sbin/start-thriftserver.sh --hiveconf a=b",
        "start-connect-server.sh",
        "spark-client.spark-submit --username etl",
    ] {
        let application = if command.contains("submit") { "job.py" } else { "" };
        Project::new()
            .lint(&format!("{command} {PLUGIN_ON} --conf {TYPO}=2 {application}\n"))
            .assert_warning("unknown-setting");
    }
}

#[test]
fn only_a_shells_own_option_gives_it_code() {
    for command in [
        "[bash, /opt/spark/bin/spark-submit, -c, spark.app.name=a, job.py]",
        "[bash, --norc, -o, pipefail, -ce, 'spark-submit -c spark.app.name=a job.py']",
    ] {
        let compose = format!("services:\n  a:\n    command: {command}\n");
        let report = lint(&Project::new(), "compose.yaml", compose);
        assert_eq!(report.argv(), ["-c", "spark.app.name=a", "job.py"], "{command}");
    }
}

#[test]
fn a_name_alone_makes_no_dockerfile() {
    let program =
        "from pyspark.sql import SparkSession\nSparkSession.builder.appName('a').getOrCreate()\n";
    let report = lint(&Project::new(), "dockerfile_job.py", program);
    assert_eq!(setting(&report, 0, "spark.app.name"), Some("a"));
}
