//! Ordinary storage of properties. Nothing here runs a script or checks attributes.
use super::property_table::PropertyTable;
use super::shape::Pending;
use super::{Attributes, Key};
use crate::heap::{AnyCell, EXTRA_FIRST_SLOT, EXTRA_HASH, Field, Heap, Kind, List, Raw, RawObject, flags};
use crate::runtime::{Builtin, Js};
use crate::string::names;

/// An object with more keys than this is taken for a dictionary, unless others have had them too.
const MAX_SHARED_KEYS: u32 = 128;
/// The same, for keys that the script computed.
pub const MAX_SHARED_COMPUTED_KEYS: u32 = 24;

/// Where a property's value lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A word of the object's own cell.
    Inline(usize),
    /// An item of its `extra` list.
    Extra(usize),
}

impl<'h> RawObject<'h> {
    #[inline]
    pub(super) fn place_of(self, position: usize, heap: &Heap) -> Place {
        self.place_within(position, heap.shapes.inline_slots(self.shape()))
    }

    #[inline(always)]
    pub(super) fn place_within(self, position: usize, inline_slots: usize) -> Place {
        match position.checked_sub(inline_slots) {
            Some(beyond) => Place::Extra(EXTRA_FIRST_SLOT + beyond),
            None => Place::Inline(self.kind().first_inline_word() + position),
        }
    }

