//! Quickened opcodes, to which an instruction rewrites itself once it has seen its operands. Each has the same operands
//! as the original, and falls back on it whenever its one case does not apply.
use super::fast_calls::try_unsampled_fast_call;
use super::properties::{finish_load, retry_as};
use super::require;
use crate::cells::{NativeFunction, RawObject, RawString, TypedArrayObject};
use crate::interpreter::dispatch::{Execute, Flow, Handler, handler};
use crate::interpreter::step::{FastStep, Step};
use crate::object::{ElementType, FastCall, TypedElements};
use pellucid_lang::bytecode::{Instruction, Opcode, Register, Source, op};

trait Case: Copy {
    type Original: Execute;
    /// As `Execute::fast`.
    fn attempt(op: Self::Original, at: FastStep) -> Option<Flow>;
}

#[derive(Clone, Copy)]
struct Quickened<C: Case>(C::Original);

impl<C: Case> Instruction for Quickened<C> {
    const OPCODE: Opcode = C::Original::OPCODE;
    const UNITS: usize = C::Original::UNITS;

    #[inline(always)]
    fn read_from(source: impl Source) -> Self {
        Quickened(C::Original::read_from(source))
    }

    fn write(self, units: &mut Vec<u16>) {
        self.0.write(units);
    }
}

impl<C: Case> Execute for Quickened<C> {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        match C::attempt(self.0, at) {
            None => retry_as::<C::Original>(),
            done => done,
        }
    }
}

