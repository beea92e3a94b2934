//! Mistakes that only the source shows. Bash itself confirms the harm and the cure.

use super::{bash, lines};
use crate::support::Project;

const MEANT: [&str; 5] = ["--master", "local", "--conf", "spark.app.id=a b", "job.py"];
const CLEAN: &str =
    "spark-submit \\\n  --master local \\\n  --conf \"spark.app.id=a b\" \\\n  job.py\n";

/// Checks that the script has this one error, that we report what bash passes, and that bash
/// passes what was meant once it is fixed. Gives the fixed script.
#[track_caller]
fn fixed(script: &str, rule: &str, line: usize) -> String {
    let project = Project::with_spark("3.5.1");
    let report = project.lint(script);
    assert_eq!(report.assert_error(rule).finding(rule).line, Some(line), "{report}");
    let real = bash::launches(&project, "submit.sh", &[]);
    assert_ne!(real, [MEANT]);
    if !real.is_empty() {
        assert_eq!(bash::predicted(&report), real);
    }
    let fixed = project.assert_fixes(script, rule);
    assert_eq!(bash::launches(&project, "submit.sh", &[]), [MEANT], "{fixed}");
    fixed
}

fn with(from: &str, to: &str) -> String {
    assert!(CLEAN.contains(from));
    CLEAN.replace(from, to)
}

#[track_caller]
fn quiet(script: &str) {
    let project = Project::with_spark("3.5.1");
    project.lint(script).assert_clean();
    bash::assert_agrees(&project, script, &[]);
}

#[test]
fn a_blank_after_a_backslash() {
    let rule = "blank-after-backslash";
    assert_eq!(fixed(&with("local \\", "local \\ "), rule, 2), CLEAN);
    assert_eq!(fixed(&with("b\" \\", "b\" \\\t "), rule, 3), CLEAN);
    assert_eq!(fixed(&with("\\\n", "\\  \n"), rule, 1), CLEAN);
    fixed(&with("b\" \\\n  ", "b\" \\ \n"), rule, 3);
    fixed(&with("\\\n ", "\\"), rule, 1);
}

#[test]
fn a_blank_after_a_backslash_in_an_array_or_a_string() {
    let (rule, rest) = ("blank-after-backslash", "--conf 'spark.app.id=a b' job.py\n");
    fixed(&format!("o=( \\ \n  --master local)\nspark-submit \"${{o[@]}}\" {rest}"), rule, 1);
    fixed(&format!("o=\" \\ \n  --master local\"\nspark-submit $o {rest}"), rule, 1);
}

#[test]
fn a_comment_after_a_backslash_moves_above_the_command() {
    for comment in ["\\ # one core", "\\# one core"] {
        let script = with("local \\", &format!("local {comment}"));
        assert_eq!(fixed(&script, "blank-after-backslash", 2), format!("# one core\n{CLEAN}"));
    }
}

#[test]
fn a_missing_backslash() {
    let rule = "missing-backslash";
    assert_eq!(fixed(&with("local \\", "local"), rule, 2), CLEAN);
    assert_eq!(fixed(&with("b\" \\", "b\""), rule, 3), CLEAN);
    assert_eq!(fixed(&with("local \\\n", "local \\\n\n"), rule, 2), CLEAN);
    fixed(&with("spark-submit \\", "run() { spark-submit \"$@\"; }\nrun"), rule, 2);
}

#[test]
fn a_command_that_lost_every_backslash_gets_one_diagnostic() {
    assert_eq!(fixed(&with(" \\", ""), "missing-backslash", 1), CLEAN);
    fixed(&with(" \\\n  ", "\n"), "missing-backslash", 1);
    fixed(&with(" \\\n  ", "\n\n"), "missing-backslash", 1);
}

#[test]
fn comments_inside_a_continued_command() {
    let script = with("  --conf", "  # --verbose \\\n  # why\n  --conf");
    assert_eq!(fixed(&script, "comment-in-command", 3), format!("# --verbose \\\n# why\n{CLEAN}"));
    fixed(&with("  job.py", "# the job\njob.py"), "comment-in-command", 4);
    fixed(&with("local \\", "local # one core \\"), "comment-in-command", 2);
}

#[test]
fn line_breaks_that_harm_no_launch_are_left_alone() {
    quiet(&format!("echo a \\ \n  --b\nls\n  --color\n{CLEAN}"));
    quiet(&with("job.py\n", "job.py \\\n  # --verbose\n\necho done\n"));
    quiet(&with("job.py\n", "job.py \\\n\n./report.py\n"));
    quiet(&format!("{CLEAN}  ./report.py\npyspark --master local\n./report.py\n"));
    quiet("o=(\n  --master local # \\ \n  # --verbose\n)\nspark-submit \"${o[@]}\" job.py\n");
    quiet("spark-submit --master local `# why` \\\n  job.py a\\ b\n");
    quiet("spark-submit --master local job.py <<END\n--not an option \\ \n$ ls\nEND\n");
}

#[test]
fn windows_line_ends() {
    let script = format!("#!/bin/bash\nif true; then\n{CLEAN}fi\n");
    assert_eq!(fixed(&script.replace('\n', "\r\n"), "crlf-line-ends", 1), script);
    assert_eq!(fixed(&with("\n", "\r\n"), "crlf-line-ends", 1), CLEAN);
    quiet(&format!("# from Windows\r\n{CLEAN}"));
}

