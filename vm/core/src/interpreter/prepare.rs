//! Prepares a function for its first call: compiles it if that was deferred, makes its constants, and turns the names
//! in its instructions into atoms and global slots.
use super::dispatch::BACKWARD;
use super::metering;
use crate::abstract_ops::Compiling;
use crate::agent::{Agent, Completion};
use crate::cells::{ArrayObject, Attributes, RawBigInt, RawString, names};
use crate::code::{Code, CodeCell, Script};
use crate::gc::{External, List, Payload, Raw};
use crate::object::{ArrayOps, BigIntOps, Functions, GlobalScope, NamedProperties};
use crate::string::{Interning, Strings};
use easy_ext::ext;
use pellucid_lang::bytecode::{self, Constant, EvalSite, GlobalDeclarations, Literal, Opcode, Operand, Role, Text};
use pellucid_lang::compiler::compile_deferred;
use std::rc::Rc;
use std::sync::Arc;

impl Payload for GlobalDeclarations {
    const NAME: &'static str = "system / GlobalDeclarations";

    fn external_bytes(&self) -> usize {
        [&self.variables, &self.functions, &self.block_functions, &self.lets, &self.constants]
            .map(|it| size_of_val(&it[..]))
            .iter()
            .sum()
    }
}

impl Payload for Arc<EvalSite> {
    const NAME: &'static str = "system / EvalSite";

    fn external_bytes(&self) -> usize {
        size_of::<EvalSite>()
    }
}

/// Does nothing to code that is prepared already.
pub fn prepare<'h>(code: Code<'h>, agent: &'h Agent) -> Completion<()> {
    agent.in_realm(code.get().realm, || agent.prepare_in_own_realm(code))
}

#[ext]
impl Agent {
    fn prepare_in_own_realm<'h>(&'h self, code: Code<'h>) -> Completion<()> {
        let data = code.get();
        if data.prepared().is_some() {
            return Ok(());
        }
        let body = data.take_body(|deferred| {
            let length = (data.info.source_end - data.info.source_start) as usize;
            let compiled = self.run_compiler_at(&data.script, data.info.source_start, length, |source, options| {
                compile_deferred(source, &data.info, deferred, options)
            });
            compiled?.map_err(|it| self.throw_diagnostic(&it))
        });
        let compiled = body.ok_or_else(|| self.range_error("The function's constants are too large"))??;
        if cfg!(debug_assertions) || self.is_stressed() {
            let verdict = bytecode::verify(&data.info, &compiled, &data.script.source);
            verdict.unwrap_or_else(|rule| panic!("the compiler made invalid bytecode: {rule}"));
        }
        let constants = List::new(compiled.constants.len(), self);
        for (index, constant) in compiled.constants.iter().enumerate() {
            constants.set(index, self.make_constant(constant, &data.script)?, self);
        }
        // Preparing writes this VM's atoms into the code, so code that other VMs share is copied.
        let mut compiled = bytecode::Code::into_instructions(compiled);
        self.resolve_names(&mut compiled.units, constants);
        // SAFETY: this is the code's own body, with its constants made and its names resolved.
        unsafe { code.finish_preparing(compiled, constants, self) };
        metering::charge_preparation(data, self);
        self.tell_compiler(|compiler| compiler.prepared(code, self));
        self.debug_hooks().inspect(|hooks| hooks.prepared(code, self));
        Ok(())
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

    fn make_constant(&self, constant: &Constant, script: &Rc<Script>) -> Completion<Raw<'_>> {
        Ok(match constant {
            Constant::String(text) => self.constant_string(text),
            Constant::BigInt { digits, radix } => RawBigInt::from_text(digits, *radix, self)?.raw(),
            Constant::Function(function) => self.new_code((**function).clone(), script).raw(),
            Constant::RegExp { pattern, flags } => {
                List::of(&[self.constant_string(pattern), self.string(flags).raw(), Raw::EMPTY], self).raw()
            }
            Constant::Template(parts) => {
                let cooked = parts
                    .iter()
                    .map(|(cooked, _)| cooked.as_ref().map_or(Raw::UNDEFINED, |it| self.constant_string(it)));
                let strings = ArrayObject::of_list(List::from_iter(cooked, self), self).object();
                let raw = List::from_iter(parts.iter().map(|(_, raw)| self.constant_string(raw)), self);
                let raw = ArrayObject::of_list(raw, self).object();
                strings.add_named(names::raw, raw.raw(), Attributes::NONE, self);
                [raw, strings].into_iter().for_each(|array| array.set_integrity_level(true, self));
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
            Constant::Globals(declarations) => External::new((**declarations).clone(), self).raw(),
            Constant::EvalSite(site) => External::new(Arc::clone(site), self).raw(),
        })
    }
}
