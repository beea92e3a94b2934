//! PySpark programs. `tests/real_spark/pyspark` holds the same model against Python and Spark.

use super::{ON, TYPO, lint, setting};
use crate::support::{PLUGIN_ON, Project, Report};

const IMPORTS: &str = "import os\nfrom pathlib import Path\nfrom pyspark import SparkConf, SparkContext\n\
                       from pyspark.sql import SparkSession\n";

fn program(project: &Project, code: &str) -> Report {
    lint(project, "job.py", format!("{IMPORTS}{code}\n"))
}

/// The value of `spark.x` in each launch, after `code` has made `v`.
#[track_caller]
fn values(code: &str) -> Vec<String> {
    let project = Project::new().env("GIVEN", "given");
    let report = program(
        &project,
        &format!("{code}\nSparkSession.builder.config('spark.x', v).getOrCreate()"),
    );
    (0..report.launches().len())
        .map(|at| setting(&report, at, "spark.x").unwrap().to_owned())
        .collect()
}

#[test]
fn values_that_can_be_followed_are_known() {
    for (code, expected) in [
        ("v = 'a' \"b\" + r'\\c' + '\\x41'", "ab\\cA"),
        ("n = 2\nv = f'{n * 4}g {{{1 / 8}}}'", "8g {0.125}"),
        ("v = '%s-%d%%' % ('a', 3)", "a-3%"),
        ("v = '{}{k}{0}'.format('a', k=True)", "aTruea"),
        ("v = ','.join(f'{n}.jar' for n in ['a', 'b'] if n != 'c')", "a.jar,b.jar"),
        ("v = os.path.join('/x', 'lib', '/opt', 'a.jar')", "/opt/a.jar"),
        ("v = (Path('/opt//lib/') / 'x').parent / './a.jar'", "/opt/lib/a.jar"),
        ("v = os.environ['GIVEN'] + os.getenv('UNSET', '-')", "given-"),
        ("os.environ['MINE'] = 'm'\nv = os.environ.get('MINE')", "m"),
        (
            "d = {'a': 1, **dict(b=2)}\nd.update(a=3)\nv = ''\nfor k, n in d.items():\n    v += k + str(n)",
            "a3b2",
        ),
        ("def f(a, b='b', *, c):\n    return a + b + c\nv = f('a', c='c')", "abc"),
        (
            "class C:\n    def __init__(self, n):\n        self.n = n\n    def size(self):\n        return f'{self.n}g'\nv = C(4).size()",
            "4g",
        ),
        ("v = 'a'\ndef f():\n    global v\n    v = 'b'\nf()", "b"),
        ("v = 'gpu' if __name__ == '__main__' and not False else 'cpu'", "gpu"),
        ("for v in ['a', 'b', 'c']:\n    if v == 'b':\n        break", "b"),
        ("v = True", "true"),
    ] {
        assert_eq!(values(code), [expected], "{code}");
    }
}

#[test]
fn all_else_is_unknown() {
    for code in [
        "v = input()",
        "v = os.environ['UNSET']",
        "v = f'{1.5:.0f}'",
        "v = 'a'\nif input():\n    v = 'b'",
        "v = 'a'\nwhile input():\n    v += 'a'",
        "v = 'a'\nfor i in range(3):\n    if v == 'b':\n        v = 'c'",
        "v = 'a'\ntry:\n    v = load()\nexcept OSError:\n    pass",
        "d = {'k': 'a'}\nchange(d)\nv = d['k']",
        "d = {'k': 'a'}\nd.pop('k')\nv = d.get('k', 'b')",
        "def f(n):\n    return f(n)\nv = f(1)",
        "@command\ndef f(n='a'):\n    return n\nv = f()",
        "load_dotenv()\nv = os.getenv('UNSET', 'a')",
    ] {
        assert_eq!(values(code), ["?"], "{code}");
    }
}

#[test]
fn each_arm_of_a_condition_is_a_launch() {
    let code = format!(
        "b = SparkSession.builder.master('local')\nif args.gpu:\n    b = b.config('spark.plugins', '{ON}')\nb.getOrCreate()"
    );
    let report = program(&Project::new(), &code);
    assert_eq!([0, 1].map(|at| setting(&report, at, "spark.plugins")), [Some(ON), None]);
    assert_eq!(report.launches().len(), 2);
}

