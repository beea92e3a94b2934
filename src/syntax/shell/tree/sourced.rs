//! Parses a file once, however many scripts of a folder source it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::code::{Code, Patch};
use super::parser::{Script, parse};
use crate::source::{SourceFile, Span};

/// These bound the memory that is held.
const KEPT: usize = 16;
const KEPT_BYTES: usize = 128 << 10;

thread_local! {
    /// The latest first. A tree cannot be shared between threads.
    static RECENT: RefCell<VecDeque<Rc<Parsed>>> = RefCell::default();
}

pub struct Parsed {
    /// The one that the script points into. It has the same content as the one that was given.
    pub file: Arc<SourceFile>,
    pub script: Script,
    /// A caller has searched it for mistakes and found none.
    pub is_sound: Cell<bool>,
}

pub fn parse_sourced(file: &Arc<SourceFile>, patches: &[Patch]) -> Rc<Parsed> {
    let whole = Span::whole(file);
    let parsed = || {
        let script = parse(&Code::from_file(file, whole.range.clone(), patches));
        Rc::new(Parsed { file: file.clone(), script, is_sound: Cell::new(false) })
    };
    if whole.range.len() > KEPT_BYTES || patches.iter().any(|patch| patch.span.same_file(&whole)) {
        return parsed();
    }
    let is_same = |other: &SourceFile| {
        (other.name(), other.path(), other.bytes()) == (file.name(), file.path(), file.bytes())
    };
    RECENT.with_borrow_mut(|recent| {
        let at = recent.iter().position(|other| is_same(&other.file));
        let entry = at.and_then(|at| recent.remove(at)).unwrap_or_else(parsed);
        recent.truncate(KEPT - 1);
        recent.push_front(entry.clone());
        entry
    })
}
