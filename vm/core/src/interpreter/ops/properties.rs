//! Named and private properties, through the caches.
use super::calls::call_accessor;
use super::specialized::Form;
use super::{next_if, require};
use crate::builtins::string;
use crate::heap::raw::{CELL_TAG, has_tag};
use crate::heap::{Accessor, ArrayObject, Heap, Raw, RawObject, RawString, Symbol, Value, Word, flags};
use crate::interpreter::caches::{Answer, DEFINITION, Site, store_dependency};
use crate::interpreter::dispatch::{Flow, Machine, Step, handler, handlers};
use crate::object::{Attributes, Key, ShapeId};
use crate::runtime::{Js, Vm};
use crate::string::names;
use pellucid_lang::bytecode::{Instruction, Opcode, Register, op};

#[inline(always)]
fn as_accessor(stored: Raw) -> Option<Accessor> {
    // SAFETY: the only internal cells in property slots are accessors.
    has_tag(stored.bits(), CELL_TAG).then(|| unsafe { Accessor::from_bits(stored.bits()) })
}

/// Ends the instruction `I` with what a slot holds: a value, or an accessor to call.
#[inline(always)]
pub(super) fn finish_load<'h, I: Instruction>(
    at: Machine<'h>,
    dst: Register,
    receiver: Raw<'h>,
    stored: Raw<'h>,
) -> Option<Flow> {
    match as_accessor(stored) {
        None => at.put(dst, stored),
        Some(accessor) => call_accessor(at, at.pc.plus(I::UNITS), Some(dst), accessor.getter().get(), receiver, None),
    }
}

/// The answer for a shape, from the site or else from the shared table.
#[inline(always)]
fn cached(site: Site, shape: ShapeId, shared: impl FnOnce() -> Option<Answer>) -> Option<Answer> {
    if site.shape() == shape { Some(site.answer()) } else { require(site.tolerates_miss()).and_then(|()| shared()) }
}

/// `I` has the operands of `GetProperty`.
#[inline(always)]
fn load<I: Instruction>(at: Machine) -> Option<Flow> {
    let (op, site) = (at.pc.read::<op::GetProperty>(), Site::of::<I>(at.pc));
    let (receiver, loads) = (at.get(op.object), &at.heap.caches.loads);
    let stored = match receiver.cast::<RawObject>() {
        Some(object) => cached(site, object.shape(), || loads.find(object.shape(), op.name.0))?.load(object),
        None if receiver.is_string() => {
            cached(site, ShapeId::STRING, || loads.find(ShapeId::STRING, op.name.0))?.inherited()
        }
        None => return None,
    };
    finish_load::<I>(at, op.dst, receiver, stored)
}

/// Fills the caches for a load, and gives the answer if it went into the site.
fn learn_load(at: Step, heap: &Heap) -> Option<Answer> {
    let (op, site) = (at.pc.read::<op::GetProperty>(), Site::of::<op::GetProperty>(at.pc));
    let (receiver, atom) = (at.fp.get(op.object), op.name.0);
    let (shape, answer) = match receiver.cast::<RawObject>() {
        Some(object) => {
            let answer =
                heap.caches.loads.find(object.shape(), atom).or_else(|| heap.learn_load(object, Key::name(atom)))?;
            (object.shape(), answer)
        }
        None => {
            require(receiver.is_string() && Key::name(atom) != names::length)?;
            let found = heap.intrinsic(&string::PROTOTYPE).watch_chain(Key::name(atom), heap)?;
            let answer = Answer(found.map_or(Raw::UNDEFINED, |(stored, _)| stored).bits());
            heap.caches.loads.fill(ShapeId::STRING, atom, answer, Some(atom), heap);
            (ShapeId::STRING, answer)
        }
    };
    require(site.shape() != shape && !site.tolerates_miss())?;
    heap.fill_site(site, at.fp, shape, answer, (!answer.is_action()).then_some(atom));
    Some(answer)
}

fn load_in_full(at: Step, vm: &mut Vm) -> Js<Flow> {
    let op = at.pc.read::<op::GetProperty>();
    let value = at.value(op.object).get_property(Key::name(op.name.0), vm)?;
    at.put_value(op.dst, value, vm)
}

/// Carries out a store's action, unless that takes a call.
#[inline(always)]
fn try_store<'h>(object: RawObject<'h>, answer: Answer, value: Raw<'h>, heap: &'h Heap) -> Option<Flow> {
    require(!(answer.has(Answer::ADD) && object.has_flag(flags::NOT_EXTENSIBLE)))?;
    let slot = if answer.has(Answer::EXTRA) {
        object.extra_list()?.field(answer.index())?
    } else {
        // SAFETY: every object of the cached shape has room for this slot.
        unsafe { object.inline_slot_unchecked(answer.index()) }
    };
    require(slot.try_set(value, heap))?;
    if answer.has(Answer::ADD) {
        object.set_shape(answer.new_shape());
    }
    Some(Flow::Next)
}

