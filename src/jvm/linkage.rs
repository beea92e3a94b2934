//! What one jar uses from a package, and whether a class has a member (JVMS 5.4.3).

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::io;
use std::sync::Arc;

use memchr::memmem;

use super::class_file::{RawReference, references};
use super::{ClassFile, Jar, Member, Reference};

#[derive(Debug, Clone)]
pub struct Use {
    pub target: Reference,
    /// The first class that makes the reference.
    pub caller: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Found,
    Missing,
    Unknown,
}

/// Members of the JDK's commonest supertypes. Any other JDK supertype leaves a member unknown.
const JDK_MEMBERS: &[(&str, &[&str])] = &[
    (
        "java/lang/Object",
        &[
            "clone",
            "equals",
            "finalize",
            "getClass",
            "hashCode",
            "notify",
            "notifyAll",
            "toString",
            "wait",
        ],
    ),
    ("java/lang/AutoCloseable", &["close"]),
    ("java/io/Closeable", &["close"]),
    ("java/io/Serializable", &[]),
    ("java/lang/Cloneable", &[]),
    ("java/lang/Comparable", &["compareTo"]),
    (
        "java/lang/Enum",
        &[
            "compareTo",
            "describeConstable",
            "equals",
            "getClass",
            "getDeclaringClass",
            "hashCode",
            "name",
            "ordinal",
            "toString",
            "valueOf",
        ],
    ),
];

/// Each distinct reference into `package` from the class `entries` of a jar, in a stable order,
/// and the first entry that could not be read.
pub fn uses_of_package<'a>(
    jar: &Jar,
    entries: impl Iterator<Item = &'a str>,
    package: &str,
) -> (Vec<Use>, Option<(String, io::Error)>) {
    let mentions = memmem::Finder::new(package);
    // Nearly every reference repeats an earlier one. Their 64-bit hashes fit the CPU's cache, as their
    // texts do not, and a collision could only leave one unchecked.
    let (mut seen, hasher) = (hashbrown::HashSet::new(), hashbrown::DefaultHashBuilder::default());
    let (mut uses, mut unread) = (Vec::new(), None);
    for entry in entries {
        let record = |(class, member): RawReference| {
            if seen.insert(hasher.hash_one((class, member))) {
                let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
                let member = member.map(|[name, descriptor]| Member {
                    name: text(name),
                    descriptor: text(descriptor),
                });
                let caller = entry.trim_end_matches(".class").to_owned();
                uses.push(Use { target: Reference { class: text(class), member }, caller });
            }
        };
        let read = jar.read(entry).and_then(|bytes| match mentions.find(&bytes) {
            Some(_) => references(&bytes, package, record),
            None => Ok(()),
        });
        if let Err(error) = read {
            unread.get_or_insert((entry.to_owned(), error));
        }
    }
    uses.sort_by(|a, b| a.target.cmp(&b.target));
    (uses, unread)
}

/// The classes that these entries of a jar refer to.
pub fn referred_classes<'a>(jar: &Jar, entries: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut classes = hashbrown::HashSet::<Vec<u8>>::new();
    for bytes in entries.filter_map(|entry| jar.read(entry).ok()) {
        references(&bytes, "", |(class, _)| _ = classes.get_or_insert_with(class, <[u8]>::to_vec))
            .ok();
    }
    let mut classes: Vec<_> =
        classes.into_iter().filter_map(|class| String::from_utf8(class).ok()).collect();
    classes.sort_unstable();
    classes
}

/// Looks for a member in a class and its supertypes, which `load` supplies when it can.
pub fn has_member(
    class: &Arc<ClassFile>,
    member: &Member,
    mut load: impl FnMut(&str) -> Option<Arc<ClassFile>>,
) -> Resolution {
    let mut pending = vec![class.clone()];
    let mut seen = HashSet::new();
    let mut answer = Resolution::Missing;
    while let Some(class) = pending.pop() {
        if class.members.contains(member) {
            return Resolution::Found;
        }
        if member.name == "<init>" {
            break;
        }
        for name in class.supertypes.iter().filter(|name| seen.insert((*name).clone())) {
            match JDK_MEMBERS.iter().find(|(class, _)| class == name) {
                Some((_, names)) if names.contains(&member.name.as_str()) => {
                    return Resolution::Found;
                }
                Some(_) => {}
                None => match load(name) {
                    Some(supertype) => pending.push(supertype),
                    None => answer = Resolution::Unknown,
                },
            }
        }
    }
    answer
}
