//! The sequences of keys seen so far in a JSON text. Most objects repeat an earlier sequence, so their keys need only
//! be compared with the earlier text, and their shape is already known.
use crate::agent::Agent;
use crate::builtins::object;
use crate::cells::{Attributes, Key, Kind, ObjectHeader};
use crate::object::{InitialShapes, Instantiating};
use hashbrown::HashMap;
use std::ops::Range;

/// An object with more keys than this is parsed as a dictionary.
const MAX_KEYS: usize = 64;
const MAX_LAYOUTS: usize = 1 << 13;

/// Identifies a sequence of distinct keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout(u16);

impl Layout {
    pub const EMPTY: Layout = Layout(0);
}

struct Node<'h> {
    parent: Layout,
    key: Key<'h>,
    /// The key's range in the text, with its quotes.
    spelling: Range<usize>,
    /// Predictions: the layout that followed this one last time, and the first layout of the last object under this
    /// key.
    successors: [Layout; 2],
    header: Option<ObjectHeader<'h>>,
}

pub struct Layouts<'h> {
    nodes: Vec<Node<'h>>,
    extensions: HashMap<(Layout, Key<'h>), Layout>,
}

/// The parser's position in an object: the layout of its keys so far, and that of the enclosing object.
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

    /// Predicts the layout after the next key, and that key's range in the text, from what followed last time.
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

    /// The layout with one more key, or `None` if the key is an index or a duplicate, or a limit is reached.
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
