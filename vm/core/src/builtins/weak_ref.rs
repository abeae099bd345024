//! `WeakRef` and `FinalizationRegistry`. <https://tc39.es/ecma262/#sec-managing-memory>
use super::collection::weak::can_be_held_weakly;
use super::requires_new;
use crate::heap::{
    FinalizationRegistryObject, Heap, Named, Object, Raw, Registration, Value, Vector, Weak, WeakRefObject, WeakSlot,
    WeakTable,
};
use crate::object::Args;
use crate::runtime::{Builtin, Js, Row, Vm};

pub static WEAK_REF: Builtin =
    Builtin::constructor("WeakRef", 1, requires_new, construct_weak_ref, &[&[Row::prototype(&WEAK_REF_PROTOTYPE)]]);

static WEAK_REF_PROTOTYPE: Builtin = Builtin::object(
    "WeakRef.prototype",
    &[&[Row::object("constructor", &WEAK_REF), Row::method("deref", 0, deref), Row::tag("WeakRef")]],
);

pub static REGISTRY: Builtin = Builtin::constructor(
    "FinalizationRegistry",
    1,
    requires_new,
    construct_registry,
    &[&[Row::prototype(&REGISTRY_PROTOTYPE)]],
);

static REGISTRY_PROTOTYPE: Builtin = Builtin::object(
    "FinalizationRegistry.prototype",
    &[&[
        Row::object("constructor", &REGISTRY),
        Row::method("register", 2, register),
        Row::method("unregister", 1, unregister),
        Row::tag("FinalizationRegistry"),
    ]],
);

impl Heap {
    /// `ClearKeptObjects`.
    pub fn release_kept_objects(&self) {
        self.set_named(Named::KeptObjects, Raw::UNDEFINED);
    }

    /// Enqueues the callback of every registered value that has been collected.
    pub fn enqueue_finalizers(&self) -> Js<()> {
        let Some(registries) = self.named(Named::FinalizationRegistries).cast::<Vector>() else { return Ok(()) };
        let alive = Vector::empty(self);
        for slot in registries.iter() {
            if let Some(registry) = slot.expect::<WeakSlot>().get().cast::<FinalizationRegistryObject>() {
                registry
                    .retain(|registration| registration.awaits_collection(registry.callback().get(), self), self)?;
                alive.push(slot, self)?;
            }
        }
        self.set_named(Named::FinalizationRegistries, alive.raw());
        Ok(())
    }

    fn named_vector(&self, name: Named) -> Vector<'_> {
        let vector = self.named(name).cast().unwrap_or_else(|| Vector::empty(self));
        self.set_named(name, vector.raw());
        vector
    }
}

impl<'h> WeakSlot<'h> {
    /// Undefined once it has been collected.
    fn get(self) -> Raw<'h> {
        self.target().get().0
    }
}

fn weak_slot<'h>(target: &Value, heap: &'h Heap) -> Js<WeakSlot<'h>> {
    require_weak(target, heap).map(|target| WeakSlot::new(Weak(target), heap))
}

fn require_weak<'h>(value: &Value, heap: &'h Heap) -> Js<Raw<'h>> {
    Some(value.raw(heap))
        .filter(|&value| can_be_held_weakly(value))
        .ok_or_else(|| heap.is_not(value, "an object or an unregistered symbol"))
}

/// Gives the target, and keeps it alive until the jobs have run.
fn keep_target<'h>(reference: WeakRefObject<'h>, heap: &'h Heap) -> Js<Raw<'h>> {
    let (target, kept) = (reference.slot().get().get(), heap.named_vector(Named::KeptObjects));
    if !target.is_undefined() && kept.get(reference.kept_at().get() as usize) != target {
        reference.kept_at().set(kept.length().get(), heap);
        kept.push(target, heap)?;
    }
    Ok(target)
}

fn construct_weak_ref(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    require_weak(&args[0], vm)?;
    let prototype = new_target.prototype_for_instance(&WEAK_REF_PROTOTYPE, vm)?;
    let reference = WeakRefObject::new(&prototype, weak_slot(&args[0], vm)?, 0, vm);
    keep_target(reference, vm).map(|_| vm.root(reference))
}

fn deref(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    keep_target(this.receiver(vm)?, vm).map(|target| vm.root(target))
}

impl<'h> Registration<'h> {
    /// Says whether the target is still alive. If it is not, this enqueues the callback and is spent.
    fn awaits_collection(self, callback: Raw<'h>, heap: &'h Heap) -> bool {
        let is_alive = !self.slot().get().get().is_undefined();
        if !is_alive {
            heap.enqueue_call(callback, Some(self.held_value().get()));
            self.held_value().set(Raw::EMPTY, heap);
        }
        is_alive
    }
}

impl<'h> FinalizationRegistryObject<'h> {
    fn add(self, registration: Registration<'h>, heap: &'h Heap) -> Js<()> {
        let (token, by_token) =
            (registration.token().get().map_or(Raw::UNDEFINED, WeakSlot::get), self.by_token().get());
        registration.same_token().set(None, heap);
        if !token.is_undefined() {
            registration.same_token().set(by_token.get(token, heap).and_then(Raw::cast), heap);
            by_token.insert(token, registration.raw(), heap)?;
        }
        self.registrations().get().push(registration.raw(), heap)
    }

    /// Starts afresh with the registrations that are not spent, and that `keep` wants.
    fn retain(self, keep: impl Fn(Registration<'h>) -> bool, heap: &'h Heap) -> Js<()> {
        let registrations = self.registrations().get();
        self.registrations().set(Vector::empty(heap), heap);
        self.by_token().set(WeakTable::empty(heap), heap);
        self.unregistered().set(0, heap);
        for registration in registrations.iter().map(Raw::expect::<Registration>) {
            if !registration.held_value().get().is_empty() && keep(registration) {
                self.add(registration, heap)?;
            }
            heap.poll_without_collecting()?;
        }
        Ok(())
    }
}

fn construct_registry(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    args[0].require_callable(vm)?;
    let prototype = new_target.prototype_for_instance(&REGISTRY_PROTOTYPE, vm)?;
    let registry =
        FinalizationRegistryObject::new(&prototype, args[0].raw(vm), Vector::empty(vm), WeakTable::empty(vm), 0, vm);
    vm.named_vector(Named::FinalizationRegistries).push(WeakSlot::new(Weak(registry.raw()), vm).raw(), vm)?;
    Ok(vm.root(registry))
}

fn register(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let (registry, slot) = (this.receiver::<FinalizationRegistryObject>(vm)?, weak_slot(&args[0], vm)?);
    if args[0].is(&args[1]) {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same"));
    }
    let token = (!args[2].is_undefined()).then(|| weak_slot(&args[2], vm)).transpose()?;
    registry.add(Registration::new(slot, args[1].raw(vm), token, None, vm), vm).map(|()| Value::undefined())
}

fn unregister(this: &Value, args: &Args, vm: &mut Vm) -> Js {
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
