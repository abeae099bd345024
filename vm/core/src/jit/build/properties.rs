//! Named properties. An access is planned for each shape that has been seen, and inherited values become constants.
use super::Builder;
use super::calls::Arguments;
use crate::cells::{Accessor, Attributes, Key, Kind, Pending, Place, RawObject, ShapeId, flags, names};
use crate::code::{Load, Store};
use crate::gc::Raw;
use crate::jit::feedback::seen;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, Condition, Memory, NodeId, Op, Repr};
use crate::jit::layout::{ARRAY_LENGTH, LIST_ITEMS, LIST_LENGTH, OUT_OF_LINE, SHAPE, STRING_LENGTH};
use crate::jit::types::Type;
use crate::object::{CachePlanning, Instantiating, ShapeOps, exotic_of};
use crate::realm::Intrinsic;
use pellucid_lang::bytecode::{Opcode, Register, op};

/// The shapes for which an access does the same.
type Groups<T> = Vec<(T, Vec<ShapeId>)>;

impl<'h> Builder<'h> {
    /// Has the code discarded if the property changes, or without a key the prototype.
    pub(super) fn rely_on(&mut self, object: RawObject<'h>, key: Option<Key>) -> Option<()> {
        let property = self.compiler.stable_property(object, key.and_then(Key::atom), self.agent)?;
        self.built.properties.push(property);
        Some(())
    }

    /// What this prototype or one above it has for a key, which is then taken for a constant.
    pub(super) fn inherited(
        &mut self,
        prototype: Option<RawObject<'h>>,
        key: Key,
    ) -> Option<Option<(Raw<'h>, Attributes)>> {
        use crate::object::NamedProperties;
        let Some(prototype) = prototype else { return Some(None) };
        let (found, agent) = (prototype.watch_chain(key, self.agent)?, self.agent);
        for holder in std::iter::successors(Some(prototype), |it| it.prototype(agent)) {
            self.rely_on(holder, Some(key))?;
            if holder.stored(key, agent).is_some() {
                break;
            }
            self.rely_on(holder, None)?;
        }
        Some(found)
    }

    /// The prototype of an object that is a constant.
    pub(super) fn constant_prototype(&mut self, object: RawObject<'h>) -> Option<NodeId> {
        let (value, prototype) = (self.value(object.raw()), object.prototype(self.agent)?);
        let test = self.has_shape(value, &[object.shape()]);
        self.guard(test);
        Some(self.value(prototype.raw()))
    }

    /// The outer `None` means that the shape does not decide it.
    fn own_property(&self, id: ShapeId, key: Key) -> Option<Option<(Place, Attributes)>> {
        let (shapes, (kind, inline_slots)) = (&self.agent.shapes, self.agent.shapes.layout(id)?);
        let is_lazy = match shapes.get(id).pending {
            Pending::Nothing => false,
            Pending::Function => {
                [names::length, names::name, names::prototype, names::arguments, names::caller].contains(&key)
            }
            Pending::Builtin(..) => true,
        };
        if is_lazy || !key.is_private() && exotic_of(kind).is_some_and(|exotic| exotic.intercepts(key, self.agent)) {
            return None;
        }
        let shape = shapes.get(id);
        let found = shape.table.borrow().find(key, shape.count as usize);
        let Some((position, attributes)) = found else { return Some(None) };
        Some(Some((self.lasting(id, Place::of(position, kind, inline_slots))?, attributes)))
    }

    fn lasting(&self, shape: ShapeId, place: Place) -> Option<Place> {
        (!matches!(place, Place::Inline(word) if !self.agent.shapes.keeps_inline_slot(shape, word))).then_some(place)
    }

