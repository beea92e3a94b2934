//! Spark cannot run the script that finds the GPUs.
//!
//! A driver that asks for a GPU, and each GPU executor on YARN and Kubernetes, runs
//! `spark.*.resource.gpu.discoveryScript` at start-up. It must be set, exist where that JVM runs, and
//! be executable. A bare name is looked up on `PATH`, so write `./name`. On YARN, ship it with
//! `--files`. On Kubernetes it must be in the image. Standalone executors need none, since the worker
//! runs its own.
//!
//! Spark has a script in `examples/src/main/scripts/getGpusResources.sh`.

use crate::diagnostic::{Chance, Change, Diagnostic, RuleId, Side};
use crate::launch::resources::{Amount, Holder};
use crate::launch::{Cluster, FileState, Launch, Location, NamedFile, Setting};
use crate::rules::{Check, Findings, Rule};
use crate::source::{Text, UNKNOWN};

pub const RULE: Rule = Rule::error(RuleId::DiscoveryScript, Check::Launch(check));

/// The script of one side.
struct Script<'a> {
    launch: &'a Launch,
    side: Side,
    setting: &'a Setting,
    path: &'a str,
    file: &'a NamedFile,
}

fn check(launch: &Launch, out: &mut Findings) {
    // A discovery plugin is asked first, and a resources file settles the driver's.
    if launch.conf.get("spark.resources.discoveryPlugin").is_some() {
        return;
    }
    let is_client = launch.runs_here(Side::Driver) && launch.cluster != Cluster::Connect;
    if (is_client || launch.has_containers())
        && launch.conf.get("spark.driver.resourcesFile").is_none()
    {
        check_side(launch, Side::Driver, Holder::Driver, out);
    }
    if launch.has_containers() {
        check_side(launch, Side::Executor, Holder::Executor, out);
    }
}

fn check_side(launch: &Launch, side: Side, holder: Holder, out: &mut Findings) {
    let Amount::Some(_, amount) = launch.gpus(holder) else { return };
    let key = launch.gpu_key(holder, "discoveryScript");
    let Some(setting) = launch.conf.get(&key).filter(|setting| !setting.value.is_empty()) else {
        let finding =
            out.report(amount.span(), format!("{} is set, but {key} is not", amount.name()));
        finding
            .sides([side])
            .note(format!("the {side} will stop with `User is expecting to use resource: gpu, but didn't specify a discovery script!`"))
            .help(format!("set {key} to a script that prints the GPUs, such as Spark's getGpusResources.sh"));
        return;
    };
    let Some((path, file)) = setting.value.known().zip(launch.files_of(&key).next()) else {
        return;
    };
    let script = Script { launch, side, setting, path, file };
    match Location::of(&setting.value) {
        Location::Submitter(plain) if plain.len() == path.len() => script.check_path(out),
        location => script.report_uri(location.path(), out),
    }
}

