//! How `--fix` and `--diff` report. What they edit is tested under `fixes`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{FIXABLE_RULE, MISSPELT_RULE, fixable, launch, words};
use crate::support::Run;

#[test]
fn fix_says_what_it_did_and_reports_what_remains() {
    let (project, options) = fixable();
    let script = launch(&format!("{options} --conf spark.rapids.nonsense=1"));
    let report = project.lint_with(&script, &["--fix"]);
    report.assert_warning(MISSPELT_RULE);
    report.run.assert_code(0).assert_stderr(&[&format!("fixed[{FIXABLE_RULE}]: submit.sh:1: ")]);
    assert_eq!(report.json["fixed"][0]["rule"], FIXABLE_RULE);
    assert!(report.argv().iter().any(|word| word.starts_with("spark.executor.extraClassPath=")));
}

#[test]
fn the_diff_is_a_patch_that_gives_what_fix_writes() {
    let (project, options) = fixable();
    let script = [b"\xef\xbb\xbf# caf\xe9\n", launch(&options).trim_end().as_bytes()].concat();
    let path = project.write("my jobs/submit.sh", &script);
    let diff = project.command().args(["lint", "--diff"]).output().unwrap();
    assert_eq!((diff.status.code(), fs::read(&path).unwrap()), (Some(1), script.clone()));

    project.write("fix.patch", diff.stdout);
    Run::of(project.command_for("git").args(words("apply -p0 fix.patch"))).assert_code(0);
    let patched = fs::read(&path).unwrap();
    project.write(&path, &script);
    project.run(&["lint", "--fix"]).assert_code(0);
    assert_eq!(fs::read(&path).unwrap(), patched);
    assert_eq!(project.run(&["lint", "--diff"]).assert_code(0).stdout, "");
}

#[test]
fn a_file_that_two_scripts_share_is_edited_once() {
    let (project, options) = fixable();
    project.write("job.properties", "spark.executor.extraClassPath /opt/site.jar\n");
    for name in ["a.sh", "b.sh"] {
        project.write(name, launch(&format!("--properties-file job.properties {options}")));
    }
    let diff = project.run(&words("lint --diff a.sh b.sh"));
    assert_eq!(diff.stdout.matches("+++ job.properties").count(), 1, "{diff}");
    project.run(&words("lint --fix a.sh b.sh")).assert_code(0);
    assert_eq!(project.read("job.properties").matches("rapids-4-spark").count(), 1);
}

#[test]
fn fixed_standard_input_goes_to_stdout() {
    let (project, options) = fixable();
    let run =
        project.run_with_input(&words("lint --fix -"), format!("# top\n{}", launch(&options)));
    assert!(run.assert_code(0).stdout.starts_with("# top\nspark-submit"), "{run}");
    project.lint(&run.stdout).assert_clean();
}

#[test]
fn a_failed_write_is_trouble_and_the_finding_stands() {
    let (project, options) = fixable();
    let path = project.write("submit.sh", launch(&options));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    let run = project.run(&["lint", "--fix"]);
    run.assert_code(2).assert_stderr(&["cannot write submit.sh"]).assert_stdout(&[FIXABLE_RULE]);
    assert_eq!(project.read("submit.sh"), launch(&options));
}

#[test]
fn an_argument_list_has_nothing_to_edit() {
    fixable().0.run(&words("lint --fix -- job.py")).assert_code(2).assert_stderr(&["generate"]);
}

#[test]
fn a_diff_beside_fix_leaves_standard_input_alone() {
    let (project, options) = fixable();
    project.write("submit.sh", launch(&options));
    let both = project.run_with_input(&words("lint --fix --diff submit.sh"), "not ours\n");
    assert_eq!(both.stdout, project.run(&words("lint --diff submit.sh")).stdout);
    both.assert_stdout(&["+++ submit.sh"]);
}

#[test]
fn piped_text_comes_back_fixed_beside_a_json_report() {
    let (project, options) = fixable();
    for command in ["lint - --fix --format json", "generate - --fix --format json"] {
        let run = project.run_with_input(&words(command), launch(&options));
        assert!(run.stdout.starts_with("spark-submit "), "{run}");
        run.assert_stdout(&["extraClassPath="]).assert_stderr(&["\"fixed\": ["]);
    }
}
