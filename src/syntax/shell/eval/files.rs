//! The working folder, the programs that work on file names, and what a missing file means.

use std::path::{Path, PathBuf};

use super::Shell;
use super::parameter::respelled;
use crate::source::{Text, UNKNOWN};
use crate::syntax::shell::invocation::Setup;
use crate::syntax::shell::limits;
use crate::syntax::shell::pattern::Pattern;
use crate::syntax::shell::state::{self, Field};

pub(super) const PATH_PROGRAMS: [&str; 6] =
    ["dirname", "basename", "readlink", "realpath", "ls", "pwd"];

/// Programs that fetch, build or copy files whose names cannot be told from their arguments.
#[rustfmt::skip]
const MAKERS: &[&str] = &[
    "7z", "ant", "aws", "az", "azcopy", "bazel", "cp", "cs", "curl", "dvc", "gcloud", "git", "gradle", "gradlew",
    "gsutil", "install", "jar", "just", "lein", "ln", "make", "mc", "mill", "mv", "mvn", "mvnw", "pants",
    "pex", "rclone", "rsync", "s3cmd", "sbt", "scp", "sftp", "shiv", "tar", "unzip", "venv-pack", "wget",
    "xargs", "zip",
];

/// A script with one of these in its name is taken to do the same.
const MAKER_WORDS: &[&str] = &[
    "build", "bundle", "compile", "download", "fetch", "generate", "install", "package", "prepare",
];

/// So is any program that is given one of these, as in `hdfs dfs -get` and `uv build`.
const MAKER_ARGUMENTS: &[&str] =
    &["-get", "-getmerge", "-copyToLocal", "build", "cp", "pack", "wheel"];

/// Any program that is given the name of such a file may be the one that makes it.
const ARCHIVES: &[&str] = &[".egg", ".gz", ".jar", ".pex", ".tgz", ".whl", ".zip"];

/// `$0`, as if the user typed the name that they gave us.
pub(super) fn script_name(setup: &Setup) -> Text {
    let name = setup.file.name();
    let Some(path) = setup.file.path().and_then(|path| std::path::absolute(path).ok()) else {
        return state::unknown("$0", "the script's own path is not known");
    };
    let is_same = setup.cwd.is_some_and(|cwd| cwd.join(name) == path);
    if is_same { name.into() } else { path.to_string_lossy().as_ref().into() }
}

