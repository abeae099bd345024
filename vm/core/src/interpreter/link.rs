//! Readies a function for its first call: compiles it if that was put off, makes its constants, and
//! turns the names in its instructions into atoms and global slots.
use super::code::{Code, Linked};
use super::dispatch::BACKWARD;
use super::frame::Pc;
use crate::heap::{ArrayObject, External, Heap, List, Payload, Raw, RawBigInt, RawString};
use crate::object::Attributes;
use crate::runtime::{Js, Script};
use crate::string::names;
use pellucid_lang::bytecode::{
    self, Body, Constant, EvalSite, GlobalDeclarations, Literal, Opcode, Operand, Role, Text,
};
use pellucid_lang::compiler::compile_deferred;
use std::cell::Cell;
use std::rc::Rc;

impl Payload for GlobalDeclarations {
    const NAME: &'static str = "system / GlobalDeclarations";

    fn outside_bytes(&self) -> usize {
        [&self.variables, &self.functions, &self.block_functions, &self.lets, &self.constants]
            .map(|it| size_of_val(&it[..]))
            .iter()
            .sum()
    }
}

impl Payload for Rc<EvalSite> {
    const NAME: &'static str = "system / EvalSite";

    fn outside_bytes(&self) -> usize {
        size_of::<EvalSite>()
    }
}

impl Heap {
    /// Does nothing to code that is linked already.
    pub fn link<'h>(&'h self, code: Code<'h>) -> Js<()> {
        let data = code.get();
        let mut compiled = match data.body.take() {
            None if data.linked().is_some() => return Ok(()),
            None => return Err(self.range_error("The function's constants are too large")),
            Some(Body::Compiled(compiled)) => compiled,
            Some(Body::Deferred(deferred)) => {
                let length = (data.info.source_end - data.info.source_start) as usize;
                let compiled = self.run_compiler_at(&data.script, data.info.source_start, length, |source, options| {
                    compile_deferred(source, &data.info, &deferred, options)
                });
                // A failure comes from a nearly full stack or heap, so a later call may succeed.
                compiled
                    .and_then(|result| result.map_err(|it| self.throw_diagnostic(&it)))
                    .inspect_err(|_| data.body.set(Some(Body::Deferred(deferred))))?
            }
        };
        if cfg!(debug_assertions) || self.is_stressed() {
            let verdict = bytecode::verify(&data.info, &compiled, &data.script.source);
            verdict.unwrap_or_else(|rule| panic!("the compiler made invalid bytecode: {rule}"));
        }
        let constants = List::new(compiled.constants.len(), self);
        for (index, constant) in compiled.constants.drain(..).enumerate() {
            constants.set(index, self.make_constant(constant, &data.script)?, self);
        }
        code.references().set(constants.raw(), self);
        self.resolve_names(&mut compiled.units, constants);

        let bytecode::Code { units, handlers, positions, coverage, variables, coroutine, .. } = *compiled;
        let linked = data.linked.get_or_init(|| {
            Rc::new(Linked {
                units: units.into_iter().map(Cell::new).collect(),
                handlers: handlers.into(),
                positions: positions.into(),
                coroutine,
                variables: variables.into(),
                coverage: coverage.into_iter().map(|offset| (offset, Cell::new(0))).collect(),
                frames: Default::default(),
                shared_in: Cell::new(0),
            })
        });
        self.note_outside_bytes(linked.bytes());
        let entry = Pc(linked.units.as_ptr().cast());
        data.entry.set(entry);
        data.object_entry.set(entry.plus(if entry.opcode() == Opcode::CoerceThis as u16 {
            Opcode::CoerceThis.units()
        } else {
            0
        }));
        data.first_variable.set(compiled.first_variable);
        data.cleared_registers.set(compiled.cleared_registers);
        let clears_variables = compiled.cleared_registers > compiled.first_variable;
        data.uncleared_from.set(if clears_variables {
            u32::MAX
        } else {
            compiled.cleared_registers.saturating_sub(1).into()
        });
        data.frame_bytes.set(8 * usize::from(compiled.register_count.max(compiled.cleared_registers).max(1)));
        Ok(())
    }

    /// A constant of code that has been linked.
    pub fn constant_of<'h>(&'h self, code: Code<'h>, index: bytecode::ConstantIndex) -> Raw<'h> {
        code.references().get().expect::<List>().get(index.0 as usize)
    }

    fn resolve_names<'h>(&'h self, units: &mut [u16], constants: List<'h>) {
        let mut start = 0;
        while start < units.len() {
            let (opcode, mut at) = (Opcode::from_unit(units[start]), start + 1);
            for operand in opcode.operands() {
                let atom =
                    |units: &[u16]| constants.get(u32::read(&units[at..]) as usize).expect::<RawString>().known_atom();
                let resolved = match operand.role {
                    Role::Name => Some(atom(units)),
                    Role::Global => Some(self.global_slot(atom(units)).0),
                    Role::Target if i32::read(&units[at..]) <= 0 && opcode != Opcode::JumpUncounted => {
                        units[start] |= BACKWARD;
                        None
                    }
                    _ => None,
                };
                if let Some(resolved) = resolved {
                    units[at..at + 2].copy_from_slice(&[resolved as u16, (resolved >> 16) as u16]);
                }
                at += operand.units;
            }
            start = at;
        }
    }

    fn constant_string(&self, text: &Text) -> Raw<'_> {
        self.atom_cell(self.intern_units(text.into()))
    }

    fn make_constant(&self, constant: Constant, script: &Rc<Script>) -> Js<Raw<'_>> {
        Ok(match constant {
            Constant::String(text) => self.constant_string(&text),
            Constant::BigInt { digits, radix } => RawBigInt::from_text(&digits, radix, self)?.raw(),
            Constant::Function(function) => self.new_code(*function, script).raw(),
            Constant::RegExp { pattern, flags } => {
                List::of(&[self.constant_string(&pattern), self.string(&flags).raw(), Raw::EMPTY], self).raw()
            }
            Constant::Template(parts) => {
                let cooked = parts
                    .iter()
                    .map(|(cooked, _)| cooked.as_ref().map_or(Raw::UNDEFINED, |it| self.constant_string(it)));
                let strings = ArrayObject::of_list(List::from_iter(cooked, self), self).object();
                let raw = List::from_iter(parts.iter().map(|(_, raw)| self.constant_string(raw)), self);
                let raw = ArrayObject::of_list(raw, self).object();
                strings.add_named(names::raw, raw.raw(), Attributes::NONE, self);
                [raw, strings].into_iter().for_each(|array| array.restrict(true, self));
                strings.raw()
            }
            Constant::Keys(keys) => List::from_iter(keys.iter().map(|key| self.constant_string(key)), self).raw(),
            Constant::Array(items) => {
                let item = |literal: &Literal| match literal {
                    Literal::Hole => Raw::EMPTY,
                    Literal::Null => Raw::NULL,
                    Literal::Boolean(value) => Raw::boolean(*value),
                    Literal::Number(value) => Raw::number(*value),
                    Literal::String(text) => self.constant_string(text),
                };
                List::from_iter(items.iter().map(item), self).raw()
            }
            Constant::Globals(declarations) => External::new(*declarations, self).raw(),
            Constant::EvalSite(site) => External::new(site, self).raw(),
        })
    }
}
