//! Ordinary storage of properties. Nothing here runs a script or checks attributes.
use super::{Builtin, Elements, ExoticBehaviour, FunctionProperties, InitialShapes, ShapeOps};
use crate::agent::{Agent, Completion};
use crate::cells::{Attributes, Key, Kind, Pending, Place, PropertyTable, RawObject, flags, names};
use crate::code::{Closure, RealmId};
use crate::gc::Raw;
use easy_ext::ext;

/// An object with more keys than this becomes a dictionary, unless the transition already exists.
const MAX_SHARED_KEYS: u32 = 128;
/// Like `MAX_SHARED_KEYS`, for keys that the script computed.
pub const MAX_SHARED_COMPUTED_KEYS: u32 = 24;

#[ext(NamedProperties)]
impl<'h> RawObject<'h> {
    #[inline]
    pub fn place_of(self, position: usize, agent: &Agent) -> Place {
        self.place_within(position, agent.shapes.inline_slots(self.shape()))
    }

    /// Creates the object's pending properties.
    #[inline]
    pub fn materialize(self, agent: &'h Agent) {
        let pending = agent.shapes.get(self.shape()).pending;
        match pending {
            Pending::Nothing => {}
            Pending::Function => self.materialize_function(agent),
            Pending::Builtin(builtin, realm) => {
                agent.shapes.get_mut(self.shape()).pending = Pending::Nothing;
                agent.in_realm(RealmId(realm), || builtin.install(self, agent));
            }
        }
    }

