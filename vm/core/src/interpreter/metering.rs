//! The exact cost of bytecode, and the dispatch table that counts it.
//!
//! A *run* goes from any instruction to the next jump, and is paid for as it is entered. So only jumps need handlers
//! of their own, along with a few instructions whose price depends on their operands. A function's first run is paid for
//! through its count of calls, so a budget pays for that when the function returns, suspends or throws.
use super::dispatch::{
    BACKWARD, Execute, Flow, HANDLERS, Table, jumps, proceed, proceed_or_exit, slow_flow, step_after, unwind,
};
use super::ops::quickened;
use super::step::{FastStep, Step};
use crate::agent::Agent;
use crate::agent::price::{self, Price};
use crate::cells::{NativeFunction, RawObject};
use crate::code::{CodeData, RunPrices, WATCHED};
use crate::interrupts::{DispatchTable, Interrupt};
use crate::object::{FastCall, Keys, NamedProperties};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Instruction, Opcode, op};
use std::hint::cold_path;

const CONCATENATION: Price = Price::of(14.0);
const NAMED_ELEMENT: Price = Price::of(9.0);
const NEW_NAMED_ELEMENT: Price = Price::of(70.0);
const THROW: Price = Price::of(40.0);

/// An instruction's usual time. A quickened opcode must cost what its original does.
fn price_of(opcode: Opcode) -> Price {
    use Opcode::*;
    Price::of(match opcode {
        // Coverage adds the first two, and must not change the cost.
        CountCoverage | JumpUncounted | CoerceThis | Debugger => 0.0,
        GetProperty | GetLength | GetInlineSlot | GetOutOfLineSlot | GetInherited => 1.5,
        SetProperty | DefineProperty | SetInlineSlot | AddInlineSlot | GetPrivate | SetPrivate => 2.0,
        GetElement | GetElementInt | SetElement | Switch | IteratorNext | IteratorTake | ForInNext => 1.5,
        Divide | DivideInt | Remainder | RemainderInt | InstanceOf | TypeOf | IteratorStart | DefinePrivate => 3.0,
        Call0 | Call1 | Call2 | Call3 | Call | CallMethod0 | CallMethod1 | CallMethod2 | CallMethod3 | CallMethod => {
            3.5
        }
        NewBox | NewEmptyBox | Append | ToText | ToPropertyKey => 4.0,
        New0 | New1 | New2 | New3 | New | NewObject | NewObjectFrom | NewArray | NewClosure | NewRest | ForInStart => {
            9.0
        }
        Power | In | DefineElement | GetSuper | NewArrayFrom | NewRegExp | AppendSpread | IteratorRest => 18.0,
        CallSpread | NewSpread | NewArguments | Concatenate | GetIterator | StartAsync | FinishAsync => 22.0,
        Yield | YieldDelegated | StartGenerator | Await | Delete | DefineMethod | CallRuntime | NewOverflow => 30.0,
        _ => 0.75,
    })
}

/// The instruction that a unit of prepared code stands for.
pub const fn original_of(unit: u16) -> Opcode {
    let number = (unit & !(BACKWARD | WATCHED)) as usize;
    if number < Opcode::ALL.len() { Opcode::ALL[number] } else { quickened::ORIGINALS[number - Opcode::ALL.len()] }
}

/// A `yield` jumps only to return, and its run goes on when it is resumed.
pub const fn is_metered_jump(opcode: Opcode) -> bool {
    jumps(opcode) && !matches!(opcode, Opcode::Yield)
}

fn price_runs(code: &CodeData, agent: &Agent) {
    let Some(prepared) = code.prepared() else { return };
    prepared.run_prices.get_or_init(|| {
        let instruction =
            |offset| Some((offset, original_of(agent.debugging.breakpoints.opcode_at(prepared, offset)?)));
        let all = std::iter::successors(instruction(0), |&(offset, opcode)| instruction(offset + opcode.units()));
        let (mut grains, mut rest) = (vec![0; prepared.unit_count()], 0u32);
        for (offset, opcode) in all.collect::<Vec<_>>().into_iter().rev() {
            use Opcode::*;
            let is_last = is_metered_jump(opcode) || matches!(opcode, Return | ReturnUndefined | FinishAsync | Throw);
            rest = if is_last { 0 } else { rest }.saturating_add(price_of(opcode).grains() as u32);
            grains[offset] = rest;
        }
        RunPrices { grains: grains.into(), is_library: code.script.is_library(), paid_calls: code.calls.clone() }
    });
}

/// Starts or stops counting the exact cost.
pub fn set_metered(is_on: bool, agent: &Agent) {
    agent.meter.is_counted.set(is_on);
    update_dispatch(agent);
    agent.instruments_changed();
}

