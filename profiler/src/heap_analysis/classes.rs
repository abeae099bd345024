//! Groups nodes into the classes that DevTools shows.

use super::shapes::{Shape, ShapeMatcher, is_plain_object};
use crate::model::IndexSet;
use crate::model::heap_graph::{HeapGraph, Location, NODE_KINDS, NodeIndex, NodeKind};
use hashbrown::HashMap;
use std::borrow::Cow;

/// The class name that DevTools gives a node.
pub(super) fn class_name(kind: NodeKind, name: &str) -> Cow<'_, str> {
    match kind {
        NodeKind::Object | NodeKind::Native => {
            // Chrome names an element with its attributes, which are not part of its class.
            let tag = name.strip_prefix("Detached ").unwrap_or(name);
            match tag.find(' ').filter(|_| tag.starts_with('<')) {
                Some(space) => format!("{}>", &name[..name.len() - tag.len() + space]).into(),
                None => name.into(),
            }
        }
        NodeKind::Hidden => "(system)".into(),
        NodeKind::Code => "(compiled code)".into(),
        NodeKind::Closure => "Function".into(),
        NodeKind::RegExp => "RegExp".into(),
        _ => format!("({})", NODE_KINDS[kind as usize].1).into(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClassIndex(pub u32);

/// Every node's class. Objects of the same name are in different classes if their constructors are in different places.
#[derive(Debug)]
pub(super) struct Classes {
    keys: IndexSet<(String, Option<Location>)>,
    of_node: Vec<ClassIndex>,
}

impl Classes {
    pub fn of(graph: &HeapGraph, shapes: &[Shape]) -> Self {
        let mut keys = IndexSet::default();
        let mut known = HashMap::new();
        let mut matcher = ShapeMatcher::new(graph, shapes);
        let of_node = graph.nodes().map(|node| {
            let kind = graph.kind(node);
            let name = matches!(kind, NodeKind::Object | NodeKind::Native).then(|| graph.name_index(node));
            let shape = if is_plain_object(graph, node) { matcher.shape_of(node) } else { None };
            *known.entry((kind, name, shape)).or_insert_with(|| {
                let location = name.and_then(|name| graph.name_locations.get(&name)).copied();
                let name =
                    shape.map_or_else(|| class_name(kind, graph.name(node)), |at| shapes[at].name.as_str().into());
                ClassIndex(keys.insert_full((name.into_owned(), location)).0 as u32)
            })
        });
        let of_node = of_node.collect();
        Classes { keys, of_node }
    }

    pub fn count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn class(&self, node: NodeIndex) -> ClassIndex {
        self.of_node[node.index()]
    }

    pub fn name(&self, class: ClassIndex) -> &str {
        &self.keys[class.0 as usize].0
    }

    pub fn name_of(&self, node: NodeIndex) -> &str {
        self.name(self.class(node))
    }
}
