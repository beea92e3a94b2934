//! Works out what glibc's loader would load, and what would go wrong, without running it.
//!
//! The order is that of `_dl_map_object` in glibc's elf/dl-load.c. tests/cli/native/loader.rs
//! holds it against the real loader.

mod elsewhere;
mod search;
mod symbols;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use search::Outcome;
pub use search::{Via, run_path};

use super::library::Kind;
use super::{Candidate, Cpu, Library, System, installs, is_driver_library};

/// No real program comes near; a folder of libraries that name each other might.
const MAX_OBJECTS: usize = 2000;

/// What the CUDA runtime opens on its first call, whether it is linked statically or not.
const DRIVER: &str = "libcuda.so.1";

const JVM_LIBRARIES: [&str; 3] = ["libjava.so", "libjli.so", "libjvm.so"];

/// The process that would do the loading.
#[derive(Clone)]
pub struct Loader<'a> {
    pub system: &'a System<'a>,
    /// The value of `LD_LIBRARY_PATH`. An entry with an unknown part ends what can be known.
    pub library_path: String,
    /// The value of `LD_PRELOAD`.
    pub preload: String,
    /// `None` when the working folder is not known, or holds no library.
    pub cwd: Option<PathBuf>,
    /// The RPATH of the program that opens the library.
    pub host_rpath: Vec<PathBuf>,
    /// More folders to suggest, when one holds a missing library.
    pub hints: Vec<PathBuf>,
}

/// What the process is asked to load.
pub enum Request {
    /// A name for the loader to search for.
    Name(String),
    /// A library or a program on this machine.
    File(PathBuf),
    /// Libraries that are unpacked from a jar to temporary names, and loaded in this order.
    Unpacked(Vec<(String, Arc<Library>)>),
}

#[derive(Debug, Default)]
pub struct Load {
    /// In the order of loading.
    pub objects: Vec<Object>,
    pub problems: Vec<Problem>,
    /// Some of it runs on a GPU, or needs the driver's libraries.
    pub needs_driver: bool,
    /// The real path of the driver library that it would get.
    pub driver: Option<PathBuf>,
    pub unchecked: Vec<String>,
}

#[derive(Debug)]
pub struct Object {
    /// What it was asked for as.
    pub name: String,
    /// `None` when it comes out of a jar, or is the loader itself.
    pub path: Option<PathBuf>,
    pub via: Via,
    pub library: Arc<Library>,
    /// The index of the object that needed it.
    parent: Option<usize>,
}

#[derive(Debug)]
pub enum Problem {
    NotFound(NotFound),
    Unloadable {
        path: PathBuf,
        reason: String,
        hidden: Option<PathBuf>,
    },
    WrongCpu {
        name: String,
        built_for: Cpu,
    },
    /// `provider` does not define these symbol versions.
    MissingVersions {
        needed_by: String,
        versions: Vec<String>,
        provider: Provider,
    },
    /// Nothing loaded defines these. `provider` should have, when that can be told.
    MissingSymbols {
        needed_by: String,
        symbols: Vec<String>,
        provider: Option<Provider>,
        in_program: bool,
    },
    Stub(Provider),
}

#[derive(Debug, Default)]
pub struct NotFound {
    pub name: String,
    /// `None` when it was asked for directly.
    pub needed_by: Option<String>,
    /// Copies that the loader does not reach.
    pub copies: Vec<PathBuf>,
    /// The same library under another version, or under a versioned name only.
    pub relatives: Vec<PathBuf>,
    /// Copies on the path that were passed over.
    pub foreign: Vec<(PathBuf, Cpu)>,
    /// Entries of the library path that cannot mean what their author meant, and why.
    pub bad_entries: Vec<(String, &'static str)>,
    /// The first copy's folder is in `ld.so.conf`, but not in the cache.
    pub needs_ldconfig: bool,
}

/// The copy of a library that the loader takes, and a better one that it does not.
#[derive(Debug)]
pub struct Provider {
    pub path: PathBuf,
    pub via: Via,
    pub versions_defined: Vec<String>,
    pub better: Option<PathBuf>,
    /// The better copy is on the path too, but later.
    pub better_is_hidden: bool,
}

impl NotFound {
    /// The only copies are built for another CPU.
    pub fn is_only_foreign(&self) -> bool {
        self.copies.is_empty() && !self.foreign.is_empty()
    }
}

impl Problem {
    /// The file that the loader takes and should not.
    pub fn taken(&self) -> Option<&Path> {
        match self {
            Self::Unloadable { path, .. } => Some(path),
            Self::MissingVersions { provider, .. }
            | Self::MissingSymbols { provider: Some(provider), .. }
            | Self::Stub(provider) => Some(&provider.path),
            _ => None,
        }
    }

