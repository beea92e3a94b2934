//! Finds a launch that Spark refuses outright.
//!
//! That is one with no application; a master or deploy mode that Spark cannot read; cluster mode for
//! a shell, for a local master, or for Python or R on Standalone; `--remote` with `--master`; a file
//! given to `pyspark`; `-Xmx` among the Java options; `--proxy-user` with `--principal`; a shipped
//! file with `:`, `[` or `{` in its path; or no image for a driver on Kubernetes. On YARN it is also
//! one with no Hadoop configuration, with two shipped files of one name, or that asks for GPUs, cores
//! or memory under `spark.yarn.*.resource`.
//!
//! Each finding says what to change. A launch may get `HADOOP_CONF_DIR` from wherever it is run,
//! so outside the wrapper its absence is only a note.

use crate::diagnostic::{Chance, Change, Diagnostic, RuleId, Safety, Side};
use crate::input::{Program, Start};
use crate::launch::{
    Cluster, DeployMode, Launch, NamedFile, Setting, Source, is_well_formed_master,
};
use crate::rules::{Check, Findings, Rule};
use crate::spark::arguments::ApplicationKind;
use crate::spark::{features, keys};

pub const RULE: Rule = Rule::error(RuleId::RefusedLaunch, Check::Launch(check));

const AT_ONCE: &str = "Spark refuses this before any work starts";

fn check(launch: &Launch, out: &mut Findings) {
    application(launch, out);
    master(launch, out);
    deploy_mode(launch, out);
    java_options(launch, out);
    hadoop_configuration(launch, out);
    identity(launch, out);
    image(launch, out);
    file_paths(launch, out);
    if launch.cluster == Cluster::Yarn {
        yarn_resources(launch, out);
        shipped_twice(launch, out);
    }
}

fn refuse<'a>(
    out: &'a mut Findings,
    setting: Option<&Setting>,
    message: impl Into<String>,
    help: &str,
) -> &'a mut Diagnostic {
    out.report(setting.and_then(Setting::span), message).note(AT_ONCE).help(help)
}

fn application(launch: &Launch, out: &mut Findings) {
    let may_be_hidden =
        launch.command.hidden.is_some() || launch.submission.args.iter().any(|word| word.may_split);
    // A guide may show only the options to add, and a SparkApplication may name its file in the image.
    let submission = &launch.submission;
    let is_command = launch.command.needs_application
        && !submission.is_partial
        && !submission.is_guide
        && submission.document.is_none();
    match (launch.submission.program, launch.application()) {
        (Program::SparkSubmit, None)
            if is_command && !may_be_hidden && submission.code.start != Start::Earlier =>
        {
            let is_untold = submission.code.start == Start::Untold;
            out.report(submission.args.last().and_then(|it| it.span.clone()), "PYSPARK_SUBMIT_ARGS does not end with pyspark-shell")
                .note("spark-submit will stop with `Missing application resource`, and Python with `JAVA_GATEWAY_EXITED`")
                .help("add pyspark-shell as its last word")
                .unless(is_untold.then(|| Chance::Possible.that("spark-submit starts the program, and so ignores the variable")));
        }
        (Program::SparkSubmit, None) if is_command && !may_be_hidden => {
            out.report(None, "the launch has no application").about(NamedFile::APPLICATION)
                .note("spark-submit will stop with `Missing application resource`")
                .help("end the options with the jar or Python file; if it is there, the option before it has no value");
        }
        (Program::Pyspark, Some(file)) if ApplicationKind::of(file) == ApplicationKind::Python => {
            out.report(file.span(), "pyspark does not run files")
                .note(AT_ONCE)
                .help("use spark-submit");
        }
        _ => {}
    }
}

