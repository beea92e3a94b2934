//! Causes, symptoms, and logs in which nothing is known.

use super::{SYSTEM_LOADER, column_view_log, explain};
use crate::support::Project;

const SYMPTOMS: &str = "\
10:00:03 INFO StandaloneAppClient$ClientEndpoint: Executor updated: app-1/0 is now EXITED (Command exited with code 50)
10:00:15 WARN TaskSchedulerImpl: Initial job has not accepted any resources; check your cluster UI
";

#[test]
fn symptoms_alone_say_which_log_to_fetch() {
    explain(SYMPTOMS).assert_causes(&[]);
    let run = Project::new().run_with_input(&["explain"], SYMPTOMS);
    run.assert_code(1).assert_stdout(&["No known cause", "work/APP-ID/*/stderr", "yarn logs"]);
}

#[test]
fn a_cause_outranks_the_symptoms_before_it() {
    let explained = explain(&format!("{SYMPTOMS}{}", column_view_log(SYSTEM_LOADER)));
    explained.assert_causes(&["split-class-loaders"]);
    assert_eq!(explained.rules("symptoms").len(), 2);
}

#[test]
fn the_root_of_a_trace_is_the_cause() {
    let log = "\
ai.rapids.cudf.CudfException: Failed to initialize RMM with either ASYNC or ARENA allocators
\tat a.B.c(B.scala:1)
Caused by: java.lang.OutOfMemoryError: Could not allocate native memory
\tat a.B.d(B.scala:2)
Caused by: ai.rapids.cudf.CudaException: cudaErrorNoDevice: no CUDA-capable device is detected
";
    let explained = explain(log);
    explained.assert_causes(&["gpu-unavailable"]).assert_count(1);
    assert_eq!(explained.first()["line"], 5);
}

#[test]
fn an_unknown_failure_shows_its_deepest_exception() {
    let log = "\
10:00:00 WARN Client: Retrying the connection
java.net.ConnectException: Connection refused
\tat a.Client.open(Client.java:3)
Exception in thread \"main\" java.lang.RuntimeException: import failed
\tat acme.Job.main(Job.java:5)
Caused by: acme.LedgerException: row 17 does not balance
\tat acme.Ledger.add(Ledger.java:9)
";
    let explained = explain(log);
    let deepest = &explained.assert_causes(&[]).json["deepest_exception"];
    assert_eq!(deepest["text"], "acme.LedgerException: row 17 does not balance");
    assert_eq!(deepest["line"], 6);
    Project::new().run_with_input(&["explain"], log).assert_code(1).assert_stdout(&["row 17"]);
}

#[test]
fn a_python_failure_shows_its_exception() {
    let log = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'price'\n";
    assert_eq!(explain(log).json["deepest_exception"]["text"], "KeyError: 'price'");
}

#[test]
fn a_number_is_a_gpu_amount_only_where_spark_reads_resources() {
    let log = "java.lang.NumberFormatException: For input string: \"0.5\"\n\tat ";
    explain(&format!("{log}acme.Csv.cell(Csv.java:1)")).assert_causes(&[]);
    explain(&format!("{log}org.apache.spark.resource.ResourceUtils$.parse(R.scala:1)"))
        .assert_causes(&["invalid-gpu-amount"]);
}

#[test]
fn a_hang_is_explained_only_while_nothing_follows_it() {
    let local = "\
10:00:01 INFO ResourceProfile: task resources: Map(cpus -> amount: 1.0, gpu -> name: gpu, amount: 1.0)
10:00:02 INFO Executor: Starting executor ID driver on host box
10:00:03 INFO TaskSchedulerImpl: Adding task set 0.0 with 4 tasks
";
    explain(local).assert_causes(&["gpu-request-in-local-mode"]);
    explain(&format!("{local}10:00:04 INFO TaskSetManager: Starting task 0.0")).assert_causes(&[]);

    let waiting = "\
10:00:01 INFO StandaloneSchedulerBackend: Connected to Spark cluster with app ID app-1
10:00:16 WARN TaskSchedulerImpl: Initial job has not accepted any resources
";
    explain(waiting).assert_causes(&["unschedulable-executor"]);
    explain(&format!("{waiting}{SYMPTOMS}")).assert_causes(&[]);
}

#[test]
fn a_python_workers_exception_is_deeper_than_the_java_one_around_it() {
    let log = "\
org.apache.spark.api.python.PythonException: Traceback (most recent call last):
  File \"udf.py\", line 3, in price
ZeroDivisionError: division by zero
";
    assert_eq!(explain(log).json["deepest_exception"]["line"], 3);
}

#[test]
fn a_cause_quoted_later_in_a_thread_is_independent() {
    let log = format!(
        "java.lang.OutOfMemoryError: Java heap space\n{}\nCaused by: java.io.IOException: No \
         space left on device\n",
        "On another day it went differently. ".repeat(20)
    );
    explain(&log).assert_causes(&["out-of-heap", "disk-full"]);
}

#[test]
fn a_yarn_application_that_ended_early_points_at_the_drivers_log() {
    let log = "10:00:00 ERROR YarnClientSchedulerBackend: The YARN application has already ended! \
               It might have been killed or the Application Master may have failed to start.";
    assert_eq!(explain(log).rules("symptoms"), ["driver-died"]);
}
