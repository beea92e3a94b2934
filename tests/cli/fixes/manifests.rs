use super::assert_edit;
use crate::support::Project;

#[track_caller]
fn edit(spec: &str) {
    let head = "|apiVersion: sparkoperator.k8s.io/v1beta2\n|kind: SparkApplication\n|spec:\n\
                |  sparkVersion: 3.5.1\n|  image: gpu\n";
    assert_edit(&Project::new(), "job.yaml", &format!("{head}{spec}"));
}

#[test]
fn spark_conf_gains_an_entry_in_its_own_style() {
    edit(
        "|  mainApplicationFile: local:///job.py
|  deps: {jars: [local:///opt/rapids-4-spark_2.12-24.10.1.jar]}
|  sparkConf:
|    # tuning
-    'spark.rapids.sql.enabeld': 'true'  # typo
+    'spark.rapids.sql.enabled': 'true'  # typo
+    'spark.plugins': 'com.nvidia.spark.SQLPlugin'
|  # pods
|  executor: {cores: 2}
",
    );
}

#[test]
fn spark_conf_is_made_when_there_is_none() {
    edit(
        "|  mainApplicationFile: local:///job.py # main
+  sparkConf:
+    spark.plugins: \"com.nvidia.spark.SQLPlugin\"
|  deps:
|    jars:
|      - local:///opt/rapids-4-spark_2.12-24.10.1.jar
",
    );
}

#[test]
fn a_map_in_braces_stays_in_braces() {
    edit(
        "|  mainApplicationFile: local:///job.py
|  deps: {jars: [local:///opt/rapids-4-spark_2.12-24.10.1.jar]}
-  sparkConf: {spark.speculation: \"true\"}
+  sparkConf: {spark.speculation: \"true\", spark.plugins: \"com.nvidia.spark.SQLPlugin\"}
",
    );
}

#[test]
fn lists_and_number_fields_are_edited_where_they_are() {
    edit(
        "|  mainApplicationFile: local:///job.py
|  deps:
|    jars:
-    - local:///opt/cudf-22.04.0-cuda11.jar
|    - local:///opt/rapids-4-spark_2.12-24.10.1.jar # plugin
|  executor:
-    memoryOverhead: 1g
+    memoryOverhead: 4480m
|  sparkConf:
|    spark.plugins: com.nvidia.spark.SQLPlugin
|    spark.rapids.memory.pinnedPool.size: 4g
",
    );
}

#[test]
fn the_only_entry_of_a_map_is_changed() {
    edit("|  sparkConf:\n-    spark.executor.memory: \"8\"\n+    spark.executor.memory: \"8g\"\n");
}
