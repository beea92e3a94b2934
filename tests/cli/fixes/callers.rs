//! Random scripts with loops, guards and callers' variables. Real bash runs each before and after
//! `--fix` and `generate`, for several callers, and only the class paths of GPU launches may differ.

use fastrand::Rng;

use super::{CUDF, PLUGIN, filled, old_spark};
use crate::shell::bash::launches_of;
use crate::support::Project;

const SEEDS: u64 = 40;

/// Each caller's folder and variables.
const CALLERS: [(&str, &[(&str, &str)]); 4] = [
    (".", &[("DAY", "monday")]),
    (".", &[]),
    ("other folder", &[("DAY", "tuesday"), ("EXTRA", "--verbose"), ("TABLES", "x")]),
    ("other folder", &[("DAY", "friday"), ("ENGINE", "cpu"), ("SKIP", "1")]),
];

const OPENINGS: &[&str] = &["", "set -e\n", "set -u\n", "set -euo pipefail\n: \"${DAY:?}\"\n"];

const FOLDERS: &[&str] = &[
    "LIB=@LIB\n",
    "LIB=${LIB:-@LIB}\n",
    "LIB=$(cd \"$(dirname \"$0\")\" && pwd)/lib\n",
    "cd \"$(dirname \"$0\")\"\nLIB=$PWD/lib\n",
];

const JARS: &[&str] = &[
    "JARS=$LIB/@CUDF,$LIB/@PLUGIN\n",
    "JARS=$(ls \"$LIB\"/cudf*.jar),$(ls \"$LIB\"/rapids*.jar)\n",
];

/// `%` stands for the application and its arguments.
const LAUNCHES: &[&str] = &[
    "spark-submit @GPU --jars $JARS ${EXTRA:-} %",
    "OPTS=(@GPU --jars \"$JARS\")\nspark-submit \"${OPTS[@]}\" %",
    "OPTS='--master spark://head:7077'\nif [ \"${ENGINE:-gpu}\" = gpu ]; then\n  \
     OPTS=\"$OPTS --conf spark.plugins=com.nvidia.spark.SQLPlugin --jars $JARS\"\nfi\nspark-submit $OPTS %",
    "case ${ENGINE:-gpu} in\n  gpu) spark-submit @GPU --jars $JARS % ;;\n  *) spark-submit --master local % ;;\nesac",
    "run() { spark-submit --name job \"$@\" %; }\nrun --master local\nrun @GPU --jars $JARS",
    "COMMON=\"--name job --jars $JARS\"\nspark-submit $COMMON --master local %\nspark-submit $COMMON @GPU %",
];

const APPLICATIONS: &[&str] =
    &["/jobs/etl.py", "/jobs/etl.py \"${DAY:?}\"", "/jobs/etl.py /warehouse/${table:-all} $PWD"];

/// `%` stands for the launch.
const CONTROLS: &[&str] = &[
    "%",
    "%",
    "for table in ${TABLES:-orders items}; do\n%\ndone",
    "for table in $(echo b a | tr ' ' '\\n' | sort); do\n%\ndone",
    "[ -z \"${SKIP:-}\" ] || exit 0\n%",
    "test -f job.py && {\n%\n}",
    "if [ -z \"${SKIP:-}\" ]; then\n%\nfi",
    "main() {\n%\n}\nmain",
];

fn script(rng: &mut Rng) -> String {
    let [opening, folder, jars, control, launch, application] =
        [OPENINGS, FOLDERS, JARS, CONTROLS, LAUNCHES, APPLICATIONS]
            .map(|it| it[rng.usize(..it.len())]);
    format!("{opening}{folder}{jars}{}\n", control.replace('%', &launch.replace('%', application)))
}

fn run(project: &Project, script: &str, caller: usize) -> Vec<Vec<String>> {
    let (folder, variables) = CALLERS[caller];
    let mut bash = project.command_for("/bin/bash");
    bash.arg(project.path(script))
        .current_dir(project.path(folder))
        .envs(variables.iter().copied());
    launches_of(project, &mut bash)
}

/// Takes the class paths out of a launch, and gives them.
fn take_class_paths(words: &mut Vec<String>) -> Vec<String> {
    let mut taken = Vec::new();
    while let Some(at) = words.iter().position(|word| word.contains(".extraClassPath=")) {
        taken
            .extend(words.drain(at - 1..=at).nth(1).map(|it| it.split_once('=').unwrap().1.into()));
    }
    taken
}

