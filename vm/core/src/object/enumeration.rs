//! Listing and copying the named properties of ordinary objects, through a list of keys that is kept for each shape.
use super::{
    CachePlanning, ExoticBehaviour, InitialShapes, Instantiating, KeyConversions, MAX_SHARED_COMPUTED_KEYS,
    NamedProperties,
};
use crate::agent::{Agent, price};
use crate::cells::{Attributes, Key, Kind, PlainObject, RawObject, RawString, ShapeId, flags};
use crate::code::Listing;
use crate::gc::{List, Raw};
use crate::realm::Intrinsic;
use easy_ext::ext;

#[ext(Enumeration)]
impl<'h> RawObject<'h> {
    /// The enumerable keys of an object that has only ordinary named properties. The list's first item is not a key: it
    /// is the object's shape, which has just these keys for as long as the item stays.
    #[inline]
    pub fn enumerable_keys(self, agent: &'h Agent) -> Option<List<'h>> {
        self.listing(agent).map(|(keys, _)| keys)
    }

    /// `enumerable_keys`, and whether those are all the keys and name data properties. The value of the key at `1 + n` is
    /// then at position `n`.
    #[inline]
    pub fn listing(self, agent: &'h Agent) -> Option<(List<'h>, bool)> {
        let is_ordinary = self.kind() == Kind::PlainObject || self.exotic().is_none();
        if !is_ordinary
            || self.has_flag(flags::SPARSE)
            || self.extra_elements().is_some_and(|elements| elements.len() > 0)
        {
            return None;
        }
        let known =
            agent.caches.enumerations.borrow().get(&self.shape()).map(|it| (it.keys.raw(agent).expect(), it.is_plain));
        Some(known.unwrap_or_else(|| self.list_keys(agent)))
    }

    /// `enumerable_keys`, if those are all the keys that the object has.
    #[inline]
    pub fn only_enumerable_keys(self, agent: &'h Agent) -> Option<List<'h>> {
        self.enumerable_keys(agent).filter(|keys| keys.len() == 1 + self.named_count(agent))
    }

    /// Charges for copying each of the object's named properties.
    #[inline]
    pub fn charge_copy(self, agent: &'h Agent) {
        if agent.meter.is_on.get() {
            let count = self.named_count(agent);
            agent.charge(
                if count > price::FEW_PROPERTIES { price::COPIED_DICTIONARY_ENTRY } else { price::COPIED_PROPERTY },
                count,
            );
        }
    }

    /// The keys and values of an object whose properties are all enumerable data properties with string names.
    #[inline]
    pub fn plain_entries(self, agent: &'h Agent) -> Option<impl ExactSizeIterator<Item = (Key<'h>, Raw<'h>)>> {
        let (keys, _) = self.listing(agent).filter(|&(_, is_plain)| is_plain)?;
        let inline_slots = agent.shapes.inline_slots(self.shape());
        let value = move |position| self.slot(self.place_within(position, inline_slots)).get();
        Some((0..keys.len() - 1).map(move |position| {
            (Key::name(keys.get(1 + position).expect::<RawString>().known_atom()), value(position))
        }))
    }

    /// `{ ...self }`, if the shape of that follows from this object's.
    #[inline]
    pub fn clone_record(self, agent: &'h Agent) -> Option<RawObject<'h>> {
        if self.kind() != Kind::PlainObject || self.has_flag(flags::SPARSE) || self.extra_elements().is_some() {
            return None;
        }
        let is_usable = |&shape: &ShapeId| {
            agent.is_intrinsic(agent.shapes.prototypes.get(shape.0), Intrinsic::ObjectPrototype.builtin())
        };
        let own = Some(self.shape()).filter(|&shape| agent.shapes.get(shape).is_record).filter(is_usable);
        let header = agent.shapes.header(own.or_else(|| self.shape_of_copy(agent).filter(is_usable))?);
        self.charge_copy(agent);
        let (clone, own_slots) = (PlainObject::new(header, agent).object(), agent.shapes.inline_slots(self.shape()));
        let inline_slots = header.words() - Kind::PlainObject.first_inline_word();
        // Starting from the last grows the out-of-line list only once.
        for position in (0..self.named_count(agent)).rev() {
            let value = self.slot(self.place_within(position, own_slots)).get();
            clone.make_slot(clone.place_within(position, inline_slots), agent).set(value, agent);
        }
        Some(clone)
    }
}

#[ext]
impl<'h> RawObject<'h> {
    #[inline(never)]
    fn list_keys(self, agent: &'h Agent) -> (List<'h>, bool) {
        self.materialize(agent);
        let (mut keys, mut is_plain) = (Vec::with_capacity(1 + self.named_count(agent)), true);
        keys.push(Raw::int(self.shape().0 as i32));
        self.each_named(agent, |key, attributes, _| {
            keys.extend((attributes.has(Attributes::ENUMERABLE) && !key.is_symbol()).then(|| key.to_raw(agent)));
            // An integer key that is too large for an array index is stored with the names, but has no atom.
            is_plain &= key.atom().is_some() && !attributes.has(Attributes::ACCESSOR);
        });
        let (keys, is_plain) = (List::of(&keys, agent), is_plain && keys.len() == 1 + self.named_count(agent));
        // A dictionary's shape now gets a new number before its keys change.
        self.note_cached(agent);
        let listing = Listing { keys: agent.root(keys), is_plain, copy: ShapeId::NONE.into() };
        agent.caches.remember_keys(self.shape(), listing, agent);
        (keys, is_plain)
    }

    /// The shape of a literal with this object's keys, if they are few and plain.
    fn shape_of_copy(self, agent: &'h Agent) -> Option<ShapeId> {
        let known = agent.caches.enumerations.borrow().get(&self.shape()).map(|listing| listing.copy.get());
        known.filter(|&shape| shape != ShapeId::NONE).or_else(|| {
            let entries =
                self.plain_entries(agent).filter(|entries| entries.len() <= MAX_SHARED_COMPUTED_KEYS as usize)?;
            let prototype = Some(agent.intrinsic(Intrinsic::ObjectPrototype.builtin()));
            let shape = agent
                .header_with_keys(prototype, Kind::PlainObject, entries.map(|(key, _)| (key, Attributes::ALL)))
                .shape();
            agent.caches.enumerations.borrow().get(&self.shape()).inspect(|listing| listing.copy.set(shape));
            Some(shape)
        })
    }
}
