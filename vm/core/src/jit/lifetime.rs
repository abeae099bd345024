//! Discards code when what it relies on changes or dies, and frees it once nothing can return to it.
use super::feedback::{Function, WeakCell};
use super::unit::Unit;
use super::{Compiler, Mode};
use crate::agent::{Agent, CompilerHooks, Remark};
use crate::cells::{RawObject, ShapeId};
use crate::code::{Code, CodeData};
use crate::gc::Raw;
use hashbrown::HashSet;
use std::rc::{Rc, Weak};

/// A property that has discarded code this often is no longer taken for a constant.
const TOLERATED_CHANGES: u8 = 2;
/// Code and feedback may take one part in so many of the heap limit.
const SHARE_OF_LIMIT: usize = 8;

#[derive(Default)]
pub struct Dependents {
    units: Vec<Weak<Unit>>,
    changes: u8,
}

impl Compiler {
    pub(super) fn weak_cell(&self, cell: Raw, agent: &Agent) -> WeakCell {
        let index = self.free_weak_cells.borrow_mut().pop().unwrap_or(agent.weak_cells.len() as u32);
        agent.weak_cells.set(index, cell, agent);
        WeakCell(index)
    }

    pub(super) fn note_bytes(&self, bytes: usize, agent: &Agent) {
        self.bytes.update(|total| total + bytes);
        agent.note_external_bytes(bytes);
    }

    pub(super) fn has_memory_to_spare(&self, agent: &Agent) -> bool {
        let limit = agent.heap_limit();
        self.bytes.get() < limit / SHARE_OF_LIMIT
            && agent.live_bytes() + self.bytes.get() < limit - limit / SHARE_OF_LIMIT
    }

    /// Names a property of an object, or without an atom its prototype. It is `None` if that keeps changing.
    pub(super) fn stable_property<'h>(
        &self,
        object: RawObject<'h>,
        atom: Option<u32>,
        agent: &'h Agent,
    ) -> Option<(u32, u32)> {
        // The agent's own sequence of hashes is left alone, so that a run is the same with and without the compiler.
        let identity = object.known_identity_hash().unwrap_or_else(|| {
            self.identity_hashes.update(|count| count.wrapping_sub(1));
            let hash = (self.identity_hashes.get().wrapping_mul(0x9E37_79B1) >> 1).max(1);
            object.set_identity_hash(hash, agent);
            hash
        });
        let key = (identity, atom.unwrap_or(0));
        self.dependents.borrow().get(&key).is_none_or(|it| it.changes < TOLERATED_CHANGES).then_some(key)
    }

    pub(super) fn adopt(&self, unit: &Rc<Unit>, properties: &[(u32, u32)], agent: &Agent) {
        let mut dependents = self.dependents.borrow_mut();
        properties.iter().for_each(|&key| dependents.entry(key).or_default().units.push(Rc::downgrade(unit)));
        self.units.borrow_mut().push(Rc::clone(unit));
        self.young_units.borrow_mut().push(Rc::clone(unit));
        self.note_bytes(unit.bytes(), agent);
    }

    /// Unlinks the code. A call that returns to it finds out through `Unit::attention_limit`.
    pub(super) fn discard(&self, unit: &Unit, agent: &Agent) {
        if unit.is_discarded() {
            return;
        }
        unit.attention_limit.set(u64::MAX);
        let function = unit.function();
        function.entries.borrow_mut().retain(|entry| entry.index != unit.entry);
        function.heat.set(0);
        if let Some(code) = function.code(agent).filter(|_| unit.entry == function.start) {
            code.get().tier.call_entry.set(0);
            code.get().tier.started_entry.set(0);
        }
    }

    /// Updates the addresses of the unit's cells, and returns whether all that it names is alive.
    fn refresh(unit: &Unit, agent: &Agent) -> bool {
        unit.cells.iter().all(|(cell, address)| cell.get(agent).inspect(|cell| address.set(cell.bits())).is_some())
            && unit.functions.iter().all(|function| function.code(agent).is_some())
            && unit.shapes.iter().all(|&shape| agent.shapes.is_alive(shape))
    }

    fn sweep(&self, agent: &Agent) {
        let mut units = self.units.take();
        for unit in units.iter().filter(|unit| !unit.is_discarded() && !Compiler::refresh(unit, agent)) {
            self.discard_for_cause(unit, agent);
        }
        if units.iter().any(|unit| unit.is_discarded()) {
            let prepared = agent.frames().filter_map(|frame| frame.code()?.get().prepared());
            let running: HashSet<_> = prepared.map(Rc::as_ptr).collect();
            units.retain(|unit| {
                !unit.is_discarded() || running.contains(&Rc::as_ptr(&unit.function().bytecode.prepared))
            });
        }
        self.dependents.borrow_mut().retain(|_, dependents| {
            dependents.units.retain(|unit| unit.upgrade().is_some_and(|unit| !unit.is_discarded()));
            !dependents.units.is_empty() || dependents.changes >= TOLERATED_CHANGES - 1
        });

        let mut functions = self.functions.borrow_mut();
        functions.retain(|function| function.code(agent).is_some());
        for (code, number) in functions.iter().filter_map(|function| function.code(agent)).zip(1..) {
            code.get().tier.feedback.set(number);
        }
        functions.iter().for_each(|function| function.forget_dead_shapes(agent));
        let mut is_used = vec![false; agent.weak_cells.len()];
        let of_units = units
            .iter()
            .flat_map(|unit| unit.cells.iter().map(|it| it.0).chain(unit.functions.iter().map(|it| it.code)));
        functions
            .iter()
            .flat_map(|function| function.weak_cells())
            .chain(of_units)
            .for_each(|cell| is_used[cell.0 as usize] = true);
        self.free_weak_cells.replace((0..).zip(is_used).filter(|it| !it.1).map(|it| it.0).collect());
        let valid = units.iter().filter(|unit| !unit.is_discarded() || !functions.is_empty());
        self.bytes.set(functions.iter().map(|it| it.bytes()).chain(valid.map(|it| it.bytes())).sum());
        self.units.replace(units);
    }

    fn watch_again(&self, agent: &Agent) {
        for code in agent.externals::<CodeData>().into_iter().map(|code| code.get()) {
            match self.function_of(code) {
                Some(function) => function.set_all_watched(function.refusal.get().is_none()),
                None => self.watch_entries(code, !code.tier.is_too_large.get()),
            }
        }
    }
}