#[test]
fn arms_that_may_exclude_each_other_are_never_mixed() {
    let code = "c = SparkConf()\nif a:\n    c.setMaster('local')\nif b:\n    \
                c.set('spark.executor.resource.gpu.amount', 1).set('spark.task.resource.gpu.amount', 1)\n\
                SparkContext(conf=c)";
    assert_eq!(program(&Project::new(), code).errors(), [""; 0]);
}

#[test]
fn a_default_or_a_value_that_may_be_overridden_earns_no_error() {
    for (code, is_error) in [
        ("b.config('spark.executor.memory', '1.5g')", true),
        ("b.config('spark.driver.memory', '1.5g')", false),
        ("b.config('spark.executor.memory', os.getenv('HEAP', '1.5g'))", false),
        ("b.config('spark.executor.memory', '1.5g').config(map=load())", false),
    ] {
        let report = program(
            &Project::new(),
            &format!("b = SparkSession.builder.master('local')\n{code}\nb.getOrCreate()"),
        );
        assert_eq!(report.finding("invalid-value").severity == "error", is_error, "{report}");
    }
}

#[test]
fn a_programs_class_path_is_judged() {
    let jars = "/opt/cudf-22.06.0-cuda11.jar:/opt/rapids-4-spark_2.12-22.06.0.jar";
    let code = format!(
        "SparkSession.builder.config('spark.plugins', '{ON}').config('spark.driver.extraClassPath', '{jars}').getOrCreate()"
    );
    program(&Project::new(), &code).finding("separate-cudf");
}

#[test]
fn a_function_that_nothing_calls_is_read() {
    let code = format!(
        "class Job:\n    def session(self, n):\n        return SparkSession.builder.config('{TYPO}', n).getOrCreate()"
    );
    program(&Project::new(), &code).finding("unknown-setting");
}

#[test]
fn a_launch_takes_in_its_programs_settings() {
    let project = Project::with_spark("3.5.1");
    project.write("job.py", format!("{IMPORTS}SparkSession.builder.config('spark.plugins', '{ON}').master('local[2]').getOrCreate()\n"));
    let line = format!("--master local --jars {} job.py", project.plugin("24.12.0"));
    let report = project.lint_args(&line);
    assert_eq!(
        ["spark.plugins", "spark.master"].map(|key| setting(&report, 0, key)),
        [Some(ON), Some("local[2]")]
    );
    report.assert_warning("repeated-option");
}

#[test]
fn the_wrapper_gives_the_driver_its_jar_and_leaves_what_the_program_overrides() {
    let project = Project::with_spark("3.5.1");
    let jar = project.plugin("24.12.0");
    let run = |key: &str, value: &str, line: &str| {
        project.write(
            "job.py",
            format!("{IMPORTS}SparkSession.builder.config('{key}', '{value}').getOrCreate()\n"),
        );
        (project.run(&line.split(' ').collect::<Vec<_>>()), project.launched().unwrap().join(" "))
    };
    let (said, launched) =
        run("spark.jars", &jar, &format!("--master spark://head:7077 {PLUGIN_ON} job.py"));
    assert!(
        launched.contains(&format!("spark.driver.extraClassPath={jar} ")),
        "{launched}\n{said}"
    );

    let line = format!("--master local {PLUGIN_ON} --jars {jar} job.py");
    let (said, launched) = run(
        "spark.shuffle.manager",
        "com.nvidia.spark.rapids.spark341.RapidsShuffleManager",
        &line,
    );
    said.assert_stderr(&["error[wrong-shuffle-manager]", "job.py:5"]);
    assert_eq!(launched, format!("spark-submit {line}"));
}