/// Ends the instruction `I` with a store's action, or a call of its setter.
#[inline(always)]
pub(super) fn finish_store<'h, I: Instruction>(
    at: Machine<'h>,
    object: RawObject<'h>,
    answer: Answer,
    value: Raw<'h>,
) -> Option<Flow> {
    if answer.is_action() {
        return try_store(object, answer, value, at.heap);
    }
    call_accessor(
        at,
        at.pc.plus(I::UNITS),
        None,
        as_accessor(answer.inherited())?.setter().get(),
        object.raw(),
        Some(value),
    )
}

/// `I` has the operands of `SetProperty`, and `flavor` is 0 or `DEFINITION`.
#[inline(always)]
fn store<I: Instruction>(at: Machine, flavor: u32) -> Option<Flow> {
    let op = at.pc.read::<op::SetProperty>();
    let object = at.get(op.object).cast::<RawObject>()?;
    let answer = cached(Site::of::<I>(at.pc), object.shape(), || {
        at.heap.caches.stores.find(object.shape(), op.name.0 | flavor)
    })?;
    finish_store::<I>(at, object, answer, at.get(op.value))
}

/// Fills the caches for a store, and carries it out if that runs no script.
fn learn_and_store(at: Step, flavor: u32, heap: &Heap) -> Option<Flow> {
    let (op, site) = (at.pc.read::<op::SetProperty>(), Site::of::<op::SetProperty>(at.pc));
    let object = at.fp.get(op.object).cast::<RawObject>()?;
    let answer = if site.shape() == object.shape() {
        site.answer()
    } else {
        heap.learn_store(object, Key::name(op.name.0), flavor)?
    };
    if site.shape() != object.shape() && !site.tolerates_miss() {
        heap.fill_site(site, at.fp, object.shape(), answer, store_dependency(answer, op.name.0, flavor));
        at.pc.rewrite(match answer {
            _ if flavor == DEFINITION => Opcode::DefineProperty,
            _ if !answer.is_action() || answer.has(Answer::EXTRA) => Opcode::SetProperty,
            _ if answer.has(Answer::ADD) => Opcode::AddInlineSlot,
            _ => Opcode::SetInlineSlot,
        } as u16);
    }
    next_if(answer.store(object, at.fp.get(op.value), heap))
}

/// The object in a register and its site's answer, if the site is for its shape.
#[inline(always)]
fn hit<'h, I: Instruction>(at: Machine<'h>, register: Register) -> Option<(RawObject<'h>, Answer)> {
    let (object, site) = (at.get(register).cast::<RawObject>()?, Site::of::<I>(at.pc));
    require(object.shape() == site.shape()).map(|()| (object, site.answer()))
}

#[inline(always)]
pub(super) fn retry_as<I: crate::interpreter::dispatch::Execute>(at: Machine) -> Option<Flow> {
    std::hint::cold_path();
    Some(Flow::Continue(handler::<I, false>, at.pc, at.fp))
}

#[inline(always)]
fn private_answer<'h>(at: Machine<'h>, object: Register, key: Register) -> Option<(RawObject<'h>, Answer)> {
    let object = at.get(object).cast::<RawObject>()?;
    Some((object, at.heap.caches.loads.find(object.shape(), at.get(key).cast::<Symbol>()?.atom().get())?))
}

/// The slot of a private field, or the TypeError for trying to `action` it.
fn private_slot<'h>(object: Raw<'h>, key: Raw<'h>, action: &str, heap: &'h Heap) -> Js<crate::heap::Field<'h>> {
    let key = Key::from(key.expect::<Symbol>());
    let slot = object.cast::<RawObject>().and_then(|object| {
        heap.learn_load(object, key);
        Some(object.slot(object.find_named(key, heap)?.0))
    });
    let refusal =
        || format!("Cannot {action} private member {} of an object whose class did not declare it", key.describe(heap));
    slot.ok_or_else(|| heap.type_error(refusal()))
}

