//! Event logs, for `explain` and `lint`. The published suite has those that Spark itself packs.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use super::{Explained, explain};
use crate::support::{Jar, Project};

/// Spark writes the event's name first.
fn event(name: &str, fields: Value) -> String {
    format!("{{\"Event\":\"{name}\",{}\n", &fields.to_string()[1..])
}

fn node(name: &str, children: &[Value]) -> Value {
    json!({"nodeName": name, "children": children})
}

fn plan(name: &str, root: Value) -> String {
    event(
        &format!("org.apache.spark.sql.execution.ui.SparkListenerSQL{name}"),
        json!({"executionId": 0, "sparkPlanInfo": root}),
    )
}

fn opening(spark: &str, mut settings: Value) -> String {
    settings["spark.plugins"] = "com.nvidia.spark.SQLPlugin".into();
    settings["spark.master"] = "local[2]".into();
    let class_path = json!({"/opt/spark/jars/rapids-4-spark_2.13-26.08.1.jar": "System Classpath"});
    event("SparkListenerLogStart", json!({"Spark Version": spark}))
        + &event(
            "SparkListenerEnvironmentUpdate",
            json!({"Spark Properties": settings, "Classpath Entries": class_path}),
        )
}

/// Its one query ends with three operators on the GPU and one on the CPU.
fn events() -> Vec<String> {
    let exchange =
        node("GpuColumnarExchange", &[node("GpuRowToColumnar", &[node("Scan csv db.t", &[])])]);
    let reused = node("ReusedExchange", std::slice::from_ref(&exchange));
    let join = node("GpuShuffledHashJoin", &[node("ShuffleQueryStage", &[exchange]), reused]);
    vec![
        opening("4.1.1", json!({"spark.rapids.sql.enable": "true"})),
        plan("ExecutionStart", node("AdaptiveSparkPlan", &[node("SortMergeJoin", &[])])),
        plan(
            "AdaptiveExecutionUpdate",
            node("AdaptiveSparkPlan", &[node("Execute GpuInsert", &[join])]),
        ),
        event("SparkListenerJobEnd", json!({"Job Result": {"Result": "JobSucceeded"}})),
        event("SparkListenerApplicationEnd", json!({"Timestamp": 1})),
    ]
}

fn zstd(text: &str) -> Vec<u8> {
    compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)
}

fn lz4(text: &str) -> Vec<u8> {
    let block = lz4_flex::block::compress(text.as_bytes());
    let lengths = [block.len(), text.len(), 0].map(|it| (it as u32).to_le_bytes()).concat();
    [&b"LZ4Block\x25"[..], &lengths, &block].concat()
}

