//! Folds the incidents of all logs into groups, one for each distinct failure.

use std::collections::BTreeSet;

use serde::Serialize;

use super::facts::{Event, Facts};
use super::fallbacks::Fallbacks;
use super::incident::{Incident, Sighting};
use super::operators::Usage;
use super::place::Place;
use super::records::Level;
use super::repeats::Repeats;
use super::signatures::{Kind, Signature};
use super::standing::Standing;
use crate::diagnostic::Side;

/// Of each kind, and of a group's hosts and containers. More are dropped, which keeps memory fixed.
const MAX_KEPT: usize = 100;

#[derive(Default)]
pub struct Tally {
    /// In order of appearance.
    pub groups: Vec<Group>,
    /// The root of the gravest trace, and of the first among equals.
    pub deepest: Option<Deepest>,
    pub facts: Facts,
    pub fallbacks: Fallbacks,
    /// What event logs tell.
    pub usage: Option<Usage>,
    pub process: Process,
    pub repeats: Repeats,
    pub(super) log: String,
    /// What the log's path, or the header of a container, says.
    pub(super) container: Place,
    /// The groups that a driver survives if it logs as usual after them, and whether it has.
    pub(super) on_trial: (Vec<usize>, bool),
}

/// The process whose output is being read.
#[derive(Default)]
pub struct Process {
    id: usize,
    pub place: Place,
}

#[derive(Clone, Serialize)]
pub struct Quote {
    pub file: String,
    pub line: usize,
    pub text: String,
}

pub struct Deepest {
    pub quote: Quote,
    pub standing: Standing,
    /// Some signature is in its trace.
    pub is_known: bool,
}

pub struct Group {
    pub first: Sighting,
    pub quote: Quote,
    /// The deepest exception of its first incident.
    pub root: Option<Quote>,
    pub sides: BTreeSet<Side>,
    pub hosts: BTreeSet<String>,
    pub containers: BTreeSet<String>,
    pub standing: Standing,
    times: usize,
    executors: usize,
    last_process: usize,
    /// The process that completed a job after last logging it.
    outlived_by: Option<usize>,
}

impl Group {
    /// An executor logs one failure several times, so where several failed they are what counts.
    pub fn count(&self) -> usize {
        if self.executors > 1 { self.executors } else { self.times }
    }

    pub fn was_survived(&self) -> bool {
        self.standing == Standing::Warning
            || (self.standing == Standing::Logged && self.outlived_by.is_some())
    }

    fn holds(&self, sighting: &Sighting) -> bool {
        match (&self.first.missing, &sighting.missing) {
            (Some(mine), Some(its)) => mine.is_same(its),
            _ => {
                std::ptr::eq(self.first.signature, sighting.signature)
                    && self.first.details == sighting.details
            }
        }
    }
}

impl Tally {
    pub fn start_log(&mut self, name: &str, place: Place) {
        name.clone_into(&mut self.log);
        self.start_container(place);
    }

    pub fn start_container(&mut self, place: Place) {
        self.container = place;
        self.start_process(Place::default());
    }

    pub fn start_process(&mut self, mut place: Place) {
        let side = place.side.or(self.container.side);
        place.learn(self.container.clone());
        self.process = Process { id: self.process.id + 1, place: Place { side, ..place } };
    }

    pub fn start_record(&mut self, level: Option<Level>) {
        self.on_trial.1 |= matches!(level, Some(Level::Info | Level::Warning));
    }

    pub fn add_tree(&mut self, text: &str, line: usize) {
        self.facts.record(Event::PluginLoaded);
        self.fallbacks.add(text, &self.log, line);
    }

    pub fn succeeded(&mut self) {
        let id = self.process.id;
        for group in self.groups.iter_mut().filter(|group| group.last_process == id) {
            group.outlived_by = Some(id);
        }
        self.deepest.take_if(|deepest| deepest.standing < Standing::Fatal);
        self.facts.job_finished();
    }

    /// Once all is read.
    pub fn end_trial(&mut self) {
        if let (groups, true) = std::mem::take(&mut self.on_trial) {
            groups.into_iter().for_each(|index| self.groups[index].standing = Standing::Warning);
            self.deepest
                .take_if(|deepest| deepest.is_known && self.groups.iter().all(Group::was_survived));
        }
    }

