//! Programs that run another: `env`, `sudo`, `docker exec`, `ssh`, `bash -c` and their kind.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use super::{Flow, Jump, Shell};
use crate::source::Text;
use crate::syntax::shell::limits;
use crate::syntax::shell::state::{self, Field, State, Value, Variable};
use crate::syntax::shell::tree::is_name;

pub const SHELLS: [&str; 5] = ["bash", "sh", "dash", "ksh", "zsh"];

#[derive(Clone, Copy)]
enum Options {
    /// Only these take a value.
    Valued(&'static str),
    /// All but these take a value.
    Flags(&'static str),
}

/// Each list is separated by blanks.
struct Wrapper {
    names: &'static str,
    /// Its first operand must be one of these, if there are any.
    verbs: &'static str,
    options: Options,
    /// How many words, such as a host, come before the command.
    operands: usize,
    /// The options whose value is the command, as shell code.
    code: &'static str,
    /// The command sees another machine's or an image's files.
    remote: bool,
}

const fn local(names: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper {
        names,
        verbs: "",
        options: Options::Valued(valued),
        operands,
        code: "",
        remote: false,
    }
}

const fn remote(names: &'static str, verbs: &'static str, options: Options) -> Wrapper {
    Wrapper { names, verbs, options, operands: 1, code: "", remote: true }
}

const WRAPPERS: &[Wrapper] = &[
    local("nohup setsid unbuffer chronic", "", 0),
    local("time", "-f -o --format --output", 0),
    local("nice ionice", "-n -c --adjustment --class --classdata", 0),
    local("stdbuf", "-i -o -e", 0),
    local("env", "-u -C --unset --chdir", 0),
    local("timeout", "-k -s --kill-after --signal", 1),
    local("taskset chrt", "", 1),
    local("numactl", "-N -C -m -i -p --cpunodebind --physcpubind --membind --interleave", 0),
    local("sudo doas", "-u -g -C -D -h -p -R -r -T -t -U --user --group --chdir --prompt", 0),
    local("gosu", "", 1),
    Wrapper { verbs: "profile launch", ..local("nsys", "-c -d -f -o -s -t -w -x -y", 0) },
    Wrapper { code: "-c --command", ..local("flock", "-w -E --timeout", 1) },
    Wrapper { code: "-c --command", ..local("su runuser", "-s -g -G --shell --group", 1) },
    Wrapper { verbs: "run", ..local("conda mamba micromamba", "-n -p --name --prefix --cwd", 0) },
    Wrapper { verbs: "run", ..local("poetry pipenv uv", "", 0) },
    Wrapper {
        options: Options::Flags(
            "-E -H -I -K -O -Q -W -X -Z -k -l -s -u -v --exact --exclusive --label --no-kill \
             --overcommit --overlap --oversubscribe --parsable --preserve-env --pty --quiet \
             --unbuffered --verbose --kill-on-bad-exit --contiguous --no-container-mount-home",
        ),
        code: "--wrap",
        ..local("srun sbatch salloc", "", 0)
    },
    remote(
        "docker podman nerdctl nvidia-docker docker-compose",
        "exec run",
        Options::Flags(
            "-d -i -t -q -P -T --build --detach --init --interactive --no-deps --no-healthcheck \
             --no-TTY --oom-kill-disable --privileged --publish-all --quiet --read-only \
             --remove-orphans --rm --service-ports --sig-proxy --tty",
        ),
    ),
    remote(
        "kubectl oc",
        "exec run",
        Options::Flags("-i -t -q --attach --command --quiet --rm --stdin --tty"),
    ),
    remote("singularity apptainer", "exec", Options::Valued("-B -H -W --bind --env --home --pwd")),
    remote(
        "ssh",
        "",
        Options::Valued("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"),
    ),
];

/// Programs that are given another's name, and do not run it.
const ONLY_MENTION: &str = "echo printf sed awk grep egrep pgrep pkill man which whereis logger";

fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

/// A wrapper's command line, taken apart.
#[derive(Default)]
struct Unwrapped {
    verb: Option<String>,
    options: Vec<(String, Text)>,
    /// `NAME=value` words.
    assignments: Vec<Text>,
    command: Vec<Field>,
}

impl Wrapper {
    fn takes_value(&self, option: &str) -> bool {
        match self.options {
            Options::Valued(list) => listed(list, option) || listed(self.code, option),
            Options::Flags(list) => !listed(list, option),
        }
    }

    /// The name of the option in a word that takes a value, and the value if it is attached.
    fn option(&self, word: &Text) -> (String, Option<Text>) {
        let shape = word.with_gaps();
        if shape.starts_with("--") {
            return match word.split_once('=') {
                Some((name, value)) => (name.with_gaps().to_owned(), Some(value)),
                None => (shape.to_owned(), (!self.takes_value(shape)).then(Text::default)),
            };
        }
        let mut letters =
            shape.char_indices().skip(1).map(|(at, c)| (format!("-{c}"), at + c.len_utf8()));
        match letters.find(|(name, _)| self.takes_value(name)) {
            Some((name, end)) => (name, (end < shape.len()).then(|| word.slice(end..shape.len()))),
            None => (shape.to_owned(), Some(Text::default())),
        }
    }

    fn unwrap(&self, mut args: &[Field]) -> Option<Unwrapped> {
        let (mut found, mut operands) = (Unwrapped::default(), self.operands);
        while let Some((word, rest)) = args.split_first() {
            let shape = word.with_gaps();
            if shape.starts_with('-') && shape != "--" {
                let (name, attached) = self.option(&word.text);
                args = if attached.is_some() { rest } else { rest.get(1..)? };
                found.options.push((name, attached.unwrap_or_else(|| rest[0].text.clone())));
                continue;
            } else if shape == "--" {
            } else if !self.verbs.is_empty() && found.verb.is_none() {
                found.verb = listed(self.verbs, shape).then(|| shape.to_owned());
                if found.verb.is_none() && !listed("compose container", shape) {
                    return None;
                }
            } else if operands > 0 {
                operands -= 1;
            } else if !self.remote && shape.split_once('=').is_some_and(|(name, _)| is_name(name)) {
                found.assignments.push(word.text.clone());
            } else {
                break;
            }
            args = rest;
        }
        found.command = args.to_vec();
        Some(found)
    }
}

fn wrapper_named(name: &str) -> Option<&'static Wrapper> {
    static BY_NAME: LazyLock<HashMap<&str, &Wrapper>> = LazyLock::new(|| {
        let names = |it: &'static Wrapper| it.names.split(' ').map(move |name| (name, it));
        WRAPPERS.iter().flat_map(names).collect()
    });
    BY_NAME.get(name).copied()
}

fn logs_in(wrapper: &str, options: &[Field]) -> bool {
    let letter = match wrapper {
        "sudo" => 'i',
        "su" | "runuser" => 'l',
        _ => return false,
    };
    options.iter().map(Field::with_gaps).any(|word| {
        let is_short = word.starts_with('-') && !word.starts_with("--");
        matches!(word, "-" | "--login") || (is_short && word.contains(letter))
    })
}

/// The letters of a shell's own options, and the words after them.
pub fn shell_options<T>(mut args: &[T], shape: fn(&T) -> &str) -> Option<(String, &[T])> {
    let mut letters = String::new();
    while let Some(option) = args.first().map(shape).filter(|it| it.starts_with(['-', '+'])) {
        let short = if option.starts_with("--") { "" } else { option };
        letters.push_str(short);
        args = args.get(if short.ends_with(['o', 'O']) { 2 } else { 1 }..)?;
    }
    Some((letters, args))
}

impl Shell<'_> {
    /// Runs what these words wrap. `None` when they are no wrapper.
    pub(super) fn wrapped(&mut self, words: &[Field]) -> Option<Flow> {
        if self.path.depth >= limits::DEPTH {
            return None;
        }
        let (first, args) = words.split_first()?;
        let name = first.base_name();
        self.path.depth += 1;
        let flow = if SHELLS.contains(&name) {
            self.child_shell(args)
        } else if name.ends_with('\0') {
            self.behind_unknown(first, args)
        } else {
            wrapper_named(name).and_then(|wrapper| {
                let found = wrapper.unwrap(args)?;
                Some(self.subshell(|shell| shell.run_wrapped(name, wrapper, found, args)))
            })
        };
        self.path.depth -= 1;
        flow
    }

