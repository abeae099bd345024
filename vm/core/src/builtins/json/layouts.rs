//! The sequences of keys that a JSON text has shown so far. Most objects repeat an earlier one, so
//! their keys need only be compared with the earlier spelling, and their shape is known at once.
use crate::agent::Agent;
use crate::builtins::object;
use crate::cells::{Attributes, Key, Kind, ObjectHeader};
use crate::object::{InitialShapes, Instantiating};
use hashbrown::HashMap;
use std::ops::Range;

/// An object with more keys is taken for a dictionary.
const MAX_KEYS: usize = 64;
const MAX_LAYOUTS: usize = 1 << 13;

/// Some distinct names in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout(u16);

impl Layout {
    pub const EMPTY: Layout = Layout(0);
}

struct Node<'h> {
    parent: Layout,
    key: Key<'h>,
    /// Where the key stands in the text, with its quotes.
    spelling: Range<usize>,
    /// What came next the last time, and what the last object under this key began with.
    successors: [Layout; 2],
    header: Option<ObjectHeader<'h>>,
}

pub struct Layouts<'h> {
    nodes: Vec<Node<'h>>,
    extensions: HashMap<(Layout, Key<'h>), Layout>,
}

/// An object's place in the text: the keys that it has so far, and those of the object around it.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub layout: Layout,
    pub outer: Layout,
}

impl<'h> Layouts<'h> {
    pub fn new() -> Self {
        let mut layouts = Layouts { nodes: Vec::with_capacity(16), extensions: HashMap::new() };
        layouts.add(Layout::EMPTY, 0u32.into(), 0..0);
        layouts
    }

    fn add(&mut self, parent: Layout, key: Key<'h>, spelling: Range<usize>) -> Layout {
        self.nodes.push(Node { parent, key, spelling, successors: [Layout::EMPTY; 2], header: None });
        Layout(self.nodes.len() as u16 - 1)
    }

    #[inline]
    fn node(&self, layout: Layout) -> &Node<'h> {
        &self.nodes[usize::from(layout.0)]
    }

    #[inline]
    fn successor(&mut self, cursor: Cursor) -> &mut Layout {
        let is_first = cursor.layout == Layout::EMPTY;
        let before = if is_first { cursor.outer } else { cursor.layout };
        &mut self.nodes[usize::from(before.0)].successors[usize::from(is_first)]
    }

    /// The layout after the next key, and that key's spelling, if things go as they did the last time.
    #[inline]
    pub fn predict(&mut self, cursor: Cursor) -> Option<(Layout, Range<usize>)> {
        let next = *self.successor(cursor);
        (next != Layout::EMPTY).then(|| (next, self.node(next).spelling.clone()))
    }

    /// The keys, from the last to the first.
    fn keys_backwards(&self, layout: Layout) -> impl Iterator<Item = Key<'h>> {
        let chain = std::iter::successors(Some(layout), |&layout| Some(self.node(layout).parent));
        chain.take_while(|&layout| layout != Layout::EMPTY).map(|layout| self.node(layout).key)
    }

    /// `None` if the object cannot have a layout any more.
    pub fn extend(&mut self, cursor: Cursor, key: Key<'h>, spelling: Range<usize>) -> Option<Layout> {
        let next = match self.extensions.get(&(cursor.layout, key)) {
            Some(&known) => known,
            None if key.index().is_some() || self.nodes.len() == MAX_LAYOUTS => return None,
            None if self.keys_backwards(cursor.layout).zip(1..).any(|(it, count)| it == key || count == MAX_KEYS) => {
                return None;
            }
            None => {
                let added = self.add(cursor.layout, key, spelling);
                self.extensions.insert((cursor.layout, key), added);
                added
            }
        };
        *self.successor(cursor) = next;
        Some(next)
    }

    #[inline]
    pub fn header(&mut self, layout: Layout, agent: &'h Agent) -> ObjectHeader<'h> {
        self.node(layout).header.unwrap_or_else(|| {
            let keys: Vec<_> = self.keys_backwards(layout).map(|key| (key, Attributes::ALL)).collect();
            let prototype = Some(agent.intrinsic(&object::PROTOTYPE));
            let header = agent.header_with_keys(prototype, Kind::PlainObject, keys.into_iter().rev());
            *self.nodes[usize::from(layout.0)].header.insert(header)
        })
    }
}