impl CompilerHooks for Compiler {
    fn prepared(&self, code: Code, _: &Agent) {
        if self.is_suspended.get() { self.has_lost_watches.set(true) } else { self.watch_entries(code.get(), true) }
    }

    fn property_changes(&self, identity: u32, atom: Option<u32>, agent: &Agent) {
        if let Some(dependents) = self.dependents.borrow_mut().get_mut(&(identity, atom.unwrap_or(0))) {
            let units = std::mem::take(&mut dependents.units);
            dependents.changes = dependents.changes.saturating_add((!units.is_empty()).into());
            units.iter().filter_map(Weak::upgrade).for_each(|unit| self.discard_for_cause(&unit, agent));
        }
    }

    fn discard_all(&self, agent: &Agent) {
        self.units.borrow().iter().for_each(|unit| self.discard(unit, agent));
    }

    fn release_memory(&self, agent: &Agent) {
        self.discard_all(agent);
        for code in self.functions.take().iter().filter_map(|function| function.code(agent)) {
            code.get().tier.feedback.set(0);
            code.get().tier.heat.set(0);
        }
        self.bytes.set(0);
    }

    fn remarks(&self, code: &CodeData, agent: &Agent) -> Vec<Remark> {
        self.remarks_on(code, agent)
    }

    fn instruments_changed(&self, agent: &Agent) {
        let debugging = &agent.debugging;
        let is_debugged = !debugging.breakpoints.is_empty() || debugging.is_single_stepping.get();
        let is_suspended = is_debugged
            || agent.stack.is_tracing()
            || agent.meter.budget_left().is_some()
            || self.is_refused_memory.get();
        let (old, mut mode) = (self.mode.get(), Mode::of(agent));
        // A recording may be paused and resumed often, and code that can be sampled serves both states.
        mode.samples |= old.samples && mode.counts;
        mode.watches_allocations |= old.watches_allocations && mode.counts;
        let was_suspended = self.is_suspended.replace(is_suspended);
        if self.mode.replace(mode) != mode || is_suspended && !was_suspended {
            self.discard_all(agent);
        }
        if !is_suspended && self.has_lost_watches.take() {
            self.watch_again(agent);
        }
    }

    fn visit_shapes(&self, visit: &mut dyn FnMut(ShapeId)) {
        self.units
            .borrow()
            .iter()
            .filter(|unit| !unit.is_discarded())
            .flat_map(|unit| &unit.shapes)
            .copied()
            .for_each(&mut *visit);
        self.functions
            .borrow()
            .iter()
            .flat_map(|function| &function.sites)
            .flat_map(|site| site.feedback.get().shapes())
            .for_each(visit);
    }

    fn bytes(&self) -> usize {
        self.bytes.get()
    }

    fn code_bytes(&self) -> usize {
        self.units.borrow().iter().filter(|unit| !unit.is_discarded()).map(|unit| unit.bytes()).sum()
    }

    fn collected(&self, is_major: bool, agent: &Agent) {
        let mut young = self.young_units.take();
        if is_major {
            young.clear();
            return self.sweep(agent);
        }
        for unit in young.iter().filter(|unit| !unit.is_discarded() && !Compiler::refresh(unit, agent)) {
            self.discard_for_cause(unit, agent);
        }
    }
}

impl Function {
    fn weak_cells(&self) -> impl Iterator<Item = WeakCell> {
        let targets = self.sites.iter().flat_map(|site| site.feedback.get().targets).chain([self.closure.get()]);
        targets.flat_map(|target| target.cells()).flatten().chain([self.code])
    }

    /// Their numbers are about to be reused.
    fn forget_dead_shapes(&self, agent: &Agent) {
        for site in self.sites.iter().filter(|site| site.feedback.get().shapes != [0; _]) {
            site.feedback.update(|mut feedback| {
                feedback.shapes =
                    feedback.shapes.map(|shape| if agent.shapes.is_alive(ShapeId(shape)) { shape } else { 0 });
                feedback
            });
        }
    }

    pub(super) fn note_exit(&self, index: usize) {
        let mut exits = self.exits.borrow_mut();
        match exits.iter_mut().find(|(known, _)| *known == index) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => exits.push((index, 1)),
        }
    }
}
