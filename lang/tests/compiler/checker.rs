//! Checks the rules that the interpreter relies on without checking them itself.
use std::collections::{BTreeMap, BTreeSet};

use pellucid_lang::bytecode::{Opcode as O, *};
use pellucid_lang::compiler::{Options, compile_deferred};

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

/// Checks a function and all inside it, and compiles those that are deferred. Returns the number of instructions.
pub fn check(function: &Function, source: &str, options: Options) -> Checked<usize> {
    let forced;
    let info = &function.info;
    let code = match &function.body {
        Body::Compiled(code) => code,
        Body::Deferred(deferred) => {
            forced = compile_deferred(source, info, deferred, options).map_err(|error| format!("deferred: {error}"))?;
            &forced
        }
    };
    let instructions = decode(code);
    let checker = Checker { info, code, instructions: &instructions };
    checker.check(source).map_err(|rule| format!("{rule}, in the function at byte {}", info.position))?;
    code.constants.iter().try_fold(instructions.len(), |count, constant| match constant {
        Constant::Function(inner) => Ok(count + check(inner, source, options)?),
        _ => Ok(count),
    })
}

struct Decoded {
    opcode: Opcode,
    offset: usize,
    registers: Vec<(&'static str, usize)>,
    numbers: Vec<(&'static str, usize)>,
    constants: Vec<(&'static OperandInfo, usize)>,
    target: Option<usize>,
}

fn find(operands: &[(&str, usize)], name: &str) -> Option<usize> {
    operands.iter().find(|operand| operand.0 == name).map(|operand| operand.1)
}

impl Decoded {
    fn end(&self) -> usize {
        self.offset + self.opcode.units()
    }

    fn falls_through(&self) -> bool {
        use Opcode::*;
        !matches!(
            self.opcode,
            Jump | JumpUncounted | Switch | Return | ReturnUndefined | Throw | ThrowError | FinishAsync
        )
    }
}

fn decode(code: &Code) -> BTreeMap<usize, Decoded> {
    let (mut all, mut offset) = (BTreeMap::new(), 0);
    while offset < code.units.len() {
        let opcode = Opcode::from_unit(code.units[offset]);
        let mut one = Decoded { opcode, offset, registers: vec![], numbers: vec![], constants: vec![], target: None };
        let mut start = offset + 1;
        for operand in opcode.operands() {
            let units = &code.units[start..start + operand.units];
            match (operand.show)(units) {
                Shown::Text(text) if text.starts_with(['r', '(']) => {
                    one.registers.extend(units.iter().map(|&unit| (operand.name, usize::from(unit))));
                }
                Shown::Text(text) => one.numbers.extend(text.parse().ok().map(|number| (operand.name, number))),
                Shown::Constant(index) => one.constants.push((operand, index.0 as usize)),
                Shown::Target(distance) => one.target = Some(offset.wrapping_add_signed(distance.0 as isize)),
                Shown::Hidden => {}
            }
            start += operand.units;
        }
        all.insert(offset, one);
        offset = start;
    }
    all
}

/// The registers that certainly hold a value.
#[derive(Clone, PartialEq)]
struct Written(Vec<u64>);

impl Written {
    fn has(&self, register: usize) -> bool {
        self.0[register / 64] >> (register % 64) & 1 == 1
    }

    fn add(&mut self, register: usize) {
        self.0[register / 64] |= 1 << (register % 64);
    }

    fn keep_below(&mut self, limit: usize) {
        self.0[limit / 64] &= (1 << (limit % 64)) - 1;
        self.0[limit / 64 + 1..].fill(0);
    }
}

#[derive(Default)]
struct Effects {
    reads: Vec<usize>,
    writes: Vec<usize>,
    /// Every register from here up loses its value.
    clobbers: Option<usize>,
}

#[derive(Default)]
struct Flow {
    entries: BTreeMap<usize, Written>,
    pending: BTreeSet<usize>,
}

impl Flow {
    fn reach(&mut self, offset: usize, written: &Written) {
        let merged = match self.entries.get(&offset) {
            Some(known) => Written(known.0.iter().zip(&written.0).map(|(a, b)| a & b).collect()),
            None => written.clone(),
        };
        if self.entries.get(&offset) != Some(&merged) {
            self.entries.insert(offset, merged);
            self.pending.insert(offset);
        }
    }
}

struct Checker<'c> {
    info: &'c FunctionInfo,
    code: &'c Code,
    instructions: &'c BTreeMap<usize, Decoded>,
}

impl Checker<'_> {
    fn check(&self, source: &str) -> Checked {
        let code = self.code;
        let is_instruction = |offset: u32| self.instructions.contains_key(&(offset as usize));
        require(self.instructions.values().next_back().is_some_and(|last| !last.falls_through()), "falls off the end")?;
        require(1 <= code.first_variable && code.first_variable <= code.cleared_registers, "bad first_variable")?;
        require(code.cleared_registers <= code.register_count, "bad cleared_registers")?;
        for handler in &code.handlers {
            let is_aligned = [handler.start, handler.end, handler.target].into_iter().all(is_instruction);
            require(is_aligned && handler.exception.0 < code.register_count, "bad handler")?;
        }
        require(code.positions.first().is_some_and(|first| first.offset == 0), "the code starts without a position")?;
        require(code.positions.is_sorted_by(|a, b| a.offset < b.offset), "the positions are out of order")?;
        let text = self.info.source_start..=self.info.source_end;
        require(source.get(*text.start() as usize..*text.end() as usize).is_some(), "bad source range")?;
        require(code.positions.iter().all(|position| text.contains(&position.source)), "a position lies outside")?;
        for one in self.instructions.values() {
            self.check_operands(one).map_err(|rule| format!("{rule} at {:?} {}", one.opcode, one.offset))?;
        }
        self.check_flow()
    }

    fn check_operands(&self, one: &Decoded) -> Checked {
        let (code, effects) = (self.code, self.effects(one)?);
        let mut named =
            effects.reads.iter().chain(&effects.writes).chain(one.registers.iter().map(|operand| &operand.1));
        require(named.all(|&register| register < code.register_count.into()), "a register is out of range")?;
        require(one.target.is_none_or(|target| self.instructions.contains_key(&target)), "bad jump")?;
        require((one.opcode as u16) < O::GetInlineSlot as u16, "a rewritten form")?;
        for &(operand, index) in &one.constants {
            self.check_constant(one.opcode, operand.role, code.constants.get(index).ok_or("no such constant")?)?;
        }
        if let Some(base) = find(&one.registers, "base") {
            self.check_call(one, base)?;
        }
        if let Some(live) = find(&one.numbers, "live") {
            let keeps_state = code.coroutine.is_some_and(|state| usize::from(state.0) < live);
            require(keeps_state && live <= code.register_count.into(), "bad live count")?;
        }
        let before = || self.instructions.range(..one.offset).map(|entry| entry.1.opcode);
        match one.opcode {
            O::GetCapture | O::GetCapturedBox | O::SetCapturedBox => {
                require(find(&one.numbers, "index") < Some(self.info.captures.len()), "no such capture")
            }
            O::CountCoverage => require(find(&one.numbers, "counter") < Some(code.coverage.len()), "no such counter"),
            O::PostIncrement | O::PostDecrement => require(one.registers[0].1 != one.registers[1].1, "equal registers"),
            O::Switch => require(self.table(one).all(|entry| entry.opcode == O::JumpUncounted), "bad table"),
            O::CoerceThis => require(one.offset == 0, "late prologue"),
            O::NewArguments | O::NewRest => {
                let is_first = before().all(|opcode| opcode == O::CoerceThis);
                require(is_first && code.first_variable == code.cleared_registers, "the arguments are overwritten")
            }
            O::LoadNewTarget => {
                require(before().all(|opcode| matches!(opcode, O::CoerceThis | O::NewArguments | O::NewRest)), "late")
            }
            _ => Ok(()),
        }
    }

    fn table(&self, switch: &Decoded) -> impl Iterator<Item = &Decoded> {
        let count = find(&switch.numbers, "count").filter(|_| switch.opcode == O::Switch).unwrap_or(0);
        self.instructions.range(switch.end()..).take(count).map(|entry| entry.1)
    }

    fn check_constant(&self, opcode: Opcode, role: Role, constant: &Constant) -> Checked {
        let is_name = |text: &Text| !text.to_string().bytes().all(|byte| byte.is_ascii_digit());
        let fits = match (opcode, constant) {
            (_, Constant::String(text)) if matches!(role, Role::Name | Role::Global) => is_name(text),
            (O::NewObjectFrom, Constant::Keys(keys)) => {
                let is_distinct = (0..keys.len()).all(|index| !keys[..index].contains(&keys[index]));
                keys.len() <= MAX_LITERAL_KEYS && is_distinct && keys.iter().all(is_name)
            }
            (O::LoadConstant | O::ThrowError, Constant::String(_))
            | (O::LoadConstant, Constant::BigInt { .. })
            | (O::NewClosure, Constant::Function(_))
            | (O::NewRegExp, Constant::RegExp { .. })
            | (O::LoadTemplate, Constant::Template(_))
            | (O::NewArrayFrom, Constant::Array(_))
            | (O::DeclareGlobals, Constant::Globals(_))
            | (O::DirectEval, Constant::EvalSite(_)) => true,
            _ => false,
        };
        require(fits, "the constant does not fit")
    }

    /// An operand lies below the callee's frame, or just where the call would copy it to.
    fn check_call(&self, one: &Decoded, base: usize) -> Checked {
        let header = base.checked_sub(FRAME_HEADER.into()).ok_or("no room for the header")?;
        let mut next_argument = base;
        for &(name, register) in &one.registers {
            let own_place = match name {
                "base" | "this" => Some(base),
                "callee" => Some(base - 1),
                "args" | "arguments" => {
                    next_argument += 1;
                    Some(next_argument)
                }
                _ => None,
            };
            require(register < header || own_place == Some(register), "an operand lies in the callee's frame")?;
        }
        let fits = next_argument < self.code.register_count.into() || find(&one.registers, "arguments").is_some();
        require(fits, "no room for the arguments")
    }

    fn effects(&self, one: &Decoded) -> Checked<Effects> {
        let mut effects = Effects { clobbers: find(&one.numbers, "live"), ..Effects::default() };
        let constant = one.constants.first().and_then(|constant| self.code.constants.get(constant.1));
        let count = match constant {
            Some(Constant::Keys(keys)) => keys.len(),
            _ => find(&one.numbers, "count").unwrap_or(0),
        };
        for &(name, register) in &one.registers {
            match (name, one.opcode) {
                ("dst" | "mode", _) => effects.writes.push(register),
                ("record", O::ForInStart | O::IteratorStart) => effects.writes.extend(register..register + 3),
                ("record", O::GetIterator) => effects.writes.extend(register..register + 2),
                ("record", _) => effects.reads.extend(register..register + 3),
                ("first", _) => effects.reads.extend(register..register + count),
                ("base", _) => {
                    effects.reads.extend(register + 1..=register + count);
                    effects.clobbers = register.checked_sub(FRAME_HEADER.into());
                }
                _ => effects.reads.push(register),
            }
        }
        let captures = match constant {
            Some(Constant::Function(inner)) => &inner.info.captures,
            Some(Constant::EvalSite(site)) => site.captures(),
            _ => &[],
        };
        for capture in captures {
            match capture.source {
                CaptureSource::Register(from) | CaptureSource::Overflow(from, _) => effects.reads.push(from.0.into()),
                CaptureSource::Outer(index) => require((index as usize) < self.info.captures.len(), "bad capture")?,
            }
        }
        Ok(effects)
    }

    fn check_flow(&self) -> Checked {
        let mut leaders: BTreeSet<usize> = self.instructions.values().filter_map(|one| one.target).collect();
        leaders.extend(self.code.handlers.iter().flat_map(|it| [it.start, it.end, it.target]).map(|at| at as usize));
        let mut written = Written(vec![0; usize::from(self.code.register_count) / 64 + 1]);
        (0..self.code.cleared_registers).for_each(|register| written.add(register.into()));
        let mut flow = Flow::default();
        flow.reach(0, &written);
        while let Some(start) = flow.pending.pop_first() {
            let mut written = flow.entries[&start].clone();
            let handler = self.code.handlers.iter().find(|it| (it.start..it.end).contains(&(start as u32)));
            for (_, one) in self.instructions.range(start..) {
                self.step(one, handler, &mut written, &mut flow)?;
                if one.falls_through() && leaders.contains(&one.end()) {
                    flow.reach(one.end(), &written);
                }
                if !one.falls_through() || leaders.contains(&one.end()) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn step(&self, one: &Decoded, handler: Option<&Handler>, written: &mut Written, flow: &mut Flow) -> Checked {
        let effects = self.effects(one)?;
        if let Some(register) = effects.reads.iter().find(|&&register| !written.has(register)) {
            return Err(format!("r{register} is read before it is written, at {:?} {}", one.opcode, one.offset));
        }
        effects.clobbers.into_iter().for_each(|limit| written.keep_below(limit));
        if let Some(handler) = handler {
            let mut on_throw = written.clone();
            on_throw.add(handler.exception.0.into());
            flow.reach(handler.target as usize, &on_throw);
        }
        let at_end = matches!(one.opcode, O::ForInNext | O::IteratorNext).then(|| written.clone());
        effects.writes.iter().for_each(|&register| written.add(register));
        self.table(one).chain([one]).filter_map(|jump| jump.target).for_each(|target| flow.reach(target, written));
        at_end.into_iter().for_each(|unchanged| *written = unchanged);
        Ok(())
    }
}
