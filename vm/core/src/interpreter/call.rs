//! The general path of a call, for any callee, and calls from Rust.
//!
//! A caller first *stages* a frame: it writes the header, `this` and the arguments. `enter` then makes
//! that frame run. Bound functions, `call` and `apply` rearrange it in place, and so use no Rust stack.
use super::frame::{Fp, HEADER_WORDS, Pc, link, next_index};
use super::{CodeData, dispatch};
use crate::builtins::{object, proxy};
use crate::heap::{
    ArgumentsObject, ArrayObject, BoundFunction, Closure, Heap, Kind, List, Named, NativeFunction, Object, PlainObject,
    Raw, RawObject, Value, flags,
};
use crate::object::{Args, FastCall, NativeConstructor, NativeFn};
use crate::runtime::{Js, Throw, Vm};
use pellucid_lang::bytecode::FunctionKind;

/// `apply` can be made to apply itself for ever, without the stack growing.
const MAX_FORWARDINGS: usize = 10_000;

pub(super) enum Entered {
    /// The frame is ready to run bytecode from here.
    Running(Pc),
    Returned(Value),
}

/// Counts a call, and sets the registers that must start undefined. The frame must fit the stack.
#[inline(always)]
pub(super) fn begin(code: &CodeData, frame: Fp, argument_count: usize) {
    super::dispatch::count(&code.calls, 1);
    if argument_count < code.uncleared_from.get() as usize {
        let mut register = (argument_count + 1).min(code.first_variable.get().into());
        while register < code.cleared_registers.get().into() {
            frame.set_word(register, Raw::UNDEFINED);
            register = next_index(register);
        }
    }
}

/// Starts a staged frame, which becomes the top one and stays so on an error. Under `new`, the target
/// is in `Named::NewTarget`.
pub(super) fn enter(frame: Fp, vm: &mut Vm) -> Js<Entered> {
    frame.set_link(frame.link() | link::STAGED);
    vm.stack.frame.set(frame);
    let is_construct = frame.has(link::CONSTRUCT);
    let mut forwardings = 0;
    loop {
        let needed = if is_construct { flags::CONSTRUCTOR } else { flags::CALLABLE };
        let Some(callee) = frame.callee().cast::<RawObject>().filter(|callee| callee.has_flag(needed)) else {
            return Err(not_callable(frame, vm));
        };
        if let Some(function) = callee.cast::<NativeFunction>() {
            let native = function.native().get();
            match native.fast {
                FastCall::FunctionCall => forward_call(frame),
                FastCall::FunctionApply if forwardings > MAX_FORWARDINGS => return Err(vm.stack_overflow()),
                FastCall::FunctionApply => forward_apply(frame, vm).inspect(|()| forwardings += 1)?,
                _ => return run_native(frame, native.call, native.construct, vm).map(Entered::Returned),
            }
        } else if let Some(bound) = callee.cast::<BoundFunction>() {
            forward_bound(frame, bound, vm)?;
        } else if callee.kind() == Kind::ProxyObject {
            return run_native(frame, proxy::call, Some(proxy::construct), vm).map(Entered::Returned);
        } else {
            return enter_closure(frame, vm).map(Entered::Running);
        }
        vm.poll_without_collecting()?;
    }
}

fn enter_closure(frame: Fp, vm: &mut Vm) -> Js<Pc> {
    let kind = frame.code().info.kind;
    if frame.has(link::CONSTRUCT) {
        let this = if kind == FunctionKind::DerivedConstructor { Raw::EMPTY } else { new_instance(frame, vm)? };
        frame.set_word(0, this);
    } else if frame.closure().object().kind() == Kind::ClassConstructor {
        return Err(vm.type_error(format!("Class constructor {} cannot be invoked without 'new'", frame.code().name())));
    }
    if frame.code().linked().is_none() {
        vm.link(frame.closure().code().get())?;
    }
    let code = frame.code();
    if !vm.stack.make_room(frame, code.register_count()) {
        return Err(vm.stack_overflow());
    }
    begin(code, frame, frame.argument_count());
    frame.set_link(frame.link() & !link::STAGED);
    vm.stack.pc.set(code.entry.get().plus(1));
    vm.note_entry(frame);
    Ok(code.entry.get())
}

/// `OrdinaryCreateFromConstructor`. It leaves the header in the target, for the fast path.
fn new_instance<'v>(frame: Fp, vm: &'v mut Vm) -> Js<Raw<'v>> {
    let target = vm.named(Named::NewTarget).expect::<RawObject>().root(vm);
    let prototype = target.prototype_for_instance(&object::PROTOTYPE, vm)?;
    vm.set_named(Named::NewTarget, target.raw(vm).raw());
    let closure = target.cast::<Closure>(vm);
    let expected = closure
        .map_or(0, |it| it.code().get().get().info.expected_properties)
        .max(frame.code().info.expected_properties);
    let (header, is_final) = vm.constructed_header(prototype.raw(vm), expected);
    if let Some(closure) = closure.filter(|_| is_final) {
        closure.instance().set(Some(header), vm);
    }
    Ok(PlainObject::new(header, vm).raw())
}

