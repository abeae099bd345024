//! Adds an instruction's operands to its feedback, just before the interpreter runs it.
use super::Compiler;
use super::feedback::{Feedback, Function, MAX_SHAPES, Target, seen};
use super::operands::{Call, Input, Keyed};
use super::types::Type;
use crate::agent::Agent;
use crate::cells::{ArgumentsObject, ArrayObject, NativeFunction, RawObject, RawString, TypedArrayObject};
use crate::code::{Closure, Frame};
use crate::gc::Raw;
use crate::object::{Arithmetic, ArrayOps, ElementType, FastCall, TypedElements};
use pellucid_lang::bytecode::{Opcode, Register};

/// An instruction is no longer watched once its feedback has stayed the same for this many runs.
pub const STABLE_RUNS: u8 = 24;
/// The report counts a crowded instruction's shapes up to this number.
pub const MAX_COUNTED_SHAPES: usize = 32;
/// A dictionary gets a new shape whenever its keys change, so an instruction can also see too many one after another.
const MAX_VERSIONS: u8 = 16;

pub fn record(compiler: &Compiler, function: &Function, index: usize, frame: Frame, agent: &Agent) {
    let site = &function.sites[index];
    function.size.update(|size| size + usize::from(site.runs.get() == 0));
    site.runs.update(|runs| runs.saturating_add(1));
    let mut recorder = Recorder { compiler, function, index, frame, agent, feedback: site.feedback.get() };
    let has_operands = recorder.operands();
    let has_new_closure = site.is_entry.get() && {
        let closure = recorder.widen(function.closure.get(), frame.callee());
        function.closure.replace(closure) != closure
    };
    if site.feedback.replace(recorder.feedback) != recorder.feedback || has_new_closure {
        site.version.update(|version| version.wrapping_add(1));
        site.stable_runs.set(0);
    }
    site.stable_runs.update(|runs| runs.saturating_add(1));
    if !site.is_entry.get() && (!has_operands || site.stable_runs.get() > STABLE_RUNS) {
        site.frequency.set(((32.0 * function.frequency(index)) as u8).max(1));
        function.set_watched(index, false);
    }
}

fn gives_int(operator: Arithmetic, a: i32, b: i32) -> bool {
    match operator {
        Arithmetic::Add => a.checked_add(b).is_some(),
        Arithmetic::Subtract => a.checked_sub(b).is_some(),
        Arithmetic::Multiply => a.checked_mul(b).is_some_and(|product| product != 0 || a | b >= 0),
        Arithmetic::Divide => Raw::number(f64::from(a) / f64::from(b)).as_int().is_some(),
        Arithmetic::Remainder => a >= 0 && b > 0,
        _ => true,
    }
}

/// The key as an integer, however it is boxed.
fn as_index(key: Raw) -> Option<i32> {
    Raw::number(key.as_number()?).as_int()
}

struct Recorder<'a> {
    compiler: &'a Compiler,
    function: &'a Function,
    index: usize,
    frame: Frame<'a>,
    agent: &'a Agent,
    feedback: Feedback,
}

impl<'a> Recorder<'a> {
    /// Returns false if the instruction has nothing to record.
    fn operands(&mut self) -> bool {
        use Opcode::*;
        let (bytecode, index) = (&self.function.bytecode, self.index);
        let operand = |units: usize| bytecode.operand::<Register>(index, units);
        match bytecode.opcode(index) {
            GetProperty | GetLength => self.receiver(self.get(operand(2))),
            SetProperty | DefineProperty => self.receiver(self.get(operand(1))),
            IteratorStart => self.receiver(self.get(operand(2))),
            JumpIfTrue | JumpIfFalse | Switch => self.note_type(0, self.get(operand(1))),
            Not | TypeOf | ToNumber | ToPropertyKey | ToText => self.note_type(0, self.get(operand(2))),
            InstanceOf => {
                self.target(0, self.get(operand(3)));
                self.receiver(self.get(operand(3)));
            }
            IteratorNext | IteratorTake => self.iteration(operand(2), bytecode.opcode(index) == IteratorTake),
            IteratorClose => self.note_type(0, self.get(operand(1).plus(2))),
            _ if let Some(operation) = bytecode.operation(index) => {
                self.arithmetic(operation.operator, operation.inputs)
            }
            _ if let Some(compare) = bytecode.compare(index) => _ = self.pair(compare.inputs),
            _ if let Some(call) = bytecode.call(index) => self.call(&call),
            _ if let Some(keyed) = bytecode.keyed(index) => self.keyed(&keyed),
            _ => return false,
        }
        true
    }

