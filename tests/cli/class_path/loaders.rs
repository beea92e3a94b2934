//! The two loaders on Standalone and in local mode. Each outcome was seen on real Spark.

use super::*;
use crate::support::{PLUGIN_ON, standins};

const DRIVER: &[&str] = &["driver"];
const EXECUTOR: &[&str] = &["executor"];
const BOTH: &[&str] = &["driver", "executor"];

fn submit(options: &str) -> String {
    format!("{STANDALONE} {PLUGIN_ON} --jars $JARS {options} job.py").replace("  ", " ")
}

#[test]
fn an_ordinary_job_gives_no_finding_at_all() {
    let project = spark("3.5.1");
    for args in
        ["job.py", "--master spark://head:7077 --num-executors 2 --class demo.App app.jar --jars"]
    {
        assert!(lint(&project, args).findings.is_empty(), "{args}");
    }
}

#[test]
fn plugins_load_from_jars_only_after_3_0_1() {
    let old = spark("3.0.1");
    let fixed = assert_cured(&old, &submit(""), "jar-arrives-late", EXECUTOR);
    for key in ["spark.driver.extraClassPath", "spark.executor.extraClassPath"] {
        assert_eq!(setting(&old, &fixed, key).unwrap(), "$LIB/cudf.jar:$LIB/rapids.jar");
    }
    assert_eq!(setting(&old, &fixed, "spark.jars").unwrap(), "$LIB/cudf.jar,$LIB/rapids.jar");
    lint(&old, &submit("--conf spark.executor.extraClassPath=$BOTH")).assert_clean();
    lint(&old, &format!("--master local[1] {PLUGIN_ON} {SHUFFLE} --jars $JARS job.py"))
        .assert_clean();

    let new = spark("3.0.2");
    lint(&new, &submit("")).assert_clean();
    assert_eq!(generate(&new, &submit("")).argv().join(" "), expand(&new, &submit("")));
}

#[test]
fn shuffle_managers_load_from_jars_only_on_spark_4() {
    assert_cured(&spark("3.5.1"), &submit(SHUFFLE), "jar-arrives-late", EXECUTOR);
    lint(&spark("4.0.1"), &submit(SHUFFLE)).assert_clean();
}

#[test]
fn a_serializer_never_loads_from_jars_but_a_registrator_does() {
    let project = spark("4.0.1");
    let report = lint(&project, &format!("{STANDALONE} {SERIALIZER} --jars $JARS job.py"));
    assert_eq!(report.errors(), ["jar-arrives-late"]);
    let kryo = "--conf spark.serializer=org.apache.spark.serializer.KryoSerializer \
                --conf spark.kryo.registrator=com.nvidia.spark.rapids.GpuKryoRegistrator";
    lint(&project, &submit(kryo)).assert_clean();
    lint(&project, &format!("{STANDALONE} {kryo} job.py")).assert_error("missing-class");
}

#[test]
fn a_missing_extension_is_only_a_warning() {
    lint(&spark("3.5.1"), "--conf spark.sql.extensions=com.example.Rules job.py")
        .assert_warning("missing-class");
}

#[test]
fn a_preinstalled_plugin_cannot_see_the_cudf_in_jars() {
    let project = spark("3.0.1");
    project.preinstall("rapids.jar", plugin());
    assert_cured(&project, &submit(""), "split-class-loaders", BOTH);
    let usual_advice = submit("--conf spark.executor.extraClassPath=$BOTH");
    assert_cured(&project, &usual_advice, "split-class-loaders", DRIVER);
    lint(&project, &usual_advice).assert_mentions(&[
        "NoClassDefFoundError: ai/rapids/cudf/ColumnView",
        "rapids.jar",
        "cudf.jar",
    ]);
}

#[test]
fn the_plugin_alone_on_a_class_path_breaks_a_good_launch_but_cudf_alone_does_not() {
    let project = spark("3.5.1");
    assert_cured(
        &project,
        &submit("--conf spark.executor.extraClassPath=$LIB/rapids.jar"),
        "split-class-loaders",
        EXECUTOR,
    );
    lint(&project, &submit("--conf spark.executor.extraClassPath=$LIB/cudf.jar")).assert_clean();
}

#[test]
fn an_old_preinstalled_cudf_hides_the_new_one_unless_user_jars_come_first() {
    let project = spark("3.5.1");
    project.preinstall("cudf-old.jar", old_cudf());
    assert_cured(&project, &submit(""), "shadowed-class", BOTH);
    lint(&project, &submit(""))
        .assert_mentions(&["NoSuchMethodError: ai.rapids.cudf.Cuda.newApi()"]);
    let first = "--conf spark.driver.userClassPathFirst=true";
    lint(&project, &submit(first)).assert_sides("shadowed-class", EXECUTOR);
    lint(&project, &submit(&format!("{first} --conf spark.executor.userClassPathFirst=true")))
        .assert_clean();
}

