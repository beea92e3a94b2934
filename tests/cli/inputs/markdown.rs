use super::lint;
use crate::support::{Project, Report};

fn read(content: &str) -> Report {
    lint(&Project::new(), "README.md", content)
}

#[test]
fn blocks_share_their_variables() {
    let report = read(
        "# Run\n\n```bash\nexport NAME=etl\n```\n\nIt's `spark-submit` time.\n\n\
         1. Then:\n\n   ~~~ {.sh}\n   spark-submit \\\n     --name $NAME job.py\n   ~~~\n",
    );
    assert_eq!(report.assert_clean().argv(), ["--name", "etl", "job.py"]);
    assert_eq!(report.launches()[0]["line"], 12);
}

#[test]
fn a_transcript_is_read_without_its_prompts_and_output() {
    let report = read(
        "```console\n$ N=2\n$ spark-submit --master local[$N] \\\n    job.py\n\
         spark-submit isn't done (yet\n```\n",
    );
    assert_eq!(report.assert_clean().launches().len(), 1);
    assert_eq!(report.argv(), ["--master", "local[2]", "job.py"]);
}

#[test]
fn a_placeholder_is_unknown() {
    let report = read("Start it:\n\n    spark-submit --master spark://<host>:7077 job.py\n");
    assert_eq!(report.assert_clean().argv(), ["--master", "?", "job.py"]);
    assert_eq!(report.launches()[0]["cluster"], "standalone");
}

#[test]
fn a_block_that_is_not_shell_spoils_no_other() {
    let report = read("```\nError: can't open (file\n```\n\n```sh\nspark-submit job.py\n```\n");
    assert_eq!(report.assert_clean().argv(), ["job.py"]);
}

#[test]
fn a_yaml_block_may_hold_an_application() {
    let report = read(
        "- Apply:\n\n  ```yaml\n  apiVersion: sparkoperator.k8s.io/v1beta2\n  kind: SparkApplication\n  \
         spec:\n    mainApplicationFile: local:///job.py\n  ```\n",
    );
    assert_eq!(report.launches()[0]["cluster"], "kubernetes");
    assert_eq!(report.launches()[0]["line"], 4);
}

#[test]
fn a_quoted_block_is_said_to_be_unread() {
    let project = Project::new();
    let quoted =
        "> ```sh\n> spark-submit \\\n>   old.py\n> ```\n\n```sh\nspark-submit job.py\n```\n";
    project.write("README.md", quoted);
    project
        .run(&["lint", "README.md"])
        .assert_code(0)
        .assert_stdout(&["README.md:2", "block quote"]);
}

#[test]
fn an_abridged_command_is_no_mistake() {
    let report = read(
        "```sh\n...\n--conf spark.a=1 \\\n--jars b.jar\n```\n\n\
         ```sh\nfrom pyspark import SparkConf\nconf = SparkConf()\n```\n\n\
         ```sh\nspark-submit --master yarn \\\n  ......\n  --name etl \\\n  job.py\n```\n",
    );
    assert_eq!(report.assert_clean().launches().len(), 1, "{report}");
}

#[test]
fn a_mistake_in_a_whole_command_is_one() {
    read("```sh\nspark-submit --master local\n  --name etl job.py\n```\n")
        .assert_error("missing-backslash");
}

#[test]
fn a_folder_that_is_not_here_is_unknown() {
    let project = Project::new();
    project.write("jobs/etl.py", "");
    let block = "```sh\ncd jobs\nspark-submit $PWD/etl.py\n```\n";
    let report =
        lint(&project, "README.md", format!("{block}{block}{}", block.replace("jobs", "/opt")));
    let applications: Vec<_> = report.launches().iter().map(|it| it["argv"][0].as_str()).collect();
    assert_eq!(applications, [project.path("jobs/etl.py").to_str(), None, Some("/opt/etl.py")]);
}
