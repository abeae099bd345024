function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
console.log(fib(15)); // expect: 610

function counter() { let count = 0; return () => ++count; }
const next = counter();
next();
console.log(next()); // expect: 2

class Shape {
  #sides;
  constructor(sides) { this.#sides = sides; }
  get sides() { return this.#sides; }
  describe() { return `${this.sides} sides`; }
}
class Square extends Shape {
  constructor() { super(4); }
  describe() { return "square, " + super.describe(); }
}
let text;
for (let i = 0; i < 20; i++) text = new Square().describe();
console.log(text); // expect: square, 4 sides

function sum() { let total = 0; for (const value of arguments) total += value; return total; }
console.log(sum.apply(null, [1, 2, 3]), sum.call(null, 4, 5), sum.bind(null, 1)(2), sum(...[7, 8])); // expect: 6 9 3 15

function* upTo(limit) { for (let i = 0; i < limit; i++) yield i; }
console.log([...upTo(3)].join()); // expect: 0,1,2

function forever() { return forever() + 1; }
try { forever(); } catch (error) { console.log(error.name); } // expect: RangeError

const holder = { inner: {} };
try { holder.inner.missing(); } catch (error) { console.log(error.message); } // expect: holder.inner.missing is not a function