fn snappy(text: &str) -> Vec<u8> {
    let block = snap::raw::Encoder::new().compress_vec(text.as_bytes()).unwrap();
    [&b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01"[..], &(block.len() as u32).to_be_bytes(), &block].concat()
}

#[test]
fn an_event_log_reads_the_same_however_it_is_packed() {
    let (project, events) = (Project::new(), events());
    let packed =
        |codec: fn(&str) -> Vec<u8>| events.iter().flat_map(|it| codec(it)).collect::<Vec<_>>();
    project.write("app", events.concat());
    project.write("app.zstd", packed(zstd));
    project.write("app.lz4.inprogress", packed(lz4));
    project.write("app.snappy", packed(snappy));
    let mut download = Jar::new();
    for (part, event) in (7..).zip(&events) {
        let name = format!("eventlog_v2_app/events_{part}_app.zstd");
        project.write(&name, zstd(event));
        download = download.file(&name, zstd(event));
    }
    project.write("eventlog_v2_app/appstatus_app", "");
    project.jar("eventLogs-app.zip", download);
    for name in [
        "app",
        "app.zstd",
        "app.lz4.inprogress",
        "app.snappy",
        "eventlog_v2_app",
        "eventLogs-app.zip",
    ] {
        let explained = Explained::of(project.run(&["explain", "--format", "json", name]));
        let usage = &explained.assert_causes(&[]).json["event_log"];
        assert_eq!(
            usage["on_gpu"],
            json!({"Execute GpuInsert": 1, "GpuColumnarExchange": 1, "GpuShuffledHashJoin": 1}),
            "{name}"
        );
        assert_eq!(usage["on_cpu"], json!({"Scan csv": 1}), "{name}");
        project.run(&["explain", name]).assert_stdout(&[
            "26.08.1, loaded",
            "finished",
            "3 of 4 operators",
            "75%",
        ]);
        let report = project.report(&["lint", name]);
        let finding = report.assert_rules(&["unknown-setting"]).finding("unknown-setting");
        assert_eq!((finding.line, &finding.fix), (Some(2), &None), "{name}");
    }
}

#[test]
fn an_event_log_reads_the_same_below_what_its_copier_said() {
    let project = Project::new();
    for before in ["\n", "WARN util.NativeCodeLoader: Unable to load native-hadoop library\n"] {
        project.write("app", before.to_owned() + &events().concat());
        project.run(&["explain", "app"]).assert_stdout(&["4.1.1", "3 of 4 operators"]);
        let report = project.report(&["lint", "app"]);
        let finding = report.assert_rules(&["unknown-setting"]).finding("unknown-setting");
        assert_eq!(finding.line, Some(3));
    }
    let own_json = "starting\n{\"Event\":\"login\"}\n";
    assert_eq!(explain(own_json).json["event_log"], Value::Null);
}

#[test]
fn an_unfinished_log_is_read_as_far_as_it_goes() {
    let events = events();
    let cut = explain(&(events[..2].concat() + &events[2][..150])).json;
    assert_eq!(
        json!([
            cut["event_log"]["on_cpu"],
            cut["event_log"]["unreadable_events"],
            cut["summary"]["ending"]
        ]),
        json!([{"SortMergeJoin": 1}, 1, "unknown"])
    );
    let packed = [zstd(&events[..3].concat()), zstd(&events[3])[..20].to_vec()].concat();
    Project::new()
        .run_with_input(&["explain"], packed)
        .assert_stdout(&["3 of 4"])
        .assert_stderr(&["to its end"]);
}

#[test]
fn a_plan_may_be_deep_but_not_endless() {
    let nested = |depth| {
        let root = format!(
            "{}{}",
            r#"{"nodeName":"Union","children":["#.repeat(depth),
            "]}".repeat(depth)
        );
        explain(&plan("ExecutionStart", json!("ROOT")).replace("\"ROOT\"", &root)).json["event_log"]
            .take()
    };
    assert_eq!(nested(300)["on_cpu"]["Union"], 300);
    assert_eq!(nested(200_000)["unreadable_events"], 1);
}

#[test]
fn lost_executors_are_grouped_by_reason_and_judged() {
    let lose = |id: &str, why: &str| {
        event(
            "SparkListenerExecutorAdded",
            json!({"Executor ID": id, "Executor Info": {"Host": format!("gpu-{id}")}}),
        ) + &event(
            "SparkListenerExecutorRemoved",
            json!({"Executor ID": id, "Removed Reason": why}),
        )
    };
    let killed = "Container killed by YARN for exceeding physical memory limits.";
    let explained = explain(
        &[lose("1", killed), lose("2", killed), lose("3", "Executor killed by driver.")].concat(),
    );
    explained.assert_causes(&["pinned-pool-exceeds-overhead"]);
    assert_eq!(explained.json["event_log"]["lost_executors"], json!({killed: 2}));
    assert_eq!(explained.first()["hosts"], json!(["gpu-1", "gpu-2"]));
}

#[test]
fn a_trial_is_called_one_and_the_plugins_own_settings_are_not_the_users() {
    let settings = json!({
        "spark.rapids.sql.mode": "explainOnly",
        "spark.rapids.driver.user.timezone": "Z",
        "spark.shuffle.manager": "com.nvidia.spark.rapids.spark411.RapidsShuffleManager",
        "spark.sql.extensions": "com.nvidia.spark.rapids.SQLExecPlugin,com.nvidia.spark.udf.Plugin",
    });
    let project = Project::new();
    project.write("app", opening("4.1.1", settings) + &events()[1]);
    assert!(
        !project.run(&["explain", "app"]).assert_stdout(&["only a trial"]).stdout.contains('%')
    );
    let report = project.report(&["lint", "app"]);
    let kept: Vec<_> =
        report.assert_clean().launches()[0]["settings"].as_object().unwrap().keys().collect();
    assert_eq!(kept, ["spark.master", "spark.plugins", "spark.rapids.sql.mode"]);
}

#[test]
fn the_reason_for_a_lost_executor_is_masked_where_it_is_a_key() {
    let removal = json!({"Executor ID": "1", "Removed Reason": "no https://me:hunter2@repo/a.jar"});
    let log = opening("3.5.5", json!({})) + &event("SparkListenerExecutorRemoved", removal);
    let lost = &explain(&log).json["event_log"]["lost_executors"];
    assert_eq!(*lost, json!({"no https://me:***@repo/a.jar": 1}));
}