    fn get(&self, register: Register) -> Raw<'a> {
        // SAFETY: the register is an operand of the frame's instruction.
        unsafe { self.frame.word(register.0.into()) }
    }

    fn input(&self, input: Input) -> Raw<'a> {
        match input {
            Input::Register(register) => self.get(register),
            Input::Int(int) => Raw::int(int),
        }
    }

    fn note_type(&mut self, position: usize, value: Raw) {
        self.feedback.types[position] = self.feedback.types[position] | Type::of(value);
    }

    fn note_if(&mut self, is_seen: bool, flag: u8) {
        self.feedback.flags |= if is_seen { flag } else { 0 };
    }

    fn pair(&mut self, inputs: [Input; 2]) -> [Raw<'a>; 2] {
        let values = inputs.map(|input| self.input(input));
        (0..2).for_each(|position| self.note_type(position, values[position]));
        values
    }

    fn arithmetic(&mut self, operator: Arithmetic, inputs: [Input; 2]) {
        let [a, b] = self.pair(inputs);
        let is_int = match (operator, a.as_int().zip(b.as_int())) {
            (Arithmetic::ShiftRightUnsigned, _) => {
                let [a, b] = [a, b].map(|it| it.as_number().map_or(0, crate::object::wrap_to_int32));
                a >= 0 || b & 31 != 0
            }
            (_, Some((a, b))) => gives_int(operator, a, b),
            (_, None) => true,
        };
        self.note_if(!is_int, seen::NOT_INT_RESULT);
    }

    fn receiver(&mut self, value: Raw) {
        self.note_type(0, value);
        self.feedback.elements |= value.cast::<TypedArrayObject>().map_or(0, |typed| 1 << typed.element() as u16);
        let is_length = self.function.bytecode.opcode(self.index) == Opcode::GetLength;
        if let Some(object) = value.cast::<RawObject>().filter(|_| !is_length || Type::of(value) != Type::ARRAY) {
            self.shape(object.shape().0);
        }
    }

    fn shape(&mut self, shape: u32) {
        if self.feedback.shapes.contains(&shape) {
            return;
        }
        let is_vacant = |known: &&mut u32| !self.agent.shapes.is_alive(crate::cells::ShapeId(**known));
        let has_room =
            !self.feedback.has(seen::MANY_SHAPES) && self.function.sites[self.index].version.get() < MAX_VERSIONS;
        if let Some(vacant) = self.feedback.shapes.iter_mut().find(is_vacant).filter(|_| has_room) {
            *vacant = shape;
            return;
        }
        self.feedback.flags |= seen::MANY_SHAPES;
        let mut crowded = self.function.crowded.borrow_mut();
        let position = crowded.iter().position(|(index, _)| *index == self.index).unwrap_or_else(|| {
            crowded.push((self.index, self.feedback.shapes[..MAX_SHAPES].to_vec()));
            crowded.len() - 1
        });
        let shapes = &mut crowded[position].1;
        if shapes.len() < MAX_COUNTED_SHAPES && !shapes.contains(&shape) {
            shapes.push(shape);
            self.function.sites[self.index].stable_runs.set(0);
        }
    }

    fn target(&mut self, position: usize, value: Raw<'a>) {
        self.feedback.targets[position] = self.widen(self.feedback.targets[position], value);
    }

    fn widen(&self, known: Target, value: Raw<'a>) -> Target {
        let (agent, code) = (self.agent, value.cast::<Closure>().map(|closure| closure.code().raw()));
        let weak = |cell| self.compiler.weak_cell(cell, agent);
        match known {
            Target::None if Type::of(value).may_be_cell() => Target::One(weak(value), code.map(weak)),
            same @ Target::One(known, _) if known.get(agent) == Some(value) => same,
            Target::One(_, Some(known)) | Target::Code(known) if code.is_some() && known.get(agent) == code => {
                Target::Code(known)
            }
            _ => Target::Many,
        }
    }

    fn call(&mut self, call: &Call) {
        let callee = self.get(call.callee);
        self.target(0, callee);
        self.note_type(2, callee);
        if let Some(new_target) = call.new_target {
            return self.target(1, self.get(new_target));
        }
        let Some(native) = callee.cast::<NativeFunction>().map(|function| function.native().get()) else { return };
        let this = call.this.map_or(Raw::UNDEFINED, |this| self.get(this));
        let argument = |position| self.get(self.function.bytecode.argument(self.index, call, position));
        let [a, b] = [0, 1].map(|position| if position < call.count { argument(position) } else { Raw::UNDEFINED });
        self.note_type(0, a);
        self.note_type(1, b);
        match native.fast {
            FastCall::FunctionCall | FastCall::FunctionApply => self.target(1, this),
            FastCall::StringCharCodeAt | FastCall::StringCharAt => {
                let length = this.cast::<RawString>().map_or(0, RawString::len);
                self.note_if(as_index(a).is_none_or(|index| index as usize >= length), seen::OUT_OF_BOUNDS);
            }
            FastCall::MathFloor | FastCall::MathAbs => {
                let is_small = |number: f64| number.abs() < 2e9 && number.to_bits() != (-0f64).to_bits();
                self.note_if(!a.as_number().is_some_and(is_small), seen::NOT_INT_RESULT);
            }
            _ => {}
        }
    }

    fn keyed(&mut self, keyed: &Keyed) {
        let (object, key) = (self.get(keyed.object), self.input(keyed.key));
        if keyed.is_store {
            self.note_type(2, self.get(keyed.value));
        }
        let Some(index) = as_index(key) else {
            self.note_type(1, key);
            self.target(0, key);
            return match self.feedback.targets[0] {
                Target::One(..) => self.receiver(object),
                _ => self.note_type(0, object),
            };
        };
        self.note_type(0, object);
        self.note_type(1, Raw::int(index));
        let is_inside = if let Some(array) = object.cast::<ArrayObject>() {
            let list = array.elements().get();
            if keyed.is_store {
                (index as usize) < array.len().min(list.len())
            } else {
                !list.get(index as usize).is_empty()
            }
        } else if let Some(typed) = object.cast::<TypedArrayObject>() {
            self.feedback.elements |= 1 << typed.element() as u16;
            let is_wide = typed.element() == ElementType::Uint32
                && !keyed.is_store
                && typed.try_get(index as usize).is_some_and(|element| element.as_int().is_none());
            self.note_if(is_wide, seen::NOT_INT_RESULT);
            (index as usize) < typed.len()
        } else if let Some(arguments) = object.cast::<ArgumentsObject>() {
            !arguments.elements().get().get(index as usize).is_empty()
        } else if let Some(object) = object.cast::<RawObject>() {
            object.extra_elements().is_some_and(|list| !list.get(index as usize).is_empty())
        } else {
            object.cast::<RawString>().is_none_or(|string| (index as usize) < string.len())
        };
        self.note_if(!is_inside, seen::OUT_OF_BOUNDS);
    }

    fn iteration(&mut self, record: Register, must_give: bool) {
        let (array, state) = (self.get(record).cast::<ArrayObject>(), self.get(record.plus(2)));
        self.note_type(0, state);
        if let Some((array, index)) = array.zip(state.as_int()) {
            let is_missing = array.elements().get().get(index as usize).is_empty();
            self.note_if(is_missing && (must_give || (index as usize) < array.len()), seen::OUT_OF_BOUNDS);
        }
    }
}
