//! Allocates objects, arrays, boxes and closures in place.
use super::Builder;
use crate::cells::{Attributes, Blueprint, Key, Kind, NO_OUT_OF_LINE, ObjectHeader, RawString, names};
use crate::code::{Closure, Code, CodeCell};
use crate::gc::raw::CELL_TAG;
use crate::gc::{Header, List, Raw};
use crate::jit::ir::{Condition, Memory, NodeId, Op, Repr};
use crate::jit::layout::*;
use crate::jit::types::Type;
use crate::object::{InitialShapes, Instantiating, arguments_template, forbidden_callee};
use crate::realm::Intrinsic;
use pellucid_lang::bytecode::{CaptureSource, Opcode, Register, op};

/// Larger cells are left to the interpreter.
const MAX_ITEMS: usize = 48;

impl<'h> Builder<'h> {
    /// `words` follow the header. Each comes with the memory that later loads will name, unless there are none.
    fn allocate(&mut self, header: u64, tag: u64, types: Type, words: &[(NodeId, Option<Memory>)]) -> NodeId {
        debug_assert_eq!(Header(header).words(), 1 + words.len());
        self.prepare_to_allocate();
        let cell = self.add(Op::Allocate(header, tag as u8), &[], Repr::Tagged, types);
        for (offset, &(value, memory)) in (8 - tag as i32..).step_by(8).zip(words) {
            let boxed = self.tagged(value);
            self.effect(Op::Store { offset, has_barrier: false }, &[cell, boxed]);
            memory.into_iter().for_each(|memory| self.state.learn_of(Op::Load(offset, memory), cell, value));
        }
        self.state.learn_of(Op::IsNew, cell, cell);
        cell
    }

    /// `words` follow the out-of-line word, and the rest of the object is undefined.
    pub(super) fn new_object(&mut self, header: ObjectHeader, words: &[(NodeId, Option<Memory>)]) -> NodeId {
        let (extra, undefined) = (self.word(NO_OUT_OF_LINE, Type::INT), self.value(Raw::UNDEFINED));
        let all = [(extra, Some(Memory::STORAGE))]
            .into_iter()
            .chain(words.iter().copied())
            .chain(std::iter::repeat((undefined, None)));
        let object = self.allocate(
            header.bits(),
            0,
            Type::of_kind(header.kind()),
            &all.take(header.words() - 1).collect::<Vec<_>>(),
        );
        self.rely_on_shape(header.shape());
        self.learn_shape(object, header.shape());
        if Header(header.bits()).flags() == 0 {
            self.state.learn_of(Op::Guard(Condition::HasFlags(u8::MAX), false), object, object);
        }
        object
    }

    fn new_list(&mut self, items: &[NodeId]) -> NodeId {
        if items.is_empty() {
            return self.value(self.agent.empty_list().raw());
        }
        let header = Header::new(Kind::List as u8, 1 + items.len(), items.len() as u32).bits();
        let list = self.allocate(
            header,
            CELL_TAG,
            Type::INTERNAL,
            &items.iter().map(|&item| (item, None)).collect::<Vec<_>>(),
        );
        let length = self.int_constant(items.len() as i32);
        self.state.learn_of(Op::Load(LIST_LENGTH, Memory::FIXED), list, length);
        for (index, &item) in (0..).zip(items.iter().take(8)) {
            let index = self.int_constant(index);
            self.state.learn(Op::LoadElement, [list, index], false, item);
        }
        list
    }

    fn new_array(&mut self, items: &[NodeId]) -> NodeId {
        let (list, length) = (self.new_list(items), self.int_constant(items.len() as i32));
        self.new_object(
            self.frame.code.get().array_header,
            &[(list, Some(Memory::STORAGE)), (length, Some(Memory::LENGTH))],
        )
    }

    fn run_of(&mut self, first: Register, count: usize) -> Option<Vec<NodeId>> {
        (count <= MAX_ITEMS).then(|| (0..count).map(|index| self.get(first.plus(index as u16))).collect())
    }

