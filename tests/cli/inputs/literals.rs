//! `--fix` in Python, JSON and YAML. `%` marks where the registrator must be added.

use super::ON;
use crate::support::Project;

const KEY: &str = "spark.kryo.registrator";
const VALUE: &str = "com.nvidia.spark.rapids.GpuKryoRegistrator";

#[track_caller]
fn assert_adds(name: &str, text: &str, entry: &str) {
    let text = text.replace("ON", ON).replace("KRYO", "org.apache.spark.serializer.KryoSerializer");
    let project = Project::new();
    for newline in ["\n", "\r\n"] {
        project.write(name, text.replace('%', "").replace('\n', newline));
        let run =
            project.run(&["lint", name, "--fix", "--unsafe-fixes", "--spark-version", "3.5.1"]);
        let expected = text.replace('%', &entry.replace('K', KEY).replace('V', VALUE));
        assert_eq!(project.read(name), expected.replace('\n', newline), "{run}");
    }
}

#[test]
fn an_entry_is_added_in_the_form_of_its_fellows() {
    let python = |text, entry| assert_adds("job.py", text, entry);
    python(
        "SparkSession.builder.config('spark.plugins', 'ON')%.config('spark.serializer', 'KRYO').getOrCreate()\n",
        ".config('K', 'V')",
    );
    python(
        "SparkSession.builder \\\n  .config(\"spark.plugins\", \"ON\") \\\n%  .config(\"spark.serializer\", \"KRYO\") \\\n  .getOrCreate()\n",
        "  .config(\"K\", \"V\") \\\n",
    );
    python(
        "def f():\n    c = SparkConf()\n    c.set('spark.plugins', 'ON')\n    c.set('spark.serializer', 'KRYO')  # why\n%    SparkContext(conf=c)\n",
        "    c.set('K', 'V')\n",
    );
    python(
        "D = {\n  'spark.plugins': 'ON',\n%  'spark.serializer': 'KRYO'\n}\nb = SparkSession.builder\nfor k, v in D.items():\n  b.config(k, v)\nb.getOrCreate()\n",
        "  'K': 'V',\n",
    );
    python(
        "SparkContext(conf=SparkConf().setAll([('spark.plugins', 'ON'), %('spark.serializer', 'KRYO')]))\n",
        "('K', 'V'), ",
    );
    assert_adds(
        "dag.py",
        "from airflow.providers.a import SparkSubmitOperator\nSparkSubmitOperator(application='a.py', conf={'spark.plugins': 'ON', %'spark.serializer': 'KRYO'})\n",
        "'K': 'V', ",
    );
    assert_adds(
        "a.json",
        "{\"file\": \"/a.py\", \"conf\": {\n  \"spark.plugins\": \"ON\",\n%  \"spark.serializer\": \"KRYO\"\n}}\n",
        "  \"K\": \"V\",\n",
    );
    assert_adds(
        "a.yml",
        "spark_version: 14.3.x\nspark_conf:\n  spark.plugins: ON\n  spark.serializer: KRYO\n%",
        "  K: \"V\"\n",
    );
}

#[test]
fn a_literal_changes_where_it_is_written() {
    let project = Project::new();
    let program = |shim, size| {
        format!(
            "SHIM = '{shim}'\nSparkSession.builder.config('spark.plugins', '{ON}').config('spark.executor.memoryOverhead', {size})\
             .config('spark.shuffle.manager', f'com.nvidia.spark.rapids.{{SHIM}}.RapidsShuffleManager').getOrCreate()\n"
        )
    };
    project.write("job.py", program("spark341", "4"));
    project.run(&["lint", "job.py", "--fix", "--unsafe-fixes", "--spark-version", "3.5.1"]);
    assert_eq!(project.read("job.py"), program("spark351", "\"4g\""));
}

#[test]
fn what_the_program_works_out_is_never_frozen_into_a_literal() {
    let project = Project::new();
    let program = format!(
        "V = '0.4.1'\nSparkSession.builder.master('spark://head:7077').config('spark.plugins', '{ON}')\
         .config('spark.jars', f'/opt/cudf-0.18.1-cuda11.jar,/opt/rapids-4-spark_2.12-{{V}}.jar').getOrCreate()\n"
    );
    project.write("job.py", &program);
    project
        .run(&["lint", "job.py", "--fix", "--unsafe-fixes", "--spark-version", "3.0.1"])
        .assert_stderr(&["not fixed[jar-arrives-late]"]);
    assert_eq!(project.read("job.py"), program);
}

#[test]
fn upgrade_changes_a_jar_in_the_literal_that_names_it() {
    let builder = "SparkSession.builder.master('local').config";
    for text in [
        format!("{builder}('spark.jars', '/opt/rapids-4-spark_SCALA-RELEASE.jar').getOrCreate()\n"),
        format!(
            "{builder}('spark.jars.packages', 'com.nvidia:rapids-4-spark_SCALA:RELEASE').getOrCreate()\n"
        ),
        format!(
            "V = 'RELEASE'\n{builder}('spark.jars', f'/opt/rapids-4-spark_SCALA-{{V}}.jar').getOrCreate()\n"
        ),
        "from airflow.providers.a import SparkSubmitOperator\n\
         SparkSubmitOperator(application='a.py', jars='/opt/rapids-4-spark_SCALA-RELEASE.jar')\n"
            .into(),
    ] {
        assert_upgrades("job.py", &text);
    }
    assert_upgrades(
        "job.sh",
        "gcloud dataproc jobs submit pyspark gs://b/j.py --jars=gs://b/rapids-4-spark_SCALA-RELEASE.jar\n",
    );
}

#[track_caller]
fn assert_upgrades(name: &str, text: &str) {
    let with = |scala, release| text.replace("SCALA", scala).replace("RELEASE", release);
    let project = Project::new();
    project.write(name, with("2.12", "24.12.0"));
    let run =
        project.run(&["upgrade", name, "--fix", "--spark-version", "4.1.1", "--plugin", "26.02.0"]);
    assert_eq!(project.read(name), with("2.13", "26.02.0"), "{run}");
}

#[track_caller]
fn trial_diff(name: &str, text: &str) -> String {
    let project = Project::new();
    project.write(name, text);
    let options = ["--explain-only", "--diff", "--spark-version", "3.5.1", "--plugin", "25.06.0"];
    project.run(&[&["generate", name][..], &options].concat()).to_string()
}

#[test]
fn a_package_goes_to_deltas_helper() {
    const PLUGIN: &str = "com.nvidia:rapids-4-spark_2.12:25.06.0";
    for (old, new) in [
        ("b", format!("b, extra_packages=[\"{PLUGIN}\"]")),
        ("b, ['org.a:b:1']", format!("b, ['org.a:b:1,{PLUGIN}']")),
    ] {
        let call = |arguments| format!("configure_spark_with_delta_pip({arguments})");
        let text =
            format!("b = SparkSession.builder.master('local')\n{}.getOrCreate()\n", call(old));
        let diff = trial_diff("job.py", &text);
        assert!(diff.contains(&format!("+{}", call(&new))), "{diff}");
    }
}

#[test]
fn gclouds_properties_are_extended() {
    let command = "gcloud dataproc jobs submit pyspark gs://b/j.py --properties=";
    let diff = trial_diff("job.sh", &format!("{command}spark.executor.cores=8\n"));
    let new = diff.lines().find_map(|it| it.strip_prefix(&format!("+{command}"))).expect(&diff);
    let items: Vec<_> = new.split(',').collect();
    for item in ["spark.executor.cores=8", "spark.rapids.sql.mode=explainOnly"] {
        assert!(items.contains(&item), "{diff}");
    }
}
