//! Checks each instruction's operands against the rules that do not depend on control flow.
use super::decode::Decoded;
use super::layout::Field;
use super::{Verdict, Verifier, require};
use crate::bytecode::{
    Constant, FRAME_HEADER, FunctionKind, Instruction, MAX_LITERAL_KEYS, Opcode, Role, Runtime, Text, op,
};

fn is_prologue(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::CoerceThis | Opcode::NewArguments | Opcode::NewRest | Opcode::LoadNewTarget)
}

/// Whether the text is not an integer index. The VM turns each name into an atom, and indexes have no atoms.
fn is_name(text: &Text) -> bool {
    let Text::Latin1(bytes) = text else { return true };
    if !bytes.first().is_some_and(u8::is_ascii_digit) {
        return true;
    }
    let text = text.to_string();
    !text.parse::<u64>().is_ok_and(|index| index < 1 << 53 && index.to_string() == text)
}

fn constant_fits(opcode: Opcode, role: Role, constant: &Constant) -> bool {
    match (opcode, constant) {
        (Opcode::JumpIfText | Opcode::JumpIfNotText, Constant::String(_)) => true,
        (_, Constant::String(text)) if role != Role::Constant => is_name(text),
        (Opcode::NewObjectFrom, Constant::Keys(keys)) => {
            let is_distinct = || (0..keys.len()).all(|index| !keys[..index].contains(&keys[index]));
            keys.len() <= MAX_LITERAL_KEYS && is_distinct() && keys.iter().all(is_name)
        }
        (Opcode::LoadConstant | Opcode::ThrowError, Constant::String(_))
        | (Opcode::LoadConstant, Constant::BigInt { .. })
        | (Opcode::NewClosure, Constant::Function(_))
        | (Opcode::NewRegExp, Constant::RegExp { .. })
        | (Opcode::LoadTemplate, Constant::Template(_))
        | (Opcode::NewArrayFrom, Constant::Array(_))
        | (Opcode::DeclareGlobals, Constant::Globals(_))
        | (Opcode::DirectEval, Constant::EvalSite(_)) => true,
        _ => false,
    }
}

fn takes_argument_count(function: Runtime, count: u16) -> bool {
    use Runtime::*;
    match function {
        NewVariableObject | ImportMeta => count == 0,
        ToObject | DeleteGlobal | PeekBox | NewPrivateName => count == 1,
        WithHas
        | SetGlobalBlockFunction
        | RestOfArguments
        | BindThis
        | BindBoxedThis
        | DerivedResult
        | DefineClass
        | HasPrivate
        | SetLiteralPrototype
        | DynamicImport
        | GetDisposeMethod
        | SuppressError => count == 2,
        WithGet | DefineGlobalFunction | MapArguments | SetFunctionName | SetStrict => count == 3,
        WithSet | SetSuper => count == 4,
        CopyProperties => count >= 2,
        CloneObject => count == 1,
    }
}

fn allows(kind: FunctionKind, opcode: Opcode) -> bool {
    use FunctionKind::*;
    match opcode {
        Opcode::StartGenerator | Opcode::Yield | Opcode::YieldDelegated => matches!(kind, Generator | AsyncGenerator),
        Opcode::StartAsync | Opcode::FinishAsync => kind == Async,
        Opcode::Await => matches!(kind, Async | AsyncGenerator),
        // In a derived constructor these would use register 0, which may still be empty.
        Opcode::ReturnUndefined | Opcode::CoerceThis => kind != DerivedConstructor,
        _ => true,
    }
}

