//! Calls, returns and the prologue. Every call first stages its frame; what happens next depends only
//! on the callee, so all but the usual case is left to handlers that the calls share.
use super::fast_calls::try_fast_call;
use super::literals::{close_over, try_new_array, try_new_object};
use super::specialized::specialize_call;
use super::{next_if, require};
use crate::builtins::{EVAL, error};
use crate::heap::{
    ArgumentsObject, ArrayObject, Closure, External, Heap, Kind, List, Named, NativeFunction, Raw, RawObject,
    RawString, Value, flags,
};
use crate::interpreter::call::{Entered, begin, enter, forward_call, place_arguments};
use crate::interpreter::dispatch::{
    Flow, Machine, Step, Switch, branch, follow, handlers, proceed, proceed_or_exit, unwind,
};
use crate::interpreter::frame::{Fp, HEADER_WORDS, Pc, link};
use crate::object::{Args, FastCall};
use crate::runtime::{Js, Script, Vm};
use pellucid_lang::bytecode::{ErrorKind, EvalSite, FunctionKind, Instruction, Register, op};
use pellucid_lang::compiler::compile_eval;
use std::rc::Rc;

/// Writes a frame for the call `I`. Beyond `args`, its `count` arguments are in place already.
#[inline(always)]
fn stage<I: Instruction, const N: usize>(
    at: Machine,
    base: Register,
    link: u32,
    callee: Raw,
    this: Raw,
    args: [Register; N],
    count: usize,
) -> Fp {
    // An operand lies below the new frame or in its own slot there, so none is overwritten before it is read.
    let (frame, mut index) = (at.fp.plus(base.0.into()), 0);
    frame.set_word(0, this);
    while index < N {
        frame.set_word(1 + index, at.get(args[index]));
        index += 1;
    }
    frame.write_header(at.pc.plus(I::UNITS), at.fp, link, count, callee);
    frame
}

/// The callee's code, if it is linked and its frame fits.
#[inline(always)]
fn ready<'h>(callee: Closure<'h>, frame: Fp, heap: &Heap) -> Option<&'h crate::interpreter::CodeData> {
    let code = callee.code().get().get();
    require(frame.0.wrapping_byte_add(code.frame_bytes.get()) <= heap.stack.limit.get()).map(|()| code)
}

#[inline(always)]
fn try_start(frame: Fp, callee: Raw, this: Raw, count: usize, heap: &Heap) -> Option<Flow> {
    require(callee.cast::<RawObject>()?.kind() == Kind::Closure)?;
    let code = ready(callee.cast()?, frame, heap)?;
    begin(code, frame, count);
    Some(Flow::Goto(if this.is_object() { code.object_entry.get() } else { code.entry.get() }, frame))
}

#[inline(always)]
fn call<I: Instruction, const N: usize>(
    at: Machine,
    [dst, base, callee]: [Register; 3],
    this: Raw,
    args: [Register; N],
    count: usize,
) -> Option<Flow> {
    let callee = at.get(callee);
    let frame = stage::<I, N>(at, base, dst.0.into(), callee, this, args, count);
    try_start(frame, callee, this, count, at.heap).or(Some(Flow::Continue(other_call_handler, at.pc, frame)))
}

#[inline(always)]
fn construct<I: Instruction, const N: usize>(
    at: Machine,
    [dst, base, callee]: [Register; 3],
    target: Register,
    args: [Register; N],
    count: usize,
) -> Option<Flow> {
    let (callee, target) = (at.get(callee), at.get(target));
    at.heap.set_named(Named::NewTarget, target);
    let frame = stage::<I, N>(at, base, u32::from(dst.0) | link::CONSTRUCT, callee, Raw::UNDEFINED, args, count);
    try_construct(frame, callee, target, count, at.heap).or(Some(Flow::Continue(general_call_handler, at.pc, frame)))
}

