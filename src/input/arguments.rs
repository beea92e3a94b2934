//! A launch that is given to us as an argument list.

use std::ffi::{OsStr, OsString};
use std::ops::Range;

use super::{Context, Program, Submission, Word};
use crate::source::{Origin, Quoting, SourceFile, Span, Text, Unknown};
use crate::syntax::shell::quote;

/// Writes the arguments out as one command line, so that findings have something to point at.
pub fn submission(program: Program, args: &[OsString], context: &Context) -> Submission {
    let mut line = program.name().to_owned();
    let ranges: Vec<Range<usize>> = args
        .iter()
        .map(|arg| {
            let start = line.len() + 1;
            line.push(' ');
            line.push_str(&quote(&arg.to_string_lossy()));
            start..line.len()
        })
        .collect();
    let file = SourceFile::in_memory("<arguments>", line);
    let words = args.iter().zip(ranges).map(|(arg, range)| word(arg, Span::new(&file, range)));
    let launcher = word(program.name().as_ref(), Span::new(&file, 0..program.name().len()));
    let span = Span::whole(&file);
    let plain = Submission::new(program, None, span, words.collect(), context);
    Submission { launcher, ..plain }
}

fn word(arg: &OsStr, span: Span) -> Word {
    let origin = Some(origin(&span));
    let text = match arg.to_str() {
        Some(value) => Text::written(value, origin),
        None => {
            let spelling = arg.to_string_lossy().into_owned();
            let reason = "an argument is not valid UTF-8".to_owned();
            Text::literal_or_unknown(Unknown { spelling, reason, remedy: None }, origin)
        }
    };
    Word { text, span: Some(span), may_split: false }
}

/// The value's place, inside its quotes if it has any.
fn origin(word: &Span) -> Origin {
    match word.text().as_bytes() {
        [b'\'', ..] => {
            Origin { span: word.part(1..word.range.len() - 1), quoting: Quoting::ShellSingle }
        }
        [b'$', ..] => Origin { span: word.clone(), quoting: Quoting::Other },
        _ => Origin { span: word.clone(), quoting: Quoting::ShellBare },
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn a_part_of_a_quoted_argument_has_its_own_place() {
        let args = ["--jars".into(), "a b.jar,c.jar".into()];
        let submission = submission(Program::SparkSubmit, &args, &Context::default());
        assert_eq!(submission.span.text(), "spark-submit --jars 'a b.jar,c.jar'");
        assert_eq!(submission.args[1].text.split(',')[1].span().unwrap().text(), "c.jar");
    }

    #[test]
    fn an_argument_that_is_not_utf8_is_unknown() {
        let args = [OsString::from_vec(b"caf\xe9.py".to_vec())];
        let submission = submission(Program::Pyspark, &args, &Context::default());
        assert_eq!(submission.args[0].text.known(), None);
    }
}