    /// `$RUNNER spark-submit ...`, where nothing says what or where the runner is.
    fn behind_unknown(&mut self, runner: &Field, args: &[Field]) -> Option<Flow> {
        let command = &args[args.iter().position(|arg| !arg.with_gaps().ends_with('\0'))?..];
        (self.setup.wanted.command)(command).then(|| {
            self.subshell(|shell| {
                let reason = format!("it runs behind `{}`, which is not known", runner.text);
                shell.state.elsewhere.get_or_insert(reason);
                shell.program(command)
            })
        })
    }

    /// What `xargs` or `retry` makes of the words that it is given cannot be told.
    pub(super) fn note_command_behind(&mut self, runner: &str, args: &[Field]) {
        let starts_command = |words: &[Field]| {
            matches!(words, [name, option, _, ..]
                if option.with_gaps().starts_with("--") && !name.base_name().ends_with('\0'))
                && (self.setup.wanted.command)(words)
        };
        let holds_command =
            |words: &[Field]| (0..words.len()).any(|at| starts_command(&words[at..]));
        let quotes_command = |arg: &Field| {
            let words = || arg.text.split(' ').into_iter().filter(|it| !it.is_empty());
            arg.with_gaps().contains(" --")
                && holds_command(&Vec::from_iter(words().map(Field::from)))
        };
        if (holds_command(args) || args.iter().any(quotes_command)) && !listed(ONLY_MENTION, runner)
        {
            let runner = runner.replace('\0', "");
            let note = format!("the launch behind `{runner}` at {}", self.here);
            let notes = &mut self.report.unchecked;
            if notes.len() < limits::FORMS && !notes.contains(&note) {
                notes.push(note);
            }
        }
    }

