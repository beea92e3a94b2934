//! Help, usage errors, colour and closed streams.

use std::fs::File;
use std::process::Stdio;

use super::{CLEAN, FATAL, FATAL_RULE, launch, spark, words};
use crate::support::{Project, Run};

#[test]
fn a_mistyped_command_gets_a_suggestion_and_launches_nothing() {
    let project = spark();
    project.run(&["lnit", "submit.sh"]).assert_code(2).assert_stderr(&["'lnit'", "'lint'"]);
    project.run(&words("--format json lint")).assert_code(2).assert_stderr(&["after the command"]);
    project.run(&words("spark-submit job.py")).assert_code(2).assert_stderr(&["leave it out"]);
    project.run(&["lint", "--"]).assert_code(2).assert_stderr(&["must be followed"]);
    project.run(&[]).assert_code(2).assert_stderr(&["Usage:", "Examples:"]);
    assert_eq!(project.launched(), None);
}

#[test]
fn every_command_has_help_with_examples() {
    let project = Project::new();
    project.run(&["--version"]).assert_code(0).assert_stdout(&[env!("CARGO_PKG_VERSION")]);
    project.run(&["--help"]).assert_code(0).assert_stdout(&["RAPIDS_SUBMIT", "Exit status"]);
    for command in words("lint generate which inspect doctor explain rules completions") {
        let example = format!("rapids-submit {command} ");
        project.run(&[command, "--help"]).assert_code(0).assert_stdout(&["Examples:", &example]);
    }
}

#[test]
fn a_bad_option_value_is_named() {
    let project = spark();
    project.write("submit.sh", CLEAN);
    for (option, cause) in [
        ("--spark-home nowhere", "no such folder"),
        ("--cwd job.py", "no such folder"),
        ("--spark-version latest", "such as 3.5.1"),
        ("--env NAME", "NAME=VALUE"),
        ("--env-file absent.env", "cannot read absent.env"),
        ("--profile absent.json", "absent.json"),
        ("--format xml", "sarif"),
        ("--stirct", "--strict"),
    ] {
        project
            .run(&words(&format!("lint submit.sh {option}")))
            .assert_code(2)
            .assert_stderr(&[cause]);
    }
}

#[test]
fn spark_options_need_no_dashes_and_end_at_the_application() {
    let expected = words("--name --strict --master=local job.py --format csv --fix");
    let line =
        "lint --name --strict --format json --master=local --gpus 1 job.py --format csv --fix";
    let run = spark().run(&words(line));
    assert_eq!(run.json()["launches"][0]["argv"], serde_json::json!(expected));
    let run = spark().run(&words("lint --master local job.py --format csv --format json"));
    assert_eq!(
        run.assert_stderr(&["`--format` follows the application"]).stderr.lines().count(),
        1
    );
}

#[test]
fn an_argument_list_may_start_with_its_launcher() {
    for line in ["lint -- pyspark --master local", "lint pyspark --master local"] {
        let report = spark().report(&words(line));
        assert_eq!(report.launches()[0]["program"], "pyspark");
        assert_eq!(report.argv(), ["--master", "local"]);
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let project = spark();
    project.write("submit.sh", launch(FATAL));
    let is_coloured = |env: &[(&str, &str)]| {
        Run::of(project.command().arg("lint").envs(env.iter().copied())).stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[("TERM", "xterm")]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_stdout_keeps_the_status_and_says_nothing() {
    let project = spark();
    project.write("submit.sh", launch(FATAL));
    for (line, code) in [
        ("lint", 1),
        ("lint --format sarif", 1),
        ("rules", 0),
        ("completions zsh", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command().args(words(line)).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (code, ""), "{line}");
    }
}

#[test]
fn a_full_disk_is_trouble() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    Run::of(spark().command().arg("rules").stdout(full))
        .assert_code(2)
        .assert_stderr(&["No space"]);
}

#[test]
fn bash_completes_our_options() {
    let project = Project::new();
    let script = project.run(&["completions", "bash"]).stdout
        + r#"function=$(complete -p rapids-submit | sed 's/.*-F \([^ ]*\).*/\1/')
        COMP_WORDS=(rapids-submit lint --unsa) COMP_CWORD=2
        $function rapids-submit --unsa lint; echo "${COMPREPLY[@]}""#;
    project.write("complete.bash", script);
    let run = Run::of(project.command_for("bash").arg("complete.bash").stdin(Stdio::null()));
    assert_eq!(run.stdout, "--unsafe-fixes\n", "{run}");
}

#[test]
fn rules_lists_and_documents() {
    let project = Project::new();
    project.run(&["rules"]).assert_code(0).assert_stdout(&["Input files", FATAL_RULE]);
    project.run(&["rules", "unused-ignore"]).assert_stdout(&["(warning)", "silences nothing"]);
    project.run(&["rules", "unsued-ignore"]).assert_code(2).assert_stderr(&["`unused-ignore`?"]);
}

#[test]
fn an_option_before_the_command_is_pointed_out() {
    for option in [["--format", "json"], ["--spark-version", "3.5.5"]] {
        let run = Project::new().run(&[&option[..], &["lint", "a.sh"]].concat());
        run.assert_code(2).assert_stderr(&["options go after the command"]);
    }
}