    /// The built-in whose properties are still pending on this object.
    pub fn pending_builtin(self, agent: &Agent) -> Option<&'static Builtin> {
        if let Pending::Builtin(builtin, _) = agent.shapes.get(self.shape()).pending { Some(builtin) } else { None }
    }

    /// Arranges for a built-in's properties to be installed on this new object when it is first accessed.
    pub fn install_later(self, builtin: &'static Builtin, agent: &'h Agent) {
        self.make_dictionary(agent);
        agent.shapes.get_mut(self.shape()).pending = Pending::Builtin(builtin, agent.realm().id.0);
    }

    #[inline(always)]
    pub fn find_position(self, key: Key, agent: &'h Agent) -> Option<(usize, Attributes)> {
        let shape = agent.shapes.get(self.shape());
        if matches!(shape.pending, Pending::Nothing) {
            return shape.table.borrow().find(key, shape.count as usize);
        }
        drop(shape);
        self.find_pending(key, agent)
    }

    /// Assigns or adds a plain property of a dictionary, under a key that is a name. Returns `None`, and changes nothing,
    /// if that needs the general steps or could invalidate a cache.
    #[inline]
    pub fn assign_in_dictionary(self, key: Key, value: Raw<'h>, agent: &'h Agent) -> Option<()> {
        let shape = agent.shapes.get(self.shape());
        if !shape.is_dictionary || shape.is_watched || !matches!(shape.pending, Pending::Nothing) {
            return None;
        }
        let found = shape.table.borrow().find(key, shape.count as usize);
        if let Some((position, attributes)) = found {
            return (attributes == Attributes::ALL)
                .then(|| self.slot(self.place_within(position, shape.own_inline_slots())).set(value, agent));
        }
        drop(shape);
        let lacks_key =
            |holder: RawObject<'h>| holder.kind() == Kind::PlainObject && holder.find_position(key, agent).is_none();
        let mut prototypes = std::iter::successors(self.prototype(agent), |it| it.prototype(agent));
        (key.atom().is_some() && self.flags() == 0 && prototypes.all(lacks_key))
            .then(|| self.add_to_dictionary(key, value, Attributes::ALL, agent))
    }

    /// Assigns a writable property of a watched object. If that keeps invalidating caches, they stop holding its value.
    pub fn assign_watched(self, key: Key, value: Raw<'h>, agent: &'h Agent) -> Option<()> {
        let atom = key.atom().filter(|_| agent.shapes.get(self.shape()).is_watched && self.exotic().is_none())?;
        let (place, _) = self.find_named(key, agent).filter(|(_, attributes)| attributes.has(Attributes::WRITABLE))?;
        agent.caches.note_assignment(self.shape(), atom);
        self.before_change(key, agent);
        self.slot(place).set(value, agent);
        Some(())
    }

    /// A value that the object inherits from its own prototype, if caches refuse it because it keeps changing.
    #[inline]
    pub fn inherited_volatile(self, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
        let holder = self.prototype(agent).filter(|it| agent.caches.is_volatile(it.shape(), key.atom_unchecked()))?;
        if self.exotic().is_some() || self.find_named(key, agent).is_some() {
            return None;
        }
        let (place, attributes) = holder.find_named(key, agent)?;
        Some(holder.slot(place).get()).filter(|value| !attributes.has(Attributes::ACCESSOR) && !value.is_object())
    }

    /// Finds a property that is kept in the shape: anything but a dense element.
    #[inline]
    pub fn find_named(self, key: Key, agent: &'h Agent) -> Option<(Place, Attributes)> {
        match agent.shapes.locate(self.shape(), key) {
            Some(found) => found.map(|(position, attributes, slots)| (self.place_within(position, slots), attributes)),
            None => {
                self.find_pending(key, agent).map(|(position, attributes)| (self.place_of(position, agent), attributes))
            }
        }
    }

    /// What ordinary storage holds for a key: a value, or an `Accessor`.
    #[inline]
    pub fn stored(self, key: Key, agent: &'h Agent) -> Option<(Raw<'h>, Attributes)> {
        if let Some(index) = self.dense_index(key) {
            let element = self.elements(agent).get(index);
            return (!element.is_empty()).then(|| (element, self.element_attributes()));
        }
        self.find_named(key, agent).map(|(place, attributes)| (self.slot(place).get(), attributes))
    }

    /// Calls `visit` with each property in the shape, in order of creation. It must not change the
    /// object. Properties that have not been materialised are left out.
    pub fn each_named(self, agent: &'h Agent, mut visit: impl FnMut(Key<'h>, Attributes, Place)) {
        let shape = agent.shapes.get(self.shape());
        let (table, count) = (std::rc::Rc::clone(&shape.table), shape.count as usize);
        drop(shape);
        let inline_slots = agent.shapes.inline_slots(self.shape());
        for position in 0..count {
            let entry = table.borrow().get(position);
            if let Some((key, attributes)) = entry {
                visit(key, attributes, self.place_within(position, inline_slots));
            }
        }
    }

    /// The number of entries in the shape, which may include deleted ones.
    pub fn named_count(self, agent: &Agent) -> usize {
        agent.shapes.get(self.shape()).count as usize
    }

    pub fn identity_hash(self, agent: &'h Agent) -> u32 {
        self.known_identity_hash().unwrap_or_else(|| {
            let hash = agent.next_identity_hash();
            self.set_identity_hash(hash, agent);
            hash
        })
    }

    /// Invalidates the caches that depend on this object's property, which is about to change.
    #[inline]
    pub fn before_change(self, key: Key, agent: &Agent) {
        if agent.shapes.get(self.shape()).is_watched
            && let Some(atom) = key.atom()
        {
            agent.caches.invalidate(atom);
            agent.discard_dependent_code(self, Some(atom));
        }
        if key == names::prototype
            && let Some(function) = self.cast::<Closure>()
        {
            function.set_instance_header(None, agent);
            agent.discard_dependent_code(self, key.atom());
        }
    }

    /// Adds a property that the object does not have, under a key that is not a dense index.
    pub fn add_named(self, key: Key, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) {
        self.add_named_within(MAX_SHARED_KEYS, key, stored, attributes, agent);
    }

    /// Adds a plain property that the object does not have, under a key that a script computed.
    pub fn add_computed(self, key: Key, value: Raw<'h>, agent: &'h Agent) -> Completion<()> {
        match key.array_index() {
            Some(index) => self.add_element(index, value, Attributes::ALL, agent)?,
            None => self.add_named_within(MAX_SHARED_COMPUTED_KEYS, key, value, Attributes::ALL, agent),
        }
        Ok(())
    }

    /// Adds or replaces a named property of an object that the engine is building.
    pub fn put<'k>(
        self,
        key: impl Into<Key<'k>>,
        stored: impl Into<Raw<'h>>,
        attributes: Attributes,
        agent: &'h Agent,
    ) {
        let (key, stored) = (key.into(), stored.into());
        let Some((position, old)) = self.find_position(key, agent) else {
            return self.add_named(key, stored, attributes, agent);
        };
        self.before_change(key, agent);
        if attributes != old {
            self.make_uncached_dictionary(agent);
            let mut shape = agent.shapes.get_mut(self.shape());
            shape.table.borrow_mut().set_attributes(position, attributes);
            shape.may_have_enumerable |= attributes.has(Attributes::ENUMERABLE);
        }
        self.slot(self.place_of(position, agent)).set(stored, agent);
    }

    /// Adds or replaces any property, indexed ones too.
    pub fn store(self, key: Key, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) -> Completion<()> {
        match (key.array_index(), self.stored(key, agent)) {
            (Some(index), None) => return self.add_element(index, stored, attributes, agent),
            (Some(index), Some((_, old))) if !self.has_flag(flags::SPARSE) => {
                if attributes == old {
                    self.elements(agent).set(index as usize, stored, agent);
                    return Ok(());
                }
                self.make_sparse(agent);
            }
            (None, None) if attributes == Attributes::ALL => return self.add_computed(key, stored, agent),
            _ => {}
        }
        self.put(key, stored, attributes, agent);
        Ok(())
    }

    pub fn remove(self, key: Key, agent: &'h Agent) {
        if let Some(index) = self.dense_index(key) {
            return self.remove_element(index, agent);
        }
        let Some((position, _)) = self.find_position(key, agent) else { return };
        self.before_change(key, agent);
        self.slot(self.place_of(position, agent)).set(Raw::UNDEFINED, agent);
        if !self.has_dictionary_shape(agent) && position + 1 == self.named_count(agent) {
            return self.set_shape(agent.shapes.get(self.shape()).parent(), &agent.shapes);
        }
        self.make_uncached_dictionary(agent);
        let table = std::rc::Rc::clone(&agent.shapes.get(self.shape()).table);
        let mut table = table.borrow_mut();
        table.delete(position);
        if table.deleted > 8 && table.deleted > table.len() / 2 {
            let slot = |position: usize| self.slot(self.place_of(position, agent));
            for (to, from) in (0..table.len()).filter(|&position| table.get(position).is_some()).enumerate() {
                let value = slot(from).get();
                slot(from).set(Raw::UNDEFINED, agent);
                slot(to).set(value, agent);
            }
            *table = table.prefix(table.len());
            agent.shapes.get_mut(self.shape()).count = table.len() as u32;
            self.shrink_extra(table.len(), agent);
        }
    }

    pub fn replace_prototype(self, prototype: Option<RawObject<'h>>, agent: &'h Agent) {
        if agent.shapes.get(self.shape()).is_watched {
            agent.caches.clear(agent);
            agent.discard_dependent_code(self, None);
        }
        if self.has_flag(flags::SLOW_ELEMENT_ADD) {
            self.invalidate_plain_holes(agent);
        } else if self.kind() == Kind::ArrayObject {
            self.add_flags(flags::SLOW_ELEMENT_ADD);
        }
        self.materialize(agent);
        if self.has_dictionary_shape(agent) {
            prototype.into_iter().for_each(|prototype| prototype.make_dictionary(agent));
            self.make_uncached_dictionary(agent);
            return agent.shapes.prototypes.set(self.shape().0, prototype.map_or(Raw::NULL, RawObject::raw), agent);
        }
        // Objects that are given the same prototype go on sharing a shape.
        let empty = agent.sized_header(prototype, self.kind(), agent.shapes.inline_slots(self.shape()));
        let mut shape = empty.shape();
        self.each_named(agent, |key, attributes, _| shape = self.shape_after(shape, key, attributes, agent));
        self.set_shape(shape, &agent.shapes);
    }

    pub fn forbid_extensions(self, agent: &'h Agent) {
        if !self.has_flag(flags::NOT_EXTENSIBLE) {
            // A cache that adds a property checks the flag, so the shape can stay shared.
            self.materialize(agent);
            self.add_flags(flags::NOT_EXTENSIBLE);
        }
    }

    /// Seals or freezes an object's ordinary storage at once, keeping a shared shape shared.
    pub fn set_integrity_level(self, freeze: bool, agent: &'h Agent) {
        self.forbid_extensions(agent);
        self.add_flags(if freeze { flags::SEALED | flags::FROZEN } else { flags::SEALED });
        if freeze && self.kind() == Kind::ArrayObject {
            self.add_flags(flags::FIXED_LENGTH);
        }
        let mut properties = Vec::new();
        self.each_named(agent, |key, attributes, place| {
            let writable = attributes.has(Attributes::WRITABLE) && !freeze;
            let restricted = attributes.with(Attributes::CONFIGURABLE, false).with(Attributes::WRITABLE, writable);
            properties.push((key, if key.is_private() { attributes } else { restricted }, place));
        });
        if self.has_dictionary_shape(agent) {
            return properties
                .into_iter()
                .for_each(|(key, flags, place)| self.put(key, self.slot(place).get(), flags, agent));
        }
        let root = agent.shapes.get(self.shape()).root();
        self.set_shape(
            properties.into_iter().fold(root, |shape, (key, flags, _)| self.shape_after(shape, key, flags, agent)),
            &agent.shapes,
        );
    }

    /// Whether `for...in` could find anything here. It may return a false positive.
    pub fn may_have_enumerable(self, agent: &'h Agent) -> bool {
        agent.shapes.get(self.shape()).may_have_enumerable
            || self.elements(agent).len() > 0
            || self.exotic().is_some() && !matches!(self.kind(), Kind::ArrayObject | Kind::Closure)
    }
}