    pub fn add(&mut self, mut incident: Incident) {
        let (standing, mut place) = (incident.standing, std::mem::take(&mut incident.place));
        // A driver also logs its executors' failures.
        if place.side.is_none_or(|side| self.process.place.side.is_none_or(|own| own == side)) {
            place.learn(Place { side: None, ..self.process.place.clone() });
        }
        let is_on_trial = incident.is_harmless_on_driver()
            && place.side.or(self.process.place.side) == Some(Side::Driver);
        if standing > Standing::Warning {
            self.on_trial = Default::default();
        }
        let root =
            incident.root.take().map(|(text, line)| Quote { file: self.log.clone(), line, text });
        if self.is_deepest(standing)
            && let Some(quote) = root.clone()
        {
            self.deepest = Some(Deepest { quote, standing, is_known: incident.is_known() });
        }
        for sighting in incident.into_sightings() {
            sighting.signature.shows.inspect(|&event| self.facts.record(event));
            // Warnings, and the last line before a hang, may be logged as mere information.
            let standing = match sighting.signature {
                Signature { kind: Kind::Warning, .. } => Standing::Warning,
                Signature { only_if: Some(_), .. } => Standing::Logged,
                _ => standing,
            };
            if standing == Standing::Mention {
                continue;
            }
            let side = place.side.or(sighting.signature.side).or(self.process.place.side);
            let index = self.groups.iter().position(|group| group.holds(&sighting));
            if let Some(index) = index.or_else(|| self.start_group(&sighting, root.clone())) {
                self.count(index, &sighting, standing, Place { side, ..place.clone() });
                self.on_trial.0.extend(is_on_trial.then_some(index));
            }
        }
    }

    fn is_deepest(&self, standing: Standing) -> bool {
        // A Python exception stands after its traceback, far below the Java one that carries it.
        let carries = ["from the Python worker", "occurred while calling"];
        let is_carrier = |quote: &Quote| carries.iter().any(|words| quote.text.contains(words));
        standing > Standing::Warning
            && self
                .deepest
                .as_ref()
                .is_none_or(|known| standing > known.standing || is_carrier(&known.quote))
    }

    fn start_group(&mut self, sighting: &Sighting, root: Option<Quote>) -> Option<usize> {
        let kind = sighting.signature.kind;
        let of_kind = self.groups.iter().filter(|group| group.first.signature.kind == kind);
        if of_kind.count() == MAX_KEPT {
            return None;
        }
        let (sides, hosts, containers) = Default::default();
        self.groups.push(Group {
            first: sighting.clone(),
            quote: self.quote(sighting),
            root,
            sides,
            hosts,
            containers,
            standing: Standing::Warning,
            times: 0,
            executors: 0,
            last_process: 0,
            outlived_by: None,
        });
        Some(self.groups.len() - 1)
    }

    fn quote(&self, sighting: &Sighting) -> Quote {
        Quote { file: self.log.clone(), line: sighting.line, text: sighting.quote.clone() }
    }

    fn count(&mut self, index: usize, sighting: &Sighting, standing: Standing, place: Place) {
        // Where something was a mere warning says nothing about where it failed.
        match (self.groups[index].standing == Standing::Warning, standing == Standing::Warning) {
            (false, true) => return,
            (true, false) => {
                let quote = self.quote(sighting);
                let group = &mut self.groups[index];
                (group.quote, group.times) = (quote, 0);
                (group.sides, group.hosts, group.containers) = Default::default();
            }
            _ => {}
        }
        let group = &mut self.groups[index];
        if let (Some(known), Some(missing)) = (&mut group.first.missing, &sighting.missing) {
            known.learn(missing);
        }
        group.standing = group.standing.max(standing);
        group.sides.extend(place.side);
        for (all, one) in [(&mut group.hosts, place.host), (&mut group.containers, place.container)]
        {
            if all.len() < MAX_KEPT {
                all.extend(one);
            }
        }
        self.repeats.counted_in(sighting.key, index);
        self.count_again(index);
    }

    pub fn count_again(&mut self, index: usize) {
        let (group, Process { id, place }) = (&mut self.groups[index], &self.process);
        group.executors +=
            usize::from(group.last_process != *id && place.side == Some(Side::Executor));
        group.times += 1;
        group.last_process = *id;
        group.outlived_by.take_if(|outlived_by| outlived_by == id);
    }
}