handlers! { |op, at, vm|
    GetProperty
        fast { load::<Self>(at) }
        slow {
            if let Some(answer) = learn_load(at, vm) {
                let is_accessor = if answer.is_action() { answer.has(Answer::ACCESSOR) } else { as_accessor(answer.inherited()).is_some() };
                at.pc.rewrite(match at.value(op.object).is_object() {
                    true if Site::of::<Self>(at.pc).is_polymorphic() => Form::GetShared.opcode(),
                    _ if is_accessor => Opcode::GetProperty as u16,
                    false => Form::GetFromString.opcode(),
                    true if !answer.is_action() => Opcode::GetInherited as u16,
                    true if answer.has(Answer::EXTRA) => Opcode::GetExtraSlot as u16,
                    true => Opcode::GetInlineSlot as u16,
                });
            }
            load_in_full(at, vm)
        };
    GetInlineSlot fast {
        let Some((object, answer)) = hit::<Self>(at, op.object) else { return retry_as::<op::GetProperty>(at) };
        // SAFETY: every object of the cached shape has this slot.
        at.put(op.dst, unsafe { object.inline_slot_unchecked(answer.index()) }.get())
    };
    GetExtraSlot fast {
        let Some((object, answer)) = hit::<Self>(at, op.object) else { return retry_as::<op::GetProperty>(at) };
        // SAFETY: every object of the cached shape has this slot.
        at.put(op.dst, unsafe { object.extra_slot_unchecked(answer.index()) }.get())
    };
    GetInherited fast {
        let Some((_, answer)) = hit::<Self>(at, op.object) else { return retry_as::<op::GetProperty>(at) };
        at.put(op.dst, answer.inherited())
    };
    GetLength
        fast {
            match at.get(op.object).cast::<ArrayObject>() {
                Some(array) => at.put(op.dst, i32::try_from(array.length().get()).ok()?),
                None => at.put(op.dst, at.get(op.object).cast::<RawString>()?.len() as i32),
            }
        }
        second { load::<Self>(at) }
        slow {
            learn_load(at, vm);
            load_in_full(at, vm)
        };

    SetProperty
        fast { store::<Self>(at, 0) }
        slow {
            if learn_and_store(at, 0, vm).is_none() {
                at.value(op.object).set_property(Key::name(op.name.0), at.value(op.value), at.is_strict(), vm)?;
            }
            Ok(Flow::Next)
        };
    SetInlineSlot fast {
        let Some((object, answer)) = hit::<Self>(at, op.object) else { return retry_as::<op::SetProperty>(at) };
        // SAFETY: every object of the cached shape has this slot.
        let slot = unsafe { object.inline_slot_unchecked(answer.index()) };
        next_if(slot.try_set(at.get(op.value), at.heap)).or_else(|| retry_as::<op::SetProperty>(at))
    };
    AddInlineSlot fast {
        let Some((object, answer)) = hit::<Self>(at, op.object) else { return retry_as::<op::SetProperty>(at) };
        // SAFETY: every object of the cached shape has room for this slot.
        let slot = unsafe { object.inline_slot_unchecked(answer.index()) };
        if object.has_flag(flags::NOT_EXTENSIBLE) || !slot.try_set(at.get(op.value), at.heap) {
            return retry_as::<op::SetProperty>(at);
        }
        object.set_shape(answer.new_shape());
        Some(Flow::Next)
    };
    DefineProperty
        fast { store::<Self>(at, DEFINITION) }
        slow {
            if learn_and_store(at, DEFINITION, vm).is_none() {
                at.value(op.object).require_object(vm)?.create_data_property(Key::name(op.name.0), at.value(op.value), vm)?;
            }
            Ok(Flow::Next)
        };

    GetPrivate
        fast {
            let (object, answer) = private_answer(at, op.object, op.key)?;
            at.put(op.dst, answer.load(object))
        }
        slow { at.put(op.dst, private_slot(at.fp.get(op.object), at.fp.get(op.key), "read", vm)?.get()) };
    SetPrivate
        fast {
            let (object, answer) = private_answer(at, op.object, op.key)?;
            try_store(object, answer, at.get(op.value), at.heap)
        }
        slow {
            private_slot(at.fp.get(op.object), at.fp.get(op.key), "write", vm)?.set(at.fp.get(op.value), vm);
            Ok(Flow::Next)
        };
    DefinePrivate
        fast {
            let (object, atom) = (at.get(op.object).cast::<RawObject>()?, at.get(op.key).cast::<Symbol>()?.atom().get());
            try_store(object, at.heap.caches.stores.find(object.shape(), atom | DEFINITION)?, at.get(op.value), at.heap)
        }
        slow {
            let (object, key) = (at.value(op.object).require_object(vm)?.raw(vm), Key::from(at.fp.get(op.key).expect::<Symbol>()));
            if object.find_named(key, vm).is_some() {
                return Err(vm.type_error(format!("Cannot initialize {} twice on the same object", key.describe(vm))));
            }
            vm.learn_store(object, key, DEFINITION);
            object.add_named(key, at.fp.get(op.value), Attributes::ALL, vm);
            Ok(Flow::Next)
        };

    GetPrototype fast { at.put(op.dst, at.heap.shapes.prototypes.get(at.get(op.object).cast::<RawObject>()?.shape().0)) };
    GetSuper
        fast {
            let (object, atom) = (at.get(op.object).cast::<RawObject>()?, at.get(op.key).cast::<RawString>()?.known_atom());
            finish_load::<Self>(at, op.dst, at.get(op.receiver), at.heap.caches.loads.find(object.shape(), atom)?.load(object))
        }
        slow {
            let object = at.value(op.object).to_object(vm)?;
            let value: Value = object.get_with_receiver(at.value(op.key).to_key(vm)?.key(), at.value(op.receiver), vm)?;
            at.put_value(op.dst, value, vm)
        };
    RequireCoercible
        fast { next_if(!at.get(op.value).is_nullish()) }
        slow { Err(vm.type_error(format!("Cannot destructure {}", vm.describe(at.fp.get(op.value))))) };
}
