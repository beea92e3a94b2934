//! Works out which words of an argument list a change touches.

use std::ops::Range;

use super::spelling::same;
use crate::diagnostic::Change;
use crate::input::{Code, Start, Submission, Word};
use crate::launch::{Launch, Opt, Source};
use crate::source::{Span, Text};
use crate::spark::{keys, options};
use crate::syntax::properties::Property;

/// People write these by their flags. Other flags count only under some cluster managers.
const USUAL_FLAGS: [&str; 6] =
    ["--master", "--deploy-mode", "--jars", "--packages", "--py-files", "--files"];

pub enum Step {
    /// A setting that no argument gives yet.
    Add { key: String, value: Text },
    /// An empty range inserts.
    Splice { args: Range<usize>, words: Vec<Text> },
}

/// The launch's submission with these changes. `None` when they change no argument, or conflict.
pub fn apply(launch: &Launch, changes: &[Change]) -> Option<Submission> {
    let old = &launch.submission.args;
    let before_application = launch.command.options.iter().rfind(|option| !option.misplaced);
    let end_of_options =
        callers_options(launch).or(before_application.map(|option| option.args.end)).unwrap_or(0);
    let mut code = launch.submission.code.clone();
    let (in_code, changes): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| is_for_code(launch, change));
    in_code.iter().for_each(|change| change_code(&mut code, change, &launch.submission.span));
    let steps = changes.iter().flat_map(|change| steps(launch, change));
    let mut splices: Vec<_> = steps
        .map(|step| match step {
            Step::Add { key, value } => {
                (end_of_options..end_of_options, option(&key, &value).into())
            }
            Step::Splice { args, words } => (args, words),
        })
        .collect();
    splices.sort_by_key(|(args, _)| (args.start, args.end));

    let (mut args, mut copied) = (Vec::new(), 0);
    for (range, words) in splices {
        args.extend_from_slice(old.get(copied..range.start)?);
        let replaced = old.get(range.clone())?;
        args.extend(words.into_iter().map(|text| word(text, replaced, old)));
        copied = range.end;
    }
    args.extend_from_slice(old.get(copied..)?);
    (!same_words(&args, old) || !in_code.is_empty()).then(|| Submission {
        args,
        code,
        ..launch.submission.clone()
    })
}

/// Where the first options that we cannot see stand, as those of `$EXTRA`. A new setting goes before
/// them, so that a caller who gives it too still has the last word.
pub fn callers_options(launch: &Launch) -> Option<usize> {
    let (command, args) = (&launch.command, &launch.submission.args);
    command.hidden.as_ref()?;
    let is_open = |option: &Opt| option.spec.name == "--conf" && option.known_key().is_none();
    let mut unknown = (0..command.application.unwrap_or(args.len()))
        .filter(|&at| args[at].text.known().is_none());
    unknown.find_map(|at| match command.options.iter().find(|option| option.args.contains(&at)) {
        Some(option) => is_open(option).then_some(option.args.start),
        None => Some(at),
    })
}

/// Whether more options now follow those that a caller gives, and so beat them.
pub fn overrules_callers(old: &Launch, new: &Launch) -> bool {
    let following = |launch: &Launch| {
        let at = callers_options(launch).unwrap_or(usize::MAX);
        launch.command.options.iter().filter(|option| option.args.start > at).count()
    };
    following(new) > following(old)
}

/// Whether only an edit to the program can make the change.
pub fn is_for_code(launch: &Launch, change: &Change) -> bool {
    let Some(key) = change.key() else { return false };
    let code = &launch.submission.code;
    let is_named = |property: &Property| property.key.with_gaps() == key;
    match launch.conf.get(key).map(|setting| &setting.source) {
        Some(Source::Code(_)) => true,
        None if code.later.iter().any(|(it, _)| is_named(it)) => {
            !matches!(change, Change::Set { .. }) || !keys::is_fixed_with_the_session(key)
        }
        Some(Source::Option { .. }) if keys::is_fixed_with_the_jvm(key) => false,
        _ => {
            (code.start != Start::Earlier && code.file.is_some())
                || (code.settings.iter().any(is_named) && !keys::is_fixed_with_the_jvm(key))
        }
    }
}

fn change_code(code: &mut Code, change: &Change, place: &Span) {
    let Some(key) = change.key() else { return };
    let mut all = code.settings.iter_mut().chain(code.later.iter_mut().map(|(it, _)| it));
    match (change, all.find(|it| it.key.with_gaps() == key)) {
        (Change::Set { value, .. }, Some(old)) => old.value = value.clone(),
        (Change::Set { value, .. }, None) => code.settings.push(Property {
            key: key.into(),
            value: value.clone(),
            span: place.clone(),
        }),
        (Change::Rename { to, .. }, Some(old)) => old.key = to.as_str().into(),
        _ => {
            code.settings.retain(|it| it.key.with_gaps() != key);
            code.later.retain(|(it, _)| it.key.with_gaps() != key);
        }
    }
}

