//! Reads and writes the variables of a paused frame, and evaluates code among them.

use super::attachment::{Attachment, Reply, refusal, text};
use super::frames::PausedFrame;
use crate::abstract_ops::Compiling;
use crate::agent::{Agent, Completion};
use crate::cells::{Accessor, ArgumentsObject, ArrayObject, AsObject, Attributes, Key, RawObject, VariableBox};
use crate::code::{Closure, GlobalSlot, RealmId, Script, is_top_level};
use crate::gc::{AnyCell, List, Raw, Value};
use crate::module::ModuleTable;
use crate::object::{
    ArgumentsOps, ArrayOps, Calling, Descriptor, Functions, GlobalAccess, GlobalScope, InternalMethods, KeyConversions,
    Keys, NamedProperties, Native,
};
use crate::upcalls::Vm;
use hashbrown::HashSet;
use pellucid_lang::bytecode::{Capture, CaptureSource, FunctionKind, Register};
use pellucid_lang::debug::{Origin, Role, ScopeKind, State, Variable, eval_site};
use serde_json::{Value as Json, json};
use std::rc::Rc;
use std::sync::Arc;

pub struct Binding {
    variable: Variable,
    /// Its value or its box, or the empty value if it has neither here.
    stored: Value,
}

pub enum FrameScope {
    Declared(ScopeKind, Vec<Binding>),
    With(Value),
    /// The global `let`, `const` and `class` declarations.
    Script,
    Global,
}

/// A name, with its value unless it has none yet.
pub type Named = (String, Option<Value>);

fn unbox(stored: Raw) -> Raw {
    stored.cast::<VariableBox>().map_or(stored, |shared| shared.value().get())
}

fn named(name: String, value: Raw, agent: &Agent) -> Named {
    (name, (!value.is_empty()).then(|| agent.root(value)))
}

fn global_lexicals(realm: RealmId, agent: &Agent) -> Vec<(GlobalSlot, String)> {
    let all = agent.realm_with_id(realm).globals.all().into_iter().filter(|(_, binding)| binding.lexical.is_some());
    all.map(|(slot, binding)| (slot, Key::name(binding.atom).describe(agent))).collect()
}

pub fn global_lexical_names(agent: &Agent) -> Json {
    json!({"names": global_lexicals(RealmId(0), agent).into_iter().map(|(_, name)| name).collect::<Vec<_>>()})
}

impl PausedFrame {
    fn bind(&self, variable: &Variable, agent: &Agent) -> Binding {
        let frame = self.activation(agent);
        let is_this = variable.place == CaptureSource::Register(Register::THIS);
        let state = self
            .code
            .as_ref()
            .filter(|_| !is_this)
            .map_or(State::Stored, |it| it.map().state_of(variable, self.offset));
        let stored = match (state, variable.place) {
            (State::Unavailable, _) => None,
            (State::Undefined, _) => Some(Raw::UNDEFINED),
            (_, CaptureSource::Register(register)) => frame.register(register.0.into()),
            (_, CaptureSource::Outer(index)) => frame.function().cast::<Closure>().map(|it| it.capture(index as usize)),
            (_, CaptureSource::Overflow(list, index)) => {
                frame.registers().nth(list.0.into()).and_then(|list| item_of(list.cell()?, index))
            }
        };
        Binding { variable: variable.clone(), stored: agent.root(stored.unwrap_or(Raw::EMPTY)) }
    }

