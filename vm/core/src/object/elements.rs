//! Indexed properties. They are kept in a dense list while they have the usual attributes and are
//! not too far apart, and otherwise in the shape, like named ones.
use super::{ArrayOps, Instantiating, NamedProperties, ShapeOps};
use crate::agent::{Agent, Completion, LimitedList};
use crate::cells::{ArgumentsObject, ArrayObject, Attributes, Key, RawObject, flags};
use crate::gc::{List, Raw};
use crate::realm::Intrinsic;
use easy_ext::ext;

/// Adding an element this far beyond the dense list makes the object sparse.
const MAX_GAP: usize = 1024;
/// Growing a list also makes the object sparse if fewer than one in this many of its items are used.
const MIN_DENSITY: usize = 16;
/// A list shorter than this stays dense, whatever is deleted from it.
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

    /// Turns off `Caches::holes_are_plain` if this is the prototype of arrays, strings or objects, which could then
    /// supply a value for a hole.
    pub fn invalidate_plain_holes(self, agent: &'h Agent) {
        let is_standard = [Intrinsic::ArrayPrototype, Intrinsic::StringPrototype, Intrinsic::ObjectPrototype]
            .into_iter()
            .any(|prototype| agent.is_intrinsic_of_any_realm(self, prototype.builtin()));
        if is_standard && agent.caches.holes_are_plain.replace(false) {
            agent.discard_compiled_code();
        }
    }

    /// Adds an element that the object does not have, and extends an array's length over it.
    pub fn add_element(self, index: u32, stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) -> Completion<()> {
        if self.has_flag(flags::SLOW_ELEMENT_ADD) {
            self.invalidate_plain_holes(agent);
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

    /// Removes a dense element. If the list has become mostly holes, the object turns sparse. A map whose integer keys
    /// keep rising thus takes memory and time in proportion to the keys that it has.
    pub fn remove_element(self, index: usize, agent: &'h Agent) {
        let elements = self.elements(agent);
        let Some(element) = elements.field(index).filter(|element| !element.get().is_empty()) else { return };
        element.set(Raw::EMPTY, agent);
        if elements.len() < MIN_COUNTED_LENGTH {
            return;
        }
        // Counting the holes takes linear time, so do it at random, with a probability inverse to the list's length.
        let period = (elements.len() / MIN_COUNTED_LENGTH).next_power_of_two();
        let is_due = (agent.next_identity_hash() as usize) < (1 << 31) / period;
        // Use half the density that makes a growing object sparse, so that it cannot switch back and forth.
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
        self.make_dictionary(agent);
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
            self.set_out_of_line_elements(elements, agent);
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

    /// Makes a sparse object dense again if it has enough plain elements, as when an array is filled from its end.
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