#[inline(always)]
fn try_construct<'h>(frame: Fp, callee: Raw<'h>, target: Raw<'h>, count: usize, heap: &'h Heap) -> Option<Flow> {
    let code = ready(callee.cast::<Closure>().filter(|it| it.object().has_flag(flags::CONSTRUCTOR))?, frame, heap)?;
    frame.set_word(
        0,
        match code.info.kind {
            FunctionKind::DerivedConstructor => Raw::EMPTY,
            _ => try_new_object(target.cast::<Closure>()?.instance().get()?, |_| Raw::UNDEFINED, heap)?.raw(),
        },
    );
    begin(code, frame, count);
    Some(Flow::Goto(code.object_entry.get(), frame))
}

/// Calls a getter, or with an argument a setter, in a frame above all of the caller's registers.
#[inline(always)]
pub(super) fn call_accessor(
    at: Machine,
    return_pc: Pc,
    dst: Option<Register>,
    function: Raw,
    this: Raw,
    argument: Option<Raw>,
) -> Option<Flow> {
    let registers = u16::try_from(at.fp.code().register_count()).ok()?;
    let frame = at.fp.plus(usize::from(registers) + HEADER_WORDS);
    require(function.is_object() && frame.plus(2).0 <= at.heap.stack.limit.get())?;
    frame.set_word(0, this);
    frame.set_word(1, argument.unwrap_or(Raw::UNDEFINED));
    // A setter's result goes to the first word of its own header, which is dead by then.
    frame.write_header(
        return_pc,
        at.fp,
        dst.map_or(registers, |dst| dst.0).into(),
        argument.is_some().into(),
        function,
    );
    Some(Flow::Continue(staged_call_handler, at.pc, frame))
}

#[inline(never)]
fn staged_call_handler(pc: Pc, frame: Fp, vm: &mut Vm, switch: &Switch) {
    let flow = try_start(frame, frame.callee(), frame.word(0), frame.argument_count(), vm);
    follow::<op::Call, false>(flow.unwrap_or(Flow::Continue(other_call_handler, pc, frame)), pc, frame, vm, switch);
}

#[inline(always)]
fn first_arguments<'h>(frame: Fp) -> [Raw<'h>; 2] {
    let count = frame.argument_count();
    [frame.word(count.min(1)), frame.word(count.min(2))]
}

/// Takes a staged frame whose callee is not a closure that is ready.
#[inline(never)]
fn other_call_handler(pc: Pc, frame: Fp, vm: &mut Vm, switch: &Switch) {
    let Some(function) = frame.callee().cast::<NativeFunction>().filter(|_| !vm.stack.is_tracing()) else {
        return general_call_handler(pc, frame, vm, switch);
    };
    match function.native().get().fast {
        FastCall::None => native_call_handler(pc, frame, vm, switch),
        FastCall::FunctionApply => general_call_handler(pc, frame, vm, switch),
        FastCall::FunctionCall if frame.word(0).cast::<Closure>().is_none() => {
            general_call_handler(pc, frame, vm, switch)
        }
        FastCall::FunctionCall => {
            forward_call(frame);
            staged_call_handler(pc, frame, vm, switch);
        }
        fast => match try_fast_call(fast, frame.word(0), frame.argument_count(), first_arguments(frame), vm) {
            Some(result) => {
                specialize_call(pc, fast);
                let (pc, caller) = hand_back(frame, result);
                proceed(pc, caller, vm, switch);
            }
            None => native_call_handler(pc, frame, vm, switch),
        },
    }
}

#[inline(never)]
fn native_call_handler(_: Pc, frame: Fp, vm: &mut Vm, switch: &Switch) {
    let (pc, fp) = call_native(frame, vm);
    proceed_or_exit(pc, fp, vm, switch);
}

