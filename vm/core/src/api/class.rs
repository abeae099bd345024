//! Objects that hold the host's data.
use super::boundary::HostOwned;
use super::typed_function::sealed::Method;
use super::{Call, Context, Error, Result, TypedMethod, Value};
use crate::cells::{Attributes, HostObject, RawObject};
use crate::gc::{External, Payload};
use crate::object::{Descriptor, InternalMethods, Keys, TypeChecks};
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

pub(crate) struct HostData {
    data: HostOwned<Rc<dyn Any>>,
    bytes: usize,
}

impl Payload for HostData {
    const NAME: &'static str = "system / HostData";

    fn external_bytes(&self) -> usize {
        self.bytes
    }
}

/// A kind of JavaScript object that holds a `T`. Only the host can make one, and heap snapshots show it under the
/// class's name.
///
/// ```
/// struct Counter(i32);
///
/// let mut vm = pellucid::Vm::new();
/// let class = vm.class::<Counter>("Counter")?;
/// class.method(&mut vm, "add", |counter: &mut Counter, step: i32| {
///     counter.0 += step;
///     Ok(counter.0)
/// })?;
/// let counter = class.wrap(&mut vm, Counter(40), 0)?;
/// vm.set_global("counter", &counter)?;
/// assert_eq!(vm.eval("counter.add(2)")?.as_number(), Some(42.0));
/// assert_eq!(vm.host_data::<Counter>(&counter)?.borrow().0, 42);
/// # Ok::<(), pellucid::Error>(())
/// ```
pub struct Class<T> {
    prototype: Value,
    data: PhantomData<fn(T)>,
}

impl<T> Clone for Class<T> {
    fn clone(&self) -> Self {
        Class { prototype: self.prototype.clone(), data: PhantomData }
    }
}

impl<T: 'static> Class<T> {
    /// Adds a method, whose closure takes `&mut T` and then typed arguments.
    pub fn method<Args>(&self, context: &mut Context, name: &str, body: impl TypedMethod<T, Args>) -> Result<()> {
        let run = move |context: &mut Context, call: &Call| {
            Method::run(&body, &*context.host_data::<T>(call.this())?, context, call)
        };
        let method = context.function(name, run)?;
        self.define(context, name, &method)
    }

    /// Adds any value to the prototype, such as a [`function`](Context::function) that needs the VM.
    pub fn define(&self, context: &mut Context, name: &str, value: &Value) -> Result<()> {
        let (prototype, value) = (self.prototype.inner(context)?, value.inner(context)?);
        context.enter(|vm| {
            prototype.require_object(vm)?.define(
                &vm.key(name),
                &Descriptor::data(value.dup(vm), Attributes::NON_ENUMERABLE),
                vm,
            )
        })
    }

    /// Makes an object. `owned_bytes` is what `data` owns beyond its own size, which counts against the heap limit.
    /// The data is dropped once the object has been collected.
    pub fn wrap(&self, context: &mut Context, data: T, owned_bytes: usize) -> Result<Value> {
        let (prototype, bytes) = (self.prototype.inner(context)?, owned_bytes.saturating_add(size_of::<T>()));
        context.produce(|vm| {
            vm.reserve(bytes)?;
            let data = External::new(HostData { data: HostOwned::new(Rc::new(RefCell::new(data))), bytes }, vm);
            Ok(HostObject::new(prototype.cast::<RawObject>(vm), data.raw(), vm).root(vm))
        })
    }
}

impl Context {
    pub fn class<T: 'static>(&mut self, name: &str) -> Result<Class<T>> {
        let class = Class { prototype: self.object()?, data: PhantomData };
        let constructor = self.function(name, |_, _| Err(Error::usage("Illegal constructor")))?;
        self.set(&constructor, "prototype", &class.prototype)?;
        class.define(self, "constructor", &constructor)?;
        Ok(class)
    }

    /// The data of an object that a [`Class`] of this type made.
    pub fn host_data<T: 'static>(&self, object: &Value) -> Result<Rc<RefCell<T>>> {
        let data = object
            .inner(self)?
            .cast::<HostObject>(self.engine())
            .map(|object| Rc::clone(object.data().get().expect::<External<HostData>>().get().data.get()));
        data.and_then(|data| data.downcast().ok())
            .ok_or_else(|| Error::conversion("the object is not of the expected class".into()))
    }
}