#[test]
fn order_is_fixed_on_the_driver_and_chance_on_executors() {
    let project = spark("3.5.1");
    let local = |jars: &str| format!("--master local {PLUGIN_ON} --jars {jars} job.py");
    assert_cured(&project, &local("$LIB/cudf-old.jar,$JARS"), "shadowed-class", DRIVER);
    lint(&project, &local("$JARS,$LIB/cudf-old.jar")).assert_clean();
    for jars in [
        "--jars $JARS,$LIB/cudf-old.jar job.py",
        "--jars $LIB/cudf-old.jar --class demo.App fat.jar",
    ] {
        lint(&project, &format!("{STANDALONE} {PLUGIN_ON} {jars}"))
            .assert_warning("jar-order")
            .assert_sides("jar-order", EXECUTOR);
    }
}

#[test]
fn no_class_path_cures_a_cudf_that_is_too_old() {
    let project = spark("3.1.1");
    let jars = format!("{},{}", project.cudf("0.16"), project.plugin("0.4.1"));
    let args = format!("{STANDALONE} {PLUGIN_ON} --jars {jars} job.py");
    let generated = generate(&project, &args);
    generated
        .assert_error("incompatible-cudf")
        .assert_mentions(&["ColumnView", "fetch cudf 0.18.1"]);
    assert_eq!(generated.argv().join(" "), args);
}

#[test]
fn a_jar_in_the_wrong_option_is_named_and_moved() {
    let project = spark("3.5.1");
    let without_jars = |options: &str| format!("{PLUGIN_ON} {options} job.py");
    assert_cured(
        &project,
        &without_jars(&format!("{STANDALONE} --py-files $JARS")),
        "missing-class",
        BOTH,
    );
    assert_cured(
        &project,
        &without_jars(&format!("{STANDALONE} --driver-class-path $BOTH")),
        "missing-class",
        EXECUTOR,
    );
    assert_cured(
        &project,
        &without_jars("--conf spark.executor.extraClassPath=$BOTH"),
        "missing-class",
        DRIVER,
    );
    lint(&project, &without_jars("--jars $LIB/rapids.jar")).assert_error("missing-class");
}

#[test]
fn a_misspelt_class_gets_the_real_name() {
    lint(&spark("3.5.1"), "--conf spark.plugins=com.nvidia.spark.SqlPlugin --jars $JARS job.py")
        .assert_mentions(&["did you mean com.nvidia.spark.SQLPlugin?"]);
}

#[test]
fn the_fix_keeps_the_entries_of_the_defaults_file() {
    let project = spark("3.0.1");
    let driver = project.jar("lib/jdbc.jar", Jar::new().empty_classes(&["db.Driver"]));
    project.spark_defaults(&format!("spark.executor.extraClassPath {driver}\n"));
    let fixed = assert_cured(
        &project,
        &format!("{STANDALONE} {PLUGIN_ON} --jars lib/rapids.jar,lib/cudf.jar job.py"),
        "jar-arrives-late",
        EXECUTOR,
    );
    assert_eq!(
        setting(&project, &fixed, "spark.executor.extraClassPath").unwrap(),
        "$LIB/cudf.jar:$LIB/rapids.jar:$LIB/jdbc.jar"
    );
}

#[test]
fn inherited_members_resolve_and_absent_ones_do_not() {
    let project = spark("3.5.1");
    let view = Class::new("ai.rapids.cudf.ColumnView").field("type", "I").method("size", "()J");
    let vector = Class::new("ai.rapids.cudf.ColumnVector").extends("ai.rapids.cudf.ColumnView");
    project.jar("lib/cudf.jar", Jar::new().class(view).class(vector.clone()));
    let check = |uses: fn(Class) -> Class| {
        project.jar(
            "lib/rapids.jar",
            Jar::new().class(uses(Class::new("com.nvidia.spark.SQLPlugin"))),
        );
        lint(&project, &submit(""))
    };
    const VECTOR: &str = "ai.rapids.cudf.ColumnVector";
    check(|class| {
        class
            .calls(VECTOR, "size", "()J")
            .reads(VECTOR, "type", "I")
            .calls(VECTOR, "hashCode", "()I")
    })
    .assert_clean();
    check(|class| class.uses("org.apache.iceberg.Table")).assert_clean();
    check(|class| class.calls(VECTOR, "size", "()I")).assert_error("incompatible-cudf");
    check(|class| class.reads(VECTOR, "kind", "I")).assert_mentions(&["NoSuchFieldError: kind"]);
    project.jar("lib/cudf.jar", Jar::new().class(vector));
    check(|class| class.uses(VECTOR))
        .assert_mentions(&["NoClassDefFoundError: ai/rapids/cudf/ColumnView"]);
}