#[inline(never)]
fn call_native(frame: Fp, vm: &mut Vm) -> (Pc, Fp) {
    // SAFETY: `other_call_handler` has seen that the callee is a built-in.
    let function: NativeFunction = unsafe { crate::heap::Word::from_bits(frame.callee().bits()) };
    vm.stack.frame.set(frame);
    let result = (function.native().get().call)(&frame.lend(0, 1)[0], &Args(frame.lend(1, frame.argument_count())), vm);
    vm.take_sample(None);
    match result {
        Ok(result) => hand_back(frame, result.raw(vm)),
        Err(_) => unwind(vm),
    }
}

#[inline(never)]
fn general_call_handler(_: Pc, frame: Fp, vm: &mut Vm, switch: &Switch) {
    let (pc, fp) = call_any(frame, vm);
    proceed_or_exit(pc, fp, vm, switch);
}

#[inline(never)]
fn call_any(frame: Fp, vm: &mut Vm) -> (Pc, Fp) {
    match enter(frame, vm) {
        Ok(Entered::Running(pc)) => (pc, frame),
        Ok(Entered::Returned(result)) => hand_back(frame, result.raw(vm)),
        Err(_) => unwind(vm),
    }
}

/// Gives a frame's result to the bytecode that called it, and says where that goes on.
#[inline(always)]
fn hand_back(frame: Fp, result: Raw) -> (Pc, Fp) {
    let (pc, caller) = (frame.return_pc(), frame.caller());
    caller.set(Register(frame.link() as u16), result);
    (pc, caller)
}

#[inline(always)]
fn try_leave(frame: Fp, mut result: Raw, heap: &Heap) -> Option<Flow> {
    if frame.link() > 0xFFFF {
        require(!frame.has(link::TRACED))?;
        if frame.has(link::CONSTRUCT) && !result.is_object() {
            result = frame.word(0);
        }
        if frame.has(link::ENTRY) {
            heap.stack.result.set(result.bits());
            return Some(Flow::Exit);
        }
    }
    let (pc, caller) = hand_back(frame, result);
    Some(Flow::Goto(pc, caller))
}

/// Returns from, or suspends, the top frame.
pub(super) fn leave(frame: Fp, result: Raw, heap: &Heap) -> Flow {
    heap.take_sample(None);
    heap.note_exit(frame);
    frame.set_link(frame.link() & !link::TRACED);
    heap.stack.save(frame.caller(), frame.return_pc());
    try_leave(frame, result, heap).expect("the frame is no longer traced")
}

fn call_spread(
    at: Step,
    return_pc: Pc,
    base: Register,
    link: u32,
    [callee, this, arguments]: [Raw; 3],
    vm: &mut Vm,
) -> Js<Flow> {
    let (frame, arguments) = (at.fp.plus(base.0.into()), arguments.expect::<ArrayObject>());
    place_arguments(frame, arguments.elements().get(), arguments.len(), vm)?;
    frame.set_word(0, this);
    frame.write_header(return_pc, at.fp, link, arguments.len(), callee);
    let (pc, fp) = match enter(frame, vm)? {
        Entered::Running(pc) => return Ok(Flow::Goto(pc, frame)),
        Entered::Returned(result) => hand_back(frame, result.raw(vm)),
    };
    vm.stack.save(fp, pc);
    Ok(Flow::Goto(pc, fp))
}

fn arguments_from<'h>(frame: Fp, skip: usize, heap: &'h Heap) -> List<'h> {
    List::from_iter((skip..frame.argument_count()).map(|index| frame.word(1 + index)), heap)
}

macro_rules! fixed_calls {
    ($($count:literal: $call:ident, $method:ident, $new:ident;)*) => {
        handlers! { |op, at, vm| $(
            $call fast { call::<Self, $count>(at, [op.dst, op.base, op.callee], Raw::UNDEFINED, op.args, $count) };
            $method fast { call::<Self, $count>(at, [op.dst, op.base, op.callee], at.get(op.this), op.args, $count) };
            $new fast { construct::<Self, $count>(at, [op.dst, op.base, op.callee], op.callee, op.args, $count) };
        )* }
    };
}

fixed_calls! {
    0: Call0, CallMethod0, New0;
    1: Call1, CallMethod1, New1;
    2: Call2, CallMethod2, New2;
    3: Call3, CallMethod3, New3;
}

