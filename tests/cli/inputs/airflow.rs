//! Airflow DAGs. `tests/real_spark/airflow.rs` compares the arguments with those of the real hook.

use super::{TYPO, lint, setting};
use crate::support::{Project, Report};

fn dag(operator: &str, arguments: &str) -> Report {
    let code = format!(
        "from airflow.providers.any.operators import {operator}, ClusterGenerator\n{operator}(task_id='a', {arguments})\n"
    );
    lint(&Project::new(), "dag.py", code.replace('@', TYPO))
}

#[test]
fn what_the_operator_would_raise_for_is_an_error() {
    for wrong in
        ["jars=['a.jar']", "conf='spark.a=1'", "application_args=['--day', 1]", "master='yarn'"]
    {
        dag("SparkSubmitOperator", &format!("application='job.py', {wrong}"))
            .assert_error("invalid-request");
    }
}

#[test]
fn jinja_is_unknown_where_airflow_renders_it() {
    let report = dag(
        "SparkSubmitOperator",
        "application='job.py', conf={'spark.task.cpus': '{{ n }}'}, executor_memory='{{ m }}'",
    );
    assert_eq!(setting(report.assert_error("invalid-value"), 0, "spark.task.cpus"), Some("?"));
    assert_eq!(setting(&report, 0, "spark.master"), Some("?"));
}

#[test]
fn other_operators_go_through_their_platforms_readers() {
    for (operator, arguments) in [
        ("SparkSqlOperator", "sql='q', conf='@=2'"),
        ("PySparkOperator", "config_kwargs={'@': 2}"),
        ("LivyOperator", "file='/job.py', conf={'@': 2}"),
        (
            "DataprocSubmitJobOperator",
            "job={'pyspark_job': {'main_python_file_uri': 'gs://a.py', 'properties': {'@': '2'}}}",
        ),
        (
            "DataprocCreateBatchOperator",
            "batch={'spark_batch': {'main_class': 'A'}, 'runtime_config': {'properties': {'@': '2'}}}",
        ),
        (
            "DataprocCreateClusterOperator",
            "cluster_config=ClusterGenerator(worker_machine_type='n1', properties={'spark:@': '2'}).make()",
        ),
        (
            "EmrCreateJobFlowOperator",
            "job_flow_overrides={'Configurations': [{'Classification': 'spark-defaults', 'Properties': {'@': '2'}}]}",
        ),
        (
            "EmrAddStepsOperator",
            "steps=[{'HadoopJarStep': {'Jar': 'command-runner.jar', 'Args': ['spark-submit', '--conf', '@=2', 'a.py']}}]",
        ),
        (
            "EmrContainerOperator",
            "job_driver={'sparkSubmitJobDriver': {'entryPoint': 'a.py', 'sparkSubmitParameters': '--conf @=2'}}",
        ),
        (
            "DatabricksSubmitRunOperator",
            "json={'new_cluster': {'spark_version': '14.3.x', 'spark_conf': {'@': '2'}}}",
        ),
    ] {
        assert_eq!(
            setting(dag(operator, arguments).assert_warning("unknown-setting"), 0, TYPO),
            Some("2"),
            "{operator}"
        );
    }
}

#[test]
fn a_mapped_task_is_read_with_what_it_expands_unknown() {
    for (rest, memory) in [
        (".expand(application=['a.py'], executor_memory=['1g', '2g'])", Some("?")),
        ("\ntask.expand_kwargs(load())", None),
    ] {
        let code = format!(
            "from airflow.providers.a import SparkSubmitOperator\n\
             task = SparkSubmitOperator.partial(task_id='a', conf={{'{TYPO}': 2}}){rest}\n"
        );
        let report = lint(&Project::new(), "dag.py", code);
        assert_eq!(setting(report.assert_warning("unknown-setting"), 0, TYPO), Some("2"));
        assert_eq!(setting(&report, 0, "spark.executor.memory"), memory);
        assert_eq!(report.errors(), [""; 0], "{report}");
    }
}
