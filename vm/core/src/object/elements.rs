//! Indexed properties. They are kept in a dense list while they have the usual attributes and are
//! not too far apart, and otherwise in the shape, like named ones.
use super::{ArrayOps, Instantiating, NamedProperties, ShapeOps};
use crate::agent::{Agent, Completion, LimitedList};
use crate::cells::{ArgumentsObject, ArrayObject, Attributes, Key, RawObject, flags};
use crate::gc::{List, Raw};
use crate::realm::Intrinsic;
use easy_ext::ext;

/// An element this far beyond the list makes the object sparse.
const MAX_GAP: usize = 1024;
/// So does growing a list of which less than one part in this many is used.
const MIN_DENSITY: usize = 16;
/// A shorter list stays dense whatever is deleted from it.
const MIN_COUNTED_LENGTH: usize = 256;

#[ext(Elements)]
impl<'h> RawObject<'h> {
    /// Where a key belongs in the dense list, which may be beyond its end.
    #[inline]
    pub fn dense_index(self, key: Key) -> Option<usize> {
        key.array_index().filter(|_| !self.has_flag(flags::SPARSE)).map(|index| index as usize)
    }

    #[inline]
    pub fn elements(self, agent: &'h Agent) -> List<'h> {
        if let Some(array) = self.cast::<ArrayObject>() {
            array.elements().get()
        } else if let Some(arguments) = self.cast::<ArgumentsObject>() {
            arguments.elements().get()
        } else {
            self.extra_elements().unwrap_or_else(|| agent.empty_list())
        }
    }

    #[inline]
    pub fn element_attributes(self) -> Attributes {
        Attributes::ALL
            .with(Attributes::CONFIGURABLE, !self.has_flag(flags::SEALED))
            .with(Attributes::WRITABLE, !self.has_flag(flags::FROZEN))
    }

    /// Arrays stop assuming that their holes are undefined once a standard prototype could fill one.
    pub fn note_unusual_change(self, agent: &'h Agent) {
        if agent.is_intrinsic_of_any_realm(self, Intrinsic::ArrayPrototype.builtin())
            || agent.is_intrinsic_of_any_realm(self, Intrinsic::ObjectPrototype.builtin())
        {
            agent.caches.holes_are_plain.set(false);
        }
    }

    /// Adds an element that the object does not have, and extends an array's length over it.
    pub fn add_element(self, index: u32, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) -> Completion<()> {
        if self.has_flag(flags::SLOW_ELEMENT_ADD) {
            self.note_unusual_change(agent);
        }
        if attributes == Attributes::ALL && !self.has_flag(flags::SPARSE) && self.make_room(index as usize, agent)? {
            self.elements(agent).set(index as usize, stored, agent);
        } else {
            self.make_sparse(agent);
            self.add_named(index.into(), stored, attributes, agent);
            if self.named_count(agent) >= 64 && self.named_count(agent).is_power_of_two() {
                self.make_dense_if_full(agent)?;
            }
        }
        if let Some(array) = self.cast::<ArrayObject>().filter(|array| array.length().get() <= index) {
            array.length().set(index + 1, agent);
        }
        Ok(())
    }

    /// Removes a dense element. A list that has become mostly holes is given up, so that a map whose integer keys
    /// keep rising takes memory and time in proportion to the keys that it has.
    pub fn remove_element(self, index: usize, agent: &'h Agent) {
        let elements = self.elements(agent);
        let Some(element) = elements.field(index).filter(|element| !element.get().is_empty()) else { return };
        element.set(Raw::EMPTY, agent);
        if elements.len() < MIN_COUNTED_LENGTH {
            return;
        }
        // Counting takes time in proportion to the list, so it is done at random, and as rarely as the list is long.
        let period = (elements.len() / MIN_COUNTED_LENGTH).next_power_of_two();
        let is_due = (agent.next_identity_hash() as usize) < (1 << 31) / period;
        // Half the density that makes an object sparse as it grows, or it could change back and forth.
        let enough = elements.len() / (2 * MIN_DENSITY);
        if is_due && elements.iter().filter(|element| !element.is_empty()).take(enough).count() < enough {
            self.make_sparse(agent);
        }
    }

    pub fn make_sparse(self, agent: &'h Agent) {
        if self.has_flag(flags::SPARSE) {
            return;
        }
        let (elements, attributes) = (self.elements(agent), self.element_attributes());
        self.add_flags(flags::SPARSE);
        self.make_unique(agent);
        if elements.len() > 0 {
            self.set_elements(agent.empty_list(), agent);
        }
        for (index, element) in elements.iter().enumerate().filter(|(_, element)| !element.is_empty()) {
            self.add_named(index.into(), element, attributes, agent);
        }
    }
}

#[ext]
impl<'h> RawObject<'h> {
    fn set_elements(self, elements: List<'h>, agent: &'h Agent) {
        if let Some(array) = self.cast::<ArrayObject>() {
            array.elements().set(elements, agent);
        } else if let Some(arguments) = self.cast::<ArgumentsObject>() {
            arguments.elements().set(elements, agent);
        } else {
            self.set_extra_elements(elements, agent);
        }
    }

    fn make_room(self, index: usize, agent: &'h Agent) -> Completion<bool> {
        let elements = self.elements(agent);
        if index < elements.len() {
            return Ok(true);
        }
        let is_thin = || elements.iter().filter(|element| !element.is_empty()).count() < index / MIN_DENSITY;
        let is_appended = index == elements.len() && !elements.get(index.wrapping_sub(1)).is_empty();
        if index > elements.len() + MAX_GAP || index > MAX_GAP && !is_appended && is_thin() {
            return Ok(false);
        }
        self.set_elements(elements.resized(0, ArrayObject::capacity_for(index + 1), agent)?, agent);
        Ok(true)
    }

    /// An array that was filled from its far end should not stay slow.
    fn make_dense_if_full(self, agent: &'h Agent) -> Completion<()> {
        let (mut indexed, mut end, mut all_plain) = (Vec::new(), 0, true);
        self.each_named(agent, |key, attributes, place| {
            if let Some(index) = key.array_index() {
                indexed.push((index as usize, self.slot(place).get()));
                (end, all_plain) = (end.max(index as usize + 1), all_plain && attributes == Attributes::ALL);
            }
        });
        if !all_plain || indexed.len() < end / (MIN_DENSITY / 2) {
            return Ok(());
        }
        let elements = List::try_new(end, agent)?;
        for (index, value) in indexed {
            self.remove(index.into(), agent);
            elements.set(index, value, agent);
        }
        self.remove_flags(flags::SPARSE);
        self.set_elements(elements, agent);
        Ok(())
    }
}
