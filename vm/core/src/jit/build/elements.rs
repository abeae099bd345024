//! Accesses by a computed key: to arrays, typed arrays, `arguments` and strings, and by a key that is always the same.
use super::Builder;
use super::conditions::Test;
use crate::cells::{Atoms, Key, OUT_OF_LINE_ELEMENTS, RawString, Symbol, flags};
use crate::gc::Raw;
use crate::jit::feedback::seen;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, IntOp, Memory, NodeId, Op, Repr};
use crate::jit::layout::{ARRAY_LENGTH, ELEMENTS, LIST_ITEMS, LIST_LENGTH, STRING_ATOM, STRING_LENGTH, TYPED_ELEMENT};
use crate::jit::operands::Keyed;
use crate::jit::types::Type;
use crate::object::{ElementType, Keys};
use pellucid_lang::bytecode::Opcode;

/// An access has a case for at most this many kinds of object.
const MAX_CASES: usize = 4;

#[derive(Clone, Copy)]
enum Indexed {
    Array,
    Arguments,
    String,
    Typed(ElementType),
    /// Any other object, which keeps its elements out of line.
    Other,
}

impl Builder<'_> {
    /// The list of an array or of an `arguments` object, and its capacity.
    pub(super) fn elements(&mut self, object: NodeId) -> (NodeId, NodeId) {
        let list = self.load(object, ELEMENTS, Memory::STORAGE, Type::INTERNAL);
        (list, self.load_int(list, LIST_LENGTH, Memory::FIXED))
    }

    /// Exits unless the array is nothing more than its list and its length. Holes must be plain.
    pub(super) fn guard_simple(&mut self, array: NodeId) {
        self.guard(!self.has_flags(array, u8::MAX));
    }

    pub(super) fn holes_are_plain(&self) -> bool {
        self.agent.caches.holes_are_plain.get()
    }

    /// Exits if there is none.
    pub(super) fn present_element(&mut self, object: NodeId, index: NodeId) -> NodeId {
        let (list, _) = self.elements(object);
        self.present_item(list, index)
    }

    /// The list and the element. It exits if there is none.
    fn out_of_line_element(&mut self, object: NodeId, index: NodeId) -> (NodeId, NodeId) {
        let extra = self.out_of_line(object);
        self.guard(!self.has_type(extra, Type::INT));
        let list = self.load(
            extra,
            LIST_ITEMS + 8 * OUT_OF_LINE_ELEMENTS as i32,
            Memory::STORAGE,
            Type::INTERNAL | Type::EMPTY,
        );
        self.guard_present(list);
        (list, self.present_item(list, index))
    }

    fn present_item(&mut self, list: NodeId, index: NodeId) -> NodeId {
        let capacity = self.load_int(list, LIST_LENGTH, Memory::FIXED);
        self.guard_below(index, capacity);
        let element = self.load_element(list, index);
        self.guard_present(element);
        element
    }

    pub(super) fn or_undefined(&mut self, element: NodeId) -> NodeId {
        self.choose(!self.has_type(element, Type::EMPTY), |_| element, |this| this.value(Raw::UNDEFINED))
    }

    /// What `load` gives if the index is below the length. Otherwise it exits, unless that has been seen.
    pub(super) fn within(
        &mut self,
        index: NodeId,
        length: NodeId,
        load: impl FnOnce(&mut Self) -> NodeId,
        beyond: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if self.feedback().has(seen::OUT_OF_BOUNDS) {
            return self.choose(self.compare_ints(Comparison::Below, index, length), load, beyond);
        }
        self.guard_below(index, length);
        load(self)
    }

    pub(super) fn char_code(&mut self, string: NodeId, index: NodeId) -> NodeId {
        self.prepare_to_allocate();
        self.pure(Op::CharCode, &[string, index], Repr::Int)
    }

    pub(super) fn unit_string(&mut self, unit: NodeId) -> NodeId {
        let made = |this: &mut Self| this.helper(Helper::UnitString, &[unit], Repr::Tagged, Type::STRING);
        let (table, limit) = (&self.agent.atoms.cells, self.int_constant(256));
        if table.len() <= Atoms::of_byte(u8::MAX) as usize {
            return made(self);
        }
        let shared = |this: &mut Self| {
            let first = this.int_constant(Atoms::of_byte(0) as i32);
            let atom = this.int_operation(IntOp::Add, unit, first, false);
            let string =
                this.add(Op::LoadFromTable(table.start_address()), &[atom], Repr::Tagged, Type::STRING | Type::EMPTY);
            this.choose(!this.has_type(string, Type::EMPTY), |_| string, made)
        };
        self.choose(self.compare_ints(Comparison::Below, unit, limit), shared, made)
    }

    /// Stores in a simple array, which may grow.
    pub(super) fn store_anywhere(&mut self, array: NodeId, index: NodeId, value: NodeId) {
        let (list, capacity) = self.elements(array);
        let list = self.choose(
            self.compare_ints(Comparison::Below, index, capacity),
            |_| list,
            |this| {
                let grown =
                    this.helper(Helper::ReserveElements, &[array, index], Repr::Tagged, Type::INTERNAL | Type::EMPTY);
                this.guard_present(grown);
                grown
            },
        );
        self.state.forget(Memory::STORAGE);
        self.state.learn_of(Op::Load(ELEMENTS, Memory::STORAGE), array, list);
        self.store_element(list, index, value);
    }

    fn store_in_array(&mut self, array: NodeId, index: NodeId, value: NodeId) {
        self.guard_simple(array);
        let length = self.load_int(array, ARRAY_LENGTH, Memory::LENGTH);
        if !self.feedback().has(seen::OUT_OF_BOUNDS) {
            let (list, capacity) = self.elements(array);
            self.guard_below(index, length);
            self.guard_below(index, capacity);
            return self.store_element(list, index, value);
        }
        self.guard_not_negative(length);
        self.store_anywhere(array, index, value);
        let one = self.int_constant(1);
        let end = self.int_operation(IntOp::Add, index, one, false);
        let length = self.int_operation(IntOp::Max, length, end, false);
        self.store_int(array, ARRAY_LENGTH, Memory::LENGTH, length);
    }

    pub(super) fn has_element_type(&mut self, object: NodeId, element: ElementType) -> Test {
        let (actual, wanted) = (self.load_int(object, TYPED_ELEMENT, Memory::FIXED), self.int_constant(element as i32));
        self.compare_ints(Comparison::Equal, actual, wanted)
    }

    pub(super) fn typed_length(&mut self, array: NodeId, element: ElementType) -> NodeId {
        self.checked(Op::TypedLength(element.size() as u8), &[array], Repr::Int)
    }

    fn load_typed(&mut self, array: NodeId, element: ElementType, index: NodeId) -> NodeId {
        let (length, data) = (self.typed_length(array, element), self.pure(Op::TypedData, &[array], Repr::Address));
        let load = |this: &mut Self| {
            let repr =
                if matches!(element, ElementType::Float32 | ElementType::Float64) { Repr::Float } else { Repr::Int };
            let value = this.add(Op::LoadTyped(element), &[data, index], repr, super::values::usual_type(repr));
            if element == ElementType::Uint32 { this.unsigned(value) } else { value }
        };
        self.within(index, length, load, |this| this.value(Raw::UNDEFINED))
    }

    fn store_typed(&mut self, array: NodeId, element: ElementType, index: NodeId, value: NodeId) {
        let seen = self.feedback().types[2];
        let value = match element {
            ElementType::Float32 | ElementType::Float64 => self.float(value, seen),
            ElementType::Uint8Clamped => {
                let [int, low, high] = [self.int(value), self.int_constant(0), self.int_constant(255)];
                let int = self.int_operation(IntOp::Max, int, low, false);
                self.int_operation(IntOp::Min, int, high, false)
            }
            _ => self.truncated(value, seen),
        };
        let (length, data) = (self.typed_length(array, element), self.pure(Op::TypedData, &[array], Repr::Address));
        let store = |this: &mut Self| {
            this.effect(Op::StoreTyped(element), &[data, index, value]);
            NodeId::NONE
        };
        self.within(index, length, store, |_| NodeId::NONE);
    }

    fn load_indexed(&mut self, object: NodeId, kind: Indexed, index: NodeId) -> NodeId {
        let undefined = |this: &mut Self| {
            this.guard_not_negative(index);
            this.value(Raw::UNDEFINED)
        };
        match kind {
            Indexed::Array if self.feedback().has(seen::OUT_OF_BOUNDS) => {
                self.guard_simple(object);
                let (list, capacity) = self.elements(object);
                let load = |this: &mut Self| {
                    let element = this.load_element(list, index);
                    this.or_undefined(element)
                };
                self.within(index, capacity, load, undefined)
            }
            Indexed::Array | Indexed::Arguments => self.present_element(object, index),
            Indexed::String => {
                let length = self.load_int(object, STRING_LENGTH, Memory::FIXED);
                let load = |this: &mut Self| {
                    let unit = this.char_code(object, index);
                    this.unit_string(unit)
                };
                self.within(index, length, load, undefined)
            }
            Indexed::Other => self.out_of_line_element(object, index).1,
            Indexed::Typed(element) => self.load_typed(object, element, index),
        }
    }

    pub(super) fn seen_element_types(&self) -> Vec<ElementType> {
        (0..16).filter(|bit| self.feedback().elements >> bit & 1 != 0).map(ElementType::from_field).collect()
    }

    fn indexed(&mut self, keyed: &Keyed, object: NodeId, key: NodeId) -> Option<()> {
        let (feedback, mut cases) = (self.feedback(), Vec::new());
        let (types, is_outside) = (self.guess(object, feedback.types[0]), feedback.has(seen::OUT_OF_BOUNDS));
        let value = keyed.is_store.then(|| self.get(keyed.value));
        let stored = value.map_or(Type::NONE, |value| self.guess(value, feedback.types[2]));
        let strings = if keyed.is_store || self.mode.is_metered { Type::NONE } else { Type::STRING };
        let readable = strings | if is_outside || keyed.is_store { Type::NONE } else { Type::ARGUMENTS };
        let other = if is_outside { Type::NONE } else { Type::OTHER_OBJECT };
        let is_plain =
            types.is_only(Type::ARRAY | Type::TYPED_ARRAY | readable | other) && !(is_outside && self.mode.is_metered);
        (is_plain && (self.holes_are_plain() || !is_outside && !keyed.is_store)).then_some(())?;
        let plain = [
            (Type::ARRAY, Indexed::Array),
            (Type::ARGUMENTS, Indexed::Arguments),
            (Type::STRING, Indexed::String),
            (Type::OTHER_OBJECT, Indexed::Other),
        ];
        cases.extend(plain.into_iter().filter(|it| types.may_be(it.0)).map(|it| it.1));
        for element in self.seen_element_types().into_iter().filter(|_| types.may_be(Type::TYPED_ARRAY)) {
            let takes = if element == ElementType::Uint8Clamped { Type::INT } else { Type::NUMBER | Type::ODDBALL };
            (!element.is_bigint() && element != ElementType::Float16 && stored.is_within(takes)).then_some(())?;
            cases.push(Indexed::Typed(element));
        }
        // No single test tells those two apart from the rest.
        (!types.may_be(Type::OTHER_OBJECT) || !types.may_be(Type::TYPED_ARRAY)).then_some(())?;
        (1..=MAX_CASES).contains(&cases.len()).then_some(())?;
        let index = self.int(key);
        let test = |this: &mut Self, kind: &Indexed| match *kind {
            Indexed::Array => this.has_type(object, Type::ARRAY),
            Indexed::Arguments => this.has_type(object, Type::ARGUMENTS),
            Indexed::String => this.has_type(object, Type::STRING),
            Indexed::Other => this.has_type(object, Type::OBJECT),
            Indexed::Typed(element) => {
                let array = this.guard_type(object, Type::TYPED_ARRAY);
                this.has_element_type(array, element)
            }
        };
        self.dispatch(cases, test, |this, kind| match (this.tagged(object), kind, value) {
            (array, Indexed::Typed(element), Some(value)) => this.store_typed(array, element, index, value),
            (object, Indexed::Other, Some(value)) => {
                this.guard(!this.has_flags(object, flags::FROZEN));
                let (list, _) = this.out_of_line_element(object, index);
                this.store_element(list, index, value);
            }
            (array, _, Some(value)) => this.store_in_array(array, index, value),
            (object, _, None) => {
                let value = this.load_indexed(object, kind, index);
                this.set(keyed.value, value);
            }
        });
        Some(())
    }

    pub(super) fn keyed(&mut self, opcode: Opcode, keyed: &Keyed) -> Option<()> {
        let (object, key, feedback) = (self.get(keyed.object), self.input(keyed.key), self.feedback());
        let is_element = matches!(opcode, Opcode::GetElement | Opcode::GetElementInt | Opcode::SetElement);
        if is_element && feedback.types[1] == Type::INT {
            return self.indexed(keyed, object, key);
        }
        // The exact cost has a surcharge for a key that is no number.
        (feedback.types[1].is_only(Type::STRING | Type::SYMBOL) && !(is_element && self.mode.is_metered))
            .then_some(())?;
        let name = self.only_target(feedback.targets[0])?;
        let property = match name.cast::<Symbol>() {
            Some(symbol) => Key::from(symbol),
            None => self.agent.key_of_string(name.cast::<RawString>().filter(|it| it.known_atom() != 0)?),
        };
        let atom = property.atom()?;
        if name.is_string() && !self.is_constant(key) {
            let (string, expected) = (self.guard_type(key, Type::STRING), self.int_constant(atom as i32));
            let actual = self.add(Op::Load(STRING_ATOM, Memory::FIXED), &[string], Repr::Int, Type::INT);
            self.guard(self.compare_ints(Comparison::Equal, actual, expected));
            // The string keeps its atom alive.
            self.value(name);
        } else {
            self.guard_value(key, name);
        }
        if keyed.is_store {
            let value = self.get(keyed.value);
            return self.store_named(object, property, value, opcode == Opcode::DefinePrivate);
        }
        let receiver = if opcode == Opcode::GetSuper { self.operand(4) } else { object };
        (opcode != Opcode::GetPrivate || self.guess(object, feedback.types[0]).is_only(Type::OBJECT)).then_some(())?;
        self.load_named(keyed.value, [object, receiver], property, false)
    }
}
