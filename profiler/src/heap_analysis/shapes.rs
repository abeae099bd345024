//! Plain objects are grouped by the lists of properties that are common among them, such as `{x, y}`.

use crate::model::heap_graph::{Edge, HeapGraph, Name, NodeIndex, NodeKind};
use hashbrown::{DefaultHashBuilder, HashMap};
use std::hash::BuildHasher;

/// These are DevTools' limits, so that both name the same groups.
const MAX_NAME_LENGTH: usize = 120;
const MIN_OBJECTS: usize = 2;
const MAX_SHAPES: usize = 1000;

const MAX_REMEMBERED_LISTS: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub name: String,
    properties: Vec<String>,
}

pub(super) fn is_plain_object(graph: &HeapGraph, node: NodeIndex) -> bool {
    graph.kind(node) == NodeKind::Object && graph.name(node) == "Object"
}

fn properties(graph: &HeapGraph, node: NodeIndex) -> impl Iterator<Item = Name> {
    graph.edges(node).filter_map(|(edge, _)| if let Edge::Property(name) = edge { Some(name) } else { None })
}

/// Writes the name of an object's shape to `name`, and the properties that fit in that name to `listed`.
fn describe<'g>(graph: &'g HeapGraph, node: NodeIndex, name: &mut String, listed: &mut Vec<&'g str>) {
    name.clear();
    listed.clear();
    name.push('{');
    for property in properties(graph, node).map(|name| graph.string(name)).filter(|&name| name != "__proto__") {
        let needs_quotes = !property.starts_with("<symbol ") && property.contains([',', '\'', '"', '{', '}']);
        let quoted = needs_quotes.then(|| serde_json::Value::from(property).to_string());
        let written = quoted.as_deref().unwrap_or(property);
        if !listed.is_empty() {
            if name.encode_utf16().count() + written.encode_utf16().count() > MAX_NAME_LENGTH {
                break;
            }
            name.push_str(", ");
        }
        name.push_str(written);
        listed.push(property);
    }
    name.push('}');
}

/// The shapes that enough plain objects have, commonest first.
pub(super) fn common_shapes(graph: &HeapGraph) -> Vec<Shape> {
    // Shapes are counted by the hashes of their names, to save memory: a heap of dictionaries has one name for each
    // object.
    let hasher = DefaultHashBuilder::default();
    let mut tallies = HashMap::<u64, (u32, NodeIndex)>::new();
    let (mut name, mut listed, mut objects) = (String::new(), Vec::new(), 0usize);
    for node in graph.nodes().filter(|&node| is_plain_object(graph, node)) {
        objects += 1;
        describe(graph, node, &mut name, &mut listed);
        if !listed.is_empty() {
            tallies.entry(hasher.hash_one(&name)).or_insert((0, node)).0 += 1;
        }
    }
    let enough = MIN_OBJECTS.max(objects.div_ceil(MAX_SHAPES));
    let mut common: Vec<_> = tallies.into_values().filter(|&(count, _)| count as usize >= enough).collect();
    common.sort_unstable_by_key(|&(count, first)| (std::cmp::Reverse(count), first));
    let shapes = common.into_iter().map(|(_, first)| {
        describe(graph, first, &mut name, &mut listed);
        Shape { name: name.clone(), properties: listed.iter().map(|&property| property.into()).collect() }
    });
    shapes.collect()
}

/// Finds the largest shape whose properties an object has. Among equally large shapes, the most common wins.
pub(super) struct ShapeMatcher<'a> {
    graph: &'a HeapGraph,
    shapes: &'a [Shape],
    shapes_with: HashMap<&'a str, Vec<usize>>,
    remembered: HashMap<Vec<u32>, Option<usize>>,
    list: Vec<u32>,
}

impl<'a> ShapeMatcher<'a> {
    pub fn new(graph: &'a HeapGraph, shapes: &'a [Shape]) -> Self {
        let mut shapes_with = HashMap::<_, Vec<_>>::new();
        for (index, shape) in shapes.iter().enumerate() {
            for property in &shape.properties {
                shapes_with.entry(property.as_str()).or_default().push(index);
            }
        }
        ShapeMatcher { graph, shapes, shapes_with, remembered: HashMap::new(), list: Vec::new() }
    }

    pub fn shape_of(&mut self, node: NodeIndex) -> Option<usize> {
        let is_in_a_shape = |name: &Name| self.shapes_with.contains_key(self.graph.string(*name));
        self.list.clear();
        self.list.extend(properties(self.graph, node).filter(is_in_a_shape).map(|name| name.0));
        if let Some(&known) = self.remembered.get(&self.list) {
            return known;
        }
        let mut names: Vec<_> = self.list.iter().map(|&name| self.graph.string(Name(name))).collect();
        names.sort_unstable();
        let mut present = vec![0; self.shapes.len()];
        // Redaction can give several properties the same name, so each name is matched as often as it occurs.
        for had in names.chunk_by(PartialEq::eq) {
            for wanted in self.shapes_with[had[0]].chunk_by(PartialEq::eq) {
                present[wanted[0]] += wanted.len().min(had.len());
            }
        }
        let whole = (0..self.shapes.len()).filter(|&shape| present[shape] == self.shapes[shape].properties.len());
        let best = whole.min_by_key(|&shape| std::cmp::Reverse(present[shape]));
        if self.remembered.len() < MAX_REMEMBERED_LISTS {
            self.remembered.insert(self.list.clone(), best);
        }
        best
    }
}