/// Whether two forms of a launch have the same arguments and the same settings in code.
pub fn same_launch(a: &Submission, b: &Submission) -> bool {
    same_words(&a.args, &b.args) && same_code(a, b)
}

pub fn same_code(a: &Submission, b: &Submission) -> bool {
    let pairs = |it: &Submission| -> Vec<_> {
        let all = it.code.all();
        all.map(|it| [&it.key, &it.value].map(|text| text.with_gaps().to_owned())).collect()
    };
    pairs(a) == pairs(b)
}

pub fn same_words(a: &[Word], b: &[Word]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(&a.text, &b.text))
}

/// A word that only moves stays the same word.
fn word(text: Text, replaced: &[Word], all: &[Word]) -> Word {
    let moved = all.iter().find(|word| same(&word.text, &text) && word.text.span() == text.span());
    moved.cloned().unwrap_or_else(|| {
        let may_split = replaced.iter().any(|word| word.may_split) && text.known().is_none();
        Word { text, span: None, may_split }
    })
}

/// The two words that give a setting.
pub fn option(key: &str, value: &Text) -> [Text; 2] {
    match options::for_key(key).filter(|spec| USUAL_FLAGS.contains(&spec.name)) {
        Some(spec) => [spec.name.into(), value.clone()],
        None => ["--conf".into(), Text::join([&key.into(), value], "=")],
    }
}

/// A setting from a file or the environment can be overridden here, but not taken away.
pub fn steps(launch: &Launch, change: &Change) -> Vec<Step> {
    match change {
        Change::Set { key, value } => vec![set(launch, key, value)],
        Change::Unset { key } => uses(launch, key).map(remove).collect(),
        Change::Rename { from, to } => rename(launch, from, to),
        Change::Splice { args, words } => {
            vec![Step::Splice { args: args.clone(), words: words.clone() }]
        }
        Change::Edit(_) => Vec::new(),
    }
}

/// Of several options with one key, only the one that counts is changed.
fn set(launch: &Launch, key: &str, value: &Text) -> Step {
    let Some(Source::Option { index, .. }) = launch.conf.get(key).map(|setting| &setting.source)
    else {
        return Step::Add { key: key.to_owned(), value: value.clone() };
    };
    let option = &launch.command.options[*index];
    let (at, mut text) = lead_in(launch, option);
    if option.spec.name == "--conf"
        && let Some(key) = option.key.as_ref()
    {
        let word = &launch.submission.args[at].text;
        text = word.slice(0..text.len() + key.len() + "=".len());
    }
    text.push(value);
    Step::Splice { args: at..option.args.end, words: vec![text] }
}

fn rename(launch: &Launch, from: &str, to: &str) -> Vec<Step> {
    if uses(launch, from).next().is_none() {
        let value = if launch.conf.get(to).is_none() { launch.conf.value(from) } else { None };
        return value.map(|value| set(launch, to, value)).into_iter().collect();
    }
    let renamed = uses(launch, from).map(|old| {
        let value = old.value.clone().unwrap_or_default();
        if uses(launch, to).next().is_some() {
            return remove(old);
        }
        if old.spec.name != "--conf" {
            return Step::Splice { args: old.args.clone(), words: option(to, &value).into() };
        }
        let (at, mut text) = lead_in(launch, old);
        let word = &launch.submission.args[at].text;
        let rest = word.slice(text.len() + from.len()..word.len());
        text.push_str(to);
        text.push(&rest);
        Step::Splice { args: at..at + 1, words: vec![text] }
    });
    renamed.collect()
}

/// The index of the word that holds an option's value, and what comes before the value in it.
fn lead_in(launch: &Launch, option: &Opt) -> (usize, Text) {
    let first = &launch.submission.args[option.args.start].text;
    match first.with_gaps().find('=') {
        None => (option.args.start + 1, Text::default()),
        // A setting that lost its `--conf`.
        Some(_) if first.with_gaps().starts_with("spark.") => (option.args.start, Text::default()),
        Some(equals) => (option.args.start, first.slice(0..equals + 1)),
    }
}

fn uses<'a>(launch: &'a Launch, key: &'a str) -> impl Iterator<Item = &'a Opt> {
    launch.command.options.iter().filter(move |option| option.known_key() == Some(key))
}

fn remove(option: &Opt) -> Step {
    Step::Splice { args: option.args.clone(), words: Vec::new() }
}
