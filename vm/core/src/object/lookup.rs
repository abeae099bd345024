//! Decides whether an access to a named property can be cached, and with which handler.
//!
//! A cache handler is valid for every object of the same shape. If it depends on the prototypes, they become *watched*:
//! changing the key on any of them then invalidates the cache entries that depend on that key.
use super::{ExoticBehaviour, NamedProperties, ShapeOps};
use crate::agent::Agent;
use crate::cells::{Attributes, Key, Kind, Pending, RawObject, flags, names};
use crate::code::{Load, Store};
use crate::gc::Raw;
use easy_ext::ext;

/// Longer chains are searched each time, so that filling a cache stays cheap.
const MAX_CACHED_DEPTH: usize = 64;

#[ext(CachePlanning)]
impl<'h> RawObject<'h> {
    /// Marks the object's shape as cached. Call this before storing the shape in a cache.
    pub fn note_cached(self, agent: &Agent) {
        agent.shapes.get_mut(self.shape()).is_cached = true;
    }

    /// Searches this prototype and those above it, and watches them. The outer `None` means that the
    /// result cannot be cached.
    pub fn watch_chain(self, key: Key, agent: &'h Agent) -> Option<Option<(Raw<'h>, Attributes)>> {
        for (depth, holder) in std::iter::successors(Some(self), |it| it.prototype(agent)).enumerate() {
            if depth == MAX_CACHED_DEPTH || holder.exotic_for(key, agent).is_some() {
                return None;
            }
            let found = holder.stored(key, agent);
            if !agent.shapes.get(holder.shape()).is_watched {
                // Stores that are already cached for this object would not invalidate anything, so drop them.
                holder.make_uncached_dictionary(agent);
                agent.shapes.get_mut(holder.shape()).is_watched = true;
            }
            if let Some((stored, _)) = found {
                // Methods stay cached however often they are replaced.
                let is_volatile = !stored.is_object() && agent.caches.is_volatile(holder.shape(), key.atom_unchecked());
                return (!is_volatile).then_some(found);
            }
        }
        Some(None)
    }

    pub fn plan_load(self, key: Key, agent: &'h Agent) -> Option<Load<'h>> {
        if self.exotic_for(key, agent).is_some() {
            return None;
        }
        Some(match self.find_named(key, agent) {
            Some((place, attributes)) => Load::Own { place, is_accessor: attributes.has(Attributes::ACCESSOR) },
            None if key.is_private() => return None,
            None => Load::Inherited(self.watch_prototypes(key, agent)?.map_or(Raw::UNDEFINED, |(stored, _)| stored)),
        })
    }

    /// With `is_definition`, the store creates an own property whatever the prototypes have.
    pub fn plan_store(self, key: Key, is_definition: bool, agent: &'h Agent) -> Option<Store<'h>> {
        // Do not cache a store to a function's `prototype`, which must also clear the cached instance header.
        let is_function_prototype = key == names::prototype && self.kind() <= Kind::ClassConstructor;
        if is_function_prototype || self.exotic_for(key, agent).is_some() {
            return None;
        }
        if let Some((place, attributes)) = self.find_named(key, agent) {
            let is_plain =
                if is_definition { attributes == Attributes::ALL } else { attributes.has(Attributes::WRITABLE) };
            return (is_plain && !agent.shapes.get(self.shape()).is_watched).then_some(Store::Own(place));
        }
        match if is_definition { None } else { self.watch_prototypes(key, agent)? } {
            Some((stored, attributes)) if attributes.has(Attributes::ACCESSOR) => {
                return Some(Store::Inherited(stored));
            }
            Some((_, attributes)) if !attributes.has(Attributes::WRITABLE) => return None,
            _ => {}
        }
        let shape = agent.shapes.get(self.shape());
        let (count, is_ready) =
            (shape.count as usize, !shape.is_dictionary && matches!(shape.pending, Pending::Nothing));
        drop(shape);
        (is_ready && count < 128 && !self.has_flag(flags::NOT_EXTENSIBLE | flags::SPARSE)).then(|| {
            Store::Add(self.place_of(count, agent), self.shape_after(self.shape(), key, Attributes::ALL, agent))
        })
    }
}

#[ext]
impl<'h> RawObject<'h> {
    fn watch_prototypes(self, key: Key, agent: &'h Agent) -> Option<Option<(Raw<'h>, Attributes)>> {
        self.prototype(agent).map_or(Some(None), |prototype| prototype.watch_chain(key, agent))
    }
}
