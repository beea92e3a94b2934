//! What `inspect` says about a native library.

use std::io;
use std::path::Path;

use serde::Serialize;

use super::library::Kind;
use super::{Cpu, Extent, Library, Number, Packed, highest_versions, spell, split_name};
use crate::jvm::Jar;

#[derive(Debug, Default, Serialize)]
pub struct Description {
    /// `jar!/entry` for a library in a jar.
    pub path: String,
    pub kind: &'static str,
    /// The version in its soname.
    pub version: Option<String>,
    pub sass: Vec<String>,
    pub ptx: Vec<String>,
    containers: Vec<ContainerGroup>,
    ptx_isa: Option<Number>,
    pub cuda: Option<Number>,
    cpu: Option<Cpu>,
    soname: Option<String>,
    needed: Vec<String>,
    rpath: Option<String>,
    runpath: Option<String>,
    symbol_versions: Vec<String>,
    needed_symbols: Vec<String>,
    /// Why some or all of it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
}

/// Fat binary containers that have the same targets.
#[derive(Debug, Serialize)]
struct ContainerGroup {
    count: usize,
    targets: Vec<String>,
}

impl Description {
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::new(path.display().to_string(), Library::open(path)?))
    }

    /// Describes each Linux library in a jar. A large one takes seconds.
    pub fn of_jar(jar: &Jar) -> Vec<Self> {
        let describe = |packed: Packed| {
            let path = format!("{}!/{}", jar.path().display(), packed.entry);
            match packed.read(Extent::Whole) {
                Ok(library) => Self::new(path, library),
                Err(error) => {
                    let unreadable = Some(error.to_string());
                    Self { path, kind: "native-library", unreadable, ..Self::default() }
                }
            }
        };
        Packed::all_in(jar).into_iter().map(describe).collect()
    }

    fn new(path: String, library: Library) -> Self {
        let code = &library.gpu_code;
        let version = library.soname.as_deref().and_then(split_name).map(|(_, version)| version);
        let groups = code.containers.iter().map(|container| ContainerGroup {
            count: container.count,
            targets: spell(&container.targets),
        });
        let versions = highest_versions(library.versions_needed.values().flatten());
        Self {
            path,
            kind: match library.kind {
                Kind::Shared => "native-library",
                Kind::Program => "native-program",
                Kind::Object => "native-object",
            },
            version: version.filter(|version| !version.is_empty()).map(str::to_owned),
            sass: code.sass(),
            ptx: code.ptx(),
            containers: groups.collect(),
            ptx_isa: code.ptx_isa(),
            cuda: library.cuda_line().map(|line| line.version),
            symbol_versions: versions.into_iter().map(str::to_owned).collect(),
            needed_symbols: library.imports.into_iter().map(|import| import.name).collect(),
            unreadable: library.gpu_code.unreadable,
            cpu: Some(library.cpu),
            soname: library.soname,
            needed: library.needed,
            rpath: library.rpath,
            runpath: library.runpath,
        }
    }

    /// Labels and values for a person. The values are the file's own text, so they are untrusted.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let isa = self.ptx_isa.as_ref().map(|isa| format!(" (ISA {isa})")).unwrap_or_default();
        let mut facts = vec![
            ("CPU", self.cpu.iter().map(Cpu::to_string).collect()),
            ("soname", self.soname.clone().unwrap_or_default()),
            ("needs", self.needed.join(", ")),
            ("RPATH", self.rpath.clone().unwrap_or_default()),
            ("RUNPATH", self.runpath.clone().unwrap_or_default()),
            ("versions", self.symbol_versions.join(", ")),
            ("symbols", self.symbols_in_brief()),
            ("CUDA", self.cuda.iter().map(Number::to_string).collect()),
            ("SASS", self.sass.join(", ")),
            ("PTX", self.ptx.join(", ") + &isa),
        ];
        if self.containers.len() > 1 {
            let line = |group: &ContainerGroup| {
                format!("{} with {}", group.count, group.targets.join(", "))
            };
            facts.extend(self.containers.iter().map(|group| ("containers", line(group))));
        }
        facts.extend(self.unreadable.clone().map(|reason| ("unreadable", reason)));
        if self.containers.is_empty() && self.unreadable.is_none() {
            facts.push(("GPU code", "none".to_owned()));
        }
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }

    fn symbols_in_brief(&self) -> String {
        match self.needed_symbols.len() {
            0..=6 => self.needed_symbols.join(", "),
            count => format!("{count} needed; `--format json` lists them"),
        }
    }
}
