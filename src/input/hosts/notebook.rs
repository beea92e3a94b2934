//! Jupyter and Databricks notebooks: their Python as one program, and what their magics run.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::input::kind::{Kind, names_launcher};
use crate::input::platforms::Platforms;
use crate::input::python::{Run, may_make_session};
use crate::input::{Context, Reading, loose, script};
use crate::source::{Notebook, Quoting, SourceFile, Span, Text};
use crate::syntax::json;
use crate::syntax::python::{Block, Item, Memory, Value};
use crate::syntax::shell::tree::Patch;
use crate::syntax::tree::Invalid;

const MAGIC: &str = "# MAGIC";

/// The cell magics whose body is Python.
const WRAPPERS: [&str; 8] =
    ["time", "timeit", "capture", "prun", "spark", "pyspark", "local", "python"];

static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\$|\{\{|\}\}|\{([^{}]+)\}|\$([A-Za-z_][\w.]*)").expect("the pattern is valid")
});
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?m)^# MAGIC ?(%sh.*)?").expect("the pattern is valid"));

pub const KIND: Kind = Kind {
    extensions: &["ipynb"],
    looks_like: |_| false,
    disowns: |_| false,
    may_hold_launch: |text| {
        may_make_session(text)
            || names_launcher(text)
            || ["%%configure", "dataproc", "aws emr"].iter().any(|it| text.contains(it))
    },
    read,
};

pub fn is_databricks(text: &str) -> bool {
    Notebook::databricks_cells(text).is_some()
}

fn read(file: &Arc<SourceFile>, context: &Context) -> Reading {
    let whole = Span::whole(file);
    let cells: Vec<_> = match file.notebook() {
        Some(notebook) => {
            notebook.cells.iter().map(|cell| Span::new(file, cell.range.clone())).collect()
        }
        None if is_databricks(file.text()) => {
            let starts = Notebook::databricks_cells(file.text()).into_iter().flatten();
            let bounds: Vec<_> = starts.chain([file.text().len()]).collect();
            bounds.array_windows().map(|&[start, end]| whole.part(start..end)).collect()
        }
        None => {
            let span = whole.part(0..0);
            let message = "this is no Jupyter notebook of format 4".to_owned();
            return Reading::unparsed(
                json::parse(&whole).err().unwrap_or(Invalid { span, message }),
            );
        }
    };
    let mut reading = Reading::default();
    let language = file.notebook().and_then(|it| it.language.as_deref());
    let is_python = language.is_none_or(|it| it.starts_with("py"));
    let cells = cells.iter().filter(|cell| is_python || cell.text().starts_with("%%"));
    let blocks: Vec<_> = cells.filter_map(|cell| block(cell, &mut reading)).collect();
    let has_session = is_databricks(file.text()) || file.text().contains("%%configure");
    let mut seen = Vec::new();
    let found = Run { has_session, ..Run::untold(context) }.read(&blocks, &mut |span, memory| {
        let found = magic(span, memory, context);
        if !seen.contains(span) {
            seen.push(span.clone());
            reading.extend(found);
        }
    });
    reading.extend(found);
    loose::add_if_empty(&whole, &mut reading, context);
    for launch in reading.submissions.iter_mut().filter(|it| it.code.file.is_none()) {
        launch.document.get_or_insert(whole.clone());
        launch.prepared_by.get_or_insert("an earlier cell".to_owned());
    }
    reading.submissions.sort_by_key(|launch| launch.span.range.start);
    reading
}

/// `None` for a cell that does not parse, which is worth a line only if it is about Spark's settings.
fn block(cell: &Span, reading: &mut Reading) -> Option<Block> {
    let text = cell.text();
    let cell = cell.part(text.len() - text.trim_start_matches(['\n', '\r']).len()..text.len());
    let first = cell.text().split_inclusive('\n').next().unwrap_or_default();
    let code = match first.strip_prefix("%%").and_then(|line| line.split_whitespace().next()) {
        Some(name) if WRAPPERS.contains(&name) => cell.part(first.len()..cell.range.len()),
        None if !text.contains("\n# MAGIC %sh") => cell,
        _ => return Some(Block::foreign(cell)),
    };
    let matters = may_make_session(code.text()) || code.text().contains("\"spark.");
    Block::python(code)
        .map_err(|invalid| matters.then(|| reading.extend(Reading::unparsed(invalid))))
        .ok()
}

fn magic(span: &Span, memory: &mut Memory, context: &Context) -> Reading {
    let text = span.text();
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    let body = span.part(first.len()..text.len());
    match first.split_whitespace().next().unwrap_or_default() {
        "%%bash" | "%%sh" => {
            script::read_embedded(&body, Vec::new(), &memory.environment(), context)
        }
        "%%configure" => {
            configure(&span.part(text.find('{').unwrap_or(text.len())..text.len()), context)
        }
        name @ ("%env" | "%set_env") => {
            set_variable(&span.part(name.len()..text.len()), memory);
            Reading::default()
        }
        name if name.starts_with('!') => {
            let command = span.part(text.len() - text.trim_start_matches('!').len()..text.len());
            script::read_embedded(
                &command,
                fields(&command, memory),
                &memory.environment(),
                context,
            )
        }
        _ if text.contains(MAGIC) => {
            let prefixes = PREFIX
                .find_iter(text)
                .map(|it| Patch { span: span.part(it.range()), text: Text::default() });
            let mut reading =
                script::read_embedded(span, prefixes.collect(), &Default::default(), context);
            reading
                .submissions
                .iter_mut()
                .for_each(|it| it.elsewhere = Some("Databricks runs it".to_owned()));
            reading
        }
        _ => Reading::default(),
    }
}

fn configure(body: &Span, context: &Context) -> Reading {
    let mut platforms = Platforms::new(context, None);
    match json::parse(body) {
        Ok(request) if request.entries().is_empty() => {}
        Ok(request) => platforms.livy(&request),
        Err(invalid) => return Reading::unparsed(invalid),
    }
    platforms.reading
}

/// IPython fills in `{x}` and `$x`. If one name is not a Python variable, it fills in none.
fn fields(line: &Span, memory: &Memory) -> Vec<Patch> {
    let patches = FIELD.captures_iter(line.text()).map(|found| {
        let span = line.part(found.get_match().range());
        let Some(code) = found.get(1).or(found.get(2)).map(|it| it.as_str().trim()) else {
            return Some(Patch { text: found[0][1..].into(), span });
        };
        let name = code.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        let value = memory.variable(name)?;
        let text = match name == code {
            true => value.text(&span).filled_in_for(Some(span.clone())),
            false => Value::Unknown(span.clone()).text(&span),
        };
        Some(Patch { span, text })
    });
    patches.collect::<Option<_>>().unwrap_or_default()
}

/// Quotes stay in the value.
fn set_variable(line: &Span, memory: &mut Memory) {
    let mut text = Text::verbatim(line.clone(), Quoting::Literal);
    for Patch { span, text: value } in fields(line, memory).iter().rev() {
        text = text.replacing(
            span.range.start - line.range.start..span.range.end - line.range.start,
            value,
        );
    }
    let text = text.trim();
    if let Some((name, value)) = text.split_once('=').or_else(|| text.split_once(' ')) {
        let item = Item { key: name.trim(), value: Value::Str(value.trim()), span: line.clone() };
        memory.change(&Memory::ENVIRON, |env| env.put(item));
    }
}