    fn new_closure(&mut self, code: Code<'h>) -> Option<NodeId> {
        let sources: Vec<_> = code.get().info.captures.iter().map(|capture| capture.source).collect();
        (sources.len() <= MAX_ITEMS && !sources.iter().any(|it| matches!(it, CaptureSource::Overflow(..))))
            .then_some(())?;
        let ([header, extra, ..], fixed) = (Closure::first_words(code), Some(Memory::FIXED));
        let mut words = vec![
            (self.word(extra, Type::INT), None),
            (self.value(code.raw()), fixed),
            (self.value(Raw::UNDEFINED), None),
        ];
        words.extend(sources.into_iter().map(|source| match source {
            CaptureSource::Outer(index) => (self.capture(index), fixed),
            CaptureSource::Register(register) | CaptureSource::Overflow(register, _) => (self.get(register), fixed),
        }));
        let is_plain = Header(header).kind_number() == Kind::Closure as u8;
        Some(self.allocate(header, 0, if is_plain { Type::CLOSURE } else { Type::OTHER_OBJECT }, &words))
    }

    /// Only an inlined call knows how many arguments it has.
    fn new_arguments(&mut self) -> Option<NodeId> {
        let is_sloppy = self.read::<op::NewArguments>().sloppy;
        let items = self.run_of(Register::THIS.plus(1), self.frame.call?.argument_count)?;
        let header = arguments_template(is_sloppy).header(Kind::ArgumentsObject, self.agent);
        let words = [
            (self.new_list(&items), Some(Memory::STORAGE)),
            (self.value(Raw::UNDEFINED), None),
            (self.int_constant(items.len() as i32), Some(Memory::property(names::length.atom_unchecked()))),
            (if is_sloppy { self.slot(self.frame.base - 1) } else { self.value(forbidden_callee(self.agent)) }, None),
            (self.value(self.agent.intrinsic(Intrinsic::ArrayValues.builtin()).raw()), None),
        ];
        let arguments = self.new_object(header, &words);
        self.state.learn_of(Op::IsUntouched, arguments, arguments);
        self.arguments.push((arguments, items));
        Some(arguments)
    }

    pub(super) fn literal(&mut self, opcode: Opcode) -> Option<NodeId> {
        let (code, agent) = (self.frame.code, self.agent);
        Some(match opcode {
            Opcode::NewBox | Opcode::NewEmptyBox => {
                let value = if opcode == Opcode::NewBox { self.operand(2) } else { self.value(Raw::EMPTY) };
                self.allocate(
                    Header::new(Kind::VariableBox as u8, 2, 0).bits(),
                    CELL_TAG,
                    Type::INTERNAL,
                    &[(value, Some(Memory::BOX))],
                )
            }
            Opcode::NewObject => {
                self.new_object(Intrinsic::ObjectPrototype.builtin().header(Kind::PlainObject, agent), &[])
            }
            Opcode::NewObjectFrom => {
                let op::NewObjectFrom { first, keys, .. } = self.read();
                let atoms: Vec<u32> = code
                    .constant(keys)
                    .expect::<List>()
                    .iter()
                    .map(|it| it.expect::<RawString>().known_atom())
                    .collect();
                let values = self.run_of(first, atoms.len())?;
                let (prototype, keys) = (
                    agent.intrinsic(Intrinsic::ObjectPrototype.builtin()),
                    atoms.iter().map(|&atom| (Key::name(atom), Attributes::ALL)),
                );
                let header = agent.header_with_keys(Some(prototype), Kind::PlainObject, keys);
                self.new_object(
                    header,
                    &values
                        .into_iter()
                        .zip(atoms)
                        .map(|(value, atom)| (value, Some(Memory::property(atom))))
                        .collect::<Vec<_>>(),
                )
            }
            Opcode::NewArray => {
                let op::NewArray { first, count, .. } = self.read();
                let items = self.run_of(first, count.into())?;
                self.new_array(&items)
            }
            Opcode::NewArrayFrom => {
                let list = code
                    .constant(self.read::<op::NewArrayFrom>().constant)
                    .cast::<List>()
                    .filter(|it| it.len() <= MAX_ITEMS)?;
                let items: Vec<NodeId> = list.iter().map(|item| self.value(item)).collect();
                self.new_array(&items)
            }
            Opcode::NewRest => {
                let skip = self.read::<op::NewRest>().skip;
                let items = self.run_of(
                    Register::THIS.plus(1 + skip),
                    self.frame.call?.argument_count.saturating_sub(skip.into()),
                )?;
                self.new_array(&items)
            }
            Opcode::NewArguments => self.new_arguments()?,
            Opcode::NewClosure => self.new_closure(code.constant(self.read::<op::NewClosure>().function).expect())?,
            _ => return None,
        })
    }
}