    #[inline(always)]
    pub fn slot(self, place: Place) -> Field<'h> {
        match place {
            Place::Inline(word) => self.inline_slot(word),
            Place::Extra(index) => self.extra_list().and_then(|extra| extra.field(index)).expect("the slot exists"),
        }
    }

    /// The n-th property of an object made from a `Template` or `header_with_keys`.
    #[inline]
    pub fn fixed_slot(self, position: usize) -> Field<'h> {
        self.inline_slot(self.kind().first_inline_word() + position)
    }

    /// Makes the properties that were left until they are needed.
    #[inline]
    pub fn materialize(self, heap: &'h Heap) {
        let pending = heap.shapes.get(self.shape()).pending;
        match pending {
            Pending::Nothing => {}
            Pending::Function => self.materialize_function(heap),
            Pending::Builtin(builtin) => {
                heap.shapes.get_mut(self.shape()).pending = Pending::Nothing;
                builtin.install(self, heap);
            }
        }
    }

    /// The built-in whose rows this object is still to get.
    pub fn pending_builtin(self, heap: &Heap) -> Option<&'static Builtin> {
        if let Pending::Builtin(builtin) = heap.shapes.get(self.shape()).pending { Some(builtin) } else { None }
    }

    /// Has a built-in's rows installed on this new object when it is first looked at.
    pub fn install_later(self, builtin: &'static Builtin, heap: &'h Heap) {
        self.make_unique(heap);
        heap.shapes.get_mut(self.shape()).pending = Pending::Builtin(builtin);
    }

    #[inline(always)]
    pub(super) fn find_position(self, key: Key, heap: &'h Heap) -> Option<(usize, Attributes)> {
        let shape = heap.shapes.get(self.shape());
        if matches!(shape.pending, Pending::Nothing) {
            return shape.table.borrow().find(key, shape.count as usize);
        }
        drop(shape);
        self.find_pending(key, heap)
    }

    /// The slot of a plain property that can be assigned without telling any cache.
    #[inline]
    pub fn dictionary_slot(self, key: Key, heap: &'h Heap) -> Option<Field<'h>> {
        let shape = heap.shapes.get(self.shape());
        if !shape.is_unique || shape.is_watched {
            return None;
        }
        let (position, attributes) = shape.table.borrow().find(key, shape.count as usize)?;
        (attributes == Attributes::ALL).then(|| self.slot(self.place_within(position, shape.inline_slots.into())))
    }

    #[inline(never)]
    fn find_pending(self, key: Key, heap: &'h Heap) -> Option<(usize, Attributes)> {
        let shape = heap.shapes.get(self.shape());
        let is_ready = match shape.pending {
            Pending::Nothing => true,
            Pending::Function => {
                ![names::length, names::name, names::prototype, names::arguments, names::caller].contains(&key)
            }
            Pending::Builtin(_) => key.index().is_some(),
        };
        if is_ready {
            return shape.table.borrow().find(key, shape.count as usize);
        }
        drop(shape);
        self.materialize(heap);
        self.find_position(key, heap)
    }

    /// Finds a property that is kept in the shape: anything but a dense element.
    #[inline]
    pub fn find_named(self, key: Key, heap: &'h Heap) -> Option<(Place, Attributes)> {
        self.find_position(key, heap).map(|(position, attributes)| (self.place_of(position, heap), attributes))
    }

    /// What ordinary storage holds for a key: a value, or an `Accessor`.
    #[inline]
    pub fn stored(self, key: Key, heap: &'h Heap) -> Option<(Raw<'h>, Attributes)> {
        if let Some(index) = self.dense_index(key) {
            let element = self.elements(heap).get(index);
            return (!element.is_empty()).then(|| (element, self.element_attributes()));
        }
        self.find_named(key, heap).map(|(place, attributes)| (self.slot(place).get(), attributes))
    }

    /// Calls `visit` with each property in the shape, in order of creation. It must not change the
    /// object. Properties that have not been materialised are left out.
    pub fn each_named(self, heap: &'h Heap, mut visit: impl FnMut(Key<'h>, Attributes, Place)) {
        let shape = heap.shapes.get(self.shape());
        let (table, count) = (std::rc::Rc::clone(&shape.table), shape.count as usize);
        drop(shape);
        for position in 0..count {
            let entry = table.borrow().get(position);
            if let Some((key, attributes)) = entry {
                visit(key, attributes, self.place_of(position, heap));
            }
        }
    }

    /// At least the number of properties in the shape.
    pub fn named_count(self, heap: &Heap) -> usize {
        heap.shapes.get(self.shape()).count as usize
    }

    /// The `extra` list, grown to at least this length.
    pub(super) fn grow_extra(self, length: usize, heap: &'h Heap) -> List<'h> {
        let old = self.extra_list();
        if let Some(extra) = old.filter(|extra| extra.len() >= length) {
            return extra;
        }
        let spare = if length > EXTRA_FIRST_SLOT { 2.max((length - EXTRA_FIRST_SLOT) / 2) } else { 0 };
        let extra = List::new(length + spare, heap);
        match old {
            Some(old) => extra.copy_from(0, old, 0, old.len(), heap),
            None => extra.set(EXTRA_HASH, self.extra().get(), heap),
        }
        self.extra().set(extra.raw(), heap);
        extra
    }

    /// Gives back most of the `extra` list if no more than `length` of its items are in use.
    fn shrink_extra(self, length: usize, heap: &'h Heap) {
        if let Some(old) = self.extra_list().filter(|extra| extra.len() > 4 * length + 64) {
            let extra = List::new(2 * length, heap);
            extra.copy_from(0, old, 0, length, heap);
            self.extra().set(extra.raw(), heap);
        }
    }

    /// Whether the object has a slot for every property of its shape, as unchecked accesses assume.
    pub fn has_room_for_shape(self, heap: &Heap) -> bool {
        let (count, inline_slots) = (self.named_count(heap), heap.shapes.inline_slots(self.shape()));
        let inline_room = self.raw().expect::<AnyCell>().bytes() / 8 - self.kind().first_inline_word();
        let extra_room = self.extra_list().map_or(0, |extra| extra.len().saturating_sub(EXTRA_FIRST_SLOT));
        inline_slots <= inline_room && count <= inline_slots + extra_room
    }

    /// A number that stays with the object when it moves, or `None` if it was never asked for.
    #[inline]
    pub fn known_identity_hash(self) -> Option<u32> {
        let word = self.extra_list().map_or(self.extra().get(), |extra| extra.get(EXTRA_HASH));
        word.as_int().map(|hash| hash as u32).filter(|&hash| hash != 0)
    }

    pub fn identity_hash(self, heap: &'h Heap) -> u32 {
        self.known_identity_hash().unwrap_or_else(|| {
            let hash = heap.intrinsics.next_identity_hash();
            let field = self.extra_list().and_then(|extra| extra.field(EXTRA_HASH)).unwrap_or(self.extra());
            field.set(Raw::int(hash as i32), heap);
            hash
        })
    }

    /// Tells the caches that rely on this object that a key is about to change.
    #[inline]
    pub(super) fn before_change(self, key: Key, heap: &Heap) {
        if heap.shapes.get(self.shape()).is_watched
            && let Some(atom) = key.atom()
        {
            heap.caches.invalidate(atom);
        }
        if key == names::prototype
            && let Some(function) = self.cast::<crate::heap::Closure>()
        {
            function.instance().set(None, heap);
        }
    }

    /// Adds a property that the object does not have, under a key that is not a dense index.
    pub fn add_named(self, key: Key, stored: Raw<'h>, attributes: Attributes, heap: &'h Heap) {
        self.add_named_within(MAX_SHARED_KEYS, key, stored, attributes, heap);
    }

    fn add_named_within(self, max_shared: u32, key: Key, stored: Raw<'h>, attributes: Attributes, heap: &'h Heap) {
        if let Some((next, position, inline_slots)) = heap.shapes.repeated_transition(self.shape(), key, attributes) {
            return self.add_planned(self.place_within(position, inline_slots), next, stored, heap);
        }
        self.materialize(heap);
        let (from, position) = (self.shape(), self.named_count(heap));
        let place = self.place_of(position, heap);
        if let Place::Extra(index) = place {
            self.grow_extra(index + 1, heap);
        }
        self.slot(place).set(stored, heap);
        if !self.has_unique_shape(heap) && !self.has_flag(flags::SPARSE) {
            let is_small = (position as u32) < max_shared;
            let next = if is_small {
                Some(heap.transition(from, key, attributes))
            } else {
                heap.known_transition(from, key, attributes)
            };
            if let Some(next) = next {
                heap.shapes.get_mut(from).latest_transition = Some((key.bits(), attributes, next));
                return self.set_shape(next);
            }
        }
        self.before_change(key, heap);
        self.escape_caches(heap);
        heap.note_outside_bytes(PropertyTable::BYTES_PER_ENTRY);
        let mut shape = heap.shapes.get_mut(self.shape());
        shape.table.borrow_mut().push(key, attributes);
        shape.count += 1;
        shape.may_have_enumerable |= attributes.has(Attributes::ENUMERABLE);
    }

    /// Adds a plain property that the object does not have, under a key that a script computed.
    pub fn add_computed(self, key: Key, value: Raw<'h>, heap: &'h Heap) -> Js<()> {
        match key.array_index() {
            Some(index) => self.add_element(index, value, Attributes::ALL, heap)?,
            None => self.add_named_within(MAX_SHARED_COMPUTED_KEYS, key, value, Attributes::ALL, heap),
        }
        Ok(())
    }

    /// Adds or replaces a named property of an object that the engine is building.
    pub fn put<'k>(self, key: impl Into<Key<'k>>, stored: impl Into<Raw<'h>>, attributes: Attributes, heap: &'h Heap) {
        let (key, stored) = (key.into(), stored.into());
        let Some((position, old)) = self.find_position(key, heap) else {
            return self.add_named(key, stored, attributes, heap);
        };
        self.before_change(key, heap);
        if attributes != old {
            self.escape_caches(heap);
            let mut shape = heap.shapes.get_mut(self.shape());
            shape.table.borrow_mut().set_attributes(position, attributes);
            shape.may_have_enumerable |= attributes.has(Attributes::ENUMERABLE);
        }
        self.slot(self.place_of(position, heap)).set(stored, heap);
    }

    /// Adds or replaces any property, indexed ones too.
    pub fn store(self, key: Key, stored: Raw<'h>, attributes: Attributes, heap: &'h Heap) -> Js<()> {
        match (key.array_index(), self.stored(key, heap)) {
            (Some(index), None) => return self.add_element(index, stored, attributes, heap),
            (Some(index), Some((_, old))) if !self.has_flag(flags::SPARSE) => {
                if attributes == old {
                    self.elements(heap).set(index as usize, stored, heap);
                    return Ok(());
                }
                self.make_sparse(heap);
            }
            (None, None) if attributes == Attributes::ALL => return self.add_computed(key, stored, heap),
            _ => {}
        }
        self.put(key, stored, attributes, heap);
        Ok(())
    }

    pub fn remove(self, key: Key, heap: &'h Heap) {
        if let Some(index) = self.dense_index(key) {
            return self.remove_element(index, heap);
        }
        let Some((position, _)) = self.find_position(key, heap) else { return };
        self.before_change(key, heap);
        self.slot(self.place_of(position, heap)).set(Raw::UNDEFINED, heap);
        if !self.has_unique_shape(heap) && position + 1 == self.named_count(heap) {
            return self.set_shape(heap.shapes.get(self.shape()).parent);
        }
        self.escape_caches(heap);
        let table = std::rc::Rc::clone(&heap.shapes.get(self.shape()).table);
        let mut table = table.borrow_mut();
        table.delete(position);
        if table.deleted > 8 && table.deleted > table.len() / 2 {
            let slot = |position: usize| self.slot(self.place_of(position, heap));
            for (to, from) in (0..table.len()).filter(|&position| table.get(position).is_some()).enumerate() {
                let value = slot(from).get();
                slot(from).set(Raw::UNDEFINED, heap);
                slot(to).set(value, heap);
            }
            *table = table.prefix(table.len());
            heap.shapes.get_mut(self.shape()).count = table.len() as u32;
            self.shrink_extra(EXTRA_FIRST_SLOT + table.len(), heap);
        }
    }

    pub fn replace_prototype(self, prototype: Option<RawObject<'h>>, heap: &'h Heap) {
        if heap.shapes.get(self.shape()).is_watched {
            heap.caches.clear(heap);
        }
        if self.has_flag(flags::UNUSUAL) {
            self.note_unusual_change(heap);
        } else if self.kind() == crate::heap::Kind::ArrayObject {
            self.add_flags(flags::UNUSUAL);
        }
        self.materialize(heap);
        if self.has_unique_shape(heap) {
            prototype.into_iter().for_each(|prototype| prototype.make_unique(heap));
            self.escape_caches(heap);
            return heap.shapes.prototypes.set(self.shape().0, prototype.map_or(Raw::NULL, RawObject::raw), heap);
        }
        // Objects that are given the same prototype go on sharing a shape.
        let empty = heap.sized_header(prototype, self.kind(), heap.shapes.inline_slots(self.shape()));
        let mut shape = super::ShapeId(empty.detail());
        self.each_named(heap, |key, attributes, _| shape = heap.transition(shape, key, attributes));
        self.set_shape(shape);
    }

    pub fn forbid_extensions(self, heap: &'h Heap) {
        if !self.has_flag(flags::NOT_EXTENSIBLE) {
            // A cache that adds a property checks the flag, so the shape can stay shared.
            self.materialize(heap);
            self.add_flags(flags::NOT_EXTENSIBLE);
        }
    }

    /// Seals or freezes an object's ordinary storage at once, keeping a shared shape shared.
    pub fn restrict(self, freeze: bool, heap: &'h Heap) {
        self.forbid_extensions(heap);
        self.add_flags(if freeze { flags::SEALED | flags::FROZEN } else { flags::SEALED });
        if freeze && self.kind() == crate::heap::Kind::ArrayObject {
            self.add_flags(flags::FIXED_LENGTH);
        }
        let mut properties = Vec::new();
        self.each_named(heap, |key, attributes, place| {
            let writable = attributes.has(Attributes::WRITABLE) && !freeze;
            let restricted = attributes.with(Attributes::CONFIGURABLE, false).with(Attributes::WRITABLE, writable);
            properties.push((key, if key.is_private() { attributes } else { restricted }, place));
        });
        if self.has_unique_shape(heap) {
            return properties
                .into_iter()
                .for_each(|(key, flags, place)| self.put(key, self.slot(place).get(), flags, heap));
        }
        let root = heap.shapes.get(self.shape()).root;
        self.set_shape(properties.into_iter().fold(root, |shape, (key, flags, _)| heap.transition(shape, key, flags)));
    }

    /// Whether `for...in` could find anything here. It errs towards true.
    pub fn may_have_enumerable(self, heap: &'h Heap) -> bool {
        heap.shapes.get(self.shape()).may_have_enumerable
            || self.elements(heap).len() > 0
            || self.exotic().is_some() && !matches!(self.kind(), Kind::ArrayObject | Kind::Closure)
    }
}