macro_rules! forms {
    ($($(#[$doc:meta])* $name:ident($original:ident) |$op:ident, $at:ident| $attempt:expr;)*) => {
        #[derive(Clone, Copy)]
        pub enum QuickOpcode { $($(#[$doc])* $name,)* }

        /// The handlers, in the order of `QuickOpcode`. Their opcodes are numbered after the compiler's.
        pub const HANDLERS: &[Handler] = &[$(handler::<Quickened<$name>, false>,)*];

        /// The instruction that each stands for.
        pub const ORIGINALS: &[Opcode] = &[$(Opcode::$original,)*];

        $(
            #[derive(Clone, Copy)]
            struct $name;

            impl Case for $name {
                type Original = op::$original;
                #[inline(always)]
                fn attempt($op: op::$original, $at: FastStep) -> Option<Flow> {
                    $attempt
                }
            }
        )*
    };
}

forms! {
    /// For an instruction that keeps seeing different shapes.
    GetMegamorphic(GetProperty) |op, at| get_megamorphic(op, at);
    GetFromString(GetProperty) |op, at| get_from_string(op, at);
    GetCharacter(GetElement) |op, at| get_character(op, at);
    GetUint8(GetElement) |op, at| get_typed(op, at, ElementType::Uint8);
    GetInt16(GetElement) |op, at| get_typed(op, at, ElementType::Int16);
    GetUint16(GetElement) |op, at| get_typed(op, at, ElementType::Uint16);
    GetInt32(GetElement) |op, at| get_typed(op, at, ElementType::Int32);
    GetUint32(GetElement) |op, at| get_typed(op, at, ElementType::Uint32);
    GetFloat32(GetElement) |op, at| get_typed(op, at, ElementType::Float32);
    GetFloat64(GetElement) |op, at| get_typed(op, at, ElementType::Float64);
    SetUint8(SetElement) |op, at| set_typed(op, at, ElementType::Uint8);
    SetInt16(SetElement) |op, at| set_typed(op, at, ElementType::Int16);
    SetUint16(SetElement) |op, at| set_typed(op, at, ElementType::Uint16);
    SetInt32(SetElement) |op, at| set_typed(op, at, ElementType::Int32);
    SetUint32(SetElement) |op, at| set_typed(op, at, ElementType::Uint32);
    SetFloat32(SetElement) |op, at| set_typed(op, at, ElementType::Float32);
    SetFloat64(SetElement) |op, at| set_typed(op, at, ElementType::Float64);

    CallPop(CallMethod0) |op, at| call(at, FastCall::ArrayPop, [op.dst, op.callee, op.this], op.args);
    CallPush(CallMethod1) |op, at| call(at, FastCall::ArrayPush, [op.dst, op.callee, op.this], op.args);
    CallCharCodeAt(CallMethod1) |op, at| call(at, FastCall::StringCharCodeAt, [op.dst, op.callee, op.this], op.args);
    CallCharAt(CallMethod1) |op, at| call(at, FastCall::StringCharAt, [op.dst, op.callee, op.this], op.args);
    CallAbs(CallMethod1) |op, at| call(at, FastCall::MathAbs, [op.dst, op.callee, op.this], op.args);
    CallFloor(CallMethod1) |op, at| call(at, FastCall::MathFloor, [op.dst, op.callee, op.this], op.args);
    CallSqrt(CallMethod1) |op, at| call(at, FastCall::MathSqrt, [op.dst, op.callee, op.this], op.args);
    CallMax(CallMethod2) |op, at| call(at, FastCall::MathMax, [op.dst, op.callee, op.this], op.args);
    CallMin(CallMethod2) |op, at| call(at, FastCall::MathMin, [op.dst, op.callee, op.this], op.args);
    CallImul(CallMethod2) |op, at| call(at, FastCall::MathImul, [op.dst, op.callee, op.this], op.args);
}

impl QuickOpcode {
    #[inline(always)]
    pub fn opcode(self) -> u16 {
        Opcode::ALL.len() as u16 + self as u16
    }
}

#[inline(always)]
fn get_megamorphic(op: op::GetProperty, at: FastStep) -> Option<Flow> {
    let object = at.get(op.object).cast::<RawObject>()?;
    finish_load::<op::GetProperty>(at, op.dst, object.raw(), at.agent.caches.find_load(object, op.name.0)?.load()?)
}

#[inline(always)]
fn get_from_string(op: op::GetProperty, at: FastStep) -> Option<Flow> {
    require(at.get(op.object).is_string())?;
    at.put(op.dst, at.cache::<op::GetProperty>().find_for_string()?)
}

#[inline(always)]
fn get_character(op: op::GetElement, at: FastStep) -> Option<Flow> {
    let string = at.get(op.object).cast::<RawString>()?;
    at.put(op.dst, super::elements::character(string, at.get(op.key).as_int()? as u32 as usize, at.agent)?)
}

#[inline(always)]
fn typed<'h>(at: FastStep<'h>, register: Register, element: ElementType) -> Option<TypedArrayObject<'h>> {
    let array = at.get(register).cast::<TypedArrayObject>()?;
    require(array.element_type().get() == element as u32)?;
    Some(array)
}

#[inline(always)]
fn get_typed(op: op::GetElement, at: FastStep, element: ElementType) -> Option<Flow> {
    let cells =
        typed(at, op.object, element)?.element_bytes(at.get(op.key).as_int()? as u32 as usize, element.size())?;
    at.put(op.dst, element.load_plain(cells)?)
}

#[inline(always)]
fn set_typed(op: op::SetElement, at: FastStep, element: ElementType) -> Option<Flow> {
    let cells =
        typed(at, op.object, element)?.element_bytes(at.get(op.key).as_int()? as u32 as usize, element.size())?;
    element.store_plain(cells, at.get(op.value))?;
    Some(Flow::Next)
}

/// Quickens an element access for this type of typed array, if the type has quickened opcodes.
#[inline(always)]
pub fn quicken_typed(step: Step, element: ElementType, is_store: bool) {
    let (load, store) = match element {
        ElementType::Uint8 => (QuickOpcode::GetUint8, QuickOpcode::SetUint8),
        ElementType::Int16 => (QuickOpcode::GetInt16, QuickOpcode::SetInt16),
        ElementType::Uint16 => (QuickOpcode::GetUint16, QuickOpcode::SetUint16),
        ElementType::Int32 => (QuickOpcode::GetInt32, QuickOpcode::SetInt32),
        ElementType::Uint32 => (QuickOpcode::GetUint32, QuickOpcode::SetUint32),
        ElementType::Float32 => (QuickOpcode::GetFloat32, QuickOpcode::SetFloat32),
        ElementType::Float64 => (QuickOpcode::GetFloat64, QuickOpcode::SetFloat64),
        _ => return,
    };
    step.quicken(if is_store { store } else { load }.opcode());
}

#[inline(always)]
fn call<const N: usize>(
    at: FastStep,
    which: FastCall,
    [dst, callee, this]: [Register; 3],
    args: [Register; N],
) -> Option<Flow> {
    require(at.get(callee).cast::<NativeFunction>()?.native().get().fast == which && !at.agent.stack.is_tracing())?;
    let this = at.get(this);
    let (first, second) = (if N > 0 { at.get(args[0]) } else { this }, if N > 1 { at.get(args[1]) } else { this });
    at.put(dst, try_unsampled_fast_call(which, this, N, [first, second], at.agent)?)
}

/// Quickens an instruction that has just called this built-in, if there is a quickened opcode for the pair.
#[inline(always)]
pub fn quicken_call(step: Step, which: FastCall) {
    let (original, form) = match which {
        FastCall::ArrayPop => (Opcode::CallMethod0, QuickOpcode::CallPop),
        FastCall::ArrayPush => (Opcode::CallMethod1, QuickOpcode::CallPush),
        FastCall::StringCharCodeAt => (Opcode::CallMethod1, QuickOpcode::CallCharCodeAt),
        FastCall::StringCharAt => (Opcode::CallMethod1, QuickOpcode::CallCharAt),
        FastCall::MathAbs => (Opcode::CallMethod1, QuickOpcode::CallAbs),
        FastCall::MathFloor => (Opcode::CallMethod1, QuickOpcode::CallFloor),
        FastCall::MathSqrt => (Opcode::CallMethod1, QuickOpcode::CallSqrt),
        FastCall::MathMax => (Opcode::CallMethod2, QuickOpcode::CallMax),
        FastCall::MathMin => (Opcode::CallMethod2, QuickOpcode::CallMin),
        FastCall::MathImul => (Opcode::CallMethod2, QuickOpcode::CallImul),
        _ => return,
    };
    if step.unwatched_opcode() == original as usize {
        step.quicken(form.opcode());
    }
}