#[test]
fn a_package_in_code_reaches_the_driver_only_under_python() {
    let project = Project::with_spark("3.5.1");
    let package = "'spark.jars.packages', 'com.nvidia:rapids-4-spark_2.12:24.12.0'";
    program(
        &project,
        &format!(
            "SparkSession.builder.config({package}).config('spark.plugins', '{ON}').getOrCreate()"
        ),
    );
    project.lint("python job.py\n").assert_clean();
    assert_eq!(
        project.lint("spark-submit job.py\n").errors(),
        ["missing-class", "setting-too-late"]
    );
}

#[test]
fn a_script_may_export_the_arguments() {
    let project = Project::with_spark("3.5.1");
    project.write("job.py", format!("{IMPORTS}SparkSession.builder.getOrCreate()\n"));
    let script = |line, command| {
        format!("export PYSPARK_SUBMIT_ARGS='--master local[3] {line}'\n{command}\n")
    };
    assert_eq!(
        setting(&project.lint(&script("pyspark-shell", "python3 job.py")), 0, "spark.master"),
        Some("local[3]")
    );
    project.lint(&script("", "python3 job.py")).assert_error("refused-launch");
    project.lint(&script("", "jupyter lab")).assert_warning("refused-launch");
}

#[test]
fn generate_gives_the_command_that_starts_the_program_alike() {
    let project = Project::new();
    program(
        &project,
        "SparkSession.builder.config('spark.driver.memory', args.heap).config('spark.jars', 'a $(b).jar').getOrCreate()",
    );
    let run = project.run(&["generate", "job.py"]);
    let expected = "spark-submit \\\n  --conf \"spark.driver.memory=${ARGS_HEAP}\" \\\n  --conf 'spark.jars=a $(b).jar' \\\n  job.py\n";
    assert_eq!(run.stdout, expected, "{run}");
}

#[test]
fn generate_prefers_a_folders_script_to_its_program() {
    let project = Project::new();
    program(&project, "SparkSession.builder.getOrCreate()");
    project.write("submit.sh", "spark-submit --master yarn job.py\n");
    project.run(&["generate"]).assert_code(0).assert_stdout(&["--master yarn"]);
}

#[test]
fn no_report_shows_a_programs_secret() {
    let project = Project::new();
    for code in [
        "SparkSession.builder.config('spark.hadoop.fs.s3a.secret.key', 's3cr3t').config('@', 2).getOrCreate()",
        "SparkSession.builder.config('fs.azure.account.key.a', 's3cr3t').config('@', 2).getOrCreate()",
        "k = 's3cr3t'; spark.conf.set('spark.a.token', k); spark.conf.set('@', 2)",
    ] {
        program(&project, &code.replace('@', TYPO));
        for options in
            [&["lint"][..], &["lint", "--format", "json"], &["lint", "--diff", "--unsafe-fixes"]]
        {
            let run = project.run(options);
            assert!(
                run.to_string().contains("unknown-setting") && !run.to_string().contains("s3cr3t"),
                "{run}"
            );
        }
    }
}

