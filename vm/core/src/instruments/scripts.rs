//! What ties a script to its VM: an id, a source map, and the recorders that want to hear when its code dies.
use super::Tally;
use crate::heap::Heap;
use crate::interpreter::CodeData;
use crate::runtime::Script;
use pellucid_lang::span::Location;
use pellucid_profiler::SourceMaps;
use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::path::Path;
use std::rc::{Rc, Weak};

type MapReader = dyn Fn(&Path) -> io::Result<Vec<u8>>;
type ScriptListener = Box<dyn FnMut(u32, &str, &str)>;

/// What the scripts of one VM share. Code reaches it while it is being dropped, when the heap cannot be used.
#[derive(Default)]
pub struct Scripts {
    count: Cell<u32>,
    /// Source maps are followed only once the host has said how to read them.
    pub map_reader: RefCell<Option<Rc<MapReader>>>,
    pub listeners: RefCell<Vec<ScriptListener>>,
    tallies: RefCell<Vec<Weak<RefCell<dyn Tally>>>>,
}

impl Scripts {
    fn next_id(&self) -> u32 {
        self.count.update(|count| count.saturating_add(1));
        self.count.get()
    }

    fn announce(&self, script: &Script) {
        let mut listeners = self.listeners.borrow_mut();
        if listeners.is_empty() || script.is_generated() {
            return;
        }
        let mut tell =
            |id, url: &str, source: &str| listeners.iter_mut().for_each(|listener| listener(id, url, source));
        match script.source_map() {
            Some(map) => map.originals().for_each(|(url, source)| tell(self.next_id(), url, source)),
            None => tell(script.registration.id(), &script.url, &script.source),
        }
    }

    /// Hands `tally` each function that dies, for as long as the tally lives.
    pub fn subscribe(&self, tally: &Rc<RefCell<impl Tally + 'static>>) {
        let mut tallies = self.tallies.borrow_mut();
        tallies.retain(|tally| tally.strong_count() > 0);
        tallies.push(Rc::downgrade(&(tally.clone() as Rc<RefCell<dyn Tally>>)));
    }
}

/// Filled in when a script is first compiled.
#[derive(Default)]
pub struct Registration {
    scripts: OnceCell<Rc<Scripts>>,
    id: Cell<u32>,
    has_coverage: Cell<bool>,
    source_map: OnceCell<Option<Box<SourceMaps>>>,
}

impl Registration {
    pub fn id(&self) -> u32 {
        self.id.get()
    }

    /// Whether all of its statements count how often they run.
    pub fn has_coverage(&self) -> bool {
        self.has_coverage.get()
    }
}

impl Script {
    pub fn register(&self, heap: &Heap) {
        if self.registration.scripts.get().is_none() {
            let scripts = self.registration.scripts.get_or_init(|| heap.local::<Scripts>());
            self.registration.id.set(scripts.next_id());
            self.registration.has_coverage.set(heap.compiles_coverage.get() && !self.is_generated());
            scripts.announce(self);
        }
        // Or the first sample would load it, and the next be charged for that.
        if heap.is_sampled.get() {
            self.source_map();
        }
    }

    /// Whether a script made this source, so that it has no file.
    fn is_generated(&self) -> bool {
        Script::is_generated_url(&self.url)
    }

    pub fn is_generated_url(url: &str) -> bool {
        matches!(url, "<eval>" | "<function>")
    }

    /// Loaded when first needed. A map that is missing or broken is like none.
    pub fn source_map(&self) -> Option<&SourceMaps> {
        let load = || {
            let read = self.registration.scripts.get()?.map_reader.borrow().clone().filter(|_| !self.is_generated())?;
            let mut maps = SourceMaps::default();
            maps.register(&self.url, &self.source, |path| read(path)).ok()?.then(|| Box::new(maps))
        };
        self.registration.source_map.get_or_init(load).as_deref()
    }

    /// The file and the place that a place in this script was made from.
    pub fn original_place(&self, place: Location) -> (&str, Location) {
        let original = self.source_map().and_then(|map| map.position(&self.url, place.line, place.column));
        original.map_or((&self.url, place), |at| (at.url, Location { line: at.line, column: at.column }))
    }
}

impl Drop for CodeData {
    fn drop(&mut self) {
        if let Some(scripts) = self.script.registration.scripts.get() {
            scripts.tallies.borrow().iter().filter_map(Weak::upgrade).for_each(|tally| tally.borrow_mut().add(self));
        }
    }
}
