// Functions that have run hot on one kind of value, and then meet another.
function heat(work) {
  for (let i = 0; i < 4000; i++) work(i);
  return work;
}
const show = (value) => (Object.is(value, -0) ? "-0" : String(value));

// Integers that overflow, and results that are no integers.
const add = heat((a, b = 1) => a + b), multiply = heat((a, b = 2) => a * b), remainder = heat((a, b = 4) => a % b);
console.log(add(2 ** 31 - 1), add("a"), add(null), add(1n, 2n)); // expect: 2147483648 a1 1 3n
console.log(show(multiply(0, -1)), multiply(65536, 65536), show(remainder(-4)), remainder(1, 0)); // expect: -0 4294967296 -0 NaN
const unsigned = heat((a) => a >>> 0), hash = heat((a) => (a * 31 + 2 ** 30) | 0), floor = heat((a) => Math.floor(a / 2));
console.log(unsigned(-1), hash(2 ** 31 - 1), hash(1e21), show(floor(-0)), floor(2 ** 40)); // expect: 4294967295 -1073741855 897581056 -0 549755813888

// A NaN with a payload must not become a pointer.
const floats = new Float64Array(1), first = heat(() => [floats[0]]);
new BigUint64Array(floats.buffer)[0] = 0xfffe_0000_0000_1238n;
console.log(first()[0]); // expect: NaN

// A buffer that shrinks, or is detached.
const bytes = new Uint8Array(new ArrayBuffer(8, { maxByteLength: 8 }), 0, 8), byte = heat((i) => bytes[i & 7]);
bytes.buffer.resize(4);
console.log(byte(1), bytes.buffer.transfer().byteLength, byte(1)); // expect: undefined 4 undefined

// A method that is replaced while the loop that inlined it runs.
class Counter {
  step() { return 1; }
}
function count(counter) {
  let total = 0;
  for (let i = 0; i < 6000; i++) {
    total += counter.step();
    if (i === 4999) Counter.prototype.step = () => 1000;
  }
  return total;
}
console.log(count(new Counter())); // expect: 1005000

// Frozen objects and arrays have the code of their unfrozen kin.
const put = heat((i, list = [0], record = {}) => ((list[0] = i), (record.x = i), list[0] + "," + record.x));
console.log(put(5, Object.freeze([1]), Object.preventExtensions({}))); // expect: 1,undefined

// An exception from an inlined constructor, caught in its caller.
function Checked(n) {
  if (n < 0) throw n;
  this.n = n;
}
const attempt = heat((n) => {
  let stage = "before";
  try {
    stage = new Checked(n).n;
  } catch (thrown) {
    return stage + thrown;
  }
});
console.log(attempt(-1)); // expect: before-1

// `arguments` that is changed before it is forwarded.
function pair(a, b) { return a + ":" + b; }
function forward() {
  if (arguments[0] < 0) arguments[1] = "changed";
  return pair.apply(this, arguments);
}
console.log(heat((i) => forward(i, 2))(-1)); // expect: -1:changed

// A strict function's `arguments` has no callee.
const strictList = function () { "use strict"; return arguments; };
const listed = heat((i) => strictList(i, 2))(1);
console.log(...listed, Object.getOwnPropertyDescriptor(listed, "callee").get.length); // expect: 1 2 0

// Tests of arrays and of numbers.
const isArray = heat((i) => Array.isArray([[], {}, "", null][i % 4] ?? i));
const isList = heat((it) => Array.isArray(it));
console.log(isArray(0), isArray(1), isList(new Proxy([], {})), isList(new Proxy({}, {}))); // expect: true false true false
const sorts = heat((n) => `${+isNaN(n)}${+isFinite(n)}${+Number.isInteger(n)}${+Number.isSafeInteger(n)}`);
console.log(sorts(7), sorts(0.5), sorts("7"), sorts({})); // expect: 0111 0100 0100 1000
const strictSorts = heat((n) => `${+Number.isNaN(n)}${+Number.isFinite(n)}`);
console.log(strictSorts(undefined), strictSorts(null), strictSorts(true)); // expect: 00 00 00
const ofFloat = heat((i, n = i / 2) => `${+Number.isNaN(n)}${+Number.isFinite(n)}${+Number.isSafeInteger(n)}`);
console.log(ofFloat(0, NaN), ofFloat(0, -0), ofFloat(0, 2 ** 53)); // expect: 100 011 010

// A pattern's backtrack stack grows, and its captures are undone.
const pattern = /^(?:(a)|(b))*(?!\1)(?<=[b€]{1,2})$/;
heat(() => pattern.test("abab"));
console.log(pattern.exec("ab".repeat(5000)), /^(?:(a)|(€))*$/.exec("a€".repeat(500)).slice(1).join()); // expect: null ,€

// Holes read through a prototype once that has an element.
const element = heat((i) => [0, , 2][i % 4]);
Array.prototype[1] = "inherited";
console.log(element(1)); // expect: inherited