#[test]
fn a_file_that_does_not_parse_gets_one_line_if_it_is_about_spark() {
    let project = Project::new();
    project.write("ok.sh", "spark-submit job.py\n");
    project.write("old.py", "print 'hello'\n");
    project.write("etl.py", "import pyspark\nprint 'SparkSession'\n");
    let unchecked = project.report(&["lint"]).json["unchecked"].clone();
    assert!(
        unchecked[0].as_str().unwrap().starts_with("etl.py:2: this is not valid Python")
            && unchecked[1].is_null()
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling =
        (0..9).map(|n| format!("def f{}():\n    f{n}(); f{n}()\n", n + 1)).collect::<String>();
    for code in [
        format!("v = {}1{}", "(".repeat(100_000), ")".repeat(100_000)),
        format!("v = 1{}", " + 1".repeat(100_000)),
        format!("v = (1{})", "\n+ 1".repeat(100_000)),
        format!("v = {}1", "not ".repeat(100_000)),
        format!(
            "a = [1] * 1\na = [{}]\nfor x in a:\n for y in a:\n  for z in a: pass",
            "1,".repeat(1000)
        ),
        format!("def f0():\n    for x in [{}]: pass\n{doubling}f9()", "1,".repeat(1000)),
    ] {
        let project = Project::new();
        project.write("job.py", format!("{IMPORTS}{code}\n"));
        project.run(&["lint", "job.py"]).assert_code(2).assert_stdout(&["limit"]);
    }
}

#[test]
fn ipythons_commands_are_passed_over_and_never_crash() {
    for (line, launches) in [
        ("x = !!ls", 1),
        ("x = %env?", 1),
        ("if a:\n    !echo 'it(s \\\n  more\n    %time f()", 1),
        ("x = ('a=%%'\n% 1)", 1),
        ("f(=]g()\n,", 0),
    ] {
        let report =
            program(&Project::new(), &format!("{line}\nSparkSession.builder.getOrCreate()"));
        assert_eq!(report.launches().len(), launches, "{line}");
    }
}

#[test]
fn a_refusal_that_the_program_expects_is_no_error() {
    for (head, severity) in [
        ("with open('f'):", Some("error")),
        ("if not spark.conf.isModifiable(k):", Some("error")),
        ("if spark.conf.isModifiable(k):", None),
        ("from contextlib import suppress as quiet\nwith quiet(Exception):", Some("warning")),
        ("import pytest\nwith open('f'), pytest.raises(Exception):", Some("warning")),
        ("with case.assertRaises(Exception):", Some("warning")),
        ("with contextlib.suppress(Exception):\n    raise E\nif True:", Some("error")),
    ] {
        let code = format!(
            "spark = SparkSession.builder.getOrCreate()\nk = 'spark.executor.memory'\n{head}\n    spark.conf.set(k, '4g')"
        );
        let report = program(&Project::new(), &code);
        match severity {
            Some(it) => assert_eq!(report.finding("setting-refused").severity, it, "{head}"),
            None => _ = report.assert_clean(),
        }
    }
}

#[test]
fn a_session_ends_with_its_block() {
    for (first, launches) in [
        ("with @ as s:\n    pass", 2),
        ("def f():\n    with @ as s:\n        return s.version\nf()", 2),
        ("def f(s):\n    try:\n        return 1\n    finally:\n        s.stop()\nf(@)", 2),
        ("with open('f'):\n    @", 1),
    ] {
        let first = first.replace('@', "SparkSession.builder.getOrCreate()");
        let second = "SparkSession.builder.config('spark.executor.cores', 2).getOrCreate()";
        let report = program(&Project::new(), &format!("{first}\n{second}"));
        assert_eq!(report.launches().len(), launches, "{first}");
        assert_eq!(report.to_string().contains("setting-too-late"), launches == 1, "{first}");
    }
}

#[test]
fn deltas_helper_replaces_the_builders_packages() {
    let project = Project::with_spark("3.5.1");
    let lint = |on_builder: &str, extra: &str| {
        let code = format!(
            "P = 'com.nvidia:rapids-4-spark_2.12:24.12.0'\n\
             b = SparkSession.builder.master('local').config('spark.plugins', '{ON}').config('spark.jars.packages', {on_builder})\n\
             delta.configure_spark_with_delta_pip(b{extra}).getOrCreate()"
        );
        program(&project, &code)
    };
    lint("P", "").assert_warning("setting-too-late");
    assert_eq!(project.lint("python job.py\n").errors(), ["missing-class"]);
    lint("P", ", [P]").assert_clean();
    lint("P", ", extra_packages=load()").assert_clean();
    lint("'io.delta:delta-spark_2.12:3.2.0'", ", extra_packages=[P]").assert_clean();
}

#[test]
fn nested_finally_blocks_are_read_within_the_limit() {
    let level = |depth| {
        ["try:", " if x: return 1", " if y: return 2", "finally:"]
            .map(|line| format!("{:depth$}{line}\n", ""))
            .concat()
    };
    let levels: String = (1..40).map(level).collect();
    let session = format!("{:40}SparkSession.builder.getOrCreate()\n", "");
    let project = Project::new();
    project.write(
        "job.py",
        format!("from pyspark.sql import SparkSession\ndef run(x, y):\n{levels}{session}"),
    );
    let run = project.run(&["lint", "job.py"]);
    assert!(run.stdout.contains("in 1 launch") && !run.stdout.contains("the limit"), "{run}");
}
