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

#[test]
fn a_templates_settings_go_under_the_plugins_condition() {
    edit(
        "|  mainApplicationFile: local:///job.py
|  deps: {jars: [local:///opt/rapids-4-spark_2.12-24.10.1.jar]}
|  sparkConf:
|    spark.serializer: org.apache.spark.serializer.KryoSerializer
|{{- if .Values.gpu }}
|    spark.plugins: com.nvidia.spark.SQLPlugin
+    spark.kryo.registrator: com.nvidia.spark.rapids.GpuKryoRegistrator
|{{- end }}
",
    );
}

#[test]
fn a_key_that_another_branch_has_is_not_written_twice() {
    edit(
        "|  mainApplicationFile: local:///job.py
|  deps: {jars: [local:///opt/rapids-4-spark_2.12-24.10.1.jar]}
|  sparkConf:
|    spark.serializer: org.apache.spark.serializer.KryoSerializer
|    spark.plugins: com.nvidia.spark.SQLPlugin
|{{- if .Values.plain }}
|{{- else }}
|    spark.kryo.registrator: our.Registrator
|{{- end }}
",
    );
}

#[test]
fn one_fix_removes_the_last_entry_and_adds_others() {
    let project = Project::new();
    project.write(
        "job.yaml",
        "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nspec:\n  sparkVersion: 3.5.1\n  \
         image: gpu\n  mainApplicationFile: local:///job.py\n  sparkConf:\n    \
         spark.jars: local:///opt/rapids-4-spark_2.12-24.12.0.jar\n    \
         spark.plugins: com.nvidia.spark.SQLPlugin\n    spark.task.resource.gpu.amount: \"1\"\n",
    );
    project.run(&["generate", "--explain-only", "--fix", "job.yaml"]).assert_code(0);
    let trial = project.read("job.yaml");
    assert!(trial.contains("explainOnly") && !trial.contains("gpu.amount"), "{trial}");
}
