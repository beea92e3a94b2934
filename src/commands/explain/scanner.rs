//! Reads logs record by record, and looks closely only at those that have a mark.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::event_log::History;
use super::facts::Event;
use super::incident::{Incident, Sighting};
use super::marks::{self, Mark};
use super::place::Place;
use super::records::{self, Record};
use super::repeats::Key;
use super::signatures::Kind;
use super::standing;
use super::statement::{self, Statement};
use super::tally::Tally;
use crate::spark::logs::{Log, events};

#[derive(Default)]
pub struct Scanner {
    tally: Tally,
    history: Option<History>,
    bytes_read: usize,
}

impl Scanner {
    /// Reads one log, which reports call `name`. After an error, what was read up to it still counts.
    pub fn read(&mut self, name: &str, log: Log) -> io::Result<()> {
        self.tally.start_log(name, Place::of_log(Path::new(name)));
        if !log.has_events {
            return records::split(log.text, |record| self.read_record(&record));
        }
        let mut history = self.history.take().unwrap_or_default();
        let read = events::read(log.text, |event, line| {
            if let Some((level, text)) = history.follow(event, &mut self.tally) {
                let text = text.replace('\n', r"\n");
                self.read_record(&Record { bytes: text.as_bytes(), line, level });
            }
        });
        self.history = Some(history);
        read
    }

    pub fn finish(self) -> Tally {
        Tally { usage: self.history.map(History::finish), ..self.tally }
    }

    fn read_record(&mut self, record: &Record) {
        self.bytes_read += record.bytes.len();
        self.tally.start_record(record.level);
        let (mut has_failure, mut has_tree) = (false, false);
        for (range, mark) in marks::within(record.bytes, self.bytes_read) {
            match mark {
                Mark::Fragment(signatures) => {
                    has_failure |= signatures.iter().any(|it| it.is_possible(&self.tally.facts));
                }
                Mark::Exception => has_failure = true,
                Mark::Fallback => has_tree = true,
                landmark => self.pass(landmark, record.bytes, range),
            }
        }
        if !has_failure && !has_tree {
            return;
        }
        let text = record.text();
        if has_tree {
            self.tally.add_tree(&text, record.line);
        }
        if has_failure {
            self.read_statements(record, &statement::split(&text));
        }
    }

    fn pass(&mut self, landmark: &Mark, record: &[u8], range: Range<usize>) {
        let Tally { facts, process, .. } = &mut self.tally;
        let version = || version_at(&record[range.end..]);
        let is_of_job = || {
            record[..range.start].trim_ascii_end().rsplit(|&byte| byte == b' ').nth(1)
                == Some(b"Job")
        };
        match *landmark {
            Mark::Process(side) => {
                let host = Place::named_in(record).host;
                self.tally.start_process(Place { side, host, container: None });
            }
            Mark::Container => self.tally.start_container(Place::of_container(record)),
            Mark::Logger(side) => {
                process.place.side = Some(side);
                if record[range].starts_with(b"Starting") {
                    process.place.host = Place::named_in(record).host;
                }
            }
            Mark::Event(event) => facts.record(event),
            Mark::SparkVersion => facts.spark = version().or(facts.spark.take()),
            Mark::PluginVersion => facts.plugin = version().or(facts.plugin.take()),
            Mark::CudfVersion => facts.cudf = version(),
            Mark::Jar => {
                let path = record[range.end..].split(u8::is_ascii_whitespace).next();
                facts.add_jar(&String::from_utf8_lossy(path.unwrap_or_default()));
            }
            Mark::JobFailed if is_of_job() => facts.record(Event::JobFailed),
            Mark::JobFinished if is_of_job() => self.tally.succeeded(),
            Mark::Success => {
                facts.record(Event::Stopped);
                self.tally.succeeded();
            }
            _ => {}
        }
    }

    fn read_statements(&mut self, record: &Record, statements: &[Statement]) {
        let mut open: Option<Incident> = None;
        for (index, statement) in statements.iter().enumerate() {
            let line = record.line + statement.line;
            let Some(sightings) = self.sightings(statement, line) else { continue };
            if let Some(incident) = open.take_if(|incident| !incident.goes_on_with(statement)) {
                self.tally.add(incident);
            }
            let logged = record.level.zip(introduction(statements, index));
            let incident = open.get_or_insert_default();
            if incident.is_unjudged() {
                let fragments = sightings.iter().map(|it| it.fragment.clone());
                for range in fragments.chain(statement.exception.map(|at| at..at)) {
                    let own = standing::of(&statement.around(range), logged);
                    incident.standing = incident.standing.max(own);
                }
                logged
                    .inspect(|(_, words)| incident.place.learn(Place::named_in(words.as_bytes())));
            }
            incident.add(statement, line, sightings);
        }
        open.into_iter().for_each(|incident| self.tally.add(incident));
    }

    /// `None` for a statement that tells nothing new.
    fn sightings(&mut self, statement: &Statement, line: usize) -> Option<Vec<Sighting>> {
        let (mut found, mut is_routine) = (Vec::<Sighting>::new(), false);
        for (fragment, mark) in marks::within(statement.text.as_bytes(), self.bytes_read) {
            let Mark::Fragment(signatures) = mark else { continue };
            let key = Key::of(statement.text.as_bytes(), &fragment);
            if let Some(seen) = self.tally.repeats.see(key) {
                seen.group.into_iter().for_each(|group| self.tally.count_again(group));
                is_routine = true;
                continue;
            }
            let possible = signatures.iter().filter(|it| it.is_possible(&self.tally.facts));
            let read =
                |signature| Sighting::read(signature, statement, fragment.clone(), line, key);
            match possible.copied().find_map(read) {
                Some(sighting) if sighting.signature.kind == Kind::Harmless => is_routine = true,
                Some(sighting) if !found.iter().any(|it| sighting.rewords(it, statement)) => {
                    found.push(sighting)
                }
                _ => {}
            }
        }
        (!found.is_empty() || (statement.exception.is_some() && !is_routine)).then_some(found)
    }
}

/// A logger writes one message, and the exception right under it. Gives the logger's own words,
/// if the statement is one of the two.
fn introduction<'a>(statements: &[Statement<'a>], index: usize) -> Option<&'a str> {
    let (head, statement) = (&statements[0], &statements[index]);
    let is_under = index == 1
        && statement.exception.is_some()
        && head.exception.is_none()
        && !statement.ends_traceback
        && !statement.text.starts_with("Exception in thread");
    let words = &head.text[..head.text.floor_char_boundary(head.exception.unwrap_or(500).min(500))];
    (index == 0 || is_under).then_some(words)
}

fn version_at(text: &[u8]) -> Option<String> {
    let word =
        text.iter().take(40).take_while(|it| it.is_ascii_alphanumeric() || b".-".contains(it));
    let word: String = word.map(|&byte| char::from(byte)).collect();
    Some(word.trim_end_matches('.').to_owned())
        .filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}
