const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const warm = (action) => { for (let i = 0; i < 20; i++) action(); };

// Warms an action up, and then runs it once with a property replaced, and once with it restored.
function patched(holder, key, value, action) {
  warm(action);
  const original = Object.getOwnPropertyDescriptor(holder, key);
  Object.defineProperty(holder, key, { value, configurable: true });
  const result = attempt(action);
  if (original) Object.defineProperty(holder, key, original);
  else delete holder[key];
  return `${result} / ${action()}`;
}
const fake = () => "fake";
console.log(patched(Math, "floor", Math.ceil, () => Math.floor(1.5))); // expect: 2 / 1
console.log(patched(Math, "max", Math.min, () => Math.max(1, 2))); // expect: 1 / 2
console.log(patched(Array.prototype, "push", fake, () => [1].push(2))); // expect: fake / 2
console.log(patched(Array.prototype, "pop", Array.prototype.shift, () => [1, 2].pop())); // expect: 1 / 2
console.log(patched(String.prototype, "charCodeAt", String.prototype.charAt, () => "a".charCodeAt(0)));
// expect: a / 97
console.log(patched(Function.prototype, "call", fake, () => Math.abs.call(null, -1))); // expect: fake / 1
console.log(patched(RegExp.prototype, "exec", () => null, () => "cat".replace(/a/, "u"))); // expect: cat / cut
console.log(patched(Uint8Array.prototype, "length", 9, () => new Uint8Array(2).length)); // expect: 9 / 2

// Loops, spreads and patterns may skip the iteration protocol only while it is untouched.
function iterate() {
  let last;
  for (last of [1, 2]);
  const { 0: first } = [...[1, 2]];
  return `${last} ${first} ${Math.max(...[1, 2])} ${(([item]) => item)([1, 2])}`;
}
const arrayIterator = Object.getPrototypeOf([].values());
console.log(patched(Array.prototype, Symbol.iterator, function* () { yield 7; }, iterate)); // expect: 7 7 7 7 / 2 1 2 1
console.log(patched(arrayIterator, "next", () => ({ done: true }), iterate));
// expect: undefined undefined -Infinity undefined / 2 1 2 1
console.log(patched(arrayIterator, "return", () => 0, iterate)); // expect: TypeError / 2 1 2 1

// Holes read through to the prototypes.
const holes = () => `${[0, , 2][1]} ${[...[0, , 2]][1]} ${[0, ,].pop()}`;
console.log(patched(Object.prototype, 1, "up", holes)); // expect: up up up / undefined undefined undefined

// Warm element accesses notice a locked array, and a buffer that shrinks or is detached.
const push = (array) => array.push(1);
warm(() => push([]));
console.log(attempt(() => push(Object.defineProperty([], "length", { writable: false })))); // expect: TypeError
const buffer = new ArrayBuffer(8, { maxByteLength: 8 });
const words = new Int32Array(buffer);
const touch = (index) => { words[index] = 5; return words[index]; };
warm(() => touch(1));
buffer.resize(4);
console.log(touch(0), touch(1)); // expect: 5 undefined
structuredClone(buffer, { transfer: [buffer] });
console.log(touch(0), words.length); // expect: undefined 0
