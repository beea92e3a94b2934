//! One entry of a class path, and what is known of its content.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::OpenJar;
use crate::catalogue::{Artifact, Kind};
use crate::diagnostic::{Chance, Doubt};
use crate::jvm::{ClassFile, JarError};
use crate::source::{Span, Text};

#[derive(Debug, Clone)]
pub struct ClassPathEntry {
    /// As the user wrote it. A match of a wildcard has its own name in place of the pattern.
    pub text: Text,
    /// Absolute, on the machine of its side.
    pub path: Option<PathBuf>,
    pub provenance: Provenance,
    pub content: Content,
}

/// What put an entry on a class path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Provenance {
    /// A part of a setting's value. `name` is the flag or key that the user wrote.
    Setting {
        key: &'static str,
        name: String,
        /// `None` in a value that is not the one in effect, such as a list that the program sets too late.
        part: Option<Range<usize>>,
    },
    Application,
    SparkHome,
    Environment(&'static str),
    /// The manifest `Class-Path` of the named jar.
    Manifest(String),
}

#[derive(Debug, Clone)]
pub enum Content {
    Read {
        library: Arc<OpenJar>,
        /// The folders inside it that classes load from on this Spark.
        folders: Vec<String>,
    },
    Unread {
        /// What its name says.
        artifact: Arc<Artifact>,
        /// As a clause.
        why: String,
        /// Whether it holds a class that its name does not settle: one of RAPIDS, or any other.
        rapids: Supply,
        other: Supply,
    },
    /// Spark or the JVM gets nothing from it. `meant` is what the user hoped for.
    Lost { reason: IgnoredBecause, meant: Vec<Arc<ClassPathEntry>> },
}

/// Whether an entry has a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    Yes,
    No,
    Maybe(Chance),
}

impl Supply {
    /// A failure is still worth a warning.
    pub const UNLIKELY: Self = Self::Maybe(Chance::Possible);
    pub const UNKNOWN: Self = Self::Maybe(Chance::Unknowable);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IgnoredBecause {
    /// Holds the machine that lacks it.
    Absent(String),
    Broken(JarError),
    /// A list with commas or semicolons where a class path needs colons.
    WrongSeparator,
    /// A list with colons where `--jars` needs commas.
    Colons,
    /// `dir/*.jar`.
    PartialWildcard,
    /// `{a,b}` or `[ab]` in `--jars`.
    RefusedPattern,
    /// A character of a shipped jar's path that Spark refuses.
    RefusedPath,
    /// One that makes Spark look for another file.
    MisreadPath,
    /// A relative path in a JVM that starts in a new, empty folder.
    Relative,
    /// A relative path on YARN that names no shipped file.
    NotShipped,
    /// `~`, `$VAR` or quotes that no shell has handled.
    Unexpanded,
    Url,
    /// A blank around an item of a list.
    Blank,
    /// A folder in `--jars`.
    Folder,
    /// A package that is not `group:artifact:version`.
    NotCoordinates,
    /// An earlier jar has the same file name.
    SameName,
    /// A later use of the option replaced it.
    Overridden,
}

impl ClassPathEntry {
    pub fn file_name(&self) -> String {
        let text = self.text.to_string();
        text.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned()
    }

    /// Whether it is a product's jar, or the user calls it so, as in `$CUDF_JAR`.
    pub fn is_named_after(&self, kind: Kind) -> bool {
        let name = self.file_name().to_lowercase();
        kind != Kind::OTHER
            && (self.kind() == kind
                || kind.product().nicknames.iter().any(|word| name.contains(word)))
    }

    /// Whether it is the product's own jar, and no application that bundles it.
    pub fn is_own_jar_of(&self, kind: Kind) -> bool {
        self.kind() == kind && self.provenance != Provenance::Application
    }

    pub fn span(&self) -> Option<Span> {
        self.text.span()
    }

    /// The setting that names it.
    pub fn key(&self) -> Option<&'static str> {
        match self.provenance {
            Provenance::Setting { key, .. } => Some(key),
            _ => None,
        }
    }

    /// The setting in effect that names it, and where in its value.
    pub fn place(&self) -> Option<(&'static str, Range<usize>)> {
        match &self.provenance {
            Provenance::Setting { key, part, .. } => Some((key, part.clone()?)),
            _ => None,
        }
    }

    pub fn library(&self) -> Option<&Arc<OpenJar>> {
        match &self.content {
            Content::Read { library, .. } => Some(library),
            _ => None,
        }
    }

    /// What it is, by content or by name; `None` when it is lost.
    pub fn artifact(&self) -> Option<&Artifact> {
        match &self.content {
            Content::Read { library, .. } => Some(&library.artifact),
            Content::Unread { artifact, .. } => Some(artifact),
            Content::Lost { .. } => None,
        }
    }

    /// [`Kind::OTHER`] when it is lost.
    pub fn kind(&self) -> Kind {
        self.artifact().map_or(Kind::OTHER, |artifact| artifact.kind)
    }

