//! Four kinds of failure from public reports, each rebuilt, caught and cured.

use super::build::Code::{Ptx, Sass};
use super::build::{CALLS_WORK, DEFINES_WORK};
use crate::support::Project;

const CANNOT_OPEN: &str = "cannot open shared object file";

#[test]
fn a_runtime_that_is_installed_but_not_on_the_path() {
    let p = Project::new();
    p.library("cuda/lib64/libcudart.so.12", DEFINES_WORK, &[]);
    p.link("cuda/lib64/libcudart.so", "libcudart.so.12");
    let job = p.library("libjob.so", CALLS_WORK, &["cuda/lib64/libcudart.so.12"]);
    let (home, folder) = (p.at("cuda"), p.at("cuda/lib64"));
    let p = p.env("CUDA_HOME", home);
    for name in ["libcudart.so", &job] {
        p.assert_fails("", name, CANNOT_OPEN, "library-not-found")
            .assert_mentions(&["libcudart.so", &format!("export LD_LIBRARY_PATH={folder}$")]);
        p.assert_loads(&folder, name);
    }
}

#[test]
fn libraries_missed_for_one_reason_get_one_finding() {
    let p = Project::new();
    let needs =
        ["cuda/lib64/libcudart.so.12", "cuda/lib64/libcublas.so.12", "x/liba.so", "y/libb.so"];
    needs.iter().for_each(|path| drop(p.library(path, "", &[])));
    let (job, home) = (p.library("libjob.so", "", &needs), p.at("cuda"));
    p.env("CUDA_HOME", home)
        .doctor("", &[&job])
        .assert_rules(&["library-not-found"; 2])
        .assert_mentions(&[
            "libcudart.so.12, libcublas.so.12, which are",
            "liba.so, libb.so, which are",
        ]);
}

#[test]
fn missing_libraries_are_traced_to_conda_and_pip() {
    let packages = "lib/python3.12/site-packages/nvidia";
    for (variable, value, folder) in [
        ("CONDA_PREFIX", "env", "env/lib".to_owned()),
        ("CONDA_PREFIX", "env", "env/targets/x86_64-linux/lib".to_owned()),
        ("VIRTUAL_ENV", "env", format!("env/{packages}/cu13/lib")),
        ("PATH", "env/bin", format!("env/{packages}/cuda_runtime/lib")),
        ("PYTHONPATH", "target", "target/nvidia/cu13/lib".to_owned()),
    ] {
        let p = Project::new();
        let runtime = p.library(&format!("{folder}/libcudart.so.13"), DEFINES_WORK, &[]);
        let value = p.at(value);
        let report = p.env(variable, value).doctor("", &["libcudart.so.13"]);
        report.assert_error("library-not-found").assert_mentions(&[&runtime]);
    }
}

#[test]
fn no_code_for_the_device_and_sixteen_processes_on_it() {
    let p = Project::new();
    let check = |library: &str, processes: &str| {
        p.report(&["doctor", library, "--gpu", "RTX 4060", "--gpus", "1", "--processes", processes])
    };
    let wrong = p.gpu_library("libwrong.so", &[&[Sass(70), Sass(90), Ptx(90, 80)]], &[]);
    check(&wrong, "16")
        .assert_rules(&["no-code-for-gpu", "gpu-oversubscribed"])
        .assert_mentions(&["sm_89", "sm_70, sm_90, compute_90", "16 processes", "511 MiB each"]);
    check(&p.gpu_library("libright.so", &[&[Sass(86)]], &[]), "1").assert_clean();
}

#[test]
fn an_older_mpi_wins_because_the_newer_was_appended() {
    let p = Project::new();
    let newer = format!("{DEFINES_WORK} int MPI_Iallreduce(void) {{ return 0; }}");
    let old = p.library("old/libmpi.so.1", DEFINES_WORK, &[]);
    let new = p.library("new/libmpi.so.1", &newer, &[]);
    let source = "int MPI_Iallreduce(void); int entry(void) { return MPI_Iallreduce(); }";
    for binding in ["-Wl,-z,lazy", "-Wl,-z,now"] {
        let job = p.library("libjob.so", source, &[&new, binding]);
        p.assert_fails("@/old:@/new", &job, "undefined symbol: MPI_Iallreduce", "undefined-symbol")
            .assert_mentions(&["MPI_Iallreduce", &old, &new, "comes later"]);
        p.assert_loads("@/new:@/old", &job);
    }
}

#[test]
fn no_path_is_offered_against_an_rpath() {
    let p = Project::new();
    p.library("old/libmpi.so.1", "int other;", &[]);
    let new = p.library("new/libmpi.so.1", DEFINES_WORK, &[]);
    let job =
        p.library("libjob.so", CALLS_WORK, &[&new, "-Wl,--disable-new-dtags,-rpath,$ORIGIN/old"]);
    let report = p.assert_fails("@/new", &job, "undefined symbol: work", "undefined-symbol");
    assert!(
        report.finding("undefined-symbol").help.as_ref().unwrap().contains("relink"),
        "{report}"
    );
}