    fn run_wrapped(
        &mut self,
        name: &str,
        wrapper: &Wrapper,
        mut found: Unwrapped,
        args: &[Field],
    ) -> Flow {
        let in_image = found.options.iter().any(|(option, _)| option == "--container-image");
        let outer = self.state.environment();
        if found.options.iter().any(|(option, _)| listed("-v --volume --mount", option))
            && found.verb.as_deref() == Some("run")
        {
            self.may_make_any_file(name);
        }
        if wrapper.remote || in_image {
            let title =
                found.verb.iter().fold(name.to_owned(), |name, verb| format!("{name} {verb}"));
            let reason = format!("it runs behind `{title}`");
            self.new_shell(
                &BTreeMap::new(),
                state::unknown("$PWD", format!("the folder is not known, since {reason}")),
            );
            self.state.elsewhere = Some(reason);
        }
        if logs_in(name, &args[..args.len().saturating_sub(found.command.len())]) {
            let home = state::unknown("$PWD", format!("`{name}` starts in another user's home"));
            self.change_folder("cd", &[home.into()]);
        }
        let mut code = None;
        for (option, value) in found.options {
            match (name, option.as_str()) {
                (_, option) if listed(wrapper.code, option) => code = Some(value),
                ("env", "-i" | "-" | "--ignore-environment") => {
                    self.new_shell(&BTreeMap::new(), self.state.cwd.clone())
                }
                ("env", "-u" | "--unset") => self.unset(&[value.into()]),
                ("env", "-C") | ("sudo" | "srun", "-D") | (_, "--chdir") => {
                    self.change_folder("cd", &[value.into()])
                }
                (_, "-e" | "--env") if found.verb.is_some() => {
                    found.assignments.push(match outer.get(value.with_gaps()) {
                        Some(passed) => Text::join([&value, passed], "="),
                        None => value,
                    })
                }
                (_, "--entrypoint") if !value.is_empty() => found.command.insert(0, value.into()),
                _ => {}
            }
        }
        for (variable, value) in found.assignments.iter().filter_map(|it| it.split_once('=')) {
            let exported =
                Variable { value: Value::Scalar(value), exported: true, ..Variable::default() };
            self.state.put(variable.with_gaps(), exported);
        }
        let command = self.despite_unknown_options(&found.command, args);
        if name == "ssh" {
            let line = Text::join(command.iter().map(|word| &word.text), " ");
            code = if command.is_empty() { self.path.input.take() } else { Some(line) };
        }
        match code {
            Some(code) => self.run_code(&code, &[]),
            None if command.is_empty() => {
                self.opaque(name, args);
                Ok(())
            }
            None => self.program(command),
        }
    }

