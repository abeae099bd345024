//! Stepping: which location ends a step, and how a step follows its frame through returns, awaits and exceptions.
//!
//! Stepping over or out sets breakpoints on every location of the functions on the stack, so calls run at full speed.
//! Stepping into cannot know which function comes next, and traps every instruction.

use super::attachment::{Attachment, Reply, list, refusal, text};
use super::breakpoints::Place;
use super::scripts::bound_of;
use crate::abstract_ops::awaiters::awaiters;
use crate::agent::Agent;
use crate::code::{Activation, Coroutine};
use crate::gc::{Raw, Value};
use pellucid_lang::debug::{BreakKind, BreakLocation};
use pellucid_profiler::FunctionId;
use serde_json::Value as Json;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Into,
    Over,
    Out,
}

/// The call that a step began in, or has moved on to.
enum Anchor {
    /// Its frame's address. Later calls have higher ones.
    Running(usize),
    /// Its promise or its generator.
    Suspended(Value),
}

pub struct Stepping {
    action: Action,
    anchor: Anchor,
    /// The functions whose locations all trap.
    pub functions: Vec<FunctionId>,
    skipped: Vec<Range<Place>>,
    /// What the client is told when the step ends.
    pub reason: &'static str,
}

/// The promise of an async function's call, or the generator.
pub fn owner_of(frame: Activation<'_>) -> Option<Raw<'_>> {
    let state = frame.register(frame.code()?.get().prepared()?.coroutine?.0.into())?;
    Some(state.cast::<Coroutine>().map_or(state, |coroutine| coroutine.owner().get())).filter(|it| it.is_object())
}

impl Attachment {
    fn functions_on_stack(&self, agent: &Agent) -> Vec<FunctionId> {
        let running = agent.frames().filter_map(Activation::code).map(|code| code.get());
        let mut functions: Vec<_> =
            running.filter(|it| !self.maps.ignores_script(&it.script)).map(|it| it.id).collect();
        functions.sort_unstable_by_key(|id| id.0);
        functions.dedup();
        functions
    }

    pub fn update_single_stepping(&self, agent: &Agent) {
        let steps_into = |it: &Stepping| it.action == Action::Into && matches!(it.anchor, Anchor::Running(_));
        let is_on = self.stepping.borrow().as_ref().is_some_and(steps_into) || self.evaluations.forbids_effects();
        agent.debugging.is_single_stepping.set(is_on);
        agent.instruments_changed();
        agent.continue_single_stepping();
    }

    /// Pauses at the next statement that is not ignored.
    pub fn request_pause(&self, reason: &'static str, agent: &Agent) {
        if self.is_debugging() && !self.is_paused() && !self.is_redacted() {
            let (functions, skipped) = Default::default();
            let anchor = Anchor::Running(0);
            self.stepping.replace(Some(Stepping { action: Action::Into, anchor, functions, skipped, reason }));
            self.rearm(agent);
        }
    }

    pub fn resume(&self, action: Option<Action>, parameters: &Json, agent: &Agent) -> Reply<()> {
        let address = self.current_pause()?.frames.first().map_or(0, |frame| frame.address);
        let range = |range: &Json| {
            let script = self.script(text(&range["scriptId"]))?;
            let place = |name| (script.registration.id(), bound_of(&range[name], &script));
            Ok(place("start")..place("end"))
        };
        let skipped = list(&parameters["skipList"]).iter().map(range).collect::<Reply<_>>()?;
        if let Some(action) = action {
            let functions = if action == Action::Into { Vec::new() } else { self.functions_on_stack(agent) };
            let anchor = Anchor::Running(address);
            self.stepping.replace(Some(Stepping { action, anchor, functions, skipped, reason: "step" }));
        }
        self.pause.take();
        Ok(())
    }

    pub fn continue_to_location(&self, parameters: &Json, agent: &Agent) -> Reply<()> {
        let (pause, position) = (self.current_pause()?, &parameters["location"]);
        let script = self.script(text(&position["scriptId"]))?;
        let source =
            self.resolve(position, &script, agent).ok_or_else(|| refusal("Cannot continue to specified location"))?;
        let current = pause.frames.first().filter(|_| parameters["targetCallFrames"] == "current");
        let highest = current.map_or(usize::MAX, |frame| frame.address);
        self.breakpoints.destination.set(Some(((script.registration.id(), source), highest)));
        self.pause.take();
        Ok(())
    }

    fn change_step(&self, agent: &Agent, change: impl FnOnce(&mut Stepping)) {
        if let Some(stepping) = &mut *self.stepping.borrow_mut() {
            change(stepping);
        }
        self.rearm(agent);
    }

    /// The step's action, and the address of its frame if that is running. It notices when the top frame is the one that
    /// the step has waited for.
    fn running_step(&self, agent: &Agent) -> Option<(Action, usize)> {
        let (action, top) = (self.stepping.borrow().as_ref()?.action, agent.frames().next()?);
        match &self.stepping.borrow().as_ref()?.anchor {
            Anchor::Running(address) => return Some((action, *address)),
            Anchor::Suspended(owner) if owner_of(top) != Some(owner.raw(agent)) => return None,
            Anchor::Suspended(_) => {}
        }
        let functions = self.functions_on_stack(agent);
        self.change_step(agent, |it| (it.anchor, it.functions) = (Anchor::Running(top.address()), functions));
        Some((action, top.address()))
    }

    /// Whether the step ends at this location of the top frame.
    pub fn ends_step(&self, location: &BreakLocation, frame: Activation, agent: &Agent) -> bool {
        let (Some((action, anchor)), Some(code)) = (self.running_step(agent), frame.code()) else { return false };
        let (script, address) = (&code.get().script, frame.address());
        let is_wanted = match location.kind {
            BreakKind::Await | BreakKind::Yield => false,
            _ if address < anchor => true,
            BreakKind::Call => false,
            _ => action == Action::Into || action == Action::Over && address == anchor,
        };
        let place = (script.registration.id(), location.source);
        let is_skipped = |it: &Stepping| it.skipped.iter().any(|range| range.contains(&place));
        is_wanted
            && !self.maps.ignores(script, location.source)
            && !self.stepping.borrow().as_ref().is_some_and(is_skipped)
    }

    /// Keeps hold of the step when its frame is about to return or to be suspended.
    pub fn follow_step(&self, location: &BreakLocation, frame: Activation, agent: &Agent) {
        let Some((action, anchor)) = self.running_step(agent).filter(|&(_, anchor)| frame.address() <= anchor) else {
            return;
        };
        // A frame below the anchor has already been stepped out to.
        let action = if frame.address() < anchor && action == Action::Out { Action::Over } else { action };
        let wait_for = |owner: Raw, function: FunctionId, action| {
            let anchor = Anchor::Suspended(agent.root(owner));
            self.change_step(agent, |it| (it.action, it.anchor, it.functions) = (action, anchor, vec![function]));
        };
        match location.kind {
            BreakKind::Yield if action != Action::Over => self.leave_frame(action, frame, agent),
            BreakKind::Await | BreakKind::Yield => {
                owner_of(frame).zip(frame.code()).inspect(|(owner, code)| wait_for(*owner, code.get().id, action));
            }
            BreakKind::Return(_) => {
                let mut waiting = awaiters(frame).map(|it| (it.owner().get(), it.function().code().get()));
                match waiting.find(|(_, code)| !self.maps.ignores_script(&code.script)) {
                    Some((owner, code)) => wait_for(owner, code.id, Action::Over),
                    None => self.leave_frame(action, frame, agent),
                }
            }
            _ => {}
        }
    }

    /// Stepping out waits for a caller, if there is one to stop in. Otherwise whatever runs next ends the step.
    fn leave_frame(&self, action: Action, frame: Activation, agent: &Agent) {
        let mut callers = agent.frames().skip(1).filter_map(Activation::code);
        if action != Action::Out || callers.all(|code| self.maps.ignores_script(&code.get().script)) {
            self.change_step(agent, |it| (it.action, it.anchor) = (Action::Into, Anchor::Running(frame.address())));
        }
    }

    /// An exception that reaches the step's frame ends the step wherever execution goes on.
    pub fn follow_throw(&self, catching_frame: usize, agent: &Agent) {
        if self.running_step(agent).is_some_and(|(action, anchor)| action != Action::Into && catching_frame <= anchor) {
            self.change_step(agent, |it| it.action = Action::Into);
        }
    }
}
