//! `RAPIDS_SUBMIT`, and what passes straight through.

use super::{ADDED, assert_fixed_once, assert_launched, link, submit};
use crate::commands::{
    FATAL, FATAL_RULE, FIXABLE_RULE, MISSPELT, MISSPELT_RULE, fixable, spark, words,
};
use crate::support::Run;

#[test]
fn a_good_launch_is_silent_and_unchanged() {
    for mode in ["", "fix", "warn", "strict", "off"] {
        let project = spark();
        let run = submit(&project, mode, "--master local --jars hdfs:///a.jar job.py --gpus 2");
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
        assert_launched(
            &project,
            "spark-submit --master local --jars hdfs:///a.jar job.py --gpus 2",
        );
    }
}

#[test]
fn fix_and_strict_correct_the_launch_and_say_so() {
    for mode in ["", "fix", "STRICT"] {
        let (project, options) = fixable();
        let run = submit(&project, mode, &format!("{options} job.py --rows 1"));
        assert_fixed_once(&project, run.assert_stderr(&[FIXABLE_RULE]), "spark-submit");
        assert!(project.launched().unwrap().join(" ").ends_with(" job.py --rows 1"));
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn warn_and_off_change_nothing() {
    for (mode, reports) in [("warn", true), ("off", false), ("sctrit", true)] {
        let (project, options) = fixable();
        let run = submit(&project, mode, &format!("{options} job.py"));
        assert_eq!(run.assert_code(0).stderr.contains(FIXABLE_RULE), reports, "{run}");
        assert_eq!(run.stderr.contains("is not fix, warn"), mode == "sctrit", "{run}");
        assert_launched(&project, &format!("spark-submit {options} job.py"));
    }
}

#[test]
fn only_strict_stops_and_only_for_an_error() {
    let project = spark();
    submit(&project, "strict", &format!("{FATAL} job.py"))
        .assert_code(1)
        .assert_stderr(&[FATAL_RULE]);
    assert_eq!(project.launched(), None);
    submit(&project, "fix", &format!("{FATAL} job.py")).assert_code(0).assert_stderr(&[FATAL_RULE]);
    assert_launched(&project, &format!("spark-submit {FATAL} job.py"));
    let line = format!("{MISSPELT} job.py");
    submit(&project, "strict", &line).assert_code(0).assert_stderr(&[MISSPELT_RULE]);

    project.write("rapids-submit.toml", format!("rules.{FATAL_RULE} = 'off'"));
    assert_eq!(submit(&project, "strict", &format!("{FATAL} job.py")).assert_code(0).stderr, "");
}

#[test]
fn print_gives_a_command_that_bash_runs() {
    let (project, options) = fixable();
    let awkward = ["job.py", "two words", "it's", "$(touch x)", "a\nb", ""];
    let run = Run::of(
        project.command().args(words(&options)).args(awkward).env("RAPIDS_SUBMIT", "print"),
    );
    run.assert_code(0).assert_stdout(&[ADDED]);
    submit(&project, "print", "--kill driver-1").assert_stdout(&["spark-submit --kill driver-1\n"]);
    assert_eq!(project.launched(), None);
    Run::of(project.command_for("bash").args(["-c", &run.stdout])).assert_code(0);
    assert!(project.launched().unwrap().ends_with(&awkward.map(String::from)));
}

#[test]
fn other_actions_and_unknown_options_pass_straight_through() {
    let (project, options) = fixable();
    let wrapper = link(&project, "bin/spark-submit");
    let with_options =
        ["--kill d-1", "--status=d-1", "--help", "--vendor-flag x job.py", "--gpus 1 job.py"];
    let lines = with_options.map(|line| format!("{options} {line}"));
    for line in
        lines.iter().map(String::as_str).chain(["", "--version", "-h", "run-example SparkPi"])
    {
        let run =
            Run::of(project.command_for(&wrapper).args(words(line)).env("RAPIDS_SUBMIT", "strict"));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{line}");
        assert_launched(&project, &format!("spark-submit {line}"));
    }
}

#[test]
fn each_shell_is_corrected_and_keeps_its_own_options() {
    for (name, own) in [("spark-shell", "-i job.py"), ("pyspark", ""), ("spark-sql", "-e select")] {
        for (before, after) in [("", own), (own, "")] {
            let (project, options) = fixable();
            let wrapper = link(&project, format!("bin/{name}"));
            let line = format!("{before} {options} {after}");
            let run = Run::of(project.command_for(wrapper).args(words(&line)));
            assert_fixed_once(&project, &run, name);
            assert!(project.launched().unwrap().join(" ").contains(own));
        }
    }
}

#[test]
fn our_own_flags_do_not_reach_spark() {
    let project = spark().without_env("SPARK_HOME").env("PATH", "/usr/bin:/bin");
    let home = project.spark_home().display().to_string();
    submit(&project, "", &format!("--spark-home {home} --master local --gpu T4 job.py"))
        .assert_code(0);
    assert_launched(&project, "spark-submit --master local job.py");
    submit(&project, "", "--gpus many job.py").assert_code(2).assert_stderr(&["--gpus"]);
}
