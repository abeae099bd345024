//! Calls, returns and inlining. An inlined call gets the frame that a real one would have, but only in the builder's
//! slots. Its header is written when something may look.
use super::loops::key_of;
use super::state::{Slot, position};
use super::{Builder, Frame, InlinedCall};
use crate::cells::{Attributes, Kind, NativeFunction, ObjectHeader, Origin, RawObject, flags, names};
use crate::code::{Closure, Code, HEADER_WORDS, frame_flags, header_words};
use crate::gc::Raw;
use crate::jit::feedback::{Function, Target};
use crate::jit::flow::CallOutlook;
use crate::jit::ir::{Callee, Memory, NodeId, Op, Repr};
use crate::jit::layout::CLOSURE_CODE;
use crate::jit::operands::Call;
use crate::jit::types::Type;
use crate::object::{FastCall, Formula, NamedProperties};
use pellucid_lang::bytecode::{FunctionKind, Opcode, Register};
use std::rc::Rc;

/// Sizes count the instructions that have run. A function this small is inlined unless the call is very rare.
const TINY: f32 = 10.0;
const VERY_RARE: f32 = 0.04;
/// Larger ones are inlined in proportion to how often they are called for each call of the compiled function.
const INLINED_PER_CALL: f32 = 40.0;
const MAX_INLINED: usize = 100;
const MAX_INLINED_IN_ALL: usize = 300;
const MAX_DEPTH: usize = 5;

pub enum Arguments {
    /// So many are in the slots of the new frame already.
    InPlace(usize),
    Values(Vec<NodeId>),
}

impl Arguments {
    pub fn len(&self) -> usize {
        match self {
            Arguments::InPlace(count) => *count,
            Arguments::Values(values) => values.len(),
        }
    }
}

pub struct Invocation<'h> {
    pub callee: NodeId,
    /// The callee's code, if it is known to be a closure that can start at once.
    pub code: Option<Code<'h>>,
    pub this: NodeId,
    pub arguments: Arguments,
    pub new_target: Option<NodeId>,
    /// The slot of the new frame's register 0.
    pub base: i32,
    pub dst: Option<Register>,
}

fn has_opcode(function: &Function, is_wanted: impl Fn(Opcode) -> bool) -> bool {
    (0..function.bytecode.len()).any(|index| is_wanted(function.bytecode.opcode(index)))
}

impl<'h> Builder<'h> {
    /// `None` unless the instruction is a call of more than a tiny built-in.
    pub(super) fn call_outlook(&self, function: &Function, index: usize) -> Option<CallOutlook> {
        function.bytecode.call(index)?;
        let target = function.sites[index].feedback.get().targets[0];
        if let Some(native) = self.only_target(target).and_then(Raw::cast::<NativeFunction>).map(|it| it.native().get())
        {
            return match (native.fast, native.formula) {
                (FastCall::FunctionCall | FastCall::FunctionApply, _) => Some(CallOutlook::MayBeInlined),
                (FastCall::None, Formula::None) => Some(CallOutlook::Real),
                _ => None,
            };
        }
        let callee = self.code_of_target(target).and_then(|code| self.compiler.function_of(code.get()));
        Some(if callee.is_some_and(|it| it.sites.len() < 8 * MAX_INLINED && it.size.get() <= MAX_INLINED) {
            CallOutlook::MayBeInlined
        } else {
            CallOutlook::Real
        })
    }