    pub fn ignored_because(&self) -> Option<&IgnoredBecause> {
        match &self.content {
            Content::Lost { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub fn meant(&self) -> &[Arc<ClassPathEntry>] {
        match &self.content {
            Content::Lost { meant, .. } => meant,
            _ => &[],
        }
    }

    /// Whether the two come from one place in the launch, perhaps for different sides.
    pub fn is_same_mention(&self, other: &Self) -> bool {
        self.provenance == other.provenance && self.text.with_gaps() == other.text.with_gaps()
    }

    /// Whether the two are one file, perhaps named twice.
    pub fn is_same_file(&self, other: &Self) -> bool {
        let identity = |entry: &Self| entry.library()?.identity;
        match (&self.path, &other.path) {
            _ if identity(self).is_some() && identity(self) == identity(other) => true,
            (Some(path), Some(other)) => path == other,
            _ => self.text.to_string() == other.text.to_string(),
        }
    }

    /// A class is spelled `a/b/C`. A product's bare package asks for that product.
    pub fn supply(&self, class: &str) -> Supply {
        let has_it = match &self.content {
            Content::Lost { .. } => false,
            Content::Read { library, .. } if class.ends_with('/') => {
                library.artifact.products.iter().any(|kind| kind.package() == class)
            }
            Content::Read { library, .. } => match self.entry_of(class) {
                None if library.jar.is_partly_unread() => return Supply::UNKNOWN,
                entry => entry.is_some(),
            },
            Content::Unread { artifact, rapids, other, .. } => {
                let product = Kind::of_class(class).product();
                let typical = match product.classes.last() {
                    Some(last) if class.ends_with('/') => last,
                    _ => class,
                };
                match artifact.would_supply(typical) {
                    Some(answer) => answer,
                    None if product.is_for_gpus() => return *rapids,
                    None => return *other,
                }
            }
        };
        if has_it { Supply::Yes } else { Supply::No }
    }

    pub fn supplies(&self, class: &str) -> bool {
        self.supply(class) == Supply::Yes
    }

    /// Why it may not be the release that we take it for.
    pub fn doubt(&self) -> Option<Doubt> {
        let (artifact, name) = (self.artifact()?, self.file_name());
        if artifact.is_custom_build() {
            return Some(
                Chance::Possible.that(format!(
                    "{name}, a custom build with no version file, behaves otherwise"
                )),
            );
        }
        artifact.by_name.then(|| {
            Chance::Negligible.that(format!(
                "{name}, which cannot be read from here, is not what its file name says"
            ))
        })
    }

    /// The name that a class is stored under in it.
    pub fn entry_of(&self, class: &str) -> Option<String> {
        let Content::Read { library, folders } = &self.content else { return None };
        let mut names = folders.iter().map(|folder| [folder, class, ".class"].concat());
        names.find(|name| library.jar.contains(name))
    }

    /// The Java release that a class of this jar is compiled for.
    pub fn java_needed_by(&self, class: &str) -> Option<u32> {
        self.class(class).map(|file| file.java)
    }

    pub(super) fn class(&self, class: &str) -> Option<Arc<ClassFile>> {
        self.library()?.class(&self.entry_of(class)?)
    }
}

/// Names the entry and where it comes from: "cudf.jar (in --jars)".
impl fmt::Display for ClassPathEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.file_name();
        let version = self.artifact().and_then(|artifact| artifact.version.as_ref());
        match version.filter(|version| !name.contains(&version.to_string())) {
            Some(version) => write!(f, "{name} (version {version}, {})", self.provenance),
            None => write!(f, "{name} ({})", self.provenance),
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting { name, .. } => write!(f, "in {name}"),
            Self::Application => f.write_str("the application"),
            Self::SparkHome => f.write_str("in $SPARK_HOME/jars"),
            Self::Environment(variable) => write!(f, "in ${variable}"),
            Self::Manifest(jar) => write!(f, "in the manifest of {jar}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;
    use crate::jvm::{Jar, Packages};

    #[test]
    fn a_jar_that_goes_away_during_the_check_may_have_any_class() {
        let mut zip = ZipWriter::new(tempfile::NamedTempFile::new().unwrap());
        zip.start_file("a/A.class", SimpleFileOptions::default()).unwrap();
        let file = zip.finish().unwrap();
        let entry = || {
            let mut jar = Jar::outline(file.path(), &Packages::default()).unwrap();
            jar.close();
            let library = Arc::new(OpenJar::new(jar).unwrap());
            let content = Content::Read { library, folders: vec![String::new()] };
            let (text, provenance) = ("a.jar".into(), Provenance::SparkHome);
            ClassPathEntry { text, path: None, provenance, content }
        };
        let (early, late) = (entry(), entry());
        assert_eq!([early.supply("a/A"), early.supply("a/B")], [Supply::Yes, Supply::No]);
        drop(file);
        assert_eq!([late.supply("a/A"), late.supply("a/B")], [Supply::UNKNOWN; 2]);
    }
}