    /// An `arguments` for a function that has made none, from what its parameters hold now. Its variables have taken the
    /// place of any further arguments, so reading one of those throws.
    fn rebuild_arguments(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        static LOST: Native = Native::new("get argument", 0, |_, _, vm| {
            Err(vm.type_error("This argument was not kept, since the function has no parameter for it"))
        });
        let (frame, code) = (self.activation(vm), self.running(vm));
        let map = self.code.as_ref().map(|code| code.map());
        let Some(map) = map.filter(|map| map.has_receiver() && !is_top_level(&code.info, &self.script)) else {
            return Ok(None);
        };
        let parameter = |index| frame.register(index).map_or(Raw::UNDEFINED, |it| unbox(it).or_undefined());
        let mut values: Vec<_> = (1..=map.parameter_count()).map(parameter).collect();
        if let Some(rest) = map.rest_register().and_then(|index| parameter(index).cast::<ArrayObject>()) {
            values.extend(rest.elements().get().iter().take(rest.len()).map(Raw::or_undefined));
        }
        // A frame that was resumed has forgotten its count.
        let is_resumed = map.is_coroutine() && frame.argument_count() == 0;
        let last_given = values.iter().rposition(|value| !value.is_undefined());
        let count = if is_resumed { last_given.map_or(0, |last| last + 1) } else { frame.argument_count() };
        let lost = values.len()..count;
        values.resize(count, Raw::UNDEFINED);
        let callee = (!code.info.is_strict).then(|| frame.function());
        let arguments = ArgumentsObject::create(List::of(&values, vm), callee, vm).object().root(vm);
        for index in lost {
            let getter = Accessor::new(vm.native_closure(&LOST, Raw::UNDEFINED).raw(), Raw::UNDEFINED, vm);
            arguments.define(
                &vm.key(&index.to_string()),
                &Descriptor::of_stored(getter.raw(), Attributes::ALL, vm),
                vm,
            )?;
        }
        Ok(Some(arguments.into()))
    }

    /// Returns false if the variable has no value yet, or the code cannot allow the change here.
    fn assign(&self, binding: &Binding, value: &Value, agent: &Agent) -> bool {
        if !binding.variable.is_mutable() || unbox(binding.stored.raw(agent)).is_empty() {
            return false;
        }
        if let Some(shared) = binding.stored.cast::<VariableBox>(agent) {
            shared.value().set(value.raw(agent), agent);
            return true;
        }
        let is_written =
            self.code.as_ref().is_some_and(|it| it.write(self.activation(agent), &binding.variable, value, agent));
        if is_written {
            self.update_copies(binding, value, agent);
        }
        is_written
    }

    /// Closures copy a variable that the program never reassigns. This changes the copies of those that the frame's
    /// variables hold.
    fn update_copies(&self, Binding { variable, stored }: &Binding, value: &Value, agent: &Agent) {
        let outer = self.running(agent);
        let held =
            self.code.iter().flat_map(|code| code.map().scopes_at(self.offset)).flat_map(|scope| scope.variables);
        for closure in held.filter_map(|it| unbox(self.bind(&it, agent).stored.raw(agent)).cast::<Closure>()) {
            let inner = closure.code().get();
            let is_nested = Rc::ptr_eq(&inner.script, &outer.script)
                && inner.id != outer.id
                && (outer.info.source_start..outer.info.source_end).contains(&inner.info.source_start);
            let is_copy = |it: &Capture| !it.is_box && it.source == variable.place && it.name == variable.name;
            let index = inner.info.captures.iter().position(is_copy).filter(|_| is_nested);
            if let Some(index) = index.filter(|&index| closure.capture(index) == stored.raw(agent)) {
                agent.discard_compiled_code();
                closure.set_capture(index, value.raw(agent), agent);
            }
        }
    }
}