#[test]
fn classes_in_the_plugins_shared_folder_are_linked_too() {
    let project = spark("3.1.2");
    let jars = format!("{},{}", project.cudf("21.10.0"), project.plugin("21.10.0"));
    let args = format!("{STANDALONE} {PLUGIN_ON} --jars {jars} job.py");
    lint(&project, &args).assert_clean();
    project.jar("lib/cudf-21.10.0-cuda11.jar", standins::cudf("21.10.0").without("cudf/Cuda"));
    lint(&project, &args).assert_error("incompatible-cudf").assert_mentions(&["GpuDeviceManager"]);
}

#[test]
fn xgboost_on_the_system_class_path_needs_cudf_there_too() {
    let project = spark("3.1.1");
    project.preinstall("xgboost4j.jar", standins::xgboost("1.3.0-0.1.0"));
    project.preinstall("xgboost4j-spark.jar", standins::xgboost_spark("1.3.0-0.1.0"));
    let jars = format!("{},{}", project.cudf("0.18.1"), project.plugin("0.4.1"));
    let report =
        lint(&project, &format!("{STANDALONE} {PLUGIN_ON} --jars {jars} --class demo.App app.jar"));
    assert_eq!(report.errors(), ["split-class-loaders"]);
    assert!(lint(&project, "--class demo.App app.jar").findings.is_empty());
}

#[test]
fn with_an_unknown_spark_the_jars_decide_whether_to_warn() {
    let project = Project::new();
    let args = |jars: String| format!("{STANDALONE} {PLUGIN_ON} --jars {jars} job.py");
    let old = args(format!("{},{}", project.cudf("0.18.1"), project.plugin("0.4.1")));
    lint(&project, &old).assert_warning("jar-arrives-late").assert_mentions(&["3.0.2"]);
    let generated = generate(&project, &old);
    assert!(setting(&project, &generated, "spark.driver.extraClassPath").is_some());
    assert!(setting(&project, &generated, "spark.executor.extraClassPath").is_some());
    lint(&project, &args(project.plugin("24.10.1"))).assert_clean();

    let script = format!("spark-submit {old}");
    project.lint_with(&script, &["--spark-version", "3.0.1"]).assert_error("jar-arrives-late");
    project.lint_with(&script, &["--spark-version", "3.1.1"]).assert_clean();
}

#[test]
fn what_cannot_be_seen_is_never_an_error() {
    let project = spark("3.5.1");
    let script = |options: &str| {
        project.lint(&expand(
            &project,
            &format!("spark-submit {STANDALONE} {PLUGIN_ON} {options} job.py"),
        ))
    };
    for options in [
        "--jars $UNSET",
        "--jars hdfs:///lib/x.jar",
        "$MORE",
        &format!("--jars $JARS {SHUFFLE} --conf spark.executor.extraClassPath=$CP"),
    ] {
        let report = script(options);
        report.assert_clean();
        assert!(!report.unchecked().is_empty(), "{options}");
    }
    script(&format!("--jars $JARS {SHUFFLE} $MORE")).assert_warning("jar-arrives-late");
    script(&format!("--jars $JARS {SHUFFLE} --conf spark.executor.extraClassPath=/absent/*"))
        .assert_warning("jar-arrives-late");
}

#[test]
fn jars_in_unset_variables_still_get_both_class_paths() {
    let script = format!(
        "spark-submit {STANDALONE} {PLUGIN_ON} --jars ${{RAPIDS_JAR}},${{CUDF_JAR}},${{XGBOOST4J_JAR}} job.py"
    );
    spark("3.0.1").lint(&script).assert_error("jar-arrives-late");
    spark("3.5.1").lint(&script).assert_clean();
    let project = Project::new();
    project.lint(&script).assert_warning("jar-arrives-late");
    project.run(&["generate", "submit.sh"]).assert_stdout(&[
        "spark.driver.extraClassPath=${CUDF_JAR}:${RAPIDS_JAR}",
        "spark.executor.extraClassPath=${CUDF_JAR}:${RAPIDS_JAR}",
    ]);
    project
        .lint(&format!("spark-submit {STANDALONE} {PLUGIN_ON} --jars $RAPIDS_JAR job.py"))
        .assert_clean();
}

#[test]
fn a_misspelt_class_is_corrected_and_not_an_earlier_one_that_starts_the_same() {
    let project = Project::with_spark("3.5.1");
    let plugin = project.plugin("24.10.1");
    let plugins = "spark.plugins=com.nvidia.spark.SQLPlugin,com.nvidia.spark.SQLPlugi";
    project.write(
        "submit.sh",
        format!("spark-submit --master local --jars {plugin} --conf {plugins} job.py\n"),
    );
    project.run(&["lint", "--fix", "--unsafe-fixes", "submit.sh"]);
    assert!(
        project.read("submit.sh").contains(&format!("{plugins}n ")),
        "{}",
        project.read("submit.sh")
    );
}