#[test]
fn windows_line_ends_in_a_sourced_file() {
    let project = Project::with_spark("3.5.1");
    project.write("env.sh", "MODE=local\r\n");
    let report = project.lint(". ./env.sh\nspark-submit --master $MODE job.py\n");
    let finding = report.assert_error("crlf-line-ends").finding("crlf-line-ends");
    assert_eq!(finding.file.as_deref(), Some("env.sh"));
}

#[test]
fn curly_quotes() {
    for quoted in ["“spark.app.id=a b”", "“spark.app.id=a b\"", "\"spark.app.id=a b”"] {
        assert_eq!(fixed(&with("\"spark.app.id=a b\"", quoted), "curly-quotes", 3), CLEAN);
    }
    fixed(&with("\"spark.app.id=a b\"", "spark.app.id=‘a b’"), "curly-quotes", 3);
    fixed(&format!("M=“local”\n{}", with("local", "$M")), "curly-quotes", 1);
    quiet("echo “hi”\n# “a”\nspark-submit --master local job.py “b” it’s “c d”\n");
    quiet("spark-submit --master local --name “n” --conf \"spark.app.id=“a”\" job.py\n");
}

#[test]
fn non_breaking_spaces() {
    assert_eq!(fixed(&with("--master ", "--master\u{a0}"), "non-breaking-space", 2), CLEAN);
    assert_eq!(fixed(&with("  ", "\u{a0}\u{a0}"), "non-breaking-space", 2), CLEAN);
    assert_eq!(fixed(&with("local", "local\u{200b}"), "non-breaking-space", 2), CLEAN);
    quiet("echo a\u{a0}b\nspark-submit --master local --name 'a\u{a0}b' job.py x c\u{a0}d\n");
}

#[test]
fn pasted_prompts() {
    for prompt in ["$", "me@host:~/jobs$", "[me@host jobs]$", "root@host:~#"] {
        assert_eq!(fixed(&format!("{prompt} {CLEAN}"), "pasted-prompt", 1), CLEAN);
    }
    let session = with("local", "$M").replace("\n ", "\n>");
    fixed(&format!("$ export M=local\n$ {session}"), "pasted-prompt", 1);
    quiet(&format!("echo 'run it:\n$ ./submit.sh'\n{CLEAN}"));
}

#[test]
fn a_placeholder_that_was_never_filled_in() {
    let project = Project::with_spark("3.5.1");
    project.lint(&with("local", "<master url>")).assert_error("unfilled-placeholder");
    assert!(bash::launches(&project, "submit.sh", &[]).is_empty());
    quiet("spark-shell --master local --name '<none>' <job.py> log # --jars <jar>\n");
}

#[test]
fn what_a_document_leaves_out_is_no_mistake() {
    let project = Project::new();
    let python = "```\nfrom pyspark import SparkConf\nconf = SparkConf()\n```\n";
    let launch =
        "```\nspark-submit --master spark://<host>:7077 \\\n  ...\n  --name x job.py\n```\n";
    project.write("README.md", format!("{python}{launch}").replace('\n', "\r\n"));
    let report = project.report(&["lint", "README.md"]);
    assert_eq!(lines(report.assert_clean()), ["--master ? ? --name x job.py"]);
}

#[test]
fn a_byte_order_mark_matters_only_before_a_command() {
    let project = Project::with_spark("3.5.1");
    project.lint(&format!("\u{feff}{CLEAN}")).assert_error("byte-order-mark");
    assert!(bash::launches(&project, "submit.sh", &[]).is_empty());
    quiet(&format!("\u{feff}#!/bin/bash\n{CLEAN}"));
}

#[test]
fn the_launch_that_was_meant_is_checked() {
    let script = with("local \\", "local").replace("job.py", "absent.py");
    let report = Project::with_spark("3.5.1").lint(&script);
    assert_eq!(report.errors().len(), 2, "{report}");
    report.assert_mentions(&["absent.py"]);
}

#[test]
fn a_syntax_error_leaves_the_rest_checked() {
    let project = Project::with_spark("3.5.1");
    for (script, line) in [
        (format!("if true; then\n{CLEAN}"), 1),
        (format!("echo it's\n{CLEAN}"), 1),
        (format!("done\n{CLEAN}"), 1),
        (format!("echo a (b)\n{CLEAN}"), 1),
    ] {
        let report = project.lint(&script);
        let finding = report.assert_error("shell-syntax").finding("shell-syntax");
        assert_eq!(finding.line, Some(line), "{script}");
        assert_eq!(lines(&report), [MEANT.join(" ")]);
    }
    // Bash has run the launch by the time that it meets these.
    project.lint(&format!("{CLEAN}echo 'open\n")).assert_clean();
    project.lint(&format!("#!/bin/zsh\nfor x (a b) echo $x\n{CLEAN}")).assert_clean();
}

#[test]
fn only_the_extension_or_the_first_line_names_another_shell() {
    let (project, script) = (Project::new(), format!("for x (a b) echo $x\n{CLEAN}"));
    project.write("workshop/run.sh", &script);
    project.write("workshop/run.zsh", &script);
    project.report(&["lint", "workshop/run.sh"]).assert_error("shell-syntax");
    project.report(&["lint", "workshop/run.zsh"]).assert_clean();
}