fn item_of(list: AnyCell<'_>, index: u32) -> Option<Raw<'_>> {
    list.slots().get(index as usize)?.value().raw()
}

impl Attachment {
    /// All top-level variables of the frame's module or entry script, which outlive its top level.
    fn top_level_bindings(&self, script: &Rc<Script>, vm: &Vm) -> Option<Vec<Binding>> {
        let mut boxes = None;
        vm.each_module_scope(|_, list, code| {
            if code.is_some_and(|code| Rc::ptr_eq(&code.script, script)) {
                boxes = Some(list);
            }
        });
        let (boxes, functions) = (boxes?, self.maps.functions(script, vm)?);
        let bind = |variable: Variable| {
            let CaptureSource::Outer(index) = variable.place else { return None };
            Some(Binding { stored: vm.root(item_of(boxes, index)?.cast::<VariableBox>()?), variable })
        };
        Some(
            functions
                .first()?
                .captured_scopes()
                .into_iter()
                .flat_map(|scope| scope.variables)
                .filter_map(bind)
                .collect(),
        )
    }

    /// Innermost first.
    pub fn scopes_of(&self, frame: &PausedFrame, vm: &Vm) -> Vec<FrameScope> {
        let (mut scopes, running) = (Vec::new(), frame.running(vm));
        let is_top_level = is_top_level(&running.info, &frame.script);
        // The top level of an entry script has its variables as locals, and needs no second scope for them.
        let is_entry = is_top_level && matches!(frame.script.origin.get(), Some(Origin::ScopedScript(_)));
        let top_level = (!is_entry).then(|| self.top_level_bindings(&frame.script, vm)).flatten();
        for scope in frame.code.iter().flat_map(|code| code.map().scopes_at(frame.offset)) {
            let bindings: Vec<_> = scope.variables.iter().map(|variable| frame.bind(variable, vm)).collect();
            match scope.kind {
                ScopeKind::Outermost if is_entry || top_level.is_some() => {}
                ScopeKind::Local if bindings.is_empty() && is_top_level => {}
                ScopeKind::With if !bindings[0].stored.is_object() => {}
                ScopeKind::With => scopes.push(FrameScope::With(bindings[0].stored.dup(vm))),
                kind => scopes.push(FrameScope::Declared(kind, bindings)),
            }
        }
        scopes.extend(top_level.map(|bindings| FrameScope::Declared(ScopeKind::Outermost, bindings)));
        scopes.extend((!global_lexicals(running.realm, vm).is_empty()).then_some(FrameScope::Script));
        scopes.push(FrameScope::Global);
        scopes
    }

    pub fn this_of<'h>(&self, frame: &PausedFrame, agent: &'h Agent) -> Raw<'h> {
        let variable =
            frame.code.iter().flat_map(|it| it.map().receiver_and_captures()).find(|it| it.role == Role::This);
        let Some(variable) = variable else { return Raw::UNDEFINED };
        let (this, code) = (unbox(frame.bind(variable, agent).stored.raw(agent)).or_undefined(), frame.running(agent));
        // A sloppy function that does not use `this` has not converted it.
        let is_sloppy = !code.info.is_strict && code.info.kind != FunctionKind::Script;
        if this.is_nullish() && is_sloppy && variable.place == CaptureSource::Register(Register::THIS) {
            return agent.in_realm(code.realm, || agent.global_object().raw());
        }
        this
    }

    /// The variables of one scope of the current pause.
    pub fn variables_of(&self, frame_index: usize, number: usize, vm: &Vm) -> Reply<Vec<Named>> {
        let pause = self.current_pause()?;
        let (frame, mut variables) = (&pause.frames[frame_index], Vec::new());
        match self.scopes_of(frame, vm).get(number) {
            Some(FrameScope::Declared(_, bindings)) => {
                for Binding { variable, stored } in bindings {
                    let value = unbox(stored.raw(vm));
                    match value.cast::<RawObject>().filter(|_| variable.role == Role::Object) {
                        Some(declared) => declared.each_named(vm, |key, _, place| {
                            variables.push(named(key.describe(vm), declared.slot(place).get(), vm));
                        }),
                        None if variable.role == Role::Named => {
                            variables.push(named(variable.name.to_string(), value, vm))
                        }
                        None => {}
                    }
                }
            }
            _ => {
                let value = |slot| vm.global_slots.word(slot, GlobalSlot::VALUE).get();
                let lexicals = global_lexicals(frame.running(vm).realm, vm);
                variables.extend(lexicals.into_iter().map(|(slot, name)| named(name, value(slot), vm)));
            }
        }
        // A `var` of the body hides the parameter that it was copied from.
        let mut seen = HashSet::new();
        variables.reverse();
        variables.retain(|(name, _)| seen.insert(name.clone()));
        variables.reverse();
        Ok(variables)
    }

    pub fn set_variable_value(&self, parameters: &Json, vm: &mut Vm) -> Reply<()> {
        let (pause, name) = (self.current_pause()?, text(&parameters["variableName"]));
        let (frame, value) =
            (&pause.frames[self.frame_index(parameters)?], self.argument(&parameters["newValue"], vm)?);
        let (scopes, realm) = (self.scopes_of(frame, vm), frame.running(vm).realm);
        let missing = || refusal(format!("That scope has no variable {name}"));
        let object = match parameters["scopeNumber"].as_u64().and_then(|number| scopes.get(number as usize)) {
            Some(FrameScope::Declared(_, bindings)) => {
                let binding = bindings.iter().rfind(|it| it.variable.name.to_string() == name).ok_or_else(missing)?;
                return frame.assign(binding, &value, vm).then_some(()).ok_or_else(|| refusal(unchangeable(binding)));
            }
            Some(FrameScope::Script) => {
                let (slot, _) = global_lexicals(realm, vm).into_iter().find(|it| it.1 == name).ok_or_else(missing)?;
                return Ok(vm.set_global(slot, &value, true)?);
            }
            Some(FrameScope::With(object)) => object.dup(vm),
            Some(FrameScope::Global) => vm.in_realm(realm, || vm.root(vm.global_object())),
            None => return Err(refusal("Could not find scope with given number")),
        };
        Ok(object.as_object().ok_or_else(missing)?.set(&vm.key(name), &value, vm)?)
    }

    /// All that code evaluated in the frame can name, outermost first.
    fn bindings_for_code(&self, frame: &PausedFrame, vm: &Vm) -> Vec<Binding> {
        let this = self.this_of(frame, vm);
        let mut bindings = vec![Binding { variable: Variable::this(), stored: vm.root(this) }];
        let Some(map) = frame.code.as_ref().map(|code| code.map()) else { return bindings };
        // Code may use any private field of `this`, though the function has captured only those that it uses itself.
        this.cast::<RawObject>().inspect(|object| {
            object.each_named(vm, |key, _, _| {
                let field = key.is_private().then(|| Variable::private_field(&key.describe(vm)));
                bindings.extend(field.map(|variable| Binding { variable, stored: key.to_value(vm) }));
            });
        });
        bindings.extend(self.top_level_bindings(&frame.script, vm).into_iter().flatten());
        let hidden =
            map.receiver_and_captures().filter(|it| matches!(it.role, Role::NewTarget | Role::Home | Role::Private));
        bindings.extend(hidden.map(|variable| frame.bind(variable, vm)));
        let declared = map.scopes_at(frame.offset).into_iter().rev().flat_map(|scope| scope.variables);
        bindings.extend(declared.map(|variable| frame.bind(&variable, vm)));
        bindings.retain(|it| it.variable.role != Role::Object || it.stored.is_object());
        bindings
    }

    /// Runs code as a direct eval in the frame would. A variable that has no box is lent in one, and copied back.
    pub fn evaluate_in_frame(&self, frame: &PausedFrame, source: &str, vm: &mut Vm) -> Completion {
        let mut bindings = self.bindings_for_code(frame, vm);
        if source.contains("arguments") && bindings.iter().all(|it| it.variable.name.to_string() != "arguments") {
            bindings
                .extend(frame.rebuild_arguments(vm)?.map(|stored| Binding { variable: Variable::arguments(), stored }));
        }
        let running = frame.running(vm);
        let variables: Vec<&Variable> = bindings.iter().map(|binding| &binding.variable).collect();
        let origin = Origin::Eval(Some(Arc::new(eval_site(&variables, running.info.is_strict))));
        let script =
            Rc::new(Script::with_encoding("<eval>", Some(Rc::clone(&frame.script.referrer)), source.into(), false));
        let function = vm.compile(&script, |source, options| origin.compile(source, options))?;
        script.set_origin(origin);
        let lend = |source| {
            let CaptureSource::Outer(index) = source else { unreachable!("the site has no other captures") };
            let binding = &bindings[index as usize];
            let stored = binding.stored.raw(vm);
            (binding, vm.root(stored.cast::<VariableBox>().unwrap_or_else(|| VariableBox::new(stored, vm))))
        };
        let lent: Vec<_> = function.info().captures.iter().map(|capture| lend(capture.source)).collect();
        let code = vm.in_realm(running.realm, || vm.new_code(function, &script));
        let closure = vm.root(Closure::new(code, |index| lent[index].1.raw(vm), vm));
        self.evaluations.keep(&closure, vm);
        let outcome = closure.call(&Value::undefined(), &[], vm);
        for (binding, shared) in lent.iter().filter(|(binding, shared)| !binding.stored.is(shared)) {
            let value = vm.root(unbox(shared.raw(vm)));
            if !value.is(&binding.stored) && !frame.assign(binding, &value, vm) && outcome.is_ok() {
                return Err(vm.type_error(unchangeable(binding)));
            }
        }
        outcome
    }
}

fn unchangeable(binding: &Binding) -> String {
    let reason = if binding.variable.is_mutable() { "cannot be changed at this point" } else { "is a constant" };
    format!("{} {reason}", binding.variable.name)
}
