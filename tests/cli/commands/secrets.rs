//! No report shows a secret, wherever it was written.

use super::{fixable, launch, words};
use crate::support::{Project, Run};

/// Every secret below holds this.
const SECRET: &str = "s3cr";

#[track_caller]
fn assert_hidden(run: &Run) {
    assert!(run.code < 2 && !format!("{run}").contains(SECRET), "{run}");
}

#[track_caller]
fn assert_hidden_everywhere(project: &Project, script: &str) {
    project.write("submit.sh", script);
    for line in [
        "lint --format human",
        "lint --format json",
        "lint --format sarif",
        "lint --format github",
        "lint --diff --unsafe-fixes",
        "generate --format json",
        "which ai.rapids.cudf.ColumnView",
        "lint --fix --unsafe-fixes",
    ] {
        assert_hidden(&project.run(&words(&format!("{line} submit.sh"))));
    }
}

#[test]
fn in_the_command() {
    for secret in [
        "--conf spark.hadoop.fs.s3a.secret.key=s3cr",
        "--conf=spark.ssl.keyPassword='s3cr s3cr'",
        "-c \"spark.my.token=s3cr\\\"s3cr\"",
        "--conf spark.my.token=s3cr1 --conf spark.my.token=s3cr2",
        "--conf spark.rapids.my.password=s3cr",
        "--conf spark.my.token=\"s3cr$(date)s3cr\"",
        "--conf spark.my.token=\"${UNSET_HERE:-s3cr}\"",
        "--conf spark.my.token=$(echo s3cr | base64 -d)",
        "--conf spark.my.token=\"${1:-s3cr}\"",
        "--conf spark.my.token=<s3cr>",
        "--conf spark.my.token = s3cr",
        "--driver-java-options '-Xmx1g -Djavax.net.ssl.keyStorePassword=s3cr'",
        "--files https://me:s3cr@host/a.txt,absent.txt",
        "--conf spark.redaction.regex='(?i)licen[cs]e' --conf spark.my.licence=s3cr",
        "--conf spark.redaction.regex='licence(?!File)' --conf spark.my.licence=s3cr",
    ] {
        let (project, options) = fixable();
        assert_hidden_everywhere(
            &project,
            &format!("spark-submit {options} {secret} job.py --password s3cr\n"),
        );
    }
}

#[test]
fn in_variables_with_harmless_names() {
    let (project, options) = fixable();
    let project = project.env("INHERITED", "s3cr-inherited").env("DB_PASSWORD", "s3cr-named");
    project.write("common.sh", "K=s3cr MORE='--conf spark.rapids.nonsense=1'\n");
    let options = format!(
        "{options} $MORE -c spark.a.secret=$A$B -c spark.b.secret=$K -c \"spark.c.token=$PEM\""
    );
    let command = launch(&format!("{options} -c spark.d.token=$INHERITED --name $DB_PASSWORD"));
    let script = format!(". ./common.sh\nPEM='s3cr\ns3cr'\nA=s3cr B=s3cr; {command}");
    assert_hidden_everywhere(&project, &script);
}

#[test]
fn in_properties_files() {
    let (project, options) = fixable();
    let entries = "spark.a.secret  s3cr \\\n  s3cr\nspark.executor.extraClassPath /a.jar\nspark.rapids.token: s3cr\n";
    project.write("job.properties", entries);
    assert_hidden_everywhere(
        &project,
        &launch(&format!("{options} --properties-file job.properties")),
    );
}

#[test]
fn in_a_script_that_does_not_parse() {
    let (project, _) = fixable();
    project.write("submit.sh", "spark-submit --conf spark.a.secret=s3cr --name 'open job.py\n");
    assert_hidden(project.run(&["lint"]).assert_stdout(&["spark.a.secret=***"]));
}

#[test]
fn in_the_wrapper() {
    let (project, options) = fixable();
    let line = format!("{options} --conf spark.a.secret=s3cr job.py --api-key s3cr");
    for mode in ["warn", "print"] {
        let run = Run::of(project.command().args(words(&line)).env("RAPIDS_SUBMIT", mode));
        assert_hidden(&run);
    }
    assert!(project.launched().unwrap().contains(&"spark.a.secret=s3cr".to_owned()));
}

#[test]
fn the_generated_command_still_runs_and_keeps_its_variables() {
    let (project, options) = fixable();
    let project = project.env("KEY", "s3cr");
    project.write(
        "submit.sh",
        launch(&format!("{options} -c spark.a.secret=$KEY -c spark.b.secret=typed")),
    );
    assert_hidden(project.run(&["generate", "submit.sh"]).assert_stdout(&["$KEY", "secret=typed"]));
}