#[ext]
impl<'h> RawObject<'h> {
    #[inline(never)]
    fn find_pending(self, key: Key, agent: &'h Agent) -> Option<(usize, Attributes)> {
        let shape = agent.shapes.get(self.shape());
        let is_ready = match shape.pending {
            Pending::Nothing => true,
            Pending::Function => {
                ![names::length, names::name, names::prototype, names::arguments, names::caller].contains(&key)
            }
            Pending::Builtin(..) => key.index().is_some(),
        };
        if is_ready {
            return shape.table.borrow().find(key, shape.count as usize);
        }
        drop(shape);
        self.materialize(agent);
        self.find_position(key, agent)
    }

    fn add_named_within(self, max_shared: u32, key: Key, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) {
        if let Some((next, position, inline_slots)) = agent.shapes.repeated_transition(self.shape(), key, attributes) {
            self.make_slot(self.place_within(position, inline_slots), agent).set(stored, agent);
            return self.set_shape(next, &agent.shapes);
        }
        self.materialize(agent);
        let (from, position) = (self.shape(), self.named_count(agent));
        if !self.has_dictionary_shape(agent) && !self.has_flag(flags::SPARSE) {
            let is_small = (position as u32) < max_shared;
            let next = if is_small {
                Some(self.shape_after(from, key, attributes, agent))
            } else {
                agent.shapes.known_transition(from, key, attributes)
            };
            if let Some(next) = next {
                self.make_slot(self.place_of(position, agent), agent).set(stored, agent);
                agent.shapes.get_mut(from).latest_transition = Some((key.bits(), attributes, next));
                return self.set_shape(next, &agent.shapes);
            }
        }
        self.add_to_dictionary(key, stored, attributes, agent);
    }

    fn add_to_dictionary(self, key: Key, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) {
        let position = self.named_count(agent);
        let (list, slot) = (self.out_of_line_list(), self.make_slot(self.place_of(position, agent), agent));
        let is_first_use = slot.get().is_empty();
        slot.set(stored, agent);
        self.before_change(key, agent);
        self.make_uncached_dictionary(agent);
        agent.note_external_bytes(PropertyTable::BYTES_PER_ENTRY);
        // The table's entries count with the list of their values, since both grow and shrink together.
        if let Some(values) = self.out_of_line_list().filter(|_| is_first_use) {
            let entries = if list.map(|list| list.raw()) == Some(values.raw()) { 1 } else { position + 1 };
            agent.observe_growth(values.raw(), entries * PropertyTable::BYTES_PER_ENTRY);
        }
        let mut shape = agent.shapes.get_mut(self.shape());
        shape.table.borrow_mut().push(key, attributes);
        shape.count += 1;
        shape.may_have_enumerable |= attributes.has(Attributes::ENUMERABLE);
    }
}