impl Shell<'_> {
    /// The file on this machine that a word names, if that can be told.
    pub(super) fn locate(&self, name: &Text) -> Option<PathBuf> {
        let name =
            name.known().filter(|name| !name.is_empty() && self.state.elsewhere.is_none())?;
        let base = if name.starts_with('/') { "/" } else { self.state.cwd.known()? };
        let mut path: PathBuf = Path::new(base).join(name).components().collect();
        if name.ends_with('/') {
            path.push("");
        }
        Some(path)
    }

    /// Whether a file that is not here will be absent when the script gets this far. Away from the
    /// machine that runs it, only the folders of the script's own project can tell.
    pub(super) fn is_surely_absent(&mut self, name: &Text) -> bool {
        let Some(path) = self.locate(name) else { return false };
        let project = [self.setup.cwd, self.setup.file.path().and_then(Path::parent)];
        let in_project = project.into_iter().flatten().any(|folder| path.starts_with(folder));
        let visible =
            self.setup.runs_here || (in_project && path.parent().is_some_and(Path::is_dir));
        let made = self
            .path
            .made
            .iter()
            .any(|(made, _)| made.starts_with(&path) || path.parent() == Some(made));
        let sure = visible && !made && self.path.prepared_by.is_none() && !self.doubting;
        self.relied_on_machine |= sure;
        sure
    }

    fn will_write(&mut self, name: &Text) {
        let is_rooted = name.with_gaps().starts_with(['/', UNKNOWN]);
        if self.path.written.len() < limits::FORMS {
            self.path.written.push(if is_rooted {
                name.clone()
            } else {
                Text::join([&self.state.cwd, name], "/")
            });
        }
    }

    pub(super) fn will_make(&mut self, name: &Text) {
        self.will_write(name);
        self.may_make(name);
    }

    fn may_make(&mut self, name: &Text) {
        if self.path.made.len() < limits::FORMS
            && let Some(path) = self.locate(name)
        {
            self.path.made.push((path, self.here.clone()));
        }
    }

    pub(super) fn note_files_made(&mut self, program: &str, args: &[Field]) {
        // The user's own code may make anything. Spark's scripts only start and stop servers.
        let is_own_code = program.starts_with("python")
            || ([".sh", ".py"].iter().any(|end| program.ends_with(end))
                && !["start-", "stop-"].iter().any(|verb| program.starts_with(verb)));
        let is_maker = || {
            is_own_code
                || MAKERS.contains(&program)
                || MAKER_WORDS.iter().any(|word| program.contains(word))
                || args.iter().any(|arg| MAKER_ARGUMENTS.contains(&arg.with_gaps()))
        };
        if matches!(program, "mkdir" | "touch" | "tee") {
            args.iter().for_each(|arg| self.will_make(&arg.text));
        } else if program == "rm" {
            args.iter().for_each(|arg| self.will_write(&arg.text));
        } else if self.state.elsewhere.is_none() && is_maker() {
            let sources = if matches!(program, "cp" | "ln")
                && !args.iter().any(|it| it.with_gaps() == "-t")
            {
                args.len().saturating_sub(1)
            } else {
                0
            };
            args[sources..].iter().for_each(|arg| self.will_write(&arg.text));
            self.may_make_any_file(program);
        } else if !PATH_PROGRAMS.contains(&program) {
            let is_archive =
                |arg: &&Field| ARCHIVES.iter().any(|end| arg.with_gaps().ends_with(end));
            for arg in args.iter().filter(is_archive) {
                self.may_make(&arg.text.split_once('=').map_or(arg.text.clone(), |(_, path)| path));
            }
        }
    }

    pub(super) fn may_make_any_file(&mut self, program: &str) {
        let program = program.replace(UNKNOWN, "");
        self.path.prepared_by = Some(format!("`{program}` on line {}", self.here.line()));
    }

    /// The earlier command that may make a file which these words name.
    pub(super) fn preparation_for(&self, words: &[Field]) -> Option<String> {
        let is_named = |path: &Path| {
            let name =
                path.file_name().and_then(|name| name.to_str()).filter(|it| it.contains('.'));
            name.is_some_and(|name| words.iter().any(|word| word.with_gaps().contains(name)))
        };
        let maker =
            self.path.made.iter().find(|(path, place)| *place != self.here && is_named(path));
        let maker = maker.map(|(_, place)| format!("the command on line {}", place.line()));
        maker.or_else(|| self.path.prepared_by.clone())
    }

    pub(super) fn change_folder(&mut self, builtin: &str, args: &[Field]) {
        let operand =
            args.iter().find(|arg| arg.with_gaps() == "-" || !arg.with_gaps().starts_with('-'));
        let target = match operand {
            _ if builtin == "popd" => self.state.folder_stack.pop(),
            Some(previous) if previous.with_gaps() == "-" => Some(self.value_of("OLDPWD")),
            Some(folder) => Some(folder.text.clone()),
            None => Some(self.value_of("HOME")),
        };
        let Some(target) = target else { return self.set_status(1) };
        let mut folder = self.absolute(&target);
        if self.locate(&folder).is_some_and(|path| !path.is_dir()) {
            if self.setup.may_change_folder && !target.with_gaps().starts_with('/') {
                let reason =
                    format!("it is not known where the `{builtin}` at {} starts from", self.here);
                folder = state::unknown("$PWD", reason);
            } else if self.is_surely_absent(&folder) {
                return self.set_status(1);
            }
        }
        if args.iter().any(|arg| arg.with_gaps() == "-P") {
            folder = self.real_path(&folder).unwrap_or(folder);
        }
        let folder = self.within_limits(folder, "$PWD");
        let previous = std::mem::replace(&mut self.state.cwd, folder.clone());
        if builtin == "pushd" && self.state.folder_stack.len() < limits::DEPTH {
            self.state.folder_stack.push(previous.clone());
        }
        if builtin != "cd" || operand.is_some_and(|it| it.with_gaps() == "-") {
            self.write_unknown(format!("`{builtin}` prints folders"), None);
        }
        self.assign_scalar("OLDPWD", previous);
        self.assign_scalar("PWD", folder);
    }

    /// The path from the root, with `.` and `..` taken out as `cd` does it. The folder is no longer
    /// made of the script's words, so it keeps none of their places.
    fn absolute(&self, name: &Text) -> Text {
        let is_rooted = name.with_gaps().starts_with(['/', UNKNOWN]);
        let whole = if is_rooted { name.clone() } else { Text::join([&self.state.cwd, name], "/") };
        let Some(path) = whole.known() else { return respelled(&whole, "$PWD", None) };
        let mut parts = Vec::new();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        format!("/{}", parts.join("/")).into()
    }

    /// As `readlink -f` has it: all but the last part must exist.
    fn real_path(&self, name: &Text) -> Option<Text> {
        let path = self.locate(name)?;
        let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let real = match path.canonicalize() {
            Ok(real) => real,
            Err(_) if path.is_symlink() => return None,
            Err(_) => in_real_folder()?,
        };
        Some(real.to_str()?.into())
    }

    pub(super) fn path_program(&mut self, name: &str, args: &[Field]) -> Option<(Text, i64)> {
        let (options, operands) =
            args.split_at(args.iter().take_while(|it| it.with_gaps().starts_with('-')).count());
        let options: Vec<&str> =
            options.iter().map(Field::with_gaps).filter(|it| *it != "--").collect();
        let mut line = match (name, &options[..], operands) {
            ("pwd", [] | ["-L"], []) => self.state.cwd.clone(),
            ("pwd", ["-P"], []) => self.real_path(&self.state.cwd)?,
            ("dirname", [], [path]) => dirname(&path.text)?,
            ("basename", [], [path]) => basename(&path.text, "")?,
            ("basename", [], [path, suffix]) => basename(&path.text, suffix.text.known()?)?,
            ("readlink", ["-f" | "-m"], [path]) | ("realpath", [] | ["-m"], [path]) => {
                self.real_path(&path.text)?
            }
            ("readlink" | "realpath", ["-e"], [path]) if self.locate(&path.text)?.exists() => {
                self.real_path(&path.text)?
            }
            ("readlink", [], [path]) => self.locate(&path.text)?.read_link().ok()?.to_str()?.into(),
            ("realpath", ["-s"], [path]) => self.absolute(&path.text),
            ("ls", [] | ["-1"], _) => return self.ls(operands, Folders::Listed),
            ("ls", ["-d" | "-1d" | "-d1"] | ["-1", "-d"] | ["-d", "-1"], [_, ..]) => {
                return self.ls(operands, Folders::Named);
            }
            ("which", [], [program])
            | ("command", ["-v"], [program])
            | ("type", ["-p" | "-P"], [program]) => {
                return self.which(program);
            }
            _ => return None,
        };
        self.spend(4);
        line.push_str("\n");
        Some((line, 0))
    }

    fn ls(&mut self, operands: &[Field], folders: Folders) -> Option<(Text, i64)> {
        let here = [Text::from(".").into()];
        let operands = if operands.is_empty() { &here[..] } else { operands };
        let (mut names, mut status) = (Vec::new(), 0);
        self.spend(operands.len());
        for operand in operands {
            let path = self.locate(&operand.text)?;
            if path.is_dir() && folders == Folders::Listed {
                let listed = self.names_in(&path, &Pattern::new("*"), false);
                if operands.len() > 1 {
                    return None;
                }
                names = listed?;
            } else if path.symlink_metadata().is_ok() {
                names.push(operand.with_gaps().to_owned());
            } else {
                status = self.is_surely_absent(&operand.text).then_some(2)?;
            }
        }
        names.sort();
        Some((names.iter().map(|name| format!("{name}\n")).collect::<String>().into(), status))
    }

    fn which(&mut self, program: &Field) -> Option<(Text, i64)> {
        let name = program.text.known().filter(|name| !name.contains('/'))?;
        let folders = self.state.scalar("PATH")?.split(':');
        self.spend(folders.len());
        let mut candidates =
            folders.iter().map(|folder| Text::from(format!("{}/{name}", folder.with_gaps())));
        let found = candidates.find(|it| self.locate(it).is_none_or(|path| path.is_file()))?;
        self.locate(&found).map(|_| (format!("{}\n", found.with_gaps()).into(), 0))
    }
}

/// Where the last part of a path starts and ends. `None` when unknown text may hide a slash.
fn last_part(path: &str) -> Option<(usize, usize)> {
    let end = path.trim_end_matches('/').len();
    let start = path[..end].rfind('/').map_or(0, |at| at + 1);
    (!path[start..].contains(UNKNOWN)).then_some((start, end))
}

fn dirname(path: &Text) -> Option<Text> {
    let (start, _) = last_part(path.with_gaps())?;
    Some(match path.with_gaps()[..start].trim_end_matches('/').len() {
        0 if path.with_gaps().starts_with('/') => "/".into(),
        0 => ".".into(),
        end => path.slice(0..end),
    })
}

fn basename(path: &Text, suffix: &str) -> Option<Text> {
    let (start, end) = last_part(path.with_gaps())?;
    let name = &path.with_gaps()[start..end];
    let kept = name.strip_suffix(suffix).filter(|rest| !rest.is_empty()).unwrap_or(name);
    Some(if name.is_empty() {
        path.slice(0..path.len().min(1))
    } else {
        path.slice(start..start + kept.len())
    })
}

/// What `ls` prints for a folder: its files, or with `-d` its name.
#[derive(PartialEq)]
enum Folders {
    Listed,
    Named,
}