#[test]
fn an_older_compiler_wins_because_the_newer_was_appended() {
    let p = Project::new();
    let [old, new] =
        ["1.6.5", "4.1.6"].map(|it| p.executable(format!("mpi-{it}/bin/mpicc"), "#!/bin/sh\n"));
    p.write("plain/mpicc", "not executable");
    p.link("alias", "mpi-4.1.6/bin");
    let folders = ["plain", "mpi-1.6.5/bin", "mpi-4.1.6/bin", "alias"].map(|it| p.at(it));

    let p = p.env("PATH", folders.join(":"));
    let report = p.doctor("", &["mpicc"]);
    report.assert_warning("hidden-program").assert_mentions(&[&old, &new]);
    assert_eq!(report.json["names"][0]["path"], old);
    assert_eq!(report.json["names"][0]["hides"], serde_json::json!([new]));

    let p = p.env("PATH", format!("{}:{}", folders[2], folders[1]));
    p.doctor("", &["mpicc"]).assert_note("hidden-program");
    p.doctor("", &["mpirun"]).assert_error("program-not-found");
}

#[test]
fn only_another_major_version_of_cuda() {
    let p = Project::new();
    let older = p.library("cuda-11/libcudart.so.11.0", DEFINES_WORK, &[]);
    let job = p.library(
        "libjob.so",
        CALLS_WORK,
        &[&p.library("cuda-12/libcudart.so.12", DEFINES_WORK, &[])],
    );
    p.assert_fails("@/cuda-11", &job, CANNOT_OPEN, "library-not-found").assert_mentions(&[
        "libcudart.so.12",
        "another version",
        &older,
    ]);
    p.assert_loads("@/cuda-12:@/cuda-11", &job);
}

#[test]
fn only_the_versioned_name_in_a_wheel() {
    let p = Project::new();
    let nccl = p.library(
        ".venv/lib/python3.12/site-packages/nvidia/nccl/lib/libnccl.so.2",
        DEFINES_WORK,
        &[],
    );
    let folder = nccl.strip_suffix("/libnccl.so.2").unwrap();
    p.assert_fails("", "libnccl.so.2", CANNOT_OPEN, "library-not-found").assert_mentions(&[&nccl]);
    for path in ["", folder] {
        p.assert_fails(path, "libnccl.so", CANNOT_OPEN, "library-not-found").assert_mentions(&[
            "only the versioned name",
            &format!("ln -s {nccl} {folder}/libnccl.so"),
        ]);
    }
    p.assert_loads(folder, "libnccl.so.2");
    p.link(&format!("{folder}/libnccl.so"), "libnccl.so.2");
    p.assert_loads(folder, "libnccl.so");
}

#[test]
fn a_wheel_may_leave_its_dependencies_to_python() {
    let p = Project::new();
    let rmm = p.library("site-packages/librmm/lib64/librmm.so", DEFINES_WORK, &[]);
    let cudf = p.library("site-packages/libcudf/lib64/libcudf.so", CALLS_WORK, &[&rmm]);
    p.doctor("", &[&cudf]).assert_clean();
    std::fs::remove_file(rmm).unwrap();
    p.doctor("", &[&cudf]).assert_error("library-not-found");
}

#[test]
fn a_static_runtime_needs_no_toolkit_and_a_given_driver_counts_as_installed() {
    let p = Project::new();
    let driver = p.library("build/libcuda.so.1", DEFINES_WORK, &[]);
    let job = p.gpu_library("libjob.so", &[&[Sass(75)]], &[&driver]);
    p.doctor("", &[&job]).assert_clean();
}

#[test]
fn a_stub_ahead_of_the_driver() {
    let p = Project::new();
    let real = p.library("driver/libcuda.so.1", DEFINES_WORK, &[]);
    p.write("cuda/stubs/libcuda.so", p.bytes(&real));
    p.link("cuda/stubs/libcuda.so.1", "libcuda.so");
    p.link("linked/libcuda.so.1", "../cuda/stubs/libcuda.so");
    let refusals: String =
        (0..300).map(|n| format!("int cu{n}(void) {{ return 34; }}\n")).collect();
    p.library("copied/libcuda.so.1", &refusals, &[]);
    let job = p.gpu_library("libjob.so", &[&[Sass(75)]], &[]);
    for stub in ["cuda/stubs", "linked", "copied"] {
        let report = p.doctor(&format!("@/{stub}:@/driver"), &[&job]);
        report.assert_error("stub-driver").assert_mentions(&[&p.at(stub), &real]);
        p.doctor(&format!("@/driver:@/{stub}"), &[&job]).assert_clean();
    }
    p.doctor("@/cuda/stubs", &[]).assert_error("stub-driver");
}

#[test]
fn a_url_is_refused_without_its_password() {
    let run = Project::new().run(&["doctor", "https://me:hunter2@repo/a.jar"]);
    run.assert_code(2).assert_stderr(&["https://me:***@repo/a.jar is a URL"]);
}
