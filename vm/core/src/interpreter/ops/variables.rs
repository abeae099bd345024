//! Constants, boxes, captures and globals.
use super::{next_if, require};
use crate::heap::{External, Field, Header, Kind, List, Named, Raw, VariableBox, Word};
use crate::interpreter::dispatch::{Flow, Machine, handlers};
use crate::object::Key;
use crate::runtime::GlobalSlot;
use pellucid_lang::bytecode::{GlobalDeclarations, GlobalName};

/// The contents of a value that the compiler knows to be a box.
#[inline(always)]
fn contents(cell: Raw) -> Field {
    // SAFETY: the compiler passes only boxes to the instructions that use this.
    unsafe { VariableBox::from_bits(cell.bits()) }.value()
}

#[inline(always)]
fn capture<'h>(at: Machine<'h>, index: u32) -> Raw<'h> {
    // SAFETY: the compiler numbers only the captures that the function lists.
    unsafe { at.fp.closure().capture_unchecked(index as usize) }
}

#[inline(always)]
fn global<'h>(at: Machine<'h>, name: GlobalName, word: usize) -> Field<'h> {
    // SAFETY: linking made the slot, and the list of slots never shrinks.
    unsafe { List::from_bits(at.heap.named(Named::GlobalSlots).bits()).field_unchecked(name.0 as usize + word) }
}

#[inline(always)]
fn present(value: Raw) -> Option<Raw> {
    require(!value.is_empty()).map(|()| value)
}

#[inline(always)]
fn try_new_box<'h>(at: Machine<'h>, value: Raw<'h>) -> Option<VariableBox<'h>> {
    let cell = at.heap.try_allocate(2)?;
    // SAFETY: the words are a whole box.
    unsafe {
        cell.cast::<[u64; 2]>().write([Header::new(Kind::VariableBox, 2, 0).bits(), value.bits()]);
        Some(VariableBox::at(cell))
    }
}

handlers! { |op, at, vm|
    Move fast { at.put(op.dst, at.get(op.src)) };
    LoadUndefined fast { at.put(op.dst, Raw::UNDEFINED) };
    LoadNull fast { at.put(op.dst, Raw::NULL) };
    LoadTrue fast { at.put(op.dst, true) };
    LoadFalse fast { at.put(op.dst, false) };
    LoadEmpty fast { at.put(op.dst, Raw::EMPTY) };
    LoadInt fast { at.put(op.dst, op.value) };
    // SAFETY: a NaN that the compiler folded came from arithmetic.
    LoadDouble fast { at.put(op.dst, unsafe { Raw::computed(op.value) }) };
    LoadConstant fast { at.put(op.dst, at.fp.closure().code().get().constant(op.constant.0)) };
    LoadCallee fast { at.put(op.dst, at.fp.callee()) };

    CheckInitialized
        fast { next_if(!at.get(op.value).is_empty()) }
        slow { Err(vm.uninitialized_error(&Key::name(op.name.0).describe(vm))) };
    NewBox
        fast { at.put(op.dst, try_new_box(at, at.get(op.value))?) }
        slow { at.put(op.dst, VariableBox::new(at.fp.get(op.value), vm)) };
    NewEmptyBox
        fast { at.put(op.dst, try_new_box(at, Raw::EMPTY)?) }
        slow { at.put(op.dst, VariableBox::new(Raw::EMPTY, vm)) };
    GetBox
        fast { at.put(op.dst, present(contents(at.get(op.cell)).get())?) }
        slow { Err(vm.uninitialized_error(&Key::name(op.name.0).describe(vm))) };
    SetBox
        fast { next_if(contents(at.get(op.cell)).try_set(at.get(op.value), at.heap)) }
        slow {
            contents(at.fp.get(op.cell)).set(at.fp.get(op.value), vm);
            Ok(Flow::Next)
        };
    GetCapture fast { at.put(op.dst, capture(at, op.index)) };
    GetCapturedBox
        fast { at.put(op.dst, present(contents(capture(at, op.index)).get())?) }
        slow { Err(vm.uninitialized_error(&at.fp.code().info.captures[op.index as usize].name.to_string())) };
    SetCapturedBox
        fast { next_if(contents(capture(at, op.index)).try_set(at.get(op.value), at.heap)) }
        slow {
            contents(at.fp.closure().capture(op.index as usize)).set(at.fp.get(op.value), vm);
            Ok(Flow::Next)
        };

    NewOverflow slow { at.put(op.dst, List::from_iter((0..op.length).map(|_| Raw::UNDEFINED), vm)) };
    GetOverflow slow { at.put(op.dst, at.fp.get(op.list).expect::<List>().get(op.index as usize)) };
    SetOverflow slow {
        at.fp.get(op.list).expect::<List>().set(op.index as usize, at.fp.get(op.value), vm);
        Ok(Flow::Next)
    };

    GetGlobal
        fast { at.put(op.dst, present(global(at, op.name, GlobalSlot::VALUE).get())?) }
        slow {
            let value = vm.get_global(GlobalSlot(op.name.0))?;
            at.put_value(op.dst, value.ok_or_else(|| vm.undefined_global_error(GlobalSlot(op.name.0)))?, vm)
        };
    GetGlobalOrUndefined
        fast { at.put(op.dst, present(global(at, op.name, GlobalSlot::VALUE).get())?) }
        slow {
            let value = vm.get_global(GlobalSlot(op.name.0))?;
            at.put(op.dst, value.map_or(Raw::UNDEFINED, |value| value.raw(vm)))
        };
    SetGlobal
        fast {
            require(global(at, op.name, GlobalSlot::IS_WRITABLE).get() == Raw::TRUE)?;
            next_if(global(at, op.name, GlobalSlot::VALUE).try_set(at.get(op.value), at.heap))
        }
        slow { vm.set_global(GlobalSlot(op.name.0), at.value(op.value), at.is_strict()).map(|()| Flow::Next) };
    InitializeGlobal slow {
        vm.initialize_global(GlobalSlot(op.name.0), at.fp.get(op.value));
        Ok(Flow::Next)
    };
    DeclareGlobals slow {
        let declarations = at.fp.closure().code().get().constant(op.declarations.0);
        vm.declare_globals(declarations.expect::<External<GlobalDeclarations>>().get()).map(|()| Flow::Next)
    };

    CountCoverage fast {
        at.fp.code().linked()?.coverage.get(op.counter as usize)?.1.update(|count| count + 1);
        Some(Flow::Next)
    };
}