impl Script<'_> {
    fn check_path(&self, out: &mut Findings) {
        let is_absolute = self.path.starts_with('/');
        match (self.launch.cluster, self.file.on_worker) {
            _ if self.launch.runs_here(self.side) => {
                self.check_file(self.file.here, "this machine", out)
            }
            (Cluster::Yarn, _) if !is_absolute => self.check_shipped(out),
            // Workers are taken to have the files that exist here, and perhaps more.
            (Cluster::Yarn, FileState::Unknown) if self.file.here != FileState::Absent => {
                self.check_file(self.file.here, "this machine", out)
            }
            (Cluster::Kubernetes, _)
                if !is_absolute
                    && self.is_shipped(self.file_name())
                    && self.side == Side::Executor =>
            {
                self.report("is shipped with --files, which executor pods fetch only after they have run it", out)
                    .note("every executor exits at start-up")
                    .help("put the script in the image, and give its absolute path there").unless(Chance::Possible.that("the image has it too"));
            }
            (_, on_worker) if is_absolute => self.check_file(on_worker, "the worker", out),
            _ => {}
        }
    }

    fn check_file(&self, state: FileState, machine: &str, out: &mut Findings) {
        match state {
            FileState::Absent => {
                self.report(&format!("does not exist on {machine}"), out)
                    .note(self.not_found())
                    .help("correct the path");
            }
            FileState::Present { executable: false } => {
                self.report(&format!("is not executable on {machine}"), out)
                    .note(format!(
                        "the {} will stop with `Cannot run program ... Permission denied`",
                        self.side
                    ))
                    .help(format!("run chmod +x on {}", self.path));
            }
            FileState::Present { .. } if !self.path.contains('/') => {
                self.report_bare_name(out);
            }
            FileState::Present { .. } | FileState::Unknown => {}
        }
    }

    /// YARN links each shipped file into the container under its name, and makes it executable.
    fn check_shipped(&self, out: &mut Findings) {
        let (inside, name) = (self.path.trim_start_matches("./"), self.file_name());
        let container = &self.launch.container;
        let top = inside.split('/').next().unwrap_or(inside);
        let may_have =
            |name| container.named(name).next().is_some() || container.has_unknown_names();
        if inside != name && may_have(top) {
            return;
        }
        let is_shipped = may_have(name);
        if is_shipped && inside == name {
            if self.path == name {
                self.report_bare_name(out).unless(
                    Chance::Possible.that("this cluster puts the container's folder on PATH"),
                );
            }
            return;
        }
        // A file that has an alias, or is a link, has another name there.
        let renamed = container
            .files
            .iter()
            .find(|file| file.source.with_gaps().rsplit('/').next() == Some(name));
        let is_shipped = is_shipped || renamed.is_some();
        let linked = format!("./{}", renamed.map_or(name, |file| file.names[0].with_gaps()));
        let problem = if is_shipped {
            "is not where YARN puts the shipped file"
        } else {
            "is not shipped to the YARN containers"
        };
        let finding = self.report(problem, out);
        finding.note(self.not_found());
        let rename = Change::set(self.setting.name(), linked.as_str());
        if is_shipped {
            finding.help(format!("write {linked}")).cure(format!("write {linked}"), [rename]);
            return;
        }
        finding
            .help(format!("add the script to --files, and name it {linked}"))
            .unless(self.launch.conf.unseen());
        if matches!(self.file.here, FileState::Present { .. }) {
            let mut item = self.setting.value.clone();
            if self.file.is_link {
                item.push_str(&format!("#{name}"));
            }
            let ship = self.launch.conf.appending("spark.files", item);
            let changes = [ship].into_iter().chain((self.path != linked).then_some(rename));
            finding.cure(format!("ship {name} with --files"), changes);
        }
    }

    fn report_bare_name<'a>(&self, out: &'a mut Findings) -> &'a mut Diagnostic {
        let mut relative = Text::from("./");
        relative.push(&self.setting.value);
        self.report("is a bare name, which Java looks for on PATH", out)
            .note(format!(
                "the {} will stop with `Cannot run program`, unless PATH has its folder",
                self.side
            ))
            .help(format!("write {relative}"))
            .cure(format!("write {relative}"), [Change::set(self.setting.name(), relative)])
    }

    fn report_uri(&self, path: Option<&Text>, out: &mut Findings) {
        let finding = self.report("is a URI, but Spark takes it for a plain path", out);
        finding.note(self.not_found()).help("give a path on the machine that runs it");
        if let Some(path) = path {
            finding.cure(format!("write {path}"), [Change::set(self.setting.name(), path.clone())]);
        }
    }

    fn report<'a>(&self, problem: &str, out: &'a mut Findings) -> &'a mut Diagnostic {
        out.report(
            self.setting.span(),
            format!("the {} {} {problem}", self.setting.name(), self.path),
        )
        .sides([self.side])
    }

    fn not_found(&self) -> String {
        format!(
            "the {} will stop with `Resource script: {} to discover gpu doesn't exist!`",
            self.side, self.path
        )
    }

    fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    /// `path#alias` ships a file under another name.
    fn is_shipped(&self, name: &str) -> bool {
        let may_be = |file: &Text| {
            let shipped_as = file.with_gaps().rsplit(['/', '#']).next().unwrap_or_default();
            shipped_as == name || shipped_as.contains(['*', UNKNOWN])
        };
        self.launch.conf.list("spark.files").iter().any(may_be)
    }
}