handlers! { |op, at, vm|
    Call fast { call::<Self, 0>(at, [op.dst, op.base, op.callee], Raw::UNDEFINED, [], op.count.into()) };
    CallMethod fast { call::<Self, 0>(at, [op.dst, op.base, op.callee], at.get(op.this), [], op.count.into()) };
    New fast { construct::<Self, 0>(at, [op.dst, op.base, op.callee], op.new_target, [], op.count.into()) };
    CallSpread slow {
        let operands = [op.callee, op.this, op.arguments].map(|register| at.fp.get(register));
        call_spread(at, at.pc.plus(Self::UNITS), op.base, op.dst.0.into(), operands, vm)
    };
    NewSpread slow {
        vm.set_named(Named::NewTarget, at.fp.get(op.new_target));
        let operands = [at.fp.get(op.callee), Raw::UNDEFINED, at.fp.get(op.arguments)];
        call_spread(at, at.pc.plus(Self::UNITS), op.base, u32::from(op.dst.0) | link::CONSTRUCT, operands, vm)
    };
    JumpIfNotEval slow { Ok(branch(!vm.is_intrinsic(at.fp.get(op.callee), &EVAL), op.target)) };
    DirectEval slow {
        let argument = at.fp.get(op.arguments).expect::<ArrayObject>().elements().get().get(0).or_undefined();
        let Some(source) = argument.cast::<RawString>() else { return at.put(op.dst, argument) };
        let site = at.fp.closure().code().get().constant(op.site.0).expect::<External<Rc<EvalSite>>>().get();
        let script = Script::from_units("<eval>", source.units(vm), vm)?;
        let code = vm.new_code(vm.compile(&script, |source, options| compile_eval(source, Some(site), options))?, &script);
        let result = vm.root(close_over(at.fp, code, vm)).call(&Value::undefined(), &[], vm)?;
        at.put_value(op.dst, result, vm)
    };

    Return
        fast { try_leave(at.fp, at.get(op.value), at.heap) }
        slow { Ok(leave(at.fp, at.fp.get(op.value), vm)) };
    ReturnUndefined
        fast { try_leave(at.fp, Raw::UNDEFINED, at.heap) }
        slow { Ok(leave(at.fp, Raw::UNDEFINED, vm)) };
    Throw slow { Err(vm.throw(at.fp.get(op.value))) };
    ThrowError slow {
        let prototype = match op.kind {
            ErrorKind::Type => &error::TYPE_PROTOTYPE,
            ErrorKind::Reference => &error::REFERENCE_PROTOTYPE,
            ErrorKind::Syntax => &error::SYNTAX_PROTOTYPE,
        };
        Err(vm.throw(vm.new_error(prototype, at.fp.closure().code().get().constant(op.message.0).cast(), None)))
    };

    CoerceThis
        fast { next_if(at.get(Register::THIS).is_object()) }
        slow {
            let this = at.value(Register::THIS);
            let object = if this.is_nullish() { vm.global_object() } else { this.to_object(vm)?.raw(vm) };
            at.put(Register::THIS, object)
        };
    NewArguments slow {
        at.put(op.dst, ArgumentsObject::create(arguments_from(at.fp, 0, vm), op.sloppy.then(|| at.fp.closure().object()), vm))
    };
    NewRest
        fast {
            let (first, count) = (at.fp.plus(1 + usize::from(op.skip)), at.fp.argument_count().saturating_sub(op.skip.into()));
            at.put(op.dst, try_new_array(count, |index| first.word(index), at.heap)?)
        }
        slow { at.put(op.dst, ArrayObject::of_list(arguments_from(at.fp, op.skip.into(), vm), vm)) };
    LoadNewTarget fast { at.put(op.dst, if at.fp.has(link::CONSTRUCT) { at.heap.named(Named::NewTarget) } else { Raw::UNDEFINED }) };
}
