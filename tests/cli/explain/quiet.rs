//! Logs that must give no cause, and text that must not reach the output.

use super::{USER_LOADER, explain};
use crate::support::Project;

const JOB_DONE: &str =
    "10:00:09 INFO DAGScheduler: Job 0 finished: count at Job.scala:9, took 2 s\n";

#[test]
fn routine_lines_are_no_cause() {
    for log in [
        "",
        "10:00:00 WARN NativeCodeLoader: Unable to load native-hadoop library for your platform",
        "10:00:00 DEBUG NativeCodeLoader: Failed with java.lang.UnsatisfiedLinkError: no hadoop in java.library.path",
        "n1:7:7 [0] NCCL INFO NET/Plugin : libnccl-net.so: cannot open shared object file: No such file",
        "[n1:42] unable to open mca_btl_smcuda: libcuda.so.1: cannot open shared object file (ignored)",
        "2026-01-05 10:00:00.1: W dso_loader.cc:64] Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file",
        "2026-01-05 10:00:00.1: I dso_loader.cc:49] Successfully opened dynamic library libcudart.so.11.0",
        "\tlibcudart.so.12 => /usr/local/cuda/lib64/libcudart.so.12 (0x00007f00)",
        "SLF4J: Failed to load class \"org.slf4j.impl.StaticLoggerBinder\".",
        "10:00:00 WARN RapidsPluginUtils: Multiple cudf jars found in the classpath:",
        "10:00:00 INFO SparkContext: Submitted application: invalid device function repro",
        "10:00:00 INFO Worker: Executor app-1/0 finished with state KILLED exitStatus 143",
        "10:00:00 INFO Utils: Fetching ai/rapids/cudf/ColumnView.class",
        "\"-XX:OnOutOfMemoryError=kill %p\" \"-XX:+ExitOnOutOfMemoryError\"",
        "(spark.app.name,CUDA error: out of memory drill)",
        "spark.job.description=java.lang.NoClassDefFoundError: ai/rapids/cudf/ColumnView",
        "The colour should be one of red or green",
    ] {
        explain(log).assert_causes(&[]);
    }
}

#[test]
fn source_code_and_a_phrase_in_passing_are_no_cause() {
    for log in [
        "The message no kernel image is available usually means a wrong target.",
        "Has anyone here read about Could not find Spark Shim Loader for other versions?",
        "Release notes: the invalid device function crash on newer cards is gone.",
        "Added a test for the Could not find a single GPU to use path",
        "- handle GPU out of memory by splitting batches",
        "    raise RuntimeError(\"CUDA error: out of memory\")",
        "+ grep -c 'cannot open shared object file' run.log",
    ] {
        explain(log).assert_causes(&[]);
    }
}

#[test]
fn an_error_quoted_by_the_person_who_got_it_is_a_cause() {
    explain("Hi, I keep getting this: `RuntimeError: CUDA error: invalid device function`. Why?")
        .assert_causes(&["no-code-for-gpu"]);
}

#[test]
fn an_extension_that_spark_skips_is_a_warning() {
    let log = format!(
        "10:00:00 WARN SparkSession: Cannot use acme.Rules to configure session extensions.\n\
         java.lang.ClassNotFoundException: acme.Rules\n{USER_LOADER}"
    );
    explain(&log).assert_causes(&[]).run.assert_stdout(&["acme.Rules could not be loaded"]);
}

#[test]
fn a_warning_does_not_excuse_the_exception_that_comes_next() {
    for warning in [
        "10:00:00 WARN NativeCodeLoader: Unable to load native-hadoop library for your platform",
        "10:00:00 WARN RapidsPluginUtils: To disable GPU support set spark.rapids.sql.enabled",
        "10:00:00 WARN ShimLoader: Found an unexpected context classloader acme.Loader@1f",
        "Warning: Ignoring non-Spark config property: fs.defaultFS",
    ] {
        for line_end in ["\n", " "] {
            let error = "java.lang.NoSuchMethodError: ai.rapids.cudf.Table.sort()V";
            explain(&[warning, error].join(line_end)).assert_causes(&["shadowed-class"]);
        }
    }
}