    pub(super) fn plan_load(&mut self, shape: ShapeId, key: Key) -> Option<Load<'h>> {
        Some(match self.own_property(shape, key)? {
            Some((_, attributes)) if attributes.has(Attributes::ACCESSOR) => return None,
            Some((place, _)) => Load::Own { place, is_accessor: false },
            None if key.is_private() => return None,
            None => Load::Inherited(
                self.inherited(self.agent.shapes.prototypes.get(shape.0).cast(), key)?
                    .map_or(Raw::UNDEFINED, |it| it.0),
            ),
        })
    }

    fn plan_store(&mut self, shape: ShapeId, key: Key, is_definition: bool) -> Option<Store<'h>> {
        let (shapes, (kind, inline_slots)) = (&self.agent.shapes, self.agent.shapes.layout(shape)?);
        self.rely_on_shape(shape);
        if key == names::prototype && kind <= Kind::ClassConstructor || shapes.get(shape).is_watched {
            return None;
        }
        if let Some((place, attributes)) = self.own_property(shape, key)? {
            let is_plain = if is_definition {
                attributes == Attributes::ALL && !key.is_private()
            } else {
                attributes.has(Attributes::WRITABLE)
            };
            return is_plain.then_some(Store::Own(place));
        }
        match if is_definition { None } else { self.inherited(shapes.prototypes.get(shape.0).cast(), key)? } {
            _ if key.is_private() && !is_definition => return None,
            Some((stored, attributes)) if attributes.has(Attributes::ACCESSOR) => {
                return Some(Store::Inherited(stored));
            }
            Some((_, attributes)) if !attributes.has(Attributes::WRITABLE) => return None,
            _ => {}
        }
        let next = shapes
            .known_transition(shape, key, Attributes::ALL)
            .filter(|_| matches!(shapes.get(shape).pending, Pending::Nothing))?;
        let place = self.lasting(next, Place::of(shapes.get(shape).count as usize, kind, inline_slots))?;
        Some(Store::Add(place, next))
    }

    /// The shapes to compile for, or `None` if there are too many.
    pub(super) fn likely_shapes(&self, object: NodeId) -> Option<Vec<ShapeId>> {
        let feedback = self.feedback();
        let shapes: Vec<ShapeId> =
            match (self.state.shapes_of(object), self.known_cell(object).and_then(Raw::cast::<RawObject>)) {
                (Some(known), _) => {
                    let is_seen = |&shape: &u32| feedback.has(seen::MANY_SHAPES) || feedback.shapes.contains(&shape);
                    let has_any_seen = known.iter().any(|it| *it != 0 && is_seen(it));
                    known.into_iter().filter(|it| !has_any_seen || is_seen(it)).map(ShapeId).collect()
                }
                _ if feedback.has(seen::MANY_SHAPES) => return None,
                (_, Some(constant)) => vec![constant.shape()],
                _ => feedback.shapes().collect(),
            };
        Some(shapes.into_iter().filter(|&shape| self.agent.shapes.is_alive(shape)).collect())
    }

    fn group<T: PartialEq>(
        &mut self,
        shapes: Vec<ShapeId>,
        plan: impl Fn(&mut Self, ShapeId) -> Option<T>,
    ) -> Option<Groups<T>> {
        let mut groups: Groups<T> = Vec::new();
        for shape in shapes {
            let plan = plan(self, shape)?;
            match groups.iter_mut().find(|group| group.0 == plan) {
                Some(group) => group.1.push(shape),
                None => groups.push((plan, vec![shape])),
            }
        }
        // Planning may have given a prototype a new shape.
        groups.iter().flat_map(|group| &group.1).all(|&shape| self.agent.shapes.is_alive(shape)).then_some(groups)
    }

    /// Does the first of several cases whose test holds, and exits if none does.
    pub(super) fn dispatch<T>(
        &mut self,
        cases: Vec<T>,
        test: impl Fn(&mut Self, &T) -> super::conditions::Test,
        mut action: impl FnMut(&mut Self, T),
    ) {
        let (mut edges, count) = (Vec::new(), cases.len());
        for (number, case) in (1..).zip(cases) {
            let (test, mut rest) = (test(self, &case), None);
            if number == count {
                self.guard(test);
            } else {
                let [holds, fails] = self.branch(test);
                self.resume(holds);
                rest = fails;
            }
            if self.block.is_some() {
                action(self, case);
                edges.extend(self.take_edge());
            }
            if !self.resume(rest) {
                break;
            }
        }
        self.merge(edges, Some(self.frame.index + 1));
    }

    pub(super) fn out_of_line(&mut self, object: NodeId) -> NodeId {
        self.load(object, OUT_OF_LINE, Memory::STORAGE, Type::INTERNAL | Type::INT)
    }

    /// The cell and the offset of a slot that exists.
    fn locate(&mut self, object: NodeId, place: Place) -> (NodeId, i32) {
        match place {
            Place::Inline(word) => (object, 8 * word as i32),
            Place::OutOfLine(index) => (self.out_of_line(object), LIST_ITEMS + 8 * index as i32),
        }
    }

    pub(super) fn load_own(&mut self, object: NodeId, place: Place, key: Key) -> NodeId {
        let (cell, offset) = self.locate(object, place);
        self.load(cell, offset, Memory::property(key.atom_unchecked()), Type::VALUE)
    }

    fn load_planned(&mut self, dst: Register, [object, receiver]: [NodeId; 2], key: Key, load: Load<'h>) {
        let value = match load {
            Load::Own { place, .. } => self.load_own(object, place, key),
            Load::Inherited(stored) => match stored.cast::<Accessor>().map(|accessor| accessor.getter().get()) {
                Some(getter) if getter.is_object() => {
                    return self.call_accessor(getter, receiver, Arguments::Values(Vec::new()), Some(dst));
                }
                getter => self.value(getter.unwrap_or(stored)),
            },
        };
        self.set(dst, value);
    }

    pub(super) fn get_property(&mut self, opcode: Opcode) -> Option<()> {
        let op::GetProperty { dst, object, name, .. } = self.read();
        let object = self.get(object);
        self.load_named(dst, [object, object], Key::name(name.0), opcode == Opcode::GetLength)
    }

    pub(super) fn load_named(
        &mut self,
        dst: Register,
        [object, receiver]: [NodeId; 2],
        key: Key,
        is_length: bool,
    ) -> Option<()> {
        enum Case<'h> {
            StringLength,
            ArrayLength,
            OfString(Raw<'h>),
            Shapes(Load<'h>, Vec<ShapeId>),
            AnyObject,
        }
        let (types, mut cases) = (self.guess(object, self.feedback().types[0]), Vec::new());
        types.is_only(Type::OBJECT | Type::STRING).then_some(())?;
        if types.may_be(Type::STRING) && key == names::length {
            cases.push(Case::StringLength);
        } else if types.may_be(Type::STRING) {
            let found = self.inherited(Some(self.agent.intrinsic(Intrinsic::StringPrototype.builtin())), key)?;
            cases.push(Case::OfString(found.map_or(Raw::UNDEFINED, |it| it.0)));
        }
        if is_length && types.may_be(Type::ARRAY) {
            cases.push(Case::ArrayLength);
        }
        if types.may_be(if is_length { Type::OBJECT - Type::ARRAY } else { Type::OBJECT }) {
            let shapes = self.likely_shapes(object).filter(|shapes| !shapes.is_empty());
            let is_crowded = shapes.is_none();
            match shapes.and_then(|shapes| self.group(shapes, |this, shape| this.plan_load(shape, key))) {
                Some(groups) => cases.extend(groups.into_iter().map(|(load, shapes)| Case::Shapes(load, shapes))),
                None if is_crowded && !key.is_symbol() && object == receiver => cases.push(Case::AnyObject),
                None => return None,
            }
        }
        let has_accessor = |case: &Case| matches!(case, Case::OfString(it) | Case::Shapes(Load::Inherited(it), _) if it.cast::<Accessor>().is_some());
        (!cases.iter().any(has_accessor) || self.has_room_for_accessor()).then_some(())?;
        let test = |this: &mut Self, case: &Case| match case {
            Case::StringLength | Case::OfString(_) => this.has_type(object, Type::STRING),
            Case::ArrayLength => this.has_type(object, Type::ARRAY),
            Case::Shapes(_, shapes) => this.has_shape(object, shapes),
            Case::AnyObject => this.has_type(object, Type::OBJECT),
        };
        self.dispatch(cases, test, |this, case| {
            let object = this.tagged(object);
            let value = match case {
                Case::StringLength => this.load_int(object, STRING_LENGTH, Memory::FIXED),
                Case::ArrayLength => {
                    let length = this.load_int(object, ARRAY_LENGTH, Memory::LENGTH);
                    this.guard_not_negative(length);
                    length
                }
                Case::OfString(stored) => {
                    return this.load_planned(dst, [object, receiver], key, Load::Inherited(stored));
                }
                Case::Shapes(load, _) => return this.load_planned(dst, [object, receiver], key, load),
                Case::AnyObject => {
                    this.prepare_to_allocate();
                    let value = this.add(
                        Op::LoadNamed(key.atom_unchecked()),
                        &[object],
                        Repr::Tagged,
                        Type::VALUE | Type::EMPTY,
                    );
                    this.guard_present(value);
                    value
                }
            };
            this.set(dst, value);
        });
        Some(())
    }

    /// The object's out-of-line list, with room for this index.
    fn reserve_slot(&mut self, object: NodeId, index: usize) {
        let (list, index) = (self.out_of_line(object), self.int_constant(index as i32));
        let grow = |this: &mut Self| this.helper(Helper::ReserveSlot, &[object, index], Repr::Tagged, Type::INTERNAL);
        let check = |this: &mut Self| {
            let length = this.load_int(list, LIST_LENGTH, Memory::FIXED);
            this.choose(this.compare_ints(Comparison::Below, index, length), |_| list, grow)
        };
        let list = self.choose(!self.has_type(list, Type::INT), check, grow);
        self.state.forget(Memory::STORAGE);
        self.state.learn_of(Op::Load(OUT_OF_LINE, Memory::STORAGE), object, list);
    }

    fn add_property(&mut self, object: NodeId, old: ShapeId, next: ShapeId, place: Place) {
        self.guard(!self.has_flags(object, flags::NOT_EXTENSIBLE));
        if let Place::OutOfLine(index) = place {
            self.reserve_slot(object, index);
        }
        self.rely_on_shape(next);
        let number = self.int_constant(next.0 as i32);
        self.effect(Op::Store { offset: SHAPE, has_barrier: false }, &[object, number]);
        self.state
            .facts
            .retain(|fact| !matches!(fact.op, Op::Guard(Condition::HasShape(shapes), _) if shapes.contains(&old.0)));
        self.state.note_effects(Memory::SHAPE);
        self.learn_shape(object, next);
    }

    pub(super) fn learn_shape(&mut self, object: NodeId, shape: ShapeId) {
        self.state.learn_of(Op::Guard(Condition::HasShape([shape.0, 0, 0, 0]), true), object, object);
    }

    pub(super) fn set_property(&mut self, opcode: Opcode) -> Option<()> {
        let op::SetProperty { object, value, name, .. } = self.read();
        let (object, value) = (self.get(object), self.get(value));
        self.store_named(object, Key::name(name.0), value, opcode == Opcode::DefineProperty)
    }

    pub(super) fn store_named(&mut self, object: NodeId, key: Key, value: NodeId, is_definition: bool) -> Option<()> {
        self.guess(object, self.feedback().types[0]).is_only(Type::OBJECT).then_some(())?;
        let shapes = self.likely_shapes(object).filter(|shapes| !shapes.is_empty())?;
        let groups = self.group(shapes, |this, shape| this.plan_store(shape, key, is_definition))?;
        let setter_of = |stored: Raw<'h>| stored.cast::<Accessor>().map(|it| it.setter().get()).filter(Raw::is_object);
        let is_possible = |group: &(Store<'h>, Vec<ShapeId>)| match group.0 {
            Store::Inherited(stored) => setter_of(stored).is_some() && self.has_room_for_accessor(),
            _ => group.1.iter().all(|&shape| !self.agent.shapes.get(shape).is_watched),
        };
        groups.iter().all(is_possible).then_some(())?;
        self.dispatch(
            groups,
            |this, group| this.has_shape(object, &group.1),
            |this, (store, shapes)| {
                let object = this.tagged(object);
                let place = match store {
                    Store::Own(place) => place,
                    Store::Add(place, next) => {
                        this.add_property(object, shapes[0], next, place);
                        place
                    }
                    Store::Inherited(stored) => {
                        return this.call_accessor(
                            setter_of(stored).unwrap_or(stored),
                            object,
                            Arguments::Values(vec![value]),
                            None,
                        );
                    }
                };
                let (cell, offset) = this.locate(object, place);
                this.store(cell, offset, Memory::property(key.atom_unchecked()), value);
            },
        );
        Some(())
    }

    pub(super) fn instance_of(&mut self) -> Option<NodeId> {
        let (value, constructor) = (self.operand(2), self.operand(3));
        let function =
            self.known_cell(constructor).or(self.only_target(self.feedback().targets[0]))?.cast::<RawObject>()?;
        (function.has_flag(flags::CALLABLE) && function.kind() != Kind::BoundFunction).then_some(())?;
        let Load::Inherited(method) = self.plan_load(function.shape(), names::symbol_has_instance)? else {
            return None;
        };
        let Load::Own { place, .. } = self.plan_load(function.shape(), names::prototype)? else { return None };
        self.agent.is_intrinsic(method, Intrinsic::HasInstance.builtin()).then_some(())?;
        let constructor = self.guard_value(constructor, function.raw());
        let current = function.slot(place).get();
        // A change of a closure's `prototype` always reaches the compiler.
        let is_constant =
            function.kind() <= Kind::ClassConstructor && self.rely_on(function, Some(names::prototype)).is_some();
        let test = self.has_shape(constructor, &[function.shape()]);
        self.guard(test);
        let prototype =
            if is_constant { self.value(current) } else { self.load_own(constructor, place, names::prototype) };
        let inputs = [self.tagged(value), self.guard_type(prototype, Type::OBJECT)];
        Some(self.add_checked(Op::InheritsFrom, &inputs, Repr::Tagged, Type::BOOLEAN))
    }
}
