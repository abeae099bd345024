//! Finding the shape and the header for a new object, and turning an object into a dictionary.
use super::{Instantiating, NamedProperties};
use crate::agent::Agent;
use crate::cells::{Attributes, Blueprint, Key, Kind, Object, ObjectHeader, Origin, RawObject, ShapeId, flags};
use crate::realm::Intrinsic;
use easy_ext::ext;

#[ext(InitialShapes)]
impl Agent {
    pub fn empty_shape<'h>(&'h self, prototype: Option<RawObject<'h>>, kind: Kind, origin: Origin) -> ShapeId {
        self.shapes.known_empty(prototype, kind, origin).unwrap_or_else(|| {
            prototype.into_iter().for_each(|prototype| prototype.make_dictionary(self));
            self.shapes.add_empty(prototype, kind, origin, self)
        })
    }

    /// The header for new objects that have room for this many properties in their own cell.
    pub fn sized_header<'h>(&'h self, prototype: Option<RawObject<'h>>, kind: Kind, slots: usize) -> ObjectHeader<'h> {
        self.shapes.header(self.empty_shape(prototype, kind, Origin::Sized(slots.min(128) as u8)))
    }

    /// The header for an object that `new` makes, and whether slack tracking has finished for its shape.
    pub fn constructed_header<'h>(&'h self, prototype: RawObject<'h>, expected_keys: u16) -> (ObjectHeader<'h>, bool) {
        let id = self.empty_shape(Some(prototype), Kind::PlainObject, Origin::Constructed);
        let is_final = self.shapes.count_construction(id, expected_keys);
        (self.shapes.header(id), is_final)
    }

    /// The header of objects that start with these keys, all in inline slots.
    pub fn header_with_keys<'h, 'k>(
        &'h self,
        prototype: Option<RawObject<'h>>,
        kind: Kind,
        keys: impl ExactSizeIterator<Item = (Key<'k>, Attributes)>,
    ) -> ObjectHeader<'h> {
        assert!(keys.len() <= 128);
        let empty = self.sized_header(prototype, kind, keys.len()).shape();
        self.shapes.header(keys.fold(empty, |shape, (key, flags)| self.shapes.transition(shape, key, flags, self)))
    }
}

#[ext(ShapeOps)]
impl<'h> RawObject<'h> {
    /// The prototype in the object's shape. This does not run a proxy's trap.
    #[inline]
    pub fn prototype(self, agent: &'h Agent) -> Option<RawObject<'h>> {
        agent.shapes.prototypes.get(self.shape().0).cast()
    }

    #[inline]
    pub fn has_dictionary_shape(self, agent: &Agent) -> bool {
        agent.shapes.get(self.shape()).is_dictionary
    }

    pub fn make_dictionary(self, agent: &'h Agent) {
        if self.has_dictionary_shape(agent) {
            return;
        }
        self.materialize(agent);
        let before = agent.external_bytes();
        self.set_shape(agent.shapes.add_dictionary(self.shape(), agent), &agent.shapes);
        agent.observe_entry(self.raw(), self.shape().0, agent.external_bytes() - before);
    }

    /// `Shapes::transition`, for this object. A new shape counts with its first object, until either of them dies.
    #[inline]
    pub fn shape_after(self, from: ShapeId, key: Key, attributes: Attributes, agent: &'h Agent) -> ShapeId {
        let (before, next) = (agent.external_bytes(), agent.shapes.transition(from, key, attributes, agent));
        if agent.external_bytes() != before {
            agent.observe_entry(self.raw(), next.0, agent.external_bytes() - before);
        }
        next
    }

    /// Gives the object a dictionary shape that no cache holds, so that it can be changed in place.
    pub fn make_uncached_dictionary(self, agent: &'h Agent) {
        self.make_dictionary(agent);
        if agent.shapes.get(self.shape()).is_cached {
            agent.caches.forget_keys(self.shape(), agent);
            agent.shapes.renumber(self, agent);
        }
    }
}

impl<'h> Blueprint<'h> for ObjectHeader<'h> {
    type Context = Agent;

    #[inline(always)]
    fn header(self, _: Kind, _: &Agent) -> Self {
        self
    }
}

impl<'h> Blueprint<'h> for Option<RawObject<'h>> {
    type Context = Agent;

    fn header(self, kind: Kind, agent: &'h Agent) -> ObjectHeader<'h> {
        let header = agent.sized_header(self, kind, kind.usual_inline_slots().into());
        let is_unusual = kind == Kind::ArrayObject
            && !self.is_some_and(|it| agent.is_intrinsic(it, Intrinsic::ArrayPrototype.builtin()));
        header.with_flags(if is_unusual { flags::SLOW_ELEMENT_ADD } else { 0 })
    }
}

impl<'h> Blueprint<'h> for RawObject<'h> {
    type Context = Agent;

    fn header(self, kind: Kind, agent: &'h Agent) -> ObjectHeader<'h> {
        Some(self).header(kind, agent)
    }
}

impl<'h> Blueprint<'h> for &Object {
    type Context = Agent;

    fn header(self, kind: Kind, agent: &'h Agent) -> ObjectHeader<'h> {
        Some(self.raw(agent)).header(kind, agent)
    }
}