#[test]
fn a_driver_without_cuda_may_go_on() {
    let trace = "\
10:00:01 ERROR NativeDepsLoader: Could not load cudf jni library...
java.lang.UnsatisfiedLinkError: /tmp/cudf3.so: libcuda.so.1: cannot open shared object file
\tat ai.rapids.cudf.NativeDepsLoader.loadDep(NativeDepsLoader.java:81)
\tat org.apache.spark.sql.execution.QueryExecution.toRdd(QueryExecution.scala:1)
";
    explain(&format!("{trace}10:00:02 INFO MemoryStore: Block stored\n")).assert_causes(&[]);
    let later = "java.lang.UnsatisfiedLinkError: ai.rapids.cudf.Cuda.setDevice(I)V";
    explain(&format!("{}{later}", trace.replace("ERROR", "WARN"))).assert_says(&["libcuda.so.1"]);
    explain(trace).assert_causes(&["gpu-unavailable"]).assert_sides(&["driver"]);
}

#[test]
fn a_task_that_was_retried_is_a_cause_only_if_the_job_failed() {
    let lost = "Lost task 1.0 in stage 0.0 (TID 1) (n1 executor 0): java.lang.OutOfMemoryError: Java heap space\n";
    let survived = format!("10:00:05 WARN TaskSetManager: {lost}{JOB_DONE}");
    assert_eq!(explain(&survived).assert_causes(&[]).rules("warnings"), ["out-of-heap"]);
    let failed = format!("{survived}org.apache.spark.SparkException: Job aborted: {lost}");
    explain(&failed).assert_causes(&["out-of-heap"]);
}

#[test]
fn a_wait_for_executors_that_ended_is_nothing() {
    let log = format!(
        "10:00:01 WARN TaskSchedulerImpl: Initial job has not accepted any resources\n{JOB_DONE}"
    );
    let run = Project::new().run_with_input(&["explain"], log);
    assert_eq!(run.assert_code(1).stdout, "No known cause was found.\n");
}

#[test]
fn no_secret_and_no_escape_is_shown() {
    for log in [
        "java.io.IOException: No space left on device at s3a://id:hunter2@bucket/a\x1b]0;x\x07\x1b[2J",
        "java.lang.IllegalArgumentException: spark.a.password should be boolean, but was hunter2",
        "java.lang.IllegalArgumentException: Invalid argument to --conf: fs.s3a.secret.key:hunter2",
        "java.io.FileNotFoundException: File https://me:hunter2@repo/a.jar does not exist",
        "java.io.FileNotFoundException: File s3a://id:a%2Fhunter2@bucket/a.jar does not exist",
        "java.nio.file.NoSuchFileException: https://me:hunter2%21@repo/a.jar",
        "acme.LoginException: refused \u{9b}31m\x1bc\u{202e} (Authorization: Bearer hunter2)",
        "java.sql.SQLException: no driver for jdbc:x://db?user=a&password=hunter2",
    ] {
        for format in ["human", "json"] {
            let run = Project::new().run_with_input(&["explain", "--format", format], log);
            run.assert_stdout(&["Exception"]);
            assert!(!run.stdout.contains("hunter2"), "{run}");
            assert!(!run.stdout.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{run}");
        }
    }
}

#[test]
fn waiting_in_yarns_queue_is_a_symptom_only_if_the_log_ends_there() {
    let report = |state| {
        format!(
            "10:00:00 INFO Client: Application report for application_1_0006 (state: {state})\n"
        )
    };
    assert_eq!(explain(&report("ACCEPTED")).rules("symptoms"), ["application-not-started"]);
    assert!(explain(&(report("ACCEPTED") + &report("RUNNING"))).rules("symptoms").is_empty());
}
