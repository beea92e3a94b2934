//! The commands of a Dockerfile, in the image that it has built by then.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use parse_dockerfile::{
    AddInstruction, Command, CopyInstruction, Instruction, Source, UnescapedString,
};
use regex::Regex;

use super::image::{Image, expand};
use crate::input::kind::{Kind, content_lines, names_launcher};
use crate::input::{Context, Reading, loose, script};
use crate::source::{Quoting, Span, Text};
use crate::syntax::shell::tree::Patch;
use crate::syntax::tree::Invalid;
use crate::syntax::words;

/// Docker drops these lines from an instruction, and joins those that end in a backslash.
static DROPPED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t]*(#.*)?\r?\n|\\[ \t]+\r?\n|\\\r\n").expect("the pattern is valid")
});

pub const KIND: Kind = Kind {
    extensions: &["dockerfile", "containerfile"],
    looks_like: |text| {
        content_lines(text)
            .find(|line| !line.starts_with("ARG "))
            .is_some_and(|it| it.starts_with("FROM "))
    },
    // As `dockerfile_job.py` is.
    disowns: |text| {
        let is_stage =
            |line: &str| line.to_lowercase().starts_with("from ") && !line.contains(" import ");
        !content_lines(text).any(is_stage)
    },
    may_hold_launch: names_launcher,
    read: |file, context| read(&Span::whole(file), context),
};

pub fn read(text: &Span, context: &Context) -> Reading {
    let mut reading = match parse_dockerfile::parse(text.text()) {
        Ok(file) => {
            let mut build = Build {
                text,
                context,
                reading: Reading::default(),
                image: Image::default(),
                arguments: BTreeMap::new(),
            };
            build.run(&file.instructions);
            build.reading
        }
        Err(error) => {
            let at = text
                .text()
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            Reading::unparsed(Invalid {
                span: text.part(at..at),
                message: "this instruction could not be read".into(),
            })
        }
    };
    loose::add_if_empty(text, &mut reading, context);
    reading
}

struct Build<'a> {
    text: &'a Span,
    context: &'a Context,
    reading: Reading,
    image: Image,
    /// Unlike a variable, an `ARG` is gone when the container runs.
    arguments: BTreeMap<String, Text>,
}

impl Build<'_> {
    fn run(&mut self, instructions: &[Instruction]) {
        let (mut stages, mut stage, mut global) = (HashMap::new(), None, None);
        let (mut entry_point, mut command) = (None, None);
        for instruction in instructions {
            match instruction {
                Instruction::From(from) => {
                    stages.extend(stage.take().map(|name: String| (name, self.image.clone())));
                    let global = global.get_or_insert_with(|| self.arguments.clone());
                    let base = expand(&self.written(&from.image), &[global]);
                    self.image = stages
                        .get(&base.to_string())
                        .cloned()
                        .unwrap_or_else(|| Image::named(Some(&base)));
                    stage = from.as_.as_ref().map(|(_, name)| name.value.to_string());
                    (entry_point, command, self.arguments) = (None, None, BTreeMap::new());
                }
                Instruction::Arg(it) => {
                    let inherited = global
                        .as_ref()
                        .and_then(|global| global.get_key_value(it.arguments.value.trim()));
                    self.arguments
                        .extend(inherited.map(|(name, value)| (name.clone(), value.clone())));
                    self.arguments.extend(self.assignments(&it.arguments));
                }
                Instruction::Env(it) => self.image.env.extend(self.assignments(&it.arguments)),
                Instruction::Copy(CopyInstruction { src, dest, .. })
                | Instruction::Add(AddInstruction { src, dest, .. }) => {
                    for source in src.iter().filter_map(|it| {
                        if let Source::Path(path) = it { Some(path) } else { None }
                    }) {
                        self.image.add_file(&self.expanded(source), &self.expanded(dest));
                    }
                }
                Instruction::Run(it) => {
                    if may_launch(&it.arguments) {
                        let mut image = self.image.clone();
                        image.env = self.arguments.clone().into_iter().chain(image.env).collect();
                        self.start(&image, &it.arguments, None);
                    }
                    self.note_downloads(&it.arguments);
                }
                Instruction::Entrypoint(it) => entry_point = Some(&it.arguments),
                Instruction::Cmd(it) => command = Some(&it.arguments),
                _ => {}
            }
        }
        if let Some(first) = entry_point.or(command) {
            self.start(&self.image.clone(), first, entry_point.and(command));
        }
    }

    fn variables(&self) -> [&BTreeMap<String, Text>; 2] {
        [&self.image.env, &self.arguments]
    }

    fn written(&self, string: &UnescapedString) -> Text {
        let span = self.text.part(string.span.clone());
        Text::decoded(&string.value, span.text(), &|range| {
            Text::verbatim(span.part(range), Quoting::Literal)
        })
    }

    fn expanded(&self, string: &UnescapedString) -> Text {
        expand(&self.written(string), &self.variables())
    }

    /// `A=1 B=2`, or the older `A 1`.
    fn assignments(&self, arguments: &UnescapedString) -> Vec<(String, Text)> {
        let words = words::split(&self.written(arguments)).unwrap_or_default();
        let pairs: Vec<_> = match &words[..] {
            [name, value @ ..] if !name.with_gaps().contains('=') && !value.is_empty() => {
                vec![(name.clone(), Text::join(value, " "))]
            }
            _ => words.iter().filter_map(|word| word.split_once('=')).collect(),
        };
        let variables = self.variables();
        pairs.iter().map(|(name, value)| (name.to_string(), expand(value, &variables))).collect()
    }

    /// A jar's URL and a place among Spark's jars, in one command of a `RUN`.
    fn note_downloads(&mut self, command: &Command) {
        let Command::Shell(code) = command else { return };
        let code = expand(
            &Text::verbatim(self.text.part(code.span.clone()), Quoting::Literal),
            &self.variables(),
        );
        for words in words::split(&code)
            .unwrap_or_default()
            .split(|word| ["&&", ";"].contains(&word.trim().with_gaps()))
        {
            let words: Vec<_> = words.iter().map(Text::trim).collect();
            let (urls, places): (Vec<_>, Vec<_>) =
                words.iter().partition(|word| word.with_gaps().contains("://"));
            if let [url] = urls[..] {
                places.iter().for_each(|place| self.image.add_file(url, place));
            }
        }
    }

    fn start(&mut self, image: &Image, command: &Command, arguments: Option<&Command>) {
        let found = match command {
            Command::Shell(code) if may_launch(command) => {
                let span = self.text.part(code.span.clone());
                let patches = DROPPED.find_iter(span.text()).map(|it| Patch {
                    span: span.part(it.range()),
                    text: if it.as_str().starts_with('\\') { "\\\n" } else { "" }.into(),
                });
                image.hold(
                    script::read_embedded(&span, patches.collect(), &image.env, self.context),
                    &span,
                )
            }
            Command::Exec(words) => {
                let more =
                    if let Some(Command::Exec(more)) = arguments { &more.value[..] } else { &[] };
                let texts: Vec<_> =
                    words.value.iter().chain(more).map(|word| self.written(word)).collect();
                image.run(&texts, &self.text.part(words.span.clone()), self.context)
            }
            _ => return,
        };
        self.reading.extend(found);
    }
}

fn may_launch(command: &Command) -> bool {
    match command {
        Command::Shell(code) => names_launcher(code.value),
        Command::Exec(words) => words
            .value
            .iter()
            .any(|word| word.value.to_lowercase().contains("spark") || names_launcher(&word.value)),
        _ => false,
    }
}