/// Sets or removes the budget, in grains.
pub fn set_budget(grains: Option<u64>, agent: &Agent) {
    agent.meter.set_budget(grains);
    agent.interrupts.withdraw(Interrupt::BUDGET);
    update_dispatch(agent);
    agent.instruments_changed();
}

fn update_dispatch(agent: &Agent) {
    let is_on = agent.meter.is_counted.get() || agent.meter.budget_left().is_some();
    if is_on == agent.meter.is_on.replace(is_on) {
        return;
    }
    for code in agent.externals::<CodeData>().into_iter().map(|code| code.get()).filter(|_| is_on) {
        price_runs(code, agent);
        take_unpaid(code);
    }
    agent.interrupts.dispatch_table.set_metered(is_on);
}

/// The grains of the first runs that the budget has not paid for yet.
#[inline(always)]
fn take_unpaid(code: &CodeData) -> u64 {
    let Some(prices) = code.prepared().and_then(|prepared| prepared.run_prices.get()) else { return 0 };
    let calls = code.calls.get().saturating_sub(prices.paid_calls.replace(code.calls.get()));
    calls.wrapping_mul(prices.grains.first().map_or(0, |&grains| grains.into()))
}

/// Pays for the calls of a function whose frame is ending.
#[inline(never)]
pub(super) fn pay_for_calls(code: &CodeData, agent: &Agent) {
    if agent.meter.is_on.get() {
        agent.spend(take_unpaid(code));
    }
}

/// Charges for compiling a function. That is done here because coverage compiles functions earlier.
pub fn charge_preparation(code: &CodeData, agent: &Agent) {
    if agent.meter.is_on.get() {
        price_runs(code, agent);
        let bytes = u64::from(code.info.source_end - code.info.source_start);
        let grains = price::COMPILED_FUNCTION.grains() + bytes * price::COMPILED_BYTE.grains();
        code.cost.update(|cost| cost.wrapping_add(grains));
        agent.spend(grains);
    }
}

/// Charges for the call of the built-in in the top frame. One that has a fast call costs only its instruction.
#[cold]
#[inline(never)]
pub(super) fn charge_native_call(agent: &Agent) {
    let function = agent.callee().cast::<NativeFunction>().filter(|it| it.native().get().fast == FastCall::None);
    function.inspect(|function| agent.charge_call(function.owner().get().name, function.native().get().name));
}

/// Charges for an exception, and for the first run of the handler at `step`.
pub(super) fn charge_catch(step: Step, agent: &Agent) {
    if agent.meter.is_on.get() {
        agent.charge_grains(THROW.grains() + run_at(step.with(agent)).0);
    }
}

/// The grains of the run that starts here, and whether they are the running function's own.
#[inline(always)]
fn run_at(at: FastStep) -> (u64, bool) {
    let Some(prices) = at.code().prepared().and_then(|prepared| prepared.run_prices.get()) else { return (0, true) };
    let grains = prices.grains.get(at.code().offset_of(at.step().pc()) as usize);
    (grains.map_or(0, |&grains| grains.into()), !prices.is_library)
}

#[inline(always)]
fn enter_run(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let (grains, is_own) = run_at(step.with(vm));
    if !is_own {
        cold_path();
        return library_run_handler(step, vm, table);
    }
    step.with(vm).code().cost.update(|cost| cost.wrapping_add(grains));
    if !vm.meter.spend_run(grains as u32) {
        cold_path();
        return spent_budget_handler(step, vm, table);
    }
    proceed(step, vm, table);
}

#[inline(never)]
fn spent_budget_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    vm.enforce_budget();
    proceed(step, vm, table);
}

/// Stands before each instruction that leaves its function.
#[inline(never)]
fn leaving_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    pay_for_calls(step.with(vm).code(), vm);
    HANDLERS[step.unwatched_opcode()](step, vm, table);
}

#[inline(never)]
fn library_run_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    charge_run(step, vm);
    proceed(step, vm, table);
}

#[inline(never)]
fn jump_handler<I: Execute>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let (instruction, at) = (step.read::<I>(), step.with(vm));
    let flow = match instruction.fast(at) {
        None => instruction.second(at),
        flow => flow,
    };
    match flow {
        Some(Flow::Next) => enter_run(step.skip(I::UNITS), vm, table),
        Some(Flow::Jump(offset)) => {
            at.code().loops.update(|loops| loops + u64::from(step.opcode() & BACKWARD != 0));
            enter_run(step.jump(offset), vm, table);
        }
        Some(Flow::Goto(next)) => enter_run(next, vm, table),
        // No jump hands over to another handler, so the fast paths have declined.
        _ => slow_jump_handler::<I>(step, vm, table),
    }
}