impl Verifier<'_> {
    pub(super) fn check_operands(&self) -> Verdict {
        let all = self.instructions.all();
        let prologue = all.iter().take_while(|instruction| is_prologue(instruction.opcode)).count();
        let mut handlers = self.code.handlers.iter().map(|it| self.instructions.index_at(it.target as usize));
        require(handlers.all(|target| target >= Some(prologue)), "a handler leads to the prologue")?;
        for (index, &instruction) in all.iter().enumerate() {
            let check = || {
                require(index < prologue || !is_prologue(instruction.opcode), "the prologue comes late")?;
                if let Some(target) = instruction.target() {
                    require(self.instructions.index_at(target) >= Some(prologue), "a jump leads to no instruction")?;
                }
                self.check_common_operands(instruction)?;
                self.check_opcode(index)
            };
            check().map_err(|rule| instruction.locate(rule))?;
        }
        Ok(())
    }

    fn check_common_operands(&self, instruction: Decoded) -> Verdict {
        let (code, register_count) = (self.code, usize::from(self.code.register_count));
        require(allows(self.info.kind, instruction.opcode), "this kind of function cannot run the instruction")?;
        require(instruction.registers().all(|(_, register)| register < register_count), "a register is out of range")?;
        require(instruction.cache().iter().all(|&unit| unit == 0), "a cache does not start empty")?;
        if let Some((role, index)) = instruction.constant() {
            let constant = code.constants.get(index).ok_or("a constant is out of range")?;
            require(constant_fits(instruction.opcode, role, constant), "a constant is of the wrong kind")?;
        }
        if let Some(live) = instruction.number(Field::Live) {
            let keeps_state = code.coroutine.is_some_and(|state| usize::from(state.0) < live);
            require(keeps_state && live <= register_count, "the live registers are out of range")?;
        }
        instruction.number(Field::Base).map_or(Ok(()), |base| self.check_call(instruction, base))
    }

    /// Each operand must be below the callee's frame, or already in the register that the call would copy it to.
    fn check_call(&self, call: Decoded, base: usize) -> Verdict {
        let header = base.checked_sub(FRAME_HEADER.into()).ok_or("the callee's header has no room")?;
        let mut last_argument = base;
        for (name, register) in call.registers() {
            let own_place = match name {
                Field::Base | Field::This => Some(base),
                Field::Callee => Some(base - 1),
                Field::Args | Field::Arguments => {
                    last_argument += 1;
                    Some(last_argument)
                }
                _ => None,
            };
            require(register < header || own_place == Some(register), "an operand lies in the callee's frame")?;
        }
        // A spread call checks for stack space at run time.
        let fits = last_argument < self.code.register_count.into() || call.number(Field::Arguments).is_some();
        require(fits, "the arguments have no room")
    }

    fn check_opcode(&self, index: usize) -> Verdict {
        let (code, all) = (self.code, self.instructions.all());
        let (instruction, units) = (all[index], all[index].units);
        let capture = || instruction.number(Field::Index).and_then(|index| self.info.captures.get(index));
        match instruction.opcode {
            Opcode::GetCapture => require(capture().is_some(), "a capture is out of range"),
            Opcode::GetCapturedBox | Opcode::SetCapturedBox => {
                require(capture().is_some_and(|capture| capture.is_box), "a capture is no box")
            }
            Opcode::CountCoverage => {
                require(instruction.number(Field::Counter) < Some(code.coverage.len()), "a counter is out of range")
            }
            Opcode::PostIncrement | Opcode::PostDecrement => require(
                instruction.number(Field::Dst) != instruction.number(Field::Variable),
                "the two registers are the same",
            ),
            Opcode::LoadDouble => {
                let value = op::LoadDouble::read(units).value;
                require(!value.is_nan() || value.abs().to_bits() == f64::NAN.to_bits(), "a NaN has a payload")
            }
            Opcode::GetElementInt => require(op::GetElementInt::read(units).index < 1 << 31, "an index is too large"),
            Opcode::CallRuntime => {
                let op::CallRuntime { function, count, .. } = Instruction::read(units);
                require(takes_argument_count(function, count), "the number of arguments is wrong")
            }
            Opcode::Switch => {
                let table = self.instructions.switch_table(index).ok_or("the table is cut short")?;
                require(table.iter().all(|jump| jump.opcode == Opcode::JumpUncounted), "the table is not all jumps")
            }
            Opcode::CoerceThis => require(index == 0, "the prologue is out of order"),
            Opcode::NewArguments | Opcode::NewRest => {
                let is_first = all[..index].iter().all(|earlier| earlier.opcode == Opcode::CoerceThis);
                require(is_first && code.first_variable == code.cleared_registers, "the arguments are overwritten")
            }
            _ => Ok(()),
        }
    }
}