fn master(launch: &Launch, out: &mut Findings) {
    let setting = launch.conf.get("spark.master");
    let is_explicit = |setting: &Setting| matches!(setting.source, Source::Option { .. });
    if setting.is_some_and(is_explicit) && launch.command.option("--remote").is_some() {
        refuse(out, setting, "--remote cannot be used with a master", "keep one of the two");
        return;
    }
    let Some(master) = launch.conf.known("spark.master") else { return };
    let is_gone = |feature| launch.spark_has(feature) == Some(false);
    let is_valid = match launch.cluster {
        Cluster::Yarn if master != "yarn" && is_gone(features::MODE_IN_YARN_MASTER) => false,
        Cluster::Mesos => !is_gone(features::MESOS),
        // Vendors add cluster managers of their own.
        Cluster::Connect | Cluster::Unknown => {
            launch.spark.version.as_ref().is_some_and(|spark| spark.is_vendors())
        }
        _ => is_well_formed_master(master),
    };
    if !is_valid {
        refuse(
            out,
            setting,
            format!("Spark cannot use the master `{master}`"),
            "write local[N], local[*], spark://HOST:PORT, yarn or k8s://URL; a host's name may hold no underscore",
        );
    }
}

fn deploy_mode(launch: &Launch, out: &mut Findings) {
    let Some(setting) = launch.conf.get("spark.submit.deployMode") else { return };
    let kind = launch.application().map(ApplicationKind::of);
    let program = launch.submission.program;
    let what = match (launch.deploy_mode, launch.cluster, setting.value.known()) {
        (DeployMode::Unknown, _, Some(mode)) => {
            refuse(
                out,
                Some(setting),
                format!("`{mode}` is not a deploy mode"),
                "write client or cluster",
            );
            return;
        }
        (DeployMode::Client | DeployMode::Unknown, ..) => return,
        _ if program != Program::SparkSubmit => program.name(),
        _ if launch.submission.code.start != Start::Earlier => "a session that Python starts",
        (_, Cluster::Local, _) => "a local master",
        (_, Cluster::Standalone, _) if kind == Some(ApplicationKind::Python) => {
            "a Python application on Standalone"
        }
        (_, Cluster::Standalone, _) if kind == Some(ApplicationKind::R) => {
            "an R application on Standalone"
        }
        _ => return,
    };
    let message = format!("cluster deploy mode is not supported for {what}");
    let may_be_submitted = launch.submission.code.start == Start::Untold;
    refuse(out, Some(setting), message, "use --deploy-mode client")
        .unless(may_be_submitted.then(|| Chance::Likely.that("spark-submit starts the program")));
}

fn java_options(launch: &Launch, out: &mut Findings) {
    let forbidden = [
        (Side::Driver, "-Xmx", "set the heap with --driver-memory"),
        (Side::Executor, "-Xmx", "set the heap with --executor-memory"),
        (Side::Executor, "-Dspark", "give Spark's settings with --conf"),
    ];
    for (side, text, help) in forbidden {
        let options = launch.conf.java_options(side, &launch.env);
        let holding = options.iter().filter(|option| option.word.with_gaps().contains(text));
        let holding = holding.filter_map(|option| {
            Some((option.word.with_gaps().starts_with(text), option.setting?))
        });
        let is_checked = |setting: &Setting| {
            side == Side::Driver || setting.name().ends_with("extraJavaOptions")
        };
        let Some((starts_so, setting)) = holding
            .filter(|(_, setting)| is_checked(setting))
            .max_by_key(|(starts_so, _)| *starts_so)
        else {
            continue;
        };
        let accepting = if side == Side::Driver && !starts_so {
            features::XMX_INSIDE_AN_OPTION
        } else {
            features::NEVER
        };
        if launch.spark_has(accepting) != Some(true) {
            refuse(out, Some(setting), format!("{} may not hold {text}", setting.name()), help)
                .unless(launch.may_have(accepting));
        }
    }
}

fn identity(launch: &Launch, out: &mut Findings) {
    let principal = launch
        .conf
        .get("spark.kerberos.principal")
        .filter(|setting| setting.value.known().is_some());
    if principal.is_some() && launch.command.option("--proxy-user").is_some() {
        refuse(
            out,
            principal,
            "--proxy-user cannot be used with a principal",
            "keep one of the two",
        );
    }
}

