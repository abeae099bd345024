//! Facts about a node, read left to right, that let the matcher skip work.

use super::ast::Node;
use super::char_set::CharSet;
use super::program::{Assertion, Filter, UNBOUNDED};

/// Which code units can come first in a match of a node.
#[derive(Clone, Copy, Default)]
pub struct First {
    pub filter: Filter,
    /// Whether the node may consume nothing, so that the first unit comes from whatever follows it.
    defers: bool,
}

impl First {
    const DEFERRED: Self = Self { filter: Filter::NOTHING, defers: true };

    pub fn of(node: &Node) -> Self {
        let exactly = |filter| Self { filter, defers: false };
        match node {
            Node::Char(character) => exactly(Filter::of(&[(*character, *character)])),
            Node::Set(set) => exactly(Filter::of(set.ranges())),
            Node::Sequence(nodes) => {
                let mut first = Self::DEFERRED;
                for next in nodes.iter().map(Self::of) {
                    first = Self { filter: first.filter.union(next.filter), defers: next.defers };
                    if !first.defers {
                        break;
                    }
                }
                first
            }
            Node::Alternatives(nodes) => nodes.iter().map(Self::of).fold(Self::default(), |all, next| Self {
                filter: all.filter.union(next.filter),
                defers: all.defers || next.defers,
            }),
            Node::Capture(_, body) => Self::of(body),
            Node::Repeat(repeat) => {
                let body = Self::of(&repeat.body);
                Self { defers: body.defers || repeat.min == 0, ..body }
            }
            Node::Look { behind: false, negated: false, body } => {
                Some(Self::of(body)).filter(|body| !body.defers).unwrap_or(Self::DEFERRED)
            }
            Node::Assert(Assertion::InputEnd) => exactly(Filter::ONLY_END),
            Node::Assert(Assertion::LineEnd) => {
                exactly(Filter::of(CharSet::line_terminators().ranges()).union(Filter::ONLY_END))
            }
            Node::Look { .. } | Node::Assert(_) => Self::DEFERRED,
            Node::BackReference { .. } => exactly(Filter::ANYTHING),
        }
    }

    /// The filter for the node together with what follows it.
    pub fn before(self, follow: Filter) -> Filter {
        if self.defers { self.filter.union(follow) } else { self.filter }
    }
}

/// A lower bound on the code units that a node consumes.
pub fn min_length(node: &Node) -> u32 {
    match node {
        Node::Char(_) | Node::Set(_) => 1,
        Node::Sequence(nodes) => nodes.iter().map(min_length).fold(0, u32::saturating_add),
        Node::Alternatives(nodes) => nodes.iter().map(min_length).min().unwrap_or(0),
        Node::Capture(_, body) => min_length(body),
        Node::Repeat(repeat) if repeat.min > 0 => min_length(&repeat.body).saturating_mul(repeat.min),
        Node::Repeat(_) | Node::Look { .. } | Node::Assert(_) | Node::BackReference { .. } => 0,
    }
}

/// Whether the node can match only from the start of the input.
pub fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Assert(Assertion::InputStart) => true,
        Node::Sequence(nodes) => nodes.iter().any(is_anchored),
        Node::Alternatives(nodes) => nodes.iter().all(is_anchored),
        Node::Capture(_, body) | Node::Look { behind: false, negated: false, body } => is_anchored(body),
        Node::Repeat(repeat) => repeat.min > 0 && is_anchored(&repeat.body),
        _ => false,
    }
}

/// An upper bound on the code units that a node consumes, which saturates at [`UNBOUNDED`].
fn max_length(node: &Node) -> u32 {
    let units = |character: u32| if character > 0xFFFF { 2 } else { 1 };
    match node {
        Node::Char(character) => units(*character),
        Node::Set(set) => set.ranges().last().map_or(0, |range| units(range.1)),
        Node::Sequence(nodes) => nodes.iter().map(max_length).fold(0, u32::saturating_add),
        Node::Alternatives(nodes) => nodes.iter().map(max_length).max().unwrap_or(0),
        Node::Capture(_, body) => max_length(body),
        Node::Repeat(repeat) => max_length(&repeat.body).saturating_mul(repeat.max),
        Node::Look { .. } | Node::Assert(_) => 0,
        Node::BackReference { .. } => UNBOUNDED,
    }
}

/// The first run of Latin-1 text that every match contains near its start.
#[derive(Default)]
pub struct RequiredText {
    pub bytes: Vec<u8>,
    /// The most code units of a match that can come before the text.
    pub max_offset: u32,
}

impl RequiredText {
    /// The limit on the text's length and offset. A longer or more distant text would rule out few more start
    /// positions.
    const REACH: u32 = 32;

    pub fn of(node: &Node) -> Self {
        let mut text = Self::default();
        text.extend(node);
        text
    }

    /// Appends the node's required text, and returns whether the following nodes may extend it.
    fn extend(&mut self, node: &Node) -> bool {
        match node {
            &Node::Char(character @ ..=0xFF) => {
                self.bytes.push(character as u8);
                self.bytes.len() < Self::REACH as usize
            }
            Node::Sequence(nodes) => nodes.iter().all(|node| self.extend(node)),
            Node::Capture(_, body) => self.extend(body),
            Node::Look { .. } | Node::Assert(_) => true,
            _ if self.bytes.is_empty() => {
                self.max_offset = self.max_offset.saturating_add(max_length(node));
                self.max_offset <= Self::REACH
            }
            _ => false,
        }
    }
}

/// The set of the unbounded single-character loop that the node begins with.
pub fn leading_run(node: &Node) -> Option<CharSet> {
    match node {
        Node::Sequence(nodes) => leading_run(nodes.first()?),
        Node::Capture(_, body) => leading_run(body),
        Node::Repeat(repeat) if repeat.max == UNBOUNDED => repeat.body.as_set(),
        _ => None,
    }
}
