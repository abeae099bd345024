//! Host functions and methods whose arguments and results are converted for them.
use super::{Call, Context, Error, ErrorKind, FromValue, Result, ToValue, Value};

pub(super) mod sealed {
    use super::{Call, Context, Result, Value};

    pub trait Function<Args>: 'static {
        fn run(&self, context: &mut Context, call: &Call) -> Result<Value>;
    }

    pub trait Method<T, Args>: 'static {
        fn run(&self, data: &std::cell::RefCell<T>, context: &mut Context, call: &Call) -> Result<Value>;
    }
}

/// A closure that takes up to six [`FromValue`] arguments, and returns a [`Result`] of a [`ToValue`].
pub trait TypedFunction<Args>: sealed::Function<Args> {}
impl<F: sealed::Function<Args>, Args> TypedFunction<Args> for F {}

/// A [`TypedFunction`] that first takes `&mut T`.
pub trait TypedMethod<T, Args>: sealed::Method<T, Args> {}
impl<F: sealed::Method<T, Args>, T, Args> TypedMethod<T, Args> for F {}

fn argument<T: FromValue>(context: &mut Context, call: &Call, index: usize) -> Result<T> {
    T::from_value(context, &call.arg(index)).map_err(|error| match error.kind() {
        ErrorKind::Conversion => Error::conversion(format!("argument {}: {error}", index + 1)),
        _ => error,
    })
}

macro_rules! arities {
    ($(($($type:ident $name:ident $index:literal),*))*) => {$(
        impl<Body: Fn($($type),*) -> Result<Out> + 'static, Out: ToValue, $($type: FromValue),*> sealed::Function<($($type,)*)> for Body {
            fn run(&self, context: &mut Context, _call: &Call) -> Result<Value> {
                self($(argument(context, _call, $index)?),*)?.to_value(context)
            }
        }

        impl<Body: Fn(&mut T, $($type),*) -> Result<Out> + 'static, T, Out: ToValue, $($type: FromValue),*> sealed::Method<T, ($($type,)*)> for Body {
            fn run(&self, data: &std::cell::RefCell<T>, context: &mut Context, _call: &Call) -> Result<Value> {
                // Convert the arguments before borrowing the data, since that can run a getter that calls this object
                // again.
                $(let $name = argument(context, _call, $index)?;)*
                let result = self(&mut *data.try_borrow_mut().map_err(|_| Error::usage("the object is in use"))?, $($name),*)?;
                result.to_value(context)
            }
        }
    )*};
}

arities! {
    ()
    (A a 0)
    (A a 0, B b 1)
    (A a 0, B b 1, C c 2)
    (A a 0, B b 1, C c 2, D d 3)
    (A a 0, B b 1, C c 2, D d 3, E e 4)
    (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5)
}

impl Context {
    /// Like [`function`](Self::function), for a closure with typed arguments. An argument of the wrong type
    /// throws a `TypeError`.
    ///
    /// ```
    /// use pellucid::{Error, Vm};
    ///
    /// let mut vm = Vm::new();
    /// let repeat = vm.typed_function("repeat", |text: String, count: usize| match count {
    ///     0..=100 => Ok(text.repeat(count)),
    ///     _ => Err(Error::new("too many")),
    /// })?;
    /// vm.set_global("repeat", &repeat)?;
    /// let result = vm.eval("try { repeat('ab', 1e6) } catch (error) { repeat(error.message, 2) }")?;
    /// assert_eq!(vm.to_text(&result)?, "too manytoo many");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn typed_function<Args>(&mut self, name: &str, body: impl TypedFunction<Args>) -> Result<Value> {
        self.function(name, move |context, call| body.run(context, call))
    }

    /// `globalThis[name] = value`.
    pub fn set_global(&mut self, name: &str, value: &(impl ToValue + ?Sized)) -> Result<()> {
        let value = value.to_value(self)?;
        self.set(&self.global(), name, &value)
    }
}
