use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;

use super::{filled, old_spark};
use crate::support::{BINARY, PLUGIN_ON, Project, Run};

const BEFORE: &str = "A=@LIB/@CUDF B=@LIB/@PLUGIN\nspark-submit @GPU --jars $A,$B";
const ADDED: &str =
    " --conf spark.driver.extraClassPath=$A:$B --conf spark.executor.extraClassPath=$A:$B";

/// A script before and after its fix, with these bytes ahead of it.
fn script(project: &Project, head: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let with =
        |added| [head, filled(project, &format!("{BEFORE}{added} job.py")).as_bytes()].concat();
    (with(""), with(ADDED))
}

#[test]
fn bytes_that_are_not_the_fixs_business_stay() {
    let project = old_spark();
    let (before, after) = script(&project, b"\xef\xbb\xbf# caf\xe9 \t\n\n");
    project.write("submit.sh", before);
    project.run(&["lint", "--fix", "submit.sh"]).assert_code(0);
    assert_eq!(fs::read(project.path("submit.sh")).unwrap(), after);
}

#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
    let project = old_spark();
    let (before, after) = script(&project, b"");
    let target = project.write("real/job.sh", before);
    fs::set_permissions(&target, Permissions::from_mode(0o750)).unwrap();
    symlink("real/job.sh", project.path("submit.sh")).unwrap();

    project.run(&["lint", "--fix", "submit.sh"]).assert_code(0);
    assert!(project.path("submit.sh").is_symlink());
    assert_eq!(fs::read(&target).unwrap(), after);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o7777, 0o750);
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_is_left_and_named() {
    let project = old_spark();
    let (before, _) = script(&project, b"");
    let path = project.write("submit.sh", &before);
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    let run = project.run(&["lint", "--fix", "submit.sh"]);
    run.assert_code(2).assert_stderr(&["submit.sh", "read-only"]);
    assert_eq!(fs::read(path).unwrap(), before);
}

/// A limit on file size stops the write part-way: by a fatal signal, or by an error if that is
/// ignored.
#[test]
fn a_write_that_is_killed_or_fails_half_way_loses_nothing() {
    const SIGXFSZ: i32 = 25;
    let project = old_spark();
    let (before, after) = script(&project, "# padding\n".repeat(1000).as_bytes());
    let path = project.write("submit.sh", &before);
    let limited = |trap: &str| {
        let mut bash = project.command_for("bash");
        bash.args([
            "-c",
            &format!("{trap} ulimit -c 0 -f 4; exec \"$0\" lint --fix submit.sh"),
            BINARY,
        ]);
        bash
    };

    Run::of(&mut limited("trap '' XFSZ;")).assert_code(2).assert_stderr(&["submit.sh"]);
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(limited("").output().unwrap().status.signal(), Some(SIGXFSZ));
    assert_eq!(fs::read(&path).unwrap(), before);

    project.run(&["lint", "--fix", "."]).assert_code(0);
    assert_eq!(fs::read(&path).unwrap(), after);
}

#[test]
fn fixes_that_run_at_once_leave_the_one_fixed_file() {
    let project = old_spark();
    let (before, after) = script(&project, b"");
    let path = project.write("submit.sh", before);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| project.run(&["lint", "--fix", "submit.sh"]));
        }
    });
    assert_eq!(fs::read(path).unwrap(), after);
}

#[test]
fn extended_attributes_stay() {
    let project = old_spark();
    let (before, after) = script(&project, b"");
    let path = project.write("submit.sh", before);
    xattr::set(&path, "user.owner", b"etl").expect("TMPDIR must allow extended attributes");
    project.run(&["lint", "--fix", "submit.sh"]).assert_code(0);
    assert_eq!(fs::read(&path).unwrap(), after);
    assert_eq!(xattr::get(&path, "user.owner").unwrap().unwrap(), b"etl");
}

#[test]
fn as_a_filter_it_passes_text_with_no_launch_through() {
    let text = "# notes\necho nothing to launch\n";
    assert_eq!(Project::new().run_with_input(&["lint", "--fix", "-"], text).stdout, text);
}

#[test]
fn options_that_a_cpu_job_shares_get_no_plugin_class() {
    let project = Project::with_spark("3.5.1");
    let common = "COMMON='--master local --conf spark.serializer=org.apache.spark.serializer.KryoSerializer'\n";
    project.write("common.sh", common);
    project.write("cpu.sh", ". ./common.sh\nspark-submit $COMMON job.py\n");
    let gpu = format!("{PLUGIN_ON} --jars {}", project.plugin("24.10.1"));
    project.write("gpu.sh", format!(". ./common.sh\nspark-submit $COMMON {gpu} job.py\n"));
    project.run(&["lint", "--fix", "."]).assert_code(0);
    assert_eq!(project.read("common.sh"), common);
    assert!(project.read("gpu.sh").contains("GpuKryoRegistrator"));
}

#[test]
fn a_glob_still_finds_the_next_release() {
    let project = old_spark();
    let script =
        "JARS=$(ls @LIB/cudf*.jar),$(ls @LIB/rapids*.jar)\nspark-submit @GPU --jars $JARS job.py\n";
    let fixed = project.assert_fixes(&filled(&project, script), "jar-arrives-late");
    assert!(!fixed.contains("0.4.1") && !fixed.contains("0.18"), "{fixed}");
}

#[test]
fn as_a_filter_it_writes_no_file() {
    let project = Project::with_spark("3.5.1");
    let settings = "spark.executor.memorry 4g\n";
    project.write("job.conf", settings);
    let script = "spark-submit --master local --properties-file job.conf job.py\n";
    for name in [&["-"][..], &["--stdin-filename", "submit.sh"]] {
        let run =
            project.run_with_input(&[&["lint", "--fix", "--unsafe-fixes"], name].concat(), script);
        run.assert_stderr(&["it belongs in", "job.conf"]);
        assert!(!run.stderr.contains("can fix"), "{run}");
        assert_eq!((run.stdout.as_str(), project.read("job.conf").as_str()), (script, settings));
    }
}
