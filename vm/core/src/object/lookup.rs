//! Works out what a cache may remember about an access to a named property.
//!
//! An answer holds for every object of the same shape. If it depends on the prototypes, they become
//! *watched*: changing the key on any of them then empties the caches that are filed under it.
use super::shape::Pending;
use super::{Attributes, Key, Place, ShapeId};
use crate::heap::{Heap, Kind, Raw, RawObject, flags};
use crate::string::names;

#[derive(Clone, Copy)]
pub enum Load<'h> {
    /// The slot holds the value, or with `is_accessor` an `Accessor`.
    Own { place: Place, is_accessor: bool },
    /// A prototype's value or `Accessor`, or undefined if nothing has the key.
    Inherited(Raw<'h>),
}

#[derive(Clone, Copy)]
pub enum Store<'h> {
    Own(Place),
    Add(Place, ShapeId),
    /// A prototype's `Accessor`.
    Inherited(Raw<'h>),
}

/// Longer chains are searched each time, so that filling a cache stays cheap.
const MAX_CACHED_DEPTH: usize = 64;

impl<'h> RawObject<'h> {
    /// Call this before a cache is given the object's shape.
    pub fn note_cached(self, heap: &Heap) {
        heap.shapes.get_mut(self.shape()).is_cached = true;
    }

    /// Searches this prototype and those above it, and watches them. The outer `None` means that the
    /// result cannot be cached.
    pub fn watch_chain(self, key: Key, heap: &'h Heap) -> Option<Option<(Raw<'h>, Attributes)>> {
        for (depth, holder) in std::iter::successors(Some(self), |it| it.prototype(heap)).enumerate() {
            if depth == MAX_CACHED_DEPTH || holder.exotic_for(key, heap).is_some() {
                return None;
            }
            let found = holder.stored(key, heap);
            if !heap.shapes.get(holder.shape()).is_watched {
                // Stores that were cached for this object would now go unnoticed.
                holder.escape_caches(heap);
                heap.shapes.get_mut(holder.shape()).is_watched = true;
            }
            if found.is_some() {
                return Some(found);
            }
        }
        Some(None)
    }

    fn watch_prototypes(self, key: Key, heap: &'h Heap) -> Option<Option<(Raw<'h>, Attributes)>> {
        self.prototype(heap).map_or(Some(None), |prototype| prototype.watch_chain(key, heap))
    }

    pub fn plan_load(self, key: Key, heap: &'h Heap) -> Option<Load<'h>> {
        if self.exotic_for(key, heap).is_some() {
            return None;
        }
        Some(match self.find_named(key, heap) {
            Some((place, attributes)) => Load::Own { place, is_accessor: attributes.has(Attributes::ACCESSOR) },
            None if key.is_private() => return None,
            None => Load::Inherited(self.watch_prototypes(key, heap)?.map_or(Raw::UNDEFINED, |(stored, _)| stored)),
        })
    }

    /// With `is_definition`, the store creates an own property whatever the prototypes have.
    pub fn plan_store(self, key: Key, is_definition: bool, heap: &'h Heap) -> Option<Store<'h>> {
        // A function's `prototype` also lies behind its `instance` field.
        let is_function_prototype = key == names::prototype && self.kind() <= Kind::ClassConstructor;
        if is_function_prototype || self.exotic_for(key, heap).is_some() {
            return None;
        }
        if let Some((place, attributes)) = self.find_named(key, heap) {
            let is_plain =
                if is_definition { attributes == Attributes::ALL } else { attributes.has(Attributes::WRITABLE) };
            return (is_plain && !heap.shapes.get(self.shape()).is_watched).then_some(Store::Own(place));
        }
        match if is_definition { None } else { self.watch_prototypes(key, heap)? } {
            Some((stored, attributes)) if attributes.has(Attributes::ACCESSOR) => {
                return Some(Store::Inherited(stored));
            }
            Some((_, attributes)) if !attributes.has(Attributes::WRITABLE) => return None,
            _ => {}
        }
        let shape = heap.shapes.get(self.shape());
        let (count, is_ready) = (shape.count as usize, !shape.is_unique && matches!(shape.pending, Pending::Nothing));
        drop(shape);
        (is_ready && count < 128 && !self.has_flag(flags::NOT_EXTENSIBLE | flags::SPARSE))
            .then(|| Store::Add(self.place_of(count, heap), heap.transition(self.shape(), key, Attributes::ALL)))
    }

    /// Carries out a `Store::Add` on an extensible object of the shape that it was planned for.
    #[inline]
    pub fn add_planned(self, place: Place, shape: ShapeId, value: Raw<'h>, heap: &'h Heap) {
        if let Place::Extra(index) = place
            && self.extra_list().is_none_or(|extra| extra.len() <= index)
        {
            self.grow_extra(index + 1, heap);
        }
        self.slot(place).set(value, heap);
        self.set_shape(shape);
    }
}