#[inline(never)]
fn slow_jump_handler<I: Execute>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let next = run_slow_jump::<I>(step, vm);
    proceed_or_exit(next, vm, table);
}

/// The unwinder charges for the run of an exception handler.
#[inline(never)]
fn run_slow_jump<I: Execute>(step: Step, vm: &mut Vm) -> Step {
    let Ok(flow) = slow_flow::<I>(step, vm) else { return unwind(vm) };
    let next = step_after::<I>(flow, step, vm);
    charge_run(next, vm);
    next
}

pub(super) fn charge_run(step: Step, agent: &Agent) {
    step.save(1, &agent.stack);
    agent.charge_grains(run_at(step.with(agent)).0);
}

/// Charges what an instruction costs beyond its usual price, as its metered handler does.
#[inline(always)]
pub(super) fn charge_operands<I: Instruction>(step: Step, agent: &Agent) {
    fn charge<I: Surcharged>(step: Step, agent: &Agent) {
        if agent.meter.is_on.get() && !step.read::<I>().is_plain(step.with(agent)) {
            charge_surcharge::<I>(step, agent);
        }
    }
    match I::OPCODE {
        Opcode::Add => charge::<op::Add>(step, agent),
        Opcode::GetElement => charge::<op::GetElement>(step, agent),
        Opcode::SetElement => charge::<op::SetElement>(step, agent),
        _ => {}
    }
}

/// An instruction that costs more when an operand is no number.
trait Surcharged: Instruction {
    fn is_plain(self, at: FastStep) -> bool;
    fn surcharge(self, at: FastStep) -> Price;
}

impl Surcharged for op::Add {
    #[inline(always)]
    fn is_plain(self, at: FastStep) -> bool {
        at.get(self.a).is_number() && at.get(self.b).is_number()
    }

    fn surcharge(self, _: FastStep) -> Price {
        CONCATENATION
    }
}

impl Surcharged for op::GetElement {
    #[inline(always)]
    fn is_plain(self, at: FastStep) -> bool {
        at.get(self.key).is_number()
    }

    fn surcharge(self, _: FastStep) -> Price {
        NAMED_ELEMENT
    }
}

impl Surcharged for op::SetElement {
    #[inline(always)]
    fn is_plain(self, at: FastStep) -> bool {
        at.get(self.key).is_number()
    }

    fn surcharge(self, at: FastStep) -> Price {
        let place = at.get(self.object).cast::<RawObject>().zip(at.agent.key_of(at.get(self.key)));
        let is_new = place.is_some_and(|(object, key)| object.stored(key, at.agent).is_none());
        if is_new { NEW_NAMED_ELEMENT } else { NAMED_ELEMENT }
    }
}

#[inline(never)]
fn operand_handler<I: Surcharged>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    if !step.read::<I>().is_plain(step.with(vm)) {
        return surcharge_handler::<I>(step, vm, table);
    }
    HANDLERS[step.unwatched_opcode()](step, vm, table);
}

#[inline(never)]
fn surcharge_handler<I: Surcharged>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    charge_surcharge::<I>(step, vm);
    HANDLERS[step.unwatched_opcode()](step, vm, table);
}

/// It is not inlined, since a handler whose locals escape cannot end in a tail call.
#[inline(never)]
fn charge_surcharge<I: Surcharged>(step: Step, agent: &Agent) {
    step.save(1, &agent.stack);
    agent.charge(step.read::<I>().surcharge(step.with(agent)), 1);
}

macro_rules! declare_table {
    ($($(#[$doc:meta])* $name:ident { $($operands:tt)* })*) => {
        pub(super) static METERED: Table = {
            let mut table = HANDLERS;
            $(
                if is_metered_jump(Opcode::$name) {
                    table[Opcode::$name as usize] = jump_handler::<op::$name>;
                    table[Opcode::$name as usize + BACKWARD as usize] = jump_handler::<op::$name>;
                }
            )*
            let mut unit = 0;
            while unit < Opcode::ALL.len() + quickened::ORIGINALS.len() {
                match original_of(unit as u16) {
                    Opcode::Add => table[unit] = operand_handler::<op::Add>,
                    Opcode::GetElement => table[unit] = operand_handler::<op::GetElement>,
                    Opcode::SetElement => table[unit] = operand_handler::<op::SetElement>,
                    Opcode::Return
                    | Opcode::ReturnUndefined
                    | Opcode::StartGenerator
                    | Opcode::Await
                    | Opcode::FinishAsync => table[unit] = leaving_handler,
                    _ => {}
                }
                unit += 1;
            }
            table
        };
    };
}
pellucid_lang::for_each_opcode!(declare_table);