    /// An unknown word may hold any number of options, so the command may start elsewhere.
    fn despite_unknown_options<'f>(&self, command: &'f [Field], args: &'f [Field]) -> &'f [Field] {
        let leads_on = |words: &[Field]| {
            let name = words.first().map_or("echo", Field::base_name);
            let is_wrapper = SHELLS.contains(&name) || wrapper_named(name).is_some();
            is_wrapper || (!name.ends_with('\0') && (self.setup.wanted.command)(words))
        };
        if leads_on(command) {
            return command;
        }
        let Some(open) = args.iter().position(|arg| arg.may_split) else {
            return command;
        };
        let candidates = (open + 1..args.len()).map(|at| &args[at..]);
        let mut candidates =
            candidates.take_while(|words| !listed(ONLY_MENTION, words[0].base_name()));
        let has_option =
            |words: &[Field]| words.get(1).is_some_and(|it| it.with_gaps().starts_with('-'));
        candidates.find(|words| has_option(words) && leads_on(words)).unwrap_or(command)
    }

    /// `bash -c CODE`, or `bash` with code on its input. A script in a file is checked on its own.
    fn child_shell(&mut self, args: &[Field]) -> Option<Flow> {
        let (letters, args) = shell_options(args, Field::with_gaps)?;
        let (code, args) = match args.split_first() {
            Some((code, args)) if letters.contains('c') => (code.text.clone(), args.to_vec()),
            Some((file, _)) if !letters.contains('s') => {
                self.note_files_made(file.base_name(), &[]);
                return (self.setup.wanted.command)(args).then(|| self.program(args));
            }
            _ => (self.path.input.take()?, [&[Text::from("bash").into()], args].concat()),
        };
        Some(self.subshell(|shell| shell.run_code(&code, &args)))
    }

    /// Runs code in a new shell; `args` starts with its `$0`.
    fn run_code(&mut self, code: &Text, args: &[Field]) -> Flow {
        if self.is_exhausted() {
            return Err(Jump::TooDeep);
        }
        self.new_shell(&self.state.environment(), self.state.cwd.clone());
        if let Some((name, arguments)) = args.split_first() {
            (self.state.script_name, self.state.arguments) =
                (name.text.clone(), arguments.to_vec());
        }
        let script = self.parse_string(code);
        self.list(&script.body)
    }

    fn new_shell(&mut self, env: &BTreeMap<String, Text>, cwd: Text) {
        self.spend((env.len() + self.state.variables.len() + self.state.outer_variables.len()) / 4);
        let outer_variables = self.state.own_variables();
        let State { functions, elsewhere, unread_code, .. } = std::mem::take(&mut self.state);
        let script_name = "bash".into();
        self.state = State {
            functions,
            elsewhere,
            unread_code,
            script_name,
            outer_variables,
            ..State::new(env, cwd)
        };
    }
}
