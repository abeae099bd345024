//! A parsed pattern. Flags and modifiers are already applied to each node.

use super::char_set::CharSet;
use super::program::{Assertion, GroupIndex, GroupName, Reference};
use std::ops::Range;

pub struct Pattern {
    pub root: Node,
    /// The number of captures, including the whole match.
    pub capture_count: u32,
    pub names: Vec<GroupName>,
    pub has_references: bool,
}

pub enum Node {
    /// A code point. In Unicode mode it is never a surrogate, because that could match half of a pair.
    Char(u32),
    Set(CharSet),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture(GroupIndex, Box<Node>),
    Repeat(Box<Repeat>),
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    Assert(Assertion),
    BackReference {
        target: Reference,
        ignore_case: bool,
    },
}

pub struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside the body, which each iteration resets.
    pub groups: Range<u32>,
}

impl Node {
    pub fn sequence(mut nodes: Vec<Node>) -> Self {
        if nodes.len() == 1 { nodes.remove(0) } else { Self::Sequence(nodes) }
    }

    /// Alternatives that each match one character become a set, which needs no backtracking.
    pub fn alternatives(mut nodes: Vec<Node>) -> Self {
        if nodes.len() == 1 {
            return nodes.remove(0);
        }
        match nodes.iter().map(Self::as_set).collect::<Option<Vec<_>>>() {
            Some(sets) => Self::Set(CharSet::new(sets.iter().flat_map(CharSet::ranges).copied().collect())),
            None => Self::Alternatives(nodes),
        }
    }

    /// What the node matches, if that is always one character.
    pub fn as_set(&self) -> Option<CharSet> {
        match self {
            Self::Char(character) => Some(CharSet::single(*character)),
            Self::Set(set) => Some(set.clone()),
            _ => None,
        }
    }
}
