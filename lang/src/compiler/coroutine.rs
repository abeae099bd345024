//! Compiles `await`, `yield`, `yield*`, and iteration that is driven by ordinary calls.
use super::constant::text_of;
use super::emitter::Emitter;
use crate::ast::Expression;
use crate::bytecode::{Cache, ErrorKind, FunctionKind, Register};

/// The values of `YieldDelegated`'s `mode`, which tell how the generator was resumed.
const NEXT: i32 = 0;
const THROW: i32 = 1;
const RETURN: i32 = 2;

impl Emitter<'_> {
    pub fn is_async_generator(&self) -> bool {
        self.frame.kind == FunctionKind::AsyncGenerator
    }

    pub fn await_value(&mut self, dst: Register, value: Register) {
        emit!(self, Await { dst, value, live: self.frame.next_register });
    }

    pub fn get_named(&mut self, dst: Register, object: Register, name: &str) {
        emit!(self, GetProperty { dst, object, name: self.text_index(text_of(name)), cache: Cache });
    }

    #[inline(never)]
    pub fn yield_value(&mut self, operand: Option<&Expression>, start: u32, dst: Register) {
        let (received, returning, end) = (self.scratch(dst), self.label(), self.label());
        let mut value = match operand {
            Some(operand) => self.value_or(operand, Default::default(), received),
            None => self.undefined(),
        };
        self.at(start);
        if self.is_async_generator() {
            self.await_value(received, value);
            value = received;
        }
        jump!(self, returning, Yield { dst: received, value, live: self.frame.next_register });
        self.goto(end);
        self.bind(returning);
        if self.is_async_generator() {
            self.await_value(received, received);
        }
        self.return_value(Some(received));
        self.bind(end);
        self.copy(dst, received);
    }

    /// Awaits an iterator's result if the iterator is async, then checks that the result is an object.
    pub fn iterator_result(&mut self, result: Register, is_async: bool) {
        if is_async {
            self.await_value(result, result);
        }
        emit!(self, RequireIteratorResult { value: result });
    }

    /// Calls an iterator's `return` method, if it has one. With `throwing`, its errors are dropped.
    pub fn close_iterator(&mut self, iterator: Register, is_async: bool, throwing: bool) {
        let (result, end) = (self.temporary(), self.label());
        let close = |this: &mut Self| {
            this.get_named(result, iterator, "return");
            jump!(this, end, JumpIfNullish { value: result });
            this.call_method(result, result, iterator, None);
            this.iterator_result(result, is_async);
        };
        if throwing {
            self.catching(result, close, |_| {})
        } else {
            close(self)
        }
        self.bind(end);
    }

    #[inline(never)]
    pub fn yield_each(&mut self, operand: &Expression, start: u32, dst: Register) {
        let is_async = self.is_async_generator();
        let (iterator, iterable) = (self.registers(3), self.value(operand));
        self.at(start);
        emit!(self, GetIterator { record: iterator, iterable, is_async });
        let (received, mode, result, done) = (self.undefined(), self.temporary(), self.temporary(), self.temporary());
        let [send, suspend, on_throw, on_return, finished] = [(); 5].map(|()| self.label());
        emit!(self, LoadInt { dst: mode, value: NEXT });
        self.copy(result, iterator.plus(1));

        // The method to call is in `result`.
        self.bind(send);
        self.call_method(result, result, iterator, Some(received));
        self.iterator_result(result, is_async);
        self.get_named(done, result, "done");
        jump!(self, suspend, JumpIfFalse { value: done });
        self.get_named(result, result, "value");
        jump!(self, finished, JumpIfStrictNotEqualInt { a: mode, b: RETURN });
        self.return_value(Some(result));

        self.bind(suspend);
        if is_async {
            self.get_named(result, result, "value");
        }
        emit!(self, YieldDelegated { dst: received, mode, value: result, live: self.frame.next_register });
        jump!(self, on_throw, JumpIfStrictEqualInt { a: mode, b: THROW });
        jump!(self, on_return, JumpIfStrictEqualInt { a: mode, b: RETURN });
        self.copy(result, iterator.plus(1));
        jump!(self, send, JumpUncounted {});

        let send_through = |this: &mut Self, name| {
            let missing = this.label();
            this.get_named(result, iterator, name);
            jump!(this, missing, JumpIfNullish { value: result });
            jump!(this, send, JumpUncounted {});
            this.bind(missing);
        };
        self.bind(on_return);
        if is_async {
            let rethrow = |this: &mut Self| {
                emit!(this, LoadInt { dst: mode, value: THROW });
                this.goto(on_throw);
            };
            self.catching(received, |this| this.await_value(received, received), rethrow);
        }
        send_through(self, "return");
        if is_async {
            self.await_value(received, received);
        }
        self.return_value(Some(received));

        self.bind(on_throw);
        send_through(self, "throw");
        self.close_iterator(iterator, is_async, false);
        self.throw_error(ErrorKind::Type, "the iterator has no `throw` method");

        self.bind(finished);
        self.copy(dst, result);
    }
}
