//! What stayed on the CPU.

use serde_json::{Value, json};

use super::explain;
use crate::support::Project;

fn tree(id: u32) -> String {
    format!(
        "10:00:0{id} WARN GpuOverrides: \n\
         !Exec <CollectLimitExec> cannot run on GPU because the Exec CollectLimitExec has been disabled, and is disabled \
         by default because it can be slower. Set spark.rapids.sql.exec.CollectLimitExec to true if you wish to enable it\n  \
         !Exec <ProjectExec> cannot run on GPU because not all expressions can be replaced\n    \
         @Expression <Alias> hex(a#{id}) AS h#9 could run on GPU\n      \
         ! <Hex> hex(a#{id}) cannot run on GPU because GPU does not currently support the operator class x.Hex\n      \
         ^ <SoundEx> soundex(a#{id}) will run on GPU via CPU bridge because it has no kernel\n"
    )
}

const HOUSEKEEPING: &str = "10:00:00 WARN GpuOverrides: \n\
    ! <Invoke> input[0, org.apache.spark.sql.delta.actions.AddFile] cannot run on GPU because it is an object\n\
    ! <Hex> hex(commitInfo#3) cannot run on GPU because GPU does not currently support the operator class x.Hex\n";

fn groups(log: &str) -> Value {
    let explained = explain(log);
    let all = explained.assert_causes(&[]).json["fallbacks"].as_array().unwrap();
    all.iter()
        .map(|it| {
            json!([it["operator"], it["plans"], it["bridge"], it["setting"], it["housekeeping"]])
        })
        .collect()
}

#[test]
fn root_reasons_count_once_for_each_plan_and_the_users_come_first() {
    let log = [HOUSEKEEPING, &tree(1), &tree(2)].concat();
    let expected = json!([
        ["Hex", 1, false, null, null],
        ["CollectLimitExec", 1, false, "spark.rapids.sql.exec.CollectLimitExec=true", null],
        ["SoundEx", 1, true, null, null],
        ["Invoke", 1, false, null, "delta"],
    ]);
    for shape in [log.clone(), log.replace('\n', " "), log.replace('\n', "\r\n")] {
        assert_eq!(groups(&shape), expected, "{shape}");
    }
}

#[test]
fn a_reason_that_only_follows_is_shown_when_it_is_all() {
    let line = "!Exec <ProjectExec> cannot run on GPU because not all expressions can be replaced";
    assert_eq!(groups(line), json!([["ProjectExec", 1, false, null, null]]));
}

#[test]
fn a_known_reason_gets_its_cure() {
    let line =
        "!Expression <Hour> hour(t#3) cannot run on GPU because Only UTC zone id is supported";
    assert!(
        explain(line).json["fallbacks"][0]["help"]
            .as_str()
            .unwrap()
            .contains("-Duser.timezone=UTC")
    );
}

#[test]
fn a_trial_with_nothing_left_on_the_cpu_says_whether_that_is_good_news() {
    let start = "10:00:00 WARN RapidsPluginUtils: RAPIDS Accelerator is in explain only mode\n\
        10:00:01 WARN RapidsShuffleInternalManagerBase: Rapids Shuffle Plugin is falling back to \
        SortShuffleManager because: Plugin is in explain only mode\n";
    let on_gpu = "10:00:02 WARN GpuOverrides: \n*Exec <ProjectExec> will run on GPU\n";
    let (all, none) = ("Every operator of the queries", "holds no verdict");
    for (rest, said) in
        [(on_gpu, Some(all)), ("", Some(none)), (&[on_gpu, &tree(3)].concat(), None)]
    {
        let text = Project::new().run_with_input(&["explain"], [start, rest].concat()).stdout;
        let sentences = [all, none, "No known cause", "shuffle was switched off"];
        let found: Vec<_> = sentences.into_iter().filter(|it| text.contains(it)).collect();
        assert_eq!(found, Vec::from_iter(said), "{text}");
    }
}
