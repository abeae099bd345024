const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };

// Keys are computed once, static parts run in order, and fields are defined when `super` returns.
const order = [];
const note = (text) => (order.push(text), text);
class Base {
  constructor() { note(`base:${this.field}:${new.target.name}`); }
  static describe() { return this.name; }
}
class Derived extends Base {
  [note("field")] = note("value");
  static first = note("static");
  static { note("block"); }
  constructor() { const start = () => super(); start(); note(this.field); }
  static describe() { return `<${super.describe()}>`; }
}
new Derived();
console.log(order.join(" ")); // expect: field static block base:undefined:Derived value value
console.log(Derived.describe(), attempt(() => Derived())); // expect: <Derived> TypeError

console.log(attempt(() => new (class extends Base { constructor() { this.early = 1; } })())); // expect: ReferenceError
console.log(attempt(() => new (class extends Base { constructor() { super(); super(); } })()));
// expect: ReferenceError
console.log(attempt(() => new (class extends Base { constructor() { return 1; } })())); // expect: TypeError
console.log(attempt(() => class Own extends Own {})); // expect: ReferenceError

// Each evaluation of a class makes new private names, though the code is shared.
const makeCounter = () => class {
  #count = 0;
  #step() { return ++this.#count; }
  static step(counter) { return counter.#step(); }
  static owns(object) { return #count in object; }
};
const [One, Other] = [makeCounter(), makeCounter()];
const counter = new One();
for (let i = 0; i < 20; i++) One.step(counter);
console.log(One.step(Object.freeze(counter)), attempt(() => Other.step(counter))); // expect: 21 TypeError
console.log([counter, new Other(), Object.create(counter), new Proxy(counter, {})].map(One.owns).join());
// expect: true,false,false,false

// A field is defined rather than assigned, so it passes an inherited setter by.
class Guarded { set value(_) { throw new RangeError(); } }
console.log(new (class extends Guarded { value = 1; })().value, attempt(() => (new Guarded().value = 1)));
// expect: 1 RangeError

// `super` follows the current prototypes.
class Child extends Base { greet() { return super.greet?.(); } }
for (let i = 0; i < 20; i++) new Child().greet();
Object.setPrototypeOf(Child, class { adopted = true; });
Object.setPrototypeOf(Child.prototype, { greet: () => "hello" });
console.log(new Child().adopted, new Child().greet()); // expect: true hello