fn run_native(frame: Fp, call: NativeFn, construct: Option<NativeConstructor>, vm: &mut Vm) -> Js {
    frame.set_link(frame.link() & !link::STAGED);
    vm.note_entry(frame);
    let args = Args(frame.lend(1, frame.argument_count()));
    let result = match construct.filter(|_| frame.has(link::CONSTRUCT)) {
        Some(construct) => construct(&vm.named(Named::NewTarget).expect::<RawObject>().root(vm), &args, vm),
        None => call(&frame.lend(0, 1)[0], &args, vm),
    };
    vm.take_sample(None);
    vm.note_exit(frame);
    frame.set_link(frame.link() & !link::TRACED);
    result
}

/// `f.call(this, ...)`.
#[inline(always)]
pub(super) fn forward_call(frame: Fp) {
    let count = frame.argument_count();
    frame.set_callee(frame.word(0));
    frame.set_word(0, Raw::UNDEFINED);
    let mut word = 0;
    while word < count {
        frame.set_word(word, frame.word(word + 1));
        word = next_index(word);
    }
    frame.set_argument_count(count.saturating_sub(1));
}

/// `f.apply(this, list)`.
fn forward_apply(frame: Fp, vm: &mut Vm) -> Js<()> {
    let (function, args) = (&frame.lend(0, 1)[0], Args(frame.lend(1, frame.argument_count())));
    function.require_callable(vm)?;
    let (list, count) = match dense_arguments(args[1].raw(vm), vm) {
        Some(dense) => dense,
        None => args[1].to_list(vm).map(|values| (values.raw(vm).items().get(), values.len(vm)))?,
    };
    let (function, this) = (function.raw(vm), args[0].raw(vm));
    frame.set_callee(function);
    frame.set_word(0, this);
    place_arguments(frame, list, count, vm)
}

/// The elements and the length of an argument list that can be read without running a script.
fn dense_arguments<'h>(list: Raw<'h>, heap: &'h Heap) -> Option<(List<'h>, usize)> {
    if let Some(array) = list.cast::<ArrayObject>() {
        return array.is_simple(heap).then(|| (array.elements().get(), array.len()));
    }
    let elements =
        if list.is_nullish() { heap.empty_list() } else { list.cast::<ArgumentsObject>()?.untouched_elements(heap)? };
    Some((elements, elements.len()))
}

/// Makes the first `count` items of a list a staged frame's arguments.
pub(super) fn place_arguments(frame: Fp, list: List, count: usize, heap: &Heap) -> Js<()> {
    if !heap.stack.make_room(frame, count + 1) {
        return Err(heap.stack_overflow());
    }
    (0..count).for_each(|index| frame.set_word(1 + index, list.get(index).or_undefined()));
    frame.set_argument_count(count);
    Ok(())
}

fn forward_bound<'h>(frame: Fp, bound: BoundFunction<'h>, heap: &'h Heap) -> Js<()> {
    let (leading, count, target) = (bound.arguments().get(), frame.argument_count(), bound.target().get().raw());
    if !heap.stack.make_room(frame, 1 + leading.len() + count) {
        return Err(heap.stack_overflow());
    }
    (1..=count).rev().for_each(|word| frame.set_word(word + leading.len(), frame.word(word)));
    leading.iter().enumerate().for_each(|(index, argument)| frame.set_word(1 + index, argument));
    frame.set_argument_count(leading.len() + count);
    frame.set_word(0, bound.this().get());
    frame.set_callee(target);
    if frame.has(link::CONSTRUCT) && heap.named(Named::NewTarget) == bound.raw() {
        heap.set_named(Named::NewTarget, target);
    }
    Ok(())
}

#[cold]
fn not_callable(frame: Fp, heap: &Heap) -> Throw {
    let spelled = if frame.has(link::ENTRY) { None } else { heap.frames().next().and_then(spelling_of_callee) };
    let name = spelled.unwrap_or_else(|| heap.describe(frame.callee()));
    heap.type_error(format!("{name} is not a {}", if frame.has(link::CONSTRUCT) { "constructor" } else { "function" }))
}

