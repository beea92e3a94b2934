//! Finding the launch behind other programs, and not where it is only mentioned.

use super::{assert_no_launch, launches, lines};
use crate::support::Project;

/// In each, `%` stands for the launch.
const ELSEWHERE: [&str; 11] = [
    "docker exec -it -u spark -e A=b box %",
    "docker run --rm --gpus all -v /a:/b --name pyspark image:1 /opt/spark/bin/%",
    "docker run $DOCKER_OPTS -v a:b image %",
    "docker compose -f c.yml exec -T master bash -lc '%'",
    "kubectl -n jobs exec -it pod -c main -- %",
    "ssh -i key -p 22 user@edge.invalid %",
    "ssh edge.invalid \"cd /jobs && nohup % > log &\"",
    "ssh edge.invalid <<'END'\n%\nEND",
    "sudo docker exec box sh -c \"%\"",
    "singularity exec --nv image.sif %",
    "$RUNNER %",
];

#[test]
fn a_launch_is_found_behind_each_wrapper() {
    let here = [
        "exec %",
        "time -p %",
        "/usr/bin/time -v %",
        "nohup % > log 2>&1 &",
        "env -u A B=c %",
        "A=b C=d %",
        "sudo -E -u spark %",
        "timeout -k 5 1h %",
        "srun -N1 --gres gpu:1 --exclusive %",
        "nice -n 5 stdbuf -oL %",
        "bash -ec '%'",
        "su - spark -c '%'",
        "sbatch -p gpu --wrap='%'",
        "echo y | % |& tee log",
        "2>log %",
        "out=$(%)",
        "if ! %; then exit 1; fi",
        "conda run -n gpu %",
        "( % ) &",
    ];
    for form in here.iter().chain(&ELSEWHERE) {
        let script = form.replace('%', "spark-submit --name x job.py");
        assert_eq!(launches(&script), ["--name x job.py"], "{script}");
    }
}

#[test]
fn files_behind_a_remote_wrapper_are_not_ours() {
    let project = Project::with_spark("3.5.1");
    let launch = "spark-submit --master local absent.py";
    assert!(!project.lint(launch).errors().is_empty());
    for form in ELSEWHERE {
        project.lint(&form.replace('%', launch)).assert_clean();
    }
}

#[test]
fn a_remote_shell_has_its_own_variables_and_files() {
    let project = Project::with_spark("3.5.1");
    let script = "export A=1; docker exec -e B=2 box bash -c 'spark-submit $A $B *.py'";
    assert_eq!(lines(&project.lint(script)), ["? 2 ?"]);
}

#[test]
fn each_launcher_is_known_by_its_name() {
    let script = "spark3-submit a.py; $SPARK_HOME/bin/spark-shell; pyspark; spark-sql -e x
        rapids-submit --master local a.py; rapids-submit lint a.sh
        $SPARK_SUBMIT a.py; $(which pyspark) -v; $TOOL --master yarn a.py";
    let report = Project::new().lint(script);
    let programs: Vec<_> =
        report.launches().iter().map(|it| it["program"].as_str().unwrap()).collect();
    let submit = "spark-submit";
    assert_eq!(
        programs,
        [submit, "spark-shell", "pyspark", "spark-sql", submit, submit, "pyspark", submit]
    );
}

#[test]
fn a_mention_is_no_launch() {
    assert_no_launch(
        "# spark-submit a.py\necho spark-submit --master x a.py\ncat <<END\nspark-submit a.py\nEND
        sudo pip install pyspark\nsudo chmod +x bin/spark-submit\ncommand -v spark-submit
        docker exec $BOX echo spark-submit --master x\nCMD='spark-submit a.py'
        ssh edge.invalid which pyspark\nexit 0\nspark-submit never.py",
    );
}

#[test]
fn a_launch_behind_another_program_is_said_to_be_unchecked() {
    for (runner, form) in [
        ("xargs", "seq 3 | xargs -n1 %"),
        ("xargs", "ls | xargs -I{} sh -c \"%\""),
        ("tmux", "tmux new -d 'cd /jobs && %'"),
        ("retry", "retry 3 %"),
        ("parallel", "sudo parallel % ::: a"),
    ] {
        let script = form.replace('%', "spark-submit --master local job.py");
        let report = Project::new().lint(&format!("spark-submit a.py\n{script}\n"));
        let expected = format!("the launch behind `{runner}` at submit.sh:2");
        assert!(report.json["unchecked"].to_string().contains(&expected), "{}", report.json);
    }
    let report = Project::new().lint("spark-submit a.py\ngrep pyspark --color a.txt\n");
    assert_eq!(report.json["unchecked"].to_string(), "[]");
}

#[test]
fn a_login_starts_in_a_folder_that_we_do_not_know() {
    let project = Project::with_spark("3.5.1");
    let lint =
        |form: &str| project.lint(&form.replace('%', "spark-submit --master local absent.py"));
    for form in ["sudo -u etl -i %", "sudo -iu etl %", "su - etl -c '%'", "runuser -l etl -c '%'"] {
        lint(form).assert_clean();
    }
    for form in ["sudo -u etl %", "su etl -c '%'"] {
        lint(form).assert_error("missing-file");
    }
}

#[test]
fn a_file_that_an_earlier_command_may_make_is_not_missing() {
    let project = Project::with_spark("3.5.1");
    let lint = |first: &str| {
        project
            .lint(&format!("{first}\nspark-submit --master local --py-files dist/app.zip job.py\n"))
    };
    for first in [
        "python3 setup.py bdist_egg",
        "python -m build",
        "python tools/build_deps.py",
        "python -m zipfile -c dist/app.zip src",
        "uv build",
        "bazel run //:app",
        "docker cp box:/out dist",
        "our-packer --out dist/app.zip",
        "our-packer --out=dist/app.zip",
        "./deps.sh",
        "docker run -v \"$PWD:/work\" builder",
    ] {
        lint(first).assert_clean();
    }
    for first in [
        "kinit etl",
        "$SPARK_HOME/sbin/start-all.sh",
        "our-packer --out other.zip",
        "ls -l dist/app.zip",
    ] {
        lint(first).assert_error("missing-file");
    }
}