    fn code_of_target(&self, target: Target) -> Option<Code<'h>> {
        match target {
            Target::One(_, code) => code?.get(self.agent)?.cast(),
            Target::Code(code) => code.get(self.agent)?.cast(),
            Target::None | Target::Many => None,
        }
    }

    /// The value as a constant, if it is one or has only been seen to be one.
    fn pin(&mut self, value: NodeId, target: Target) -> NodeId {
        match self.only_target(target) {
            Some(only) if !self.is_constant(value) && !self.has_failed() => self.guard_value(value, only),
            _ => value,
        }
    }

    /// Guards that a callee is what it has been, and returns it with its code if it may be called without `new`.
    pub(super) fn resolve(&mut self, callee: NodeId, target: Target) -> (NodeId, Option<Code<'h>>) {
        let loaded = self.state.find(Op::Load(CLOSURE_CODE, Memory::FIXED), [callee, NodeId::NONE], false);
        if let Some(code) =
            loaded.and_then(|it| self.known_cell(it)?.cast()).filter(|_| self.type_of(callee) == Type::CLOSURE)
        {
            return (callee, Some(code));
        }
        let callee = self.pin(callee, target);
        if self.is_constant(callee) || self.has_failed() {
            let closure = self.known_cell(callee).and_then(Raw::cast::<Closure>);
            return (callee, closure.filter(|it| it.object().kind() == Kind::Closure).map(Closure::code));
        }
        let is_plain = |code: &Code| {
            !matches!(code.get().info.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
        };
        let Some(code) = self.code_of_target(target).filter(is_plain) else { return (callee, None) };
        let closure = self.guard_type(callee, Type::CLOSURE);
        let actual = self.load(closure, CLOSURE_CODE, Memory::FIXED, Type::INTERNAL);
        self.guard_value(actual, code.raw());
        (closure, Some(code))
    }

    /// The header of the objects that `new` makes for a target, which is then taken for a constant.
    fn instance_header(&mut self, target: RawObject<'h>) -> Option<ObjectHeader<'h>> {
        let shapes = &self.agent.shapes;
        target.cast::<Closure>()?;
        let (prototype, _) =
            target.stored(names::prototype, self.agent).filter(|it| !it.1.has(Attributes::ACCESSOR))?;
        let shape = shapes.known_empty(Some(prototype.cast()?), Kind::PlainObject, Origin::Constructed)?;
        (!shapes.is_tracking_slack(shape)).then_some(())?;
        self.rely_on(target, Some(names::prototype))?;
        Some(shapes.header(shape))
    }

    /// The constructor's code and its `this`, if both are known.
    fn start_construction(&mut self, callee: NodeId, new_target: NodeId) -> Option<(Code<'h>, NodeId)> {
        let closure =
            self.known_cell(callee)?.cast::<Closure>().filter(|it| it.object().has_flag(flags::CONSTRUCTOR))?;
        closure.code().get().prepared()?;
        if closure.code().get().info.kind == FunctionKind::DerivedConstructor {
            return Some((closure.code(), self.value(Raw::EMPTY)));
        }
        let header = self.instance_header(self.known_cell(new_target)?.cast()?)?;
        Some((closure.code(), self.new_object(header, &[])))
    }

    pub(super) fn call_instruction(&mut self, call: &Call) {
        let (function, index, targets) = (self.frame.function.clone(), self.frame.index, self.feedback().targets);
        let register = |position| function.bytecode.argument(index, call, position);
        let arguments = match (0..call.count).all(|position| register(position) == call.base.plus(1 + position as u16))
        {
            true => Arguments::InPlace(call.count),
            false => Arguments::Values((0..call.count).map(|position| self.get(register(position))).collect()),
        };
        let (callee, undefined) = (self.get(call.callee), self.value(Raw::UNDEFINED));
        let this = call.this.map_or(undefined, |this| self.get(this));
        let mut invocation = Invocation {
            callee,
            code: None,
            this,
            arguments,
            new_target: None,
            base: self.slot_of(call.base),
            dst: Some(call.dst),
        };
        if let Some(register) = call.new_target {
            let new_target = self.get(register);
            invocation.callee = self.pin(callee, targets[0]);
            let new_target = if new_target == callee { invocation.callee } else { self.pin(new_target, targets[1]) };
            invocation.new_target = Some(new_target);
            if let Some((code, this)) = self.start_construction(invocation.callee, new_target) {
                (invocation.code, invocation.this) = (Some(code), this);
            }
        } else {
            (invocation.callee, invocation.code) = self.resolve(callee, targets[0]);
            if self.call_native(&mut invocation).is_some() {
                return;
            }
        }
        self.invoke(invocation);
    }

    fn accessor_base(&self) -> i32 {
        self.frame.base + (self.frame.code.get().register_count() + HEADER_WORDS) as i32
    }

    pub(super) fn has_room_for_accessor(&self) -> bool {
        self.accessor_base() as usize + 2 <= self.max_extent
    }

    pub(super) fn call_accessor(
        &mut self,
        function: Raw<'h>,
        this: NodeId,
        arguments: Arguments,
        dst: Option<Register>,
    ) {
        let callee = self.value(function);
        let (callee, code) = self.resolve(callee, Target::None);
        let mut invocation =
            Invocation { callee, code, this, arguments, new_target: None, base: self.accessor_base(), dst };
        let is_length =
            function.cast::<NativeFunction>().is_some_and(|it| it.native().get().fast == FastCall::TypedArrayLength);
        if !is_length || self.call_native(&mut invocation).is_none() {
            self.invoke(invocation);
        }
    }

    fn frequency(&self) -> f32 {
        self.frame.frequency * self.frame.function.frequency(self.frame.index)
    }

    /// The callee's feedback, if the call is worth inlining.
    fn inlinable(&self, invocation: &Invocation<'h>) -> Option<Rc<Function>> {
        let (code, count) = (invocation.code?.get(), invocation.arguments.len());
        let function = self
            .compiler
            .function_of(code)
            .filter(|it| it.sites.len() < 8 * MAX_INLINED && it.refusal.get().is_none())?;
        let (size, frequency) = (function.size.get(), self.frequency());
        let is_affordable = size <= MAX_INLINED && self.inlined_instructions + size <= MAX_INLINED_IN_ALL;
        let allowed = TINY + if is_affordable { INLINED_PER_CALL * frequency } else { 0.0 };
        let is_worthwhile = size as f32 <= allowed && frequency >= VERY_RARE;
        let is_recursive = self.callers.iter().chain([&self.frame]).any(|frame| Rc::ptr_eq(&frame.function, &function));
        let fits = invocation.base as usize + code.register_count().max(1 + count) <= self.max_extent
            && self.callers.len() < MAX_DEPTH;
        let collects_arguments = || has_opcode(&function, |it| matches!(it, Opcode::NewArguments | Opcode::NewRest));
        let is_possible = function.bytecode.prepared.coroutine.is_none()
            && self.prunes
            && function.sites[function.start].runs.get() > 1
            && code.realm == self.frame.code.get().realm
            && !(self.mode.is_metered && code.script.is_library())
            && invocation.new_target.is_none_or(|target| self.is_constant(target))
            && (count < code.register_count() || !collects_arguments())
            && (code.entry() == code.object_entry() || self.type_of(invocation.this).is_only(Type::OBJECT));
        (is_worthwhile && !is_recursive && fits && is_possible && self.inlined_instructions < 2 * MAX_INLINED_IN_ALL)
            .then_some(function)
    }

    /// Puts the callee's frame in the slots, and drops what is dead during the call.
    fn stage(&mut self, invocation: &Invocation) {
        let (base, count) = (invocation.base, invocation.arguments.len());
        let passed: Vec<Slot> = match &invocation.arguments {
            Arguments::InPlace(_) => self.state.slots[position(base) + 1..][..count].to_vec(),
            Arguments::Values(values) => values.iter().map(|&value| Slot { value, stored: None }).collect(),
        };
        let unchanged =
            |slot: i32, value: NodeId| self.state.slots.get(position(slot)).copied().filter(|it| it.value == value);
        let [callee, this] = [(base - 1, invocation.callee), (base, invocation.this)]
            .map(|(slot, value)| unchanged(slot, value).unwrap_or(Slot { value, stored: None }));
        let result = invocation.dst.map_or(self.frame.code.get().register_count() as u32, |dst| dst.0.into());
        let flags = result | if invocation.new_target.is_some() { frame_flags::CONSTRUCT } else { 0 };
        let [return_pc, flags] = header_words(self.frame.function.bytecode.end_pc(self.frame.index), flags, count);
        let header =
            [self.word(return_pc, Type::NUMBER), self.caller_word(self.frame.base), self.word(flags, Type::NUMBER)];
        self.keep_live(false);
        self.state.slots.resize(position(base) - HEADER_WORDS, Slot::UNKNOWN);
        self.state
            .slots
            .extend(header.map(|value| Slot { value, stored: None }).into_iter().chain([callee, this]).chain(passed));
        self.state.snapshot = None;
        self.built.graph.extent = self.built.graph.extent.max(base as usize + 1 + count);
    }

    fn set_new_target(&mut self, new_target: Option<NodeId>) {
        if let Some(new_target) = new_target.map(|it| self.tagged(it)) {
            self.effect(Op::StoreAbsolute(self.agent.stack.addresses().new_target), &[new_target]);
        }
    }

    pub(super) fn invoke(&mut self, invocation: Invocation<'h>) {
        if invocation.code.is_some_and(|code| code.get().entry() != code.get().object_entry()) && !self.has_failed() {
            // A sloppy method is nearly always called on an object.
            let is_method = self.frame.function.bytecode.call(self.frame.index).is_some_and(|call| call.this.is_some());
            if is_method && self.type_of(invocation.this).may_be(Type::OBJECT) {
                self.guard_type(invocation.this, Type::OBJECT);
            }
        }
        let inlined = self.inlinable(&invocation);
        self.sample();
        self.stage(&invocation);
        let result = match inlined.zip(invocation.code) {
            Some((function, code)) => self.inline(function, code, &invocation),
            None => self.real_call(&invocation),
        };
        if self.block.is_some() {
            let end = position(self.frame.base) + self.frame.code.get().register_count();
            self.state.slots.truncate(position(invocation.base) - HEADER_WORDS);
            self.state.slots.resize(end, Slot::UNKNOWN);
            invocation.dst.into_iter().for_each(|dst| self.set(dst, result));
        }
    }

    fn real_call(&mut self, invocation: &Invocation<'h>) -> NodeId {
        let constructs = invocation.new_target.is_some();
        let may_be_closure = self.guess(invocation.callee, self.feedback().types[2]).may_be(Type::CLOSURE);
        let (callee, input) = match invocation.code {
            Some(code) => (Callee::Closure, Some(self.value(code.raw()))),
            None if may_be_closure && !constructs => (Callee::Unknown, Some(self.tagged(invocation.callee))),
            None if !constructs
                && self
                    .known_cell(invocation.callee)
                    .and_then(Raw::cast::<NativeFunction>)
                    .is_some_and(|it| it.native().get().fast == FastCall::None) =>
            {
                (Callee::Native, None)
            }
            None => (Callee::Other, None),
        };
        self.set_new_target(invocation.new_target);
        self.flush_all();
        let op = Op::Call { frame: invocation.base, callee, constructs };
        let result = self.add(op, input.as_slice(), Repr::Tagged, if constructs { Type::OBJECT } else { Type::VALUE });
        self.forget_all();
        self.state.unsampled = None;
        result
    }

    fn inline(&mut self, function: Rc<Function>, code: Code<'h>, invocation: &Invocation<'h>) -> NodeId {
        let (base, count, start) = (invocation.base, invocation.arguments.len(), function.start);
        if has_opcode(&function, |opcode| opcode == Opcode::LoadNewTarget) {
            self.set_new_target(invocation.new_target);
        }
        self.state.slots.resize(position(base) + code.get().register_count(), Slot::UNKNOWN);
        self.built.graph.extent = self.built.graph.extent.max(base as usize + code.get().register_count());
        let undefined = self.value(Raw::UNDEFINED);
        code.get()
            .registers_to_clear(count)
            .into_iter()
            .flatten()
            .for_each(|register| self.set_slot(base + register as i32, undefined));
        self.count(&function.bytecode.prepared.compiled_counts[0], self.mode.counts.into());
        self.inlined_instructions += if self.is_peeling { 0 } else { function.size.get() };
        if !self.built.functions.iter().any(|known| Rc::ptr_eq(known, &function)) {
            self.built.functions.push(Rc::clone(&function));
        }
        let call = Some(InlinedCall { argument_count: count, new_target: invocation.new_target });
        let frame = Frame {
            function,
            code,
            base,
            index: start,
            frequency: self.frequency(),
            path: key_of(self.frame.path, self.frame.index),
            call,
            returns: Vec::new(),
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.state.unsampled = None;
        self.walk(start);
        let caller = self.callers.pop().expect("the caller was pushed");
        let mut returns = std::mem::replace(&mut self.frame, caller).returns;
        returns.iter_mut().for_each(|edge| edge.state.slots.truncate(position(base) - HEADER_WORDS));
        self.merge(returns, None)
    }

    pub(super) fn leave(&mut self, value: NodeId) {
        self.sample();
        let Some(call) = self.frame.call else {
            // Under `new`, the caller may take its result from there.
            self.flush(position(0));
            self.end_block(Op::Return, &[value], &[]);
            return;
        };
        let result = match call.new_target {
            Some(_) => self.choose(!self.has_type(value, Type::OBJECT), |this| this.slot(this.frame.base), |_| value),
            None => value,
        };
        self.state.unsampled = None;
        let edge = self.take_edge_with(result);
        self.frame.returns.extend(edge);
    }
}
