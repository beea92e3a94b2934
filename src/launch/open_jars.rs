//! The jars that a run has opened, each of them once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use super::memo::Memo;
use super::{ClassPathEntry, OpenJar};
use crate::catalogue::{COMMON_FOLDERS, Kind, Product};
use crate::jvm::{Jar, JarError, Packages};
use crate::source::{FileId, OnDisk};

type Opened = Result<Arc<OpenJar>, JarError>;

type Listing = Vec<Arc<ClassPathEntry>>;

/// Jars past this many are closed once indexed, to stay under the usual 256 or 1,024
/// descriptors of a process.
const MAX_OPEN_JARS: usize = 128;

/// Every jar is asked for the classes that tell a product.
static TELLTALE_PACKAGES: LazyLock<Packages> = LazyLock::new(|| {
    Packages::of(Product::all().iter().flat_map(|product| &product.classes).map(String::as_str))
});

#[derive(Default)]
pub struct OpenJars {
    /// By the path as it is spelled, which is quicker to hash than its parts.
    by_path: Memo<OsString, Opened>,
    /// The name is part of the key, because some facts about a jar come from it.
    by_identity: Memo<(FileId, Option<OsString>), Opened>,
    /// By `jars` folder and Spark version. Thousands of launches share these entries.
    installations: Memo<(PathBuf, Option<String>), Listing>,
    kept_open: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Named {
    Alone,
    /// Such a jar is unlikely to be read again.
    WithItsFolder,
}

impl OpenJars {
    pub fn open(&self, path: &Path, named: Named) -> Opened {
        self.by_path.get(path.into(), || {
            let (identity, is_folder) = OnDisk(path).id_and_is_folder()?;
            let key = (identity, path.file_name().map(OsString::from));
            self.by_identity.get(key, || {
                let jar = if is_folder {
                    Jar::folder(path, &folders_to_list())
                } else {
                    index(path, named)?
                };
                self.identify(jar, identity, named)
            })
        })
    }

    fn identify(&self, jar: Jar, identity: FileId, named: Named) -> Opened {
        // Of an installation's jars, only Spark's own are usually linked against.
        let is_sparks =
            jar.path().file_name().is_some_and(|name| name.to_string_lossy().starts_with("spark-"));
        let mut library = OpenJar::new(jar)?;
        library.identity = Some(identity);
        let is_bystander = named == Named::WithItsFolder && is_bystander(library.artifact.kind);
        if !is_bystander {
            library.jar.probe();
        }
        if (is_bystander && !is_sparks)
            || self.kept_open.fetch_add(1, Ordering::Relaxed) >= MAX_OPEN_JARS
        {
            library.jar.close();
        }
        Ok(Arc::new(library))
    }

    pub fn of_installation(
        &self,
        folder: &Path,
        spark: Option<String>,
        list: impl FnOnce() -> Listing,
    ) -> Listing {
        self.installations.get((folder.to_owned(), spark), list)
    }
}

fn index(path: &Path, named: Named) -> Result<Jar, JarError> {
    let is_called_bystander = || is_bystander(Kind::of_file_name(&path.to_string_lossy()));
    if named == Named::WithItsFolder && is_called_bystander() {
        Jar::outline(path, &TELLTALE_PACKAGES)
    } else {
        Jar::open(path)
    }
}

fn is_bystander(kind: Kind) -> bool {
    kind == Kind::OTHER || kind.product().comes_with_spark()
}

/// The parts of a class folder that identification and linkage walk.
fn folders_to_list() -> Vec<&'static str> {
    let products = Product::all().iter().filter(|product| product.is_for_gpus());
    let packages = products.flat_map(|product| &product.packages).map(String::as_str);
    packages.chain(COMMON_FOLDERS).chain(["META-INF"]).collect()
}
