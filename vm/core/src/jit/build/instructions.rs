//! Picks the nodes for each instruction. What has none of its own is run by the interpreter.
use super::Builder;
use super::conditions::Test;
use super::control::Walk;
use super::state::{Slot, position};
use crate::cells::RawObject;
use crate::code::{Closure, CodeCell, GlobalSlot};
use crate::gc::Raw;
use crate::interpreter::nested::leaves_frame;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Condition, Memory, NodeId, Op, Purpose, Repr};
use crate::jit::layout::{BOX_VALUE, CLOSURE_CAPTURES, LIST_ITEMS, SHAPE};
use crate::jit::liveness::{Access, accesses};
use crate::jit::types::Type;
use pellucid_lang::bytecode::{Instruction, Opcode, Register, op};

impl Builder<'_> {
    pub(super) fn read<I: Instruction>(&self) -> I {
        self.frame.function.bytecode.read(self.frame.index)
    }

    /// The operand that is this many units into the instruction.
    pub(super) fn register(&self, units: usize) -> Register {
        self.frame.function.bytecode.operand(self.frame.index, units)
    }

    pub(super) fn operand(&mut self, units: usize) -> NodeId {
        self.get(self.register(units))
    }

    pub(super) fn begin_instruction(&mut self, index: usize) {
        self.sample_before(index);
        (self.frame.index, self.state.snapshot) = (index, None);
        if self.compiler.stress.as_ref().is_some_and(|stress| stress.seed > 1 && stress.below(3) == 0) {
            let (snapshot, guard) =
                (self.snapshot(Purpose::Interrupt), self.effect(Op::Guard(Condition::Countdown, true), &[]));
            self.built.graph.nodes[guard.index()].snapshot = Some(snapshot);
        }
    }

    pub(super) fn instruction(&mut self, walk: &mut Walk) {
        use Opcode::*;
        let (function, index) = (self.frame.function.clone(), self.frame.index);
        let (bytecode, opcode) = (&function.bytecode, function.bytecode.opcode(index));
        match opcode {
            Switch => self.switch_instruction(walk),
            Return => {
                let value = self.operand(1);
                self.leave(value);
            }
            ReturnUndefined => {
                let value = self.value(Raw::UNDEFINED);
                self.leave(value);
            }
            _ if leaves_frame(opcode) || matches!(opcode, Throw | ThrowError) => {
                let result = self.execute();
                self.end_block(Op::Return, &[result], &[]);
            }
            _ if let Some(target) = bytecode.target(index) => {
                let [taken, passed] = match self.array_step(opcode) {
                    Some(edges) => edges,
                    None => {
                        let test = self.jump_test(opcode).unwrap_or_else(|| {
                            let jumped = self.execute();
                            self.truthy(jumped, Type::NONE)
                        });
                        self.branch(test)
                    }
                };
                self.follow(taken, target, target <= index && opcode != JumpUncounted, walk);
                self.follow(passed, index + 1, false, walk);
            }
            _ if let Some(call) = bytecode.call(index) => self.call_instruction(&call),
            _ => {
                let is_done =
                    self.certain(opcode).or_else(|| if self.has_failed() { None } else { self.speculative(opcode) });
                if is_done.is_none() {
                    self.execute();
                }
            }
        }
    }

    /// Has the interpreter run the instruction.
    pub(super) fn execute(&mut self) -> NodeId {
        use Opcode::*;
        let (function, index) = (self.frame.function.clone(), self.frame.index);
        let (pc, opcode) = (function.bytecode.pc(index).as_ptr().expose_provenance(), function.bytecode.opcode(index));
        self.sample_before(index);
        self.keep_live(true);
        self.flush_all();
        self.forget_all();
        let types = if leaves_frame(opcode) { Type::ANY } else { Type::BOOLEAN };
        let result = self.add(Op::Execute { frame: self.frame.base, pc, opcode }, &[], Repr::Tagged, types);
        self.keep_live(false);
        let written = match opcode {
            Equal | NotEqual | StrictEqual | StrictNotEqual | Less | LessEqual | Greater | GreaterEqual => {
                Type::BOOLEAN
            }
            In | InstanceOf | Delete => Type::BOOLEAN,
            NewRest | NewArray | NewArrayFrom | IteratorRest => Type::ARRAY,
            NewArguments => Type::ARGUMENTS,
            _ => Type::ANY,
        };
        let (first, slots) = (position(self.frame.base), &mut self.state.slots);
        accesses(&function.bytecode, self.frame.code, index, |access, registers| {
            if access != Access::Read {
                let is_result = access == Access::Write && registers.len() == 1;
                slots[first..][registers].fill(Slot::in_frame(if is_result { written } else { Type::ANY }));
            }
        });
        result
    }

    /// Whether the jump is taken, or `None` if it is left to the interpreter.
    fn jump_test(&mut self, opcode: Opcode) -> Option<Test> {
        use Opcode::*;
        let (types, expected) = match opcode {
            Jump | JumpUncounted => return Some(Test::Known(true)),
            JumpIfTrue | JumpIfFalse => {
                let value = self.operand(1);
                return Some(self.truthy(value, self.feedback().types[0]).is(opcode == JumpIfTrue));
            }
            JumpIfTypeOf | JumpIfNotTypeOf => {
                let value = self.operand(1);
                return Some(
                    self.has_type_name(value, self.read::<op::JumpIfTypeOf>().name).is(opcode == JumpIfTypeOf),
                );
            }
            JumpIfText | JumpIfNotText => {
                let value = self.operand(1);
                return Some(self.is_text(value, self.read::<op::JumpIfText>().text.0)?.is(opcode == JumpIfText));
            }
            JumpIfUndefined | JumpIfNotUndefined => (Type::UNDEFINED, opcode == JumpIfUndefined),
            JumpIfNull | JumpIfNotNull => (Type::NULL, opcode == JumpIfNull),
            JumpIfNullish | JumpIfNotNullish => (Type::NULLISH, opcode == JumpIfNullish),
            _ => return self.compare(&self.frame.function.bytecode.compare(self.frame.index)?),
        };
        let value = self.operand(1);
        Some(self.has_type(value, types).is(expected))
    }

    fn switch_instruction(&mut self, walk: &mut Walk) {
        let (function, index, switch) = (self.frame.function.clone(), self.frame.index, self.read::<op::Switch>());
        let value = self.get(switch.value);
        let key = if self.guess(value, self.feedback().types[0]) == Type::INT && !self.has_failed() {
            self.int(value)
        } else {
            let inputs = [self.tagged(value), self.int_constant(switch.low)];
            self.add(Op::Helper(Helper::SwitchKey), &inputs, Repr::Int, Type::INT)
        };
        let cases: Vec<usize> = function.bytecode.cases(index).chain(function.bytecode.target(index)).collect();
        let mut targets = cases.clone();
        targets.sort_unstable();
        targets.dedup();
        for (edge, &target) in self.switch(key, switch.low, &cases, &targets).into_iter().zip(&targets) {
            self.follow(Some(edge), target, false, walk);
        }
    }

    pub(super) fn capture(&mut self, index: u32) -> NodeId {
        let closure = self.slot(self.frame.base - 1);
        match self
            .known_cell(closure)
            .and_then(Raw::cast::<Closure>)
            .filter(|it| it.code().raw() == self.frame.code.raw())
        {
            Some(closure) => self.value(closure.capture(index as usize)),
            None => self.load(closure, CLOSURE_CAPTURES + 8 * index as i32, Memory::FIXED, Type::ANY),
        }
    }

    /// The instructions that guess nothing.
    fn certain(&mut self, opcode: Opcode) -> Option<()> {
        use Opcode::*;
        let prepared = self.frame.function.bytecode.prepared.clone();
        let result = match opcode {
            Move => self.operand(2),
            LoadUndefined => self.value(Raw::UNDEFINED),
            LoadNull => self.value(Raw::NULL),
            LoadTrue => self.value(Raw::TRUE),
            LoadFalse => self.value(Raw::FALSE),
            LoadEmpty => self.value(Raw::EMPTY),
            LoadInt => self.int_constant(self.read::<op::LoadInt>().value),
            LoadDouble => self.float_constant(self.read::<op::LoadDouble>().value),
            LoadConstant | LoadTemplate => {
                self.value(self.frame.code.constant(self.read::<op::LoadConstant>().constant))
            }
            LoadCallee => self.slot(self.frame.base - 1),
            GetCapture => self.capture(self.read::<op::GetCapture>().index),
            LoadNewTarget => match self.frame.call {
                Some(call) => call.new_target.unwrap_or_else(|| self.value(Raw::UNDEFINED)),
                None => self.add(Op::NewTarget, &[], Repr::Tagged, Type::OBJECT | Type::UNDEFINED),
            },
            Not => {
                let value = self.operand(2);
                let test = self.truthy(value, self.feedback().types[0]);
                self.boolean(!test)
            }
            TypeOf => {
                let value = self.operand(2);
                self.type_name(value)
            }
            SetBox | SetCapturedBox => {
                let (boxed, value) = match opcode {
                    SetBox => (self.operand(1), self.operand(2)),
                    _ => (
                        self.capture(self.read::<op::SetCapturedBox>().index),
                        self.get(self.read::<op::SetCapturedBox>().value),
                    ),
                };
                self.store(boxed, BOX_VALUE, Memory::BOX, value);
                return Some(());
            }
            CountLoop => {
                self.count(&prepared.compiled_counts[1], self.mode.counts.into());
                return Some(());
            }
            CountCoverage => {
                self.count(&prepared.coverage.get(self.read::<op::CountCoverage>().counter as usize)?.1, 1);
                return Some(());
            }
            _ if let Some(compare) = self.frame.function.bytecode.compare(self.frame.index) => {
                let test = self.compare(&compare)?;
                self.boolean(test)
            }
            _ => self.literal(opcode)?,
        };
        self.set(self.register(1), result);
        Some(())
    }

    /// The list of the global variables, and the offset in it of one word of a slot.
    fn global_word(&mut self, slot: GlobalSlot, word: usize) -> (NodeId, i32) {
        let root = std::ptr::from_ref(self.agent.global_slots.root()).expose_provenance();
        (self.pure(Op::LoadAbsolute(root), &[], Repr::Tagged), LIST_ITEMS + 8 * (slot.0 as usize + word) as i32)
    }

    /// Until it has added a guard, this may give up with `None`.
    fn speculative(&mut self, opcode: Opcode) -> Option<()> {
        use Opcode::*;
        let (function, index) = (self.frame.function.clone(), self.frame.index);
        let result = match opcode {
            CheckInitialized | RequireCoercible | RequireIteratorResult => {
                let value = self.operand(1);
                let test = match opcode {
                    CheckInitialized => !self.has_type(value, Type::EMPTY),
                    RequireCoercible => !self.has_type(value, Type::NULLISH),
                    _ => self.has_type(value, Type::OBJECT),
                };
                self.guard(test);
                return Some(());
            }
            GetBox | GetCapturedBox => {
                let boxed = if opcode == GetBox {
                    self.operand(2)
                } else {
                    self.capture(self.read::<op::GetCapturedBox>().index)
                };
                let value = self.load(boxed, BOX_VALUE, Memory::BOX, Type::ANY);
                // A binding that has been initialised stays so.
                let known = self.known_cell(boxed).and_then(Raw::cast::<crate::cells::VariableBox>);
                if known.is_none_or(|boxed| boxed.value().get().is_empty()) {
                    self.guard_present(value);
                }
                value
            }
            GetGlobal | GetGlobalOrUndefined => {
                let slot = GlobalSlot(self.read::<op::GetGlobal>().name.0);
                Some(self.agent.global_slots.word(slot, GlobalSlot::VALUE).get()).filter(|value| !value.is_empty())?;
                let (list, offset) = self.global_word(slot, GlobalSlot::VALUE);
                let value = self.load(list, offset, Memory::property(slot.0), Type::VALUE | Type::EMPTY);
                self.guard_present(value);
                value
            }
            SetGlobal => {
                let op::SetGlobal { name, value } = self.read();
                let (slot, value) = (GlobalSlot(name.0), self.get(value));
                (self.agent.global_slots.word(slot, GlobalSlot::IS_WRITABLE).get() == Raw::TRUE).then_some(())?;
                let (list, offset) = self.global_word(slot, GlobalSlot::IS_WRITABLE);
                let is_writable = self.load(list, offset, Memory::FIXED, Type::ANY);
                self.guard_value(is_writable, Raw::TRUE);
                let (list, offset) = self.global_word(slot, GlobalSlot::VALUE);
                self.store(list, offset, Memory::property(slot.0), value);
                return Some(());
            }
            ToNumber | ToPropertyKey | ToText => {
                let value = self.operand(2);
                let unchanged = match opcode {
                    ToNumber => Type::NUMBER,
                    ToText => Type::STRING,
                    _ => Type::ANY - Type::OBJECT,
                };
                self.guess(value, self.feedback().types[0])
                    .is_only(unchanged)
                    .then(|| self.guard(self.has_type(value, unchanged)))?;
                value
            }
            GetPrototype => {
                let object = self.operand(2);
                let known = self.known_cell(object).and_then(Raw::cast::<RawObject>);
                known.and_then(|object| self.constant_prototype(object)).unwrap_or_else(|| {
                    let object = self.guard_type(object, Type::OBJECT);
                    let (shape, table) = (
                        self.add(Op::Load(SHAPE, Memory::SHAPE), &[object], Repr::Int, Type::INT),
                        &self.agent.shapes.prototypes,
                    );
                    self.add(
                        Op::LoadFromTable(table.start_address()),
                        &[shape],
                        Repr::Tagged,
                        Type::OBJECT | Type::NULL,
                    )
                })
            }
            GetProperty | GetLength => return self.get_property(opcode),
            SetProperty | DefineProperty => return self.set_property(opcode),
            InstanceOf => self.instance_of()?,
            IteratorStart | IteratorTake | IteratorClose => return self.array_iteration(opcode),
            CallRuntime => self.runtime_call()?,
            _ if let Some(operation) = function.bytecode.operation(index) => return self.operation(opcode, &operation),
            _ => return self.keyed(opcode, &function.bytecode.keyed(index)?),
        };
        self.set(self.register(1), result);
        Some(())
    }

    /// The operations that every call of a derived constructor makes.
    fn runtime_call(&mut self) -> Option<NodeId> {
        use pellucid_lang::bytecode::Runtime;
        let op::CallRuntime { function, first, .. } = self.read();
        matches!(function, Runtime::BindThis | Runtime::BindBoxedThis | Runtime::DerivedResult | Runtime::PeekBox)
            .then_some(())?;
        let a = self.get(first);
        Some(match function {
            Runtime::PeekBox => self.load(a, BOX_VALUE, Memory::BOX, Type::ANY),
            Runtime::DerivedResult => {
                let this = self.get(first.plus(1));
                self.guard_type(a, Type::UNDEFINED);
                self.guard_type(this, Type::OBJECT)
            }
            _ => {
                let this = self.get(first.plus(1));
                let current =
                    if function == Runtime::BindThis { a } else { self.load(a, BOX_VALUE, Memory::BOX, Type::ANY) };
                self.guard_type(current, Type::EMPTY);
                if function == Runtime::BindBoxedThis {
                    self.store(a, BOX_VALUE, Memory::BOX, this);
                }
                this
            }
        })
    }
}