/// The chain of names, such as `a.b.c`, at the call that a frame is making.
fn spelling_of_callee(frame: super::Frame) -> Option<String> {
    let code = frame.code()?.get();
    let (before, after) = code.script.source.split_at_checked(code.source_offset(frame.offset()) as usize)?;
    let is_part = |it: char| it.is_alphanumeric() || "_$#.".contains(it);
    let after = after.strip_prefix("new ").unwrap_or(after);
    let (start, end) = (before.trim_end_matches(is_part).len(), after.len() - after.trim_start_matches(is_part).len());
    let name = format!("{}{}", &before[start..], &after[..end]);
    let name = name.trim_start_matches("...");
    (end > 0 && name.len() < 200)
        .then(|| if name.starts_with('.') { format!("(intermediate value){name}") } else { name.into() })
}

impl Vm {
    /// Stages a frame above everything that is in use or lent. Its first `words` are usable.
    #[inline(always)]
    pub(super) fn stage_from_rust(&self, callee: Raw, flags: u32, count: usize, words: usize) -> Js<Fp> {
        self.check_stack()?;
        let caller = self.stack.frame.get();
        let frame = caller.end().plus(HEADER_WORDS);
        if !self.stack.make_room(frame, words) {
            return Err(self.stack_overflow());
        }
        frame.write_header(self.stack.pc.get(), caller, link::ENTRY | flags, count, callee);
        Ok(frame)
    }

    /// Runs an `ENTRY` frame from `pc` until it returns, suspends or throws.
    #[inline(always)]
    pub(super) fn run_from_rust(&mut self, frame: Fp, pc: Pc) -> Js {
        dispatch::run(pc, frame, self);
        self.stack.save(frame.caller(), frame.return_pc());
        // SAFETY: nothing has collected since the frame left its result.
        let result = unsafe { Raw::from_bits(self.stack.result.get()) };
        if result.is_empty() { Err(Throw::in_flight()) } else { Ok(self.root(result)) }
    }

    #[inline(never)]
    fn call_staged(&mut self, frame: Fp) -> Js {
        if let Some(callee) = frame.callee().cast::<RawObject>()
            && callee.kind() == Kind::Closure
            && !frame.has(link::CONSTRUCT)
            && frame.0.wrapping_byte_add(frame.code().frame_bytes.get()) <= self.stack.limit.get()
        {
            begin(frame.code(), frame, frame.argument_count());
            return self.run_from_rust(frame, frame.code().entry.get());
        }
        let result = match enter(frame, self) {
            Ok(Entered::Running(pc)) => return self.run_from_rust(frame, pc),
            Ok(Entered::Returned(value)) => Ok(value),
            Err(throw) => Err(throw),
        };
        self.stack.save(frame.caller(), frame.return_pc());
        // A built-in that calls built-ins in a loop runs no bytecode, and so meets no other safepoint.
        result.and_then(|value| self.poll().map(|()| value))
    }
}

impl Value {
    #[inline(always)]
    pub fn call(&self, this: &Value, args: &[&Value], vm: &mut Vm) -> Js {
        self.call_with(this, args.len(), |index, heap| args[index].raw(heap), vm)
    }

    /// `call`, with arguments that `argument` gives by index.
    #[inline(always)]
    pub fn call_with(
        &self,
        this: &Value,
        count: usize,
        argument: impl for<'h> Fn(usize, &'h Heap) -> Raw<'h>,
        vm: &mut Vm,
    ) -> Js {
        let frame = self.stage(0, this, count, argument, vm)?;
        vm.call_staged(frame)
    }

    #[inline]
    pub fn construct(&self, args: &[&Value], new_target: &Value, vm: &mut Vm) -> Js<Object> {
        self.construct_with(args.len(), |index, heap| args[index].raw(heap), new_target, vm)
    }

    /// `construct`, with arguments that `argument` gives by index.
    pub fn construct_with(
        &self,
        count: usize,
        argument: impl for<'h> Fn(usize, &'h Heap) -> Raw<'h>,
        new_target: &Value,
        vm: &mut Vm,
    ) -> Js<Object> {
        new_target.require_constructor(vm)?;
        let frame = self.stage(link::CONSTRUCT, Value::undefined_ref(), count, argument, vm)?;
        vm.set_named(Named::NewTarget, new_target.raw(vm));
        vm.call_staged(frame)?.into_object().map_err(|result| vm.is_not(&result, "an object"))
    }

    #[inline(always)]
    fn stage(
        &self,
        flags: u32,
        this: &Value,
        count: usize,
        argument: impl for<'h> Fn(usize, &'h Heap) -> Raw<'h>,
        vm: &Vm,
    ) -> Js<Fp> {
        let frame = vm.stage_from_rust(self.raw(vm), flags, count, count.saturating_add(1))?;
        frame.set_word(0, this.raw(vm));
        (0..count).for_each(|index| frame.set_word(1 + index, argument(index, vm).or_undefined()));
        Ok(frame)
    }
}