#[test]
fn a_masked_patch_says_so() {
    let (project, options) = fixable();
    project.write("submit.sh", format!("TOKEN=s3cr\n{}", launch(&options)));
    project
        .run(&["lint", "--diff"])
        .assert_stdout(&[" TOKEN=***\n"])
        .assert_stderr(&["may not apply"]);
}

#[test]
fn a_secret_that_looks_like_a_placeholder_is_hidden() {
    let project = Project::new();
    project.write(
        "job.conf",
        "spark.executor.cores=0\nspark.a.password=$s3cr1\nspark.a.token=your-s3cr2\n",
    );
    project.write(
        "job.sh",
        "spark-submit --conf spark.db.password=your_s3cr3 --executor-cores 0 job.py",
    );
    project.write(
        "emr.json",
        r#"[{"Classification": "spark-defaults", "Properties": {"spark.a.password": "a{{s3cr4}}b"}}]"#,
    );
    for format in ["human", "json", "sarif", "github"] {
        assert_hidden(&project.run(&["lint", ".", "--format", format]));
    }
}

#[test]
fn a_secret_that_is_taken_for_an_unknown_value_is_hidden() {
    let guide = "```sh\nspark-submit -c spark.a.token=a{{s3cr}} -c spark.url=x://me:<s3cr2>@h job.py\n```\n";
    let manifest = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nspec:\n  \
        sparkConf:\n    spark.a.token: \"a{{s3cr}}\"\n    spark.b.token: \"${X:-s3cr2}\"\n";
    let compose = "services:\n  a:\n    command: spark-submit -c spark.a.token=ab$s3cr job.py\n";
    let dag = "from airflow.providers.apache.spark import SparkSubmitOperator\n\
        SparkSubmitOperator(application='a.py', conf={'spark.a.token': 's3cr{%'})\n";
    let program = "SparkSession.builder.config('spark.a.token', decode('s3cr'))\
        .config('spark.executor.cores', 0).getOrCreate()\n";
    for (name, content) in [
        ("README.md", guide),
        ("job.yaml", manifest),
        ("compose.yaml", compose),
        ("dag.py", dag),
        ("job.py", program),
        ("job.conf.j2", "spark.a.token a{{s3cr}}\n"),
        ("default.sh", "P=${1:-s3cr}; spark-submit -c spark.a.token=$P --executor-cores 0 job.py"),
        ("comma.sh", "gcloud dataproc jobs submit pyspark a.py --properties spark.a.token=ab,s3cr"),
    ] {
        let project = Project::new();
        project.write(name, content);
        for format in ["human", "concise", "json", "sarif", "github"] {
            assert_hidden(&project.run(&["lint", name, "--format", format]));
        }
    }
}

#[test]
fn the_name_of_a_variable_that_holds_a_secret_is_shown() {
    let project = Project::new();
    project.write("job.sh", "spark-submit -c \"spark.a.token=$FROM_SHELL\" job.py");
    project.write("job.conf.j2", "spark.a.token ${FROM_TEMPLATE}\n");
    project
        .run(&["lint", "job.sh", "job.conf.j2"])
        .assert_stdout(&["`$FROM_SHELL`", "`${FROM_TEMPLATE}`"]);
}

#[test]
fn in_the_options_of_other_programs() {
    let (project, options) = fixable();
    for before in [
        "curl -u me:s3cr http://host/a;",
        "curl -su 'me:s3cr' http://host/a;",
        "curl --user=me:s3cr http://host/a;",
        "spark-sql -e \"create table t using jdbc options (user 'me', PASSWORD 's3cr')\";",
        "curl -Ou \"$ME\":'s3cr s3cr' http://host/a;",
        "curl -d 'a;b' \\\n  -u :s3cr http://host/a;",
        "curl -H \"X-Api-Key: s3cr\" -H 'Authorization: token s3cr' http://host/a;",
        "beeline -n me -p s3cr; docker login -u me -p s3cr;",
        "mysql -uroot -ps3cr -e 'select 1';",
        "sshpass -p 's3cr s3cr' ssh host true;",
        "echo spark.kafka.basic.auth.user.info=key:s3cr;",
    ] {
        assert_hidden_everywhere(&project, &format!("{before} spark-submit {options} job.py\n"));
    }
    let harmless = "beeline -u jdbc:hive2://host; curl -u \"me:$PW\" -H \"Authorization: Bearer $T\" a; \
                    date -u +%H:%M; docker run -u 1000:1000 -p 80:80 mysql; java -cp mysql-8.jar A -port 1;";
    project.write("submit.sh", format!("{harmless} spark-submit {options} job.py\n"));
    project.run(&["lint", "--diff", "submit.sh"]).assert_stdout(&[harmless]);
}
