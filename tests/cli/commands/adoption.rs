//! What an old repository and an editor need: baselines, short lines and piped text.

use crate::support::{Project, Run};

const OLD: &str = "spark-submit --conf spark.rapids.sql.enabled=yes --conf spark.db.password=hunter2\\ \n  job.py\n";
const BAD: &str = "spark-submit --master local --executor-memory 4x job.py\n";
const TYPO: &str = "spark-submit --conf spark.executor.memorry=4g job.py\n";

#[test]
fn a_baseline_accepts_old_findings_wherever_they_move_and_no_new_one() {
    let project = Project::new();
    project.write("jobs/a.sh", [OLD, BAD].concat());
    project.run(&["lint", "."]).assert_code(1);
    project.run(&["lint", "--write-baseline", "accepted.json"]).assert_code(0);
    assert!(!project.read("accepted.json").contains("hunter2"));
    project.write("jobs/a.sh", ["# moved\n\n  ", BAD, OLD].concat());
    project
        .run(&["lint", "--baseline", "accepted.json"])
        .assert_code(0)
        .assert_stderr(&["The baseline accepts"]);

    project.write("rapids-submit.toml", "baseline = 'accepted.json'\n");
    let mut elsewhere = project.command();
    assert!(
        elsewhere
            .current_dir(project.path("jobs"))
            .args(["lint", "a.sh"])
            .output()
            .unwrap()
            .status
            .success()
    );
    project.write("jobs/a.sh", [BAD, OLD, BAD].concat());
    project.report(&["lint"]).assert_error("invalid-value");
}

#[test]
fn a_baseline_of_format_1_opens_and_hides_nothing_graver() {
    let project = Project::new();
    project.write("a.sh", BAD);
    for (severity, code) in [("error", 0), ("warning", 1)] {
        let finding = format!(
            r#"{{"file": "a.sh", "rule": "invalid-value", "text": "4x", "severity": "{severity}"}}"#
        );
        project
            .write("b.json", format!("\u{feff}{{\"baseline\": 1,\r\n\"findings\": [{finding}]}}"));
        project.run(&["lint", "a.sh", "--baseline", "b.json"]).assert_code(code);
    }
}

#[test]
fn what_is_no_baseline_is_neither_used_nor_replaced() {
    let project = Project::new();
    project.write("a.sh", BAD);
    project.write("newer.json", r#"{"baseline": 2, "findings": 7}"#);
    Run::of(project.command_for("mkfifo").arg("pipe")).assert_code(0);
    for (flag, file, why) in [
        ("--baseline", "absent.json", "No such file"),
        ("--baseline", "newer.json", "newer rapids-submit"),
        ("--write-baseline", "a.sh", "is not a baseline"),
        ("--write-baseline", "pipe", "not a regular file"),
    ] {
        project.run(&["lint", "a.sh", flag, file]).assert_code(2).assert_stderr(&[why]);
    }
    assert_eq!(project.read("a.sh"), BAD);
}

#[test]
fn concise_lines_have_the_errors_first() {
    let project = Project::new();
    project.write("a.sh", TYPO);
    project.write("b.sh", BAD);
    let run = project.run(&["lint", "--format", "concise"]);
    let openings: Vec<_> = run
        .assert_code(1)
        .stdout
        .lines()
        .filter_map(|line| line.split_inclusive(']').next())
        .collect();
    assert_eq!(
        openings,
        ["b.sh:1:47: error[invalid-value]", "a.sh:1:21: warning[unknown-setting]"]
    );
}

#[test]
fn piped_text_takes_its_kind_config_and_neighbours_from_its_name_and_is_never_written() {
    let project = Project::new();
    project.write("jobs/env.sh", "MEMORY=4x\n");
    project.write("jobs/a.sh", "on disk");
    project.write("jobs/rapids-submit.toml", "[rules]\nunknown-setting = 'error'\n");
    let lint = |name, flag, text: &str| {
        project.run_with_input(&["lint", "--stdin-filename", name, flag], text)
    };
    let sourcing =
        "source \"$(dirname \"$0\")/env.sh\"\nspark-submit --executor-memory $MEMORY job.py\n";
    lint("jobs/a.sh", "--format=concise", sourcing)
        .assert_stdout(&["jobs/env.sh:1:8: error[invalid-value]"]);
    lint("jobs/new.md", "--format=concise", &format!("Run it:\n\n```sh\n{TYPO}```\n"))
        .assert_stdout(&["jobs/new.md:4:21: error[unknown-setting]"]);
    assert_eq!(
        lint("jobs/a.sh", "--fix", "spark-submit \\ \n  job.py\n").stdout,
        "spark-submit \\\n  job.py\n"
    );
    assert_eq!(project.read("jobs/a.sh"), "on disk");
}

#[test]
fn a_shared_finding_counts_its_launches_and_a_reason_is_said_once() {
    let project = Project::new();
    project.write("env.sh", "MEMORY=4x\n");
    for name in ["a", "b", "c"] {
        project.write(format!("{name}.sh"), format!("source ./env.sh\nspark-submit --executor-memory $MEMORY --jars hdfs:///{name}.jar job.py\n"));
    }
    let run = project.run(&["lint"]);
    run.assert_stdout(&["it reaches 3 launches", "hdfs:///a.jar; hdfs:///b.jar; hdfs:///c.jar: "]);
    assert_eq!(run.stdout.matches("remote file system").count(), 1, "{run}");
}

#[test]
fn every_line_of_the_wrappers_is_marked() {
    let run = Project::with_spark("3.5.1").run(&[
        "--master",
        "local",
        "--executor-memory",
        "4x",
        "job.py",
    ]);
    assert!(
        run.stderr.lines().count() > 4
            && run.stderr.lines().all(|line| line.starts_with("rapids-submit: ")),
        "{run}"
    );
}

#[test]
fn a_baseline_is_not_taken_for_a_launch_that_was_not_read() {
    let project = Project::new();
    project.write("a.sh", "spark-submit --conf spark.rapids.sql.enabeld=true job.py\n");
    project.run(&["lint", "--write-baseline", "accepted.json"]).assert_code(0);
    assert!(project.read("accepted.json").contains("spark.rapids."));
    let run = project.run(&["lint", "--baseline", "accepted.json"]);
    assert!(!run.stdout.contains("accepted.json"), "{run}");
}