fn file_paths(launch: &Launch, out: &mut Findings) {
    for file in keys::shipping_everywhere().flat_map(|key| launch.files_of(key)) {
        if let Some(character) = file.refused {
            out.report(
                file.text.span(),
                format!("the full path of {} has a `{character}`, which Spark refuses", file.text),
            )
            .note("spark-submit will stop with `URISyntaxException`")
            .help("move it to a folder with a plain name");
        }
    }
}

/// Clusters usually name their image in the defaults, so those must have been seen.
fn image(launch: &Launch, out: &mut Findings) {
    const KEY: &str = "spark.kubernetes.container.image";
    let is_named = [KEY, "spark.kubernetes.driver.container.image"]
        .iter()
        .any(|key| launch.conf.get(key).is_some());
    let needs_one =
        launch.cluster == Cluster::Kubernetes && launch.deploy_mode == DeployMode::Cluster;
    if needs_one && !is_named && launch.spark.home.is_some() && launch.conf.unseen().is_none() {
        refuse(
            out,
            launch.conf.get("spark.master"),
            format!("the driver's pod needs an image, but {KEY} is not set"),
            &format!("set {KEY}"),
        );
    }
}

fn hadoop_configuration(launch: &Launch, out: &mut Findings) {
    if !launch.lacks_hadoop_configuration() {
        return;
    }
    let span = launch.conf.span("spark.master");
    let finding =
        out.report(span, "YARN needs HADOOP_CONF_DIR or YARN_CONF_DIR, and neither is set here");
    finding
        .note("without one, spark-submit stops at once")
        .help("export one of them, or set it in spark-env.sh");
    if !launch.is_live {
        finding.unless(Chance::Likely.that("one is set where the launch is run"));
    }
}

/// Follows `validateResources` in ResourceRequestHelper.scala, 3.0 to 4.1.
fn yarn_resources(launch: &Launch, out: &mut Findings) {
    for (key, setting) in launch.conf.iter() {
        let request = key.strip_prefix("spark.yarn.").and_then(|rest| rest.strip_suffix(".amount"));
        let Some((holder, resource)) = request.and_then(|rest| rest.split_once(".resource."))
        else {
            continue;
        };
        let own = if holder == "am" { "yarn.am" } else { holder };
        let meant = match (holder, resource) {
            ("am" | "driver" | "executor", "memory" | "memory-mb" | "mb") => {
                format!("spark.{own}.memory")
            }
            ("am" | "driver" | "executor", "cores" | "vcores" | "cpu-vcores") => {
                format!("spark.{own}.cores")
            }
            ("driver" | "executor", "yarn.io/gpu") => format!("spark.{own}.resource.gpu.amount"),
            ("driver" | "executor", "yarn.io/fpga") => format!("spark.{own}.resource.fpga.amount"),
            _ => continue,
        };
        let finding = out.report(setting.key.span(), format!("Spark refuses {key}"));
        finding
            .note("spark-submit will stop with `Do not use ...`, since Spark makes that request of YARN itself")
            .help(format!("use {meant} instead"));
        if launch.conf.known(&meant).is_some_and(|value| Some(value) == setting.value.known()) {
            finding.fix(
                Safety::Safe,
                format!("remove {key}"),
                [Change::Unset { key: key.to_owned() }],
            );
        }
    }
}

fn shipped_twice(launch: &Launch, out: &mut Findings) {
    for (file, earlier) in launch.container.clashes() {
        let message = match file.source.to_string() == earlier.source.to_string() {
            true => format!("{} is shipped to YARN twice", file.source),
            false => format!("{} has the same file name as {}", file.source, earlier.source),
        };
        out.report(file.source.span(), message)
            .note("spark-submit will stop with `Attempt to add (...) multiple times to the distributed cache`")
            .help("name each file once, in only one of --jars, --files and --archives; an alias does not help");
    }
}