    /// The folder that would cure it at the front of the library path.
    pub fn cure(&self) -> Option<&Path> {
        let better = match self {
            Self::NotFound(missing) => missing.copies.first(),
            Self::Unloadable { hidden, .. } => hidden.as_ref(),
            Self::WrongCpu { .. } | Self::MissingSymbols { provider: None, .. } => None,
            Self::MissingVersions { provider, .. }
            | Self::MissingSymbols { provider: Some(provider), .. }
            | Self::Stub(provider) => {
                if provider.via == Via::Rpath {
                    None
                } else {
                    provider.better.as_ref()
                }
            }
        };
        better?.parent()
    }
}

impl<'a> Loader<'a> {
    pub fn new(system: &'a System, library_path: String) -> Self {
        let (host_rpath, hints) = Default::default();
        Self { system, library_path, preload: String::new(), cwd: None, host_rpath, hints }
    }

    pub fn load(&self, request: &Request) -> Load {
        let mut linker = Linker { loader: self, load: Load::default(), asked: Vec::new() };
        linker.run(request);
        linker.load
    }

    /// Checks only which driver library a CUDA program would get.
    pub fn load_driver(&self) -> Load {
        let mut linker = Linker { loader: self, load: Load::default(), asked: Vec::new() };
        linker.check_driver(None);
        linker.load
    }
}

struct Linker<'a> {
    loader: &'a Loader<'a>,
    load: Load,
    /// Names that were searched for, found or not, so that each is reported once.
    asked: Vec<String>,
}