#[test]
fn only_the_intended_settings_differ_for_any_caller() {
    let project = old_spark();
    project.write("other folder/empty", "");
    let jars = [CUDF, PLUGIN].map(|jar| project.path("lib").join(jar).display().to_string());
    let mut corrected = 0;
    for seed in 0..SEEDS {
        let script = filled(&project, &script(&mut Rng::with_seed(seed)));
        project.write("submit.sh", &script);
        project.write("fixed.sh", &script);
        let generated = project.run(&["generate", "submit.sh"]);
        assert!(generated.code < 2, "seed {seed}:\n{script}{generated}");
        project.write("generated.sh", generated.stdout);
        project.run(&["lint", "--fix", "fixed.sh"]);
        for caller in 0..CALLERS.len() {
            let before = run(&project, "submit.sh", caller);
            for name in ["fixed.sh", "generated.sh"] {
                let story =
                    format!("seed {seed}, caller {caller}:\n{script}\n{}", project.read(name));
                let mut after = run(&project, name, caller);
                for launch in &mut after {
                    let class_paths = take_class_paths(launch);
                    let is_on_gpu = launch.iter().any(|word| word.starts_with("spark.plugins="));
                    assert!(
                        class_paths.iter().all(|it| is_on_gpu && *it == jars.join(":")),
                        "{story}"
                    );
                    corrected += u64::from(caller == 0 && !class_paths.is_empty());
                }
                assert_eq!(after, before, "{story}");
            }
        }
    }
    assert!(corrected >= 3 * SEEDS / 2, "only {corrected} launches were corrected");
}

#[test]
fn a_callers_own_setting_still_wins() {
    let project = old_spark();
    let own = "spark.executor.extraClassPath=/opt/all/*";
    for extra in ["${EXTRA:-}", "$EXTRA", "--conf \"$OWN\"", "${EXTRA:+$EXTRA}"] {
        let lists =
            ["@GPU % --jars @LIB/@CUDF,@LIB/@PLUGIN", "% @GPU --jars @LIB/@CUDF,@LIB/@PLUGIN"];
        for options in lists.map(|list| filled(&project, &list.replace('%', extra))) {
            project.write("submit.sh", format!("set -f\nspark-submit {options} /jobs/etl.py\n"));
            let generated = project.run(&["generate", "--unsafe-fixes", "submit.sh"]);
            project.write("generated.sh", format!("set -f\n{}", generated.stdout));
            project.run(&["lint", "--fix", "--unsafe-fixes", "submit.sh"]);
            for name in ["submit.sh", "generated.sh"] {
                let mut bash = project.command_for("/bin/bash");
                bash.arg(name).env("OWN", own).env("EXTRA", format!("--conf {own}"));
                let words = launches_of(&project, &mut bash).remove(0);
                let paths: Vec<_> =
                    words.iter().filter(|it| it.starts_with("spark.executor.extra")).collect();
                assert!(paths.len() == 2 && paths[1] == own, "{}", project.read(name));
            }
        }
    }
}

#[test]
fn a_fix_is_written_once_and_outside_a_callers_default() {
    let project = old_spark();
    project.write("other folder/empty", "");
    for opening in [
        "EXTRA=${EXTRA:-\"--conf spark.ui.enabled=false\"}",
        "EXTRA=; while getopts q: it; do EXTRA=\"--queue $OPTARG\"; done",
    ] {
        let launch = "spark-submit @GPU $EXTRA --jars @LIB/@CUDF,@LIB/@PLUGIN /jobs/etl.py";
        project.write("submit.sh", filled(&project, &format!("{opening}\n{launch}\n")));
        project.run(&["lint", "--fix", "--unsafe-fixes", "submit.sh"]);
        for caller in [1, 2] {
            let paths = take_class_paths(&mut run(&project, "submit.sh", caller).remove(0));
            assert_eq!(paths.len(), 2, "{}", project.read("submit.sh"));
        }
    }
}

#[test]
fn no_safe_fix_overrides_a_properties_file_that_a_caller_chooses() {
    let project = old_spark();
    project.write("dev.conf", "spark.ui.enabled false\n");
    let launch = "spark-submit @GPU --properties-file ${STAGE:-dev}.conf --jars @LIB/@CUDF,@LIB/@PLUGIN job.py\n";
    let script = filled(&project, launch);
    project.write("submit.sh", &script);
    project
        .run(&["lint", "--fix", "submit.sh"])
        .assert_stderr(&["a properties file that a caller"]);
    assert_eq!(project.read("submit.sh"), script);
    project.run(&["lint", "--fix", "--unsafe-fixes", "submit.sh"]).assert_code(0);
}
