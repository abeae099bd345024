//! `WeakRef` and `FinalizationRegistry`. <https://tc39.es/ecma262/#sec-managing-memory>
use super::collection::weak::can_be_held_weakly;
use super::requires_new;
use crate::agent::{Agent, Completion, VectorOps};
use crate::builtins::collection::WeakTableOps;
use crate::cells::{FinalizationRegistryObject, Object, Registration, Vector, WeakRefObject, WeakSlot, WeakTable};
use crate::gc::{Raw, Value, Weak};
use crate::object::{Args, Builtin, Constructors, Describing, PropertySpec, Receiver, TypeChecks};
use crate::upcalls::Vm;
use easy_ext::ext;

pub static WEAK_REF: Builtin = Builtin::constructor(
    "WeakRef",
    1,
    requires_new,
    construct_weak_ref,
    &[&[PropertySpec::prototype(&WEAK_REF_PROTOTYPE)]],
);

static WEAK_REF_PROTOTYPE: Builtin = Builtin::object(
    "WeakRef.prototype",
    &[&[
        PropertySpec::object("constructor", &WEAK_REF),
        PropertySpec::method("deref", 0, deref),
        PropertySpec::tag("WeakRef"),
    ]],
);

pub static REGISTRY: Builtin = Builtin::constructor(
    "FinalizationRegistry",
    1,
    requires_new,
    construct_registry,
    &[&[PropertySpec::prototype(&REGISTRY_PROTOTYPE)]],
);

static REGISTRY_PROTOTYPE: Builtin = Builtin::object(
    "FinalizationRegistry.prototype",
    &[&[
        PropertySpec::object("constructor", &REGISTRY),
        PropertySpec::method("register", 2, register),
        PropertySpec::method("unregister", 1, unregister),
        PropertySpec::tag("FinalizationRegistry"),
    ]],
);

/// Enqueues the callback of every registered value that has been collected.
pub fn enqueue_finalizers(agent: &Agent) -> Completion<()> {
    let Some(registries) = agent.jobs.finalization_registries.get(agent).cast::<Vector>() else { return Ok(()) };
    let alive = Vector::empty(agent);
    for slot in registries.iter() {
        if let Some(registry) = slot.expect::<WeakSlot>().get().cast::<FinalizationRegistryObject>() {
            registry.retain(|registration| registration.awaits_collection(registry.callback().get(), agent), agent)?;
            alive.push(slot, agent)?;
        }
    }
    agent.jobs.finalization_registries.set(alive, agent);
    Ok(())
}

#[ext]
impl<'h> WeakSlot<'h> {
    /// Undefined once it has been collected.
    fn get(self) -> Raw<'h> {
        self.target().get().0
    }
}

fn weak_slot<'h>(target: &Value, agent: &'h Agent) -> Completion<WeakSlot<'h>> {
    require_weak(target, agent).map(|target| WeakSlot::new(Weak(target), agent))
}

fn require_weak<'h>(value: &Value, agent: &'h Agent) -> Completion<Raw<'h>> {
    Some(value.raw(agent))
        .filter(|&value| can_be_held_weakly(value))
        .ok_or_else(|| agent.is_not(value, "an object or an unregistered symbol"))
}

/// Returns the target, and keeps it alive until the job queue is empty (`AddToKeptObjects`).
fn keep_target<'h>(reference: WeakRefObject<'h>, agent: &'h Agent) -> Completion<Raw<'h>> {
    let (target, kept) =
        (reference.slot().get().get(), agent.jobs.kept_objects.get_or_make(agent, || Vector::empty(agent)));
    if !target.is_undefined() && kept.get(reference.kept_at().get() as usize) != target {
        reference.kept_at().set(kept.length().get(), agent);
        kept.push(target, agent)?;
    }
    Ok(target)
}

fn construct_weak_ref(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    require_weak(&args[0], vm)?;
    let prototype = new_target.prototype_for_instance(&WEAK_REF_PROTOTYPE, vm)?;
    let reference = WeakRefObject::new(&prototype, weak_slot(&args[0], vm)?, 0, vm);
    keep_target(reference, vm).map(|_| vm.root(reference))
}

fn deref(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    keep_target(this.receiver(vm)?, vm).map(|target| vm.root(target))
}

#[ext]
impl<'h> Registration<'h> {
    /// Returns whether the target is still alive. If it is not, this enqueues the callback and clears the held value.
    fn awaits_collection(self, callback: Raw<'h>, agent: &'h Agent) -> bool {
        let is_alive = !self.slot().get().get().is_undefined();
        if !is_alive {
            agent.enqueue_call(callback, Some(self.held_value().get()));
            self.held_value().set(Raw::EMPTY, agent);
        }
        is_alive
    }
}

#[ext]
impl<'h> FinalizationRegistryObject<'h> {
    fn add(self, registration: Registration<'h>, agent: &'h Agent) -> Completion<()> {
        let (token, by_token) =
            (registration.token().get().map_or(Raw::UNDEFINED, WeakSlot::get), self.by_token().get());
        registration.same_token().set(None, agent);
        if !token.is_undefined() {
            registration.same_token().set(by_token.get(token, agent).and_then(Raw::cast), agent);
            by_token.insert(token, registration.raw(), agent)?;
        }
        self.registrations().get().push(registration.raw(), agent)
    }

    /// Rebuilds the registry with the registrations that are still active and that `keep` accepts.
    fn retain(self, keep: impl Fn(Registration<'h>) -> bool, agent: &'h Agent) -> Completion<()> {
        let registrations = self.registrations().get();
        self.registrations().set(Vector::empty(agent), agent);
        self.by_token().set(WeakTable::empty(agent), agent);
        self.unregistered().set(0, agent);
        for registration in registrations.iter().map(Raw::expect::<Registration>) {
            if !registration.held_value().get().is_empty() && keep(registration) {
                self.add(registration, agent)?;
            }
            agent.poll_without_collecting()?;
        }
        Ok(())
    }
}

fn construct_registry(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    args[0].require_callable(vm)?;
    let prototype = new_target.prototype_for_instance(&REGISTRY_PROTOTYPE, vm)?;
    let registry =
        FinalizationRegistryObject::new(&prototype, args[0].raw(vm), Vector::empty(vm), WeakTable::empty(vm), 0, vm);
    vm.jobs
        .finalization_registries
        .get_or_make(vm, || Vector::empty(vm))
        .push(WeakSlot::new(Weak(registry.raw()), vm).raw(), vm)?;
    Ok(vm.root(registry))
}

fn register(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (registry, slot) = (this.receiver::<FinalizationRegistryObject>(vm)?, weak_slot(&args[0], vm)?);
    if args[0].is(&args[1]) {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same"));
    }
    let token = (!args[2].is_undefined()).then(|| weak_slot(&args[2], vm)).transpose()?;
    registry.add(Registration::new(slot, args[1].raw(vm), token, None, vm), vm).map(|()| Value::undefined())
}

fn unregister(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (registry, token) = (this.receiver::<FinalizationRegistryObject>(vm)?, require_weak(&args[0], vm)?);
    let newest = registry.by_token().get().get(token, vm).and_then(Raw::cast::<Registration>);
    registry.by_token().get().remove(token, vm);
    for registration in std::iter::successors(newest, |registration| registration.same_token().get()) {
        registration.held_value().set(Raw::EMPTY, vm);
        registry.unregistered().set(registry.unregistered().get() + 1, vm);
    }
    if registry.unregistered().get() > 16 + registry.registrations().get().length().get() / 2 {
        registry.retain(|_| true, vm)?;
    }
    Ok(newest.is_some().into())
}