impl Linker<'_> {
    fn run(&mut self, request: &Request) {
        let is_glibc = !matches!(self.search("libc.so.6", None), Outcome::Absent);
        match request {
            Request::Name(name) if is_glibc => self.need(name, None),
            Request::Name(_) => {}
            Request::File(path) => self.open(path),
            Request::Unpacked(libraries) => libraries.iter().for_each(|(name, library)| {
                self.unpack(name, library);
            }),
        }
        if is_glibc {
            self.link();
        } else {
            self.load.unchecked.push("library search: the machine has no glibc".to_owned());
        }
        let objects = &self.load.objects;
        let user = objects.iter().position(Object::uses_gpu);
        if user.is_some() {
            self.load.needs_driver |= objects.iter().any(|it| !it.library.gpu_code.is_empty());
            self.check_driver(user);
        }
    }

    fn link(&mut self) {
        let requested = self.load.objects.len();
        if requested == 0 {
            return;
        }
        for name in self.loader.preload.split([':', ' ']).filter(|name| !name.is_empty()) {
            // The loader only warns of a preload that it cannot find.
            if let Outcome::Found { path, library, .. } = self.search(name, None) {
                self.push(name, Some(path), Via::Preload, library, None);
            }
        }
        let in_program = self.load.objects[0].library.kind == Kind::Program;
        if let Some(interpreter) = self.load.objects[0].library.interpreter.clone() {
            self.need(&interpreter, Some(0));
        }
        if !in_program {
            // Whatever opens a library has the C library already.
            self.need("libc.so.6", None);
        }
        let mut next = 0;
        while next < MAX_OBJECTS
            && let Some(object) = self.load.objects.get(next)
        {
            for name in object.library.needed.clone() {
                self.need(&name, Some(next));
            }
            next += 1;
        }
        self.check_symbols(in_program);
    }

    fn open(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let broken = |reason: &str| Problem::Unloadable {
            path: path.to_owned(),
            reason: reason.to_owned(),
            hidden: None,
        };
        let problem = match Candidate::read(path, &self.loader.system.cpu) {
            Candidate::Usable(library) if library.kind != Kind::Object => {
                return self.push(&name, Some(path.to_owned()), Via::Path, library, None);
            }
            Candidate::Usable(_) => broken("it is neither a shared library nor a program"),
            Candidate::Broken(reason) => broken(&reason),
            Candidate::Foreign(built_for) => Problem::WrongCpu { name, built_for },
            Candidate::Absent if path.exists() => broken("permission to read it is denied"),
            Candidate::Absent => Problem::NotFound(self.not_found(&path.to_string_lossy(), None)),
            Candidate::Unknown => {
                return self.load.unchecked.push(format!("{name}: its tables are too large"));
            }
        };
        self.load.problems.push(problem);
    }

    fn unpack(&mut self, name: &str, library: &Arc<Library>) {
        let wrong = |problem: &Problem| matches!(problem, Problem::WrongCpu { .. });
        if library.cpu == self.loader.system.cpu {
            self.push(name, None, Via::Path, library.clone(), None);
        } else if !self.load.problems.iter().any(wrong) {
            let (name, built_for) = (name.to_owned(), library.cpu.clone());
            self.load.problems.push(Problem::WrongCpu { name, built_for });
        }
    }

    fn need(&mut self, name: &str, parent: Option<usize>) {
        if self.loaded(name).is_some() || self.asked.iter().any(|asked| asked == name) {
            return;
        }
        self.asked.push(name.to_owned());
        let outcome = match self.search(name, parent) {
            Outcome::Absent => self.in_sibling_wheel(name, parent),
            outcome => outcome,
        };
        match outcome {
            Outcome::Found { path, via, library } => {
                self.push(name, Some(path), via, library, parent)
            }
            Outcome::Broken { path, reason } => {
                let hidden = self.other_copies(name, parent).next().map(|(path, ..)| path);
                self.load.problems.push(Problem::Unloadable { path, reason, hidden });
            }
            Outcome::Unknown(folder) => self.load.unchecked.push(format!(
                "{name}: the search for it reaches {}, whose contents are not known",
                folder.display()
            )),
            // The loader is in every process already, and only a JVM opens what needs its libraries.
            Outcome::Absent
                if name.starts_with("ld-linux")
                    || (JVM_LIBRARIES.contains(&name) && self.is_for_a_host(parent)) =>
            {
                self.push(name, None, Via::DefaultFolder, Arc::default(), parent);
            }
            Outcome::Absent => {
                self.load.needs_driver |= is_driver_library(name);
                let missing = self.not_found(name, parent);
                self.load.problems.push(Problem::NotFound(missing));
            }
        }
    }

    /// Whether the asker is loaded into a program that is not among the objects.
    fn is_for_a_host(&self, parent: Option<usize>) -> bool {
        parent.is_some() && self.load.objects[0].library.kind != Kind::Program
    }

    /// A wheel's Python code loads what it needs from other wheels by full path, beforehand.
    fn in_sibling_wheel(&self, name: &str, parent: Option<usize>) -> Outcome {
        let asker = parent.and_then(|parent| self.load.objects[parent].path.as_deref());
        let folders = asker.map(installs::sibling_wheel_folders).unwrap_or_default();
        let found = folders.into_iter().map(|folder| folder.join(name)).find_map(|path| {
            let Candidate::Usable(library) = self.loader.system.at(&path) else { return None };
            Some(Outcome::Found { path, via: Via::Python, library })
        });
        found.unwrap_or(Outcome::Absent)
    }

    fn push(
        &mut self,
        name: &str,
        path: Option<PathBuf>,
        via: Via,
        library: Arc<Library>,
        parent: Option<usize>,
    ) {
        if let Some(path) = &path
            && is_driver_library(name)
        {
            self.take_driver(name, path, via, parent);
        }
        self.load.objects.push(Object { name: name.to_owned(), path, via, library, parent });
    }

    fn loaded(&self, name: &str) -> Option<&Object> {
        self.load.objects.iter().find(|object| {
            object.library.soname.as_deref() == Some(name)
                || (object.name == name && (object.via != Via::Path || object.parent.is_some()))
        })
    }

    /// Its absence is a fact about the machine, which is judged with the rest of the driver.
    fn check_driver(&mut self, user: Option<usize>) {
        if self.loaded(DRIVER).is_none()
            && let Outcome::Found { path, via, .. } = self.search(DRIVER, user)
        {
            self.take_driver(DRIVER, &path, via, user);
        }
    }

    fn take_driver(&mut self, name: &str, path: &Path, via: Via, user: Option<usize>) {
        let system = self.loader.system;
        if system.is_stub(path) {
            let better = self.other_copies(name, user).next();
            self.load.problems.push(Problem::Stub(Provider::new(path, via, &[], better)));
        } else if name == DRIVER {
            self.load.driver = Some(system.real_path(path));
        }
    }
}

impl Object {
    fn uses_gpu(&self) -> bool {
        !self.library.gpu_code.is_empty()
            || self.library.is_partial
            || self.name.starts_with("libcudart.so")
    }

    /// Whether it was asked for directly, and not by another object or by the host.
    pub fn is_requested(&self) -> bool {
        self.parent.is_none() && self.via != Via::Preload && self.name != "libc.so.6"
    }
}

impl Provider {
    fn new(path: &Path, via: Via, versions: &[String], better: Option<elsewhere::Copy>) -> Self {
        Self {
            path: path.to_owned(),
            via,
            versions_defined: versions.to_vec(),
            better_is_hidden: better.as_ref().is_some_and(|(_, _, on_path)| *on_path),
            better: better.map(|(path, ..)| path),
        }
    }
}
